//! Labels, jumps, calls and their tables.

use faro_dag::{CallId, Clause, Refusal, Symbol, SymbolName};
use faro_isa::{self as isa, Cond, RegSet};
use faro_mc::{Action, ExceptionTable, Label, Landing, Prefixes};

use super::Emitter;
use crate::ids::{BlockId, IdVec};
use crate::ir::allocated::Inst;
use crate::ir::inst::{Condition, Opcode, Operand};

const LOOP_ALIGNMENT: u64 = 16;
/// A loop of a few instructions can take twice as long if it straddles two of these.
const FETCH_LINE: u64 = 64;
/// A high guess at the mean length of an instruction.
const INSTRUCTION_BYTES: u32 = 6;

/// How code comes to a block, other than by falling into it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reached {
    Never,
    Directly,
    /// By an indirect jump that branch tracking checks.
    Indirectly,
    /// By the unwinder, whose jump is checked too.
    Unwinding,
}

pub(super) fn label(block: BlockId) -> Label {
    Label::block(block.0)
}

pub(super) fn global_index(symbol: Symbol) -> u32 {
    match symbol.name {
        SymbolName::Global(index) => index,
        other => unreachable!("{other:?} in an exception table"),
    }
}

/// The function's table, and the action of each landing pad.
pub(super) fn exception_table(header: &faro_dag::Function) -> (ExceptionTable, Vec<Action>) {
    let mut table = ExceptionTable::default();
    let types: Vec<Option<u32>> =
        header.exception_types.iter().map(|symbol| symbol.map(global_index)).collect();
    // The code already compares selectors with these numbers.
    let selectors: Vec<i32> = types.iter().map(|&type_info| table.type_id(type_info)).collect();
    let actions = header.landing_pads.iter().map(|pad| {
        let clauses = pad.clauses.iter().map(|clause| match clause {
            Clause::Catch(number) => selectors[*number as usize - 1],
            Clause::Filter(numbers) => table.filter_id(
                &numbers.iter().map(|&number| types[number as usize - 1]).collect::<Vec<_>>(),
            ),
        });
        let clauses: Vec<i32> = clauses.collect();
        table.action(&clauses, pad.is_cleanup)
    });
    let actions = actions.collect();
    (table, actions)
}

impl Emitter<'_, '_> {
    pub(super) fn branch_targets(&self) -> IdVec<BlockId, Reached> {
        let (function, cfg) = (self.function, &self.function.code.cfg);
        let mut targets = IdVec::filled(cfg.blocks.len(), Reached::Never);
        let mut is_seen = IdVec::filled(cfg.edges.len() + 1, false);
        for (position, &block) in function.layout.iter().enumerate() {
            let (opcode, following) =
                (function.code.terminator(block).opcode, function.layout.get(position + 1));
            // The copies of an indirect jump share their edges.
            if matches!(opcode, Opcode::IndirectJump(_))
                && std::mem::replace(&mut is_seen[cfg.blocks[block].edges.start], true)
            {
                continue;
            }
            for (index, edge) in cfg.edges(block).iter().enumerate() {
                let reached = match opcode {
                    Opcode::Call(_) if index > 0 => Reached::Unwinding,
                    Opcode::IndirectJump(None) => Reached::Indirectly,
                    Opcode::Jump | Opcode::Call(_) | Opcode::Branch(Condition::Simple(_))
                        if following == Some(&edge.target) =>
                    {
                        Reached::Never
                    }
                    _ => Reached::Directly,
                };
                targets[edge.target] = targets[edge.target].max(reached);
            }
        }
        targets
    }

    pub(super) fn begin_block(&mut self, id: BlockId, reached: Reached) {
        let block = &self.function.code.cfg.blocks[id];
        self.note_frame(block);
        if let (true, Some(bytes)) = (block.is_aligned, self.info.options.loop_alignment) {
            self.out.align(bytes);
        } else if block.is_aligned {
            if block.loop_length > 0 {
                let length = INSTRUCTION_BYTES * u32::from(block.loop_length);
                self.out.align_within(FETCH_LINE, length.min(FETCH_LINE as u32 - 1));
            }
            self.out.align(LOOP_ALIGNMENT);
        }
        if let Some(number) = block.label {
            let symbol = self.out.block_address(self.info.header.symbol, number);
            self.out.define(symbol);
        }
        if reached != Reached::Never {
            self.out.define(label(id));
        }
        if reached >= Reached::Indirectly && self.info.options.marks_branch_targets {
            self.out.op(isa::ENDBR64, &[]);
        }
        if reached == Reached::Unwinding {
            self.restore_base_pointer(RegSet::GPRS);
        }
    }

    /// A block that cannot be reached still has an address of its own.
    pub(super) fn define_lost_labels(&mut self) {
        let function = self.function;
        if self.info.header.labels.is_empty() {
            return;
        }
        let labels =
            function.layout.iter().filter_map(|&block| function.code.cfg.blocks[block].label);
        let placed: hashbrown::HashSet<u32, rustc_hash::FxBuildHasher> = labels.collect();
        for (number, _) in
            self.info.header.labels.iter().filter(|(number, _)| !placed.contains(number))
        {
            let symbol = self.out.block_address(self.info.header.symbol, *number);
            self.out.define(symbol);
            self.out.op(isa::INT3, &[]);
        }
    }

    pub(super) fn block(&mut self, block: BlockId) -> Result<(), Refusal> {
        let code = &self.function.code;
        let (terminator, body) = code.body(block).split_last().expect("a block has a terminator");
        let (edges, target) =
            (code.cfg.edges(block), |edge: usize| code.cfg.edges(block)[edge].target);
        self.describe_block(block);
        for inst in body.iter().filter(|inst| inst.opcode != Opcode::Nothing) {
            self.describe(inst);
            self.instruction(inst)?;
        }
        if terminator.opcode != Opcode::Jump || self.following != Some(target(0)) {
            self.describe(terminator);
        }
        match terminator.opcode {
            Opcode::Jump => self.go_to(target(0)),
            Opcode::Branch(condition) => {
                let is_yes_likelier = edges[0].probability >= edges[1].probability;
                if self.following == Some(target(1))
                    || (is_yes_likelier && self.following != Some(target(0)))
                {
                    self.jump_if(condition, label(target(0)));
                    self.go_to(target(1));
                } else {
                    self.jump_if(condition.invert(), label(target(1)));
                    self.go_to(target(0));
                }
            }
            Opcode::IndirectJump(table) => {
                let mut jump = *terminator;
                if table.is_some() && self.info.options.marks_branch_targets {
                    jump.prefixes = Prefixes::NOTRACK;
                }
                self.native(isa::JMP, &jump);
            }
            Opcode::Call(id) => {
                self.call(terminator, id, Some(label(target(1))));
                self.go_to(target(0));
            }
            Opcode::Asm(id) => {
                self.inline_asm(terminator, id, edges)?;
                self.go_to(target(0));
            }
            Opcode::Return => {
                self.zero_registers(terminator);
                self.exit(|emitter| match emitter.info.header.popped_bytes {
                    0 => emitter.out.op(isa::RET, &[]),
                    bytes => emitter.out.op(isa::RET, &[i64::from(bytes).into()]),
                });
            }
            Opcode::TailCall => {
                self.zero_registers(terminator);
                if terminator.moved_argument_bytes() > 0 {
                    self.jump_with_moved_arguments(terminator);
                } else {
                    self.exit(|emitter| emitter.transfer(isa::JMP, terminator));
                }
            }
            // Every function, and every landing pad, needs an address inside the function.
            Opcode::Unreachable
                if self.following.is_none()
                    && body.iter().all(|inst| matches!(inst.opcode, Opcode::Nothing)) =>
            {
                self.out.op(isa::UD2, &[]);
            }
            Opcode::Unreachable => {}
            other => unreachable!("{other:?} ends a block"),
        }
        Ok(())
    }

    pub(super) fn go_to(&mut self, block: BlockId) {
        if self.following != Some(block) {
            self.out.jump(isa::JMP, label(block));
        }
    }

    pub(super) fn jump_if(&mut self, condition: Condition, target: Label) {
        match condition {
            Condition::Simple(cond) => self.out.jump(cond.jump(), target),
            Condition::UnequalOrUnordered => {
                self.out.jump(Cond::Ne.jump(), target);
                self.out.jump(Cond::P.jump(), target);
            }
            Condition::EqualAndOrdered => {
                let past = self.out.label();
                self.out.jump(Cond::Ne.jump(), past);
                self.out.jump(Cond::Np.jump(), target);
                self.out.define(past);
            }
        }
    }

    pub(super) fn transfer(&mut self, op: isa::Op, inst: &Inst) {
        if inst.operands() == [Operand::Symbol] {
            let callee = self.reference(&inst.address);
            self.out.jump(op, callee);
        } else {
            self.native(op, inst);
        }
    }

    pub(super) fn call(&mut self, inst: &Inst, id: CallId, pad: Option<Label>) {
        let call = self.info.call(id);
        if call.is_builtin_setjmp {
            return self.builtin_setjmp();
        }
        let landing = pad
            .zip(call.clauses)
            .map(|(pad, clauses)| Landing { pad, action: self.actions[clauses as usize] });
        self.out.call_site(landing);
        self.transfer(isa::CALL, inst);
        if call.returns_twice && self.info.options.marks_branch_targets {
            self.out.op(isa::ENDBR64, &[]);
        }
        self.undo_pop(inst.immediate);
        self.restore_base_pointer(inst.extra.writes);
    }

    pub(super) fn jump_tables(&mut self) {
        let code = &self.function.code;
        let mut is_written = vec![false; self.info.jump_tables.len()];
        for &block in &self.function.layout {
            if let Opcode::IndirectJump(Some(table)) = code.terminator(block).opcode
                && !std::mem::replace(&mut is_written[table.index()], true)
            {
                let entries = self.info.jump_tables[table.index()].iter();
                let targets =
                    entries.map(|&edge| label(code.cfg.edges(block)[edge as usize].target));
                if self.info.options.is_position_independent {
                    self.out.jump_table(Label::table(table.0), targets);
                } else {
                    self.out.absolute_jump_table(Label::table(table.0), targets);
                }
            }
        }
    }
}
