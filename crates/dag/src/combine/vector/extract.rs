//! Rules that take a scalar from where its vector got it.

use super::sole_load;
use crate::{Builder, Expr, Lane, Op, Sign, Type, Value, Values};

pub fn lane(b: &mut Builder, x: Value, lane: usize) -> Option<Value> {
    let element = b.ty(x).element();
    match b.view(x) {
        (Op::Build, scalars) => Some(scalars[lane]),
        (Op::FromScalar, &[scalar]) if lane == 0 => Some(scalar),
        (Op::Shuffle(id), sources) => Some(match b.mask(id)[lane] {
            Lane::From { source, index } => {
                let source = sources[usize::from(source)];
                // The legaliser made this shuffle to reach the high half, so only skip it for better.
                if b.is_legal() && u32::from(index) * element.bits() >= b.vectors.narrowest {
                    return low_origin(b, source, index.into())
                        .map(|(origin, lane)| b.extract(origin, lane));
                }
                b.extract(source, index.into())
            }
            Lane::Zero => b.constant(element, 0),
            Lane::Undef => b.make(Op::Undef, element, &[]),
            Lane::Poison => b.make(Op::Poison, element, &[]),
        }),
        (Op::Bitcast, &[inner]) => match b.view(inner) {
            (Op::FromScalar, &[scalar]) => part_of_scalar(b, scalar, element, lane),
            _ => run_of_lanes(b, inner, element, lane),
        },
        // Lane 0 of a float vector is a scalar already.
        (Op::FCompare(_), _) if element != Type::I1 => None,
        (
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::Sqrt | Op::Fma | Op::FCompare(_),
            operands,
        ) if lane == 0 && b.has_one_use(x) && b.may_recompute(x) => {
            let (op, flags, operands) = (b.op(x), b.flags(x), Values::from(operands));
            let scalars: Values = operands.iter().map(|&operand| b.extract(operand, 0)).collect();
            Some(b.build(Expr::new(op, element, &scalars).with_flags(flags)))
        }
        _ => None,
    }
}

/// A lane of a vector that was made from one scalar.
fn part_of_scalar(b: &mut Builder, scalar: Value, element: Type, lane: usize) -> Option<Value> {
    let (whole, start) = (b.ty(scalar), lane as u32 * element.bits());
    if lane == 0 && whole == element {
        return Some(scalar);
    }
    (whole.is_word() && element.is_word() && start + element.bits() <= whole.bits()).then(|| {
        let shifted = b.binary_with(Op::Shr(Sign::Unsigned), scalar, start.into());
        b.convert(Sign::Unsigned, shifted, element)
    })
}

/// Where a shuffle's lane comes from, if that is the low half of a register.
fn low_origin(b: &Builder, shuffle: Value, lane: usize) -> Option<(Value, usize)> {
    let (Op::Shuffle(id), sources) = b.view(shuffle) else { return None };
    let Lane::From { source, index } = b.mask(id)[lane] else { return None };
    (u32::from(index) * b.ty(shuffle).bits() < b.vectors.narrowest)
        .then(|| (sources[usize::from(source)], index.into()))
}

/// A lane that is several of a shuffle's, which lay side by side in its source too.
fn run_of_lanes(b: &mut Builder, shuffle: Value, element: Type, lane: usize) -> Option<Value> {
    let (Op::Shuffle(id), sources) = b.view(shuffle) else { return None };
    let bits = b.ty(shuffle).bits();
    let ratio = element.bits().is_multiple_of(bits).then_some((element.bits() / bits) as usize)?;
    let run = &b.mask(id)[lane * ratio..][..ratio];
    let Lane::From { source, index } = run[0] else { return None };
    let (source, index) = (usize::from(source), usize::from(index));
    let is_run = run.iter().enumerate().all(|(i, &next)| next == Lane::of(source, index + i));
    let source = sources[source];
    let is_aligned = index.is_multiple_of(ratio) && b.ty(source).lanes().is_multiple_of(ratio);
    (is_run && is_aligned && index as u32 * bits < b.vectors.narrowest).then(|| {
        let view = b.reinterpret(source, element);
        b.extract(view, index / ratio)
    })
}

/// A lane of a load, by an index that is not constant, is a load of that lane.
pub fn from_memory(b: &mut Builder, x: Value, index: Value) -> Option<Value> {
    let (ty, address) = (b.ty(x), sole_load(b, x)?);
    let address = b.lane_address(address, ty, index);
    Some(b.load(ty.element(), address))
}
