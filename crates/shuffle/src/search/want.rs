//! The search's own form of a map: one byte for each byte, so that whole maps compare in a few
//! vector instructions, and sets of places as 32-bit masks.

use faro_isa::Width;
use smallvec::SmallVec;
use std::hash::{Hash, Hasher};
use wide::bytemuck::cast;
use wide::{u8x32, u64x4};

/// The most sources that one search takes.
pub const MAX_SOURCES: usize = 7;
/// Any smaller code is 32 times a source, plus an index.
pub const ZERO: u8 = 32 * MAX_SOURCES as u8;
/// All ones, so that `&` of two bytes that agree gives the more definite.
pub const FREE: u8 = u8::MAX;

pub const LOW_HALF: u32 = 0xffff;
pub const HIGH_HALF: u32 = !LOW_HALF;

/// What a register has to hold.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct WantedBytes(pub [u8; 32]);

impl Hash for WantedBytes {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write(&self.0);
    }
}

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

/// The bits of a code that name its source.
pub const SOURCE: u8 = !31;

impl WantedBytes {
    pub const FREE: WantedBytes = WantedBytes::all(FREE);

    /// Each place holds its own number.
    pub const PLACES: WantedBytes = {
        let (mut places, mut at) = ([0; 32], 0);
        while at < 32 {
            places[at] = at as u8;
            at += 1;
        }
        WantedBytes(places)
    };

    pub const fn all(byte: u8) -> WantedBytes {
        WantedBytes([byte; 32])
    }

    /// Counts up from `first`, and starts again after each `period` places.
    #[inline]
    pub fn run(first: u8, period: u8) -> WantedBytes {
        WantedBytes::of(WantedBytes::PLACES.vector() & u8x32::splat(period - 1)).plus(first)
    }

    #[inline]
    pub fn plus(&self, offset: u8) -> WantedBytes {
        WantedBytes::of(self.vector() + u8x32::splat(offset))
    }

    #[inline]
    fn vector(&self) -> u8x32 {
        u8x32::from_array(self.0)
    }

    #[inline]
    fn of(vector: u8x32) -> WantedBytes {
        WantedBytes(vector.to_array())
    }

    /// The places where the two differ in any of these bits.
    #[inline]
    pub fn differs(&self, other: &WantedBytes, bits: u8) -> u32 {
        !((self.vector() ^ other.vector()) & u8x32::splat(bits))
            .simd_eq(u8x32::splat(0))
            .to_bitmask()
    }

    #[inline]
    pub fn places_of(&self, byte: u8) -> u32 {
        !self.differs(&WantedBytes::all(byte), !0)
    }

    /// The places that hold a byte of a source.
    #[inline]
    pub fn data(&self) -> u32 {
        self.differs(&WantedBytes::all(ZERO), SOURCE)
    }

    /// The same, but for `byte` at these places.
    #[inline]
    pub fn with(&self, mask: u32, byte: u8) -> WantedBytes {
        let spread =
            u64x4::from_array(mask.to_le_bytes().map(|bits| u64::from_ne_bytes([bits; 8])));
        let own_bits = u64x4::splat(u64::from_ne_bytes([1, 2, 4, 8, 16, 32, 64, 128]));
        let is_kept = cast::<_, u8x32>(spread & own_bits).simd_eq(u8x32::splat(0));
        WantedBytes::of(self.vector() & is_kept | u8x32::splat(byte) & (is_kept ^ u8x32::splat(!0)))
    }

    #[inline]
    pub fn only(&self, mask: u32) -> WantedBytes {
        self.with(!mask, FREE)
    }

    pub fn with_halves_swapped(&self) -> WantedBytes {
        let [low, high]: [[u8; 16]; 2] = cast(self.0);
        WantedBytes(cast([high, low]))
    }

    /// One half, moved to a half of a register that is otherwise free.
    pub fn half(&self, from: usize, to: usize) -> WantedBytes {
        let mut moved = WantedBytes::FREE;
        moved.0[16 * to..][..16].copy_from_slice(&self.0[16 * from..][..16]);
        moved
    }

    /// What serves as both, if they differ only where one is free.
    #[inline]
    pub fn union(&self, other: &WantedBytes) -> Option<WantedBytes> {
        let (a, b, free) = (self.vector(), other.vector(), u8x32::splat(FREE));
        let agree = a.simd_eq(b) | a.simd_eq(free) | b.simd_eq(free);
        (agree.to_bitmask() == u32::MAX).then(|| WantedBytes::of(a & b))
    }

    /// Whether its four quadwords differ only where they are free.
    pub fn repeats_in_quads(&self) -> bool {
        self.union(&self.with_halves_swapped()).is_some_and(|half| {
            let [first, second, ..]: [u64; 4] = cast(half.0);
            half.union(&WantedBytes(cast([second, first, second, first]))).is_some()
        })
    }

    /// Whether one control could make both, each from its own source.
    pub fn moves_like(&self, other: &WantedBytes) -> bool {
        let both = !self.places_of(FREE) & !other.places_of(FREE);
        both & (self.differs(other, 31) | (self.data() ^ other.data())) == 0
    }

    /// Asks for a byte at a place, unless another is wanted there.
    #[inline]
    pub fn put(&mut self, at: usize, byte: u8) -> Option<()> {
        let slot = &mut self.0[at % 32];
        (*slot == FREE || *slot == byte).then(|| *slot = byte)
    }

    /// With the elements of each pair exchanged. They have 1, 2 or 4 bytes.
    #[inline]
    pub fn with_pairs_swapped(&self, size: u8) -> WantedBytes {
        const LOWER: [u64; 3] = [0x00ff_00ff_00ff_00ff, 0x0000_ffff_0000_ffff, 0xffff_ffff];
        let (words, bits) = (cast::<_, u64x4>(self.0), 8 * u32::from(size));
        let lower = u64x4::splat(LOWER[size.ilog2() as usize]);
        WantedBytes(cast((words & lower) << bits | (words >> bits) & lower))
    }

    /// The size of the widest elements, up to 8 bytes, that move whole or are wholly zero.
    pub fn grain(&self) -> u8 {
        let (mut elements, data) = (*self, self.data());
        for size in [1, 2, 4] {
            if data & self.differs(&WantedBytes::PLACES, size) != 0 {
                return size;
            }
            // Neighbours must agree in everything but their place in the pair.
            elements = WantedBytes::of(elements.vector() | u8x32::splat(size));
            match elements.union(&elements.with_pairs_swapped(size)) {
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
    pub want: WantedBytes,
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
    pub fn of(want: &WantedBytes) -> Profile {
        let data = want.data();
        let mut sources = Ways::new();
        let mut rest = data;
        while let Some(first) = places(rest).next() {
            let mask = !want.differs(&WantedBytes::all(want.0[first]), SOURCE);
            sources.push(mask);
            rest &= !mask;
        }
        Profile {
            want: *want,
            data,
            zero: want.places_of(ZERO),
            moved: data & want.differs(&WantedBytes::PLACES, 15),
            crossing: data & want.differs(&WantedBytes::PLACES, 16),
            grain: want.grain(),
            sources,
        }
    }

    /// Whether an xmm instruction can make it, since that clears the upper half.
    pub fn is_narrow(&self) -> bool {
        self.data & HIGH_HALF == 0
    }

    /// The narrowest instructions that can make it.
    pub fn width(&self) -> Width {
        if self.is_narrow() { Width::B128 } else { Width::B256 }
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
        self.data & !self.want.differs(&WantedBytes::run(rotation, 16), 15)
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
