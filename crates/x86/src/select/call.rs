//! Calls and returns, whose values the calling convention has already assigned to registers.

use super::*;
use crate::convention;
use crate::mir::{Address, Anchor, Implicit};
use faro_dag::{CallId, Convention, Expr, Reach, SymbolId, TlsModel};
use faro_isa as isa;
use faro_mc::Reloc;
use smallvec::SmallVec;

type Hidden = SmallVec<[Implicit; 12]>;

/// Where the unwinder leaves the exception and its selector.
const CAUGHT: [Reg; 2] = [Reg::RAX, Reg::RDX];

impl Selector<'_> {
    /// The register of a `Result` or `Caught` node. A call's are known by their physical register,
    /// since a result and an exception may share one.
    pub(super) fn result(&mut self, value: Value) -> Reg {
        let (op, effect) = (self.dag.op(value), self.dag.operands(value)[0]);
        let key = match (op, self.dag.op(effect)) {
            (Op::Caught(index), _) => CAUGHT[index as usize].index() as u32,
            (Op::Result(index), Op::Call(id)) => {
                self.dag.call(id).results[index as usize].0.0.into()
            }
            (Op::Result(index), _) => index,
            _ => unreachable!("not a result"),
        };
        let reg = self.result_reg(effect, key, class_of(self.dag.ty(value)));
        if matches!(self.dag.op(effect), Op::Call(_)) {
            self.unpinned(reg, self.dag.ty(value))
        } else {
            reg
        }
    }

    /// The register that the users of an effect's result read, and that the effect must define.
    pub(super) fn result_reg(&mut self, effect: Value, key: u32, class: Class) -> Reg {
        *self.results.entry((effect, key)).or_insert_with(|| self.mir.new_reg(class))
    }

    fn in_registers(&mut self, id: CallId, values: &[Value]) -> Hidden {
        let dag = self.dag;
        let assigned = values.iter().zip(&dag.call(id).arguments);
        assigned.clone().for_each(|(&value, &register)| self.bind(value, register.into()));
        assigned
            .map(|(&value, &register)| {
                Implicit::use_in(self.pinned(value), width_of(dag.ty(value)), register.into())
            })
            .collect()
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

    pub(super) fn call(&mut self, value: Value, id: CallId) -> Reg {
        let (call, operands) = (self.dag.call(id), self.dag.operands(value));
        // Of the nine scratch registers, an address may need two.
        const MAX_BESIDE_ADDRESS: usize = 7;
        let is_general = |&&register: &&_| Reg::from(register).class() == Class::Gpr;
        let callee = match self.direct_callee(operands[0]) {
            Some(callee) => callee,
            None if call.arguments.iter().filter(is_general).count() > MAX_BESIDE_ADDRESS => {
                self.arg(operands[0], Width::B64)
            }
            None => self.arg_or_load(operands[0], Width::B64),
        };
        let mut hidden = self.in_registers(id, &operands[1..]);
        let mut clobbers = call.clobbers as u32;
        let results = call.results.iter().map(|&(register, ty)| (register.into(), width_of(ty)));
        let caught =
            CAUGHT.into_iter().filter(|_| call.clauses.is_some()).map(|reg| (reg, Width::B64));
        let mut defined = 0;
        for (fixed, width) in results.chain(caught) {
            clobbers |= fixed.bit();
            if let Some(reg) = self.results.remove(&(value, fixed.index() as u32)) {
                hidden.push(Implicit::def_in(reg, width, fixed));
                defined |= fixed.bit();
            }
        }
        self.emit_pseudo(Opcode::Call(id), &[callee]).clobbers = clobbers & !defined;
        self.with_implicit(&hidden);
        Reg::NONE
    }

    pub(super) fn tail_call(&mut self, id: CallId, operands: &[Value]) {
        let mut hidden = self.in_registers(id, &operands[1..]);
        let callee = self.direct_callee(operands[0]).unwrap_or_else(|| {
            // The epilogue comes first, so the target needs a register that it leaves alone.
            let is_free = |reg: &Reg| hidden.iter().all(|argument| argument.fixed != *reg);
            let fixed = [Reg::R11, Reg::RAX, Reg::R10]
                .into_iter()
                .find(is_free)
                .expect("a scratch register");
            hidden.push(Implicit::use_in(self.reg(operands[0]), Width::B64, fixed));
            Arg::reg(fixed, Width::B64)
        });
        self.emit_pseudo(Opcode::TailCall, &[callee]);
        self.with_implicit(&hidden);
    }

    pub(super) fn leave(&mut self, id: CallId, results: &[Value]) {
        let hidden = self.in_registers(id, results);
        self.emit_pseudo(Opcode::Return, &[]);
        self.with_implicit(&hidden);
    }

    pub(super) fn thread_local(&mut self, id: SymbolId) -> Reg {
        let at = |reloc| Address::anchored(Anchor::Symbol(id, reloc));
        let Reach::ThreadLocal(model) = self.dag.symbol(id).reach else {
            unreachable!("not thread-local")
        };
        let base = if model <= TlsModel::LocalDynamic {
            let result = self.mir.new_reg(Class::Gpr);
            let clobbers = !convention::preserved(Convention::C) as u32;
            self.emit_pseudo(Opcode::TlsCall(id), &[]).clobbers =
                clobbers & !Reg::RAX.bit() & !Reg::RSP.bit();
            self.with_implicit(&[Implicit::def_in(result, Width::B64, Reg::RAX)]);
            result
        } else {
            self.thread_pointer()
        };
        let beyond = |reloc| [Arg::Mem(Address { base, ..at(reloc) }, 0)];
        match model {
            TlsModel::GeneralDynamic => base,
            TlsModel::LocalDynamic => self.define_gpr(isa::LEA, Width::B64, &beyond(Reloc::DtpOff)),
            TlsModel::InitialExec => {
                self.tied(isa::ADD, Width::B64, base, &[Arg::Mem(at(Reloc::GotTpOff), 8)])
            }
            TlsModel::LocalExec => self.define_gpr(isa::LEA, Width::B64, &beyond(Reloc::TpOff)),
        }
    }

    pub(super) fn move_stack(&mut self, e: Expr) -> Reg {
        self.mir.has_dynamic_stack = true;
        match e.view() {
            (Op::Alloca(alignment), _) if 1 << alignment > crate::frame::MAX_BYTES => self.refuse(
                e.ty,
                format!("an `alloca` aligned to 2^{alignment} bytes is not supported"),
            ),
            (Op::Alloca(alignment), &[bytes]) => {
                let bytes = self.reg(bytes);
                self.tied_pseudo(Opcode::Alloca(alignment), Width::B64, bytes, &[])
            }
            (Op::StackRestore, &[saved]) => {
                let saved = self.arg(saved, Width::B64);
                self.emit(isa::MOV, &[Arg::Operand(Operand::def(Reg::RSP, Width::B64)), saved]);
                Reg::NONE
            }
            _ => self.define_gpr(isa::MOV, Width::B64, &[Arg::reg(Reg::RSP, Width::B64)]),
        }
    }
}
