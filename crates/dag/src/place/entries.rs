//! Gives a hot loop its own copies of the values that come into it.
//!
//! A value that lives across calls elsewhere is likely to be spilled, and the allocator would then
//! reload it in every iteration. The target drops the copies of values that cross no call.

use super::constants::{calls_often, is_call};
use super::motion::ends_with_effect;
use super::schedule::Schedule;
use crate::{Block, Builder, Dag, Expr, Graph, HashMap, Kind, Op, Type, Value};

/// How many times a loop must repeat to pay for the copies.
const MIN_TRIPS: f32 = 4.0;
/// With more values than this from outside, some are spilled anyway.
const MAX_COPIES: usize = 12;

#[derive(Default)]
pub struct LoopEntries {
    /// For the terminator before a loop, the loop and the values to copy there.
    planned: HashMap<Value, Vec<(usize, Value)>>,
    /// The copy in the new graph, by the loop and the old value.
    copies: HashMap<(usize, Value), Value>,
    is_chosen: Vec<bool>,
}

impl LoopEntries {
    pub fn new(dag: &Dag, schedule: &Schedule, homes: &[Block]) -> LoopEntries {
        let (mut entries, cfg) = (LoopEntries::default(), &dag.cfg);
        if cfg.loops().is_empty() || !dag.values().any(|value| is_call(dag.op(value))) {
            return entries;
        }
        entries.is_chosen.resize(cfg.loops().len(), false);
        for (index, l) in cfg.loops().iter().enumerate().filter(|(_, l)| l.height == 0) {
            let before = cfg.dominator(l.header);
            let is_hot = cfg.frequency(l.header) >= MIN_TRIPS * cfg.frequency(before).max(0.25);
            if !is_hot || ends_with_effect(dag, before) || calls_often(dag, schedule, l) {
                continue;
            }
            let warm = cfg.order()[l.positions.clone()]
                .iter()
                .filter(|&&block| cfg.frequency(block) >= cfg.frequency(l.header) / 8.0);
            let operands =
                warm.flat_map(|&block| schedule.of(block)).flat_map(|&user| dag.operands(user));
            let mut outside: Vec<Value> = operands
                .copied()
                .filter(|&value| {
                    needs_register(dag, value) && !cfg.is_in_loop(homes[value.index()], l)
                })
                .collect();
            outside.sort_unstable();
            outside.dedup();
            outside.truncate(MAX_COPIES);
            entries.is_chosen[index] = true;
            entries
                .planned
                .entry(dag.terminator(before))
                .or_default()
                .extend(outside.into_iter().map(|value| (index, value)));
        }
        entries
    }

    /// Whether [`LoopEntries::apply`] may have work at the old node.
    #[inline]
    pub fn touches(&self, b: &Builder, old: &Graph, user: Value) -> bool {
        !self.is_chosen.is_empty()
            && (old.kind(user) == Kind::Terminator || self.chosen_loop(b, b.block()).is_some())
    }

    fn chosen_loop(&self, dag: &Dag, block: Block) -> Option<usize> {
        dag.cfg.loop_of(block).filter(|&index| self.is_chosen.get(index) == Some(&true))
    }

    /// Makes the copies that go before the old terminator `user`, and uses those of its loop.
    pub fn apply(
        &mut self,
        b: &mut Builder,
        old: &Graph,
        user: Value,
        operands: &mut [Value],
        new: &[Value],
    ) {
        if let Some(index) = self.chosen_loop(b, b.block()) {
            for (operand, &source) in operands.iter_mut().zip(old.operands(user)) {
                *operand = self.copies.get(&(index, source)).copied().unwrap_or(*operand);
            }
        }
        if old.kind(user) == Kind::Terminator {
            for &(index, value) in self.planned.get(&user).into_iter().flatten() {
                self.copies.insert((index, value), copy(b, new[value.index()]));
            }
        }
    }

    /// What an edge from the current block to `header` passes for `argument`.
    pub fn argument(&self, b: &mut Builder, header: Block, argument: Value) -> Value {
        let entered = self.chosen_loop(b, header);
        let enters =
            entered.is_some_and(|index| !b.cfg.is_in_loop(b.block(), &b.cfg.loops()[index]));
        if enters && needs_register(b, argument) { copy(b, argument) } else { argument }
    }
}

/// Booleans and offsets into the frame are made again where they are used.
fn needs_register(dag: &Dag, value: Value) -> bool {
    let base = dag.base_and_offset(value).0;
    !dag.is_constant(base)
        && dag.op(value) != Op::Opaque
        && !matches!(dag.ty(value), Type::I1 | Type::VOID)
}

fn copy(b: &mut Builder, value: Value) -> Value {
    b.append(Expr::new(Op::Opaque, b.ty(value), &[value]))
}
