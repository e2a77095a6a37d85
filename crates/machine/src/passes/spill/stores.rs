//! Where a spilled value is stored.
//!
//! A store serves every reload that it dominates. The value has one definition, which dominates the
//! store, so on any path to the reload the store has run since the definition last did. The choice
//! is therefore a cut through the dominator tree between the definition and the reloads, at blocks
//! that are entered with the value in a register. This finds the cut that runs least often.

use smallvec::SmallVec;

use crate::ids::{BlockId, IdVec};
use crate::ir::ssa::{Function, VReg};

/// The size of a store, as a frequency.
const SIZE_COST: f32 = 1.0 / 16.0;
/// How many blocks are looked at for each reload, before the store is left at the definition.
const MAX_STEPS: usize = 48;

#[derive(Clone, Copy, Default)]
struct Node {
    /// The number of the last search that came by.
    search: u32,
    /// Of the best cut below the block. It is infinite if the block itself reloads.
    cost_below: f32,
    /// The value's name, if a store at the block's start is better than that.
    store: Option<VReg>,
    is_covered: bool,
}

pub struct StorePlacer {
    nodes: IdVec<BlockId, Node>,
    search: u32,
    tree: Vec<BlockId>,
}

impl StorePlacer {
    pub fn new(function: &Function) -> StorePlacer {
        let nodes = IdVec::filled(function.code.cfg.blocks.len(), Node::default());
        StorePlacer { nodes, search: 0, tree: Vec::new() }
    }

    /// The blocks to store at the start of, each with the value's name there. `None` if one store
    /// at the definition, in `home`, is best.
    pub fn place(
        &mut self,
        function: &Function,
        home: BlockId,
        reloads: impl ExactSizeIterator<Item = BlockId>,
        name_on_entry: impl Fn(BlockId) -> Option<VReg>,
    ) -> Option<SmallVec<[(BlockId, VReg); 2]>> {
        if !function.info.optimizes() {
            return None;
        }
        self.search += 1;
        self.tree.clear();
        let unseen = Node { search: self.search, ..Node::default() };
        let mut steps = MAX_STEPS * reloads.len();
        self.nodes[home] = unseen;
        for reload in reloads {
            let mut block = reload;
            while self.nodes[block].search != self.search {
                steps = steps.checked_sub(1)?;
                self.nodes[block] = unseen;
                self.tree.push(block);
                block = function.links[block].dominator;
            }
            self.nodes[reload].cost_below = f32::INFINITY;
        }
        let cost_at = |block| function.code.cfg.frequency(block) + SIZE_COST;
        self.tree.sort_unstable();
        for &block in self.tree.iter().rev() {
            let node = &mut self.nodes[block];
            if cost_at(block) <= node.cost_below {
                node.store = name_on_entry(block);
            }
            let cost = if node.store.is_some() { cost_at(block) } else { node.cost_below };
            self.nodes[function.links[block].dominator].cost_below += cost;
        }
        if cost_at(home) <= self.nodes[home].cost_below {
            return None;
        }
        let mut stores = SmallVec::new();
        for &block in &self.tree {
            let is_covered = self.nodes[function.links[block].dominator].is_covered;
            let node = &mut self.nodes[block];
            node.is_covered = is_covered || node.store.is_some();
            if let (false, Some(name)) = (is_covered, node.store) {
                stores.push((block, name));
            }
        }
        Some(stores)
    }
}
