//! Integer division, which x86 has no vector instruction for.

use super::registers::LSHR;
use crate::nodes::MachineNodes;
use faro_dag::{Builder, Expr, Op, Sign, Type, Value, sign_extend};
use faro_isa as isa;

/// `None` leaves other constants to the generic multiplies, and quadwords to scalar code.
pub fn divide(b: &mut Builder, e: Expr, sign: Sign) -> Option<Value> {
    let &[x, y] = e.operands else { return None };
    // Shifts and masks do better.
    if b.splat_of(y).is_some_and(u64::is_power_of_two) && e.op != Op::Div(Sign::Signed) {
        return None;
    }
    let quotient = match b.lane_of(y, 0) {
        // A float divide is inexact, which a strict function could see.
        None if e.ty.bits() <= 32 && !b.function.is_strict => in_floats(b, sign, x, y),
        // `vpsignb` has no zmm form.
        Some(_) if sign == Sign::Signed && crate::avx512::is_zmm(e.ty) => return None,
        Some(_) if e.ty.bits() == 8 && b.is_legal_type(e.ty) => bytes_by_constant(b, sign, x, y)?,
        _ => return None,
    };
    if e.op == Op::Div(sign) {
        return Some(quotient);
    }
    let multiple = b.binary(Op::Mul, quotient, y);
    Some(b.binary(Op::Sub, x, multiple))
}

/// A float divide is exact enough while the operands have fewer bits than its mantissa: a quotient
/// that is not whole lies further from the next integer than any rounding moves it.
fn in_floats(b: &mut Builder, sign: Sign, x: Value, y: Value) -> Value {
    let ty = b.ty(x);
    let float = if ty.bits() < 32 { Type::F32 } else { Type::F64 };
    // A padding lane could divide by zero, which traps in a program that has unmasked that exception.
    let per_half = (128 / float.bits()) as usize;
    let lanes = ty.lanes().next_multiple_of(per_half);
    let [dividend, divisor] = [x, y].map(|side| {
        let filled = b.repeat_lanes(side, lanes);
        b.make(Op::IntToFloat(sign), float.by(lanes), &[filled])
    });
    let ratio = b.binary(Op::FDiv, dividend, divisor);
    let quotient = b.make(Op::FloatToInt(sign), ty.by(lanes), &[ratio]);
    if lanes == ty.lanes() {
        return quotient;
    }
    // Otherwise the combiner would see that nothing reads the repeated lanes, and drop them.
    let quotient = b.unary(Op::Opaque, quotient);
    b.subvector(quotient, 0, ty.lanes())
}

/// A 16-bit reciprocal has bits to spare for a byte, so its high product needs no correction.
fn bytes_by_constant(b: &mut Builder, sign: Sign, x: Value, y: Value) -> Option<Value> {
    let (ty, divisors) = (b.ty(x), b.lanes_of(y)?);
    let size = |i: usize| match (sign, divisors[i].bits().unwrap_or(1)) {
        (Sign::Signed, bits) => sign_extend(bits, 8).unsigned_abs().max(1),
        (Sign::Unsigned, bits) => bits.max(1),
    };
    // The reciprocal of 1 does not fit, but rounding down works too if the dividend is one more.
    let has_one = (0..ty.lanes()).any(|i| size(i) == 1);
    let reciprocal = |i| if has_one { 0xffff / size(i) } else { 0x1_0000u64.div_ceil(size(i)) };
    let magnitude = if sign == Sign::Signed { b.unary(Op::Abs, x) } else { x };
    let words = b.reinterpret(magnitude, Type::I16);
    let [even, odd] = [(0, Op::And, 0xff), (1, LSHR, 8)].map(|(parity, op, constant)| {
        let bytes = b.binary_with(op, words, constant);
        let dividends = b.binary_with(Op::Add, bytes, has_one.into());
        let factors = b.constant_by(b.ty(words), |i| reciprocal(2 * i + parity));
        b.binary(Op::MulHigh(Sign::Unsigned), dividends, factors)
    });
    let odd = b.binary_with(Op::Shl, odd, 8);
    let both = b.binary(Op::Or, even, odd);
    let quotient = b.bitcast(both, ty);
    if sign == Sign::Unsigned {
        return Some(quotient);
    }
    let signed = b.machine(isa::VPSIGNB, ty, &[quotient, x]);
    Some(if b.is_nonnegative(y) { signed } else { b.machine(isa::VPSIGNB, ty, &[signed, y]) })
}
