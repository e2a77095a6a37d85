//! The registers that hold values, and sets of them.

use std::fmt;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, RangeInclusive, Sub, SubAssign};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum RegClass {
    Gpr,
    /// Scalar floats live here too.
    Vector,
    Mask,
}

impl RegClass {
    pub const ALL: [RegClass; 3] = [RegClass::Gpr, RegClass::Vector, RegClass::Mask];

    /// The index of its first register, and how many it has.
    const fn span(self) -> (u8, u8) {
        match self {
            RegClass::Gpr => (0, 16),
            RegClass::Vector => (16, 32),
            RegClass::Mask => (48, 8),
        }
    }
}

/// A whole physical register: `al` and `rax` are the same one, as are `xmm0` and `ymm0`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(u8);

impl Reg {
    /// One more than the largest [`Reg::index`].
    pub const COUNT: usize = 56;

    pub const RAX: Reg = Reg(0);
    pub const RCX: Reg = Reg(1);
    pub const RDX: Reg = Reg(2);
    pub const RBX: Reg = Reg(3);
    pub const RSP: Reg = Reg(4);
    pub const RBP: Reg = Reg(5);
    pub const RSI: Reg = Reg(6);
    pub const RDI: Reg = Reg(7);
    pub const R8: Reg = Reg(8);
    pub const R9: Reg = Reg(9);
    pub const R10: Reg = Reg(10);
    pub const R11: Reg = Reg(11);
    pub const R12: Reg = Reg(12);
    pub const R13: Reg = Reg(13);
    pub const R14: Reg = Reg(14);
    pub const R15: Reg = Reg(15);
    pub const XMM0: Reg = Reg::xmm(0);

    /// The register that encodings call `number`.
    #[inline]
    pub const fn new(class: RegClass, number: u8) -> Reg {
        debug_assert!(number < class.span().1);
        Reg(class.span().0 + number)
    }

    pub const fn xmm(number: u8) -> Reg {
        Reg::new(RegClass::Vector, number)
    }

    #[inline]
    pub const fn class(self) -> RegClass {
        match self.0 {
            0..16 => RegClass::Gpr,
            16..48 => RegClass::Vector,
            _ => RegClass::Mask,
        }
    }

    /// Its number in encodings, which counts within its class.
    #[inline]
    pub const fn number(self) -> u8 {
        self.0 - self.class().span().0
    }

    /// Whether it is one of vector registers 16 to 31.
    #[inline]
    pub fn needs_evex(self) -> bool {
        self.number() >= 16
    }

    /// Its place in a table of all registers.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Debug for Reg {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const NAMED: [&str; 8] = ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"];
        match (self.class(), self.number()) {
            (RegClass::Gpr, number @ ..8) => f.write_str(NAMED[usize::from(number)]),
            (RegClass::Gpr, number) => write!(f, "r{number}"),
            (RegClass::Vector, number) => write!(f, "xmm{number}"),
            (RegClass::Mask, number) => write!(f, "k{number}"),
        }
    }
}

/// A set of registers. `|`, `&` and `-` are union, intersection and difference, and take a single
/// register on the right as well.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct RegSet(u64);

impl RegSet {
    pub const EMPTY: RegSet = RegSet(0);
    pub const GPRS: RegSet = RegSet::of_class(RegClass::Gpr);
    /// The vector registers of x86-64-v3.
    pub const VECTORS: RegSet = RegSet::xmm(0..=15);
    /// Every register of x86-64-v3.
    pub const ALL: RegSet = RegSet::GPRS.union(RegSet::VECTORS);

    /// Those that AVX-512 adds, but for `k0`, which cannot mask. Every call may change them.
    pub const AVX512: RegSet = RegSet::xmm(16..=31).union(RegSet::MASKS);
    pub const MASKS: RegSet =
        RegSet::of_class(RegClass::Mask).without(&[Reg::new(RegClass::Mask, 0)]);

    pub const fn of(regs: &[Reg]) -> RegSet {
        let (mut bits, mut position) = (0, 0);
        while position < regs.len() {
            bits |= 1 << regs[position].0;
            position += 1;
        }
        RegSet(bits)
    }

    pub const fn of_class(class: RegClass) -> RegSet {
        let (first, count) = class.span();
        RegSet(((1 << count) - 1) << first)
    }

    pub const fn xmm(numbers: RangeInclusive<u8>) -> RegSet {
        RegSet((2 << Reg::xmm(*numbers.end()).0) - (1 << Reg::xmm(*numbers.start()).0))
    }

    pub const fn union(self, other: RegSet) -> RegSet {
        RegSet(self.0 | other.0)
    }

    pub const fn without(self, regs: &[Reg]) -> RegSet {
        RegSet(self.0 & !RegSet::of(regs).0)
    }

    #[inline]
    pub const fn contains(self, reg: Reg) -> bool {
        self.0 >> reg.0 & 1 != 0
    }

    #[inline]
    pub const fn intersects(self, other: RegSet) -> bool {
        self.0 & other.0 != 0
    }

    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub const fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    #[inline]
    pub fn first(self) -> Option<Reg> {
        (!self.is_empty()).then(|| Reg(self.0.trailing_zeros() as u8))
    }

    /// Its register, if it has exactly one.
    pub fn only(self) -> Option<Reg> {
        if self.len() == 1 { self.first() } else { None }
    }

    /// In the order of their indices.
    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = Reg> {
        std::iter::from_fn(move || {
            let lowest = self.first()?;
            self.0 &= self.0 - 1;
            Some(lowest)
        })
    }
}

impl From<Reg> for RegSet {
    #[inline]
    fn from(reg: Reg) -> RegSet {
        RegSet(1 << reg.0)
    }
}

impl From<Option<Reg>> for RegSet {
    #[inline]
    fn from(reg: Option<Reg>) -> RegSet {
        reg.map_or(RegSet::EMPTY, RegSet::from)
    }
}

impl FromIterator<Reg> for RegSet {
    fn from_iter<I: IntoIterator<Item = Reg>>(regs: I) -> RegSet {
        regs.into_iter().fold(RegSet::EMPTY, RegSet::bitor)
    }
}

macro_rules! set_operator {
    ($Operator:ident $name:ident, $Assign:ident $assign:ident, |$a:ident, $b:ident| $bits:expr) => {
        impl<T: Into<RegSet>> $Operator<T> for RegSet {
            type Output = RegSet;

            #[inline]
            fn $name(self, other: T) -> RegSet {
                let ($a, $b) = (self.0, other.into().0);
                RegSet($bits)
            }
        }

        impl<T: Into<RegSet>> $Assign<T> for RegSet {
            #[inline]
            fn $assign(&mut self, other: T) {
                *self = self.$name(other);
            }
        }
    };
}

set_operator!(BitOr bitor, BitOrAssign bitor_assign, |a, b| a | b);
set_operator!(BitAnd bitand, BitAndAssign bitand_assign, |a, b| a & b);
set_operator!(Sub sub, SubAssign sub_assign, |a, b| a & !b);

impl fmt::Debug for RegSet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

/// A segment register that has a base of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Segment {
    Fs,
    Gs,
}

impl Segment {
    pub fn named(name: &[u8]) -> Option<Segment> {
        match name {
            b"fs" => Some(Segment::Fs),
            b"gs" => Some(Segment::Gs),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Reg, RegClass, RegSet};

    #[test]
    fn the_classes_partition_the_registers() {
        let sets = RegClass::ALL.map(RegSet::of_class);
        assert_eq!(sets.map(RegSet::len), [16, 32, 8]);
        assert_eq!((sets[0] | sets[1] | sets[2]).len(), Reg::COUNT);
        for (class, set) in RegClass::ALL.into_iter().zip(sets) {
            for (number, reg) in (0..).zip(set.iter()) {
                assert_eq!((reg.class(), reg.number()), (class, number));
            }
        }
        assert_eq!(format!("{:?}", RegSet::xmm(30..=31) | Reg::R9), "{r9, xmm30, xmm31}");
    }
}
