//! Runs the binaries as a user would, from a shell.

mod assembly;
mod cc;
mod debug;
mod driver;
mod front_ends;
mod hardening;
mod linking;
mod llc;
#[cfg(has_jit)]
mod run;

use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// `refuses WORDS... -- TEXT` runs a command that must end with status 1 and say the text.
const PRELUDE: &str = r#"
set -euxo pipefail
refuses() {
    local status=0
    "${@:1:$#-2}" 2>refusal || status=$?
    cat refusal >&2
    test $status = 1
    grep -qF -e "${!#}" refusal
}
"#;

/// Runs a script in a new folder that holds `files`, with faro's binaries on the `PATH`.
#[track_caller]
fn shell(files: &[(&str, &str)], script: &str) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let binaries = Path::new(env!("CARGO_BIN_EXE_faro")).parent().unwrap().to_owned();
    let path = env::var_os("PATH").unwrap();
    let path = env::join_paths([binaries].into_iter().chain(env::split_paths(&path))).unwrap();
    let mut bash = Command::new("bash");
    let output = bash
        .arg("-c")
        .arg([PRELUDE, script].concat())
        .env("PATH", path)
        .current_dir(&folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
