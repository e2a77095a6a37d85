//! Fields whose values depend on symbols, and their ELF relocation types.

use object::elf::{self, RelocationType};

use crate::{Reloc, Symbol};

/// What an address is counted from.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum Base {
    /// In a module, always `Symbol::Global`, with an index into the module's own longer table.
    Symbol(Symbol),
    /// In a fragment, the start of its piece of a section.
    Section(u32),
}

/// `plus - minus + addend`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct Expr {
    pub plus: Base,
    pub minus: Option<Base>,
    pub addend: i64,
}

impl Expr {
    pub fn new(plus: Symbol, minus: Option<Symbol>, addend: i64) -> Expr {
        Expr { plus: Base::Symbol(plus), minus: minus.map(Base::Symbol), addend }
    }

    pub fn in_section(section: u32, offset: u64) -> Expr {
        Expr { plus: Base::Section(section), minus: None, addend: offset as i64 }
    }

    /// Replaces each base by another and an offset from it.
    #[inline]
    pub fn rebase<E>(
        &mut self,
        mut new: impl FnMut(Base) -> Result<(Base, u64), E>,
    ) -> Result<(), E> {
        let (plus, offset) = new(self.plus)?;
        (self.plus, self.addend) = (plus, self.addend.wrapping_add_unsigned(offset));
        if let Some(minus) = self.minus {
            let (minus, offset) = new(minus)?;
            (self.minus, self.addend) = (Some(minus), self.addend.wrapping_sub_unsigned(offset));
        }
        Ok(())
    }
}

/// How the processor reads a field.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Usage {
    Absolute,
    /// Sign-extended to 64 bits.
    Signed,
    Relative,
    Branch,
    /// Relative, in an instruction that the linker may rewrite to bypass the GOT.
    GotLoad {
        has_rex: bool,
    },
}

impl Usage {
    pub fn is_relative(self) -> bool {
        !matches!(self, Usage::Absolute | Usage::Signed)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Fixup {
    pub offset: u64,
    pub value: Expr,
    pub size: u8,
    pub usage: Usage,
    pub reloc: Reloc,
}

impl Fixup {
    pub fn relocation_type(&self) -> Option<RelocationType> {
        Some(match (self.reloc, self.usage.is_relative(), self.size) {
            (Reloc::None, _, 4) if self.usage == Usage::Branch => elf::R_X86_64_PLT32,
            (Reloc::None, _, 4) if self.usage == Usage::Signed => elf::R_X86_64_32S,
            (Reloc::None, false, 8) => elf::R_X86_64_64,
            (Reloc::None, false, 4) => elf::R_X86_64_32,
            (Reloc::None, false, 2) => elf::R_X86_64_16,
            (Reloc::None, false, 1) => elf::R_X86_64_8,
            (Reloc::None, true, 8) => elf::R_X86_64_PC64,
            (Reloc::None, true, 4) => elf::R_X86_64_PC32,
            (Reloc::None, true, 2) => elf::R_X86_64_PC16,
            (Reloc::None, true, 1) => elf::R_X86_64_PC8,
            (Reloc::Plt, _, 4) => elf::R_X86_64_PLT32,
            (Reloc::GotPcRel, _, 4) => match self.usage {
                Usage::GotLoad { has_rex: true } => elf::R_X86_64_REX_GOTPCRELX,
                Usage::GotLoad { has_rex: false } => elf::R_X86_64_GOTPCRELX,
                _ => elf::R_X86_64_GOTPCREL,
            },
            (Reloc::GotPcRel, _, 8) => elf::R_X86_64_GOTPCREL64,
            (Reloc::Got, false, 4) => elf::R_X86_64_GOT32,
            (Reloc::Got, false, 8) => elf::R_X86_64_GOT64,
            (Reloc::GotOff, false, 8) => elf::R_X86_64_GOTOFF64,
            (Reloc::TlsGd, true, 4) => elf::R_X86_64_TLSGD,
            (Reloc::TlsLd, true, 4) => elf::R_X86_64_TLSLD,
            (Reloc::TlsDesc, true, 4) => elf::R_X86_64_GOTPC32_TLSDESC,
            (Reloc::TlsCall, false, 0) => elf::R_X86_64_TLSDESC_CALL,
            (Reloc::GotTpOff, true, 4) => elf::R_X86_64_GOTTPOFF,
            (Reloc::DtpOff, false, 4) => elf::R_X86_64_DTPOFF32,
            (Reloc::DtpOff, false, 8) => elf::R_X86_64_DTPOFF64,
            (Reloc::TpOff, false, 4) => elf::R_X86_64_TPOFF32,
            (Reloc::TpOff, false, 8) => elf::R_X86_64_TPOFF64,
            _ => return None,
        })
    }

    pub fn is_thread_local(&self) -> bool {
        matches!(
            self.reloc,
            Reloc::TlsGd
                | Reloc::TlsLd
                | Reloc::TlsDesc
                | Reloc::TlsCall
                | Reloc::GotTpOff
                | Reloc::DtpOff
                | Reloc::TpOff
        )
    }

    pub fn holds(&self, value: i64) -> bool {
        let high = value >> (8 * self.size - 1);
        matches!(high, 0 | -1) || high == 1 && self.usage == Usage::Absolute
    }
}
