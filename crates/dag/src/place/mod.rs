//! Placement: the block and the order in which each pure node is computed, and which constants stay
//! in registers. It is the last pass over the DAG, and no rule runs in it.

mod constants;
mod motion;
mod pressure;
mod schedule;

use crate::*;
pub use constants::ConstantUse;
use constants::HeldConstants;
use schedule::Schedule;

pub fn run(dag: &mut Dag, target: Context) {
    let sweep = Sweep::new(dag);
    let homes = motion::homes(dag, &sweep);
    let schedule = Schedule::new(dag, &sweep, &homes);
    let constants = HeldConstants::new(dag, target, &schedule, &homes);
    rebuild(dag, target, &sweep, &mut Placer { schedule, constants, operands: Vec::new() });
}

struct Placer {
    schedule: Schedule,
    constants: HeldConstants,
    operands: Vec<Value>,
}

impl Rewrite for Placer {
    fn order(&self, _: &Graph, block: Block, nodes: &mut Vec<Value>) {
        nodes.extend(self.schedule.of(block));
    }

    fn node(&mut self, b: &mut Builder, old: &Graph, value: Value, e: Expr) -> Value {
        self.operands.clear();
        self.operands.extend(e.operands);
        self.constants.apply(b, old, value, &mut self.operands);
        b.append(Expr { operands: &self.operands, ..e })
    }
}
