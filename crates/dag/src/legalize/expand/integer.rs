//! Integer operations: booleans, overflow, saturation, funnel shifts, and working in a wider type.

use super::{bits, bounds, constant_limbs, division, negate_where, sign_mask, single_bit};
use crate::Sign::{Signed, Unsigned};
use crate::{Builder, Checked, Expr, Flags, IntCond, Op, Sign, Type, Value, Values};

pub(super) fn node(b: &mut Builder, e: Expr) -> Option<Value> {
    let ty = b.ty(e.operands[0]);
    if ty.bits() == 1
        && let Some(value) = boolean(b, e)
    {
        return Some(value);
    }
    Some(match e.view() {
        (Op::Min(sign), &[x, y]) => pick(b, IntCond::Lt(sign), x, y),
        (Op::Max(sign), &[x, y]) => pick(b, IntCond::Gt(sign), x, y),
        (Op::Abs, &[x]) => {
            let mask = sign_mask(b, x);
            negate_where(b, x, mask)
        }
        (Op::MulHigh(_), _) if 2 * ty.bits() <= Type::MAX_INT_BITS => widened(b, e, 2 * ty.bits())?,
        (Op::Div(_) | Op::Rem(_), _) => division::by_constant(b, e)?,
        (Op::FunnelLeft | Op::FunnelRight, &[high, low, amount]) => {
            funnel(b, e.op, high, low, amount)
        }
        (Op::AddSat(sign), &[x, y]) => saturating(b, Checked::Add, sign, x, y),
        (Op::SubSat(sign), &[x, y]) => saturating(b, Checked::Sub, sign, x, y),
        (Op::ShlSat(sign), &[x, y]) => saturating_shift(b, sign, x, y),
        (Op::Overflows(checked, sign), &[x, y]) => {
            let overflows = overflows(b, checked, sign, x, y);
            b.convert(Signed, overflows, e.ty)
        }
        (Op::ThreeWay(sign), &[x, y]) => three_way(b, e.ty, sign, x, y),
        (_, &[x]) => bits::node(b, e.op, x)?,
        _ => return None,
    })
}

/// The operation done on integers of more `bits`, if that gives the same result.
pub fn widened(b: &mut Builder, e: Expr, bits: u32) -> Option<Value> {
    let narrow = b.ty(*e.operands.first()?);
    let wide = narrow.of(Type::int(bits));
    let spare = u64::from(bits - narrow.bits());
    let sign = match e.op {
        Op::Div(sign) | Op::Rem(sign) | Op::Min(sign) | Op::Max(sign) => sign,
        Op::ThreeWay(sign) => sign,
        Op::MulHigh(sign) if bits >= 2 * narrow.bits() => sign,
        Op::Compare(cond) => cond.sign().unwrap_or(Unsigned),
        Op::Abs => Signed,
        Op::CountOnes | Op::LeadingZeros | Op::TrailingZeros => Unsigned,
        Op::ByteSwap | Op::BitReverse => Unsigned,
        _ => return None,
    };
    let mut operands: Values = e.operands.iter().map(|&x| b.convert(sign, x, wide)).collect();
    let kept_flags = if e.op == Op::TrailingZeros { Flags::EDGE_POISON } else { Flags::EXACT };
    let result = match e.op {
        Op::Compare(_) | Op::ThreeWay(_) => {
            return Some(b.make(e.op, e.ty, &operands));
        }
        Op::MulHigh(_) => {
            let product = b.make(Op::Mul, wide, &operands);
            b.binary_with(Op::Shr(Unsigned), product, narrow.bits().into())
        }
        Op::LeadingZeros => {
            let count = b.make(e.op, wide, &operands);
            b.binary_with(Op::Sub, count, spare)
        }
        Op::TrailingZeros if !e.flags.contains(Flags::EDGE_POISON) => {
            let stop = single_bit(b, wide, narrow.bits());
            operands[0] = b.binary(Op::Or, operands[0], stop);
            b.make(e.op, wide, &operands)
        }
        Op::BitReverse if narrow.is_word() && narrow.bits() <= 4 => {
            bits::reversed_by_table(b, operands[0], narrow.bits())
        }
        Op::ByteSwap | Op::BitReverse => {
            let reversed = b.make(e.op, wide, &operands);
            b.binary_with(Op::Shr(Unsigned), reversed, spare)
        }
        _ => b.build(Expr::new(e.op, wide, &operands).with_flags(e.flags & kept_flags)),
    };
    Some(b.convert(Unsigned, result, narrow))
}

/// Arithmetic on one bit is logic. As a signed number, true is -1.
fn boolean(b: &mut Builder, e: Expr) -> Option<Value> {
    let and_not = |b: &mut Builder, x, y| {
        let inverted = b.not(y);
        b.binary(Op::And, x, inverted)
    };
    let x = e.operands[0];
    Some(match e.view() {
        (Op::Add | Op::Sub, &[_, y]) => b.binary(Op::Xor, x, y),
        (Op::Mul | Op::Min(Unsigned) | Op::Max(Signed), &[_, y]) => b.binary(Op::And, x, y),
        (Op::Max(Unsigned) | Op::Min(Signed) | Op::AddSat(_), &[_, y]) => b.binary(Op::Or, x, y),
        (Op::SubSat(_), &[_, y]) => and_not(b, x, y),
        (Op::Div(_) | Op::Shl | Op::Shr(_) | Op::ShlSat(_) | Op::FunnelLeft, _) => x,
        (Op::Abs | Op::CountOnes | Op::BitReverse, _) => x,
        (Op::FunnelRight, &[_, low, _]) => low,
        (Op::Rem(_) | Op::MulHigh(_), _) => b.constant(e.ty, 0),
        (Op::LeadingZeros | Op::TrailingZeros, _) => b.not(x),
        (Op::Compare(cond), &[_, y]) => match cond {
            IntCond::Ne => b.binary(Op::Xor, x, y),
            IntCond::Gt(Unsigned) | IntCond::Lt(Signed) => and_not(b, x, y),
            IntCond::Lt(Unsigned) | IntCond::Gt(Signed) => and_not(b, y, x),
            _ => {
                let opposite = b.compare(cond.invert(), x, y);
                b.not(opposite)
            }
        },
        _ => return None,
    })
}

fn pick(b: &mut Builder, cond: IntCond, x: Value, y: Value) -> Value {
    let condition = b.compare(cond, x, y);
    b.select(condition, x, y)
}

fn funnel(b: &mut Builder, op: Op, high: Value, low: Value, amount: Value) -> Value {
    let bits = u64::from(b.ty(high).bits());
    let (toward, away, kept, entering) = match op {
        Op::FunnelLeft => (Op::Shl, Op::Shr(Unsigned), high, low),
        _ => (Op::Shr(Unsigned), Op::Shl, low, high),
    };
    let (kept, entering) = if let Some(limbs) = constant_limbs(b, amount) {
        let step = |rest: u128, &limb: &u64| ((rest << 64) | u128::from(limb)) % u128::from(bits);
        match limbs.iter().rev().fold(0, step) as u64 {
            0 => return kept,
            n => (b.binary_with(toward, kept, n), b.binary_with(away, entering, bits - n)),
        }
    } else {
        let amount = b.binary_with(Op::Rem(Unsigned), amount, bits);
        // Two steps, because the whole width at once would be poison.
        let rest = if bits.is_power_of_two() {
            b.binary_with(Op::Xor, amount, bits - 1)
        } else {
            let most = b.constant(b.ty(amount), bits - 1);
            b.binary(Op::Sub, most, amount)
        };
        let entering = b.binary_with(away, entering, 1);
        (b.binary(toward, kept, amount), b.binary(away, entering, rest))
    };
    b.binary(Op::Or, kept, entering)
}

fn overflows(b: &mut Builder, checked: Checked, sign: Sign, x: Value, y: Value) -> Value {
    let result = b.binary(checked.op(), x, y);
    match (checked, sign) {
        (Checked::Add, Unsigned) => b.compare(IntCond::Lt(Unsigned), result, x),
        (Checked::Sub, Unsigned) => b.compare(IntCond::Lt(Unsigned), x, y),
        (Checked::Add | Checked::Sub, Signed) => {
            let fell = b.compare(IntCond::Lt(Signed), result, x);
            let cond = if checked == Checked::Add { IntCond::Lt } else { IntCond::Gt };
            let should_fall = b.compare_with(cond(Signed), y, 0);
            b.binary(Op::Xor, fell, should_fall)
        }
        (Checked::Mul, _) => {
            let high = b.binary(Op::MulHigh(sign), x, y);
            let expected =
                if sign == Signed { sign_mask(b, result) } else { b.constant(b.ty(x), 0) };
            b.compare(IntCond::Ne, high, expected)
        }
    }
}

fn saturating(b: &mut Builder, checked: Checked, sign: Sign, x: Value, y: Value) -> Value {
    let ty = b.ty(x);
    // A vector has no carry flag, so it clamps an operand instead.
    if ty.is_vector() && sign == Unsigned {
        let clamped = if checked == Checked::Add {
            let room = b.not(y);
            b.binary(Op::Min(Unsigned), x, room)
        } else {
            b.binary(Op::Max(Unsigned), x, y)
        };
        return b.binary(checked.op(), clamped, y);
    }
    if ty.is_word() && (checked, sign, b.bits_of(y)) == (Checked::Sub, Unsigned, Some(1)) {
        let is_positive = b.compare_with(IntCond::Ne, x, 0);
        let step = b.convert(Unsigned, is_positive, ty);
        return b.binary(Op::Sub, x, step);
    }
    let (least, greatest) = bounds(b, ty, sign);
    let adds = checked == Checked::Add;
    let limit = match (sign, b.signed_of(y)) {
        (Unsigned, _) if adds => greatest,
        (Signed, Some(number)) if adds == (number > 0) => greatest,
        (Unsigned, _) | (Signed, Some(_)) => least,
        (Signed, None) => limit_on_side_of(b, x, greatest),
    };
    let result = b.binary(checked.op(), x, y);
    let overflows = b.make(Op::Overflows(checked, sign), ty.of(Type::I1), &[x, y]);
    b.select(overflows, limit, result)
}

/// The least signed integer where `x` is negative, else the `greatest`.
fn limit_on_side_of(b: &mut Builder, x: Value, greatest: Value) -> Value {
    let mask = sign_mask(b, x);
    b.binary(Op::Xor, mask, greatest)
}

fn saturating_shift(b: &mut Builder, sign: Sign, x: Value, amount: Value) -> Value {
    let (_, greatest) = bounds(b, b.ty(x), sign);
    let limit = if sign == Signed { limit_on_side_of(b, x, greatest) } else { greatest };
    let shifted = b.binary(Op::Shl, x, amount);
    let restored = b.binary(Op::Shr(sign), shifted, amount);
    let fits = b.compare(IntCond::Eq, restored, x);
    b.select(fits, shifted, limit)
}

fn three_way(b: &mut Builder, ty: Type, sign: Sign, x: Value, y: Value) -> Value {
    let greater = b.compare(IntCond::Gt(sign), x, y);
    // A compare puts its older operand first, so here it is "greater" that comes as a carry.
    if !ty.is_vector() && sign == Unsigned && y < x && !b.is_constant(y) {
        let at_least = b.compare(IntCond::Ge(sign), x, y);
        let [at_least, greater] = [at_least, greater].map(|truth| b.convert(sign, truth, Type::I8));
        let unless_greater = b.binary_with(Op::Add, at_least, u64::MAX);
        let order = b.binary(Op::Add, unless_greater, greater);
        return b.convert(Signed, order, ty);
    }
    let less = b.compare(IntCond::Lt(sign), x, y);
    // A true scalar is cheapest as the byte 1, and a true lane as -1.
    let (extension, work, pair) = if ty.is_vector() {
        (Signed, ty, [less, greater])
    } else {
        (Unsigned, Type::I8, [greater, less])
    };
    let pair = pair.map(|truth| b.convert(extension, truth, work));
    let difference = b.make(Op::Sub, work, &pair);
    b.convert(Signed, difference, ty)
}
