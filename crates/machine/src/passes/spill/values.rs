//! What the spiller knows of each value before it starts.

use std::ops::Range;

use faro_isa::{Reg, RegClass, Width};

use crate::analysis::webs::Webs;
use crate::ids::{BlockId, IdVec, InstId, indices};
use crate::ir::ssa::{Function, RegOperandExt, VReg};

/// The position in a block of something that it does not have.
pub const NOWHERE: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Unused,
    /// With its index in [`Function::constants`].
    Constant(u32),
    /// With its position among those of its block.
    Parameter(u32),
    Result(InstId),
}

#[derive(Clone, Copy)]
pub struct Value {
    pub source: Source,
    pub block: BlockId,
    /// As much as any member of its web is read at, so a spill keeps all that matters.
    pub width: Width,
    /// The callee-saved register that it may stay in across calls.
    pub preserved_in: Option<Reg>,
    /// How often it is read for each call of the function, and at how many places.
    pub use_frequency: f32,
    pub use_count: u32,
    /// While the table is filled: its latest operand, and the block of that.
    latest: (BlockId, u32),
}

impl Value {
    #[inline]
    pub fn is_constant(&self) -> bool {
        matches!(self.source, Source::Constant(_))
    }

    /// Its position among the block's parameters, if it is one of them.
    #[inline]
    pub fn position_in(&self, block: BlockId) -> Option<usize> {
        match self.source {
            Source::Parameter(position) if self.block == block => Some(position as usize),
            _ => None,
        }
    }
}

#[derive(Clone)]
struct BlockLists {
    first_reads: Range<u32>,
    calls: Range<u32>,
}

pub struct Values {
    table: IdVec<VReg, Value>,
    /// Those that are not constants, in the order of their definitions.
    pub defined: Vec<VReg>,
    pub webs: Webs,
    /// For each operand, the position in its block at which its value is next read, or [`NOWHERE`].
    pub next_reads: Vec<u32>,
    first_reads: Vec<(VReg, u32)>,
    calls: Vec<u32>,
    blocks: IdVec<BlockId, BlockLists>,
}

impl Values {
    pub fn new(function: &Function) -> Values {
        let (cfg, length) = (&function.code.cfg, function.code.insts.len());
        let mut values = Values {
            table: function.per_vreg(Value {
                source: Source::Unused,
                block: BlockId::ENTRY,
                width: Width::B32,
                preserved_in: None,
                use_frequency: 0.0,
                use_count: 0,
                latest: (BlockId(NOWHERE), 0),
            }),
            defined: Vec::with_capacity(length),
            webs: Webs::apart(function),
            next_reads: vec![NOWHERE; function.operands.len()],
            first_reads: Vec::with_capacity(length),
            calls: Vec::with_capacity(function.info.calls.len()),
            blocks: IdVec::default(),
        };
        for (index, constant) in (0..).zip(&function.constants) {
            values.table[constant.reg].source = Source::Constant(index);
        }
        values.blocks = cfg.blocks.ids().map(|block| values.survey(function, block)).collect();
        // A constant that is overwritten is made anew, so it links nothing.
        debug_assert!(function.constants.iter().all(|each| values.webs.is_alone(each.reg)));
        values.widen_webs();
        values
    }

    fn survey(&mut self, function: &Function, block: BlockId) -> BlockLists {
        let (first_read, first_call) = (self.first_reads.len() as u32, self.calls.len() as u32);
        let data = &function.code.cfg.blocks[block];
        for (position, &parameter) in (0..).zip(function.parameters(block)) {
            self.define(parameter, Source::Parameter(position), block);
        }
        for (position, inst) in (0..).zip(function.code.body(block)) {
            let widths = &function.widths[inst.operand_range()];
            let operands = function.operands(inst).iter().zip(widths);
            for (index, (operand, &width)) in inst.operand_range().zip(operands) {
                let (reg, here) = (operand.reg(), (block, index as u32));
                if operand.is_def() {
                    let id = InstId(data.insts.start.0 + position);
                    self.define(reg, Source::Result(id), block).latest = here;
                    continue;
                }
                let value = &mut self.table[reg];
                value.width = value.width.max(width);
                value.use_frequency += data.frequency;
                value.use_count += 1;
                match std::mem::replace(&mut value.latest, here) {
                    (at, earlier) if at == block => self.next_reads[earlier as usize] = position,
                    _ => self.first_reads.push((reg, position)),
                }
            }
            for [source, result] in function.ties(inst) {
                self.webs.join(source, result);
            }
            if inst.opcode.is_call() {
                self.calls.push(position);
            }
        }
        function.bindings(block).for_each(|(to, from)| self.webs.join(to, from));
        BlockLists {
            first_reads: first_read..self.first_reads.len() as u32,
            calls: first_call..self.calls.len() as u32,
        }
    }

    #[inline]
    fn define(&mut self, reg: VReg, source: Source, block: BlockId) -> &mut Value {
        self.defined.push(reg);
        let value = &mut self.table[reg];
        (value.source, value.block) = (source, block);
        if reg.class() == RegClass::Vector {
            value.width = Width::B64;
        }
        value
    }

    fn widen_webs(&mut self) {
        for &web in self.defined.iter().filter(|&&value| self.webs.names_several(value)) {
            let widths = self.webs.members(web).map(|member| self.table[member].width);
            let widest = widths.fold(Width::B32, Width::max);
            self.webs.members(web).for_each(|member| self.table[member].width = widest);
        }
    }

    pub fn count(&self) -> usize {
        self.table.len()
    }

    /// The values that the block reads and none of its instructions defines, each with the position
    /// of its first read.
    #[inline]
    pub fn first_reads(&self, block: BlockId) -> &[(VReg, u32)] {
        &self.first_reads[indices(&self.blocks[block].first_reads)]
    }

    /// The positions of the block's calls.
    #[inline]
    pub fn calls(&self, block: BlockId) -> &[u32] {
        &self.calls[indices(&self.blocks[block].calls)]
    }
}

impl std::ops::Index<VReg> for Values {
    type Output = Value;

    #[inline]
    fn index(&self, reg: VReg) -> &Value {
        &self.table[reg]
    }
}

impl std::ops::IndexMut<VReg> for Values {
    fn index_mut(&mut self, reg: VReg) -> &mut Value {
        &mut self.table[reg]
    }
}
