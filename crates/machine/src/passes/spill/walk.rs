//! The walk through each block, which keeps the resident values within the registers.

use faro_isa::{RegClass, RegSet, Width};

use super::across_calls::returns_twice;
use super::fold::Fold;
use super::joins::Joins;
use super::next_use::{NextUse, NextUses, Released};
use super::plan::{Action, Boundaries, Home, Insertion, Plan, Resident};
use super::values::Values;
use crate::ids::{BlockId, IdVec, InstId};
use crate::ir::inst::Role;
use crate::ir::ssa::{Function, Inst, RegOperandExt, VReg};

/// What an eviction costs beside a reload's 1: a constant is often folded, and needs no slot.
const CONSTANT_COST: f32 = 0.7;
/// A store that runs as often as the reload adds this. The reload also has to wait for it.
const STORE_COST: f32 = 1.5;
/// Outside loops, a constant stays in its register only for a use this near.
const MAX_CONSTANT_REMOTENESS: f32 = 48.0;
const MIN_LOOP_FREQUENCY: f32 = 2.0;

/// A value in a register.
#[derive(Clone, Copy)]
pub struct Held {
    pub value: VReg,
    /// Its distance counts from the start of the block.
    pub next: NextUse,
    /// Whether a call in this block has been told to keep it in its callee-saved register.
    is_fixed: bool,
}

pub struct Walker<'a> {
    pub function: &'a mut Function,
    pub values: &'a Values,
    pub next_uses: &'a NextUses,
    pub released: &'a Released,
    pub plan: Plan,
    pub joins: Joins,
    /// The name of each value that is in a register.
    pub names: IdVec<VReg, Option<VReg>>,
    /// Whether the plan reloads the value somewhere, so that it is stored anyway.
    pub has_slot: IdVec<VReg, bool>,
    allocatable: RegSet,
    /// For each class.
    held: [Vec<Held>; 3],
    /// For each value, its next use from the start of the block.
    upcoming: IdVec<VReg, NextUse>,
    /// For each operand of the block, last first, its value's next use after its instruction.
    after: Vec<NextUse>,
    /// The positions in the block of the calls still to come, last first.
    calls: Vec<usize>,
    block: BlockId,
    position: usize,
}

/// The function changes only in that it has more virtual registers.
pub fn plan(
    function: &mut Function,
    values: &Values,
    next_uses: &NextUses,
    released: &Released,
) -> Plan {
    let cfg = &function.code.cfg;
    let mut walker = Walker {
        plan: Plan {
            blocks: IdVec::filled(cfg.blocks.len(), Boundaries::default()),
            ..Plan::default()
        },
        joins: Joins::new(function, next_uses),
        names: function.per_vreg(None),
        has_slot: function.per_vreg(false),
        allocatable: function.info.frame_kind.allocatable(),
        held: Default::default(),
        upcoming: function.per_vreg(NextUse::NEVER),
        after: Vec::new(),
        calls: Vec::new(),
        block: BlockId::ENTRY,
        position: 0,
        function,
        values,
        next_uses,
        released,
    };
    for block in walker.function.code.cfg.blocks.ids() {
        walker.walk(block);
    }
    walker.find_regrets();
    walker.plan
}

impl Walker<'_> {
    pub fn limit(&self, class: RegClass) -> usize {
        (self.allocatable & RegSet::of_class(class)).len()
    }

    fn walk(&mut self, block: BlockId) {
        self.block = block;
        let entry = match self.function.code.cfg.predecessors(block) {
            [] => 0..0,
            &[only] => self.plan.blocks[only].exit.clone(),
            _ => self.enter_join(block),
        };
        self.plan.blocks[block].entry = entry;
        self.look_ahead();
        for &Resident { value, name } in self.plan.entry(block) {
            let next = self.upcoming[value];
            if !next.is_never() {
                self.names[value] = Some(name);
                self.held[value.class() as usize].push(Held { value, next, is_fixed: false });
            }
        }
        self.forget_upcoming();

        let body = self.function.code.cfg.blocks[block].insts;
        for (position, id) in body.iter().enumerate() {
            self.position = position;
            self.step(id);
        }

        let exit =
            self.held.iter_mut().flat_map(|held| held.drain(..)).map(|Held { value, .. }| {
                Resident { value, name: self.names[value].take().expect("it is held") }
            });
        self.plan.blocks[block].exit = self.plan.list(exit);
        if let [edge] = self.function.code.cfg.edges(block)
            && edge.target <= block
        {
            self.connect(block, edge.target);
        }
    }

    /// Fills `upcoming`, `after` and `calls`.
    fn look_ahead(&mut self) {
        let (function, body) = (&*self.function, self.function.code.body(self.block));
        for &(value, next) in self.next_uses.live_out(self.block) {
            self.upcoming[value] = NextUse { distance: next.distance + body.len() as f32, ..next };
        }
        for (position, inst) in body.iter().enumerate().rev() {
            let operands = function.operands(inst);
            self.after.extend(operands.iter().rev().map(|operand| self.upcoming[operand.reg()]));
            for operand in operands {
                self.upcoming[operand.reg()] =
                    if operand.is_def() { NextUse::NEVER } else { NextUse::at(position) };
            }
            if inst.opcode.is_call() {
                self.calls.push(position);
            }
        }
    }

    fn forget_upcoming(&mut self) {
        for &(value, _) in self.next_uses.live_out(self.block) {
            self.upcoming[value] = NextUse::NEVER;
        }
        for inst in self.function.code.body(self.block) {
            for operand in self.function.operands(inst) {
                self.upcoming[operand.reg()] = NextUse::NEVER;
            }
        }
    }

    fn step(&mut self, id: InstId) {
        let inst = self.function.code.insts[id];
        let run = inst.operand_range();
        // `after[first + n]` is for the operand that is `n` from the end.
        let first = self.after.len() - run.len();
        let after = |walker: &Self, index: usize| walker.after[first + (run.end - 1 - index)];

        let mut folded = None;
        // What stays in a register until the results are written, beside the values that live on.
        let (mut results, mut has_late_uses) = ([0; 3], false);
        for index in run.clone() {
            let operand = self.function.operands[index];
            let (value, role) = (operand.reg(), operand.role());
            has_late_uses |= !matches!(role, Role::Use | Role::Def);
            if role.is_def() {
                results[value.class() as usize] += 1;
                continue;
            }
            if self.names[value].is_none() {
                let fold = match folded {
                    None => Fold::find(self.function, self.values, &inst, value),
                    Some(_) => None,
                };
                self.note_reload(self.block, value);
                if let Some(fold) = fold
                    && !self.is_worth_a_register(value, after(self, index))
                {
                    self.plan.folds.push((self.block, id, fold));
                    folded = Some(value);
                    continue;
                }
                self.reload(id, value, fold);
            }
            if let Some(name) = self.names[value].filter(|&name| name != value) {
                self.plan.renames.push((index as u32, name));
            }
        }

        let mut late = results;
        for index in run.clone() {
            let (operand, next) = (self.function.operands[index], after(self, index));
            let value = operand.reg();
            if operand.is_def() || self.names[value].is_none() {
                continue;
            }
            let class = value.class() as usize;
            let at = self.held[class].iter().position(|held| held.value == value);
            let at = at.expect("a value with a name is held");
            self.held[class][at].next = next;
            if self.is_done_with(value, next) {
                self.evict(value.class(), at);
                late[class] += usize::from(has_late_uses && self.is_read_late(&inst, value));
            }
        }

        if inst.opcode.is_call() {
            self.cross_call(&inst);
        }
        let clobbers = self.function.clobbers(&inst) & self.allocatable;
        for class in RegClass::ALL {
            let taken = late[class as usize] + (clobbers & RegSet::of_class(class)).len();
            if taken > 0 {
                let is_kept =
                    |walker: &Self, value| has_late_uses && walker.is_read_late(&inst, value);
                self.make_room(class, taken, is_kept);
            }
        }
        if !clobbers.is_empty() && !has_late_uses {
            self.plan.uncrossed.push((id, self.held.each_ref().map(Vec::is_empty)));
        }

        for index in run.clone() {
            let (operand, next) = (self.function.operands[index], after(self, index));
            // A terminator has no place after it for a store, so its successors must see the value.
            let ends_block = id == self.function.code.cfg.blocks[self.block].insts.last();
            if operand.is_def() && (!next.is_never() || ends_block) {
                self.hold(operand.reg(), operand.reg(), next);
            }
        }
        self.after.truncate(first);
    }

    fn hold(&mut self, value: VReg, name: VReg, next: NextUse) {
        let is_crowded = self.held[value.class() as usize].len() + 2 >= self.limit(value.class());
        if is_crowded && self.plan.crowded.last() != Some(&self.block) {
            self.plan.crowded.push(self.block);
        }
        self.names[value] = Some(name);
        self.held[value.class() as usize].push(Held { value, next, is_fixed: false });
    }

    #[inline]
    fn is_done_with(&self, value: VReg, next: NextUse) -> bool {
        next.is_never()
            || (self.values[value].is_constant()
                && self.function.code.cfg.frequency(self.block) < MIN_LOOP_FREQUENCY
                && self.seen_from_here(value, next).remoteness() > MAX_CONSTANT_REMOTENESS)
    }

    /// Whether the instruction still needs the value's register when it writes its results. With a
    /// tied operand, regalloc2 counts all the other uses so.
    fn is_read_late(&self, inst: &Inst, value: VReg) -> bool {
        let operands = self.function.operands(inst);
        let is_overwritten =
            operands.windows(2).any(|pair| pair[1].role() == Role::Tied && pair[0].reg() == value);
        !is_overwritten && operands.iter().any(|operand| operand.reg() == value)
    }

    /// Notes that the block reads the value from outside the registers.
    pub fn note_reload(&mut self, block: BlockId, value: VReg) {
        let facts = &self.values[value];
        self.has_slot[value] = true;
        if facts.width >= Width::B256 && !facts.is_constant() {
            self.plan.wide_accesses += self.function.code.cfg.frequency(block);
        }
    }

    fn reload(&mut self, before: InstId, value: VReg, fold: Option<Fold>) {
        let inst = self.function.code.insts[before];
        let is_read = |walker: &Self, other| {
            walker.function.operands(&inst).iter().any(|operand| operand.reg() == other)
        };
        self.make_room(value.class(), 1, is_read);
        let name = self.function.new_reg(value.class());
        let action = Action::Reload { from: Home::Of(value), name, fold };
        self.plan.insertions.push(Insertion { block: self.block, before, action });
        self.hold(value, name, NextUse::at(self.position));
    }

    /// Whether to reload a value that the instruction could read from memory.
    fn is_worth_a_register(&self, value: VReg, next: NextUse) -> bool {
        if self.is_done_with(value, next) || self.seen_from_here(value, next).probability < 0.25 {
            return false;
        }
        let (class, own) = (value.class(), self.merit_of_evicting(value, next));
        let held = &self.held[class as usize];
        // One more register is for the result.
        held.len() + 1 < self.limit(class)
            || held.iter().any(|held| self.merit_of_evicting(held.value, held.next) > 2.0 * own)
    }

    fn seen_from_here(&self, value: VReg, next: NextUse) -> NextUse {
        let is_past_call = self.calls.last().is_some_and(|&call| (call as f32) < next.distance);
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
    #[inline]
    fn make_room(&mut self, class: RegClass, wanted: usize, is_kept: impl Fn(&Self, VReg) -> bool) {
        while self.held[class as usize].len() + wanted > self.limit(class) {
            let held = self.held[class as usize].iter().enumerate();
            let merits = held
                .filter(|(_, held)| !is_kept(self, held.value))
                .map(|(at, held)| (at, self.merit_of_evicting(held.value, held.next)));
            let Some((at, _)) = merits.max_by(|a, b| a.1.total_cmp(&b.1)) else { return };
            self.evict(class, at);
        }
    }

    #[inline]
    fn evict(&mut self, class: RegClass, at: usize) {
        let value = self.held[class as usize].swap_remove(at).value;
        self.names[value] = None;
    }

    /// Leaves only the values that were given a callee-saved register which this call keeps.
    ///
    /// A second return from `setjmp` finds those registers as they were, but regalloc2 may have
    /// given any slot of its own to another value by then. So there, it gets no value at all.
    fn cross_call(&mut self, inst: &Inst) {
        self.calls.pop();
        if returns_twice(self.function, inst) {
            for held in self.held.iter_mut().flat_map(|held| held.drain(..)) {
                self.names[held.value] = None;
            }
        } else if self.function.is_ordinary_call(inst) {
            for at in (0..self.held[RegClass::Gpr as usize].len()).rev() {
                let held = &mut self.held[RegClass::Gpr as usize][at];
                let kept = self.values[held.value].preserved_in;
                match kept.filter(|&reg| !inst.extra.clobbers.contains(reg)) {
                    Some(_) if held.is_fixed => {}
                    Some(reg) => {
                        held.is_fixed = true;
                        let name = self.names[held.value].expect("it is held");
                        self.plan.preserved.push((name, reg));
                    }
                    None => self.evict(RegClass::Gpr, at),
                }
            }
        }
    }
}
