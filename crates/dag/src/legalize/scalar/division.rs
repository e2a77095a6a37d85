//! Division of integers that fill two or more limbs.

use num_bigint::BigUint;

use super::limbs::significant;
use super::{constant_limbs, expand, loops, parts};
use crate::Sign::{Signed, Unsigned};
use crate::{Builder, Checked, Expr, Goal, Op, Sign, Type, Value};

pub(super) fn divide(b: &mut Builder, e: Expr, sign: Sign, x: &[Value], y: &[Value]) -> Value {
    if let Some(limbs) = constant_limbs(b, e.operands[1]) {
        let zero_limbs = limbs.iter().take_while(|&&limb| limb == 0).count();
        let log = 64 * zero_limbs as u32 + limbs.get(zero_limbs).map_or(0, |l| l.trailing_zeros());
        let ones: u32 = limbs.iter().map(|limb| limb.count_ones()).sum();
        let is_negative = sign == Signed && ones != 0 && log + ones == e.ty.bits();
        if ones == 1 || is_negative {
            return expand::divide_by_power_of_two(b, e, log, is_negative);
        }
        if let (Unsigned, &[divisor @ (1..), 0]) = (sign, &limbs[..])
            && u64::MAX.is_multiple_of(divisor >> log)
            && significant(b, x) == 2
        {
            return divide_by_sum_of_limbs(b, e, divisor);
        }
        if let &[low, high] = &limbs[..]
            && ones != 0
            && significant(b, x) == 2
            && b.function.goal == Goal::Speed
        {
            return divide_by_constant(b, e, sign, u128::from(high) << 64 | u128::from(low));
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

/// An `i128` by any other constant. Signed numbers are divided by their magnitudes.
fn divide_by_constant(b: &mut Builder, e: Expr, sign: Sign, divisor: u128) -> Value {
    let x = e.operands[0];
    if sign == Signed {
        let (mask, is_negative) = (expand::sign_mask(b, x), (divisor as i128) < 0);
        let magnitude = expand::negate_where(b, x, mask);
        let divisor = wide_constant(b, (divisor as i128).unsigned_abs());
        let is_quotient = e.op == Op::Div(Signed);
        let op = if is_quotient { Op::Div(Unsigned) } else { Op::Rem(Unsigned) };
        let result = b.binary(op, magnitude, divisor);
        let mask = if is_quotient && is_negative { b.not(mask) } else { mask };
        return expand::negate_where(b, result, mask);
    }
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
