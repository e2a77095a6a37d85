//! Loads and stores of illegal scalars, as pieces that touch no byte beside the value.

use super::{clean_parts, from_fn, layout, parts};
use crate::{Builder, Expr, Op, Sign, Type, Value};

/// The pieces of part number `part`: each one's type, and its byte offset in the part.
fn pieces(ty: Type, part: usize) -> impl Iterator<Item = (Type, u32)> {
    let bytes = (ty.bytes() - 8 * part as u32).min(8);
    let sizes = [8, 4, 2, 1].into_iter().filter(move |size| bytes & size != 0);
    sizes.map(move |size| (Type::int(8 * size), bytes & !(2 * size - 1)))
}

pub(super) fn load(b: &mut Builder, e: Expr) -> Value {
    let part = layout(e.ty).0;
    from_fn(b, e.ty, |b, i| {
        let zero = b.constant(part, 0);
        pieces(e.ty, i).fold(zero, |lower, (ty, offset)| {
            let address = b.offset(e.operands[0], 8 * i as i64 + i64::from(offset));
            let piece = b.make(e.op, ty, &[address]);
            let piece = b.convert(Sign::Unsigned, piece, part);
            let piece = b.binary_with(Op::Shl, piece, (8 * offset).into());
            b.binary(Op::Or, lower, piece)
        })
    })
}

pub(super) fn store(b: &mut Builder, e: Expr) -> Value {
    let &[base, value] = e.operands else { unreachable!("a store has two operands") };
    let ty = b.ty(value);
    // The spare bits of the last byte are zero in memory.
    let parts = if ty.bits().is_multiple_of(8) {
        parts(b, value)
    } else {
        clean_parts(b, Sign::Unsigned, value)
    };
    for (i, &part) in parts.iter().enumerate() {
        for (ty, offset) in pieces(ty, i) {
            let address = b.offset(base, 8 * i as i64 + i64::from(offset));
            let piece = b.binary_with(Op::Shr(Sign::Unsigned), part, (8 * offset).into());
            let piece = b.convert(Sign::Unsigned, piece, ty);
            b.build(Expr { operands: &[address, piece], ..e });
        }
    }
    base
}
