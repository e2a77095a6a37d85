//! Runs each `.ll` file under `tests/asm` as a test. `docs/testing.md` describes the directives.

#[allow(dead_code, reason = "the tests use the flags, and not the files that they name")]
#[path = "../../crates/faro/src/bin/faro/arguments.rs"]
mod arguments;
mod avx512;
mod case;
mod compiler;
mod listing;
mod literal;
mod run;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::Ordering;
use std::{env, fs};

use case::Case;
use libtest_mimic::{Failed, Trial};

/// Separates the modules of a file that has several.
const SEPARATOR: &str = "; ---\n";

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("asm");
    let trial = |path: PathBuf| {
        let name = path.strip_prefix(&root).expect("found there").with_extension("");
        Trial::test(name.to_string_lossy(), move || check_file(&path))
    };
    let trials = find_files(&root).into_iter().map(trial).collect();
    let conclusion = libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials);
    if let skipped @ 1.. = run::SKIPPED.load(Ordering::Relaxed) {
        eprintln!(
            "skipped {skipped} RUN lines: this processor lacks AVX-512. Their code was only assembled."
        );
    }
    conclusion.exit_code()
}

fn find_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).expect("a folder of tests") {
        let path = entry.expect("a folder of tests").path();
        if path.is_dir() {
            files.extend(find_files(&path));
        } else if path.extension().is_some_and(|extension| extension == "ll") {
            files.push(path);
        }
    }
    files.sort();
    files
}

fn check_file(path: &Path) -> Result<(), Failed> {
    let mut text = fs::read_to_string(path)?;
    if env::var_os("FARO_REGENERATE").is_some() {
        let modules = cases(&text).map(|case| listing::regenerate(&case?));
        let fresh = modules.collect::<Result<Vec<_>, Failed>>()?.join(SEPARATOR);
        if fresh != text {
            fs::write(path, &fresh)?;
            text = fresh;
        }
    }
    for case in cases(&text) {
        let case = case?;
        if !case.check_error()? {
            // Wrong values matter more than changed assembly, so they are reported first.
            run::check(&case, path)?;
            listing::check(&case)?;
        }
    }
    Ok(())
}

fn cases(text: &str) -> impl Iterator<Item = Result<Case<'_>, Failed>> {
    let mut first_line = 1;
    text.split(SEPARATOR).map(move |module| {
        let case = Case::parse(module, first_line);
        first_line += module.lines().count() + 1;
        case
    })
}
