//! Loads and stores, and the operations that x86 does in memory.

use faro_dag::{Expr, Flags, Machine, Op, Sign, Type, Value};
use faro_isa::{self as isa, RegClass, Width};
use faro_machine::Condition;
use faro_machine::ssa::{Inst, VReg};
use faro_x86::op_of;

use crate::mask::moved_bytes;
use crate::operand::Arg;
use crate::{Address, Selector, class_of, integer, machine, width_of};

/// The instruction that loads and stores a vector register's low `bytes` bytes.
fn vector_move(ty: Type, bytes: u32) -> isa::Op {
    match (bytes, ty.is_float()) {
        (4, true) => isa::VMOVSS,
        (4, false) => isa::VMOVD,
        (8, true) => isa::VMOVSD,
        (8, false) => isa::VMOVQ,
        (_, true) => isa::VMOVUPS,
        (_, false) => isa::VMOVDQU,
    }
}

/// The store that bypasses the caches, if the type has one.
fn streaming_move(ty: Type) -> Option<isa::Op> {
    match ty.bytes() {
        4 | 8 if ty.is_word() => Some(isa::MOVNTI),
        16.. if ty.is_float() => Some(isa::VMOVNTPS),
        16.. => Some(isa::VMOVNTDQ),
        _ => None,
    }
}

impl Selector<'_> {
    pub(crate) fn load(&mut self, ty: Type, address: Value) -> VReg {
        self.function.info.has_ordered_accesses |= self.dag.op(self.node) != Op::Load;
        let source = Arg::Mem(self.address(address), ty.bytes() as u8);
        match (class_of(ty), ty.bytes()) {
            (RegClass::Gpr, _) if self.sign_extended.contains(&self.node) => {
                self.extend_sign_fully(ty, source)
            }
            // A narrow `mov` would wait for the register's old value.
            (RegClass::Gpr, 1 | 2) => self.define_gpr(isa::MOVZX, Width::B32, &[source]),
            (RegClass::Gpr, _) => self.define_gpr(isa::MOV, width_of(ty), &[source]),
            (_, 2) => {
                let zero = Arg::reg(self.zero_vector(Type::I16), Width::B64);
                self.define(
                    isa::VPINSRW,
                    RegClass::Vector,
                    Width::B64,
                    &[zero, source, Arg::Imm(0)],
                )
            }
            (_, bytes) => {
                self.define(vector_move(ty, bytes), RegClass::Vector, width_of(ty), &[source])
            }
        }
    }

    pub(crate) fn extend_sign_fully(&mut self, ty: Type, source: Arg) -> VReg {
        let op = if ty == Type::I32 { isa::MOVSXD } else { isa::MOVSX };
        self.define_gpr(op, Width::B64, &[source])
    }

    /// The low `ty.bytes()` bytes at an address, in the low bytes of a vector register.
    pub(crate) fn load_lane(&mut self, ty: Type, vector: Type, address: Value) -> VReg {
        let source = Arg::Mem(self.address(address), ty.bytes() as u8);
        self.define(vector_move(vector, ty.bytes()), RegClass::Vector, Width::B64, &[source])
    }

    pub(crate) fn store(&mut self, e: Expr, address: Value, mut stored: Value) {
        self.function.info.has_ordered_accesses |= e.op != Op::Store;
        if e.op == Op::Store && self.update_in_place(address, stored) {
            return;
        }
        while let (Op::Bitcast, &[x]) = self.inner(stored) {
            stored = x;
        }
        let ty = self.dag.ty(stored);
        let (address, width) =
            (self.address(address), Width::from_bytes(ty.bytes()).expect("a legal type"));
        let to = Arg::mem(address, width);
        if e.flags.contains(Flags::NONTEMPORAL)
            && let Some(op) = streaming_move(ty)
        {
            let from = self.arg(stored, width);
            self.emit(op, &[to, from]);
            return;
        }
        let number = self
            .dag
            .signed_of(stored)
            .filter(|&number| !ty.is_vector() && i32::try_from(number).is_ok());
        match (number, self.inner(stored)) {
            (Some(number), _) => self.emit(isa::MOV, &[to, Arg::Imm(number)]),
            (_, (Op::ByteSwap, &[x])) if ty.is_word() => {
                let from = self.arg(x, width);
                self.emit(isa::MOVBE, &[to, from])
            }
            (_, (Op::Extend(Sign::Unsigned), &[x]))
                if ty == Type::I8 && self.is_one_condition(x) =>
            {
                let Condition::Simple(cond) = self.flags(x) else {
                    unreachable!("it needs no parity flag")
                };
                self.emit(cond.set(), &[to])
            }
            (_, (Op::Machine(machine), &[x]))
                if ty.is_word() && moved_bytes(op_of(machine)) == Some(ty.bytes()) =>
            {
                let from = self.arg(x, Width::B64);
                self.emit(op_of(machine), &[to, from])
            }
            (_, (Op::Extract(lane), &[x])) => self.store_lane(address, x, lane),
            (_, (Op::Machine(machine), &[x])) if self.can_store_itself(stored, machine, x) => {
                let from = self.arg(x, Width::B256);
                self.emit(
                    op_of(machine),
                    &[to, from, Arg::Imm(machine.immediate.unwrap_or(0).into())],
                )
            }
            _ if ty.is_word() => {
                let from = self.arg(stored, width);
                self.emit(isa::MOV, &[to, from])
            }
            _ if width == Width::B16 => self.store_lane(address, stored, 0),
            _ => {
                let from = self.arg(stored, width_of(ty));
                self.emit(vector_move(ty, ty.bytes()), &[to, from])
            }
        };
    }

    /// Whether `value`, an instruction on `x`, can write to memory in place of a register. A conversion
    /// rounds and raises flags, so it moves only within its epoch, and stays put if it is an effect.
    fn can_store_itself(&self, value: Value, machine: Machine, x: Value) -> bool {
        let is_movable = match op_of(machine) {
            isa::VEXTRACTI128 | isa::VEXTRACTF128 => true,
            isa::VCVTPS2PH => {
                self.dag.node(value).block == self.block
                    && !self.dag.kind(value).is_root()
                    && value.0 >= self.epoch
            }
            _ => false,
        };
        is_movable && machine.decorations.is_empty() && self.dag.ty(x).bytes() == 32
    }

    fn store_lane(&mut self, address: Address, vector: Value, lane: u32) -> &mut Inst {
        let element = self.dag.ty(vector).element();
        let to = Arg::Mem(address, element.bytes() as u8);
        let from = self.arg(vector, if lane == 0 { Width::B64 } else { Width::B128 });
        match (element.bytes(), lane) {
            (4 | 8, 0) => self.emit(vector_move(element, element.bytes()), &[to, from]),
            (8, _) => self.emit(isa::VMOVHPS, &[to, from]),
            _ => {
                let op = if element == Type::F32 {
                    isa::VEXTRACTPS
                } else {
                    machine::lane_extraction(element)
                };
                self.emit(op, &[to, from, Arg::Imm(lane.into())])
            }
        }
    }

    /// `store(p, load(p) op y)` as one instruction.
    fn update_in_place(&mut self, address: Value, stored: Value) -> bool {
        let ty = self.dag.ty(stored);
        let (true, (op, &[x, y])) = (ty.is_word(), self.inner(stored)) else { return false };
        let is_old = |value| self.foldable_load(value, ty.bytes()) == Some(address);
        let (instruction, other) = match op {
            Op::Sub if self.dag.is_zero(x) && is_old(y) => (isa::NEG, None),
            Op::Xor if self.dag.is_all_ones(y) && is_old(x) => (isa::NOT, None),
            Op::Shl | Op::Shr(_) if self.immediate(y).is_none() => return false,
            _ => match integer::two_operand(op) {
                Some(instruction) if is_old(x) => (instruction, Some(y)),
                Some(instruction) if is_old(y) && instruction.commutes() => (instruction, Some(x)),
                _ => return false,
            },
        };
        if self.partner(op, x, y).is_some() {
            return false;
        }
        let to = Arg::mem(self.address(address), width_of(ty));
        match other.map(|other| self.arg_or_immediate(other, width_of(ty))) {
            Some(other) => self.emit(instruction, &[to, other]),
            None => self.emit(instruction, &[to]),
        };
        true
    }
}
