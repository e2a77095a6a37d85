//! The x87 instructions that x86's DAG rules string together.

use faro_dag::{Expr, FloatCond, Machine};
use faro_isa as isa;
use faro_machine::Condition;
use faro_machine::ssa::VReg;
use faro_x86::op_of;

use crate::operand::Arg;
use crate::{Operand, Selector, flags};

pub(crate) fn is_x87(machine: Machine) -> bool {
    use isa::{FADDP, FDIVP, FILD, FISTP, FISTTP, FLD, FMULP, FSTP, FSUBP, FUCOMIP};
    let op = op_of(machine);
    matches!(op, FLD | FILD | FSTP | FISTP | FISTTP | FADDP | FSUBP | FMULP | FDIVP | FUCOMIP)
}

fn st(depth: u8) -> Arg {
    Arg::Operand(Operand::X87(depth))
}

impl Selector<'_> {
    pub(crate) fn x87(&mut self, e: Expr, machine: Machine) -> Option<VReg> {
        let op = op_of(machine);
        match (machine.immediate, e.operands) {
            (Some(bytes), &[constant]) if self.dag.ty(constant).is_float() => {
                match self.pooled(constant, bytes.into()) {
                    Some(address) => self.emit(op, &[Arg::Mem(address, bytes)]),
                    None => self.emit(isa::FLDZ, &[]),
                };
            }
            (Some(bytes), &[address]) => {
                let place = Arg::Mem(self.address(address), bytes);
                self.emit(op, &[place]);
            }
            (Some(cond), _) => {
                self.emit(op, &[st(0), st(1)]).sets_live_flags = true;
                self.emit(isa::FSTP, &[st(0)]);
                let cond = FloatCond::from_bits_truncate(cond);
                let condition =
                    flags::float_condition(cond).unwrap_or(if cond == FloatCond::EQUAL {
                        Condition::EqualAndOrdered
                    } else {
                        Condition::UnequalOrUnordered
                    });
                return Some(self.materialize(condition, None));
            }
            (None, _) => _ = self.emit(op, &[st(1), st(0)]),
        }
        None
    }
}
