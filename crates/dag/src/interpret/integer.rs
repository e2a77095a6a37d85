//! Integer arithmetic on one lane, as exact arithmetic that is then cut to its type.

use super::{Cell, Step, no_model, ones, truth};
use crate::Sign::{Signed, Unsigned};
use crate::{Flags, Op, Sign, Type};
use num_bigint::{BigInt, BigUint};

/// The number that `width` bits stand for.
pub(super) fn number(bits: &BigUint, width: u32, sign: Sign) -> BigInt {
    let is_negative = sign == Signed && bits.bit((width - 1).into());
    BigInt::from(bits.clone()) - (BigInt::from(u8::from(is_negative)) << width)
}

/// The nearest number that the type holds.
pub(super) fn clamp(number: &BigInt, width: u32, sign: Sign) -> BigInt {
    let greatest = BigInt::from(ones(width - u32::from(sign == Signed)));
    let least = if sign == Signed { !&greatest } else { BigInt::ZERO };
    number.clone().clamp(least, greatest)
}

pub(super) fn wrap(number: BigInt, width: u32) -> Cell {
    Cell::Bits((number & BigInt::from(ones(width))).into_parts().1)
}

pub(super) fn lane(op: Op, flags: Flags, width: u32, ty: Type, inputs: &[&BigUint]) -> Step<Cell> {
    let x = |sign| number(inputs[0], width, sign);
    let y = |sign| number(inputs[1], width, sign);
    let amount = match op {
        Op::Shl | Op::Shr(_) | Op::ShlSat(_) => match u32::try_from(inputs[1]) {
            Ok(amount) if amount < width => amount,
            _ => return Ok(Cell::Poison),
        },
        Op::FunnelLeft | Op::FunnelRight => (inputs[2] % width).try_into().unwrap_or(0),
        _ => 0,
    };
    // For the operations whose exact result may not fit.
    let exact = |op, sign| match op {
        Op::Add | Op::AddSat(_) => x(sign) + y(sign),
        Op::Sub | Op::SubSat(_) => x(sign) - y(sign),
        Op::Mul => x(sign) * y(sign),
        Op::Shl | Op::ShlSat(_) => x(sign) << amount,
        _ => x(sign),
    };
    let overflows = |op, sign, width| exact(op, sign) != clamp(&exact(op, sign), width, sign);
    let bit = |i: u32| inputs[0].bit(i.into());
    let permuted = |from: &dyn Fn(u32) -> u32| {
        (0..width).filter(|&i| bit(from(i))).map(|i| BigInt::from(1) << i).sum()
    };
    let is_poison = match op {
        Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Trunc => {
            (flags.contains(Flags::NUW) && overflows(op, Unsigned, ty.bits()))
                || (flags.contains(Flags::NSW) && overflows(op, Signed, ty.bits()))
        }
        Op::Div(sign) => flags.contains(Flags::EXACT) && x(sign) % y(sign) != BigInt::ZERO,
        Op::Shr(_) => flags.contains(Flags::EXACT) && (0..amount).any(bit),
        Op::Or => flags.contains(Flags::DISJOINT) && (inputs[0] & inputs[1]).bits() != 0,
        Op::Extend(Unsigned) => flags.contains(Flags::NONNEGATIVE) && bit(width - 1),
        Op::Abs => {
            flags.contains(Flags::EDGE_POISON) && bit(width - 1) && inputs[0].count_ones() == 1
        }
        Op::LeadingZeros | Op::TrailingZeros => {
            flags.contains(Flags::EDGE_POISON) && inputs[0].bits() == 0
        }
        _ => false,
    };
    if is_poison {
        return Ok(Cell::Poison);
    }
    let result = match op {
        Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Trunc => exact(op, Unsigned),
        Op::AddSat(sign) | Op::SubSat(sign) | Op::ShlSat(sign) => {
            clamp(&exact(op, sign), width, sign)
        }
        Op::MulHigh(sign) => exact(Op::Mul, sign) >> width,
        Op::Div(sign) => x(sign) / y(sign),
        Op::Rem(sign) => x(sign) % y(sign),
        Op::And => x(Unsigned) & y(Unsigned),
        Op::Or => x(Unsigned) | y(Unsigned),
        Op::Xor => x(Unsigned) ^ y(Unsigned),
        Op::Shr(sign) => x(sign) >> amount,
        Op::FunnelLeft => ((x(Unsigned) << width) + y(Unsigned)) >> (width - amount),
        Op::FunnelRight => ((x(Unsigned) << width) + y(Unsigned)) >> amount,
        Op::Min(sign) => x(sign).min(y(sign)),
        Op::Max(sign) => x(sign).max(y(sign)),
        Op::Abs => x(Signed).max(-x(Signed)),
        Op::CountOnes => inputs[0].count_ones().into(),
        Op::LeadingZeros => (u64::from(width) - inputs[0].bits()).into(),
        Op::TrailingZeros => inputs[0].trailing_zeros().unwrap_or(width.into()).into(),
        Op::ByteSwap => permuted(&|i| width - 8 - i / 8 * 8 + i % 8),
        Op::BitReverse => permuted(&|i| width - 1 - i),
        Op::Extend(sign) => x(sign),
        Op::ThreeWay(sign) => (x(sign).cmp(&y(sign)) as i8).into(),
        Op::Overflows(checked, sign) => return Ok(truth(overflows(checked.op(), sign, width), ty)),
        Op::Compare(cond) => {
            let sign = cond.sign().unwrap_or(Unsigned);
            return Ok(truth(cond.holds(x(sign).cmp(&y(sign))), ty));
        }
        _ => return Err(no_model(op)),
    };
    Ok(wrap(result, ty.bits()))
}
