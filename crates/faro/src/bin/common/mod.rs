//! What the binaries share: messages, and replacing a file whole.

use std::fmt::Display;
use std::fs;
use std::io::{self, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};

/// It asks for huge pages, and a short run spends much of its time in page faults without them.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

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

fn warning(program: &str, message: impl Display) {
    say(format!("{BOLD}{program}:{BOLD:#} {WARNING}warning:{WARNING:#} {message}\n"));
}

/// Compiles, and reports any warnings or the error.
pub fn compile(program: &str, source: &[u8], options: &faro::Options) -> Option<faro::Output> {
    let input = options.input_name.as_deref().unwrap_or(program);
    let output =
        faro::compile(source, options).map_err(|e| compile_error(program, input, &e)).ok()?;
    output.warnings().iter().for_each(|message| warning(program, message));
    Some(output)
}

fn compile_error(program: &str, input: &str, fault: &faro::Error) {
    match (fault.kind(), fault.place()) {
        (_, Some(faro::Place { line, column, excerpt, caret, .. })) => {
            error(&format!("{input}:{line}:{column}"), fault.message());
            say(format!("{excerpt}\n{CARET}{caret}{CARET:#}\n"));
        }
        (faro::ErrorKind::Input, None) => error(input, fault.message()),
        _ => error(program, fault.message()),
    }
}

/// Writes to `path`, where `-` is standard output. A regular file is replaced in one step, so that
/// a run that fails or is killed leaves the earlier one.
pub fn write_output(path: &Path, output: &faro::Output) -> Result<(), String> {
    let written = if path == Path::new("-") {
        output.write_to(io::stdout().lock())
    } else {
        replace(path, output)
    };
    written.map_err(|cause| format!("cannot write `{}`: {cause}", path.display()))
}

fn replace(path: &Path, output: &faro::Output) -> io::Result<()> {
    // A pipe, a device or a link such as /dev/stdout must stay what it is.
    if fs::symlink_metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return output.write_to(fs::File::create(path)?);
    }
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut file = tempfile::Builder::new()
        .prefix(".faro")
        .make_in(folder, |path| fs::File::create_new(path))?;
    output.write_to(file.as_file_mut())?;
    file.persist(path)?;
    Ok(())
}
