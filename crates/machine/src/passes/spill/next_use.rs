//! How soon, and how surely, each value is next needed from the start and the end of each block.

use std::ops::Range;

use faro_isa::RegClass;
use rustc_hash::FxBuildHasher;

use super::values::{Source, Value, Values};
use crate::analysis::dataflow::{self, Direction};
use crate::ids::{BlockId, Id, IdVec, indices};
use crate::ir::cfg::Cfg;
use crate::ir::ssa::{Function, RegOperandExt, VReg};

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

    pub fn at(distance: usize) -> NextUse {
        NextUse { probability: 1.0, distance: distance as f32 }
    }

    #[inline]
    pub fn is_never(self) -> bool {
        self.probability == 0.0
    }

    pub fn past_eviction(self) -> NextUse {
        NextUse { probability: (self.probability * PAST_EVICTION).max(MIN_PROBABILITY), ..self }
    }

    /// How long a register would be free for each reload that evicting the value costs.
    #[inline]
    pub fn remoteness(self) -> f32 {
        (self.distance + 1.0) / self.probability
    }
}

#[derive(Clone, Default)]
struct Lists {
    /// The values that the block reads before any definition of its own, parameters included.
    read: Range<u32>,
    live_in: Range<u32>,
    live_out: Range<u32>,
    has_call: bool,
    /// Whether it calls nothing, and reads many vectors from outside.
    is_busy: bool,
}

pub struct NextUses {
    entries: Vec<(VReg, NextUse)>,
    lists: IdVec<BlockId, Lists>,
}

impl NextUses {
    pub fn new(function: &Function, values: &Values, released: &Released) -> NextUses {
        let cfg = &function.code.cfg;
        let mut analysis = Analysis {
            function,
            values,
            released,
            found: NextUses {
                entries: Vec::with_capacity(4 * function.code.insts.len()),
                lists: IdVec::filled(cfg.blocks.len(), Lists::default()),
            },
            positions: function.per_vreg(0),
        };
        cfg.blocks
            .ids()
            .zip(trip_lengths(cfg))
            .for_each(|(block, trip)| analysis.find_reads(block, trip));
        // What is left unsettled only makes for more spills.
        _ = dataflow::solve(cfg, Direction::Backward, MAX_ROUNDS, |block| analysis.update(block));
        analysis.found
    }

    /// The block's parameters are among them.
    pub fn live_in(&self, block: BlockId) -> &[(VReg, NextUse)] {
        &self.entries[indices(&self.lists[block].live_in)]
    }

    pub fn live_out(&self, block: BlockId) -> &[(VReg, NextUse)] {
        &self.entries[indices(&self.lists[block].live_out)]
    }

    pub fn has_call(&self, block: BlockId) -> bool {
        self.lists[block].has_call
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

struct Analysis<'a> {
    function: &'a Function,
    values: &'a Values,
    released: &'a Released,
    found: NextUses,
    /// Where each value was last put in `entries`. It is in the list being built if that is past the
    /// list's start, and the entry there is still its own.
    positions: IdVec<VReg, u32>,
}

fn is_result_in(value: &Value, block: BlockId) -> bool {
    value.block == block && matches!(value.source, Source::Result(_))
}

impl Analysis<'_> {
    fn end(&self) -> u32 {
        self.found.entries.len() as u32
    }

    /// The value's entry in the list that begins at `start`.
    #[inline]
    fn entry(&mut self, start: u32, value: VReg) -> Option<&mut NextUse> {
        let position = self.positions[value];
        let entry = self.found.entries.get_mut(position as usize)?;
        (position >= start && entry.0 == value).then_some(&mut entry.1)
    }

    #[inline]
    fn push(&mut self, value: VReg, next: NextUse) {
        self.positions[value] = self.end();
        self.found.entries.push((value, next));
    }

    /// `next`, as seen from before a call. `None` if the value is not worth remembering.
    #[inline]
    fn before_call(&self, value: VReg, next: NextUse) -> Option<NextUse> {
        let facts = &self.values[value];
        match facts.preserved_in {
            Some(_) => Some(next),
            None if facts.is_constant() => None,
            None => Some(next.past_eviction()),
        }
    }

    fn find_reads(&mut self, block: BlockId, trip: f32) {
        let (function, start, mut has_call) = (self.function, self.end(), false);
        for (distance, inst) in function.code.body(block).iter().enumerate() {
            for operand in function.operands(inst) {
                let value = operand.reg();
                if is_result_in(&self.values[value], block) || self.entry(start, value).is_some() {
                    continue;
                }
                let facts = &self.values[value];
                if trip > MAX_TRIP && facts.use_count == 1 && facts.is_constant() {
                    continue;
                }
                let next = NextUse::at(distance);
                if let Some(next) =
                    if has_call { self.before_call(value, next) } else { Some(next) }
                {
                    self.push(value, next);
                }
            }
            has_call |= inst.opcode.is_call();
        }
        let vectors = self.found.entries[start as usize..]
            .iter()
            .filter(|entry| entry.0.class() == RegClass::Vector);
        let is_busy = !has_call && vectors.count() >= MIN_BUSY_VECTORS;
        self.found.lists[block] =
            Lists { read: start..self.end(), has_call, is_busy, ..Lists::default() };
    }

    fn update(&mut self, block: BlockId) -> bool {
        let cfg = &self.function.code.cfg;
        let live_out = self.live_out(block);
        let Lists { read, live_in: old, has_call, .. } = self.found.lists[block].clone();
        let length = cfg.blocks[block].insts.len();
        let live_in = if length == 1
            && self.function.operands(self.function.code.terminator(block)).is_empty()
        {
            live_out.clone()
        } else {
            let start = self.end();
            for index in indices(&read) {
                let (value, next) = self.found.entries[index];
                self.push(value, next);
            }
            for index in indices(&live_out) {
                let (value, mut next) = self.found.entries[index];
                if is_result_in(&self.values[value], block) || self.entry(start, value).is_some() {
                    continue;
                }
                next.distance += length as f32;
                if let Some(next) =
                    if has_call { self.before_call(value, next) } else { Some(next) }
                {
                    self.push(value, next);
                }
            }
            self.keep_nearest(start)
        };
        self.found.lists[block].live_out = live_out;
        let total = |list: &Range<u32>| -> f32 {
            self.found.entries[indices(list)].iter().map(|entry| entry.1.probability).sum()
        };
        // A header's probabilities are for one trip. Letting them feed back would only make every
        // value of the loop a certainty.
        let is_header = cfg.predecessors(block).last().is_some_and(|&last| last >= block);
        let has_changed = live_in.len() != old.len()
            || (!is_header && (total(&live_in) - total(&old)).abs() > 0.05);
        if has_changed {
            self.found.lists[block].live_in = live_in;
        }
        has_changed
    }

    fn live_out(&mut self, block: BlockId) -> Range<u32> {
        let function = self.function;
        let edges = function.code.cfg.edges(block);
        let closes_loop = edges.first().is_some_and(|edge| edge.target <= block);
        let may_be_released = closes_loop && !self.released.is_empty();
        if let [only] = edges
            && function.arguments(block).is_empty()
            && !may_be_released
        {
            return self.found.lists[only.target].live_in.clone();
        }
        let start = self.end();
        for edge in edges {
            let is_busy = self.found.lists[edge.target].is_busy;
            let odds =
                if is_busy { edge.probability.max(MIN_BUSY_PROBABILITY) } else { edge.probability };
            for index in indices(&self.found.lists[edge.target].live_in) {
                let (mut value, mut next) = self.found.entries[index];
                if may_be_released && self.released.contains(&(edge.target, value)) {
                    next = next.past_eviction();
                }
                let facts = &self.values[value];
                if facts.source == Source::Parameter && facts.block == edge.target {
                    value = function.arguments(block)[facts.position as usize];
                }
                let probability = (next.probability * odds).max(MIN_PROBABILITY);
                match self.entry(start, value) {
                    Some(known) => {
                        let sum = known.probability + probability;
                        known.distance += (next.distance - known.distance) * (probability / sum);
                        known.probability = sum.min(1.0);
                    }
                    None => self.push(value, NextUse { probability, ..next }),
                }
            }
        }
        self.keep_nearest(start)
    }

    /// Ends the list that begins at `start`.
    fn keep_nearest(&mut self, start: u32) -> Range<u32> {
        let (values, entries) = (self.values, &mut self.found.entries);
        let mut kept = start as usize;
        for index in start as usize..entries.len() {
            let (value, next) = entries[index];
            let horizon = match value.class() {
                RegClass::Gpr => MAX_SCALAR_DISTANCE,
                _ => MAX_VECTOR_DISTANCE,
            };
            let is_near = next.probability >= MIN_CONSTANT_PROBABILITY && next.distance <= horizon;
            if is_near || !values[value].is_constant() {
                entries[kept] = entries[index];
                kept += 1;
            }
        }
        let list = &mut entries[start as usize..kept];
        if list.len() > MAX_VALUES {
            list.sort_by(|a, b| a.1.remoteness().total_cmp(&b.1.remoteness()));
        }
        entries.truncate(kept.min(start as usize + MAX_VALUES));
        start..self.end()
    }
}
