//! Live ranges: the points at which a value, or the content of a slot, is still needed.
//!
//! An instruction has two points, as in regalloc2. Uses read at the early one and results are
//! written at the late one, so a result may take the register of an operand that dies.

use std::ops::Range;

use super::tracer::{self, Access, Event};
use crate::ids::{BlockId, Groups, IdVec, InstId};
use crate::ir::cfg::Cfg;
use crate::ir::ssa::{Function, RegOperand, RegOperandExt, VReg};

/// Points that follow each other. It is never empty.
pub type Segment = Range<u32>;

#[inline]
pub fn early(inst: InstId) -> u32 {
    2 * inst.0
}

#[inline]
pub fn late(inst: InstId) -> u32 {
    2 * inst.0 + 1
}

/// `overwritten` is the source of the instruction's first tie. The result may have to be copied into
/// place before the instruction, over no other operand, so those are all read late.
#[inline]
pub fn is_at_late_point(operand: RegOperand, overwritten: Option<VReg>) -> bool {
    operand.is_late()
        || (!operand.is_def() && overwritten.is_some_and(|source| source != operand.reg()))
}

#[inline]
pub fn points(cfg: &Cfg, block: BlockId) -> Segment {
    let insts = cfg.blocks[block].insts;
    early(insts.start)..early(insts.end)
}

/// The block of a value that has no definition yet, and so no range.
const OF_CONSTANT: BlockId = BlockId(u32::MAX);

#[derive(Clone, Default)]
struct Definition {
    block: BlockId,
    /// From the definition to the last use in its block.
    local: Segment,
    /// Its place among the far values, counting from 1.
    far_number: u32,
    /// Its latest event, if it has a number.
    last_event: u32,
}

/// The ranges of SSA values. Most values stay in their block, and need no tracing.
#[derive(Default)]
pub struct ValueRanges {
    definitions: IdVec<VReg, Definition>,
    far_values: Vec<VReg>,
    far_ranges: Groups<Segment>,
    /// What `far_ranges` is made from.
    events: Vec<Event>,
}

impl ValueRanges {
    pub fn new(function: &Function) -> ValueRanges {
        let cfg = &function.code.cfg;
        let definitions = function.per_vreg(Definition::default());
        let mut ranges = ValueRanges { definitions, ..ValueRanges::default() };
        if cfg.blocks.len() > 1 {
            ranges.events.reserve(function.code.insts.len());
        }
        for constant in &function.constants {
            ranges.definitions[constant.reg].block = OF_CONSTANT;
        }
        for block in cfg.blocks.ids() {
            let whole = points(cfg, block);
            for &parameter in function.parameters(block) {
                ranges.define(parameter, block, whole.start..whole.start + 1);
            }
            for (id, inst) in cfg.blocks[block].insts.iter().zip(function.code.body(block)) {
                let operands = function.operands(inst);
                let overwritten = function.overwritten(inst);
                for operand in operands {
                    let reg = operand.reg();
                    let point = early(id) + u32::from(is_at_late_point(*operand, overwritten));
                    match operand.is_def() {
                        // Even a result that nothing reads is written by the late point.
                        true => ranges.define(reg, block, point..late(id) + 1),
                        false => ranges.read(reg, block, point),
                    }
                }
            }
            for &argument in function.arguments(block) {
                ranges.read(argument, block, whole.end - 1);
            }
        }
        if !ranges.far_values.is_empty() {
            let events = std::mem::take(&mut ranges.events);
            ranges.far_ranges = tracer::trace(cfg, ranges.far_values.len(), &events);
        }
        ranges
    }

    #[inline]
    fn define(&mut self, reg: VReg, block: BlockId, local: Segment) {
        self.definitions[reg] = Definition { block, local, far_number: 0, last_event: 0 };
    }

    #[inline(always)]
    fn read(&mut self, reg: VReg, block: BlockId, point: u32) {
        let definition = &mut self.definitions[reg];
        if definition.block == block {
            definition.local.end = definition.local.end.max(point + 1);
            return;
        }
        if definition.far_number == 0 {
            if definition.block == OF_CONSTANT {
                return;
            }
            // The blocks are in reverse postorder, so that of the definition is over.
            let (subject, local) = (self.far_values.len() as u32, &definition.local);
            let at = |point, access| Event { subject, point, access, block: definition.block };
            // It lives to the end of that block, so its reads there add nothing.
            self.events.push(at(local.start, Access::Write));
            self.far_values.push(reg);
            definition.far_number = subject + 1;
        } else if let last = &mut self.events[definition.last_event as usize]
            && last.block == block
        {
            last.point = last.point.max(point);
            return;
        }
        definition.last_event = self.events.len() as u32;
        let subject = definition.far_number - 1;
        self.events.push(Event { subject, point, access: Access::Read, block });
    }

    /// The values that are used outside the block that defines them.
    pub fn far_values(&self) -> &[VReg] {
        &self.far_values
    }

    /// Where the value is defined. A parameter is, at the start of its block.
    pub fn definition(&self, reg: VReg) -> u32 {
        self.definitions[reg].local.start
    }

    /// In order. There are none if the function is too tangled to tell.
    #[inline]
    pub fn segments(&self, reg: VReg) -> &[Segment] {
        let definition = &self.definitions[reg];
        match definition.far_number.checked_sub(1) {
            None => std::slice::from_ref(&definition.local),
            Some(subject) => self.far_ranges.of(subject as usize),
        }
    }

    pub fn may_be_live_at(&self, reg: VReg, point: u32) -> bool {
        let segments = self.segments(reg);
        let next = segments.partition_point(|each| each.end <= point);
        segments.is_empty() || segments.get(next).is_some_and(|each| each.contains(&point))
    }
}
