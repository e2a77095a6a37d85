//! Loads of what has just been stored, and stores that change nothing.

use crate::{Builder, Expr, Op, Value};

/// How many nodes are searched for what may have changed a place since it was loaded.
const MAX_DISTANCE: usize = 32;

#[inline]
pub fn simplify(b: &Builder, e: Expr) -> Option<Value> {
    match e.view() {
        (Op::Load, &[address]) => match b.view(b.last_effect()?) {
            (Op::Store, &[to, stored]) if to == address && b.ty(stored) == e.ty => Some(stored),
            _ => None,
        },
        // Whatever is there refines poison. Nothing uses a store, so any value stands in for it.
        (Op::Store, &[address, stored]) => match b.view(stored) {
            (Op::Poison, _) => Some(address),
            (Op::Load, &[from]) if from == address && is_still_there(b, stored) => Some(address),
            _ => None,
        },
        _ => None,
    }
}

/// Whether every effect since the load has been a store beside it, from the same base.
fn is_still_there(b: &Builder, load: Value) -> bool {
    let (base, start) = b.base_and_offset(b.operands(load)[0]);
    let is_harmless = |value| match b.view(value) {
        (Op::Store, &[address, stored]) => {
            let (own_base, offset) = b.base_and_offset(address);
            let touched = 1 - i64::from(b.ty(stored).bytes())..b.ty(load).bytes().into();
            own_base == base && !touched.contains(&offset.wrapping_sub(start))
        }
        _ => !b.kind(value).is_root(),
    };
    // Debug notes may add constants, so those do not count.
    let mut since = (load.0..b.node_count() as u32).map(Value).filter(|&x| !b.is_constant(x));
    since.by_ref().take(MAX_DISTANCE).all(is_harmless) && since.next().is_none()
}
