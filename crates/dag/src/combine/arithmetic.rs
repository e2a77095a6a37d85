//! Integer arithmetic and logic.

use super::shifts::{is_scale, mask_before_shift, shift_in_low_half};
use crate::{Builder, Expr, Flags, Op, Sign, Type, Value, fold, low_bits};

pub fn simplify(b: &mut Builder, e: Expr) -> Option<Value> {
    let &[x, y] = e.operands else { return None };
    match (e.op, b.bits_of(y)) {
        (Op::Add, None) => [(x, y), (y, x)]
            .into_iter()
            .find_map(|(x, y)| add_of_negation(b, x, y).or_else(|| add_of_field(b, x, y)))
            .or_else(|| indexed_symbol(b, x, y)),
        (Op::Sub, None) => difference_with_own_term(b, x, y),
        (Op::Mul, None) => scaled_factor(b, x, y).or_else(|| scaled_factor(b, y, x)),
        (Op::And, None) => and_of_equal_shifts(b, x, y),
        (Op::Or, None) => super::bytes::load_of_bytes(b, e),
        // A vector subtracts all ones, which is cheaper to make than the 1 it would add.
        (Op::Sub, Some(c)) if !e.ty.is_vector() => {
            Some(b.binary_with(Op::Add, x, c.wrapping_neg()))
        }
        (Op::Mul, Some(c)) => multiply_by_constant(b, e, x, c),
        (Op::And, Some(c)) => merge_constants(b, e, x, c)
            .or_else(|| redundant_mask(b, e.ty, x, c))
            .or_else(|| shorter_mask(b, x, c))
            .or_else(|| shift_in_low_half(b, x, c)),
        (Op::Or | Op::Xor, Some(c)) => {
            merge_constants(b, e, x, c).or_else(|| not_of_compare(b, e, x))
        }
        _ => None,
    }
}

/// `x + (0 - y)` => `x - y`, as a GEP with a negated index leaves it, `x + (c - y)` => `x - y + c`, and
/// `x + (y - x)` => `y`.
fn add_of_negation(b: &mut Builder, x: Value, y: Value) -> Option<Value> {
    if let (Op::Sub, &[minuend, subtrahend]) = b.view(y)
        && subtrahend == x
    {
        return Some(minuend);
    }
    // A segment's base is free only as a term of an address.
    if !b.has_one_use(y) || matches!(b.op(x), Op::SegmentBase(_)) {
        return None;
    }
    if let (Op::Sub, &[minuend, subtrahend]) = b.view(y)
        && b.ty(x).is_word()
        && !b.is_constant(x)
        && let Some(minuend) = b.bits_of(minuend)
    {
        let difference = b.binary(Op::Sub, x, subtrahend);
        return Some(b.binary_with(Op::Add, difference, minuend));
    }
    let negated = match b.with_constant(Op::Shl, y) {
        Some((index, count)) if b.has_one_use(index) => {
            let negated = cheaper_negation(b, index)?;
            b.binary_with(Op::Shl, negated, count)
        }
        _ => cheaper_negation(b, y)?,
    };
    Some(b.binary(Op::Sub, x, negated))
}

/// `-x`, if that is less work than `x`.
fn cheaper_negation(b: &mut Builder, x: Value) -> Option<Value> {
    match b.view(x) {
        (Op::Extend(Sign::Signed), &[bit]) if b.ty(bit) == Type::I1 => {
            Some(b.convert(Sign::Unsigned, bit, b.ty(x)))
        }
        _ => b.negation_of(x),
    }
}

/// `x + (y << 2 & m)` => `x + ((y & m >> 2) << 2)`, where an address does the shift.
fn add_of_field(b: &mut Builder, x: Value, field: Value) -> Option<Value> {
    let (shifted, mask) = b.with_constant(Op::And, field)?;
    let (_, count) = b.with_constant(Op::Shl, shifted)?;
    if b.ty(x) != Type::I64 || !is_scale(b, count) || !b.has_one_use(field) {
        return None;
    }
    let index = mask_before_shift(b, shifted, mask)?;
    Some(b.binary(Op::Add, x, index))
}

/// `(x << 2) * y` => `(x * y) << 2`, where an address or a `lea` can do the shift.
fn scaled_factor(b: &mut Builder, scaled: Value, y: Value) -> Option<Value> {
    let (x, count) = b.with_constant(Op::Shl, scaled)?;
    let is_own = b.has_one_use(scaled) && b.node(scaled).block == b.block();
    (b.ty(x).is_word() && is_scale(b, count) && is_own && b.op(y) != Op::Parameter).then(|| {
        let product = b.binary(Op::Mul, x, y);
        b.binary_with(Op::Shl, product, count)
    })
}

/// `x - (x - y)` => `y`, and `(x + y) - x` => `y`.
fn difference_with_own_term(b: &Builder, x: Value, y: Value) -> Option<Value> {
    match (b.view(x), b.view(y)) {
        (_, (Op::Sub, &[minuend, other])) if minuend == x => Some(other),
        ((Op::Add, &[own, other] | &[other, own]), _) if own == y => Some(other),
        _ => None,
    }
}

/// `(x << n) & (y << n)` => `(x & y) << n`. It does not wrap if `x << n` does not.
fn and_of_equal_shifts(b: &mut Builder, x: Value, y: Value) -> Option<Value> {
    let ((Op::Shl, &[left, count]), (Op::Shl, &[right, same])) = (b.view(x), b.view(y)) else {
        return None;
    };
    if count != same || !b.ty(x).is_word() || !(b.has_one_use(x) || b.has_one_use(y)) {
        return None;
    }
    let (both, flags) = (b.binary(Op::And, left, right), (b.flags(x) | b.flags(y)) & Flags::NUW);
    Some(b.build(Expr::new(Op::Shl, b.ty(x), &[both, count]).with_flags(flags)))
}

/// Masks before a shift, where the mask then fits an immediate, or is an extension.
fn shorter_mask(b: &mut Builder, shifted: Value, mask: u64) -> Option<Value> {
    let (_, count) = b.with_constant(Op::Shl, shifted)?;
    let unshifted = mask.checked_shr(count as u32)?;
    let is_long = mask >> 32 != 0 && i32::try_from(mask as i64).is_err();
    let pays = (is_long && unshifted >> 32 == 0) || matches!(unshifted, 0xff | 0xffff);
    if !b.ty(shifted).is_word() || !pays {
        return None;
    }
    mask_before_shift(b, shifted, mask)
}

/// `i + (@g + c)` => `(i + @g) + c`, so that all the fields of a table share one base register.
fn indexed_symbol(b: &mut Builder, index: Value, symbol: Value) -> Option<Value> {
    let Op::Symbol(id, offset @ 1..) = b.op(symbol) else { return None };
    let start = b.make(Op::Symbol(id, 0), Type::I64, &[]);
    let indexed = b.binary(Op::Add, index, start);
    Some(b.offset(indexed, offset.into()))
}

/// Powers of two become shifts. `x * 12` => `(x * 3) << 2`, since an address can do both steps.
fn multiply_by_constant(b: &mut Builder, e: Expr, x: Value, factor: u64) -> Option<Value> {
    // No step of a product by a positive number wraps, if the whole does not.
    let (ty, is_positive) = (e.ty, factor & e.ty.sign_bit() == 0);
    let flags = if is_positive { e.flags } else { Flags::empty() };
    let step = |b: &mut Builder, op, x, constant| {
        let constant = b.constant(ty, constant);
        b.build(Expr::new(op, ty, &[x, constant]).with_flags(flags))
    };
    let (shift, negated) = (factor.trailing_zeros(), factor.wrapping_neg() & ty.ones());
    let odd = match factor.checked_shr(shift)? {
        1 => x,
        odd if shift > 0 && !ty.is_vector() && b.target.is_cheap_multiplier(odd) => {
            step(b, Op::Mul, x, odd)
        }
        _ if negated.is_power_of_two() => b.negate(x),
        _ if ty.is_word() && b.target.is_cheap_multiplier(negated) => {
            let product = b.binary_with(Op::Mul, x, negated);
            return Some(b.negate(product));
        }
        _ => return None,
    };
    Some(step(b, Op::Shl, odd, shift.into()))
}

/// `(x op c) op d` => `x op (c op d)`
fn merge_constants(b: &mut Builder, e: Expr, x: Value, outer: u64) -> Option<Value> {
    let (inner, earlier) = b.with_constant(e.op, x)?;
    let merged = fold::evaluate(e.op, e.ty.bits(), [earlier, outer, 0])?;
    Some(b.binary_with(e.op, inner, merged))
}

/// `x & c` => `x` if the bits that it clears are clear. A long mask may also keep the upper bits that
/// are clear, and so fit an immediate.
fn redundant_mask(b: &mut Builder, ty: Type, x: Value, mask: u64) -> Option<Value> {
    let possible = b.known_bits(x).max(ty);
    if possible & mask == 0 {
        return Some(b.constant(ty, 0));
    }
    if possible & !mask == 0 {
        return Some(x);
    }
    let extended = mask | !low_bits(64 - possible.leading_zeros());
    let is_short = |mask: u64| i32::try_from(mask as i64).is_ok();
    (ty == Type::I64 && mask >> 32 != 0 && !is_short(mask) && is_short(extended))
        .then(|| b.binary_with(Op::And, x, extended))
}

/// `!(x < y)` => `x >= y`. For floats the inverse also flips the answer for a NaN.
fn not_of_compare(b: &mut Builder, e: Expr, x: Value) -> Option<Value> {
    if e.op != Op::Xor || e.ty != Type::I1 || !b.may_recompute(x) {
        return None;
    }
    let (op, &[left, right]) = b.view(x) else { return None };
    let op = match op {
        Op::Compare(cond) => Op::Compare(cond.invert()),
        Op::FCompare(cond) if b.has_one_use(x) => Op::FCompare(cond.invert()),
        _ => return None,
    };
    Some(b.build(Expr::new(op, e.ty, &[left, right]).with_flags(b.flags(x))))
}
