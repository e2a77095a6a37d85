//! Making and recognising constants. Each has one spelling, so equal constants are one node.

use crate::registers::is_legal_scalar;
use crate::{Builder, Dag, LanesId, LimbsId, Op, Type, Value, low_bits, sign_extend};
use smallvec::SmallVec;

/// One lane of a constant.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Scalar {
    Bits(u64),
    Undef,
    Poison,
}

impl Scalar {
    pub fn bits(self) -> Option<u64> {
        if let Scalar::Bits(bits) = self { Some(bits) } else { None }
    }
}

impl Builder<'_> {
    /// `bits`, cut or zero-extended, in every lane.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        if ty.bits() > 64 {
            return self.wide_constant(ty, &[bits]);
        }
        let bits = bits & ty.ones();
        let hash = (bits ^ u64::from(ty.bits()) << 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let place = (hash >> (64 - self.recent_constants.len().ilog2())) as usize;
        let recent = self.recent_constants[place];
        if self
            .nodes
            .get(recent.index())
            .is_some_and(|node| matches!(node.op, Op::Const(own) if own == bits) && node.ty == ty)
            && is_legal_scalar(ty)
        {
            return recent;
        }
        self.recent_constants[place] = self.make(Op::Const(bits), ty, &[]);
        self.recent_constants[place]
    }

    /// `number`, cut or sign-extended, in every lane.
    pub fn signed_constant(&mut self, ty: Type, number: i64) -> Value {
        if ty.bits() <= 64 {
            return self.constant(ty, number as u64);
        }
        let mut limbs =
            SmallVec::<[u64; 4]>::from_elem((number >> 63) as u64, ty.bits().div_ceil(64) as usize);
        limbs[0] = number as u64;
        self.wide_constant(ty, &limbs)
    }

    /// `limbs`, least significant first, cut or zero-extended, in every lane.
    pub fn wide_constant(&mut self, ty: Type, limbs: &[u64]) -> Value {
        let limb =
            |i: u32| limbs.get(i as usize).map_or(0, |limb| limb & low_bits(ty.bits() - 64 * i));
        if ty.bits() <= 64 {
            return self.constant(ty, limb(0));
        }
        let limbs: SmallVec<[u64; 4]> = (0..ty.bits().div_ceil(64)).map(limb).collect();
        let id = LimbsId(self.dag.tables.limbs.intern(&limbs));
        self.make(Op::WideConst(id), ty, &[])
    }

    /// `number`, rounded, in every lane of a type of `f32` or `f64`.
    pub fn float_constant(&mut self, ty: Type, number: f64) -> Value {
        debug_assert!(matches!(ty.element(), Type::F32 | Type::F64));
        let bits =
            if ty.bits() == 32 { (number as f32).to_bits().into() } else { number.to_bits() };
        self.constant(ty, bits)
    }

    /// A constant from its lanes, of at most 64 bits each. A scalar has one.
    pub fn lanes_constant(&mut self, ty: Type, lanes: &[Scalar]) -> Value {
        debug_assert_eq!(lanes.len(), ty.lanes());
        if let [Scalar::Bits(bits)] = *lanes {
            return self.constant(ty, bits);
        }
        let cut = |lane: &Scalar| lane.bits().map_or(*lane, |bits| Scalar::Bits(bits & ty.ones()));
        let lanes: SmallVec<[Scalar; 32]> = lanes.iter().map(cut).collect();
        let op = match lanes[0] {
            first if lanes.iter().any(|&lane| lane != first) => {
                Op::Lanes(LanesId(self.dag.tables.lanes.intern(&lanes)))
            }
            Scalar::Bits(bits) => Op::Const(bits),
            Scalar::Undef => Op::Undef,
            Scalar::Poison => Op::Poison,
        };
        self.make(op, ty, &[])
    }
}

impl Dag {
    /// The bits in every lane of a constant, all of whose lanes are defined.
    #[inline]
    pub fn bits_of(&self, value: Value) -> Option<u64> {
        if let Op::Const(bits) = self.op(value) { Some(bits) } else { None }
    }

    /// [`Dag::bits_of`], as a signed number.
    pub fn signed_of(&self, value: Value) -> Option<i64> {
        Some(sign_extend(self.bits_of(value)?, self.ty(value).bits()))
    }

    /// The bits in every defined lane of a constant. A rule may take the other lanes to hold them
    /// too, as long as it does not use the constant itself in its result.
    #[inline]
    pub fn splat_of(&self, value: Value) -> Option<u64> {
        match self.op(value) {
            Op::Const(bits) => Some(bits),
            Op::Lanes(id) => {
                let mut defined = self.tables.lanes.get(id.0).iter().filter_map(|lane| lane.bits());
                let first = defined.next()?;
                defined.all(|bits| bits == first).then_some(first)
            }
            _ => None,
        }
    }

    /// One lane of a constant whose lanes have at most 64 bits.
    pub fn lane_of(&self, value: Value, lane: usize) -> Option<Scalar> {
        match self.op(value) {
            Op::Const(bits) => Some(Scalar::Bits(bits)),
            Op::Lanes(id) => Some(self.tables.lanes.get(id.0)[lane]),
            Op::Undef if self.ty(value).bits() <= 64 => Some(Scalar::Undef),
            Op::Poison if self.ty(value).bits() <= 64 => Some(Scalar::Poison),
            _ => None,
        }
    }

    pub fn lanes_of(&self, value: Value) -> Option<SmallVec<[Scalar; 32]>> {
        (0..self.ty(value).lanes()).map(|lane| self.lane_of(value, lane)).collect()
    }

    /// The limbs in every lane of a constant of any width.
    pub fn limbs_of(&self, value: Value) -> Option<&[u64]> {
        match &self.node(value).op {
            Op::Const(bits) => Some(std::slice::from_ref(bits)),
            Op::WideConst(id) => Some(self.tables.limbs.get(id.0)),
            _ => None,
        }
    }

    pub fn is_zero(&self, value: Value) -> bool {
        self.splat_of(value) == Some(0)
            || self.limbs_of(value).is_some_and(|limbs| limbs.iter().all(|&limb| limb == 0))
    }

    pub fn is_all_ones(&self, value: Value) -> bool {
        self.splat_of(value) == Some(self.ty(value).ones())
    }

    /// For the rules that do not care whether an unused operand is `undef` or `poison`.
    pub fn is_unspecified(&self, value: Value) -> bool {
        matches!(self.op(value), Op::Undef | Op::Poison)
    }

    /// `x`, if the value is `!x`.
    pub fn not_of(&self, value: Value) -> Option<Value> {
        match self.view(value) {
            (Op::Xor, &[x, ones]) if self.is_all_ones(ones) => Some(x),
            _ => None,
        }
    }

    /// `x`, if the value is `0 - x`.
    pub fn negation_of(&self, value: Value) -> Option<Value> {
        match self.view(value) {
            (Op::Sub, &[zero, x]) if self.is_zero(zero) => Some(x),
            _ => None,
        }
    }

    /// `(x, c)`, if the value is `x op c` for a constant `c` in every lane.
    #[inline]
    pub fn with_constant(&self, op: Op, value: Value) -> Option<(Value, u64)> {
        match self.view(value) {
            (found, &[x, y])
                if let Some(bits) = self.bits_of(y)
                    && found == op =>
            {
                Some((x, bits))
            }
            _ => None,
        }
    }

    /// An address as a base and a constant offset.
    pub fn base_and_offset(&self, address: Value) -> (Value, i64) {
        self.with_constant(Op::Add, address)
            .map_or((address, 0), |(base, offset)| (base, offset as i64))
    }
}
