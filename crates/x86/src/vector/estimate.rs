//! Estimates in place of exact arithmetic, where fast-math flags allow them.

use crate::nodes::MachineNodes;
use faro_dag::{Builder, Expr, Flags, Op, Value};
use faro_isa as isa;

/// `x / sqrt(y)` of floats => an estimate and one Newton step, good to about 22 bits. The step
/// gives a NaN for 0 and infinity, which `ninf` on both rules out.
pub fn over_root(b: &mut Builder, e: Expr, x: Value, root: Value) -> Option<Value> {
    let (Op::Sqrt, &[y]) = b.view(root) else { return None };
    let is_allowed = e.flags.contains(Flags::RECIPROCAL | Flags::NO_INF)
        && b.flags(root).contains(Flags::APPROXIMATE | Flags::NO_INF);
    if !is_allowed || e.ty.bits() != 32 || !b.has_one_use(root) || !b.may_recompute(root) {
        return None;
    }
    let times = |b: &mut Builder, x, y| b.build(Expr { op: Op::FMul, operands: &[x, y], ..e });
    let estimate = b.machine(isa::VRSQRTPS, e.ty, &[y]);
    let (rough_root, minus_three) = (times(b, y, estimate), b.float_constant(e.ty, -3.0));
    let error = b.make(Op::Fma, e.ty, &[rough_root, estimate, minus_three]);
    let minus_half = b.float_constant(e.ty, -0.5);
    let scaled = times(b, estimate, minus_half);
    let refined = times(b, scaled, error);
    Some(times(b, x, refined))
}
