//! Tests of a remainder, which need no quotient.

use crate::legalize::expand::inverse_of_odd;
use crate::{Builder, Expr, IntCond, Op, Sign, Value};

/// `x % d == 0` => `rotate_right(x * inverse + bias, k) <= limit`, where `d` is `odd << k`.
///
/// Multiplying by the inverse of `odd` is one-to-one, and takes each multiple of `odd` to its
/// quotient. So the multiples, and nothing else, land in the range of quotients, which the bias
/// moves up to start at zero. The rotation makes a quotient that `2^k` does not divide too large.
///
/// Unsigned, `x % d == r` asks the same of `x - r`, whose quotient is less if it has not wrapped.
#[inline]
pub fn simplify(b: &mut Builder, e: Expr) -> Option<Value> {
    let (Op::Compare(cond @ (IntCond::Eq | IntCond::Ne)), &[remainder, expected]) = e.view() else {
        return None;
    };
    let (Op::Rem(sign), &[x, divisor]) = b.view(remainder) else { return None };
    let ty = b.ty(x);
    let divisor = match sign {
        Sign::Signed => b.signed_of(divisor)?.unsigned_abs(),
        Sign::Unsigned => b.bits_of(divisor)?,
    };
    let rest = b.bits_of(expected)?;
    let is_possible = if sign == Sign::Signed { rest == 0 && divisor != 0 } else { rest < divisor };
    if !is_possible || !b.has_one_use(remainder) || b.is_legal() {
        return None;
    }
    let shift = divisor.trailing_zeros();
    let odd = divisor >> shift;
    if odd == 1 {
        let low = b.binary_with(Op::And, x, divisor - 1);
        return Some(b.make(e.op, e.ty, &[low, expected]));
    }
    let inverse = inverse_of_odd(odd.into()) as u64;
    let (bias, limit) = match sign {
        Sign::Unsigned => (rest.wrapping_mul(inverse).wrapping_neg(), (ty.ones() - rest) / divisor),
        Sign::Signed => {
            let greatest = (ty.ones() >> 1) / divisor;
            (greatest << shift, 2 * greatest)
        }
    };
    let product = b.binary_with(Op::Mul, x, inverse);
    let mut quotient = b.binary_with(Op::Add, product, bias);
    if shift > 0 {
        let count = b.constant(ty, shift.into());
        quotient = b.make(Op::FunnelRight, ty, &[quotient, quotient, count]);
    }
    let in_range = IntCond::Le(Sign::Unsigned);
    let cond = if cond == IntCond::Eq { in_range } else { in_range.invert() };
    let limit = b.constant(ty, limit);
    Some(b.make(Op::Compare(cond), e.ty, &[quotient, limit]))
}
