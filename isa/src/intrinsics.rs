//! The `llvm.x86.*` intrinsics, from `tables/intrinsics.txt`.

use crate::{Cond, FeatureSet, Op};

include!(concat!(env!("OUT_DIR"), "/intrinsics.rs"));

#[derive(Clone, Copy, Debug)]
pub struct Intrinsic {
    pub op: Op,
    pub lowering: Lowering,
    pub results: &'static [Passed],
    pub operands: &'static [Passed],
    /// It needs one of these, unless there is none.
    pub features: FeatureSet,
}

/// The type of an operand or a result.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Passed {
    Integer(u8),
    Integers {
        bits: u8,
        lanes: u8,
    },
    Floats {
        bits: u8,
        lanes: u8,
    },
    Float(u8),
    /// A constant integer of any width.
    Immediate,
    /// A constant that may name a [`crate::StaticRounding`].
    Rounding,
    /// An integer or a vector of `i1`, of which so many bits are in a mask register.
    Mask(u8),
    /// Such a mask, that says which lanes are written.
    WriteMask(u8),
    /// What the lanes that are not written get.
    Kept,
}

/// How an intrinsic becomes its instruction.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Lowering {
    /// Its operands are the instruction's sources.
    Plain,
    /// Its one operand is both sources.
    LowLane,
    /// A generic operation may mean the same.
    Generic,
    /// As `Plain`, and the lanes that are not written are cleared.
    Zeroing,
    /// 1 if the condition holds afterwards.
    Test(Cond),
    /// 1 if two floats are so ordered; `Ne` also holds for a NaN.
    Order(Cond),
    /// By a scalar, or by the low 64 bits of a vector.
    Shift,
    /// Lanes of the first operand, and of the third if it has one, chosen by those of the second.
    Permute,
    Insert,
    Blend,

    /// A plain load. The instruction is not used.
    Load,
    /// A store to its address, of the bytes whose mask is negative if it has one. The instruction is
    /// not used.
    Store,
    /// Its two MMX operands, side by side, are both sources.
    Joined,
    Gather,
    Scatter,
    /// Stays in order with other effects.
    Effect,
    /// An effect that leaves 64 bits in `edx:eax`, and perhaps more in `ecx`.
    Counter,
    /// An effect that gives a value and the carry flag.
    Random,
}

impl Intrinsic {
    /// Looks up a name without its `llvm.x86.`.
    pub fn named(name: &str) -> Option<Intrinsic> {
        BOUNDS.binary_search_by(|&bounds| text(bounds).cmp(name)).ok().map(entry)
    }

    pub fn all() -> impl Iterator<Item = (&'static str, Intrinsic)> {
        BOUNDS.iter().enumerate().map(|(index, &bounds)| (text(bounds), entry(index)))
    }
}

fn text((start, end): (u16, u16)) -> &'static str {
    &NAMES[start.into()..end.into()]
}
