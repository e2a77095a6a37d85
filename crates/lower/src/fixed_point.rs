//! Fixed-point products and quotients: computed exactly in a wider type, and rounded down.

use faro_dag::Sign::{Signed, Unsigned};
use faro_dag::{IntCond, Op, Sign, Type, Value};
use faro_ir::{Result, bail, ensure};

use crate::Lowering;

/// What becomes of a result that does not fit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Overflow {
    Wraps,
    Saturates,
}

impl Lowering<'_> {
    /// `op` is `Mul` or `Div`. The arguments are its operands and their number of fraction bits.
    pub(crate) fn fixed_point(
        &mut self,
        op: Op,
        sign: Sign,
        overflow: Overflow,
        a: &[Value],
    ) -> Result<Value> {
        let ty = self.b.ty(a[0]);
        let Some(scale) = self.b.bits_of(a[2]).filter(|&scale| scale <= ty.bits().into()) else {
            bail!("the scale is larger than the type");
        };
        ensure!(ty.bits() <= 128, "fixed-point numbers wider than 128 bits are not supported");
        let wide = ty.of(Type::int(2 * ty.bits().next_power_of_two()));
        let [x, y] = [a[0], a[1]].map(|x| self.b.convert(sign, x, wide));
        let mut result = if op == Op::Mul {
            let product = self.b.binary(op, x, y);
            self.b.binary_with(Op::Shr(sign), product, scale)
        } else {
            let x = self.b.binary_with(Op::Shl, x, scale);
            let quotient = self.b.binary(op, x, y);
            if sign == Signed { self.round_quotient_down(quotient, x, y) } else { quotient }
        };
        if overflow == Overflow::Saturates {
            let ones = self.b.signed_constant(wide, -1);
            let spare = wide.bits() - ty.bits() + u32::from(sign == Signed);
            let greatest = self.b.binary_with(Op::Shr(Unsigned), ones, spare.into());
            result = self.b.binary(Op::Min(sign), result, greatest);
            if sign == Signed {
                let least = self.b.not(greatest);
                result = self.b.binary(Op::Max(sign), result, least);
            }
        }
        Ok(self.b.convert(sign, result, ty))
    }

    fn round_quotient_down(&mut self, quotient: Value, x: Value, y: Value) -> Value {
        let (remainder, signs) =
            (self.b.binary(Op::Rem(Signed), x, y), self.b.binary(Op::Xor, x, y));
        let is_inexact = self.b.compare_with(IntCond::Ne, remainder, 0);
        let is_negative = self.b.compare_with(IntCond::Lt(Signed), signs, 0);
        let was_raised = self.b.binary(Op::And, is_inexact, is_negative);
        let step = self.b.convert(Unsigned, was_raised, self.b.ty(x));
        self.b.binary(Op::Sub, quotient, step)
    }
}
