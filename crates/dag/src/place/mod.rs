//! Global code motion, then scheduling within each block. It is the last pass over the DAG, and no
//! rule runs in it.

mod epochs;
mod interleave;
mod motion;
mod reorder;
mod schedule;

use crate::{Context, Dag, Sweep};
use schedule::Schedule;

pub fn run(dag: &mut Dag, _: Context) {
    let sweep = Sweep::new(dag);
    let homes = motion::homes(dag, &sweep);
    let schedule = Schedule::new(dag, &sweep, &homes);
    reorder::apply(dag, &sweep, &schedule);
}
