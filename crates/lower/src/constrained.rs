//! `llvm.experimental.constrained.*`: float operations that obey the rounding mode, and raise
//! exactly their own exceptions.
//!
//! Each is the ordinary operation, which the DAG treats so throughout a strict function.

use faro_dag::{Flags, Type, Value, libm};
use faro_ir::{self as ir, Callee, Constrained, Intrinsic, Result, TypePattern};

use crate::intrinsic::Use;
use crate::{Lowering, unsupported};

/// Whether the function calls one. That makes it strict, even if it lacks `strictfp`.
pub fn has_any(function: &ir::Function) -> bool {
    function
        .body
        .calls()
        .iter()
        .any(|call| matches!(call.callee, Callee::Intrinsic(Intrinsic::Constrained, _)))
}

impl Lowering<'_> {
    pub(crate) fn constrained(
        &mut self,
        name: &[u8],
        u: &Use,
        operands: &[ir::Value],
    ) -> Result<Value> {
        let given = u.arguments.iter().map(|&x| self.b.ty(x));
        let types: Vec<Type> = u.results.iter().copied().chain(given).collect();
        let Some(operation) = Constrained::from_name(name)
            .filter(|&operation| u.results.len() == 1 && takes(operation, &types))
        else {
            return unsupported(name);
        };
        let (a, flags) = (u.arguments, Flags::empty());
        Ok(match operation {
            Constrained::Binary(op) => self.binary(op, a[0], a[1], flags),
            Constrained::Cast(op) => self.cast(op, a[0], u.ty, flags),
            Constrained::Compare { signaling } => {
                let predicate = self.metadata_text(operands.get(2))?;
                let Some(predicate) = ir::FloatPredicate::from_keyword(&predicate) else {
                    return unsupported(&predicate);
                };
                let flags = if signaling { Flags::SIGNALING } else { flags };
                self.compare_floats(predicate, a[0], a[1], flags)
            }
            // The library's also turn a signalling NaN into a quiet one.
            Constrained::Intrinsic(Intrinsic::MinNum) => self.call_libm(libm!("fmin"), a),
            Constrained::Intrinsic(Intrinsic::MaxNum) => self.call_libm(libm!("fmax"), a),
            Constrained::Intrinsic(intrinsic) => {
                self.value_intrinsic(name, &Use { intrinsic, flags, ..*u })?[0]
            }
        })
    }
}

/// Whether the operation has these types: its result's, then its arguments'.
fn takes(operation: Constrained, types: &[Type]) -> bool {
    match (operation, types) {
        (Constrained::Binary(op), &[result, x, y]) => {
            op.is_float() && x.is_float() && x == y && result == x
        }
        (Constrained::Cast(op), &[to, from]) => converts(op, from, to),
        (Constrained::Compare { .. }, &[result, x, y]) => {
            x.is_float() && x == y && result == x.of(Type::I1)
        }
        (Constrained::Intrinsic(intrinsic), [_, _, ..]) => {
            let fits = |(pattern, &given): (&TypePattern, &Type)| match *pattern {
                TypePattern::Float => given.is_float(),
                TypePattern::Word => given.is_word(),
                TypePattern::Same(position) => types.get(position) == Some(&given),
                TypePattern::IntsOf(position) => {
                    given.is_int()
                        && types.get(position).is_some_and(|like| like.of(given) == given)
                }
                _ => false,
            };
            let patterns = intrinsic.signature();
            patterns.len() == types.len() && patterns.iter().zip(types).all(fits)
        }
        _ => false,
    }
}

/// Whether a conversion to or from floats has fitting types.
fn converts(op: ir::CastOp, from: Type, to: Type) -> bool {
    use ir::CastOp::{FpExt, FpToSi, FpToUi, FpTrunc, SiToFp, UiToFp};
    from.of(to) == to
        && match op {
            FpToUi | FpToSi => from.is_float() && to.is_int(),
            UiToFp | SiToFp => from.is_int() && to.is_float(),
            FpTrunc => from.is_float() && to.is_float() && from.bits() > to.bits(),
            FpExt => from.is_float() && to.is_float() && from.bits() < to.bits(),
            _ => false,
        }
}
