//! Has regalloc2 assign the values that `coalesce` has left open, all of which stay in their blocks.
//!
//! regalloc2 sees one block, of only the instructions that name such a value, and only those operands.
//! What the other values and instructions take is shown as clobbers. They cover each local's range as
//! a whole, and not every piece of it, so an answer counts only if it splits no range.

use std::ops::Range;

use faro_isa::{Reg, RegClass, RegSet};
use regalloc2::{self as ra, OperandConstraint, OperandKind, OperandPos, PRegSet};

use crate::analysis::choices::Choices;
use crate::analysis::live_ranges::{early, is_at_late_point, late};
use crate::analysis::low_vectors::LOW_VECTOR;
use crate::ids::{IdVec, InstId, indices};
use crate::ir::inst::Role;
use crate::ir::ssa::{
    Function, Inst, RegOperandExt, VReg, allocator_class, allocator_set, own_reg,
};

#[derive(Default)]
pub struct Locals {
    operands: Vec<ra::Operand>,
    /// For each instruction, its operands and its clobbers.
    insts: Vec<(Range<u32>, RegSet)>,
    /// For each of regalloc2's values, the operand that defines it.
    definitions: Vec<u32>,
    /// Each local, with the value of regalloc2's that it is. The two sides of a tie are often one.
    members: Vec<(VReg, ra::VReg)>,
    names: IdVec<VReg, Option<ra::VReg>>,
    classes: [Alive; 3],
    /// The late point of the last instruction.
    last: u32,
}

/// The locals of one class that are alive at the last instruction.
#[derive(Clone, Copy, Default)]
struct Alive {
    /// They have yet to be kept from what is taken at these points.
    start: u32,
    end: u32,
    /// The registers that they have all been kept from.
    excluded: RegSet,
}

impl Locals {
    /// The register of every value, if each can have one throughout.
    pub fn assign(
        &mut self,
        function: &Function,
        choices: &Choices,
        environment: &ra::MachineEnv,
        context: &mut ra::Ctx,
    ) -> Option<IdVec<VReg, Option<Reg>>> {
        let blocks = function.code.cfg.blocks.ids();
        let passed = blocks
            .flat_map(|block| function.parameters(block).iter().chain(function.arguments(block)));
        let mut crossing = choices.ranges.far_values().iter().chain(passed);
        if !choices.are_consistent || !crossing.all(|&value| choices.regs[value].is_some()) {
            return None;
        }
        self.fill(function, choices);
        let mut regs = choices.regs.clone();
        if !self.members.is_empty() {
            let options = super::options(ra::Algorithm::Ion);
            let output = ra::run_with_ctx(self, environment, &options, context).ok()?;
            if !output.edits.is_empty() {
                return None;
            }
            // The allocations lie in the order of the operands.
            for &(value, name) in &self.members {
                let allocation = output.allocs[self.definitions[name.vreg()] as usize];
                regs[value] = Some(own_reg(allocation.as_reg()?));
            }
        }
        Some(regs)
    }

    fn fill(&mut self, function: &Function, choices: &Choices) {
        self.operands.clear();
        self.insts.clear();
        self.definitions.clear();
        self.members.clear();
        self.names.reset(function.vreg_count(), None);
        self.classes = Default::default();
        for (id, inst) in function.code.insts.ids().zip(function.code.insts.iter()) {
            if function.operands(inst).iter().any(|operand| choices.regs[operand.reg()].is_none()) {
                self.add_clobbers(choices, late(id));
                self.add(function, choices, id, inst);
            }
        }
        self.add_clobbers(choices, u32::MAX);
        self.insts.push((0..0, RegSet::EMPTY));
    }

    /// Has the last instruction clobber what is taken from there on, while locals are alive, and
    /// before the point `next`.
    fn add_clobbers(&mut self, choices: &Choices, next: u32) {
        let Some((_, clobbers)) = self.insts.last_mut() else { return };
        for (class, alive) in RegClass::ALL.into_iter().zip(&mut self.classes) {
            if alive.end > self.last {
                let open = RegSet::of_class(class) - alive.excluded;
                let taken = choices.timelines.taken(open, alive.start..alive.end.min(next));
                (alive.start, alive.excluded) = (next, alive.excluded | taken);
                *clobbers |= taken;
            }
        }
    }

    fn add(&mut self, function: &Function, choices: &Choices, id: InstId, inst: &Inst) {
        let (first, overwritten) = (self.operands.len() as u32, function.overwritten(inst));
        // The result of a tie goes on in the register of a local that dies there.
        let continued = function.ties(inst).next().filter(|&[source, result]| {
            choices.regs[source].or(choices.regs[result]).is_none()
                && !choices.ranges.may_be_live_at(source, late(id))
        });
        for &operand in function.operands(inst) {
            let value = operand.reg();
            if choices.regs[value].is_some() {
                continue;
            }
            let is_late = is_at_late_point(operand, overwritten);
            let (kind, name) = match continued {
                _ if !operand.is_def() => (OperandKind::Use, self.names[value]),
                Some([source, result]) if result == value => (OperandKind::Use, self.names[source]),
                _ => (OperandKind::Def, None),
            };
            let name = name.unwrap_or_else(|| {
                self.definitions.push(self.operands.len() as u32);
                ra::VReg::new(self.definitions.len() - 1, allocator_class(value.class()))
            });
            if operand.is_def() {
                self.names[value] = Some(name);
                self.members.push((value, name));
                let alive = &mut self.classes[value.class() as usize];
                let start = if operand.role() == Role::EarlyDef { early(id) } else { late(id) };
                alive.start = if alive.end > early(id) { alive.start.min(start) } else { start };
                alive.end = alive.end.max(choices.ranges.segments(value)[0].end);
                if kind == OperandKind::Def {
                    alive.excluded = RegSet::EMPTY;
                }
            }
            let position = if is_late { OperandPos::Late } else { OperandPos::Early };
            let constraint =
                if choices.is_low(value) { LOW_VECTOR } else { OperandConstraint::Reg };
            self.operands.push(ra::Operand::new(name, constraint, kind, position));
        }
        self.insts.push((first..self.operands.len() as u32, RegSet::EMPTY));
        self.last = late(id);
    }
}

impl ra::Function for Locals {
    fn num_insts(&self) -> usize {
        self.insts.len()
    }

    fn num_blocks(&self) -> usize {
        1
    }

    fn entry_block(&self) -> ra::Block {
        ra::Block(0)
    }

    fn block_insns(&self, _: ra::Block) -> ra::InstRange {
        ra::InstRange::new(ra::Inst(0), ra::Inst::new(self.insts.len()))
    }

    fn block_succs(&self, _: ra::Block) -> &[ra::Block] {
        &[]
    }

    fn block_preds(&self, _: ra::Block) -> &[ra::Block] {
        &[]
    }

    fn block_params(&self, _: ra::Block) -> &[ra::VReg] {
        &[]
    }

    fn branch_blockparams(&self, _: ra::Block, _: ra::Inst, _: usize) -> &[ra::VReg] {
        &[]
    }

    fn is_ret(&self, inst: ra::Inst) -> bool {
        inst.index() + 1 == self.insts.len()
    }

    fn is_branch(&self, _: ra::Inst) -> bool {
        false
    }

    fn inst_operands(&self, inst: ra::Inst) -> &[ra::Operand] {
        &self.operands[indices(&self.insts[inst.index()].0)]
    }

    fn inst_clobbers(&self, inst: ra::Inst) -> PRegSet {
        allocator_set(self.insts[inst.index()].1)
    }

    fn num_vregs(&self) -> usize {
        self.definitions.len()
    }

    fn spillslot_size(&self, _: ra::RegClass) -> usize {
        1
    }
}
