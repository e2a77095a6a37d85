//! Puts a copy of short code in place of a jump to it.
//!
//! Above all, each handler of an interpreter gets its own copy of the dispatch. That saves a jump, and
//! the processor predicts each copy's target on its own. The copy follows the way to the indirect
//! jump through a few blocks, since a `switch` checks its range first, and since the optimiser merges
//! the ends of handlers.

use faro_dag::Goal;
use smallvec::SmallVec;

use crate::ids::BlockId;
use crate::ir::allocated::{Function, Inst};
use crate::ir::cfg::{Block, Edge};
use crate::ir::inst::Opcode;

/// A jump that runs less often than this for each call is left alone.
const WARM: f32 = 1.0 / 16.0;
/// So is one that brings less than this share of what reaches a short block.
const MIN_SHARE: f32 = 1.0 / 8.0;
/// A jump to a dispatch must run at least this share of what an average handler does.
const MIN_HANDLER_SHARE: f32 = 0.2;
const MAX_BLOCKS: usize = 4;
/// In instructions, on the way to a computed goto, and to a jump through a table.
const MAX_TO_GOTO: usize = 24;
const MAX_TO_TABLE: usize = 12;
/// A `switch` is an interpreter's if it has this many targets, and runs this often for each call.
const MIN_TABLE_TARGETS: usize = 8;
const MIN_TABLE_FREQUENCY: f32 = 8.0;
/// The copies of a `switch` may add this share to the function, or this many instructions.
const MAX_GROWTH: f32 = 1.0 / 16.0;
const MIN_ALLOWANCE: usize = 256;
/// In instructions, for a block that only branches or returns.
const MAX_SHORT_BLOCK: usize = 3;

/// Blocks to copy. Each but the last has an edge to the next.
type Trace = SmallVec<[BlockId; MAX_BLOCKS]>;

pub fn run(function: &mut Function) {
    if function.info.header.goal != Goal::Speed {
        return;
    }
    let has_dispatch = (function.layout.iter())
        .any(|&block| matches!(function.code.terminator(block).opcode, Opcode::IndirectJump(_)));
    let mut traces = Vec::new();
    for (position, &block) in function.layout.iter().enumerate() {
        let (Opcode::Jump, [edge]) =
            (function.code.terminator(block).opcode, function.code.cfg.edges(block))
        else {
            continue;
        };
        if function.layout.get(position + 1) == Some(&edge.target) {
            continue;
        }
        let mut trace = Trace::new();
        if (has_dispatch && find_dispatch(function, block, edge.target, 0, &mut trace))
            || is_short(function, block, edge.target, &mut trace)
        {
            traces.push((block, trace));
        }
    }
    if has_dispatch {
        limit_growth(function, &mut traces);
    }
    if !traces.is_empty() {
        apply(function, &traces);
    }
}

/// Keeps the hottest copies of a `switch`. A computed goto asks for all of its copies.
fn limit_growth(function: &Function, traces: &mut Vec<(BlockId, Trace)>) {
    let code = &function.code;
    let is_switch = |trace: &Trace| {
        trace.last().is_some_and(|&last| {
            matches!(code.terminator(last).opcode, Opcode::IndirectJump(Some(_)))
        })
    };
    let mut copies: Vec<_> = traces.iter_mut().filter(|(_, trace)| is_switch(trace)).collect();
    copies.sort_by(|a, b| code.cfg.frequency(b.0).total_cmp(&code.cfg.frequency(a.0)));
    let (allowance, mut growth) =
        (MIN_ALLOWANCE.max((code.insts.len() as f32 * MAX_GROWTH) as usize), 0);
    for (_, trace) in copies {
        growth += trace.iter().filter_map(|&block| length(function, block)).sum::<usize>();
        if growth > allowance {
            trace.clear();
        }
    }
    traces.retain(|(_, trace)| !trace.is_empty());
}

/// How many instructions a copy of the block has. `None` if it must not be copied.
fn length(function: &Function, block: BlockId) -> Option<usize> {
    let body = function.code.body(block);
    if body.len() > MAX_TO_GOTO {
        return None;
    }
    body.iter().try_fold(0, |length, inst| match inst.opcode {
        Opcode::Nothing | Opcode::Jump => Some(length),
        Opcode::Call(id) if function.info.call(id).returns_twice => None,
        // Assembly may define labels.
        Opcode::Asm(_) | Opcode::Prologue => None,
        _ => Some(length + 1),
    })
}

fn is_short(function: &Function, source: BlockId, block: BlockId, trace: &mut Trace) -> bool {
    let limit = match function.code.terminator(block).opcode {
        Opcode::Return => MAX_SHORT_BLOCK.saturating_sub(function.frame.pushed.len()),
        Opcode::Branch(_) => MAX_SHORT_BLOCK,
        _ => return false,
    };
    trace.push(block);
    let cfg = &function.code.cfg;
    let is_warm = cfg.frequency(source) >= WARM.max(MIN_SHARE * cfg.frequency(block));
    let is_shorter_than_jump = |length| length == 1 && is_bare_return(function, block);
    length(function, block)
        .is_some_and(|length| (is_warm && length <= limit) || is_shorter_than_jump(length))
        && !function.code.body(block).iter().any(|inst| inst.opcode.is_call())
}

/// Whether the block ends in a `ret` that needs no epilogue.
fn is_bare_return(function: &Function, block: BlockId) -> bool {
    let frame = &function.frame;
    let has_epilogue = frame.kind.has_frame_pointer
        || frame.adjustment != 0
        || !(frame.pushed | frame.saved_vectors).is_empty();
    function.code.terminator(block).opcode == Opcode::Return && !has_epilogue
}

/// Extends the trace through `block` to an indirect jump, or leaves it as it was.
fn find_dispatch(
    function: &Function,
    source: BlockId,
    block: BlockId,
    so_far: usize,
    trace: &mut Trace,
) -> bool {
    let cfg = &function.code.cfg;
    let Some(length) = length(function, block).map(|length| so_far + length) else { return false };
    if trace.len() == MAX_BLOCKS || length > MAX_TO_GOTO || block == source {
        return false;
    }
    trace.push(block);
    let is_main_exit = cfg.frequency(source) * cfg.edges(block).len() as f32
        >= MIN_HANDLER_SHARE * cfg.frequency(block);
    let is_found = match function.code.terminator(block).opcode {
        Opcode::IndirectJump(None) => is_main_exit,
        Opcode::IndirectJump(Some(_)) => {
            length <= MAX_TO_TABLE
                && is_main_exit
                && cfg.edges(block).len() >= MIN_TABLE_TARGETS
                && cfg.frequency(block) >= MIN_TABLE_FREQUENCY
        }
        Opcode::Jump | Opcode::Branch(_) => (cfg.edges(block).iter()).any(|edge| {
            edge.probability >= 0.5 && find_dispatch(function, source, edge.target, length, trace)
        }),
        _ => false,
    };
    if !is_found {
        trace.pop();
    }
    is_found
}

/// The traces are in the order of the layout.
fn apply(function: &mut Function, traces: &[(BlockId, Trace)]) {
    let code = &mut function.code;
    let mut layout = Vec::with_capacity(function.layout.len());
    let (mut bodies, mut new_edges) = (Vec::<(BlockId, Vec<Inst>)>::new(), Vec::new());
    let mut traces = traces.iter().peekable();
    for &source in &function.layout {
        layout.push(source);
        let Some((_, trace)) = traces.next_if(|(block, _)| *block == source) else { continue };
        let (mut current, mut body) = (source, code.body(source).to_vec());
        for (position, &block) in trace.iter().enumerate() {
            // What has been copied so far ends in a jump to this block, or is empty.
            body.pop();
            body.extend_from_slice(code.body(block));
            let original = code.cfg.blocks[block].edges;
            match (code.terminator(block).opcode, trace.get(position + 1)) {
                (Opcode::Jump, Some(_)) => continue,
                (_, None) => new_edges.push((current, original)),
                (_, Some(&next)) => {
                    let frequency = code.cfg.frequency(source);
                    let copy = Block {
                        label: None,
                        is_aligned: false,
                        frequency,
                        ..code.cfg.blocks[next].clone()
                    };
                    let copy = code.cfg.blocks.add(copy);
                    let redirected = |edge: &Edge| {
                        if edge.target == next { Edge { target: copy, ..*edge } } else { *edge }
                    };
                    let edges: SmallVec<[Edge; 2]> =
                        code.cfg.edges[original].iter().map(redirected).collect();
                    new_edges.push((current, code.cfg.add_edges(edges)));
                    bodies.push((current, std::mem::take(&mut body)));
                    layout.push(copy);
                    current = copy;
                }
            }
        }
        bodies.push((current, body));
    }
    new_edges.into_iter().for_each(|(block, edges)| code.cfg.blocks[block].edges = edges);
    bodies.sort_unstable_by_key(|body| body.0);
    function.replace_bodies(bodies);
    let is_reached = function.code.cfg.reachable();
    layout.retain(|&block| is_reached[block]);
    function.layout = layout;
}
