//! Which registers and spill slots are needed, and how much of them. It trims the allocator's
//! copies, which know nothing of their values.

use crate::mir::{self, Class, Inst, Opcode, Operand, PHYSICAL, Reg, indices};
use crate::pipeline::Unit;
use faro_isa::Width;
use std::num::NonZeroU32;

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

    /// Steps backward over an instruction.
    #[inline(always)]
    fn step(&mut self, effect: Effect) {
        match effect {
            Effect::Copy { to, from } if self.has(to as usize) => {
                self.set(to as usize, false);
                self.set(from as usize, true);
            }
            Effect::Copy { .. } => {}
            Effect::Other { written, read, slot } => {
                self.0[0] = self.0[0] & !u64::from(written) | u64::from(read);
                if let Some(slot) = slot {
                    self.set(slot.get() as usize, true);
                }
            }
        }
    }
}

/// What an instruction does to the places that are needed.
#[derive(Clone, Copy)]
enum Effect {
    Copy { to: u32, from: u32 },
    Other { written: u32, read: u32, slot: Option<NonZeroU32> },
}

impl Effect {
    /// A place is needed if `least` or more of it is read.
    fn of(function: &mir::Function, inst: &Inst, least: Width) -> Effect {
        let (mut written, mut read, mut slot) = (0, 0, None);
        match (inst.opcode, inst.operands()) {
            (Opcode::Deleted, _) => {}
            (Opcode::Copy, &[to, from]) => {
                return Effect::Copy { to: place(to) as u32, from: place(from) as u32 };
            }
            (_, operands) => {
                written = inst.clobbers;
                function.accesses(inst, |reg, width, role| match role.is_def() {
                    true => written |= reg.bit(),
                    false if width >= least => read |= reg.bit(),
                    false => {}
                });
                for &operand in operands {
                    if matches!(operand, Operand::Spill(_, bytes) if u32::from(bytes) >= least.bytes())
                    {
                        slot = NonZeroU32::new(place(operand) as u32);
                    }
                }
            }
        }
        Effect::Other { written, read, slot }
    }
}

/// Walks each block backward. At each copy, `visit` gets the block up to that copy, and the places
/// of which `least` or more is read later. It may change that copy and the instruction before it.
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
    let mut effects: Vec<Effect> =
        function.insts.iter().map(|inst| Effect::of(function, inst, least)).collect();
    let mut live_in = vec![0u64; count * words];
    let (mut live, mut live_out) = (vec![0u64; words], vec![0u64; count * words]);
    let has_loops =
        (0..count).any(|block| function.successors(block).any(|successor| successor <= block));
    let is_settled = (0..MAX_ROUNDS).any(|round| {
        let mut changed = false;
        for block in (0..count).rev() {
            for (word, live) in live.iter_mut().enumerate() {
                let successors = function.successors(block);
                *live = successors.fold(0, |all, next| all | live_in[next * words + word]);
            }
            if !update(&mut live_out[block * words..], &live) && round > 0 {
                continue;
            }
            for &effect in effects[indices(&function.blocks[block].insts)].iter().rev() {
                Places(&mut live).step(effect);
            }
            changed |= update(&mut live_in[block * words..], &live);
        }
        !changed || !has_loops
    });
    for block in (0..count).filter(|_| is_settled) {
        let body = indices(&function.blocks[block].insts);
        let is_copy = |effect: &Effect| matches!(effect, Effect::Copy { .. });
        let Some(first) = effects[body.clone()].iter().position(is_copy) else { continue };
        update(&mut live, &live_out[block * words..]);
        for index in (body.start + first..body.end).rev() {
            if is_copy(&effects[index]) {
                visit(&mut function.insts[body.start..=index], &Places(&mut live));
                for changed in [index.saturating_sub(1), index] {
                    effects[changed] = Effect::of(function, &function.insts[changed], least);
                }
            }
            Places(&mut live).step(effects[index]);
        }
    }
}

/// Copies as many words as both have, and says whether any differed.
#[inline]
fn update(old: &mut [u64], new: &[u64]) -> bool {
    old.iter_mut()
        .zip(new)
        .fold(false, |differs, (old, &new)| differs | (std::mem::replace(old, new) != new))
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
        if unit.mir.vector_width < Some(wide) || !unit.mir.insts.iter().any(is_candidate) {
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
