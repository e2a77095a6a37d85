//! The graph as `faro_cfg` sees it, and how likely each edge is: from branch weights where the
//! source has them, else from guesses.

use crate::{Dag, Goal, Graph, IntCond, Op, Sign, Type};
use faro_cfg::{Analyses, Block, Cfg, FlowGraph};

/// The odds of an edge toward a fault, a cold call or an exception.
const COLD: f32 = 1.0 / 2048.0;
/// The odds of leaving a loop.
const LOOP_EXIT: f32 = 1.0 / 31.0;
/// The odds that a number is zero or negative, or equals a pointer.
const SPECIAL_VALUE: f32 = 0.6;

impl FlowGraph for Graph {
    fn block_count(&self) -> usize {
        Graph::block_count(self)
    }

    #[inline]
    fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> {
        self.edges(block).iter().map(|edge| edge.target)
    }
}

impl Dag {
    /// Without optimisation, only the order and the predecessors are computed.
    pub(crate) fn analyse_control_flow(&mut self) {
        let Dag { graph, cfg, function, .. } = self;
        if function.goal == Goal::QuickCompile {
            return cfg.compute(graph, Analyses::Order);
        }
        cfg.compute(graph, Analyses::Loops);
        let is_cold = cold_blocks(graph, cfg);
        cfg.estimate_frequencies(|cfg, block, odds| edge_odds(graph, cfg, &is_cold, block, odds));
    }
}

/// For each block, whether it is cold or leads only to cold ones.
fn cold_blocks(graph: &Graph, cfg: &Cfg) -> Vec<bool> {
    let mut is_cold = vec![false; graph.block_count()];
    for &block in cfg.order().iter().rev() {
        let edges = graph.edges(block);
        let only_cold_follows = match graph.op(graph.terminator(block)) {
            Op::Unreachable => true,
            Op::Call(_) => is_cold[edges[0].target.index()],
            _ => !edges.is_empty() && edges.iter().all(|edge| is_cold[edge.target.index()]),
        };
        is_cold[block.index()] = graph.is_cold(block) || only_cold_follows;
    }
    is_cold
}

fn edge_odds(graph: &Graph, cfg: &Cfg, is_cold: &[bool], block: Block, odds: &mut Vec<f32>) {
    let edges = graph.edges(block);
    let is_weighted = edges.iter().any(|edge| edge.weight != 0);
    let inside = cfg.loop_of(block).map(|index| &cfg.loops()[index]);
    let unlikely = unlikely_edge(graph, block);
    for (number, edge) in edges.iter().enumerate() {
        odds.push(if is_weighted {
            edge.weight.max(1) as f32
        } else if is_cold[edge.target.index()] {
            COLD
        } else if inside.is_some_and(|l| !cfg.is_in_loop(edge.target, l)) {
            LOOP_EXIT
        } else if unlikely == Some(number) {
            SPECIAL_VALUE
        } else {
            1.0
        });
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
