//! Where the code itself takes registers.

use super::affinities::SIZE_COST;
use crate::analysis::choices::{Choices, FixedCopy};
use crate::analysis::live_ranges::late;
use crate::ir::inst::Opcode;
use crate::ir::ssa::{Function, RegOperandExt};

/// The choices that are forced, and the copies into and out of fixed registers, in order.
pub fn survey(function: &Function) -> (Choices, Vec<FixedCopy>) {
    let mut choices = Choices::new(function);
    let calls = function.info.calls.len();
    let (mut copies, mut demands) = (Vec::with_capacity(2 * calls), Vec::with_capacity(3 * calls));
    for block in function.code.cfg.blocks.iter() {
        for (id, inst) in block.insts.iter().zip(&function.code.insts[block.insts]) {
            let operands = function.operands(inst);
            if let (Opcode::CopyToFixed, &[temporary, value])
            | (Opcode::CopyFromFixed, &[value, temporary]) = (inst.opcode, operands)
            {
                copies.push((value.reg(), temporary.reg(), id, block.frequency + SIZE_COST));
            } else if inst.has_implicit() || inst.extra.has_fixed_explicit {
                demands
                    .extend(operands.iter().filter_map(|each| Some((each.reg(), each.fixed()?))));
            }
            if !inst.extra.clobbers.is_empty() {
                choices.timelines.occupy_all(function.crossed_clobbers(inst), late(id));
            }
        }
    }
    // These come after all the clobbers, so that a clash with one is seen.
    demands.into_iter().for_each(|(value, reg)| choices.demand(value, reg));
    // The constraint may be gone with an instruction that `machine-cse` dropped.
    let copies = copies.into_iter().filter_map(|(value, temporary, inst, cost)| {
        Some(FixedCopy { value, temporary, reg: choices.regs[temporary]?, inst, cost })
    });
    let copies = copies.collect();
    for &(value, reg) in &function.preserved {
        if choices.regs[value].is_none() {
            choices.demand(value, reg);
            choices.untold.push((value, reg));
        }
    }
    (choices, copies)
}
