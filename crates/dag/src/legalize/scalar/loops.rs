//! Multiplication and division of very wide integers, as loops.

use super::{expand, parameter, parts};
use crate::Sign::{Signed, Unsigned};
use crate::{Builder, Exit, Expr, IntCond, Op, Sign, Type, Value, Values};

/// Applies `step` to a state of wide integers `count` times, which is at least once.
fn repeat<const N: usize>(
    b: &mut Builder,
    count: u32,
    initial: [Value; N],
    step: impl FnOnce(&mut Builder, [Value; N]) -> [Value; N],
) -> [Value; N] {
    let arguments = |b: &Builder, left: Value, state: [Value; N]| -> Values {
        state.iter().flat_map(|&value| parts(b, value)).chain([left]).collect()
    };
    let (body, done) = (b.new_block(), b.new_block());
    let count = b.constant(Type::I32, count.into());
    b.jump(body, &arguments(b, count, initial));

    b.begin(body);
    let state = initial.map(|value| parameter(b, b.ty(value)));
    let left = b.parameter(Type::I32);
    let state = step(b, state);
    let left = b.binary_with(Op::Add, left, u64::MAX);
    let continues = b.compare_with(IntCond::Ne, left, 0);
    let again = Exit { target: body, weight: 0, arguments: &arguments(b, left, state) };
    b.branch(continues, again, done.into());
    b.begin(done);
    state
}

/// One limb of `y` at a time.
pub(super) fn multiply(b: &mut Builder, x: Value, y: Value) -> Value {
    let ty = b.ty(x);
    let zero = b.constant(ty, 0);
    repeat(b, ty.bits() / 64, [zero, x, y], |b, [total, x, y]| {
        let limb = b.convert(Unsigned, b.operands(y)[0], ty);
        let row = b.binary(Op::Mul, x, limb);
        let total = b.binary(Op::Add, total, row);
        [total, b.binary_with(Op::Shl, x, 64), b.binary_with(Op::Shr(Unsigned), y, 64)]
    })[0]
}

/// Long division, one bit at a time. The quotient enters the dividend as that leaves.
pub(super) fn divide(b: &mut Builder, e: Expr, sign: Sign) -> Value {
    let (x, y, ty) = (e.operands[0], e.operands[1], e.ty);
    let [dividend, divisor] = [x, y].map(|n| if sign == Signed { b.unary(Op::Abs, n) } else { n });
    let zero = b.constant(ty, 0);
    let [quotient, remainder] =
        repeat(b, ty.bits(), [dividend, zero], |b, [dividend, remainder]| {
            let next_bit = b.binary_with(Op::Shr(Unsigned), dividend, (ty.bits() - 1).into());
            let remainder = b.binary_with(Op::Shl, remainder, 1);
            let remainder = b.binary(Op::Or, remainder, next_bit);
            let reduced = b.binary(Op::Sub, remainder, divisor);
            let fits = b.compare(IntCond::Ge(Unsigned), remainder, divisor);
            let (dividend, digit) =
                (b.binary_with(Op::Shl, dividend, 1), b.convert(Unsigned, fits, ty));
            [b.binary(Op::Or, dividend, digit), b.select(fits, reduced, remainder)]
        });
    let (magnitude, signs) = match e.op {
        Op::Div(_) => (quotient, b.binary(Op::Xor, x, y)),
        _ => (remainder, x),
    };
    if sign == Unsigned {
        return magnitude;
    }
    let mask = expand::sign_mask(b, signs);
    expand::negate_where(b, magnitude, mask)
}
