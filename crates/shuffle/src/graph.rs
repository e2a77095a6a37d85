//! Connected shuffles: what the planner is asked for, and each candidate way to get it.

use crate::{Byte, Map};
use smallvec::SmallVec;

/// A value that the shuffles read but do not make.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Source {
    /// The low bytes of a vector register, with a bit set for each that is known to be zero.
    Register { bytes: u8, zeros: u32 },
    /// This many bytes, a power of two. Any of them may be loaded, and no others.
    Memory { bytes: u8 },
    /// A general register.
    Gpr { bytes: u8 },
}

impl Source {
    pub const REGISTER: Source = Source::Register { bytes: 32, zeros: 0 };
}

/// Values are numbered: first the sources, then the nodes. Each has at most 32 bytes, so one of 64
/// is two values in a row, its lower and its upper half.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
pub struct Graph {
    pub sources: Vec<Source>,
    /// In a request, each reads only earlier values.
    pub nodes: Vec<Map>,
    /// The nodes that something other than a shuffle uses.
    pub outputs: Vec<usize>,
    /// Nodes, in order, and how many of their bytes must look the same to every reader even if they
    /// are free.
    pub frozen: Vec<(usize, usize)>,
    /// The values, in order, that are upper halves. An output of 64 bytes is both its halves.
    pub uppers: Vec<usize>,
}

impl Graph {
    /// The most nodes, and the most sources, in a request. Candidates need the other value numbers.
    pub const LIMIT: usize = 128;

    /// Adds a node, and gives its value.
    pub fn push(&mut self, map: Map) -> usize {
        self.nodes.push(map);
        self.sources.len() + self.nodes.len() - 1
    }

    pub(crate) fn is_node(&self, value: usize) -> bool {
        value >= self.sources.len()
    }

    pub fn is_upper(&self, value: usize) -> bool {
        self.uppers.binary_search(&value).is_ok()
    }

    /// Whether the value is either half of one of 64 bytes.
    pub(crate) fn is_half(&self, value: usize) -> bool {
        self.is_upper(value) || self.is_upper(value + 1)
    }

    /// The register or the memory that a byte lies in, by its lower half, and the index in that.
    pub(crate) fn locate(&self, byte: Byte) -> Option<(usize, usize)> {
        let (value, index) = byte.origin()?;
        Some(if self.is_upper(value) { (value - 1, index + 32) } else { (value, index) })
    }

    /// The size of a value, with its upper half if it has one.
    pub(crate) fn whole_bytes(&self, value: usize) -> usize {
        let (Source::Register { bytes, .. } | Source::Memory { bytes } | Source::Gpr { bytes }) =
            self.source(value);
        if self.is_upper(value + 1) { 64 } else { bytes.into() }
    }

    pub(crate) fn node_values(&self) -> std::ops::Range<usize> {
        self.sources.len()..self.sources.len() + self.nodes.len()
    }

    pub(crate) fn map(&self, value: usize) -> &Map {
        &self.nodes[value - self.sources.len()]
    }

    pub(crate) fn map_mut(&mut self, value: usize) -> &mut Map {
        &mut self.nodes[value - self.sources.len()]
    }

    pub(crate) fn set(&mut self, value: usize, map: Map) {
        *self.map_mut(value) = map;
    }

    /// Where a value is found by a shuffle that reads it.
    pub(crate) fn source(&self, value: usize) -> Source {
        self.sources.get(value).copied().unwrap_or(Source::REGISTER)
    }

    /// `map`, reading past the nodes that `is_skipped` names.
    pub(crate) fn see_through(&self, map: &Map, is_skipped: impl Fn(usize) -> bool) -> Map {
        map.substitute(|value, index| {
            if self.is_node(value) && is_skipped(value) {
                self.map(value).0[index]
            } else {
                Byte::of(value, index)
            }
        })
    }

    /// The same request with every node reading only sources.
    pub(crate) fn flattened(&self) -> Graph {
        let mut flat = self.clone();
        for value in self.node_values() {
            flat.set(value, flat.see_through(self.map(value), |_| true));
        }
        flat
    }

    /// Whether each output is the same node, with the same map.
    pub(crate) fn has_outputs_of(&self, other: &Graph) -> bool {
        self.outputs == other.outputs
            && self.outputs.iter().all(|&output| self.map(output) == other.map(output))
    }

    /// Frees the bytes of a request that no output depends on.
    pub(crate) fn free_unread_bytes(&mut self) {
        let mut read = vec![0u32; self.node_values().end];
        self.outputs.iter().for_each(|&output| read[output] = u32::MAX);
        for value in self.node_values().rev() {
            let map = self.map(value).only(|at, _| read[value] >> at & 1 != 0);
            for (origin, index) in map.0.iter().filter_map(|byte| byte.origin()) {
                read[origin] |= 1 << index;
            }
            self.set(value, map);
        }
    }
}

/// Descriptions for a reader.
pub(crate) type Folds = SmallVec<[&'static str; 4]>;

/// A graph with the same outputs as the request.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub graph: Graph,
    pub folds: Folds,
}
