//! The order of the blocks: the heaviest edges fall through, cold code goes last, hot loops are aligned.

use faro_dag::Goal;
use faro_isa::Reg;

use crate::ids::{BlockId, IdVec};
use crate::ir::Code;
use crate::ir::allocated::{Function, Implicit};
use crate::ir::cfg::Cfg;
use crate::ir::inst::Opcode;

/// An unconditional jump is an instruction more as well as a taken branch.
const JUMP_WEIGHT: f32 = 1.05;
/// A loop is aligned if it is entered by a backward jump this often for each call.
const HOT_LOOP: f32 = 2.0;
/// A loop of this many instructions may fit one cache line.
const SHORT_LOOP: usize = 14;

pub fn run(function: &mut Function) {
    let (cfg, goal) = (&function.code.cfg, function.info.header.goal);
    let is_reached = cfg.reachable();
    let reached = cfg.blocks.ids().filter(|&block| is_reached[block]);
    if goal == Goal::QuickCompile {
        let mut is_landing = IdVec::filled(cfg.blocks.len(), false);
        for block in reached.clone() {
            if let (Opcode::Call(_), [_, unwind]) =
                (function.code.terminator(block).opcode, cfg.edges(block))
            {
                is_landing[unwind.target] = true;
            }
        }
        function.layout.extend(reached);
        return function.layout.sort_by_key(|&block| is_landing[block]);
    }
    let Chains { next, has_previous } = Chains::new(function, reached.clone());
    let chain = |head| std::iter::successors(Some(head), |&block| next[block]);
    let mut heads: Vec<(bool, BlockId, BlockId)> = (reached.filter(|&block| !has_previous[block]))
        .map(|head| {
            let is_cold = chain(head).all(|block| cfg.blocks[block].is_cold());
            (is_cold, chain(head).min().unwrap_or(head), head)
        })
        .collect();
    heads.sort_unstable();
    function.layout.extend(heads.into_iter().flat_map(|(.., head)| chain(head)));
    if goal == Goal::Speed {
        align_loops(&mut function.code, &function.layout);
    }
}

/// Runs of blocks that fall into each other.
struct Chains {
    next: IdVec<BlockId, Option<BlockId>>,
    has_previous: IdVec<BlockId, bool>,
}

impl Chains {
    /// Joins blocks along the heaviest edges first. A loop opens at its lightest edge, which rotates it.
    ///
    /// An edge that skips a block counts for less, since by way of that block two edges fall through.
    fn new(function: &Function, blocks: impl Iterator<Item = BlockId>) -> Chains {
        let cfg = &function.code.cfg;
        let mut candidates: Vec<(f32, BlockId, BlockId)> = Vec::new();
        for block in blocks {
            let (edges, frequency) = (cfg.edges(block), cfg.frequency(block));
            let (edges, weight) = match function.code.terminator(block).opcode {
                Opcode::Branch(_) => (edges, frequency),
                Opcode::Jump | Opcode::Call(_) | Opcode::Asm(_) => {
                    (&edges[..1], frequency * JUMP_WEIGHT)
                }
                _ => continue,
            };
            for (index, edge) in edges.iter().enumerate() {
                // Cold code never splits a warm chain.
                if cfg.blocks[block].is_cold() == cfg.blocks[edge.target].is_cold() {
                    let detour = if edges.len() == 2 { edges[1 - index].target } else { block };
                    let lost = if detour == block { 0.0 } else { flow(cfg, detour, edge.target) };
                    candidates.push((weight * edge.probability - lost, block, edge.target));
                }
            }
        }
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
        let count = cfg.blocks.len();
        let mut chains =
            Chains { next: IdVec::filled(count, None), has_previous: IdVec::filled(count, false) };
        // For the two ends of each chain, the other end.
        let mut far_end: IdVec<BlockId, BlockId> = cfg.blocks.ids().collect();
        for (_, tail, head) in candidates {
            if chains.next[tail].is_none() && !chains.has_previous[head] && far_end[tail] != head {
                (chains.next[tail], chains.has_previous[head]) = (Some(head), true);
                let (first, last) = (far_end[tail], far_end[head]);
                (far_end[first], far_end[last]) = (last, first);
            }
        }
        chains
    }
}

/// How often a jump or a branch goes from one block to the other.
fn flow(cfg: &Cfg, from: BlockId, to: BlockId) -> f32 {
    let edges = cfg.edges(from).iter().take(2).filter(|edge| edge.target == to);
    cfg.frequency(from) * edges.map(|edge| edge.probability).sum::<f32>()
}

/// Aligns the targets of hot backward jumps, unless the padding would often be run.
fn align_loops(code: &mut Code<Reg, Implicit>, layout: &[BlockId]) {
    const MAX_FALLING_SHARE: f32 = 0.25;
    let cfg = &code.cfg;
    let mut backward = IdVec::filled(cfg.blocks.len(), 0.0);
    let mut is_placed = IdVec::filled(cfg.blocks.len(), false);
    for &block in layout {
        is_placed[block] = true;
        for edge in cfg.edges(block).iter().filter(|edge| is_placed[edge.target]) {
            backward[edge.target] += cfg.frequency(block) * edge.probability;
        }
    }
    for (position, &[previous, block]) in (1..).zip(layout.array_windows()) {
        let cfg = &code.cfg;
        let falling = cfg.edges(previous).iter().filter(|edge| edge.target == block);
        let falling: f32 = falling.map(|edge| edge.probability * cfg.frequency(previous)).sum();
        let frequency = cfg.frequency(block);
        if backward[block] >= HOT_LOOP.max(frequency / 2.0)
            && falling <= MAX_FALLING_SHARE * frequency
        {
            let length = short_loop_length(code, &layout[position..]);
            let block = &mut code.cfg.blocks[block];
            (block.is_aligned, block.loop_length) = (true, length);
        }
    }
}

/// How many instructions there are up to a jump back to the first block, or 0 if they are many. A
/// call counts as many: the processor leaves the loop's cache line on every trip in any case.
fn short_loop_length(code: &Code<Reg, Implicit>, blocks: &[BlockId]) -> u8 {
    let cfg = &code.cfg;
    let mut length = 0;
    for &block in blocks {
        length += cfg.blocks[block].insts.len();
        if length > SHORT_LOOP || code.body(block).iter().any(|inst| inst.opcode.is_call()) {
            break;
        }
        if cfg.successors(block).any(|next| next == blocks[0]) {
            return length as u8;
        }
    }
    0
}
