//! DAG nodes that stand for x86 instructions.

use faro_dag::{Builder, EnvironmentUse, Machine, Op, Type, Value};
use faro_isa::{self as isa, Cond};

pub fn instruction(op: isa::Op, immediate: Option<u8>) -> Machine {
    let environment = match (op.is_float_math(), op.accesses_mxcsr()) {
        (true, _) => EnvironmentUse::Computes,
        (_, true) => EnvironmentUse::Controls,
        _ => EnvironmentUse::None,
    };
    Machine { code: op.to_u16(), immediate, environment }
}

pub fn op_of(machine: Machine) -> isa::Op {
    isa::Op::from_u16(machine.code)
}

/// Sources are registers in Intel order. If the instruction has no form with a separate
/// destination, the first source is also the destination.
pub trait MachineNodes {
    fn machine(&mut self, op: isa::Op, ty: Type, sources: &[Value]) -> Value;
    fn machine_with(&mut self, op: isa::Op, ty: Type, sources: &[Value], immediate: u8) -> Value;
    /// An `i1` from the flags.
    fn machine_test(&mut self, op: isa::Op, cond: Cond, sources: &[Value]) -> Value;
    /// `ty` may be `VOID`. If the instruction takes only memory as its first operand, the first
    /// source is the address.
    fn machine_effect(&mut self, op: isa::Op, ty: Type, sources: &[Value]) -> Value;
}

impl MachineNodes for Builder<'_> {
    fn machine(&mut self, op: isa::Op, ty: Type, sources: &[Value]) -> Value {
        self.make(Op::Machine(instruction(op, None)), ty, sources)
    }

    fn machine_with(&mut self, op: isa::Op, ty: Type, sources: &[Value], immediate: u8) -> Value {
        self.make(Op::Machine(instruction(op, Some(immediate))), ty, sources)
    }

    fn machine_test(&mut self, op: isa::Op, cond: Cond, sources: &[Value]) -> Value {
        self.make(Op::MachineTest(instruction(op, None), cond as u8), Type::I1, sources)
    }

    fn machine_effect(&mut self, op: isa::Op, ty: Type, sources: &[Value]) -> Value {
        self.make(Op::MachineEffect(instruction(op, None)), ty, sources)
    }
}
