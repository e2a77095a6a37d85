//! Arithmetic that absorbs the shuffles beside it: alternating and horizontal sums, and extensions.

use super::registers::ASHR;
use crate::nodes::MachineNodes;
use faro_dag::{Builder, Expr, Flags, Lane, Op, Type, Value};
use faro_isa::{
    VADDSUBPD, VADDSUBPS, VFMADDSUB213PD, VFMADDSUB213PS, VFMSUBADD213PD, VFMSUBADD213PS, VHADDPD,
    VHADDPS, VHSUBPD, VHSUBPS, VPHADDD, VPHADDW, VPHSUBD, VPHSUBW,
};
use smallvec::SmallVec;

fn contractible(b: &Builder, product: Value) -> Option<[Value; 2]> {
    let (Op::FMul, &[x, y]) = b.view(product) else { return None };
    (b.flags(product).contains(Flags::CONTRACT) && b.may_recompute(product)).then_some([x, y])
}

/// Differences in the even lanes and sums in the odd ones, or for multiply-adds also the reverse.
pub fn alternating(b: &mut Builder, ty: Type, mask: &[Lane], sources: [Value; 2]) -> Option<Value> {
    let is_from = |odd: usize| {
        mask.iter()
            .enumerate()
            .all(|(i, lane)| lane.is_free() || *lane == Lane::of(usize::from(i % 2 == odd), i))
    };
    let [even, odd] =
        if is_from(1) { sources } else { is_from(0).then_some([sources[1], sources[0]])? };
    if !ty.is_float()
        || sources.iter().any(|&x| b.ty(x) != ty || !b.has_one_use(x) || !b.may_recompute(x))
    {
        return None;
    }
    let pick = |single, double| if ty.bits() == 32 { single } else { double };
    let is_negation = |x, of| b.view(x) == (Op::FNeg, &[of][..]);
    let (op, sources): (_, SmallVec<[Value; 3]>) = match (b.view(even), b.view(odd)) {
        ((Op::FSub, &[x, y]), (Op::FAdd, sum)) if sum == [x, y] || sum == [y, x] => {
            match contractible(b, x) {
                Some([p, q]) if (b.flags(even) & b.flags(odd)).contains(Flags::CONTRACT) => {
                    (pick(VFMADDSUB213PS, VFMADDSUB213PD), [p, q, y].into())
                }
                _ if crate::avx512::is_zmm(ty) => return None,
                _ => (pick(VADDSUBPS, VADDSUBPD), [x, y][..].into()),
            }
        }
        ((Op::Fma, &[p, q, first]), (Op::Fma, &[r, s, second])) if (p, q) == (r, s) => {
            if is_negation(first, second) {
                (pick(VFMADDSUB213PS, VFMADDSUB213PD), [p, q, second].into())
            } else if is_negation(second, first) {
                (pick(VFMSUBADD213PS, VFMSUBADD213PD), [p, q, first].into())
            } else {
                return None;
            }
        }
        _ => return None,
    };
    Some(b.machine(op, ty, &sources))
}

/// Negating the addend of an alternating multiply-add exchanges its sums and its differences.
pub fn with_negated_addend(
    b: &mut Builder,
    op: faro_isa::Op,
    [x, y, z]: [Value; 3],
) -> Option<Value> {
    let opposite = match op {
        VFMADDSUB213PS => VFMSUBADD213PS,
        VFMADDSUB213PD => VFMSUBADD213PD,
        _ => return None,
    };
    let positive = b.operands(z)[0];
    Some(b.machine(opposite, b.ty(x), &[x, y, positive]))
}

/// Neighbours added across two registers. The instruction is itself two shuffles and an add, so it
/// pays only where it replaces shuffles of two sources; one permutation then orders its result.
pub fn horizontal(b: &mut Builder, e: Expr, x: Value, y: Value) -> Option<Value> {
    let (Op::Shuffle(left), Op::Shuffle(right), &[p, q]) = (b.op(x), b.op(y), b.operands(x)) else {
        return None;
    };
    let is_swapped = b.operands(y) == [q, p];
    if (b.operands(y) != [p, q] && !is_swapped)
        || [x, y].iter().any(|&x| !b.has_one_use(x))
        || b.ty(p) != e.ty
        || b.ty(q) != e.ty
    {
        return None;
    }
    let op = match (e.op, e.ty.bits()) {
        (Op::FAdd, 32) => VHADDPS,
        (Op::FAdd, _) => VHADDPD,
        (Op::FSub, 32) => VHSUBPS,
        (Op::FSub, _) => VHSUBPD,
        (Op::Add, 16) => VPHADDW,
        (Op::Add, 32) => VPHADDD,
        (Op::Sub, 16) => VPHSUBW,
        (Op::Sub, 32) => VPHSUBD,
        _ => return None,
    };
    let per_half = (128 / e.ty.bits()) as usize;
    let place = |(&left, &right): (&Lane, &Lane)| match (left, right) {
        (Lane::From { source, index }, Lane::From { source: other, index: next }) => {
            let is_pair = source == other ^ u16::from(is_swapped)
                && index ^ next == 1
                && (index < next || e.op.swapped().is_some());
            let (source, index) = (usize::from(source), usize::from(index));
            is_pair.then(|| {
                Lane::of(0, index - index % per_half + (source * per_half + index % per_half) / 2)
            })
        }
        _ => (left.is_free() && right.is_free()).then_some(Lane::Undef),
    };
    let order: faro_dag::Mask =
        b.mask(left).iter().zip(b.mask(right)).map(place).collect::<Option<_>>()?;
    let sums = b.machine(op, e.ty, &[p, q]);
    Some(b.shuffle(&[sums], &order))
}

/// The sign extension of every second lane is two shifts, with no lanes to gather and spread again.
pub fn extension_in_place(b: &mut Builder, ty: Type, gathered: Value) -> Option<Value> {
    let (source, first) = origin(b, gathered, 0)
        .filter(|&(source, first)| first < 2 && b.ty(source).total_bits() == 256)?;
    if ty.bits() == 64
        || ty.total_bits() != 256
        || !(1..ty.lanes()).all(|i| origin(b, gathered, i) == Some((source, 2 * i + first)))
    {
        return None;
    }
    let (pairs, half) = (b.bitcast(source, ty), u64::from(ty.bits() / 2));
    let raised = b.binary_with(Op::Shl, pairs, if first == 0 { half } else { 0 });
    Some(b.binary_with(ASHR, raised, half))
}

/// The vector and the lane that a lane comes from, through a shuffle or two.
fn origin(b: &Builder, vector: Value, lane: usize) -> Option<(Value, usize)> {
    let step = |(vector, lane): (Value, usize)| match b.view(vector) {
        (Op::Shuffle(id), sources) => match b.mask(id)[lane] {
            Lane::From { source, index } => Some((sources[usize::from(source)], index.into())),
            _ => None,
        },
        _ => None,
    };
    step((vector, lane)).map(|nearer| step(nearer).unwrap_or(nearer))
}
