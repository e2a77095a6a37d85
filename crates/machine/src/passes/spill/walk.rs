//! The walk through each block, which keeps the resident values within the registers.

use std::ops::Range;

use faro_isa::{RegClass, RegSet, Width};

use super::across_calls::returns_twice;
use super::fold::Fold;
use super::joins::Joins;
use super::next_use::{NextUse, NextUses};
use super::plan::{Action, Boundaries, Home, Insertion, Plan, Resident};
use super::values::{NOWHERE, Values};
use crate::ids::{BlockId, IdVec, InstId, indices};
use crate::ir::ssa::{Function, Inst, RegOperand, RegOperandExt, VReg};

/// What an eviction costs beside a reload's 1: a constant is often folded, and needs no slot.
const CONSTANT_COST: f32 = 0.7;
/// A store that runs as often as the reload adds this. The reload also has to wait for it.
const STORE_COST: f32 = 1.5;
/// Outside loops, a constant stays in its register only for a use this near.
const MAX_CONSTANT_REMOTENESS: f32 = 48.0;
const MIN_LOOP_FREQUENCY: f32 = 2.0;

/// When a value is needed.
#[derive(Clone, Copy)]
struct Need {
    /// If it is in a register, its next use. The distance counts from the start of the block.
    next: NextUse,
    /// Its next use from the end of the block `exit_block`.
    after_exit: NextUse,
    exit_block: BlockId,
    /// The last of its names that a call has been told to keep in a callee-saved register.
    preserved_name: Option<VReg>,
}

pub struct Walker<'a> {
    pub function: &'a Function,
    pub values: &'a Values,
    pub next_uses: &'a NextUses,
    pub plan: Plan,
    pub joins: Joins,
    /// The name of each value that is in a register.
    pub names: IdVec<VReg, Option<VReg>>,
    /// Whether the plan reloads the value somewhere, so that it is stored anyway.
    pub has_slot: IdVec<VReg, bool>,
    /// How many registers each class has.
    pub limits: [usize; 3],
    /// No class is full with fewer values than this.
    pub least_limit: usize,
    allocatable: RegSet,
    /// For each class, the values in registers.
    held: [Vec<VReg>; 3],
    /// Between two blocks, the plan's list of residents that equals `held`.
    held_list: Range<u32>,
    needs: IdVec<VReg, Need>,
    /// The positions in the block of the calls still to come.
    calls: &'a [u32],
    block: BlockId,
    length: u32,
    position: u32,
}

pub fn plan(function: &Function, values: &Values, next_uses: &NextUses) -> Plan {
    let (cfg, allocatable) = (&function.code.cfg, function.info.frame_kind.allocatable());
    let limits = RegClass::ALL.map(|class| (allocatable & RegSet::of_class(class)).len());
    let mut walker = Walker {
        plan: Plan {
            vregs: function.vregs,
            residents: Vec::with_capacity(8 * cfg.blocks.len()),
            blocks: IdVec::filled(cfg.blocks.len(), Boundaries::default()),
            ..Plan::default()
        },
        joins: Joins::new(function, values),
        names: function.per_vreg(None),
        has_slot: function.per_vreg(false),
        limits,
        least_limit: limits.into_iter().filter(|&limit| limit > 0).min().unwrap_or(0),
        allocatable,
        held: limits.map(Vec::with_capacity),
        held_list: 0..0,
        needs: function.per_vreg(Need {
            next: NextUse::NEVER,
            after_exit: NextUse::NEVER,
            exit_block: BlockId(NOWHERE),
            preserved_name: None,
        }),
        calls: &[],
        block: BlockId::ENTRY,
        length: 0,
        position: 0,
        function,
        values,
        next_uses,
    };
    for block in cfg.blocks.ids() {
        walker.walk(block);
    }
    walker.find_regrets();
    walker.plan
}

impl Walker<'_> {
    fn walk(&mut self, block: BlockId) {
        let cfg = &self.function.code.cfg;
        let entry = match cfg.predecessors(block) {
            [] => 0..0,
            &[only] => self.plan.blocks[only].exit.clone(),
            _ => {
                self.take_up(0..0);
                self.enter_join(block)
            }
        };
        self.plan.blocks[block].entry = entry.clone();
        // The residents that are dead by now stay in the list, where they are in nobody's way.
        let is_passed = entry.len() < self.least_limit && self.function.only_jumps(block);
        self.plan.blocks[block].exit = if is_passed { entry } else { self.walk_body(block, entry) };
        if let [edge] = cfg.edges(block)
            && edge.target <= block
        {
            self.take_up(0..0);
            self.connect(block, edge.target);
        }
    }

    /// Holds just the residents of one of the plan's lists.
    fn take_up(&mut self, list: Range<u32>) {
        if list == self.held_list {
            return;
        }
        for held in &mut self.held {
            held.drain(..).for_each(|value| self.names[value] = None);
        }
        for &Resident { value, name } in &self.plan.residents[indices(&list)] {
            self.names[value] = Some(name);
            self.held[value.class() as usize].push(value);
        }
        self.held_list = list;
    }

    /// Returns the residents at the end.
    fn walk_body(&mut self, block: BlockId, entry: Range<u32>) -> Range<u32> {
        let (function, body) = (self.function, self.function.code.body(block));
        (self.block, self.length, self.calls) =
            (block, body.len() as u32, self.values.calls(block));
        self.take_up(entry);
        self.look_ahead();
        let first = function.code.cfg.blocks[block].insts.start;
        for (position, inst) in (0..).zip(body) {
            if !inst.operand_range().is_empty()
                || inst.opcode.is_call()
                || !inst.extra.clobbers.is_empty()
            {
                self.position = position;
                self.step(InstId(first.0 + position), inst);
            }
        }
        let start = self.plan.residents.len() as u32;
        for held in &self.held {
            let resident =
                |&value| Resident { value, name: self.names[value].expect("it is held") };
            self.plan.residents.extend(held.iter().map(resident));
        }
        self.held_list = start..self.plan.residents.len() as u32;
        self.held_list.clone()
    }

    /// Finds the next use of each value after the block, and of each resident. Those with none go.
    fn look_ahead(&mut self) {
        let block = self.block;
        self.next_uses.for_each_live_out(self.function, self.values, block, |entry| {
            let need = &mut self.needs[entry.value];
            if std::mem::replace(&mut need.exit_block, block) == block {
                need.after_exit.merge(entry.next);
            } else {
                need.after_exit = entry.next;
            }
        });
        for &value in self.held.iter().flatten() {
            self.needs[value].next = self.next_use(value, NOWHERE);
        }
        for &(value, position) in self.values.first_reads(block) {
            self.needs[value].next = NextUse::at(position);
        }
        for held in &mut self.held {
            held.retain(|&value| {
                let is_dead = self.needs[value].next.is_never();
                if is_dead {
                    self.names[value] = None;
                }
                !is_dead
            });
        }
    }

    /// The use of a value that the block next reads at this position, or [`NOWHERE`].
    #[inline(always)]
    fn next_use(&self, value: VReg, next_read: u32) -> NextUse {
        if next_read != NOWHERE {
            return NextUse::at(next_read);
        }
        let Need { after_exit: next, exit_block, .. } = self.needs[value];
        if exit_block != self.block
            || (!next.is_near(value.class()) && self.values[value].is_constant())
        {
            return NextUse::NEVER;
        }
        NextUse { distance: next.distance + self.length as f32, ..next }
    }

    #[inline]
    fn step(&mut self, id: InstId, inst: &Inst) {
        let (run, operands) = (inst.operand_range(), self.function.operands(inst));
        let values = self.values;
        let next_reads = &values.next_reads[run.clone()];
        let with_next_reads = || operands.iter().zip(next_reads.iter().copied());

        // What stays in a register until the results are written, beside the values that live on.
        let mut late = [0; 3];
        let (mut has_late_uses, mut may_fold) = (inst.extra.has_tie, true);
        for (index, (operand, next_read)) in run.zip(with_next_reads()) {
            let value = operand.reg();
            has_late_uses |= operand.is_def() != operand.is_late();
            if operand.is_def() {
                late[value.class() as usize] += 1;
                continue;
            }
            match self.names[value].or_else(|| self.fetch(id, value, next_read, may_fold)) {
                None => may_fold = false,
                Some(name) if name != value => self.plan.renames.push((index as u32, name)),
                Some(_) => {}
            }
        }

        for (operand, next_read) in with_next_reads() {
            let value = operand.reg();
            if operand.is_def() || self.names[value].is_none() {
                continue;
            }
            let next = self.next_use(value, next_read);
            self.needs[value].next = next;
            if self.is_done_with(value, next) {
                let class = value.class();
                let at = self.held[class as usize].iter().rposition(|&held| held == value);
                self.evict(class, at.expect("a value with a name is held"));
                late[class as usize] +=
                    usize::from(has_late_uses && self.is_read_late(inst, value));
            }
        }

        let mut clobbers = inst.extra.clobbers;
        if inst.opcode.is_call() {
            self.cross_call(inst);
            clobbers = self.function.clobbers(inst);
        }
        clobbers &= self.allocatable;
        if !clobbers.is_empty() {
            for class in RegClass::ALL {
                late[class as usize] += (clobbers & RegSet::of_class(class)).len();
            }
        }
        for class in RegClass::ALL {
            let taken = late[class as usize];
            if taken > 0 && self.held[class as usize].len() + taken > self.limits[class as usize] {
                let is_kept =
                    |walker: &Self, value| has_late_uses && walker.is_read_late(inst, value);
                self.make_room(class, taken, is_kept);
            }
        }
        // A result that may have any register must stay out of the clobbers, as a late use must.
        let is_free = |operand: &RegOperand| operand.is_def() && operand.fixed().is_none();
        if !clobbers.is_empty() && !has_late_uses && !operands.iter().any(is_free) {
            self.plan.uncrossed.push((id, self.held.each_ref().map(Vec::is_empty)));
        }

        for (operand, next_read) in with_next_reads().filter(|(operand, _)| operand.is_def()) {
            let (value, next) = (operand.reg(), self.next_use(operand.reg(), next_read));
            // A terminator has no place after it for a store, so its successors must see the value.
            if !next.is_never() || self.position + 1 == self.length {
                self.hold(value, value, next);
            }
        }
    }

    /// Reloads a value that the instruction reads, and gives its name, or else folds it in.
    #[inline(never)]
    fn fetch(&mut self, id: InstId, value: VReg, next_read: u32, may_fold: bool) -> Option<VReg> {
        let inst = &self.function.code.insts[id];
        let fold =
            if may_fold { Fold::find(self.function, self.values, inst, value) } else { None };
        self.note_reload(self.block, value);
        if let Some(fold) = fold
            && !self.is_worth_a_register(value, self.next_use(value, next_read))
        {
            self.plan.folds.push((self.block, id, fold));
            return None;
        }
        let operands = self.function.operands(inst);
        let is_read = |_: &Self, other| operands.iter().any(|operand| operand.reg() == other);
        self.make_room(value.class(), 1, is_read);
        let name = self.plan.vregs.next(value.class());
        let action = Action::Reload { from: Home::Of(value), name, fold };
        self.plan.insertions.push(Insertion { block: self.block, before: id, action });
        self.hold(value, name, NextUse::at(self.position));
        Some(name)
    }

    #[inline(always)]
    fn hold(&mut self, value: VReg, name: VReg, next: NextUse) {
        let class = value.class() as usize;
        let is_crowded = self.held[class].len() + 2 >= self.limits[class];
        if is_crowded && self.plan.crowded.last() != Some(&self.block) {
            self.plan.crowded.push(self.block);
        }
        self.names[value] = Some(name);
        self.needs[value].next = next;
        self.held[class].push(value);
        self.plan.peak_pressure[class] = self.plan.peak_pressure[class].max(self.held[class].len());
    }

    #[inline]
    fn is_done_with(&self, value: VReg, next: NextUse) -> bool {
        next.is_never()
            || (self.values[value].is_constant()
                && !self.is_in_loop()
                && self.seen_from_here(value, next).remoteness() > MAX_CONSTANT_REMOTENESS)
    }

    /// A rare block of a loop shows by where it leads. What it dropped would be made again there.
    fn is_in_loop(&self) -> bool {
        let cfg = &self.function.code.cfg;
        let is_frequent = |block| cfg.frequency(block) >= MIN_LOOP_FREQUENCY;
        is_frequent(self.block)
            || matches!(cfg.edges(self.block), [only] if is_frequent(only.target))
    }

    /// Whether the instruction still needs the value's register when it writes its results. With a
    /// tied operand, regalloc2 counts all the other uses so.
    fn is_read_late(&self, inst: &Inst, value: VReg) -> bool {
        let is_overwritten = self.function.ties(inst).any(|[source, _]| source == value);
        !is_overwritten && self.function.operands(inst).iter().any(|operand| operand.reg() == value)
    }

    /// Notes that the block reads the value from outside the registers.
    pub fn note_reload(&mut self, block: BlockId, value: VReg) {
        let facts = &self.values[value];
        self.has_slot[value] = true;
        if facts.width >= Width::B256 && !facts.is_constant() {
            self.plan.wide_accesses += self.function.code.cfg.frequency(block);
        }
    }

    /// Whether to reload a value that the instruction could read from memory.
    fn is_worth_a_register(&self, value: VReg, next: NextUse) -> bool {
        if self.is_done_with(value, next) || self.seen_from_here(value, next).probability < 0.25 {
            return false;
        }
        let (class, own) = (value.class(), self.merit_of_evicting(value, next));
        let held = &self.held[class as usize];
        // One more register is for the result.
        held.len() + 1 < self.limits[class as usize]
            || held
                .iter()
                .any(|&held| self.merit_of_evicting(held, self.needs[held].next) > 2.0 * own)
    }

    fn seen_from_here(&self, value: VReg, next: NextUse) -> NextUse {
        let is_past_call = self.calls.first().is_some_and(|&call| (call as f32) < next.distance);
        let next = NextUse { distance: next.distance - self.position as f32, ..next };
        if is_past_call && self.values[value].preserved_in.is_none() {
            next.past_eviction()
        } else {
            next
        }
    }

    fn merit_of_evicting(&self, value: VReg, next: NextUse) -> f32 {
        self.seen_from_here(value, next).remoteness() / self.eviction_cost(self.block, value)
    }

    pub fn eviction_cost(&self, block: BlockId, value: VReg) -> f32 {
        let (facts, cfg) = (&self.values[value], &self.function.code.cfg);
        if facts.is_constant() {
            CONSTANT_COST
        } else if self.has_slot[value] {
            1.0
        } else {
            1.0 + STORE_COST * (cfg.frequency(facts.block) / cfg.frequency(block)).min(1.0)
        }
    }

    /// Evicts values until `wanted` registers are free, or only those are left that must be kept.
    #[inline(never)]
    fn make_room(&mut self, class: RegClass, wanted: usize, is_kept: impl Fn(&Self, VReg) -> bool) {
        let room = self.limits[class as usize].saturating_sub(wanted);
        while self.held[class as usize].len() > room {
            let held = self.held[class as usize].iter().copied().enumerate();
            let mut candidates = held.filter(|&(_, value)| !is_kept(self, value));
            let merit = |(at, value)| (at, self.merit_of_evicting(value, self.needs[value].next));
            let chosen = match room {
                0 => candidates.next_back().map(|(at, _)| at),
                _ => candidates.map(merit).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| at),
            };
            let Some(at) = chosen else { return };
            self.evict(class, at);
        }
    }

    #[inline]
    fn evict(&mut self, class: RegClass, at: usize) {
        let value = self.held[class as usize].swap_remove(at);
        self.names[value] = None;
    }

    /// Leaves only the values that were given a callee-saved register which this call keeps.
    ///
    /// A second return from `setjmp` finds those registers as they were, but regalloc2 may have
    /// given any slot of its own to another value by then. So there, it gets no value at all.
    fn cross_call(&mut self, inst: &Inst) {
        self.calls = &self.calls[1..];
        if returns_twice(self.function, inst) {
            for value in self.held.iter_mut().flat_map(|held| held.drain(..)) {
                self.names[value] = None;
            }
        } else if self.function.is_ordinary_call(inst) {
            for at in (0..self.held[RegClass::Gpr as usize].len()).rev() {
                let value = self.held[RegClass::Gpr as usize][at];
                match (self.values[value].preserved_in, self.names[value]) {
                    (Some(reg), Some(name)) if !inst.extra.clobbers.contains(reg) => {
                        if self.needs[value].preserved_name.replace(name) != Some(name) {
                            self.plan.preserved.push((name, reg));
                        }
                    }
                    _ => self.evict(RegClass::Gpr, at),
                }
            }
        }
    }
}
