//! Compares of lanes that need less than the number that they compare.

use crate::{Builder, IntCond, Op, Sign, Value, sign_extend};
use smallvec::SmallVec;

pub fn simplify(b: &mut Builder, cond: IntCond, x: Value, y: Value) -> Option<Value> {
    if !b.has_one_use(x) {
        return None;
    }
    match b.view(x) {
        (Op::CountOnes, &[counted]) => few_ones(b, cond, counted, b.bits_of(y)?),
        (Op::Rem(sign), &[dividend, divisor]) if cond.sign().is_none() && b.is_zero(y) => {
            divisibility(b, cond, sign, dividend, divisor)
        }
        _ => None,
    }
}

/// Whether none, at most one or exactly one bit is set, without counting.
fn few_ones(b: &mut Builder, cond: IntCond, x: Value, count: u64) -> Option<Value> {
    const ABOVE: IntCond = IntCond::Gt(Sign::Unsigned);
    let (join, test) = match (cond, count) {
        (IntCond::Eq | IntCond::Ne, 0) => return Some(b.compare_with(cond, x, 0)),
        (IntCond::Lt(Sign::Unsigned), 2) => (Op::And, IntCond::Eq),
        (ABOVE, 1) => (Op::And, IntCond::Ne),
        (IntCond::Eq, 1) => (Op::Xor, ABOVE),
        (IntCond::Ne, 1) => (Op::Xor, ABOVE.invert()),
        _ => return None,
    };
    // `x - 1` differs from `x` in its lowest set bit and below. So `x & (x - 1)` lacks that bit,
    // and `x ^ (x - 1)` is above `x - 1` only if there is such a bit and none higher.
    let below = b.binary_with(Op::Add, x, u64::MAX);
    let joined = b.binary(join, x, below);
    Some(if join == Op::And {
        b.compare_with(test, joined, 0)
    } else {
        b.compare(test, joined, below)
    })
}

/// How one lane tests for a multiple of its divisor.
struct Test {
    inverse: u64,
    bias: u64,
    rotation: u64,
    limit: u64,
}

/// `x % d == 0` for a constant `d`, with no quotient.
///
/// Multiplying by the inverse of `d`'s odd part is a bijection that takes each multiple to its
/// quotient, so the multiples fill a range and nothing else falls in it. Signed quotients lie on
/// both sides of 0, and a bias moves them above it. A rotation then turns any low bit that should
/// be clear into a high one.
fn divisibility(
    b: &mut Builder,
    cond: IntCond,
    sign: Sign,
    x: Value,
    divisor: Value,
) -> Option<Value> {
    let ty = b.ty(x);
    let test = |bits: u64| {
        let size =
            if sign == Sign::Signed { sign_extend(bits, ty.bits()).unsigned_abs() } else { bits };
        let rotation = u64::from(size.trailing_zeros());
        let odd = size.checked_shr(rotation as u32)?;
        // Newton's step doubles the number of right bits, and an odd number has three to start with.
        let step =
            |inverse: u64| inverse.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(inverse)));
        let inverse = (0..5).fold(odd, |inverse, _| step(inverse));
        // A power of two divides a number whatever its sign is taken to be.
        if sign == Sign::Unsigned || odd == 1 {
            return Some(Test { inverse, bias: 0, rotation, limit: ty.ones() / size });
        }
        let most = (ty.ones() >> 1) / size;
        Some(Test { inverse, bias: most << rotation, rotation, limit: 2 * most })
    };
    let lanes = b.lanes_of(divisor)?;
    let tests: SmallVec<[Test; 8]> =
        lanes.iter().map(|lane| test(lane.bits()?)).collect::<Option<_>>()?;
    if tests.iter().all(|test| test.inverse == 1) {
        let low_bits = b.constant_by(ty, |i| (1 << tests[i].rotation) - 1);
        let remainder = b.binary(Op::And, x, low_bits);
        return Some(b.compare_with(cond, remainder, 0));
    }
    let fields: [fn(&Test) -> u64; 4] = [|t| t.inverse, |t| t.bias, |t| t.rotation, |t| t.limit];
    let [inverse, bias, rotation, limit] =
        fields.map(|field| b.constant_by(ty, |i| field(&tests[i])));
    let product = b.binary(Op::Mul, x, inverse);
    let mut key = b.binary(Op::Add, product, bias);
    if !b.is_zero(rotation) {
        key = b.make(Op::FunnelRight, ty, &[key, key, rotation]);
    }
    let is_multiple = IntCond::Le(Sign::Unsigned);
    Some(b.compare(
        if cond == IntCond::Eq { is_multiple } else { is_multiple.invert() },
        key,
        limit,
    ))
}
