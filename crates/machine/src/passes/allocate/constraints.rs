//! Puts the choices of `coalesce` into the code, in terms that regalloc2 reads.

use faro_isa::{Reg, Width};

use crate::analysis::choices::{Choices, FixedCopy};
use crate::ids::InstId;
use crate::ir::inst::{Opcode, Role};
use crate::ir::ssa::{Aliases, Constrained, Draft, Function, Inst, RegOperandExt, VReg};

/// regalloc2 honours any constraints, by moves if need be. So here a wrong choice only costs speed.
pub fn impose(function: &mut Function, choices: &Choices) {
    let added = constrain(function, choices);
    remove_copies(function, choices);
    function.code.insert(&added);
    function.code.sweep();
}

/// Makes one value of the two sides of each copy that has become needless. The instructions keep
/// their numbers.
pub fn remove_copies(function: &mut Function, choices: &Choices) {
    let mut aliases = Aliases::default();
    for &FixedCopy { value, temporary, inst, .. } in &choices.removed {
        match function.code.insts[inst].opcode {
            Opcode::CopyToFixed => aliases.set(temporary, value),
            _ => aliases.set(value, temporary),
        }
        function.delete(inst);
    }
    function.rename(&mut aliases);
}

/// Tells regalloc2 the registers that no operand names yet, on their values' definitions where it
/// can. Returns the instructions to add for the others, in order.
fn constrain(function: &mut Function, choices: &Choices) -> Vec<(InstId, Inst)> {
    let mut apart: Vec<(InstId, VReg, Reg)> = Vec::new();
    for &(value, reg) in &choices.untold {
        let first = InstId(choices.ranges.definition(value) / 2);
        let inst = &function.code.insts[first];
        let operands = function.operands(inst);
        match operands.iter().position(|operand| operand.is_def() && operand.reg() == value) {
            None => apart.push((first, value, reg)),
            // Its registers may be too few for any more constraints.
            Some(_) if matches!(inst.opcode, Opcode::Asm(_)) => {}
            Some(at) if !inst.extra.has_tie => {
                function.constrain(inst.operand_range().start + at, reg)
            }
            // regalloc2 merges it with its source by itself.
            Some(at)
                if operands[at].role() == Role::Tied
                    && choices.regs[operands[at - 1].reg()] == Some(reg) => {}
            Some(_) => apart.push((InstId(first.0 + 1), value, reg)),
        }
    }
    apart.sort_unstable_by_key(|&(before, value, _)| (before, value));
    let (empty, mut added) = (function.encode(&Draft::new(Opcode::Constrain, &[])), Vec::new());
    added.reserve_exact(apart.chunk_by(|a, b| a.0 == b.0).count());
    for together in apart.chunk_by(|a, b| a.0 == b.0) {
        let mut inst = empty;
        for &(_, value, reg) in together {
            function.extend(&mut inst, Constrained::use_in(value, Width::B8, reg));
        }
        added.push((together[0].0, inst));
    }
    added
}
