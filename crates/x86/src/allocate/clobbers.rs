//! The clobbers that the allocator must hear of. Each costs it about as much as a value does, and a
//! call has 25, so those that no value could notice are left out.

use crate::mir::{self, Class, Opcode, Reg, VECTORS};
use faro_isa::Width;

/// For each instruction, a set of registers.
pub(super) fn that_matter(function: &mir::Function, vector_width: Width) -> Vec<u32> {
    let is_call = |opcode| matches!(opcode, Opcode::Call(_));
    let mut clobbers: Vec<u32> = function.insts.iter().map(|inst| inst.clobbers).collect();
    if !function.insts.iter().any(|inst| is_call(inst.opcode)) {
        return clobbers;
    }
    let mut alive_until = 0;
    for ((index, inst), end) in function.insts.iter().enumerate().zip(vector_lives(function)) {
        if is_call(inst.opcode) {
            let never_returns = function
                .insts
                .get(index + 1)
                .is_some_and(|next| matches!(next.opcode, Opcode::Unreachable));
            if never_returns && !function.ends_block(index) {
                clobbers[index] = 0;
            } else if alive_until <= index as u32 {
                clobbers[index] &= !VECTORS;
            } else if vector_width == Width::B256 {
                // `vzeroupper` may come before a call, so no convention keeps a whole ymm register.
                let results = function.implicit(inst).iter().filter(|hidden| hidden.role.is_def());
                clobbers[index] |= results.fold(VECTORS, |set, result| set & !result.fixed.bit());
            }
        }
        alive_until = alive_until.max(end);
    }
    clobbers
}

/// For each instruction, the last one that may read a vector value that starts there.
/// A block's parameters start at the instruction before it.
fn vector_lives(function: &mir::Function) -> Vec<u32> {
    let mut ends = vec![0; function.insts.len()];
    let mut starts = vec![0u32; function.virtual_count as usize];
    let is_vector = |reg: Reg| reg.class() == Class::Vector && !reg.is_physical();
    for (number, (block, (_, last))) in function.blocks.iter().zip(function.cycles()).enumerate() {
        let cycle_end = function.blocks[last as usize].insts.end;
        let repeats =
            last as usize != number || function.successors(number).any(|next| next <= number);
        let mut note = |reg: Reg, index: u32, is_def: bool| {
            let start = &mut starts[reg.index()];
            if is_def {
                *start = index;
            } else {
                let end = if repeats && *start < block.insts.start { cycle_end } else { index };
                ends[*start as usize] = end.max(ends[*start as usize]);
            }
        };
        for &parameter in function.parameters(number).iter().filter(|&&reg| is_vector(reg)) {
            note(parameter, block.insts.start - 1, true);
        }
        for index in block.insts.clone() {
            function.accesses(&function.insts[index as usize], |reg, _, role| {
                if is_vector(reg) {
                    note(reg, index, role.is_def());
                }
            });
        }
        for &argument in function.edges(number).iter().flat_map(|edge| function.arguments(edge)) {
            if is_vector(argument) {
                note(argument, block.insts.end, false);
            }
        }
    }
    ends
}
