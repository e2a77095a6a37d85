//! `llvm.experimental.constrained.*`: float operations that obey the rounding mode, and raise
//! exactly their own exceptions.
//!
//! Each is the ordinary operation, pinned between the effects around it. Opaque operands keep it
//! from being folded, shared or hoisted, and a use right after keeps it from sinking or being dropped.

use faro_dag::{Extremum, Flags, FloatCond, Op, Type, Value, Values, libm};
use faro_ir::{self as ir, Constrained, Intrinsic, Result, Slot};

use crate::intrinsic::Use;
use crate::{Lowering, unsupported};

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
        if !u.ty.is_vector() || !types.iter().copied().any(has_padding) {
            return self.pinned(name, operation, u.ty, u.arguments, operands);
        }
        // The junk in a padding lane would raise exceptions of its own.
        let lane = |index| {
            let scalars: Values =
                u.arguments.iter().map(|&x| self.lane_or_scalar(x, index)).collect();
            self.pinned(name, operation, u.ty.element(), &scalars, operands)
        };
        let lanes: Values = (0..u.ty.lanes()).map(lane).collect::<Result<_>>()?;
        Ok(self.b.make(Op::Build, u.ty, &lanes))
    }

    fn pinned(
        &mut self,
        name: &[u8],
        operation: Constrained,
        ty: Type,
        arguments: &[Value],
        operands: &[ir::Value],
    ) -> Result<Value> {
        let a: Values = arguments.iter().map(|&x| self.b.unary(Op::Opaque, x)).collect();
        let flags = Flags::empty();
        let result = match operation {
            Constrained::Binary(op) => self.binary(op, a[0], a[1], flags),
            Constrained::Cast(op) => self.cast(op, a[0], ty, Flags::STRICT),
            Constrained::Compare { signaling } => {
                let predicate = self.metadata_text(operands.get(2))?;
                let Some(predicate) = ir::FloatPredicate::from_keyword(&predicate) else {
                    return unsupported(&predicate);
                };
                if signaling {
                    self.signal_nans(a[0], a[1]);
                }
                self.compare_floats(predicate, a[0], a[1], flags)
            }
            // The usual expansions of these assume rounding to nearest, or signal a quiet NaN.
            Constrained::Intrinsic(Intrinsic::Round) => self.call_libm(libm!("round"), &a),
            Constrained::Intrinsic(Intrinsic::MinNum) => self.call_libm(libm!("fmin"), &a),
            Constrained::Intrinsic(Intrinsic::MaxNum) => self.call_libm(libm!("fmax"), &a),
            Constrained::Intrinsic(intrinsic) => {
                let plain = Use { intrinsic, arguments: &a, results: &[ty], ty, flags };
                self.value_intrinsic(name, &plain)?[0]
            }
        };
        self.b.effect(Op::KeepAlive, &[result]);
        Ok(result)
    }

    /// Unlike a quiet compare, a minimum of `float`s or `double`s raises "invalid" for any NaN.
    fn signal_nans(&mut self, mut x: Value, mut y: Value) {
        let ty = self.b.ty(x);
        if !matches!(ty.element(), Type::F32 | Type::F64) {
            let single = ty.of(Type::F32);
            let has_nan = self.b.compare_floats(FloatCond::UNORDERED, x, y);
            let nan = self.b.float_constant(single, f64::NAN);
            y = self.b.constant(single, 0);
            x = self.b.select(has_nan, nan, y);
        }
        let signal = self.b.binary(Op::FMin(Extremum::Second), x, y);
        self.b.effect(Op::KeepAlive, &[signal]);
    }
}

/// Whether the registers that hold a vector of numbers have lanes to spare.
fn has_padding(ty: Type) -> bool {
    ty.is_vector() && ty.bits() > 1 && !(ty.lanes().is_power_of_two() && ty.total_bits() >= 128)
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
            let fits = |(slot, &given): (&Slot, &Type)| match *slot {
                Slot::Float => given.is_float(),
                Slot::Word => given.is_word(),
                Slot::Same(place) => types.get(place) == Some(&given),
                Slot::IntsOf(place) => {
                    given.is_int() && types.get(place).is_some_and(|like| like.of(given) == given)
                }
                _ => false,
            };
            let slots = intrinsic.signature();
            slots.len() == types.len() && slots.iter().zip(types).all(fits)
        }
        _ => false,
    }
}

/// Whether a conversion to or from floats has fitting types.
fn converts(op: ir::CastOp, from: Type, to: Type) -> bool {
    use ir::CastOp::*;
    from.of(to) == to
        && match op {
            FpToUi | FpToSi => from.is_float() && to.is_int(),
            UiToFp | SiToFp => from.is_int() && to.is_float(),
            FpTrunc => from.is_float() && to.is_float() && from.bits() > to.bits(),
            FpExt => from.is_float() && to.is_float() && from.bits() < to.bits(),
            _ => false,
        }
}
