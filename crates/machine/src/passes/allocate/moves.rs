//! The moves that are needed once every value has one register: into the results of ties, and into
//! block parameters.

use faro_isa::Reg;
use regalloc2::{self as ra, Allocation};
use smallvec::SmallVec;

use super::write::Assignment;
use crate::analysis::choices::Choices;
use crate::analysis::live_ranges::{early, late};
use crate::ids::{IdVec, InstId};
use crate::ir::inst::Role;
use crate::ir::ssa::{
    Function, RegOperand, RegOperandExt, VReg, allocator_class, allocator_reg, own_reg,
};

type Regs = IdVec<VReg, Option<Reg>>;
type Edits = Vec<(ra::ProgPoint, ra::Edit)>;

/// A function in which each value has one register throughout.
pub struct Settled {
    regs: Regs,
    edits: Edits,
}

#[derive(Clone, Copy)]
struct Move {
    to: Reg,
    from: Reg,
}

#[inline]
fn allocation(reg: Reg) -> Allocation {
    Allocation::reg(allocator_reg(reg))
}

fn edit(before: InstId, Move { to, from }: Move) -> (ra::ProgPoint, ra::Edit) {
    let edit = ra::Edit::Move { from: allocation(from), to: allocation(to) };
    (ra::ProgPoint::before(ra::Inst(before.0)), edit)
}

/// Whether the operand is the source of a tie.
#[inline]
fn is_tied(operands: &[RegOperand], position: usize) -> bool {
    operands.get(position + 1).is_some_and(|next| next.role() == Role::Tied)
}

/// The values that must still be in their own registers after the copy for the tie at `position`.
fn read_afterwards(operands: &[RegOperand], position: usize) -> impl Iterator<Item = VReg> {
    let is_copied = move |at| at <= position && is_tied(operands, at);
    let uses =
        operands.iter().enumerate().filter(move |&(at, each)| !each.is_def() && !is_copied(at));
    uses.map(|(_, operand)| operand.reg())
}

/// `None` if a move would overwrite an operand, or if those of an edge form a cycle and no register
/// is free to break it.
pub fn find(
    function: &Function,
    choices: &Choices,
    regs: Regs,
    environment: &ra::MachineEnv,
) -> Option<Settled> {
    let needed = |to: VReg, from: VReg| {
        let [to, from] = [to, from].map(|value| regs[value].expect("every value has a register"));
        (to != from).then_some(Move { to, from })
    };
    let (cfg, mut edits) = (&function.code.cfg, Edits::new());
    for block in cfg.blocks.ids() {
        let body = cfg.blocks[block].insts;
        for (id, inst) in body.iter().zip(function.code.body(block)) {
            let operands = if inst.extra.has_tie { function.operands(inst) } else { &[] };
            for position in (0..operands.len()).filter(|&at| is_tied(operands, at)) {
                let [source, result] = [position, position + 1].map(|at| operands[at].reg());
                let Some(copy) = needed(result, source) else { continue };
                if read_afterwards(operands, position).any(|read| regs[read] == Some(copy.to)) {
                    return None;
                }
                edits.push(edit(id, copy));
            }
        }
        let mut moves: SmallVec<[Move; 8]> =
            function.bindings(block).filter_map(|(to, from)| needed(to, from)).collect();
        // Only values that `coalesce` has placed are alive at a jump.
        let jump = early(body.last())..late(body.last()) + 1;
        let is_spare = |reg: &Reg| {
            choices.timelines.is_free(*reg, std::slice::from_ref(&jump))
                && function.bindings(block).all(|(parameter, _)| regs[parameter] != Some(*reg))
        };
        while let Some(&stuck) = moves.first() {
            let is_ready = |each: &Move| moves.iter().all(|other| other.from != each.to);
            let next = match moves.iter().position(is_ready) {
                Some(ready) => moves.remove(ready),
                // Only cycles are left. This one is finished before the next needs the register.
                None => {
                    let class = allocator_class(stuck.from.class()) as usize;
                    let tiers = [
                        environment.preferred_regs_by_class,
                        environment.non_preferred_regs_by_class,
                    ];
                    let spare = tiers
                        .into_iter()
                        .flat_map(|tier| tier[class])
                        .map(own_reg)
                        .find(is_spare)?;
                    moves[0].from = spare;
                    Move { to: spare, from: stuck.from }
                }
            };
            edits.push(edit(body.last(), next));
        }
    }
    Some(Settled { regs, edits })
}

impl Assignment for Settled {
    #[inline]
    fn place(&self, function: &Function, id: InstId, position: usize) -> Allocation {
        allocation(self.reg(function, id, position))
    }

    fn edits(&self) -> &[(ra::ProgPoint, ra::Edit)] {
        &self.edits
    }

    /// The source of a tie is in the register of its result by now.
    #[inline(always)]
    fn reg(&self, function: &Function, id: InstId, position: usize) -> Reg {
        let inst = &function.code.insts[id];
        let operands = function.operands(inst);
        let is_tied = inst.extra.has_tie && is_tied(operands, position);
        self.regs[operands[position + usize::from(is_tied)].reg()]
            .expect("every value has a register")
    }
}

impl Settled {
    /// As regalloc2's checker wants it.
    pub fn as_output(&self, function: &Function) -> ra::Output {
        let mut output = ra::Output { edits: self.edits.clone(), ..ra::Output::default() };
        for (id, inst) in function.code.insts.ids().zip(function.code.insts.iter()) {
            output.inst_alloc_offsets.push(output.allocs.len() as u32);
            let positions = 0..inst.operand_range().len();
            output.allocs.extend(positions.map(|position| self.place(function, id, position)));
        }
        output
    }
}
