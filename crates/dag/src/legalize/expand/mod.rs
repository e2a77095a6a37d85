//! Operations in terms of simpler ones, lane by lane, on any type.

use crate::*;

/// The node in terms of simpler operations, or `None` if it has no such form.
pub fn node(_b: &mut Builder, _e: Expr) -> Option<Value> {
    None
}
