//! `vzeroupper` before each call and return that follows 256-bit work, so that SSE code elsewhere
//! runs at full speed. One that passes a ymm register goes without.

use crate::mir::{self, Inst, Opcode, Operand, Reg, indices};
use crate::pipeline::Unit;
use faro_dag::Convention;
use faro_isa::{self as isa, Width};

fn is_transfer(inst: &Inst) -> bool {
    matches!(inst.opcode, Opcode::Call(_) | Opcode::TlsCall(_) | Opcode::TailCall | Opcode::Return)
}

fn has_hidden_ymm(function: &mir::Function, inst: &Inst, is_def: bool) -> bool {
    function
        .implicit(inst)
        .iter()
        .any(|hidden| hidden.width == Width::B256 && hidden.role.is_def() == is_def)
}

/// Whether the upper halves may be in use after the instruction.
#[inline]
fn step(function: &mir::Function, inst: &Inst, is_dirty: bool) -> bool {
    if is_transfer(inst) {
        return has_hidden_ymm(function, inst, true) || has_hidden_ymm(function, inst, false);
    }
    if matches!(inst.opcode, Opcode::Native(isa::VZEROUPPER | isa::VZEROALL)) {
        return false;
    }
    let is_ymm = |operand: &Operand| {
        matches!(
            operand,
            Operand::Reg(_, Width::B256, _) | Operand::Tied { width: Width::B256, .. }
        )
    };
    is_dirty
        || has_hidden_ymm(function, inst, true)
        || (!matches!(inst.opcode, Opcode::Nothing) && inst.operands().iter().any(is_ymm))
}

pub(crate) fn clear_upper_halves(unit: &mut Unit) {
    let function = &mut *unit.mir;
    if function.vector_width != Some(Width::B256) {
        return;
    }
    let mut enters_dirty = vec![false; function.blocks.len()];
    let mut pending: Vec<usize> = (0..function.blocks.len()).rev().collect();
    while let Some(block) = pending.pop() {
        if function
            .body(block)
            .iter()
            .fold(enters_dirty[block], |is_dirty, inst| step(function, inst, is_dirty))
        {
            pending.extend(
                function
                    .successors(block)
                    .filter(|&next| !std::mem::replace(&mut enters_dirty[next], true)),
            );
        }
    }
    let keeps_halves = unit.dag.function.signature.convention == Convention::PreserveAll;
    let mut cleared = Vec::new();
    for (block, mut is_dirty) in enters_dirty.into_iter().enumerate() {
        for index in indices(&function.blocks[block].insts) {
            let inst = &function.insts[index];
            // The frame saves every vector register only for a callee that may change them all.
            let is_forbidden = keeps_halves && inst.clobbers & Reg::XMM15.bit() == 0;
            if is_dirty
                && is_transfer(inst)
                && !is_forbidden
                && !has_hidden_ymm(function, inst, false)
            {
                cleared.push(index);
            }
            is_dirty = step(function, inst, is_dirty);
        }
    }
    function.insert_before(&cleared, Inst::native(isa::VZEROUPPER, &[]));
}
