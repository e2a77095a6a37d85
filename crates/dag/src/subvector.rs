//! Cutting, joining and reinterpreting vectors, and folding these on constants.

use crate::{Builder, Expr, Lane, Op, Scalar, Sign, Type, Value};
use smallvec::SmallVec;

impl Builder<'_> {
    /// A shuffle of `count` lanes, each chosen by `pick`.
    pub fn shuffle_by(
        &mut self,
        sources: &[Value],
        count: usize,
        pick: impl FnMut(usize) -> Lane,
    ) -> Value {
        self.shuffle(sources, &(0..count).map(pick).collect::<SmallVec<[Lane; 32]>>())
    }

    /// `count` lanes from `start` on. Those past the end are undef.
    pub fn subvector(&mut self, vector: Value, start: usize, count: usize) -> Value {
        let lanes = self.ty(vector).lanes();
        if start == 0 && count == lanes {
            return vector;
        }
        self.shuffle_by(&[vector], count, |i| {
            if start + i < lanes { Lane::of(0, start + i) } else { Lane::Undef }
        })
    }

    /// The vector's lanes over and over, until there are `count`.
    pub fn repeat_lanes(&mut self, vector: Value, count: usize) -> Value {
        let lanes = self.ty(vector).lanes();
        if count == lanes {
            return vector;
        }
        self.shuffle_by(&[vector], count, |i| Lane::of(0, i % lanes))
    }

    pub fn concatenate(&mut self, vectors: &[Value]) -> Value {
        if let &[only] = vectors {
            return only;
        }
        let lanes = |(source, &vector): (usize, &Value)| {
            (0..self.ty(vector).lanes()).map(move |i| Lane::of(source, i))
        };
        let mask: SmallVec<[Lane; 32]> = vectors.iter().enumerate().flat_map(lanes).collect();
        self.shuffle(vectors, &mask)
    }

    /// The same bits as a vector of another element.
    pub fn reinterpret(&mut self, value: Value, element: Type) -> Value {
        let lanes = self.ty(value).total_bits() / element.bits();
        self.bitcast(value, element.by(lanes as usize))
    }

    /// The address of a lane in memory that holds a vector of type `room`. An index that is poison or out of
    /// range may pick any lane, but nothing outside them.
    pub(crate) fn lane_address(&mut self, start: Value, room: Type, index: Value) -> Value {
        let clamp = if room.lanes().is_power_of_two() { Op::And } else { Op::Min(Sign::Unsigned) };
        let index = frozen(self, index, 2);
        let index = self.binary_with(clamp, index, room.lanes() as u64 - 1);
        let offset = match room.element().bytes() {
            bytes if bytes.is_power_of_two() => {
                self.binary_with(Op::Shl, index, bytes.ilog2().into())
            }
            bytes => self.binary_with(Op::Mul, index, bytes.into()),
        };
        self.binary(Op::Add, start, offset)
    }

    /// A constant whose lane `i` is `bits(i)`.
    pub fn constant_by(&mut self, ty: Type, bits: impl FnMut(usize) -> u64) -> Value {
        let lanes: SmallVec<[Scalar; 32]> = (0..ty.lanes()).map(bits).map(Scalar::Bits).collect();
        self.lanes_constant(ty, &lanes)
    }
}

/// A freeze hides known bits, so it goes below up to `depth` extensions and masks.
fn frozen(b: &mut Builder, x: Value, depth: u32) -> Value {
    match b.view(x) {
        (Op::Extend(sign), &[narrow]) if depth > 0 => {
            let narrow = frozen(b, narrow, depth - 1);
            b.convert(sign, narrow, b.ty(x))
        }
        (Op::And, &[whole, mask]) if depth > 0 && b.bits_of(mask).is_some() => {
            let whole = frozen(b, whole, depth - 1);
            b.binary(Op::And, whole, mask)
        }
        _ => b.unary(Op::Freeze, x),
    }
}

/// Lane movement whose first operand is a constant.
pub(crate) fn fold_constants(b: &mut Builder, e: Expr) -> Option<Value> {
    let first = e.operands[0];
    b.lane_of(first, 0)?;
    let lanes: SmallVec<[Scalar; 32]> = match e.op {
        Op::Extract(lane) => [b.lane_of(first, lane as usize)?][..].into(),
        Op::Build => e.operands.iter().map(|&x| b.lane_of(x, 0)).collect::<Option<_>>()?,
        Op::FromScalar => {
            let mut lanes = SmallVec::from_elem(Scalar::Undef, e.ty.lanes());
            lanes[0] = b.lane_of(first, 0)?;
            lanes
        }
        Op::Shuffle(id) => {
            let pick = |lane: &Lane| match *lane {
                Lane::From { source, index } => {
                    b.lane_of(e.operands[source as usize], index.into())
                }
                Lane::Zero => Some(Scalar::Bits(0)),
                Lane::Undef => Some(Scalar::Undef),
                Lane::Poison => Some(Scalar::Poison),
            };
            b.mask(id).iter().map(pick).collect::<Option<_>>()?
        }
        Op::Bitcast if e.ty.bits() <= 64 => regroup(&b.lanes_of(first)?, b.ty(first), e.ty)?,
        _ => return None,
    };
    Some(b.lanes_constant(e.ty, &lanes))
}

/// The same bits in lanes of another width, which divides or is a multiple of theirs.
fn regroup(lanes: &[Scalar], from: Type, to: Type) -> Option<SmallVec<[Scalar; 32]>> {
    let (from, to) = (from.bits(), to.bits());
    if from.is_multiple_of(to) {
        let pieces = |&lane: &Scalar| {
            (0..from / to).map(move |i| lane.bits().map_or(lane, |x| Scalar::Bits(x >> (i * to))))
        };
        return Some(lanes.iter().flat_map(pieces).collect());
    }
    let join = |group: &[Scalar]| {
        if group.iter().all(|lane| lane.bits().is_none()) {
            // Expansions view narrow lanes as wide ones, where poison must not spread to undef.
            return if group.contains(&Scalar::Undef) { Scalar::Undef } else { Scalar::Poison };
        }
        let pieces = group.iter().zip(0..).map(|(lane, i)| lane.bits().unwrap_or(0) << (i * from));
        Scalar::Bits(pieces.sum())
    };
    to.is_multiple_of(from).then(|| lanes.chunks((to / from) as usize).map(join).collect())
}
