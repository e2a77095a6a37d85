//! The `shuffles` pass: replaces every shuffle by the instructions that the planner finds.
//!
//! [`gather`] turns the connected shuffles of a block into one request. [`build`] turns the steps
//! of its plan into nodes, each where it is first needed. No rule may run afterwards: a plan relies
//! on an xmm instruction clearing the upper half of its register, which `Resize` does not promise.

mod build;
mod comment;
mod gather;
mod movement;

pub use comment::comment;

use crate::pipeline::Unit;
use build::Planned;
use faro_dag::{Builder, Dag, Expr, Graph, Op, Rewrite, Sweep, Value, rebuild};
use faro_isa::Cpu;
use faro_shuffle::{Planner, Tuning, explain};
use gather::{Group, Role, Roles};
use std::fmt::Write;

pub fn run(unit: &mut Unit) {
    let dag = &*unit.dag;
    if !dag.values().any(|value| matches!(dag.op(value), Op::Shuffle(_))) {
        return;
    }
    let sweep = Sweep::new(dag);
    let (groups, roles) = gather::gather(dag, &sweep);
    let cpu = Cpu::nearest(unit.subtarget.tuning());
    let mut plans = Vec::with_capacity(groups.len());
    for group in groups {
        let location = unit.dag.node(group.outputs[0]).location;
        match plan(unit.planner, unit.dag, cpu, group, unit.explanations.as_mut()) {
            Ok(planned) => plans.push(planned),
            Err(message) => return unit.refuse(location, message),
        }
    }
    let new = vec![None; unit.dag.node_count()];
    rebuild(unit.dag, unit.subtarget, &sweep, &mut Replacer { sweep: &sweep, plans, roles, new });
}

fn plan(
    planner: &mut Planner,
    dag: &Dag,
    cpu: Cpu,
    group: Group,
    explanations: Option<&mut String>,
) -> Result<Planned, String> {
    let first = dag.node(group.outputs[0]);
    let tuning = Tuning {
        cpu,
        is_float: first.ty.is_float(),
        in_loop: dag.cfg.loop_of(first.block).is_some(),
        is_quick: !dag.optimizes(),
    };
    let solution =
        planner.plan(&group.request, tuning).map_err(|error| format!("internal error: {error}"))?;
    if let Some(text) = explanations {
        let plan = explain(&group.request, &solution, first.ty.element().bytes() as usize);
        write!(text, "{} for {cpu:?}\n{plan}", first.ty).expect("a string takes any text");
    }
    Ok(Planned::new(group.origins, solution, first.ty.element()))
}

struct Replacer<'a> {
    sweep: &'a Sweep,
    plans: Vec<Planned>,
    roles: Roles,
    /// What each old value has become.
    new: Vec<Option<Value>>,
}

impl Rewrite for Replacer<'_> {
    const IS_LEGAL: bool = true;

    fn node(&mut self, b: &mut Builder, old: &Graph, value: Value, e: Expr) -> Value {
        let new = match self.roles.get(&value) {
            None if e.op == Op::Store && self.sweep.uses(old.operands(value)[1]) == 1 => {
                build::store_in_halves(b, e).unwrap_or_else(|| b.build(e))
            }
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

    fn parameter(&mut self, b: &mut Builder, old: &Graph, parameter: Value) -> Value {
        *self.new[parameter.index()].insert(b.parameter(old.ty(parameter)))
    }
}
