//! Integers that the source puts together from single bytes.

use crate::{Builder, Expr, Op, Sign, Type, Value};

/// `p[0] | p[1] << 8 | ..` => one load; in the other order, a load and a byte swap.
///
/// Every byte of the new load was loaded in this epoch, so it cannot fault and reads the same values.
pub fn load_of_bytes(b: &mut Builder, e: Expr) -> Option<Value> {
    let mut places = [None; 8];
    if !e.ty.is_word()
        || !e.operands.iter().all(|&operand| gather(b, operand, 0, &mut places, 0).is_some())
    {
        return None;
    }
    let count = places.iter().take_while(|place| place.is_some()).count();
    let (base, first) = places[0]?;
    let runs = |direction: i64| {
        (0..)
            .zip(&places[..count])
            .all(|(index, &place)| place == Some((base, first.wrapping_add(direction * index))))
    };
    let (ty, is_swapped) = (Type::int(8 * count as u32), runs(-1));
    if !matches!(count, 2 | 4 | 8)
        || places[count..].iter().any(Option::is_some)
        || !(is_swapped || runs(1))
    {
        return None;
    }
    let address =
        b.offset(base, if is_swapped { first.wrapping_sub(count as i64 - 1) } else { first });
    let loaded = b.load(ty, address);
    let ordered = if is_swapped { b.unary(Op::ByteSwap, loaded) } else { loaded };
    Some(b.convert(Sign::Unsigned, ordered, e.ty))
}

/// Notes the address of each byte of `value << 8 * shift`, if it has nothing else but zeros.
fn gather(
    b: &Builder,
    value: Value,
    shift: usize,
    places: &mut [Option<(Value, i64)>; 8],
    depth: u32,
) -> Option<()> {
    const MAX_DEPTH: u32 = 10;
    if depth > MAX_DEPTH || !b.has_one_use(value) {
        return None;
    }
    let bytes = b.ty(value).bytes() as usize;
    let mut note_load = |load: Value, is_swapped: bool| {
        let (Op::Load, &[address], true) =
            (b.op(load), b.operands(load), b.is_in_epoch(load) && b.has_one_use(load))
        else {
            return None;
        };
        let (base, offset) = b.base_and_offset(address);
        (0..bytes).try_for_each(|index| {
            let at = offset.wrapping_add(if is_swapped { bytes - 1 - index } else { index } as i64);
            places.get_mut(shift + index)?.replace((base, at)).is_none().then_some(())
        })
    };
    match b.view(value) {
        _ if !b.ty(value).bits().is_multiple_of(8) => None,
        (Op::Load, _) => note_load(value, false),
        (Op::ByteSwap, &[load]) => note_load(load, true),
        (Op::Or, &[x, y]) => gather(b, x, shift, places, depth + 1)
            .and_then(|()| gather(b, y, shift, places, depth + 1)),
        (Op::Extend(Sign::Unsigned), &[x]) => gather(b, x, shift, places, depth + 1),
        (Op::Shl, &[x, count]) => {
            let moved = b.bits_of(count).filter(|count| count.is_multiple_of(8) && *count < 64)?
                as usize
                / 8;
            let before = *places;
            gather(b, x, shift + moved, places, depth + 1)?;
            // No byte may be shifted out.
            (places.iter().zip(&before).skip(shift + bytes).all(|(now, before)| now == before))
                .then_some(())
        }
        _ => None,
    }
}
