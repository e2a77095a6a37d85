//! Cutting, joining and reinterpreting vectors, and folding these on constants.

use crate::*;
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

    /// A constant whose lane `i` is `bits(i)`.
    pub fn constant_by(&mut self, ty: Type, bits: impl FnMut(usize) -> u64) -> Value {
        let lanes: SmallVec<[Scalar; 32]> = (0..ty.lanes()).map(bits).map(Scalar::Bits).collect();
        self.lanes_constant(ty, &lanes)
    }
}

/// Lane movement whose first operand is a constant.
pub(crate) fn fold_constants(b: &mut Builder, e: Expr) -> Option<Value> {
    let first = e.operands[0];
    b.lane_of(first, 0)?;
    let lanes: SmallVec<[Scalar; 32]> = match e.op {
        Op::Extract(lane) if (lane as usize) < b.ty(first).lanes() => {
            [b.lane_of(first, lane as usize)?][..].into()
        }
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
            return group[0];
        }
        let pieces = group.iter().zip(0..).map(|(lane, i)| lane.bits().unwrap_or(0) << (i * from));
        Scalar::Bits(pieces.sum())
    };
    to.is_multiple_of(from).then(|| lanes.chunks((to / from) as usize).map(join).collect())
}
