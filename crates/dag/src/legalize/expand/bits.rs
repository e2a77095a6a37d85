//! Counting and reversing bits, by shifts and masks.

use crate::{Builder, Expr, Flags, Op, Sign, Type, Value};

const SHR: Op = Op::Shr(Sign::Unsigned);

pub(super) fn node(b: &mut Builder, op: Op, x: Value) -> Option<Value> {
    let bits = b.ty(x).bits();
    if !matches!(bits, 8 | 16 | 32 | 64) {
        return None;
    }
    let widths = |from: u32, to: u32| (from.ilog2()..to.ilog2()).map(|log| 1 << log);
    Some(match op {
        Op::CountOnes => count_ones(b, x),
        Op::LeadingZeros => {
            let smeared = widths(1, bits).fold(x, |x, width| {
                let shifted = b.binary_with(SHR, x, width);
                b.binary(Op::Or, x, shifted)
            });
            let above = b.not(smeared);
            b.unary(Op::CountOnes, above)
        }
        Op::TrailingZeros => {
            let (less, inverted) = (b.binary_with(Op::Add, x, u64::MAX), b.not(x));
            let below = b.binary(Op::And, less, inverted);
            b.unary(Op::CountOnes, below)
        }
        Op::ByteSwap => widths(8, bits).fold(x, |x, width| swap_fields(b, x, width)),
        Op::BitReverse => {
            let bytes = if bits == 8 { x } else { b.unary(Op::ByteSwap, x) };
            widths(1, 8).rev().fold(bytes, |x, width| swap_fields(b, x, width))
        }
        _ => return None,
    })
}

/// The reverse of a number of up to four bits, in the low bits of the result. A constant has an entry
/// of four bits for each number.
pub(super) fn reversed_by_table(b: &mut Builder, x: Value, bits: u32) -> Value {
    let entry = |number: u64| number.reverse_bits() >> (64 - bits) << (4 * number);
    let ty = if bits == 4 { Type::I64 } else { Type::I32 };
    let table = b.constant(ty, (0..1 << bits).map(entry).sum());
    let index = b.convert(Sign::Unsigned, x, ty);
    let position = b.binary_with(Op::Shl, index, 2);
    b.binary(SHR, table, position)
}

/// Every other field of `width` bits, from the lowest: `0x55..`, `0x33..`, `0x0f..`.
fn even_fields(width: u64) -> u64 {
    u64::MAX / ((1 << width) + 1)
}

/// Exchanges each even field with the next.
fn swap_fields(b: &mut Builder, x: Value, width: u64) -> Value {
    let ty = b.ty(x);
    if 2 * width == ty.bits().into() {
        let amount = b.constant(ty, width);
        return b.make(Op::FunnelLeft, ty, &[x, x, amount]);
    }
    let (even, odd) = split_fields(b, x, width);
    let raised = b.binary_with(Op::Shl, even, width);
    b.build(Expr::new(Op::Or, ty, &[raised, odd]).with_flags(Flags::DISJOINT))
}

/// The even fields, and the odd ones moved into their places.
fn split_fields(b: &mut Builder, x: Value, width: u64) -> (Value, Value) {
    let lowered = b.binary_with(SHR, x, width);
    let mask = even_fields(width);
    (b.binary_with(Op::And, x, mask), b.binary_with(Op::And, lowered, mask))
}

fn count_ones(b: &mut Builder, x: Value) -> Value {
    let per_byte = [1, 2, 4].into_iter().fold(x, |x, width| {
        let (even, odd) = split_fields(b, x, width);
        b.binary(Op::Add, even, odd)
    });
    let sums = b.binary_with(Op::Mul, per_byte, u64::MAX / 0xff);
    b.binary_with(SHR, sums, u64::from(b.ty(x).bits() - 8))
}
