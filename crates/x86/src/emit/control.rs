//! Labels, jumps, calls and their tables.

use super::*;
use crate::mir::Condition;
use faro_dag::{CallId, Clause, Goal, Symbol};
use faro_isa::Cond;
use faro_mc::{Landing, Prefixes};

const LOOP_ALIGNMENT: u64 = 16;
/// A loop of a few instructions can take twice as long if it straddles two of these.
const FETCH_LINE: u64 = 64;
const SHORT_LOOP_INSTRUCTIONS: usize = 14;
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

pub(super) fn global_index(symbol: Symbol) -> u32 {
    match symbol.name {
        SymbolName::Global(index) => index,
        other => unreachable!("{other:?} in an exception table"),
    }
}

/// The function's table, and the action of each landing pad.
pub(super) fn exception_table(dag: &Dag) -> (ExceptionTable, Vec<Action>) {
    let mut table = ExceptionTable::default();
    let types: Vec<Option<u32>> =
        dag.function.exception_types.iter().map(|symbol| symbol.map(global_index)).collect();
    // The code already compares selectors with these numbers.
    let selectors: Vec<i32> = types.iter().map(|&type_info| table.type_id(type_info)).collect();
    let actions = dag.function.landing_pads.iter().map(|pad| {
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
    pub(super) fn branch_targets(&self) -> Vec<Reached> {
        let function = self.function;
        let mut targets = vec![Reached::Never; function.blocks.len()];
        for (position, &block) in function.layout.iter().enumerate() {
            let (opcode, following) =
                (function.terminator(block as usize).opcode, function.layout.get(position + 1));
            for (index, edge) in function.edges(block as usize).iter().enumerate() {
                let reached = match opcode {
                    Opcode::Call(_) if index > 0 => Reached::Unwinding,
                    Opcode::IndirectJump(None) => Reached::Indirectly,
                    Opcode::Jump | Opcode::Call(_) if following == Some(&edge.target) => {
                        Reached::Never
                    }
                    Opcode::Branch(Condition::Simple(_))
                        if following == Some(&edge.target)
                            && !self.is_repeatable(block as usize) =>
                    {
                        Reached::Never
                    }
                    _ => Reached::Directly,
                };
                targets[edge.target as usize] = targets[edge.target as usize].max(reached);
            }
        }
        targets
    }

    pub(super) fn begin_block(&mut self, number: u32, reached: Reached) {
        let block = &self.function.blocks[number as usize];
        self.note_frame(!block.is_frameless);
        if block.is_aligned {
            let is_own_loop =
                self.function.successors(number as usize).any(|next| next == number as usize);
            if is_own_loop && block.insts.len() <= SHORT_LOOP_INSTRUCTIONS {
                let length = INSTRUCTION_BYTES * block.insts.len() as u32;
                self.out.align_within(FETCH_LINE, length.min(FETCH_LINE as u32 - 1));
            }
            self.out.align(LOOP_ALIGNMENT);
        }
        if let Some(label) = block.label {
            let symbol = self.out.block_address(self.dag.function.symbol, label);
            self.out.define(symbol);
        }
        if reached != Reached::Never {
            self.out.define(Label::block(number));
        }
        if reached >= Reached::Indirectly && self.options.marks_branch_targets {
            self.out.op(isa::ENDBR64, &[]);
        }
        if reached == Reached::Unwinding {
            self.restore_base_pointer(mir::GPRS);
        }
    }

    /// A block that cannot be reached still has an address of its own.
    pub(super) fn define_lost_labels(&mut self) {
        let function = self.function;
        let placed: rustc_hash::FxHashSet<u32> = function
            .layout
            .iter()
            .filter_map(|&block| function.blocks[block as usize].label)
            .collect();
        for (label, _) in
            self.dag.function.labels.iter().filter(|(label, _)| !placed.contains(label))
        {
            let symbol = self.out.block_address(self.dag.function.symbol, *label);
            self.out.define(symbol);
            self.out.op(isa::INT3, &[]);
        }
    }

    /// Whether a copy of the block is better than a jump to it. Each copy of an indirect jump is
    /// predicted on its own.
    fn is_repeatable(&self, block: usize) -> bool {
        let body = self.function.body(block);
        let limit = match self.function.terminator(block).opcode {
            Opcode::IndirectJump(None) => 24,
            Opcode::IndirectJump(Some(_)) => 8,
            Opcode::Return => 3usize.saturating_sub(self.frame.pushed.count_ones() as usize),
            Opcode::Branch(_) => 3,
            _ => 0,
        };
        let is_plain = |inst: &Inst| {
            !matches!(
                inst.opcode,
                Opcode::Call(_) | Opcode::Asm(_) | Opcode::TlsCall(_) | Opcode::Prologue
            )
        };
        self.dag.function.goal == Goal::Speed && body.len() <= limit && body.iter().all(is_plain)
    }

    pub(super) fn block(&mut self, block: usize) {
        const WARM: f32 = 1.0 / 16.0;
        let function = self.function;
        let (terminator, body) =
            function.body(block).split_last().expect("a block has a terminator");
        self.describe_block(block);
        for inst in body {
            self.describe(inst, false, !matches!(inst.opcode, Opcode::Nothing));
            self.instruction(inst);
        }
        let falls_through = matches!(terminator.opcode, Opcode::Jump)
            && self.following == function.edges(block).first().map(|edge| edge.target);
        self.describe(terminator, true, !falls_through);
        let target = |edge: usize| function.edges(block)[edge].target;
        match terminator.opcode {
            Opcode::Jump
                if self.following != Some(target(0))
                    && function.blocks[block].frequency >= WARM
                    && self.is_repeatable(target(0) as usize) =>
            {
                self.block(target(0) as usize);
            }
            Opcode::Jump => self.go_to(target(0)),
            Opcode::Branch(condition) => {
                let is_yes_likelier =
                    function.edges(block)[0].probability >= function.edges(block)[1].probability;
                if self.following == Some(target(1))
                    || (is_yes_likelier && self.following != Some(target(0)))
                {
                    self.jump_if(condition, Label::block(target(0)));
                    self.go_to(target(1));
                } else {
                    self.jump_if(condition.invert(), Label::block(target(1)));
                    self.go_to(target(0));
                }
            }
            Opcode::IndirectJump(table) => {
                let mut jump = *terminator;
                if table.is_some() && self.options.marks_branch_targets {
                    jump.prefixes = Prefixes::NOTRACK;
                }
                self.native(isa::JMP, &jump);
            }
            Opcode::Call(id) => {
                self.call(terminator, id, Some(Label::block(target(1))));
                self.go_to(target(0));
            }
            Opcode::Asm(id) => {
                self.inline_asm(terminator, id, function.edges(block));
                self.go_to(target(0));
            }
            Opcode::Return => self.exit(|emitter| emitter.out.op(isa::RET, &[])),
            Opcode::TailCall => self.exit(|emitter| emitter.transfer(isa::JMP, terminator)),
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
    }

    pub(super) fn go_to(&mut self, block: u32) {
        if self.following != Some(block) {
            self.out.jump(isa::JMP, Label::block(block));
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

    fn transfer(&mut self, op: isa::Op, inst: &Inst) {
        if inst.operands() == [Operand::Symbol] {
            let callee = self.reference(&inst.address);
            self.out.jump(op, callee);
        } else {
            self.native(op, inst);
        }
    }

    pub(super) fn call(&mut self, inst: &Inst, id: CallId, pad: Option<Label>) {
        let call = self.dag.call(id);
        self.spill_copies += u64::from(call.returns_twice);
        if call.returns_twice {
            self.copy_spill_area(0, self.spill_copies);
        }
        let landing = pad
            .zip(call.clauses)
            .map(|(pad, clauses)| Landing { pad, action: self.actions[clauses as usize] });
        self.out.call_site(landing);
        self.transfer(isa::CALL, inst);
        if call.returns_twice && self.options.marks_branch_targets {
            self.out.op(isa::ENDBR64, &[]);
        }
        self.restore_base_pointer(inst.clobbers);
        if call.returns_twice {
            self.copy_spill_area(self.spill_copies, 0);
        }
    }

    /// Before a second return the allocator may have given a slot to another value, so the slots
    /// are restored just as `longjmp` restores the registers.
    fn copy_spill_area(&mut self, from: u64, to: u64) {
        let scratch = Reg::XMM15.at(Width::B128).into();
        for offset in (0..self.frame.spill_bytes).step_by(16) {
            let [from, to] = [from, to].map(|area| {
                in_frame(
                    self.frame
                        .local(self.frame.outgoing_bytes + area * self.frame.spill_bytes + offset),
                    16,
                )
            });
            self.out.op(isa::VMOVUPS, &[scratch, from]);
            self.out.op(isa::VMOVUPS, &[to, scratch]);
        }
    }

    pub(super) fn jump_tables(&mut self) {
        let function = self.function;
        for &block in &function.layout {
            if let Opcode::IndirectJump(Some(table)) = function.terminator(block as usize).opcode {
                let entries = self.dag.tables.jump_tables[table.index()].iter();
                let targets = entries.map(|&edge| {
                    Label::block(function.edges(block as usize)[edge as usize].target)
                });
                if self.options.is_position_independent {
                    self.out.jump_table(Label::table(table.0), targets);
                } else {
                    self.out.absolute_jump_table(Label::table(table.0), targets);
                }
            }
        }
    }
}
