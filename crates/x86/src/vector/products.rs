//! Products of narrow numbers in wide lanes, and sums of neighbouring ones.

use super::narrow::{is_narrow, narrowed};
use super::registers::{ASHR, LSHR, operands_of, per_register, uncast};
use crate::nodes::MachineNodes;
use faro_dag::{Builder, Expr, Lane, Op, Sign, Type, Value, Values};
use faro_isa as isa;

/// The factors of a product that nothing else uses. A shift is a product too.
fn factors(b: &mut Builder, x: Value) -> Option<[Value; 2]> {
    if let Some((x, count @ ..15)) = b.with_constant(Op::Shl, x) {
        return Some([x, b.constant(b.ty(x), 1 << count)]);
    }
    if b.has_one_use(x) { operands_of(b, Op::Mul, x) } else { None }
}

/// Whether interleaving two narrow values costs at most one shuffle.
fn interleaves_cheaply(b: &Builder, x: Value, y: Value) -> bool {
    match (b.view(x), b.view(y)) {
        ((Op::Extend(first), &[x]), (Op::Extend(second), &[y]))
            if first == second && b.ty(x) == b.ty(y) =>
        {
            matches!((b.op(x), b.op(y)), (Op::Shuffle(_), Op::Shuffle(_)))
                && b.operands(x) == b.operands(y)
        }
        _ => b.lane_of(x, 0).is_some() && b.lane_of(y, 0).is_some(),
    }
}

/// `[x0, y0, x1, y1, ..]` in lanes of `element`, for values that [`interleaves_cheaply`].
fn interleaved(b: &mut Builder, x: Value, y: Value, element: Type) -> Value {
    let lanes = 2 * b.ty(x).lanes();
    let (Op::Extend(sign), &[x], &[y]) = (b.op(x), b.operands(x), b.operands(y)) else {
        let both = b.shuffle_by(&[x, y], lanes, |i| Lane::of(i % 2, i / 2));
        return narrowed(b, both, element);
    };
    let mask = |x| match b.op(x) {
        Op::Shuffle(id) => b.mask(id),
        _ => unreachable!("both are shuffles"),
    };
    let mask: Vec<Lane> = mask(x).iter().zip(mask(y)).flat_map(|(&x, &y)| [x, y]).collect();
    let sources = Values::from(b.operands(x));
    let both = b.shuffle(&sources, &mask);
    b.convert(sign, both, element.by(lanes))
}

/// `p * q + r * s`, arranged so that `p` interleaves cheaply with `r`, and `q` with `s`.
fn paired_products(b: &mut Builder, x: Value, y: Value) -> Option<[[Value; 2]; 2]> {
    let ([p, q], [r, s]) = (factors(b, x)?, factors(b, y)?);
    if b.ty(x).lanes() > Type::MAX_LANES / 2 {
        return None;
    }
    let is_cheap =
        |sides: &[[Value; 2]; 2]| sides.iter().all(|&[x, y]| interleaves_cheaply(b, x, y));
    [[[p, r], [q, s]], [[p, s], [q, r]]].into_iter().find(is_cheap)
}

/// The same sides with the unsigned bytes first, if the others are signed bytes.
fn as_byte_sides(b: &Builder, [first, second]: [[Value; 2]; 2]) -> Option<[[Value; 2]; 2]> {
    let are = |side: [Value; 2], sign| side.iter().all(|&x| is_narrow(b, x, sign, 8));
    [[first, second], [second, first]]
        .into_iter()
        .find(|&[u, s]| are(u, Sign::Unsigned) && are(s, Sign::Signed))
}

/// Sums of neighbouring products of words are `vpmaddwd`. Its one overflow, twice `-32768` squared,
/// wraps as the `i32` sum does.
pub fn pairs_of_words(b: &mut Builder, x: Value, y: Value) -> Option<Value> {
    let is_word = |b: &Builder, x: &Value| is_narrow(b, *x, Sign::Signed, 16);
    let [x, y] = if let (Op::Shuffle(even), Op::Shuffle(odd), &[product]) =
        (b.op(x), b.op(y), b.operands(x))
    {
        let is_pair = |(i, (&x, &y)): (usize, (&Lane, &Lane))| {
            let pair = [Lane::of(0, 2 * i), Lane::of(0, 2 * i + 1)];
            [x, y] == pair || [y, x] == pair
        };
        let is_pairwise = b.operands(y) == [product]
            && b.ty(product).lanes() == 2 * b.ty(x).lanes()
            && b.mask(even).iter().zip(b.mask(odd)).enumerate().all(is_pair);
        let factors = operands_of(b, Op::Mul, product)
            .filter(|all| is_pairwise && all.iter().all(|x| is_word(b, x)))?;
        factors.map(|factor| narrowed(b, factor, Type::I16))
    } else {
        let sides = paired_products(b, x, y)
            .filter(|sides| sides.as_flattened().iter().all(|x| is_word(b, x)))?;
        // Left for a clamp that makes them `vpmaddubsw`.
        if as_byte_sides(b, sides).is_some_and(|[_, signed]| b.lane_of(signed[0], 0).is_none()) {
            return None;
        }
        sides.map(|[x, y]| interleaved(b, x, y, Type::I16))
    };
    Some(per_register(b, isa::VPMADDWD, Type::I32, x, y))
}

/// Sums of neighbouring products of unsigned and signed bytes are `vpmaddubsw`, which saturates.
///
/// `sum` is `AddSat` or `Add`. A plain sum matches only if it cannot overflow: constant factors
/// whose sizes add up to at most 128, times bytes of at most 255, stay inside a word.
pub fn pairs_of_bytes(b: &mut Builder, sum: Op, x: Value, y: Value) -> Option<Value> {
    let sides = paired_products(b, x, y)?;
    let sides @ [_, signed] = as_byte_sides(b, sides)?;
    let size = |x| Some(b.signed_of(x)?.unsigned_abs());
    if sum == Op::Add && size(signed[0])? + size(signed[1])? > 128 {
        return None;
    }
    let [x, y] = sides.map(|[x, y]| interleaved(b, x, y, Type::I8));
    Some(per_register(b, isa::VPMADDUBSW, Type::I16, x, y))
}

/// A product of quadwords that both fit 32 bits is one `vpmuludq` or `vpmuldq`.
///
/// This is done before legalisation, which hides much of what is known. Extensions and constants
/// show afterwards too, and are left for the rules that narrow a truncated product.
pub fn product_of_low_halves(b: &mut Builder, x: Value, y: Value) -> Option<Value> {
    let is_plain = |side| matches!(b.op(side), Op::Extend(_)) || b.is_constant(side);
    if is_plain(x) && is_plain(y) {
        return None;
    }
    let op = product_of_halves(b, x, y)?;
    let [x_low, y_low] = [x, y].map(|side| unextended(b, side));
    // A shift is quicker, unless the multiply saves an extension.
    if x_low == x && b.splat_of(y).is_some_and(u64::is_power_of_two) {
        return None;
    }
    Some(per_register(b, op, Type::I64, x_low, y_low))
}

/// The instruction that gives the whole product of quadwords from their low halves, if one does.
pub fn product_of_halves(b: &Builder, x: Value, y: Value) -> Option<isa::Op> {
    if (b.max_value(x) | b.max_value(y)) >> 32 == 0 {
        Some(isa::VPMULUDQ)
    } else {
        (b.sign_bits(y) > 32 && b.sign_bits(x) > 32).then_some(isa::VPMULDQ)
    }
}

/// Quadwords with the same low halves, without the work that extends those.
fn unextended(b: &mut Builder, x: Value) -> Value {
    if let Some((whole, mask)) = b.with_constant(Op::And, x)
        && mask as u32 == u32::MAX
    {
        return whole;
    }
    match b.with_constant(ASHR, x) {
        Some((raised, count @ ..=32)) => match b.with_constant(Op::Shl, raised) {
            Some((whole, earlier)) if earlier == count => whole,
            _ => b.binary_with(LSHR, raised, count),
        },
        _ => x,
    }
}

/// `vpmuludq` and `vpmuldq` need no work done on the high halves of their factors.
pub fn without_high_halves(b: &mut Builder, e: Expr, factors: [Value; 2]) -> Option<Value> {
    let operands = factors.map(|x| low_halves(b, x).unwrap_or(x));
    (operands != factors).then(|| b.build(Expr { operands: &operands, ..e }))
}

/// A cheaper vector with the same low half in each quadword.
fn low_halves(b: &mut Builder, x: Value) -> Option<Value> {
    if let Some((inner, mask)) = b.with_constant(Op::And, x) {
        return (mask as u32 == u32::MAX && b.ty(x).bits() == 64).then_some(inner);
    }
    let halves = uncast(b, x);
    if b.ty(halves).bits() != 32 || !b.has_one_use(x) {
        return None;
    }
    let cheaper = even_lanes(b, halves, 0)?;
    Some(b.bitcast(cheaper, b.ty(x)))
}

/// A cheaper vector with the same even lanes, which has no zeros made for the odd ones.
fn even_lanes(b: &mut Builder, x: Value, depth: u32) -> Option<Value> {
    const MAX_DEPTH: u32 = 3;
    let (op, operands) = (b.op(x), Values::from(b.operands(x)));
    match op {
        _ if depth > 0 && !b.has_one_use(x) => None,
        Op::Shuffle(id) if b.mask(id)[1] == Lane::Zero => {
            let mask = faro_dag::Mask::from(b.mask(id));
            Some(b.shuffle_by(&operands, mask.len(), |i| {
                if i % 2 == 0 { mask[i] } else { Lane::Undef }
            }))
        }
        // Without their flags, these make no poison of an undef lane.
        Op::Add | Op::Sub | Op::And | Op::Or | Op::Xor | Op::Shl | Op::Shr(_)
            if depth < MAX_DEPTH =>
        {
            let mut cheaper = operands.clone();
            let count = if matches!(op, Op::Shl | Op::Shr(_)) { 1 } else { 2 };
            for operand in &mut cheaper[..count] {
                *operand = even_lanes(b, *operand, depth + 1).unwrap_or(*operand);
            }
            (cheaper != operands).then(|| b.make(op, b.ty(x), &cheaper))
        }
        _ => None,
    }
}

/// `vpmaddwd` takes half the time of `vpmulld`. It gives the product of two signed words if the
/// other word of one factor is 0.
pub fn product_of_words(b: &mut Builder, x: Value, y: Value) -> Option<Value> {
    let ty = b.ty(x);
    if b.sign_bits(y) <= 16 || b.sign_bits(x) <= 16 {
        return None;
    }
    // The value that has the factor in its low word, whatever its high word holds.
    let unextended = |b: &Builder, x| {
        let raised = b.with_constant(ASHR, x).filter(|&(_, count)| count == 16);
        raised
            .and_then(|(x, _)| b.with_constant(Op::Shl, x))
            .filter(|&(_, count)| count == 16)
            .map(|(x, _)| x)
    };
    let low_word = |b: &mut Builder, x| match b.view(x) {
        _ if b.max_value(x) <= 0xffff => Some(x),
        _ if b.lane_of(x, 0).is_some() => Some(b.binary_with(Op::And, x, 0xffff)),
        (Op::Extend(Sign::Signed), &[words]) if b.ty(words).bits() == 16 && b.has_one_use(x) => {
            Some(b.convert(Sign::Unsigned, words, ty))
        }
        (ASHR, &[whole, count]) if b.bits_of(count) == Some(16) => Some(match unextended(b, x) {
            Some(pairs) => b.binary_with(Op::And, pairs, 0xffff),
            None => b.binary(LSHR, whole, count),
        }),
        _ => None,
    };
    let is_first_better =
        b.max_value(x) <= 0xffff || (unextended(b, y).is_some() && unextended(b, x).is_none());
    let (x, y) = if is_first_better { (y, x) } else { (x, y) };
    let (other, clean) = low_word(b, y).map(|y| (x, y)).or_else(|| Some((y, low_word(b, x)?)))?;
    let other = unextended(b, other).unwrap_or(other);
    Some(b.machine(isa::VPMADDWD, ty, &[other, clean]))
}
