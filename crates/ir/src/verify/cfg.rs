//! A body's control flow, as `faro_cfg` wants it.

use crate::{Block, Body};
use faro_cfg::{Analyses, FlowGraph, Subtree};

impl FlowGraph for Body {
    fn block_count(&self) -> usize {
        Body::block_count(self)
    }

    #[inline]
    fn successors(
        &self,
        block: faro_cfg::Block,
    ) -> impl DoubleEndedIterator<Item = faro_cfg::Block> {
        Body::successors(self, Block(block.0)).iter().map(|target| faro_cfg::Block(target.0))
    }
}

#[derive(Default)]
pub(crate) struct Cfg(faro_cfg::Cfg);

impl Cfg {
    pub fn compute(&mut self, body: &Body) {
        self.0.compute(body, Analyses::Dominators);
    }

    /// One for each edge, even from a block that cannot be reached.
    #[inline]
    pub fn predecessors(&self, block: Block) -> impl ExactSizeIterator<Item = Block> {
        self.0.all_predecessors(faro_cfg::Block(block.0)).iter().map(|(source, _)| Block(source.0))
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.0.is_reachable(faro_cfg::Block(block.0))
    }

    /// The immediate dominator of a reachable block. The entry is its own.
    pub fn dominator(&self, block: Block) -> Block {
        Block(self.0.dominator(faro_cfg::Block(block.0)).0)
    }

    /// The reachable blocks, in a preorder of the dominator tree.
    pub fn dominator_order(&self, body: &Body) -> Vec<Block> {
        let mut order: Vec<Block> =
            body.blocks().filter(|&block| self.is_reachable(block)).collect();
        order.sort_unstable_by_key(|&block| self.dominated_by(block).root());
        order
    }

    /// The block and all that it dominates; nothing if it is unreachable.
    #[inline]
    pub fn dominated_by(&self, block: Block) -> Subtree {
        self.0.dominated_by(faro_cfg::Block(block.0))
    }

    /// The blocks that can be reached only through the edge from `from` to `to`.
    pub fn dominated_by_edge(&self, from: Block, to: Block) -> Subtree {
        self.0.dominated_by_edge(faro_cfg::Block(from.0), faro_cfg::Block(to.0))
    }
}
