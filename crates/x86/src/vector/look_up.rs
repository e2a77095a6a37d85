//! Lanes that are picked by the lanes of another vector.

use super::registers::{REGISTERS, is_packed, padded};
use crate::nodes::MachineNodes;
use faro_dag::{Builder, IntCond, Lane, Op, Sign, Type, Value};
use faro_isa as isa;

/// A table that takes more permutations than this is read from memory instead.
const MOST_PERMUTATIONS: usize = 4;

/// `table[indices[k]]` => `permute(table, indices)[k]`
///
/// The permutation is a common subexpression for every `k`, and the rules for shuffles then see that
/// each lane goes back where it was. An index out of range gives poison, so any conversion of the
/// indices will do that keeps those in range.
pub fn by_lane_of_indices(b: &mut Builder, table: Value, index: Value) -> Option<Value> {
    let ty = b.ty(table);
    let (indices, lane, kept) = origin(b, index)?;
    if !is_packed(ty) || !is_packed(b.ty(indices)) || (ty.is_float() && ty.bits() == 16) {
        return None;
    }
    let permutations = ty.lanes().div_ceil(reach(ty));
    let is_only_look_up = b.has_one_use(table) && b.has_one_use(indices);
    if permutations > MOST_PERMUTATIONS || (permutations > 1 && is_only_look_up) {
        return None;
    }
    let step = REGISTERS.most_lanes(ty);
    let start = lane - lane % step;
    let near = b.subvector(indices, start, step.min(b.ty(indices).lanes() - start).max(2));
    let near = b.binary_with(Op::And, near, kept);
    let near = b.convert(Sign::Unsigned, near, b.ty(near).of(ty.as_int()));
    let near = padded(b, near);
    let found = look_up(b, table, near);
    Some(b.extract(found, lane - start))
}

/// The vector and the lane that an index is taken from, and the bits of it that are kept.
fn origin(b: &Builder, mut index: Value) -> Option<(Value, usize, u64)> {
    const MOST_STEPS: usize = 4;
    let mut kept = u64::MAX;
    for _ in 0..MOST_STEPS {
        index = match b.view(index) {
            (Op::Extract(lane), &[indices]) => return Some((indices, lane as usize, kept)),
            (Op::Extend(Sign::Unsigned), &[narrow]) => narrow,
            // A negative index is out of range, unless a mask or a short type drops copies of its sign.
            (Op::Extend(Sign::Signed), &[narrow])
                if kept == u64::MAX && b.ty(index).bits() >= 8 =>
            {
                narrow
            }
            (Op::Trunc, &[wide]) => {
                kept &= b.ty(index).ones();
                wide
            }
            (Op::And, &[whole, mask]) => {
                kept &= b.bits_of(mask)?;
                whole
            }
            _ => return None,
        };
    }
    None
}

/// How many lanes of a table one instruction can choose from.
fn reach(table: Type) -> usize {
    (if table.bits() < 32 { 128 } else { 256 } / table.bits()) as usize
}

/// `indices` fills a register, with lanes as wide as the table's.
fn look_up(b: &mut Builder, table: Value, indices: Value) -> Value {
    let ty = b.ty(table);
    if ty.lanes() <= reach(ty) {
        return permute(b, table, indices);
    }
    let half = ty.lanes().next_power_of_two() / 2;
    let [low, high] = [0, half].map(|start| {
        let part = b.subvector(table, start, half);
        look_up(b, part, indices)
    });
    let bit = b.binary_with(Op::And, indices, half as u64);
    let is_low = b.compare_with(IntCond::Eq, bit, 0);
    b.select(is_low, low, high)
}

/// Each instruction takes an index modulo its reach, as long as that is below 128 bytes.
fn permute(b: &mut Builder, table: Value, mut indices: Value) -> Value {
    let (ty, result) = (b.ty(table), b.ty(indices).of(b.ty(table)));
    let is_in_halves = ty.total_bits() <= 128 && (ty.bits() < 32 || result.total_bits() == 128);
    let (bits, modulus) = if is_in_halves { (result.total_bits(), 128) } else { (256, 256) };
    let [lanes, modulus] = [bits, modulus].map(|bits| (bits / ty.bits()) as usize);
    // `vpshufb` also reads the top bit, so only the others need no mask.
    if let Some((whole, mask)) = b.with_constant(Op::And, indices)
        && ty.bits() >= 32
        && !mask as usize & (modulus - 1) == 0
    {
        indices = whole;
    }
    let lane = |i| if i % modulus < ty.lanes() { Lane::of(0, i % modulus) } else { Lane::Poison };
    let table = if lanes == ty.lanes() { table } else { b.shuffle_by(&[table], lanes, lane) };
    let (register, indices) = (ty.by(lanes), b.subvector(indices, 0, lanes));
    let across = if ty.is_float() { isa::VPERMPS } else { isa::VPERMD };
    let found = match (ty.bits(), is_in_halves) {
        (8, _) => b.machine(isa::VPSHUFB, register, &[table, indices]),
        (16, _) => {
            let doubled = b.binary_with(Op::Mul, indices, 0x0202);
            let bytes = b.binary_with(Op::Add, doubled, 0x0100);
            b.machine(isa::VPSHUFB, register, &[table, bytes])
        }
        (32, true) => b.machine(isa::VPERMILPS, register, &[table, indices]),
        (32, false) => b.machine(across, register, &[indices, table]),
        (_, true) => {
            let doubled = b.binary(Op::Add, indices, indices);
            b.machine(isa::VPERMILPD, register, &[table, doubled])
        }
        (_, false) => {
            let doubled = b.binary(Op::Add, indices, indices);
            let words = b.reinterpret(doubled, Type::I32);
            let pairs = b.shuffle_by(&[words], 8, |i| Lane::of(0, i & !1));
            let odd = b.constant_by(Type::I32.by(8), |i| i as u64 % 2);
            let control = b.binary(Op::Or, pairs, odd);
            b.machine(across, register, &[control, table])
        }
    };
    b.subvector(found, 0, result.lanes())
}
