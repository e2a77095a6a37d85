//! What holds each value and variable at one point. Every move of a variable is logged.

use faro_isa::RegSet;
use faro_mc::{DebugRecord, ExpressionId, VariableId};
use smallvec::SmallVec;

use crate::ids::SpillSlot;
use crate::ir::allocated::{Move, Storage};
use crate::ir::debug::{SizedValue, ValueId};
use crate::ir::locations::{Held, Holder, Locations};

/// This keeps the analysis linear. Past it, a fact is forgotten for each new one.
const MAX_FACTS: usize = 256;
const NO_SLOT: SpillSlot = SpillSlot(u32::MAX);
const XMM_BYTES: u8 = 16;

/// A variable or a value. The variables come first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Subject(u32);

impl Subject {
    const FIRST_VALUE: u32 = 1 << 31;

    pub fn split(self) -> Result<VariableId, ValueId> {
        self.0
            .checked_sub(Subject::FIRST_VALUE)
            .map_or(Ok(VariableId(self.0)), |value| Err(ValueId(value)))
    }

    fn variable(self) -> Option<VariableId> {
        self.split().ok()
    }
}

impl From<VariableId> for Subject {
    fn from(variable: VariableId) -> Subject {
        Subject(variable.0)
    }
}

impl From<ValueId> for Subject {
    fn from(value: ValueId) -> Subject {
        Subject(Subject::FIRST_VALUE + value.0)
    }
}

#[derive(Clone, Copy)]
pub struct Fact {
    subject: Subject,
    /// For a value it means nothing.
    expression: ExpressionId,
    regs: RegSet,
    /// The two that it was put in last.
    slots: [SpillSlot; 2],
    /// A narrower copy does not hold it.
    bytes: u8,
    /// What a debugger is told. It is one of the above, unless the operand is in no storage. It
    /// stays for as long as it is right, since each change lengthens a location list.
    shown: Holder,
}

impl Fact {
    fn new(subject: Subject, expression: ExpressionId, bytes: u8, shown: Holder) -> Fact {
        Fact { subject, expression, regs: RegSet::EMPTY, slots: [NO_SLOT; 2], bytes, shown }
    }

    fn held(&self) -> Held {
        (self.expression, self.shown)
    }

    fn is_in(&self, storage: Storage) -> bool {
        match storage {
            Storage::Reg(reg) => self.regs.contains(reg),
            Storage::Slot(slot) => self.slots.contains(&slot),
        }
    }

    fn add(&mut self, storage: Storage) {
        match storage {
            Storage::Reg(reg) => self.regs |= reg,
            Storage::Slot(slot) if self.shown == Holder::Spill(self.slots[1]) => {
                self.slots[0] = slot
            }
            Storage::Slot(slot) => self.slots = [slot, self.slots[0]],
        }
    }

    fn keep_slots(&mut self, is_kept: impl Fn(SpillSlot) -> bool) {
        self.slots = self.slots.map(|slot| if is_kept(slot) { slot } else { NO_SLOT });
    }

    /// The storage that is likely to keep it longest. Most high registers are callee-saved.
    fn best(&self) -> Option<Holder> {
        let slot = self.slots.into_iter().find(|&slot| slot != NO_SLOT);
        let saved = (self.regs & RegSet::of(&[faro_isa::Reg::RBX, faro_isa::Reg::RBP])).first();
        slot.map(Holder::Spill).or_else(|| saved.or(self.regs.iter().last()).map(Holder::Reg))
    }

    /// Mends `shown` after storage was taken away. Returns false if none is left.
    fn settle(&mut self) -> bool {
        let is_right = match self.shown {
            Holder::Reg(reg) => self.regs.contains(reg),
            Holder::Spill(slot) => self.slots.contains(&slot),
            Holder::Constant(_) | Holder::Awaited(_) => true,
        };
        is_right || self.best().inspect(|&best| self.shown = best).is_some()
    }

    /// `shown`, if the operand is in no storage.
    fn unstored(&self) -> Option<Holder> {
        matches!(self.shown, Holder::Constant(_) | Holder::Awaited(_)).then_some(self.shown)
    }
}

fn holder(storage: Storage) -> Holder {
    match storage {
        Storage::Reg(reg) => Holder::Reg(reg),
        Storage::Slot(slot) => Holder::Spill(slot),
    }
}

/// Whether both say the same, whichever storage they show.
pub fn are_same(first: &[Fact], second: &[Fact]) -> bool {
    let meaning = |fact: &Fact| {
        (fact.subject, fact.expression, fact.regs, fact.slots, fact.bytes, fact.unstored())
    };
    first.len() == second.len() && first.iter().map(meaning).eq(second.iter().map(meaning))
}

/// Leaves in `facts` what `others` say too.
pub fn keep_common(facts: &mut Vec<Fact>, mut others: &[Fact]) {
    facts.retain_mut(|fact| {
        while others.first().is_some_and(|other| other.subject < fact.subject) {
            others = &others[1..];
        }
        let Some(other) = others.first() else { return false };
        if (other.subject, other.expression, other.unstored())
            != (fact.subject, fact.expression, fact.unstored())
        {
            return false;
        }
        fact.regs &= other.regs;
        fact.bytes = fact.bytes.max(other.bytes);
        fact.keep_slots(|slot| other.slots.contains(&slot));
        fact.settle()
    });
}

pub struct Facts {
    /// Sorted by subject.
    list: Vec<Fact>,
    /// No other register holds anything.
    occupied: RegSet,
    /// If false, no variable awaits a value.
    may_await: bool,
    pub locations: Locations,
}

impl Facts {
    pub fn new(locations: Locations) -> Facts {
        Facts { list: Vec::new(), occupied: RegSet::EMPTY, may_await: false, locations }
    }

    pub fn all(&self) -> &[Fact] {
        &self.list
    }

    /// Replaces all facts.
    pub fn restart(&mut self, facts: &[Fact]) {
        facts.clone_into(&mut self.list);
        (self.occupied, self.may_await) = (RegSet::ALL | RegSet::AVX512, true);
        self.restart_log();
    }

    fn restart_log(&mut self) {
        let variables =
            self.list.iter().map_while(|fact| Some((fact.subject.variable()?, fact.held())));
        self.locations.restart(variables);
    }

    /// A jump to a snapshot replays its part of the log, so that part is kept in proportion to the facts.
    #[inline]
    pub fn snapshot(&mut self) -> u32 {
        if self.locations.backlog() > 2 * self.list.len() + 16 {
            self.restart_log();
        }
        self.locations.snapshot()
    }

    fn find(&self, subject: impl Into<Subject>) -> Result<usize, usize> {
        let subject = subject.into();
        self.list.binary_search_by_key(&subject, |fact| fact.subject)
    }

    fn set(&mut self, fact: Fact) {
        match self.find(fact.subject) {
            Ok(index) => self.list[index] = fact,
            Err(index) => self.list.insert(index, fact),
        }
        if let Some(variable) = fact.subject.variable() {
            self.locations.log(variable, Some(fact.held()));
        }
        if self.list.len() > MAX_FACTS {
            // The first variables are the function's own, which a user is most likely to ask for.
            self.remove(
                self.list.iter().rposition(|fact| fact.regs.is_empty()).unwrap_or(MAX_FACTS),
            );
        }
    }

    fn remove(&mut self, index: usize) {
        if let Some(variable) = self.list.remove(index).subject.variable() {
            self.locations.log(variable, None);
        }
    }

    pub fn forget(&mut self, subject: impl Into<Subject>) {
        if let Ok(index) = self.find(subject) {
            self.remove(index);
        }
    }

    /// `update` changes each fact that `is_touched`, and says whether anything is left of it.
    #[inline]
    fn revise(&mut self, is_touched: impl Fn(&Fact) -> bool, update: impl Fn(&mut Fact) -> bool) {
        let Some(first) = self.list.iter().position(&is_touched) else { return };
        let mut kept = first;
        for index in first..self.list.len() {
            let fact = &mut self.list[index];
            if is_touched(fact) {
                let shown = fact.shown;
                let is_left = update(fact) && fact.settle();
                if let Some(variable) = fact.subject.variable()
                    && (!is_left || fact.shown != shown)
                {
                    self.locations.log(variable, is_left.then(|| fact.held()));
                }
                if !is_left {
                    continue;
                }
            }
            self.list[kept] = self.list[index];
            kept += 1;
        }
        self.list.truncate(kept);
    }

    pub fn retain(&mut self, is_kept: impl Fn(Subject) -> bool) {
        self.revise(|fact| !is_kept(fact.subject), |_| false);
    }

    pub fn forget_constants(&mut self, is_stale: impl Fn(u32) -> bool) {
        self.revise(
            |fact| matches!(fact.shown, Holder::Constant(constant) if is_stale(constant)),
            |_| false,
        );
    }

    #[inline]
    pub fn clobber(&mut self, regs: RegSet) {
        if self.occupied.intersects(regs) {
            self.occupied -= regs;
            self.take_away(regs, |_| true);
        }
    }

    /// After `vzeroupper`, or a call that preserves the xmm registers.
    pub fn clobber_upper_halves(&mut self) {
        let vectors = self.occupied - RegSet::GPRS;
        if !vectors.is_empty() {
            self.take_away(vectors, |fact| fact.bytes > XMM_BYTES);
        }
    }

    fn take_away(&mut self, regs: RegSet, is_affected: impl Fn(&Fact) -> bool) {
        self.revise(
            |fact| fact.regs.intersects(regs) && is_affected(fact),
            |fact| {
                fact.regs -= regs;
                true
            },
        );
    }

    pub fn overwrite(&mut self, storage: Storage) {
        match storage {
            Storage::Reg(reg) => self.clobber(reg.into()),
            Storage::Slot(slot) => self.revise(
                |fact| fact.slots.contains(&slot),
                |fact| {
                    fact.keep_slots(|other| other != slot);
                    true
                },
            ),
        }
    }

    pub fn copy(&mut self, Move { to, from, width }: Move) {
        let is_whole = |fact: &Fact| u32::from(fact.bytes) <= width.bytes();
        if to == from {
            // A narrow copy clears the rest of its register.
            if let Storage::Reg(reg) = to {
                self.take_away(reg.into(), |fact| !is_whole(fact));
            }
            return;
        }
        self.overwrite(to);
        if matches!(from, Storage::Reg(reg) if !self.occupied.contains(reg)) {
            return;
        }
        for fact in self.list.iter_mut().filter(|fact| fact.is_in(from) && is_whole(fact)) {
            fact.add(to);
            self.occupied |= fact.regs;
        }
    }

    /// Gives the variable of a record an operand that is in no storage. Returns true.
    pub fn assign(&mut self, record: &DebugRecord, holder: Holder) -> bool {
        self.may_await |= matches!(holder, Holder::Awaited(_));
        self.set(Fact::new(
            record.variable.into(),
            record.expression,
            record.operand_bytes,
            holder,
        ));
        true
    }

    /// Gives it a value, and returns whether anything holds that.
    pub fn assign_value(&mut self, record: &DebugRecord, value: ValueId) -> bool {
        let Ok(index) = self.find(value) else { return false };
        let source = self.list[index];
        self.set(Fact {
            subject: record.variable.into(),
            expression: record.expression,
            bytes: record.operand_bytes,
            shown: source.best().unwrap_or(source.shown),
            ..source
        });
        true
    }

    /// An instruction has left `value` in `storage`.
    ///
    /// No storage can have the value of an earlier trip round a loop, and no variable can await a
    /// later one: neither holds on the first way here, and a fact must hold on all. So a value that
    /// is known already is a constant that is made again.
    pub fn define(&mut self, value: SizedValue, storage: Storage) {
        let unknown = Fact::new(value.id.into(), ExpressionId(0), value.bytes, holder(storage));
        let mut fact = self.find(value.id).map_or(unknown, |index| self.list[index]);
        fact.add(storage);
        self.occupied |= fact.regs;
        self.set(fact);
        if self.may_await {
            self.revise(
                |fact| fact.shown == Holder::Awaited(value.id),
                |fact| {
                    fact.shown = holder(storage);
                    fact.add(storage);
                    true
                },
            );
            self.may_await = self.list.iter().any(|fact| matches!(fact.shown, Holder::Awaited(_)));
        }
    }

    /// Parameters take their arguments all at once, as one may be another's argument.
    #[inline]
    pub fn bind(&mut self, bindings: &[(SizedValue, ValueId)]) {
        if bindings.is_empty() {
            return;
        }
        let argument = |&(parameter, argument): &(SizedValue, ValueId)| {
            let fact = self.list[self.find(argument).ok()?];
            // Its copies were checked only against its own size.
            (fact.bytes >= parameter.bytes).then_some(Fact { subject: parameter.id.into(), ..fact })
        };
        let bound: SmallVec<[Fact; 8]> = bindings.iter().filter_map(argument).collect();
        bindings.iter().for_each(|(parameter, _)| self.forget(parameter.id));
        bound.into_iter().for_each(|fact| self.set(fact));
    }
}
