//! Iterates facts over the blocks to a fixed point.

use crate::ids::{BlockId, IdVec};
use crate::ir::cfg::Cfg;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

/// Calls `update` for each block, and again for any whose predecessors (or, backward, successors)
/// have changed since. `update` keeps the facts, and says whether those that it hands on changed.
///
/// Each round sweeps the blocks in order, so the rounds grow with the nesting of loops. Returns
/// false if `max_rounds` were too few: facts that start out hopeful are then not to be trusted.
#[must_use]
pub fn solve(
    cfg: &Cfg,
    direction: Direction,
    max_rounds: usize,
    update: impl FnMut(BlockId) -> bool,
) -> bool {
    resume(cfg, direction, max_rounds, IdVec::filled(cfg.blocks.len(), true), update)
}

/// [`solve`], where the facts of all but the stale blocks are up to date.
#[must_use]
pub fn resume(
    cfg: &Cfg,
    direction: Direction,
    max_rounds: usize,
    mut is_stale: IdVec<BlockId, bool>,
    mut update: impl FnMut(BlockId) -> bool,
) -> bool {
    let count = cfg.blocks.len();
    for _ in 0..max_rounds {
        let mut is_settled = true;
        for step in 0..count {
            let is_forward = direction == Direction::Forward;
            let block = BlockId::from(if is_forward { step } else { count - 1 - step });
            if !std::mem::take(&mut is_stale[block]) || !update(block) {
                continue;
            }
            if is_forward {
                for next in cfg.successors(block) {
                    is_stale[next] = true;
                    is_settled &= next > block;
                }
            } else {
                for &next in cfg.predecessors(block) {
                    is_stale[next] = true;
                    is_settled &= next < block;
                }
            }
        }
        if is_settled {
            return true;
        }
    }
    false
}

/// [`solve`] for facts about SSA values, which any later block may read: each round visits all.
#[must_use]
pub fn repeat(cfg: &Cfg, max_rounds: usize, mut update: impl FnMut(BlockId) -> bool) -> bool {
    for _ in 0..max_rounds {
        if cfg.blocks.ids().filter(|&block| update(block)).count() == 0 {
            return true;
        }
    }
    false
}
