//! Calls: as the source describes them, and as the target has assigned them to registers.

use crate::{Block, Reg, RegSet, Sign, Type, Value};
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Convention {
    #[default]
    C,
    Fast,
    Cold,
    PreserveMost,
    PreserveAll,
    PreserveNone,
    Win64,
    Swift,
    Tail,
    SwiftTail,
}

impl Convention {
    /// Whether a `tail` call between two such functions is a jump however many arguments it has.
    pub fn guarantees_tail_calls(self) -> bool {
        matches!(self, Convention::Tail | Convention::SwiftTail)
    }
}

/// One argument or result. An aggregate is passed as its scalars and vectors, one by one.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Passed {
    pub ty: Type,
    pub how: Passing,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Passing {
    Plain,
    Extended(Sign),
    /// A part of an aggregate, at this byte offset in it.
    Field(u64),
    /// The value is the address of bytes that are copied onto the stack.
    ByValue {
        bytes: u64,
        align: u64,
    },
    /// The value is the address for the result.
    ResultAddress,
    /// A nested function's static chain.
    Nest,
    SwiftSelf,
    SwiftAsync,
    /// The value is the address of a pointer, which is passed in and comes back changed.
    SwiftError,
}

impl Passed {
    pub fn plain(ty: Type) -> Passed {
        Passed { ty, how: Passing::Plain }
    }
}

#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct Signature {
    pub convention: Convention,
    /// At a call, the variable arguments too.
    pub parameters: SmallVec<[Passed; 8]>,
    pub results: SmallVec<[Passed; 2]>,
    /// For a variadic function, how many of `parameters` are named.
    pub named: Option<usize>,
}

/// A call that the target has yet to assign to registers and the stack.
pub struct CallSite<'a> {
    pub callee: Value,
    pub signature: &'a Signature,
    pub arguments: &'a [Value],
    pub tail: Tail,
    pub unwind: Option<Unwind<'a>>,
    pub returns_twice: bool,
    pub no_merge: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Tail {
    No,
    /// The function returns this call's results, and the callee needs nothing in its frame.
    May,
    Must,
}

/// Where an exception goes.
#[derive(Clone, Copy, Debug)]
pub struct Unwind<'a> {
    /// Its parameters are `arguments`, then the exception (`i64`) and the selector (`i32`).
    pub pad: Block,
    pub arguments: &'a [Value],
    /// Index into [`crate::Function::landing_pads`].
    pub clauses: u32,
}

/// A call, tail call or return, after the target has assigned its values.
#[derive(Clone, Debug, Default)]
pub struct Call {
    /// One for each operand but the callee.
    pub arguments: SmallVec<[Reg; 8]>,
    pub results: SmallVec<[(Reg, Type); 2]>,
    /// The registers that the callee may change.
    pub clobbers: RegSet,
    /// The size of the arguments on the stack. For a tail call, 0 unless they have yet to move from
    /// the outgoing area to the place of the incoming ones.
    pub stack_bytes: u32,
    /// How many of those bytes the callee pops.
    pub popped_bytes: u32,
    /// The greatest alignment among them. Over 16, the frame must be realigned.
    pub stack_align: u32,
    pub returns_twice: bool,
    /// `nomerge`: its address tells it from equal calls, so no pass may let it stand for another.
    pub no_merge: bool,
    /// It calls nothing, but fills the buffer of `__builtin_setjmp` that its first argument names.
    pub is_builtin_setjmp: bool,
    /// For a call with an unwind edge, an index into [`crate::Function::landing_pads`].
    pub clauses: Option<u32>,
    /// It calls the runtime for an operation on numbers, which needs nothing in the caller's frame.
    pub is_arithmetic: bool,
    /// For a return, how many low bits of each operand the caller may look at. Operands beyond
    /// the end of the list matter in full.
    pub result_bits: SmallVec<[u8; 4]>,
}

impl Call {
    /// How many of the low bits of an integer operand matter, up to 64.
    pub fn significant_bits(&self, operand: usize) -> u32 {
        self.result_bits.get(operand).map_or(64, |&bits| bits.into())
    }
}

/// What a landing pad catches. Types are numbered from 1 by [`crate::Function::exception_types`].
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct LandingPad {
    pub is_cleanup: bool,
    pub clauses: Vec<Clause>,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Clause {
    Catch(u32),
    Filter(Vec<u32>),
}
