//! The backward half of a pass: what is live, and how often it is used.

use crate::graph::INLINE;
use crate::{Block, Dag, Graph, Op, Value};

/// Use counts. Uses by dead nodes, also round a cycle of block parameters, do not count.
#[derive(Clone)]
pub struct Sweep {
    pub(crate) uses: Vec<u32>,
}

impl Sweep {
    pub fn new(dag: &Dag) -> Sweep {
        // The last count is for spare operands.
        let spare = dag.node_count();
        let (mut uses, mut revived) = (vec![0u32; spare + 1], Vec::new());
        for (index, node) in dag.nodes.iter().enumerate().rev() {
            let is_live =
                (uses[index] != 0) | (node.kind.is_root() & dag.cfg.is_reachable(node.block));
            if usize::from(node.arity) <= INLINE && !matches!(node.op, Op::Parameter) {
                for operand in node.operands {
                    uses[operand.index().min(spare)] += u32::from(is_live);
                }
            } else if is_live {
                count_inputs(dag, Value(index as u32), &mut uses, &mut revived);
            }
        }
        Sweep { uses }
    }

    /// The one that `place` has left, if it ran.
    pub fn of_placed(dag: &mut Dag) -> Sweep {
        dag.graph.placed_uses.take().unwrap_or_else(|| Sweep::new(dag))
    }

    #[inline]
    pub fn uses(&self, value: Value) -> u32 {
        self.uses[value.index()]
    }

    #[inline]
    pub fn is_live(&self, graph: &Graph, value: Value) -> bool {
        (self.uses(value) != 0) | graph.kind(value).is_root()
    }
}

/// An argument may come later than its parameter, so that the sweep has already passed it for dead.
/// It is revived then, with all that it needs.
fn count_inputs(dag: &Dag, swept: Value, uses: &mut [u32], revived: &mut Vec<Value>) {
    let mut next = Some(swept);
    while let Some(user) = next {
        let mut count = |value: Value| {
            uses[value.index()] += 1;
            if value > swept && uses[value.index()] == 1 && !dag.kind(value).is_root() {
                revived.push(value);
            }
        };
        match dag.view(user) {
            (Op::Parameter, _) => dag.incoming(user).for_each(|(_, argument)| count(argument)),
            (_, operands) => operands.iter().copied().for_each(count),
        }
        next = revived.pop();
    }
}

impl Dag {
    /// Each edge's source block and argument for a block parameter.
    pub fn incoming(&self, parameter: Value) -> impl Iterator<Item = (Block, Value)> {
        let block = self.node(parameter).block;
        let position = self.parameters(block).partition_point(|&other| other < parameter);
        self.cfg.predecessors(block).iter().map(move |&(source, edge)| {
            (source, self.arguments(&self.edges(source)[edge as usize])[position])
        })
    }
}
