//! Dominators, by the semi-NCA algorithm: near-linear also where a block has very many predecessors.

use super::Cfg;
use crate::Block;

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
