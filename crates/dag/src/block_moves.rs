//! Blocks of memory of a known size, as a few loads and stores.

use crate::{Builder, Op, Sign, Type, Value, Values};
use smallvec::SmallVec;

/// The type and offset of each move.
pub type Moves = SmallVec<[(Type, i64); 16]>;

/// How the bytes of a block may be touched.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Volatility {
    Plain,
    /// Each byte once and in order, as a device's registers may need.
    Volatile,
}

impl Volatility {
    pub fn load(self) -> Op {
        if self == Volatility::Volatile { Op::OrderedLoad } else { Op::Load }
    }

    pub fn store(self) -> Op {
        if self == Volatility::Volatile { Op::OrderedStore } else { Op::Store }
    }
}

/// Whether the two blocks of a copy may share bytes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Overlap {
    Never,
    Maybe,
}

fn move_type(bytes: u64) -> Type {
    if bytes <= 8 { Type::int(8 * bytes as u32) } else { Type::I8.by(bytes as usize) }
}

/// The moves that touch each of `size` bytes once.
fn disjoint_moves(size: u64, widest: u64) -> Moves {
    let (mut moves, mut offset) = (Moves::new(), 0);
    while let Some(log2) = (size - offset).checked_ilog2() {
        let width = widest.min(1 << log2);
        moves.push((move_type(width), offset as i64));
        offset += width;
    }
    moves
}

/// The fewest moves that cover `size` bytes, none under `narrowest` unless the block is. The last
/// may overlap the one before: 31 bytes are two moves of 16, at 0 and 15.
pub fn covering_moves(size: u64, widest: u64, narrowest: u64) -> Moves {
    let Some(log2) = size.checked_ilog2() else { return SmallVec::new() };
    let width = widest.min(1 << log2);
    let mut moves: Moves =
        (0..size / width).map(|i| (move_type(width), (i * width) as i64)).collect();
    if !size.is_multiple_of(width) {
        let last = (size % width).next_power_of_two().max(narrowest.min(width));
        moves.push((move_type(last), (size - last) as i64));
    }
    moves
}

impl Builder<'_> {
    /// The most bytes that one load or store may move, where the source has no vector.
    pub fn widest_move(&self) -> u64 {
        if self.function.avoids_vectors { 8 } else { u64::from(self.vectors.preferred / 8) }
    }

    fn moves(&self, size: u64, narrowest: u64, volatility: Volatility) -> Moves {
        match volatility {
            Volatility::Volatile => disjoint_moves(size, self.widest_move()),
            Volatility::Plain => covering_moves(size, self.widest_move(), narrowest),
        }
    }

    /// Where the blocks may overlap, everything is read before anything is written. Otherwise a
    /// byte that two moves cover is written twice with the same value.
    pub fn copy_block(
        &mut self,
        to: Value,
        from: Value,
        size: u64,
        volatility: Volatility,
        overlap: Overlap,
    ) {
        let moves = self.moves(size, 1, volatility);
        for group in moves.chunks(if overlap == Overlap::Maybe { usize::MAX } else { 2 }) {
            let loaded = group.iter().map(|&(ty, offset)| {
                let address = self.offset(from, offset);
                self.make(volatility.load(), ty, &[address])
            });
            let loaded: Values = loaded.collect();
            for (&(_, offset), value) in group.iter().zip(loaded) {
                let address = self.offset(to, offset);
                self.effect(volatility.store(), &[address, value]);
            }
        }
    }

    pub fn fill_block(&mut self, to: Value, byte: Value, size: u64, volatility: Volatility) {
        const EVERY_BYTE: u64 = u64::MAX / 0xff;
        let known = self.bits_of(byte);
        // One splat serves every move, where a narrower move would need a value of its own.
        let narrowest = if known == Some(0) { 1 } else { self.widest_move() };
        for (ty, offset) in self.moves(size, narrowest, volatility) {
            let value = match known {
                Some(byte) => self.constant(ty, byte * EVERY_BYTE),
                None if ty.is_vector() => self.splat(byte, ty.lanes()),
                None => {
                    let wide = self.convert(Sign::Unsigned, byte, ty);
                    self.binary_with(Op::Mul, wide, EVERY_BYTE)
                }
            };
            let address = self.offset(to, offset);
            self.effect(volatility.store(), &[address, value]);
        }
    }
}
