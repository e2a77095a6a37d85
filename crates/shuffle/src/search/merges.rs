//! Moves that split a want in two, make each side in place, and merge them.

use super::menu::{InstructionChoice, InstructionChoices};
use super::moves::Moves;
use super::want::{HIGH_HALF, LOW_HALF, Ways, ZERO, elements_touched, places, repeated};
use crate::Control;
use faro_isa::Lanes;

impl<'a> Moves<'a, '_> {
    pub fn merges(&mut self, choices: &'a InstructionChoices) {
        for side in self.sides() {
            self.merge(choices, side);
        }
    }

    /// The sets of data that are worth making apart from the rest. The empty set stands for zeros.
    fn sides(&self) -> Ways {
        let p = self.profile;
        let mut sides = Ways::new();
        let mut consider = |side: u32| {
            if side != 0
                && side != p.data
                && !sides.iter().any(|&other| other == side || other == p.data ^ side)
            {
                sides.push(side);
            }
        };
        p.sources.iter().rev().take(3).for_each(|&source| consider(source));
        consider(p.sources[p.sources.len() / 2..].iter().fold(0, |all, source| all | source));
        p.sources.iter().for_each(|&source| consider(source & !p.moved & !p.crossing));
        if p.crossing != 0 {
            consider(p.crossing);
            p.paired_halves().into_iter().take(3).for_each(&mut consider);
        }
        if p.grain >= 4
            || p.sources.iter().any(|&source| source & LOW_HALF == 0 || source & HIGH_HALF == 0)
        {
            consider(p.data & HIGH_HALF);
        }
        if self.zeros() != 0 {
            sides.push(0);
        }
        sides
    }

    /// A blend with an immediate if one can part the sides, and otherwise the merges of bytes.
    fn merge(&mut self, choices: &'a InstructionChoices, side: u32) {
        let p = self.profile;
        let (first, second) = (p.data & !side, if side == 0 { self.zeros() } else { side });
        let blends = choices.merges.iter().filter_map(|instruction| match instruction.form.lanes {
            Lanes::Blend(size) => Some((instruction, size, blend_mask(first, second, size)?)),
            _ => None,
        });
        if let Some((instruction, size, mut mask)) =
            blends.min_by_key(|(instruction, ..)| instruction.cost.total())
        {
            // Spare zeros go with the side that has to be shuffled anyway.
            if side != 0 && first & p.moved == 0 && second & p.moved != 0 {
                mask = blend_mask(first, second | self.zeros(), size).unwrap_or(mask);
            }
            let elements = places(mask & repeated(1, size)).map(|at| at >> size.ilog2());
            let immediate = elements.fold(0, |bits, element| bits | 1 << (element % 8));
            let wanted = p.data | self.zeros();
            self.push(
                instruction,
                immediate,
                &[p.want.only(wanted & !mask), p.want.only(wanted & mask)],
                None,
            );
        } else if side != 0 {
            for instruction in &choices.merges {
                match instruction.form.lanes {
                    Lanes::Or => self.or(instruction, first, second),
                    Lanes::BlendBytes => {
                        self.blend_bytes(instruction, first | self.zeros(), second)
                    }
                    _ => {}
                }
            }
        }
    }

    fn or(&mut self, instruction: &'a InstructionChoice, first: u32, second: u32) {
        let want = self.profile.want.only(self.profile.data | self.zeros());
        self.push(instruction, 0, &[want.with(second, ZERO), want.with(first, ZERO)], None);
    }

    fn blend_bytes(&mut self, instruction: &'a InstructionChoice, first: u32, second: u32) {
        let p = self.profile;
        let mut control = Control::new(p.width());
        places(first).for_each(|at| control.set(at, 0));
        places(second).for_each(|at| control.set(at, 0xff));
        self.push(instruction, 0, &[p.want.only(first), p.want.only(second)], Some(control));
    }
}

/// The places that a blend of elements takes from its second operand, if it can part the sides.
/// Its immediate has eight bits, so both halves blend words alike.
pub fn blend_mask(first: u32, second: u32, size: u8) -> Option<u32> {
    let mut mask = elements_touched(second, size);
    if size == 2 {
        mask |= mask.rotate_left(16);
    }
    (mask & first == 0).then_some(mask)
}
