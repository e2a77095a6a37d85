//! Dominators, by the semi-NCA algorithm: near-linear also where a block has very many predecessors.

use crate::{Block, Cfg};

/// A reachable block's number in a preorder of the dominator tree.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct TreeNumber(u32);

/// A part of the dominator tree, as a run of numbers. The default is empty.
#[derive(Clone, Copy, Default)]
pub struct Subtree {
    start: u32,
    size: u32,
}

impl Subtree {
    #[inline]
    pub fn root(self) -> Option<TreeNumber> {
        (self.size != 0).then_some(TreeNumber(self.start))
    }

    #[inline]
    pub fn without_root(self) -> Subtree {
        Subtree { start: self.start + 1, size: self.size.saturating_sub(1) }
    }

    #[inline]
    pub fn contains(self, block: TreeNumber) -> bool {
        block.0.wrapping_sub(self.start) < self.size
    }
}

/// A block, under its number in the depth-first preorder.
#[derive(Clone, Copy)]
struct Vertex {
    /// The search tree's parent at first; paths are compressed as the algorithm goes.
    ancestor: u32,
    /// The least semidominator on the path to `ancestor`.
    least: u32,
    semidominator: u32,
    dominator: u32,
}

impl Cfg {
    /// The block and all that it dominates; nothing if it cannot be reached.
    #[inline]
    pub fn dominated_by(&self, block: Block) -> Subtree {
        let facts = &self.facts[block.index()];
        Subtree { start: facts.tree_number, size: facts.tree_size }
    }

    /// The blocks that can be reached only through an edge from `from` to `to`, if there is just one.
    pub fn dominated_by_edge(&self, from: Block, to: Block) -> Subtree {
        // Asking this first keeps the work linear: it holds for only one `from`.
        let is_child = from != to && self.dominator(to) == from;
        let entering =
            self.predecessors(to).iter().filter(|&&(other, _)| !self.dominates(to, other));
        if is_child && entering.count() == 1 { self.dominated_by(to) } else { Subtree::default() }
    }

    pub(super) fn find_dominators(&mut self, preorder: &[(Block, u32)]) {
        let mut vertices = Vec::with_capacity(preorder.len());
        for (number, &(block, parent)) in (0..).zip(preorder) {
            self.facts[block.index()].tree_number = number;
            vertices.push(Vertex {
                ancestor: parent,
                least: number,
                semidominator: parent,
                dominator: parent,
            });
        }
        let mut path = Vec::new();
        for number in (1..preorder.len()).rev() {
            let mut least = vertices[number].semidominator;
            for &(source, _) in self.predecessors(preorder[number].0) {
                let source = self.facts[source.index()].tree_number as usize;
                least = least.min(compress(&mut vertices, source, number, &mut path));
            }
            (vertices[number].semidominator, vertices[number].least) = (least, least);
        }
        for number in 1..preorder.len() {
            let mut dominator = vertices[number].dominator;
            while dominator > vertices[number].semidominator {
                dominator = vertices[dominator as usize].dominator;
            }
            vertices[number].dominator = dominator;
            self.facts[preorder[number].0.index()].dominator = preorder[dominator as usize].0;
        }
        self.number_dominator_tree();
    }

    fn number_dominator_tree(&mut self) {
        for &block in self.order.iter().rev() {
            self.facts[block.index()].tree_size += 1;
            let (dominator, size) = (self.dominator(block), self.facts[block.index()].tree_size);
            if block != Block::ENTRY {
                self.facts[dominator.index()].tree_size += size;
            }
        }
        let mut next_child = vec![1; self.facts.len()];
        for &block in &self.order[1..] {
            let dominator = self.dominator(block).index();
            let facts = &mut self.facts[block.index()];
            facts.tree_number = next_child[dominator];
            next_child[dominator] += facts.tree_size;
            next_child[block.index()] = facts.tree_number + 1;
        }
    }
}

/// The least semidominator on the path from `start` up through the vertices after `current`.
fn compress(vertices: &mut [Vertex], start: usize, current: usize, path: &mut Vec<usize>) -> u32 {
    let mut top = start;
    while top > current && vertices[top].ancestor as usize > current {
        path.push(top);
        top = vertices[top].ancestor as usize;
    }
    while let Some(below) = path.pop() {
        vertices[below].least = vertices[below].least.min(vertices[top].least);
        vertices[below].ancestor = vertices[top].ancestor;
        top = below;
    }
    vertices[start].least
}

#[cfg(test)]
mod tests {
    use crate::{Analyses, Block, Cfg};

    /// Whether a path from the entry reaches `goal` by the edges that `is_open` allows.
    fn reaches(graph: &[Vec<Block>], goal: Block, is_open: impl Fn(Block, Block) -> bool) -> bool {
        let mut seen = vec![false; graph.len()];
        let mut pending = vec![Block::ENTRY];
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut seen[block.index()], true) {
                pending.extend(graph[block.index()].iter().filter(|&&next| is_open(block, next)));
            }
        }
        seen[goal.index()]
    }

    #[test]
    fn dominance_agrees_with_its_definition_on_random_graphs() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut cfg = Cfg::default();
        for _ in 0..1500 {
            let count = rng.u32(2..14);
            let successors = |_| (0..rng.u32(1..4)).map(|_| Block(rng.u32(1..count))).collect();
            let graph: Vec<Vec<Block>> = (0..count).map(successors).collect();
            cfg.compute(&graph[..], Analyses::Dominators);
            let blocks = || (0..count).map(Block);
            for (a, b) in blocks().flat_map(|a| blocks().map(move |b| (a, b))) {
                let needs = |is_open: &dyn Fn(Block, Block) -> bool| {
                    reaches(&graph, b, |_, _| true) && !reaches(&graph, b, is_open)
                };
                let root = cfg.dominated_by(b).root();
                let expected =
                    needs(&|from, to| from != a && to != a) || (a == b && root.is_some());
                let found = root.is_some_and(|b| cfg.dominated_by(a).contains(b));
                assert_eq!(found, expected, "{a} over {b} in {graph:?}");

                let (target, others) = graph[a.index()].split_first().unwrap();
                let expected =
                    !others.contains(target) && needs(&|from, to| (from, to) != (a, *target));
                let found = root.is_some_and(|b| cfg.dominated_by_edge(a, *target).contains(b));
                assert_eq!(found, expected, "{a} -> {target} over {b} in {graph:?}");
            }
        }
    }
}
