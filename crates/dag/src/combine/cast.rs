//! Truncations and extensions of integers.

use crate::{Builder, Expr, Flags, Op, Sign, Type, Value};

pub fn simplify(b: &mut Builder, e: Expr) -> Option<Value> {
    let &[x] = e.operands else { return None };
    match (e.op, b.view(x)) {
        (Op::Trunc, (Op::Trunc, &[source])) => Some(b.make(Op::Trunc, e.ty, &[source])),
        (Op::Trunc, (Op::Extend(sign), &[source])) => Some(b.convert(sign, source, e.ty)),
        (Op::Trunc, (Op::Shr(_), &[whole, count])) => part_of_load(b, e.ty, x, whole, count),
        (Op::Extend(outer), (Op::Extend(inner), &[source]))
            if inner == outer || inner == Sign::Unsigned =>
        {
            Some(b.convert(inner, source, e.ty))
        }
        (Op::Extend(sign), (Op::Trunc, &[source])) if is_lossless(b, sign, x, source) => {
            Some(b.convert(sign, source, e.ty))
        }
        // x86 often zero-extends for nothing.
        (Op::Extend(Sign::Signed), _) if e.ty.is_word() && b.is_nonnegative(x) => {
            Some(b.convert(Sign::Unsigned, x, e.ty))
        }
        _ => None,
    }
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
