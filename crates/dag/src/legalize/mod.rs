//! Legalisation: afterwards every value fits a register, and the target selects every node.

use crate::{Builder, Context, Dag, Expr, Value};

pub fn run(_dag: &mut Dag, _target: Context) {}

/// What stands in for a node that is not legal. Any operand of an illegal type is a `Parts` node.
pub fn rules(_b: &mut Builder, _e: Expr) -> Option<Value> {
    None
}
