//! Decides, for a variable with `#dbg_assign` records, where its memory holds its value.
//!
//! A record marks where the source assigns, and its id links it to the stores that carry the
//! assignment out. The optimiser may delete those stores, merge them, or move them either way.
//! Memory is right only once both the record and the store have been passed:
//!
//! | Passed | The assigned bits are |
//! |---|---|
//! | The store, then the record, or the record, then the store | In memory |
//! | The record alone | The record's value, until anything is written: a callee may assign them |
//! | The store alone | Unknown, as memory has a value that the variable has yet to get |
//!
//! Most variables have each store right before its record, and are simply declared at their `alloca`.

use std::collections::VecDeque;
use std::ops::Range;

use faro_ir::metadata::{Attachment, DebugRecord};
use faro_ir::{
    Attr, Block, Callee, Constant, Function, Inst, Instruction, Intrinsic, Md, Op, Result, Type,
    Value,
};
use smallvec::SmallVec;

use super::variables::{Draft, Expressions, Local};
use crate::Map;
use crate::expression::{Expression, WHOLE};

/// A variable whose memory goes stale in more separate places than this gets no location.
const MAX_CUTS: usize = 64;
/// How many `getelementptr`s are looked through.
const MAX_OFFSETS: usize = 4;

/// The part of a `#dbg_assign` that is about memory.
#[derive(Clone, Copy)]
pub struct Assignment {
    id: Md,
    /// The variable starts at `offset` from `base`.
    base: Value,
    offset: i64,
    /// Whether it is the record of the `alloca` itself, which assigns nothing.
    is_creation: bool,
}

impl Assignment {
    /// `None` if the record is of another kind, or its memory is gone.
    pub fn of(
        function: &Function,
        record: &DebugRecord,
        draft: &Draft,
        words: &mut Vec<u64>,
    ) -> Result<Option<Assignment>> {
        let Some(assignment) = record.assignment else { return Ok(None) };
        let Some(address @ (Value::Inst(_) | Value::Argument(_))) =
            function.assigned_address(assignment)
        else {
            return Ok(None);
        };
        function.module.expression(assignment.address_expression, words)?;
        let added = match words[..] {
            [] => 0,
            [operator, bytes] if operator == gimli::DW_OP_plus_uconst.0.into() => bytes as i64,
            _ => return Ok(None),
        };
        let (base, offset) = base_and_offset(function, address);
        let is_creation = matches!(*function.record_operands(record), [value]
            if function.type_of(value) == Type::I1
                && matches!(function.constant(value), Some(Constant::Undef | Constant::Poison)));
        let offset = offset.wrapping_add(added).wrapping_sub((draft.bits.start / 8).into());
        Ok(Some(Assignment { id: assignment.id, base, offset, is_creation }))
    }
}

fn base_and_offset(function: &Function, mut address: Value) -> (Value, i64) {
    let mut offset = 0i64;
    for _ in 0..MAX_OFFSETS {
        let Value::Inst(inst) = address else { break };
        let inst = function.inst(inst);
        let (Op::Gep { source }, &[base, index]) = (inst.op, inst.operands) else { break };
        let Some(count @ ..0x8000_0000) = function.unsigned(index) else { break };
        offset = offset.wrapping_add(count.wrapping_mul(function.scope.size(source)) as i64);
        address = base;
    }
    (address, offset)
}

/// One assignment to some bits of one local. It may have several records and several stores.
struct Link {
    /// One of its records.
    draft: Draft,
    assignment: Assignment,
    /// Its bit in a [`State`]. One that has none is never found to be half done.
    bit: u128,
}

#[derive(Clone, Copy)]
enum Event {
    /// A store and its record at once, or the creation of the variable.
    Both(usize),
    Store(usize),
    /// A draft, and its link if it has an address.
    Record(usize, Option<usize>),
}

/// The links that are half done on every path.
#[derive(Clone, Copy, PartialEq, Eq)]
struct State {
    recorded: u128,
    stored: u128,
}

/// What an event shows of its bits.
enum Verdict {
    InMemory(usize),
    Unknown(usize),
    AsRecorded(usize),
}

struct Analysis<'a> {
    function: &'a Function<'a>,
    drafts: &'a [Draft],
    links: Vec<Link>,
    /// In order, each with the instruction that it comes before.
    events: Vec<(Inst, Event)>,
    /// The links that have a bit.
    followed: Vec<usize>,
    /// For each local, the bits from the first to the last that are ever in memory.
    in_memory: Vec<Option<Range<u32>>>,
}

/// Replaces the drafts of the locals that have `assigned` ones by drafts that need no more thought.
pub fn resolve(
    function: &Function,
    drafts: &mut Vec<Draft>,
    assigned: &[(usize, Assignment)],
    locals: &[Local],
    expressions: &mut Expressions,
) {
    let analysis = Analysis::new(function, drafts, assigned, locals.len());
    let outcomes = analysis.outcomes();
    let mut resolved: Vec<Draft> =
        drafts.iter().filter(|draft| !analysis.concerns(draft)).cloned().collect();
    let plans = plans(&outcomes, locals);
    for (mut draft, assignment) in outcomes {
        let plan = &plans[&draft.local];
        if let Some(assignment) = assignment {
            (draft.operand, draft.operand_bytes) = (Some(assignment.base), 8);
            draft.expression = expressions.number(Expression::InMemory(assignment.offset));
        }
        match (plan, assignment) {
            (Plan::Declared, Some(assignment)) if assignment.is_creation => {
                resolved.push(Draft { is_declaration: true, ..draft })
            }
            (Plan::Declared | Plan::Hidden, _) => {}
            (Plan::Cut(_), None) => resolved.push(draft),
            (Plan::Cut(cuts), Some(_)) => {
                let atoms = cuts.array_windows().map(|&[start, end]| start..end);
                let covered = atoms.filter(|atom| covers(&draft.bits, atom) && atom.start % 8 == 0);
                resolved.extend(covered.map(|bits| Draft { bits, ..draft }));
            }
        }
    }
    resolved.sort_by_key(|draft| draft.before);
    *drafts = resolved;
}

/// How a local that is at times in memory is described.
enum Plan {
    /// It always is.
    Declared,
    /// The bits between each two of these are in memory or not, apart from the others.
    Cut(Vec<u32>),
    Hidden,
}

fn plans(outcomes: &[(Draft, Option<Assignment>)], locals: &[Local]) -> Map<u32, Plan> {
    let mut by_local: Vec<_> = outcomes.iter().collect();
    by_local.sort_by_key(|(draft, _)| draft.local);
    let mut plans = Map::default();
    for own in by_local.chunk_by(|a, b| a.0.local == b.0.local) {
        let local = own[0].0.local;
        let is_creation =
            |assignment: Option<Assignment>| assignment.is_some_and(|a| a.is_creation);
        let created: Vec<_> =
            own.iter().filter(|outcome| is_creation(outcome.1)).take(MAX_CUTS).collect();
        let is_declared = own.iter().all(|(draft, assignment)| {
            assignment.is_some()
                && created.iter().any(|(whole, _)| covers(&whole.bits, &draft.bits))
        });
        if is_declared {
            plans.insert(local, Plan::Declared);
            continue;
        }
        let end = match locals[local as usize].size {
            0 => WHOLE.end,
            size => size,
        };
        let cuts_of = |is_wanted: &dyn Fn(Option<Assignment>) -> bool| {
            let wanted = own.iter().filter(|outcome| is_wanted(outcome.1));
            let mut cuts: Vec<u32> =
                wanted.flat_map(|(draft, _)| [draft.bits.start, draft.bits.end.min(end)]).collect();
            cuts.sort_unstable();
            cuts.dedup();
            (cuts.len() <= MAX_CUTS).then_some(cuts)
        };
        let cuts = cuts_of(&|_| true)
            .or_else(|| cuts_of(&|assignment| assignment.is_none() || is_creation(assignment)));
        plans.insert(local, cuts.map_or(Plan::Hidden, Plan::Cut));
    }
    plans
}

fn covers(outer: &Range<u32>, inner: &Range<u32>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

fn overlap(a: &Range<u32>, b: &Range<u32>) -> bool {
    a.start < b.end && b.start < a.end
}

impl<'a> Analysis<'a> {
    fn new(
        function: &'a Function<'a>,
        drafts: &'a [Draft],
        assigned: &[(usize, Assignment)],
        locals: usize,
    ) -> Analysis<'a> {
        let mut analysis = Analysis {
            function,
            drafts,
            links: Vec::new(),
            events: Vec::new(),
            followed: Vec::new(),
            in_memory: vec![None; locals],
        };
        let mut link_numbers = Map::default();
        let mut links_of_id = Map::<Md, SmallVec<[usize; 1]>>::default();
        let mut link_of_draft = vec![None; drafts.len()];
        for &(index, assignment) in assigned {
            let draft = &drafts[index];
            let span = analysis.in_memory[draft.local as usize].get_or_insert(draft.bits.clone());
            *span = span.start.min(draft.bits.start)..span.end.max(draft.bits.end);
            let key = (assignment.id, draft.local, draft.bits.clone(), assignment.base);
            link_of_draft[index] = Some(*link_numbers.entry(key).or_insert_with(|| {
                if !assignment.is_creation {
                    links_of_id.entry(assignment.id).or_default().push(analysis.links.len());
                }
                analysis.links.push(Link { draft: draft.clone(), assignment, bit: 0 });
                analysis.links.len() - 1
            }));
        }
        let stores = function.attachments.iter().filter(|store| store.1 == Attachment::AssignId);
        for &(inst, _, id) in stores {
            let links = links_of_id.get(&id).into_iter().flatten().take(MAX_CUTS);
            analysis.events.extend(links.map(|&link| (Inst(inst.0 + 1), Event::Store(link))));
        }
        analysis.add_lifetime_starts();
        analysis.add_records(&link_of_draft);
        analysis.give_out_bits();
        analysis
    }

    /// Whether the draft is about bits that are at times in memory.
    fn concerns(&self, draft: &Draft) -> bool {
        self.in_memory[draft.local as usize].as_ref().is_some_and(|span| overlap(span, &draft.bits))
    }

    /// Each start of an `alloca`'s lifetime creates its variables anew.
    fn add_lifetime_starts(&mut self) {
        let mut creations = Map::<Value, SmallVec<[usize; 1]>>::default();
        for (index, link) in
            self.links.iter().enumerate().filter(|(_, link)| link.assignment.is_creation)
        {
            creations.entry(link.assignment.base).or_default().push(index);
        }
        for inst in (0..self.function.inst_count() as u32).map(Inst) {
            if let Instruction { op: Op::Call(call), operands: [address], .. } =
                self.function.inst(inst)
                && let Callee::Intrinsic(Intrinsic::LifetimeStart, _) =
                    self.function.call(call).callee
            {
                let links = creations.get(address).into_iter().flatten().take(MAX_CUTS);
                self.events.extend(links.map(|&link| (Inst(inst.0 + 1), Event::Both(link))));
            }
        }
    }

    /// Merges the records into the events, which so far are those of instructions.
    fn add_records(&mut self, link_of_draft: &[Option<usize>]) {
        let mut stores = std::mem::take(&mut self.events);
        stores.sort_by_key(|store| store.0);
        let mut stores = stores.into_iter().peekable();
        // Where the events at the current instruction start.
        let mut group = 0;
        for (index, draft) in self.drafts.iter().enumerate() {
            if !self.concerns(draft) {
                continue;
            }
            self.events
                .extend(std::iter::from_fn(|| stores.next_if(|store| store.0 <= draft.before)));
            group += self.events[group..].partition_point(|event| event.0 < draft.before);
            let event = match link_of_draft[index] {
                Some(link) if self.links[link].assignment.is_creation => Event::Both(link),
                Some(link) => {
                    let is_own =
                        |event: &(Inst, Event)| matches!(event.1, Event::Store(own) if own == link);
                    match self.events[group..].iter().take(MAX_CUTS).position(is_own) {
                        Some(store) => {
                            self.events.remove(group + store);
                            Event::Both(link)
                        }
                        None => Event::Record(index, Some(link)),
                    }
                }
                None => Event::Record(index, None),
            };
            self.events.push((draft.before, event));
        }
        self.events.extend(stores);
    }

    /// Only a link that has both a lone store and a lone record can be finished by either.
    fn give_out_bits(&mut self) {
        let mut has_lone_store = vec![false; self.links.len()];
        for &(_, event) in &self.events {
            if let Event::Store(link) = event {
                has_lone_store[link] = true;
            }
        }
        for &(_, event) in &self.events {
            if let Event::Record(_, Some(link)) = event
                && std::mem::take(&mut has_lone_store[link])
                && let Some(bit) = 1u128.checked_shl(self.followed.len() as u32)
            {
                self.links[link].bit = bit;
                self.followed.push(link);
            }
        }
    }

    fn events_of(&self, block: Block) -> &[(Inst, Event)] {
        let first = self.function.insts(block).next().expect("a block has a terminator");
        let rest = &self.events[self.events.partition_point(|event| event.0 < first)..];
        &rest[..rest.partition_point(|event| event.0 <= self.function.terminator(block))]
    }

    /// The links that a later assignment to the bits of `draft` overtakes, its own among them.
    fn overtaken(&self, draft: &Draft) -> u128 {
        let links = self.followed.iter().map(|&link| &self.links[link]);
        links
            .filter(|link| {
                link.draft.local == draft.local && overlap(&link.draft.bits, &draft.bits)
            })
            .fold(0, |bits, link| bits | link.bit)
    }

    fn step(&self, state: &mut State, event: Event) -> Verdict {
        let before = *state;
        match event {
            Event::Both(link) => {
                let overtaken = self.overtaken(&self.links[link].draft);
                state.recorded &= !overtaken;
                state.stored &= !overtaken;
                Verdict::InMemory(link)
            }
            Event::Store(link) => {
                let Link { ref draft, bit, .. } = self.links[link];
                state.stored &= !self.overtaken(draft);
                if before.recorded & bit != 0 {
                    state.recorded &= !bit;
                    return Verdict::InMemory(link);
                }
                state.stored |= bit;
                Verdict::Unknown(link)
            }
            Event::Record(draft, link) => {
                let bit = link.map_or(0, |link| self.links[link].bit);
                state.recorded &= !self.overtaken(&self.drafts[draft]);
                if let Some(link) = link
                    && before.stored & bit != 0
                {
                    state.stored &= !bit;
                    return Verdict::InMemory(link);
                }
                state.recorded |= bit;
                Verdict::AsRecorded(draft)
            }
        }
    }

    /// The state at the start of each block. A state only loses bits, so this ends.
    fn entry_states(&self) -> Vec<Option<State>> {
        let mut states = vec![None; self.function.block_count()];
        states[0] = Some(State { recorded: 0, stored: 0 });
        let mut pending = VecDeque::from_iter((!self.followed.is_empty()).then_some(Block(0)));
        while let Some(block) = pending.pop_front() {
            let mut state: State = states[block.index()].expect("a pending block has a state");
            for &(_, event) in self.events_of(block) {
                self.step(&mut state, event);
            }
            for &next in self.function.successors(block) {
                let known = states[next.index()].unwrap_or(state);
                let recorded = known.recorded & state.recorded;
                let met = Some(State { recorded, stored: known.stored & state.stored });
                if std::mem::replace(&mut states[next.index()], met) != met {
                    pending.push_back(next);
                }
            }
        }
        states
    }

    /// Drafts in order. Those with an assignment say that their bits are in its memory.
    fn outcomes(&self) -> Vec<(Draft, Option<Assignment>)> {
        let states = self.entry_states();
        let unknown = |draft: &Draft, before| Draft {
            before,
            operand: None,
            expression: Expressions::UNKNOWN,
            is_declaration: false,
            ..draft.clone()
        };
        let mut outcomes = Vec::with_capacity(self.events.len());
        // The values that hold until the next write.
        let mut fleeting: Vec<&Draft> = Vec::new();
        for group in
            self.events.chunk_by(|a, b| self.function.block_of(a.0) == self.function.block_of(b.0))
        {
            let block = self.function.block_of(group[0].0);
            let last = self.function.terminator(block);
            let mut state = states[block.index()].unwrap_or(State { recorded: 0, stored: 0 });
            for (index, &(before, event)) in group.iter().enumerate() {
                match self.step(&mut state, event) {
                    Verdict::InMemory(link) => {
                        let Link { ref draft, assignment, .. } = self.links[link];
                        fleeting.retain(|old| {
                            old.local != draft.local || !covers(&draft.bits, &old.bits)
                        });
                        outcomes.push((unknown(draft, before), Some(assignment)));
                    }
                    Verdict::Unknown(link) => {
                        outcomes.push((unknown(&self.links[link].draft, before), None))
                    }
                    Verdict::AsRecorded(draft) => {
                        fleeting.push(&self.drafts[draft]);
                        outcomes.push((self.drafts[draft].clone(), None));
                    }
                }
                let until = group.get(index + 1).map_or(last.0 + 1, |next| next.0.0);
                if !fleeting.is_empty()
                    && let Some(end) = (before.0..until)
                        .map(Inst)
                        .find(|&inst| inst == last || self.may_write(inst))
                {
                    outcomes.extend(fleeting.drain(..).map(|draft| (unknown(draft, end), None)));
                }
            }
        }
        outcomes
    }

    fn may_write(&self, inst: Inst) -> bool {
        match self.function.inst(inst).op {
            Op::Store(_) | Op::CmpXchg { .. } | Op::AtomicRmw(..) | Op::VaArg => true,
            Op::Call(call) => {
                let call = self.function.call(call);
                let is_marker = matches!(
                    call.callee,
                    Callee::Intrinsic(
                        Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd | Intrinsic::Assume,
                        _
                    )
                );
                let only_reads = |attr| self.function.call_has(call, attr);
                !(is_marker || only_reads(Attr::ReadNone) || only_reads(Attr::ReadOnly))
            }
            _ => false,
        }
    }
}
