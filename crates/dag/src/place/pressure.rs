//! Estimates how many registers a run of blocks needs.

use super::schedule::Schedule;
use crate::{Block, Dag, Op, Type, Value};
use std::ops::Range;

/// A count for the general registers, then one for the vector registers.
pub type ByFile = [i32; 2];

pub fn file_of(ty: Type) -> usize {
    usize::from(!ty.is_word())
}

pub struct Pressure {
    /// For each node, the last estimate that found it alive.
    seen: Vec<u32>,
    estimates: u32,
}

impl Pressure {
    pub fn new(dag: &Dag) -> Pressure {
        Pressure { seen: vec![0; dag.node_count()], estimates: 0 }
    }

    /// The most values that are alive at once, taking the blocks as one straight line. A value from
    /// outside counts throughout if the blocks repeat. One that only passes by does not count.
    pub fn estimate(
        &mut self,
        dag: &Dag,
        schedule: &Schedule,
        homes: &[Block],
        positions: Range<usize>,
        repeats: bool,
    ) -> ByFile {
        self.estimates += 1;
        let (mut alive, mut most, mut throughout) = ([0; 2], [0; 2], [0; 2]);
        for &block in dag.cfg.order()[positions.clone()].iter().rev() {
            let arguments = dag.edges(block).iter().flat_map(|edge| dag.arguments(edge));
            let mut uses = |value: &Value, alive: &mut ByFile, seen: &mut [u32]| {
                let is_held = !dag.is_constant(*value) && !is_folded(dag, *value);
                if is_held
                    && std::mem::replace(&mut seen[value.index()], self.estimates) != self.estimates
                {
                    let is_outside =
                        repeats && !positions.contains(&dag.cfg.position(homes[value.index()]));
                    (if is_outside { &mut throughout } else { alive })[file_of(dag.ty(*value))] +=
                        1;
                }
            };
            arguments.for_each(|argument| uses(argument, &mut alive, &mut self.seen));
            for &value in schedule.of(block).iter().rev() {
                if self.seen[value.index()] == self.estimates {
                    alive[file_of(dag.ty(value))] -= 1;
                }
                dag.operands(value)
                    .iter()
                    .for_each(|operand| uses(operand, &mut alive, &mut self.seen));
                most = [0, 1].map(|file| most[file].max(alive[file]));
            }
        }
        [0, 1].map(|file| most[file] + throughout[file])
    }
}

/// Flags and constant offsets take no register of their own, as a rule.
fn is_folded(dag: &Dag, value: Value) -> bool {
    dag.ty(value) == Type::I1
        || (dag.ty(value) == Type::I64 && dag.with_constant(Op::Add, value).is_some())
}
