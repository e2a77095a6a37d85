//! `faro --run`: runs a module's `main`, as lli does.

use std::ffi::{OsStr, OsString};

use crate::arguments::{Arguments, JitFlags};

/// Takes the program's own arguments off the command line. They are all that follows the input, if
/// `--run` comes before it.
pub fn take_arguments(words: &mut Vec<OsString>) -> Vec<OsString> {
    if !words.iter().any(|word| word == "--run" || word == "-run") {
        return Vec::new();
    }
    // Only the parser can tell the input from the value of a flag.
    for end in 2..words.len() {
        if let Ok(so_far) = Arguments::read(words[..end].iter().cloned())
            && so_far.input.is_some()
        {
            return if so_far.jit.run { words.split_off(end) } else { Vec::new() };
        }
    }
    Vec::new()
}

/// Returns only if the program could not be started.
#[cfg(has_jit)]
#[allow(unsafe_code)]
pub fn run<'a>(
    flags: &JitFlags,
    source: &[u8],
    options: &faro::Options,
    arguments: impl Iterator<Item = &'a OsStr>,
) {
    let start = || {
        let mut jit = faro::Jit::new(options)?;
        if flags.perf_map {
            jit.write_perf_map()?;
        }
        // SAFETY: the user has asked to give the process to these libraries and this program.
        unsafe {
            flags.load.iter().try_for_each(|library| faro::Jit::load_library(library))?;
            jit.run(source, arguments)
        }
    };
    let Err(error) = start();
    let input = options.input_name.as_deref().unwrap_or_default();
    crate::common::compile_error(crate::PROGRAM, input, &error);
}

#[cfg(not(has_jit))]
pub fn run<'a>(_: &JitFlags, _: &[u8], _: &faro::Options, _: impl Iterator<Item = &'a OsStr>) {
    crate::common::error(crate::PROGRAM, "`--run` needs x86-64 Linux with glibc");
}
