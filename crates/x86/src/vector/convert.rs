//! Conversions between integer and float vectors of any length.

use super::native::{self, CURRENT_ROUNDING};
use super::registers::{ASHR, LSHR, alternate, padded, register_for};
use crate::avx512;
use crate::nodes::MachineNodes;
use faro_dag::{
    Builder, Expr, Extremum, Flags, FloatCond, IntCond, Op, Rounding, Sign, Type, Value,
};
use faro_isa as isa;

fn power_of_two(exponent: u32) -> f64 {
    (1u128 << exponent) as f64
}

fn with_float(b: &mut Builder, op: Op, x: Value, number: f64) -> Value {
    let y = b.float_constant(b.ty(x), number);
    b.binary(op, x, y)
}

pub fn convert(b: &mut Builder, e: Expr, x: Value) -> Option<Value> {
    let (from, to) = (b.ty(x), e.ty);
    let newer = if avx512::is_enabled(b) { avx512::conversion(e.op, from, to) } else { None };
    if let Some(op) = native::conversion(e.op, from, to).or(newer) {
        return (from.total_bits().max(to.total_bits()) <= b.vectors.widest)
            .then(|| in_register(b, op, x, to));
    }
    match (e.op, from.element(), to.element()) {
        (_, Type::BF16, Type::F32) | (_, _, Type::F16 | Type::BF16) => None,
        // Widened whole, so that the second step can pack or spread several registers at once.
        (op, Type::F16 | Type::BF16, _) => {
            let wide = b.make(Op::FloatExtend, from.of(Type::F32), &[x]);
            Some(b.make(op, to, &[wide]))
        }
        (Op::IntToFloat(sign), ..) => to_float(b, sign, e.flags, x, to),

        (Op::FloatToInt(sign), _, Type::I32 | Type::I64) if b.function.is_strict => {
            (sign == Sign::Unsigned && to.bits() == 32).then(|| to_unsigned_strictly(b, x, to))
        }
        (Op::FloatToIntSat(_) | Op::RoundToInt, ..) if b.function.is_strict => None,
        (Op::FloatToInt(sign), ..) => to_int(b, sign, x, to),
        (Op::FloatToIntSat(_), _, Type::I32) if from.total_bits() > 256 => None,
        (Op::FloatToIntSat(sign), ..) => Some(to_int_saturated(b, sign, x, to)),
        (Op::RoundToInt, ..) if to.lanes() > 3 => {
            let whole = b.unary(Op::Round(Rounding::Current), x);
            to_int(b, Sign::Signed, whole, to)
        }
        _ => None,
    }
}

/// An instruction that converts low lanes, on vectors that may not fill their registers.
fn in_register(b: &mut Builder, op: isa::Op, x: Value, to: Type) -> Value {
    let carrier = |ty: Type| if ty.bits() == 16 { ty.as_int() } else { ty };
    let x = b.bitcast(x, carrier(b.ty(x)));
    let (x, register) = (padded(b, x), register_for(carrier(to)));
    let converted = match op {
        isa::VCVTPS2PH => b.machine_with(op, register, &[x], CURRENT_ROUNDING),
        _ => b.machine(op, register, &[x]),
    };
    let lanes = b.subvector(converted, 0, to.lanes());
    b.bitcast(lanes, to)
}

fn to_float(b: &mut Builder, sign: Sign, flags: Flags, x: Value, to: Type) -> Option<Value> {
    let from = b.ty(x);
    let signed = |b: &mut Builder, x| b.make(Op::IntToFloat(Sign::Signed), to, &[x]);
    if from.bits() < 32 {
        let wide = b.convert(sign, x, from.of(Type::I32));
        return Some(signed(b, wide));
    }
    if sign == Sign::Unsigned && (flags.contains(Flags::NONNEGATIVE) || b.is_nonnegative(x)) {
        return Some(signed(b, x));
    }
    if from.bits() == 64 && b.sign_bits(x) > 32 && sign == Sign::Signed {
        let narrow = b.convert(sign, x, from.of(Type::I32));
        return Some(signed(b, narrow));
    }
    match (from.bits(), to.bits()) {
        (32, 64) => {
            let wide = b.convert(sign, x, to.as_int());
            let biased = b.binary_with(Op::Or, wide, power_of_two(52).to_bits());
            let biased = b.bitcast(biased, to);
            let exact = with_float(b, Op::FSub, biased, power_of_two(52));
            Some(with_sign_of(b, sign, wide, exact))
        }
        // Scalar conversions are quicker.
        (64, 32) if sign == Sign::Signed => None,
        (64, 32) => {
            let exact = fit_to_double(b, x);
            let wide = by_halves(b, sign, exact, to.of(Type::F64));
            Some(b.make(Op::FloatTrunc, to, &[wide]))
        }
        _ => Some(by_halves(b, sign, x, to)),
    }
}

/// Writes each half of a lane into the mantissa of a power of two. Taking those away is exact, so
/// only the sum of the halves rounds.
fn by_halves(b: &mut Builder, sign: Sign, x: Value, to: Type) -> Value {
    let (ty, half) = (b.ty(x), to.bits() / 2);
    let mantissa = if to.bits() == 32 { 23 } else { 52 };
    let (low_unit, high_unit) = (power_of_two(mantissa), power_of_two(mantissa + half));
    let high_bias =
        high_unit + if sign == Sign::Signed { power_of_two(to.bits() - 1) } else { 0.0 };
    let [low_bits, high_bits] = [low_unit, high_bias].map(|number| {
        let float = b.float_constant(to, number);
        b.bitcast(float, ty)
    });
    let low = alternate(b, Type::int(half).by(2 * ty.lanes()), x, low_bits);
    let high = b.binary_with(LSHR, x, half.into());
    let high = b.binary(if sign == Sign::Signed { Op::Xor } else { Op::Or }, high, high_bits);
    let (low, high) = (b.bitcast(low, to), b.bitcast(high, to));
    let high = with_float(b, Op::FSub, high, high_bias + low_unit);
    let sum = b.binary(Op::FAdd, high, low);
    with_sign_of(b, sign, x, sum)
}

/// Terms that cancel give -0 when rounding down, so a strict conversion takes the integer's sign.
fn with_sign_of(b: &mut Builder, sign: Sign, integer: Value, float: Value) -> Value {
    match sign {
        _ if !b.function.is_strict => float,
        Sign::Unsigned => b.unary(Op::FAbs, float),
        Sign::Signed => {
            let signs = b.bitcast(integer, b.ty(float));
            b.binary(Op::CopySign, float, signs)
        }
    }
}

/// Only the lanes from 2^31 up are lowered by that, which is exact. So the signed conversion raises
/// what the unsigned one should.
fn to_unsigned_strictly(b: &mut Builder, x: Value, to: Type) -> Value {
    let (limit, zero) = (b.float_constant(b.ty(x), power_of_two(31)), b.constant(b.ty(x), 0));
    let is_large = b.compare_floats(FloatCond::GREATER | FloatCond::EQUAL, x, limit);
    let offset = b.select(is_large, limit, zero);
    let lowered = b.binary(Op::FSub, x, offset);
    let low_bits = b.make(Op::FloatToInt(Sign::Signed), to, &[lowered]);
    let top_bit = b.convert(Sign::Signed, is_large, to);
    let top_bit = b.binary_with(Op::Shl, top_bit, 31);
    b.binary(Op::Xor, low_bits, top_bit)
}

/// Folds the low bits of an unsigned quadword that a double would round into one sticky bit.
fn fit_to_double(b: &mut Builder, x: Value) -> Value {
    const LOST: u64 = 0x7ff;
    let lost = b.binary_with(Op::And, x, LOST);
    let sticky = b.binary_with(Op::Add, lost, LOST);
    let marked = b.binary(Op::Or, x, sticky);
    let rounded = b.binary_with(Op::And, marked, !LOST);
    let excess = b.binary_with(LSHR, x, 53);
    let fits = b.compare_with(IntCond::Eq, excess, 0);
    b.select(fits, x, rounded)
}

fn to_int(b: &mut Builder, sign: Sign, x: Value, to: Type) -> Option<Value> {
    let from = b.ty(x);
    Some(match (from.bits(), to.bits()) {
        (_, 8 | 16) => {
            let wide = b.make(Op::FloatToInt(Sign::Signed), to.of(Type::I32), &[x]);
            let fits = if sign == Sign::Signed { Flags::NSW } else { Flags::NUW };
            b.build(Expr::new(Op::Trunc, to, &[wide]).with_flags(fits))
        }
        (32, 32) if to.total_bits() <= 256 => {
            // From 2 to the 31 up, the signed conversion gives just the top bit.
            let reduced = with_float(b, Op::FSub, x, power_of_two(31));
            let [small, large] = [x, reduced].map(|x| in_register(b, isa::VCVTTPS2DQ, x, to));
            let is_large = b.binary_with(ASHR, small, 31);
            let rest = b.binary(Op::And, large, is_large);
            b.binary(Op::Or, small, rest)
        }
        (64, 32) => {
            let whole = b.unary(Op::Round(Rounding::TowardZero), x);
            let bits = low_bits_of_whole(b, whole);
            b.convert(sign, bits, to)
        }
        (_, 64) if to.lanes() > 3 || sign == Sign::Unsigned => {
            let doubles = from.of(Type::F64);
            let x = if from == doubles { x } else { b.make(Op::FloatExtend, doubles, &[x]) };
            let whole = b.unary(Op::Round(Rounding::TowardZero), x);
            let scaled = with_float(b, Op::FMul, whole, 1.0 / power_of_two(32));
            let high = b.unary(Op::Round(Rounding::Down), scaled);
            let unit = b.float_constant(doubles, -power_of_two(32));
            let low = b.make(Op::Fma, doubles, &[high, unit, whole]);
            let (low, high) = (low_bits_of_whole(b, low), low_bits_of_whole(b, high));
            let high = b.binary_with(Op::Shl, high, 32);
            let both = alternate(b, Type::I32.by(2 * to.lanes()), low, high);
            b.bitcast(both, to)
        }
        _ => return None,
    })
}

/// Quadwords whose low halves are those of whole doubles below 2 to the 51 in size.
fn low_bits_of_whole(b: &mut Builder, whole: Value) -> Value {
    let biased = with_float(b, Op::FAdd, whole, power_of_two(52) + power_of_two(51));
    b.bitcast(biased, b.ty(whole).as_int())
}

fn to_int_saturated(b: &mut Builder, sign: Sign, x: Value, to: Type) -> Value {
    let from = b.ty(x);
    if from.bits() < to.bits() {
        let wide = b.make(Op::FloatExtend, from.of(Type::F64), &[x]);
        return to_int_saturated(b, sign, wide, to);
    }
    let (is_signed, bits) = (sign == Sign::Signed, from.as_int());
    let end = power_of_two(to.bits() - u32::from(is_signed));
    // The unsigned maximum below turns a NaN into 0 by itself.
    let mut x = x;
    if is_signed {
        let is_number = b.make(Op::FCompare(FloatCond::UNORDERED.invert()), bits, &[x, x]);
        let raw = b.bitcast(x, bits);
        let kept = b.binary(Op::And, raw, is_number);
        x = b.bitcast(kept, from);
    }
    // What `vcvttps2dq` and `vcvttpd2dq` give out of range is the least number already.
    let direct = if from.total_bits() <= 256 {
        native::conversion(Op::FloatToInt(sign), from, to)
    } else {
        None
    };
    if direct.is_none() {
        x = with_float(b, Op::FMax(Extremum::Second), x, if is_signed { -end } else { 0.0 });
    }
    let converted = |b: &mut Builder, x| match direct {
        Some(op) => in_register(b, op, x, to),
        None => b.make(Op::FloatToInt(sign), to, &[x]),
    };
    if from.bits() > to.bits() {
        let clamped = with_float(b, Op::FMin(Extremum::Second), x, end - 1.0);
        return converted(b, clamped);
    }
    let end = b.float_constant(from, end);
    let is_large = b.make(Op::FCompare(FloatCond::GREATER | FloatCond::EQUAL), to, &[x, end]);
    let result = converted(b, x);
    if direct.is_some() {
        return b.binary(Op::Xor, result, is_large);
    }
    let greatest = b.constant(to, to.ones() >> u32::from(is_signed));
    b.select(is_large, greatest, result)
}
