//! Numbers the stretches of a function between barriers, so that placement can tell whether a move
//! would cross one.

use crate::{Block, Dag, Node, Value};

/// Two points have the same epoch only if no path from one to the other, through neither again,
/// has a barrier on it.
pub struct Epochs {
    at_entry: Vec<u32>,
    at_exit: Vec<u32>,
    of_node: Vec<u32>,
}

impl Epochs {
    /// For loads. An epoch runs on only into a block that has a single predecessor.
    pub fn of_memory(dag: &Dag) -> Epochs {
        Epochs::new(dag, Node::starts_epoch, |block, at_exit| match dag.cfg.predecessors(block) {
            [(only, _)] => Some(at_exit[only.index()]),
            _ => None,
        })
    }

    /// For float operations. An epoch runs on into a join whose predecessors all end in it, and
    /// through a loop that has no barrier.
    pub fn of_environment(dag: &Dag) -> Epochs {
        let cfg = &dag.cfg;
        let is_barrier = |node: &Node| node.op.is_float_barrier();
        // For each position in the order, how many earlier blocks have a barrier.
        let mut barriers_before = vec![0];
        for (position, &block) in cfg.order().iter().enumerate() {
            let has_barrier = dag.body(block).any(|value| is_barrier(dag.node(value)));
            barriers_before.push(barriers_before[position] + u32::from(has_barrier));
        }
        Epochs::new(dag, is_barrier, |block, at_exit| {
            let quiet_loop = cfg.loop_of(block).map(|index| &cfg.loops()[index]).filter(|l| {
                l.header == block
                    && barriers_before[l.positions.start] == barriers_before[l.positions.end]
            });
            let mut common = None;
            for &(source, _) in cfg.predecessors(block) {
                if quiet_loop.is_some_and(|l| cfg.is_in_loop(source, l)) {
                    continue;
                }
                let epoch = at_exit[source.index()];
                if cfg.position(source) >= cfg.position(block)
                    || *common.get_or_insert(epoch) != epoch
                {
                    return None;
                }
            }
            common
        })
    }

    /// `inherited` gives the epoch that runs on into a block, from those at the ends of the blocks
    /// before it.
    fn new(
        dag: &Dag,
        is_barrier: impl Fn(&Node) -> bool,
        inherited: impl Fn(Block, &[u32]) -> Option<u32>,
    ) -> Epochs {
        let mut epochs = Epochs {
            at_entry: vec![0; dag.block_count()],
            at_exit: vec![0; dag.block_count()],
            of_node: vec![0; dag.node_count()],
        };
        let mut count = 0;
        let mut fresh = || {
            count += 1;
            count
        };
        for &block in dag.cfg.order() {
            let mut epoch = inherited(block, &epochs.at_exit).unwrap_or_else(&mut fresh);
            epochs.at_entry[block.index()] = epoch;
            for value in dag.body(block) {
                epochs.of_node[value.index()] = epoch;
                if is_barrier(dag.node(value)) {
                    epoch = fresh();
                }
            }
            epochs.at_exit[block.index()] = epoch;
        }
        epochs
    }

    /// Whether the node's epoch is the one in which the block starts.
    pub fn reaches_entry(&self, value: Value, block: Block) -> bool {
        self.of_node[value.index()] == self.at_entry[block.index()]
    }

    /// Whether the node's epoch is the one in which the block ends.
    pub fn reaches_exit(&self, value: Value, block: Block) -> bool {
        self.of_node[value.index()] == self.at_exit[block.index()]
    }
}
