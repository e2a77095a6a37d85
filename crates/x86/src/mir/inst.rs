//! Machine instructions and their operands.

use super::{Class, Reg};
use faro_dag::{AsmId, CallId, FramePlace, JumpTableId, Location, Segment, Sign, SymbolId};
use faro_isa::{self as isa, Cond, Width};
use faro_mc::{Prefixes, Reloc};
use std::num::NonZeroU32;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Role {
    Use,
    /// Read after the results are written, so it shares a register with none, and with no clobber.
    LateUse,
    Def,
    /// Written before the uses are read.
    EarlyDef,
    /// Written in the register of the use just before it.
    Tied,
}

impl Role {
    pub fn is_def(self) -> bool {
        matches!(self, Role::Def | Role::EarlyDef | Role::Tied)
    }
}

/// An operand that the instruction's text shows, in Intel order. A vector register's width says how
/// many of its bytes matter: a scalar float's is `B64`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Operand {
    Reg(Reg, Width, Role),
    /// Read as `source`, and left as `result`.
    Tied {
        result: Reg,
        source: Reg,
        width: Width,
    },
    /// So many bytes at [`Inst::address`].
    Mem(u8),
    /// So many bytes from a word of the spill area.
    Spill(u32, u8),
    /// A register of the x87's stack, by its depth.
    X87(u8),
    /// [`Inst::immediate`].
    Imm,
    /// [`Inst::address`], a symbol with no register, as an immediate or as a call's target.
    Symbol,
}

impl Operand {
    pub fn read(reg: Reg, width: Width) -> Operand {
        Operand::Reg(reg, width, Role::Use)
    }

    pub fn def(reg: Reg, width: Width) -> Operand {
        Operand::Reg(reg, width, Role::Def)
    }

    #[inline(always)]
    fn visit(&mut self, f: &mut impl FnMut(&mut Reg, Width, Role)) {
        match self {
            Operand::Reg(reg, width, role) => f(reg, *width, *role),
            Operand::Tied { result, source, width } => {
                f(source, *width, Role::Use);
                f(result, *width, Role::Tied);
            }
            _ => {}
        }
    }

    /// The register that is left holding the operand.
    pub fn reg(self) -> Option<Reg> {
        match self {
            Operand::Reg(reg, ..) | Operand::Tied { result: reg, .. } => Some(reg),
            _ => None,
        }
    }
}

/// An operand that the instruction's text does not show.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Implicit {
    pub reg: Reg,
    pub width: Width,
    pub role: Role,
    /// The physical register that it must be in, or `Reg::NONE` for any.
    pub fixed: Reg,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Anchor {
    None,
    /// Relative to the stack or frame pointer, which takes the base's place.
    Frame(FramePlace),
    /// Relative to `rip`, unless it has a register or a segment.
    Symbol(SymbolId, Reloc),
    Pool(u32),
    JumpTable(JumpTableId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Address {
    pub anchor: Anchor,
    pub base: Reg,
    pub index: Reg,
    pub scale: u8,
    /// `B64`, or the width of a gather's vector of indices.
    pub index_width: Width,
    pub segment: Option<Segment>,
    pub displacement: i32,
}

impl Address {
    pub const NONE: Address = Address::anchored(Anchor::None);

    pub const fn anchored(anchor: Anchor) -> Address {
        Address {
            anchor,
            base: Reg::NONE,
            index: Reg::NONE,
            scale: 1,
            index_width: Width::B64,
            segment: None,
            displacement: 0,
        }
    }

    #[inline]
    pub fn visit(&mut self, mut f: impl FnMut(&mut Reg, Width, Role)) {
        if self.base != Reg::NONE {
            f(&mut self.base, Width::B64, Role::Use);
        }
        if self.index != Reg::NONE {
            // A gather faults if its index is one of the registers that it writes.
            let role = if self.index.class() == Class::Vector { Role::LateUse } else { Role::Use };
            f(&mut self.index, self.index_width, role);
        }
    }

    pub fn at(base: Reg, displacement: i32) -> Address {
        Address { base, displacement, ..Address::NONE }
    }
}

/// A test of the flags. Only the equality of floats needs the parity flag as well.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Condition {
    Simple(Cond),
    EqualAndOrdered,
    UnequalOrUnordered,
}

impl Condition {
    pub fn invert(self) -> Condition {
        match self {
            Condition::Simple(cond) => Condition::Simple(cond.invert()),
            Condition::EqualAndOrdered => Condition::UnequalOrUnordered,
            Condition::UnequalOrUnordered => Condition::EqualAndOrdered,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Opcode {
    /// One real instruction.
    Native(isa::Op),
    /// `(result)`: an instruction whose every operand is its result, which it does not depend on.
    Idiom(isa::Op),
    /// `(divisor)`: extends rax into rdx, and divides.
    Divide(Sign),
    /// Defines or uses its operands, and makes no code.
    Nothing,
    /// Left by a pass until the next [`super::Function::sweep`].
    Deleted,
    /// `(to, from)`: the allocator's move, spill or reload. It leaves the flags alone.
    Copy,
    /// `(to, from)`: a copy into a short-lived register that an instruction fixes.
    Pin,
    /// `(to, from)`: a copy out of one.
    Unpin,
    /// `(tied, from)`: a vector move that is jumped over unless the condition holds.
    CopyIf(Condition),
    /// Sets up the frame, where that does not happen at the entry.
    Prologue,
    /// Leaves an address in rax, by a call that the linker may rewrite.
    TlsCall(SymbolId),
    /// `(tied bytes)`: grows the frame, and leaves an address aligned to 2 to this power.
    Alloca(u8),
    /// `(callee)`. It is a terminator if it has an unwind edge.
    Call(CallId),
    /// Inline assembly, with all its registers implicit. It is a terminator if it may jump.
    Asm(AsmId),

    Jump,
    /// Takes the first edge if the condition holds.
    Branch(Condition),
    /// `(target)`. With a table, its entries are the block's edges.
    IndirectJump(Option<JumpTableId>),
    Return,
    /// `(callee)`
    TailCall,
    Unreachable,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Inst {
    pub opcode: Opcode,
    pub prefixes: Prefixes,
    /// Instructions with the same key here compute the same results and flags.
    pub twin: Option<NonZeroU32>,
    count: u8,
    operands: [Operand; 4],
    pub address: Address,
    pub immediate: i64,
    implicit: (u32, u32),
    /// The physical registers that it changes, beside its results.
    pub clobbers: u32,
    pub location: Location,
    /// For `variables`: the node that it was selected for, and later the number of its record.
    pub origin: u32,
}

impl Inst {
    #[inline]
    pub fn new(opcode: Opcode, operands: &[Operand]) -> Inst {
        let mut inst = Inst {
            opcode,
            prefixes: Prefixes::NONE,
            twin: None,
            count: 0,
            operands: [Operand::Imm; 4],
            address: Address::NONE,
            immediate: 0,
            implicit: (0, 0),
            clobbers: 0,
            location: Location::NONE,
            origin: 0,
        };
        operands.iter().for_each(|&operand| inst.push(operand));
        inst
    }

    #[inline]
    pub fn native(op: isa::Op, operands: &[Operand]) -> Inst {
        Inst::new(Opcode::Native(op), operands)
    }

    #[inline]
    pub fn push(&mut self, operand: Operand) {
        self.operands[usize::from(self.count)] = operand;
        self.count += 1;
    }

    pub fn with_address(self, address: Address) -> Inst {
        Inst { address, ..self }
    }

    pub fn with_immediate(self, immediate: i64) -> Inst {
        Inst { immediate, ..self }
    }

    #[inline]
    pub fn operands(&self) -> &[Operand] {
        &self.operands[..usize::from(self.count)]
    }

    #[inline]
    pub fn operands_mut(&mut self) -> &mut [Operand] {
        &mut self.operands[..usize::from(self.count)]
    }

    /// Its place in [`super::Function::implicit`].
    pub fn implicit(&self) -> Range<u32> {
        self.implicit.0..self.implicit.1
    }

    pub fn set_implicit(&mut self, range: Range<u32>) {
        self.implicit = (range.start, range.end);
    }

    /// Whether an operand is in memory.
    pub fn has_memory(&self) -> bool {
        self.operands()
            .iter()
            .any(|operand| matches!(operand, Operand::Mem(_) | Operand::Spill(..)))
    }

    /// Each register that the text shows: the operands, then the address.
    #[inline(always)]
    pub fn visit(&mut self, mut f: impl FnMut(&mut Reg, Width, Role)) {
        for operand in self.operands_mut() {
            operand.visit(&mut f);
        }
        self.address.visit(f);
    }

    /// [`Inst::visit`], only to look.
    #[inline(always)]
    pub fn shown(&self, mut f: impl FnMut(Reg, Width, Role)) {
        for &operand in self.operands() {
            { operand }.visit(&mut |reg: &mut Reg, width, role| f(*reg, width, role));
        }
        { self.address }.visit(|reg, width, role| f(*reg, width, role));
    }

    pub fn flags_read(&self) -> isa::Flags {
        match self.opcode {
            Opcode::Native(op) | Opcode::Idiom(op) => op.flags_read(),
            Opcode::Branch(condition) | Opcode::CopyIf(condition) => match condition {
                Condition::Simple(cond) => cond.jump().flags_read(),
                _ => isa::Flags::PF,
            },
            _ => isa::Flags::NONE,
        }
    }

    pub fn writes_flags(&self) -> bool {
        match self.opcode {
            Opcode::Native(op) | Opcode::Idiom(op) => op.writes_flags(),
            Opcode::Divide(_)
            | Opcode::TlsCall(_)
            | Opcode::Alloca(_)
            | Opcode::Call(_)
            | Opcode::Asm(_) => true,
            _ => false,
        }
    }
}
