//! Scalar integer compares.

use crate::{Builder, Checked, Expr, IntCond, Op, Sign, Type, Value, fold};
use std::cmp::Ordering;

pub fn simplify(b: &mut Builder, e: Expr) -> Option<Value> {
    let (Op::Compare(cond), &[x, y]) = e.view() else { return None };
    if !b.ty(x).is_word() {
        return None;
    }
    match b.bits_of(y) {
        Some(c) => strict(b, cond, x, c)
            .or_else(|| narrowed(b, cond, x, c))
            .or_else(|| of_few_values(b, cond, x, c))
            .or_else(|| difference_with_zero(b, cond, x, c)),
        None => carry_of_sum(b, cond, x, y).or_else(|| of_extensions(b, cond, x, y)),
    }
}

fn holds(cond: IntCond, ty: Type, x: u64, y: u64) -> bool {
    fold::evaluate(Op::Compare(cond), ty.bits(), [x & ty.ones(), y, 0]) != Some(0)
}

/// One spelling for each test against a constant: `x <= 7` => `x < 8`, `x < 1` => `x == 0`.
fn strict(b: &mut Builder, cond: IntCond, x: Value, c: u64) -> Option<Value> {
    let ty = b.ty(x);
    let least = if cond.sign()? == Sign::Signed { ty.sign_bit() } else { 0 };
    let (at_least, at_most) =
        (holds(cond, ty, least, c), holds(cond, ty, least.wrapping_sub(1), c));
    let (cond, c) = match (cond, c) {
        _ if at_least == at_most => return Some(b.constant(Type::I1, at_least.into())),
        (IntCond::Le(sign), _) => (IntCond::Lt(sign), c.wrapping_add(1)),
        (IntCond::Ge(sign), _) => (IntCond::Gt(sign), c.wrapping_sub(1)),
        (IntCond::Lt(Sign::Unsigned), 1) => (IntCond::Eq, 0),
        (IntCond::Gt(Sign::Unsigned), 0) => (IntCond::Ne, 0),
        _ => return None,
    };
    Some(b.compare_with(cond, x, c))
}

/// The compare that gives the same answer before an extension.
fn before_extension(cond: IntCond, extension: Sign) -> IntCond {
    if extension == Sign::Unsigned { cond.with_sign(Sign::Unsigned) } else { cond }
}

/// `zext(x) < c` => `x < c`, if `c` fits.
fn narrowed(b: &mut Builder, cond: IntCond, x: Value, c: u64) -> Option<Value> {
    let (Op::Extend(sign), &[source]) = b.view(x) else { return None };
    let narrow = b.ty(source);
    let restored = fold::evaluate(Op::Extend(sign), narrow.bits(), [c & narrow.ones(), 0, 0])?;
    (narrow != Type::I1 && restored & b.ty(x).ones() == c && b.has_one_use(x))
        .then(|| b.compare_with(before_extension(cond, sign), source, c))
}

/// `zext(x) < zext(y)` => `x < y`
fn of_extensions(b: &mut Builder, cond: IntCond, x: Value, y: Value) -> Option<Value> {
    let ((op @ Op::Extend(sign), &[left]), (other, &[right])) = (b.view(x), b.view(y)) else {
        return None;
    };
    (op == other
        && b.ty(left) == b.ty(right)
        && b.ty(left) != Type::I1
        && b.has_one_use(x)
        && b.has_one_use(y))
    .then(|| b.compare(before_extension(cond, sign), left, right))
}

/// A compare of a value that is one of two or three constants asks what chose between them.
fn of_few_values(b: &mut Builder, cond: IntCond, x: Value, c: u64) -> Option<Value> {
    let ty = b.ty(x);
    let (condition, yes, no) = match b.view(x) {
        (Op::Extend(sign), &[bit]) if b.ty(bit) == Type::I1 => {
            (bit, if sign == Sign::Signed { !0 } else { 1 }, 0)
        }
        (Op::Select, &[condition, yes, no]) => (condition, b.bits_of(yes)?, b.bits_of(no)?),
        (Op::ThreeWay(sign), &[left, right]) => {
            let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater];
            let wanted = orders.map(|order| holds(cond, ty, order as i64 as u64, c));
            let conds = [
                IntCond::Eq,
                IntCond::Ne,
                IntCond::Lt(sign),
                IntCond::Le(sign),
                IntCond::Gt(sign),
                IntCond::Ge(sign),
            ];
            let cond =
                conds.into_iter().find(|cond| orders.map(|order| cond.holds(order)) == wanted)?;
            return Some(b.compare(cond, left, right));
        }
        _ => return None,
    };
    Some(match (holds(cond, ty, yes, c), holds(cond, ty, no, c)) {
        (true, false) => condition,
        (false, true) => b.not(condition),
        (always, _) => b.constant(Type::I1, always.into()),
    })
}

/// `x - y == 0` and `x ^ y == 0` => `x == y`
fn difference_with_zero(b: &mut Builder, cond: IntCond, x: Value, c: u64) -> Option<Value> {
    let (Op::Sub | Op::Xor, &[left, right]) = b.view(x) else { return None };
    (c == 0 && cond.sign().is_none() && b.has_one_use(x)).then(|| b.compare(cond, left, right))
}

/// `x + y < x` is the carry of the addition.
fn carry_of_sum(b: &mut Builder, cond: IntCond, x: Value, y: Value) -> Option<Value> {
    let (sum, addend) = match cond {
        IntCond::Lt(Sign::Unsigned) => (x, y),
        IntCond::Gt(Sign::Unsigned) => (y, x),
        _ => return None,
    };
    let (Op::Add, &[left, right]) = b.view(sum) else { return None };
    let is_near = b.node(sum).block == b.block();
    ((addend == left || addend == right) && is_near && b.ty(sum) != Type::I1)
        .then(|| b.make(Op::Overflows(Checked::Add, Sign::Unsigned), Type::I1, &[left, right]))
}
