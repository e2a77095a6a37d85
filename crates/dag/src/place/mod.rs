//! Placement: the block and the order in which each pure node is computed, and which constants stay
//! in registers. It is the last pass over the DAG, and no rule runs in it.

mod constants;
mod entries;
mod epochs;
mod motion;
mod pressure;
mod schedule;

use crate::{Block, Builder, Context, Dag, Expr, Graph, Rewrite, Sweep, Value, rebuild};
pub use constants::ConstantUse;
use constants::HeldConstants;
use entries::LoopEntries;
use schedule::Schedule;

pub fn run(dag: &mut Dag, target: Context) {
    let sweep = Sweep::new(dag);
    let homes = motion::homes(dag, &sweep);
    let schedule = Schedule::new(dag, &sweep, &homes);
    let constants = HeldConstants::new(dag, target, &schedule, &homes);
    let entries = LoopEntries::new(dag, &schedule, &homes);
    let new = vec![Value(0); dag.node_count()];
    rebuild(
        dag,
        target,
        &sweep,
        &mut Placer { schedule, constants, entries, homes, new, operands: Vec::new() },
    );
}

struct Placer {
    schedule: Schedule,
    constants: HeldConstants,
    entries: LoopEntries,
    homes: Vec<Block>,
    /// For each old node that has been placed, the new one.
    new: Vec<Value>,
    operands: Vec<Value>,
}

impl Rewrite for Placer {
    const COUNTS_USES: bool = false;
    fn order(&self, _: &Graph, block: Block, nodes: &mut Vec<Value>) {
        nodes.extend(self.schedule.of(block));
    }

    #[inline]
    fn node(&mut self, b: &mut Builder, old: &Graph, value: Value, e: Expr) -> Value {
        let operands = if self.constants.touches(value) || self.entries.touches(b, old, value) {
            self.operands.clear();
            self.operands.extend(e.operands);
            self.constants.apply(b, old, value, &mut self.operands);
            self.entries.apply(b, old, value, &mut self.operands, &self.new);
            &self.operands
        } else {
            e.operands
        };
        let new = b.append(Expr { operands, ..e });
        self.new[value.index()] = new;
        new
    }

    fn parameter(&mut self, b: &mut Builder, old: &Graph, parameter: Value) -> Value {
        self.new[parameter.index()] = b.parameter(old.ty(parameter));
        self.new[parameter.index()]
    }

    fn argument(
        &mut self,
        b: &mut Builder,
        parameter: Value,
        argument: Value,
        out: &mut Vec<Value>,
    ) {
        out.push(self.entries.argument(b, self.homes[parameter.index()], argument));
    }
}
