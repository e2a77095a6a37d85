//! Rules for vectors as wholes: masks, reductions, and casts beside memory.

mod compare;
mod extract;
mod scatter;
mod tested;
mod wide;

use crate::{
    Builder, Expr, Flags, Lane, Mask, Op, Reduction, Rounding, Scalar, Sign, Spread, Type, Value,
    Values,
};
pub use scatter::Addresses;

pub fn simplify(b: &mut Builder, e: Expr) -> Option<Value> {
    match e.view() {
        (Op::Extract(lane), &[x]) => extract::lane(b, x, lane as usize),
        (Op::FloatToInt(_) | Op::FloatToIntSat(_), &[x]) => without_truncation(b, e, x),
        _ if b.is_legal() => None,
        (Op::ExtractAt, &[x, index]) => extract::from_memory(b, x, index),
        (Op::Bitcast, &[x]) => load_as(b, x, e.ty),
        (Op::Store, &[address, x]) => {
            store_uncast(b, e, address, x).or_else(|| wide::store(b, e, address, x))
        }
        (Op::Compare(cond), &[x, y]) if e.ty.is_vector() => compare::simplify(b, cond, x, y),
        (Op::Compare(cond), &[x, y]) => tested::compare(b, cond, x, y),
        (Op::Reduce(kind), &[x]) => reduction(b, kind, x),
        (Op::MaskedLoad(Spread::Scattered) | Op::MaskedStore(Spread::Scattered), _) => {
            scatter::of_every_lane(b, e)
        }
        _ if !e.ty.is_vector() => None,
        (Op::Select, &[mask, yes, no]) => constant_blend(b, mask, yes, no),
        (Op::Add | Op::Sub, &[x, y]) => count_with_mask(b, e.op, x, y),
        (Op::IntToFloat(sign), &[x]) if b.op(x) == Op::FloatToInt(sign) => round_trip(b, e.ty, x),
        (Op::Min(sign) | Op::Max(sign), &[x, y]) => extreme_with_edge(b, e.op, sign, x, y),
        _ => None,
    }
}

/// The address, if the value is a load of whole bytes that may be replaced here.
fn sole_load(b: &Builder, x: Value) -> Option<Value> {
    let (Op::Load, &[address]) = b.view(x) else { return None };
    (b.has_one_use(x) && b.is_in_epoch(x) && b.ty(x).bits().is_multiple_of(8)).then_some(address)
}

/// A load goes straight to the kind of register that it is cast for.
fn load_as(b: &mut Builder, x: Value, ty: Type) -> Option<Value> {
    let crosses = b.ty(x).is_vector() != ty.is_vector() && ty.bits().is_multiple_of(8);
    let address = sole_load(b, x)?;
    crosses.then(|| b.load(ty, address))
}

fn store_uncast(b: &mut Builder, e: Expr, address: Value, x: Value) -> Option<Value> {
    let (Op::Bitcast, &[inner]) = b.view(x) else { return None };
    // Words stream to any address, and a vector register only to an aligned one.
    if e.flags.contains(Flags::NONTEMPORAL) && !b.ty(x).is_vector() {
        return None;
    }
    let crosses =
        b.ty(x).is_vector() != b.ty(inner).is_vector() && b.ty(inner).bits().is_multiple_of(8);
    crosses.then(|| b.build(Expr { operands: &[address, inner], ..e }))
}

/// The conversion rounds toward zero by itself.
fn without_truncation(b: &mut Builder, e: Expr, x: Value) -> Option<Value> {
    let (Op::Round(Rounding::TowardZero), &[exact]) = b.view(x) else { return None };
    Some(b.build(Expr { operands: &[exact], ..e }))
}

fn reduction(b: &mut Builder, kind: Reduction, x: Value) -> Option<Value> {
    let (ty, element) = (b.ty(x), b.ty(x).element());
    match (kind, b.view(x)) {
        // The sum of a mask is a count of bits.
        (Reduction::Add, (Op::Extend(sign), &[mask]))
            if b.ty(mask).bits() == 1 && (2..=64).contains(&ty.lanes()) =>
        {
            let bits = b.bitcast(mask, Type::int(ty.lanes() as u32));
            let bits = b.convert(
                Sign::Unsigned,
                bits,
                if ty.lanes() > 32 { Type::I64 } else { Type::I32 },
            );
            let count = b.unary(Op::CountOnes, bits);
            let count = b.convert(Sign::Unsigned, count, element);
            Some(if sign == Sign::Signed { b.negate(count) } else { count })
        }
        // Zeros at the end add nothing.
        (Reduction::Add, (Op::Shuffle(id), sources)) if b.mask(id).last() == Some(&Lane::Zero) => {
            let count = b.mask(id).iter().rposition(|&lane| lane != Lane::Zero)? + 1;
            let (sources, mask) = (Values::from(sources), Mask::from(b.mask(id)));
            let front = count.is_power_of_two().then(|| b.shuffle(&sources, &mask[..count]))?;
            Some(b.make(Op::Reduce(kind), element, &[front]))
        }
        // Quadwords with nothing in any piece but the lowest.
        (Reduction::Add, (Op::Bitcast, &[wide]))
            if b.ty(wide).is_vector()
                && b.ty(wide).element() == Type::I64
                && matches!(ty.bits(), 16 | 32) =>
        {
            let fits = b.max_value(wide) <= ty.ones();
            let sum = fits.then(|| b.make(Op::Reduce(kind), Type::I64, &[wide]))?;
            Some(b.convert(Sign::Unsigned, sum, element))
        }
        _ => None,
    }
}

/// A select by a constant is a shuffle.
fn constant_blend(b: &mut Builder, mask: Value, yes: Value, no: Value) -> Option<Value> {
    if !b.ty(mask).is_vector() {
        return None;
    }
    let lanes = b.lanes_of(mask)?;
    Some(b.shuffle_by(&[yes, no], lanes.len(), |i| {
        Lane::of(usize::from(lanes[i] == Scalar::Bits(0)), i)
    }))
}

/// `x + zext mask` => `x - sext mask`, since a mask's lanes are -1 already.
fn count_with_mask(b: &mut Builder, op: Op, x: Value, y: Value) -> Option<Value> {
    let mask_of = |value| match b.view(value) {
        (Op::Extend(Sign::Unsigned), &[mask]) if b.ty(mask).bits() == 1 && b.has_one_use(value) => {
            Some(mask)
        }
        _ => None,
    };
    let (x, mask) = match (mask_of(x), mask_of(y)) {
        (_, Some(mask)) => (x, mask),
        (Some(mask), None) if op == Op::Add => (y, mask),
        _ => return None,
    };
    let lanes = b.convert(Sign::Signed, mask, b.ty(x));
    Some(b.binary(if op == Op::Add { Op::Sub } else { Op::Add }, x, lanes))
}

/// A float that goes through bytes or words may as well stay in the `i32` that it is converted to.
/// The two agree wherever the narrow conversion is not poison.
fn round_trip(b: &mut Builder, ty: Type, narrow: Value) -> Option<Value> {
    if !(2..32).contains(&b.ty(narrow).bits()) || !b.has_one_use(narrow) || !b.may_recompute(narrow)
    {
        return None;
    }
    let whole = b.make(Op::FloatToInt(Sign::Signed), ty.of(Type::I32), &[b.operands(narrow)[0]]);
    Some(b.make(Op::IntToFloat(Sign::Signed), ty, &[whole]))
}

/// A minimum or a maximum with the least or the greatest number.
fn extreme_with_edge(b: &Builder, op: Op, sign: Sign, x: Value, y: Value) -> Option<Value> {
    let ty = b.ty(x);
    let rank = b.bits_of(y)? ^ if sign == Sign::Signed { ty.sign_bit() } else { 0 };
    (rank == 0 || rank == ty.ones()).then_some(if (rank == 0) == (op == Op::Min(sign)) {
        y
    } else {
        x
    })
}
