//! Runs a command of any length.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode, Output, Stdio};

/// Runs a program with its arguments, and waits for it. It has this program's input and outputs
/// unless `configure` changes them.
pub fn run(words: &[OsString], configure: impl Fn(&mut Command)) -> Result<Output, String> {
    let run_with = |arguments: &[OsString]| {
        let mut command = Command::new(&words[0]);
        command.args(arguments);
        command.stdin(Stdio::inherit()).stdout(Stdio::inherit()).stderr(Stdio::inherit());
        configure(&mut command);
        command.output()
    };
    let output = match run_with(&words[1..]) {
        // clang, the assembler and the linkers all read response files.
        Err(cause) if cause.kind() == ErrorKind::ArgumentListTooLong => response_file(&words[1..])
            .and_then(|file| {
                run_with(&[["@".as_ref(), file.path().as_os_str()].join("".as_ref())])
            }),
        output => output,
    };
    output.map_err(|cause| cannot_run(words, &cause))
}

/// Leaves the rest to another program.
pub fn hand_over(words: &[OsString]) -> Result<ExitCode, String> {
    let cause = Command::new(&words[0]).args(&words[1..]).exec();
    if cause.kind() != ErrorKind::ArgumentListTooLong {
        return Err(cannot_run(words, &cause));
    }
    status(words, &run(words, |_| {})?).map(ExitCode::from)
}

/// The exit status, or an error if a signal ended the program.
pub fn status(words: &[OsString], output: &Output) -> Result<u8, String> {
    let code = output.status.code().map(|code| code as u8);
    code.ok_or_else(|| format!("`{}` ended with {}", words[0].display(), output.status))
}

fn cannot_run(words: &[OsString], cause: &io::Error) -> String {
    format!("cannot run `{}`: {cause}", words[0].display())
}

fn response_file(arguments: &[OsString]) -> io::Result<tempfile::NamedTempFile> {
    let mut text = Vec::new();
    for argument in arguments {
        text.push(b'"');
        for &byte in argument.as_encoded_bytes() {
            if matches!(byte, b'"' | b'\\') {
                text.push(b'\\');
            }
            text.push(byte);
        }
        text.extend(b"\"\n");
    }
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(&text)?;
    Ok(file)
}
