//! Candidates in which sibling shuffles share stages, as those of a transpose or an interleave can.
//!
//! Siblings are outputs that read the same values. A network grows backward from them: each stage
//! rewrites the *frontier*, the nodes that are still to be planned, in terms of simpler nodes. No
//! stage knows a stride or a type. Each is proposed from the maps, and kept only if it is cheaper.

mod ring;

use crate::graph::Candidate;
use crate::map::Set;
use crate::tuned::Tuned;
use crate::unpack::unpack;
use crate::{Byte, Cost, Graph, Map};
use ring::Direction;

/// More siblings than this are planned in batches.
const MOST_SIBLINGS: usize = 16;
/// How many of the networks with the lowest estimates are planned in full.
const FINALISTS: usize = 3;
/// No network is begun in a graph of more values than this, so that numbers never run out.
const MOST_VALUES: usize = Byte::VALUES / 4;

/// The candidate with a network for each set of siblings that gains.
pub(crate) fn share_stages(tuned: &mut Tuned, mut candidate: Candidate) -> Candidate {
    let outputs = candidate.graph.outputs.clone();
    let narrow = outputs.iter().filter(|&&node| !candidate.graph.is_half(node));
    let mut keyed: Vec<(Set, usize)> =
        narrow.map(|&node| (candidate.graph.map(node).values(), node)).collect();
    keyed.sort();
    keyed.dedup();
    for siblings in keyed.chunk_by(|a, b| a.0 == b.0).flat_map(|set| set.chunks(MOST_SIBLINGS)) {
        let frontier: Vec<usize> = siblings.iter().map(|&(_, node)| node).collect();
        let is_mixed = frontier.iter().any(|&node| candidate.graph.map(node).ways() > 1);
        if frontier.len() > 1 && is_mixed && candidate.graph.node_values().end <= MOST_VALUES {
            candidate.graph.outputs.clone_from(&frontier);
            candidate = cheapest(tuned, Network { candidate, frontier, settled: Cost::NONE });
        }
    }
    candidate.graph.outputs = outputs;
    candidate
}

fn cheapest(tuned: &mut Tuned, plain: Network) -> Candidate {
    let starts = [plain.halves_last(tuned), plain.halves_first(tuned), Some(plain)];
    let mut found = Vec::new();
    for start in starts.into_iter().rev() {
        let mut next = start;
        while let Some(network) = next {
            let stages = [8, 4, 2, 1].into_iter().filter_map(|size| network.unpacked(tuned, size));
            next = stages.min_by_key(|stage| stage.estimate(tuned));
            found.extend(network.sorted_first());
            found.extend(
                [Direction::Forward, Direction::Backward]
                    .into_iter()
                    .filter_map(|direction| network.ring(tuned, direction)),
            );
            found.push(network);
        }
    }
    let mut ranked: Vec<(u32, Candidate)> =
        found.into_iter().map(|network| (network.estimate(tuned), network.candidate)).collect();
    ranked.sort_by_key(|&(estimate, _)| estimate);
    let (mut best, mut bound) = (None, u32::MAX);
    // Estimates err on the low side, so one above a known cost will not win.
    for (estimate, candidate) in ranked.into_iter().take(FINALISTS) {
        if estimate < bound
            && let cost = tuned.realize(&mut candidate.graph.clone()).0.cost().total()
            && cost < bound
        {
            (best, bound) = (Some(candidate), cost);
        }
    }
    best.expect("the plain network is among them")
}

#[derive(Clone)]
struct Network {
    candidate: Candidate,
    frontier: Vec<usize>,
    /// An estimate for the nodes that are no longer on the frontier.
    settled: Cost,
}

impl Network {
    fn graph(&self) -> &Graph {
        &self.candidate.graph
    }

    fn maps(&self) -> impl Iterator<Item = &Map> {
        self.frontier.iter().map(|&node| self.graph().map(node))
    }

    fn estimate(&self, tuned: &Tuned) -> u32 {
        self.settled.then(self.estimate_of(tuned, &self.frontier)).total()
    }

    fn estimate_of(&self, tuned: &Tuned, nodes: &[usize]) -> Cost {
        nodes
            .iter()
            .map(|&node| tuned.estimate(self.graph(), self.graph().map(node)))
            .fold(Cost::NONE, Cost::beside)
    }

    fn with_fold(&self, fold: &'static str) -> Network {
        let mut next = self.clone();
        next.candidate.folds.push(fold);
        next
    }

    /// Leaves the old frontier to be planned as it now stands.
    fn advance(mut self, tuned: &Tuned, frontier: Vec<usize>) -> Network {
        let done: Vec<usize> =
            self.frontier.iter().copied().filter(|node| !frontier.contains(node)).collect();
        self.settled = self.settled.then(self.estimate_of(tuned, &done));
        Network { frontier, ..self }
    }

    /// Makes pairs of nodes the low and the high unpack of the same two operands, if each operand
    /// then draws on fewer registers. `[a0 b0 c0 d0]` and `[a1 b1 c1 d1]` come from the quadwords of
    /// `[a0 b0 a1 b1]` and `[c0 d0 c1 d1]`.
    fn unpacked(&self, tuned: &Tuned, size: u8) -> Option<Network> {
        let key = |map: &Map| (map.halves_read(0), map.halves_read(1), map.0.iter().min().copied());
        let mut keyed: Vec<_> = self.maps().map(key).zip(self.frontier.iter().copied()).collect();
        keyed.sort();
        let alike = keyed.chunk_by(|(a, _), (b, _)| (&a.0, &a.1) == (&b.0, &b.1));

        let mut next = self.with_fold("shared a stage of unpacks");
        let mut frontier = Vec::new();
        for pair in alike.flat_map(|nodes| nodes.chunks(2)) {
            let nodes: Set = pair.iter().map(|&(_, node)| node).collect();
            let operands =
                (nodes.len() == 2).then(|| unpack(&mut next.candidate.graph, &nodes, size));
            frontier
                .extend(operands.flatten().map_or(nodes, |operands| Set::from_slice(&operands)));
        }
        (frontier.iter().any(|node| !self.frontier.contains(node)))
            .then(|| next.advance(tuned, frontier))
    }

    /// Builds each half of the frontier in the half where its bytes lie, two to a register, and
    /// moves the halves at the end. An interleave needs no other crossing.
    fn halves_last(&self, tuned: &Tuned) -> Option<Network> {
        let mut sides = [Vec::new(), Vec::new()];
        for &node in &self.frontier {
            let map = self.graph().map(node);
            for half in 0..2 {
                let read = map.halves_read(half);
                match read.iter().map(|half| half % 2).collect::<Set>()[..] {
                    [side, ref rest @ ..] if rest.iter().all(|&other| other == side) => {
                        sides[side].push((map.half(half).0.into_iter().min(), node, half));
                    }
                    [] if map.half(half) == Map::FREE => {}
                    _ => return None,
                }
            }
        }
        let crosses = (0..2).any(|side| sides[side].iter().any(|&(_, _, half)| half != side));
        sides.iter_mut().for_each(|side| side.sort());
        let joints: Vec<Vec<_>> = match &sides {
            _ if !crosses => return None,
            [low, high] if high.is_empty() => low.iter().map(|&part| vec![part]).collect(),
            [low, high] if low.len() == high.len() => {
                low.iter().zip(high).map(|(&low, &high)| vec![low, high]).collect()
            }
            _ => return None,
        };

        let mut next = self.with_fold("moved halves last");
        let mut frontier = Vec::new();
        for parts in joints {
            let byte = |at: usize| match parts.get(at / 16) {
                Some(&(_, node, half)) => self.graph().map(node).0[16 * half + at % 16],
                None => Byte::FREE,
            };
            let joint = next.candidate.graph.push(Map::from_fn(byte));
            for (side, (_, node, half)) in parts.into_iter().enumerate() {
                let bytes = next.candidate.graph.map_mut(node).0[16 * half..][..16].iter_mut();
                for (at, byte) in bytes.enumerate().filter(|(_, byte)| **byte != Byte::FREE) {
                    *byte = Byte::of(joint, 16 * side + at);
                }
            }
            frontier.push(joint);
        }
        Some(next.advance(tuned, frontier))
    }

    /// Pairs the halves that the low results read with those that the high results read, so that no
    /// later stage crosses. From memory, that takes only loads.
    fn halves_first(&self, tuned: &Tuned) -> Option<Network> {
        let read = [0, 1].map(|half| {
            let mut all: Vec<usize> = self.maps().flat_map(|map| map.halves_read(half)).collect();
            all.sort_unstable();
            all.dedup();
            all
        });
        let crosses = (0..2).any(|half| read[half].iter().any(|from| from % 2 != half));
        if !crosses || (read[0].len() != read[1].len() && !read[1].is_empty()) {
            return None;
        }
        let mut next = self.with_fold("moved halves first");
        let pairs: Vec<usize> =
            read[0].iter().map(|_| next.candidate.graph.push(Map::FREE)).collect();
        for &node in &self.frontier {
            let mut map = *self.graph().map(node);
            for (at, byte) in map.0.iter_mut().enumerate() {
                let Some((value, index)) = byte.origin() else { continue };
                let way = read[at / 16].binary_search(&(2 * value + index / 16)).ok()?;
                let place = (at & 16) + index % 16;
                next.candidate.graph.map_mut(pairs[way]).0[place] = *byte;
                *byte = Byte::of(pairs[way], place);
            }
            next.candidate.graph.set(node, map);
        }
        next.settled = next.settled.then(next.estimate_of(tuned, &pairs));
        Some(next)
    }

    /// Permutes each value once, so that only blends remain. That is possible if no two of its bytes
    /// are wanted at one place, as in an interleave of an odd stride.
    fn sorted_first(&self) -> Option<Network> {
        let mut sorted: Vec<(usize, Map)> = Vec::new();
        for map in self.maps() {
            for value in map.values() {
                let own = map.only(|_, byte| byte.origin().is_some_and(|(from, _)| from == value));
                match sorted.iter_mut().find(|(other, _)| *other == value) {
                    Some((_, all)) => *all = all.union(&own)?,
                    None => sorted.push((value, own)),
                }
            }
        }
        let mut next = self.with_fold("permuted each source once");
        let first = next.graph().node_values().end;
        next.frontier.extend(sorted.iter().map(|&(_, map)| next.candidate.graph.push(map)));
        for &node in &self.frontier {
            let map = self.graph().map(node);
            let byte = |at: usize| {
                let (value, _) = map.0[at].origin()?;
                Some(Byte::of(first + sorted.iter().position(|&(other, _)| other == value)?, at))
            };
            next.candidate.graph.set(node, Map::from_fn(|at| byte(at).unwrap_or(map.0[at])));
        }
        Some(next)
    }
}
