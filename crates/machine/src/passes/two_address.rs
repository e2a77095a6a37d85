//! Puts an instruction that overwrites its source after the last other reader of that source, so
//! that the source needs no copy: `and t, x, 7; mov [m], x` => `mov [m], x; and t, x, 7`.

use super::reorder::{self, WINDOW};
use crate::ids::{Id, IdVec, InstId, Span};
use crate::ir::inst::Operand;
use crate::ir::ssa::{Function, RegOperandExt, VReg};

pub fn run(function: &mut Function) {
    // The last instruction that names each value. For an argument, that is the jump.
    let mut last_use: IdVec<VReg, u32> = function.per_vreg(0);
    for block in function.code.cfg.blocks.ids() {
        let body = function.code.cfg.blocks[block].insts;
        for id in body.iter() {
            note_uses(function, id, &mut last_use);
        }
        function.arguments(block).iter().for_each(|&argument| last_use[argument] = body.last().0);
    }
    for block in function.code.cfg.blocks.ids() {
        let body = function.code.cfg.blocks[block].insts;
        // What moves up is not looked at again, so no two instructions keep passing each other.
        let mut resume = body.start;
        for id in body.iter() {
            if id >= resume
                && let Some(moved_to) = defer_overwriter(function, body, id, &mut last_use)
            {
                resume = moved_to;
            }
        }
    }
}

#[inline]
fn note_uses(function: &Function, id: InstId, last_use: &mut IdVec<VReg, u32>) {
    for operand in function.operands(&function.code.insts[id]) {
        last_use[operand.reg()] = id.0;
    }
}

/// Says where the instruction has gone, if it has moved.
#[inline]
fn defer_overwriter(
    function: &mut Function,
    body: Span<InstId>,
    id: InstId,
    last_use: &mut IdVec<VReg, u32>,
) -> Option<InstId> {
    let inst = &function.code.insts[id];
    let &Operand::Tied { source, .. } = inst.operands().first()? else { return None };
    let source = function.operands(inst)[usize::from(source.0)].reg();
    let last = InstId(last_use[source]);
    let window = id.index()..last.index() + 1;
    let needs_no_copy = || !inst.sets_live_flags && inst.as_lea().is_some();
    if last == id || last >= body.last() || window.len() > WINDOW || needs_no_copy() {
        return None;
    }
    let own_operands = inst.operand_range();
    if !reorder::defer(function, body, window.clone(), 1, 1 << (window.len() - 1)) {
        return None;
    }
    for (index, moved) in window.clone().zip(&function.code.insts.as_slice()[window.clone()]) {
        for operand in function.operands(moved) {
            if last_use[operand.reg()] <= last.0 {
                last_use[operand.reg()] = index as u32;
            }
        }
    }
    window.map(InstId::from).find(|&at| function.code.insts[at].operand_range() == own_operands)
}
