//! Calls and returns, whose values the calling convention has already assigned to registers.

use faro_dag::{CallId, Convention, Expr, Op, Reach, SymbolId, TlsModel, Type, Value};
use faro_isa::{self as isa, Reg, RegClass, RegSet, Width};
use faro_machine::ssa::{Constrained, Draft, VReg};
use faro_machine::{Anchor, MAX_FRAME_BYTES, Opcode};
use faro_mc::Reloc;
use faro_x86::callee_saved;
use smallvec::SmallVec;

use crate::operand::Arg;
use crate::{Address, Destination, Operand, Selector, class_of, width_of};

type Implicit = SmallVec<[Constrained; 12]>;

/// Where the unwinder leaves the exception and its selector.
const CAUGHT: [Reg; 2] = [Reg::RAX, Reg::RDX];

impl Selector<'_> {
    /// The register of a `Result` or `Caught` node. A call's are known by their physical register,
    /// since a result and an exception may share one.
    pub(crate) fn result(&mut self, value: Value) -> VReg {
        let (op, effect) = (self.dag.op(value), self.dag.operands(value)[0]);
        let key = match (op, self.dag.op(effect)) {
            (Op::Caught(index), _) => CAUGHT[index as usize].index() as u32,
            (Op::Result(index), Op::Call(id)) => {
                self.dag.call(id).results[index as usize].0.index() as u32
            }
            (Op::Result(index), _) => index,
            _ => unreachable!("not a result"),
        };
        let reg = self.result_reg(effect, key, class_of(self.dag.ty(value)));
        if matches!(self.dag.op(effect), Op::Call(_)) {
            self.copied_from_fixed(reg, self.dag.ty(value))
        } else {
            reg
        }
    }

    /// The register that the users of an effect's result read, and that the effect must define.
    pub(crate) fn result_reg(&mut self, effect: Value, key: u32, class: RegClass) -> VReg {
        *self.results.entry((effect, key)).or_insert_with(|| self.function.new_reg(class))
    }

    /// Constants for the registers in `spare` are left to be made after allocation.
    fn in_registers(&mut self, id: CallId, values: &[Value], spare: RegSet) -> Implicit {
        let (dag, mut implicit) = (self.dag, Implicit::new());
        let assigned = values.iter().copied().zip(dag.call(id).arguments.iter().copied());
        for (value, register) in assigned.clone() {
            self.bind(value, Some(Destination::Fixed(register)));
        }
        let first = self.function.constant_arguments.len();
        for (position, (value, register)) in assigned.enumerate() {
            if spare.contains(register) && self.pass_constant(id, value, register) {
                continue;
            }
            let copy = match self.inner(value) {
                (Op::Extend(_), &[boolean])
                    if dag.ty(boolean) == Type::I1
                        && dag.call(id).significant_bits(position) == 1
                        && dag.optimizes() =>
                {
                    self.destination = Some(Destination::Fixed(register));
                    let bit = self.lowest_bit(boolean);
                    let bit = self.unshared(bit);
                    self.isolate(Opcode::CopyToFixed, bit, dag.ty(value))
                }
                _ => self.copied_to_fixed(value),
            };
            implicit.push(Constrained::use_in(copy, width_of(dag.ty(value)), register));
        }
        self.function.constant_arguments[first..].reverse();
        implicit
    }

    fn direct_callee(&self, callee: Value) -> Option<Arg> {
        let Op::Symbol(id, 0) = self.dag.op(callee) else { return None };
        let (symbol, at) =
            (self.dag.symbol(id), |reloc| Address::anchored(Anchor::Symbol(id, reloc)));
        Some(match symbol.reach {
            Reach::Local => Arg::Symbol(at(Reloc::None)),
            Reach::Preemptible => Arg::Symbol(at(Reloc::Plt)),
            _ => Arg::Mem(at(Reloc::GotPcRel), 8),
        })
    }

    pub(crate) fn call(&mut self, value: Value, id: CallId) {
        let (call, operands) = (self.dag.call(id), self.dag.operands(value));
        // Of the nine scratch registers, an address may need two.
        const MAX_BESIDE_ADDRESS: usize = 7;
        let is_general = |register: &&Reg| register.class() == RegClass::Gpr;
        let direct = self.direct_callee(operands[0]);
        // The frame may reserve one of C's saved registers, and must see every use of those.
        let scratch = call.clobbers - callee_saved(Convention::C);
        let spare = if direct.is_some() { scratch } else { RegSet::EMPTY };
        let callee = match direct {
            Some(callee) => callee,
            None if call.arguments.iter().filter(is_general).count() > MAX_BESIDE_ADDRESS => {
                self.arg(operands[0], Width::B64)
            }
            None => self.arg_or_load(operands[0], Width::B64),
        };
        let mut implicit = self.in_registers(id, &operands[1..], spare);
        let mut clobbers = call.clobbers;
        let results = call.results.iter().map(|&(register, ty)| (register, width_of(ty)));
        let caught = if call.clauses.is_some() { &CAUGHT[..] } else { &[] };
        let caught = caught.iter().map(|&reg| (reg, Width::B64));
        let mut defined = RegSet::EMPTY;
        for (fixed, width) in results.chain(caught) {
            clobbers |= fixed;
            if let Some(reg) = self.results.remove(&(value, fixed.index() as u32)) {
                implicit.push(Constrained::def_in(reg, width, fixed));
                defined |= fixed;
            }
        }
        let inst = self.emit_pseudo(Opcode::Call(id), &[callee]);
        inst.extra.clobbers = clobbers - defined;
        inst.immediate = call.popped_bytes.into();
        self.with_implicit(&implicit);
    }

    pub(crate) fn tail_call(&mut self, id: CallId, operands: &[Value]) {
        let implicit = self.in_registers(id, &operands[1..], RegSet::EMPTY);
        // Only equal instructions are merged, and a number of its own makes this one unlike any.
        let identity = if self.dag.call(id).no_merge { 1 + id.index() as i64 } else { 0 };
        let immediate = identity << 32 | i64::from(self.dag.call(id).stack_bytes);
        if let Some(callee) = self.direct_callee(operands[0]) {
            self.emit_pseudo(Opcode::TailCall, &[callee]).immediate = immediate;
        } else {
            // The epilogue comes first, so the target needs a register that it leaves alone.
            let is_free = |reg: &Reg| implicit.iter().all(|argument| argument.fixed != Some(*reg));
            let fixed = [Reg::R11, Reg::RAX, Reg::R10].into_iter().find(is_free);
            let callee = Arg::reg(self.copied_to_fixed(operands[0]), Width::B64);
            self.emit_pseudo(Opcode::TailCall, &[callee]).immediate = immediate;
            self.fix_last_operand(fixed.expect("a scratch register"));
        }
        self.with_implicit(&implicit);
    }

    pub(crate) fn leave(&mut self, id: CallId, results: &[Value]) {
        if let Some((call, callee)) = self.returned_arithmetic(id, results) {
            self.tail_called = Some(call);
            // The nodes after the call make no code, and its own loads belong to the epoch before it.
            self.move_to(call);
            return self.tail_call(callee, self.dag.operands(call));
        }
        let implicit = self.in_registers(id, results, RegSet::EMPTY);
        self.emit_pseudo(Opcode::Return, &[]);
        self.with_implicit(&implicit);
    }

    /// The call that is the function's last effect, if it only does arithmetic, and the return hands
    /// on its results in their registers. Lowering cannot see these: most come from legalisation.
    fn returned_arithmetic(&self, id: CallId, results: &[Value]) -> Option<(Value, CallId)> {
        let (dag, function) = (self.dag, &self.dag.function);
        let (Op::Result(_), &[call]) = dag.view(self.holder(*results.first()?)) else {
            return None;
        };
        let Op::Call(callee) = dag.op(call) else { return None };
        let is_handed_on = |(&result, &register): (&Value, &Reg)| {
            matches!(dag.view(self.holder(result)), (Op::Result(index), &[own])
                if own == call && dag.call(callee).results[index as usize].0 == register)
        };
        let may_jump = dag.call(callee).is_arithmetic
            && dag.call(callee).stack_bytes == 0
            && dag.optimizes()
            && function.allows_tail_calls
            && matches!(function.signature.convention, Convention::C | Convention::Fast)
            && function.popped_bytes == 0
            && self.epoch == call.0 + 1
            && (self.epoch..self.node.0).all(|later| !dag.kind(Value(later)).is_root());
        (may_jump && results.iter().zip(&dag.call(id).arguments).all(is_handed_on))
            .then_some((call, callee))
    }

    pub(crate) fn thread_local(&mut self, id: SymbolId) -> VReg {
        let at = |reloc| Address::anchored(Anchor::Symbol(id, reloc));
        let Reach::ThreadLocal(model) = self.dag.symbol(id).reach else {
            unreachable!("not thread-local")
        };
        let base = if model <= TlsModel::LocalDynamic {
            let result = self.function.new_reg(RegClass::Gpr);
            // A descriptor's function should keep every register, but glibc's before 2.40 can lose
            // the vector registers when it allocates.
            let kept = if self.function.info.options.uses_tls_descriptors {
                RegSet::GPRS
            } else {
                callee_saved(Convention::C)
            };
            self.emit_pseudo(Opcode::TlsCall(id), &[]).extra.clobbers =
                (RegSet::ALL - kept - Reg::RAX - Reg::RSP) | self.subtarget.avx512_registers();
            self.with_implicit(&[Constrained::def_in(result, Width::B64, Reg::RAX)]);
            self.copied_from_fixed(result, Type::I64)
        } else {
            self.thread_pointer()
        };
        let beyond = |reloc| [Arg::Mem(Address { base: Some(base), ..at(reloc) }, 0)];
        match model {
            TlsModel::GeneralDynamic => base,
            TlsModel::LocalDynamic => self.define_gpr(isa::LEA, Width::B64, &beyond(Reloc::DtpOff)),
            TlsModel::InitialExec => {
                self.tied(isa::ADD, Width::B64, base, &[Arg::Mem(at(Reloc::GotTpOff), 8)])
            }
            TlsModel::LocalExec => self.define_gpr(isa::LEA, Width::B64, &beyond(Reloc::TpOff)),
        }
    }

    pub(crate) fn move_stack(&mut self, e: Expr) -> Option<VReg> {
        self.function.info.has_dynamic_stack = true;
        match e.view() {
            (Op::Alloca(alignment), _) if 1 << alignment > MAX_FRAME_BYTES => {
                self.refuse(format!("an `alloca` aligned to 2^{alignment} bytes is not supported"))
            }
            (Op::Alloca(alignment), &[bytes]) => {
                let bytes = self.own_reg(bytes);
                Some(self.tied_pseudo(Opcode::Alloca(alignment), Width::B64, bytes, &[]))
            }
            (Op::StackRestore, &[saved]) => {
                let saved = self.arg(saved, Width::B64);
                self.emit_pseudo(Opcode::StackRestore, &[saved]);
                None
            }
            _ => {
                let saved = self.function.new_reg(RegClass::Gpr);
                self.push(Draft::new(Opcode::StackSave, &[Operand::def(saved, Width::B64)]));
                Some(saved)
            }
        }
    }
}
