//! Inline assembly: as the source describes it, and as the target has placed its operands.

use crate::{Block, RegSet, SymbolId, Type, Value};

/// A statement whose constraints the target has yet to read.
pub struct AsmSite<'a> {
    pub template: &'a [u8],
    pub is_intel: bool,
    /// It may push, or call a function.
    pub aligns_stack: bool,
    /// In the order in which the template numbers them.
    pub operands: &'a [Constrained<'a>],
    /// The names of registers, and of other things that it changes.
    pub clobbers: &'a [&'a str],
    /// For `asm goto`: the block for falling through, then one for each label. They are empty and
    /// have no other predecessor.
    pub exits: &'a [Block],
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Direction {
    In,
    Out,
    /// Written before every input has been read.
    EarlyOut,
    Label,
}

/// An operand, and where it may be.
#[derive(Clone, Copy, Debug)]
pub struct Constrained<'a> {
    pub direction: Direction,
    /// Such as `rm`, `{ax}` or the number of an output, with `|` between alternatives.
    pub codes: &'a str,
    /// `VOID` if it is no scalar or vector.
    pub ty: Type,
    /// An input's value, or the address of an operand that is indirect.
    pub value: Option<Value>,
    pub is_indirect: bool,
}

/// A statement of inline assembly.
#[derive(Clone, Debug, Default)]
pub struct InlineAsm {
    pub template: Vec<u8>,
    pub is_intel: bool,
    pub uses_stack: bool,
    /// One for each operand of the node.
    pub inputs: Vec<AsmInput>,
    /// One for each `Result`.
    pub outputs: Vec<AsmOutput>,
    /// What the template's `$0`, `$1` and so on stand for.
    pub arguments: Vec<AsmOperand>,
    /// The registers that it changes.
    pub clobbers: RegSet,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum AsmInput {
    /// In one of this set of registers.
    Register(RegSet),
    /// In the register of this output.
    Tied(usize),
    /// The address of a memory operand.
    Address,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum AsmOutput {
    Register {
        ty: Type,
        allowed: RegSet,
        is_early: bool,
    },
    /// An `i1` from this condition code.
    Flag(u8),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum AsmOperand {
    Input(usize),
    Output(usize),
    Number(i64),
    Symbol(SymbolId, i64),
    /// The target of this edge.
    Edge(usize),
    StackPointer,
    /// So far from the top of the stack of floats.
    FloatStack(u8),
    /// The MMX register with this number.
    Mmx(u8),
}
