//! The spiller's decisions, before any is carried out.
//!
//! A *value* is a virtual register of the input. A *name* is the virtual register that holds it at
//! some point: the value itself until it is evicted, and then a reload's result or a new parameter.

use std::ops::Range;

use faro_isa::{Reg, Width};

use super::fold::Fold;
use crate::ids::{BlockId, IdVec, InstId, SpillSlot, indices};
use crate::ir::ssa::{VReg, VRegCounter};

/// A value that is in a register at the start or the end of a block.
#[derive(Clone, Copy)]
pub struct Resident {
    pub value: VReg,
    pub name: VReg,
}

/// Where the bits of a value are, outside registers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    /// In the value's own slot, or for a constant, in the instruction that makes it.
    Of(VReg),
    /// In a slot that lasts for one edge.
    Scratch(SpillSlot),
}

/// An instruction to add.
#[derive(Clone, Copy)]
pub enum Action {
    /// If the next instruction turns out to be the only user, `fold` takes its place.
    Reload {
        from: Home,
        name: VReg,
        fold: Option<Fold>,
    },
    Store {
        to: Home,
        name: VReg,
    },
    /// `name` holds the same value, if there is one.
    CopySlot {
        to: Home,
        from: Home,
        name: Option<VReg>,
    },
}

#[derive(Clone, Copy)]
pub struct Insertion {
    pub block: BlockId,
    pub before: InstId,
    pub action: Action,
}

#[derive(Clone, Default)]
pub struct Boundaries {
    pub entry: Range<u32>,
    pub exit: Range<u32>,
    /// If it jumps to a join: the name that it has for each value of the join's `entry`.
    pub passed: Range<u32>,
}

#[derive(Default)]
pub struct Plan {
    /// It goes on from the function's own, for the new names.
    pub vregs: VRegCounter,
    pub residents: Vec<Resident>,
    pub blocks: IdVec<BlockId, Boundaries>,
    /// The name that an operand reads, by its index in the flat array, where that is not its value.
    pub renames: Vec<(u32, VReg)>,
    pub folds: Vec<(BlockId, InstId, Fold)>,
    /// Those before one instruction are in order.
    pub insertions: Vec<Insertion>,
    /// The names that live across calls, each with its callee-saved register.
    pub preserved: Vec<(VReg, Reg)>,
    pub crowded: Vec<BlockId>,
    /// For each class, the most values that are in registers at once.
    pub peak_pressure: [usize; 3],
    /// For an instruction with clobbers, the classes of which no value lives across it.
    pub uncrossed: Vec<(InstId, [bool; 3])>,
    pub slots: IdVec<SpillSlot, Width>,
    /// How often slots of 256 bits or more are read.
    pub wide_accesses: f32,
    /// The values that a loop's header would have done better not to hold.
    pub regrets: Vec<(BlockId, VReg)>,
}

impl Plan {
    #[inline]
    pub fn entry(&self, block: BlockId) -> &[Resident] {
        &self.residents[indices(&self.blocks[block].entry)]
    }

    #[inline]
    pub fn exit(&self, block: BlockId) -> &[Resident] {
        &self.residents[indices(&self.blocks[block].exit)]
    }

    #[inline]
    pub fn passed(&self, block: BlockId) -> &[Resident] {
        &self.residents[indices(&self.blocks[block].passed)]
    }

    pub fn list(&mut self, residents: impl IntoIterator<Item = Resident>) -> Range<u32> {
        let start = self.residents.len() as u32;
        self.residents.extend(residents);
        start..self.residents.len() as u32
    }
}
