//! The shape of a control flow graph: block order, predecessors, dominators, loops and frequencies.
//! Internal to faro, with no stable API.
//!
//! The IR's verifier, the DAG and machine code all come here, each as a [`FlowGraph`].

mod dominators;
mod frequency;
mod loops;

pub use dominators::{Subtree, TreeNumber};
pub use loops::Loop;
use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Block(pub u32);

impl Block {
    pub const ENTRY: Block = Block(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for Block {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "b{}", self.0)
    }
}

/// Blocks numbered from [`Block::ENTRY`], and their edges.
pub trait FlowGraph {
    fn block_count(&self) -> usize;

    /// The target of each of the block's edges. The first one's comes first in [`Cfg::order`].
    fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block>;
}

/// A list of successors for each block.
impl<List: AsRef<[Block]>> FlowGraph for [List] {
    fn block_count(&self) -> usize {
        self.len()
    }

    fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> {
        self[block.index()].as_ref().iter().copied()
    }
}

/// How much [`Cfg::compute`] finds. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Analyses {
    /// The order and the predecessors.
    Order,
    Dominators,
    Loops,
}

const NONE: u32 = u32::MAX;

/// It keeps its memory from one graph to the next.
#[derive(Default)]
pub struct Cfg {
    order: Vec<Block>,
    facts: Vec<BlockFacts>,
    predecessors: Vec<(Block, u32)>,
    loops: Vec<Loop>,
    /// Each block's edges lie together, from its `first_edge` on.
    probabilities: Vec<f32>,
}

#[derive(Clone)]
struct BlockFacts {
    /// In `order`, or `NONE` for a block that cannot be reached.
    position: u32,
    predecessors: std::ops::Range<u32>,
    /// How many more follow those, from blocks that cannot be reached.
    stray_predecessors: u32,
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
    stray_predecessors: 0,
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

    /// Each edge into the block from one that can be reached: its source, and its number among
    /// the source's edges.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[(Block, u32)] {
        let range = &self.facts[block.index()].predecessors;
        &self.predecessors[range.start as usize..range.end as usize]
    }

    /// The same, and then the edges from blocks that cannot be reached.
    #[inline]
    pub fn all_predecessors(&self, block: Block) -> &[(Block, u32)] {
        let BlockFacts { predecessors: range, stray_predecessors, .. } = &self.facts[block.index()];
        &self.predecessors[range.start as usize..(range.end + stray_predecessors) as usize]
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

    /// Every block has the frequency 1 afterwards, until [`Cfg::estimate_frequencies`].
    pub fn compute(&mut self, graph: &(impl FlowGraph + ?Sized), analyses: Analyses) {
        self.facts.clear();
        self.facts.resize(graph.block_count(), UNREACHED);
        self.loops.clear();
        self.probabilities.clear();
        let preorder = self.search(graph);
        self.link_predecessors(graph);
        if analyses >= Analyses::Dominators {
            self.find_dominators(&preorder);
        }
        if analyses >= Analyses::Loops {
            self.find_loops();
        }
    }

    /// Sets the order to a reverse postorder. Returns the preorder, with each block's parent's
    /// index in it.
    fn search(&mut self, graph: &(impl FlowGraph + ?Sized)) -> Vec<(Block, u32)> {
        let mut preorder = Vec::with_capacity(graph.block_count());
        preorder.push((Block::ENTRY, 0));
        // The last edge is searched first, so that the first one's target comes first in the order.
        let mut stack = Vec::with_capacity(graph.block_count());
        stack.push((0, graph.successors(Block::ENTRY).rev()));
        self.facts[0].position = 0;
        self.order.clear();
        while let Some((index, edges)) = stack.last_mut() {
            let Some(target) = edges.next() else {
                self.order.push(preorder[*index as usize].0);
                stack.pop();
                continue;
            };
            if !self.is_reachable(target) {
                self.facts[target.index()].position = 0;
                preorder.push((target, *index));
                stack.push((preorder.len() as u32 - 1, graph.successors(target).rev()));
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

    fn link_predecessors(&mut self, graph: &(impl FlowGraph + ?Sized)) {
        let blocks = (0..graph.block_count() as u32).map(Block);
        for target in blocks.clone().flat_map(|block| graph.successors(block)) {
            self.facts[target.index()].predecessors.end += 1;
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
            for (number, target) in (0..).zip(graph.successors(block)) {
                let end = &mut self.facts[target.index()].predecessors.end;
                self.predecessors[*end as usize] = (block, number);
                *end += 1;
            }
        }
        for block in blocks {
            if self.is_reachable(block) {
                continue;
            }
            for (number, target) in (0..).zip(graph.successors(block)) {
                let facts = &mut self.facts[target.index()];
                self.predecessors[(facts.predecessors.end + facts.stray_predecessors) as usize] =
                    (block, number);
                facts.stray_predecessors += 1;
            }
        }
    }
}
