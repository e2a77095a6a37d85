//! For debug information: finds where each source variable is before each instruction. The code does
//! not change.
//!
//! A note says that a variable takes a value. A forward analysis finds the facts "this register or
//! spill slot holds that value, or that variable", from the results that `record-values` put on
//! record and from the copies and clobbers of the final instructions. It trusts no pass in between: an
//! instruction whose record was lost defines unknown values, which costs coverage and never shows a
//! wrong one.

use std::ops::Range;

use faro_isa::RegSet;
use smallvec::SmallVec;

use crate::analysis::dataflow::{self, Direction};
use crate::ids::{BlockId, IdVec, indices};
use crate::ir::allocated::{Function, Inst, Move, Storage};
use crate::ir::debug::{DebugInfo, Holder, NoteValue, Origin, ResultSite, ValueId};
use crate::ir::inst::{Opcode, Operand};

/// These two keep the analysis linear. Past them, facts are forgotten.
const MAX_FACTS: usize = 384;
const MAX_ROUNDS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Content {
    Variable(u32),
    Value(ValueId),
}

type Fact = (Content, Holder);

pub fn run(function: &mut Function) {
    let debug = &function.info.debug;
    if debug.notes.is_empty() {
        return;
    }
    let cfg = &function.code.cfg;
    let mut tracker = Tracker::new(debug);
    let mut entries: IdVec<BlockId, Vec<Fact>> = IdVec::filled(cfg.blocks.len(), Vec::new());
    let mut exits: IdVec<BlockId, Option<Vec<Fact>>> = IdVec::filled(cfg.blocks.len(), None);
    let is_settled = dataflow::solve(cfg, Direction::Forward, MAX_ROUNDS, |block| {
        let mut known = cfg.predecessors(block).iter().filter_map(|&source| exits[source].as_ref());
        let mut common = known.next().cloned().unwrap_or_default();
        known.for_each(|other| common.retain(|fact| other.binary_search(fact).is_ok()));
        if exits[block].is_some() && common == entries[block] {
            return false;
        }
        tracker.replay(block, &common, function.code.body(block), |_| {});
        entries[block] = common;
        exits[block].replace(tracker.facts.clone()).as_ref() != Some(&tracker.facts)
    });

    let (mut snapshots, mut locations) = (Vec::<Range<u32>>::new(), Vec::new());
    let mut tags = Vec::with_capacity(function.code.insts.len());
    for block in cfg.blocks.ids() {
        let facts = if is_settled { &entries[block][..] } else { &[] };
        tracker.replay(block, facts, function.code.body(block), |tracker| {
            if std::mem::take(&mut tracker.has_news) {
                let start = locations.len();
                locations.extend(tracker.best_holders(function.frame.pushed));
                if snapshots
                    .last()
                    .is_some_and(|last| locations[indices(last)] == locations[start..])
                {
                    locations.truncate(start);
                } else {
                    snapshots.push(start as u32..locations.len() as u32);
                }
            }
            tags.push(snapshots.len() as u32);
        });
    }
    function.code.insts.iter_mut().zip(tags).for_each(|(inst, tag)| inst.debug_tag = tag);
    (function.info.debug.snapshots, function.info.debug.locations) = (snapshots, locations);
}

/// The facts at one point, as the instructions of a block go by.
struct Tracker<'a> {
    debug: &'a DebugInfo,
    /// The bits of its source variable that each variable stands for.
    bits: Vec<Range<u32>>,
    /// Sorted.
    facts: Vec<Fact>,
    /// The block's notes that have yet to take effect.
    pending: Range<usize>,
    /// Whether a variable's place may differ from the last snapshot's.
    has_news: bool,
}

impl<'a> Tracker<'a> {
    fn new(debug: &'a DebugInfo) -> Self {
        let count = debug.records.iter().map(|record| record.siblings.end).max().unwrap_or(0);
        let mut bits = vec![0..0; count as usize];
        debug.records.iter().for_each(|record| bits[record.subject as usize] = record.bits.clone());
        Tracker { debug, bits, facts: Vec::new(), pending: 0..0, has_news: false }
    }

    /// Goes through a block. `observe` sees the facts just before each instruction runs.
    fn replay(
        &mut self,
        block: BlockId,
        facts: &[Fact],
        body: &[Inst],
        mut observe: impl FnMut(&mut Self),
    ) {
        facts.clone_into(&mut self.facts);
        let notes = &self.debug.notes;
        self.pending = notes.partition_point(|note| note.block < block)
            ..notes.partition_point(|note| note.block <= block);
        self.has_news = true;
        for (position, inst) in body.iter().enumerate() {
            let reached = match inst.opcode {
                _ if position + 1 == body.len() => Some(u32::MAX),
                // It may define the arguments, which the first notes name.
                Opcode::Nothing => None,
                _ => self.origin(inst).map(|origin| origin.node),
            };
            self.before(inst, reached);
            observe(self);
            self.after(inst);
        }
    }

    fn origin(&self, inst: &Inst) -> Option<&'a Origin> {
        self.debug.origins.get((inst.debug_tag as usize).wrapping_sub(1))
    }

    /// Applies what holds by the time `inst` runs, with the notes up to the node `reached`.
    fn before(&mut self, inst: &Inst, reached: Option<u32>) {
        while !self.pending.is_empty()
            && Some(self.debug.notes[self.pending.start].before) <= reached
        {
            self.note(self.pending.start);
            self.pending.start += 1;
        }
        match inst.opcode {
            // A caller's frame is looked at during the call, when the callee has the registers.
            Opcode::Call(_) | Opcode::TlsCall(_) | Opcode::Asm(_) => self.clobber(inst.writes()),
            Opcode::Return | Opcode::TailCall => {
                self.forget(|_, holder| !matches!(holder, Holder::Literal(_)))
            }
            _ => {}
        }
    }

    /// Applies what `inst` does.
    fn after(&mut self, inst: &Inst) {
        if let Some(Move { to, from, .. }) = inst.as_move() {
            let [to, from] = [to, from].map(|side| match side {
                Storage::Reg(reg) => Holder::Reg(reg),
                Storage::Slot(slot) => Holder::Spill(slot),
            });
            if to != from {
                self.forget(|_, holder| holder == to);
                self.duplicate(|(content, holder)| (holder == from).then_some((content, to)));
            }
            return;
        }
        self.clobber(inst.writes());
        if let (Some(slot), [Operand::Mem(_), ..]) = (inst.spill_slot(), inst.operands()) {
            self.forget(|_, holder| holder == Holder::Spill(slot));
        }
        let Some(origin) = self.origin(inst) else { return };
        for &(site, value) in &self.debug.results[indices(&origin.results)] {
            let reg = match site {
                ResultSite::Operand(index) => {
                    inst.operands().get(usize::from(index)).and_then(|each| each.reg())
                }
                ResultSite::Fixed(reg) => Some(reg),
            };
            if let Some(reg) = reg.filter(|&reg| inst.writes().contains(reg)) {
                // An earlier trip round a loop may have left its own value somewhere.
                self.forget(|content, _| content == Content::Value(value));
                self.add((Content::Value(value), Holder::Reg(reg)));
            }
        }
        self.bind(&self.debug.bindings[indices(&origin.bindings)]);
    }

    /// Parameters take their arguments all at once, as one may be another's argument.
    fn bind(&mut self, bindings: &[(ValueId, ValueId)]) {
        if bindings.is_empty() {
            return;
        }
        let bindings = &bindings[..bindings.len().min(MAX_FACTS)];
        let bound = bindings.iter().flat_map(|&(to, from)| {
            self.holders(Content::Value(from)).map(move |holder| (Content::Value(to), holder))
        });
        let bound: Vec<Fact> = bound.collect();
        self.forget(|content, _| bindings.iter().any(|&(to, _)| content == Content::Value(to)));
        bound.into_iter().for_each(|fact| self.add(fact));
    }

    fn clobber(&mut self, changed: RegSet) {
        if !changed.is_empty() {
            self.forget(|_, holder| matches!(holder, Holder::Reg(reg) if changed.contains(reg)));
        }
    }

    fn note(&mut self, index: usize) {
        let note = &self.debug.notes[index];
        if self.debug.is_declaration(note) {
            return;
        }
        let (record, bits) =
            (&self.debug.records[note.record as usize], std::mem::take(&mut self.bits));
        let overlaps =
            |other: &Range<u32>| other.start < record.bits.end && record.bits.start < other.end;
        self.forget(|content, _| match content {
            Content::Variable(other) => {
                record.siblings.contains(&other) && overlaps(&bits[other as usize])
            }
            Content::Value(_) => false,
        });
        self.bits = bits;
        let variable = Content::Variable(record.subject);
        match (record.literal, note.value) {
            (Some(literal), _) => self.add((variable, Holder::Literal(literal))),
            (None, NoteValue::Gone | NoteValue::Reg(_)) => {}
            (None, NoteValue::Integer(_) | NoteValue::Frame(..)) => {
                self.add((variable, Holder::Noted(index as u32)))
            }
            (None, NoteValue::Recorded(value)) => {
                let value = Content::Value(value);
                self.duplicate(|(content, holder)| {
                    (content == value).then_some((variable, holder))
                });
            }
        }
    }

    fn holders(&self, content: Content) -> impl Iterator<Item = Holder> {
        let first = self.facts.partition_point(|fact| fact.0 < content);
        self.facts[first..].iter().take_while(move |fact| fact.0 == content).map(|fact| fact.1)
    }

    fn forget(&mut self, is_stale: impl Fn(Content, Holder) -> bool) {
        let count = self.facts.len();
        self.facts.retain(|&(content, holder)| !is_stale(content, holder));
        self.has_news |= self.facts.len() != count;
    }

    fn duplicate(&mut self, copy: impl Fn(Fact) -> Option<Fact>) {
        let copies: SmallVec<[Fact; 8]> =
            self.facts.iter().filter_map(|&fact| copy(fact)).collect();
        copies.into_iter().for_each(|fact| self.add(fact));
    }

    fn add(&mut self, fact: Fact) {
        if self.facts.len() == MAX_FACTS {
            // Constants and spill slots outlive the scopes of their variables.
            let lasting = self.facts.iter().position(|fact| !matches!(fact.1, Holder::Reg(_)));
            self.facts.remove(lasting.unwrap_or(0));
            self.has_news = true;
        }
        if let Err(index) = self.facts.binary_search(&fact) {
            self.facts.insert(index, fact);
            self.has_news |= matches!(fact.0, Content::Variable(_));
        }
    }

    /// For each variable, the place that is likely to hold it longest.
    fn best_holders(&self, callee_saved: RegSet) -> impl Iterator<Item = (u32, Holder)> {
        let is_scratch = move |holder: &Holder| matches!(*holder, Holder::Reg(reg) if !callee_saved.contains(reg));
        self.facts.chunk_by(|a, b| a.0 == b.0).map_while(move |facts| {
            let Content::Variable(variable) = facts[0].0 else { return None };
            Some((variable, facts.iter().map(|fact| fact.1).min_by_key(is_scratch)?))
        })
    }
}
