//! Getting operands as registers, memory or immediates, and emitting instructions from them.

use super::*;
use crate::mir::{Address, Implicit, Role};
use faro_isa as isa;

/// An operand with all that it refers to.
#[derive(Clone, Copy, Debug)]
pub(super) enum Arg {
    Operand(Operand),
    Mem(Address, u8),
    Imm(i64),
    Symbol(Address),
}

impl Arg {
    pub fn reg(reg: Reg, width: Width) -> Arg {
        Arg::Operand(Operand::read(reg, width))
    }

    pub fn mem(address: Address, width: Width) -> Arg {
        Arg::Mem(address, width.bytes() as u8)
    }
}

impl Implicit {
    pub(super) fn use_in(reg: Reg, width: Width, fixed: Reg) -> Implicit {
        Implicit { reg, width, role: Role::Use, fixed }
    }

    pub(super) fn def_in(reg: Reg, width: Width, fixed: Reg) -> Implicit {
        Implicit { reg, width, role: Role::Def, fixed }
    }
}

impl Selector<'_> {
    pub(super) fn arg(&mut self, value: Value, width: Width) -> Arg {
        Arg::reg(self.reg(value), width)
    }

    /// The address of the load that gives the value's low `bytes` bytes, if it can fold here.
    ///
    /// Every fold goes through this, so no instruction reads more than the source did.
    pub(super) fn foldable(&self, mut value: Value, bytes: u32) -> Option<Value> {
        const MAX_VIEWS: usize = 4;
        for _ in 0..=MAX_VIEWS {
            if self.sweep.uses(value) != 1
                || self.regs[value.index()] != Reg::NONE
                || self.dag.ty(value).bytes() < bytes
            {
                return None;
            }
            match self.dag.view(value) {
                (Op::Load, &[address]) => {
                    return (value.0 >= self.epoch && self.dag.node(value).block == self.block)
                        .then_some(address);
                }
                (Op::Trunc, &[x])
                    if self.dag.ty(value).is_word() && self.dag.ty(value) != Type::I1 =>
                {
                    value = x
                }
                (Op::Bitcast | Op::Resize | Op::FromScalar | Op::Extract(0), &[x]) => value = x,
                _ => return None,
            }
        }
        None
    }

    pub(super) fn is_foldable(&self, value: Value) -> bool {
        self.foldable(value, self.dag.ty(value).bytes()).is_some()
    }

    /// The value as a memory operand: a folded load, or for a vector register, a constant.
    pub(super) fn memory(&mut self, value: Value, bytes: u32) -> Option<Arg> {
        let address = match self.foldable(value, bytes) {
            Some(address) => self.address(address),
            None => self.pooled(value, bytes)?,
        };
        Some(Arg::Mem(address, bytes as u8))
    }

    pub(super) fn arg_or_load(&mut self, value: Value, width: Width) -> Arg {
        self.memory(value, width.bytes()).unwrap_or_else(|| self.arg(value, width))
    }

    /// An integer constant that fits a sign-extended 32-bit immediate.
    pub(super) fn immediate(&self, value: Value) -> Option<i64> {
        let ty = self.dag.ty(value);
        let number = if ty == Type::I1 {
            self.dag.bits_of(value)? as i64
        } else {
            self.dag.signed_of(value)?
        };
        (ty.is_word() && i32::try_from(number).is_ok()).then_some(number)
    }

    pub(super) fn arg_or_immediate(&mut self, value: Value, width: Width) -> Arg {
        self.immediate(value).map_or_else(|| self.arg(value, width), Arg::Imm)
    }

    /// An immediate, a folded load or a register.
    pub(super) fn any_arg(&mut self, value: Value, width: Width) -> Arg {
        self.immediate(value).map_or_else(|| self.arg_or_load(value, width), Arg::Imm)
    }

    #[inline]
    pub(super) fn push(&mut self, mut inst: Inst) -> &mut Inst {
        (inst.location, inst.origin) = (self.location, self.node);
        self.mir.insts.push(inst);
        self.last()
    }

    pub(super) fn last(&mut self) -> &mut Inst {
        self.mir.insts.last_mut().expect("an instruction was just emitted")
    }

    fn assemble(&mut self, opcode: Opcode, first: Option<Operand>, args: &[Arg]) -> &mut Inst {
        let inst = self.push(Inst::new(opcode, first.as_slice()));
        for &arg in args {
            let operand = match arg {
                Arg::Operand(operand) => operand,
                Arg::Mem(address, bytes) => {
                    inst.address = address;
                    Operand::Mem(bytes)
                }
                Arg::Symbol(address) => {
                    inst.address = address;
                    Operand::Symbol
                }
                Arg::Imm(number) => {
                    inst.immediate = number;
                    Operand::Imm
                }
            };
            inst.push(operand);
        }
        inst
    }

    pub(super) fn emit_pseudo(&mut self, opcode: Opcode, args: &[Arg]) -> &mut Inst {
        self.assemble(opcode, None, args)
    }

    pub(super) fn emit(&mut self, op: isa::Op, args: &[Arg]) -> &mut Inst {
        self.assemble(Opcode::Native(op), None, args)
    }

    /// An instruction that writes a new register.
    pub(super) fn define(&mut self, op: isa::Op, class: Class, width: Width, args: &[Arg]) -> Reg {
        let result = self.mir.new_reg(class);
        self.assemble(Opcode::Native(op), Some(Operand::def(result, width)), args);
        result
    }

    pub(super) fn define_gpr(&mut self, op: isa::Op, width: Width, args: &[Arg]) -> Reg {
        self.define(op, Class::Gpr, width, args)
    }

    /// An instruction that overwrites its first source.
    pub(super) fn tied(&mut self, op: isa::Op, width: Width, source: Reg, args: &[Arg]) -> Reg {
        self.tied_pseudo(Opcode::Native(op), width, source, args)
    }

    pub(super) fn tied_pseudo(
        &mut self,
        opcode: Opcode,
        width: Width,
        source: Reg,
        args: &[Arg],
    ) -> Reg {
        let result = self.mir.new_reg(source.class());
        self.assemble(opcode, Some(Operand::Tied { result, source, width }), args);
        result
    }

    /// `op r, r`, where the result does not depend on `r`.
    pub(super) fn idiom(&mut self, op: isa::Op, class: Class, width: Width) -> Reg {
        let result = self.mir.new_reg(class);
        self.push(Inst::new(Opcode::Idiom(op), &[Operand::def(result, width)]));
        result
    }

    /// The value, in a register that is to be fixed. `join_pins` decides whether the copy stays.
    pub(super) fn pinned(&mut self, value: Value) -> Reg {
        let reg = self.reg(value);
        if self.dag.is_constant(value) {
            reg
        } else {
            self.isolate(Opcode::Pin, reg, self.dag.ty(value))
        }
    }

    /// The value that an instruction has left in a fixed register.
    pub(super) fn unpinned(&mut self, reg: Reg, ty: Type) -> Reg {
        self.isolate(Opcode::Unpin, reg, ty)
    }

    fn isolate(&mut self, opcode: Opcode, from: Reg, ty: Type) -> Reg {
        if !self.dag.optimizes() {
            return from;
        }
        let (to, width) = (self.mir.new_reg(from.class()), width_of(ty).max(Width::B64));
        self.push(Inst::new(opcode, &[Operand::def(to, width), Operand::read(from, width)]));
        to
    }

    /// Gives the last instruction its hidden operands.
    pub(super) fn with_implicit(&mut self, hidden: &[Implicit]) -> &mut Inst {
        let start = self.mir.implicit.len() as u32;
        self.mir.implicit.extend_from_slice(hidden);
        self.last().set_implicit(start..start + hidden.len() as u32);
        self.last()
    }

    /// The two operands of a commutative instruction: first the one to overwrite, then the one that
    /// may be an immediate or memory.
    pub(super) fn commuted(&mut self, x: Value, y: Value) -> (Value, Value) {
        let swaps = self.immediate(y).is_none()
            && !self.is_foldable(y)
            && (self.is_foldable(x) || self.tie_merit(y) > self.tie_merit(x));
        let (first, second) = if swaps { (y, x) } else { (x, y) };
        self.bind(first, self.destination);
        (first, second)
    }

    /// Notes where the value is bound for, so that its rule can compute it there.
    pub(super) fn bind(&mut self, value: Value, destination: Reg) {
        let holder = self.holder(value);
        self.destinations[holder.index()] = destination;
    }

    /// How good the value is as the operand that the current node overwrites.
    pub(super) fn tie_merit(&self, value: Value) -> u8 {
        const MAX_DEPTH: u32 = 3;
        if self.dies(value) {
            1 + u8::from(self.comes_from_destination(value, MAX_DEPTH))
        } else {
            0
        }
    }

    fn comes_from_destination(&self, value: Value, depth: u32) -> bool {
        let value = self.holder(value);
        self.destination != Reg::NONE
            && match self.dag.view(value) {
                (Op::Parameter, _) => self.parameters[value.index()] == self.destination,
                (Op::Argument(register), _) => Reg::from(register) == self.destination,
                (Op::Result(0), _) => self.destination == Reg::RAX,
                (Op::Load, _) => false,
                (op, operands) => {
                    op.kind() == Kind::Pure
                        && depth > 0
                        && operands
                            .iter()
                            .take(3)
                            .any(|&operand| self.comes_from_destination(operand, depth - 1))
                }
            }
    }
}
