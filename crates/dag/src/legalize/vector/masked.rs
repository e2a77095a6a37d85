//! Masked accesses that the target cannot do whole. A lane that is off never touches its address.

use crate::{Builder, Expr, IntCond, Lane, Op, Scalar, Sign, Spread, Type, Value, Values};

/// The same access, with the undefined lanes of a constant mask off. The mask is read more than once,
/// and a lane must not be off for the load but on for the blend after it.
pub fn with_defined_mask(b: &mut Builder, e: Expr) -> Option<Value> {
    let (Op::MaskedLoad(_) | Op::MaskedStore(_), &[address, mask, data]) = e.view() else {
        return None;
    };
    let lanes = b.lanes_of(mask).filter(|lanes| lanes.iter().any(|lane| lane.bits().is_none()))?;
    let mask = b.constant_by(b.ty(mask), |i| lanes[i].bits().unwrap_or(0));
    Some(b.build(Expr { operands: &[address, mask, data], ..e }))
}

#[derive(Clone, Copy)]
pub struct Access {
    pub is_load: bool,
    pub spread: Spread,
    pub address: Value,
    pub mask: Value,
    /// What is stored, or what a load gives for the lanes that are off.
    pub data: Value,
}

impl Access {
    pub fn legalize(self, b: &mut Builder) -> Value {
        let ty = b.ty(self.data);
        let lane_bits = if self.spread == Spread::Scattered { 64 } else { ty.bits().clamp(8, 64) };
        let step = (b.vectors.widest / lane_bits) as usize;
        if let Some(count) = self.leading_lanes(b) {
            self.leading(b, count)
        } else if ty.lanes() > step {
            self.split(b, step)
        } else {
            self.lane_by_lane(b)
        }
    }

    /// How many lanes a constant mask has on, if they come first and lie together in memory.
    fn leading_lanes(self, b: &Builder) -> Option<usize> {
        if self.spread == Spread::Scattered {
            return None;
        }
        let lanes = b.lanes_of(self.mask)?;
        let count = lanes.iter().take_while(|&&lane| lane == Scalar::Bits(1)).count();
        let element = b.ty(self.data).element();
        let is_dense = element.bits() == 8 * self.spread.stride(element);
        (is_dense && !lanes[count..].contains(&Scalar::Bits(1))).then_some(count)
    }

    /// A plain access of the first `count` lanes.
    fn leading(self, b: &mut Builder, count: usize) -> Value {
        let ty = b.ty(self.data);
        if count == 0 {
            return self.data;
        }
        if !self.is_load {
            let front = b.subvector(self.data, 0, count);
            return b.store(self.address, front);
        }
        let front = b.load(ty.by(count), self.address);
        b.shuffle_by(&[front, self.data], ty.lanes(), |i| Lane::of(usize::from(i >= count), i))
    }

    fn split(self, b: &mut Builder, step: usize) -> Value {
        let ty = b.ty(self.data);
        let lane_bytes = u64::from(self.spread.stride(ty.element()));
        let (mut next, mut results) = (self.address, Values::new());
        for start in (0..ty.lanes()).step_by(step) {
            let count = step.min(ty.lanes() - start);
            let (mask, data) =
                (b.subvector(self.mask, start, count), b.subvector(self.data, start, count));
            let address = match self.spread {
                Spread::Scattered => b.subvector(self.address, start, count),
                Spread::InPlace => b.offset(self.address, start as i64 * lane_bytes as i64),
                Spread::Packed => {
                    let bits = mask_bits(b, mask, Type::I64);
                    let taken = b.unary(Op::CountOnes, bits);
                    let bytes = b.binary_with(Op::Mul, taken, lane_bytes);
                    let after = b.binary(Op::Add, next, bytes);
                    std::mem::replace(&mut next, after)
                }
            };
            results.push(match self.is_load {
                true => b.make(Op::MaskedLoad(self.spread), ty.by(count), &[address, mask, data]),
                false => b.effect(Op::MaskedStore(self.spread), &[address, mask, data]),
            });
        }
        if self.is_load { b.concatenate(&results) } else { next }
    }

    /// Without a branch: a lane that is off goes to a slot that nothing else uses.
    fn lane_by_lane(self, b: &mut Builder) -> Value {
        let ty = b.ty(self.data);
        let lane_bytes = i64::from(self.spread.stride(ty.element()));
        let constant = b.lanes_of(self.mask);
        let (mut address, mut bits, mut dummy) = (self.address, self.mask, self.address);
        if constant.is_none() {
            dummy = b.temporary(ty.lanes() as u64 * lane_bytes as u64, 16);
            bits = mask_bits(b, self.mask, if ty.lanes() > 32 { Type::I64 } else { Type::I32 });
            if self.spread == Spread::Scattered {
                let dummies = b.splat(dummy, ty.lanes());
                address = b.select(self.mask, address, dummies);
            }
        }
        let mut loaded = Values::new();
        for i in 0..ty.lanes() {
            let is_on = match &constant {
                Some(lanes) if lanes[i] != Scalar::Bits(1) => {
                    loaded.push(b.make(Op::Undef, ty.element(), &[]));
                    continue;
                }
                Some(_) => b.constant(Type::I1, 1),
                None => {
                    let bit = b.binary_with(Op::And, bits, 1 << i);
                    b.compare_with(IntCond::Ne, bit, 0)
                }
            };
            let place = match self.spread {
                Spread::Scattered => b.extract(address, i),
                Spread::InPlace => {
                    let base = b.select(is_on, address, dummy);
                    b.offset(base, i as i64 * lane_bytes)
                }
                Spread::Packed => {
                    let (place, after) =
                        (b.select(is_on, address, dummy), b.offset(address, lane_bytes));
                    address = b.select(is_on, after, address);
                    place
                }
            };
            if self.is_load {
                loaded.push(b.load(ty.element(), place));
            } else {
                let scalar = b.extract(self.data, i);
                b.store(place, scalar);
            }
        }
        if !self.is_load {
            return address;
        }
        let loaded = b.make(Op::Build, ty, &loaded);
        b.select(self.mask, loaded, self.data)
    }
}

fn mask_bits(b: &mut Builder, mask: Value, ty: Type) -> Value {
    let bits = b.bitcast(mask, Type::int(b.ty(mask).lanes() as u32));
    b.convert(Sign::Unsigned, bits, ty)
}
