//! Writes what debug information needs among the code: rows of the line table, and marks.

use std::sync::Arc;

use super::{Fragment, Sink};
use crate::{Item, Label, Location, SourceFile, Symbol};

impl Fragment<'_> {
    /// Puts this fragment's locations in the line table of compilation unit `unit`, not the first.
    pub fn set_unit(&mut self, unit: u32) {
        self.shared.unit = unit;
    }

    /// This fragment's number for a file, to use in locations.
    pub fn source_file(&mut self, file: Arc<SourceFile>) -> u32 {
        self.shared.files.push(file);
        self.shared.files.len() as u32 - 1
    }

    /// The source of the instructions that follow.
    pub fn location(&mut self, location: Location) {
        self.emit(Item::Location(location));
    }

    /// Marks this place in the code, so that a later fragment can describe it. Marks count from 0.
    pub fn mark(&mut self) -> u32 {
        let mark = self.marks;
        self.marks += 1;
        self.define(Label::mark(mark));
        if mark == 0 && matches!(self.sink, Sink::Object(_)) {
            let name = self.mark_symbol(self.number, 0);
            self.define(name);
        }
        mark
    }

    /// The name of a mark in the fragment `owner`. In an object only mark 0 has one, and
    /// [`crate::Output::take_mark_offsets`] gives the others.
    pub fn mark_symbol(&mut self, owner: u32, mark: u32) -> Symbol {
        self.numbered(Label::mark(mark).stem(), owner, mark)
    }
}
