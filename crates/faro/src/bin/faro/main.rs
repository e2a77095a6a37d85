//! `faro`: the library behind llc's command line.

mod arguments;
#[path = "../common/mod.rs"]
mod common;
mod run;

use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use arguments::{Arguments, FileType};
use memmap2::MmapOptions;

const PROGRAM: &str = "faro";
const MAPPED_FROM: u64 = 64 << 10;

fn main() -> ExitCode {
    let succeeded = run::split_command(env::args_os())
        .and_then(|[words, program_arguments]| {
            match Arguments::read(words.into_iter()) {
                Ok(arguments) => obey(&arguments, &program_arguments),
                // `--help` and `--version` come this way too.
                Err(outcome) => Ok(outcome.print().is_ok() && !outcome.use_stderr()),
            }
        })
        .unwrap_or_else(|message| {
            common::error(PROGRAM, message);
            false
        });
    if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Whether the input compiled. An error in the input is reported here, with its place.
fn obey(arguments: &Arguments, program_arguments: &[OsString]) -> Result<bool, String> {
    let input = arguments.input.as_deref().filter(|&path| path != Path::new("-"));
    let name = input.map_or("<stdin>".into(), Path::to_string_lossy);
    let source = read(input).map_err(|cause| format!("cannot read `{name}`: {cause}"))?;
    let mut options = arguments.options();
    options.input_name = Some(name.to_string());
    if arguments.jit.run {
        let program = input.unwrap_or(Path::new("-")).as_os_str();
        let words = [program].into_iter().chain(program_arguments.iter().map(|word| &**word));
        run::run(&arguments.jit, &source, &options, words);
        return Ok(false);
    }
    let Some(output) = common::compile(PROGRAM, &source, &options) else { return Ok(false) };
    if arguments.filetype != FileType::Null {
        let path =
            arguments.output.clone().unwrap_or_else(|| default_output(input, arguments.filetype));
        // The object comes last, since a build takes it to mean that the step is done.
        if let (Some(path), Some(split)) = (&arguments.split_dwarf_output, output.split_dwarf()) {
            common::write_output(path, split)?;
        }
        common::write_output(&path, &output)?;
    }
    Ok(true)
}

/// A large file is mapped, as llc does: copying it takes a thirtieth of a run.
fn read(input: Option<&Path>) -> io::Result<Box<dyn Deref<Target = [u8]>>> {
    let mut source = Vec::new();
    match input.map(File::open).transpose()? {
        Some(file)
            if file.metadata().is_ok_and(|about| about.is_file() && about.len() >= MAPPED_FROM) =>
        {
            // SAFETY: faro only reads the file, and no build changes a compiler's input while it runs.
            #[allow(unsafe_code)]
            return Ok(Box::new(unsafe { MmapOptions::new().populate().map(&file) }?));
        }
        Some(mut file) => file.read_to_end(&mut source)?,
        None => io::stdin().read_to_end(&mut source)?,
    };
    Ok(Box::new(source))
}

/// `a.ll` and `a.bc` give `a.s`, and any other name keeps its extension.
fn default_output(input: Option<&Path>, filetype: FileType) -> PathBuf {
    let extension = if filetype == FileType::Obj { "o" } else { "s" };
    match input {
        None => PathBuf::from("-"),
        Some(path) if path.extension().is_some_and(|own| own == "ll" || own == "bc") => {
            path.with_extension(extension)
        }
        Some(path) => path.with_added_extension(extension),
    }
}
