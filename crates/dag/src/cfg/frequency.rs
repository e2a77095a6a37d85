//! How often each block runs: from branch weights where the source has them, else from guesses.

use super::Cfg;
use crate::{Block, Graph, IntCond, Op, Sign, Type};
use std::ops::Range;

/// The odds of an edge toward a fault, a cold call or an exception.
const COLD: f32 = 1.0 / 2048.0;
/// The odds of leaving a loop.
const LOOP_EXIT: f32 = 1.0 / 31.0;
/// The odds that a number is zero or negative, or equals a pointer.
const SPECIAL_VALUE: f32 = 0.6;
const MAX_TRIPS: f32 = 1024.0;
/// A loop with more levels inside it is given `DEFAULT_TRIPS`, which keeps the work linear.
const MAX_HEIGHT: u32 = 8;
const DEFAULT_TRIPS: f32 = 2.0;
const MAX_FREQUENCY: f32 = 1e30;

impl Cfg {
    pub(super) fn estimate_frequencies(&mut self, graph: &Graph) {
        self.estimate_probabilities(graph);
        let mut trips = vec![DEFAULT_TRIPS; self.loops.len()];
        for index in 0..self.loops.len() {
            let l = self.loops[index].clone();
            if l.height <= MAX_HEIGHT {
                self.propagate(l.positions.clone(), &trips);
                let latches = self
                    .predecessors(l.header)
                    .iter()
                    .filter(|(source, _)| self.is_in_loop(*source, &l));
                let repeats: f32 = latches.map(|&edge| self.edge_frequency(edge)).sum();
                trips[index] = 1.0 / (1.0 - repeats).max(1.0 / MAX_TRIPS);
            }
        }
        self.propagate(0..self.order.len(), &trips);
    }

    fn edge_frequency(&self, (source, edge): (Block, u32)) -> f32 {
        self.frequency(source) * self.probability(source, edge as usize)
    }

    /// The frequencies of a run of blocks, for one pass through the first.
    fn propagate(&mut self, positions: Range<usize>, trips: &[f32]) {
        self.facts[self.order[positions.start].index()].frequency = 1.0;
        for position in positions.start + 1..positions.end {
            let block = self.order[position];
            let forward = self
                .predecessors(block)
                .iter()
                .filter(|(source, _)| self.position(*source) < position);
            let entered: f32 = forward.map(|&edge| self.edge_frequency(edge)).sum();
            let headed = self.loop_of(block).filter(|&index| self.loops[index].header == block);
            let frequency = entered * headed.map_or(1.0, |index| trips[index]);
            self.facts[block.index()].frequency = frequency.clamp(f32::MIN_POSITIVE, MAX_FREQUENCY);
        }
    }

    fn estimate_probabilities(&mut self, graph: &Graph) {
        let mut is_cold = vec![false; self.facts.len()];
        for &block in self.order.iter().rev() {
            let edges = graph.edges(block);
            let only_cold_follows = match graph.op(graph.terminator(block)) {
                Op::Unreachable => true,
                Op::Call(_) => is_cold[edges[0].target.index()],
                _ => !edges.is_empty() && edges.iter().all(|edge| is_cold[edge.target.index()]),
            };
            is_cold[block.index()] = graph.is_cold(block) || only_cold_follows;
        }
        for position in 0..self.order.len() {
            let block = self.order[position];
            let (first, edges) = (self.probabilities.len(), graph.edges(block));
            self.facts[block.index()].first_edge = first as u32;
            let is_weighted = edges.iter().any(|edge| edge.weight != 0);
            let inside = self.loop_of(block).map(|index| self.loops[index].clone());
            let unlikely = unlikely_edge(graph, block);
            for (number, edge) in edges.iter().enumerate() {
                let odds = if is_weighted {
                    edge.weight.max(1) as f32
                } else if is_cold[edge.target.index()] {
                    COLD
                } else if inside.as_ref().is_some_and(|l| !self.is_in_loop(edge.target, l)) {
                    LOOP_EXIT
                } else if unlikely == Some(number) {
                    SPECIAL_VALUE
                } else {
                    1.0
                };
                self.probabilities.push(odds);
            }
            let total: f32 = self.probabilities[first..].iter().sum();
            self.probabilities[first..].iter_mut().for_each(|odds| *odds /= total);
        }
    }
}

/// The edge that a branch takes for a special value: zero, a negative number, an equal pointer.
fn unlikely_edge(graph: &Graph, block: Block) -> Option<usize> {
    let (Op::Branch, &[condition]) = graph.view(graph.terminator(block)) else { return None };
    let (Op::Compare(cond), &[x, y]) = graph.view(condition) else { return None };
    let is_special = match graph.op(y) {
        // A tested bit is as likely set as not.
        Op::Const(0) => graph.op(x) != Op::And,
        Op::Const(bits) => bits == graph.ty(y).ones(),
        _ => graph.ty(y) == Type::I64 && cond.sign().is_none(),
    };
    match cond {
        IntCond::Eq | IntCond::Lt(Sign::Signed) if is_special => Some(0),
        IntCond::Ne | IntCond::Gt(Sign::Signed) if is_special => Some(1),
        _ => None,
    }
}
