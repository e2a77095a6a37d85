//! Integers that fill two or more 64-bit limbs.

use super::{constant_limbs, expand, join, loops, parts};
use crate::Sign::{Signed, Unsigned};
use crate::*;

/// A longer product is a loop, so that its code does not grow with the square of its width.
const MAX_UNROLLED_PRODUCT: usize = 8;

pub(super) fn node(b: &mut Builder, e: Expr) -> Option<Value> {
    let x = parts(b, e.operands[0]);
    let y = e.operands.get(1).map_or(Values::new(), |&y| parts(b, y));
    let limbs = match e.op {
        Op::Add => sum(b, Checked::Add, &x, &y),
        Op::Sub => sum(b, Checked::Sub, &x, &y),
        Op::Mul => {
            let (x, y) = if significant(b, &x) < significant(b, &y) { (y, x) } else { (x, y) };
            if significant(b, &y) > MAX_UNROLLED_PRODUCT {
                return Some(loops::multiply(b, e.operands[0], e.operands[1]));
            }
            product(b, &x, &y)
        }
        Op::Div(sign) | Op::Rem(sign) => return Some(divide(b, e, sign, &x, &y)),
        Op::Shl | Op::Shr(_) => {
            let is_signed = e.op == Op::Shr(Signed);
            let fill = if is_signed {
                expand::sign_mask(b, x[x.len() - 1])
            } else {
                b.constant(Type::I64, 0)
            };
            shift(b, e.op, &x, &Values::from_elem(fill, x.len()), y[0])
        }
        Op::FunnelLeft | Op::FunnelRight if x.len().is_power_of_two() => {
            let (kept, entering) = if e.op == Op::FunnelLeft { (x, y) } else { (y, x) };
            shift(b, e.op, &kept, &entering, b.operands(e.operands[2])[0])
        }
        Op::ByteSwap | Op::BitReverse => x.iter().rev().map(|&limb| b.unary(e.op, limb)).collect(),
        Op::CountOnes | Op::LeadingZeros | Op::TrailingZeros => {
            let count = count(b, e.op, x);
            return Some(b.convert(Unsigned, count, e.ty));
        }
        Op::Compare(cond) => return Some(compare(b, cond, &x, &y)),
        Op::Overflows(checked @ (Checked::Add | Checked::Sub), sign) => {
            return Some(test(b, LimbTest::Overflows(checked, sign), &x, &y));
        }
        _ => return None,
    };
    Some(join(b, e.ty, &limbs))
}

/// The number of limbs below those that are zero.
fn significant(dag: &Dag, limbs: &[Value]) -> usize {
    limbs.iter().rposition(|&limb| !dag.is_zero(limb)).map_or(0, |top| top + 1)
}

fn interleave(x: &[Value], y: &[Value]) -> Values {
    x.iter().zip(y).flat_map(|(&x, &y)| [x, y]).collect()
}

fn sum(b: &mut Builder, checked: Checked, x: &[Value], y: &[Value]) -> Values {
    // Nothing carries out of a limb to which zero is added, or out of the last.
    let cannot_carry = |b: &Builder, i: usize| {
        i + 1 == x.len() || b.is_zero(y[i]) || (checked == Checked::Add && b.is_zero(x[i]))
    };
    let plain = (0..x.len()).take_while(|&i| cannot_carry(b, i)).count();
    let mut limbs: Values = (0..plain).map(|i| b.binary(checked.op(), x[i], y[i])).collect();
    if plain < x.len() {
        let chain = b.effect(Op::CarryChain(checked), &interleave(&x[plain..], &y[plain..]));
        limbs.extend(
            (0..x.len() - plain).map(|i| b.make(Op::Result(i as u32), Type::I64, &[chain])),
        );
    }
    limbs
}

fn product(b: &mut Builder, x: &[Value], y: &[Value]) -> Values {
    if let (Some(x), Some(y)) = (as_signed_word(b, x), as_signed_word(b, y)) {
        return [b.binary(Op::Mul, x, y), b.binary(Op::MulHigh(Signed), x, y)][..].into();
    }
    let zero = b.constant(Type::I64, 0);
    let mut total = Values::from_elem(zero, x.len());
    for (i, &factor) in y.iter().enumerate().take(significant(b, y)) {
        for (op, offset) in [(Op::MulHigh(Unsigned), i + 1), (Op::Mul, i)] {
            let mut row = Values::from_elem(zero, offset);
            row.extend(x[..x.len() - offset].iter().map(|&limb| b.binary(op, limb, factor)));
            total = sum(b, Checked::Add, &total, &row);
        }
    }
    total
}

/// The low limb, if there are two and the other only repeats its sign.
fn as_signed_word(dag: &Dag, limbs: &[Value]) -> Option<Value> {
    let &[low, high] = limbs else { return None };
    let repeats_sign = match (dag.signed_of(low), dag.signed_of(high)) {
        (Some(low), Some(high)) => high == low >> 63,
        _ => dag.with_constant(Op::Shr(Signed), high) == Some((low, 63)),
    };
    repeats_sign.then_some(low)
}

fn divide(b: &mut Builder, e: Expr, sign: Sign, x: &[Value], y: &[Value]) -> Value {
    if let Some(limbs) = constant_limbs(b, e.operands[1]) {
        let zero_limbs = limbs.iter().take_while(|&&limb| limb == 0).count();
        let log = 64 * zero_limbs as u32 + limbs.get(zero_limbs).map_or(0, |l| l.trailing_zeros());
        let ones: u32 = limbs.iter().map(|limb| limb.count_ones()).sum();
        let is_negative = sign == Signed && ones != 0 && log + ones == e.ty.bits();
        if ones == 1 || is_negative {
            return expand::divide_by_power_of_two(b, e, log, is_negative);
        }
    }
    let is_quotient = matches!(e.op, Op::Div(_));
    if significant(b, x) <= 1 && significant(b, y) <= 1 {
        let result = b.binary(if is_quotient { Op::Div } else { Op::Rem }(Unsigned), x[0], y[0]);
        return b.convert(Unsigned, result, e.ty);
    }
    if e.ty != Type::I128 {
        return loops::divide(b, e, sign);
    }
    let name = match (is_quotient, sign) {
        (true, Signed) => "__divti3",
        (true, Unsigned) => "__udivti3",
        (false, Signed) => "__modti3",
        (false, Unsigned) => "__umodti3",
    };
    b.call_runtime(name, e.ty, e.operands)
}

/// Shifts `kept`, with the bits of `entering` following it in: first by whole limbs, in a stage for
/// each bit of the amount, then within them.
fn shift(b: &mut Builder, op: Op, kept: &[Value], entering: &[Value], amount: Value) -> Values {
    let is_left = matches!(op, Op::Shl | Op::FunnelLeft);
    // In the order in which they leave.
    let mut line: Values = if is_left {
        entering.iter().chain(kept).rev().copied().collect()
    } else {
        kept.iter().chain(entering).copied().collect()
    };
    let possible = b.max_value(amount);
    for stage in (0..kept.len().next_power_of_two().ilog2()).rev() {
        let bit = b.binary_with(Op::And, amount, (64 << stage) & possible);
        let moves = b.compare_with(IntCond::Ne, bit, 0);
        for i in 0..line.len().saturating_sub(1 << stage) {
            line[i] = b.select(moves, line[i + (1 << stage)], line[i]);
        }
    }
    let within = b.binary_with(Op::And, amount, 63);
    let limb = |i: usize| match op {
        _ if b.is_zero(within) => line[i],
        Op::Shl | Op::Shr(_) if i + 1 == kept.len() => b.binary(op, line[i], within),
        _ if b.is_zero(line[i + 1]) => {
            b.binary(if is_left { Op::Shl } else { Op::Shr(Unsigned) }, line[i], within)
        }
        _ if is_left => b.make(Op::FunnelLeft, Type::I64, &[line[i], line[i + 1], amount]),
        _ => b.make(Op::FunnelRight, Type::I64, &[line[i + 1], line[i], amount]),
    };
    let mut limbs: Values = (0..kept.len()).map(limb).collect();
    if is_left {
        limbs.reverse();
    }
    limbs
}

fn count(b: &mut Builder, op: Op, mut limbs: Values) -> Value {
    // The limb where counting starts comes last, and overrides the others unless it is zero.
    if op == Op::TrailingZeros {
        limbs.reverse();
    }
    let first = b.unary(op, limbs[0]);
    limbs[1..].iter().fold(first, |others, &limb| {
        let own = b.unary(op, limb);
        if op == Op::CountOnes {
            return b.binary(Op::Add, others, own);
        }
        let beyond = b.binary_with(Op::Add, others, 64);
        let is_zero = b.compare_with(IntCond::Eq, limb, 0);
        b.select(is_zero, beyond, own)
    })
}

fn compare(b: &mut Builder, cond: IntCond, x: &[Value], y: &[Value]) -> Value {
    let Some(sign) = cond.sign() else {
        let zero = b.constant(Type::I64, 0);
        let differences = x.iter().zip(y).fold(zero, |all, (&x, &y)| {
            let difference = b.binary(Op::Xor, x, y);
            b.binary(Op::Or, all, difference)
        });
        return b.compare(cond, differences, zero);
    };
    // A low limb is irrelevant to `x < y` if it is 0 in `y`, and to `x > y` if it is all ones.
    let is_less = matches!(cond, IntCond::Lt(_) | IntCond::Ge(_));
    let irrelevant = Some(if is_less { 0 } else { u64::MAX });
    let skipped =
        y[..y.len() - 1].iter().take_while(|&&limb| b.bits_of(limb) == irrelevant).count();
    let (x, y) = (&x[skipped..], &y[skipped..]);
    if let (&[x], &[y]) = (x, y) {
        return b.compare(cond, x, y);
    }
    let (lesser, greater) = if is_less { (x, y) } else { (y, x) };
    let holds = test(b, LimbTest::Less(sign), lesser, greater);
    if matches!(cond, IntCond::Le(_) | IntCond::Ge(_)) { b.not(holds) } else { holds }
}

fn test(b: &mut Builder, test: LimbTest, x: &[Value], y: &[Value]) -> Value {
    b.make(Op::TestLimbs(test), Type::I1, &interleave(x, y))
}
