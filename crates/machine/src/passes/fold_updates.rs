//! Folds the memory accesses that selection could not, mostly since a compare or a second copy of an
//! instruction also read the value, and is gone now.

mod loads;

use faro_isa as isa;

use super::reorder::{Access, is_movable};
use crate::ids::{IdVec, InstId};
use crate::ir::inst::{Opcode, Operand};
use crate::ir::ssa::{Function, RegOperandExt, VReg};

pub fn run(function: &mut Function) {
    let uses = function.use_counts();
    fold_updates(function, &uses);
    loads::fold(function, &uses);
    function.code.sweep();
}

/// How many instructions before a store are searched for the rest of an update.
const MAX_DISTANCE: usize = 6;

/// `mov t, [m]; add t, x; mov [m], t` and `add x, [m]; mov [m], x` => `add [m], x`
///
/// The fused instruction stands where the arithmetic did, and sets the same flags.
fn fold_updates(function: &mut Function, uses: &IdVec<VReg, u32>) {
    for block in function.code.cfg.blocks.ids() {
        let body = function.code.cfg.blocks[block].insts;
        for id in body.iter() {
            let inst = &function.code.insts[id];
            if let (Opcode::Native(isa::MOV), [Operand::Mem(_), Operand::Reg(..)]) =
                (inst.opcode, inst.operands())
            {
                fold_update(function, uses, body.start, id);
            }
        }
    }
}

fn fold_update(
    function: &mut Function,
    uses: &IdVec<VReg, u32>,
    start: InstId,
    store: InstId,
) -> Option<()> {
    use isa::{ADC, ADD, AND, OR, SBB, SUB, XOR};
    let stored = function.operands(&function.code.insts[store])[0].reg();
    let update = sole_definition(function, uses, stored, start, store)?;
    let inst = &function.code.insts[update];
    let Opcode::Native(op @ (ADD | SUB | ADC | SBB | AND | OR | XOR)) = inst.opcode else {
        return None;
    };
    let mut fused = function.decode(inst);
    let &[Operand::Tied { source, width, .. }, other] = fused.operands() else { return None };
    let (load, other) = match other {
        Operand::Mem(_) if op.commutes() => (update, Operand::read(source, width)),
        Operand::Mem(_) => return None,
        _ => {
            let load = sole_definition(function, uses, source, start, update)?;
            (function.code.insts[load].opcode == Opcode::Native(isa::MOV))
                .then_some((load, other))?
        }
    };
    let read = Access::of(function, &function.code.insts[load])?;
    let written = Access::of(function, &function.code.insts[store])?;
    let is_same_place = (read.address, read.bytes) == (written.address, written.bytes)
        && u32::from(written.bytes) == width.bytes();
    let is_in_the_way = |id: InstId| {
        let inst = &function.code.insts[id];
        !is_movable(function, inst)
            || Access::of(function, inst).is_some_and(|own| own.conflicts_with(function, &written))
    };
    let mut between = (load.0 + 1..store.0).map(InstId).filter(|&id| id != update);
    if !is_same_place || between.any(is_in_the_way) {
        return None;
    }
    fused.address = written.address;
    fused.operands_mut().copy_from_slice(&[Operand::memory(width), other]);
    if load != update {
        function.delete(load);
    }
    function.replace(update, &fused);
    function.delete(store);
    Some(())
}

/// The instruction shortly before `user` whose explicit result is the value, if nothing else uses it.
#[inline]
fn sole_definition(
    function: &Function,
    uses: &IdVec<VReg, u32>,
    value: VReg,
    start: InstId,
    user: InstId,
) -> Option<InstId> {
    if uses[value] != 1 {
        return None;
    }
    let mut earlier = (start.0..user.0).rev().take(MAX_DISTANCE).map(InstId);
    earlier.find(|&id| function.results(&function.code.insts[id]).next() == Some(value))
}
