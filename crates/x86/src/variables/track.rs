//! After allocation: which registers and spill slots hold each value and variable.

use super::{Content, Origin, Spot, Variables};
use crate::frame::Frame;
use crate::mir::{self, Anchor, Held, Inst, Opcode, Operand, Predecessors, Reg, indices};
use crate::pipeline::Unit;
use faro_dag::{Dag, FramePlace};
use faro_isa::Width;
use faro_mc::{Claim, Place};
use std::ops::Range;

/// These two keep the analysis linear. Past them, facts are forgotten.
const MAX_FACTS: usize = 384;
const MAX_ROUNDS: usize = 8;

/// Finds the facts at the start of each block. It runs before layout drops the jumps of edges.
pub(crate) fn follow(unit: &mut Unit) {
    let (function, claims) = (&*unit.mir, &unit.claims);
    let variables = &mut unit.variables;
    if function.notes.is_empty() {
        return;
    }
    let subject_count = claims.iter().map(|claim| claim.siblings.end).max().unwrap_or(0);
    variables.bits.resize(subject_count as usize, 0..0);
    claims.iter().for_each(|claim| variables.bits[claim.subject as usize] = claim.bits.clone());

    let (count, predecessors) = (function.blocks.len(), Predecessors::new(function));
    let (mut entries, mut exits) = (vec![Vec::new(); count], vec![None::<Vec<_>>; count]);
    let mut tracker = Tracker::new(function, variables, claims);
    let is_settled = (0..MAX_ROUNDS).any(|_| {
        let mut changed = false;
        for block in 0..count {
            let mut known =
                predecessors.of(block).iter().filter_map(|source| exits[source.index()].as_ref());
            let mut common = known.next().cloned().unwrap_or_default();
            known.for_each(|other| common.retain(|fact| other.binary_search(fact).is_ok()));
            if exits[block].is_some() && common == entries[block] {
                continue;
            }
            tracker.start(block, &common);
            for index in indices(&function.blocks[block].insts) {
                let inst = &function.insts[index];
                tracker.before(inst, index as u32 + 1 == function.blocks[block].insts.end);
                tracker.after(inst);
            }
            entries[block] = common;
            changed |= exits[block].as_ref() != Some(&tracker.facts);
            exits[block] = Some(tracker.facts.clone());
        }
        !changed
    });
    if is_settled {
        variables.entries = entries;
    }
}

/// The facts at one point, as the instructions of a block go by.
pub(crate) struct Tracker<'a> {
    function: &'a mir::Function,
    variables: &'a Variables,
    claims: &'a [Claim],
    /// Sorted.
    facts: Vec<(Content, Spot)>,
    /// The block's notes that have yet to take effect.
    pending: Range<u32>,
    /// Whether a subject's place may differ from what was last reported.
    has_news: bool,
    is_slot_used: Vec<bool>,
}

impl<'a> Tracker<'a> {
    pub fn new(function: &'a mir::Function, variables: &'a Variables, claims: &'a [Claim]) -> Self {
        let (facts, is_slot_used) = (Vec::new(), Vec::new());
        Tracker { function, variables, claims, facts, pending: 0..0, has_news: false, is_slot_used }
    }

    /// The subjects that stay in one slot of the frame.
    pub fn fixed_places(&mut self, dag: &Dag, frame: &Frame) -> Vec<(u32, Place)> {
        self.is_slot_used = vec![false; dag.tables.slots.len()];
        for inst in &self.function.insts {
            if let Anchor::Frame(FramePlace::Slot(slot)) = inst.address.anchor {
                self.is_slot_used[slot.index()] = true;
            }
        }
        let fixed = (0..).zip(&self.function.notes).filter(|(_, note)| self.is_fixed(note));
        let place = |(index, note): (u32, &mir::Note)| {
            Some((
                self.claims[note.record as usize].subject,
                self.place(Spot::Noted(index), frame)?,
            ))
        };
        fixed.filter_map(place).collect()
    }

    fn is_fixed(&self, note: &mir::Note) -> bool {
        matches!(note.value, Held::Frame(..)) && self.claims[note.record as usize].is_declaration
    }

    /// Goes to the start of a block, once the analysis is done.
    pub fn enter(&mut self, block: usize) {
        self.start(block, self.variables.entries.get(block).map_or(&[], Vec::as_slice));
    }

    fn start(&mut self, block: usize, facts: &[(Content, Spot)]) {
        facts.clone_into(&mut self.facts);
        self.pending = self.variables.notes.get(block).cloned().unwrap_or(0..0);
        self.has_news = true;
    }

    fn origin(&self, inst: &Inst) -> Option<&'a Origin> {
        self.variables.origins.get((inst.origin as usize).wrapping_sub(1))
    }

    /// Applies what holds by the time `inst` runs.
    pub fn before(&mut self, inst: &Inst, is_last: bool) {
        let reached = match inst.opcode {
            _ if is_last => Some(u32::MAX),
            // It may define the arguments, which the first notes name.
            Opcode::Nothing => None,
            _ => self.origin(inst).map(|origin| origin.node),
        };
        while !self.pending.is_empty()
            && Some(self.function.notes[self.pending.start as usize].before) <= reached
        {
            self.note(self.pending.start);
            self.pending.start += 1;
        }
        match inst.opcode {
            // A caller's frame is looked at during the call, when the callee has the registers.
            Opcode::Call(_) | Opcode::TlsCall(_) | Opcode::Asm(_) => self.clobber(inst),
            Opcode::Return | Opcode::TailCall => {
                self.forget(|_, spot| !matches!(spot, Spot::Literal(_)))
            }
            _ => {}
        }
    }

    /// Applies what `inst` does.
    pub fn after(&mut self, inst: &Inst) {
        let spot = |operand| match operand {
            Operand::Spill(word, _) => Some(Spot::Spill(word)),
            _ => operand.reg().map(|reg| Spot::Reg(reg.index() as u8)),
        };
        if let (Opcode::Copy, &[to, from]) = (inst.opcode, inst.operands())
            && let (Some(to), Some(from)) = (spot(to), spot(from))
        {
            if to != from {
                self.forget(|_, spot| spot == to);
                self.duplicate(|(content, spot)| (spot == from).then_some((content, to)));
            }
            return;
        }
        self.clobber(inst);
        if let (Opcode::Native(_), Some(&Operand::Spill(word, _))) =
            (inst.opcode, inst.operands().first())
        {
            self.forget(|_, spot| spot == Spot::Spill(word));
        }
        let Some(origin) = self.origin(inst) else { return };
        if !origin.results.is_empty() {
            let mut defined = smallvec::SmallVec::<[Reg; 4]>::new();
            self.function
                .accesses(inst, |reg, _, role| defined.extend(role.is_def().then_some(reg)));
            if defined.len() == origin.definitions as usize {
                for &(place, value) in &self.variables.results[indices(&origin.results)] {
                    self.add((
                        Content::Value(value),
                        Spot::Reg(defined[place as usize].index() as u8),
                    ));
                }
            }
        }
        self.bind(&self.variables.bindings[indices(&origin.bindings)]);
    }

    /// Parameters take their arguments all at once, as one may be another's argument.
    fn bind(&mut self, bindings: &[(u32, u32)]) {
        let bindings = &bindings[..bindings.len().min(MAX_FACTS)];
        let bound = bindings.iter().flat_map(|&(to, from)| {
            self.spots(Content::Value(from)).map(move |spot| (Content::Value(to), spot))
        });
        let bound: Vec<_> = bound.collect();
        if !bindings.is_empty() {
            self.forget(|content, _| {
                bindings.iter().any(|binding| content == Content::Value(binding.0))
            });
            bound.into_iter().for_each(|fact| self.add(fact));
        }
    }

    fn clobber(&mut self, inst: &Inst) {
        let mut changed = inst.clobbers;
        self.function
            .accesses(inst, |reg, _, role| changed |= if role.is_def() { reg.bit() } else { 0 });
        if changed != 0 {
            self.forget(|_, spot| matches!(spot, Spot::Reg(reg) if changed >> reg & 1 != 0));
        }
    }

    fn note(&mut self, index: u32) {
        let note = &self.function.notes[index as usize];
        if self.is_fixed(note) {
            return;
        }
        let (claim, bits) = (&self.claims[note.record as usize], &self.variables.bits);
        let overlaps =
            |other: &Range<u32>| other.start < claim.bits.end && claim.bits.start < other.end;
        self.forget(|content, _| {
            matches!(content, Content::Subject(other) if claim.siblings.contains(&other) && overlaps(&bits[other as usize]))
        });
        let subject = Content::Subject(claim.subject);
        match (claim.literal, note.value) {
            (Some(literal), _) => self.add((subject, Spot::Literal(literal))),
            (None, Held::Gone) => {}
            (None, Held::Integer(_) | Held::Frame(..)) => self.add((subject, Spot::Noted(index))),
            (None, Held::Reg(reg)) => {
                let value = Content::Value(reg.index() as u32);
                self.duplicate(|(content, spot)| (content == value).then_some((subject, spot)));
            }
        }
    }

    fn spots(&self, content: Content) -> impl Iterator<Item = Spot> {
        let first = self.facts.partition_point(|fact| fact.0 < content);
        self.facts[first..].iter().take_while(move |fact| fact.0 == content).map(|fact| fact.1)
    }

    fn forget(&mut self, is_stale: impl Fn(Content, Spot) -> bool) {
        let count = self.facts.len();
        self.facts.retain(|&(content, spot)| !is_stale(content, spot));
        self.has_news |= self.facts.len() != count;
    }

    fn duplicate(&mut self, copy: impl Fn((Content, Spot)) -> Option<(Content, Spot)>) {
        let copies: smallvec::SmallVec<[_; 8]> =
            self.facts.iter().filter_map(|&fact| copy(fact)).collect();
        copies.into_iter().for_each(|fact| self.add(fact));
    }

    fn add(&mut self, fact: (Content, Spot)) {
        if self.facts.len() == MAX_FACTS {
            // Constants and spill slots outlive the scopes of their variables.
            let lasting = self.facts.iter().position(|fact| !matches!(fact.1, Spot::Reg(_)));
            self.facts.remove(lasting.unwrap_or(0));
            self.has_news = true;
        }
        if let Err(index) = self.facts.binary_search(&fact) {
            self.facts.insert(index, fact);
            self.has_news |= matches!(fact.0, Content::Subject(_));
        }
    }

    /// Fills `places` with the best place of each subject, unless nothing has changed.
    pub fn news(&mut self, frame: &Frame, places: &mut Vec<(u32, Place)>) -> bool {
        if !std::mem::take(&mut self.has_news) {
            return false;
        }
        let is_scratch = |spot| matches!(spot, Spot::Reg(reg) if frame.pushed >> reg & 1 == 0);
        let best = self.facts.chunk_by(|a, b| a.0 == b.0).filter_map(|facts| {
            let Content::Subject(subject) = facts[0].0 else { return None };
            let spot = facts.iter().map(|fact| fact.1).min_by_key(|&spot| is_scratch(spot))?;
            Some((subject, self.place(spot, frame)?))
        });
        places.clear();
        places.extend(best);
        true
    }

    fn place(&self, spot: Spot, frame: &Frame) -> Option<Place> {
        let whole = |reg: Reg| {
            reg.at(if reg.class() == mir::Class::Gpr { Width::B64 } else { Width::B128 })
        };
        Some(match spot {
            Spot::Literal(literal) => Place::Literal(literal),
            Spot::Reg(reg) => Place::Register(whole(Reg::physical(reg.into()))),
            Spot::Spill(word) => {
                let (base, offset) = frame.spill(word);
                Place::Memory(whole(base), offset)
            }
            Spot::Noted(index) => match self.function.notes[index as usize].value {
                Held::Integer(bits) => Place::Integer(bits),
                // A slot that no code touches has no room in the frame.
                Held::Frame(FramePlace::Slot(slot), _) if !self.is_slot_used[slot.index()] => {
                    return None;
                }
                Held::Frame(place, within) => {
                    let (base, offset) = frame.place(place);
                    Place::Sum(whole(base), offset.wrapping_add(within))
                }
                Held::Gone | Held::Reg(_) => return None,
            },
        })
    }
}
