//! Shuffle masks: composing, widening and refining. Internal to faro, with no stable API.
//!
//! A mask is a slice of [`Lane`], one for each lane of the result.

use std::fmt;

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
