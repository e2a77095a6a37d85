//! The backward half of a pass: what is live, and how often it is used.

use crate::*;

/// Use counts. Uses by dead nodes, also round a cycle of block parameters, do not count.
pub struct Sweep {
    uses: Vec<u32>,
}

impl Sweep {
    pub fn new(dag: &Dag) -> Sweep {
        let mut uses = vec![0u32; dag.node_count()];
        let mut pending: Vec<Value> = Vec::new();
        let mut count = |value: Value, pending: &mut Vec<Value>| {
            uses[value.index()] += 1;
            if uses[value.index()] == 1 && !dag.op(value).is_root() {
                pending.push(value);
            }
        };
        for &block in dag.cfg.order() {
            pending.extend(dag.body(block).filter(|&value| dag.op(value).is_root()));
            while let Some(value) = pending.pop() {
                if matches!(dag.op(value), Op::Parameter) {
                    dag.incoming(value).for_each(|(_, argument)| count(argument, &mut pending));
                }
                dag.operands(value).iter().for_each(|&operand| count(operand, &mut pending));
            }
        }
        Sweep { uses }
    }

    #[inline]
    pub fn uses(&self, value: Value) -> u32 {
        self.uses[value.index()]
    }

    #[inline]
    pub fn is_live(&self, graph: &Graph, value: Value) -> bool {
        self.uses(value) != 0 || graph.op(value).is_root()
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
