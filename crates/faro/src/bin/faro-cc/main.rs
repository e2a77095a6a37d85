//! `faro-cc`, and under another name `faro-c++`: clang parses and optimises, and faro generates the code.
//!
//! clang's driver plans the build, so every flag means what it means to clang. Each of its steps
//! that would generate code is cut short at bitcode, which goes to faro. The others run unchanged.

mod clang;
#[path = "../common/mod.rs"]
mod common;
mod flags;
mod generate;
mod plan;
mod process;
mod scratch;
mod warnings;

use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use clang::Driver;
use generate::Generation;
use scratch::Scratch;

/// Comes before the user's flags, which may override it.
const DEFAULT_FLAGS: [&str; 3] =
    ["--start-no-unused-arguments", "-march=x86-64-v3", "--end-no-unused-arguments"];

const FAILED: u8 = 1;

fn main() -> ExitCode {
    let mut words = env::args_os();
    let is_cpp = words.next().is_some_and(|name| name.as_encoded_bytes().ends_with(b"++"));
    let program = if is_cpp { "faro-c++" } else { "faro-cc" };
    let first = DEFAULT_FLAGS.into_iter().chain(is_cpp.then_some("--driver-mode=g++"));
    common::expand_response_files(first.map(OsString::from).chain(words))
        .and_then(Driver::new)
        .and_then(|driver| build(program, &driver))
        .unwrap_or_else(|message| {
            common::error(program, message);
            ExitCode::FAILURE
        })
}

fn build(program: &str, driver: &Driver) -> Result<ExitCode, String> {
    if driver.has("-###") {
        return driver.hand_over();
    }
    // The plan names its intermediate files in here, where nobody else can take their place. If
    // the folder cannot be made, nor can they, and clang says so if it needs any.
    let scratch = Scratch::new().ok();
    let plan = driver.plan(scratch.as_ref().map(Scratch::path))?;
    if plan.steps.is_empty() && driver.has("--version") {
        return driver.print_version(program);
    }
    let generations: Vec<_> = plan.steps.iter().map(|step| Generation::of(step)).collect();
    if generations.iter().all(Option::is_none) {
        drop(scratch);
        return driver.hand_over();
    }

    // Build systems read the linker's command from what `-v` prints.
    let is_verbose = driver.has("-v") || driver.has("--verbose");
    _ = io::stderr().write_all(if is_verbose { &plan.listing } else { &plan.messages });
    if plan.has_failed || !report_flags(program, &generations) {
        return Ok(ExitCode::FAILURE);
    }
    driver.write_database_entry()?;
    Ok(run_steps(program, &plan.steps, &generations, scratch.as_ref().map(Scratch::path)).into())
}

/// Says once what is wrong with the flags, and returns whether the build can go on.
fn report_flags(program: &str, generations: &[Option<Generation>]) -> bool {
    let mut said = Vec::new();
    let mut is_new = |message: &&String| {
        let is_new = !said.contains(*message);
        if is_new {
            said.push(String::clone(message));
        }
        is_new
    };
    for Generation { warnings, errors, .. } in generations.iter().flatten() {
        warnings.iter().filter(&mut is_new).for_each(|message| common::warning(program, message));
        errors.iter().filter(&mut is_new).for_each(|message| common::error(program, message));
    }
    generations.iter().flatten().all(|generation| generation.errors.is_empty())
}

/// Runs every step whose inputs were made, and returns the status of the first that failed.
fn run_steps(
    program: &str,
    steps: &[Vec<OsString>],
    generations: &[Option<Generation>],
    scratch: Option<&Path>,
) -> u8 {
    let (mut first_failure, mut missing) = (None, Vec::new());
    for (step, generation) in steps.iter().zip(generations) {
        let output = plan::output_of(step);
        let lacks_input = step.iter().any(|word| Some(word) != output && missing.contains(&word));
        let outcome = match generation {
            _ if lacks_input => Ok(FAILED),
            Some(generation) => generation.run(program, scratch),
            None => process::run(step, |_| {}).and_then(|output| process::status(step, &output)),
        };
        let status = outcome.unwrap_or_else(|message| {
            common::error(program, message);
            FAILED
        });
        if status != 0 {
            first_failure.get_or_insert(status);
            missing.extend(output);
        }
    }
    first_failure.unwrap_or(0)
}
