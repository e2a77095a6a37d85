//! Conversions of floats, in terms of those between `f32` or `f64` and signed words.

use super::bfloat::{self, LowHalf};
use super::format::{FloatFormat, constant, power_of_two};
use super::{bounds, negate_where, sign_mask};
use crate::Sign::{Signed, Unsigned};
use crate::{
    Builder, Expr, Extremum, Flags, FloatCond, IntCond, Op, Rounding, Sign, Type, Value, low_bits,
};

const SHR: Op = Op::Shr(Unsigned);

pub(super) fn node(b: &mut Builder, e: Expr) -> Option<Value> {
    let x = e.operands[0];
    let (source, single) = (b.ty(x), e.ty.of(Type::F32));
    Some(match e.op {
        Op::IntToFloat(sign) => from_integer(b, e, sign)?,
        Op::FloatExtend if source.element() == Type::BF16 && e.ty == single => bfloat::extend(b, x),
        // The greatest `half` fits, and infinity is out of range either way.
        Op::FloatToInt(sign) if source.element() == Type::F16 && e.ty.bits() > 64 => {
            let word = b.make(Op::FloatToInt(sign), e.ty.of(Type::I32), &[x]);
            b.convert(sign, word, e.ty)
        }
        _ if source.bits() == 16 && e.ty != single => {
            let wider = b.make(Op::FloatExtend, single, &[x]);
            b.build(Expr { operands: &[wider], ..e })
        }

        Op::FloatTrunc
            if source == single && e.ty.element() == Type::BF16 && !b.function.is_strict =>
        {
            bfloat::from_single(b, x, LowHalf::Unknown)
        }
        Op::FloatToInt(sign) => to_integer(b, sign, x, e.ty)?,
        Op::FloatToIntSat(sign) => to_clamped_integer(b, sign, x, e.ty),
        // One call in place of two.
        Op::RoundToInt if source == Type::F128 && e.ty.bits() <= 64 && !b.function.is_strict => {
            let word = b.call_runtime("lrintf128", Type::I64, &[x]);
            b.convert(Signed, word, e.ty)
        }
        Op::RoundToInt => {
            let whole = b.unary(Op::Round(Rounding::Current), x);
            b.make(Op::FloatToInt(Signed), e.ty, &[whole])
        }
        _ => return None,
    })
}

/// The narrowest type that has conversions of its own and holds every `bits`-bit integer.
fn carrier(bits: u32, sign: Sign) -> Option<(u32, Sign)> {
    let signed_bits = bits + u32::from(sign == Unsigned);
    match (signed_bits, bits) {
        (..=32, _) => Some((32, Signed)),
        (..=64, _) => Some((64, Signed)),
        (_, 64) => Some((64, Unsigned)),
        (_, ..=128) => Some((128, sign)),
        _ => None,
    }
}

fn from_integer(b: &mut Builder, e: Expr, sign: Sign) -> Option<Value> {
    let x = e.operands[0];
    let (source, single) = (b.ty(x), e.ty.of(Type::F32));
    if e.ty.element() == Type::BF16
        && !b.function.is_strict
        && let Some(rounded) = bfloat::from_integer(b, sign, x)
    {
        return Some(rounded);
    }
    if e.ty.bits() == 16 {
        // `half` overflows before `f32` rounds. `bfloat` does not, and must not round twice.
        let wider = if e.ty.element() == Type::BF16 && source.bits() > 24 {
            from_leading_bits(b, sign, x, single, 24)
        } else {
            b.build(Expr { ty: single, ..e })
        };
        return Some(b.make(Op::FloatTrunc, e.ty, &[wider]));
    }
    let is_signed = sign == Signed || e.flags.contains(Flags::NONNEGATIVE) || b.is_nonnegative(x);
    let Some((bits, how)) = carrier(source.bits(), if is_signed { Signed } else { Unsigned })
    else {
        return Some(from_leading_bits(b, sign, x, e.ty, 127));
    };
    if bits != source.bits() {
        let wider = b.convert(sign, x, source.of(Type::int(bits)));
        return Some(b.make(Op::IntToFloat(how), e.ty, &[wider]));
    }
    if how != sign {
        return Some(b.make(Op::IntToFloat(how), e.ty, &[x]));
    }
    (bits == 64 && sign == Unsigned && e.ty.bits() <= 64).then(|| from_unsigned_word(b, x, e.ty))
}

/// A number with its top bit set is halved, keeping the lost bit for rounding, and doubled again.
fn from_unsigned_word(b: &mut Builder, x: Value, ty: Type) -> Value {
    let (half, lost) = (b.binary_with(SHR, x, 1), b.binary_with(Op::And, x, 1));
    let half = b.binary(Op::Or, half, lost);
    let is_large = b.compare_with(IntCond::Lt(Signed), x, 0);
    let small = b.select(is_large, half, x);
    let float = b.make(Op::IntToFloat(Signed), ty, &[small]);
    let doubled = b.binary(Op::FAdd, float, float);
    b.select(is_large, doubled, float)
}

/// Converts the `kept` leading bits of the magnitude, the last of which says whether any lower one
/// is set, and scales the result. The sign goes back on first, since rounding may depend on it.
fn from_leading_bits(b: &mut Builder, sign: Sign, x: Value, ty: Type, kept: u32) -> Value {
    let (source, format) = (b.ty(x), FloatFormat::of(ty));
    let word = source.of(Type::I32);
    let magnitude = if sign == Signed { b.unary(Op::Abs, x) } else { x };
    let zeros = b.unary(Op::LeadingZeros, magnitude);
    let zeros = b.convert(Unsigned, zeros, word);
    let most = b.constant(word, (source.bits() - kept).into());
    let dropped = b.binary(Op::SubSat(Unsigned), most, zeros);
    let amount = b.convert(Unsigned, dropped, source);
    let leading = b.binary(SHR, magnitude, amount);
    let restored = b.binary(Op::Shl, leading, amount);
    let is_inexact = b.compare(IntCond::Ne, restored, magnitude);
    let [leading, sticky] =
        [leading, is_inexact].map(|x| b.convert(Unsigned, x, source.of(Type::int(kept + 1))));
    let mut leading = b.binary(Op::Or, leading, sticky);
    if sign == Signed {
        let mask = sign_mask(b, x);
        let mask = b.convert(Signed, mask, b.ty(leading));
        leading = negate_where(b, leading, mask);
    }
    let float = b.make(Op::IntToFloat(Signed), ty, &[leading]);

    // Where the scale is clamped, the product overflows all the same.
    let exponent = b.binary_with(Op::Min(Unsigned), dropped, format.bias().into());
    let exponent = b.convert(Unsigned, exponent, ty.as_int());
    let exponent = b.binary_with(Op::Shl, exponent, format.exponent_shift().into());
    let one = constant(b, ty.as_int(), format.power_of_two(0));
    let scale = b.binary(Op::Add, one, exponent);
    let scale = b.bitcast(scale, ty);
    b.binary(Op::FMul, float, scale)
}

fn to_integer(b: &mut Builder, sign: Sign, x: Value, ty: Type) -> Option<Value> {
    let Some((bits, how)) = carrier(ty.bits(), sign) else {
        return Some(from_fields(b, x, ty));
    };
    if bits != ty.bits() {
        let wider = b.make(Op::FloatToInt(how), ty.of(Type::int(bits)), &[x]);
        return Some(b.convert(sign, wider, ty));
    }
    if bits != 64 || sign == Signed || b.ty(x).bits() > 80 {
        return None;
    }
    // Only a large number is lowered, so that nothing but the conversion can be inexact.
    let (limit, zero) = (power_of_two(b, b.ty(x), 63), b.constant(b.ty(x), 0));
    let is_large = b.compare_floats(FloatCond::GREATER | FloatCond::EQUAL, x, limit);
    let offset = b.select(is_large, limit, zero);
    let lowered = b.binary(Op::FSub, x, offset);
    let low_bits = b.make(Op::FloatToInt(Signed), ty, &[lowered]);
    let top_bit = b.convert(Unsigned, is_large, ty);
    let top_bit = b.binary_with(Op::Shl, top_bit, 63);
    Some(b.binary(Op::Xor, low_bits, top_bit))
}

/// An integer wider than any float: the significand, shifted by the exponent.
fn from_fields(b: &mut Builder, x: Value, ty: Type) -> Value {
    let (format, integer) = (FloatFormat::of(b.ty(x)), b.ty(x).as_int());
    let bits = b.bitcast(x, integer);
    let leading_one = 1 << format.fraction_bits;
    let [fraction, one] = [leading_one - 1, leading_one].map(|bits| constant(b, integer, bits));
    let fraction = b.binary(Op::And, bits, fraction);
    let significand = b.binary(Op::Or, fraction, one);
    let exponent = b.binary_with(SHR, bits, format.exponent_shift().into());
    let exponent = b.convert(Unsigned, exponent, ty.of(Type::I32));
    let exponent = b.binary_with(Op::And, exponent, low_bits(format.exponent_bits));

    // At this exponent the significand is the integer.
    let level = b.constant(ty.of(Type::I32), (format.bias() + format.fraction_bits).into());
    let down = b.binary(Op::SubSat(Unsigned), level, exponent);
    let down = b.binary_with(Op::Min(Unsigned), down, (format.fraction_bits + 1).into());
    let down = b.convert(Unsigned, down, integer);
    let up = b.binary(Op::SubSat(Unsigned), exponent, level);
    let up = b.convert(Unsigned, up, ty);
    let whole = b.binary(SHR, significand, down);
    let whole = b.convert(Unsigned, whole, ty);
    let magnitude = b.binary(Op::Shl, whole, up);
    let mask = sign_mask(b, bits);
    let mask = b.convert(Signed, mask, ty);
    negate_where(b, magnitude, mask)
}

fn to_clamped_integer(b: &mut Builder, sign: Sign, x: Value, ty: Type) -> Value {
    let (float, format) = (b.ty(x), FloatFormat::of(b.ty(x)));
    let magnitude_bits = ty.bits() - u32::from(sign == Signed);
    let low = match sign {
        Signed => constant(b, float, format.power_of_two(magnitude_bits) | format.sign_bit()),
        Unsigned => b.constant(float, 0),
    };
    let result = if float.bits() <= 64 && magnitude_bits <= format.fraction_bits {
        // Both bounds are floats, so clamp first. A NaN becomes the lower one.
        let high = b.float_constant(float, low_bits(magnitude_bits) as f64);
        let clamped = b.binary(Op::FMax(Extremum::Second), x, low);
        let clamped = b.binary(Op::FMin(Extremum::Second), clamped, high);
        b.make(Op::FloatToInt(sign), ty, &[clamped])
    } else {
        let (least, greatest) = bounds(b, ty, sign);
        let high = power_of_two(b, float, magnitude_bits);
        let plain = b.make(Op::FloatToInt(sign), ty, &[x]);
        let is_above_low = b.compare_floats(FloatCond::GREATER, x, low);
        let result = b.select(is_above_low, plain, least);
        let is_too_high = b.compare_floats(FloatCond::GREATER | FloatCond::EQUAL, x, high);
        b.select(is_too_high, greatest, result)
    };
    if sign == Unsigned {
        return result;
    }
    let (is_nan, zero) = (b.compare_floats(FloatCond::UNORDERED, x, x), b.constant(ty, 0));
    b.select(is_nan, zero, result)
}
