//! Truncations and extensions of integers.

use super::shifts::is_scale;
use crate::{Builder, Expr, Flags, IntCond, Op, Sign, Type, Value};

pub fn simplify(b: &mut Builder, e: Expr) -> Option<Value> {
    let &[x] = e.operands else { return None };
    match (e.op, b.view(x)) {
        (Op::Trunc, (Op::Trunc, &[source])) => Some(b.make(Op::Trunc, e.ty, &[source])),
        (Op::Trunc, (Op::Extend(sign), &[source])) => Some(b.convert(sign, source, e.ty)),
        (Op::Trunc, (Op::Shr(_), &[whole, count])) => part_of_load(b, e.ty, x, whole, count),
        // The other limbs are never computed.
        (Op::Trunc, (op @ (Op::Add | Op::Sub | Op::Mul), &[left, right]))
            if e.ty.is_word() && b.ty(x).bits() > 64 && b.has_one_use(x) =>
        {
            let operands = [left, right].map(|side| b.make(Op::Trunc, e.ty, &[side]));
            Some(b.make(op, e.ty, &operands))
        }
        (Op::Extend(sign), (Op::Compare(IntCond::Lt(Sign::Signed)), &[number, zero]))
            if matches!(e.ty, Type::I32 | Type::I64) && b.is_zero(zero) =>
        {
            sign_bit(b, sign, number, e.ty)
        }
        // `sext(!c)` => `zext(c) - 1`
        (Op::Extend(Sign::Signed), (Op::Xor, &[bit, one]))
            if e.ty.is_word() && b.ty(x) == Type::I1 && b.is_all_ones(one) && b.has_one_use(x) =>
        {
            let bit = b.convert(Sign::Unsigned, bit, e.ty);
            Some(b.binary_with(Op::Add, bit, u64::MAX))
        }
        (Op::Extend(Sign::Unsigned), (Op::Shl, &[index, count])) if e.ty == Type::I64 => {
            scale_after_extension(b, x, index, count)
        }
        (Op::Extend(outer), (Op::Extend(inner), &[source]))
            if inner == outer || inner == Sign::Unsigned =>
        {
            Some(b.convert(inner, source, e.ty))
        }
        (Op::Extend(sign), (Op::Trunc, &[source])) if is_lossless(b, sign, x, source) => {
            Some(b.convert(sign, source, e.ty))
        }
        (Op::Extend(Sign::Signed), (Op::Add | Op::Mul | Op::Shl, _))
            if e.ty == Type::I64 && !b.is_nonnegative(x) =>
        {
            step_after_extension(b, x)
        }
        // x86 often zero-extends for nothing.
        (Op::Extend(Sign::Signed), _) if e.ty.is_word() && b.is_nonnegative(x) => {
            Some(b.convert(Sign::Unsigned, x, e.ty))
        }
        _ => None,
    }
}

/// `zext(x < 0)` => `x >> 63`
fn sign_bit(b: &mut Builder, sign: Sign, x: Value, ty: Type) -> Option<Value> {
    let own = b.ty(x);
    let needs_no_extension = own.bits() >= ty.bits() || (own, sign) == (Type::I32, Sign::Unsigned);
    (own.is_word() && needs_no_extension).then(|| {
        let bit = b.binary_with(Op::Shr(sign), x, (own.bits() - 1).into());
        b.convert(sign, bit, ty)
    })
}

/// `zext(i << 2)` => `zext(i) << 2` if the shift does not wrap, so that an address can do it.
fn scale_after_extension(
    b: &mut Builder,
    scaled: Value,
    index: Value,
    count: Value,
) -> Option<Value> {
    let count = b.bits_of(count)?;
    let pays = is_scale(b, count) && b.has_one_use(scaled) && b.ty(index).bits() < 32;
    (pays && b.flags(scaled).contains(Flags::NUW)).then(|| {
        let index = b.convert(Sign::Unsigned, index, Type::I64);
        b.binary_with(Op::Shl, index, count)
    })
}

/// `sext(i + c)` => `sext(i) + c` if it does not wrap, and likewise for a small multiple. An address
/// can then do the step, and the neighbours of `i` share its extension.
fn step_after_extension(b: &mut Builder, stepped: Value) -> Option<Value> {
    let (op, &[index, step]) = b.view(stepped) else { return None };
    let step = b.signed_of(step)?;
    let is_cheap = match op {
        Op::Shl => is_scale(b, step as u64),
        Op::Mul => b.target.is_cheap_multiplier(step as u64),
        _ => true,
    };
    let is_exact = b.flags(stepped).contains(Flags::NSW);
    if !is_cheap || !is_exact || !b.has_one_use(stepped) {
        return None;
    }
    let index = b.convert(Sign::Signed, index, Type::I64);
    Some(b.binary_with(op, index, step as u64))
}

/// Whether extending `narrow`, the truncation of `source`, gives `source` back.
fn is_lossless(b: &Builder, sign: Sign, narrow: Value, source: Value) -> bool {
    let (kept, whole) = (b.ty(narrow), b.ty(source));
    match sign {
        Sign::Unsigned => {
            b.flags(narrow).contains(Flags::NUW)
                || (whole.bits() <= 64 && b.max_value(source) <= kept.ones())
        }
        Sign::Signed => {
            b.flags(narrow).contains(Flags::NSW) || b.sign_bits(source) > whole.bits() - kept.bits()
        }
    }
}

/// `trunc(load(p) >> 8n)` => `load(p + n)`, if those bytes lie inside the old load and no effect has
/// come since.
fn part_of_load(
    b: &mut Builder,
    ty: Type,
    shifted: Value,
    whole: Value,
    count: Value,
) -> Option<Value> {
    let ((Op::Load, &[address]), count) = (b.view(whole), b.bits_of(count)?) else { return None };
    let is_bytes = matches!(ty, Type::I8 | Type::I16 | Type::I32) && count % 8 == 0;
    let is_inside = count.saturating_add(ty.bits().into()) <= b.ty(whole).bits().into();
    (is_bytes
        && is_inside
        && b.has_one_use(shifted)
        && b.has_one_use(whole)
        && b.is_in_epoch(whole))
    .then(|| {
        let address = b.offset(address, count as i64 / 8);
        b.load(ty, address)
    })
}
