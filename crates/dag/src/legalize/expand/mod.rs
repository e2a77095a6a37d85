//! Operations in terms of simpler ones, lane by lane, on any type.

mod bfloat;
mod bits;
mod conversion;
mod division;
mod float;
mod format;
mod integer;
mod library;

pub(crate) use division::inverse_of_odd;
pub(super) use division::{PowerOfTwo, by_power_of_two as divide_by_power_of_two};
pub use format::{FloatFormat, power_of_two};
pub use integer::widened;
pub use library::{Names, name_for};

use crate::{Builder, Dag, Expr, Flags, Op, Sign, Type, Value, low_bits};
use smallvec::SmallVec;

/// The node in terms of simpler operations, or `None` if it has no such form. Only a scalar may
/// become a library call.
pub fn node(b: &mut Builder, e: Expr) -> Option<Value> {
    let source = b.ty(*e.operands.first()?);
    match e.op {
        Op::FloatExtend
        | Op::FloatTrunc
        | Op::FloatToInt(_)
        | Op::FloatToIntSat(_)
        | Op::RoundToInt
        | Op::IntToFloat(_) => conversion::node(b, e).or_else(|| library::conversion(b, e)),
        Op::Load | Op::OrderedLoad | Op::Store | Op::OrderedStore => boolean_access(b, e),
        _ if source.is_float() => float::node(b, e).or_else(|| library::arithmetic(b, e)),
        _ => integer::node(b, e),
    }
}

/// In memory an `i1` is a byte that holds 0 or 1.
fn boolean_access(b: &mut Builder, e: Expr) -> Option<Value> {
    match *e.operands {
        [_] if e.ty == Type::I1 => {
            let byte = b.build(Expr { ty: Type::I8, ..e });
            Some(b.build(Expr::new(Op::Trunc, Type::I1, &[byte]).with_flags(Flags::NUW)))
        }
        [address, value] if b.ty(value) == Type::I1 => {
            let byte = b.convert(Sign::Unsigned, value, Type::I8);
            Some(b.build(Expr { operands: &[address, byte], ..e }))
        }
        _ => None,
    }
}

/// The limbs in every lane of a constant, also of a scalar that is already in parts.
pub(super) fn constant_limbs(dag: &Dag, value: Value) -> Option<SmallVec<[u64; 4]>> {
    let (ty, (op, parts)) = (dag.ty(value), dag.view(value));
    if op != Op::Parts {
        return dag.limbs_of(value).map(SmallVec::from);
    }
    if ty.is_vector() {
        return None;
    }
    let limb = |(&part, i): (_, u32)| Some(dag.bits_of(part)? & low_bits(ty.bits() - 64 * i));
    parts.iter().zip(0u32..).map(limb).collect()
}

/// The integer whose only set bit is `bit`, in every lane.
pub(super) fn single_bit(b: &mut Builder, ty: Type, bit: u32) -> Value {
    let mut limbs = SmallVec::<[u64; 4]>::from_elem(0, bit as usize / 64);
    limbs.push(1 << (bit % 64));
    b.wide_constant(ty, &limbs)
}

/// The least and the greatest integer of a type.
fn bounds(b: &mut Builder, ty: Type, sign: Sign) -> (Value, Value) {
    let least = match sign {
        Sign::Signed => single_bit(b, ty, ty.bits() - 1),
        Sign::Unsigned => b.constant(ty, 0),
    };
    (least, b.not(least))
}

/// All ones for a negative integer, else zero.
pub(super) fn sign_mask(b: &mut Builder, x: Value) -> Value {
    b.binary_with(Op::Shr(Sign::Signed), x, u64::from(b.ty(x).bits() - 1))
}

/// `-x` where `mask` is all ones, and `x` where it is zero.
pub(super) fn negate_where(b: &mut Builder, x: Value, mask: Value) -> Value {
    let flipped = b.binary(Op::Xor, x, mask);
    b.binary(Op::Sub, flipped, mask)
}
