//! Branches on compound conditions.

use super::select::{Junction, has_compare, junction};
use crate::{Builder, Exit, Expr, Flags, Op, Value};

/// A branch on `p && q` or `p || q` becomes two, each fused with its compare. `p` is tested
/// first, since `q` may be poison where `p` decides, and a branch on poison is undefined.
pub fn simplify(b: &mut Builder, e: Expr) -> Option<Value> {
    let (Op::Branch, &[condition]) = e.view() else { return None };
    let (kind, first, second) = junction(b, condition)?;
    let is_and = kind == Junction::And;
    if e.flags.contains(Flags::UNPREDICTABLE) || !has_compare(b, condition, 0) {
        return None;
    }
    let [yes, no] = b.take_branch_edges();
    let [yes, no] = [&yes, &no].map(|(edge, arguments)| Exit {
        target: edge.target,
        weight: edge.weight,
        arguments,
    });
    // Each test is taken to settle half of the cases that one test can settle.
    let (settled, open) = if is_and { (no, yes) } else { (yes, no) };
    let settled = Exit { weight: settled.weight.div_ceil(2), ..settled };
    let onward =
        Exit { weight: open.weight.saturating_add(settled.weight), ..b.new_block().into() };
    let test = |b: &mut Builder, condition, open| {
        if is_and { b.branch(condition, open, settled) } else { b.branch(condition, settled, open) }
    };
    test(b, first, onward);
    b.begin(onward.target);
    test(b, second, open);
    Some(b.terminator(b.block()))
}
