//! Places the slots of a frame. Those that are never alive together share their bytes.

use faro_dag::{Dag, Op, SlotId};
use std::cmp::Reverse;

/// The analysis grows with the square of the slots, and with their product with the blocks.
const MAX_SHARED_SLOTS: usize = 4096;
const MAX_STATE_WORDS: usize = 1 << 20;

/// Rows of bits, one bit for each slot that has lifetime markers.
struct Rows {
    bits: Vec<u64>,
    words: usize,
}

impl Rows {
    fn new(rows: usize, words: usize) -> Rows {
        Rows { bits: vec![0; rows * words], words }
    }

    fn row(&self, row: usize) -> &[u64] {
        &self.bits[row * self.words..][..self.words]
    }

    fn has(&self, row: usize, column: usize) -> bool {
        self.row(row)[column / 64] >> (column % 64) & 1 != 0
    }

    /// Returns whether the row grew.
    fn include(&mut self, row: usize, more: &[u64]) -> bool {
        let words = self.bits[row * self.words..].iter_mut().zip(more);
        words.fold(false, |grew, (word, more)| {
            std::mem::replace(word, *word | more) != *word || grew
        })
    }
}

/// Which slots are alive when each slot's lifetime starts.
struct Conflicts {
    /// For each slot, its row and column, if it has markers.
    numbers: Vec<Option<usize>>,
    alive_at_start: Rows,
}

impl Conflicts {
    fn new(dag: &Dag, is_used: &[bool]) -> Option<Conflicts> {
        let mut numbers = vec![None; is_used.len()];
        let mut markers = vec![Vec::new(); dag.block_count()];
        let mut count = 0;
        for &block in dag.cfg.order() {
            for value in dag.body(block) {
                if let op @ (Op::LifetimeStart(slot) | Op::LifetimeEnd(slot)) = dag.op(value) {
                    let starts = matches!(op, Op::LifetimeStart(_));
                    if starts
                        && is_used[slot.index()]
                        && numbers[slot.index()].is_none()
                        && count < MAX_SHARED_SLOTS
                    {
                        numbers[slot.index()] = Some(count);
                        count += 1;
                    }
                    markers[block.index()].push((slot, starts));
                }
            }
        }
        let words = count.div_ceil(64);
        if count < 2 || words * dag.block_count() > MAX_STATE_WORDS {
            return None;
        }
        let (mut at_entry, mut alive_at_start) =
            (Rows::new(dag.block_count(), words), Rows::new(count, words));
        let mut alive = vec![0; words];
        let mut pending: std::collections::BTreeSet<usize> = (0..dag.cfg.order().len()).collect();
        // Each sweep runs to the end. Going back at every backward edge would be quadratic.
        let mut position = 0;
        while let Some(&next) = pending.range(position..).next().or(pending.first()) {
            position = next;
            pending.remove(&position);
            let block = dag.cfg.order()[position];
            alive.copy_from_slice(at_entry.row(block.index()));
            for &(slot, starts) in &markers[block.index()] {
                let Some(number) = numbers[slot.index()] else { continue };
                alive[number / 64] &= !(1 << (number % 64));
                if starts {
                    alive_at_start.include(number, &alive);
                    alive[number / 64] |= 1 << (number % 64);
                }
            }
            let grown = dag
                .edges(block)
                .iter()
                .filter(|edge| at_entry.include(edge.target.index(), &alive));
            pending.extend(grown.map(|edge| dag.cfg.position(edge.target)));
        }
        Some(Conflicts { numbers, alive_at_start })
    }

    fn are_apart(&self, a: usize, b: usize) -> bool {
        !self.alive_at_start.has(a, b) && !self.alive_at_start.has(b, a)
    }
}

/// Slots with one offset. The first is the largest.
struct Group {
    first: SlotId,
    align: u64,
    numbers: smallvec::SmallVec<[usize; 4]>,
}

/// The offset of each used slot, from `start` up, and the end of the last.
pub(super) fn place_slots(
    dag: &Dag,
    is_used: &[bool],
    start: u64,
    may_share: bool,
) -> (Vec<u64>, u64) {
    let slots = &dag.tables.slots;
    let conflicts = (may_share && dag.optimizes() && slots.len() > 1)
        .then(|| Conflicts::new(dag, is_used))
        .flatten();
    let mut used: Vec<usize> = (0..slots.len()).filter(|&slot| is_used[slot]).collect();
    used.sort_by_key(|&slot| Reverse(slots[slot].bytes));

    let (mut groups, mut shared_groups): (Vec<Group>, Vec<usize>) = Default::default();
    let mut group_of = vec![0; slots.len()];
    for &slot in &used {
        let number = conflicts.as_ref().and_then(|conflicts| conflicts.numbers[slot]);
        let fits = |group: &Group| {
            let apart = |&other: &usize| {
                conflicts
                    .as_ref()
                    .zip(number)
                    .is_some_and(|(conflicts, number)| conflicts.are_apart(number, other))
            };
            slots[group.first.index()].role == slots[slot].role && group.numbers.iter().all(apart)
        };
        let found =
            number.and_then(|_| shared_groups.iter().copied().find(|&group| fits(&groups[group])));
        group_of[slot] = found.unwrap_or_else(|| {
            shared_groups.extend(number.map(|_| groups.len()));
            groups.push(Group {
                first: SlotId(slot as u32),
                align: 1,
                numbers: Default::default(),
            });
            groups.len() - 1
        });
        let group = &mut groups[group_of[slot]];
        group.align = group.align.max(slots[slot].align);
        group.numbers.extend(number);
    }

    // Small slots lie low, where a displacement is one byte.
    let mut order: Vec<usize> = (0..groups.len()).rev().collect();
    order.sort_by_key(|&group| Reverse(slots[groups[group].first.index()].role));
    let (mut group_offsets, mut end) = (vec![0; groups.len()], start);
    for index in order {
        group_offsets[index] = end.min(u64::MAX / 2).next_multiple_of(groups[index].align);
        end = group_offsets[index].saturating_add(slots[groups[index].first.index()].bytes.max(1));
    }
    let offset = |slot: usize| if is_used[slot] { group_offsets[group_of[slot]] } else { 0 };
    ((0..slots.len()).map(offset).collect(), end.min(u64::MAX / 2))
}
