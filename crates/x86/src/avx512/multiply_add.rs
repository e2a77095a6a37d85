//! Fused multiply-adds, whose many instructions differ in their signs and in the source that they
//! overwrite.

use faro_dag::{Builder, Op, Type, Value};
use faro_isa as isa;

use crate::nodes::op_of;
use crate::vector::uncast;

/// `±(factors[0] * factors[1]) ± addend`
#[derive(Clone, Copy)]
pub struct MultiplyAdd {
    factors: [Value; 2],
    addend: Value,
    negates_product: bool,
    negates_addend: bool,
    /// The addend's sign is the opposite in the even lanes.
    alternates: bool,
    ty: Type,
}

impl MultiplyAdd {
    /// The node of this operation, if it is one on whole vectors or on plain scalars. Negations of
    /// its operands are absorbed, which is exact in any rounding mode.
    pub fn of(b: &Builder, op: Op, operands: &[Value]) -> Option<MultiplyAdd> {
        let &[x, y, z] = operands else { return None };
        let ty = b.ty(x);
        if !ty.is_float() {
            return None;
        }
        let sum = match op {
            Op::Fma => "madd",
            Op::Machine(machine) if !machine.decorations.is_masked() => {
                let (sum, shape) = op_of(machine).name().strip_prefix("vf")?.split_once("213")?;
                // A scalar instruction on vectors keeps the other lanes of its first source.
                (shape.starts_with('p') == ty.is_vector()).then_some(sum)?
            }
            _ => return None,
        };
        let alternates = matches!(sum, "maddsub" | "msubadd");
        let negates_addend = matches!(sum, "msub" | "nmsub" | "msubadd");
        let unsigned = |value, may_absorb: bool| match b.view(value) {
            (Op::FNeg, &[positive]) if may_absorb => (positive, true),
            _ => (value, false),
        };
        let [(x, x_negated), (y, y_negated)] = [x, y].map(|factor| unsigned(factor, !alternates));
        let (addend, is_negated) = unsigned(z, true);
        Some(MultiplyAdd {
            factors: [x, y],
            addend,
            negates_product: sum.starts_with('n') ^ x_negated ^ y_negated,
            negates_addend: negates_addend != is_negated,
            alternates,
            ty,
        })
    }

    /// The instruction and its sources. It overwrites `kept` if that is one of them.
    pub fn overwriting(self, b: &Builder, kept: Option<Value>) -> (isa::Op, [Value; 3]) {
        let ([x, y], z) = (self.factors, self.addend);
        let is_kept = |source| kept.is_some_and(|kept| uncast(b, kept) == uncast(b, source));
        let (order, sources) = match [x, y, z].map(is_kept) {
            [false, true, _] => ("213", [y, x, z]),
            [false, false, true] => ("231", [z, x, y]),
            _ => ("213", [x, y, z]),
        };
        let product = if self.negates_product { "n" } else { "" };
        let sum = match (self.alternates, self.negates_addend) {
            (false, false) => "add",
            (false, true) => "sub",
            (true, false) => "addsub",
            (true, true) => "subadd",
        };
        let shape = if self.ty.is_vector() { "p" } else { "s" };
        let precision = if self.ty.bits() == 32 { "s" } else { "d" };
        let op = isa::Op::from_name(&format!("vf{product}m{sum}{order}{shape}{precision}"));
        (op.expect("only an alternating one cannot negate its product"), sources)
    }
}
