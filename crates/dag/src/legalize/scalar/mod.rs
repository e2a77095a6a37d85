//! Scalars of illegal types.

use crate::*;

pub(super) fn is_legal_type(ty: Type) -> bool {
    if ty.is_float() { ty != Type::F80 } else { matches!(ty.bits(), 0 | 1 | 8 | 16 | 32 | 64) }
}

pub(super) fn node(b: &mut Builder, e: Expr) -> Option<Value> {
    super::expand::node(b, e)
}

pub(super) fn parameter(b: &mut Builder, ty: Type) -> Value {
    b.parameter(ty)
}
