//! Getting operands as registers, memory or immediates, and emitting instructions from them.

use faro_dag::{Flags, Kind, Op, Type, Value};
use faro_isa::{self as isa, Reg, RegClass, Width};
use faro_machine::ssa::{Constrained, Draft, Inst, VReg};
use faro_machine::{InstId, Opcode};

use crate::{Address, Destination, Operand, Selector, full_width};

/// An operand with all that it refers to.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Arg {
    Operand(Operand),
    Mem(Address, u8),
    Imm(i64),
    Symbol(Address),
}

impl Arg {
    pub fn reg(reg: VReg, width: Width) -> Arg {
        Arg::Operand(Operand::read(reg, width))
    }

    pub fn mem(address: Address, width: Width) -> Arg {
        Arg::Mem(address, width.bytes() as u8)
    }
}

#[inline]
pub(crate) fn draft(opcode: Opcode, first: Option<Operand>, args: &[Arg]) -> Draft {
    let mut inst = Draft::new(opcode, first.as_slice());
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

impl Selector<'_> {
    pub(crate) fn arg(&mut self, value: Value, width: Width) -> Arg {
        Arg::reg(self.reg(value), width)
    }

    /// The address to read in place of `value`, if its load may become a memory operand of the
    /// instruction being selected. This only looks; [`Selector::memory`] commits.
    ///
    /// Folding moves the load down to its user, so three things must hold, for the load and for
    /// each truncation or cast on the way to it:
    ///
    /// - It has one use, and no later instruction has requested its register. Otherwise memory would
    ///   be read twice.
    /// - It is at least `bytes` wide. Otherwise the operand could reach into an unmapped page.
    /// - The load is in this block and this memory epoch, so no store or call lies in between.
    pub(crate) fn foldable_load(&self, value: Value, bytes: u32) -> Option<Value> {
        let dag = self.dag;
        let admits =
            |view: Value| self.regs[view.index()].is_none() && dag.ty(view).bytes() >= bytes;
        let load = dag.lone_load(&self.sweep, value, admits)?;
        (load.0 >= self.epoch && dag.node(load).block == self.block).then(|| dag.operands(load)[0])
    }

    pub(crate) fn is_foldable(&self, value: Value) -> bool {
        self.foldable_load(value, self.dag.ty(value).bytes()).is_some()
    }

    /// The value as a memory operand: a folded load, or a vector constant that `spill` will not see.
    pub(crate) fn memory(&mut self, value: Value, bytes: u32) -> Option<Arg> {
        let address = match self.foldable_load(value, bytes) {
            Some(address) => self.address(address),
            None if self.dag.optimizes() => return None,
            None => self.pooled(value, bytes)?,
        };
        Some(Arg::Mem(address, bytes as u8))
    }

    pub(crate) fn arg_or_load(&mut self, value: Value, width: Width) -> Arg {
        self.memory(value, width.bytes()).unwrap_or_else(|| self.arg(value, width))
    }

    /// An integer constant that fits a sign-extended 32-bit immediate.
    pub(crate) fn immediate(&self, value: Value) -> Option<i64> {
        let ty = self.dag.ty(value);
        let number = if ty == Type::I1 {
            self.dag.bits_of(value)? as i64
        } else {
            self.dag.signed_of(value)?
        };
        (ty.is_word() && i32::try_from(number).is_ok()).then_some(number)
    }

    pub(crate) fn arg_or_immediate(&mut self, value: Value, width: Width) -> Arg {
        self.immediate(value).map_or_else(|| self.arg(value, width), Arg::Imm)
    }

    /// An immediate, a folded load or a register.
    pub(crate) fn any_arg(&mut self, value: Value, width: Width) -> Arg {
        self.immediate(value).map_or_else(|| self.arg_or_load(value, width), Arg::Imm)
    }

    #[inline]
    pub(crate) fn push(&mut self, mut draft: Draft) -> &mut Inst {
        for operand in draft.operands_mut() {
            if let Operand::Tied { source, .. } = operand {
                *source = self.unshared(*source);
            }
        }
        (draft.location, draft.debug_tag) = (self.location, self.node.0);
        let inst = self.function.encode(&draft);
        self.function.code.insts.push_mut(inst)
    }

    pub(crate) fn last(&mut self) -> &mut Inst {
        self.function.code.insts.last_mut().expect("an instruction was just emitted")
    }

    /// Says that the flags, as this node's instructions have left them so far, are going to be read.
    pub(crate) fn keep_flags(&mut self) {
        let own = &mut self.function.code.insts.as_mut_slice()[self.sequence..];
        if let Some(writer) = own.iter_mut().rfind(|inst| inst.writes_flags()) {
            writer.sets_live_flags = true;
        }
    }

    #[inline]
    fn assemble(&mut self, opcode: Opcode, first: Option<Operand>, args: &[Arg]) -> &mut Inst {
        self.push(draft(opcode, first, args))
    }

    pub(crate) fn emit_pseudo(&mut self, opcode: Opcode, args: &[Arg]) -> &mut Inst {
        self.assemble(opcode, None, args)
    }

    pub(crate) fn emit(&mut self, op: isa::Op, args: &[Arg]) -> &mut Inst {
        self.assemble(Opcode::Native(op), None, args)
    }

    /// An instruction that writes a new register.
    pub(crate) fn define(
        &mut self,
        op: isa::Op,
        class: RegClass,
        width: Width,
        args: &[Arg],
    ) -> VReg {
        let result = self.function.new_reg(class);
        self.assemble(Opcode::Native(op), Some(Operand::def(result, width)), args);
        result
    }

    pub(crate) fn define_gpr(&mut self, op: isa::Op, width: Width, args: &[Arg]) -> VReg {
        self.define(op, RegClass::Gpr, width, args)
    }

    /// An instruction that overwrites its first source.
    pub(crate) fn tied(&mut self, op: isa::Op, width: Width, source: VReg, args: &[Arg]) -> VReg {
        self.tied_pseudo(Opcode::Native(op), width, source, args)
    }

    pub(crate) fn tied_pseudo(
        &mut self,
        opcode: Opcode,
        width: Width,
        source: VReg,
        args: &[Arg],
    ) -> VReg {
        let result = self.function.new_reg(source.class());
        self.assemble(opcode, Some(Operand::Tied { result, source, width }), args);
        result
    }

    /// `op r, r`, where the result does not depend on `r`.
    pub(crate) fn idiom(&mut self, op: isa::Op, class: RegClass, width: Width) -> VReg {
        let result = self.function.new_reg(class);
        self.push(Draft::new(Opcode::Idiom(op), &[Operand::def(result, width)]));
        result
    }

    /// The value, in a register that is to be fixed. `coalesce` decides whether the copy stays.
    pub(crate) fn copied_to_fixed(&mut self, value: Value) -> VReg {
        if self.is_constant(value) {
            return self.fresh_constant(value);
        }
        let reg = self.reg(value);
        self.isolate(Opcode::CopyToFixed, reg, self.dag.ty(value))
    }

    /// The value that an instruction has left in a fixed register.
    pub(crate) fn copied_from_fixed(&mut self, reg: VReg, ty: Type) -> VReg {
        self.isolate(Opcode::CopyFromFixed, reg, ty)
    }

    pub(crate) fn isolate(&mut self, opcode: Opcode, from: VReg, ty: Type) -> VReg {
        if !self.dag.optimizes() {
            return from;
        }
        let (to, width) = (self.function.new_reg(from.class()), full_width(ty));
        self.push(Draft::new(opcode, &[Operand::def(to, width), Operand::read(from, width)]));
        to
    }

    /// Gives the last instruction its implicit operands.
    pub(crate) fn with_implicit(&mut self, implicit: &[Constrained]) -> &mut Inst {
        self.function.add_implicit(InstId::from(self.function.code.insts.len() - 1), implicit);
        self.last()
    }

    /// Requires the last instruction's last explicit register to be this one.
    pub(crate) fn fix_last_operand(&mut self, reg: Reg) {
        self.function.fix_last_explicit(InstId::from(self.function.code.insts.len() - 1), reg);
    }

    /// The two operands of a commutative instruction: first the one to overwrite, then the one that
    /// may be an immediate or memory.
    pub(crate) fn commuted(&mut self, x: Value, y: Value) -> (Value, Value) {
        let swaps = self.immediate(y).is_none()
            && !self.is_foldable(y)
            && (self.is_foldable(x) || self.tie_merit(y) > self.tie_merit(x));
        let (first, second) = if swaps { (y, x) } else { (x, y) };
        self.bind(first, self.destination);
        (first, second)
    }

    /// Notes where the value is bound for, so that its rule can compute it there.
    pub(crate) fn bind(&mut self, value: Value, destination: Option<Destination>) {
        let holder = self.holder(value);
        self.destinations[holder.index()] = destination;
    }

    /// How good the value is as the operand that the current node overwrites.
    pub(crate) fn tie_merit(&self, value: Value) -> TieMerit {
        const MAX_DEPTH: u32 = 3;
        if self.is_constant(value) {
            if self.is_long_and_shared(value) { TieMerit::LongConstant } else { TieMerit::Constant }
        } else if !self.dies(value) {
            TieMerit::NeedsCopy
        } else {
            self.destination.map_or(TieMerit::Anywhere, |to| self.origin(value, to, MAX_DEPTH))
        }
    }

    /// Whether it is a number that takes ten bytes to make, and that something else needs too.
    pub(crate) fn is_long_and_shared(&self, value: Value) -> bool {
        self.sweep.uses(value) > 1
            && self.dag.ty(value) == Type::I64
            && self.dag.bits_of(value).is_some_and(|bits| bits >> 32 != 0)
            && self.immediate(value).is_none()
    }

    /// Where a value that dies here is going to be computed, as seen from the `destination`.
    fn origin(&self, value: Value, destination: Destination, depth: u32) -> TieMerit {
        let value = self.holder(value);
        let in_fixed = |reg| match destination {
            Destination::Fixed(wanted) if wanted == reg => TieMerit::InDestination,
            Destination::Fixed(_) => TieMerit::Elsewhere,
            Destination::Parameter(_) => TieMerit::Anywhere,
        };
        match self.dag.view(value) {
            (Op::Parameter, _)
                if self.parameters[value.index()].map(Destination::Parameter)
                    == Some(destination) =>
            {
                TieMerit::InDestination
            }
            (Op::Argument(register), _) => in_fixed(register),
            (Op::Result(0), &[effect]) if matches!(self.dag.op(effect), Op::Call(_)) => {
                in_fixed(Reg::RAX)
            }
            (op, operands) if op.kind() == Kind::Pure && depth > 0 => {
                let (overwrites, sources) = match (op, operands) {
                    (Op::And, &[x, y]) => (!self.has_three_operand_and(x, y), operands),
                    (Op::Or, _) => (!self.dag.flags(value).contains(Flags::DISJOINT), operands),
                    (Op::Xor | Op::Trunc, _) => (true, operands),
                    (Op::Select, [_, sides @ ..]) => {
                        (sides.iter().all(|&side| !self.is_constant(side)), sides)
                    }
                    (Op::Shl, &[_, count]) => (self.dag.bits_of(count) > Some(3), operands),
                    (Op::Shr(_), &[_, count]) => (self.is_constant(count), operands),
                    (Op::Mul, &[_, factor]) => (!self.is_constant(factor), operands),
                    (Op::Sub, &[minuend, _]) if !self.is_constant(minuend) => {
                        (true, &operands[..1])
                    }
                    _ => (false, &operands[..operands.len().min(3)]),
                };
                let needs_register = |source| {
                    !(self.is_constant(source) || (overwrites && self.is_foldable(source)))
                };
                let variables = sources.iter().filter(|&&source| needs_register(source));
                // One that lives on is copied, and the copy may be anywhere.
                let origin = |&source: &Value| match self.origin(source, destination, depth - 1) {
                    TieMerit::Elsewhere if self.is_wanted(source) => TieMerit::Anywhere,
                    merit => merit,
                };
                match variables.map(origin).max() {
                    Some(TieMerit::InDestination) => TieMerit::InDestination,
                    Some(TieMerit::Elsewhere) if overwrites && self.dag.ty(value).is_word() => {
                        TieMerit::Elsewhere
                    }
                    _ => TieMerit::Anywhere,
                }
            }
            _ => TieMerit::Anywhere,
        }
    }
}

/// What it takes to overwrite an operand and have the result where it is wanted, worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum TieMerit {
    /// It would be made a second time, in ten bytes.
    LongConstant,
    /// It lives on.
    NeedsCopy,
    Constant,
    /// It dies, but comes from another fixed register than the one that the result is for.
    Elsewhere,
    /// It dies, and can be computed in any register.
    Anywhere,
    /// It dies, and comes from the register that the result is for.
    InDestination,
}
