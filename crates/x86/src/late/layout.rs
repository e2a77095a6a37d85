//! The order of the blocks: the heaviest edges fall through, cold code goes last, hot loops are aligned.

use crate::mir::{self, Opcode, indices};
use crate::pipeline::Unit;
use faro_dag::{Dag, Goal};
use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;
use std::hash::{Hash, Hasher};

const NONE: u32 = u32::MAX;
/// A chain this much rarer than the entry goes after all others.
const COLD: f32 = 1.0 / 256.0;
/// Equal blocks that run less often than this for each call are merged.
const MERGED_BELOW: f32 = 0.125;
/// An unconditional jump is an instruction more as well as a taken branch.
const JUMP_WEIGHT: f32 = 1.05;
/// A loop is aligned if it is entered by a backward jump this often for each call.
const HOT_LOOP: f32 = 2.0;

pub(crate) fn lay_out(unit: &mut Unit) {
    let (function, goal) = (&mut *unit.mir, unit.dag.function.goal);
    redirect_edges(function, unit.dag);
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

/// All that decides what an instruction does, unless it has no equal.
fn essence(dag: &Dag, inst: &mir::Inst) -> Option<impl Hash + Eq + use<>> {
    let (opcode, clauses) = match inst.opcode {
        Opcode::Call(id) if !dag.call(id).returns_twice => (None, dag.call(id).clauses),
        Opcode::Call(_) | Opcode::Asm(_) | Opcode::IndirectJump(_) => return None,
        opcode => (Some(opcode), None),
    };
    Some((
        opcode,
        clauses,
        inst.clobbers,
        inst.prefixes,
        SmallVec::<[_; 4]>::from_slice(inst.operands()),
        inst.address,
        inst.immediate,
    ))
}

/// Finds a later block with the same code and the same successors.
#[derive(Default)]
struct Twins(FxHashMap<u64, u32>);

impl Twins {
    fn find(
        &mut self,
        function: &mir::Function,
        dag: &Dag,
        destination: &[u32],
        block: usize,
    ) -> Option<u32> {
        const MAX_LENGTH: usize = 16;
        let data = &function.blocks[block];
        if block == 0
            || data.is_frameless
            || data.label.is_some()
            || data.frequency >= MERGED_BELOW
            || data.insts.len() > MAX_LENGTH
        {
            return None;
        }
        let code = |block| function.body(block).iter().map(|inst| essence(dag, inst));
        let targets = |block| function.successors(block).map(|target| destination[target]);
        let mut hasher = FxHasher::default();
        code(block).try_for_each(|inst| inst.map(|inst| inst.hash(&mut hasher)))?;
        targets(block).for_each(|target| target.hash(&mut hasher));
        let twin = *self.0.entry(hasher.finish()).or_insert(block as u32) as usize;
        (twin != block && code(twin).eq(code(block)) && targets(twin).eq(targets(block)))
            .then_some(twin as u32)
    }
}

/// Leads each edge past empty blocks, and to one of each set of equal blocks.
fn redirect_edges(function: &mut mir::Function, dag: &Dag) {
    // Last first, so a forward target is settled. An empty loop ends up jumping to itself.
    let mut destination: Vec<u32> = (0..function.blocks.len() as u32).collect();
    let mut twins = Twins::default();
    for block in (0..destination.len()).rev() {
        if is_empty(function, block) {
            destination[block] = destination[function.edges(block)[0].target as usize];
        } else if dag.optimizes()
            && let Some(twin) = twins.find(function, dag, &destination, block)
        {
            destination[block] = twin;
            function.blocks[twin as usize].frequency += function.blocks[block].frequency;
        }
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
