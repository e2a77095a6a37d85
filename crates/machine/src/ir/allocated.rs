//! Machine code over physical registers and spill slots.

use faro_dag::SlotId;
use faro_isa::{Reg, RegSet, Width};

use super::Code;
use super::info::{AsmArgument, Info};
use super::inst::{self, Anchor, Opcode, Operand};
use crate::frame::Frame;
use crate::ids::{BlockId, IdVec, InstId, SpillSlot};

/// The registers that an instruction touches without showing them, or that it fixes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Implicit {
    pub reads: RegSet,
    /// Those of `reads` of which more than 32 bits are read, or of a vector register more than 64.
    pub wide_reads: RegSet,
    /// Its clobbers too.
    pub writes: RegSet,
    /// That of the widest vector that it reads.
    pub vector_read: Option<Width>,
    /// That of the widest vector that it defines.
    pub vector_written: Option<Width>,
}

impl Implicit {
    #[inline]
    pub fn is_empty(&self) -> bool {
        (self.reads | self.writes).is_empty()
    }
}

pub type Inst = inst::Inst<Reg, Implicit>;

#[derive(Default)]
pub struct Function {
    pub code: Code<Reg, Implicit>,
    pub info: Info,
    pub asm_arguments: Vec<AsmArgument<Reg>>,
    /// For each of the frame's slots, the one whose bytes it takes. Empty until `share-slots`.
    pub slot_owners: Vec<SlotId>,
    /// Settled by `frame-layout`.
    pub frame: Frame,
    /// The order of the code. Empty until `block-layout`.
    pub layout: Vec<BlockId>,
    /// Room for [`Function::replace_bodies`].
    spare_insts: IdVec<InstId, Inst>,
}

/// One side of a copy.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Storage {
    Reg(Reg),
    Slot(SpillSlot),
}

#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub to: Storage,
    pub from: Storage,
    pub width: Width,
}

impl Inst {
    #[inline]
    pub fn reads(&self) -> RegSet {
        let mut set = self.extra.reads;
        self.for_each_explicit(|reg, _, role| {
            if !role.is_def() {
                set |= reg;
            }
        });
        set
    }

    #[inline]
    pub fn writes(&self) -> RegSet {
        let mut set = self.extra.writes;
        for operand in self.operands() {
            match *operand {
                Operand::Reg(reg, _, role) if role.is_def() => set |= reg,
                Operand::Tied { result, .. } => set |= result,
                _ => {}
            }
        }
        set
    }

    /// The registers whose whole content may be different afterwards: `vzeroupper` may yet be put
    /// before a call.
    #[inline]
    pub fn may_change(&self) -> RegSet {
        if self.opcode.is_call() { self.writes() | RegSet::VECTORS } else { self.writes() }
    }

    #[inline]
    pub fn as_move(&self) -> Option<Move> {
        if !matches!(self.opcode, Opcode::Copy) {
            return None;
        }
        let slot = || self.spill_slot().map(Storage::Slot);
        let (to, from, width) = match *self.operands() {
            [Operand::Reg(to, width, _), Operand::Reg(from, ..)] => {
                (Storage::Reg(to), Storage::Reg(from), width)
            }
            [Operand::Reg(to, width, _), _] => (Storage::Reg(to), slot()?, width),
            [_, Operand::Reg(from, width, _)] => (slot()?, Storage::Reg(from), width),
            _ => return None,
        };
        Some(Move { to, from, width })
    }
}

impl From<Move> for Inst {
    #[inline]
    fn from(Move { to, from, width }: Move) -> Inst {
        match (to, from) {
            (Storage::Reg(to), Storage::Reg(from)) => {
                Inst::new(Opcode::Copy, &[Operand::def(to, width), Operand::read(from, width)])
            }
            (Storage::Reg(to), Storage::Slot(from)) => Inst::reload(to, from, width),
            (Storage::Slot(to), Storage::Reg(from)) => Inst::spill(to, from, width),
            (Storage::Slot(_), Storage::Slot(_)) => unreachable!("a move has a register"),
        }
    }
}

impl Function {
    /// The slot whose bytes this one takes, which is often itself.
    pub(crate) fn slot_owner(&self, slot: SlotId) -> SlotId {
        self.slot_owners.get(slot.index()).copied().unwrap_or(slot)
    }

    /// What every address is relative to.
    pub fn anchors(&self) -> impl Iterator<Item = Anchor> {
        let in_asm = self.asm_arguments.iter().filter_map(AsmArgument::address);
        self.code.insts.iter().map(|inst| &inst.address).chain(in_asm).map(|address| address.anchor)
    }

    /// Gives blocks new code. `changes` are in the order of their blocks, and may name new blocks.
    pub fn replace_bodies(&mut self, changes: impl IntoIterator<Item = (BlockId, Vec<Inst>)>) {
        std::mem::swap(&mut self.code.insts, &mut self.spare_insts);
        self.code.insts.clear();
        let old = &self.spare_insts;
        let (insts, mut changes) = (&mut self.code.insts, changes.into_iter().peekable());
        insts.reserve(old.len() + old.len() / 8);
        for id in self.code.cfg.blocks.ids() {
            let (block, start) = (&mut self.code.cfg.blocks[id], insts.len());
            match changes.next_if(|change| change.0 == id) {
                Some((_, body)) => insts.extend(body),
                // `extend_from_slice` would call `clone`, field by field, as the type is generic.
                None => insts.extend(old[block.insts].iter().copied()),
            }
            block.insts = crate::Span::new(start..insts.len());
        }
    }
}
