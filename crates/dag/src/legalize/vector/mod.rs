//! Legalisation of nodes with a vector result or operand.

use crate::*;

pub(super) fn is_legal_type(ty: Type) -> bool {
    matches!(ty.total_bits(), 128 | 256) && matches!(ty.bits(), 8 | 16 | 32 | 64)
}

/// What stands in for a node that has an illegal type, or that the target neither selects nor
/// expands. `None` refuses it.
pub(super) fn node(b: &mut Builder, e: Expr) -> Option<Value> {
    super::expand::node(b, e)
}

/// Adds the block parameters that hold an old one of an illegal type.
pub(super) fn parameter(b: &mut Builder, old: &Graph, parameter: Value) -> Value {
    b.parameter(old.ty(parameter))
}

/// Appends what an edge passes for an old parameter of an illegal type.
pub(super) fn argument(b: &mut Builder, _parameter: Value, argument: Value, out: &mut Vec<Value>) {
    out.extend(super::parts(b, argument));
}
