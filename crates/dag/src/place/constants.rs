//! Chooses the constants that are made once and held in a register: for a whole loop, or for several
//! users in a block. The allocator cannot remake a value, so they get only registers that are spare.

use super::motion::ends_with_effect;
use super::pressure::{ByFile, Pressure, file_of};
use super::schedule::Schedule;
use crate::{Block, Builder, Context, Dag, Expr, Graph, HashMap, Kind, Loop, Op, Value};
use std::ops::Range;

/// The work for a loop is repeated for each loop around it, up to this many.
const MAX_HEIGHT: u32 = 2;
/// Calls that run this much less often than a loop's header do not stop it from holding constants.
const RARE_CALLS: f32 = 1.0 / 16.0;

/// What a constant costs as one operand of one node.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ConstantUse {
    /// It is part of the instruction, or would have to be copied anyway.
    Free,
    /// A memory operand.
    Folded,
    /// An instruction of its own.
    Made,
}

/// A constant that is held across some blocks.
struct Hold {
    constant: Value,
    /// Its node in the new graph, once that is made.
    held: Option<Value>,
}

pub struct HeldConstants {
    holds: Vec<Hold>,
    /// For each user and operand number, an index into `holds`.
    replaced: HashMap<(Value, usize), usize>,
    /// For a terminator, the holds that are made just before it.
    hoisted: HashMap<Value, Vec<usize>>,
    /// For each node, whether it is in either map.
    is_touched: Vec<bool>,
}

/// The uses of one constant in some blocks.
struct Candidate {
    constant: Value,
    uses: Vec<(Value, usize)>,
    gain: f32,
}

struct Planner<'a> {
    dag: &'a Dag,
    target: Context<'a>,
    schedule: &'a Schedule,
    homes: &'a [Block],
    pressure: Pressure,
    plan: HeldConstants,
    /// For each loop, its own holds.
    loop_holds: Vec<Range<usize>>,
}

impl HeldConstants {
    pub fn new(dag: &Dag, target: Context, schedule: &Schedule, homes: &[Block]) -> HeldConstants {
        let plan = HeldConstants {
            holds: Vec::new(),
            replaced: HashMap::default(),
            hoisted: HashMap::default(),
            is_touched: vec![false; dag.node_count()],
        };
        let loop_holds = vec![0..0; dag.cfg.loops().len()];
        let mut planner = Planner {
            dag,
            target,
            schedule,
            homes,
            pressure: Pressure::new(dag),
            plan,
            loop_holds,
        };
        (0..dag.cfg.loops().len()).rev().for_each(|index| planner.hoist_from_loop(index));
        dag.cfg.order().iter().for_each(|&block| planner.share_in_block(block));
        let mut plan = planner.plan;
        for user in plan.replaced.keys().map(|(user, _)| user).chain(plan.hoisted.keys()) {
            plan.is_touched[user.index()] = true;
        }
        plan
    }

    /// Whether [`HeldConstants::apply`] has work at the old node.
    #[inline]
    pub fn touches(&self, user: Value) -> bool {
        self.is_touched[user.index()]
    }

    /// Replaces the operands that are held, and makes the holds that start at this node.
    pub fn apply(&mut self, b: &mut Builder, old: &Graph, user: Value, operands: &mut [Value]) {
        for (position, operand) in operands.iter_mut().enumerate() {
            if b.is_constant(*operand)
                && let Some(&hold) = self.replaced.get(&(user, position))
            {
                *operand = self.holds[hold].make(b, old);
            }
        }
        if old.kind(user) == Kind::Terminator {
            for &hold in self.hoisted.get(&user).into_iter().flatten() {
                self.holds[hold].make(b, old);
            }
        }
    }
}

impl Hold {
    fn make(&mut self, b: &mut Builder, old: &Graph) -> Value {
        *self.held.get_or_insert_with(|| {
            let constant = b.append(old.expr(self.constant));
            b.append(Expr::new(Op::Opaque, old.ty(self.constant), &[constant]))
        })
    }
}

pub fn is_call(op: Op) -> bool {
    matches!(op, Op::Call(_) | Op::ThreadLocal(_))
}

pub fn calls_often(dag: &Dag, schedule: &Schedule, l: &Loop) -> bool {
    let calls = |&&block: &&Block| schedule.of(block).iter().any(|&value| is_call(dag.op(value)));
    let calling = dag.cfg.order()[l.positions.clone()].iter().filter(calls);
    calling.map(|&block| dag.cfg.frequency(block)).sum::<f32>()
        > RARE_CALLS * dag.cfg.frequency(l.header)
}

impl Planner<'_> {
    fn hoist_from_loop(&mut self, index: usize) {
        let (dag, cfg) = (self.dag, &self.dag.cfg);
        let l = &cfg.loops()[index];
        let (before, blocks) = (cfg.dominator(l.header), &cfg.order()[l.positions.clone()]);
        if l.height > MAX_HEIGHT
            || ends_with_effect(dag, before)
            || calls_often(dag, self.schedule, l)
        {
            return;
        }
        let mut candidates =
            self.candidates(blocks.iter().flat_map(|&block| self.schedule.of(block)));
        candidates.retain(|candidate| candidate.gain > 2.0 * cfg.frequency(before));
        let first = self.plan.holds.len();
        self.hold_best(candidates, l.positions.clone(), l.parent, true);
        self.loop_holds[index] = first..self.plan.holds.len();
        if first < self.plan.holds.len() {
            self.plan
                .hoisted
                .entry(dag.terminator(before))
                .or_default()
                .extend(first..self.plan.holds.len());
        }
    }

    fn share_in_block(&mut self, block: Block) {
        let (dag, position) = (self.dag, self.dag.cfg.position(block));
        let nodes = self.schedule.of(block);
        let is_costly = |&user: &Value| {
            let is_constant = |&(_, &operand): &(usize, &Value)| dag.is_constant(operand);
            let mut constants = dag.operands(user).iter().enumerate().filter(is_constant);
            constants.any(|(position, _)| {
                self.target.constant_use(dag, user, position) != ConstantUse::Free
            })
        };
        if nodes.len() < 3 || nodes.iter().filter(|user| is_costly(user)).nth(1).is_none() {
            return;
        }
        // A call would spill what is held. One estimate serves a block that has few of them.
        for run in nodes.split(|&value| is_call(dag.op(value))).filter(|run| run.len() > 2).take(8)
        {
            let mut candidates = self.candidates(run.iter());
            candidates.retain(|candidate| candidate.uses.len() > 1);
            self.hold_best(candidates, position..position + 1, dag.cfg.loop_of(block), false);
        }
    }

    fn candidates<'v>(&self, users: impl Iterator<Item = &'v Value>) -> Vec<Candidate> {
        let dag = self.dag;
        let (mut found, mut index_of): (Vec<Candidate>, HashMap<Value, usize>) = Default::default();
        for &user in users {
            for (position, &constant) in dag.operands(user).iter().enumerate() {
                if !dag.is_constant(constant) {
                    continue;
                }
                let cost = match self.target.constant_use(dag, user, position) {
                    ConstantUse::Free => continue,
                    _ if self.plan.replaced.contains_key(&(user, position)) => continue,
                    ConstantUse::Folded => 0.75,
                    ConstantUse::Made => 1.0,
                };
                let index = *index_of.entry(constant).or_insert_with(|| {
                    found.push(Candidate { constant, uses: Vec::new(), gain: 0.0 });
                    found.len() - 1
                });
                found[index].uses.push((user, position));
                found[index].gain += cost * dag.cfg.frequency(self.homes[user.index()]);
            }
        }
        found
    }

    fn hold_best(
        &mut self,
        mut candidates: Vec<Candidate>,
        positions: Range<usize>,
        outer: Option<usize>,
        repeats: bool,
    ) {
        if candidates.is_empty() {
            return;
        }
        let (dag, loops) = (self.dag, self.dag.cfg.loops());
        let needed = self.pressure.estimate(
            dag,
            self.schedule,
            self.homes,
            positions.clone(),
            repeats || outer.is_some(),
        );
        let mut spare: ByFile = [0, 1].map(|file| self.target.registers()[file] - needed[file]);
        for index in
            std::iter::successors(outer, |&index| loops[index].parent).take(1 + MAX_HEIGHT as usize)
        {
            self.plan.holds[self.loop_holds[index].clone()]
                .iter()
                .for_each(|hold| spare[file_of(dag.ty(hold.constant))] -= 1);
        }
        candidates.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        for Candidate { constant, uses, .. } in candidates {
            let spare = &mut spare[file_of(dag.ty(constant))];
            if *spare > 0 {
                *spare -= 1;
                self.plan.replaced.extend(uses.into_iter().map(|at| (at, self.plan.holds.len())));
                self.plan.holds.push(Hold { constant, held: None });
            }
        }
    }
}
