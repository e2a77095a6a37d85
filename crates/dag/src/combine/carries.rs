//! Sums, differences and orderings of several limbs that the source spells out limb by limb.

use super::select::{Junction, junction};
use crate::{Builder, Checked, Expr, IntCond, Op, Sign, Type, Value};

/// How many of the latest nodes are searched for one that belongs to the same limb.
const NEIGHBOURHOOD: usize = 16;
const BELOW: IntCond = IntCond::Lt(Sign::Unsigned);

#[inline]
pub fn simplify(b: &mut Builder, e: Expr) -> Option<Value> {
    match (e.ty, e.view()) {
        (Type::I32 | Type::I64, (Op::Add, &[x, y])) => sum_with_carry(b, Checked::Add, x, y),
        (Type::I32 | Type::I64, (Op::Sub, &[x, y])) => sum_with_carry(b, Checked::Sub, x, y),
        (Type::I1, (Op::Or | Op::Xor, &[x, y])) => [(x, y), (y, x)]
            .into_iter()
            .find_map(|(x, y)| carry_out(b, x, y).or_else(|| decided_or_tied(b, x, y))),
        (Type::I1, (Op::Select, &[first, one, second])) if b.bits_of(one) == Some(1) => {
            decided_or_tied(b, first, second)
        }
        (Type::I1, (Op::Select, &[condition, yes, no])) => match b.op(condition) {
            Op::Compare(IntCond::Eq) => ordered_pairs(b, no, condition, yes),
            Op::Compare(IntCond::Ne) => ordered_pairs(b, yes, condition, no),
            _ => None,
        },
        _ => None,
    }
}

/// `[carry, x, y]`, if the two are `x op y` and `zext(carry)`.
fn limb_operands(b: &Builder, checked: Checked, first: Value, second: Value) -> Option<[Value; 3]> {
    let in_order = |partial, extended| match (b.view(partial), b.view(extended)) {
        ((op, &[x, y]), (Op::Extend(Sign::Unsigned), &[carry]))
            if b.ty(carry) == Type::I1 && op == checked.op() =>
        {
            Some([carry, x, y])
        }
        _ => None,
    };
    match checked {
        Checked::Add => in_order(first, second).or_else(|| in_order(second, first)),
        _ => in_order(first, second),
    }
}

fn recent(b: &Builder, op: Op, operands: &[Value]) -> Option<Value> {
    b.body(b.block()).rev().take(NEIGHBOURHOOD).find(|&value| b.view(value) == (op, operands))
}

/// A limb and its carry out share one chain.
fn chain(b: &mut Builder, checked: Checked, operands: [Value; 3]) -> Value {
    let op = Op::CarryChain(checked);
    recent(b, op, &operands).unwrap_or_else(|| b.effect(op, &operands))
}

/// `x + y + zext(carry)` => a chain of one limb, if it continues one or its own carry is asked for.
fn sum_with_carry(b: &mut Builder, checked: Checked, first: Value, second: Value) -> Option<Value> {
    let operands @ [carry, x, y] = limb_operands(b, checked, first, second)?;
    let overflows = Op::Overflows(checked, Sign::Unsigned);
    let continues = match b.view(carry) {
        (Op::Result(_), &[effect]) => b.op(effect) == Op::CarryChain(checked),
        (op, _) => op == overflows,
    };
    (continues || recent(b, overflows, &[x, y]).is_some()).then(|| {
        let chain = chain(b, checked, operands);
        b.make(Op::Result(0), b.ty(x), &[chain])
    })
}

/// `x + y` overflows, or adding a carry to it does. They never both do, since a sum that has wrapped
/// is not the greatest number, and a difference that has wrapped is not zero.
fn carry_out(b: &mut Builder, first: Value, second: Value) -> Option<Value> {
    let (Op::Overflows(checked @ (Checked::Add | Checked::Sub), Sign::Unsigned), &[p, q]) =
        b.view(second)
    else {
        return None;
    };
    let operands @ [_, x, y] = limb_operands(b, checked, p, q)?;
    let is_limb = b.view(first) == (b.op(second), &[x, y][..]);
    (is_limb && matches!(b.ty(x), Type::I32 | Type::I64)).then(|| {
        let chain = chain(b, checked, operands);
        b.make(Op::Result(1), Type::I1, &[chain])
    })
}

/// `sum < x + y`, where `sum` has become a chain for `x + y + carry`, as the test that [`carry_out`] knows.
pub fn carry_of_second_sum(b: &mut Builder, sum: Value, partial: Value) -> Option<Value> {
    let (Op::Result(0), &[chain]) = b.view(sum) else { return None };
    let (Op::CarryChain(Checked::Add), &[carry, x, y]) = b.view(chain) else { return None };
    (b.view(partial) == (Op::Add, &[x, y][..])).then(|| {
        let carry = b.convert(Sign::Unsigned, carry, b.ty(x));
        b.make(Op::Overflows(Checked::Add, Sign::Unsigned), Type::I1, &[partial, carry])
    })
}

/// `decided || (tie && rest)`. The two sides exclude each other.
fn decided_or_tied(b: &mut Builder, decided: Value, tied: Value) -> Option<Value> {
    let (Junction::And, first, second) = junction(b, tied)? else { return None };
    [(first, second), (second, first)].into_iter().find_map(|(tie, rest)| {
        (b.op(tie) == Op::Compare(IntCond::Eq)).then(|| ordered_pairs(b, decided, tie, rest))?
    })
}

/// A compare as `(x, y, cond)`, where `cond` is "less" or "less or equal".
fn ascending(b: &Builder, compare: Value) -> Option<(Value, Value, IntCond)> {
    match b.view(compare) {
        (Op::Compare(cond @ (IntCond::Lt(_) | IntCond::Le(_))), &[x, y]) => Some((x, y, cond)),
        (Op::Compare(cond @ (IntCond::Gt(_) | IntCond::Ge(_))), &[x, y]) => {
            Some((y, x, cond.swap()))
        }
        _ => None,
    }
}

/// `x1 == y1 ? x0 < y0 : x1 < y1` is the borrow of a subtraction of two limbs. The low limbs may be
/// poison where the high ones decide, so they are frozen.
fn ordered_pairs(b: &mut Builder, high: Value, tie: Value, low: Value) -> Option<Value> {
    let (x1, y1, IntCond::Lt(sign)) = ascending(b, high)? else { return None };
    let (x0, y0, low_cond) = ascending(b, low)?;
    let is_tie = b.operands(tie) == [x1, y1] || b.operands(tie) == [y1, x1];
    let are_limbs = matches!(b.ty(x1), Type::I32 | Type::I64) && b.ty(x0) == b.ty(x1);
    if !is_tie || !are_limbs || low_cond.sign() != Some(Sign::Unsigned) || !b.has_one_use(low) {
        return None;
    }
    let [x0, y0] = [x0, y0].map(|limb| b.unary(Op::Freeze, limb));
    Some(if low_cond == BELOW {
        b.make(Op::CompareLimbs(IntCond::Lt(sign)), Type::I1, &[x0, y0, x1, y1])
    } else {
        b.make(Op::CompareLimbs(IntCond::Ge(sign)), Type::I1, &[y0, x0, y1, x1])
    })
}
