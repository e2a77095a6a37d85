//! Division by constants, as multiplication by a scaled and rounded-up reciprocal.

use super::sign_mask;
use crate::Sign::{Signed, Unsigned};
use crate::{Builder, Expr, Flags, IntCond, Op, Scalar, Sign, Type, Value, sign_extend};
use smallvec::SmallVec;

type PerLane<T> = SmallVec<[T; 8]>;

pub(super) fn by_constant(b: &mut Builder, e: Expr) -> Option<Value> {
    let (Op::Div(sign) | Op::Rem(sign), &[x, y]) = e.view() else { return None };
    // Any lane that is undefined or zero makes the whole division undefined, or is padding.
    let lanes = b.lanes_of(y)?;
    let defined = |lane: &Scalar| lane.bits().filter(|&bits| bits != 0);
    let Some(first) = lanes.iter().find_map(defined) else {
        return Some(b.make(Op::Poison, e.ty, &[]));
    };
    let number = |bits: u64| match sign {
        Signed => i128::from(sign_extend(bits, e.ty.bits())),
        Unsigned => i128::from(bits),
    };
    let divisors: PerLane<i128> =
        lanes.iter().map(|lane| number(defined(lane).unwrap_or(first))).collect();
    let is_uniform = divisors.iter().all(|&divisor| divisor == divisors[0]);
    if is_uniform && e.op == Op::Div(Signed) && first == e.ty.sign_bit() {
        let is_least = b.compare_with(IntCond::Eq, x, first);
        return Some(b.convert(Unsigned, is_least, e.ty));
    }
    if is_uniform && divisors[0].unsigned_abs().is_power_of_two() {
        let divisor = PowerOfTwo { log: divisors[0].trailing_zeros(), is_negated: divisors[0] < 0 };
        return Some(by_power_of_two(b, e, divisor));
    }
    let quotient = if e.flags.contains(Flags::EXACT) {
        exact(b, sign, x, &divisors)
    } else if sign == Unsigned || (b.is_nonnegative(x) && divisors.iter().all(|&d| d > 0)) {
        unsigned(b, x, &divisors)
    } else {
        signed(b, x, &divisors)
    };
    if matches!(e.op, Op::Div(_)) {
        return Some(quotient);
    }
    let multiple = with_lanes(b, Op::Mul, quotient, &divisors, |&divisor| divisor as u64);
    Some(b.binary(Op::Sub, x, multiple))
}

/// `2^log`, or its negation.
#[derive(Clone, Copy)]
pub(crate) struct PowerOfTwo {
    pub log: u32,
    pub is_negated: bool,
}

/// A `Div` or `Rem` of any width.
pub(crate) fn by_power_of_two(b: &mut Builder, e: Expr, divisor: PowerOfTwo) -> Value {
    let (x, log) = (e.operands[0], u64::from(divisor.log));
    let rounds_down = matches!(e.op, Op::Div(Unsigned) | Op::Rem(Unsigned))
        || log == 0
        || e.flags.contains(Flags::EXACT)
        || b.is_nonnegative(x);
    let ones = b.signed_constant(e.ty, -1);
    let high_bits = b.binary_with(Op::Shl, ones, log);
    let low_bits = b.not(high_bits);
    // A shift rounds down, so a negative number is first raised by the divisor less one.
    let raised = if rounds_down {
        x
    } else if matches!(e.ty, Type::I32 | Type::I64) && log > 1 {
        let sum = b.binary(Op::Add, x, low_bits);
        let is_negative = b.compare_with(IntCond::Lt(Signed), x, 0);
        b.select(is_negative, sum, x)
    } else {
        let mask = if log == 1 { x } else { sign_mask(b, x) };
        let bias = b.binary_with(Op::Shr(Unsigned), mask, u64::from(e.ty.bits()) - log);
        b.binary(Op::Add, x, bias)
    };
    match e.op {
        Op::Div(sign) => {
            let quotient = b.binary_with(Op::Shr(sign), raised, log);
            if divisor.is_negated { b.negate(quotient) } else { quotient }
        }
        _ if rounds_down => b.binary(Op::And, x, low_bits),
        _ => {
            let multiple = b.binary(Op::And, raised, high_bits);
            b.binary(Op::Sub, x, multiple)
        }
    }
}

/// `x op constant`, with a constant made from each lane's item.
fn with_lanes<T>(
    b: &mut Builder,
    op: Op,
    x: Value,
    items: &[T],
    bits: impl Fn(&T) -> u64,
) -> Value {
    let lanes: PerLane<Scalar> = items.iter().map(|item| Scalar::Bits(bits(item))).collect();
    let constant = b.lanes_constant(b.ty(x), &lanes);
    if let Op::Compare(cond) = op {
        b.compare(cond, x, constant)
    } else {
        b.binary(op, x, constant)
    }
}

/// The number whose product with an odd one is 1, modulo `2^128` and so modulo any word.
pub(crate) fn inverse_of_odd(odd: u128) -> u128 {
    // Each of Newton's steps doubles the number of right bits, from three.
    (0..6).fold(odd, |guess, _| guess.wrapping_mul(2u128.wrapping_sub(odd.wrapping_mul(guess))))
}

/// With no remainder, dividing by an odd number is multiplying by its inverse.
fn exact(b: &mut Builder, sign: Sign, x: Value, divisors: &[i128]) -> Value {
    let inverse =
        |divisor: &i128| inverse_of_odd((divisor >> divisor.trailing_zeros()) as u128) as u64;
    let shifted = with_lanes(b, Op::Shr(sign), x, divisors, |d| d.trailing_zeros().into());
    with_lanes(b, Op::Mul, shifted, divisors, inverse)
}

/// `x / divisor == (x * factor) >> (width + shift)`.
#[derive(Clone, Copy)]
struct Reciprocal {
    /// It may have one bit more than the width.
    factor: u128,
    shift: u32,
}

impl Reciprocal {
    /// The one with the least shift that is right for every `x` up to `limit`.
    fn new(divisor: u64, limit: u64, width: u32) -> Reciprocal {
        let divisor = u128::from(divisor);
        let mut shift = 0;
        loop {
            let below_scale = u128::MAX >> (128 - width - shift);
            let excess = divisor - 1 - below_scale % divisor;
            // The error, `x * excess / scale`, must stay below one.
            if excess * u128::from(limit) <= below_scale {
                return Reciprocal { factor: below_scale / divisor + 1, shift };
            }
            shift += 1;
        }
    }

    fn fits(self, bits: u32) -> bool {
        self.factor >> bits == 0
    }
}

fn unsigned(b: &mut Builder, x: Value, divisors: &[i128]) -> Value {
    let (ty, limit) = (b.ty(x), b.max_value(x));
    let width = ty.bits();
    if divisors.iter().all(|&divisor| 2 * divisor > limit.into()) {
        let once = with_lanes(b, Op::Compare(IntCond::Ge(Unsigned)), x, divisors, |&d| d as u64);
        return b.convert(Unsigned, once, ty);
    }
    // Shifting out an even divisor's zeros first makes room for the factor.
    let plan = |&divisor: &i128| match Reciprocal::new(divisor as u64, limit, width) {
        whole if whole.fits(width) || divisor.count_ones() == 1 => (0, whole),
        // The wider word has room in any case.
        whole if ty.is_word() && width <= 16 => (0, whole),
        _ => {
            let zeros = divisor.trailing_zeros();
            (zeros, Reciprocal::new((divisor >> zeros) as u64, limit >> zeros, width))
        }
    };
    let plans: PerLane<(u32, Reciprocal)> = divisors.iter().map(plan).collect();
    let x = with_lanes(b, Op::Shr(Unsigned), x, &plans, |&(zeros, _)| zeros.into());
    if ty.is_word() && width <= 32 {
        return in_wider_word(b, Unsigned, x, plans[0].1).0;
    }
    let mut high = with_lanes(b, Op::MulHigh(Unsigned), x, &plans, |(_, r)| r.factor as u64);
    // A factor's extra bit adds `x`. The sum is halved on the way, so that it cannot overflow.
    let is_halved = |r: &Reciprocal| u64::from(!r.fits(width) && r.shift > 0);
    if plans.iter().any(|(_, r)| !r.fits(width)) {
        let rest = b.binary(Op::Sub, x, high);
        let rest =
            with_lanes(b, Op::And, rest, &plans, |(_, r)| if r.fits(width) { 0 } else { !0 });
        let half = with_lanes(b, Op::Shr(Unsigned), rest, &plans, |(_, r)| is_halved(r));
        high = b.binary(Op::Add, high, half);
    }
    with_lanes(b, Op::Shr(Unsigned), high, &plans, |(_, r)| u64::from(r.shift) - is_halved(r))
}

/// The scaled product of a scalar of at most 32 bits, by one multiplication in a wider word, and the
/// scalar in that word.
fn in_wider_word(b: &mut Builder, sign: Sign, x: Value, r: Reciprocal) -> (Value, Value) {
    let ty = b.ty(x);
    let product_bits = ty.bits() + (128 - r.factor.leading_zeros());
    let shift = ty.bits() + r.shift;
    let word = if product_bits <= 32 && shift < 32 { Type::I32 } else { Type::I64 };
    let is_lossless = b.flags(x).contains(if sign == Signed { Flags::NSW } else { Flags::NUW });
    let untruncated = match b.view(x) {
        (Op::Trunc, &[whole]) if is_lossless && b.ty(whole).is_word() => whole,
        _ => x,
    };
    let wide = b.convert(sign, untruncated, word);
    let quotient = if product_bits <= 64 && shift < 64 {
        let product = b.binary_with(Op::Mul, wide, r.factor as u64);
        b.binary_with(Op::Shr(sign), product, shift.into())
    } else {
        b.binary_with(Op::MulHigh(sign), wide, (r.factor as u64) << (64 - shift))
    };
    (b.convert(sign, quotient, ty), wide)
}

/// Divides by the magnitude, rounding down; adds one where `x` is negative; then applies the sign.
fn signed(b: &mut Builder, x: Value, divisors: &[i128]) -> Value {
    let ty = b.ty(x);
    let width = ty.bits();
    let plan = |divisor: &i128| match divisor.unsigned_abs() as u64 {
        // An exact reciprocal would not round a negative multiple down, so it is raised by one.
        1 => Reciprocal { factor: (1 << width) + 1, shift: 0 },
        d if d.is_power_of_two() => {
            Reciprocal { factor: (1 << (width - 1)) + 1, shift: d.ilog2() - 1 }
        }
        // The least number may have an error of a whole one, since it is rounded the other way.
        d => Reciprocal::new(d, ty.sign_bit() - 1, width),
    };
    let plans: PerLane<Reciprocal> = divisors.iter().map(plan).collect();
    let (floor, signed) = if ty.is_word() && width <= 32 {
        in_wider_word(b, Signed, x, plans[0])
    } else {
        let high = with_lanes(b, Op::MulHigh(Signed), x, &plans, |r| r.factor as u64);
        // A factor with its top bit set was taken as negative, which subtracted `x`.
        let missing = with_lanes(b, Op::And, x, &plans, |r| if r.fits(width - 1) { 0 } else { !0 });
        let high = b.binary(Op::Add, high, missing);
        (with_lanes(b, Op::Shr(Signed), high, &plans, |r| r.shift.into()), x)
    };
    // The extended copy is free to be overwritten.
    let mask = sign_mask(b, signed);
    let mask = b.convert(Signed, mask, ty);
    if divisors.iter().all(|&divisor| divisor < 0) {
        return b.binary(Op::Sub, mask, floor);
    }
    let quotient = b.binary(Op::Sub, floor, mask);
    let flipped = with_lanes(b, Op::Xor, quotient, divisors, |&divisor| (divisor >> 127) as u64);
    with_lanes(b, Op::Sub, flipped, divisors, |&divisor| (divisor >> 127) as u64)
}
