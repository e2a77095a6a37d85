//! Loads of what has just been stored, and stores that change nothing.

use crate::{Builder, Expr, Op, Type, Value};

/// How many nodes are searched for what may have changed a place since it was loaded.
const MAX_DISTANCE: usize = 32;

#[inline]
pub fn simplify(b: &mut Builder, e: Expr) -> Option<Value> {
    match e.view() {
        (Op::Load, &[address]) => match b.view(b.last_effect()?) {
            (Op::Store, &[to, stored]) if to == address && b.ty(stored) == e.ty => Some(stored),
            _ => None,
        },
        // Whatever is there refines poison. Nothing uses a store, so any value stands in for it.
        (Op::Store, &[address, stored]) => match b.view(stored) {
            (Op::Poison, _) => Some(address),
            (Op::Load, &[from]) if from == address && is_still_there(b, stored) => Some(address),
            (Op::Load, _) if e.flags.is_empty() => copy_stored_halves(b, address, stored),
            _ => None,
        },
        _ => None,
    }
}

/// A copy of 16 bytes that have just been stored as two words stores those words again. The
/// processor forwards no load from two stores, and would wait a dozen cycles.
fn copy_stored_halves(b: &mut Builder, to: Value, load: Value) -> Option<Value> {
    if b.ty(load).total_bits() != 128 || !b.has_one_use(load) {
        return None;
    }
    let (base, start) = b.base_and_offset(b.operands(load)[0]);
    let low = stored_word(b, load, base, start)?;
    let high = stored_word(b, load, base, start.wrapping_add(8))?;
    b.store(to, low);
    let beyond = b.offset(to, 8);
    Some(b.store(beyond, high))
}

/// What 8 of the bytes that a load reads were set to, if only stores beside them have come between.
fn stored_word(b: &Builder, load: Value, base: Value, start: i64) -> Option<Value> {
    let earlier = (0..load.0).rev().map(Value).filter(|&x| !b.is_constant(x)).take(MAX_DISTANCE);
    let mut in_block = earlier.take_while(|&x| b.node(x).block == b.node(load).block);
    let last = in_block.find(|&x| !leaves_alone(b, x, base, start, 8))?;
    let (Op::Store, &[address, stored]) = b.view(last) else { return None };
    let is_word = matches!(b.ty(stored), Type::I64 | Type::F64);
    (is_word && b.base_and_offset(address) == (base, start)).then_some(stored)
}

/// Whether the node is no effect, or a store beside so many bytes from `base + start` on.
fn leaves_alone(b: &Builder, value: Value, base: Value, start: i64, bytes: u32) -> bool {
    match b.view(value) {
        (Op::Store, &[address, stored]) => {
            let (own_base, offset) = b.base_and_offset(address);
            let touched = 1 - i64::from(b.ty(stored).bytes())..bytes.into();
            own_base == base && !touched.contains(&offset.wrapping_sub(start))
        }
        _ => !b.kind(value).is_root(),
    }
}

/// Whether every effect since the load has been a store beside it, from the same base.
fn is_still_there(b: &Builder, load: Value) -> bool {
    let (base, start) = b.base_and_offset(b.operands(load)[0]);
    let is_harmless = |value| leaves_alone(b, value, base, start, b.ty(load).bytes());
    // Debug notes may add constants, so those do not count.
    let mut since = (load.0..b.node_count() as u32).map(Value).filter(|&x| !b.is_constant(x));
    since.by_ref().take(MAX_DISTANCE).all(is_harmless) && since.next().is_none()
}
