//! A minimum or maximum that the target does by a compare borrows one that the function has anyway.
//!
//! `smax(a, b)` is `a > b ? a : b` and also `a < b ? b : a`. Whichever of the two compares picks
//! the index beside it, the value and the index then share it.

use crate::{Builder, Dag, Expr, Graph, HashMap, IntCond, Op, Sweep, Value};

/// The ordering compares of vectors in the old graph, by their operands.
pub struct Orderings(HashMap<(Value, Value), IntCond>);

impl Orderings {
    pub fn new(dag: &Dag, sweep: &Sweep) -> Orderings {
        let ordering = |value| match dag.view(value) {
            (Op::Compare(cond), &[x, y]) if dag.ty(x).is_vector() && sweep.uses(value) != 0 => {
                cond.sign().map(|_| ((x, y), cond))
            }
            _ => None,
        };
        Orderings(dag.values().filter_map(ordering).collect())
    }

    /// A select for the old node `value`, which is being rebuilt as `e`.
    #[inline]
    pub fn extreme(&self, b: &mut Builder, old: &Graph, value: Value, e: Expr) -> Option<Value> {
        let (Op::Min(sign) | Op::Max(sign), &[x, y]) = e.view() else { return None };
        let cond = *self.0.get(&(old.operands(value)[0], old.operands(value)[1]))?;
        if cond.sign() != Some(sign) || !b.is_legal_type(e.ty) || b.target.selects(b, e) {
            return None;
        }
        let holds = b.compare(cond, x, y);
        let picks_first = cond.holds(std::cmp::Ordering::Greater) == (e.op == Op::Max(sign));
        Some(if picks_first { b.select(holds, x, y) } else { b.select(holds, y, x) })
    }
}
