//! The encodings of a mnemonic, as the encoder, the printer and the assembler need them.

use iced_x86::{Code, Register};

use crate::op::Name;

/// Kinds of operand, as bits. An operand belongs to every class that describes it: `eax` is in
/// `R32` and `EAX`, and 1 is in every class of immediate.
pub mod class {
    pub const R8: u32 = 1 << 0;
    pub const R16: u32 = 1 << 1;
    pub const R32: u32 = 1 << 2;
    pub const R64: u32 = 1 << 3;
    pub const AL: u32 = 1 << 4;
    pub const AX: u32 = 1 << 5;
    pub const EAX: u32 = 1 << 6;
    pub const RAX: u32 = 1 << 7;
    pub const CL: u32 = 1 << 8;
    pub const DX: u32 = 1 << 9;
    pub const XMM: u32 = 1 << 10;
    pub const YMM: u32 = 1 << 11;
    pub const ST: u32 = 1 << 12;
    pub const ST0: u32 = 1 << 13;
    pub const MM: u32 = 1 << 14;
    pub const MASK: u32 = 1 << 15;
    pub const SEGMENT: u32 = 1 << 16;
    pub const CONTROL: u32 = 1 << 17;
    pub const DEBUG: u32 = 1 << 18;
    pub const MEMORY: u32 = 1 << 19;
    /// Memory with an xmm index.
    pub const GATHER_XMM: u32 = 1 << 20;
    pub const GATHER_YMM: u32 = 1 << 21;
    pub const TARGET: u32 = 1 << 22;
    pub const ONE: u32 = 1 << 23;
    pub const IMM8: u32 = 1 << 24;
    /// A 16-bit value that is the sign extension of its low byte.
    pub const IMM8_TO_16: u32 = 1 << 25;
    pub const IMM8_TO_32: u32 = 1 << 26;
    pub const IMM8_TO_64: u32 = 1 << 27;
    pub const IMM16: u32 = 1 << 28;
    pub const IMM32: u32 = 1 << 29;
    pub const IMM32_TO_64: u32 = 1 << 30;
    pub const IMM64: u32 = 1 << 31;
    /// The classes that hold a value whatever it is, given that it fits the operation.
    pub const FULL_IMMEDIATE: u32 = IMM8 | IMM16 | IMM32 | IMM32_TO_64 | IMM64;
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

/// One encoding of a mnemonic.
#[derive(Debug)]
pub struct Form {
    pub code: Code,
    /// For a register move, the encoding with source and destination in each other's fields.
    pub store_twin: Option<Code>,
    /// The classes that each written operand may be in.
    pub accepts: [u32; 4],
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
    pub(crate) fold: Option<(u8, u32)>,
    pub(crate) att: Name,
    pub(crate) att_with_memory: Name,
    pub(crate) feature: Name,
}

impl Form {
    /// Whether it takes operands of these classes.
    #[inline]
    pub fn takes(&self, classes: &[u32]) -> bool {
        usize::from(self.operand_count) == classes.len()
            && classes.iter().zip(&self.accepts).all(|(given, accepted)| given & accepted != 0)
    }

    /// The AT&T name with its suffix, which may depend on whether an operand is memory.
    pub fn att_name(&self, has_memory: bool) -> &'static str {
        if has_memory { self.att_with_memory } else { self.att }.text()
    }

    /// LLVM's name of the feature beyond x86-64-v3 that it needs.
    pub fn feature(&self) -> Option<&'static str> {
        Some(self.feature.text()).filter(|name| !name.is_empty())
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
