//! The stages that pass runs of bytes round a ring of registers.

use super::Network;
use crate::map::Set;
use crate::tuned::Tuned;
use crate::{Byte, Map};

/// Which way round the ring the runs go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Forward,
    Backward,
}

impl Network {
    /// For `n` nodes that each take a run from each of `n` values, as an odd stride does. Each node is
    /// permuted last from its runs side by side. Before that, `n - 1` rounds of `vpalignr` each pass
    /// one run on to the next node of a ring, which leaves every node with one value:
    ///
    /// ```text
    /// [a b c]    [a a b]    [a a a]
    /// [b c a] <- [b b c] <- [b b b]
    /// [c a b]    [c c a]    [c c c]
    /// ```
    pub(super) fn ring(&self, tuned: &Tuned, direction: Direction) -> Option<Network> {
        let mut values = self.maps().next()?.values();
        let count = values.len();
        if count < 3
            || self.frontier.len() != count
            || self.maps().any(|map| map.values() != values)
        {
            return None;
        }
        // One direction or the other makes the first or the last permutations mere rotations.
        if direction == Direction::Backward {
            values.reverse();
        }
        let mut next = self.with_fold("passed runs round a ring");
        let (mut ring, mut run) = (vec![None; count], 0);
        for &node in &self.frontier {
            let runs = Runs::of(self.graph().map(node), &values)?;
            let sorted = next.candidate.graph.push(runs.sorted);
            next.candidate
                .graph
                .set(node, runs.order.substitute(|_, index| Byte::of(sorted, index)));
            (ring[runs.leader], run) = (Some(sorted), runs.length);
        }
        let mut ring: Vec<usize> = ring.into_iter().collect::<Option<_>>()?;
        next = next.advance(tuned, ring.clone());
        for round in 1..count {
            // A node's last run is of the value that leads the node this far before it.
            let (giver, taker) =
                (|node| (node + round) % count, |node| (node + count - round) % count);
            let graph = &mut next.candidate.graph;
            let maps: Vec<Map> = ring.iter().map(|&node| *graph.map(node)).collect();
            let earlier = |node: usize| {
                Map::from_fn(|at| {
                    if at % 16 < run {
                        maps[giver(node)].0[at + 16 - run]
                    } else {
                        maps[node].0[at - run]
                    }
                })
            };
            let before: Vec<usize> = (0..count).map(|node| graph.push(earlier(node))).collect();
            for (node, map) in maps.iter().enumerate() {
                let from = |at: usize| match at % 16 + run {
                    ..16 => Byte::of(before[node], at + run),
                    _ => Byte::of(before[taker(node)], at + run - 16),
                };
                graph.set(ring[node], map.taken_from(from));
            }
            next = next.advance(tuned, before.clone());
            ring = before;
        }
        Some(next)
    }
}

/// A map with the bytes of each half grouped by value.
struct Runs {
    /// The value, by its position, whose run is first. Only its length differs from the others'.
    leader: usize,
    length: usize,
    /// The leader's bytes, then those of each value after it in turn.
    sorted: Map,
    /// Gives the map back from `sorted`, as value 0.
    order: Map,
}

impl Runs {
    fn of(map: &Map, values: &[usize]) -> Option<Runs> {
        let position = |byte: &Byte| {
            byte.origin().and_then(|(from, _)| values.iter().position(|&value| value == from))
        };
        let share =
            |value| map.0[..16].iter().filter(|&byte| position(byte) == Some(value)).count();
        let shares: Set = (0..values.len()).map(share).collect();
        let is_unique = |share| shares.iter().filter(|&other| other == share).count() == 1;
        let leader = shares.iter().position(is_unique)?;
        let length = shares[(leader + 1) % values.len()];
        if shares[leader] + length * (values.len() - 1) != 16 {
            return None;
        }
        let (mut sorted, mut order) = (Map::FREE, Map::FREE);
        for start in [0, 16] {
            let mut places: [usize; 16] = std::array::from_fn(|at| start + at);
            let turn =
                |byte| position(byte).map(|value| (value + values.len() - leader) % values.len());
            places.sort_by_key(|&at| (turn(&map.0[at]), map.0[at]));
            for (to, at) in (start..).zip(places).filter(|&(_, at)| map.0[at] != Byte::FREE) {
                (sorted.0[to], order.0[at]) = (map.0[at], Byte::of(0, to));
            }
        }
        Some(Runs { leader, length, sorted, order })
    }
}
