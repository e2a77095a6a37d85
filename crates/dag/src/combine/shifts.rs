//! Shifts by constants, and the masks beside them.

use crate::{Builder, Expr, Flags, Op, Sign, Type, Value, low_bits};

const SHR: Op = Op::Shr(Sign::Unsigned);

pub fn simplify(b: &mut Builder, e: Expr) -> Option<Value> {
    let &[x, count] = e.operands else { return None };
    let count = b.bits_of(count).filter(|&count| count < e.ty.bits().into())?;
    shift_of_shift(b, e, x, count).or_else(|| match e.op {
        _ if !e.ty.is_word() => None,
        Op::Shr(sign) => top_of_load(b, sign, x, count),
        _ => mask_shifted_out(b, x, count)
            .or_else(|| moved_field(b, x, count))
            .or_else(|| shifted_product(b, x, count)),
    })
}

/// Whether an address can scale its index by this shift.
pub fn is_scale(b: &Builder, count: u64) -> bool {
    count < 64 && b.target.is_cheap_multiplier(1 << count)
}

/// Two shifts by constants are one shift, a mask, or an extension. A sum of amounts that reaches the
/// width would be poison as one shift, so it becomes 0, or all sign bits.
fn shift_of_shift(b: &mut Builder, e: Expr, x: Value, outer: u64) -> Option<Value> {
    let (inner_op, &[source, inner]) = b.view(x) else { return None };
    let (inner, bits) = (b.bits_of(inner)?, u64::from(e.ty.bits()));
    let is_exact = b.flags(x).contains(Flags::EXACT);
    match (inner_op, e.op) {
        _ if inner >= bits => None,
        (Op::Shr(Sign::Signed), Op::Shr(Sign::Signed)) => {
            Some(b.binary_with(e.op, source, (inner + outer).min(bits - 1)))
        }
        _ if inner_op == e.op && inner + outer >= bits => Some(b.constant(e.ty, 0)),
        _ if inner_op == e.op => Some(b.binary_with(e.op, source, inner + outer)),
        (Op::Shr(_), Op::Shl) if is_exact && outer >= inner => {
            Some(b.binary_with(Op::Shl, source, outer - inner))
        }
        (Op::Shr(_), Op::Shl) if is_exact && b.has_one_use(x) => {
            Some(b.binary_with(inner_op, source, inner - outer))
        }
        (Op::Shr(_), Op::Shl)
            if inner == outer && inner < 32 && e.ty.is_word() && b.has_one_use(x) =>
        {
            Some(b.binary_with(Op::And, source, !0 << inner))
        }
        (Op::Shl, SHR) if inner <= outer && b.flags(x).contains(Flags::NUW) && b.has_one_use(x) => {
            Some(b.binary_with(SHR, source, outer - inner))
        }
        (Op::Shl, Op::Shr(Sign::Signed))
            if e.ty.is_word() && matches!(bits - inner, 8 | 16 | 32) && b.has_one_use(x) =>
        {
            let low = b.make(Op::Trunc, Type::int((bits - inner) as u32), &[source]);
            let extended = b.convert(Sign::Signed, low, e.ty);
            Some(b.binary_with(
                if outer < inner { Op::Shl } else { e.op },
                extended,
                outer.abs_diff(inner),
            ))
        }
        _ => None,
    }
}

/// `(x & m) << n` => `x << n`, if `m` has all the bits that stay.
fn mask_shifted_out(b: &mut Builder, masked: Value, count: u64) -> Option<Value> {
    let (x, mask) = b.with_constant(Op::And, masked)?;
    (!mask & (b.ty(x).ones() >> count) == 0).then(|| b.binary_with(Op::Shl, x, count))
}

/// `(x * c) << n` => `x * (c << n)`, where the product takes a multiplication in any case.
fn shifted_product(b: &mut Builder, product: Value, count: u64) -> Option<Value> {
    const LEAST_DEAR_FACTOR: u64 = 128;
    let (x, factor) = b.with_constant(Op::Mul, product)?;
    let scaled = (factor << count) & b.ty(x).ones();
    let is_dear = |factor: u64| factor >> factor.trailing_zeros().min(63) >= LEAST_DEAR_FACTOR;
    let is_short = |factor: u64| i32::try_from(factor as i64).is_ok() || b.ty(x) != Type::I64;
    (is_dear(scaled)
        && is_short(scaled) == is_short(factor)
        && !is_scale(b, count)
        && b.has_one_use(product))
    .then(|| b.binary_with(Op::Mul, x, scaled))
}

/// `(x >> n) & (0xffffffff >> n)` => `zext(trunc(x) >> n)`
pub fn shift_in_low_half(b: &mut Builder, shifted: Value, mask: u64) -> Option<Value> {
    let (x, count) = b.with_constant(SHR, shifted)?;
    let is_low_half = b.ty(x) == Type::I64 && count < 32 && mask == low_bits(32) >> count;
    (is_low_half && b.has_one_use(shifted)).then(|| {
        let low = b.make(Op::Trunc, Type::I32, &[x]);
        let shifted = b.binary_with(SHR, low, count);
        b.convert(Sign::Unsigned, shifted, Type::I64)
    })
}

/// `(x >> a & m) << n` => `(x >> a - n) & (m << n)`, also with an extension before the last shift.
fn moved_field(b: &mut Builder, field: Value, count: u64) -> Option<Value> {
    let ty = b.ty(field);
    let narrow = match b.view(field) {
        _ if is_scale(b, count) || !b.has_one_use(field) => return None,
        (Op::Extend(Sign::Unsigned), &[narrow]) if b.has_one_use(narrow) => narrow,
        _ => field,
    };
    let (shifted, mask) = match b.view(narrow) {
        (Op::Trunc, &[shifted]) if narrow != field => (shifted, b.ty(narrow).ones()),
        _ => b.with_constant(Op::And, narrow)?,
    };
    let (x, start) = b.with_constant(SHR, shifted)?;
    let room = b.ty(x).bits().min(ty.bits()).min(31);
    if !b.ty(x).is_word() || !b.has_one_use(shifted) || mask > low_bits(room) >> count {
        return None;
    }
    let moved = b.binary_with(if start > count { SHR } else { Op::Shl }, x, start.abs_diff(count));
    let masked = b.binary_with(Op::And, moved, mask << count);
    Some(b.convert(Sign::Unsigned, masked, ty))
}

/// `(x << n) & m` => `(x & m >> n) << n`
pub fn mask_before_shift(b: &mut Builder, shifted: Value, mask: u64) -> Option<Value> {
    let (x, count) = b.with_constant(Op::Shl, shifted)?;
    if !b.has_one_use(shifted) || count >= 64 {
        return None;
    }
    let masked = b.binary_with(Op::And, x, mask >> count);
    Some(b.binary_with(Op::Shl, masked, count))
}

/// A word that whole bytes of two neighbouring loads make up is one load, if no effect has come since.
pub fn funnel_of_loads(b: &mut Builder, e: Expr) -> Option<Value> {
    let &[high, low, count] = e.operands else { return None };
    let bits = u64::from(e.ty.bits());
    let address_of = |load| match b.view(load) {
        (Op::Load, &[address]) if b.has_one_use(load) && b.is_in_epoch(load) => {
            Some(b.base_and_offset(address))
        }
        _ => None,
    };
    let (count, (base, start)) = (b.bits_of(count)? % bits, address_of(low)?);
    let is_next = address_of(high)? == (base, start.wrapping_add(bits as i64 / 8));
    if e.ty != Type::I64 || count == 0 || count % 8 != 0 || !is_next {
        return None;
    }
    let skipped = if e.op == Op::FunnelLeft { bits - count } else { count };
    let address = b.offset(base, start.wrapping_add(skipped as i64 / 8));
    Some(b.load(e.ty, address))
}

/// `load(p) >> 32` => `zext(load(p + 4))`, if no effect has come since. The count is tested as well
/// as what is kept: the top 8 bits of an `i12` start at no address.
fn top_of_load(b: &mut Builder, sign: Sign, whole: Value, count: u64) -> Option<Value> {
    let (Op::Load, &[address]) = b.view(whole) else { return None };
    let (ty, kept) = (b.ty(whole), b.ty(whole).bits() - count as u32);
    let is_bytes = matches!(kept, 8 | 16 | 32) && count.is_multiple_of(8);
    if !is_bytes || !b.has_one_use(whole) || !b.is_in_epoch(whole) {
        return None;
    }
    let address = b.offset(address, count as i64 / 8);
    let top = b.load(Type::int(kept), address);
    Some(b.convert(sign, top, ty))
}
