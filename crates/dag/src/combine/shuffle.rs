//! Rules that give each shuffle one spelling.
//!
//! They merge two shuffles only where that cannot cost more. Whether any other chain is better
//! merged depends on the target, whose planner decides.

use super::splat;
use crate::mask::{self as lanes, Mask};
use crate::{Builder, Dag, Expr, Lane, MaskId, Op, Scalar, Type, Value, Values};

/// A vector of more scalars than this is left as a chain of insertions.
const MOST_SCALARS: usize = 64;

pub fn simplify(b: &mut Builder, e: Expr) -> Option<Value> {
    match e.view() {
        (Op::Shuffle(id), sources) => canonical(b, e.ty, sources, id)
            .or_else(|| splat::shuffle_of_splat(b, sources, id))
            .or_else(|| past_mask(b, sources, id))
            .or_else(|| reinsertion(b, sources, id))
            .or_else(|| insertion_chain(b, sources, id)),
        (Op::FromScalar, &[scalar]) if b.is_legal() => lane_to_front(b, e.ty, scalar),
        (Op::Trunc, &[x]) if e.ty.is_vector() => splat::trunc_of_splat(b, e.ty, x),
        (Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor, &[x, y]) if e.ty.is_vector() => {
            under_poison_lanes(b, e, x, y).or_else(|| complementary(b, e, x, y))
        }
        _ => None,
    }
}

/// The mask with no lane read from a source that is undef, poison or zero there.
pub fn resolved(dag: &Dag, sources: &[Value], id: MaskId) -> Mask {
    lanes::substitute(dag.mask(id), |source, index| match dag.lane_of(sources[source], index) {
        Some(Scalar::Undef) => Lane::Undef,
        Some(Scalar::Poison) => Lane::Poison,
        Some(Scalar::Bits(0)) => Lane::Zero,
        _ => Lane::of(source, index),
    })
}

/// **An undefined mask lane gives poison**, whether it is spelt `undef` or `poison`, so it may
/// become anything. A lane read from an `undef` operand is only undef, and may not become poison.
///
/// With `_` for poison: `[0, _, 2, _]` of `x` is `x`. But `[0, 4, 2, 4]` of `x` and `undef` stays a
/// shuffle, as lane 1 of `x` might be poison.
///
/// The rule also lists each source once, in the order of first use, and drops the unused.
fn canonical(b: &mut Builder, ty: Type, sources: &[Value], id: MaskId) -> Option<Value> {
    let mut read = Values::new();
    let mask = lanes::substitute(&resolved(b, sources, id), |source, index| {
        let known = read.iter().position(|&other| other == sources[source]);
        read.extend(known.is_none().then_some(sources[source]));
        Lane::of(known.unwrap_or(read.len() - 1), index)
    });
    let stays = |(at, &lane)| Lane::of(0, at).refines(lane);
    match *read {
        [] if mask.contains(&Lane::Zero) => Some(b.constant(ty, 0)),
        [] if mask.contains(&Lane::Undef) => Some(b.make(Op::Undef, ty, &[])),
        [] => Some(b.make(Op::Poison, ty, &[])),
        [only] if b.ty(only) == ty && mask.iter().enumerate().all(stays) => Some(only),
        _ => (*read != *sources || *mask != *b.mask(id)).then(|| b.shuffle(&read, &mask)),
    }
}

/// Poison, unlike undef, survives arithmetic, so a constant does not matter in the lanes where the
/// other operand is poison: `[3, _, 0, 1] & <-1, 255, -1, -1>` is the shuffle itself.
fn under_poison_lanes(b: &mut Builder, e: Expr, x: Value, y: Value) -> Option<Value> {
    let (Op::Shuffle(id), Op::Lanes(_)) = (b.op(x), b.op(y)) else { return None };
    let mut mattering =
        (0..e.ty.lanes()).filter(|&at| b.mask(id)[at] != Lane::Poison).map(|at| b.lane_of(y, at));
    let first = mattering.next()??;
    if !mattering.all(|lane| lane == Some(first)) {
        return None;
    }
    let splat = b.constant(e.ty, first.bits()?);
    Some(b.build(Expr { operands: &[x, splat], ..e }))
}

/// Two shuffles, of which one is zero in each lane, are joined into one by `|`, `^` or `+`.
fn complementary(b: &mut Builder, e: Expr, x: Value, y: Value) -> Option<Value> {
    let (Op::Shuffle(left), Op::Shuffle(right)) = (b.op(x), b.op(y)) else { return None };
    if !matches!(e.op, Op::Or | Op::Xor | Op::Add) || !b.has_one_use(x) || !b.has_one_use(y) {
        return None;
    }
    let skipped = b.operands(x).len();
    let right = lanes::substitute(b.mask(right), |source, index| Lane::of(skipped + source, index));
    let join = |pair| match pair {
        (Lane::Poison, _) | (_, Lane::Poison) => Some(Lane::Poison),
        (Lane::Zero, lane) | (lane, Lane::Zero) => Some(lane),
        _ => None,
    };
    let mask: Mask = b.mask(left).iter().copied().zip(right).map(join).collect::<Option<_>>()?;
    let sources: Values = b.operands(x).iter().chain(b.operands(y)).copied().collect();
    (sources.len() <= MOST_SCALARS).then(|| b.shuffle(&sources, &mask))
}

/// An `and` that only keeps or clears the lanes read is part of the shuffle, whose zeros other rules
/// can see: `[1, 0]` of `x & <0, -1>` is `[1, zero]` of `x`.
fn past_mask(b: &mut Builder, sources: &[Value], id: MaskId) -> Option<Value> {
    let &[masked] = sources else { return None };
    let (Op::And, &[x, kept]) = b.view(masked) else { return None };
    let mut is_whole = b.has_one_use(masked);
    let mask = lanes::substitute(b.mask(id), |_, index| match b.lane_of(kept, index) {
        Some(Scalar::Bits(0) | Scalar::Undef) => Lane::Zero,
        lane => {
            is_whole &= lane == Some(Scalar::Poison) || lane == Some(Scalar::Bits(b.ty(x).ones()));
            Lane::of(0, index)
        }
    });
    is_whole.then(|| b.shuffle(&[x], &mask))
}

/// A lane that is extracted only to be put in a vector never leaves the vectors.
fn reinsertion(b: &mut Builder, sources: &[Value], id: MaskId) -> Option<Value> {
    let extraction = |source: Value| match b.view(source) {
        (Op::FromScalar, &[scalar]) => match b.view(scalar) {
            (Op::Extract(lane), &[vector]) => Some((vector, lane as usize)),
            _ => None,
        },
        _ => None,
    };
    sources.iter().find_map(|&source| extraction(source))?;
    let mask = lanes::substitute(b.mask(id), |source, index| match extraction(sources[source]) {
        Some((_, lane)) if index == 0 => Lane::of(source, lane),
        Some(_) => Lane::Undef,
        None => Lane::of(source, index),
    });
    let vectors: Values =
        sources.iter().map(|&x| extraction(x).map_or(x, |(vector, _)| vector)).collect();
    Some(b.shuffle(&vectors, &mask))
}

/// The same for an integer that is a vector's only lane, and would pass through a general register.
fn lane_to_front(b: &mut Builder, ty: Type, scalar: Value) -> Option<Value> {
    let (Op::Extract(lane), &[vector]) = b.view(scalar) else { return None };
    let pick = |at| if at == 0 { Lane::of(0, lane as usize) } else { Lane::Undef };
    (ty.is_int() && b.has_one_use(scalar)).then(|| b.shuffle_by(&[vector], ty.lanes(), pick))
}

/// Scalars inserted one after another are one shuffle of them all, which can be built in halves.
fn insertion_chain(b: &mut Builder, sources: &[Value], id: MaskId) -> Option<Value> {
    let inserts = |sources: &[Value]| {
        sources.iter().filter(|&&x| b.op(x) != Op::FromScalar).count() < sources.len().min(2)
    };
    let (position, inner, earlier) =
        sources.iter().enumerate().find_map(|(position, &x)| match b.view(x) {
            (Op::Shuffle(inner), earlier) if b.has_one_use(x) && b.node(x).block == b.block() => {
                Some((position, inner, earlier))
            }
            _ => None,
        })?;
    if !inserts(sources) || !inserts(earlier) || earlier.len() >= MOST_SCALARS {
        return None;
    }
    let inner =
        lanes::substitute(b.mask(inner), |source, index| Lane::of(sources.len() + source, index));
    let mask = lanes::substitute(b.mask(id), |source, index| {
        if source == position { inner[index] } else { Lane::of(source, index) }
    });
    let all: Values = sources.iter().chain(earlier).copied().collect();
    Some(b.shuffle(&all, &mask))
}
