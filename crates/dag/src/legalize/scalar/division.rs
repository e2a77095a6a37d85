//! Division of integers that fill two or more limbs.

use num_bigint::BigUint;

use super::limbs::significant;
use super::{constant_limbs, expand, loops, parts};
use crate::Sign::{Signed, Unsigned};
use crate::{Builder, Checked, Expr, Goal, IntCond, Op, Sign, Type, Value};

pub(super) fn divide(b: &mut Builder, e: Expr, sign: Sign, x: &[Value], y: &[Value]) -> Value {
    if let Some(limbs) = constant_limbs(b, e.operands[1]) {
        let zero_limbs = limbs.iter().take_while(|&&limb| limb == 0).count();
        let log = 64 * zero_limbs as u32 + limbs.get(zero_limbs).map_or(0, |l| l.trailing_zeros());
        let ones: u32 = limbs.iter().map(|limb| limb.count_ones()).sum();
        let is_negated = sign == Signed && ones != 0 && log + ones == e.ty.bits();
        if ones == 1 || is_negated {
            return expand::divide_by_power_of_two(b, e, expand::PowerOfTwo { log, is_negated });
        }
        if let &[low, high] = &limbs[..]
            && ones != 0
            && significant(b, x) == 2
            && let Some(result) = by_constant(b, e, sign, u128::from(high) << 64 | u128::from(low))
        {
            return result;
        }
    }
    let is_quotient = matches!(e.op, Op::Div(_));
    if significant(b, x) <= 1 && significant(b, y) <= 1 {
        let result = b.binary(if is_quotient { Op::Div } else { Op::Rem }(Unsigned), x[0], y[0]);
        return b.convert(Unsigned, result, e.ty);
    }
    if e.ty != Type::I128 {
        return loops::divide(b, e, sign);
    }
    let name = match (is_quotient, sign) {
        (true, Signed) => "__divti3",
        (true, Unsigned) => "__udivti3",
        (false, Signed) => "__modti3",
        (false, Unsigned) => "__umodti3",
    };
    b.call_arithmetic(name, e.ty, e.operands)
}

/// An unsigned `i128` by a divisor whose odd part leaves 1 of `2^64`, as 3, 5 and 10 do. By that part,
/// the sum of the limbs has the same remainder as the whole. What is left divides exactly.
fn divide_by_sum_of_limbs(b: &mut Builder, e: Expr, divisor: u64) -> Value {
    let (x, shift) = (e.operands[0], u64::from(divisor.trailing_zeros()));
    let odd = divisor >> shift;
    let reduced = b.binary_with(Op::Shr(Unsigned), x, shift);
    let limbs = parts(b, reduced);
    let wrapped = b.make(Op::Add, Type::I64, &limbs);
    let carry = b.make(Op::Overflows(Checked::Add, Unsigned), Type::I1, &limbs);
    let zero = b.constant(Type::I64, 0);
    let chain = b.effect(Op::CarryChain(Checked::Add), &[carry, wrapped, zero]);
    let sum = b.make(Op::Result(0), Type::I64, &[chain]);
    let remainder = b.binary_with(Op::Rem(Unsigned), sum, odd);
    if e.op == Op::Rem(Unsigned) {
        let raised = b.binary_with(Op::Shl, remainder, shift);
        let shifted_out = b.binary_with(Op::And, parts(b, x)[0], (1 << shift) - 1);
        let whole = b.binary(Op::Or, raised, shifted_out);
        return b.convert(Unsigned, whole, e.ty);
    }
    let remainder = b.convert(Unsigned, remainder, e.ty);
    let multiple = b.binary(Op::Sub, reduced, remainder);
    let inverse = wide_constant(b, expand::inverse_of_odd(odd.into()));
    b.binary(Op::Mul, multiple, inverse)
}

/// An `i128` by a constant that is no power of two, if that is better than a call.
fn by_constant(b: &mut Builder, e: Expr, sign: Sign, divisor: u128) -> Option<Value> {
    let magnitude = if sign == Signed { (divisor as i128).unsigned_abs() } else { divisor };
    let sums_limbs = u64::try_from(magnitude)
        .is_ok_and(|short| u64::MAX.is_multiple_of(short >> short.trailing_zeros()));
    let greatest_high_limb = b.max_value(parts(b, e.operands[0])[1]);
    let is_for_speed = b.function.goal == Goal::Speed;
    Some(match sign {
        Unsigned if sums_limbs => divide_by_sum_of_limbs(b, e, divisor as u64),
        Unsigned if divisor >> 63 > greatest_high_limb.into() => divide_at_most_once(b, e),
        Unsigned if is_for_speed => divide_by_reciprocal(b, e, divisor),
        // With a reciprocal, the two negations would leave no gain over libgcc.
        Signed if sums_limbs && is_for_speed => divide_magnitudes(b, e, divisor as i128),
        _ => return None,
    })
}

/// By a divisor that is over half of the greatest dividend.
fn divide_at_most_once(b: &mut Builder, e: Expr) -> Value {
    let (x, divisor) = (e.operands[0], e.operands[1]);
    let fits = b.compare(IntCond::Ge(Unsigned), x, divisor);
    if e.op == Op::Div(Unsigned) {
        return b.convert(Unsigned, fits, e.ty);
    }
    let rest = b.binary(Op::Sub, x, divisor);
    b.select(fits, rest, x)
}

fn divide_magnitudes(b: &mut Builder, e: Expr, divisor: i128) -> Value {
    let (x, is_quotient) = (e.operands[0], e.op == Op::Div(Signed));
    let mask = expand::sign_mask(b, x);
    let magnitudes = [expand::negate_where(b, x, mask), wide_constant(b, divisor.unsigned_abs())];
    let op = if is_quotient { Op::Div(Unsigned) } else { Op::Rem(Unsigned) };
    let result = b.make(op, e.ty, &magnitudes);
    let mask = if is_quotient && divisor < 0 { b.not(mask) } else { mask };
    expand::negate_where(b, result, mask)
}

fn divide_by_reciprocal(b: &mut Builder, e: Expr, divisor: u128) -> Value {
    let x = e.operands[0];
    let quotient = quotient_by_reciprocal(b, x, divisor);
    if e.op == Op::Div(Unsigned) {
        return quotient;
    }
    // A remainder that fits one limb needs no more of the product.
    let ty = if divisor >> 64 == 0 { Type::I64 } else { Type::I128 };
    let [x, quotient, divisor] = [x, quotient, e.operands[1]].map(|n| b.convert(Unsigned, n, ty));
    let multiple = b.binary(Op::Mul, quotient, divisor);
    let remainder = b.binary(Op::Sub, x, multiple);
    b.convert(Unsigned, remainder, e.ty)
}

/// `x * ceil(2^(128 + shift) / divisor) >> (128 + shift)`, for a divisor that is no power of two.
///
/// That is the quotient if rounding up added at most `2^shift`. With one bit more it always does,
/// and then the factor's top bit adds `x` itself, in a sum that is halved so that it cannot overflow.
fn quotient_by_reciprocal(b: &mut Builder, x: Value, divisor: u128) -> Value {
    let shift = divisor.ilog2();
    let reciprocal = |shift: u32| (BigUint::from(1u8) << (128 + shift)) / divisor + 1u8;
    let excess = divisor
        - u128::try_from((BigUint::from(1u8) << (128 + shift)) % divisor).expect("it is less");
    let is_short = excess <= 1 << shift;
    let factor = reciprocal(shift + u32::from(!is_short)).to_u64_digits();
    let factor = b.wide_constant(Type::I128, &factor);
    let mut high = b.binary(Op::MulHigh(Unsigned), x, factor);
    if !is_short {
        let rest = b.binary(Op::Sub, x, high);
        let half = b.binary_with(Op::Shr(Unsigned), rest, 1);
        high = b.binary(Op::Add, high, half);
    }
    b.binary_with(Op::Shr(Unsigned), high, shift.into())
}

fn wide_constant(b: &mut Builder, number: u128) -> Value {
    b.wide_constant(Type::I128, &[number as u64, (number >> 64) as u64])
}
