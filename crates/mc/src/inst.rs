//! An instruction with all its operands chosen, and the choice of its shortest form.

use std::ops::BitOr;

use faro_isa::form::{Form, class};
use faro_isa::{self as isa, Decorations, Op};

use crate::{Error, Reference, RegKind, RegName, Reloc, Symbol};

/// A memory operand: `segment:[base + index * scale + symbol + displacement]`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Mem {
    /// A general register, or [`RegName::RIP`].
    pub base: Option<RegName>,
    /// A general register, or a vector register for a gather.
    pub index: Option<RegName>,
    pub scale: u8,
    pub displacement: i32,
    pub symbol: Option<Symbol>,
    pub reloc: Reloc,
    pub segment: Option<RegName>,
    /// The bytes accessed, which must be exactly the form's. Zero where the other operands settle it.
    pub bytes: u8,
}

impl Mem {
    /// The address with no parts, to start from.
    pub const ZERO: Mem = Mem {
        base: None,
        index: None,
        scale: 1,
        displacement: 0,
        symbol: None,
        reloc: Reloc::None,
        segment: None,
        bytes: 0,
    };

    pub const fn at(base: RegName, displacement: i32) -> Mem {
        Mem { base: Some(base), displacement, ..Mem::ZERO }
    }

    /// `symbol@reloc(%rip)`.
    pub fn rip(symbol: impl Into<Symbol>, reloc: Reloc) -> Mem {
        Mem { symbol: Some(symbol.into()), reloc, ..Mem::at(RegName::RIP, 0) }
    }

    pub const fn indexed(self, index: RegName, scale: u8) -> Mem {
        Mem { index: Some(index), scale, ..self }
    }

    pub const fn sized(self, bytes: u8) -> Mem {
        Mem { bytes, ..self }
    }

    /// The symbol and the displacement together.
    pub fn reference(&self) -> Option<Reference> {
        Some(Reference {
            symbol: self.symbol?,
            reloc: self.reloc,
            addend: self.displacement.into(),
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Operand {
    Reg(RegName),
    Mem(Mem),
    /// Signed or unsigned at the operation's width: -1 and 255 are the same byte.
    Imm(i64),
    /// A symbol's value as an immediate: 64 bits for [`isa::MOVABS`], otherwise at most 32.
    Symbol(Reference),
    /// Where a direct jump or call goes.
    Target(Reference),
}

impl Operand {
    /// A direct jump's or call's operand.
    pub fn target(to: impl Into<Reference>) -> Operand {
        Operand::Target(to.into())
    }

    /// The symbol that it refers to.
    pub fn reference(&self) -> Option<Reference> {
        match self {
            Operand::Mem(mem) => mem.reference(),
            Operand::Symbol(reference) | Operand::Target(reference) => Some(*reference),
            Operand::Reg(_) | Operand::Imm(_) => None,
        }
    }

    #[inline]
    fn needs_evex(&self) -> bool {
        match self {
            Operand::Reg(reg) | Operand::Mem(Mem { index: Some(reg), .. }) => reg.needs_evex(),
            _ => false,
        }
    }

    /// The classes of operand that it is in.
    #[inline]
    pub fn class(&self) -> u64 {
        match self {
            Operand::Reg(reg) => reg.class(),
            Operand::Mem(mem) => match mem.index.map(|index| index.kind) {
                Some(RegKind::Xmm) => class::GATHER_XMM,
                Some(RegKind::Ymm) => class::GATHER_YMM,
                Some(RegKind::Zmm) => class::GATHER_ZMM,
                _ => class::MEMORY,
            },
            Operand::Imm(value) => immediate_class(*value),
            Operand::Symbol(_) => class::FULL_IMMEDIATE,
            Operand::Target(_) => class::TARGET,
        }
    }
}

#[inline]
fn immediate_class(value: i64) -> u64 {
    let within = |low: i64, high: i64, class| {
        if (low..=high).contains(&value) { class } else { 0 }
    };
    class::IMM64
        | within(1, 1, class::ONE)
        | within(-0x80, 0x7f, class::IMM8_TO_16 | class::IMM8_TO_32 | class::IMM8_TO_64)
        | within(-0x80, 0xff, class::IMM8)
        | within(0xff80, 0xffff, class::IMM8_TO_16)
        | within(-0x8000, 0xffff, class::IMM16)
        | within(0xffff_ff80, 0xffff_ffff, class::IMM8_TO_32)
        | within(-0x8000_0000, 0xffff_ffff, class::IMM32)
        | within(-0x8000_0000, 0x7fff_ffff, class::IMM32_TO_64)
}

impl From<RegName> for Operand {
    fn from(reg: RegName) -> Self {
        Operand::Reg(reg)
    }
}

impl From<Mem> for Operand {
    fn from(mem: Mem) -> Self {
        Operand::Mem(mem)
    }
}

impl From<i64> for Operand {
    fn from(value: i64) -> Self {
        Operand::Imm(value)
    }
}

/// A set of instruction prefixes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Prefixes(u8);

impl Prefixes {
    pub const NONE: Prefixes = Prefixes(0);
    pub const LOCK: Prefixes = Prefixes(1);
    pub const REP: Prefixes = Prefixes(2);
    pub const REPNE: Prefixes = Prefixes(4);
    pub const NOTRACK: Prefixes = Prefixes(8);

    pub fn contains(self, other: Prefixes) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for Prefixes {
    type Output = Prefixes;

    fn bitor(self, other: Prefixes) -> Prefixes {
        Prefixes(self.0 | other.0)
    }
}

/// An instruction, with its operands in Intel order.
///
/// The operands are those that Intel syntax writes: `shl` takes [`RegName::CL`], `div` only its divisor,
/// `faddp` both `st(i)` and `st(0)`, `fxch` only `st(i)`, and string instructions none.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Inst {
    pub op: Op,
    pub prefixes: Prefixes,
    /// With a broadcast, [`Mem::bytes`] is still that of the whole vector.
    pub decorations: Decorations,
    /// The number of the mask register, if the decorations say that there is one.
    pub mask: u8,
    count: u8,
    operands: [Operand; Inst::MAX_OPERANDS],
}

impl Inst {
    pub const MAX_OPERANDS: usize = 4;

    #[inline]
    pub fn new(op: Op, operands: &[Operand]) -> Inst {
        let mut inst = Inst {
            op,
            prefixes: Prefixes::NONE,
            decorations: Decorations::NONE,
            mask: 0,
            count: 0,
            operands: [Operand::Imm(0); 4],
        };
        operands.iter().for_each(|&operand| inst.push(operand));
        inst
    }

    #[inline]
    pub fn push(&mut self, operand: impl Into<Operand>) {
        self.operands[usize::from(self.count)] = operand.into();
        self.count += 1;
    }

    pub fn prefixed(self, prefixes: Prefixes) -> Inst {
        Inst { prefixes: self.prefixes | prefixes, ..self }
    }

    #[inline]
    pub fn operands(&self) -> &[Operand] {
        &self.operands[..usize::from(self.count)]
    }

    #[inline]
    pub fn operands_mut(&mut self) -> &mut [Operand] {
        &mut self.operands[..usize::from(self.count)]
    }

    #[inline]
    pub fn memory(&self) -> Option<&Mem> {
        self.operands()
            .iter()
            .find_map(|operand| if let Operand::Mem(mem) = operand { Some(mem) } else { None })
    }

    /// Whether AT&T syntax may need a suffix for its memory. A broadcast states the size itself.
    pub fn shows_memory_size(&self) -> bool {
        self.memory().is_some() && !self.decorations.contains(Decorations::BROADCAST)
    }

    /// Saves a byte where it can: `lea (%rsp)` becomes a `mov`, and a packed operation that commutes
    /// may exchange its sources for a shorter prefix.
    #[inline]
    pub fn shorten(&mut self) {
        if let (isa::LEA, &[Operand::Reg(to), Operand::Mem(from)]) = (self.op, self.operands())
            && to.kind == RegKind::Gpr64
            && from.sized(0) == Mem::at(RegName::RSP, 0)
        {
            (self.op, self.operands[1]) = (isa::MOV, RegName::RSP.into());
        } else if let [_, Operand::Reg(first), Operand::Reg(second)] = *self.operands()
            && first.number < 8
            && second.number >= 8
            && second.number < 16
            && first.kind != RegKind::Zmm
            && self.decorations.is_empty()
            && self.op.commutes()
            && self.op.forms()[0].has_short_vex
            && self.op.forms()[0].memory_bytes >= 16
        {
            self.operands.swap(1, 2);
        }
    }

    /// The forms that take these operands, shortest first.
    #[inline]
    pub fn forms(&self) -> impl Iterator<Item = &'static Form> + use<> {
        let (mut classes, mut bytes, mut memory) = ([0; Inst::MAX_OPERANDS], 0, None);
        let decorations = self.decorations;
        let mut needs_evex = !decorations.is_empty();
        for (index, operand) in self.operands().iter().enumerate() {
            classes[index] = operand.class();
            needs_evex |= operand.needs_evex();
            if let Operand::Mem(mem) = operand {
                (bytes, memory) = (mem.bytes, Some(index));
            }
        }
        // The short form of `xchg eax, eax` is `nop`, which does not clear the high half.
        if self.op == isa::XCHG && classes[0] & classes[1] & class::EAX != 0 {
            classes = [class::R32; 4];
        }
        let count = usize::from(self.count);
        self.op.forms().iter().filter(move |form| {
            form.takes(&classes[..count])
                && form.evex.map_or(!needs_evex, |evex| evex.allows(decorations, memory))
                && (bytes == form.memory_bytes || bytes == 0 || form.memory_bytes == 0)
        })
    }

    /// The shortest form. For a jump, that is the one with the shortest reach.
    #[inline]
    pub fn form(&self) -> Result<&'static Form, Error> {
        let mut forms = self.forms();
        let form = forms.next().ok_or_else(|| self.error("has no form with these operands"))?;
        if form.memory_bytes != 0
            && self.memory().is_some_and(|mem| mem.bytes == 0)
            && forms.any(|other| other.memory_bytes != form.memory_bytes)
        {
            return Err(self.error("needs the size of its memory operand"));
        }
        Ok(form)
    }

    #[cold]
    pub(crate) fn error(&self, problem: &str) -> Error {
        let describe = |operand: &Operand| match operand {
            Operand::Reg(reg) => reg.name().to_owned(),
            Operand::Mem(Mem { bytes: 0, .. }) => "memory".to_owned(),
            Operand::Mem(mem) => format!("{}-byte memory", mem.bytes),
            Operand::Imm(value) => value.to_string(),
            Operand::Symbol(_) => "symbol".to_owned(),
            Operand::Target(_) => "label".to_owned(),
        };
        let operands: Vec<_> = self.operands().iter().map(describe).collect();
        let text = format!("{} {} {:?}", self.op, operands.join(", "), self.decorations);
        Error::new(format!("`{}` {problem}", text.trim_end()))
    }
}
