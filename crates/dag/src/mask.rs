//! Shuffle masks: composing and refining.
//!
//! A mask is a slice of [`Lane`], one for each lane of the result.

use smallvec::SmallVec;
use std::fmt;

pub type Mask = SmallVec<[Lane; 32]>;

/// Where one lane of a shuffle's result comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Lane {
    /// Lane `index` of operand number `source`.
    From {
        source: u16,
        index: u16,
    },
    Zero,
    Undef,
    Poison,
}

impl Lane {
    pub fn of(source: usize, index: usize) -> Lane {
        Lane::From { source: source as u16, index: index as u16 }
    }

    /// Whether the lane may hold anything.
    pub fn is_free(self) -> bool {
        matches!(self, Lane::Undef | Lane::Poison)
    }

    /// Whether it may stand in for `other`. A lane of a source may not stand in for undef, since
    /// it might be poison.
    pub fn refines(self, other: Lane) -> bool {
        self == other || other == Lane::Poison || (self, other) == (Lane::Zero, Lane::Undef)
    }
}

/// Whether a shuffle by `mask` may stand in for one by `other` of the same sources.
pub fn refines(mask: &[Lane], other: &[Lane]) -> bool {
    mask.len() == other.len() && mask.iter().zip(other).all(|(lane, &other)| lane.refines(other))
}

/// The mask with each lane of a source replaced by `lane(source, index)`.
pub fn substitute(mask: &[Lane], mut lane: impl FnMut(usize, usize) -> Lane) -> Mask {
    let replace = |&old: &Lane| match old {
        Lane::From { source, index } => lane(source.into(), index.into()),
        _ => old,
    };
    mask.iter().map(replace).collect()
}

/// The one mask that does `inner` and then `outer`, which has no other source.
pub fn compose(outer: &[Lane], inner: &[Lane]) -> Mask {
    substitute(outer, |_, index| inner[index])
}

/// The lane of a source that every lane is, apart from free ones.
pub fn splat_lane(mask: &[Lane]) -> Option<Lane> {
    let mut defined = mask.iter().copied().filter(|lane| !lane.is_free());
    defined.next().filter(|&first| first != Lane::Zero && defined.all(|lane| lane == first))
}

impl fmt::Debug for Lane {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Lane::From { source, index } => write!(f, "{source}.{index}"),
            Lane::Zero => f.write_str("zero"),
            Lane::Undef => f.write_str("undef"),
            Lane::Poison => f.write_str("poison"),
        }
    }
}
