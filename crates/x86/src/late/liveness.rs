//! Which registers and spill slots are needed, and how much of them. It trims the allocator's
//! copies, which know nothing of their values.

use crate::mir::{self, Class, Inst, Opcode, Operand, PHYSICAL, Reg, indices};
use crate::pipeline::Unit;
use faro_isa::Width;

/// Past this many words of state the copies stay as they are, which is only slower.
const MAX_WORDS: usize = 1 << 21;
const MAX_ROUNDS: usize = 24;

/// A set of registers and spill words.
pub(super) struct Places<'a>(&'a mut [u64]);

fn place(operand: Operand) -> usize {
    match operand {
        Operand::Spill(word, _) => PHYSICAL + word as usize,
        other => other.reg().expect("a copy's operand").index(),
    }
}

impl Places<'_> {
    fn has(&self, place: usize) -> bool {
        self.0[place / 64] >> (place % 64) & 1 != 0
    }

    pub fn holds(&self, operand: Operand) -> bool {
        self.has(place(operand))
    }

    fn set(&mut self, place: usize, is_in: bool) {
        self.0[place / 64] =
            self.0[place / 64] & !(1 << (place % 64)) | u64::from(is_in) << (place % 64);
    }

    /// Steps backward over an instruction. A place is needed if `least` or more of it is read.
    fn step(&mut self, function: &mir::Function, inst: &Inst, least: Width) {
        if matches!(inst.opcode, Opcode::Deleted) {
            return;
        }
        if let (Opcode::Copy, &[to, from]) = (inst.opcode, inst.operands()) {
            if self.has(place(to)) {
                self.set(place(to), false);
                self.set(place(from), true);
            }
            return;
        }
        let (mut written, mut read) = (inst.clobbers, 0);
        function.accesses(inst, |reg, width, role| match role.is_def() {
            true => written |= reg.bit(),
            false if width >= least => read |= reg.bit(),
            false => {}
        });
        self.0[0] = self.0[0] & !u64::from(written) | u64::from(read);
        for &operand in inst.operands() {
            if matches!(operand, Operand::Spill(_, bytes) if u32::from(bytes) >= least.bytes()) {
                self.set(place(operand), true);
            }
        }
    }
}

/// Walks each block backward. At each copy, `visit` gets the block up to that copy, and the places
/// of which `least` or more is read later.
pub(super) fn walk_backward(
    function: &mut mir::Function,
    least: Width,
    mut visit: impl FnMut(&mut [Inst], &Places),
) {
    let (count, words) =
        (function.blocks.len(), (PHYSICAL + function.spill_words as usize).div_ceil(64));
    if count * words > MAX_WORDS {
        return;
    }
    let mut live_in = vec![0u64; count * words];
    let (mut live, mut live_out) = (vec![0u64; words], vec![!0u64; count * words]);
    let load = |function: &mir::Function, block, live_in: &[u64], live: &mut [u64]| {
        live.fill(0);
        for successor in function.successors(block) {
            live.iter_mut()
                .zip(&live_in[successor * words..])
                .for_each(|(word, more)| *word |= more);
        }
    };
    let has_loops =
        (0..count).any(|block| function.successors(block).any(|successor| successor <= block));
    let is_settled = (0..MAX_ROUNDS).any(|_| {
        let mut changed = false;
        for block in (0..count).rev() {
            load(function, block, &live_in, &mut live);
            let known = &mut live_out[block * words..][..words];
            if live.iter().eq(&*known) {
                continue;
            }
            known.copy_from_slice(&live);
            function
                .body(block)
                .iter()
                .rev()
                .for_each(|inst| Places(&mut live).step(function, inst, least));
            changed |= live != live_in[block * words..][..words];
            live_in[block * words..][..words].copy_from_slice(&live);
        }
        !changed || !has_loops
    });
    for block in (0..count).filter(|_| is_settled) {
        if !function.body(block).iter().any(|inst| matches!(inst.opcode, Opcode::Copy)) {
            continue;
        }
        load(function, block, &live_in, &mut live);
        let body = indices(&function.blocks[block].insts);
        for index in body.clone().rev() {
            if matches!(function.insts[index].opcode, Opcode::Copy) {
                visit(&mut function.insts[body.start..=index], &Places(&mut live));
            }
            Places(&mut live).step(function, &function.insts[index], least);
        }
    }
}

/// The width of a copy between vector registers and their slots.
fn vector_width(inst: &Inst) -> Option<Width> {
    inst.operands().iter().filter(|_| matches!(inst.opcode, Opcode::Copy)).find_map(|operand| {
        match *operand {
            Operand::Reg(reg, width, _) if Reg::class(reg) == Class::Vector => Some(width),
            _ => None,
        }
    })
}

/// Halves each vector copy for as long as the upper half is not needed.
pub(crate) fn narrow_copies(unit: &mut Unit) {
    for (wide, narrow) in [(Width::B256, Width::B128), (Width::B128, Width::B64)] {
        let is_candidate = |inst: &Inst| {
            vector_width(inst) == Some(wide) && (wide == Width::B256 || inst.has_memory())
        };
        if !unit.mir.insts.iter().any(is_candidate) {
            continue;
        }
        walk_backward(unit.mir, wide, |body, live| {
            let copy = body.last_mut().expect("the walk stops at a copy");
            if vector_width(copy) == Some(wide) && !live.holds(copy.operands()[0]) {
                copy.operands_mut().iter_mut().for_each(|operand| match operand {
                    Operand::Spill(_, bytes) => *bytes = narrow.bytes() as u8,
                    Operand::Reg(_, width, _) => *width = narrow,
                    _ => {}
                });
            }
        });
    }
}
