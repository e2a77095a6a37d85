//! How soon, and how surely, each value is next needed from the start of each block.

use std::ops::Range;

use faro_isa::RegClass;
use rustc_hash::FxBuildHasher;

use super::values::{NOWHERE, Source, Values};
use crate::analysis::dataflow::{self, Direction};
use crate::ids::{BlockId, Id, IdVec, indices};
use crate::ir::cfg::Cfg;
use crate::ir::ssa::{Function, VReg};

/// A block remembers only this many values. The others count as dead there, and are spilled.
const MAX_VALUES: usize = 96;
/// Enough for loops that nest one less deep. Deeper ones forget some values of the outermost.
const MAX_ROUNDS: usize = 10;
/// A use past a point where the value is evicted anyway is worth this much of one before it.
const PAST_EVICTION: f32 = 1.0 / 64.0;
/// A constant that is less likely to be needed is forgotten. It can be made again.
const MIN_CONSTANT_PROBABILITY: f32 = 1.0 / 32.0;
/// So is one that is further away than this. Making it again is a small part of what runs between.
const MAX_SCALAR_DISTANCE: f32 = 96.0;
const MAX_VECTOR_DISTANCE: f32 = 1024.0;
/// A constant with one use is not held round a loop whose trip has more instructions than this.
const MAX_TRIP: f32 = 256.0;
/// Nobody vectorises a path that never runs, whatever its hint says. One that reads this many vectors
/// is taken to be this likely at least.
const MIN_BUSY_VECTORS: usize = 4;
const MIN_BUSY_PROBABILITY: f32 = 1.0 / 8.0;
/// Keeps a value that is alive from looking dead.
const MIN_PROBABILITY: f32 = 1e-12;

/// The values that loop headers are not to hold in registers.
pub type Released = hashbrown::HashSet<(BlockId, VReg), FxBuildHasher>;

#[derive(Clone, Copy)]
pub struct NextUse {
    /// That the value is read before it has to leave its register. In a loop, on this trip or the
    /// next.
    pub probability: f32,
    /// In instructions, on average.
    pub distance: f32,
}

impl NextUse {
    pub const NEVER: NextUse = NextUse { probability: 0.0, distance: 0.0 };

    pub fn at(distance: u32) -> NextUse {
        NextUse { probability: 1.0, distance: distance as f32 }
    }

    #[inline]
    pub fn is_never(self) -> bool {
        self.probability == 0.0
    }

    pub fn past_eviction(self) -> NextUse {
        NextUse { probability: (self.probability * PAST_EVICTION).max(MIN_PROBABILITY), ..self }
    }

    /// Adds the use that lies along another edge.
    #[inline]
    pub fn merge(&mut self, other: NextUse) {
        let sum = self.probability + other.probability;
        self.distance += (other.distance - self.distance) * (other.probability / sum);
        self.probability = sum.min(1.0);
    }

    /// Whether a constant of the class is worth remembering for this use.
    #[inline]
    pub fn is_near(self, class: RegClass) -> bool {
        let horizon = match class {
            RegClass::Gpr => MAX_SCALAR_DISTANCE,
            _ => MAX_VECTOR_DISTANCE,
        };
        self.probability >= MIN_CONSTANT_PROBABILITY && self.distance <= horizon
    }

    /// How long a register would be free for each reload that evicting the value costs.
    #[inline]
    pub fn remoteness(self) -> f32 {
        (self.distance + 1.0) / self.probability
    }
}

/// A value that is alive somewhere.
#[derive(Clone, Copy)]
pub struct Entry {
    pub value: VReg,
    pub next: NextUse,
    /// The block in which an instruction defines it, or one of the two below. With this here, most
    /// entries pass a block without a look at any table.
    home: BlockId,
}

const OF_CONSTANT: BlockId = BlockId(NOWHERE);
const OF_PARAMETER: BlockId = BlockId(NOWHERE - 1);

impl Entry {
    #[inline]
    fn new(values: &Values, value: VReg, next: NextUse) -> Entry {
        let home = match values[value].source {
            Source::Constant(_) => OF_CONSTANT,
            Source::Result(_) => values[value].block,
            _ => OF_PARAMETER,
        };
        Entry { value, next, home }
    }

    #[inline]
    fn is_remembered(&self) -> bool {
        self.home != OF_CONSTANT || self.next.is_near(self.value.class())
    }

    /// The entry as seen from before a call. `None` if the value is not worth remembering.
    #[inline]
    fn before_call(self, values: &Values) -> Option<Entry> {
        match values[self.value].preserved_in {
            Some(_) => Some(self),
            None if self.home == OF_CONSTANT => None,
            None => Some(Entry { next: self.next.past_eviction(), ..self }),
        }
    }
}

#[derive(Clone, Default)]
struct Lists {
    /// The values that the block reads before any definition of its own, parameters included.
    read: Range<u32>,
    live_in: Range<u32>,
    /// Whether it calls nothing, and reads many vectors from outside.
    is_busy: bool,
}

pub struct NextUses {
    entries: Vec<Entry>,
    lists: IdVec<BlockId, Lists>,
    released: Released,
}

impl NextUses {
    pub fn new(function: &Function, values: &Values, released: Released) -> NextUses {
        let cfg = &function.code.cfg;
        let entries = Vec::with_capacity(4 * function.code.insts.len());
        let mut found = NextUses { entries, lists: IdVec::default(), released };
        found.lists = (cfg.blocks.ids().zip(trip_lengths(cfg)))
            .map(|(block, trip)| found.find_reads(values, block, trip))
            .collect();
        found.settle(function, values, IdVec::filled(cfg.blocks.len(), true));
        found
    }

    /// Keeps each loop header from holding its value in a register.
    pub fn release(&mut self, function: &Function, values: &Values, pairs: &[(BlockId, VReg)]) {
        let cfg = &function.code.cfg;
        let mut is_stale = IdVec::filled(cfg.blocks.len(), false);
        for &(header, value) in pairs {
            self.released.insert((header, value));
            is_stale[header] = true;
        }
        for latch in cfg.blocks.ids().rev() {
            is_stale[latch] = cfg.successors(latch).any(|next| next <= latch && is_stale[next]);
        }
        self.settle(function, values, is_stale);
    }

    pub fn into_released(self) -> Released {
        self.released
    }

    pub fn is_released(&self, header: BlockId, value: VReg) -> bool {
        self.released.contains(&(header, value))
    }

    /// The block's parameters are among them.
    #[inline]
    pub fn live_in(&self, block: BlockId) -> impl Iterator<Item = &Entry> + Clone {
        let list = &self.entries[indices(&self.lists[block].live_in)];
        list.iter().filter(|entry| entry.is_remembered())
    }

    /// Visits what is alive on each edge out of the block, as seen from the end of the block. So a
    /// value may come more than once.
    #[inline(always)]
    pub fn for_each_live_out(
        &self,
        function: &Function,
        values: &Values,
        block: BlockId,
        mut visit: impl FnMut(Entry),
    ) {
        let arguments = function.arguments(block);
        for edge in function.code.cfg.edges(block) {
            let may_be_released = edge.target <= block && !self.released.is_empty();
            let least = if self.lists[edge.target].is_busy { MIN_BUSY_PROBABILITY } else { 0.0 };
            let odds = edge.probability.max(least);
            for &(mut entry) in self.live_in(edge.target) {
                if may_be_released && self.is_released(edge.target, entry.value) {
                    entry.next = entry.next.past_eviction();
                }
                if entry.home == OF_PARAMETER
                    && !arguments.is_empty()
                    && let Some(position) = values[entry.value].position_in(edge.target)
                {
                    entry = Entry::new(values, arguments[position], entry.next);
                }
                let scaled = entry.next.probability * odds;
                entry.next.probability =
                    if scaled > MIN_PROBABILITY { scaled } else { MIN_PROBABILITY };
                visit(entry);
            }
        }
    }

    fn find_reads(&mut self, values: &Values, block: BlockId, trip: f32) -> Lists {
        let first_call = values.calls(block).first().copied().unwrap_or(NOWHERE);
        let (start, mut vectors) = (self.entries.len() as u32, 0);
        for &(value, position) in values.first_reads(block) {
            let entry = Entry::new(values, value, NextUse::at(position));
            if trip > MAX_TRIP && entry.home == OF_CONSTANT && values[value].use_count == 1 {
                continue;
            }
            let entry = if position > first_call { entry.before_call(values) } else { Some(entry) };
            self.entries.extend(entry);
            vectors += usize::from(value.class() == RegClass::Vector);
        }
        let is_busy = first_call == NOWHERE && vectors >= MIN_BUSY_VECTORS;
        Lists { read: start..self.entries.len() as u32, live_in: 0..0, is_busy }
    }

    fn settle(&mut self, function: &Function, values: &Values, is_stale: IdVec<BlockId, bool>) {
        let mut list = ListBuilder { entries: Vec::new(), marks: function.per_vreg(0), base: 1 };
        let update = |block| self.update(function, values, &mut list, block);
        // What is left unsettled only makes for more spills.
        _ = dataflow::resume(&function.code.cfg, Direction::Backward, MAX_ROUNDS, is_stale, update);
    }

    fn update(
        &mut self,
        function: &Function,
        values: &Values,
        list: &mut ListBuilder,
        block: BlockId,
    ) -> bool {
        let cfg = &function.code.cfg;
        let old = self.lists[block].live_in.clone();
        let passed_on = match cfg.edges(block) {
            [only]
                if function.only_jumps(block)
                    && function.arguments(block).is_empty()
                    && (only.target > block || self.released.is_empty()) =>
            {
                Some(self.lists[only.target].live_in.clone())
            }
            _ => None,
        };
        let new = match &passed_on {
            Some(range) => &self.entries[indices(range)],
            None => self.gather(function, values, list, block),
        };
        let total = |list: &[Entry]| list.iter().map(|entry| entry.next.probability).sum::<f32>();
        // A header's probabilities are for one trip. Letting them feed back would only make every
        // value of the loop a certainty.
        let is_header = || cfg.predecessors(block).last().is_some_and(|&last| last >= block);
        let has_changed = new.len() != old.len()
            || (!is_header() && (total(new) - total(&self.entries[indices(&old)])).abs() > 0.05);
        if has_changed {
            self.lists[block].live_in = passed_on.unwrap_or_else(|| {
                let start = self.entries.len() as u32;
                self.entries.extend_from_slice(&list.entries);
                start..self.entries.len() as u32
            });
        }
        has_changed
    }

    /// What is alive on entry to the block.
    fn gather<'l>(
        &self,
        function: &Function,
        values: &Values,
        list: &'l mut ListBuilder,
        block: BlockId,
    ) -> &'l [Entry] {
        list.restart();
        let read = &self.entries[indices(&self.lists[block].read)];
        read.iter().for_each(|&entry| list.push(entry));
        let length = function.code.cfg.blocks[block].insts.len() as f32;
        let has_call = !values.calls(block).is_empty();
        self.for_each_live_out(function, values, block, |mut entry| {
            if entry.home == block {
                return;
            }
            if has_call {
                let Some(before) = entry.before_call(values) else { return };
                entry = before;
            }
            entry.next.distance += length;
            match list.position(entry.value) {
                None => list.push(entry),
                Some(position) if position < read.len() => {}
                Some(position) => list.entries[position].next.merge(entry.next),
            }
        });
        list.keep_nearest();
        &list.entries
    }
}

/// A list in which each value is found at once.
struct ListBuilder {
    entries: Vec<Entry>,
    /// For each value in the list, its position plus `base`. For any other, less than `base`.
    marks: IdVec<VReg, usize>,
    base: usize,
}

impl ListBuilder {
    fn restart(&mut self) {
        self.base += self.entries.len();
        self.entries.clear();
    }

    #[inline]
    fn position(&self, value: VReg) -> Option<usize> {
        self.marks[value].checked_sub(self.base)
    }

    #[inline]
    fn push(&mut self, entry: Entry) {
        self.marks[entry.value] = self.base + self.entries.len();
        self.entries.push(entry);
    }

    /// Ends the list: no position is asked for afterwards.
    fn keep_nearest(&mut self) {
        if self.entries.len() > MAX_VALUES {
            self.base += self.entries.len();
            self.entries.retain(Entry::is_remembered);
            self.entries.sort_by(|a, b| a.next.remoteness().total_cmp(&b.next.remoteness()));
            self.entries.truncate(MAX_VALUES);
        }
    }
}

/// For each block, how many instructions run on a trip round its innermost loop, or 0 outside any.
fn trip_lengths(cfg: &Cfg) -> impl Iterator<Item = f32> {
    let mut loops = Vec::<(BlockId, f32)>::new();
    cfg.blocks.ids().map(move |block| {
        while loops.pop_if(|(latch, _)| *latch < block).is_some() {}
        if let Some(&latch) = cfg.predecessors(block).last().filter(|&&last| last >= block) {
            // The cut-off keeps nested loops linear.
            let body = (block.index()..=latch.index()).take(MAX_TRIP as usize).map(BlockId::from);
            let work: f32 =
                body.map(|each| cfg.frequency(each) * cfg.blocks[each].insts.len() as f32).sum();
            loops.push((latch, work / cfg.frequency(block)));
        }
        loops.last().map_or(0.0, |&(_, trip)| trip)
    })
}
