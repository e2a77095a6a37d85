//! Blends, `vmovmsk` and masked moves read only the top bit of each lane of a mask, so the work that
//! spreads that bit over the lane can go.

use super::native;
use super::registers::{LSHR, on_lanes_of, operands_of, uncast};
use crate::nodes::{MachineNodes, op_of};
use faro_dag::{Builder, Expr, IntCond, Lane, Op, Sign, Type, Value, Values};
use faro_isa::{
    self as isa, Cond, VGATHERDPD, VGATHERDPS, VGATHERQPD, VGATHERQPS, VMASKMOVPD, VMASKMOVPS,
    VMOVMSKPD, VMOVMSKPS, VPGATHERDD, VPGATHERDQ, VPGATHERQD, VPGATHERQQ, VPMASKMOVD, VPMASKMOVQ,
    VPMOVMSKB, VPTEST, VTESTPD, VTESTPS,
};

const MAX_DEPTH: u32 = 4;

pub fn combine(b: &mut Builder, e: Expr) -> Option<Value> {
    match e.view() {
        (Op::Select, &[mask, yes, no]) if b.ty(mask).is_vector() => select(b, mask, yes, no),
        (Op::Compare(IntCond::Lt(Sign::Signed)), &[x, zero]) if b.is_zero(zero) => {
            is_mask(b, x).then_some(x)
        }
        (LSHR, &[mask, count]) if b.bits_of(count) == Some((e.ty.bits() - 1).into()) => {
            let signs = signs_of(b, mask, 0)?;
            Some(b.binary(LSHR, signs, count))
        }
        (Op::And | Op::Or | Op::Xor, &[x, y]) => logic_of_signs(b, e.op, x, y),
        (
            Op::Machine(machine) | Op::MachineTest(machine, _) | Op::MachineEffect(machine),
            sources,
        ) => {
            let (position, bits) = match op_of(machine) {
                VPMOVMSKB => (0, 8),
                VMOVMSKPS | VTESTPS => (0, 32),
                VMOVMSKPD | VTESTPD => (0, 64),
                VMASKMOVPS | VPMASKMOVD => (1, 32),
                VMASKMOVPD | VPMASKMOVQ => (1, 64),
                VPGATHERDD | VPGATHERQD | VGATHERDPS | VGATHERQPS => (2, 32),
                VPGATHERDQ | VPGATHERQQ | VGATHERDPD | VGATHERQPD => (2, 64),
                VPTEST => return test_of_conjunction(b, e),
                _ => return None,
            };
            let mask =
                Some(uncast(b, sources[position])).filter(|&mask| b.ty(mask).bits() == bits)?;
            let Some(cheaper) = signs_of(b, mask, 0) else { return inverted_bits(b, e, mask) };
            let mut operands = Values::from(sources);
            operands[position] = cheaper;
            if matches!(e.op, Op::MachineTest(..)) && sources[0] == sources[1] {
                operands[1] = cheaper;
            }
            Some(b.build(Expr { operands: &operands, ..e }))
        }
        _ => None,
    }
}

/// The bits of a mask are inverted in the general register, which needs no vector of ones.
fn inverted_bits(b: &mut Builder, e: Expr, mask: Value) -> Option<Value> {
    if !matches!(e.view(), (Op::Machine(_), [_])) || !b.has_one_use(mask) {
        return None;
    }
    let inverse = match (b.not_of(mask), b.view(mask)) {
        (Some(inverse), _) => inverse,
        (_, (Op::Compare(IntCond::Gt(Sign::Signed)), &[x, y])) if b.is_all_ones(y) => x,
        _ => return None,
    };
    let bits = b.build(Expr { operands: &[inverse], ..e });
    Some(b.binary_with(Op::Xor, bits, faro_dag::low_bits(b.ty(mask).lanes() as u32)))
}

fn is_mask(b: &Builder, x: Value) -> bool {
    b.sign_bits(x) == b.ty(x).bits()
}

/// `(x < 0) & (y < 0)` => `(x & y) < 0`
fn logic_of_signs(b: &mut Builder, op: Op, x: Value, y: Value) -> Option<Value> {
    const IS_BELOW: Op = Op::Compare(IntCond::Lt(Sign::Signed));
    let tested = |mask| {
        operands_of(b, IS_BELOW, mask).filter(|&[_, zero]| b.is_zero(zero) && b.has_one_use(mask))
    };
    let ([x, zero], [y, _]) = (tested(x)?, tested(y)?);
    let joined = b.binary(op, x, y);
    Some(b.binary(IS_BELOW, joined, zero))
}

/// `vptest` has its own `and`.
fn test_of_conjunction(b: &mut Builder, e: Expr) -> Option<Value> {
    let (Op::MachineTest(_, cond), &[x, y]) = e.view() else { return None };
    let reads_zero_flag = matches!(Cond::ALL[usize::from(cond)], Cond::E | Cond::Ne);
    let (Op::And, &[first, second]) = b.view(uncast(b, x)) else { return None };
    (x == y && reads_zero_flag).then(|| b.build(Expr { operands: &[first, second], ..e }))
}

fn select(b: &mut Builder, mask: Value, yes: Value, no: Value) -> Option<Value> {
    let ty = b.ty(yes);
    if let Some(inverse) = b.not_of(mask) {
        return Some(b.select(inverse, no, yes));
    }
    // A blend that needs no mask made for it does better than logic that needs one.
    let reads_signs = ty.bits() == 8
        && b.has_one_use(mask)
        && !b.is_constant(yes)
        && !b.is_constant(no)
        && operands_of(b, Op::Compare(IntCond::Lt(Sign::Signed)), mask)
            .is_some_and(|[_, zero]| b.is_zero(zero));
    if !reads_signs && let Some(logic) = as_logic(b, mask, yes, no) {
        return Some(b.bitcast(logic, ty));
    }
    // There is no blend of words, and one of bytes reads both their top bits.
    if ty.bits() == 16 {
        return None;
    }
    let (signs, sources) = match signs_of(b, mask, 0) {
        Some(signs) => (signs, [no, yes]),
        None => (inverse_signs_of(b, mask)?, [yes, no]),
    };
    Some(b.machine(native::blend(ty), ty, &[sources[0], sources[1], signs]))
}

/// A blend is two or three operations on Intel's processors, and `and` is one.
fn as_logic(b: &mut Builder, mask: Value, yes: Value, no: Value) -> Option<Value> {
    let ty = b.ty(mask);
    let masked = |b: &mut Builder, op, is_inverted: bool, x| {
        let (mask, x) = (if is_inverted { b.not(mask) } else { mask }, b.bitcast(x, ty));
        b.binary(op, mask, x)
    };
    for (chosen, other, is_inverted) in [(yes, no, false), (no, yes, true)] {
        if b.is_zero(other) && b.splat_of(chosen) == Some(1) && !is_inverted && ty.bits() > 8 {
            return Some(b.binary_with(LSHR, mask, (ty.bits() - 1).into()));
        }
        if b.is_zero(other) {
            return Some(masked(b, Op::And, is_inverted, chosen));
        }
        // `mask ? other + y : other` is `other + (mask & y)`.
        if let (op @ (Op::Add | Op::Sub | Op::Or | Op::Xor), &[x, y]) = b.view(chosen)
            && b.has_one_use(chosen)
            && (x == other || (y == other && op != Op::Sub))
            && b.lane_of(other, 0).is_none()
        {
            let y = if x == other { y } else { x };
            if op == Op::Add && !is_inverted && b.splat_of(y) == Some(1) {
                return Some(b.binary(Op::Sub, other, mask));
            }
            let change = masked(b, Op::And, is_inverted, y);
            return Some(b.binary(op, other, change));
        }
    }
    b.is_all_ones(yes).then(|| masked(b, Op::Or, false, no))
}

/// A cheaper value with the same top bit in each lane, in lanes of the same width.
fn signs_of(b: &mut Builder, mask: Value, depth: u32) -> Option<Value> {
    let ty = b.ty(mask);
    let is_own = b.has_one_use(mask) && depth < MAX_DEPTH;
    if let Some(signs) = b.not_of(mask).and_then(|inverse| inverse_signs_of(b, inverse)) {
        return Some(signs);
    }
    match b.view(mask) {
        (Op::Compare(IntCond::Lt(Sign::Signed)), &[x, zero]) if b.is_zero(zero) => Some(x),
        (Op::Shr(Sign::Signed), &[x, _]) => Some(x),
        (Op::Compare(IntCond::Eq), &[x, y]) => {
            if is_own && let Some((x, least)) = unsigned_bound(b, Op::Max(Sign::Unsigned), x, y) {
                return Some(at_least(b, x, least));
            }
            let (x, bit) =
                b.with_constant(Op::And, x).filter(|&(_, bit)| b.bits_of(y) == Some(bit))?;
            raise_bit(b, x, bit)
        }
        _ if !is_own => None,
        (Op::And | Op::Or | Op::Xor | Op::Extend(Sign::Signed), _) => through(b, mask, depth),
        (Op::Shuffle(id), _) if !b.mask(id).iter().all(|&lane| lane == Lane::Zero) => {
            through(b, mask, depth)
        }
        (Op::Machine(machine), &[x, ..]) => {
            let op = op_of(machine);
            let keeps_signs = matches!(op, isa::VPACKSSWB | isa::VPACKSSDW)
                || native::conversion(Op::Extend(Sign::Signed), b.ty(x), ty) == Some(op);
            keeps_signs.then(|| through(b, mask, depth))?
        }
        _ => None,
    }
}

/// The same node on cheaper operands, of which it too needs only the top bits. A signed pack is one
/// such, since saturating keeps the sign. The node's flags go, as they speak of whole operands.
fn through(b: &mut Builder, mask: Value, depth: u32) -> Option<Value> {
    let (op, ty, old) = (b.op(mask), b.ty(mask), Values::from(b.operands(mask)));
    let new: Values = old.iter().map(|&x| signs_of(b, x, depth + 1).unwrap_or(x)).collect();
    (new != old).then(|| b.make(op, ty, &new))
}

/// A cheaper value with the opposite top bit in each lane.
fn inverse_signs_of(b: &mut Builder, mask: Value) -> Option<Value> {
    match b.view(mask) {
        (Op::Compare(IntCond::Gt(Sign::Signed)), &[x, y]) if b.is_all_ones(y) => Some(x),
        (Op::Compare(IntCond::Eq), &[x, y]) if b.has_one_use(mask) => {
            if let Some((x, most)) = unsigned_bound(b, Op::Min(Sign::Unsigned), x, y) {
                return (most < b.ty(x).ones()).then(|| at_least(b, x, most + 1));
            }
            let (x, bit) = b.with_constant(Op::And, x)?;
            if b.is_zero(y) { raise_bit(b, x, bit) } else { None }
        }
        _ => None,
    }
}

/// `(x, c)`, if `x == y` is how a compare of narrow lanes with the constant `c` was expanded.
fn unsigned_bound(b: &Builder, extreme: Op, x: Value, y: Value) -> Option<(Value, u64)> {
    b.with_constant(extreme, y).filter(|&(inner, _)| inner == x && b.ty(x).bits() <= 16)
}

/// A saturating add or subtract that moves `least` to the top bit.
fn at_least(b: &mut Builder, x: Value, least: u64) -> Value {
    let top = b.ty(x).sign_bit();
    let op = if least < top { Op::AddSat(Sign::Unsigned) } else { Op::SubSat(Sign::Unsigned) };
    b.binary_with(op, x, top.abs_diff(least))
}

/// Shifts one bit of each lane to the top. What crosses into the next byte stays below its top.
fn raise_bit(b: &mut Builder, x: Value, bit: u64) -> Option<Value> {
    let bits = b.ty(x).bits();
    let count = bit.is_power_of_two().then(|| bits - 1 - bit.ilog2())?;
    Some(on_lanes_of(b, Type::int(bits.max(16)), Op::Shl, x, count.into()))
}
