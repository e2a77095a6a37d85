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
pub(super) struct Cfg(faro_cfg::Cfg);

impl Cfg {
    pub fn compute(&mut self, body: &Body) {
        self.0.compute(body, Analyses::Dominators);
    }

    /// One for each edge, even from a block that cannot be reached.
    #[inline]
    pub fn predecessors(&self, block: Block) -> impl ExactSizeIterator<Item = Block> {
        self.0.all_predecessors(faro_cfg::Block(block.0)).iter().map(|(source, _)| Block(source.0))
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
