//! Compiles programs, links them with `cc` or the JIT, and runs them on the processor.

use crate::oracle::Expectation;
use crate::program::{NATIVE_PRELUDE, PRELUDE, Program};
use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::process::Command;
use tempfile::TempDir;

/// The JIT runs in a copy of this process, which may then crash. This tells it so, and the level.
const JIT_LEVEL: &str = "FARO_JIT_LEVEL";
/// The test that calls [`serve_as_jit`].
const JIT_TEST: &str = "random_programs_do_what_the_interpreter_allows";

/// For this processor, functions are kept to ymm registers, as clang's are by default.
pub const YMM_ONLY: &str = "tigerlake";

const MAIN: &str = "declare i32 @run_all(ptr)
define i32 @main() {
  %status = call i32 @run_all(ptr @runs)
  ret i32 %status
}
";

pub enum Compiler {
    Faro(faro::OptLevel),
    /// The same, for a processor with AVX-512.
    Avx512(faro::OptLevel, &'static str),
    Jit(faro::OptLevel),
    /// A program with llc's command line.
    Other(String),
}

impl std::fmt::Display for Compiler {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Compiler::Faro(faro::OptLevel::None) => f.write_str("-O0"),
            Compiler::Faro(_) => f.write_str("-O2"),
            &Compiler::Avx512(level, cpu) => write!(f, "{} -mcpu={cpu}", Compiler::Faro(level)),
            &Compiler::Jit(level) => write!(f, "{} --run", Compiler::Faro(level)),
            Compiler::Other(name) => f.write_str(name),
        }
    }
}

/// In a process that was started to be the JIT, runs the module and exits.
#[allow(unsafe_code, reason = "running generated code is the test")]
pub fn serve_as_jit() {
    let Ok(level) = env::var(JIT_LEVEL) else { return };
    let mut options = faro::Options::default();
    options.threads = Some(std::num::NonZeroUsize::MIN);
    if level == "-O0" {
        options.opt_level = faro::OptLevel::None;
    }
    let (jit, module) = (faro::Jit::new(&options).unwrap(), fs::read("module.ll").unwrap());
    // SAFETY: the process has nothing else to do, and the one that started it sees how it ends.
    let Err(error) = unsafe {
        faro::Jit::load_library("./runner.so").and_then(|()| jit.run(module, ["runner"]))
    };
    panic!("{error}");
}

#[derive(Debug)]
pub enum Fault {
    Refused(String),
    Crashed(String),
    Wrong(String),
}

pub struct Workshop(TempDir);

impl Workshop {
    pub fn new() -> Workshop {
        let workshop = Workshop(TempDir::new().unwrap());
        fs::write(workshop.0.path().join("runner.c"), include_str!("runner.c")).unwrap();
        workshop.tool("cc", "-fPIC -c runner.c").unwrap();
        workshop.tool("cc", "-shared runner.o -o runner.so").unwrap();
        workshop
    }

    fn tool(&self, name: &str, arguments: &str) -> Result<(), Fault> {
        let output =
            Command::new(name).args(arguments.split(' ')).current_dir(&self.0).output().unwrap();
        let complaint = || Fault::Refused(String::from_utf8_lossy(&output.stderr).into());
        output.status.success().then_some(()).ok_or_else(complaint)
    }

    fn compile(&self, compiler: &Compiler, module: &str) -> Result<(), Fault> {
        match compiler {
            &Compiler::Faro(level) | &Compiler::Avx512(level, _) => {
                let cpu = if let Compiler::Avx512(_, cpu) = compiler { cpu } else { "x86-64-v3" };
                let mut options = faro::Options::default();
                options.file_type = faro::FileType::Object;
                options.relocation_model = faro::RelocationModel::Pic;
                options.cpu = Some(cpu.into());
                options.opt_level = level;
                options.threads = Some(std::num::NonZeroUsize::MIN);
                let narrow = r#""min-legal-vector-width"="0" personality ptr"#;
                let module = if cpu == YMM_ONLY {
                    &module.replace("personality ptr", narrow)
                } else {
                    module
                };
                let output = faro::compile(module.as_bytes(), &options);
                let object = output.map_err(|error| Fault::Refused(error.to_string()))?.to_vec();
                fs::write(self.0.path().join("module.o"), object).unwrap();
                Ok(())
            }
            Compiler::Jit(_) => {
                fs::write(self.0.path().join("module.ll"), module).unwrap();
                Ok(())
            }
            Compiler::Other(name) => {
                fs::write(self.0.path().join("module.ll"), module).unwrap();
                self.tool(name, "-mcpu=x86-64-v3 -relocation-model=pic -filetype=obj module.ll")
            }
        }
    }

    /// What runs the compiled module. `None` if this processor cannot.
    fn command(&self, compiler: &Compiler) -> Result<Option<Command>, Fault> {
        let mut words: Vec<OsString> = match compiler {
            &Compiler::Jit(level) => {
                let mut command = Command::new(env::current_exe().unwrap());
                command.args(["--exact", JIT_TEST, "--nocapture"]);
                command.env(JIT_LEVEL, Compiler::Faro(level).to_string());
                return Ok(Some(command));
            }
            Compiler::Avx512(..) => match crate::avx512::launcher() {
                Some(launcher) => launcher,
                None => return Ok(None),
            },
            Compiler::Faro(_) | Compiler::Other(_) => Vec::new(),
        };
        self.tool("cc", "runner.o module.o -lm -o runner")?;
        words.push(self.0.path().join("runner").into());
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]);
        Ok(Some(command))
    }

    /// Checks many programs with one link.
    pub fn check(
        &self,
        compiler: &Compiler,
        programs: &[(Program, Vec<Expectation>)],
    ) -> Result<(), Fault> {
        let runs: Vec<(&Program, &Expectation)> = programs
            .iter()
            .flat_map(|(program, all)| all.iter().map(move |run| (program, run)))
            .collect();
        let row = |(program, run): &(&Program, &Expectation)| {
            format!("{{ ptr, i64 }} {{ ptr @case{}, i64 {} }}, ", program.seed, run.input.len())
        };
        let rows: String = runs.iter().map(row).collect();
        let table = format!(
            "@runs = constant [{} x {{ ptr, i64 }}] [{rows}{{ ptr, i64 }} zeroinitializer]\n",
            runs.len() + 1
        );
        let functions: String = programs.iter().map(|(program, _)| program.to_string()).collect();
        self.compile(compiler, &format!("{PRELUDE}{NATIVE_PRELUDE}{functions}{table}{MAIN}"))?;
        let Some(mut command) = self.command(compiler)? else { return Ok(()) };

        let inputs: Vec<u8> = runs.iter().flat_map(|(_, run)| &run.input).copied().collect();
        let path = self.0.path().join("inputs");
        fs::write(&path, &inputs).unwrap();
        let output =
            command.current_dir(&self.0).stdin(File::open(path).unwrap()).output().unwrap();
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            return Err(Fault::Crashed(format!("{} {}", output.status, said.replace('\n', " "))));
        }
        // In the JIT's process, the test harness has its say first.
        let mut rest = &output.stdout[output.stdout.len() - inputs.len()..];
        runs.iter().try_for_each(|(program, run)| {
            let own;
            (own, rest) = rest.split_at(run.input.len());
            run.check(program, own).map_err(Fault::Wrong)
        })
    }
}
