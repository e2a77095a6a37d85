//! Links a test with `cc` and runs it: its `RUN` lines, then any `main` that it or its C file has.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use faro_ir::{Module, Type};
use libtest_mimic::Failed;

use crate::case::{Case, Directive};

use crate::literal::{self, Scalar};
use crate::{avx512, compiler};

/// The flags of each build, and the file that it writes.
const BUILDS: [(&[&str], &str); 3] = [
    (&["-O2", "-filetype=obj"], "o2.o"),
    (&["-O0", "-filetype=obj"], "o0.o"),
    (&["-O2", "-filetype=asm"], "o2.s"),
];
const ALIGNMENT: usize = 64;
const TIME_LIMIT: &str = "60";

const ELEMENT_TYPES: [(&str, Type); 11] = [
    ("i8", Type::I8),
    ("i16", Type::I16),
    ("i32", Type::I32),
    ("i64", Type::I64),
    ("i128", Type::I128),
    ("half", Type::HALF),
    ("bfloat", Type::BFLOAT),
    ("float", Type::FLOAT),
    ("double", Type::DOUBLE),
    ("x86_fp80", Type::X87),
    ("fp128", Type::QUAD),
];

/// How many `RUN` lines this processor could not run.
pub static SKIPPED: AtomicUsize = AtomicUsize::new(0);

/// One `RUN` line.
struct Run<'a> {
    directive: Directive<'a>,
    /// The body of a function that makes the call, given `ptr %memory`.
    body: String,
    memory: Vec<u8>,
    /// Each buffer, and the result.
    expected: Vec<Vec<(Scalar, &'a str)>>,
}

pub fn check(case: &Case, path: &Path) -> Result<(), Failed> {
    let reader = faro_reader::Reader::new(case.text.as_bytes())?;
    let runs =
        case.all("RUN").map(|line| Run::plan(reader.module(), line).map_err(|e| line.fail(e)));
    let runs = runs.collect::<Result<Vec<_>, _>>()?;
    let driver = Some(path.with_extension("c")).filter(|driver| driver.exists());
    let has_main = reader.module().globals.iter().any(|global| *global.name == *b"main");

    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    let callers = callers(&runs);
    for (flags, file) in BUILDS {
        let output = case.compile(&callers, flags)?.map_err(|e| format!("{flags:?}: {e}"))?;
        fs::write(folder.join(file), output)?;
    }
    let launcher = match case.all("NEEDS").next() {
        Some(needs) if needs.text == "avx512" => avx512::launcher(),
        Some(needs) => return Err(needs.fail("only `avx512` can be needed")),
        None => Some(Vec::new()),
    };
    if launcher.is_none() {
        SKIPPED.fetch_add(runs.len(), Ordering::Relaxed);
    }
    if launcher.is_none() || (runs.is_empty() && driver.is_none() && !has_main) {
        return execute(folder, "cc", ["-c", "o2.s", "-o", "assembled.o"]);
    }

    fs::write(folder.join("runner.c"), include_str!("runner.c"))?;
    fs::write(
        folder.join("before"),
        runs.iter().flat_map(|run| &run.memory).copied().collect::<Vec<u8>>(),
    )?;
    let mut objects = vec!["runner.o"];
    execute(folder, "cc", ["-c", "runner.c"])?;
    if let Some(driver) = driver {
        fs::copy(driver, folder.join("driver.c"))?;
        execute(folder, "cc", ["-O1", "-march=x86-64-v3", "-fexceptions", "-c", "driver.c"])?;
        objects.push("driver.o");
    }
    let is_pic =
        compiler::options(&case.flags(&[]))?.relocation_model == faro::RelocationModel::Pic;
    for (flags, file) in BUILDS {
        let link = [
            file,
            if is_pic { "-pie" } else { "-no-pie" },
            "-Wl,--fatal-warnings",
            "-lm",
            "-o",
            "test",
        ];
        execute(folder, "cc", objects.iter().chain(&link))?;
        let program = launcher.iter().flatten().cloned().chain(["./test".into()]);
        let outcome = execute(folder, "timeout", [TIME_LIMIT.into()].into_iter().chain(program));
        let after = fs::read(folder.join("after")).unwrap_or_default();
        let mut rest = &after[..];
        for run in &runs {
            let checked = match rest.split_off(..run.memory.len()) {
                Some(memory) => run.check(memory),
                None => Err(format!("the call did not return: {outcome:?}")),
            };
            checked.map_err(|message| {
                run.directive.fail(format!("with {}, {message}", flags.join(" ")))
            })?;
        }
        outcome.map_err(|e| format!("with {}, {}", flags.join(" "), e.message().unwrap_or("")))?;
    }
    Ok(())
}

fn execute(
    folder: &Path,
    program: &str,
    arguments: impl IntoIterator<Item: AsRef<OsStr>>,
) -> Result<(), Failed> {
    let mut command = Command::new(program);
    let output = command.args(arguments).current_dir(folder).output()?;
    if output.status.success() {
        return Ok(());
    }
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    Err(format!("{command:?} ended with {}\n{printed}", output.status).into())
}

/// A function for each run, and the table of them that `runner.c` walks.
fn callers(runs: &[Run]) -> String {
    let (mut text, mut table) = (String::new(), String::new());
    for (index, run) in runs.iter().enumerate() {
        text += &format!(
            "\ndefine internal void @faro.run.{index}(ptr %memory) {{\n{}ret void\n}}",
            run.body
        );
        table += &format!("{{ptr, i64}} {{ptr @faro.run.{index}, i64 {}}}, ", run.memory.len());
    }
    let len = runs.len() + 1;
    text + &format!(
        "\n@faro_test_runs = constant [{len} x {{ptr, i64}}] [{table}{{ptr, i64}} zeroinitializer]\n"
    )
}

/// Splits at the commas outside all brackets.
fn split_arguments(text: &str) -> Vec<&str> {
    let (mut depth, mut previous) = (0, ' ');
    let is_boundary = |c| {
        let is_arrow = std::mem::replace(&mut previous, c) == '=';
        depth += i32::from("<[{".contains(c)) - i32::from(">]}".contains(c) && !is_arrow);
        depth == 0 && c == ','
    };
    text.split(is_boundary).map(str::trim).filter(|argument| !argument.is_empty()).collect()
}

impl<'a> Run<'a> {
    fn plan(module: &Module, directive: Directive<'a>) -> Result<Run<'a>, String> {
        let (scope, name) = (module.scope(), directive.function);
        let function = module.globals.iter().find(|global| *global.name == *name.as_bytes());
        let (function, header) =
            function.and_then(|f| Some((f, f.header()?))).ok_or("no function comes before it")?;
        let (result, parameters, _) =
            scope.signature(function.value_type).ok_or("not a function")?;
        let (arguments, outcome) = directive.text.split_once("->").unwrap_or((directive.text, ""));
        let arguments = split_arguments(arguments);
        if arguments.len() != parameters.len() {
            return Err(format!("@{name} takes {} arguments", parameters.len()));
        }

        let mut run =
            Run { directive, body: String::new(), memory: Vec::new(), expected: Vec::new() };
        let mut passed = Vec::new();
        for (index, (text, &ty)) in arguments.into_iter().zip(parameters).enumerate() {
            let (shown, place) = (scope.display(ty), format!("%place{index}"));
            if let Some(buffer) = text.strip_prefix('&') {
                run.plan_buffer(module, &place, buffer)?;
                passed.push(format!("{shown} {place}"));
            } else {
                let position = run.reserve(&place, scope.size(ty));
                run.fill(&literal::scalars(scope, ty, position), text)?;
                run.body += &format!("%argument{index} = load {shown}, ptr {place}\n");
                passed.push(format!("{shown} %argument{index}"));
            }
        }
        let (signature, shown) = (scope.display(function.value_type), scope.display(result));
        let call =
            format!("call {} {signature} @{name}({})\n", header.convention, passed.join(", "));
        let position = run.reserve("%outcome", scope.size(result));
        run.body += &match result {
            Type::VOID => call,
            _ => format!("%result = {call}store {shown} %result, ptr %outcome\n"),
        };
        run.expected.push(literal::pair(&literal::scalars(scope, result, position), outcome)?);
        Ok(run)
    }

    /// `i32[1, 2, 3]`, or `i32[1, 2, 3 => 1, 5, 3]` with what it must hold afterwards.
    fn plan_buffer(&mut self, module: &Module, place: &str, text: &'a str) -> Result<(), String> {
        let (element, contents) = text.split_once('[').ok_or("a buffer needs `[`")?;
        let (_, ty) =
            ELEMENT_TYPES.into_iter().find(|row| row.0 == element).ok_or("unknown element type")?;
        let (before, after) = contents.split_once("=>").unwrap_or((contents, contents));
        let (scope, count) = (module.scope(), literal::numbers(before).len());
        let stride = scope.size(ty) as usize;
        let position = self.reserve(place, (count * stride) as u64);
        let scalars: Vec<Scalar> = (0..count)
            .flat_map(|i| literal::scalars(scope, ty, position + 8 * i * stride))
            .collect();
        self.fill(&scalars, before)?;
        self.expected.push(literal::pair(&scalars, after)?);
        Ok(())
    }

    /// Makes room in the memory, defines `place` as its address, and gives its position in bits.
    fn reserve(&mut self, place: &str, bytes: u64) -> usize {
        let offset = self.memory.len();
        self.memory.resize(offset + (bytes as usize).max(1).next_multiple_of(ALIGNMENT), 0);
        self.body += &format!("{place} = getelementptr i8, ptr %memory, i64 {offset}\n");
        8 * offset
    }

    fn fill(&mut self, scalars: &[Scalar], text: &str) -> Result<(), String> {
        literal::pair(scalars, text)?
            .into_iter()
            .try_for_each(|(scalar, word)| scalar.write(&mut self.memory, word))
    }

    fn check(&self, memory: &[u8]) -> Result<(), String> {
        for value in &self.expected {
            for (index, &(scalar, word)) in value.iter().enumerate() {
                if !scalar.holds(memory, word)? {
                    let got: Vec<String> =
                        value.iter().map(|(scalar, _)| scalar.show(memory)).collect();
                    return Err(format!("number {index} of [{}] is not {word}", got.join(", ")));
                }
            }
        }
        Ok(())
    }
}
