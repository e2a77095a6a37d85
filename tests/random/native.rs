//! Compiles programs, links them with `cc`, and runs them on the processor.

use crate::oracle::Expectation;
use crate::program::{PRELUDE, Program};
use std::fs::{self, File};
use std::process::Command;
use tempfile::TempDir;

pub enum Compiler {
    Faro(faro::OptLevel),
    /// The same, for a processor with AVX-512.
    Avx512(faro::OptLevel, &'static str),
    /// A program with llc's command line.
    Other(String),
}

impl std::fmt::Display for Compiler {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        if let &Compiler::Avx512(level, cpu) = self {
            return write!(f, "{} -mcpu={cpu}", Compiler::Faro(level));
        }
        f.write_str(match self {
            Compiler::Faro(faro::OptLevel::None) => "-O0",
            Compiler::Faro(_) | Compiler::Avx512(..) => "-O2",
            Compiler::Other(name) => name,
        })
    }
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
        workshop.tool("cc", "-c runner.c").unwrap();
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
                let output = faro::compile(module.as_bytes(), &options);
                let object = output.map_err(|error| Fault::Refused(error.to_string()))?.to_vec();
                fs::write(self.0.path().join("module.o"), object).unwrap();
                Ok(())
            }
            Compiler::Other(name) => {
                fs::write(self.0.path().join("module.ll"), module).unwrap();
                self.tool(name, "-mcpu=x86-64-v3 -relocation-model=pic -filetype=obj module.ll")
            }
        }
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
        self.compile(compiler, &format!("{PRELUDE}{functions}{table}"))?;
        let launcher = if let Compiler::Avx512(..) = compiler {
            crate::avx512::launcher()
        } else {
            Some(Vec::new())
        };
        let Some(mut command) = launcher else { return Ok(()) };
        command.push(self.0.path().join("runner").into());
        self.tool("cc", "runner.o module.o -lm -o runner")?;

        let inputs = self.0.path().join("inputs");
        fs::write(
            &inputs,
            runs.iter().flat_map(|(_, run)| &run.input).copied().collect::<Vec<u8>>(),
        )
        .unwrap();
        let output = Command::new(&command[0])
            .args(&command[1..])
            .stdin(File::open(inputs).unwrap())
            .output()
            .unwrap();
        if !output.status.success() {
            return Err(Fault::Crashed(output.status.to_string()));
        }
        let mut rest = &output.stdout[..];
        runs.iter().try_for_each(|(program, run)| {
            let own;
            (own, rest) = rest.split_at(run.input.len());
            run.check(program, own).map_err(Fault::Wrong)
        })
    }
}
