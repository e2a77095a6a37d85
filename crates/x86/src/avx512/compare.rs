//! Compares into mask registers.

use faro_dag::{Builder, Expr, IntCond, Op, Sign, Type, Value, Values};
use faro_isa as isa;

use super::masks::{self, FROM_SIGNS, TO_LANES};
use super::{by_lane, is_zmm};
use crate::nodes::MachineNodes;
use crate::vector::native::{float_predicate, strict_predicate};
use crate::vector::{padded, uncast};

pub const SIGNED: [isa::Op; 4] = [isa::VPCMPB, isa::VPCMPW, isa::VPCMPD, isa::VPCMPQ];
pub const UNSIGNED: [isa::Op; 4] = [isa::VPCMPUB, isa::VPCMPUW, isa::VPCMPUD, isa::VPCMPUQ];
pub const ANY_BIT: [isa::Op; 4] = [isa::VPTESTMB, isa::VPTESTMW, isa::VPTESTMD, isa::VPTESTMQ];
pub const NO_BIT: [isa::Op; 4] = [isa::VPTESTNMB, isa::VPTESTNMW, isa::VPTESTNMD, isa::VPTESTNMQ];

/// The immediates of `vpcmp*`.
pub const EQUAL: u8 = 0;
pub const LESS: u8 = 1;
const LESS_OR_EQUAL: u8 = 2;
/// The bit that inverts an immediate of `vpcmp*` or `vcmp*`.
pub const NOT: u8 = 4;
pub const GREATER: u8 = NOT | LESS_OR_EQUAL;

pub fn expand(b: &mut Builder, e: Expr) -> Option<Value> {
    let ty = b.ty(e.operands[0]);
    if ty.is_float() && ty.bits() == 16 {
        return None;
    }
    // No instruction gives a zmm register of truths.
    if b.is_legal_type(e.ty) && is_zmm(e.ty) {
        let holds = in_register(b, e, e.operands[0], e.operands[1]);
        return Some(b.machine(by_lane(e.ty, TO_LANES), e.ty, &[holds]));
    }
    if !masks::is_mask(e.ty) {
        return None;
    }
    let step = b.vectors.most_lanes(ty);
    let piece = |start: usize| {
        let count = step.min(ty.lanes() - start);
        let [x, y] = [e.operands[0], e.operands[1]].map(|side| {
            let own = b.subvector(side, start, count);
            padded(b, own)
        });
        let holds = in_register(b, e, x, y);
        let word = masks::from_register(b, holds, b.ty(x).lanes());
        masks::of_word(b, word, Type::I1.by(count))
    };
    let pieces: Values = (0..ty.lanes()).step_by(step).map(piece).collect();
    Some(b.concatenate(&pieces))
}

fn in_register(b: &mut Builder, e: Expr, x: Value, y: Value) -> Value {
    let ty = b.ty(x);
    // Only the second source can be memory.
    let is_loaded = |side| b.op(uncast(b, side)) == Op::Load;
    let (op, x, y) = match e.op.swapped() {
        Some(swapped) if is_loaded(x) && !is_loaded(y) && !b.is_constant(y) => (swapped, y, x),
        _ => (e.op, x, y),
    };
    let (op, predicate) = match op {
        Op::FCompare(cond) => {
            let op = if ty.bits() == 32 { isa::VCMPPS } else { isa::VCMPPD };
            let is_strict = b.function.is_strict;
            (op, if is_strict { strict_predicate(cond, e.flags) } else { float_predicate(cond) })
        }
        Op::Compare(cond @ (IntCond::Eq | IntCond::Ne)) if b.is_zero(y) => {
            let sources = match b.view(uncast(b, x)) {
                (Op::And, &[first, second]) => [first, second].map(|side| b.bitcast(side, ty)),
                _ => [x, x],
            };
            let op = by_lane(ty, if cond == IntCond::Eq { NO_BIT } else { ANY_BIT });
            return b.machine(op, Type::PREDICATE, &sources);
        }
        Op::Compare(IntCond::Lt(Sign::Signed)) if b.is_zero(y) => {
            return b.machine(by_lane(ty, FROM_SIGNS), Type::PREDICATE, &[x]);
        }
        Op::Compare(cond) => {
            let row = if cond.sign() == Some(Sign::Unsigned) { UNSIGNED } else { SIGNED };
            (by_lane(ty, row), integer_predicate(cond))
        }
        _ => unreachable!("it is a compare"),
    };
    b.machine_with(op, Type::PREDICATE, &[x, y], predicate)
}

fn integer_predicate(cond: IntCond) -> u8 {
    match cond {
        IntCond::Eq => EQUAL,
        IntCond::Ne => NOT | EQUAL,
        IntCond::Lt(_) => LESS,
        IntCond::Ge(_) => NOT | LESS,
        IntCond::Le(_) => LESS_OR_EQUAL,
        IntCond::Gt(_) => GREATER,
    }
}
