//! `indirectbr`. A label can stand in one place only, and that place cannot take block arguments,
//! so each label gets a block of its own between one dispatching jump and the real target.
//!
//! Branches with the same targets share a dispatch, which adds no path that the source lacks. One
//! that names a label of another dispatch compares its address with that label instead.

use faro_dag::{Block, IntCond, Op, Type, Value, Values};
use faro_dag::{HashMap, HashSet};
use faro_ir as ir;

use crate::Lowering;
use crate::blocks::Edge;

#[derive(Default)]
pub struct Dispatches {
    /// How many branches the function has; counted at the first.
    branches: Option<usize>,
    by_targets: HashMap<Vec<ir::Block>, Block>,
    /// The blocks whose labels a dispatch has placed.
    claimed: HashSet<ir::Block>,
}

impl Lowering<'_> {
    pub(crate) fn indirect_branch(&mut self, i: &ir::Instruction) {
        let mut address = self.value(i.operands[0]);
        let mut targets = i.blocks.to_vec();
        targets.retain(|&target| !self.labels_of(target).is_empty());
        targets.sort_unstable();
        targets.dedup();
        let mut edges: Vec<Edge> = targets.iter().map(|&target| self.edge_to(target)).collect();

        if self.has_several_indirect_branches() {
            let passed = edges.iter().flat_map(|edge| edge.arguments.iter().copied());
            let arguments: Values = [address].into_iter().chain(passed).collect();
            if let Some(&dispatch) = self.dispatches.by_targets.get(&targets) {
                return self.b.jump(dispatch, &arguments);
            }
            let dispatch = self.b.new_block();
            self.dispatches.by_targets.insert(targets, dispatch);
            self.b.jump(dispatch, &arguments);
            self.b.begin(dispatch);
            address = self.b.parameter(Type::I64);
            for argument in edges.iter_mut().flat_map(|edge| &mut edge.arguments) {
                *argument = self.b.parameter(self.b.ty(*argument));
            }
        }
        let (own, foreign): (Vec<_>, Vec<_>) = edges
            .into_iter()
            .partition(|edge| self.dispatches.claimed.insert(ir::Block(edge.target.0)));
        foreign.iter().for_each(|edge| self.branch_if_label(address, edge));
        self.dispatch(address, &own);
    }

    fn has_several_indirect_branches(&mut self) -> bool {
        let body = self.f.body;
        let is_indirect =
            |&block: &ir::Block| body.inst(body.terminator(block)).op == ir::Op::IndirectBr;
        *self.dispatches.branches.get_or_insert_with(|| body.blocks().filter(is_indirect).count())
            > 1
    }

    /// The positions of a block's labels in the function's list.
    fn labels_of(&self, block: ir::Block) -> std::ops::Range<usize> {
        let labels = &self.f.labels;
        labels.partition_point(|entry| entry.1 < block)
            ..labels.partition_point(|entry| entry.1 <= block)
    }

    fn branch_if_label(&mut self, address: Value, edge: &Edge) {
        let (label, _) = self.f.labels[self.labels_of(ir::Block(edge.target.0)).start];
        let label = self.block_address(self.f.id, label);
        let (is_equal, next) = (self.b.compare(IntCond::Eq, address, label), self.b.new_block());
        self.b.branch(is_equal, edge.exit(0), next.into());
        self.b.begin(next);
    }

    fn dispatch(&mut self, address: Value, edges: &[Edge]) {
        if edges.is_empty() {
            self.b.effect(Op::Unreachable, &[]);
            return;
        }
        let landings: Vec<Block> = edges.iter().map(|_| self.b.new_block()).collect();
        landings.iter().for_each(|&landing| self.b.edge(landing, 0, &[]));
        self.b.effect(Op::IndirectJump, &[address]);
        for (edge, &landing) in edges.iter().zip(&landings) {
            for position in self.labels_of(ir::Block(edge.target.0)) {
                self.b.dag.function.labels[position].1 = Some(landing);
            }
            self.b.begin(landing);
            self.b.jump(edge.target, &edge.arguments);
        }
    }
}
