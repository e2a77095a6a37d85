//! Registers, as assembly names them.

use std::sync::LazyLock;

use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;
use std::fmt;

use faro_isa::form::class;
use faro_isa::{RegClass, Width};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum RegKind {
    Gpr8,
    Gpr16,
    Gpr32,
    Gpr64,
    /// `ah`, `ch`, `dh` and `bh`, numbered like the registers that they are part of.
    HighByte,
    Xmm,
    Ymm,
    Zmm,
    St,
    Mm,
    Mask,
    Segment,
    Control,
    Debug,
    Rip,
}

/// A register at one width, numbered as in the encodings: rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8...
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RegName {
    pub kind: RegKind,
    pub number: u8,
}

macro_rules! register_constants {
    ($($kind:ident: $($name:ident = $number:literal),+;)+) => {
        $($(pub const $name: RegName = RegName { kind: RegKind::$kind, number: $number };)+)+
    };
}

/// The names of each kind's registers, in the order of [`RegKind`].
#[rustfmt::skip]
const NAMES: [(RegKind, &[&str]); 15] = [
    (RegKind::Gpr8, &["al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil", "r8b", "r9b", "r10b", "r11b", "r12b", "r13b", "r14b", "r15b"]),
    (RegKind::Gpr16, &["ax", "cx", "dx", "bx", "sp", "bp", "si", "di", "r8w", "r9w", "r10w", "r11w", "r12w", "r13w", "r14w", "r15w"]),
    (RegKind::Gpr32, &["eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi", "r8d", "r9d", "r10d", "r11d", "r12d", "r13d", "r14d", "r15d"]),
    (RegKind::Gpr64, &["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"]),
    (RegKind::HighByte, &["ah", "ch", "dh", "bh"]),
    (RegKind::Xmm, &["xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23", "xmm24", "xmm25", "xmm26", "xmm27", "xmm28", "xmm29", "xmm30", "xmm31"]),
    (RegKind::Ymm, &["ymm0", "ymm1", "ymm2", "ymm3", "ymm4", "ymm5", "ymm6", "ymm7", "ymm8", "ymm9", "ymm10", "ymm11", "ymm12", "ymm13", "ymm14", "ymm15", "ymm16", "ymm17", "ymm18", "ymm19", "ymm20", "ymm21", "ymm22", "ymm23", "ymm24", "ymm25", "ymm26", "ymm27", "ymm28", "ymm29", "ymm30", "ymm31"]),
    (RegKind::Zmm, &["zmm0", "zmm1", "zmm2", "zmm3", "zmm4", "zmm5", "zmm6", "zmm7", "zmm8", "zmm9", "zmm10", "zmm11", "zmm12", "zmm13", "zmm14", "zmm15", "zmm16", "zmm17", "zmm18", "zmm19", "zmm20", "zmm21", "zmm22", "zmm23", "zmm24", "zmm25", "zmm26", "zmm27", "zmm28", "zmm29", "zmm30", "zmm31"]),
    (RegKind::St, &["st(0)", "st(1)", "st(2)", "st(3)", "st(4)", "st(5)", "st(6)", "st(7)"]),
    (RegKind::Mm, &["mm0", "mm1", "mm2", "mm3", "mm4", "mm5", "mm6", "mm7"]),
    (RegKind::Mask, &["k0", "k1", "k2", "k3", "k4", "k5", "k6", "k7"]),
    (RegKind::Segment, &["es", "cs", "ss", "ds", "fs", "gs"]),
    (RegKind::Control, &["cr0", "cr1", "cr2", "cr3", "cr4", "cr5", "cr6", "cr7", "cr8"]),
    (RegKind::Debug, &["dr0", "dr1", "dr2", "dr3", "dr4", "dr5", "dr6", "dr7"]),
    (RegKind::Rip, &["rip"]),
];

/// The [`RegName::index`] of each kind's first register, and then the number of all.
const FIRST_INDICES: [u8; NAMES.len() + 1] = {
    let (mut firsts, mut kind) = ([0; NAMES.len() + 1], 0);
    while kind < NAMES.len() {
        firsts[kind + 1] = firsts[kind] + NAMES[kind].1.len() as u8;
        kind += 1;
    }
    firsts
};

/// DWARF's number for each general register.
const DWARF_GPRS: [u8; 16] = [0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15];

impl RegName {
    register_constants! {
        Gpr64: RAX = 0, RCX = 1, RDX = 2, RBX = 3, RSP = 4, RBP = 5, RSI = 6, RDI = 7;
        Gpr64: R8 = 8, R9 = 9, R10 = 10, R11 = 11, R12 = 12, R13 = 13, R14 = 14, R15 = 15;
        Gpr32: EAX = 0, ECX = 1, EDX = 2;
        Gpr16: AX = 0, DX = 2;
        Gpr8: AL = 0, CL = 1;
        HighByte: AH = 0;
        St: ST0 = 0, ST1 = 1;
        Segment: FS = 4, GS = 5;
        Rip: RIP = 0;
    }

    pub(crate) const COUNT: u8 = FIRST_INDICES[NAMES.len()];

    /// A number below [`RegName::COUNT`] that no other name has.
    #[inline]
    pub(crate) fn index(self) -> u8 {
        FIRST_INDICES[self.kind as usize] + self.number
    }

    /// Whether only an EVEX form can name it.
    #[inline]
    pub fn needs_evex(self) -> bool {
        self.number >= 16 || self.kind == RegKind::Zmm
    }

    /// A general register. Widths above 64 bits give the whole register.
    #[inline]
    pub const fn gpr(number: u8, width: Width) -> RegName {
        let kind = match width {
            Width::B8 => RegKind::Gpr8,
            Width::B16 => RegKind::Gpr16,
            Width::B32 => RegKind::Gpr32,
            _ => RegKind::Gpr64,
        };
        RegName { kind, number }
    }

    /// A zmm or ymm register at its width, and an xmm register at any smaller one.
    #[inline]
    pub const fn vector(number: u8, width: Width) -> RegName {
        let kind = match width {
            Width::B512 => RegKind::Zmm,
            Width::B256 => RegKind::Ymm,
            _ => RegKind::Xmm,
        };
        RegName { kind, number }
    }

    /// A part of a register that holds values.
    #[inline]
    pub const fn of(whole: faro_isa::Reg, width: Width) -> RegName {
        match whole.class() {
            RegClass::Gpr => RegName::gpr(whole.number(), width),
            RegClass::Vector => RegName::vector(whole.number(), width),
            RegClass::Mask => RegName { kind: RegKind::Mask, number: whole.number() },
        }
    }

    /// The register that it is a part of, if that is one that holds values.
    pub fn whole(self) -> Option<faro_isa::Reg> {
        let class = match self.kind {
            _ if self.is_gpr() => RegClass::Gpr,
            _ if self.is_vector() => RegClass::Vector,
            RegKind::Mask => RegClass::Mask,
            _ => return None,
        };
        Some(faro_isa::Reg::new(class, self.number))
    }

    pub const fn st(number: u8) -> RegName {
        RegName { kind: RegKind::St, number }
    }

    pub const fn is_gpr(self) -> bool {
        self.kind as u8 <= RegKind::HighByte as u8
    }

    pub const fn is_vector(self) -> bool {
        matches!(self.kind, RegKind::Xmm | RegKind::Ymm | RegKind::Zmm)
    }

    /// The same general or vector register at another width.
    pub const fn resized(self, width: Width) -> RegName {
        if self.is_vector() {
            RegName::vector(self.number, width)
        } else {
            RegName::gpr(self.number, width)
        }
    }

    /// Every register.
    pub fn all() -> impl Iterator<Item = RegName> {
        NAMES.iter().flat_map(|&(kind, names)| {
            (0..names.len() as u8).map(move |number| RegName { kind, number })
        })
    }

    /// The name, without a `%`.
    pub fn name(self) -> &'static str {
        NAMES[self.kind as usize].1[usize::from(self.number)]
    }

    /// Looks up a name without a `%`, in either case.
    pub fn from_name(name: &[u8]) -> Option<RegName> {
        static BY_NAME: LazyLock<HashMap<&[u8], RegName, FxBuildHasher>> = LazyLock::new(|| {
            let of_kind = |&(kind, names): &(RegKind, &'static [&str])| {
                (0..)
                    .zip(names)
                    .map(move |(number, name)| (name.as_bytes(), RegName { kind, number }))
            };
            NAMES.iter().flat_map(of_kind).collect()
        });
        BY_NAME.get(&name.to_ascii_lowercase()[..]).copied()
    }

    /// Its number in unwind tables and debug information.
    pub fn dwarf_number(self) -> u8 {
        match self.kind {
            RegKind::Rip => 16,
            _ if self.is_vector() && self.number >= 16 => 67 + self.number - 16,
            _ if self.is_vector() => 17 + self.number,
            RegKind::St => 33 + self.number,
            RegKind::Mm => 41 + self.number,
            RegKind::Segment => 50 + self.number,
            RegKind::Mask => 118 + self.number,
            _ => DWARF_GPRS[usize::from(self.number)],
        }
    }

    /// The operand classes that it is in.
    #[inline]
    pub(crate) fn class(self) -> u64 {
        let only = |number, class| if self.number == number { class } else { 0 };
        match self.kind {
            RegKind::Gpr8 => class::R8 | only(0, class::AL) | only(1, class::CL),
            RegKind::Gpr16 => class::R16 | only(0, class::AX) | only(2, class::DX),
            RegKind::Gpr32 => class::R32 | only(0, class::EAX),
            RegKind::Gpr64 => class::R64 | only(0, class::RAX),
            RegKind::HighByte => class::R8,
            RegKind::Xmm => class::XMM,
            RegKind::Ymm => class::YMM,
            RegKind::Zmm => class::ZMM,
            RegKind::St => class::ST | only(0, class::ST0),
            RegKind::Mm => class::MM,
            RegKind::Mask => class::MASK,
            RegKind::Segment => class::SEGMENT,
            RegKind::Control => class::CONTROL,
            RegKind::Debug => class::DEBUG,
            RegKind::Rip => 0,
        }
    }
}

impl fmt::Debug for RegName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
