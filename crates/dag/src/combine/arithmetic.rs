//! Integer arithmetic, logic and shifts with constants.

use crate::{Builder, Expr, Flags, Op, Sign, Type, Value, fold};

pub fn simplify(b: &mut Builder, e: Expr) -> Option<Value> {
    let &[x, y] = e.operands else { return None };
    match (e.op, b.bits_of(y)) {
        (Op::Add, None) => add_of_negation(b, x, y).or_else(|| indexed_symbol(b, x, y)),
        (Op::Or, None) => super::bytes::load_of_bytes(b, e),
        // A vector subtracts all ones, which is cheaper to make than the 1 it would add.
        (Op::Sub, Some(c)) if !e.ty.is_vector() => {
            Some(b.binary_with(Op::Add, x, c.wrapping_neg()))
        }
        (Op::Mul, Some(c)) => multiply_by_constant(b, e.ty, x, c),
        (Op::And, Some(c)) => merge_constants(b, e, x, c).or_else(|| redundant_mask(b, e.ty, x, c)),
        (Op::Or | Op::Xor, Some(c)) => {
            merge_constants(b, e, x, c).or_else(|| not_of_compare(b, e, x))
        }
        (Op::Shl | Op::Shr(_), Some(c)) if c < e.ty.bits().into() => shift_of_shift(b, e, x, c),
        _ => None,
    }
}

/// `x + (0 - y)` => `x - y`, as a GEP with a negated index leaves it.
fn add_of_negation(b: &mut Builder, x: Value, y: Value) -> Option<Value> {
    let mut orders = [(x, y), (y, x)].into_iter().filter(|&(_, y)| b.has_one_use(y));
    let (x, negated) = orders.find_map(|(x, y)| Some((x, b.negation_of(y)?)))?;
    // A segment's base is free only as a term of an address.
    (!matches!(b.op(x), Op::SegmentBase(_))).then(|| b.binary(Op::Sub, x, negated))
}

/// `i + (@g + c)` => `(i + @g) + c`, so that all the fields of a table share one base register.
fn indexed_symbol(b: &mut Builder, index: Value, symbol: Value) -> Option<Value> {
    let Op::Symbol(id, offset @ 1..) = b.op(symbol) else { return None };
    let start = b.make(Op::Symbol(id, 0), Type::I64, &[]);
    let indexed = b.binary(Op::Add, index, start);
    Some(b.offset(indexed, offset.into()))
}

/// Powers of two become shifts. `x * 12` => `(x * 3) << 2`, since an address can do both steps.
fn multiply_by_constant(b: &mut Builder, ty: Type, x: Value, factor: u64) -> Option<Value> {
    let (shift, negated) = (factor.trailing_zeros(), factor.wrapping_neg() & ty.ones());
    let odd = match factor.checked_shr(shift)? {
        1 => x,
        odd if shift > 0 && !ty.is_vector() && b.target.is_cheap_multiplier(odd) => {
            b.binary_with(Op::Mul, x, odd)
        }
        _ if negated.is_power_of_two() => b.negate(x),
        _ => return None,
    };
    Some(b.binary_with(Op::Shl, odd, shift.into()))
}

/// `(x op c) op d` => `x op (c op d)`
fn merge_constants(b: &mut Builder, e: Expr, x: Value, outer: u64) -> Option<Value> {
    let (inner, earlier) = b.with_constant(e.op, x)?;
    let merged = fold::evaluate(e.op, e.ty.bits(), [earlier, outer, 0])?;
    Some(b.binary_with(e.op, inner, merged))
}

/// `x & c` => `x` if the bits that it clears are clear.
fn redundant_mask(b: &mut Builder, ty: Type, x: Value, mask: u64) -> Option<Value> {
    let possible = b.known_bits(x).max(ty);
    if possible & mask == 0 {
        return Some(b.constant(ty, 0));
    }
    (possible & !mask == 0).then_some(x)
}

/// `!(x < y)` => `x >= y`. For floats the inverse also flips the answer for a NaN.
fn not_of_compare(b: &mut Builder, e: Expr, x: Value) -> Option<Value> {
    if e.op != Op::Xor || e.ty != Type::I1 || !b.has_one_use(x) || !b.may_recompute(x) {
        return None;
    }
    let (op, &[left, right]) = b.view(x) else { return None };
    let op = match op {
        Op::Compare(cond) => Op::Compare(cond.invert()),
        Op::FCompare(cond) => Op::FCompare(cond.invert()),
        _ => return None,
    };
    Some(b.build(Expr::new(op, e.ty, &[left, right]).with_flags(b.flags(x))))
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
