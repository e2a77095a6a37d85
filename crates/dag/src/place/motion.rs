//! Global code motion. It hoists each node out of the loops that do not change it (LICM), and then
//! sinks it to where it is needed.
//!
//! Only a `Pure` node is hoisted, since that may run it where the source did not. Sinking goes to a
//! block that the old one dominates, in the same loop, so it never does. A load sinks only within
//! its epoch, and a float operation moves only between its barriers.

use super::epochs::Epochs;
use crate::{Block, Dag, Kind, Op, Sweep, Type, Value};

use std::cell::OnceCell;

/// How far up the dominator tree a common block of the users is sought.
const MAX_CLIMB: usize = 32;
const MAX_HOISTED_LEVELS: usize = 8;
/// A move must make the node at least this much rarer.
const GAIN: f32 = 0.9;
/// A hoisted value takes a register or a slot for the whole loop, so it must serve this share of the trips.
const MIN_TRIP_SHARE: f32 = 1.0 / 8.0;
const UNUSED: Block = Block(u32::MAX);

/// For each live node, its block.
pub fn homes(dag: &Dag, sweep: &Sweep) -> Vec<Block> {
    let mut homes: Vec<Block> = dag.nodes.iter().map(|node| node.block).collect();
    if dag.cfg.order().len() > 1 {
        let barriers = FloatBarriers { dag, epochs: OnceCell::new() };
        hoist(dag, sweep, &barriers, &mut homes);
        sink(dag, sweep, &barriers, &mut homes);
    }
    homes
}

/// Keeps float operations between their barriers. Most functions never need the analysis.
struct FloatBarriers<'a> {
    dag: &'a Dag,
    epochs: OnceCell<Epochs>,
}

impl FloatBarriers<'_> {
    /// `None` if the node is free to cross any barrier that the function has.
    fn confining(&self, value: Value) -> Option<&Epochs> {
        let is_confined =
            self.dag.function.has_float_barriers && self.dag.node(value).stays_between_barriers();
        is_confined.then(|| self.epochs.get_or_init(|| Epochs::of_environment(self.dag)))
    }
}

/// Whether the selector will fold the node into its users, so that moving it saves nothing.
fn is_free(dag: &Dag, value: Value) -> bool {
    match dag.view(value) {
        (Op::Add, &[_, offset]) => dag.ty(value) == Type::I64 && dag.bits_of(offset).is_some(),
        _ => dag.ty(value) == Type::I1,
    }
}

fn hoist(dag: &Dag, sweep: &Sweep, barriers: &FloatBarriers, homes: &mut [Block]) {
    let cfg = &dag.cfg;
    for &block in cfg.order().iter().filter(|&&block| cfg.loop_of(block).is_some()) {
        for mut value in dag.body(block) {
            if dag.kind(value) != Kind::Pure || sweep.uses(value) == 0 {
                continue;
            }
            if is_free(dag, value) {
                // A compare folds no sum, as an address would.
                let (Op::Compare(_), &[x, y]) = dag.view(value) else { continue };
                let is_bound = |&side: &Value| {
                    dag.op(side) == Op::Add
                        && dag.node(side).block == block
                        && is_free(dag, side)
                        && cfg.loop_of(homes[dag.operands(side)[0].index()]) != cfg.loop_of(block)
                };
                let Some(bound) = [x, y].into_iter().find(is_bound) else { continue };
                value = bound;
            }
            let loops =
                std::iter::successors(cfg.loop_of(block), |&index| cfg.loops()[index].parent);
            for l in loops.take(MAX_HOISTED_LEVELS).map(|index| &cfg.loops()[index]) {
                let varies = |&operand: &Value| {
                    !dag.is_constant(operand) && cfg.is_in_loop(homes[operand.index()], l)
                };
                let is_rare =
                    cfg.frequency(homes[value.index()]) < MIN_TRIP_SHARE * cfg.frequency(l.header);
                if is_rare || dag.operands(value).iter().any(varies) {
                    break;
                }
                let before = cfg.dominator(l.header);
                if cfg.frequency(before) < GAIN * cfg.frequency(homes[value.index()])
                    && !ends_with_effect(dag, before)
                    && barriers
                        .confining(value)
                        .is_none_or(|epochs| epochs.reaches_exit(value, before))
                {
                    homes[value.index()] = before;
                }
            }
        }
    }
}

pub fn ends_with_effect(dag: &Dag, block: Block) -> bool {
    dag.kind(dag.terminator(block)) == Kind::Effect
}

/// Whether the value is a load, or a view of one, that its only user could fold.
pub fn is_lone_load(dag: &Dag, sweep: &Sweep, value: Value) -> bool {
    dag.lone_load(sweep, value, |_| true).is_some()
}

/// Whether the node adds a constant to a parameter. Done last, that can be done in place.
fn is_step(dag: &Dag, value: Value) -> bool {
    dag.with_constant(Op::Add, value).is_some() && dag.op(dag.operands(value)[0]) == Op::Parameter
}

fn sink(dag: &Dag, sweep: &Sweep, barriers: &FloatBarriers, homes: &mut [Block]) {
    let cfg = &dag.cfg;
    let memory = Epochs::of_memory(dag);
    // For each node, the lowest block found that dominates all its users so far.
    let mut needed_in = vec![UNUSED; dag.node_count()];
    let note_use = |needed_in: &mut [Block], value: Value, user: Block| {
        let common = &mut needed_in[value.index()];
        if *common == UNUSED || *common == user {
            *common = user;
        } else if matches!(dag.kind(value), Kind::Pure | Kind::Guarded) {
            let mut above =
                std::iter::successors(Some(*common), |&block| Some(cfg.dominator(block)))
                    .take(MAX_CLIMB);
            *common = above.find(|&block| cfg.dominates(block, user)).unwrap_or(Block::ENTRY);
        }
    };
    for &block in cfg.order().iter().rev() {
        for edge in dag.edges(block) {
            for (&parameter, &argument) in
                dag.parameters(edge.target).iter().zip(dag.arguments(edge))
            {
                if sweep.uses(parameter) != 0 {
                    note_use(&mut needed_in, argument, block);
                }
            }
        }
        for value in dag.body(block).rev().filter(|&value| sweep.is_live(dag, value)) {
            let (node, home, to) =
                (dag.node(value), homes[value.index()], needed_in[value.index()]);
            if to != home
                && matches!(node.kind, Kind::Pure | Kind::Guarded)
                && cfg.dominates(home, to)
            {
                let reads = matches!(node.op, Op::Load)
                    || dag.operands(value).iter().any(|&operand| is_lone_load(dag, sweep, operand));
                let keeps_epoch = (!reads || memory.reaches_entry(value, to))
                    && barriers
                        .confining(value)
                        .is_none_or(|epochs| epochs.reaches_entry(value, to));
                let is_rarer = cfg.frequency(to) < GAIN * cfg.frequency(home);
                if keeps_epoch
                    && cfg.loop_of(to) == cfg.loop_of(home)
                    && (is_rarer || dag.ty(value) == Type::I1 || is_step(dag, value))
                {
                    homes[value.index()] = to;
                }
            }
            let home = homes[value.index()];
            for &operand in dag.operands_of(node) {
                note_use(&mut needed_in, operand, home);
            }
        }
    }
}
