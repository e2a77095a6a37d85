//! The control-flow graph.

use crate::ids::{BlockId, EdgeId, Id, IdVec, InstId, Span};

/// A block that runs less often than this for each call is cold.
const COLD: f32 = 1.0 / 256.0;

/// Until `tail-merge`, the blocks are in a reverse postorder that keeps each loop together. So an
/// edge to the same or an earlier block closes a cycle, and no other does.
#[derive(Default)]
pub struct Cfg {
    pub blocks: IdVec<BlockId, Block>,
    pub edges: IdVec<EdgeId, Edge>,
    predecessors: Vec<BlockId>,
    /// For each block and one more, where its predecessors start.
    first_predecessors: Vec<u32>,
}

#[derive(Clone, Debug)]
pub struct Block {
    /// The last is a terminator.
    pub insts: Span<InstId>,
    /// Copies of an indirect jump share theirs.
    pub edges: Span<EdgeId>,
    /// How often it runs for each call of the function.
    pub frequency: f32,
    /// The IR's number for the block, if its address is taken.
    pub label: Option<u32>,
    /// It reads, or hands on, the flags that its predecessors leave.
    pub needs_flags: bool,
    pub is_aligned: bool,
    /// If it is aligned and starts a short loop, how many instructions that has. Otherwise 0.
    pub loop_length: u8,
    /// It is entered before the prologue has run.
    pub is_frameless: bool,
}

impl Block {
    pub fn new(edges: Span<EdgeId>, frequency: f32) -> Block {
        Block {
            insts: Span::default(),
            edges,
            frequency,
            label: None,
            needs_flags: false,
            is_aligned: false,
            loop_length: 0,
            is_frameless: false,
        }
    }

    pub fn is_cold(&self) -> bool {
        self.frequency < COLD
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub target: BlockId,
    pub probability: f32,
}

impl Cfg {
    pub fn clear(&mut self) {
        self.blocks.clear();
        self.edges.clear();
    }

    pub fn add_edges(&mut self, edges: impl IntoIterator<Item = Edge>) -> Span<EdgeId> {
        let start = self.edges.len();
        self.edges.extend(edges);
        Span::new(start..self.edges.len())
    }

    #[inline]
    pub fn edges(&self, block: BlockId) -> &[Edge] {
        &self.edges[self.blocks[block].edges]
    }

    #[inline]
    pub fn successors(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self.edges(block).iter().map(|edge| edge.target)
    }

    #[inline]
    pub fn frequency(&self, block: BlockId) -> f32 {
        self.blocks[block].frequency
    }

    /// The source of each edge into the block, in order, as of [`Cfg::find_predecessors`].
    #[inline]
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        let bounds = &self.first_predecessors[block.index()..];
        &self.predecessors[bounds[0] as usize..bounds[1] as usize]
    }

    pub fn only_predecessor(&self, block: BlockId) -> Option<BlockId> {
        match *self.predecessors(block) {
            [only] => Some(only),
            _ => None,
        }
    }

    /// A pass that changes edges calls this, if a later one needs predecessors.
    pub fn find_predecessors(&mut self) {
        let Cfg { blocks, edges, predecessors, first_predecessors: starts } = self;
        starts.clear();
        starts.resize(blocks.len() + 2, 0);
        for edge in blocks.iter().flat_map(|block| &edges[block.edges]) {
            starts[edge.target.index() + 2] += 1;
        }
        for index in 2..starts.len() {
            starts[index] += starts[index - 1];
        }
        predecessors.resize(starts[blocks.len() + 1] as usize, BlockId::ENTRY);
        for block in blocks.ids() {
            for edge in &edges[blocks[block].edges] {
                let next = &mut starts[edge.target.index() + 1];
                predecessors[*next as usize] = block;
                *next += 1;
            }
        }
    }

    /// Which blocks the entry leads to.
    pub fn reachable(&self) -> IdVec<BlockId, bool> {
        let mut is_reached = IdVec::filled(self.blocks.len(), false);
        let mut is_followed = IdVec::filled(self.edges.len(), false);
        let mut pending = vec![BlockId::ENTRY];
        is_reached[BlockId::ENTRY] = true;
        while let Some(block) = pending.pop() {
            for edge in self.blocks[block].edges.iter() {
                // Another copy of this indirect jump has been here.
                if std::mem::replace(&mut is_followed[edge], true) {
                    break;
                }
                let target = self.edges[edge].target;
                if !std::mem::replace(&mut is_reached[target], true) {
                    pending.push(target);
                }
            }
        }
        is_reached
    }
}
