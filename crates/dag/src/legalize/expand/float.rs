//! Float operations: signs, extremes, classes, and 16-bit arithmetic by way of `f32`.

use super::bfloat::{self, LowHalf};
use super::format::{FloatFormat, constant, power_of_two};
use crate::{
    Builder, Expr, Extremum, Flags, FloatCond, IntCond, Op, Rounding, Scalar, Sign, Type, Value,
    Values,
};
use smallvec::SmallVec;

pub(super) fn node(b: &mut Builder, e: Expr) -> Option<Value> {
    let ty = b.ty(e.operands[0]);
    let sign = FloatFormat::of(ty).sign_bit();
    let is_native = matches!(ty.bits(), 32 | 64);
    Some(match e.view() {
        (Op::FNeg, &[x]) => with_bits(b, Op::Xor, x, sign),
        (Op::FAbs, &[x]) => with_bits(b, Op::And, x, sign - 1),
        (Op::CopySign, &[x, y]) => {
            let (magnitude, sign) = (b.unary(Op::FAbs, x), with_bits(b, Op::And, y, sign));
            bitwise(b, Op::Or, magnitude, sign)
        }
        (Op::FCompare(cond), _) if cond.is_empty() || cond.is_all() => {
            b.signed_constant(e.ty, -i64::from(cond.is_all()))
        }
        (Op::IsClass(classes), &[x]) => {
            let truth = is_class(b, x, classes);
            b.convert(Sign::Signed, truth, e.ty)
        }
        (Op::FMin(Extremum::Second) | Op::FMax(Extremum::Second), &[x, y]) => {
            let cond =
                if matches!(e.op, Op::FMin(_)) { FloatCond::LESS } else { FloatCond::GREATER };
            let is_first = b.compare_floats(cond, x, y);
            b.select(is_first, x, y)
        }
        (Op::Fma, &[x, y, z]) if ty.element() == Type::BF16 => bfloat::fma(b, x, y, z),
        _ if ty.bits() == 16 => in_single_precision(b, e)?,
        (Op::FCompare(cond), &[x, y]) if e.flags.contains(Flags::SIGNALING) => {
            signal_nans(b, x, y);
            b.make(Op::FCompare(cond), e.ty, &[x, y])
        }
        (Op::FMin(Extremum::SkipNan) | Op::FMax(Extremum::SkipNan), _) if !is_native => {
            return None;
        }
        (Op::FMin(kind) | Op::FMax(kind), &[x, y]) => extreme(b, e, kind, x, y),
        // The sum assumes rounding to nearest, and may be inexact.
        (Op::Round(Rounding::NearestAway), &[x]) if is_native && !b.function.is_strict => {
            // Half itself would carry the float just below it up to 1.
            let one_half =
                FloatFormat::of(ty).power_of_two(0) - (1 << FloatFormat::of(ty).fraction_bits);
            let nearly_half = constant(b, ty, one_half - 1);
            let step = b.binary(Op::CopySign, nearly_half, x);
            let moved = b.binary(Op::FAdd, x, step);
            b.unary(Op::Round(Rounding::TowardZero), moved)
        }
        (Op::Canonicalize, &[x]) => {
            let one = power_of_two(b, ty, 0);
            let one = b.unary(Op::Opaque, one);
            b.binary(Op::FMul, x, one)
        }
        _ => return None,
    })
}

/// `f32` has over twice the digits, so rounding twice does no harm. A fused product needs `f64`.
fn in_single_precision(b: &mut Builder, e: Expr) -> Option<Value> {
    let element = match e.op {
        Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::Sqrt | Op::Round(_) => Type::F32,
        Op::FMin(_) | Op::FMax(_) | Op::Canonicalize | Op::FCompare(_) => Type::F32,
        Op::Fma => Type::F64,
        _ => return None,
    };
    let wide = e.ty.of(element);
    let operands: Values = e.operands.iter().map(|&x| extended(b, x, wide)).collect();
    if let Op::FCompare(_) = e.op {
        let truth = b.build(Expr { ty: e.ty.of(Type::I1), operands: &operands, ..e });
        return Some(b.convert(Sign::Signed, truth, e.ty));
    }
    // Contraction would skip the rounding to 16 bits.
    let flags = e.flags - Flags::CONTRACT;
    let result = b.build(Expr { op: e.op, ty: wide, flags, operands: &operands });
    if e.ty.element() != Type::BF16 || b.function.is_strict {
        return Some(b.make(Op::FloatTrunc, e.ty, &[result]));
    }
    let is_exact = matches!(e.op, Op::Round(_) | Op::FMin(_) | Op::FMax(_) | Op::Canonicalize);
    Some(bfloat::from_single(b, result, if is_exact { LowHalf::Zero } else { LowHalf::ZeroInNans }))
}

/// A finite constant stays a constant, so that rules see what it is.
fn extended(b: &mut Builder, x: Value, wide: Type) -> Value {
    match b.bits_of(x).and_then(|bits| FloatFormat::of(b.ty(x)).finite_value(bits)) {
        Some(number) => b.float_constant(wide, number),
        None => b.make(Op::FloatExtend, wide, &[x]),
    }
}

/// Raises "invalid" if either scalar is a NaN, and otherwise nothing: it subtracts infinity from
/// itself or from zero.
fn signal_nans(b: &mut Builder, x: Value, y: Value) {
    let single = b.ty(x).of(Type::F32);
    let has_nan = b.compare_floats(FloatCond::UNORDERED, x, y);
    let (infinity, zero) = (b.float_constant(single, f64::INFINITY), b.constant(single, 0));
    let chosen = b.select(has_nan, infinity, zero);
    b.binary(Op::FSub, chosen, infinity);
}

fn with_bits(b: &mut Builder, op: Op, x: Value, bits: u128) -> Value {
    let y = constant(b, b.ty(x), bits);
    bitwise(b, op, x, y)
}

/// Logic on the bits of floats. A scalar that lives in a vector register stays there.
fn bitwise(b: &mut Builder, op: Op, x: Value, y: Value) -> Value {
    let ty = b.ty(x);
    if matches!(ty, Type::F32 | Type::F64) {
        let vector = b.vectors.narrowest_of(ty);
        let [x, y] = [x, y].map(|scalar| match b.bits_of(scalar) {
            Some(bits) => b.constant(vector, bits),
            None => b.make(Op::FromScalar, vector, &[scalar]),
        });
        let result = bitwise(b, op, x, y);
        return b.extract(result, 0);
    }
    let integer = if ty == Type::F128 { Type::I64.by(2) } else { ty.as_int() };
    let [x, y] = [x, y].map(|float| match b.limbs_of(float) {
        Some(&[low, high]) if ty == Type::F128 => {
            b.lanes_constant(integer, &[Scalar::Bits(low), Scalar::Bits(high)])
        }
        _ => b.bitcast(float, integer),
    });
    let result = b.binary(op, x, y);
    b.bitcast(result, ty)
}

/// Each kind of minimum or maximum, from the one that gives its second operand when in doubt.
fn extreme(b: &mut Builder, e: Expr, kind: Extremum, x: Value, y: Value) -> Value {
    let format = FloatFormat::of(e.ty);
    let magnitudes_are = |b: &Builder, value, test: &dyn Fn(u128) -> bool| {
        let passes = |lane: &Scalar| {
            lane.bits().is_some_and(|bits| test(u128::from(bits) & !format.sign_bit()))
        };
        b.lanes_of(value).is_some_and(|lanes| lanes.iter().all(passes))
    };
    let is_number = |b: &Builder, value| {
        e.flags.contains(Flags::NO_NAN) || magnitudes_are(b, value, &|m| m <= format.infinity())
    };
    let is_nonzero = |value| magnitudes_are(b, value, &|m| m != 0);
    let orders_zeros = kind != Extremum::SkipNan
        && !(e.flags.contains(Flags::NO_SIGNED_ZERO) || is_nonzero(x) || is_nonzero(y));
    let if_nan = |b: &mut Builder, tested, yes, no| {
        if is_number(b, tested) {
            return no;
        }
        let is_nan = b.compare_floats(FloatCond::UNORDERED, tested, tested);
        b.select(is_nan, yes, no)
    };
    let is_min = matches!(e.op, Op::FMin(_));
    let second_in_doubt = |b: &mut Builder, x, y| {
        // The target's own instruction may signal a quiet NaN.
        if b.function.is_strict {
            let cond = if is_min { FloatCond::LESS } else { FloatCond::GREATER };
            let is_first = b.compare_floats(cond, x, y);
            return b.select(is_first, x, y);
        }
        b.binary(if is_min { Op::FMin } else { Op::FMax }(Extremum::Second), x, y)
    };
    // A negative operand makes the minimum negative, and a positive one the maximum positive.
    let second = |b: &mut Builder, x, y| {
        let plain = second_in_doubt(b, x, y);
        if !orders_zeros {
            return plain;
        }
        let (inner, mask, outer) = if is_min {
            (Op::And, format.sign_bit(), Op::Or)
        } else {
            (Op::Or, format.sign_bit() - 1, Op::And)
        };
        let sign = with_bits(b, inner, x, mask);
        bitwise(b, outer, plain, sign)
    };
    let is_nan = |value| magnitudes_are(b, value, &|m| m > format.infinity());
    if let Some(other) = [(x, y), (y, x)].into_iter().find(|pair| is_nan(pair.0)).map(|pair| pair.1)
        && kind != Extremum::KeepNan
    {
        return other;
    }
    // In doubt, the zero that wins a tie is the answer.
    let winning_zero = if is_min { e.ty.sign_bit() } else { 0 };
    if kind == Extremum::SkipNanOrderZeros && b.bits_of(y) == Some(winning_zero) {
        return second_in_doubt(b, x, y);
    }
    // `x` is the one that is known to be a number, if either is.
    let (x, y) = if is_number(b, y) && !is_number(b, x) { (y, x) } else { (x, y) };
    match kind {
        Extremum::KeepNan => {
            let result = second(b, x, y);
            if_nan(b, x, x, result)
        }
        _ if orders_zeros => {
            let x = if_nan(b, x, y, x);
            let y = if_nan(b, y, x, y);
            second(b, x, y)
        }
        _ if is_number(b, y) => second(b, x, y),
        _ => {
            let result = second(b, y, x);
            if_nan(b, x, y, result)
        }
    }
}

const NAN_CLASSES: u16 = 0b11;
const ALL_CLASSES: u16 = 0x3ff;

/// As unsigned integers the classes are ranges, so each run of wanted ones takes one compare.
fn is_class(b: &mut Builder, x: Value, classes: u16) -> Value {
    let (ty, classes) = (b.ty(x), classes & ALL_CLASSES);
    if classes == 0 || classes == ALL_CLASSES {
        return b.constant(ty.of(Type::I1), (classes != 0).into());
    }
    // Even a quiet compare raises "invalid" for a signalling NaN.
    if !b.function.is_strict
        && matches!(ty.bits(), 32 | 64)
        && [NAN_CLASSES, ALL_CLASSES ^ NAN_CLASSES].contains(&classes)
    {
        let cond =
            if classes == NAN_CLASSES { FloatCond::UNORDERED } else { !FloatCond::UNORDERED };
        return b.compare_floats(cond, x, x);
    }
    let format = FloatFormat::of(ty);
    let mut bits = b.bitcast(x, ty.as_int());
    let (normal, infinity) = (1 << format.exponent_shift(), format.infinity());
    let quiet = infinity | (1 << (format.fraction_bits - 1));
    // Where each class starts, with its class bit when positive and when negative.
    let starts = [
        (0, 6, 5),
        (1, 7, 4),
        (normal, 8, 3),
        (infinity, 9, 2),
        (infinity + 1, 0, 0),
        (quiet, 1, 1),
    ];
    let wants = |bit: u32| classes >> bit & 1 != 0;
    let mut ranges: SmallVec<[(u128, bool); 12]> =
        starts.iter().map(|&(start, positive, _)| (start, wants(positive))).collect();
    let mut last = format.sign_bit() - 1;
    if starts.iter().all(|&(_, positive, negative)| wants(positive) == wants(negative)) {
        let mask = constant(b, ty.as_int(), last);
        bits = b.binary(Op::And, bits, mask);
    } else {
        ranges.extend(
            starts.map(|(start, _, negative)| (start | format.sign_bit(), wants(negative))),
        );
        last |= format.sign_bit();
    }
    ranges.dedup_by_key(|&mut (_, is_wanted)| is_wanted);
    // With wanted runs at both ends, the unwanted ones are fewer.
    let inverts = ranges[0].1 && ranges[ranges.len() - 1].1;
    let mut found = b.constant(ty.of(Type::I1), 0);
    for (i, &(start, _)) in ranges.iter().enumerate().filter(|(_, range)| range.1 != inverts) {
        let end = ranges.get(i + 1).map_or(last, |next| next.0 - 1);
        let first = constant(b, ty.as_int(), start);
        let is_inside = if start == end {
            b.compare(IntCond::Eq, bits, first)
        } else if end == last {
            b.compare(IntCond::Ge(Sign::Unsigned), bits, first)
        } else {
            let offset = b.binary(Op::Sub, bits, first);
            let length = constant(b, ty.as_int(), end - start + 1);
            b.compare(IntCond::Lt(Sign::Unsigned), offset, length)
        };
        found = b.binary(Op::Or, found, is_inside);
    }
    if inverts { b.not(found) } else { found }
}
