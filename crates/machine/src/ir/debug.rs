//! What is known of source variables. No pass that shapes the code reads any of this.
//!
//! Each instruction has a `debug_tag`, whose meaning changes twice:
//!
//! | From | The tag is |
//! |---|---|
//! | `select` | The DAG node that the instruction was selected for. |
//! | `record-values` | One more than an index into [`DebugInfo::origins`], or 0. |
//! | `track-variables` | A snapshot of [`DebugInfo::locations`]. In snapshot 0, no variable has a location. |
//!
//! So a pass that copies an instruction need do nothing, and one that makes an instruction leaves
//! the tag 0. That may cost a variable its location, and never shows a wrong one.

use std::ops::Range;

use faro_dag::{FramePlace, Location, SlotId};
use faro_isa::Reg;
use faro_mc::{DebugRecordKind, DebugTables};

use super::info::Lifetime;
use super::locations::Locations;
use super::ssa::VReg;
use crate::ids::BlockId;

/// The first [`Location`] that stands for a pair of others. No function has so many instructions.
const MERGED: u32 = 1 << 31;

#[derive(Default)]
pub struct DebugInfo {
    /// Empty unless variables are wanted.
    pub tables: DebugTables,
    /// Sorted by block, and then in order.
    pub notes: Vec<Note>,
    /// Empty if no variable needs following.
    pub(crate) origins: Vec<Origin>,
    pub(crate) results: Vec<(ResultSite, SizedValue)>,
    /// A block parameter, and the argument that a jump gives it.
    pub(crate) bindings: Vec<(SizedValue, ValueId)>,
    /// The operands of notes that are in no register, each once.
    pub(crate) constants: Vec<Constant>,
    /// The records that hold throughout the function, each with its entry of `constants`.
    pub(crate) declared: Vec<(u32, u32)>,
    pub(crate) locations: Locations,
    merged_sources: Vec<[Location; 2]>,
}

impl DebugInfo {
    pub(crate) fn clear(&mut self) {
        self.tables.clear();
        self.notes.clear();
        self.origins.clear();
        self.results.clear();
        self.bindings.clear();
        self.constants.clear();
        self.declared.clear();
        self.locations.clear();
        self.merged_sources.clear();
    }

    /// The place in the frame that a record declares its variable to be in, if it does.
    pub(crate) fn declared_place(&self, record: u32, value: NoteValue) -> Option<FramePlace> {
        let NoteValue::Interned(index) = value else { return None };
        let Constant::Frame(place, _) = self.constants[index as usize] else { return None };
        (self.tables.records[record as usize].kind == DebugRecordKind::Declaration).then_some(place)
    }

    /// The source of an instruction that stands for two. Only emission may look at it.
    pub(crate) fn merge_sources(&mut self, first: Location, second: Location) -> Location {
        match (first, second) {
            (Location::NONE, other) | (other, Location::NONE) => other,
            _ if first == second => first,
            _ => {
                self.merged_sources.push([first, second]);
                Location(MERGED + self.merged_sources.len() as u32 - 1)
            }
        }
    }

    /// Appends the instructions of the IR that a source stands for.
    pub(crate) fn expand_source(&self, source: Location, instructions: &mut Vec<u32>) {
        let mut next = instructions.len();
        instructions.push(source.0);
        while let Some(&instruction) = instructions.get(next) {
            match instruction.checked_sub(MERGED) {
                Some(index) => {
                    let [first, second] = self.merged_sources[index as usize];
                    instructions[next] = first.0;
                    instructions.push(second.0);
                }
                None => next += 1,
            }
        }
    }
}

/// Something that takes effect before the code of a node of the DAG. It never counts as a use.
#[derive(Clone, Copy, Debug)]
pub struct Note {
    pub block: BlockId,
    pub before: u32,
    pub event: NoteEvent,
}

#[derive(Clone, Copy, Debug)]
pub enum NoteEvent {
    /// The index of a debug record, and its operand.
    Record(u32, NoteValue),
    Lifetime(SlotId, Lifetime),
}

#[derive(Clone, Copy, Debug)]
pub enum NoteValue {
    Gone,
    Reg(VReg),
    Constant(Constant),
    /// What `record-values` makes of a `Reg`.
    Recorded(ValueId),
    /// Likewise, if the value is computed only after the note.
    Awaited(ValueId),
    /// What it makes of a `Constant`: an index into [`DebugInfo::constants`].
    Interned(u32),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Constant {
    Integer(u64),
    /// An address at an offset from a place in the frame.
    Frame(FramePlace, i64),
}

/// A value as `record-values` saw it, whatever registers and slots it passes through later.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct ValueId(pub(crate) u32);

impl ValueId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// A value, and the most bytes of it that any note needs.
#[derive(Clone, Copy)]
pub(crate) struct SizedValue {
    pub id: ValueId,
    pub bytes: u8,
}

/// What an instruction was in SSA form.
pub(crate) struct Origin {
    /// Its block and its node. `None` for what makes a shared constant, which may go anywhere.
    pub position: Option<(BlockId, u32)>,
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
