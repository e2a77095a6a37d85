//! Follows reads back to the writes that reach them, for 64 values or slots at a time.

use std::ops::Range;

use super::live_ranges::{Segment, points};
use crate::ids::{BlockId, Groups, Id, IdVec};
use crate::ir::cfg::Cfg;

/// A bit for each subject of a batch.
type Subjects = u64;
const BATCH: usize = Subjects::BITS as usize;

/// Each batch may pass this many edges. Beyond that it draws on an allowance for the whole function,
/// which each segment does too. That keeps the work linear.
const FREE_STEPS: usize = 64 * BATCH;
const SHARED_STEPS: usize = 1 << 20;
const SHARED_STEPS_PER_BLOCK: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Write,
    Read,
}

#[derive(Clone, Copy)]
pub struct Event {
    /// The number of the value or the slot.
    pub subject: u32,
    pub point: u32,
    pub access: Access,
    pub block: BlockId,
}

/// The blocks as [`trace`] sees them. They are numbered in the order of their points.
pub trait Flow {
    fn block_count(&self) -> usize;
    fn points(&self, block: BlockId) -> Segment;
    /// The blocks that come just before it.
    fn sources(&self, block: BlockId) -> impl Iterator<Item = BlockId>;
}

impl Flow for Cfg {
    fn block_count(&self) -> usize {
        self.blocks.len()
    }

    #[inline]
    fn points(&self, block: BlockId) -> Segment {
        points(self, block)
    }

    #[inline]
    fn sources(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self.predecessors(block).iter().copied()
    }
}

/// Gives the segments of each subject, in order. There are none if it has no events, or if tracing
/// it took too long.
///
/// Each subject's events must be in the order of their instructions, and reads before writes.
pub fn trace(flow: &impl Flow, subjects: usize, events: &[Event]) -> Groups<Segment> {
    let events = Groups::new(events, subjects, |&event| (event.subject as usize, event));
    let blocks = flow.block_count();
    let mut tracer = Tracer {
        visits: IdVec::filled(blocks, Visit::default()),
        pending: BlockSet::new(blocks),
        visited: BlockSet::new(blocks),
        pieces: Vec::with_capacity(2 * events.all().len()),
        shared_steps: SHARED_STEPS + SHARED_STEPS_PER_BLOCK * blocks + events.all().len(),
    };
    for first in (0..subjects).step_by(BATCH) {
        let batch = first..subjects.min(first + BATCH);
        let known = tracer.pieces.len();
        match tracer.spread(flow, events.of_all(batch.clone())) {
            Some(()) => tracer.cut(flow, batch, &events),
            None => tracer.abandon(),
        }
        tracer.shared_steps = tracer.shared_steps.saturating_sub(tracer.pieces.len() - known);
    }
    Groups::new(&tracer.pieces, subjects, |(subject, segment)| (*subject as usize, segment.clone()))
}

#[derive(Clone, Copy, Default)]
struct Visit {
    live_in: Subjects,
    live_out: Subjects,
    written: Subjects,
    accessed: Subjects,
}

struct Tracer {
    /// All empty between two batches.
    visits: IdVec<BlockId, Visit>,
    /// The blocks whose `live_in` has yet to reach their sources.
    pending: BlockSet,
    visited: BlockSet,
    /// Each segment, with its subject.
    pieces: Vec<(u32, Segment)>,
    shared_steps: usize,
}

impl Tracer {
    /// Finds what is alive at the edges of each block. `None` if that takes too long.
    fn spread(&mut self, flow: &impl Flow, events: &[Event]) -> Option<()> {
        for &Event { subject, access, block, .. } in events {
            let (visit, bit) = (&mut self.visits[block], 1 << (subject as usize % BATCH));
            visit.accessed |= bit;
            self.visited.insert(block);
            if access == Access::Write {
                visit.written |= bit;
            } else if visit.written & bit == 0 {
                visit.live_in |= bit;
                self.pending.insert(block);
            }
        }
        let mut steps = FREE_STEPS + std::mem::take(&mut self.shared_steps);
        while let Some(block) = self.pending.pop_last() {
            let live = self.visits[block].live_in;
            for source in flow.sources(block) {
                steps = steps.checked_sub(1)?;
                let visit = &mut self.visits[source];
                visit.live_out |= live;
                self.visited.insert(source);
                if live & !visit.written & !visit.live_in != 0 {
                    visit.live_in |= live & !visit.written;
                    self.pending.insert(source);
                }
            }
        }
        self.shared_steps = steps;
        Some(())
    }

    fn abandon(&mut self) {
        while self.pending.pop_last().is_some() {}
        while let Some(block) = self.visited.pop_last() {
            self.visits[block] = Visit::default();
        }
    }

    /// Turns the visits into segments.
    fn cut(&mut self, flow: &impl Flow, batch: Range<usize>, events: &Groups<Event>) {
        let (first, mut unread) = (batch.start, [&[][..]; BATCH]);
        unread.iter_mut().zip(batch).for_each(|(list, subject)| *list = events.of(subject));
        let mut add = |bit: usize, segment| self.pieces.push(((first + bit) as u32, segment));
        // The subjects in `open` are alive from their `starts` to `end`.
        let (mut open, mut starts, mut end) = (0, [0; BATCH], 0);
        while let Some(block) = self.visited.pop_first() {
            let (visit, whole) = (std::mem::take(&mut self.visits[block]), flow.points(block));
            let continued = if end == whole.start { open & visit.live_in } else { 0 };
            bits(open & !continued).for_each(|bit| add(bit, starts[bit]..end));
            bits(visit.live_in & !continued).for_each(|bit| starts[bit] = whole.start);
            for bit in bits(visit.accessed) {
                let mut needed_until = None;
                while let [event, later @ ..] = unread[bit]
                    && event.block == block
                {
                    if event.access == Access::Write {
                        needed_until.into_iter().for_each(|until| add(bit, starts[bit]..until));
                        starts[bit] = event.point;
                    }
                    (needed_until, unread[bit]) = (needed_until.max(Some(event.point + 1)), later);
                }
                if let (0, Some(until)) = (visit.live_out >> bit & 1, needed_until) {
                    add(bit, starts[bit]..until);
                }
            }
            (open, end) = (visit.live_out, whole.end);
        }
        bits(open).for_each(|bit| add(bit, starts[bit]..end));
    }
}

#[inline]
fn bits(mut set: Subjects) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(lowest)
    })
}

struct BlockSet {
    words: Vec<u64>,
    /// The words outside are zero.
    used: Range<usize>,
}

impl BlockSet {
    const UNUSED: Range<usize> = Range { start: usize::MAX, end: 0 };

    fn new(blocks: usize) -> BlockSet {
        BlockSet { words: vec![0; blocks.div_ceil(64)], used: BlockSet::UNUSED }
    }

    #[inline]
    fn insert(&mut self, block: BlockId) {
        let word = block.index() / 64;
        self.words[word] |= 1 << (block.index() % 64);
        self.used = self.used.start.min(word)..self.used.end.max(word + 1);
    }

    #[inline]
    fn pop_first(&mut self) -> Option<BlockId> {
        while !self.used.is_empty() {
            if let word @ 1.. = self.words[self.used.start] {
                return Some(self.remove(self.used.start, word.trailing_zeros()));
            }
            self.used.start += 1;
        }
        self.used = BlockSet::UNUSED;
        None
    }

    #[inline]
    fn pop_last(&mut self) -> Option<BlockId> {
        while !self.used.is_empty() {
            if let word @ 1.. = self.words[self.used.end - 1] {
                return Some(self.remove(self.used.end - 1, word.ilog2()));
            }
            self.used.end -= 1;
        }
        self.used = BlockSet::UNUSED;
        None
    }

    #[inline]
    fn remove(&mut self, word: usize, bit: u32) -> BlockId {
        self.words[word] ^= 1 << bit;
        BlockId::from(64 * word + bit as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::{Access, BlockId, Event, Flow, Id, Segment, trace};

    /// For each block of four points, its sources.
    struct Blocks(Vec<Vec<BlockId>>);

    impl Flow for Blocks {
        fn block_count(&self) -> usize {
            self.0.len()
        }

        fn points(&self, block: BlockId) -> Segment {
            4 * block.0..4 * block.0 + 4
        }

        fn sources(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
            self.0[block.index()].iter().copied()
        }
    }

    /// The points from which a read can be reached past no write, and those of the writes.
    fn alive_by_search(flow: &Blocks, events: &[Event]) -> Vec<u32> {
        let access = |point| events.iter().find(|event| event.point == point).map(|e| e.access);
        let mut pending: Vec<u32> = events.iter().map(|event| event.point).collect();
        let mut alive = std::collections::BTreeSet::new();
        while let Some(point) = pending.pop() {
            if alive.insert(point) && access(point) != Some(Access::Write) {
                match point % 4 {
                    0 => pending.extend(flow.sources(BlockId(point / 4)).map(|b| 4 * b.0 + 3)),
                    _ => pending.push(point - 1),
                }
            }
        }
        alive.into_iter().collect()
    }

    #[test]
    fn ranges_are_what_a_search_from_each_read_finds() {
        let mut rng = fastrand::Rng::with_seed(5);
        for _ in 0..40 {
            let (blocks, subjects) = (rng.u32(1..150), rng.u32(1..140));
            let mut sources = || (0..rng.u32(..3)).map(|_| BlockId(rng.u32(..blocks))).collect();
            let flow = Blocks((0..blocks).map(|_| sources()).collect());
            let mut events = Vec::new();
            for point in 0..4 * blocks {
                let access = if rng.bool() { Access::Write } else { Access::Read };
                let (subject, block) = (rng.u32(..subjects), BlockId(point / 4));
                events.push(Event { subject, point, access, block });
            }
            let ranges = trace(&flow, subjects as usize, &events);
            for subject in 0..subjects {
                let own: Vec<_> = events.iter().filter(|e| e.subject == subject).copied().collect();
                let traced: Vec<u32> =
                    ranges.of(subject as usize).iter().cloned().flatten().collect();
                assert_eq!(traced, alive_by_search(&flow, &own));
            }
        }
    }
}
