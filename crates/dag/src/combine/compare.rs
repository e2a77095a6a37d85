//! Scalar integer compares.

use super::carries::carry_of_second_sum;
use super::select::{Junction, as_junction};
use crate::{Builder, Checked, Expr, Flags, IntCond, Op, Sign, Type, Value, fold};
use std::cmp::Ordering;

pub fn simplify(b: &mut Builder, e: Expr) -> Option<Value> {
    let (Op::Compare(cond), &[x, y]) = e.view() else { return None };
    if !b.ty(x).is_word() {
        return None;
    }
    if let Some(simpler) = with_own_term(b, cond, x, y).or_else(|| with_own_term(b, cond, y, x)) {
        return Some(simpler);
    }
    match b.bits_of(y) {
        Some(c) if b.ty(x) == Type::I1 && cond.sign().is_none() => {
            Some(if (c == 1) == (cond == IntCond::Eq) { x } else { b.not(x) })
        }
        Some(c) => strict(b, cond, x, c)
            .or_else(|| narrowed(b, cond, x, c))
            .or_else(|| of_field(b, cond, x, c))
            .or_else(|| of_few_values(b, cond, x, c))
            .or_else(|| equality_with_zero(b, cond, x, c)),
        None => carry_of_sum(b, cond, x, y)
            .or_else(|| of_extensions(b, cond, x, y))
            .or_else(|| with_opposite(b, cond, x, y))
            .or_else(|| with_opposite(b, cond.swap(), y, x)),
    }
}

/// Two tests of one kind become one, of the bits of both numbers: `x == 0 && y == 0` => `x | y == 0`,
/// `x < 0 && y < 0` => `x & y < 0`, and so on. `y` may be poison where `x` decides.
#[inline]
pub fn joint_test(b: &mut Builder, e: Expr) -> Option<Value> {
    let (junction, first, second) = as_junction(b, e)?;
    let (Op::Compare(cond), &[x, number]) = b.view(first) else { return None };
    let (Op::Compare(same_cond), &[y, same_number]) = b.view(second) else { return None };
    if (cond, number) != (same_cond, same_number) {
        return None;
    }
    const SIGNED: Sign = Sign::Signed;
    let merge = match (junction, cond, b.signed_of(number)?) {
        (Junction::And, IntCond::Eq, 0) | (Junction::Or, IntCond::Ne, 0) => Op::Or,
        (Junction::Or, IntCond::Lt(SIGNED), 0) | (Junction::And, IntCond::Gt(SIGNED), -1) => Op::Or,
        (Junction::And, IntCond::Lt(SIGNED), 0) | (Junction::Or, IntCond::Gt(SIGNED), -1) => {
            Op::And
        }
        _ => return None,
    };
    // A mask is tested for nothing, and so is a load, which cannot fold once it is frozen.
    let pays = b.op(x) != Op::And && !matches!(b.op(y), Op::Load | Op::And);
    (pays && b.has_one_use(first) && b.has_one_use(second)).then(|| {
        let y = b.unary(Op::Freeze, y);
        let both = b.binary(merge, x, y);
        b.compare(cond, both, number)
    })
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

/// `x & 0xff == c` => `trunc(x) == c`, and `x & (-1 << n) == c` => `x >> n == c >> n` if the mask is
/// too long for an immediate.
fn of_field(b: &mut Builder, cond: IntCond, field: Value, c: u64) -> Option<Value> {
    let (x, mask) = b.with_constant(Op::And, field)?;
    if c == 0 || c & !mask != 0 || cond.sign() == Some(Sign::Signed) || !b.has_one_use(field) {
        return None;
    }
    match (mask, mask.trailing_zeros()) {
        (0xff | 0xffff_ffff, _) => {
            let low = b.make(Op::Trunc, Type::int(mask.count_ones()), &[x]);
            Some(b.compare_with(cond, low, c))
        }
        (_, count @ 32..) if mask == !0 << count => {
            let high = b.binary_with(Op::Shr(Sign::Unsigned), x, count.into());
            Some(b.compare_with(cond, high, c >> count))
        }
        _ => None,
    }
}

/// `x > !y` is the carry of `x + y`; `x == -y` => `x + y == 0`; `x == x & y` => `x & !y == 0`.
fn with_opposite(b: &mut Builder, cond: IntCond, x: Value, other: Value) -> Option<Value> {
    const UNSIGNED: Sign = Sign::Unsigned;
    let (op @ (Op::Xor | Op::Sub | Op::And), &[left, right]) = b.view(other) else { return None };
    if b.ty(x).bits() < 32 || b.is_constant(x) || !b.has_one_use(other) {
        return None;
    }
    let zero_if_equal = match (op, cond) {
        (Op::Xor, IntCond::Gt(UNSIGNED)) if b.is_all_ones(right) => {
            return Some(b.make(Op::Overflows(Checked::Add, UNSIGNED), Type::I1, &[x, left]));
        }
        (Op::Sub, IntCond::Eq | IntCond::Ne) if b.is_zero(left) => b.binary(Op::Add, x, right),
        (Op::And, IntCond::Eq | IntCond::Ne) if left == x || right == x => {
            let inverted = b.not(if left == x { right } else { left });
            b.binary(Op::And, x, inverted)
        }
        _ => return None,
    };
    Some(b.compare_with(cond, zero_if_equal, 0))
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

/// `x - y == 0` and `x ^ y == 0` => `x == y`; `x << n == 0` => `x == 0` if the shift does not wrap;
/// and `x & 1 != 0` is a truncation.
fn equality_with_zero(b: &mut Builder, cond: IntCond, x: Value, c: u64) -> Option<Value> {
    if c != 0 || cond.sign().is_some() || !b.has_one_use(x) {
        return None;
    }
    match b.view(x) {
        (Op::Sub | Op::Xor, &[left, right]) => Some(b.compare(cond, left, right)),
        (Op::Shl, &[unshifted, count]) => {
            let fits = |count| count < 64 && b.max_value(unshifted) <= b.ty(x).ones() >> count;
            (b.flags(x).contains(Flags::NUW) || b.bits_of(count).is_some_and(fits))
                .then(|| b.compare_with(cond, unshifted, 0))
        }
        (Op::And, &[whole, mask]) if cond == IntCond::Ne && b.bits_of(mask) == Some(1) => {
            Some(b.make(Op::Trunc, Type::I1, &[whole]))
        }
        _ => None,
    }
}

/// `x ^ y == x` => `y == 0`
fn with_own_term(b: &mut Builder, cond: IntCond, mixed: Value, x: Value) -> Option<Value> {
    match b.view(mixed) {
        (Op::Xor, &[own, other] | &[other, own]) if own == x && cond.sign().is_none() => {
            Some(b.compare_with(cond, other, 0))
        }
        _ => None,
    }
}

/// `x + y < x` is the carry of the addition.
fn carry_of_sum(b: &mut Builder, cond: IntCond, x: Value, y: Value) -> Option<Value> {
    let (sum, addend) = match cond {
        IntCond::Lt(Sign::Unsigned) => (x, y),
        IntCond::Gt(Sign::Unsigned) => (y, x),
        _ => return None,
    };
    let (Op::Add, &[left, right]) = b.view(sum) else { return carry_of_second_sum(b, sum, addend) };
    let is_near = b.node(sum).block == b.block();
    ((addend == left || addend == right) && is_near && b.ty(sum) != Type::I1)
        .then(|| b.make(Op::Overflows(Checked::Add, Sign::Unsigned), Type::I1, &[left, right]))
}
