//! The moves that are needed once every value has one register: into the results of ties, and into
//! block parameters. They are put in regalloc2's terms, so that its checker can judge them.

use faro_isa::Reg;
use regalloc2::{self as ra, Allocation};
use smallvec::SmallVec;

use crate::analysis::choices::Choices;
use crate::analysis::live_ranges::{early, late};
use crate::ids::{IdVec, InstId};
use crate::ir::inst::Role;
use crate::ir::ssa::{
    Function, RegOperand, RegOperandExt, VReg, allocator_class, allocator_reg, own_reg,
};

type Regs = IdVec<VReg, Option<Reg>>;
type Edits = Vec<(ra::ProgPoint, ra::Edit)>;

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

/// The values that an instruction reads in their own registers.
fn untied_uses(operands: &[RegOperand]) -> impl Iterator<Item = VReg> {
    let is_tied = |at: usize| operands.get(at + 1).is_some_and(|next| next.role() == Role::Tied);
    let uses =
        operands.iter().enumerate().filter(move |&(at, each)| !each.is_def() && !is_tied(at));
    uses.map(|(_, operand)| operand.reg())
}

/// `None` if a move would overwrite an operand, or if those of an edge form a cycle and no register
/// is free to break it.
pub fn find(
    function: &Function,
    choices: &Choices,
    regs: &Regs,
    environment: &ra::MachineEnv,
) -> Option<Edits> {
    let needed = |to: VReg, from: VReg| {
        let [to, from] = [to, from].map(|value| regs[value].expect("every value has a register"));
        (to != from).then_some(Move { to, from })
    };
    let (cfg, mut edits) = (&function.code.cfg, Edits::new());
    for block in cfg.blocks.ids() {
        let body = cfg.blocks[block].insts;
        for (id, inst) in body.iter().zip(function.code.body(block)) {
            // Only the first source may be in a result's register, and it is copied first.
            for copy in function.ties(inst).filter_map(|[source, result]| needed(result, source)) {
                if untied_uses(function.operands(inst)).any(|read| regs[read] == Some(copy.to)) {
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
    Some(edits)
}

/// Fills `output` as regalloc2 would have.
pub fn describe(function: &Function, regs: &Regs, edits: Edits, output: &mut ra::Output) {
    (output.edits, output.num_spillslots) = (edits, 0);
    output.allocs.clear();
    output.inst_alloc_offsets.clear();
    for inst in function.code.insts.iter() {
        let (first, operands) = (output.allocs.len(), function.operands(inst));
        output.inst_alloc_offsets.push(first as u32);
        let assigned = |value: VReg| allocation(regs[value].expect("every value has a register"));
        output.allocs.extend(operands.iter().map(|operand| assigned(operand.reg())));
        if inst.extra.has_tie {
            for (index, _) in (first..).zip(operands).filter(|(_, each)| each.role() == Role::Tied)
            {
                output.allocs[index - 1] = output.allocs[index];
            }
        }
    }
}
