//! Overflow tests, minima and maxima of a scalar and a constant.

use crate::{Builder, Checked, Expr, IntCond, Op, Sign, Type, Value};

pub fn simplify(b: &mut Builder, e: Expr) -> Option<Value> {
    let &[x, y] = e.operands else { return None };
    let ty = b.ty(x);
    let (&number, higher) = b.limbs_of(y)?.split_first()?;
    if ty.is_vector() || ty == Type::I1 || higher.iter().any(|&limb| limb != 0) {
        return None;
    }
    Some(match (e.op, number) {
        (Op::Max(Sign::Unsigned), 0) => x,
        (Op::Min(Sign::Unsigned), 0) => y,
        (Op::Overflows(Checked::Mul, _), 0 | 1) => b.constant(e.ty, 0),
        (Op::Overflows(Checked::Mul, sign), 2) if ty.bits() > 64 => {
            b.make(Op::Overflows(Checked::Add, sign), e.ty, &[x, x])
        }
        _ if !ty.is_word() => return None,
        (Op::Overflows(Checked::Mul, Sign::Signed), _) if number == ty.ones() => {
            b.compare_with(IntCond::Eq, x, ty.sign_bit())
        }
        (Op::Overflows(Checked::Mul, Sign::Unsigned), _) => {
            b.compare_with(IntCond::Gt(Sign::Unsigned), x, ty.ones() / number)
        }
        // The difference itself has become a sum, whose instruction these two can share.
        (Op::Overflows(Checked::Sub, Sign::Unsigned), _) => {
            b.compare(IntCond::Lt(Sign::Unsigned), x, y)
        }
        (Op::Overflows(Checked::Sub, Sign::Signed), _) if number != ty.sign_bit() => {
            let negated = b.constant(ty, number.wrapping_neg());
            b.make(Op::Overflows(Checked::Add, Sign::Signed), e.ty, &[x, negated])
        }
        _ => return None,
    })
}
