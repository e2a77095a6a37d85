//! `mov t, [m]; add t, x; mov [m], t` => `add [m], x`, once the compare that also read `t` is gone.

use crate::mir::{self, Inst, Opcode, Operand, Reg, Role};
use faro_isa as isa;

/// The register loaded, the register stored, and the one instruction for all three.
fn fused([load, op, store]: &[Inst; 3]) -> Option<(Reg, Reg, Inst)> {
    let (Opcode::Native(isa::MOV), Opcode::Native(isa::MOV)) = (load.opcode, store.opcode) else {
        return None;
    };
    let (&[Operand::Reg(old, width, _), place @ Operand::Mem(_)], &[stored_to, stored]) =
        (load.operands(), store.operands())
    else {
        return None;
    };
    let &[Operand::Tied { result, source, width: at }, other @ (Operand::Imm | Operand::Reg(..))] =
        op.operands()
    else {
        return None;
    };
    let has_memory_form =
        matches!(op.opcode, Opcode::Native(isa::ADD | isa::SUB | isa::AND | isa::OR | isa::XOR));
    let is_chain =
        (source, at, stored_to, stored) == (old, width, place, Operand::read(result, width));
    (has_memory_form && is_chain && load.address == store.address).then(|| {
        let mut inst = op.with_address(load.address);
        inst.operands_mut().copy_from_slice(&[place, other]);
        (old, result, inst)
    })
}

pub(super) fn update(function: &mut mir::Function) {
    let found: Vec<_> = function
        .insts
        .array_windows()
        .enumerate()
        .filter_map(|(index, three)| Some((index, fused(three)?)))
        .collect();
    if found.is_empty() {
        return;
    }
    let mut uses = vec![0u32; function.virtual_count as usize];
    function.reg_lists.iter().for_each(|reg| uses[reg.index()] += 1);
    for inst in &function.insts {
        function.accesses(inst, |reg, _, role| {
            if !reg.is_physical() && matches!(role, Role::Use | Role::LateUse) {
                uses[reg.index()] += 1;
            }
        });
    }
    for (index, (old, new, inst)) in found {
        if uses[old.index()] == 1 && uses[new.index()] == 1 {
            (function.insts[index].opcode, function.insts[index + 2].opcode) =
                (Opcode::Deleted, Opcode::Deleted);
            function.insts[index + 1] = inst;
        }
    }
}
