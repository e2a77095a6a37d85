//! Arithmetic on constant numbers of any width. A number is its bits, zero-extended, and an
//! operation that gives poison gives `None`.

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use crate::{BinaryOp, CastOp, FloatKind, FloatPredicate, IntPredicate, TypeKind};

/// Evaluates `$body` with `$name` as the type of a float format.
macro_rules! in_format {
    ($kind:expr, $name:ident => $body:expr) => {
        in_format!(@ $kind, $name, $body, Half Half, BFloat BFloat, Float Single, Double Double,
            X87 X87DoubleExtended, Quad Quad)
    };
    (@ $kind:expr, $name:ident, $body:expr, $($variant:ident $format:ty),*) => {
        match $kind {
            $(FloatKind::$variant => {
                type $name = $format;
                $body
            })*
        }
    };
}

fn signed(bits: &BigUint, width: u32) -> BigInt {
    let value = BigInt::from(bits.clone());
    if bits.bit(u64::from(width) - 1) { value - (BigInt::from(1) << width) } else { value }
}

fn wrapped(value: BigInt, width: u32) -> BigUint {
    (value & ((BigInt::from(1) << width) - 1u8)).into_parts().1
}

fn float<F: Float>(bits: &BigUint) -> F {
    F::from_bits(bits.try_into().expect("a float has at most 128 bits"))
}

/// Every value of every format is also a `Quad`.
fn widened(kind: FloatKind, bits: &BigUint) -> Quad {
    in_format!(kind, F => float::<F>(bits).convert(&mut false).value)
}

pub(crate) fn binary(op: BinaryOp, ty: TypeKind, x: &BigUint, y: &BigUint) -> Option<BigUint> {
    match ty {
        TypeKind::Int(width) => integer_binary(op, width, x, y),
        TypeKind::Float(kind) => {
            Some(in_format!(kind, F => float_binary::<F>(op, float(x), float(y)).to_bits()).into())
        }
        _ => unreachable!("only numbers are folded"),
    }
}

fn integer_binary(op: BinaryOp, width: u32, x: &BigUint, y: &BigUint) -> Option<BigUint> {
    let (x, y) = match op {
        BinaryOp::SDiv | BinaryOp::SRem | BinaryOp::AShr => (signed(x, width), signed(y, width)),
        _ => (BigInt::from(x.clone()), BigInt::from(y.clone())),
    };
    let amount = u32::try_from(&y).ok().filter(|&amount| amount < width);
    let result = match op {
        BinaryOp::Add => x + y,
        BinaryOp::Sub => x - y,
        BinaryOp::Mul => x * y,
        BinaryOp::UDiv | BinaryOp::SDiv => x.checked_div(&y)?,
        BinaryOp::URem | BinaryOp::SRem => &x - x.checked_div(&y)? * y,
        BinaryOp::Shl => x << amount?,
        BinaryOp::LShr | BinaryOp::AShr => x >> amount?,
        BinaryOp::And => x & y,
        BinaryOp::Or => x | y,
        BinaryOp::Xor => x ^ y,
        _ => unreachable!("`{}` takes floats", op.keyword()),
    };
    Some(wrapped(result, width))
}

fn float_binary<F: Float>(op: BinaryOp, x: F, y: F) -> F {
    match op {
        BinaryOp::FAdd => (x + y).value,
        BinaryOp::FSub => (x - y).value,
        BinaryOp::FMul => (x * y).value,
        BinaryOp::FDiv => (x / y).value,
        BinaryOp::FRem => x.c_fmod(y).value,
        _ => unreachable!("`{}` takes integers", op.keyword()),
    }
}

impl BinaryOp {
    /// The result on two integers of `width` bits, which is at most 64, sign-extended.
    /// Poison is `None`.
    pub fn on_words(self, width: u32, x: i64, y: i64) -> Option<i64> {
        let [x, y] = [x, y].map(|word| wrapped(word.into(), width));
        signed(&integer_binary(self, width, &x, &y)?, width).try_into().ok()
    }
}

/// Whether [`cast`] takes these types: the library converts floats to and from 128 bits at most.
pub(crate) fn can_cast(from: TypeKind, to: TypeKind) -> bool {
    match (from, to) {
        (TypeKind::Float(_), TypeKind::Int(width)) | (TypeKind::Int(width), TypeKind::Float(_)) => {
            width <= 128
        }
        _ => true,
    }
}

/// A conversion between integers and floats, other than a bitcast.
pub(crate) fn cast(op: CastOp, from: TypeKind, to: TypeKind, x: &BigUint) -> Option<BigUint> {
    let integer = |width| match op {
        CastOp::SExt | CastOp::SiToFp => signed(x, width),
        _ => BigInt::from(x.clone()),
    };
    Some(match (from, to) {
        (TypeKind::Int(from), TypeKind::Int(to)) => wrapped(integer(from), to),
        (TypeKind::Int(from), TypeKind::Float(to)) => {
            let value = integer(from);
            let magnitude = u128::try_from(value.magnitude()).expect("`can_cast` says so");
            let is_negative = value < BigInt::ZERO;
            BigUint::from(in_format!(to, F => {
                let rounded = F::from_u128(magnitude).value;
                if is_negative { (-rounded).to_bits() } else { rounded.to_bits() }
            }))
        }
        (TypeKind::Float(from), TypeKind::Int(to)) => {
            let (value, width) = (widened(from, x), to as usize);
            let truncated = match op {
                CastOp::FpToSi => value.to_i128(width).map(BigInt::from),
                _ => value.to_u128_r(width, Round::TowardZero, &mut false).map(BigInt::from),
            };
            if truncated.status.contains(Status::INVALID_OP) {
                return None;
            }
            wrapped(truncated.value, to)
        }
        (TypeKind::Float(from), TypeKind::Float(to)) => BigUint::from(in_format!(to, F => {
            let rounded: F = widened(from, x).convert(&mut false).value;
            rounded.to_bits()
        })),
        _ => unreachable!("only numbers are folded"),
    })
}

pub(crate) fn compare_integers(
    predicate: IntPredicate,
    width: u32,
    x: &BigUint,
    y: &BigUint,
) -> bool {
    let signed_order = signed(x, width).cmp(&signed(y, width));
    match predicate {
        IntPredicate::Eq => x == y,
        IntPredicate::Ne => x != y,
        IntPredicate::Ugt => x > y,
        IntPredicate::Uge => x >= y,
        IntPredicate::Ult => x < y,
        IntPredicate::Ule => x <= y,
        IntPredicate::Sgt => signed_order.is_gt(),
        IntPredicate::Sge => signed_order.is_ge(),
        IntPredicate::Slt => signed_order.is_lt(),
        IntPredicate::Sle => signed_order.is_le(),
    }
}

pub(crate) fn compare_floats(
    predicate: FloatPredicate,
    kind: FloatKind,
    x: &BigUint,
    y: &BigUint,
) -> bool {
    let outcome = match widened(kind, x).partial_cmp(&widened(kind, y)) {
        Some(Ordering::Equal) => FloatPredicate::Oeq,
        Some(Ordering::Greater) => FloatPredicate::Ogt,
        Some(Ordering::Less) => FloatPredicate::Olt,
        None => FloatPredicate::Uno,
    };
    predicate as u8 & outcome as u8 != 0
}
