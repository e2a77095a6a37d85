//! Instructions and intrinsics that move or combine the lanes of vectors.

use faro_dag::Sign::{Signed, Unsigned};
use faro_dag::{Flags, IntCond, Lane, Mask, Op, Reduction, Scalar, Spread, Type, Value, Values};
use faro_ir::{self as ir, Intrinsic, Result, ensure};
use smallvec::{SmallVec, smallvec};

use crate::Lowering;
use crate::intrinsic::Use;

impl Lowering<'_> {
    pub(crate) fn extract_element(&mut self, vector: Value, index: Value) -> Value {
        let (ty, index) = (self.b.ty(vector), self.b.convert(Unsigned, index, Type::I64));
        match self.b.bits_of(index) {
            Some(lane) if lane < ty.lanes() as u64 => self.b.extract(vector, lane as usize),
            Some(_) => self.b.make(Op::Poison, ty.element(), &[]),
            None => self.b.make(Op::ExtractAt, ty.element(), &[vector, index]),
        }
    }

    pub(crate) fn insert_element(&mut self, vector: Value, scalar: Value, index: Value) -> Value {
        let (ty, index) = (self.b.ty(vector), self.b.convert(Unsigned, index, Type::I64));
        match self.b.bits_of(index) {
            Some(0) if self.b.is_unspecified(vector) => self.b.make(Op::FromScalar, ty, &[scalar]),
            Some(lane) if lane < ty.lanes() as u64 => {
                self.b.insert_lane(vector, scalar, lane as usize)
            }
            Some(_) => self.b.make(Op::Poison, ty, &[]),
            None => self.b.make(Op::InsertAt, ty, &[vector, scalar, index]),
        }
    }

    /// An undefined lane of the mask gives poison.
    pub(crate) fn shuffle_vector(&mut self, x: Value, y: Value, mask: ir::Value) -> Value {
        let lanes = self.b.ty(x).lanes();
        let lane = |index: u32| Lane::of(index as usize / lanes, index as usize % lanes);
        let mask: Mask = self.f.mask(mask).map(|index| index.map_or(Lane::Poison, lane)).collect();
        let uses_second = mask.iter().any(|lane| matches!(lane, Lane::From { source: 1, .. }));
        self.b.shuffle(&[x, y][..1 + usize::from(uses_second)], &mask)
    }

    /// A shuffle whose lane `i` is lane `pick(i)` of the sources laid end to end.
    fn gather_lanes(
        &mut self,
        sources: &[Value],
        lanes: usize,
        pick: impl Fn(usize) -> usize,
    ) -> Value {
        let first = self.b.ty(sources[0]).lanes();
        let lane = |index: usize| match index.checked_sub(first) {
            Some(index) => Lane::of(1, index),
            None => Lane::of(0, index),
        };
        self.b.shuffle(sources, &(0..lanes).map(pick).map(lane).collect::<Mask>())
    }

    /// The vector intrinsics that are no single node, or `None` for any other intrinsic.
    pub(crate) fn vector_intrinsic(&mut self, u: &Use) -> Result<Option<Values>> {
        let (ty, lanes, a) = (u.ty, u.ty.lanes(), u.arguments);
        let number = |l: &Self, index: usize| l.b.signed_of(a[index]).unwrap_or(i64::MAX);
        let fits = |start: i64, len: usize, room: usize| {
            usize::try_from(start).ok().filter(|&start| start <= room && len <= room - start)
        };
        let out_of_range =
            || ir::Error::unplaced("the index or type of this intrinsic is out of range");
        let is_alike = |l: &Self, index: usize| l.b.ty(a[index]).element() == ty.element();
        let value = match u.intrinsic {
            Intrinsic::VectorReverse => self.gather_lanes(a, lanes, |i| lanes - 1 - i),
            Intrinsic::VectorSplice
            | Intrinsic::VectorSpliceLeft
            | Intrinsic::VectorSpliceRight => {
                let start = match (u.intrinsic, number(self, 2)) {
                    (Intrinsic::VectorSpliceRight, count) => (lanes as i64).saturating_sub(count),
                    (_, count) if count < 0 => lanes as i64 + count,
                    (_, count) => count,
                };
                let start = fits(start, lanes, 2 * lanes).ok_or_else(out_of_range)?;
                self.gather_lanes(&a[..2], lanes, |i| start + i)
            }
            Intrinsic::VectorExtract => {
                let start = fits(number(self, 1), lanes, self.b.ty(a[0]).lanes());
                let (Some(start), true) = (start, is_alike(self, 0)) else {
                    return Err(out_of_range());
                };
                self.gather_lanes(&a[..1], lanes, |i| start + i)
            }
            Intrinsic::VectorInsert => {
                let len = self.b.ty(a[1]).lanes();
                let start = fits(number(self, 2), len, lanes);
                let (Some(start), true) = (start, is_alike(self, 1)) else {
                    return Err(out_of_range());
                };
                let pick =
                    |i| if (start..start + len).contains(&i) { lanes + i - start } else { i };
                self.gather_lanes(&a[..2], lanes, pick)
            }
            Intrinsic::VectorInterleave2 => {
                let half = self.b.ty(a[0]);
                ensure!(half.by(2 * half.lanes()) == ty, "the result must be twice an operand");
                self.gather_lanes(a, lanes, |i| i / 2 + i % 2 * (lanes / 2))
            }
            Intrinsic::VectorDeinterleave2 => {
                let is_half =
                    u.results.iter().all(|half| half.by(2 * half.lanes()) == self.b.ty(a[0]));
                ensure!(is_half, "each result must be half the operand");
                let halves = (0..2).map(|first| self.gather_lanes(a, lanes, |i| 2 * i + first));
                return Ok(Some(halves.collect()));
            }
            Intrinsic::StepVector => self.steps(ty),
            Intrinsic::ActiveLaneMask => {
                let wide = ty.of(self.b.ty(a[0]));
                let (base, limit) = (self.spread(a[0], wide), self.spread(a[1], wide));
                // The sums do not wrap, so nor may the steps.
                let steps = self.steps(wide.of(Type::I64));
                let steps = self.b.binary_with(Op::Min(Unsigned), steps, wide.ones());
                let steps = self.b.convert(Unsigned, steps, wide);
                let indices = self.b.binary(Op::AddSat(Unsigned), base, steps);
                self.b.compare(IntCond::Lt(Unsigned), indices, limit)
            }
            Intrinsic::CttzElts => {
                let indices = self.b.ty(a[0]).of(Type::I16);
                let is_set = self.b.compare_with(IntCond::Ne, a[0], 0);
                let (steps, none) =
                    (self.steps(indices), self.b.constant(indices, indices.lanes() as u64));
                let set = self.b.select(is_set, steps, none);
                let first = self.b.make(Op::Reduce(Reduction::Min(Unsigned)), Type::I16, &[set]);
                self.b.convert(Unsigned, first, ty)
            }
            Intrinsic::VectorCompress => self.compress(a[0], a[1], a[2]),
            Intrinsic::ReduceFAdd => self.reduce_from(Reduction::FAdd, a[0], a[1], u.flags),
            Intrinsic::ReduceFMul => self.reduce_from(Reduction::FMul, a[0], a[1], u.flags),
            _ => return Ok(None),
        };
        Ok(Some(smallvec![value]))
    }

    /// 0, 1, 2 and so on.
    fn steps(&mut self, ty: Type) -> Value {
        let narrow = if ty.bits() > 64 { ty.of(Type::I64) } else { ty };
        let lanes: SmallVec<[Scalar; 32]> = (0..ty.lanes() as u64).map(Scalar::Bits).collect();
        let steps = self.b.lanes_constant(narrow, &lanes);
        self.b.convert(Unsigned, steps, ty)
    }

    /// Through memory, where lanes must be whole bytes.
    fn compress(&mut self, value: Value, mask: Value, rest: Value) -> Value {
        let ty = self.b.ty(value);
        let stored = ty.of(Type::int(ty.bits().next_power_of_two().max(8)));
        let [value, rest] = [value, rest].map(|x| {
            let bits = self.b.bitcast(x, ty.as_int());
            self.b.convert(Signed, bits, stored)
        });
        let slot = self.b.temporary(stored.bytes().into(), 16);
        self.b.store(slot, rest);
        self.b.effect(Op::MaskedStore(Spread::Packed), &[slot, mask, value]);
        let packed = self.b.load(stored, slot);
        let bits = self.b.convert(Signed, packed, ty.as_int());
        self.b.bitcast(bits, ty)
    }

    /// Without `reassoc`, the lanes are taken strictly in order.
    fn reduce_from(&mut self, how: Reduction, start: Value, vector: Value, flags: Flags) -> Value {
        let ty = self.b.ty(start);
        if flags.contains(Flags::REASSOCIATE) {
            let reduced = self.flagged(Op::Reduce(how), ty, &[vector], flags);
            return self.flagged(how.step(), ty, &[start, reduced], flags);
        }
        (0..self.b.ty(vector).lanes()).fold(start, |total, lane| {
            let next = self.b.extract(vector, lane);
            self.flagged(how.step(), ty, &[total, next], flags)
        })
    }
}
