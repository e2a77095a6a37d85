//! Global code motion, then scheduling within each block. It is the last pass over the DAG, and no
//! rule runs in it.

mod epochs;
mod motion;
mod schedule;

use crate::{Block, Builder, Context, Dag, Expr, Graph, Rewrite, Sweep, Value, rebuild};
use schedule::Schedule;

pub fn run(dag: &mut Dag, target: Context) {
    let sweep = Sweep::new(dag);
    let homes = motion::homes(dag, &sweep);
    let mut schedule = Schedule::new(dag, &sweep, &homes);
    rebuild(dag, target, &sweep, &mut schedule);
}

impl Rewrite for Schedule {
    const COUNTS_USES: bool = false;

    fn order(&self, _: &Graph, block: Block, nodes: &mut Vec<Value>) {
        nodes.extend(self.of(block));
    }

    #[inline]
    fn node(&mut self, b: &mut Builder, _: &Graph, _: Value, e: Expr) -> Value {
        b.append(e)
    }
}
