//! `faro-cc`, and under another name `faro-c++`: clang parses and optimises, and faro generates the code.
//!
//! clang's driver plans the build, so every flag means what it means to clang. Each of its steps
//! that would generate code is cut short at bitcode, which goes to faro. The others run unchanged.

#[path = "../common/mod.rs"]
mod common;
mod generate;
mod plan;
mod scratch;

use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Output, Stdio};

use generate::Generation;
use plan::Plan;
use scratch::Scratch;

/// The newest clang whose bitcode faro knows comes first.
const CLANGS: [&str; 9] = [
    "clang-22", "clang", "clang-21", "clang-20", "clang-19", "clang-18", "clang-17", "clang-16",
    "clang-15",
];

/// Comes before the user's flags, which may override it.
const DEFAULT_FLAGS: [&str; 3] =
    ["--start-no-unused-arguments", "-march=x86-64-v3", "--end-no-unused-arguments"];

fn main() -> ExitCode {
    let mut words = env::args_os();
    let is_cpp = words.next().is_some_and(|name| name.as_encoded_bytes().ends_with(b"++"));
    let program = if is_cpp { "faro-c++" } else { "faro-cc" };
    let first = DEFAULT_FLAGS.into_iter().chain(is_cpp.then_some("--driver-mode=g++"));
    let flags: Vec<OsString> = first.map(OsString::from).chain(words).collect();
    build(program, &flags).unwrap_or_else(|message| {
        common::error(program, message);
        ExitCode::FAILURE
    })
}

fn build(program: &str, flags: &[OsString]) -> Result<ExitCode, String> {
    let clang = find_clang()?;
    // The plan names its intermediate files in here, where nobody else can take their place.
    let folder =
        Scratch::new().map_err(|cause| format!("cannot make a temporary folder: {cause}"))?;
    let mut planner = Command::new(&clang);
    planner.arg("-###").args(flags).env("TMPDIR", folder.path());
    let listing = run(planner.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()))?;
    let plan = Plan::parse(&listing.stderr);
    let generations =
        plan.steps.iter().map(|step| Generation::of(step)).collect::<Result<Vec<_>, _>>()?;
    if generations.iter().all(Option::is_none) || flags.iter().any(|flag| flag == "-###") {
        drop(folder);
        let mut command = Command::new(&clang);
        let cause = command.args(flags).exec();
        return Err(cannot_run(&command, &cause));
    }

    // Build systems read the linker's command from what `-v` prints.
    let is_verbose = flags.iter().any(|flag| flag == "-v" || flag == "--verbose");
    _ = io::stderr().write_all(if is_verbose { &listing.stderr } else { &plan.messages });
    if !listing.status.success() {
        return Ok(ExitCode::FAILURE);
    }
    for (step, generation) in plan.steps.iter().zip(&generations) {
        let words = generation.as_ref().map_or(step, |generation| &generation.front_end);
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdin(Stdio::inherit()).stderr(Stdio::inherit());
        let result = run(command.stdout(if generation.is_some() {
            Stdio::piped()
        } else {
            Stdio::inherit()
        }))?;
        match (result.status.code(), generation) {
            (None, _) => {
                return Err(format!("`{}` ended with {}", words[0].display(), result.status));
            }
            (Some(0), None) => {}
            (Some(0), Some(Generation { options, output, .. })) => {
                match common::compile(program, &result.stdout, options) {
                    Some(compiled) => common::write_output(output, &compiled)?,
                    None => return Ok(ExitCode::FAILURE),
                }
            }
            (Some(code), _) => return Ok(ExitCode::from(code as u8)),
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn run(command: &mut Command) -> Result<Output, String> {
    command.output().map_err(|cause| cannot_run(command, &cause))
}

fn cannot_run(command: &Command, cause: &io::Error) -> String {
    format!("cannot run `{}`: {cause}", command.get_program().display())
}

fn find_clang() -> Result<PathBuf, String> {
    if let Some(chosen) = env::var_os("FARO_CLANG").filter(|chosen| !chosen.is_empty()) {
        return Ok(chosen.into());
    }
    // A link named `clang` may lead back to this program.
    let own = env::current_exe().ok();
    let is_clang =
        |path: &Path| path.canonicalize().is_ok_and(|real| real.is_file() && Some(real) != own);
    let path = env::var_os("PATH").unwrap_or_default();
    let mut places =
        CLANGS.iter().flat_map(|name| env::split_paths(&path).map(move |folder| folder.join(name)));
    places.find(|place| is_clang(place)).ok_or_else(|| {
        "clang is not on the PATH. Install clang 22 (on Debian and Ubuntu, the package clang-22), \
         or set FARO_CLANG to its path"
            .to_owned()
    })
}
