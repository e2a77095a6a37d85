//! The search's own form of a map: one byte for each byte, so that whole maps compare in a few
//! vector instructions, and sets of places as 32-bit masks.

use smallvec::SmallVec;
use std::array;

/// The most sources that one search takes.
pub const MAX_SOURCES: usize = 7;
/// Any smaller code is 32 times a source, plus an index.
pub const ZERO: u8 = 32 * MAX_SOURCES as u8;
/// All ones, so that `&` of two bytes that agree gives the more definite.
pub const FREE: u8 = u8::MAX;

pub const LOW_HALF: u32 = 0xffff;
pub const HIGH_HALF: u32 = !LOW_HALF;

/// What a register has to hold.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Want(pub [u8; 32]);

/// The places in a mask, from the lowest.
pub fn places(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (mask != 0).then(|| mask.trailing_zeros() as usize % 32);
        mask &= mask.wrapping_sub(1);
        place
    })
}

/// The mask with `pattern` in each element of `size` bytes.
pub fn repeated(pattern: u32, size: u8) -> u32 {
    const FIRST_BYTES: [u32; 6] = [!0, 0x5555_5555, 0x1111_1111, 0x0101_0101, 0x0001_0001, 1];
    pattern * FIRST_BYTES[size.trailing_zeros() as usize]
}

/// The mask of every element of `size` bytes that `mask` touches.
pub fn elements_touched(mut mask: u32, size: u8) -> u32 {
    for step in 0..size.trailing_zeros() {
        mask |= mask >> (1 << step);
    }
    (mask & repeated(1, size)) * ((1 << size) - 1)
}

const EACH_BIT: u64 = 0x8040_2010_0804_0201;
const EACH_BYTE: u64 = 0x0101_0101_0101_0101;

impl Want {
    pub const FREE: Want = Want([FREE; 32]);

    #[inline]
    pub fn map(&self, byte: impl Fn(u8, u8) -> u8) -> Want {
        Want(array::from_fn(|at| byte(at as u8, self.0[at])))
    }

    #[inline]
    fn words(&self) -> [u64; 4] {
        array::from_fn(|word| u64::from_le_bytes(self.0.as_chunks().0[word]))
    }

    #[inline]
    fn from_words(words: [u64; 4]) -> Want {
        let mut want = Want::FREE;
        want.0.copy_from_slice(words.map(u64::to_le_bytes).as_flattened());
        want
    }

    /// The places where `test(place, byte)` holds.
    #[inline]
    pub fn mask(&self, test: impl Fn(u8, u8) -> bool) -> u32 {
        let flags = self.map(|at, byte| if test(at, byte) { 0xff } else { 0 });
        let gather = |word: u64| ((word & EACH_BIT).wrapping_mul(EACH_BYTE) >> 56) as u8;
        u32::from_le_bytes(flags.words().map(gather))
    }

    /// The same, but for `byte` at these places.
    #[inline]
    pub fn with(&self, mask: u32, byte: u8) -> Want {
        let spread = |bits: u8| (u64::from(bits) * EACH_BYTE) & EACH_BIT;
        let flags = Want::from_words(mask.to_le_bytes().map(spread));
        self.map(|at, old| if flags.0[usize::from(at)] != 0 { byte } else { old })
    }

    #[inline]
    pub fn only(&self, mask: u32) -> Want {
        self.with(!mask, FREE)
    }

    /// One half, moved to a half of a register that is otherwise free.
    pub fn half(&self, from: usize, to: usize) -> Want {
        let mut moved = Want::FREE;
        moved.0[16 * to..][..16].copy_from_slice(&self.0[16 * from..][..16]);
        moved
    }

    /// What serves as both, if they differ only where one is free.
    #[inline]
    pub fn union(&self, other: &Want) -> Option<Want> {
        let pairs = self.0.iter().zip(&other.0);
        let differ =
            pairs.fold(false, |any, (&a, &b)| any | ((a != b) & (a != FREE) & (b != FREE)));
        (!differ).then(|| self.map(|at, byte| byte & other.0[usize::from(at)]))
    }

    /// Asks for a byte at a place, unless another is wanted there.
    #[inline]
    pub fn put(&mut self, at: usize, byte: u8) -> Option<()> {
        let slot = &mut self.0[at % 32];
        (*slot == FREE || *slot == byte).then(|| *slot = byte)
    }

    /// The size of the widest elements, up to 8 bytes, that move whole or are wholly zero.
    pub fn grain(&self) -> u8 {
        let mut elements = *self;
        for (size, lower) in
            [(1, 0x00ff_00ff_00ff_00ff), (2, 0x0000_ffff_0000_ffff), (4, 0xffff_ffff)]
        {
            let is_skewed = |(at, &byte): (u8, &u8)| (byte < ZERO) & ((byte ^ at) & size != 0);
            if (0..).zip(&self.0).fold(false, |any, place| any | is_skewed(place)) {
                return size;
            }
            elements = elements.map(|_, byte| byte | size);
            let swap = |word: u64| (word & lower) << (8 * size) | (word >> (8 * size)) & lower;
            match elements.union(&Want::from_words(elements.words().map(swap))) {
                Some(pairs) => elements = pairs,
                None => return size,
            }
        }
        8
    }
}

/// Sets of places, each of which one register supplies.
pub type Ways = SmallVec<[u32; 8]>;

/// A want, and what every move and estimate asks about it.
pub struct Profile {
    pub want: Want,
    /// The places that hold a byte of a source.
    pub data: u32,
    pub zero: u32,
    /// The data that is not at its own place within a half.
    pub moved: u32,
    /// The data that comes from the other half.
    pub crossing: u32,
    pub grain: u8,
    /// The data of each source, in the order of first use.
    pub sources: Ways,
}

impl Profile {
    pub fn of(want: &Want) -> Profile {
        let data = want.mask(|_, byte| byte < ZERO);
        let mut sources = Ways::new();
        let mut rest = data;
        while let Some(first) = places(rest).next() {
            let source = want.0[first] & !31;
            let mask = want.mask(|_, byte| byte & !31 == source);
            sources.push(mask);
            rest &= !mask;
        }
        Profile {
            want: *want,
            data,
            zero: want.mask(|_, byte| byte == ZERO),
            moved: data & want.mask(|at, byte| (byte ^ at) & 15 != 0),
            crossing: data & want.mask(|at, byte| (byte ^ at) & 16 != 0),
            grain: want.grain(),
            sources,
        }
    }

    /// Whether an xmm instruction can make it, since that clears the upper half.
    pub fn is_narrow(&self) -> bool {
        self.data & HIGH_HALF == 0
    }

    /// The byte at the first place of a mask that is not empty.
    pub fn first(&self, mask: u32) -> u8 {
        self.want.0[mask.trailing_zeros() as usize]
    }

    /// How many places down within its half the first byte of a mask has to go, wrapping round.
    pub fn rotation_of(&self, mask: u32) -> u8 {
        self.first(mask).wrapping_sub(mask.trailing_zeros() as u8) % 16
    }

    /// The data that has that far to go.
    pub fn rotated_by(&self, rotation: u8) -> u32 {
        self.data & self.want.mask(|at, byte| byte.wrapping_sub(at) % 16 == rotation)
    }

    /// The data grouped so that each group needs one register, once halves are where they are
    /// needed: a source that stays in its halves, or else any two halves.
    pub fn paired_halves(&self) -> Ways {
        let (mut ways, mut low, mut high) = (Ways::new(), Ways::new(), Ways::new());
        for &source in &self.sources {
            for mask in [source & !self.crossing, source & self.crossing] {
                match (mask & LOW_HALF, mask & HIGH_HALF) {
                    (0, 0) => {}
                    (_, 0) => low.push(mask),
                    (0, _) => high.push(mask),
                    _ if mask & self.crossing == 0 => ways.push(mask),
                    (in_low, in_high) => {
                        low.push(in_low);
                        high.push(in_high);
                    }
                }
            }
        }
        let at = |halves: &Ways, way: usize| halves.get(way).copied().unwrap_or(0);
        ways.extend((0..low.len().max(high.len())).map(|way| at(&low, way) | at(&high, way)));
        ways
    }

    /// A measure that the plainest moves always lower: split by source, split by crossing, swap
    /// the halves, look up bytes. Following it down must end at a source.
    pub fn rank(&self) -> usize {
        let sides = |&source: &u32| [source & self.crossing, source & !self.crossing];
        let groups = self.sources.iter().flat_map(sides).filter(|&mask| mask != 0).count();
        4 * groups + 2 * usize::from(self.crossing != 0) + usize::from(self.moved | self.zero != 0)
    }
}
