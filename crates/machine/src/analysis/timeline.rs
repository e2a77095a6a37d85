//! Which points of a function each physical register is spoken for at.

use faro_isa::Reg;

use super::live_ranges::Segment;

/// A row of bits for each register, made when the register is first asked about.
pub struct Timelines {
    bits: Vec<u64>,
    row_words: usize,
    rows: [Option<u32>; Reg::COUNT],
}

impl Timelines {
    pub fn new(points: u32) -> Timelines {
        let row_words = points.div_ceil(64) as usize;
        Timelines { bits: Vec::new(), row_words, rows: [None; Reg::COUNT] }
    }

    pub fn is_untouched(&self, reg: Reg) -> bool {
        self.rows[reg.index()].is_none()
    }

    pub fn is_free(&self, reg: Reg, segments: &[Segment]) -> bool {
        let Some(row) = self.rows[reg.index()] else { return true };
        let row = &self.bits[row as usize..];
        segments.iter().flat_map(words).all(|(word, mask)| row[word] & mask == 0)
    }

    pub fn occupy(&mut self, reg: Reg, segments: &[Segment]) {
        let row = self.row(reg);
        segments.iter().flat_map(words).for_each(|(word, mask)| row[word] |= mask);
    }

    pub fn release(&mut self, reg: Reg, segments: &[Segment]) {
        let row = self.row(reg);
        segments.iter().flat_map(words).for_each(|(word, mask)| row[word] &= !mask);
    }

    /// For how many points from `start` on the register is free, up to a few hundred.
    pub fn gap(&self, reg: Reg, start: u32) -> u32 {
        const MAX_GAP: u32 = 512;
        let Some(row) = self.rows[reg.index()] else { return MAX_GAP };
        let row = &self.bits[row as usize..][..self.row_words];
        let mut ahead = words(&(start..start + MAX_GAP))
            .map_while(|(word, mask)| Some((word, row.get(word)? & mask)));
        let taken = ahead.find(|&(_, bits)| bits != 0);
        taken.map_or(MAX_GAP, |(word, bits)| 64 * word as u32 + bits.trailing_zeros() - start)
    }

    fn row(&mut self, reg: Reg) -> &mut [u64] {
        let start = *self.rows[reg.index()].get_or_insert_with(|| {
            self.bits.resize(self.bits.len() + self.row_words, 0);
            (self.bits.len() - self.row_words) as u32
        });
        &mut self.bits[start as usize..]
    }
}

/// Each word that a segment touches, with its bits there.
#[inline]
fn words(segment: &Segment) -> impl Iterator<Item = (usize, u64)> + use<> {
    let (start, last) = (segment.start, segment.end - 1);
    (start / 64..last / 64 + 1).map(move |word| {
        let low = if word == start / 64 { u64::MAX << (start % 64) } else { u64::MAX };
        let high = if word == last / 64 { u64::MAX >> (63 - last % 64) } else { u64::MAX };
        (word as usize, low & high)
    })
}
