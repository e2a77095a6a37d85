//! Scalar float conversions that x86 has an instruction or a trick for.

use crate::nodes::MachineNodes;
use crate::vector::native::{CURRENT_ROUNDING, strict_predicate};
use faro_dag::legalize::expand::power_of_two;
use faro_dag::{Builder, Expr, Flags, FloatCond, Op, Sign, Type, Value};
use faro_isa as isa;

pub(super) fn expand(b: &mut Builder, e: Expr) -> Option<Value> {
    let x = e.operands[0];
    let is_strict = b.function.is_strict;
    Some(match (e.op, b.ty(x), e.ty) {
        (Op::FCompare(cond), Type::F32 | Type::F64, _) if is_strict => {
            compare_by_mask(b, cond, e.flags, e.operands)
        }
        // These instructions convert four lanes, and junk in the others would raise exceptions.
        (Op::FloatExtend, Type::F16, Type::F32) | (Op::FloatTrunc, Type::F32, Type::F16)
            if is_strict =>
        {
            let copies = b.splat(x, 4);
            let converted = b.make(e.op, e.ty.by(4), &[copies]);
            b.extract(converted, 0)
        }
        // The quick unsigned conversions assume rounding to nearest, and raise stray exceptions.
        (Op::FloatToInt(_) | Op::IntToFloat(_), ..) if is_strict => return None,
        (Op::FloatExtend, Type::F16, Type::F32) => b.machine(isa::VCVTPH2PS, e.ty, &[x]),
        (Op::FloatExtend, Type::BF16, Type::F32) => b.machine_with(isa::VPSLLD, e.ty, &[x], 16),
        (Op::FloatTrunc, Type::F32, Type::F16) => {
            b.machine_with(isa::VCVTPS2PH, e.ty, &[x], CURRENT_ROUNDING)
        }
        (Op::Bitcast, Type::F16 | Type::BF16, Type::F16 | Type::BF16) => {
            let bits = b.bitcast(x, Type::I16);
            b.insert(Expr::new(Op::Bitcast, e.ty, &[bits]))
        }
        (Op::FloatToInt(Sign::Unsigned), Type::F32 | Type::F64, Type::I64) => to_unsigned(b, x),
        (Op::IntToFloat(Sign::Unsigned), Type::I64, Type::F64)
            if !e.flags.contains(Flags::NONNEGATIVE) && !b.is_nonnegative(x) =>
        {
            from_unsigned(b, x)
        }
        _ => return None,
    })
}

/// A compare of scalars that runs once, and signals as its flags say.
pub fn compare_by_mask(b: &mut Builder, cond: FloatCond, flags: Flags, sides: &[Value]) -> Value {
    let ty = b.ty(sides[0]);
    let op = if ty == Type::F32 { isa::VCMPSS } else { isa::VCMPSD };
    let mask = b.machine_with(op, ty, sides, strict_predicate(cond, flags));
    let bits = b.bitcast(mask, ty.as_int());
    b.convert(Sign::Unsigned, bits, Type::I1)
}

/// Out of range the instruction gives the top bit alone, which then lets the excess in.
fn to_unsigned(b: &mut Builder, x: Value) -> Value {
    let convert = if b.ty(x) == Type::F32 { isa::VCVTTSS2SI } else { isa::VCVTTSD2SI };
    let limit = power_of_two(b, b.ty(x), 63);
    let plain = b.machine(convert, Type::I64, &[x]);
    let excess = b.binary(Op::FSub, x, limit);
    let excess = b.machine(convert, Type::I64, &[excess]);
    let is_large = b.binary_with(Op::Shr(Sign::Signed), plain, 63);
    let excess = b.binary(Op::And, excess, is_large);
    b.binary(Op::Or, excess, plain)
}

/// Each half becomes the fraction of a power of two that makes it exact. Less those powers, they
/// are added with one rounding.
fn from_unsigned(b: &mut Builder, x: Value) -> Value {
    const TOPS: [u64; 2] = [0x4330_0000, 0x4530_0000];
    let word = b.make(Op::FromScalar, Type::I64.by(2), &[x]);
    let halves = b.reinterpret(word, Type::I32);
    let tops = b.constant_by(Type::I32.by(4), |i| TOPS[i % 2]);
    let biased = b.machine(isa::VPUNPCKLDQ, Type::I32.by(4), &[halves, tops]);
    let biased = b.reinterpret(biased, Type::F64);
    let powers = b.constant_by(Type::F64.by(2), |i| TOPS[i] << 32);
    let exact = b.binary(Op::FSub, biased, powers);
    let (low, high) = (b.extract(exact, 0), b.extract(exact, 1));
    b.binary(Op::FAdd, low, high)
}
