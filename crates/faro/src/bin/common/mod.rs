//! What the binaries share: the allocator, response files, messages, and writing the output.

mod heap;
mod output;
mod response;

use std::fmt::Display;
use std::io::Write;

use anstyle::{AnsiColor, Style};

pub use output::write_output;
pub use response::expand_response_files;

#[global_allocator]
static ALLOCATOR: heap::Heap = heap::Heap;

const BOLD: Style = Style::new().bold();
const ERROR: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Magenta.on_default().bold();
const CARET: Style = AnsiColor::Green.on_default().bold();

/// Colour reaches only a terminal. If the message cannot be written, the exit status must do.
fn say(text: String) {
    _ = anstream::stderr().write_all(text.as_bytes());
}

pub fn error(program: &str, message: impl Display) {
    say(format!("{BOLD}{program}:{BOLD:#} {ERROR}error:{ERROR:#} {BOLD}{message}{BOLD:#}\n"));
}

pub fn warning(program: &str, message: impl Display) {
    say(format!("{BOLD}{program}:{BOLD:#} {WARNING}warning:{WARNING:#} {message}\n"));
}

/// Compiles, and reports any warnings or errors.
pub fn compile(program: &str, source: &[u8], options: &faro::Options) -> Option<faro::Output> {
    let input = options.input_name.as_deref().unwrap_or(program);
    match faro::compile(source, options) {
        Ok(output) => {
            output.warnings().iter().for_each(|message| warning(program, message));
            Some(output)
        }
        Err(faults) => {
            compile_error(program, input, &faults);
            None
        }
    }
}

pub fn compile_error(program: &str, input: &str, faults: &faro::Error) {
    faults.all().for_each(|fault| one_error(program, input, fault));
    if faults.unlisted() != 0 {
        error(input, format_args!("and {} more", faults.unlisted()));
    }
}

fn one_error(program: &str, input: &str, fault: &faro::Error) {
    match (fault.kind(), fault.place()) {
        (_, Some(faro::Place { line, column, excerpt, caret, .. })) => {
            error(&format!("{input}:{line}:{column}"), fault.message());
            say(format!("{excerpt}\n{CARET}{caret}{CARET:#}\n"));
        }
        (faro::ErrorKind::Input | faro::ErrorKind::Link, None) => {
            error(fault.origin().unwrap_or(input), fault.message())
        }
        _ => error(program, fault.message()),
    }
}
