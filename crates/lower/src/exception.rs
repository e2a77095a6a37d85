//! Landing pads, the types that they catch, and `resume`.

use faro_dag::HashMap;
use faro_dag::{Clause, LandingPad, Op, Sign, Symbol, SymbolName, Type, Value, Values};
use faro_ir::{self as ir, Constant, Result, TypeKind, bail, ensure};

use crate::Lowering;
use crate::blocks::phis;
use crate::values::part_types;

#[derive(Default)]
pub struct Pads {
    /// Indices into the function's landing pads.
    by_block: HashMap<ir::Block, u32>,
    type_ids: HashMap<Option<Symbol>, u32>,
    /// Where each `invoke` leaves the stack pointer for its landing pad, if that must restore it.
    saved_stack: Option<Value>,
}

/// Personalities that do nothing for a function without landing pads.
const KNOWN_PERSONALITIES: [&[u8]; 5] = [
    b"__gxx_personality_v0",
    b"__gcc_personality_v0",
    b"__objc_personality_v0",
    b"__gnat_eh_personality",
    b"rust_eh_personality",
];

impl Lowering<'_> {
    /// Names any other personality in the unwind table, whether or not a landing pad needs it. It
    /// may want to hear of every frame that an exception passes.
    pub(crate) fn keep_unknown_personality(&mut self) -> Result<()> {
        let Some(personality) = self.f.header.personality else { return Ok(()) };
        let personality = self.symbol_or_null(personality)?;
        if let Some(Symbol { name: SymbolName::Global(index), .. }) = personality {
            let name = &self.f.module.global(ir::GlobalId(index)).name;
            // rustc mangles the name of its own.
            if !KNOWN_PERSONALITIES.iter().any(|known| name.ends_with(known)) {
                self.b.dag.function.personality = personality;
            }
        }
        Ok(())
    }

    /// A callee that pops its arguments may move its return address for a tail call. The unwinder
    /// then arrives with a stack pointer that is off by as much.
    pub(crate) fn prepare_pads(&mut self) {
        use ir::CallingConvention as C;
        let pops = |call: &ir::Call| matches!(call.convention, C::TAIL | C::SWIFT_TAIL);
        if self.f.header.personality.is_some() && self.f.body.calls().iter().any(pops) {
            self.pads.saved_stack = Some(self.b.temporary(8, 8));
        }
    }

    pub(crate) fn save_stack_for_pad(&mut self) {
        if let Some(slot) = self.pads.saved_stack {
            let stack = self.b.make(Op::StackSave, Type::I64, &[]);
            self.b.store(slot, stack);
        }
    }

    /// The number of the clauses of the landing pad that opens `block`.
    pub(crate) fn clauses_of(&mut self, block: ir::Block) -> Result<u32> {
        if let Some(&number) = self.pads.by_block.get(&block) {
            return Ok(number);
        }
        let (body, scope) = (self.f.body, self.f.scope);
        let pad = body.insts(block).nth(phis(body, block).count()).map(|inst| body.inst(inst));
        let Some(ir::Instruction { op: ir::Op::LandingPad { cleanup }, operands, .. }) = pad else {
            bail!("an `invoke` must unwind to a `landingpad`");
        };
        let Some(personality) = self.f.header.personality else {
            bail!("a function with a `landingpad` needs a personality");
        };
        self.b.dag.function.personality = self.symbol_or_null(personality)?;
        ensure!(self.b.function.personality.is_some(), "the personality must be a function");

        let mut clauses = Vec::with_capacity(operands.len());
        for &operand in operands {
            let ir::Value::Const(clause) = operand else { bail!("a clause must be a constant") };
            clauses.push(match (scope.kind(scope.const_type(clause)), scope.constant(clause)) {
                (TypeKind::Array { .. }, Constant::Aggregate(types)) => {
                    Clause::Filter(types.iter().map(|&ty| self.type_id(ty)).collect::<Result<_>>()?)
                }
                (TypeKind::Array { len: 0, .. }, _) => Clause::Filter(Vec::new()),
                (TypeKind::Array { .. }, _) => Clause::Filter(vec![self.type_id(clause)?]),
                _ => Clause::Catch(self.type_id(clause)?),
            });
        }
        let pads = &mut self.b.dag.function.landing_pads;
        let number = pads.len() as u32;
        pads.push(LandingPad { is_cleanup: cleanup, clauses });
        self.pads.by_block.insert(block, number);
        Ok(number)
    }

    /// The selector that catching `type_info` gives.
    pub(crate) fn type_id(&mut self, type_info: ir::Const) -> Result<u32> {
        let symbol = self.symbol_or_null(type_info)?;
        let types = &mut self.b.dag.function.exception_types;
        Ok(*self.pads.type_ids.entry(symbol).or_insert_with(|| {
            types.push(symbol);
            types.len() as u32
        }))
    }

    fn symbol_or_null(&self, constant: ir::Const) -> Result<Option<Symbol>> {
        match self.f.scope.constant(constant) {
            Constant::Zero => Ok(None),
            Constant::Global(global) => Ok(Some(self.linking.symbol(self.f.module, global))),
            Constant::Cast(ir::CastOp::Bitcast, inner) => self.symbol_or_null(inner),
            _ => bail!("an exception's type or a personality must be a global or `null`"),
        }
    }

    pub(crate) fn landing_pad(&mut self, inst: ir::Inst, ty: ir::Type) -> Result<()> {
        let caught = [self.b.parameter(Type::I64), self.b.parameter(Type::I32)];
        self.b.mark_cold();
        if let Some(slot) = self.pads.saved_stack {
            let stack = self.b.load(Type::I64, slot);
            self.b.effect(Op::StackRestore, &[stack]);
        }
        let types = part_types(self.f.scope, ty);
        ensure!(
            types.len() <= caught.len() && types.iter().all(|ty| ty.is_word()),
            "a `landingpad` of type `{}` is not supported",
            self.f.scope.display(ty)
        );
        let parts = types.iter().zip(caught);
        let parts: Values = parts.map(|(&ty, x)| self.b.convert(Sign::Unsigned, x, ty)).collect();
        self.define(inst, &parts);
        Ok(())
    }

    pub(crate) fn resume(&mut self, operands: &[ir::Value]) -> Result<()> {
        let parts = self.parts(operands);
        let Some(&exception) = parts.first().filter(|&&part| self.b.ty(part) == Type::I64) else {
            bail!("the operand of `resume` must start with a pointer");
        };
        self.b.mark_cold();
        self.b.call_runtime("_Unwind_Resume", Type::VOID, &[exception]);
        self.b.effect(Op::Unreachable, &[]);
        Ok(())
    }
}
