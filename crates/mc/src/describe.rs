//! What the code generator tells whoever describes a function to a debugger.

use std::ops::Range;

use crate::{Fragment, Reg};

/// Hears, while a function is written, where its code comes from and where its variables are.
pub trait Describer {
    /// What each of the function's debug records says.
    fn claims(&self) -> &[Claim];

    /// The code that follows comes from this instruction of the IR.
    fn locate(&mut self, fragment: &mut Fragment, instruction: u32);

    /// From here on, these subjects and no others have a place. They are sorted.
    fn place(&mut self, fragment: &mut Fragment, places: &[(u32, Place)]);

    /// A [`Claim::is_declaration`] holds throughout the function.
    fn fix(&mut self, subject: u32, place: Place);
}

/// A debug record: from its place in the code on, some bits of a variable follow from one value.
#[derive(Clone, Debug)]
pub struct Claim {
    /// The same for records that differ only in their value.
    pub subject: u32,
    /// The subjects of the same variable, which are numbered together.
    pub siblings: Range<u32>,
    /// A later record for any of these bits of the variable overrides this one.
    pub bits: Range<u32>,
    /// The describer's number for the value, if that is a constant of the source.
    pub literal: Option<u32>,
    /// Whether the value is the variable's address for as long as it lives.
    pub is_declaration: bool,
}

/// Where a value is.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Place {
    Register(Reg),
    /// In memory, at an offset from a register.
    Memory(Reg, i64),
    /// Nowhere, but it equals a register plus an offset.
    Sum(Reg, i64),
    Integer(u64),
    /// See [`Claim::literal`].
    Literal(u32),
}
