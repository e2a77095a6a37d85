//! What an EVEX prefix adds to an instruction, and assembly writes in braces.

use std::fmt;
use std::ops::BitOr;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct Decorations(u8);

/// A rounding mode of the instruction's own. Each also suppresses all float exceptions.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum StaticRounding {
    Nearest,
    Down,
    Up,
    TowardZero,
    /// `{sae}`, for an instruction that does not round, or does as its immediate says.
    Unchanged,
}

impl StaticRounding {
    /// The first four are numbered as in MXCSR.
    pub const ALL: [StaticRounding; 5] =
        [Self::Nearest, Self::Down, Self::Up, Self::TowardZero, Self::Unchanged];

    pub fn name(self) -> &'static str {
        ["rn-sae", "rd-sae", "ru-sae", "rz-sae", "sae"][self as usize]
    }
}

impl Decorations {
    pub const NONE: Decorations = Decorations(0);
    /// A mask register says which lanes are written. The others keep their old value.
    pub const MASKED: Decorations = Decorations(1);
    /// Masked, and the other lanes are cleared.
    pub const ZEROING: Decorations = Decorations(1 | 2);
    /// The memory operand is one element, which every lane reads.
    pub const BROADCAST: Decorations = Decorations(4);
    /// Only asks for the EVEX form.
    pub const EVEX: Decorations = Decorations(8);

    const ROUNDING_SHIFT: u8 = 4;

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn contains(self, other: Decorations) -> bool {
        self.0 & other.0 == other.0
    }

    #[inline]
    pub fn is_masked(self) -> bool {
        self.contains(Decorations::MASKED)
    }

    pub fn rounding(self) -> Option<StaticRounding> {
        let number = (self.0 >> Decorations::ROUNDING_SHIFT).checked_sub(1)?;
        Some(StaticRounding::ALL[usize::from(number)])
    }
}

impl From<StaticRounding> for Decorations {
    fn from(rounding: StaticRounding) -> Decorations {
        Decorations((rounding as u8 + 1) << Decorations::ROUNDING_SHIFT)
    }
}

/// At most one side may have a rounding mode.
impl BitOr for Decorations {
    type Output = Decorations;

    fn bitor(self, other: Decorations) -> Decorations {
        debug_assert!(self.rounding().is_none() || other.rounding().is_none());
        Decorations(self.0 | other.0)
    }
}

impl fmt::Debug for Decorations {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let flags = [
            (Decorations::MASKED, "k"),
            (Decorations::ZEROING, "z"),
            (Decorations::BROADCAST, "1toN"),
            (Decorations::EVEX, "evex"),
        ];
        let names = flags.into_iter().filter(|row| self.contains(row.0)).map(|row| row.1);
        let mut names = names.chain(self.rounding().map(StaticRounding::name));
        names.try_for_each(|name| write!(f, "{{{name}}}"))
    }
}
