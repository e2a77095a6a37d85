//! The shape of the control flow: block order, predecessors, dominators, loops and frequencies.

mod dominators;
mod frequency;
mod loops;

use crate::{Block, Goal, Graph};
pub use loops::Loop;

const NONE: u32 = u32::MAX;

/// Without optimisation, only the order and the predecessors are computed.
#[derive(Default)]
pub struct Cfg {
    order: Vec<Block>,
    facts: Vec<BlockFacts>,
    predecessors: Vec<(Block, u32)>,
    loops: Vec<Loop>,
    /// By the edge's index in the graph at the time of `compute`.
    probabilities: Vec<f32>,
}

#[derive(Clone)]
struct BlockFacts {
    /// In `order`, or `NONE` for a block that cannot be reached.
    position: u32,
    predecessors: std::ops::Range<u32>,
    dominator: Block,
    /// The block's number in a preorder of the dominator tree, and the size of its subtree.
    tree_number: u32,
    tree_size: u32,
    innermost_loop: u32,
    frequency: f32,
    first_edge: u32,
}

const UNREACHED: BlockFacts = BlockFacts {
    position: NONE,
    predecessors: 0..0,
    dominator: Block::ENTRY,
    tree_number: 0,
    tree_size: 0,
    innermost_loop: NONE,
    frequency: 1.0,
    first_edge: 0,
};

impl Cfg {
    /// The blocks that can be reached, in a reverse postorder that keeps each loop together.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// The block's index in [`Cfg::order`].
    pub fn position(&self, block: Block) -> usize {
        self.facts[block.index()].position as usize
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.facts[block.index()].position != NONE
    }

    /// Each edge into the block: its source, and its number among the source's edges.
    pub fn predecessors(&self, block: Block) -> &[(Block, u32)] {
        crate::graph::slice(&self.predecessors, &self.facts[block.index()].predecessors)
    }

    /// The immediate dominator. The entry is its own.
    pub fn dominator(&self, block: Block) -> Block {
        self.facts[block.index()].dominator
    }

    /// False where `outer` is newer than this analysis.
    pub fn dominates(&self, outer: Block, inner: Block) -> bool {
        let number = self.facts[inner.index()].tree_number;
        self.facts
            .get(outer.index())
            .is_some_and(|outer| number.wrapping_sub(outer.tree_number) < outer.tree_size)
    }

    /// Inner loops come before the loops that hold them.
    pub fn loops(&self) -> &[Loop] {
        &self.loops
    }

    /// The index of the innermost loop that holds the block.
    pub fn loop_of(&self, block: Block) -> Option<usize> {
        Some(self.facts[block.index()].innermost_loop)
            .filter(|&index| index != NONE)
            .map(|index| index as usize)
    }

    pub fn is_in_loop(&self, block: Block, l: &Loop) -> bool {
        l.positions.contains(&self.position(block))
    }

    /// How often the block is expected to run for each call of the function.
    pub fn frequency(&self, block: Block) -> f32 {
        self.facts[block.index()].frequency
    }

    /// How likely the block is to leave by its edge number `edge`.
    pub fn probability(&self, block: Block, edge: usize) -> f32 {
        self.probabilities
            .get(self.facts[block.index()].first_edge as usize + edge)
            .copied()
            .unwrap_or(0.5)
    }

    pub(crate) fn compute(&mut self, graph: &Graph, goal: Goal) {
        self.facts.clear();
        self.facts.resize(graph.block_count(), UNREACHED);
        self.loops.clear();
        self.probabilities.clear();
        let preorder = self.search(graph);
        self.link_predecessors(graph);
        if goal != Goal::QuickCompile {
            self.find_dominators(&preorder);
            self.find_loops();
            self.estimate_frequencies(graph);
        }
    }

    /// Sets the order to a reverse postorder. Returns the preorder, with each block's parent's
    /// index in it.
    fn search(&mut self, graph: &Graph) -> Vec<(Block, u32)> {
        let mut preorder = Vec::with_capacity(graph.block_count());
        preorder.push((Block::ENTRY, 0));
        // The last edge is searched first, so that the first one's target comes first in the order.
        let mut stack = Vec::with_capacity(graph.block_count());
        stack.push((0, graph.edges(Block::ENTRY).iter().rev()));
        self.facts[0].position = 0;
        self.order.clear();
        while let Some((index, edges)) = stack.last_mut() {
            let Some(edge) = edges.next() else {
                self.order.push(preorder[*index as usize].0);
                stack.pop();
                continue;
            };
            if !self.is_reachable(edge.target) {
                self.facts[edge.target.index()].position = 0;
                preorder.push((edge.target, *index));
                stack.push((preorder.len() as u32 - 1, graph.edges(edge.target).iter().rev()));
            }
        }
        self.order.reverse();
        self.number_blocks();
        preorder
    }

    fn number_blocks(&mut self) {
        for (position, block) in self.order.iter().enumerate() {
            self.facts[block.index()].position = position as u32;
        }
    }

    fn link_predecessors(&mut self, graph: &Graph) {
        for edge in self.order.iter().flat_map(|&block| graph.edges(block)) {
            self.facts[edge.target.index()].predecessors.end += 1;
        }
        let mut total = 0;
        for facts in &mut self.facts {
            let count = facts.predecessors.end;
            facts.predecessors = total..total;
            total += count;
        }
        self.predecessors.clear();
        self.predecessors.resize(total as usize, (Block::ENTRY, 0));
        for &block in &self.order {
            for (number, edge) in graph.edges(block).iter().enumerate() {
                let end = &mut self.facts[edge.target.index()].predecessors.end;
                self.predecessors[*end as usize] = (block, number as u32);
                *end += 1;
            }
        }
    }
}
