//! Integers as wide as a vector register, which are only moved or joined by logic.

use super::sole_load;
use crate::{Builder, Expr, Op, Type, Value, Values};

/// How deep a tree of logic is followed.
const MAX_DEPTH: u32 = 4;

/// What goes from memory to memory does so in the widest registers. Two words are left alone: they
/// were often just stored one by one, and a vector load would wait for both.
pub fn store(b: &mut Builder, e: Expr, address: Value, x: Value) -> Option<Value> {
    let ty = b.ty(x);
    let is_wide = !ty.is_vector() && ty.bits().is_multiple_of(b.vectors.widest);
    if !is_wide || !e.flags.is_empty() || b.function.avoids_vectors {
        return None;
    }
    vector_gain(b, x, 0)?;
    let vector = as_vector(b, x, Type::I64.by(ty.bits() as usize / 64));
    Some(b.store(address, vector))
}

/// How much is saved by having the integer in vector registers; `None` if it is not at hand there.
pub fn vector_gain(b: &Builder, x: Value, depth: u32) -> Option<u32> {
    match b.view(x) {
        (Op::WideConst(_), _) => Some(0),
        (Op::Bitcast, &[inner]) if b.ty(inner).is_vector() && b.ty(inner).bits() >= 8 => Some(2),
        (Op::Load, _) => sole_load(b, x).map(|_| 1),
        (Op::And | Op::Or | Op::Xor, &[left, right]) if depth < MAX_DEPTH && b.has_one_use(x) => {
            Some(vector_gain(b, left, depth + 1)? + vector_gain(b, right, depth + 1)?)
        }
        _ => None,
    }
}

/// For a value that has a [`vector_gain`].
pub fn as_vector(b: &mut Builder, x: Value, ty: Type) -> Value {
    match b.view(x) {
        (Op::WideConst(id), _) => {
            let limbs = b.tables.limbs.get(id.0).to_vec();
            b.constant_by(ty, |i| limbs[i])
        }
        (op @ (Op::And | Op::Or | Op::Xor), &[left, right]) => {
            let sides: Values = [left, right].into_iter().map(|x| as_vector(b, x, ty)).collect();
            b.make(op, ty, &sides)
        }
        _ => b.bitcast(x, ty),
    }
}
