//! Questions about an instruction whose registers are not chosen yet.

use crate::form::{Form, class};
use crate::{Op, RegClass};

/// The size of a register or an operation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Width {
    B8,
    B16,
    B32,
    B64,
    B128,
    B256,
    B512,
}

impl Width {
    pub const fn bytes(self) -> u32 {
        1 << self as u32
    }

    pub const fn bits(self) -> u32 {
        8 * self.bytes()
    }

    /// The width of exactly `bytes` bytes.
    pub const fn from_bytes(bytes: u32) -> Option<Width> {
        Some(match bytes {
            1 => Width::B8,
            2 => Width::B16,
            4 => Width::B32,
            8 => Width::B64,
            16 => Width::B128,
            32 => Width::B256,
            64 => Width::B512,
            _ => return None,
        })
    }
}

/// A kind of operand.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Shape {
    /// A general register. An 8-bit one also stands for the `cl` of a shift.
    Gpr(Width),
    /// A zmm or ymm register at its width, and an xmm register at any smaller one.
    Vector(Width),
    Mask,
    /// Memory of any size, with any kind of index.
    Memory,
    /// An immediate, whose range the caller checks.
    Imm,
}

impl Shape {
    #[inline]
    pub fn register(class: RegClass, width: Width) -> Shape {
        match class {
            RegClass::Gpr => Shape::Gpr(width),
            RegClass::Vector => Shape::Vector(width),
            RegClass::Mask => Shape::Mask,
        }
    }

    #[inline]
    fn class(self) -> u64 {
        match self {
            Shape::Gpr(Width::B8) => class::R8 | class::CL,
            Shape::Gpr(Width::B16) => class::R16,
            Shape::Gpr(Width::B32) => class::R32,
            Shape::Gpr(Width::B64) => class::R64,
            Shape::Gpr(_) => 0,
            Shape::Mask => class::MASK,
            Shape::Vector(Width::B512) => class::ZMM,
            Shape::Vector(Width::B256) => class::YMM,
            Shape::Vector(_) => class::XMM,
            Shape::Memory => {
                class::MEMORY | class::GATHER_XMM | class::GATHER_YMM | class::GATHER_ZMM
            }
            Shape::Imm => class::FULL_IMMEDIATE,
        }
    }
}

/// The operands of an instruction that may be memory, one at a time.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct MemoryOperands([u8; 4]);

impl MemoryOperands {
    /// The bytes accessed if operand `index` is memory; `None` if it must be a register.
    #[inline]
    pub fn bytes(self, index: usize) -> Option<u8> {
        self.0.get(index).copied().filter(|&bytes| bytes != 0)
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }
}

impl Op {
    /// Whether it takes these operands.
    pub fn has_form(self, shapes: &[Shape]) -> bool {
        self.form_of(shapes).is_some()
    }

    /// A form that takes these operands.
    pub fn form_of(self, shapes: &[Shape]) -> Option<&'static Form> {
        let classes = classes(shapes);
        self.forms().iter().find(|form| form.takes(&classes[..shapes.len()]))
    }

    /// The EVEX form that takes these operands.
    pub fn evex_form_of(self, shapes: &[Shape]) -> Option<&'static Form> {
        let classes = classes(shapes);
        self.forms().iter().find(|form| form.evex.is_some() && form.takes(&classes[..shapes.len()]))
    }

    /// Which of these registers may be replaced by unaligned memory with the same effect.
    ///
    /// The memory stands for the register's low bytes. A destination is written only that far:
    /// `vpextrb` stores one byte where it would have zero-extended into a register.
    pub fn memory_operands(self, shapes: &[Shape]) -> MemoryOperands {
        let classes = classes(shapes);
        let mut found = MemoryOperands::default();
        let mut has_older_form = false;
        for form in self.forms() {
            // EVEX forms come last. Folding must not make an instruction need one.
            if form.evex.is_none() {
                has_older_form |= form.takes(&classes[..shapes.len()]);
            } else if has_older_form {
                break;
            }
            let Some((index, register)) = form.fold else {
                continue;
            };
            let index = usize::from(index);
            if classes[index] & register != 0 {
                let mut others = classes;
                others[index] = u64::MAX;
                if form.takes(&others[..shapes.len()]) {
                    found.0[index] = form.memory_bytes;
                }
            }
        }
        found
    }
}

#[inline]
fn classes(shapes: &[Shape]) -> [u64; 4] {
    std::array::from_fn(|index| shapes.get(index).map_or(0, |shape| shape.class()))
}

#[cfg(test)]
mod tests {
    use super::Shape::{Gpr, Imm, Vector};
    use super::Width::*;
    use crate as isa;

    #[test]
    fn memory_operands_have_their_exact_size() {
        let (x, y) = (Vector(B128), Vector(B256));
        let cases: [(isa::Op, &[isa::Shape], [u8; 4]); 14] = [
            (isa::ADD, &[Gpr(B32), Gpr(B32)], [4, 4, 0, 0]),
            (isa::SHL, &[Gpr(B64), Gpr(B8)], [8, 0, 0, 0]),
            (isa::MOVZX, &[Gpr(B32), Gpr(B8)], [0, 1, 0, 0]),
            (isa::TEST, &[Gpr(B16), Gpr(B16)], [2, 2, 0, 0]),
            (isa::BT, &[Gpr(B32), Gpr(B32)], [0; 4]),
            (isa::BT, &[Gpr(B32), Imm], [4, 0, 0, 0]),
            (isa::VADDSD, &[x, x, x], [0, 0, 8, 0]),
            (isa::VANDPD, &[x, x, x], [0, 0, 16, 0]),
            (isa::VPMOVZXBD, &[y, x], [0, 8, 0, 0]),
            (isa::VBROADCASTSS, &[y, x], [0, 4, 0, 0]),
            (isa::VMOVQ, &[x, Gpr(B64)], [0, 8, 0, 0]),
            (isa::VPSLLD, &[y, y, Imm], [0; 4]),
            (isa::VPSLLD, &[Vector(B512), Vector(B512), Imm], [0, 64, 0, 0]),
            (isa::SHA256MSG1, &[x, x], [0; 4]),
        ];
        for (op, shapes, bytes) in cases {
            assert!(op.has_form(shapes), "{op}");
            assert_eq!(op.memory_operands(shapes).0, bytes, "{op}");
        }
    }

    #[test]
    fn flags_and_features_come_from_iced() {
        assert!(isa::ADC.reads_flags() && isa::SHL.writes_flags() && isa::XOR.writes_flags());
        assert!(!isa::LEA.writes_flags() && !isa::SHLX.writes_flags() && !isa::MOVSD.reads_flags());
        assert!(!isa::INC.flags_written().intersects(isa::Flags::CF));
        assert_eq!(isa::Cond::P.jump().flags_read(), isa::Flags::PF);
        assert_eq!(
            (isa::VPADDD.feature(), isa::VAESENC.feature()),
            (None, Some(isa::Feature::AES))
        );
        assert!(!isa::ANDN.has_form(&[Gpr(B16); 3]));
    }
}
