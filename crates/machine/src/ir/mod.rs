//! Machine IR: x86 instructions in blocks.
//!
//! - The bits of a register above its value's width are junk, unless an instruction's operand
//!   reads them. An `i1` is 0 or 1 in the low byte.
//! - The flags are not a value. An instruction whose flags are read says so with
//!   [`inst::Inst::sets_live_flags`], and nothing between it and its readers may write them. Copies,
//!   spills, reloads and constants leave the flags alone, so they may go anywhere.

pub mod allocated;
pub mod cfg;
pub mod debug;
pub mod info;
pub mod inst;
pub(crate) mod locations;
mod print;
pub mod ssa;

use crate::ids::{BlockId, Id, IdVec, InstId, Span};
use cfg::Cfg;
use inst::{Inst, Opcode};

/// The instructions of a function, in the order of their blocks.
pub struct Code<R, X> {
    pub insts: IdVec<InstId, Inst<R, X>>,
    pub cfg: Cfg,
}

impl<R, X> Default for Code<R, X> {
    fn default() -> Self {
        Code { insts: IdVec::default(), cfg: Cfg::default() }
    }
}

impl<R: Copy, X: Copy> Code<R, X> {
    #[inline]
    pub fn body(&self, block: BlockId) -> &[Inst<R, X>] {
        &self.insts[self.cfg.blocks[block].insts]
    }

    #[inline]
    pub fn body_mut(&mut self, block: BlockId) -> &mut [Inst<R, X>] {
        &mut self.insts[self.cfg.blocks[block].insts]
    }

    #[inline]
    pub fn terminator(&self, block: BlockId) -> &Inst<R, X> {
        &self.insts[self.cfg.blocks[block].insts.last()]
    }

    /// Puts each new instruction before the old one that is named with it. They are in order.
    pub fn insert(&mut self, new: &[(InstId, Inst<R, X>)]) {
        let Some(&(_, filler)) = new.first() else { return };
        let mut end = self.insts.len();
        self.insts.resize(end + new.len(), filler);
        for (earlier, &(before, inst)) in new.iter().enumerate().rev() {
            self.insts.copy_within(before.index()..end, before.index() + earlier + 1);
            self.insts[InstId::from(before.index() + earlier)] = inst;
            end = before.index();
        }
        let mut inserted = 0;
        for block in self.cfg.blocks.iter_mut() {
            let start = block.insts.start.index() + inserted;
            inserted += new[inserted..].iter().take_while(|(at, _)| *at < block.insts.end).count();
            block.insts = Span::new(start..block.insts.end.index() + inserted);
        }
    }

    /// Drops the instructions that a pass has turned into [`Opcode::Deleted`].
    pub fn sweep(&mut self) {
        let is_deleted = |inst: &Inst<R, X>| matches!(inst.opcode, Opcode::Deleted);
        let insts = self.insts.as_mut_slice();
        let Some(first) = insts.iter().position(is_deleted) else { return };
        let blocks = self.cfg.blocks.as_mut_slice();
        let first = blocks.partition_point(|block| block.insts.end.index() <= first);
        let mut kept = blocks[first].insts.start.index();
        for block in &mut blocks[first..] {
            let start = kept;
            for index in block.insts.range() {
                if !is_deleted(&insts[index]) {
                    insts[kept] = insts[index];
                    kept += 1;
                }
            }
            block.insts = Span::new(start..kept);
        }
        self.insts.truncate(kept);
    }
}
