//! Scalars of illegal types.
//!
//! An integer of an odd width lies in the next wider legal one, with junk above it. One of over 64
//! bits lies in `i64` limbs, least significant first, the last of which may have junk. An
//! `x86_fp80` lies in the limbs of an `i80`.

mod carried;
mod division;
mod limbs;
mod loops;
mod memory;

pub(super) use carried::Carried;

use super::expand::{self, constant_limbs};
use super::{join, parts};
use crate::registers::is_legal_scalar;
use crate::{Atomic, Builder, Expr, Flags, Op, Sign, Type, Value, Values, low_bits, sign_extend};

/// The narrowest integer that holds the type and fills all its parts.
fn container(ty: Type) -> Type {
    Type::int(match ty.bits() {
        bits @ ..=64 => bits.next_power_of_two().max(8),
        bits => bits.next_multiple_of(64),
    })
}

/// The type of each part, and their number.
fn layout(ty: Type) -> (Type, usize) {
    if ty.bits() <= 64 { (container(ty), 1) } else { (Type::I64, ty.bits().div_ceil(64) as usize) }
}

/// Makes a value from a part for each position.
fn from_fn(b: &mut Builder, ty: Type, mut part: impl FnMut(&mut Builder, usize) -> Value) -> Value {
    let parts: Values = (0..layout(ty).1).map(|i| part(b, i)).collect();
    assemble(b, ty, &parts)
}

fn assemble(b: &mut Builder, ty: Type, parts: &[Value]) -> Value {
    if is_legal_scalar(ty) { parts[0] } else { join(b, ty, parts) }
}

/// The same parts as another type. Bits that only the new type has are junk.
fn retype(b: &mut Builder, value: Value, ty: Type) -> Value {
    let parts = parts(b, value);
    assemble(b, ty, &parts)
}

pub(super) fn parameter(b: &mut Builder, ty: Type) -> Value {
    from_fn(b, ty, |b, _| b.parameter(layout(ty).0))
}

/// What stands in for a node with an illegal scalar type.
pub(super) fn node(b: &mut Builder, e: Expr) -> Option<Value> {
    let part = layout(e.ty).0;
    Some(match e.view() {
        (Op::Undef | Op::Poison, _) => from_fn(b, e.ty, |b, _| b.make(e.op, part, &[])),
        (Op::Const(bits), _) => constant(b, e.ty, &[bits]),
        (Op::WideConst(id), _) => {
            let limbs = b.tables.limbs.get(id.0).to_vec();
            constant(b, e.ty, &limbs)
        }
        // Each limb would repeat the whole compare.
        (Op::Select, &[condition, yes, no]) if matches!(b.op(condition), Op::CompareLimbs(_)) => {
            let condition = b.unary(Op::Opaque, condition);
            b.select(condition, yes, no)
        }
        (Op::And | Op::Or | Op::Xor | Op::Select | Op::Freeze | Op::Opaque, _) => {
            from_fn(b, e.ty, |b, i| {
                let part_of = |&x: &Value| if b.ty(x) == e.ty { b.operands(x)[i] } else { x };
                let operands: Values = e.operands.iter().map(part_of).collect();
                b.build(Expr::new(e.op, part, &operands).with_flags(e.flags & Flags::UNPREDICTABLE))
            })
        }
        (Op::KeepAlive, values) => {
            let parts: Values = values.iter().flat_map(|&value| parts(b, value)).collect();
            b.effect(e.op, &parts)
        }
        (Op::Atomic(Atomic::CompareExchange), operands) => {
            let limbs: Values = operands.iter().flat_map(|&operand| parts(b, operand)).collect();
            let exchange = b.effect(e.op, &limbs);
            from_fn(b, e.ty, |b, i| b.make(Op::Result(i as u32 + 1), part, &[exchange]))
        }
        (Op::Result(_), &[old]) if b.op(old) == Op::Parts => {
            let exchange = b.operands(b.operands(old)[0])[0];
            b.make(e.op, e.ty, &[exchange])
        }
        (Op::Load | Op::OrderedLoad, _) => memory::load(b, e),
        (Op::Store, &[_, stored]) if b.ty(stored) == Type::F80 => {
            { b.target }.expand(b, e).unwrap_or_else(|| memory::store(b, e))
        }
        (Op::Store | Op::OrderedStore, _) => memory::store(b, e),
        (Op::Trunc, &[x]) => {
            let parts = parts(b, x);
            let part = if is_legal_scalar(e.ty) { e.ty } else { part };
            from_fn(b, e.ty, |b, i| b.convert(Sign::Unsigned, parts[i], part))
        }
        (Op::Extend(sign), &[x]) => extend(b, sign, x, e.ty),
        (Op::Bitcast, &[x]) => bitcast(b, x, e.ty),
        (_, &[x, ..]) if b.ty(x) == Type::F80 || e.ty == Type::F80 => {
            { b.target }.expand(b, e).or_else(|| expand::node(b, e))?
        }
        (_, &[x, ..]) if b.ty(x).is_float() || e.ty.is_float() || is_legal_scalar(b.ty(x)) => {
            expand::node(b, e)?
        }
        (_, &[x, ..]) if b.ty(x) == container(b.ty(x)) => {
            limbs::node(b, e).or_else(|| expand::node(b, e))?
        }
        // Junk never reaches the low bits of the result, but by a right shift.
        (Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Shr(_), &[x, y]) => {
            let wide = container(e.ty);
            let x = if let Op::Shr(sign) = e.op {
                b.convert(sign, x, wide)
            } else {
                retype(b, x, wide)
            };
            let mut y = retype(b, y, wide);
            if matches!(e.op, Op::Shl | Op::Shr(_)) {
                let amounts = u64::from(wide.bits().next_power_of_two() - 1);
                y = b.binary_with(Op::And, y, amounts & e.ty.ones());
            }
            let result = b.binary(e.op, x, y);
            retype(b, result, e.ty)
        }
        (_, &[x, ..]) => {
            expand::widened(b, e, container(b.ty(x)).bits()).or_else(|| expand::node(b, e))?
        }
        _ => return None,
    })
}

/// The junk repeats the sign, so that a small negative number stays a small immediate.
fn constant(b: &mut Builder, ty: Type, limbs: &[u64]) -> Value {
    from_fn(b, ty, |b, i| {
        let bits = (ty.bits() - 64 * i as u32).min(64);
        b.constant(layout(ty).0, sign_extend(limbs[i], bits) as u64)
    })
}

/// The parts of an integer, with its junk replaced by zeros or by its sign.
fn clean_parts(b: &mut Builder, sign: Sign, x: Value) -> Values {
    let mut parts = parts(b, x);
    let last = parts.len() - 1;
    let (top, used) = (parts[last], b.ty(x).bits() - 64 * last as u32);
    let spare = b.ty(top).bits() - used;
    parts[last] = match sign {
        _ if spare == 0 => top,
        Sign::Unsigned if b.max_value(top) <= low_bits(used) => top,
        Sign::Signed if b.sign_bits(top) > spare => top,
        _ if matches!(used, 8 | 16 | 32) => {
            let narrow = b.convert(sign, top, Type::int(used));
            b.convert(sign, narrow, b.ty(top))
        }
        Sign::Unsigned => b.binary_with(Op::And, top, low_bits(used)),
        Sign::Signed => {
            let raised = b.binary_with(Op::Shl, top, spare.into());
            b.binary_with(Op::Shr(sign), raised, spare.into())
        }
    };
    parts
}

fn extend(b: &mut Builder, sign: Sign, x: Value, ty: Type) -> Value {
    let mut parts = clean_parts(b, sign, x);
    let (part, count) = layout(ty);
    parts[0] = b.convert(sign, parts[0], part);
    let fill = match sign {
        Sign::Signed => expand::sign_mask(b, parts[parts.len() - 1]),
        Sign::Unsigned => b.constant(part, 0),
    };
    parts.resize(count, fill);
    assemble(b, ty, &parts)
}

fn bitcast(b: &mut Builder, x: Value, ty: Type) -> Value {
    let pair = Type::I64.by(2);
    if ty == Type::F128 {
        if let Some(limbs) = constant_limbs(b, x) {
            return b.wide_constant(ty, &limbs);
        }
        let limbs = parts(b, x);
        let vector = b.make(Op::Build, pair, &limbs);
        b.bitcast(vector, ty)
    } else if b.ty(x) == Type::F128 {
        let vector = b.bitcast(x, pair);
        from_fn(b, ty, |b, i| b.extract(vector, i))
    } else {
        retype(b, x, ty)
    }
}
