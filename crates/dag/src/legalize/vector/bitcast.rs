//! Bitcasts to and from vectors.

use super::layout::{Layout, assemble, registers};
use super::layout::{carrier, pieces};
use super::mask;
use crate::legalize::{join, parts};
use crate::{Builder, Op, Sign, Type, Value, Values};

pub fn bitcast(b: &mut Builder, x: Value, ty: Type) -> Option<Value> {
    let from = b.ty(x);
    let is_packed = |ty| Layout::of(ty) == Layout::Registers;
    if is_packed(from) && is_packed(ty) {
        return Some(recast(b, x, ty));
    }
    if from.is_vector() && from.lanes() == 1 {
        let scalar = b.extract(x, 0);
        return Some(b.bitcast(scalar, ty));
    }
    if ty.is_vector() && ty.lanes() == 1 {
        let scalar = b.bitcast(x, ty.element());
        return Some(join(b, ty, &[scalar]));
    }
    if let Some(value) = regroup_lanes(b, x, ty) {
        return Some(value);
    }
    let integer = integer_as_wide_as(ty)?;
    Some(match (from.is_vector(), ty.is_vector()) {
        (false, _) if is_packed(ty) && (from.is_int() || matches!(from, Type::F32 | Type::F64)) => {
            let held = in_registers(b, x, carrier(ty).element());
            let held = registers(b, held);
            assemble(b, ty, &held)
        }
        (_, false) if is_packed(from) && (ty.is_int() || matches!(ty, Type::F32 | Type::F64)) => {
            out_of_registers(b, x, ty)
        }
        _ if from != integer && ty != integer => {
            // The builder would fold the two steps back into one.
            let bits = b.bitcast(x, integer);
            if ty.is_vector() { bitcast(b, bits, ty)? } else { b.bitcast(bits, ty) }
        }
        (false, _) if Layout::of(ty) == Layout::Mask => join(b, ty, &[x]),
        (false, _) => {
            let lane = |i: usize| {
                let shifted =
                    b.binary_with(Op::Shr(Sign::Unsigned), x, i as u64 * u64::from(ty.bits()));
                let bits = b.convert(Sign::Unsigned, shifted, ty.as_int().element());
                b.bitcast(bits, ty.element())
            };
            let scalars: Values = (0..ty.lanes()).map(lane).collect();
            b.make(Op::Build, ty, &scalars)
        }
        _ if Layout::of(from) == Layout::Mask
            && let Some(bits) = mask::held_bits(b, x) =>
        {
            b.convert(Sign::Unsigned, bits, ty)
        }
        _ => (0..from.lanes()).fold(b.constant(ty, 0), |low, i| {
            // A store goes this way too, so a poison lane must not spoil its neighbours.
            let lane = b.extract(x, i);
            let lane = b.unary(Op::Freeze, lane);
            let bits = b.bitcast(lane, from.as_int().element());
            let wide = b.convert(Sign::Unsigned, bits, ty);
            let placed = b.binary_with(Op::Shl, wide, i as u64 * u64::from(from.bits()));
            b.binary(Op::Or, low, placed)
        }),
    })
}

pub fn integer_as_wide_as(ty: Type) -> Option<Type> {
    (ty.total_bits() <= Type::MAX_INT_BITS).then(|| Type::int(ty.total_bits()))
}

/// Between vectors where a lane of one is a whole number of the other's: one wide lane at a time.
fn regroup_lanes(b: &mut Builder, x: Value, ty: Type) -> Option<Value> {
    let from = b.ty(x);
    let (wide, narrow) = if from.bits() > ty.bits() { (from, ty) } else { (ty, from) };
    if !wide.is_vector() || Layout::of(wide) != Layout::Scalars || wide.bits() % narrow.bits() != 0
    {
        return None;
    }
    let ratio = (wide.bits() / narrow.bits()) as usize;
    let cast = |i| {
        if wide == from {
            let lane = b.extract(x, i);
            b.bitcast(lane, ty.by(ratio))
        } else {
            let group = b.subvector(x, i * ratio, ratio);
            b.bitcast(group, ty.by(1))
        }
    };
    let groups: Values = (0..wide.lanes()).map(cast).collect();
    Some(b.concatenate(&groups))
}

/// The same registers as those of another type, which needs as many and as wide.
fn recast(b: &mut Builder, x: Value, ty: Type) -> Value {
    let held = registers(b, x);
    let cast: Values =
        held.iter().zip(pieces(b, ty)).map(|(&x, piece)| b.bitcast(x, piece.register)).collect();
    assemble(b, ty, &cast)
}

/// A scalar's bits at the start of whole registers with lanes of `element`.
pub fn in_registers(b: &mut Builder, scalar: Value, element: Type) -> Value {
    let limbs = parts(b, scalar);
    let limb = b.ty(limbs[0]);
    let vector = match *limbs {
        [only] => b.make(Op::FromScalar, b.vectors.narrowest_of(limb), &[only]),
        _ => b.make(Op::Build, limb.by(limbs.len()), &limbs),
    };
    b.reinterpret(vector, element)
}

fn out_of_registers(b: &mut Builder, x: Value, ty: Type) -> Value {
    let limb = if ty.is_float() { ty } else { Type::int(ty.bits().next_power_of_two().min(64)) };
    let count = ty.bits().div_ceil(64) as usize;
    let vector = recast(b, x, limb.by(count.max(b.vectors.narrowest_of(limb).lanes())));
    let limbs: Values = (0..count).map(|i| b.extract(vector, i)).collect();
    if count == 1 && ty != limb {
        return b.convert(Sign::Unsigned, limbs[0], ty);
    }
    if count == 1 { limbs[0] } else { join(b, ty, &limbs) }
}
