//! The faro under test: this build's library, or the program that `FARO_BINARY` names.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::process::{Command, Stdio};

use libtest_mimic::Failed;

use crate::arguments::Arguments;

/// Faro's answer to a module that it does not compile. A crash is no refusal.
pub struct Refusal {
    pub message: String,
    pub line: Option<usize>,
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.line {
            Some(line) => write!(f, "line {line}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

pub type Answer = Result<Vec<u8>, Refusal>;

pub fn options(flags: &[&str]) -> Result<faro::Options, Failed> {
    Ok(Arguments::read(["faro"].iter().chain(flags).map(OsString::from))?.options())
}

pub fn compile(source: &str, flags: &[&str]) -> Result<Answer, Failed> {
    if let Some(binary) = std::env::var_os("FARO_BINARY") {
        return run_binary(&binary, source, flags);
    }
    match faro::compile(source.as_bytes(), &options(flags)?) {
        Ok(output) => Ok(Ok(output.to_vec())),
        Err(error) if error.kind() == faro::ErrorKind::Internal => Err(error.into()),
        Err(error) => {
            let line = error.place().map(|place| place.line);
            Ok(Err(Refusal { message: error.message().into(), line }))
        }
    }
}

fn run_binary(binary: &OsStr, source: &str, flags: &[&str]) -> Result<Answer, Failed> {
    let mut command = Command::new(binary);
    command.args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(|cause| format!("{command:?}: {cause}"))?;
    child.stdin.take().expect("piped").write_all(source.as_bytes())?;
    let output = child.wait_with_output()?;
    let printed = String::from_utf8_lossy(&output.stderr);
    match (output.status.code(), printed.split_once(": error: ")) {
        (Some(0), _) => Ok(Ok(output.stdout)),
        (Some(1), Some((place, message))) if !message.starts_with("internal error") => {
            // The quoted line of IR is left out, since it may hold the expected text as a directive.
            let message = message.lines().next().unwrap_or("").into();
            let line = place.split(':').nth(1).and_then(|line| line.parse().ok());
            Ok(Err(Refusal { message, line }))
        }
        _ => Err(format!("{command:?} ended with {}\n{printed}", output.status).into()),
    }
}
