//! `faro --run`: runs a module's `main`, as lli does.

use std::ffi::{OsStr, OsString};

use crate::arguments::{Arguments, JitFlags};

/// faro's own words, with response files expanded, and those of the program. These are all that
/// follows the input if `--run` comes before it, and they stay as they are even if they start with `@`.
pub fn split_command(
    mut given: impl Iterator<Item = OsString>,
) -> Result<[Vec<OsString>; 2], String> {
    let (mut own, mut may_run) = (Vec::new(), false);
    while let Some(word) = given.next() {
        let mut expanded = crate::common::expand_response_files([word])?.into_iter();
        while let Some(word) = expanded.next() {
            may_run |= word.to_string_lossy().contains("-run");
            own.push(word);
            // Only the parser can tell the input from the value of a flag.
            let read = |words: &[OsString]| Arguments::read(words.iter().cloned()).ok();
            if may_run
                && read(&own).is_some_and(|so_far| so_far.jit.run && so_far.input.is_some())
                && read(&own[..own.len() - 1]).is_some_and(|before| before.input.is_none())
            {
                return Ok([own, expanded.chain(given).collect()]);
            }
        }
    }
    Ok([own, Vec::new()])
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
