//! Which values are in registers at a join, and the code on each edge that makes it so.
//!
//! A parameter that is not resident lives in its slot from the start: each edge stores its argument.

use std::ops::Range;

use faro_isa::RegClass;
use smallvec::SmallVec;

use super::next_use::Entry;
use super::plan::{Action, Home, Insertion, Resident};
use super::values::Values;
use super::walk::Walker;
use crate::HashMap;
use crate::ids::{BlockId, Id};
use crate::ir::ssa::{Function, VReg};

/// Reloads on edges must cost less than this share of those that they save. They lengthen ranges,
/// and give an edge a block and a jump of its own.
const MARGIN: f32 = 0.8;
/// The size of a reload, as a frequency.
const SIZE_COST: f32 = 1.0 / 32.0;

/// On how many of the edges into a join a value is in a register, and how often those are taken.
#[derive(Clone, Copy, Default)]
struct Presence {
    edges: u32,
    frequency: f32,
}

#[derive(Clone, Copy)]
struct Candidate {
    entry: Entry,
    /// Its place among the join's parameters, if it is one.
    position: Option<usize>,
    presence: Presence,
}

pub struct Joins {
    /// For the join being entered: each value that is alive there.
    candidates: Vec<Candidate>,
    /// For each block and one more, the frequencies of the blocks with calls before it, summed.
    call_frequencies: Vec<f64>,
    /// For a loop header and a value that it holds, how often a way round has to reload it.
    missed: HashMap<(BlockId, VReg), f32>,
}

impl Joins {
    pub fn new(function: &Function, values: &Values) -> Joins {
        let (cfg, mut sum) = (&function.code.cfg, 0.0);
        let sums = cfg.blocks.ids().map(|block| {
            if !values.calls(block).is_empty() {
                sum += f64::from(cfg.frequency(block));
            }
            sum
        });
        Joins {
            candidates: Vec::new(),
            call_frequencies: [0.0].into_iter().chain(sums).collect(),
            missed: HashMap::default(),
        }
    }
}

/// Where an edge finds a value.
#[derive(Clone, Copy)]
enum Found {
    InRegister(VReg),
    At(Home),
}

impl Walker<'_> {
    fn is_parameter_of(&self, value: VReg, block: BlockId) -> bool {
        self.values[value].position_in(block).is_some()
    }

    /// Gives each value that is resident at the end of the block its name, or takes that away.
    fn name_exit(&mut self, block: BlockId, name: impl Fn(Resident) -> Option<VReg>) {
        for &resident in self.plan.exit(block) {
            self.names[resident.value] = name(resident);
        }
    }

    /// Chooses the join's residents, and connects the predecessors that come before it.
    pub fn enter_join(&mut self, join: BlockId) -> Range<u32> {
        let sources = self.function.code.cfg.predecessors(join);
        let earlier = &sources[..sources.partition_point(|&source| source < join)];
        let last_latch = sources.last().copied().filter(|&last| last >= join);
        let chosen = self.choose(join, earlier, last_latch);
        let entry = self.plan.list(chosen.into_iter().map(|value| Resident { value, name: value }));
        self.plan.blocks[join].entry = entry.clone();
        earlier.iter().for_each(|&source| self.connect(source, join));

        for (position, index) in crate::ids::indices(&entry).enumerate() {
            let value = self.plan.residents[index].value;
            if self.is_parameter_of(value, join) {
                continue;
            }
            let name_at = |source: BlockId| self.plan.passed(source)[position].name;
            let first = name_at(earlier[0]);
            let agree = last_latch.is_none() && earlier.iter().all(|&each| name_at(each) == first);
            self.plan.residents[index].name =
                if agree { first } else { self.plan.vregs.next(value.class()) };
        }
        entry
    }

    fn choose(
        &mut self,
        join: BlockId,
        earlier: &[BlockId],
        last_latch: Option<BlockId>,
    ) -> SmallVec<[VReg; 32]> {
        self.joins.candidates.clear();
        self.joins.candidates.extend(self.next_uses.live_in(join).map(|&entry| Candidate {
            entry,
            position: self.values[entry.value].position_in(join),
            presence: Presence::default(),
        }));
        let mut entered = 0.0;
        for &source in earlier {
            let (frequency, arguments) =
                (self.function.code.cfg.frequency(source), self.function.arguments(source));
            entered += frequency;
            self.name_exit(source, |resident| Some(resident.name));
            for Candidate { entry, position, presence } in &mut self.joins.candidates {
                if self.names[position.map_or(entry.value, |at| arguments[at])].is_some() {
                    presence.edges += 1;
                    presence.frequency += frequency;
                }
            }
            self.name_exit(source, |_| None);
        }
        let frequency = self.function.code.cfg.frequency(join);
        // How often a trip round the loop meets a call, and has to reload what it evicted.
        let calling = last_latch.map_or(0.0, |last| {
            let sums = &self.joins.call_frequencies;
            ((sums[last.index() + 1] - sums[join.index()]) as f32).min(frequency)
        });

        let mut ranked = SmallVec::<[(f32, VReg); 32]>::new();
        for &Candidate { entry: Entry { value, next, .. }, position, presence } in
            &self.joins.candidates
        {
            let lacking = earlier.len() as u32 - presence.edges;
            let mut cost = match lacking {
                0 => 0.0,
                _ => entered - presence.frequency + SIZE_COST * (lacking - 1) as f32,
            };
            let mut gain = MARGIN * next.probability * frequency;
            if position.is_some() {
                // Otherwise these edges would store it, and very likely those that close a loop.
                gain += presence.frequency + (frequency - entered).max(0.0);
            } else if calling != 0.0 && self.values[value].preserved_in.is_none() {
                cost += calling;
            }
            let is_released = last_latch.is_some() && self.next_uses.is_released(join, value);
            if (cost == 0.0 || cost < gain) && !is_released {
                ranked.push((next.remoteness(), value));
            }
        }
        let mut room = self.limits;
        if ranked.len() > self.least_limit {
            ranked.iter_mut().for_each(|(rank, value)| *rank /= self.eviction_cost(join, *value));
            ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        let mut chosen = SmallVec::new();
        for (_, value) in ranked {
            if let Some(left) = room[value.class() as usize].checked_sub(1) {
                room[value.class() as usize] = left;
                chosen.push(value);
            }
        }
        chosen
    }

    /// What `source` calls the value that `join` calls `value`.
    #[inline]
    fn argument_for(&self, source: BlockId, join: BlockId, value: VReg) -> VReg {
        self.values[value].position_in(join).map_or(value, |at| self.function.arguments(source)[at])
    }

    /// Puts code before the jump that ends `source`, so that the join finds its residents in
    /// registers and its other parameters in their slots.
    pub fn connect(&mut self, source: BlockId, join: BlockId) {
        self.name_exit(source, |resident| Some(resident.name));
        let wanted: SmallVec<[VReg; 32]> =
            self.plan.entry(join).iter().map(|each| each.value).collect();
        let stored: SmallVec<[(VReg, VReg); 8]> = (self.function.bindings(source))
            .filter(|(parameter, _)| !wanted.contains(parameter))
            .collect();
        let mut edge = EdgeCode { source, join, moved: HashMap::default() };
        if !stored.is_empty() {
            self.store_parameters(&mut edge, &stored, &wanted);
        }
        let first = self.plan.residents.len() as u32;
        for &value in &wanted {
            let argument = self.argument_for(source, join, value);
            let name = match self.find(&edge, argument) {
                Found::InRegister(name) => name,
                Found::At(from) => {
                    let name = self.plan.vregs.next(value.class());
                    self.add(&edge, Action::Reload { from, name, fold: None });
                    self.note_reload(source, argument);
                    if source >= join {
                        let frequency = self.function.code.cfg.frequency(source);
                        *self.joins.missed.entry((join, value)).or_default() += frequency;
                    }
                    name
                }
            };
            self.plan.residents.push(Resident { value: argument, name });
        }
        self.plan.blocks[source].passed = first..self.plan.residents.len() as u32;
        self.name_exit(source, |_| None);
    }

    fn find(&self, edge: &EdgeCode, value: VReg) -> Found {
        match self.names[value] {
            Some(name) => Found::InRegister(name),
            None => Found::At(edge.moved.get(&value).copied().unwrap_or(Home::Of(value))),
        }
    }

    fn add(&mut self, edge: &EdgeCode, action: Action) {
        let before = self.function.code.cfg.blocks[edge.source].insts.last();
        self.plan.insertions.push(Insertion { block: edge.source, before, action });
    }

    /// Parameters take their arguments all at once, but stores come one by one. So an argument that
    /// is itself such a parameter, with its only copy in the slot, is first moved out of the way.
    fn store_parameters(&mut self, edge: &mut EdgeCode, stored: &[(VReg, VReg)], wanted: &[VReg]) {
        let (source, join) = (edge.source, edge.join);
        let is_overwritten = |walker: &Self, value: VReg| {
            walker.is_parameter_of(value, join)
                && !wanted.contains(&value)
                && walker.argument_for(source, join, value) != value
        };
        // A copy between slots passes through a register.
        for class in RegClass::ALL {
            let residents =
                self.plan.exit(source).iter().filter(|each| each.value.class() == class);
            let needs_scratch = |&(to, from): &(VReg, VReg)| {
                to.class() == class && to != from && self.names[from].is_none()
            };
            let may_be_moved = |&value: &VReg| {
                let argument = self.argument_for(source, join, value);
                value.class() == class
                    && is_overwritten(self, argument)
                    && self.names[argument].is_none()
            };
            if residents.clone().count() >= self.limits[class as usize]
                && (stored.iter().any(needs_scratch) || wanted.iter().any(may_be_moved))
                && let Some(&Resident { value, name }) = residents.clone().next_back()
            {
                self.names[value] = None;
                if is_overwritten(self, value) {
                    let to = Home::Scratch(self.plan.slots.add(self.values[value].width));
                    self.add(edge, Action::Store { to, name });
                    edge.moved.insert(value, to);
                }
            }
        }
        for position in 0..self.function.arguments(source).len() {
            let value = self.function.arguments(source)[position];
            if is_overwritten(self, value)
                && self.names[value].is_none()
                && !edge.moved.contains_key(&value)
            {
                let to = Home::Scratch(self.plan.slots.add(self.values[value].width));
                self.add(edge, Action::CopySlot { to, from: Home::Of(value), name: None });
                edge.moved.insert(value, to);
            }
        }
        for &(parameter, argument) in stored.iter().filter(|(to, from)| to != from) {
            let to = Home::Of(parameter);
            let action = match self.find(edge, argument) {
                Found::InRegister(name)
                    if self.has_slot[argument] && !is_overwritten(self, argument) =>
                {
                    Action::CopySlot { to, from: Home::Of(argument), name: Some(name) }
                }
                Found::InRegister(name) => Action::Store { to, name },
                Found::At(from) => Action::CopySlot { to, from, name: None },
            };
            self.add(edge, action);
            self.has_slot[parameter] = true;
        }
    }

    /// A header should not hold a value that the loop reloads for it more often than it reads it.
    pub fn find_regrets(&mut self) {
        /// Less than this is not worth making the plan again.
        const MIN_LOSS: f32 = 0.5;
        let cfg = &self.function.code.cfg;
        let mut loss = 0.0;
        for (&(header, value), &missed) in &self.joins.missed {
            let frequency = cfg.frequency(header);
            let next = self.next_uses.live_in(header).find(|entry| entry.value == value);
            let mut gain = MARGIN * frequency * next.map_or(0.0, |entry| entry.next.probability);
            if self.is_parameter_of(value, header) {
                gain += frequency - missed;
            }
            if missed > gain {
                self.plan.regrets.push((header, value));
                loss = f32::max(loss, missed - gain);
            }
        }
        if loss < MIN_LOSS {
            self.plan.regrets.clear();
        }
    }
}

/// An edge whose code is being planned.
struct EdgeCode {
    source: BlockId,
    join: BlockId,
    /// The values that have been moved out of their slots.
    moved: HashMap<VReg, Home>,
}
