//! Vectors that are only tested: a scalar made from all the lanes, and then compared with a constant,
//! is "any" or "all" of a compare of the lanes.

use super::wide::{as_vector, vector_gain};
use crate::{Builder, IntCond, Op, Reduction, Sign, Type, Value};

/// A compare of scalars.
pub fn compare(b: &mut Builder, cond: IntCond, x: Value, y: Value) -> Option<Value> {
    if let Some(holds) = of_reduction(b, cond, x, y) {
        return Some(holds);
    }
    if cond.sign().is_some() {
        return None;
    }
    let equal = of_mask_bits(b, x, y).or_else(|| of_wide_integers(b, x, y))?;
    Some(equal.result_of(b, cond))
}

/// A reduction of a mask, which is true if two scalars are equal or else if they differ.
struct Equality {
    kind: Reduction,
    mask: Value,
    true_if: IntCond,
}

impl Equality {
    fn result_of(self, b: &mut Builder, cond: IntCond) -> Value {
        let reduced = b.make(Op::Reduce(self.kind), Type::I1, &[self.mask]);
        if cond == self.true_if { reduced } else { b.not(reduced) }
    }
}

/// `bitcast mask != 0` is "any" and `bitcast mask == -1` is "all", which need no bits in order. So
/// is a count of those bits that is compared with 0, or with the number of lanes.
fn of_mask_bits(b: &Builder, x: Value, y: Value) -> Option<Equality> {
    let counted = counted_bits(b, x);
    let bits = counted.unwrap_or(x);
    let (Op::Bitcast, &[mask]) = b.view(bits) else { return None };
    if b.ty(mask).element() != Type::I1 || !b.has_one_use(bits) {
        return None;
    }
    let is_full = match counted {
        Some(_) => b.bits_of(y) == Some(b.ty(mask).lanes() as u64),
        None => b.is_all_ones(y),
    };
    if b.is_zero(y) {
        Some(Equality { kind: Reduction::Or, mask, true_if: IntCond::Ne })
    } else {
        is_full.then_some(Equality { kind: Reduction::And, mask, true_if: IntCond::Eq })
    }
}

/// The integer whose set bits `count` counts, through conversions that lose nothing.
fn counted_bits(b: &Builder, count: Value) -> Option<Value> {
    let unextended = |x| match b.view(x) {
        (Op::Extend(Sign::Unsigned), &[narrow]) => narrow,
        _ => x,
    };
    let whole = match b.view(count) {
        (Op::Trunc, &[whole]) if b.ty(count).bits() >= 8 && b.ty(whole).is_word() => whole,
        _ => unextended(count),
    };
    let (Op::CountOnes, &[bits]) = b.view(whole) else { return None };
    b.has_one_use(count).then(|| unextended(bits))
}

/// | Reduction | Test | Is |
/// |---|---|---|
/// | `or`, `umax` | `== 0` | all lanes are 0 |
/// | `and`, `umin` | `== -1` | all lanes are -1 |
/// | `umin` | `== 0` | any lane is 0 |
/// | `or`, `umax`, `smin` | `< 0` | any lane is negative |
/// | `and`, `umin`, `smax` | `< 0` | all lanes are negative |
/// | a maximum | `> c`, with its sign | any lane is `> c` |
/// | a minimum | `> c`, with its sign | all lanes are `> c` |
fn of_reduction(b: &mut Builder, cond: IntCond, x: Value, y: Value) -> Option<Value> {
    // `(or of the lanes) & c` is the `or` of the masked lanes.
    let (reduced, kept) = b.with_constant(Op::And, x).unwrap_or((x, b.ty(x).ones()));
    let (Op::Reduce(kind), &[vector]) = b.view(reduced) else { return None };
    let (ty, bound) = (b.ty(vector), b.bits_of(y)?);
    let is_bitwise = matches!(kind, Reduction::Or | Reduction::And);
    if ty.bits() < 8
        || !b.has_one_use(x)
        || !b.has_one_use(reduced)
        || (x != reduced && !is_bitwise)
    {
        return None;
    }
    const UNSIGNED_MAX: Reduction = Reduction::Max(Sign::Unsigned);
    const UNSIGNED_MIN: Reduction = Reduction::Min(Sign::Unsigned);
    let tests_sign = match cond {
        IntCond::Lt(Sign::Signed) | IntCond::Ge(Sign::Signed) => bound == 0,
        IntCond::Gt(Sign::Signed) | IntCond::Le(Sign::Signed) => bound == ty.ones(),
        _ => false,
    };
    let is_above = matches!(cond, IntCond::Gt(_) | IntCond::Ge(_));
    let is_equality = cond.sign().is_none();
    // Whether one lane for which the compare holds makes it hold for the reduction.
    let one_suffices = match kind {
        Reduction::Max(sign) if cond.sign() == Some(sign) => is_above,
        Reduction::Min(sign) if cond.sign() == Some(sign) => !is_above,
        Reduction::Or | UNSIGNED_MAX if tests_sign => !is_above,
        Reduction::And | UNSIGNED_MIN if tests_sign => is_above,
        Reduction::Or | UNSIGNED_MAX if is_equality && bound == 0 => cond == IntCond::Ne,
        Reduction::And | UNSIGNED_MIN if is_equality && bound == kept => cond == IntCond::Ne,
        UNSIGNED_MIN if is_equality && bound == 0 => cond == IntCond::Eq,
        UNSIGNED_MAX if is_equality && bound == ty.ones() => cond == IntCond::Eq,
        _ => return None,
    };
    let masked = b.binary_with(Op::And, vector, kept);
    // The sign bits are a mask already, so `x >= 0` is asked as `x < 0`.
    if tests_sign && is_above {
        let negative = b.compare_with(IntCond::Lt(Sign::Signed), masked, 0);
        let opposite = if one_suffices { Reduction::And } else { Reduction::Or };
        let fails = b.make(Op::Reduce(opposite), Type::I1, &[negative]);
        return Some(b.not(fails));
    }
    let mask = b.compare_with(cond, masked, bound);
    let kind = if one_suffices { Reduction::Or } else { Reduction::And };
    Some(b.make(Op::Reduce(kind), Type::I1, &[mask]))
}

/// Integers as wide as a vector register are compared there, if they come from vectors or from memory.
fn of_wide_integers(b: &mut Builder, x: Value, y: Value) -> Option<Equality> {
    let bits = b.ty(x).bits();
    if !bits.is_multiple_of(b.vectors.narrowest) || b.function.avoids_vectors {
        return None;
    }
    let gain = vector_gain(b, x, 0)? + vector_gain(b, y, 0)?;
    // One load of two words is tested as quickly where it is.
    if gain < 2 && bits == b.vectors.narrowest {
        return None;
    }
    let ty = Type::I64.by(bits as usize / 64);
    let [x, y] = [x, y].map(|side| as_vector(b, side, ty));
    let mask = b.compare(IntCond::Eq, x, y);
    Some(Equality { kind: Reduction::And, mask, true_if: IntCond::Eq })
}
