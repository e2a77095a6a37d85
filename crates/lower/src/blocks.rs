//! The order in which blocks are lowered, and what each edge passes to its target's phis.

use faro_dag::{Block, Exit, Values};
use faro_ir as ir;

use crate::Lowering;

#[derive(Default)]
pub struct Flow {
    order: Vec<ir::Block>,
    states: Vec<State>,
    /// For each block, how many edges lead to it from those that can be reached.
    edge_counts: Vec<u32>,
    /// Each operand of each phi, sorted by the block that it comes from and then by the phi.
    incoming: Vec<(ir::Block, ir::Inst, ir::Value)>,
    /// The search's path: each block with how many of its successors are left.
    path: Vec<(ir::Block, usize)>,
    /// The blocks that were entered only after their turn, by a backward edge.
    pub late: Vec<ir::Block>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unreachable,
    /// No edge to it has been made yet. A tail call or a constant condition may take them all away.
    Reachable,
    /// Likewise, and its turn has passed.
    Skipped,
    Entered,
}

impl Flow {
    pub fn analyse(&mut self, body: &ir::Body) {
        self.find_order(body);
        self.incoming.clear();
        for &block in &self.order {
            for (inst, phi) in phis(body, block) {
                let operands = phi.blocks.iter().zip(phi.operands);
                self.incoming.extend(operands.map(|(&from, &value)| (from, inst, value)));
            }
        }
        self.incoming.sort_unstable_by_key(|&(from, phi, _)| key(from, phi));
        self.incoming.dedup_by_key(|&mut (from, phi, _)| key(from, phi));
    }

    fn find_order(&mut self, body: &ir::Body) {
        let entry = ir::Block(0);
        self.order.clear();
        self.states.clear();
        self.states.resize(body.block_count(), State::Unreachable);
        self.edge_counts.clear();
        self.edge_counts.resize(body.block_count(), 0);
        self.states[0] = State::Entered;
        self.path.push((entry, body.successors(entry).len()));
        while let Some((block, left)) = self.path.last_mut() {
            if *left == 0 {
                self.order.push(*block);
                self.path.pop();
                continue;
            }
            *left -= 1;
            let next = body.successors(*block)[*left];
            self.edge_counts[next.index()] += 1;
            if self.states[next.index()] == State::Unreachable {
                self.states[next.index()] = State::Reachable;
                self.path.push((next, body.successors(next).len()));
            }
        }
        self.order.reverse();
    }

    /// The reachable blocks in reverse postorder, which puts each after its dominators.
    pub fn order(&self) -> &[ir::Block] {
        &self.order
    }

    pub fn enter(&mut self, block: ir::Block) {
        if std::mem::replace(&mut self.states[block.index()], State::Entered) == State::Skipped {
            self.late.push(block);
        }
    }

    /// The block whose turn it is, if it has been entered. Only such a block is lowered, so code
    /// that a constant condition guards is never refused. Its dominators lie on the way in.
    pub fn pass(&mut self, position: usize) -> Option<ir::Block> {
        let block = self.order[position];
        let state = &mut self.states[block.index()];
        if *state != State::Entered {
            *state = State::Skipped;
        }
        (*state == State::Entered).then_some(block)
    }

    /// What `phi` takes from the block `from`.
    pub fn incoming(&self, from: ir::Block, phi: ir::Inst) -> ir::Value {
        self.incoming[self.position(from, phi)].2
    }

    fn position(&self, from: ir::Block, phi: ir::Inst) -> usize {
        self.incoming.partition_point(|entry| key(entry.0, entry.1) < key(from, phi))
    }
}

fn key(from: ir::Block, phi: ir::Inst) -> u64 {
    u64::from(from.0) << 32 | u64::from(phi.0)
}

pub fn phis(
    body: &ir::Body,
    block: ir::Block,
) -> impl Iterator<Item = (ir::Inst, ir::Instruction<'_>)> {
    let instructions = body.insts(block).map(|inst| (inst, body.inst(inst)));
    instructions.take_while(|(_, instruction)| matches!(instruction.op, ir::Op::Phi))
}

/// An edge with its arguments made.
pub struct Edge {
    pub target: Block,
    pub arguments: Values,
}

impl Edge {
    pub fn exit(&self, weight: u32) -> Exit<'_> {
        Exit { target: self.target, weight, arguments: &self.arguments }
    }
}

impl Lowering<'_> {
    /// The edge from the current block to `target`.
    pub(crate) fn edge_to(&mut self, target: ir::Block) -> Edge {
        self.flow.enter(target);
        let mut arguments = Values::new();
        let mut phis = phis(self.f.body, target);
        if let Some((first, _)) = phis.next() {
            let start = self.flow.position(self.block, first);
            for position in start..=start + phis.count() {
                self.push_parts(self.flow.incoming[position].2, &mut arguments);
            }
        }
        Edge { target: Block(target.0), arguments }
    }

    /// [`Lowering::jump_to`], unless the target comes next and nothing else leads there. Then it
    /// goes on in the same DAG block, which saves every later pass a block.
    pub(crate) fn continue_in(&mut self, target: ir::Block) {
        let is_next = self.flow.order.get(self.position + 1) == Some(&target);
        if is_next
            && self.flow.edge_counts[target.index()] == 1
            && self.f.labels.is_empty()
            && phis(self.f.body, target).next().is_none()
        {
            self.flow.enter(target);
            self.is_open = true;
        } else {
            self.jump_to(target);
        }
    }

    pub(crate) fn jump_to(&mut self, target: ir::Block) {
        let edge = self.edge_to(target);
        self.b.jump(edge.target, &edge.arguments);
    }
}
