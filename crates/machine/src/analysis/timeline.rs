//! Which points of a function each physical register is spoken for at.

use std::ops::Range;

use faro_isa::{Reg, RegSet};

use super::live_ranges::Segment;

/// A row of bits for each register, made when the register is first asked about.
#[derive(Clone)]
pub struct Timelines {
    bits: Vec<u64>,
    row_words: usize,
    rows: [Option<u32>; Reg::COUNT],
    /// The registers that have a row.
    touched: RegSet,
}

impl Timelines {
    pub fn new(points: u32) -> Timelines {
        let row_words = points.div_ceil(64) as usize;
        let bits = Vec::with_capacity(16 * row_words);
        Timelines { bits, row_words, rows: [None; Reg::COUNT], touched: RegSet::EMPTY }
    }

    pub fn is_untouched(&self, reg: Reg) -> bool {
        !self.touched.contains(reg)
    }

    #[inline]
    pub fn is_free(&self, reg: Reg, segments: &[Segment]) -> bool {
        let Some(row) = self.rows[reg.index()] else { return true };
        let row = &self.bits[row as usize..];
        for segment in segments {
            let (words, head, tail) = cover(segment);
            let taken = match &row[words] {
                [first, between @ .., last] => {
                    between.iter().fold(first & head | last & tail, |all, word| all | word)
                }
                only => only[0] & head & tail,
            };
            if taken != 0 {
                return false;
            }
        }
        true
    }

    pub fn occupy(&mut self, reg: Reg, segments: &[Segment]) {
        self.change(reg, segments, |word, mask| *word |= mask);
    }

    pub fn occupy_all(&mut self, regs: RegSet, point: u32) {
        regs.iter().for_each(|reg| self.row(reg)[point as usize / 64] |= 1 << (point % 64));
    }

    /// Those of the registers that are taken anywhere in the segment.
    pub fn taken(&self, regs: RegSet, segment: Segment) -> RegSet {
        let segments = std::slice::from_ref(&segment);
        (regs & self.touched).iter().filter(|&reg| !self.is_free(reg, segments)).collect()
    }

    pub fn release(&mut self, reg: Reg, segments: &[Segment]) {
        self.change(reg, segments, |word, mask| *word &= !mask);
    }

    #[inline]
    fn change(&mut self, reg: Reg, segments: &[Segment], change: impl Fn(&mut u64, u64)) {
        let row = self.row(reg);
        for segment in segments {
            let (words, head, tail) = cover(segment);
            match &mut row[words] {
                [first, between @ .., last] => {
                    change(first, head);
                    between.iter_mut().for_each(|word| change(word, u64::MAX));
                    change(last, tail);
                }
                only => change(&mut only[0], head & tail),
            }
        }
    }

    /// For how many points from `start` on the register is free, up to a few hundred.
    pub fn gap(&self, reg: Reg, start: u32) -> u32 {
        const MAX_GAP: u32 = 512;
        let Some(row) = self.rows[reg.index()] else { return MAX_GAP };
        let row = &self.bits[row as usize..][..self.row_words];
        let (words, mut mask, _) = cover(&(start..start + MAX_GAP));
        for (word, bits) in words.clone().zip(row.iter().skip(words.start)) {
            if let taken @ 1.. = bits & std::mem::replace(&mut mask, u64::MAX) {
                return MAX_GAP.min(64 * word as u32 + taken.trailing_zeros() - start);
            }
        }
        MAX_GAP
    }

    #[inline]
    fn row(&mut self, reg: Reg) -> &mut [u64] {
        let start = *self.rows[reg.index()].get_or_insert_with(|| {
            self.touched |= reg;
            self.bits.resize(self.bits.len() + self.row_words, 0);
            (self.bits.len() - self.row_words) as u32
        });
        &mut self.bits[start as usize..]
    }
}

/// The words that a segment touches, and its bits in the first and in the last.
#[inline]
fn cover(segment: &Segment) -> (Range<usize>, u64, u64) {
    let (start, last) = (segment.start as usize, segment.end as usize - 1);
    (start / 64..last / 64 + 1, u64::MAX << (start % 64), u64::MAX >> (63 - last % 64))
}
