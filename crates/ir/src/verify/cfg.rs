//! Predecessors and dominators, by the semi-NCA algorithm, without recursion.

use crate::{Block, Body};

const UNREACHED: u32 = u32::MAX;

/// A reachable block. Vertices are numbered, and refer to each other, in depth-first preorder.
#[derive(Clone, Copy)]
struct Vertex {
    block: Block,
    /// The parent in the search, then the immediate dominator.
    dominator: u32,
    semi: u32,
    /// The path-compressed forest: an ancestor, and the least `semi` on the way to it.
    ancestor: u32,
    least_semi: u32,
    /// The vertex and all that it dominates take the places `start..start + size`.
    start: u32,
    size: u32,
    /// The first of those places that no child has yet.
    next_free: u32,
}

/// A reachable block's number in a preorder of the dominator tree.
#[derive(Clone, Copy)]
pub(super) struct Place(u32);

/// A run of places.
#[derive(Clone, Copy, Default)]
pub(super) struct Region {
    start: u32,
    size: u32,
}

impl Region {
    #[inline]
    pub fn head(self) -> Option<Place> {
        (self.size != 0).then_some(Place(self.start))
    }

    pub fn without_head(self) -> Region {
        Region { start: self.start + 1, size: self.size.saturating_sub(1) }
    }

    #[inline]
    pub fn contains(self, place: Place) -> bool {
        place.0.wrapping_sub(self.start) < self.size
    }
}

#[derive(Default)]
pub(super) struct Cfg {
    predecessor_starts: Vec<u32>,
    predecessors: Vec<Block>,
    /// The vertex of each block.
    numbers: Vec<u32>,
    vertices: Vec<Vertex>,
    pending: Vec<(Block, u32)>,
    path: Vec<u32>,
}

impl Cfg {
    pub fn compute(&mut self, body: &Body) {
        self.find_predecessors(body);
        self.search(body);
        self.find_dominators();
        self.number_tree();
    }

    /// One for each edge.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        let starts = &self.predecessor_starts[block.index()..];
        &self.predecessors[starts[0] as usize..starts[1] as usize]
    }

    /// The block and all that it dominates; nothing if it is unreachable.
    #[inline]
    pub fn region(&self, block: Block) -> Region {
        let vertex = self.vertex(block);
        vertex.map_or(Region::default(), |&Vertex { start, size, .. }| Region { start, size })
    }

    /// The blocks that can be reached only through the edge from `from` to `to`.
    pub fn region_behind(&self, from: Block, to: Block) -> Region {
        let region = self.region(to);
        // Asking this first keeps the work linear: it holds for only one `from`.
        let is_child = from != to
            && self.vertex(to).is_some_and(|to| to.dominator == self.numbers[from.index()]);
        let enters = |&&other: &&Block| {
            self.region(other).head().is_some_and(|other| !region.contains(other))
        };
        let is_only_way = is_child && self.predecessors(to).iter().filter(enters).count() == 1;
        if is_only_way { region } else { Region::default() }
    }

    #[inline]
    fn vertex(&self, block: Block) -> Option<&Vertex> {
        self.vertices.get(self.numbers[block.index()] as usize)
    }

    fn find_predecessors(&mut self, body: &Body) {
        // Counts lie two places on, so that filling moves each start into its own place.
        let starts = &mut self.predecessor_starts;
        starts.clear();
        starts.resize(body.block_count() + 2, 0);
        for from in body.blocks() {
            body.successors(from).iter().for_each(|to| starts[to.index() + 2] += 1);
        }
        let mut total = 0;
        for start in starts.iter_mut() {
            total += *start;
            *start = total;
        }
        self.predecessors.clear();
        self.predecessors.resize(total as usize, Block(0));
        for from in body.blocks() {
            for to in body.successors(from) {
                self.predecessors[starts[to.index() + 1] as usize] = from;
                starts[to.index() + 1] += 1;
            }
        }
    }

    fn search(&mut self, body: &Body) {
        self.numbers.clear();
        self.numbers.resize(body.block_count(), UNREACHED);
        self.vertices.clear();
        self.pending.push((Block(0), 0));
        while let Some((block, parent)) = self.pending.pop() {
            if self.numbers[block.index()] != UNREACHED {
                continue;
            }
            let number = self.vertices.len() as u32;
            self.numbers[block.index()] = number;
            self.vertices.push(Vertex {
                block,
                dominator: parent,
                semi: parent,
                ancestor: parent,
                least_semi: number,
                start: 0,
                size: 1,
                next_free: 1,
            });
            self.pending.extend(body.successors(block).iter().map(|&to| (to, number)));
        }
    }

    fn find_dominators(&mut self) {
        for vertex in (1..self.vertices.len()).rev() {
            let Vertex { block, mut semi, .. } = self.vertices[vertex];
            for edge in 0..self.predecessors(block).len() {
                let from = self.numbers[self.predecessors(block)[edge].index()];
                if from != UNREACHED {
                    semi = semi.min(self.least_semi_above(from, vertex as u32));
                }
            }
            self.vertices[vertex].semi = semi;
            self.vertices[vertex].least_semi = semi;
        }
        for vertex in 1..self.vertices.len() {
            let Vertex { mut dominator, semi, .. } = self.vertices[vertex];
            while dominator > semi {
                dominator = self.vertices[dominator as usize].dominator;
            }
            self.vertices[vertex].dominator = dominator;
        }
    }

    /// The least `semi` among `from` and its ancestors that are numbered after `current`.
    fn least_semi_above(&mut self, from: u32, current: u32) -> u32 {
        if from <= current {
            return from;
        }
        let mut top = from;
        while self.vertices[top as usize].ancestor > current {
            self.path.push(top);
            top = self.vertices[top as usize].ancestor;
        }
        let Vertex { ancestor, mut least_semi, .. } = self.vertices[top as usize];
        while let Some(below) = self.path.pop() {
            let below = &mut self.vertices[below as usize];
            least_semi = least_semi.min(below.least_semi);
            (below.ancestor, below.least_semi) = (ancestor, least_semi);
        }
        least_semi
    }

    fn number_tree(&mut self) {
        let vertices = &mut self.vertices;
        for vertex in (1..vertices.len()).rev() {
            let Vertex { dominator, size, .. } = vertices[vertex];
            vertices[dominator as usize].size += size;
        }
        for vertex in 1..vertices.len() {
            let Vertex { dominator, size, .. } = vertices[vertex];
            let start = vertices[dominator as usize].next_free;
            vertices[dominator as usize].next_free += size;
            (vertices[vertex].start, vertices[vertex].next_free) = (start, start + 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Flags, Op, Position, Type};

    fn reaches_avoiding(body: &Body, goal: Block, avoided: Option<Block>) -> bool {
        let mut seen = vec![false; body.block_count()];
        let mut pending = vec![Block(0)];
        while let Some(block) = pending.pop() {
            if Some(block) != avoided && !std::mem::replace(&mut seen[block.index()], true) {
                pending.extend(body.successors(block));
            }
        }
        seen[goal.index()]
    }

    #[test]
    fn dominance_agrees_with_its_definition_on_random_graphs() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut cfg = Cfg::default();
        for _ in 0..1500 {
            let (mut body, count) = (Body::default(), rng.u32(2..14));
            for _ in 0..count {
                body.targets.extend((0..rng.u32(1..4)).map(|_| Block(rng.u32(1..count))));
                body.push(Op::IndirectBr, Type::VOID, Flags::NONE, Position::NONE);
            }
            cfg.compute(&body);
            for (a, b) in body.blocks().flat_map(|a| body.blocks().map(move |b| (a, b))) {
                let expected =
                    reaches_avoiding(&body, b, None) && !reaches_avoiding(&body, b, Some(a));
                let dominates = cfg.region(b).head().is_some_and(|b| cfg.region(a).contains(b));
                assert_eq!(dominates, expected, "{a:?} over {b:?} in {body:?}");
            }
        }
    }
}
