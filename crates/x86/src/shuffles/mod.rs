//! The `shuffles` pass: replaces every shuffle by the instructions that the planner finds.
//!
//! [`gather`] turns the connected shuffles of a block into one request. [`build`] turns the steps
//! of its plan into nodes, each where it is first needed. No rule may run afterwards: a plan relies
//! on an instruction clearing the rest of its register, which `Resize` does not promise.

mod build;
mod gather;
mod movement;

use crate::{Subtarget, avx512};
use build::Planned;
use faro_dag::{Builder, Cfg, Dag, Expr, Graph, Op, Rewrite, Sweep, Value, rebuild};
use faro_isa::{Cpu, Feature};
use faro_shuffle::{Avx512, Effort, LoopContext, Planner, Tuning, explain};
use gather::{Role, Roles};
use std::fmt::Write;

/// `explanations` gets a text on how each shuffle was planned.
pub fn run(
    dag: &mut Dag,
    subtarget: &Subtarget,
    planner: &mut Planner,
    mut explanations: Option<&mut String>,
) {
    if !dag.has_vectors() || !dag.values().any(|value| matches!(dag.op(value), Op::Shuffle(_))) {
        return;
    }
    let sweep = Sweep::new(dag);
    let (groups, roles, factors) = gather::gather(dag, &sweep);
    let cpu = Cpu::nearest(subtarget.tuning());
    let carried = carried(dag);
    let mut plans = Vec::with_capacity(groups.len());
    for group in groups {
        let first = *dag.node(group.outputs[0]);
        let context = match dag.cfg.loop_of(first.block) {
            None => LoopContext::Straight,
            Some(_) if group.outputs.iter().any(|output| carried[output.index()]) => {
                LoopContext::Recurrent
            }
            Some(_) => LoopContext::Overlapped,
        };
        let effort = if dag.optimizes() { Effort::Thorough } else { Effort::Quick };
        let lane_bytes = first.ty.element().bytes() as u8;
        let has_vbmi = subtarget.has(Feature::AVX512VBMI);
        let avx512 = avx512::is_enabled(dag).then_some(Avx512 { has_vbmi, lane_bytes });
        let tuning = Tuning { cpu, is_float: first.ty.is_float(), context, effort, avx512 };
        let solution = planner.plan(&group.request, tuning);
        let solution = solution.unwrap_or_else(|mismatch| panic!("{mismatch}"));
        if let Some(text) = &mut explanations {
            let plan = explain(&group.request, &solution, lane_bytes.into());
            let place = if context == LoopContext::Straight { "" } else { ", in a loop" };
            write!(text, "{}, tuned for {cpu:?}{place}\n{plan}", first.ty)
                .expect("a string takes any text");
        }
        plans.push(Planned::new(group.origins, solution, first.ty.element()));
    }
    let new = vec![None; dag.node_count()];
    rebuild(dag, subtarget, &sweep, &mut Replacer { sweep: &sweep, plans, roles, factors, new });
}

/// For each value, whether it is computed from a parameter of a block in a loop, and not by way of
/// an address.
fn carried(dag: &Dag) -> Vec<bool> {
    let mut carried = vec![false; dag.node_count()];
    for value in dag.values() {
        carried[value.index()] = match dag.view(value) {
            (Op::Parameter, _) => dag.cfg.loop_of(dag.node(value).block).is_some(),
            (Op::Load | Op::MaskedLoad(_), _) => false,
            (_, operands) => operands.iter().any(|operand| carried[operand.index()]),
        };
    }
    carried
}

struct Replacer<'a> {
    sweep: &'a Sweep,
    plans: Vec<Planned>,
    roles: Roles,
    /// The values whose odd dwords nothing reads.
    factors: Vec<Value>,
    /// What each old value has become.
    new: Vec<Option<Value>>,
}

impl Rewrite for Replacer<'_> {
    const IS_LEGAL: bool = true;

    fn node(&mut self, b: &mut Builder, old: &Graph, value: Value, e: Expr) -> Value {
        let new = match self.roles.get(&value) {
            None if matches!(e.op, Op::Store) && self.sweep.uses(old.operands(value)[1]) == 1 => {
                build::store_in_halves(b, e).unwrap_or_else(|| b.build(e))
            }
            None if !b.involves_vectors(e) => b.rebuild(e),
            None => b.build(e),
            Some(Role::Inner) => b.make(Op::Undef, e.ty, &[]),
            Some(&Role::Memory { group, source }) => {
                self.plans[group].load(b, source, e.operands[0]);
                b.make(Op::Undef, e.ty, &[])
            }
            Some(&Role::Output { group, output }) => {
                self.plans[group].output(b, &self.new, output, e.ty)
            }
        };
        self.new[value.index()] = Some(new);
        new
    }

    fn approximated(&self, _: &Graph, _: &Cfg) -> Vec<Value> {
        self.factors.clone()
    }

    fn parameter(&mut self, b: &mut Builder, old: &Graph, parameter: Value) -> Value {
        *self.new[parameter.index()].insert(b.parameter(old.ty(parameter)))
    }
}
