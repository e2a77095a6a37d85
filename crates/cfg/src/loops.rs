//! Natural loops. A cycle with several entries is not one.

use crate::{Block, Cfg, NONE};
use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Loop {
    pub header: Block,
    pub parent: Option<usize>,
    /// Its blocks and those of its inner loops, as indices into [`Cfg::order`]. The header is first.
    pub positions: Range<usize>,
    /// 0 for an innermost loop, and one more than its highest inner loop for any other.
    pub height: u32,
}

impl Cfg {
    pub(super) fn find_loops(&mut self) {
        // For each loop, the outermost loop found so far that holds it.
        let mut outermost: Vec<usize> = Vec::new();
        let mut pending: Vec<Block> = Vec::new();
        for position in (0..self.order.len()).rev() {
            let header = self.order[position];
            let sources = self.predecessors(header).iter().map(|&(source, _)| source);
            pending.extend(sources.filter(|&source| self.dominates(header, source)));
            if pending.is_empty() {
                continue;
            }
            let index = self.loops.len();
            let mut found = Loop { header, parent: None, positions: 0..1, height: 0 };
            outermost.push(index);
            self.facts[header.index()].innermost_loop = index as u32;
            while let Some(mut block) = pending.pop() {
                if let Some(mut inner) = self.loop_of(block) {
                    while outermost[inner] != inner {
                        outermost[inner] = outermost[outermost[inner]];
                        inner = outermost[inner];
                    }
                    if inner == index {
                        continue;
                    }
                    outermost[inner] = index;
                    let inner = &mut self.loops[inner];
                    inner.parent = Some(index);
                    found.positions.end += inner.positions.len();
                    found.height = found.height.max(inner.height + 1);
                    block = inner.header;
                } else {
                    self.facts[block.index()].innermost_loop = index as u32;
                    found.positions.end += 1;
                }
                pending.extend(self.predecessors(block).iter().map(|&(source, _)| source));
            }
            self.loops.push(found);
        }
        if !self.loops.is_empty() {
            self.keep_loops_together();
        }
    }

    /// Each loop takes its whole room when its header is reached; the order is otherwise kept.
    fn keep_loops_together(&mut self) {
        let top = self.loops.len();
        let mut next_free = vec![0; top + 1];
        let mut order = vec![Block(NONE); self.order.len()];
        for &block in &self.order {
            let index = self.loop_of(block).unwrap_or(top);
            if let Some(l) = self.loops.get_mut(index).filter(|l| l.header == block) {
                let outer = l.parent.unwrap_or(top);
                l.positions = next_free[outer]..next_free[outer] + l.positions.len();
                (next_free[index], next_free[outer]) = (l.positions.start, l.positions.end);
            }
            order[next_free[index]] = block;
            next_free[index] += 1;
        }
        self.order = order;
        self.number_blocks();
    }
}
