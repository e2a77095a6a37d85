//! Integers that fill two or more 64-bit limbs.

use super::{constant_limbs, expand, join, loops, parts};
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
        Op::Div(sign) | Op::Rem(sign) => return Some(divide(b, e, sign, &x, &y)),
        Op::Shl | Op::Shr(_) => {
            let is_signed = e.op == Op::Shr(Signed);
            let fill = if is_signed {
                expand::sign_mask(b, x[x.len() - 1])
            } else {
                b.constant(Type::I64, 0)
            };
            let filling = Values::from_elem(fill, x.len());
            let leaves_only_sign = is_signed && b.bits_of(y[0]) == Some((e.ty.bits() - 1).into());
            if leaves_only_sign { filling } else { shift(b, e.op, &x, &filling, y[0]) }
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
        let terms = high_limb_terms(b, x, y);
        return [b.binary(Op::Mul, x[0], y[0]), b.make(Op::Add, Type::I64, &terms)][..].into();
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
        if let (Unsigned, &[divisor @ (1..), 0]) = (sign, &limbs[..])
            && u64::MAX.is_multiple_of(divisor >> log)
            && significant(b, x) == 2
        {
            return divide_by_sum_of_limbs(b, e, divisor);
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

/// An unsigned `i128` by a divisor whose odd part leaves 1 of `2^64`, as 3, 5 and 10 do. By that part,
/// the sum of the limbs has the same remainder as the whole. What is left divides exactly.
fn divide_by_sum_of_limbs(b: &mut Builder, e: Expr, divisor: u64) -> Value {
    let (x, shift) = (e.operands[0], u64::from(divisor.trailing_zeros()));
    let odd = divisor >> shift;
    let reduced = b.binary_with(Op::Shr(Unsigned), x, shift);
    let limbs = parts(b, reduced);
    let wrapped = b.make(Op::Add, Type::I64, &limbs);
    let carry = b.make(Op::Overflows(Checked::Add, Unsigned), Type::I1, &limbs);
    let zero = b.constant(Type::I64, 0);
    let chain = b.effect(Op::CarryChain(Checked::Add), &[carry, wrapped, zero]);
    let sum = b.make(Op::Result(0), Type::I64, &[chain]);
    let remainder = b.binary_with(Op::Rem(Unsigned), sum, odd);
    if e.op == Op::Rem(Unsigned) {
        let raised = b.binary_with(Op::Shl, remainder, shift);
        let shifted_out = b.binary_with(Op::And, parts(b, x)[0], (1 << shift) - 1);
        let whole = b.binary(Op::Or, raised, shifted_out);
        return b.convert(Unsigned, whole, e.ty);
    }
    let remainder = b.convert(Unsigned, remainder, e.ty);
    let multiple = b.binary(Op::Sub, reduced, remainder);
    let inverse = expand::inverse_of_odd(odd.into());
    let inverse = b.wide_constant(e.ty, &[inverse as u64, (inverse >> 64) as u64]);
    b.binary(Op::Mul, multiple, inverse)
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
