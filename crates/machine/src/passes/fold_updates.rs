//! Folds the memory accesses that selection could not, mostly since a compare or a second copy of an
//! instruction also read the value, and is gone now.

mod loads;

use faro_isa as isa;

use crate::ids::{IdVec, InstId};
use crate::ir::inst::{Opcode, Operand};
use crate::ir::ssa::{Draft, Function, Inst, VReg};

pub fn run(function: &mut Function) {
    let uses = function.use_counts();
    fold_updates(function, &uses);
    loads::fold(function, &uses);
    function.code.sweep();
}

/// `mov t, [m]; add t, x; mov [m], t` => `add [m], x`
///
/// The three are adjacent, so no other access comes between the load and the store, and the fused
/// instruction sets the same flags.
fn fold_updates(function: &mut Function, uses: &IdVec<VReg, u32>) {
    let windows = function.code.insts.array_windows().enumerate();
    let found: Vec<_> =
        windows.filter_map(|(index, three)| Some((index, fused(function, three)?))).collect();
    for (index, (values, inst)) in found {
        if values.iter().all(|&value| uses[value] == 1) {
            function.delete(InstId::from(index));
            function.replace(InstId::from(index + 1), &inst);
            function.delete(InstId::from(index + 2));
        }
    }
}

/// The value loaded and the value stored, and the one instruction for all three.
#[inline]
fn fused(function: &Function, three: &[Inst; 3]) -> Option<([VReg; 2], Draft)> {
    let [Opcode::Native(isa::MOV), Opcode::Native(op), Opcode::Native(isa::MOV)] =
        three.each_ref().map(|inst| inst.opcode)
    else {
        return None;
    };
    if !matches!(op, isa::ADD | isa::SUB | isa::ADC | isa::SBB | isa::AND | isa::OR | isa::XOR) {
        return None;
    }
    let [load, update, store] = three.each_ref().map(|inst| function.decode(inst));
    let (
        &[Operand::Reg(old, width, _), place @ Operand::Mem(_)],
        &[Operand::Tied { result, source, width: at }, other @ (Operand::Imm | Operand::Reg(..))],
    ) = (load.operands(), update.operands())
    else {
        return None;
    };
    let is_chain = (source, at) == (old, width)
        && store.operands() == [place, Operand::read(result, width)]
        && load.address == store.address;
    is_chain.then(|| {
        let mut inst = update.with_address(load.address);
        inst.operands_mut().copy_from_slice(&[place, other]);
        ([old, result], inst)
    })
}
