//! `bfloat`, which is the top half of an `f32`. Rounding here is to nearest, so a strict function
//! leaves that step to the library, which obeys the mode.

use crate::{Builder, FloatCond, IntCond, Op, Sign, Type, Value, low_bits};

const SHR: Op = Op::Shr(Sign::Unsigned);

/// What is known of an `f32` that becomes a `bfloat`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LowHalf {
    Zero,
    /// As after arithmetic on `bfloat`s, whose NaN is an operand's or the default one.
    ZeroInNans,
    Unknown,
}

/// A scalar is worked on as lane 0, since it lives in a vector register.
fn in_lanes(b: &mut Builder, x: Value) -> Value {
    let ty = b.ty(x);
    if ty.is_vector() { x } else { b.make(Op::FromScalar, b.vectors.narrowest_of(ty), &[x]) }
}

fn from_lanes(b: &mut Builder, lanes: Value, ty: Type) -> Value {
    let lanes = b.reinterpret(lanes, ty.element());
    if ty.is_vector() { lanes } else { b.extract(lanes, 0) }
}

pub(super) fn extend(b: &mut Builder, x: Value) -> Value {
    let ty = b.ty(x);
    let bits = b.bitcast(x, ty.as_int());
    let bits = b.convert(Sign::Unsigned, bits, ty.of(Type::I32));
    let bits = b.binary_with(Op::Shl, bits, 16);
    b.bitcast(bits, ty.of(Type::F32))
}

/// Adds what makes the bits above the `dropped` ones round to nearest even.
fn with_rounding(b: &mut Builder, bits: Value, dropped: u32) -> Value {
    let top = b.binary_with(SHR, bits, dropped.into());
    let is_odd = b.binary_with(Op::And, top, 1);
    let raised = b.binary_with(Op::Add, bits, low_bits(dropped - 1));
    b.binary(Op::Add, raised, is_odd)
}

/// Rounding leaves a NaN with a low half of zero as it is. Any other is made quiet instead, so that
/// it stays a NaN.
pub(super) fn from_single(b: &mut Builder, x: Value, low_half: LowHalf) -> Value {
    const QUIET: u64 = 1 << 22;
    let (ty, floats) = (b.ty(x).of(Type::BF16), in_lanes(b, x));
    let bits = b.reinterpret(floats, Type::I32);
    let mut rounded = if low_half == LowHalf::Zero { bits } else { with_rounding(b, bits, 16) };
    if low_half == LowHalf::Unknown {
        let is_nan = b.compare_floats(FloatCond::UNORDERED, floats, floats);
        let quiet = b.binary_with(Op::Or, bits, QUIET);
        rounded = b.select(is_nan, quiet, rounded);
    }
    let mut top = b.binary_with(SHR, rounded, 16);
    if ty.is_vector() {
        top = b.convert(Sign::Unsigned, top, ty.as_int());
    }
    from_lanes(b, top, ty)
}

/// An integer that a wider float holds exactly is rounded once, from there.
pub(super) fn from_integer(b: &mut Builder, sign: Sign, x: Value) -> Option<Value> {
    const DROPPED: u32 = 52 - 7;
    let (source, single) = (b.ty(x), b.ty(x).of(Type::F32));
    let digits = source.bits() - u32::from(sign == Sign::Signed);
    if digits <= 24 {
        let exact = b.make(Op::IntToFloat(sign), single, &[x]);
        let low_half = if digits <= 8 { LowHalf::Zero } else { LowHalf::ZeroInNans };
        return Some(from_single(b, exact, low_half));
    }
    let wide = (digits <= 53).then_some(source.of(Type::F64))?;
    let exact = b.make(Op::IntToFloat(sign), wide, &[x]);
    let exact = in_lanes(b, exact);
    let bits = b.reinterpret(exact, Type::I64);
    let rounded = with_rounding(b, bits, DROPPED);
    let rounded = b.binary_with(Op::And, rounded, !low_bits(DROPPED));
    let rounded = from_lanes(b, rounded, wide);
    let narrow = b.make(Op::FloatTrunc, single, &[rounded]);
    Some(from_single(b, narrow, LowHalf::Zero))
}

/// `x * y + z` of `bfloat`s, rounded once.
///
/// The product is exact in `f64`, but the exponents range too widely for the sum to be. So a term
/// that is below 2^-30 times the other is raised to that. The larger term has at most 16 digits and
/// the result 8, so the smaller one decides the rounding by its sign alone, before and after. The
/// sum then spans under 53 bits, and is exact.
pub(super) fn fma(b: &mut Builder, x: Value, y: Value, z: Value) -> Value {
    const SIGN: u64 = 1 << 63;
    let (ty, wide) = (b.ty(x), b.ty(x).of(Type::F64));
    let [x, y, z] = [x, y, z].map(|factor| b.make(Op::FloatExtend, wide, &[factor]));
    let terms = [b.binary(Op::FMul, x, y), z].map(|term| b.bitcast(term, wide.as_int()));
    let sizes = terms.map(|term| b.binary_with(Op::And, term, !SIGN));
    let [product, addend] = [0, 1].map(|own| {
        let floor = b.binary_with(Op::SubSat(Sign::Unsigned), sizes[1 - own], 30 << 52);
        let size = b.binary(Op::Max(Sign::Unsigned), sizes[own], floor);
        let sign = b.binary_with(Op::And, terms[own], SIGN);
        let raised = b.binary(Op::Or, size, sign);
        let is_zero = b.compare_with(IntCond::Eq, sizes[own], 0);
        let term = b.select(is_zero, terms[own], raised);
        b.bitcast(term, wide)
    });
    let sum = b.binary(Op::FAdd, product, addend);

    // Twelve digits, of which the last says whether any lower one is set, round to 8 as the whole
    // does. `f32` holds them wherever the result is not zero or infinite anyway.
    const DROPPED: u64 = low_bits(52 - 11);
    let bits = b.bitcast(sum, wide.as_int());
    let dropped = b.binary_with(Op::And, bits, DROPPED);
    let sticky = b.binary_with(Op::Add, dropped, DROPPED);
    let marked = b.binary(Op::Or, bits, sticky);
    let kept = b.binary_with(Op::And, marked, !DROPPED);
    let kept = b.bitcast(kept, wide);
    let single = b.make(Op::FloatTrunc, ty.of(Type::F32), &[kept]);
    b.make(Op::FloatTrunc, ty, &[single])
}
