//! A shuffle as the origin of each byte of a register.

use smallvec::SmallVec;
use std::hash::{Hash, Hasher};
use std::{array, fmt};
use wide::bytemuck::cast;
use wide::{i16x16, u16x16};

/// A byte of a numbered value, a zero, or a byte that may hold anything.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Byte(u16);

impl Byte {
    pub const ZERO: Byte = Byte(u16::MAX - 1);
    /// Undef, poison, or of no interest to any user.
    pub const FREE: Byte = Byte(u16::MAX);
    /// How many values a byte can tell apart.
    pub(crate) const VALUES: usize = u16::MAX as usize / 32;

    pub fn of(value: usize, index: usize) -> Byte {
        assert!(value < Byte::VALUES && index < 32);
        Byte((32 * value + index) as u16)
    }

    /// The value, and the index in it.
    pub fn origin(self) -> Option<(usize, usize)> {
        (self < Byte::ZERO).then_some((usize::from(self.0 / 32), usize::from(self.0 % 32)))
    }

    /// Makes the byte stand for `other` too, unless the two differ.
    pub(crate) fn absorb(&mut self, other: Byte) -> Option<()> {
        if *self == Byte::FREE {
            *self = other;
        }
        (other == Byte::FREE || other == *self).then_some(())
    }
}

impl fmt::Debug for Byte {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.origin() {
            Some((value, index)) => write!(f, "{value}.{index}"),
            None => f.write_str(if *self == Byte::ZERO { "0" } else { "_" }),
        }
    }
}

/// The bytes of a ymm register. An xmm value leaves the upper sixteen free.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Map(pub [Byte; 32]);

/// Byte by byte would be eight times the work.
impl Hash for Map {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write(&cast::<_, [u8; 64]>(self.0.map(|byte| byte.0)));
    }
}

/// A sorted set of numbers: values, or halves of values.
pub(crate) type Set = SmallVec<[usize; 8]>;

/// The numbers of the blocks of `size` bytes that one or both halves of a map read.
#[inline]
fn blocks_read<const N: usize>(halves: [&[Byte; 16]; N], size: u16) -> Set {
    let (mut set, end) = (Set::new(), (Byte::ZERO.0 / size) as i16);
    let blocks_of =
        |half: &[Byte; 16]| u16x16::from_array(array::from_fn(|at| half[at].0)) >> size.ilog2();
    let mut blocks: [i16x16; N] = array::from_fn(|half| cast(blocks_of(halves[half])));
    while let least = blocks[0].min(blocks[N - 1]).reduce_min()
        && least < end
    {
        set.push(least as usize);
        for half in &mut blocks {
            *half = half.max(half.simd_eq(i16x16::splat(least)) & i16x16::splat(end));
        }
    }
    set
}

impl Map {
    pub const FREE: Map = Map([Byte::FREE; 32]);

    pub fn from_fn(byte: impl FnMut(usize) -> Byte) -> Map {
        Map(array::from_fn(byte))
    }

    /// The map with each byte of a value replaced.
    pub fn substitute(&self, mut byte: impl FnMut(usize, usize) -> Byte) -> Map {
        Map(self.0.map(|old| old.origin().map_or(old, |(value, index)| byte(value, index))))
    }

    /// The map with its other bytes freed.
    pub fn only(&self, mut keep: impl FnMut(usize, Byte) -> bool) -> Map {
        Map::from_fn(|at| if keep(at, self.0[at]) { self.0[at] } else { Byte::FREE })
    }

    /// One map that can stand in for both.
    pub(crate) fn union(mut self, other: &Map) -> Option<Map> {
        self.0.iter_mut().zip(other.0).try_for_each(|(byte, other)| byte.absorb(other))?;
        Some(self)
    }

    /// The values that it reads.
    pub(crate) fn values(&self) -> Set {
        blocks_read([self.bytes_of(0), self.bytes_of(1)], 32)
    }

    /// The halves, numbered two to a value, that one half of the result reads.
    pub(crate) fn halves_read(&self, half: usize) -> Set {
        blocks_read([self.bytes_of(half)], 16)
    }

    /// One byte for each: 32 times the position of its value among `values`, plus its index. A zero
    /// or a free byte becomes the code that is given for it.
    pub(crate) fn encoded(&self, values: &[usize], zero: u8, free: u8) -> [u8; 32] {
        let mut codes = self.0.map(|byte| if byte == Byte::ZERO { zero } else { free });
        for (position, &value) in (0u8..).zip(values) {
            for (code, Byte(byte)) in codes.iter_mut().zip(self.0) {
                let own = 32 * position + (byte % 32) as u8;
                *code = if byte / 32 == value as u16 { own } else { *code };
            }
        }
        codes
    }

    fn bytes_of(&self, half: usize) -> &[Byte; 16] {
        &self.0.as_chunks().0[half]
    }

    /// How many registers must be merged, once halves are where they are needed.
    pub(crate) fn ways(&self) -> usize {
        self.halves_read(0).len().max(self.halves_read(1).len())
    }

    /// One half of the result, in the low half.
    pub(crate) fn half(&self, half: usize) -> Map {
        Map::from_fn(|at| if at < 16 { self.0[16 * half + at] } else { Byte::FREE })
    }

    /// The same bytes, once something else has put each one at `place(at)`.
    pub(crate) fn taken_from(&self, mut place: impl FnMut(usize) -> Byte) -> Map {
        Map::from_fn(|at| if self.0[at] == Byte::FREE { Byte::FREE } else { place(at) })
    }
}
