//! Neighbouring operations that are one instruction: multiply-adds, alternating and horizontal
//! sums, and products of narrow numbers.

use super::registers::*;
use crate::nodes::{MachineNodes, op_of};
use faro_dag::{Builder, Expr, Flags, Lane, Op, Sign, Type, Value, Values};
use faro_isa::{self as isa, *};
use smallvec::SmallVec;

fn contractible(b: &Builder, product: Value) -> Option<[Value; 2]> {
    let (Op::FMul, &[x, y]) = b.view(product) else { return None };
    b.flags(product).contains(Flags::CONTRACT).then_some([x, y])
}

/// `x / sqrt(y)` of floats => an estimate and one Newton step, good to about 22 bits. The step
/// gives a NaN for 0 and infinity, which `ninf` on both rules out.
pub fn over_root(b: &mut Builder, e: Expr, x: Value, root: Value) -> Option<Value> {
    let (Op::Sqrt, &[y]) = b.view(root) else { return None };
    let is_allowed = e.flags.contains(Flags::RECIPROCAL | Flags::NO_INF)
        && b.flags(root).contains(Flags::APPROXIMATE | Flags::NO_INF);
    if !is_allowed
        || e.ty.bits() != 32
        || !faro_dag::legalize::is_legal_type(e.ty)
        || !e.ty.is_vector()
        || !b.has_one_use(root)
    {
        return None;
    }
    let times = |b: &mut Builder, x, y| b.build(Expr { op: Op::FMul, operands: &[x, y], ..e });
    let estimate = b.machine(isa::VRSQRTPS, e.ty, &[y]);
    let (rough_root, minus_three) = (times(b, y, estimate), b.float_constant(e.ty, -3.0));
    let error = b.make(Op::Fma, e.ty, &[rough_root, estimate, minus_three]);
    let minus_half = b.float_constant(e.ty, -0.5);
    let scaled = times(b, estimate, minus_half);
    let refined = times(b, scaled, error);
    Some(times(b, x, refined))
}

/// The rules for legal vectors.
pub fn combine(b: &mut Builder, e: Expr) -> Option<Value> {
    match e.view() {
        (Op::Shuffle(id), &[first, second]) => {
            alternating(b, e.ty, &faro_lanes::Mask::from(b.mask(id)), [first, second])
        }
        (Op::Add | Op::Sub | Op::FAdd | Op::FSub, &[x, y]) => horizontal(b, e, x, y),
        (Op::Extend(Sign::Signed), &[x]) => extension_in_place(b, e.ty, x),
        (Op::Mul, &[x, y]) if e.ty.bits() == 32 => product_of_words(b, x, y),
        (Op::Machine(machine), &[x, y]) if matches!(op_of(machine), VPMULUDQ | VPMULDQ) => {
            let operands = [x, y].map(|x| low_halves(b, x).unwrap_or(x));
            (operands != [x, y]).then(|| b.build(Expr { operands: &operands, ..e }))
        }
        _ => None,
    }
}

/// A cheaper vector with the same low half in each quadword.
fn low_halves(b: &mut Builder, x: Value) -> Option<Value> {
    if let Some((inner, mask)) = b.with_constant(Op::And, x) {
        return (mask as u32 == u32::MAX && b.ty(x).bits() == 64).then_some(inner);
    }
    let halves = uncast(b, x);
    let (Op::Shuffle(id), sources) = b.view(halves) else { return None };
    let (mask, sources) = (faro_lanes::Mask::from(b.mask(id)), Values::from(sources));
    let is_worth_it = b.ty(halves).bits() == 32 && b.has_one_use(x) && mask[1] == Lane::Zero;
    is_worth_it.then(|| {
        let cheaper =
            b.shuffle_by(&sources, mask.len(), |i| if i % 2 == 0 { mask[i] } else { Lane::Undef });
        b.bitcast(cheaper, b.ty(x))
    })
}

/// Differences in the even lanes and sums in the odd ones, or for multiply-adds also the reverse.
fn alternating(b: &mut Builder, ty: Type, mask: &[Lane], sources: [Value; 2]) -> Option<Value> {
    let is_from = |odd: usize| {
        mask.iter()
            .enumerate()
            .all(|(i, lane)| lane.is_free() || *lane == Lane::of(usize::from(i % 2 == odd), i))
    };
    let [even, odd] =
        if is_from(1) { sources } else { is_from(0).then_some([sources[1], sources[0]])? };
    if !ty.is_float() || sources.iter().any(|&x| b.ty(x) != ty || !b.has_one_use(x)) {
        return None;
    }
    let pick = |single, double| if ty.bits() == 32 { single } else { double };
    let is_negation = |x, of| b.view(x) == (Op::FNeg, &[of][..]);
    let (op, sources): (_, SmallVec<[Value; 3]>) = match (b.view(even), b.view(odd)) {
        ((Op::FSub, &[x, y]), (Op::FAdd, sum)) if sum == [x, y] || sum == [y, x] => {
            match contractible(b, x)
                .filter(|_| (b.flags(even) & b.flags(odd)).contains(Flags::CONTRACT))
            {
                Some([p, q]) => (pick(VFMADDSUB213PS, VFMADDSUB213PD), [p, q, y].into()),
                None => (pick(VADDSUBPS, VADDSUBPD), [x, y][..].into()),
            }
        }
        ((Op::Fma, &[p, q, first]), (Op::Fma, &[r, s, second])) if (p, q) == (r, s) => match () {
            _ if is_negation(first, second) => {
                (pick(VFMADDSUB213PS, VFMADDSUB213PD), [p, q, second].into())
            }
            _ if is_negation(second, first) => {
                (pick(VFMSUBADD213PS, VFMSUBADD213PD), [p, q, first].into())
            }
            _ => return None,
        },
        _ => return None,
    };
    Some(b.machine(op, ty, &sources))
}

/// Neighbours added across two registers. The instruction is itself two shuffles and an add, so it
/// pays only where it replaces shuffles of two sources; one permutation then orders its result.
fn horizontal(b: &mut Builder, e: Expr, x: Value, y: Value) -> Option<Value> {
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
    let order: faro_lanes::Mask =
        b.mask(left).iter().zip(b.mask(right)).map(place).collect::<Option<_>>()?;
    let sums = b.machine(op, e.ty, &[p, q]);
    Some(b.shuffle(&[sums], &order))
}

/// The sign extension of every second lane is two shifts, with no lanes to gather and spread again.
fn extension_in_place(b: &mut Builder, ty: Type, gathered: Value) -> Option<Value> {
    let (source, first) = origin(b, gathered, 0)
        .filter(|&(source, first)| first < 2 && b.ty(source).total_bits() == 256)?;
    if ty.bits() == 64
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

/// `vpmaddwd` takes half the time of `vpmulld`. It gives the product of two signed words if the
/// other word of one factor is 0.
fn product_of_words(b: &mut Builder, x: Value, y: Value) -> Option<Value> {
    let ty = b.ty(x);
    if b.sign_bits(y) <= 16 || b.sign_bits(x) <= 16 {
        return None;
    }
    // The value that has the factor in its low word, whatever its high word holds.
    let unextended = |b: &Builder, x| {
        let raised = b.with_constant(ASHR, x).filter(|&(_, count)| count == 16);
        raised
            .and_then(|(x, _)| b.with_constant(Op::Shl, x))
            .filter(|&(_, count)| count == 16)
            .map(|(x, _)| x)
    };
    let low_word = |b: &mut Builder, x| match b.view(x) {
        _ if b.max_value(x) <= 0xffff => Some(x),
        _ if b.lane_of(x, 0).is_some() => Some(b.binary_with(Op::And, x, 0xffff)),
        (Op::Extend(Sign::Signed), &[words]) if b.has_one_use(x) => {
            Some(b.convert(Sign::Unsigned, words, ty))
        }
        (ASHR, &[whole, count]) if b.bits_of(count) == Some(16) => Some(match unextended(b, x) {
            Some(pairs) => b.binary_with(Op::And, pairs, 0xffff),
            None => b.binary(LSHR, whole, count),
        }),
        _ => None,
    };
    let is_first_better =
        b.max_value(x) <= 0xffff || (unextended(b, y).is_some() && unextended(b, x).is_none());
    let (x, y) = if is_first_better { (y, x) } else { (x, y) };
    let (other, clean) = low_word(b, y).map(|y| (x, y)).or_else(|| Some((y, low_word(b, x)?)))?;
    let other = unextended(b, other).unwrap_or(other);
    Some(b.machine(VPMADDWD, ty, &[other, clean]))
}
