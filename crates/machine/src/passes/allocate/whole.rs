//! The whole function, as regalloc2 and its checker see it.

use std::ops::Range;

use faro_isa::RegSet;
use regalloc2::{self as ra, PRegSet};

use crate::ids::{BlockId, InstId, indices};
use crate::ir::inst::Opcode;
use crate::ir::ssa::{self, allocator_set};

/// The edges and block parameters in regalloc2's types.
#[derive(Default)]
pub struct BlockLists {
    blocks: Vec<ra::Block>,
    regs: Vec<ra::VReg>,
    /// For each block: successors and predecessors, then parameters and arguments.
    ranges: Vec<[Range<u32>; 4]>,
}

impl BlockLists {
    pub fn fill(&mut self, function: &ssa::Function) {
        fn list<T>(all: &mut Vec<T>, more: impl Iterator<Item = T>) -> Range<u32> {
            let start = all.len() as u32;
            all.extend(more);
            start..all.len() as u32
        }
        let cfg = &function.code.cfg;
        self.blocks.clear();
        self.regs.clear();
        self.ranges.clear();
        for block in cfg.blocks.ids() {
            self.ranges.push([
                list(&mut self.blocks, cfg.successors(block).map(|to| ra::Block(to.0))),
                // regalloc2 climbs the dominator tree from each. From the last, it climbs once in all.
                list(
                    &mut self.blocks,
                    cfg.predecessors(block).iter().rev().map(|from| ra::Block(from.0)),
                ),
                list(&mut self.regs, function.parameters(block).iter().map(|&reg| reg.into())),
                list(&mut self.regs, function.arguments(block).iter().map(|&reg| reg.into())),
            ]);
        }
    }
}

pub struct View<'a> {
    pub function: &'a ssa::Function,
    pub lists: &'a BlockLists,
    pub allocatable: RegSet,
    pub clobbers: fn(&ssa::Function, &ssa::Inst) -> RegSet,
}

impl View<'_> {
    fn inst(&self, inst: ra::Inst) -> &ssa::Inst {
        &self.function.code.insts[InstId(inst.0)]
    }

    fn list(&self, block: ra::Block, which: usize) -> Range<usize> {
        indices(&self.lists.ranges[block.index()][which])
    }
}

impl ra::Function for View<'_> {
    fn num_insts(&self) -> usize {
        self.function.code.insts.len()
    }

    fn num_blocks(&self) -> usize {
        self.function.code.cfg.blocks.len()
    }

    fn entry_block(&self) -> ra::Block {
        ra::Block(BlockId::ENTRY.0)
    }

    fn block_insns(&self, block: ra::Block) -> ra::InstRange {
        let insts = self.function.code.cfg.blocks[BlockId(block.0)].insts;
        ra::InstRange::new(ra::Inst(insts.start.0), ra::Inst(insts.end.0))
    }

    fn block_succs(&self, block: ra::Block) -> &[ra::Block] {
        &self.lists.blocks[self.list(block, 0)]
    }

    fn block_preds(&self, block: ra::Block) -> &[ra::Block] {
        &self.lists.blocks[self.list(block, 1)]
    }

    fn block_params(&self, block: ra::Block) -> &[ra::VReg] {
        &self.lists.regs[self.list(block, 2)]
    }

    fn branch_blockparams(&self, block: ra::Block, _: ra::Inst, _: usize) -> &[ra::VReg] {
        &self.lists.regs[self.list(block, 3)]
    }

    fn is_ret(&self, inst: ra::Inst) -> bool {
        matches!(self.inst(inst).opcode, Opcode::Return | Opcode::TailCall | Opcode::Unreachable)
    }

    fn is_branch(&self, inst: ra::Inst) -> bool {
        match self.inst(inst).opcode {
            Opcode::Jump | Opcode::Branch(_) | Opcode::IndirectJump(_) => true,
            Opcode::Call(_) | Opcode::Asm(_) => {
                let blocks = &self.function.code.cfg.blocks;
                blocks.binary_search_by_key(&inst.0, |block| block.insts.last().0).is_ok()
            }
            _ => false,
        }
    }

    fn inst_operands(&self, inst: ra::Inst) -> &[ra::Operand] {
        self.function.operands(self.inst(inst))
    }

    fn inst_clobbers(&self, inst: ra::Inst) -> PRegSet {
        let inst = self.inst(inst);
        if inst.extra.clobbers.is_empty() {
            return PRegSet::empty();
        }
        allocator_set((self.clobbers)(self.function, inst) & self.allocatable)
    }

    fn num_vregs(&self) -> usize {
        self.function.vreg_count()
    }

    /// Its slots are only numbers here. Each becomes one of ours.
    fn spillslot_size(&self, _: ra::RegClass) -> usize {
        1
    }

    fn is_block_cold(&self, block: ra::Block) -> bool {
        self.function.code.cfg.blocks[BlockId(block.0)].is_cold()
    }
}
