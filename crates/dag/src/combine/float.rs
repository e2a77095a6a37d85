//! Float arithmetic: exact identities, and what the fast-math flags allow.

use crate::legalize::expand::FloatFormat;
use crate::{Builder, Expr, Flags, FloatCond, Op, Type, Value};

pub fn simplify(b: &mut Builder, e: Expr) -> Option<Value> {
    if let Some(simpler) = with_zero(b, e) {
        return Some(simpler);
    }
    if !matches!(e.ty.element(), Type::F32 | Type::F64) {
        return None;
    }
    match e.view() {
        (Op::FNeg, &[x]) => negation(b, e, x),
        (Op::FAdd | Op::FSub, &[x, y]) => with_negation(b, e, x, y)
            .or_else(|| contraction(b, e, x, y))
            .or_else(|| constant_less_product(b, e, x, y)),
        (Op::FMul | Op::FDiv, &[x, y]) => by_constant(b, e, x, y),
        _ => None,
    }
}

/// `x` is unordered with a number only if it is with itself, which needs no second register.
pub fn compare(b: &mut Builder, e: Expr, cond: FloatCond) -> Option<Value> {
    let &[x, y] = e.operands else { return None };
    let tests_nan = cond == FloatCond::UNORDERED || cond == !FloatCond::UNORDERED;
    (tests_nan && x != y && b.is_zero(y)).then(|| b.build(Expr { operands: &[x, x], ..e }))
}

/// `x + -0` and `x - 0` => `x`; `-0 - x` => `-x`. The other zero would change the sign of a zero.
fn with_zero(b: &mut Builder, e: Expr) -> Option<Value> {
    let &[x, y] = e.operands else { return None };
    let ignores_sign = e.flags.contains(Flags::NO_SIGNED_ZERO);
    let sign_bit = FloatFormat::of(e.ty).sign_bit();
    let is_zero = |value, wanted: u128| {
        let Some(limbs) = b.limbs_of(value) else { return false };
        let bits = limbs.iter().rev().fold(0, |high, &limb| high << 64 | u128::from(limb));
        bits == wanted || (ignores_sign && bits == wanted ^ sign_bit)
    };
    match e.op {
        Op::FAdd if is_zero(y, sign_bit) => Some(x),
        Op::FSub if is_zero(y, 0) => Some(x),
        Op::FSub if is_zero(x, sign_bit) => Some(b.unary(Op::FNeg, y)),
        _ => None,
    }
}

fn number(b: &Builder, value: Value) -> Option<f64> {
    let bits = b.bits_of(value)?;
    Some(if b.ty(value).bits() == 32 {
        f32::from_bits(bits as u32).into()
    } else {
        f64::from_bits(bits)
    })
}

fn negated(b: &Builder, value: Value) -> Option<Value> {
    if let (Op::FNeg, &[x]) = b.view(value) { Some(x) } else { None }
}

fn negation(b: &mut Builder, e: Expr, x: Value) -> Option<Value> {
    match b.view(x) {
        (Op::FNeg, &[original]) => Some(original),
        // An exact zero would come out with the other sign.
        (Op::Fma, &[p, q, r])
            if e.flags.contains(Flags::NO_SIGNED_ZERO)
                && b.has_one_use(x)
                && b.may_recompute(x) =>
        {
            let (p, r) = (b.unary(Op::FNeg, p), b.unary(Op::FNeg, r));
            Some(b.make(Op::Fma, e.ty, &[p, q, r]))
        }
        _ => None,
    }
}

/// `x + -y` => `x - y`; `x - -y` => `x + y`
fn with_negation(b: &mut Builder, e: Expr, x: Value, y: Value) -> Option<Value> {
    let opposite = if e.op == Op::FAdd { Op::FSub } else { Op::FAdd };
    let operands = match (negated(b, x), negated(b, y)) {
        (_, Some(y)) => [x, y],
        (Some(x), None) if e.op == Op::FAdd => [y, x],
        _ => return None,
    };
    Some(b.build(Expr { op: opposite, operands: &operands, ..e }))
}

/// `k - x * c` => `x * -c + k`, where `k` can be a memory operand.
fn constant_less_product(b: &mut Builder, e: Expr, k: Value, product: Value) -> Option<Value> {
    let (x, factor) = b.with_constant(Op::FMul, product)?;
    let is_own =
        b.has_one_use(product) && b.may_recompute(product) && b.node(product).block == b.block();
    if e.op != Op::FSub || e.ty.is_vector() || b.bits_of(k).is_none() || !is_own {
        return None;
    }
    let factor = b.constant(e.ty, factor ^ e.ty.sign_bit());
    let negated = b.build(Expr::new(Op::FMul, e.ty, &[x, factor]).with_flags(b.flags(product)));
    Some(b.build(Expr { op: Op::FAdd, operands: &[negated, k], ..e }))
}

/// `p * q + r` => `fma(p, q, r)`, where both steps allow contraction.
fn contraction(b: &mut Builder, e: Expr, x: Value, y: Value) -> Option<Value> {
    let factors = |product| match b.view(product) {
        // A product from before a loop must stay there.
        (Op::FMul, &[p, q])
            if b.flags(product).contains(Flags::CONTRACT)
                && b.has_one_use(product)
                && b.may_recompute(product)
                && b.node(product).block == b.block() =>
        {
            Some((p, q))
        }
        _ => None,
    };
    let subtracts = e.op == Op::FSub;
    let signed = |b: &mut Builder, value| if subtracts { b.unary(Op::FNeg, value) } else { value };
    let operands = match (factors(x), factors(y)) {
        _ if !e.flags.contains(Flags::CONTRACT) => return None,
        (Some((p, q)), _) => [p, q, signed(b, y)],
        (_, Some((p, q))) => [signed(b, p), q, x],
        _ => return None,
    };
    Some(b.build(Expr { op: Op::Fma, operands: &operands, ..e }))
}

/// `x * 1` => `x`; `x * 2` => `x + x`; `x / c` => `x * (1 / c)`, if that is exact or allowed.
fn by_constant(b: &mut Builder, e: Expr, x: Value, y: Value) -> Option<Value> {
    let c = number(b, y)?;
    let is_normal = |number: f64| {
        if e.ty.bits() == 32 { (number as f32).is_normal() } else { number.is_normal() }
    };
    let is_power_of_two = c.to_bits() << 12 == 0;
    match e.op {
        _ if c == 1.0 => Some(x),
        Op::FMul if c == 2.0 && !e.flags.contains(Flags::CONTRACT) => {
            Some(b.build(Expr { op: Op::FAdd, operands: &[x, x], ..e }))
        }
        Op::FDiv
            if is_normal(c)
                && is_normal(1.0 / c)
                && (is_power_of_two || e.flags.contains(Flags::RECIPROCAL)) =>
        {
            let reciprocal = b.float_constant(e.ty, 1.0 / c);
            Some(b.build(Expr { op: Op::FMul, operands: &[x, reciprocal], ..e }))
        }
        _ => None,
    }
}
