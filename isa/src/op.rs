//! Mnemonics and the facts that hold for all their forms.

use std::fmt;

use iced_x86::{Code, Register};

use crate::Feature;
use crate::form::{Evex, Field, Form, Slot, class};

include!(concat!(env!("OUT_DIR"), "/ops.rs"));

/// A mnemonic, by its Intel name. Each has a constant, such as [`crate::ADD`], that works in patterns.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Op(u16);

/// A set of status flags.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Flags(u8);

/// The start and length of a name in `NAMES`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Name(u16, u8);

pub(crate) struct OpRow {
    name: Name,
    forms: (u16, u16),
    commutes: bool,
    is_float_math: bool,
    accesses_mxcsr: bool,
    masked_bytes: u8,
    read: Flags,
    written: Flags,
}

impl Name {
    pub(crate) fn text(self) -> &'static str {
        &NAMES[usize::from(self.0)..][..usize::from(self.1)]
    }
}

impl Flags {
    pub const NONE: Flags = Flags(0);
    pub const OF: Flags = Flags(1);
    pub const SF: Flags = Flags(2);
    pub const ZF: Flags = Flags(4);
    pub const AF: Flags = Flags(8);
    pub const CF: Flags = Flags(16);
    pub const PF: Flags = Flags(32);

    pub fn intersects(self, other: Flags) -> bool {
        self.0 & other.0 != 0
    }

    pub fn contains(self, other: Flags) -> bool {
        self.0 & other.0 == other.0
    }
}

impl Op {
    /// One more than the largest [`Op::to_u16`].
    pub const COUNT: usize = OPS.len();

    pub const fn to_u16(self) -> u16 {
        self.0
    }

    /// The inverse of [`Op::to_u16`].
    pub const fn from_u16(number: u16) -> Op {
        assert!((number as usize) < Op::COUNT);
        Op(number)
    }

    pub fn all() -> impl Iterator<Item = Op> {
        (0..Op::COUNT as u16).map(Op)
    }

    /// Looks up an Intel name in lower case.
    pub fn from_name(name: &str) -> Option<Op> {
        OPS.binary_search_by(|row| row.name.text().cmp(name)).ok().map(|index| Op(index as u16))
    }

    /// The mnemonics that have a form whose full AT&T name, with its suffix, is `name`.
    pub fn from_att_name(name: &str) -> impl Iterator<Item = Op> {
        let first = ATT_NAMES.partition_point(|(other, _)| other.text() < name);
        ATT_NAMES[first..]
            .iter()
            .take_while(move |(other, _)| other.text() == name)
            .map(|&(_, op)| op)
    }

    /// The Intel name, in lower case.
    pub fn name(self) -> &'static str {
        self.row().name.text()
    }

    /// Whether the two sources may be exchanged.
    #[inline]
    pub fn commutes(self) -> bool {
        self.row().commutes
    }

    /// Whether it obeys MXCSR, and may raise float exceptions.
    #[inline]
    pub fn is_float_math(self) -> bool {
        self.row().is_float_math
    }

    /// Whether it reads or writes MXCSR itself.
    #[inline]
    pub fn accesses_mxcsr(self) -> bool {
        self.row().accesses_mxcsr
    }

    /// The bytes of its result that each bit of a mask governs, if a select may become its mask.
    pub fn masked_lane_bytes(self) -> Option<u32> {
        let bytes = self.row().masked_bytes;
        (bytes != 0).then_some(bytes.into())
    }

    #[inline]
    pub fn reads_flags(self) -> bool {
        self.flags_read() != Flags::NONE
    }

    #[inline]
    pub fn writes_flags(self) -> bool {
        self.flags_written() != Flags::NONE
    }

    #[inline]
    pub fn flags_read(self) -> Flags {
        self.row().read
    }

    /// The flags that it may change or leave undefined. A call's are those of the instruction alone.
    #[inline]
    pub fn flags_written(self) -> Flags {
        self.row().written
    }

    /// The feature beyond x86-64-v3 that its narrowest form needs.
    pub fn feature(self) -> Option<Feature> {
        self.forms()[0].feature
    }

    /// Its encodings. The first that accepts some operands is the shortest for them.
    #[inline]
    pub fn forms(self) -> &'static [Form] {
        let (start, end) = self.row().forms;
        &FORMS[usize::from(start)..usize::from(end)]
    }

    #[inline]
    fn row(self) -> &'static OpRow {
        &OPS[usize::from(self.0)]
    }
}

impl fmt::Debug for Op {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
