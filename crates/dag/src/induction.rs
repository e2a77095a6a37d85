//! Loop strength reduction (LSR), on the induction variables of innermost loops.
//!
//! - A product `i * k` that no address mode can do becomes a variable of its own, stepped by addition.
//! - A variable that only counts the iterations goes, if another steps at the same pace. Otherwise it
//!   counts down to zero, which needs neither a compare nor a bound. A pointer of another stride
//!   would save no more, and could reach its end early by wrapping round.
//! - A latch that tests a variable before its step tests it afterwards, so that it needs no copy.

use crate::{
    Builder, Cfg, Context, Dag, Expr, Flags, Goal, Graph, HashMap, IntCond, Kind, Loop, Op,
    Rewrite, Sweep, Type, Value, rebuild,
};

/// Each new variable takes a register, so a loop gets none beyond this many parameters.
const MAX_PARAMETERS: usize = 7;
/// A product is computed at least this often for each iteration, or is not worth a step in all.
const MIN_SHARE: f32 = 0.5;

const UNMADE: Value = Value(u32::MAX);

/// A loop's parameter to which each iteration adds a constant.
#[derive(Clone, Copy)]
struct Variable {
    parameter: Value,
    start: Value,
    next: Value,
    step: i64,
}

/// A new variable, equal to an old one times `factor`.
#[derive(Clone, Copy)]
struct Product {
    of: Variable,
    factor: Factor,
    /// Its parameter in the new graph.
    made: Value,
}

#[derive(Clone, Copy, PartialEq)]
enum Factor {
    Constant(u64),
    Invariant(Value),
}

#[derive(Clone, Copy)]
enum Change {
    /// The node is this entry of `products`.
    Product(usize),
    /// The node equals this old parameter.
    Same(Value),
    /// The node compares its operand `position`, a value of `counter`, with a bound.
    Test { counter: Variable, position: usize, by: Variable },
    /// The node compares a counter that now counts down to zero.
    TestForZero(Variable),
    /// The node compares the counter before its step, as its operand `position`.
    TestAfterStep { counter: Variable, position: usize },
}

/// A counter that becomes the distance to the value that it has after its last step.
#[derive(Clone, Copy)]
struct Countdown {
    counter: Variable,
    /// The end is this plus `beyond`.
    bound: Factor,
    beyond: i64,
}

#[derive(Default)]
struct Plan {
    changes: HashMap<Value, Change>,
    products: Vec<Product>,
    /// For each old parameter, its entries of `products`.
    products_of: HashMap<Value, Vec<usize>>,
    /// For each old parameter that takes over another's work, its start in the new graph. It is now read
    /// where the source may have left it poison, so it starts frozen and its step loses its poison-generating flags.
    starts: HashMap<Value, Value>,
    /// By old parameter.
    countdowns: HashMap<Value, Countdown>,
    /// For each old node that has been rebuilt, the new one.
    new: Vec<Value>,
}

pub fn run(dag: &mut Dag, target: Context) {
    let mut plan = Plan::default();
    let mut sweep = None;
    for l in dag.cfg.loops().iter().filter(|l| l.height == 0) {
        let variables = variables(dag, l);
        let multiplies = |value| {
            matches!(dag.op(value), Op::Mul | Op::Shl)
                && variables.iter().any(|of| dag.operands(value).contains(&of.parameter))
        };
        if dag.function.goal == Goal::Speed && nodes(dag, l).any(multiplies) {
            plan.reduce_products(
                dag,
                target,
                sweep.get_or_insert_with(|| Sweep::new(dag)),
                l,
                &variables,
            );
        }
        if variables.len() > 1 || variables.first().is_some_and(|only| may_only_count(dag, l, only))
        {
            plan.drop_counter(dag, sweep.get_or_insert_with(|| Sweep::new(dag)), l, &variables);
        }
        plan.test_after_step(dag, l, &variables);
    }
    if !plan.changes.is_empty() {
        plan.new.resize(dag.node_count(), UNMADE);
        let sweep = sweep.unwrap_or_else(|| Sweep::new(dag));
        rebuild(dag, target, &sweep, &mut plan);
    }
}

/// Those of a loop with one way in and one way round.
fn variables(dag: &Dag, l: &Loop) -> Vec<Variable> {
    let variable = |&parameter: &Value| {
        let (_, start) =
            dag.incoming(parameter).find(|&(source, _)| !dag.cfg.is_in_loop(source, l))?;
        let (_, next) =
            dag.incoming(parameter).find(|&(source, _)| dag.cfg.is_in_loop(source, l))?;
        let (Op::Add, &[old, step]) = dag.view(next) else { return None };
        let is_legal = matches!(dag.ty(parameter), Type::I32 | Type::I64);
        (old == parameter && is_legal).then_some(Variable {
            parameter,
            start,
            next,
            step: dag.signed_of(step)?,
        })
    };
    let is_simple = dag.cfg.predecessors(l.header).len() == 2;
    dag.parameters(l.header)
        .iter()
        .take(if is_simple { 4 * MAX_PARAMETERS } else { 0 })
        .filter_map(variable)
        .collect()
}

fn is_invariant(dag: &Dag, l: &Loop, value: Value) -> bool {
    dag.op(value).kind() == Kind::Constant || !dag.cfg.is_in_loop(dag.node(value).block, l)
}

fn nodes<'a>(dag: &'a Dag, l: &Loop) -> impl Iterator<Item = Value> + use<'a> {
    dag.cfg.order()[l.positions.clone()].iter().flat_map(|&block| dag.body(block))
}

/// Whether nothing in the loop reads the variable but its step, one other node and products. This
/// spares most functions a sweep.
fn may_only_count(dag: &Dag, l: &Loop, variable: &Variable) -> bool {
    let reads = |&value: &Value| {
        let (op, operands) = dag.view(value);
        !matches!(op, Op::Mul | Op::Shl)
            && operands.iter().any(|&x| x == variable.parameter || x == variable.next)
    };
    nodes(dag, l).filter(reads).nth(2).is_none()
}

impl Plan {
    fn reduce_products(
        &mut self,
        dag: &Dag,
        target: Context,
        sweep: &Sweep,
        l: &Loop,
        variables: &[Variable],
    ) {
        let first = self.products.len();
        for value in nodes(dag, l).filter(|&value| sweep.uses(value) != 0) {
            let (op @ (Op::Mul | Op::Shl), &[x, y]) = dag.view(value) else { continue };
            let find =
                |value| variables.iter().copied().find(|variable| variable.parameter == value);
            let (of, factor) = match (op, find(x), find(y), dag.bits_of(y)) {
                (Op::Shl, Some(of), _, Some(count @ ..64)) => (of, Factor::Constant(1 << count)),
                (Op::Mul, Some(of), _, Some(factor)) => (of, Factor::Constant(factor)),
                (Op::Mul, None, Some(of), _)
                    if dag.op(x).kind() != Kind::Constant && is_invariant(dag, l, x) =>
                {
                    (of, Factor::Invariant(x))
                }
                _ => continue,
            };
            if let Factor::Constant(factor) = factor {
                let scaled = |of: Variable| {
                    Some((
                        dag.signed_of(of.start)?.wrapping_mul(factor as i64),
                        of.step.wrapping_mul(factor as i64),
                    ))
                };
                let is_equal = |other: &&Variable| {
                    dag.ty(other.parameter) == dag.ty(value)
                        && sweep.uses(other.parameter) != 0
                        && scaled(of).is_some_and(|(start, step)| {
                            dag.signed_of(other.start) == Some(start) && other.step == step
                        })
                };
                if let Some(other) = variables.iter().find(is_equal) {
                    self.changes.insert(value, Change::Same(other.parameter));
                    self.starts.insert(other.parameter, other.start);
                    continue;
                }
                // A cheap product and a cheap shift take no longer than the step would.
                let scale = factor & factor.wrapping_neg();
                if target.is_cheap_multiplier(scale) && target.is_cheap_multiplier(factor / scale) {
                    continue;
                }
            }
            let known = (first..self.products.len()).find(|&at| {
                (self.products[at].of.parameter, self.products[at].factor) == (of.parameter, factor)
            });
            let has_room =
                dag.parameters(l.header).len() + self.products.len() - first < MAX_PARAMETERS;
            let is_frequent =
                dag.cfg.frequency(dag.node(value).block) >= MIN_SHARE * dag.cfg.frequency(l.header);
            if known.is_none() && has_room && is_frequent {
                self.products_of.entry(of.parameter).or_default().push(self.products.len());
                self.changes.insert(value, Change::Product(self.products.len()));
                self.products.push(Product { of, factor, made: UNMADE });
            }
            self.changes.extend(known.map(|at| (value, Change::Product(at))));
        }
    }

    fn drop_counter(&mut self, dag: &Dag, sweep: &Sweep, l: &Loop, variables: &[Variable]) {
        let only_counts = |&counter: &Variable| self.only_counts(dag, sweep, l, counter);
        let counters: Vec<Variable> = variables.iter().copied().filter(only_counts).collect();
        for test in nodes(dag, l) {
            let (Op::Compare(IntCond::Eq | IntCond::Ne), operands) = dag.view(test) else {
                continue;
            };
            for (position, &counter) in
                (0..2).flat_map(|position| counters.iter().map(move |counter| (position, counter)))
            {
                let (tested, bound) = (operands[position], operands[1 - position]);
                if ![counter.parameter, counter.next].contains(&tested)
                    || sweep.uses(test) == 0
                    || !is_invariant(dag, l, bound)
                {
                    continue;
                }
                let keeps_pace = |by: &&Variable| {
                    by.parameter != counter.parameter
                        && dag.ty(by.parameter) == dag.ty(counter.parameter)
                        && by.step.unsigned_abs() == counter.step.unsigned_abs()
                        && sweep.uses(by.parameter) != 0
                };
                if let Some(&by) = variables.iter().find(keeps_pace) {
                    self.changes.insert(test, Change::Test { counter, position, by });
                    self.starts.insert(by.parameter, by.start);
                    return;
                }
                let bound = match dag.bits_of(bound) {
                    Some(0) if tested == counter.next => continue,
                    Some(bits) => Factor::Constant(bits),
                    None if dag.is_constant(bound) => continue,
                    None => Factor::Invariant(bound),
                };
                let beyond = if tested == counter.next { 0 } else { counter.step };
                self.changes.insert(test, Change::TestForZero(counter));
                self.countdowns.insert(counter.parameter, Countdown { counter, bound, beyond });
                return;
            }
        }
    }

    /// Whether the step, the edge and one test will be the variable's only users.
    fn only_counts(&self, dag: &Dag, sweep: &Sweep, l: &Loop, counter: Variable) -> bool {
        let uses = (sweep.uses(counter.parameter) + sweep.uses(counter.next)) as usize;
        let is_replaced = |value: &Value| {
            matches!(dag.op(*value), Op::Mul | Op::Shl)
                && dag.operands(*value).contains(&counter.parameter)
                && self.changes.contains_key(value)
        };
        let has_products = self.products_of.contains_key(&counter.parameter);
        // It may stand in for another variable's product.
        !self.starts.contains_key(&counter.parameter)
            && uses == 3 + if has_products { nodes(dag, l).filter(is_replaced).count() } else { 0 }
    }

    fn test_after_step(&mut self, dag: &Dag, l: &Loop, variables: &[Variable]) {
        let mut latches =
            dag.cfg.predecessors(l.header).iter().filter(|edge| dag.cfg.is_in_loop(edge.0, l));
        let Some((Op::Branch, &[test])) =
            latches.next().map(|&(latch, _)| dag.view(dag.terminator(latch)))
        else {
            return;
        };
        let (Op::Compare(IntCond::Eq | IntCond::Ne), operands) = dag.view(test) else { return };
        for &counter in variables {
            if let Some(position) =
                operands.iter().position(|&operand| operand == counter.parameter)
                && is_invariant(dag, l, operands[1 - position])
                && !self.changes.contains_key(&test)
            {
                self.changes.insert(test, Change::TestAfterStep { counter, position });
                // The last step may overflow, and must not make the test poison.
                self.starts.insert(counter.parameter, counter.start);
            }
        }
    }

    fn factor(&self, b: &mut Builder, ty: Type, factor: Factor) -> Value {
        match factor {
            Factor::Constant(bits) => b.constant(ty, bits),
            Factor::Invariant(old) => self.new[old.index()],
        }
    }

    /// A countdown's value after its step.
    fn counted_down(&self, b: &mut Builder, counter: Variable) -> Value {
        let left = self.new[counter.parameter.index()];
        b.binary_with(Op::Add, left, counter.step.wrapping_neg() as u64)
    }

    /// `counter == bound` exactly when `by` has come as far from its own start. The old node
    /// `tested` is the counter, before or after its step.
    fn test(
        &self,
        b: &mut Builder,
        e: Expr,
        counter: Variable,
        by: Variable,
        tested: Value,
        bound: Value,
    ) -> Value {
        let new = |old: Value| self.new[old.index()];
        let (from, to) = if by.step == counter.step {
            (new(counter.start), bound)
        } else {
            (bound, new(counter.start))
        };
        let distance = b.binary(Op::Sub, to, from);
        let end = b.binary(Op::Add, self.starts[&by.parameter], distance);
        let step = if tested == counter.next { by.step as u64 } else { 0 };
        let stepped = b.binary_with(Op::Add, new(by.parameter), step);
        b.build(Expr { operands: &[stepped, end], ..e })
    }
}

impl Rewrite for Plan {
    fn node(&mut self, b: &mut Builder, old: &Graph, value: Value, e: Expr) -> Value {
        let change = matches!(e.op, Op::Mul | Op::Shl | Op::Compare(_))
            .then(|| self.changes.get(&value).copied())
            .flatten();
        self.new[value.index()] = match change {
            Some(Change::Product(index)) => self.products[index].made,
            Some(Change::Same(parameter)) => self.new[parameter.index()],
            Some(Change::Test { counter, position, by }) => self.test(
                b,
                e,
                counter,
                by,
                old.operands(value)[position],
                e.operands[1 - position],
            ),
            Some(Change::TestForZero(counter)) => {
                let left = self.counted_down(b, counter);
                let zero = b.constant(b.ty(left), 0);
                b.build(Expr { operands: &[left, zero], ..e })
            }
            Some(Change::TestAfterStep { counter, position }) => {
                let stepped = [position, 1 - position]
                    .map(|at| b.binary_with(Op::Add, e.operands[at], counter.step as u64));
                b.build(Expr { operands: &stepped, ..e })
            }
            None if e.op == Op::Add && self.starts.contains_key(&old.operands(value)[0]) => {
                b.build(e.with_flags(Flags::empty()))
            }
            None => b.rebuild(e),
        };
        self.new[value.index()]
    }

    fn approximated(&self, _: &Graph, _: &Cfg) -> Vec<Value> {
        let counters = self.countdowns.values().map(|countdown| countdown.counter);
        counters.flat_map(|counter| [counter.parameter, counter.next]).collect()
    }

    fn parameter(&mut self, b: &mut Builder, old: &Graph, parameter: Value) -> Value {
        self.new[parameter.index()] = b.parameter(old.ty(parameter));
        for &index in self.products_of.get(&parameter).into_iter().flatten() {
            self.products[index].made = b.parameter(old.ty(parameter));
        }
        self.new[parameter.index()]
    }

    fn argument(
        &mut self,
        b: &mut Builder,
        parameter: Value,
        mut argument: Value,
        out: &mut Vec<Value>,
    ) {
        // The way in is rebuilt before the parameter, and the way round after it.
        let enters = self.new[parameter.index()] == UNMADE;
        if enters && let Some(start) = self.starts.get_mut(&parameter) {
            argument = b.unary(Op::Freeze, argument);
            *start = argument;
        }
        out.push(match self.countdowns.get(&parameter) {
            None => argument,
            Some(&Countdown { bound, beyond, .. }) if enters => {
                let bound = self.factor(b, b.ty(argument), bound);
                let end = b.binary_with(Op::Add, bound, beyond as u64);
                b.binary(Op::Sub, end, argument)
            }
            Some(countdown) => self.counted_down(b, countdown.counter),
        });
        for &index in self.products_of.get(&parameter).into_iter().flatten() {
            let Product { of, factor, made } = self.products[index];
            let factor = self.factor(b, b.ty(argument), factor);
            out.push(if !enters {
                let step = b.binary_with(Op::Mul, factor, of.step as u64);
                b.binary(Op::Add, made, step)
            } else {
                b.binary(Op::Mul, argument, factor)
            });
        }
    }
}
