//! Funnel shifts and rotates, where there is better than the generic two shifts.

use super::native;
use super::registers::{LSHR, padded};
use super::shift::{by_scalar, high_halves, into_high_half, powers_of_two, uniform};
use crate::nodes::MachineNodes;
use faro_dag::{Builder, Lane, Op, Sign, Type, Value};
use faro_isa as isa;

pub fn in_one_register(
    b: &mut Builder,
    op: Op,
    high: Value,
    low: Value,
    amount: Value,
) -> Option<Value> {
    let ty = b.ty(high);
    let width = u64::from(ty.bits());
    let is_left = op == Op::FunnelLeft;
    if let Some(count) = b.splat_of(amount) {
        let left = if is_left { count } else { count.wrapping_neg() } % width;
        if high != low || !left.is_multiple_of(8) {
            return None;
        }
        let (bytes, size) = (b.reinterpret(high, Type::I8), width as usize / 8);
        let source = |i: usize| i / size * size + (i + size - left as usize / 8) % size;
        let rotated = b.shuffle_by(&[bytes], ty.bytes() as usize, |i| Lane::of(0, source(i)));
        return Some(b.bitcast(rotated, ty));
    }
    let amount = b.binary_with(Op::And, amount, width - 1);
    // Two multiplies shift words by constants.
    if width == 16
        && (is_left || high == low)
        && let Some(counts) = b.lanes_of(amount)
    {
        let left = |count: u64| if is_left { count } else { count.wrapping_neg() % width };
        let factors = b.constant_by(ty, |i| 1 << left(counts[i].bits().unwrap_or(0)));
        let (kept, entering) =
            (b.binary(Op::Mul, high, factors), b.binary(Op::MulHigh(Sign::Unsigned), low, factors));
        return Some(b.binary(Op::Or, kept, entering));
    }
    if width < 32 {
        return Some(in_pairs(b, op, high, low, amount));
    }
    // Unlike the generic shifts, these give 0 for an amount that is the whole width.
    let whole = b.constant(ty, width);
    let rest = b.binary(Op::Sub, whole, amount);
    let (up, down) = if is_left { (amount, rest) } else { (rest, amount) };
    let high = b.machine(native::lanewise_shift(Op::Shl, ty)?, ty, &[high, up]);
    let low = b.machine(native::lanewise_shift(LSHR, ty)?, ty, &[low, down]);
    Some(b.binary(Op::Or, high, low))
}

/// Joins each pair of bytes or words in a lane of twice the width, shifts that, and packs.
fn in_pairs(b: &mut Builder, op: Op, high: Value, low: Value, amount: Value) -> Value {
    let ty = b.ty(high);
    let (width, per_block) = (u64::from(ty.bits()), (128 / ty.bits()) as usize);
    let is_left = op == Op::FunnelLeft;
    let count = uniform(b, amount, 0);
    let shifted = [0, per_block / 2].map(|first| {
        let unpack = |b: &mut Builder, sources: &[Value]| {
            let pairs = b.shuffle_by(sources, ty.lanes(), |i| match i % 2 {
                source if source == sources.len() => Lane::Zero,
                source => Lane::of(source, i / per_block * per_block + first + i % per_block / 2),
            });
            b.reinterpret(pairs, Type::int(2 * ty.bits()))
        };
        let (pairs, op) = (unpack(b, &[low, high]), if is_left { Op::Shl } else { LSHR });
        let moved = if let Some(count) = count {
            by_scalar(b, op, pairs, count)
        } else if !is_left && b.lane_of(amount, 0).is_some() {
            let amounts = unpack(b, &[amount]);
            let raised = into_high_half(b, pairs, amounts);
            return b.binary_with(LSHR, raised, width);
        } else if width == 16 {
            let amounts = unpack(b, &[amount]);
            b.binary(op, pairs, amounts)
        } else {
            let factors = powers_of_two(b, amount, |n| if is_left { n } else { 7 - n });
            let factors = unpack(b, &[factors]);
            let raised = b.binary(Op::Mul, pairs, factors);
            let aligned = b.binary_with(Op::Shl, raised, u64::from(!is_left));
            return b.binary_with(LSHR, aligned, 8);
        };
        if is_left {
            b.binary_with(LSHR, moved, width)
        } else {
            b.binary_with(Op::And, moved, ty.ones())
        }
    });
    b.machine(if width == 8 { isa::VPACKUSWB } else { isa::VPACKUSDW }, ty, &shifted)
}

/// Bytes or words so few that their pairs fit one register.
pub fn on_few_lanes(
    b: &mut Builder,
    op: Op,
    high: Value,
    low: Value,
    amount: Value,
) -> Option<Value> {
    let ty = b.ty(high);
    if ty.bits() > 16 || ty.total_bits() > 64 || b.splat_of(amount).is_some() {
        return None;
    }
    let pairs = b.shuffle_by(&[low, high], 2 * ty.lanes(), |i| Lane::of(i % 2, i / 2));
    let pairs = b.reinterpret(pairs, Type::int(2 * ty.bits()));
    let amount = b.binary_with(Op::And, amount, (ty.bits() - 1).into());
    let register = padded(b, amount);
    let is_left = op == Op::FunnelLeft;
    let amount = match uniform(b, register, 0) {
        Some(count) if is_left => {
            let count = b.convert(Sign::Unsigned, count, b.ty(pairs).element());
            b.splat(count, ty.lanes())
        }
        _ => b.convert(Sign::Unsigned, amount, b.ty(pairs)),
    };
    if !is_left && b.lane_of(amount, 0).is_none() {
        let lowered = b.binary(LSHR, pairs, amount);
        return Some(b.convert(Sign::Unsigned, lowered, ty));
    }
    let raised =
        if is_left { b.binary(Op::Shl, pairs, amount) } else { into_high_half(b, pairs, amount) };
    Some(high_halves(b, raised, ty))
}
