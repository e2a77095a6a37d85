//! Nodes that compute nothing, and only give another type to the low bytes of their operand.

use crate::{Graph, Op, Sweep, Type, Value};

/// Bounds the walk along a chain of views.
const MAX_VIEWS: usize = 5;

impl Graph {
    /// The operand whose low bytes the node has as its own. Any bytes beyond those are undefined.
    ///
    /// A load of the one can therefore serve the other, and so can a register, if both types live in
    /// the same kind. An `i1` is no view, since its register must be 0 or 1.
    #[inline]
    pub fn viewed(&self, value: Value) -> Option<Value> {
        let (op, &[operand]) = self.view(value) else { return None };
        let is_view = match op {
            Op::Bitcast | Op::Resize | Op::FromScalar | Op::Extract(0) => true,
            Op::Trunc => self.ty(value).is_word() && self.ty(value) != Type::I1,
            _ => false,
        };
        is_view.then_some(operand)
    }

    /// The plain load behind the value, through any views, if each on the way has one use and
    /// `admits` it. The value's user may then read the memory itself.
    #[inline]
    pub fn lone_load(
        &self,
        sweep: &Sweep,
        mut value: Value,
        admits: impl Fn(Value) -> bool,
    ) -> Option<Value> {
        for _ in 0..MAX_VIEWS {
            if sweep.uses(value) != 1 || !admits(value) {
                return None;
            }
            if matches!(self.op(value), Op::Load) {
                return Some(value);
            }
            value = self.viewed(value)?;
        }
        None
    }
}
