//! Scalar float instructions, which copy their other lanes from a source: `_mm_add_ss` and its kin.

use super::native::rounding_control;
use crate::nodes::{MachineNodes, instruction};
use faro_dag::{Builder, Expr, Lane, Op, Sign, Type, Value};
use faro_isa as isa;

/// By negations (none, addend, product, both), by whether the kept lanes are a factor's or the
/// addend's, and by type.
#[rustfmt::skip]
const MULTIPLY_ADDS: [[[isa::Op; 2]; 2]; 4] = [
    [[isa::VFMADD213SS, isa::VFMADD213SD], [isa::VFMADD231SS, isa::VFMADD231SD]],
    [[isa::VFMSUB213SS, isa::VFMSUB213SD], [isa::VFMSUB231SS, isa::VFMSUB231SD]],
    [[isa::VFNMADD213SS, isa::VFNMADD213SD], [isa::VFNMADD231SS, isa::VFNMADD231SD]],
    [[isa::VFNMSUB213SS, isa::VFNMSUB213SD], [isa::VFNMSUB231SS, isa::VFNMSUB231SD]],
];

/// A shuffle that takes lane 0 from an operation, and the other lanes from a vector that this
/// instruction can keep, is the instruction alone.
pub fn merged(b: &mut Builder, e: Expr, mask: &[Lane]) -> Option<Value> {
    let &[first, kept] = e.operands else { return None };
    let is_kept =
        |(i, lane): (usize, &Lane)| lane.is_free() || *lane == Lane::of(usize::from(i > 0), i);
    if !e.ty.is_float()
        || e.ty.total_bits() != 128
        || b.ty(kept) != e.ty
        || !mask.iter().enumerate().all(is_kept)
    {
        return None;
    }
    let result = match b.view(first) {
        (Op::FromScalar, &[scalar]) => scalar,
        _ if b.ty(first) == e.ty => first,
        _ => return None,
    };
    // In another block the operation may be outside a loop, where it is better left.
    let is_near = b.node(result).block == b.block();
    if !is_near || !b.has_one_use(first) || !b.has_one_use(result) || !b.may_recompute(result) {
        return None;
    }
    let is_own = |x| x == kept || b.view(x) == (Op::Extract(0), &[kept][..]);
    let pick = |single, double| if e.ty.bits() == 32 { single } else { double };
    let is_scalar = !b.ty(result).is_vector();
    let (op, other) = match b.view(result) {
        (Op::Fma, &[x, y, z]) => return multiply_add(b, kept, [x, y, z]),
        (op @ (Op::FAdd | Op::FSub | Op::FMul | Op::FDiv), &[x, y]) => {
            let instruction = match op {
                Op::FAdd => pick(isa::VADDSS, isa::VADDSD),
                Op::FSub => pick(isa::VSUBSS, isa::VSUBSD),
                Op::FMul => pick(isa::VMULSS, isa::VMULSD),
                _ => pick(isa::VDIVSS, isa::VDIVSD),
            };
            if is_own(x) {
                (instruction, y)
            } else {
                (is_own(y) && op.swapped().is_some()).then_some((instruction, x))?
            }
        }
        (Op::Sqrt, &[x]) => (pick(isa::VSQRTSS, isa::VSQRTSD), x),
        (Op::Round(mode), &[x]) => {
            let round =
                instruction(pick(isa::VROUNDSS, isa::VROUNDSD), Some(rounding_control(mode)?));
            return Some(b.make(Op::Machine(round), e.ty, &[kept, x]));
        }
        (Op::FloatExtend | Op::FloatTrunc, &[x]) if is_scalar => {
            (pick(isa::VCVTSD2SS, isa::VCVTSS2SD), x)
        }
        (Op::IntToFloat(Sign::Signed), &[x]) if is_scalar => {
            (pick(isa::VCVTSI2SS, isa::VCVTSI2SD), x)
        }
        _ => return None,
    };
    Some(b.machine(op, e.ty, &[kept, other]))
}

fn multiply_add(b: &mut Builder, kept: Value, operands: [Value; 3]) -> Option<Value> {
    let unsigned = |value| match b.view(value) {
        (Op::FNeg, &[positive]) => (positive, true),
        _ => (value, false),
    };
    let [(x, x_negated), (y, y_negated), (z, z_negated)] = operands.map(unsigned);
    let is_own = |x| x == kept || b.view(x) == (Op::Extract(0), &[kept][..]);
    let (form, others) = match [x, y, z].map(is_own) {
        [true, _, _] => (0, [y, z]),
        [_, true, _] => (0, [x, z]),
        [_, _, true] => (1, [x, y]),
        _ => return None,
    };
    let negations = 2 * usize::from(x_negated != y_negated) + usize::from(z_negated);
    let op = MULTIPLY_ADDS[negations][form][usize::from(b.ty(kept).element() == Type::F64)];
    Some(b.machine(op, b.ty(kept), &[kept, others[0], others[1]]))
}
