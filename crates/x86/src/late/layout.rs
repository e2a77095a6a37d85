//! The order of the blocks: the heaviest edges fall through, cold code goes last, hot loops are aligned.

use crate::mir::{self, Opcode, indices};
use crate::pipeline::Unit;
use faro_dag::Goal;

const NONE: u32 = u32::MAX;
/// A chain this much rarer than the entry goes after all others.
const COLD: f32 = 1.0 / 256.0;
/// An unconditional jump is an instruction more as well as a taken branch.
const JUMP_WEIGHT: f32 = 1.05;
/// A loop is aligned if it is entered by a backward jump this often for each call.
const HOT_LOOP: f32 = 2.0;

pub(crate) fn lay_out(unit: &mut Unit) {
    let (function, goal) = (&mut *unit.mir, unit.dag.function.goal);
    skip_empty_blocks(function);
    let is_reached = reached(function);
    if goal == Goal::QuickCompile {
        return function
            .layout
            .extend((0..is_reached.len() as u32).filter(|&block| is_reached[block as usize]));
    }
    let (next, has_previous) = chains(function, &is_reached);
    let chain = |head: usize| {
        std::iter::successors(Some(head as u32), |&block| {
            Some(next[block as usize]).filter(|&next| next != NONE)
        })
    };
    let mut heads: Vec<(bool, u32, usize)> = (0..next.len())
        .filter(|&block| is_reached[block] && !has_previous[block])
        .map(|head| {
            let hottest = chain(head)
                .map(|block| function.blocks[block as usize].frequency)
                .fold(0.0, f32::max);
            (hottest < COLD, chain(head).min().unwrap_or(0), head)
        })
        .collect();
    heads.sort_unstable();
    function.layout.extend(heads.into_iter().flat_map(|(.., head)| chain(head)));
    if goal == Goal::Speed {
        align_loops(function);
    }
}

fn is_empty(function: &mir::Function, block: usize) -> bool {
    block != 0
        && function.blocks[block].label.is_none()
        && function
            .body(block)
            .iter()
            .all(|inst| matches!(inst.opcode, Opcode::Jump | Opcode::Nothing))
}

fn skip_empty_blocks(function: &mut mir::Function) {
    // Last first, so a forward target is settled. An empty loop ends up jumping to itself.
    let mut destination: Vec<u32> = (0..function.blocks.len() as u32).collect();
    for block in (0..destination.len()).rev().filter(|&block| is_empty(function, block)) {
        destination[block] = destination[function.edges(block)[0].target as usize];
    }
    function.edges.iter_mut().for_each(|edge| edge.target = destination[edge.target as usize]);
    for block in &mut function.blocks {
        let terminator = &mut function.insts[block.insts.end as usize - 1];
        if let (Opcode::Branch(_), [yes, no]) =
            (terminator.opcode, &mut function.edges[indices(&block.edges)])
            && yes.target == no.target
        {
            (terminator.opcode, yes.probability) = (Opcode::Jump, 1.0);
            block.edges.end -= 1;
        }
    }
}

fn reached(function: &mir::Function) -> Vec<bool> {
    let mut is_reached = vec![false; function.blocks.len()];
    let mut pending = vec![0];
    is_reached[0] = true;
    while let Some(block) = pending.pop() {
        pending.extend(
            function
                .successors(block)
                .filter(|&next| !std::mem::replace(&mut is_reached[next], true)),
        );
    }
    is_reached
}

/// Joins blocks into chains along the heaviest edges first. A loop opens at its lightest edge, which
/// rotates it. Returns each block's next, and whether it has a previous.
fn chains(function: &mir::Function, is_reached: &[bool]) -> (Vec<u32>, Vec<bool>) {
    let count = function.blocks.len();
    let mut candidates: Vec<(f32, u32, u32)> = Vec::new();
    for block in (0..count).filter(|&block| is_reached[block]) {
        let (edges, frequency) = (function.edges(block), function.blocks[block].frequency);
        let (edges, weight) = match function.terminator(block).opcode {
            Opcode::Branch(_) => (edges, frequency),
            Opcode::Jump | Opcode::Call(_) | Opcode::Asm(_) => {
                (&edges[..1], frequency * JUMP_WEIGHT)
            }
            _ => continue,
        };
        for edge in edges {
            // Cold code never splits a warm chain.
            if (frequency < COLD) == (function.blocks[edge.target as usize].frequency < COLD) {
                candidates.push((weight * edge.probability, block as u32, edge.target));
            }
        }
    }
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut next, mut has_previous) = (vec![NONE; count], vec![false; count]);
    // For the two ends of each chain, the other end.
    let mut far_end: Vec<u32> = (0..count as u32).collect();
    for (_, tail, head) in candidates {
        if next[tail as usize] == NONE
            && !has_previous[head as usize]
            && far_end[tail as usize] != head
        {
            (next[tail as usize], has_previous[head as usize]) = (head, true);
            let (first, last) = (far_end[tail as usize], far_end[head as usize]);
            (far_end[first as usize], far_end[last as usize]) = (last, first);
        }
    }
    (next, has_previous)
}

/// Aligns the targets of hot backward jumps, unless the padding would often be run.
fn align_loops(function: &mut mir::Function) {
    const MAX_FALLING_SHARE: f32 = 0.25;
    let mut backward = vec![0.0; function.blocks.len()];
    let mut is_placed = vec![false; function.blocks.len()];
    for &block in &function.layout {
        is_placed[block as usize] = true;
        for edge in
            function.edges(block as usize).iter().filter(|edge| is_placed[edge.target as usize])
        {
            backward[edge.target as usize] +=
                function.blocks[block as usize].frequency * edge.probability;
        }
    }
    for position in 1..function.layout.len() {
        let (previous, block) =
            (function.layout[position - 1] as usize, function.layout[position] as usize);
        let falling = function.edges(previous).iter().filter(|edge| edge.target as usize == block);
        let falling: f32 =
            falling.map(|edge| edge.probability * function.blocks[previous].frequency).sum();
        let frequency = function.blocks[block].frequency;
        function.blocks[block].is_aligned = backward[block] >= HOT_LOOP.max(frequency / 2.0)
            && falling <= MAX_FALLING_SHARE * frequency;
    }
}
