//! Integers that fill two or more 64-bit limbs.

use super::{division, expand, join, loops, parts};
use crate::Sign::{Signed, Unsigned};
use crate::{Builder, Checked, Dag, Expr, IntCond, Op, Sign, Type, Value, Values};

/// A longer product is a loop, so that its code does not grow with the square of its width.
const MAX_UNROLLED_PRODUCT: usize = 8;

pub(super) fn node(b: &mut Builder, e: Expr) -> Option<Value> {
    let x = parts(b, e.operands[0]);
    let y = e.operands.get(1).map_or(Values::new(), |&y| parts(b, y));
    let limbs = match e.op {
        Op::Add => sum(b, Checked::Add, &x, &y),
        Op::Sub => sum(b, Checked::Sub, &x, &y),
        Op::Mul if y.iter().all(|&limb| b.is_all_ones(limb)) => {
            return Some(b.negate(e.operands[0]));
        }
        Op::Mul => {
            let (x, y) = if significant(b, &x) < significant(b, &y) { (y, x) } else { (x, y) };
            if significant(b, &y) > MAX_UNROLLED_PRODUCT {
                return Some(loops::multiply(b, e.operands[0], e.operands[1]));
            }
            product(b, &x, &y)
        }
        Op::MulHigh(Signed) => return Some(signed_high_half(b, e.operands[0], e.operands[1])),
        Op::Div(sign) | Op::Rem(sign) => return Some(division::divide(b, e, sign, &x, &y)),
        // `adc` is quicker than `shld` on every processor.
        Op::Shl if b.bits_of(y[0]) == Some(1) => sum(b, Checked::Add, &x, &x),
        Op::Shl | Op::Shr(_) => {
            let is_signed = e.op == Op::Shr(Signed);
            let fill = if is_signed {
                expand::sign_mask(b, x[x.len() - 1])
            } else {
                b.constant(Type::I64, 0)
            };
            let filling = Values::from_elem(fill, x.len());
            let leaves_only_sign = is_signed && b.bits_of(y[0]) == Some((e.ty.bits() - 1).into());
            match x[..] {
                _ if leaves_only_sign => filling,
                [low, high] if !b.is_constant(y[0]) => shift_pair(b, e.op, [low, high], fill, y[0]),
                _ => shift(b, e.op, &x, &filling, y[0]),
            }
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
            return Some(sum_overflows(b, checked, sign, &x, &y));
        }
        Op::Overflows(Checked::Mul, Unsigned) if x.len() == 2 => {
            return Some(product_overflows(b, &x, &y));
        }
        Op::Overflows(Checked::Mul, Signed) if x.len() == 2 => {
            return Some(signed_product_overflows(b, &x, &y));
        }
        _ => return None,
    };
    Some(join(b, e.ty, &limbs))
}

/// The number of limbs below those that are zero.
pub(super) fn significant(dag: &Dag, limbs: &[Value]) -> usize {
    limbs.iter().rposition(|&limb| !dag.is_zero(limb)).map_or(0, |top| top + 1)
}

fn interleave(x: &[Value], y: &[Value]) -> Values {
    x.iter().zip(y).flat_map(|(&x, &y)| [x, y]).collect()
}

/// The number of low limbs that need no chain. Nothing carries out of one to which zero is added,
/// and the last needs no carry out.
fn unchained(dag: &Dag, checked: Checked, x: &[Value], y: &[Value]) -> usize {
    let cannot_carry = |&i: &usize| {
        i + 1 == x.len() || dag.is_zero(y[i]) || (checked == Checked::Add && dag.is_zero(x[i]))
    };
    (0..x.len()).take_while(cannot_carry).count()
}

/// A sum and the test of its overflow are neighbours, and share one chain.
fn chain(b: &mut Builder, checked: Checked, x: &[Value], y: &[Value]) -> Value {
    const NEIGHBOURHOOD: usize = 32;
    let (op, operands) = (Op::CarryChain(checked), interleave(x, y));
    let mut recent = b.body(b.block()).rev().take(NEIGHBOURHOOD);
    recent
        .find(|&value| b.view(value) == (op, &operands[..]))
        .unwrap_or_else(|| b.effect(op, &operands))
}

fn sum(b: &mut Builder, checked: Checked, x: &[Value], y: &[Value]) -> Values {
    let plain = unchained(b, checked, x, y);
    let mut limbs: Values = (0..plain).map(|i| b.binary(checked.op(), x[i], y[i])).collect();
    if plain < x.len() {
        let chain = chain(b, checked, &x[plain..], &y[plain..]);
        limbs.extend(
            (0..x.len() - plain).map(|i| b.make(Op::Result(i as u32), Type::I64, &[chain])),
        );
    }
    limbs
}

fn sum_overflows(b: &mut Builder, checked: Checked, sign: Sign, x: &[Value], y: &[Value]) -> Value {
    let plain = unchained(b, checked, x, y);
    if plain == x.len() {
        return b.make(Op::Overflows(checked, sign), Type::I1, &[x[plain - 1], y[plain - 1]]);
    }
    let chain = chain(b, checked, &x[plain..], &y[plain..]);
    b.make(Op::Result((x.len() - plain) as u32 + u32::from(sign == Signed)), Type::I1, &[chain])
}

/// The terms of the high limb of a product of two limbs each: the carry from below, and the sum of
/// the cross products.
fn high_limb_terms(b: &mut Builder, x: &[Value], y: &[Value]) -> [Value; 2] {
    let cross = [b.binary(Op::Mul, x[1], y[0]), b.binary(Op::Mul, x[0], y[1])];
    [b.binary(Op::MulHigh(Unsigned), x[0], y[0]), b.make(Op::Add, Type::I64, &cross)]
}

/// An unsigned product of two limbs each, from the multiplications that give its value. Unless both
/// factors are long, one cross product is zero, so their sum cannot carry.
fn product_overflows(b: &mut Builder, x: &[Value], y: &[Value]) -> Value {
    let x_is_short = b.compare_with(IntCond::Eq, x[1], 0);
    let mut excess = b.select(x_is_short, x[1], y[1]);
    for (high, low) in [(x[1], y[0]), (y[1], x[0])] {
        let lost = b.binary(Op::MulHigh(Unsigned), high, low);
        excess = b.binary(Op::Or, excess, lost);
    }
    let has_excess = b.compare_with(IntCond::Ne, excess, 0);
    let terms = high_limb_terms(b, x, y);
    let carries = b.make(Op::Overflows(Checked::Add, Unsigned), Type::I1, &terms);
    b.binary(Op::Or, has_excess, carries)
}

/// A signed product of two limbs each. It overflows if both factors are beyond `2^64` in magnitude.
/// Otherwise it is within `2^191`, so its third limb tells: that must only repeat the sign.
fn signed_product_overflows(b: &mut Builder, x: &[Value], y: &[Value]) -> Value {
    if as_signed_word(b, x).is_some() && as_signed_word(b, y).is_some() {
        return b.constant(Type::I1, 0);
    }
    let mut third = b.binary(Op::Mul, x[1], y[1]);
    let excesses = [(x[1], y[0]), (y[1], x[0])].map(|(high, other_low)| {
        // Read as unsigned, a negative limb has added the other factor's low limb.
        let sign = expand::sign_mask(b, high);
        let surplus = b.binary(Op::And, sign, other_low);
        third = b.binary(Op::Sub, third, surplus);
        b.binary(Op::Xor, high, sign)
    });
    let is_short = b.compare_with(IntCond::Eq, excesses[1], 0);
    let excess = b.select(is_short, excesses[1], excesses[0]);
    let [left, right] = [(x[1], y[0]), (x[0], y[1])]
        .map(|(x, y)| [Op::Mul, Op::MulHigh(Unsigned)].map(|op| b.binary(op, x, y)));
    let cross = chain(b, Checked::Add, &left, &right);
    let cross = [0, 1].map(|i| b.make(Op::Result(i), Type::I64, &[cross]));
    let carried = b.binary(Op::MulHigh(Unsigned), x[0], y[0]);
    let total = chain(b, Checked::Add, &cross, &[carried, third]);
    let [second, third] = [0, 1].map(|i| b.make(Op::Result(i), Type::I64, &[total]));
    let sign = expand::sign_mask(b, second);
    let difference = b.binary(Op::Xor, third, sign);
    let either = b.binary(Op::Or, excess, difference);
    b.compare_with(IntCond::Ne, either, 0)
}

/// Read as unsigned, a negative factor is too large by `2^width`, which adds the other to the high half.
fn signed_high_half(b: &mut Builder, x: Value, y: Value) -> Value {
    let unsigned = b.binary(Op::MulHigh(Unsigned), x, y);
    [(x, y), (y, x)].into_iter().fold(unsigned, |high, (factor, other)| {
        let is_negative = expand::sign_mask(b, factor);
        let surplus = b.binary(Op::And, is_negative, other);
        b.binary(Op::Sub, high, surplus)
    })
}

fn product(b: &mut Builder, x: &[Value], y: &[Value]) -> Values {
    if let (Some(x), Some(y)) = (as_signed_word(b, x), as_signed_word(b, y)) {
        return [b.binary(Op::Mul, x, y), b.binary(Op::MulHigh(Signed), x, y)][..].into();
    }
    if x.len() == 2 {
        let high = tested_high_limb(b, x, y).unwrap_or_else(|| {
            let terms = high_limb_terms(b, x, y);
            b.make(Op::Add, Type::I64, &terms)
        });
        return [b.binary(Op::Mul, x[0], y[0]), high][..].into();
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

/// The high limb of a product of two limbs each, if [`signed_product_overflows`] has just made it.
fn tested_high_limb(dag: &Builder, x: &[Value], y: &[Value]) -> Option<Value> {
    const NEIGHBOURHOOD: usize = 16;
    let lowest_terms = |sum| match dag.view(sum) {
        (Op::Result(0), &[chain]) => match dag.view(chain) {
            (Op::CarryChain(Checked::Add), &[first, second, _, _]) => Some([first, second]),
            _ => None,
        },
        _ => None,
    };
    let is = |value, op, x, y| {
        dag.view(value) == (op, &[x, y][..]) || dag.view(value) == (op, &[y, x][..])
    };
    // Debug notes may add constants, so those do not count.
    let recent = dag.body(dag.block()).rev().filter(|&value| !dag.is_constant(value));
    recent.take(NEIGHBOURHOOD).find(|&sum| {
        lowest_terms(sum).is_some_and(|[cross, carried]| {
            is(carried, Op::MulHigh(Unsigned), x[0], y[0])
                && lowest_terms(cross).is_some_and(|[left, right]| {
                    is(left, Op::Mul, x[1], y[0]) && is(right, Op::Mul, x[0], y[1])
                })
        })
    })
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

/// Shifts two limbs within themselves, and then by a whole one. This way round, constant limbs are
/// shifted as they are, and one limb of the result needs only one select.
fn shift_pair(
    b: &mut Builder,
    op: Op,
    [low, high]: [Value; 2],
    fill: Value,
    amount: Value,
) -> Values {
    let within = b.binary_with(Op::And, amount, 63);
    let (funnel, last) =
        if op == Op::Shl { (Op::FunnelLeft, low) } else { (Op::FunnelRight, high) };
    let first = if op != Op::Shl && b.is_zero(high) {
        b.binary(Op::Shr(Unsigned), low, within)
    } else {
        b.make(funnel, Type::I64, &[high, low, amount])
    };
    let last = b.binary(op, last, within);
    let bit = b.binary_with(Op::And, amount, 64 & b.max_value(amount));
    let moves = b.compare_with(IntCond::Ne, bit, 0);
    let (first, last) = (b.select(moves, last, first), b.select(moves, fill, last));
    Values::from_slice(&if op == Op::Shl { [last, first] } else { [first, last] })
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
        _ if b.is_zero(line[i])
            && let Some(count) = b.bits_of(within) =>
        {
            b.binary_with(
                if is_left { Op::Shr(Unsigned) } else { Op::Shl },
                line[i + 1],
                64 - count,
            )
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
    // The zero flag tells only of the last limb, so `x > y` is `x >= y + 1`, or else `y < x`.
    let (less, at_least) = (IntCond::Lt(sign), IntCond::Ge(sign));
    let (cond, limbs) = match b.bits_of(y[0]) {
        _ if is_less => (cond, interleave(x, y)),
        Some(lowest) => {
            let mut limbs = interleave(x, y);
            limbs[1] = b.constant(Type::I64, lowest + 1);
            (if cond == IntCond::Gt(sign) { at_least } else { less }, limbs)
        }
        None => (cond.swap(), interleave(y, x)),
    };
    b.make(Op::CompareLimbs(cond), Type::I1, &limbs)
}
