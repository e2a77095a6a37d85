//! The files of each compilation unit's line table.

use std::sync::Arc;

use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;

use crate::{Section, SectionFlags, SectionKind};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SourceFile {
    pub directory: Vec<u8>,
    pub name: Vec<u8>,
}

/// The files that one unit's [`crate::Location`]s refer to.
pub(crate) struct LineTable {
    /// Of DWARF: 2 to 5.
    pub version: u16,
    /// Numbered from 1. The first is the main file, in the directory of the compilation.
    pub files: Vec<Arc<SourceFile>>,
    numbers: HashMap<Arc<SourceFile>, u32, FxBuildHasher>,
    /// A table that nothing has asked for is left out.
    pub is_used: bool,
}

impl LineTable {
    pub const SECTION: Section =
        Section::fixed(".debug_line", SectionKind::Progbits, SectionFlags::NONE);

    pub fn new(version: u16, main_file: &Arc<SourceFile>) -> LineTable {
        let numbers = [(main_file.clone(), 1)].into_iter().collect();
        LineTable { version, files: vec![main_file.clone()], numbers, is_used: false }
    }

    /// The name of the start of table `index`.
    pub fn start(index: usize) -> String {
        format!(".Lline_table_start{index}")
    }

    /// The number of `file`, which the table gains if it is new.
    pub fn number(&mut self, file: &Arc<SourceFile>) -> u32 {
        self.is_used = true;
        *self.numbers.entry(file.clone()).or_insert_with(|| {
            self.files.push(file.clone());
            self.files.len() as u32
        })
    }
}
