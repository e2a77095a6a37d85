//! Where the variables are before each instruction, as snapshots that later passes may put in any order.
//!
//! A snapshot is a stretch of one log of changes, applied to a state in which no variable has a
//! location. Those of consecutive instructions start at the same change, so a step from one to the
//! next costs only what differs.

use std::ops::Range;

use faro_isa::Reg;
use faro_mc::{ExpressionId, VariableId};

use super::debug::ValueId;
use crate::ids::{SpillSlot, indices};

/// What holds an operand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holder {
    Reg(Reg),
    Spill(SpillSlot),
    /// An index into [`super::debug::DebugInfo::constants`].
    Constant(u32),
    /// Nothing yet, but the next instruction that defines this value will.
    Awaited(ValueId),
}

pub type Held = (ExpressionId, Holder);
pub type Change = (VariableId, Option<Held>);

#[derive(Default)]
pub struct Locations {
    log: Vec<Change>,
    /// Snapshot `n` is entry `n - 1`.
    snapshots: Vec<Range<u32>>,
    /// Where the stretch that is being logged starts.
    start: u32,
    /// The last two snapshots that were intersected, and the result.
    last_intersection: [u32; 3],
}

impl Locations {
    pub fn clear(&mut self) {
        self.log.clear();
        self.snapshots.clear();
        self.start = 0;
        self.last_intersection = [0; 3];
    }

    /// Whether there are no snapshots, so that the instructions' tags mean nothing.
    pub fn is_empty(&self) -> bool {
        self.snapshots.is_empty()
    }

    #[inline]
    pub fn log(&mut self, variable: VariableId, held: Option<Held>) {
        self.log.push((variable, held));
    }

    /// How many changes the next snapshot would have.
    pub fn backlog(&self) -> usize {
        self.log.len() - self.start as usize
    }

    /// Goes on from a state in which just these variables have locations.
    pub fn restart(&mut self, state: impl Iterator<Item = (VariableId, Held)>) {
        self.start = self.log.len() as u32;
        self.log.extend(state.map(|(variable, held)| (variable, Some(held))));
    }

    /// The snapshot of what has been logged.
    #[inline]
    pub fn snapshot(&mut self) -> u32 {
        let stretch = self.start..self.log.len() as u32;
        if self.snapshots.last() != Some(&stretch) {
            self.snapshots.push(stretch);
        }
        self.snapshots.len() as u32
    }

    fn stretch(&self, snapshot: u32) -> Range<u32> {
        snapshot.checked_sub(1).map_or(0..0, |index| self.snapshots[index as usize].clone())
    }

    /// The variables that have a location, in order.
    fn state(&self, snapshot: u32) -> Vec<(VariableId, Held)> {
        let mut changes = self.log[indices(&self.stretch(snapshot))].to_vec();
        changes.reverse();
        changes.sort_by_key(|change| change.0);
        changes.dedup_by_key(|change| change.0);
        changes.into_iter().filter_map(|(variable, held)| Some((variable, held?))).collect()
    }

    /// A snapshot of the locations on which two others agree.
    pub fn intersect(&mut self, first: u32, second: u32) -> u32 {
        if first == second || self.is_empty() {
            return first;
        }
        if self.last_intersection[..2] != [first, second] {
            let other = self.state(second);
            let is_common = |&(variable, held): &(VariableId, Held)| {
                other
                    .binary_search_by_key(&variable, |each| each.0)
                    .is_ok_and(|at| other[at].1 == held)
            };
            self.restart(self.state(first).into_iter().filter(is_common));
            self.last_intersection = [first, second, self.snapshot()];
        }
        self.last_intersection[2]
    }
}

/// Goes from snapshot to snapshot, and tells what differs.
pub struct Cursor {
    stretch: Range<u32>,
    /// For each variable: its location as last told, and in the snapshot that is being reached.
    states: Vec<[Option<Held>; 2]>,
}

impl Cursor {
    pub fn new(variables: usize) -> Cursor {
        Cursor { stretch: 0..0, states: vec![[None; 2]; variables] }
    }

    #[inline]
    pub fn move_to(&mut self, locations: &Locations, snapshot: u32, mut tell: impl FnMut(Change)) {
        let new = locations.stretch(snapshot);
        let old = std::mem::replace(&mut self.stretch, new.clone());
        let (undone, applied) = match old.start == new.start && old.end <= new.end {
            true => (0..0, old.end..new.end),
            false => (old, new),
        };
        let [undone, applied] = [undone, applied].map(|stretch| &locations.log[indices(&stretch)]);
        undone.iter().for_each(|(variable, _)| self.states[variable.index()][1] = None);
        applied.iter().for_each(|&(variable, held)| self.states[variable.index()][1] = held);
        for changes in [undone, applied] {
            for &(variable, _) in changes {
                let [told, reached] = &mut self.states[variable.index()];
                if told != reached {
                    *told = *reached;
                    tell((variable, *reached));
                }
            }
        }
    }
}
