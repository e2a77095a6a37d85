//! Constants, and the one form that each takes however the input spelt it.

use smallvec::{SmallVec, smallvec};

use crate::{
    BinaryOp, CastOp, Flags, GlobalId, Interner, Md, Op, Result, Scope, Type, TypeKind, limits,
};

id! {
    /// A constant, resolved by [`Scope::constant`]. Equal constants have equal ids.
    Const
}

/// What a constant is; [`Scope::const_type`] gives its type.
///
/// An integer or float scalar is never `Zero`. A vector is `Zero`, `Undef`, `Poison`, an
/// `Aggregate` (as is `splat`) or, rarely, a `bitcast` of an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant<'a> {
    /// An integer of up to 128 bits, zero-extended.
    Int(u128),
    /// A wider integer, zero-extended: one limb for each 64 bits, the lowest first.
    WideInt(&'a [u64]),
    /// The bits of a float, in its own format.
    Float(u128),
    /// `null`, `zeroinitializer` or `none`.
    Zero,
    Undef,
    Poison,
    /// The address of a global. `no_cfi @f` is read as this.
    Global(GlobalId),
    /// `dso_local_equivalent @f`: the function's address, or that of its PLT entry.
    DsoLocalEquivalent(GlobalId),
    /// The address of a block. The label is unique in its function, and
    /// [`Body::labels`](crate::Body::labels) says which block has it.
    BlockAddress {
        function: GlobalId,
        label: u32,
    },
    /// An array of 8-, 16-, 32- or 64-bit integers or floats, as it lies in memory.
    Data(&'a [u8]),
    /// The members of a struct or an array, or the lanes of a vector.
    Aggregate(&'a [Const]),
    Cast(CastOp, Const),
    Binary(BinaryOp, Const, Const),
    /// A scalar `icmp`, `fcmp` or `select`, or an `extractelement`, with that instruction's operands.
    Operation(Op, &'a [Const]),
    /// `getelementptr`. The operands are the base, then the indices.
    Gep {
        source: Type,
        flags: Flags,
        operands: &'a [Const],
    },
    /// A `metadata` argument of an intrinsic.
    Metadata(Md),
}

impl Scope<'_> {
    /// The value of an integer constant, zero-extended, if it is one and fits 64 bits.
    #[inline]
    pub fn unsigned(self, constant: Const) -> Option<u64> {
        match self.constant(constant) {
            Constant::Int(value) => value.try_into().ok(),
            Constant::WideInt([low, rest @ ..]) => rest.iter().all(|&l| l == 0).then_some(*low),
            _ => None,
        }
    }

    /// An integer constant sign-extended or truncated to 64 bits, as an index is.
    #[inline]
    pub fn signed(self, constant: Const) -> Option<i64> {
        match self.constant(constant) {
            Constant::Int(value) => {
                let spare = 64u32.saturating_sub(self.bits(self.const_type(constant)));
                Some((value as i64) << spare >> spare)
            }
            Constant::WideInt(limbs) => Some(limbs[0] as i64),
            _ => None,
        }
    }

    /// Like [`Scope::signed`], but also for a vector whose lanes are all one integer.
    pub fn signed_splat(self, constant: Const) -> Option<i64> {
        match self.constant(constant) {
            Constant::Zero => Some(0),
            Constant::Aggregate([first, rest @ ..]) if rest.iter().all(|lane| lane == first) => {
                self.signed(*first)
            }
            _ => self.signed(constant),
        }
    }

    /// Whether every bit of the constant is zero.
    pub fn is_zero(self, constant: Const) -> bool {
        match self.constant(constant) {
            Constant::Zero | Constant::Int(0) | Constant::Float(0) => true,
            Constant::WideInt(limbs) => limbs.iter().all(|&limb| limb == 0),
            _ => false,
        }
    }

    /// The size of an element, if arrays of `element` are held as [`Constant::Data`].
    pub fn data_element_size(self, element: Type) -> Option<usize> {
        let is_plain = matches!(self.kind(element), TypeKind::Int(_) | TypeKind::Float(_));
        let bits = self.bits(element);
        (is_plain && matches!(bits, 8 | 16 | 32 | 64)).then_some(bits as usize / 8)
    }
}

impl Interner<'_> {
    /// The integer `value`, sign-extended or truncated to `ty`.
    pub fn int(&mut self, ty: Type, value: i128) -> Const {
        match self.scope().bits(ty) {
            bits @ 1..=128 => self.int_bits(ty, value as u128 & u128::MAX >> (128 - bits)),
            _ => self.wide_int(ty, &[value as u64, (value >> 64) as u64], value < 0),
        }
    }

    /// The integer with these limbs, extended with ones if `negative`, or truncated, to `ty`.
    #[inline(never)]
    pub fn wide_int(&mut self, ty: Type, limbs: &[u64], negative: bool) -> Const {
        let bits = self.scope().bits(ty).max(1);
        let mut limbs = limbs.to_vec();
        let len = bits.div_ceil(64) as usize;
        limbs.resize(len, if negative { u64::MAX } else { 0 });
        limbs[len - 1] &= u64::MAX >> (bits.wrapping_neg() % 64);
        let constant = match limbs[..] {
            [low] => Constant::Int(low.into()),
            [low, high] => Constant::Int(u128::from(high) << 64 | u128::from(low)),
            _ => Constant::WideInt(&limbs),
        };
        self.constant(ty, constant)
    }

    /// The constant of `ty` whose bits are all zero.
    pub fn zero(&mut self, ty: Type) -> Const {
        match self.scope().kind(ty) {
            TypeKind::Int(_) => self.int(ty, 0),
            TypeKind::Float(_) => self.constant(ty, Constant::Float(0)),
            _ => self.constant(ty, Constant::Zero),
        }
    }

    /// The array of `ty` that is `bytes` in memory.
    pub fn data(&mut self, ty: Type, bytes: &[u8]) -> Const {
        let is_zero = bytes.iter().all(|&byte| byte == 0);
        self.constant(ty, if is_zero { Constant::Zero } else { Constant::Data(bytes) })
    }

    /// The struct, array or vector of `members`, which must match `ty`.
    pub fn aggregate(&mut self, ty: Type, members: &[Const]) -> Result<Const> {
        let scope = self.scope();
        scope.check_members(ty, members)?;
        if members.iter().all(|&member| scope.is_zero(member)) {
            return Ok(self.constant(ty, Constant::Zero));
        }
        for filler in [Constant::Undef, Constant::Poison] {
            if members.iter().all(|&member| scope.constant(member) == filler) {
                return Ok(self.constant(ty, filler));
            }
        }
        if let TypeKind::Array { element, .. } = scope.kind(ty)
            && let Some(size) = scope.data_element_size(element)
        {
            let mut bytes = Vec::with_capacity(members.len() * size);
            for &member in members {
                if let Constant::Int(bits) | Constant::Float(bits) = scope.constant(member) {
                    bytes.extend_from_slice(&bits.to_le_bytes()[..size]);
                }
            }
            if bytes.len() == members.len() * size {
                return Ok(self.data(ty, &bytes));
            }
        }
        self.nested(ty, Constant::Aggregate(members))
    }

    /// The vector of `ty` whose every lane is `lane`.
    pub fn splat(&mut self, ty: Type, lane: Const) -> Result<Const> {
        let Some(lanes) = self.scope().lanes(ty) else {
            bail!("`splat` needs a vector type");
        };
        let lanes: SmallVec<[Const; 32]> = smallvec![lane; lanes as usize];
        self.aggregate(ty, &lanes)
    }

    /// Adds a constant made of others, unless it nests too deeply for later stages to recurse over.
    pub(crate) fn nested(&mut self, ty: Type, kind: Constant) -> Result<Const> {
        let (constant, limit) = (self.constant(ty, kind), limits::NESTING);
        if self.scope().depth(constant) > limit {
            refuse!("constants nest deeper than {limit}");
        }
        Ok(constant)
    }
}

impl Scope<'_> {
    fn check_members(self, ty: Type, members: &[Const]) -> Result<()> {
        let mut types = members.iter().map(|&member| self.const_type(member));
        let count = members.len() as u64;
        let matches = match self.kind(ty) {
            TypeKind::Struct { fields, .. } => types.eq(fields.iter().copied()),
            TypeKind::Array { element, len } => len == count && types.all(|ty| ty == element),
            TypeKind::Vector { element, lanes } => {
                u64::from(lanes) == count && types.all(|ty| ty == element)
            }
            _ => false,
        };
        ensure!(matches, "the members of this constant do not match `{}`", self.display(ty));
        Ok(())
    }
}
