//! What the users of each vector need of its lanes, and the nodes that can then do less.

use crate::{
    Builder, Dag, Expr, Kind, Lane, Mask, MaskId, Op, Sweep, Type, Value, Values, low_bits,
};
use smallvec::SmallVec;

/// Stands for every lane, and is the only demand on a vector of more than 64.
const ALL: u64 = u64::MAX;

#[derive(Clone, Copy)]
struct Demand {
    /// A bit for each lane that some user reads.
    lanes: u64,
    /// Whether its users only take scalars out of it.
    is_only_extracted: bool,
}

/// Empty for a function without vectors.
pub struct DemandedLanes(Vec<Demand>);

impl DemandedLanes {
    pub fn new(dag: &Dag, sweep: &Sweep) -> DemandedLanes {
        if !dag.has_vectors() {
            return DemandedLanes(Vec::new());
        }
        let unused = Demand { lanes: 0, is_only_extracted: true };
        let mut demands = vec![unused; dag.node_count()];
        for &block in dag.cfg.order().iter().rev() {
            for &argument in dag.edges(block).iter().flat_map(|edge| dag.arguments(edge)) {
                demands[argument.index()] = Demand { lanes: ALL, is_only_extracted: false };
            }
            for value in dag.body(block).rev().filter(|&value| sweep.is_live(dag, value)) {
                let (e, wanted) = (dag.expr(value), demands[value.index()].lanes);
                for (position, &operand) in e.operands.iter().enumerate() {
                    if dag.ty(operand).is_vector() {
                        let demand = &mut demands[operand.index()];
                        demand.lanes |= of_operand(dag, e, position, wanted);
                        demand.is_only_extracted &= matches!(e.op, Op::Extract(_));
                    }
                }
            }
        }
        DemandedLanes(demands)
    }

    /// Whether every lane of the vector `value` is read.
    pub fn wants_all(&self, value: Value, ty: Type) -> bool {
        let all = low_bits(ty.lanes().min(64) as u32);
        self.0[value.index()].lanes & all == all
    }

    /// A value that serves all the users of the old node `value`, which is being rebuilt as `e`.
    #[inline]
    pub fn simplify(&self, b: &mut Builder, value: Value, e: Expr) -> Option<Value> {
        if !e.ty.is_vector() || e.operands.is_empty() {
            return None;
        }
        let demand = self.0[value.index()];
        if e.ty.lanes() > 64 || (b.is_legal() && e.op == Op::Load) {
            return None;
        }
        let wanted = demand.lanes & low_bits(e.ty.lanes() as u32);
        match e.view() {
            (Op::Load, &[address]) => {
                narrower_load(b, e.ty, address, Demand { lanes: wanted, ..demand })
            }
            _ if wanted == low_bits(e.ty.lanes() as u32) => None,
            (Op::Shuffle(id), sources) => with_free_lanes(b, sources, id, wanted),
            _ => in_low_half(b, e, wanted),
        }
    }
}

/// Whether lane `i` of the result depends only on lane `i` of each vector operand, whatever the
/// others hold.
fn is_lanewise(dag: &Dag, e: Expr) -> bool {
    use Op::{Bitcast, Build, FromScalar, InsertAt, Machine, Resize, Shuffle};
    // Every lane of a strict operation raises exceptions, read or not.
    e.ty.is_vector()
        && !(dag.function.is_strict && e.op.uses_environment())
        && e.op.kind() == Kind::Pure
        && !matches!(
            e.op,
            Shuffle(_) | Build | FromScalar | InsertAt | Resize | Bitcast | Machine(_)
        )
}

/// The lanes of one operand that a node reads to give the `wanted` lanes of its result.
fn of_operand(dag: &Dag, e: Expr, position: usize, wanted: u64) -> u64 {
    let (from, to) = (dag.ty(e.operands[position]).lanes(), e.ty.lanes());
    let is_wanted = |lane: usize| wanted >> lane & 1 != 0;
    match e.op {
        _ if from > 64 || to > 64 => ALL,
        Op::Extract(lane) => 1u64.unbounded_shl(lane),
        Op::Shuffle(id) if e.operands.len() <= 4 => {
            let read = |(at, lane): (usize, &Lane)| match *lane {
                Lane::From { source, index }
                    if usize::from(source) == position && is_wanted(at) =>
                {
                    1 << index
                }
                _ => 0,
            };
            dag.mask(id).iter().enumerate().map(read).fold(0, |all, one| all | one)
        }
        Op::Bitcast if !e.ty.is_vector() => ALL,
        Op::Bitcast if wanted.trailing_ones() as usize >= to => low_bits(from as u32),
        Op::Bitcast => {
            let overlapped = |lane: usize| {
                low_bits(((lane + 1) * from).div_ceil(to) as u32)
                    & !low_bits((lane * from / to) as u32)
            };
            (0..to).filter(|&lane| is_wanted(lane)).map(overlapped).fold(0, |all, one| all | one)
        }
        _ if is_lanewise(dag, e) => wanted,
        _ => ALL,
    }
}

/// A splat is left whole, as other shuffles may fold to it.
fn with_free_lanes(b: &mut Builder, sources: &[Value], id: MaskId, wanted: u64) -> Option<Value> {
    let mut mask = Mask::from(b.mask(id));
    for at in (0..mask.len()).filter(|at| wanted >> at & 1 == 0) {
        mask[at] = Lane::Poison;
    }
    (*mask != *b.mask(id) && crate::mask::splat_lane(b.mask(id)).is_none())
        .then(|| b.shuffle(sources, &mask))
}

/// An operation on a wide register whose high half nobody reads.
fn in_low_half(b: &mut Builder, e: Expr, wanted: u64) -> Option<Value> {
    let half = e.ty.lanes() / 2;
    let is_whole = |&x: &Value| b.ty(x).is_vector() && b.ty(x).total_bits() == e.ty.total_bits();
    if !is_lanewise(b, e)
        || e.ty.total_bits() <= b.vectors.narrowest
        || !b.is_legal_type(e.ty)
        || wanted >> half != 0
        || !b.is_legal()
        || !e.operands.iter().all(is_whole)
    {
        return None;
    }
    let operands: Values = e.operands.iter().map(|&x| b.subvector(x, 0, half)).collect();
    let low = b.build(Expr { ty: e.ty.by(half), operands: &operands, ..e });
    Some(b.subvector(low, 0, 2 * half))
}

/// Loads only the lanes that are extracted, the one that is read, or the registers that are.
fn narrower_load(b: &mut Builder, ty: Type, address: Value, demand: Demand) -> Option<Value> {
    let Demand { lanes: wanted, is_only_extracted } = demand;
    if !ty.bits().is_multiple_of(8) || wanted == 0 {
        return None;
    }
    let load = |b: &mut Builder, part: Type, lane: usize| {
        let address = b.offset(address, lane as i64 * i64::from(ty.bits() / 8));
        b.load(part, address)
    };
    if is_only_extracted {
        let lane = |i| match wanted >> i & 1 {
            0 => b.make(Op::Poison, ty.element(), &[]),
            _ => load(b, ty.element(), i),
        };
        let scalars: SmallVec<[Value; 16]> = (0..ty.lanes()).map(lane).collect();
        return Some(b.make(Op::Build, ty, &scalars));
    }
    let (first, last) = (wanted.trailing_zeros() as usize, wanted.ilog2() as usize);
    let step = (b.vectors.narrowest / ty.bits()).max(1) as usize;
    let (start, end) = (first / step * step, (last + 1).next_multiple_of(step).min(ty.lanes()));
    // Three quarters of a register would be two loads, and a shuffle to join them.
    let splits_register = b.is_legal_type(ty) && !b.is_legal_type(ty.by(end - start));
    if end - start == ty.lanes() || splits_register {
        return None;
    }
    let window = load(b, ty.by(end - start), start);
    let pick = |i| if (start..end).contains(&i) { Lane::of(0, i - start) } else { Lane::Poison };
    Some(b.shuffle_by(&[window], ty.lanes(), pick))
}
