//! The x87 instructions that [`crate::scalar::x87`] strings together.

use super::*;
use crate::mir::Condition;
use faro_dag::{Expr, FloatCond, Machine};
use faro_isa as isa;

pub(super) fn is_x87(machine: Machine) -> bool {
    use isa::*;
    let op = crate::nodes::op_of(machine);
    matches!(op, FLD | FILD | FSTP | FISTP | FISTTP | FADDP | FSUBP | FMULP | FDIVP | FUCOMIP)
}

fn st(depth: u8) -> Arg {
    Arg::Operand(Operand::X87(depth))
}

impl Selector<'_> {
    pub(super) fn x87(&mut self, e: Expr, machine: Machine) -> Reg {
        let op = crate::nodes::op_of(machine);
        match (machine.immediate, e.operands) {
            (Some(bytes), &[address]) => {
                let place = Arg::Mem(self.address(address), bytes);
                self.emit(op, &[place]);
            }
            (Some(cond), _) => {
                self.emit(op, &[st(0), st(1)]);
                self.emit(isa::FSTP, &[st(0)]);
                let cond = FloatCond::from_bits_truncate(cond);
                let condition =
                    flags::float_condition(cond).unwrap_or(if cond == FloatCond::EQUAL {
                        Condition::EqualAndOrdered
                    } else {
                        Condition::UnequalOrUnordered
                    });
                return self.materialize(condition, None);
            }
            (None, _) => _ = self.emit(op, &[st(1), st(0)]),
        }
        Reg::NONE
    }
}
