//! Places phis: at the iterated dominance frontier of a variable's stores, where it is live.
//!
//! Frontiers and liveness can each take quadratic time, so both draw on a budget. A slot that
//! overruns it stays in memory, where a value that is live in so many blocks would end up anyway.

use super::slots::{Slots, Use};
use crate::verify::Cfg;
use crate::{Block, Body, Value};

/// The steps that each instruction adds to the budget, and that each use has for its own variable.
const STEPS_EACH: usize = 64;

pub struct Phi {
    pub block: Block,
    pub variable: usize,
    /// One for each edge into the block, once `rename` has run.
    pub incoming: Vec<(Block, Value)>,
}

/// Sorted by block.
pub struct Phis(pub Vec<Phi>);

impl Phis {
    /// The indices of one block's.
    pub fn of(&self, block: Block) -> std::ops::Range<usize> {
        self.0.partition_point(|phi| phi.block < block)
            ..self.0.partition_point(|phi| phi.block <= block)
    }
}

/// What is known of one block. Each field holds for the variable whose number, from 1, it has.
#[derive(Clone, Copy, Default)]
struct Marks {
    stores: usize,
    is_on_frontier: usize,
    is_live_in: usize,
}

struct Placer<'a> {
    cfg: &'a Cfg,
    /// `None` if they are too large.
    frontiers: Option<Vec<Vec<Block>>>,
    marks: Vec<Marks>,
    budget: usize,
    phis: Vec<Phi>,
}

pub fn place(body: &Body, cfg: &Cfg, order: &[Block], slots: &mut Slots) -> Phis {
    if !slots.variables.iter().any(|variable| slots.list[variable.slot].is_promoted) {
        return Phis(Vec::new());
    }
    let budget = STEPS_EACH * body.inst_count();
    let frontiers = frontiers(body, cfg, order, budget);
    let marks = vec![Marks::default(); body.block_count()];
    let mut placer = Placer { cfg, frontiers, marks, budget, phis: Vec::new() };
    for slot in slots.list.iter_mut().filter(|slot| slot.is_promoted) {
        let count = placer.phis.len();
        let place = |variable: usize| {
            placer.place(variable, &slots.uses[slots.variables[variable].uses.clone()])
        };
        if slot.variables.clone().try_for_each(place).is_none() {
            slot.is_promoted = false;
            placer.phis.truncate(count);
        }
    }
    placer.phis.sort_by_key(|phi| phi.block);
    Phis(placer.phis)
}

/// Each block's dominance frontier, by the method of Cooper, Harvey and Kennedy.
fn frontiers(
    body: &Body,
    cfg: &Cfg,
    order: &[Block],
    mut budget: usize,
) -> Option<Vec<Vec<Block>>> {
    let mut frontiers = vec![Vec::new(); body.block_count()];
    for &join in order {
        for from in cfg.predecessors(join).filter(|&from| cfg.is_reachable(from)) {
            let mut block = from;
            while block != cfg.dominator(join) && frontiers[block.index()].last() != Some(&join) {
                budget = budget.checked_sub(1)?;
                frontiers[block.index()].push(join);
                block = cfg.dominator(block);
            }
        }
    }
    Some(frontiers)
}

impl Placer<'_> {
    /// `None` if the budget does not allow it.
    fn place(&mut self, variable: usize, uses: &[Use]) -> Option<()> {
        let mark = variable + 1;
        self.budget += STEPS_EACH * uses.len();
        let (mut storing, mut reading) = (Vec::new(), Vec::new());
        for in_block in uses.chunk_by(|a, b| a.block == b.block) {
            let block = in_block[0].block;
            if !in_block[0].is_store {
                self.marks[block.index()].is_live_in = mark;
                reading.push(block);
            }
            if in_block.iter().any(|access| access.is_store) {
                self.marks[block.index()].stores = mark;
                storing.push(block);
            }
        }
        if reading.is_empty() {
            return Some(());
        }
        let joins = self.iterated_frontier(mark, storing)?;
        if !joins.is_empty() {
            self.spread_liveness(mark, reading)?;
        }
        let live = joins.into_iter().filter(|join| self.marks[join.index()].is_live_in == mark);
        self.phis.extend(live.map(|block| Phi { block, variable, incoming: Vec::new() }));
        Some(())
    }

    fn iterated_frontier(&mut self, mark: usize, mut pending: Vec<Block>) -> Option<Vec<Block>> {
        let mut joins = Vec::new();
        while let Some(block) = pending.pop() {
            for &join in &self.frontiers.as_ref()?[block.index()] {
                self.budget = self.budget.checked_sub(1)?;
                let marks = &mut self.marks[join.index()];
                if marks.is_on_frontier != mark {
                    marks.is_on_frontier = mark;
                    joins.push(join);
                    pending.push(join);
                }
            }
        }
        Some(joins)
    }

    /// This also pays for the phis' operands, since it visits each edge into a live block.
    fn spread_liveness(&mut self, mark: usize, mut pending: Vec<Block>) -> Option<()> {
        while let Some(block) = pending.pop() {
            for from in self.cfg.predecessors(block) {
                self.budget = self.budget.checked_sub(1)?;
                let marks = &mut self.marks[from.index()];
                if marks.stores != mark && marks.is_live_in != mark {
                    marks.is_live_in = mark;
                    pending.push(from);
                }
            }
        }
        Some(())
    }
}
