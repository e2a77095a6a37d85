//! The operands that must be in the first 16 vector registers, in a function that has 32.

use faro_isa::{RegClass, RegSet};
use regalloc2::OperandConstraint;

use crate::ir::inst::{Opcode, Role};
use crate::ir::ssa::{Function, Inst, RegOperandExt, VReg};

pub const LOW_VECTOR: OperandConstraint = OperandConstraint::Limit(16);

/// Whether it has vectors, and no EVEX form, which alone reaches the other registers.
pub fn lacks_evex(function: &Function, inst: &Inst) -> bool {
    let has_vectors = function.operands(inst).iter().any(|x| x.reg().class() == RegClass::Vector);
    match inst.opcode {
        Opcode::Asm(_) => has_vectors,
        Opcode::Native(op) if has_vectors => {
            let shapes = function.decode(inst).shapes(VReg::class);
            let needed = shapes.and_then(|shapes| op.evex_form_of(&shapes)?.feature);
            !needed.is_some_and(|feature| function.info.features.contains(feature))
        }
        _ => false,
    }
}

/// By their positions in [`Function::operands`]. The indices of a gather or a scatter are among
/// them, since Bochs, in which people test AVX-512 code, decodes no higher register there.
pub fn low_operands(function: &Function) -> Vec<usize> {
    let mut low = Vec::new();
    if function.info.frame_kind.avx512_registers != RegSet::AVX512 {
        return low;
    }
    for inst in function.code.insts.iter() {
        let is_whole = lacks_evex(function, inst);
        low.extend(inst.operand_range().filter(|&index| {
            let operand = function.operands[index];
            operand.reg().class() == RegClass::Vector
                && (is_whole || inst.address.is_gather() && operand.role() == Role::LateUse)
        }));
    }
    low
}
