//! Strict operations on vectors that do not fill their registers.

use super::lanewise::in_chunks;
use super::layout::{self, Layout};
use crate::{Builder, Expr, Op, Value, Values};

/// The same operation on whole registers, since junk in a padding lane would raise exceptions of
/// its own. The spare lanes repeat real ones, and so raise nothing that those do not.
///
/// Only the wider side of a conversion is filled: an instruction that widens reads no more lanes
/// than it writes.
pub fn without_padding(b: &mut Builder, e: Expr) -> Option<Value> {
    if !b.is_strict(e.op) || !e.ty.is_vector() || matches!(e.op, Op::Machine(_)) {
        return None;
    }
    let source = b.ty(e.operands[0]);
    let wider = if source.bits() > e.ty.bits() { source } else { e.ty };
    if Layout::of(wider) != Layout::Registers {
        return None;
    }
    let last = layout::pieces(b, wider).last()?;
    let lanes = last.register.lanes();
    if last.start > 0 {
        let step = b.vectors.most_lanes(wider);
        return (last.count < step).then(|| in_chunks(b, e, step));
    }
    if last.count == lanes {
        return None;
    }
    let operands: Values = e.operands.iter().map(|&x| b.repeat_lanes(x, lanes)).collect();
    let whole = b.build(Expr { ty: e.ty.by(lanes), operands: &operands, ..e });
    Some(b.subvector(whole, 0, e.ty.lanes()))
}
