//! What is known of source variables. No pass that shapes the code reads any of this.
//!
//! Each instruction has a `debug_tag`, whose meaning changes twice:
//!
//! | From | The tag is |
//! |---|---|
//! | `select` | The DAG node that the instruction was selected for. |
//! | `record-values` | One more than an index into [`DebugInfo::origins`], or 0. |
//! | `track-variables` | One more than an index into [`DebugInfo::snapshots`], or 0. |
//!
//! So a pass that copies an instruction need do nothing, and one that makes an instruction leaves
//! the tag 0. That may cost a variable its location, and never shows a wrong one.

use std::ops::Range;

use faro_dag::FramePlace;
use faro_isa::Reg;
use faro_mc::Claim;

use super::ssa::VReg;
use crate::ids::{BlockId, SpillSlot};

#[derive(Default)]
pub struct DebugInfo {
    /// What the function's debug records say. Empty unless variables are wanted.
    pub records: Vec<Claim>,
    /// Sorted by block, and then in order.
    pub notes: Vec<Note>,
    pub(crate) origins: Vec<Origin>,
    pub(crate) results: Vec<(ResultSite, ValueId)>,
    /// A block parameter, and the argument that a jump gives it.
    pub(crate) bindings: Vec<(ValueId, ValueId)>,
    /// Where the variables are before an instruction, as a range of `locations`.
    pub(crate) snapshots: Vec<Range<u32>>,
    /// A variable, and the best place that holds it. Each snapshot is sorted.
    pub(crate) locations: Vec<(u32, Holder)>,
}

impl DebugInfo {
    pub(crate) fn clear(&mut self) {
        self.records.clear();
        self.notes.clear();
        self.origins.clear();
        self.results.clear();
        self.bindings.clear();
        self.snapshots.clear();
        self.locations.clear();
    }

    /// Whether the note puts its variable in one slot of the frame for the whole function.
    pub(crate) fn is_declaration(&self, note: &Note) -> bool {
        matches!(note.value, NoteValue::Frame(..))
            && self.records[note.record as usize].is_declaration
    }
}

/// A debug record, which takes effect before the code of a node of the DAG. It never counts as a use.
#[derive(Clone, Copy, Debug)]
pub struct Note {
    pub block: BlockId,
    pub before: u32,
    pub record: u32,
    pub value: NoteValue,
}

#[derive(Clone, Copy, Debug)]
pub enum NoteValue {
    Gone,
    Reg(VReg),
    /// What `record-values` makes of a `Reg`.
    Recorded(ValueId),
    Integer(u64),
    /// An address at an offset from a place in the frame.
    Frame(FramePlace, i64),
}

/// A value as `record-values` saw it, whatever registers and slots it passes through later.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct ValueId(pub(crate) u32);

/// What an instruction was in SSA form.
pub(crate) struct Origin {
    pub node: u32,
    /// In [`DebugInfo::results`].
    pub results: Range<u32>,
    /// In [`DebugInfo::bindings`].
    pub bindings: Range<u32>,
}

/// Where to look for a result, once the instruction has its registers.
#[derive(Clone, Copy)]
pub(crate) enum ResultSite {
    /// The explicit operand with this index.
    Operand(u8),
    Fixed(Reg),
}

/// What holds a value. They are in order of how long each is likely to keep it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Holder {
    Literal(u32),
    /// The constant of the note with this index.
    Noted(u32),
    Spill(SpillSlot),
    Reg(Reg),
}
