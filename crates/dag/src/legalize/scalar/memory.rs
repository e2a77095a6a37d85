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
        if e.op == Op::Store && b.is_unspecified(part) {
            continue;
        }
        for (ty, offset) in pieces(ty, i) {
            let address = b.offset(base, 8 * i as i64 + i64::from(offset));
            let is_whole = ty == b.ty(part);
            let found = if is_whole { None } else { piece_at_hand(b, part, 8 * offset, ty, 0) };
            let piece = found.unwrap_or_else(|| {
                let shifted = b.binary_with(Op::Shr(Sign::Unsigned), part, (8 * offset).into());
                b.convert(Sign::Unsigned, shifted, ty)
            });
            b.build(Expr { operands: &[address, piece], ..e });
        }
    }
    base
}

/// The bits of a word from `start` on, if it is logic on pieces that need not be put together first,
/// as those of a load are.
fn piece_at_hand(b: &mut Builder, word: Value, start: u32, ty: Type, depth: u32) -> Option<Value> {
    const MAX_DEPTH: u32 = 5;
    match b.view(word) {
        _ if depth > MAX_DEPTH => None,
        (Op::Const(bits), _) => Some(b.constant(ty, bits >> start)),
        (Op::Extend(Sign::Unsigned), &[narrow]) if start >= b.ty(narrow).bits() => {
            Some(b.constant(ty, 0))
        }
        (Op::Extend(Sign::Unsigned), &[narrow]) if start == 0 => {
            Some(b.convert(Sign::Unsigned, narrow, ty))
        }
        (Op::Shl, &[x, count]) => match u32::try_from(b.bits_of(count)?).ok()? {
            count if count >= start + ty.bits() => Some(b.constant(ty, 0)),
            count => piece_at_hand(b, x, start.checked_sub(count)?, ty, depth + 1),
        },
        (op @ (Op::And | Op::Or | Op::Xor), &[x, y]) => {
            let x = piece_at_hand(b, x, start, ty, depth + 1)?;
            let y = piece_at_hand(b, y, start, ty, depth + 1)?;
            Some(b.binary(op, x, y))
        }
        _ => None,
    }
}
