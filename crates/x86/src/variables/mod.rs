//! Follows source variables through allocated code, for debuggers. Nothing here changes the code.
//!
//! A note says that a variable takes the value of a virtual register. Before allocation, each
//! instruction's results are put on record. Afterwards a forward analysis finds the facts "this
//! register or spill slot holds that value, or that variable", from the results, copies and
//! clobbers of the final instructions. It trusts no pass in between: an instruction whose record
//! was lost defines unknown values, which costs coverage and never shows a wrong one.

mod record;
mod track;

pub(crate) use record::record;
pub(crate) use track::{Tracker, follow};

use std::ops::Range;

/// In order of how long each is likely to keep its content.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Spot {
    Literal(u32),
    /// The constant of the note with this index.
    Noted(u32),
    Spill(u32),
    Reg(u8),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Content {
    Subject(u32),
    /// A virtual register, by its index.
    Value(u32),
}

/// What an instruction was before allocation.
struct Origin {
    node: u32,
    /// How many registers it defined. With another number, its results cannot be told apart.
    definitions: u32,
    /// In `Variables::results`.
    results: Range<u32>,
    /// In `Variables::bindings`.
    bindings: Range<u32>,
}

#[derive(Default)]
pub(crate) struct Variables {
    /// An instruction's `origin` counts from 1 here.
    origins: Vec<Origin>,
    /// The place of a result among the instruction's registers, and its virtual register.
    results: Vec<(u32, u32)>,
    /// A block parameter, and the argument that a jump gives it.
    bindings: Vec<(u32, u32)>,
    /// For each block.
    notes: Vec<Range<u32>>,
    entries: Vec<Vec<(Content, Spot)>>,
    /// The bits of each subject.
    bits: Vec<Range<u32>>,
}
