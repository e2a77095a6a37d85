//! Vectors of which only the sum of the lanes is ever seen: the terms of a vectorised reduction.
//!
//! The target may regroup such a term as it likes. And a loop that was unrolled into several
//! accumulators may add all its terms to one, so that four terms which each read 8 bytes become one
//! that reads 32.

use crate::{
    Block, Builder, Dag, Expr, Flags, Graph, HashMap, Op, Reduction, Sweep, Value, Values,
};

/// Terms are compared to this depth.
const MAX_DEPTH: u32 = 4;
const MOST_ACCUMULATORS: usize = 8;

#[derive(Default)]
pub struct Sums {
    is_only_summed: Vec<bool>,
    /// For each term of an unrolled loop, its index in `groups`.
    group_of: HashMap<Value, usize>,
    groups: Vec<Group>,
}

struct Group {
    size: usize,
    /// The terms that have been rebuilt so far.
    terms: Values,
}

impl Sums {
    pub fn new(dag: &Dag, sweep: &Sweep) -> Sums {
        if !dag.has_vectors()
            || !dag.values().any(|value| matches!(dag.op(value), Op::Reduce(Reduction::Add)))
        {
            return Sums::default();
        }
        let mut last_user = vec![None; dag.node_count()];
        let mut seen_apart = Vec::new();
        for value in dag.values().filter(|&value| sweep.is_live(dag, value)) {
            for &operand in dag.operands(value).iter().filter(|&&x| dag.ty(x).is_vector()) {
                last_user[operand.index()] = Some(value);
                if !matches!(dag.op(value), Op::Add | Op::Reduce(Reduction::Add)) {
                    seen_apart.push(operand);
                }
            }
        }
        let mut sums = Sums { is_only_summed: vec![true; dag.node_count()], ..Sums::default() };
        while let Some(value) = seen_apart.pop() {
            if std::mem::take(&mut sums.is_only_summed[value.index()]) {
                match dag.view(value) {
                    (Op::Add, terms) => seen_apart.extend(terms),
                    (Op::Parameter, _) => seen_apart.extend(dag.incoming(value).map(|(_, x)| x)),
                    _ => {}
                }
            }
        }
        for &block in dag.cfg.order() {
            sums.find_groups(dag, sweep, &last_user, block);
        }
        sums
    }

    /// Groups the terms of a one-block loop whose accumulators are added together after it.
    fn find_groups(&mut self, dag: &Dag, sweep: &Sweep, last_user: &[Option<Value>], block: Block) {
        let Some(back) = dag.edges(block).iter().find(|edge| edge.target == block) else { return };
        let adder = |value: Value| last_user[value.index()].filter(|&user| dag.op(user) == Op::Add);
        let term_and_total = |(&accumulator, &next): (&Value, &Value)| {
            let (Op::Add, &[x, y]) = dag.view(next) else { return None };
            let term = if x == accumulator { y } else { (y == accumulator).then_some(x)? };
            let is_private = self.is_only_summed[next.index()]
                && [accumulator, term, next].map(|value| sweep.uses(value)) == [1, 1, 2]
                && matches!(dag.op(term), Op::Mul | Op::Abs | Op::Extend(_))
                && dag.node(term).block == block;
            let onward = |&sum: &Value| if sweep.uses(sum) == 1 { adder(sum) } else { None };
            let total =
                std::iter::successors(adder(next), onward).take(MOST_ACCUMULATORS).last()?;
            is_private.then_some((total, term))
        };
        let pairs = dag.parameters(block).iter().zip(dag.arguments(back));
        let mut terms: Vec<_> = pairs.filter_map(term_and_total).collect();
        terms.sort_unstable();
        for group in terms.chunk_by(|x, y| x.0 == y.0).filter(|group| group.len() > 1) {
            self.group_of.extend(group.iter().map(|&(_, term)| (term, self.groups.len())));
            self.groups.push(Group { size: group.len(), terms: Values::new() });
        }
    }

    pub fn is_only_summed(&self, graph: &Graph, value: Value) -> bool {
        graph.ty(value).is_vector() && self.is_only_summed.get(value.index()) == Some(&true)
    }

    /// A value with the same sum, for the old node `value` that is being rebuilt as `e`.
    #[inline]
    pub fn simplify(&mut self, b: &mut Builder, value: Value, e: &mut Expr) -> Option<Value> {
        if !e.ty.is_vector() || self.is_only_summed.get(value.index()) != Some(&true) {
            return None;
        }
        // Regrouped terms may overflow a lane.
        if e.op == Op::Add {
            e.flags -= Flags::POISON;
        }
        let Some(&index) = self.group_of.get(&value) else { return { b.target }.same_sum(b, *e) };
        let group = &mut self.groups[index];
        group.terms.push(b.build(*e));
        Some(if group.terms.len() < group.size {
            b.constant(e.ty, 0)
        } else {
            total(b, &group.terms)
        })
    }
}

fn total(b: &mut Builder, terms: &[Value]) -> Value {
    let ty = b.ty(terms[0]);
    let whole = end_to_end(b, terms, 0).and_then(|whole| regrouped(b, whole));
    let piece = |(i, &term)| match whole {
        Some(whole) => b.subvector(whole, i * ty.lanes(), ty.lanes()),
        None => regrouped(b, term).unwrap_or(term),
    };
    let pieces: Values = terms.iter().enumerate().map(piece).collect();
    pieces[1..].iter().fold(pieces[0], |sum, &piece| b.binary(Op::Add, sum, piece))
}

fn regrouped(b: &mut Builder, term: Value) -> Option<Value> {
    let operands = Values::from(b.operands(term));
    let e = Expr::new(b.op(term), b.ty(term), &operands);
    { b.target }.same_sum(b, e)
}

/// The concatenation of vectors that are the same function of loads which follow one another.
fn end_to_end(b: &mut Builder, vectors: &[Value], depth: u32) -> Option<Value> {
    let (first, op, ty) = (vectors[0], b.op(vectors[0]), b.ty(vectors[0]));
    let lanes = ty.lanes() * vectors.len();
    if lanes > 256 || depth > MAX_DEPTH || vectors.iter().any(|&x| (b.op(x), b.ty(x)) != (op, ty)) {
        return None;
    }
    let operands: Values = match op {
        Op::Load => {
            let address = |x| b.base_and_offset(b.operands(x)[0]);
            let (base, start) = address(first);
            let is_next = |(&x, i): (&Value, i64)| {
                b.is_in_epoch(x)
                    && address(x) == (base, start.wrapping_add(i * i64::from(ty.bytes())))
            };
            let is_run = ty.bits().is_multiple_of(8) && vectors.iter().zip(0..).all(is_next);
            is_run.then(|| b.operands(first).into())?
        }
        Op::Const(_)
        | Op::Add
        | Op::Sub
        | Op::Mul
        | Op::Abs
        | Op::Min(_)
        | Op::Max(_)
        | Op::Extend(_) => {
            let arity = b.operands(first).len();
            let operand = |position: usize| {
                let column: Values = vectors.iter().map(|&x| b.operands(x)[position]).collect();
                end_to_end(b, &column, depth + 1)
            };
            (0..arity).map(operand).collect::<Option<_>>()?
        }
        _ => return None,
    };
    Some(b.make(op, ty.by(lanes), &operands))
}
