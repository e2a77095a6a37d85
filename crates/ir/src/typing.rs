//! Typing rules that instructions and constant expressions share, and the types of results.

use crate::layout::Class;
use crate::{CastOp, Const, Interner, Result, Scope, Type, TypeKind, Value};

impl Interner<'_> {
    /// `scalar`, or a vector of it if `shape` is a vector.
    #[inline]
    pub fn shaped_like(&mut self, scalar: Type, shape: Type) -> Result<Type> {
        match self.scope().lanes(shape) {
            Some(lanes) => self.ty(TypeKind::Vector { element: scalar, lanes }),
            None => Ok(scalar),
        }
    }

    /// The type of a `getelementptr`'s address after one more index: a vector if either is.
    #[inline(always)]
    pub fn indexed_address(&mut self, address: Type, index: Type) -> Result<Type> {
        let scope = self.scope();
        if scope.lanes(index).is_none() || scope.lanes(address).is_some() {
            return Ok(address);
        }
        self.shaped_like(address, index)
    }

    /// The result of a `cmpxchg` of `value`.
    pub fn cmpxchg_type(&mut self, value: Type) -> Result<Type> {
        self.ty(TypeKind::Struct { fields: &[value, Type::I1], packed: false })
    }
}

impl Scope<'_> {
    /// The member of `aggregate` that the indices of `extractvalue` or `insertvalue` name.
    pub fn indexed_type(self, aggregate: Type, indices: &[Value]) -> Result<Type> {
        ensure!(!indices.is_empty(), "expected an index");
        indices.iter().try_fold(aggregate, |ty, &index| {
            let Value::Const(index) = index else { bail!("the index must be a constant") };
            let index = self.unsigned(index).unwrap_or(u64::MAX);
            match self.member(ty, index) {
                Some((member, _)) => Ok(member),
                None => bail!("`{}` has no member {index}", self.display(ty)),
            }
        })
    }

    pub(crate) fn check_cast(self, op: CastOp, from: Type, to: Type) -> Result<()> {
        use Class::{Float, Int, Pointer};
        let (a, b) = (self.layout(from), self.layout(to));
        let is_valid = match (op, a.class, b.class) {
            (CastOp::Bitcast, Int | Float, Int | Float) => a.bits == b.bits,
            (CastOp::Bitcast, Pointer, _) => {
                self.scalar(from) == self.scalar(to) && a.bits == b.bits
            }
            _ if a.lanes != b.lanes => false,
            (CastOp::Trunc, Int, Int) | (CastOp::FpTrunc, Float, Float) => a.bits > b.bits,
            (CastOp::ZExt | CastOp::SExt, Int, Int) | (CastOp::FpExt, Float, Float) => {
                a.bits < b.bits
            }
            (CastOp::FpToUi | CastOp::FpToSi, Float, Int)
            | (CastOp::UiToFp | CastOp::SiToFp, Int, Float)
            | (CastOp::PtrToInt, Pointer, Int)
            | (CastOp::IntToPtr, Int, Pointer) => true,
            (CastOp::PtrToAddr, Pointer, Int) => a.bits == b.bits,
            (CastOp::AddrSpaceCast, Pointer, Pointer) => from != to,
            _ => false,
        };
        ensure!(
            is_valid,
            "`{}` cannot convert `{}` to `{}`",
            op.keyword(),
            self.display(from),
            self.display(to)
        );
        Ok(())
    }

    /// Checks the base and indices of a `getelementptr`, each a type and perhaps a constant.
    #[inline]
    pub(crate) fn check_gep(
        self,
        source: Type,
        result: Type,
        operands: impl Iterator<Item = (Type, Option<Const>)>,
    ) -> Result<()> {
        let mut indexed = source;
        for (position, (ty, constant)) in operands.enumerate() {
            ensure!(
                self.lanes(ty).is_none_or(|lanes| self.lanes(result) == Some(lanes)),
                "the vector operands of `getelementptr` differ in length"
            );
            if position == 0 {
                ensure!(self.is_pointer(ty), "the base of `getelementptr` must be a pointer");
                continue;
            }
            ensure!(self.is_int(ty), "an index of `getelementptr` must be an integer");
            if position == 1 {
                ensure!(self.is_sized(source), "`{}` has no size", self.display(source));
                continue;
            }
            indexed = match self.kind(indexed) {
                TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => element,
                TypeKind::Struct { fields, .. } => {
                    let index = constant.and_then(|index| self.signed_splat(index));
                    let (Some(index), Type::I32) = (index, self.scalar(ty)) else {
                        bail!("the index of a field must be an `i32` constant");
                    };
                    match fields.get(index as usize) {
                        Some(&field) => field,
                        None => bail!("`{}` has no field {index}", self.display(indexed)),
                    }
                }
                _ => bail!("`getelementptr` cannot index into `{}`", self.display(indexed)),
            };
        }
        Ok(())
    }

    /// Whether a `call`, `select` or `phi` of `ty` may carry fast-math flags.
    ///
    /// They may on a float or a vector of floats, on arrays of those nested to any depth, and on a
    /// struct whose fields are all one such float or vector:
    ///
    /// | Type | Flags |
    /// |---|---|
    /// | `float`, `<4 x double>` | allowed |
    /// | `[2 x float]`, `[2 x [3 x <4 x float>]]` | allowed |
    /// | `{ float, float }`, `{ <2 x double>, <2 x double> }` | allowed |
    /// | `[2 x i32]`, `[2 x [2 x ptr]]` | an error: there is no float |
    /// | `{ float, double }`, `{ float, i32 }`, `{}` | an error: not one float type |
    /// | `[2 x { float, float }]`, `{ [2 x float] }` | an error: the two forms do not mix |
    pub fn takes_fast_math_flags(self, ty: Type) -> bool {
        if let TypeKind::Struct { fields: [first, rest @ ..], .. } = self.kind(ty) {
            return self.is_float(*first) && rest.iter().all(|field| field == first);
        }
        let mut innermost = ty;
        while let TypeKind::Array { element, .. } = self.kind(innermost) {
            innermost = element;
        }
        self.is_float(innermost)
    }
}
