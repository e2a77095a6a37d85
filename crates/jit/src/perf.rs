//! The file in which `perf` looks for the names of code that belongs to no file.

use std::fmt::Write as _;
use std::fs::File;
use std::io::Write as _;
use std::os::unix::fs::OpenOptionsExt;

use object::elf;

use crate::error::{Error, Result};
use crate::object::Home;
use crate::relocate::Placed;

pub struct PerfMap(File);

impl PerfMap {
    /// Other JITs in the process may write to the same file, so this appends.
    pub fn open() -> Result<PerfMap> {
        let path = format!("/tmp/perf-{}.map", std::process::id());
        let mut options = File::options();
        // Anyone can guess the name and put a link there, and the addresses are nobody else's business.
        options.append(true).create(true).mode(0o600).custom_flags(libc::O_NOFOLLOW);
        let file = options.open(&path);
        file.map(PerfMap).map_err(|cause| Error::System(format!("cannot write `{path}`: {cause}")))
    }

    /// One line for each function. A profile without names is no reason to refuse a module.
    pub fn add(&self, placed: &Placed) {
        let mut lines = String::new();
        for symbol in &placed.object.symbols {
            if let (elf::STT_FUNC, Home::Section { index, offset }) = (symbol.kind, symbol.home)
                && let Some(start) = placed.section(index)
            {
                let name = String::from_utf8_lossy(symbol.name).replace(char::is_control, "?");
                writeln!(lines, "{:x} {:x} {name}", start + offset, symbol.size)
                    .expect("writing to memory");
            }
        }
        _ = (&self.0).write_all(lines.as_bytes());
    }
}
