//! Constants and flags as text.

use std::fmt::{self, Display};

use super::{Speller, list, quoted, word};
use crate::{Const, Constant, Flags, GlobalId, Op, Type, TypeKind};

/// Each flag after a blank.
pub(super) fn flags(flags: Flags, is_gep: bool) -> impl Display {
    const WORDS: [&str; 13] = [
        "inbounds", "nuw", "exact", "disjoint", "nneg", "samesign", "nnan", "ninf", "nsz", "arcp",
        "contract", "afn", "reassoc",
    ];
    fmt::from_fn(move |f| {
        if flags.contains(Flags::NSW) && !flags.contains(Flags::INBOUNDS) {
            f.write_str(if is_gep { " nusw" } else { " nsw" })?;
        }
        let is_set = |word: &&str| {
            Flags::from_keyword(word.as_bytes()).is_some_and(|flag| flags.contains(flag))
        };
        WORDS.into_iter().filter(is_set).try_for_each(|word| write!(f, " {word}"))
    })
}

impl<'a> Speller<'a> {
    pub(super) fn typed(self, constant: Const) -> impl Display + 'a {
        fmt::from_fn(move |f| {
            write!(f, "{} {}", self.ty(self.scope.const_type(constant)), self.constant(constant))
        })
    }

    pub(super) fn constant(self, constant: Const) -> impl Display + 'a {
        fmt::from_fn(move |f| self.write_constant(f, constant))
    }

    /// The target of an alias has no type before it if it is an expression.
    pub(super) fn aliasee(self, target: Const) -> impl Display + 'a {
        fmt::from_fn(move |f| match self.scope.constant(target) {
            Constant::Gep { .. } | Constant::Cast(..) => self.constant(target).fmt(f),
            _ => self.typed(target).fmt(f),
        })
    }

    /// The name of a block whose address is taken.
    pub(super) fn label(self, function: GlobalId, label: u32) -> String {
        let labels = &mut self.numbers.borrow_mut().labels;
        let next = labels.len();
        format!("label{}", labels.entry((function, label)).or_insert(next))
    }

    fn write_constant(self, f: &mut fmt::Formatter, constant: Const) -> fmt::Result {
        let ty = self.scope.const_type(constant);
        let all =
            |members: &'a [Const]| list(members.iter().map(move |&member| self.typed(member)));
        match (self.scope.constant(constant), self.scope.kind(ty)) {
            (Constant::Int(bits) | Constant::Float(bits), _) => self.write_number(f, ty, bits),
            (Constant::WideInt(limbs), _) => {
                f.write_str("u0x")?;
                limbs.iter().rev().try_for_each(|limb| write!(f, "{limb:016X}"))
            }
            (Constant::Zero, TypeKind::Pointer { .. }) => f.write_str("null"),
            (Constant::Zero, TypeKind::Token) => f.write_str("none"),
            (Constant::Zero, _) => f.write_str("zeroinitializer"),
            (Constant::Undef, _) => f.write_str("undef"),
            (Constant::Poison, TypeKind::Metadata) => f.write_str("i1 poison"),
            (Constant::Poison, _) => f.write_str("poison"),
            (Constant::Global(global), _) => self.name(global).fmt(f),
            (Constant::DsoLocalEquivalent(global), _) => {
                write!(f, "dso_local_equivalent {}", self.name(global))
            }
            (Constant::BlockAddress { function, label }, _) => {
                write!(f, "blockaddress({}, %{})", self.name(function), self.label(function, label))
            }
            (Constant::Data(bytes), TypeKind::Array { element, .. }) if element != Type::I8 => {
                let elements = bytes.chunks(self.scope.size(element) as usize).map(|bytes| {
                    let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte));
                    fmt::from_fn(move |f| {
                        write!(f, "{} ", self.ty(element))?;
                        self.write_number(f, element, bits)
                    })
                });
                write!(f, "[{}]", list(elements))
            }
            (Constant::Data(bytes), _) => write!(f, "c{}", quoted(bytes)),
            (Constant::Aggregate(members), TypeKind::Array { .. }) => {
                write!(f, "[{}]", all(members))
            }
            (Constant::Aggregate(members), TypeKind::Vector { .. }) => {
                write!(f, "<{}>", all(members))
            }
            (Constant::Aggregate(members), TypeKind::Struct { packed: true, .. }) => {
                write!(f, "<{{ {} }}>", all(members))
            }
            (Constant::Aggregate(members), _) => write!(f, "{{ {} }}", all(members)),
            (Constant::Cast(op, operand), _) => {
                write!(f, "{} ({} to {})", op.keyword(), self.typed(operand), self.ty(ty))
            }
            (Constant::Binary(op, left, right), _) => {
                write!(f, "{} ({}, {})", op.keyword(), self.typed(left), self.typed(right))
            }
            (Constant::Operation(op, operands), _) => {
                let predicate = match op {
                    Op::ICmp(predicate) => Some(predicate.keyword()),
                    Op::FCmp(predicate) => Some(predicate.keyword()),
                    _ => None,
                };
                write!(f, "{}{} ({})", op.keyword(), word(predicate), all(operands))
            }
            (Constant::Gep { source, flags: set, operands }, _) => {
                write!(
                    f,
                    "getelementptr{} ({}, {})",
                    flags(set, true),
                    self.ty(source),
                    all(operands)
                )
            }
            (Constant::Metadata(node), _) => self.node(node).fmt(f),
        }
    }

    fn write_number(self, f: &mut fmt::Formatter, ty: Type, bits: u128) -> fmt::Result {
        match ty {
            Type::I1 => write!(f, "{}", bits != 0),
            Type::HALF => write!(f, "0xH{bits:04X}"),
            Type::BFLOAT => write!(f, "0xR{bits:04X}"),
            Type::FLOAT => write!(f, "0x{:016X}", widen(bits as u32)),
            Type::DOUBLE => write!(f, "0x{bits:016X}"),
            Type::X87 => write!(f, "0xK{bits:020X}"),
            Type::QUAD => write!(f, "0xL{:032X}", bits.rotate_left(64)),
            _ => {
                let spare = 128 - self.scope.bits(ty);
                write!(f, "{}", (bits as i128) << spare >> spare)
            }
        }
    }
}

/// The double that stands for a float in text. Unlike a conversion, it keeps a NaN as it is.
fn widen(bits: u32) -> u64 {
    let float = f32::from_bits(bits);
    if !float.is_nan() {
        return f64::from(float).to_bits();
    }
    u64::from(bits >> 31) << 63 | 0x7ff << 52 | u64::from(bits & 0x7f_ffff) << 29
}
