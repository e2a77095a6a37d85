//! DAG nodes that stand for x86 instructions.

use faro_dag::{Builder, Dag, EnvironmentUse, Machine, Op, Type, Value};
use faro_isa::{self as isa, Cond, Decorations, RegClass, Shape, Width};
use smallvec::SmallVec;

pub fn instruction(op: isa::Op, immediate: Option<u8>) -> Machine {
    let environment = match (op.is_float_math(), op.accesses_mxcsr()) {
        (true, _) => EnvironmentUse::Computes,
        (_, true) => EnvironmentUse::Controls,
        _ => EnvironmentUse::None,
    };
    Machine { code: op.to_u16(), immediate, environment, decorations: Decorations::NONE }
}

pub fn op_of(machine: Machine) -> isa::Op {
    isa::Op::from_u16(machine.code)
}

#[inline]
pub fn class_of(ty: Type) -> RegClass {
    match ty {
        _ if ty.is_word() => RegClass::Gpr,
        Type::PREDICATE => RegClass::Mask,
        _ => RegClass::Vector,
    }
}

/// The operands of an instruction that gives a vector, and does not overwrite a source.
pub fn shapes_of(
    dag: &Dag,
    ty: Type,
    sources: &[Value],
    immediate: Option<u8>,
) -> SmallVec<[Shape; 5]> {
    let types = [ty].into_iter().chain(sources.iter().map(|&source| dag.ty(source)));
    let shape = |ty: Type| {
        Shape::register(class_of(ty), Width::from_bytes(ty.bytes().max(4)).expect("a legal type"))
    };
    types.map(shape).chain(immediate.map(|_| Shape::Imm)).collect()
}

/// Sources are registers in Intel order. If the instruction has no form with a separate
/// destination, the first source is also the destination.
pub trait MachineNodes {
    fn machine(&mut self, op: isa::Op, ty: Type, sources: &[Value]) -> Value;
    fn machine_with(&mut self, op: isa::Op, ty: Type, sources: &[Value], immediate: u8) -> Value;
    fn decorated(
        &mut self,
        machine: Machine,
        more: Decorations,
        ty: Type,
        sources: &[Value],
    ) -> Value;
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

    fn decorated(
        &mut self,
        machine: Machine,
        more: Decorations,
        ty: Type,
        sources: &[Value],
    ) -> Value {
        let decorations = machine.decorations | more;
        self.make(Op::Machine(Machine { decorations, ..machine }), ty, sources)
    }

    fn machine_test(&mut self, op: isa::Op, cond: Cond, sources: &[Value]) -> Value {
        self.make(Op::MachineTest(instruction(op, None), cond as u8), Type::I1, sources)
    }

    fn machine_effect(&mut self, op: isa::Op, ty: Type, sources: &[Value]) -> Value {
        self.make(Op::MachineEffect(instruction(op, None)), ty, sources)
    }
}
