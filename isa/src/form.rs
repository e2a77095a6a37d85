//! The encodings of a mnemonic, as the encoder, the printer and the assembler need them.

use iced_x86::{Code, Register};

use crate::op::Name;
use crate::{Decorations, Feature, StaticRounding};

/// Kinds of operand, as bits. An operand belongs to every class that describes it: `eax` is in
/// `R32` and `EAX`, and 1 is in every class of immediate.
pub mod class {
    pub const R8: u64 = 1 << 0;
    pub const R16: u64 = 1 << 1;
    pub const R32: u64 = 1 << 2;
    pub const R64: u64 = 1 << 3;
    pub const AL: u64 = 1 << 4;
    pub const AX: u64 = 1 << 5;
    pub const EAX: u64 = 1 << 6;
    pub const RAX: u64 = 1 << 7;
    pub const CL: u64 = 1 << 8;
    pub const DX: u64 = 1 << 9;
    pub const XMM: u64 = 1 << 10;
    pub const YMM: u64 = 1 << 11;
    pub const ST: u64 = 1 << 12;
    pub const ST0: u64 = 1 << 13;
    pub const MM: u64 = 1 << 14;
    pub const MASK: u64 = 1 << 15;
    pub const SEGMENT: u64 = 1 << 16;
    pub const CONTROL: u64 = 1 << 17;
    pub const DEBUG: u64 = 1 << 18;
    pub const MEMORY: u64 = 1 << 19;
    /// Memory with an xmm index.
    pub const GATHER_XMM: u64 = 1 << 20;
    pub const GATHER_YMM: u64 = 1 << 21;
    pub const TARGET: u64 = 1 << 22;
    pub const ONE: u64 = 1 << 23;
    pub const IMM8: u64 = 1 << 24;
    /// A 16-bit value that is the sign extension of its low byte.
    pub const IMM8_TO_16: u64 = 1 << 25;
    pub const IMM8_TO_32: u64 = 1 << 26;
    pub const IMM8_TO_64: u64 = 1 << 27;
    pub const IMM16: u64 = 1 << 28;
    pub const IMM32: u64 = 1 << 29;
    pub const IMM32_TO_64: u64 = 1 << 30;
    pub const IMM64: u64 = 1 << 31;
    pub const ZMM: u64 = 1 << 32;
    pub const GATHER_ZMM: u64 = 1 << 33;
    /// The classes that hold a value whatever it is, given that it fits the operation.
    pub const FULL_IMMEDIATE: u64 = IMM8 | IMM16 | IMM32 | IMM32_TO_64 | IMM64;
}

/// How a written operand is encoded.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Field {
    /// A register or memory, as written.
    Plain,
    /// Likewise, but a 64-bit register stands for its low half.
    Low32,
    Imm8,
    Imm8To16,
    Imm8To32,
    Imm8To64,
    Imm16,
    Imm32,
    Imm32To64,
    Imm64,
    Rel8,
    Rel32,
}

/// What fills one of iced-x86's operands.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Slot {
    Unused,
    /// The written operand with this index.
    Operand(u8, Field),
    Fixed(Register),
    AtRsi,
    AtRdi,
    AtEsRdi,
}

/// What an EVEX form can be decorated with.
#[derive(Clone, Copy, Debug)]
pub struct Evex {
    pub takes_mask: bool,
    pub needs_mask: bool,
    pub can_zero: bool,
    pub can_round: bool,
    /// Whether it takes `{sae}`.
    pub can_suppress: bool,
    /// The element that its memory operand can be a broadcast of, or 0.
    pub broadcast_bytes: u8,
}

impl Evex {
    /// `memory` is the index of the operand that is in memory.
    pub fn allows(self, decorations: Decorations, memory: Option<usize>) -> bool {
        let allows_rounding = match decorations.rounding() {
            None => true,
            Some(StaticRounding::Unchanged) => self.can_suppress && memory.is_none(),
            Some(_) => self.can_round && memory.is_none(),
        };
        let allows_mask = if decorations.is_masked() { self.takes_mask } else { !self.needs_mask };
        allows_rounding
            && allows_mask
            && (!decorations.contains(Decorations::ZEROING) || (self.can_zero && memory != Some(0)))
            && (!decorations.contains(Decorations::BROADCAST)
                || (self.broadcast_bytes != 0 && memory.is_some()))
    }
}

/// One encoding of a mnemonic.
#[derive(Debug)]
pub struct Form {
    pub code: Code,
    /// For a register move, the encoding with source and destination in each other's fields.
    pub store_twin: Option<Code>,
    /// The classes that each written operand may be in.
    pub accepts: [u64; 4],
    pub slots: [Slot; 4],
    pub operand_count: u8,
    /// The bytes that its memory operand accesses, or 0 if assembly does not say.
    pub memory_bytes: u8,
    /// Whether an 8-bit immediate is printed with a sign.
    pub signed: bool,
    /// Whether assembly must say `{vex}` to get this encoding.
    pub marks_vex: bool,
    /// Whether it has a two-byte VEX prefix when its r/m operand uses only the low eight registers.
    pub has_short_vex: bool,
    /// The operand whose register may be replaced by memory, and that register's class.
    pub(crate) fold: Option<(u8, u64)>,
    pub(crate) att: Name,
    pub(crate) att_with_memory: Name,
    pub(crate) intel: Name,
    /// The feature beyond x86-64-v3 that it needs.
    pub feature: Option<Feature>,
    /// Only an EVEX form reaches zmm registers, and vector registers 16 to 31.
    pub evex: Option<Evex>,
}

impl Form {
    /// Whether it takes operands of these classes.
    #[inline]
    pub fn takes(&self, classes: &[u64]) -> bool {
        usize::from(self.operand_count) == classes.len()
            && classes.iter().zip(&self.accepts).all(|(given, accepted)| given & accepted != 0)
    }

    /// The AT&T name with its suffix, which may depend on whether an operand is memory.
    pub fn att_name(&self, has_memory: bool) -> &'static str {
        if has_memory { self.att_with_memory } else { self.att }.text()
    }

    /// The instruction's own name, which an `also` row makes differ from its [`crate::Op`]'s.
    pub fn intel_name(&self) -> &'static str {
        self.intel.text()
    }

    /// How the written operand `index` is encoded.
    pub fn field(&self, index: usize) -> Field {
        let field = |slot: &Slot| match *slot {
            Slot::Operand(written, field) if usize::from(written) == index => Some(field),
            _ => None,
        };
        self.slots.iter().find_map(field).unwrap_or(Field::Plain)
    }
}
