//! How often each block runs, from how likely each edge is.

use crate::{Block, Cfg};
use std::ops::Range;

const MAX_TRIPS: f32 = 1024.0;
/// A loop with more levels inside it is given `DEFAULT_TRIPS`, which keeps the work linear.
const MAX_HEIGHT: u32 = 8;
const DEFAULT_TRIPS: f32 = 2.0;
const MAX_FREQUENCY: f32 = 1e30;

impl Cfg {
    /// Needs the loops. `edge_odds` appends a positive number for each of the block's edges, which
    /// says how likely it is beside the others.
    pub fn estimate_frequencies(&mut self, mut edge_odds: impl FnMut(&Cfg, Block, &mut Vec<f32>)) {
        let mut probabilities = std::mem::take(&mut self.probabilities);
        probabilities.clear();
        for position in 0..self.order.len() {
            let (block, first) = (self.order[position], probabilities.len());
            self.facts[block.index()].first_edge = first as u32;
            edge_odds(self, block, &mut probabilities);
            let total: f32 = probabilities[first..].iter().sum();
            probabilities[first..].iter_mut().for_each(|odds| *odds /= total);
        }
        self.probabilities = probabilities;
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
}
