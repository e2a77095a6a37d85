//! The idioms in which vectorised loops spell x86's integer instructions. They are matched before
//! legalisation, while their extensions are still whole, on vectors of any length.

use super::narrow::*;
use super::registers::*;
use super::{masked, pack};
use faro_dag::combine::Addresses;
use faro_dag::{
    Builder, Expr, Flags, Lane, Op, Sign, Spread, Type, Value, Values, low_bits, sign_extend,
};
use faro_isa as isa;

pub fn combine(b: &mut Builder, e: Expr) -> Option<Value> {
    match e.view() {
        _ if !is_packed(e.ty) => None,
        (Op::Trunc, &[x]) if is_packed(b.ty(x)) => saturating_pack(b, x, e.ty)
            .or_else(|| rounded_product(b, x, e.ty))
            .or_else(|| high_product(b, x, e.ty))
            .or_else(|| narrow_distance(b, x, e.ty))
            .or_else(|| narrow_throughout(b, x, e.ty))
            .or_else(|| upper_part(b, x, e.ty))
            .or_else(|| lossless_truncation(b, e, x)),
        (Op::Add, &[x, y]) if e.ty.bits() == 32 => pairs_of_words(b, x, y),
        (Op::Add | Op::AddSat(Sign::Signed), &[x, y]) if e.ty.bits() == 16 => {
            pairs_of_bytes(b, x, y, e.op != Op::Add)
        }
        (Op::Mul, &[x, y]) if e.ty.bits() == 64 => product_of_low_halves(b, x, y),
        (Op::MaskedLoad(Spread::Scattered), &[addresses, mask, others]) => {
            gather(b, addresses, mask, others)
        }
        _ => None,
    }
}

/// `trunc (clamp x)`, where the clamp is to the narrow type's range, is what a pack does.
fn saturating_pack(b: &mut Builder, clamped: Value, ty: Type) -> Option<Value> {
    use Sign::*;
    let bits = b.ty(clamped).bits();
    if bits > 32 {
        return None;
    }
    let bound = |op, x| b.with_constant(op, x).map(|(x, limit)| (x, sign_extend(limit, bits)));
    let floor = |x| bound(Op::Max(Signed), x);
    let ceiling = |x| {
        bound(Op::Min(Signed), x)
            .or(bound(Op::Min(Unsigned), x).filter(|&(x, _)| b.is_nonnegative(x)))
    };
    let (x, low, high) = if let Some((inner, high)) = ceiling(clamped) {
        let (x, low) = floor(inner).or(b.is_nonnegative(inner).then_some((inner, 0)))?;
        (x, low, high)
    } else {
        let (inner, low) = floor(clamped)?;
        let (x, high) = ceiling(inner)?;
        (x, low, high)
    };
    let range = match (low, high as u64) {
        (0, high) if high == ty.ones() => Unsigned,
        (low, high) if high == ty.ones() >> 1 && low == !high as i64 => Signed,
        _ => return None,
    };
    if let (Signed, Type::I16, Some([first, second])) =
        (range, ty.element(), operands_of(b, Op::Add, x))
        && let Some(sums) = pairs_of_bytes(b, first, second, true)
    {
        return Some(sums);
    }
    let is_words = ty.bits() == 8 && bits == 32 && fits(b, x, Signed, 16) && can_narrow(b, x, 16);
    let x = if is_words { narrowed(b, x, Type::I16) } else { x };
    Some(pack::saturate(b, x, ty, range))
}

/// In one register, `trunc (x >> 8)` to bytes is a shuffle that needs no shift.
fn upper_part(b: &mut Builder, shifted: Value, ty: Type) -> Option<Value> {
    let (x, count) = b.with_constant(LSHR, shifted).or(b.with_constant(ASHR, shifted))?;
    let (wide, bits) = (b.ty(x), u64::from(ty.bits()));
    if !count.is_multiple_of(bits)
        || count >= wide.bits().into()
        || wide.total_bits() > 256
        || !b.has_one_use(shifted)
    {
        return None;
    }
    let (parts, ratio) = (b.reinterpret(x, ty.element()), (wide.bits() / ty.bits()) as usize);
    Some(b.shuffle_by(&[parts], ty.lanes(), |i| Lane::of(0, i * ratio + (count / bits) as usize)))
}

/// Known bits are hard to see once a vector is split, so a truncation keeps what they say.
fn lossless_truncation(b: &mut Builder, e: Expr, x: Value) -> Option<Value> {
    let promise = match () {
        _ if e.ty.bits() > 16 || e.flags.intersects(Flags::NSW | Flags::NUW) => return None,
        _ if fits(b, x, Sign::Unsigned, e.ty.bits()) => Flags::NUW,
        _ if fits(b, x, Sign::Signed, e.ty.bits()) => Flags::NSW,
        _ => return None,
    };
    Some(b.build(e.with_flags(promise)))
}

/// A truncated computation on narrow values stays narrow, if need be in words.
fn narrow_throughout(b: &mut Builder, x: Value, ty: Type) -> Option<Value> {
    let mut widths = [ty.bits(), 2 * ty.bits()].into_iter().filter(|&bits| bits < b.ty(x).bits());
    let bits = widths.find(|&bits| can_narrow(b, x, bits))?;
    let narrow = narrowed(b, x, Type::int(bits));
    Some(b.convert(Sign::Unsigned, narrow, ty))
}

/// `trunc ((x * y + 0x4000) >> 15)` of words is `vpmulhrsw`.
fn rounded_product(b: &mut Builder, shifted: Value, ty: Type) -> Option<Value> {
    let at_once = || plus(b, shifted_right(b, shifted, 15)?, 0x4000);
    let in_two_steps = || shifted_right(b, plus(b, shifted_right(b, shifted, 1)?, 1)?, 14);
    let factors = operands_of(b, Op::Mul, at_once().or_else(in_two_steps)?)?;
    if ty.bits() != 16 || !factors.iter().all(|&x| is_narrow(b, x, Sign::Signed, 16)) {
        return None;
    }
    let [x, y] = factors.map(|factor| narrowed(b, factor, Type::I16));
    Some(per_register(b, isa::VPMULHRSW, Type::I16, x, y))
}

/// `trunc ((x * y) >> (width + k))` is a high product, shifted by `k`.
fn high_product(b: &mut Builder, shifted: Value, ty: Type) -> Option<Value> {
    let (op @ Op::Shr(_), &[product, count]) = b.view(shifted) else { return None };
    let further = b.bits_of(count)?.checked_sub(ty.bits().into())?;
    let factors = operands_of(b, Op::Mul, product).filter(|_| b.has_one_use(product))?;
    let sign = common_sign(b, factors, ty.bits())
        .filter(|_| further == 0 || b.ty(product).bits() == 2 * ty.bits())?;
    let [x, y] = factors.map(|factor| narrowed(b, factor, ty.element()));
    let high = b.binary(Op::MulHigh(sign), x, y);
    Some(b.binary_with(op, high, further))
}

/// `trunc |x - y|` is `max(x, y) - min(x, y)`.
fn narrow_distance(b: &mut Builder, size: Value, ty: Type) -> Option<Value> {
    let (Op::Abs, &[difference]) = b.view(size) else { return None };
    let sides = operands_of(b, Op::Sub, difference)?;
    let sign = common_sign(b, sides, ty.bits())?;
    Some(distance(b, sides, sign, ty.element()))
}

fn distance(b: &mut Builder, sides: [Value; 2], sign: Sign, element: Type) -> Value {
    let [x, y] = sides.map(|side| narrowed(b, side, element));
    let (greater, lesser) = (b.binary(Op::Max(sign), x, y), b.binary(Op::Min(sign), x, y));
    b.binary(Op::Sub, greater, lesser)
}

/// The factors of a product that nothing else uses. A shift is a product too.
fn factors(b: &mut Builder, x: Value) -> Option<[Value; 2]> {
    if let Some((x, count @ ..15)) = b.with_constant(Op::Shl, x) {
        return Some([x, b.constant(b.ty(x), 1 << count)]);
    }
    operands_of(b, Op::Mul, x).filter(|_| b.has_one_use(x))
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
    let is_cheap =
        |sides: &[[Value; 2]; 2]| sides.iter().all(|&[x, y]| interleaves_cheaply(b, x, y));
    [[[p, r], [q, s]], [[p, s], [q, r]]]
        .into_iter()
        .find(is_cheap)
        .filter(|_| b.ty(x).lanes() <= Type::MAX_LANES / 2)
}

/// The same sides with the unsigned bytes first, if the others are signed bytes.
fn as_byte_sides(b: &Builder, [first, second]: [[Value; 2]; 2]) -> Option<[[Value; 2]; 2]> {
    let are = |side: [Value; 2], sign| side.iter().all(|&x| is_narrow(b, x, sign, 8));
    [[first, second], [second, first]]
        .into_iter()
        .find(|&[u, s]| are(u, Sign::Unsigned) && are(s, Sign::Signed))
}

/// Sums of neighbouring products of words are `vpmaddwd`.
fn pairs_of_words(b: &mut Builder, x: Value, y: Value) -> Option<Value> {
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
fn pairs_of_bytes(b: &mut Builder, x: Value, y: Value, may_saturate: bool) -> Option<Value> {
    let sides = paired_products(b, x, y)?;
    let sides @ [_, signed] = as_byte_sides(b, sides)?;
    let size = |x| Some(b.signed_of(x)?.unsigned_abs());
    if !may_saturate && size(signed[0])? + size(signed[1])? > 128 {
        return None;
    }
    let [x, y] = sides.map(|[x, y]| interleaved(b, x, y, Type::I8));
    Some(per_register(b, isa::VPMADDUBSW, Type::I16, x, y))
}

/// `vpmuludq` and `vpmuldq` extend the low half of each lane themselves.
fn product_of_low_halves(b: &mut Builder, x: Value, y: Value) -> Option<Value> {
    let unextended = |sign, x| match sign {
        _ if b.lane_of(x, 0).is_some() && is_narrow(b, x, sign, 32) => Some(x),
        Sign::Unsigned => {
            b.with_constant(Op::And, x).filter(|&(_, mask)| mask == low_bits(32)).map(|(x, _)| x)
        }
        Sign::Signed => match b.with_constant(ASHR, x)? {
            (raised, 32) => {
                b.with_constant(Op::Shl, raised).filter(|&(_, count)| count == 32).map(|(x, _)| x)
            }
            _ => None,
        },
    };
    let kinds = [(Sign::Unsigned, isa::VPMULUDQ), (Sign::Signed, isa::VPMULDQ)];
    let (op, x, y) = kinds
        .into_iter()
        .find_map(|(sign, op)| Some((op, unextended(sign, x)?, unextended(sign, y)?)))?;
    Some(per_register(b, op, Type::I64, x, y))
}

/// A gather takes a base, a scale and 32-bit indices, which the legaliser could no longer see.
fn gather(b: &mut Builder, addresses: Value, mask: Value, others: Value) -> Option<Value> {
    let Addresses { base, indices, sign, scale } = Addresses::of(b, addresses)?;
    let ty = b.ty(indices);
    if b.ty(others).bits() < 32 || b.lane_of(mask, 0).is_some() {
        return None;
    }
    let fits =
        ty.bits() < 32 || (ty.bits() == 32 && (sign == Sign::Signed || b.is_nonnegative(indices)));
    let is_scalable = matches!(scale, 1 | 2 | 4 | 8);
    let indices =
        b.convert(sign, indices, ty.of(if fits && is_scalable { Type::I32 } else { Type::I64 }));
    let indices = b.binary_with(Op::Mul, indices, if is_scalable { 1 } else { scale });
    Some(masked::gather(b, base, indices, if is_scalable { scale as u8 } else { 1 }, mask, others))
}

/// A vector whose lanes add up to the same as the node's: `vpsadbw` and `vpmaddwd` add neighbours.
pub fn same_sum(b: &mut Builder, e: Expr) -> Option<Value> {
    use Sign::*;
    let (ty, lanes) = (e.ty, e.ty.lanes());
    if !is_packed(ty) || ty.bits() < 16 || !lanes.is_multiple_of(8) {
        return None;
    }
    let is_word = |x| fits(b, x, Signed, 16) && has_narrow_operands(b, x, 16);
    let sums = match e.view() {
        (Op::Abs, &[difference]) => {
            let sides = operands_of(b, Op::Sub, difference)?;
            let bias = if common_sign(b, sides, 8)? == Signed { 0x80 } else { 0 };
            let [x, y] = sides.map(|side| {
                let bytes = narrowed(b, side, Type::I8);
                b.binary_with(Op::Xor, bytes, bias)
            });
            distances(b, x, y)
        }
        (Op::Extend(Unsigned), &[bytes]) if b.ty(bytes).bits() == 8 => {
            let extreme = |op, x| operands_of(b, op, x);
            let sides = operands_of(b, Op::Sub, bytes).and_then(|[x, y]| {
                extreme(Op::Max(Unsigned), x)
                    .filter(|&sides| extreme(Op::Min(Unsigned), y) == Some(sides))
            });
            // In a loop, extending one register's worth costs less than clearing round its sum.
            if sides.is_none() && ty.total_bits() <= 256 && b.cfg.loop_of(b.block()).is_some() {
                return None;
            }
            let [x, y] = sides.unwrap_or_else(|| [bytes, b.constant(b.ty(bytes), 0)]);
            distances(b, x, y)
        }
        (Op::Extend(_), &[size]) if b.op(size) == Op::Abs && b.has_one_use(size) => {
            let sides = operands_of(b, Op::Sub, b.operands(size)[0])
                .filter(|&sides| common_sign(b, sides, 8) == Some(Unsigned))?;
            let [x, y] = sides.map(|side| narrowed(b, side, Type::I8));
            distances(b, x, y)
        }
        (Op::Extend(Signed), &[words])
            if b.ty(words).bits() == 16 && ty.bits() == 32 && lanes > 8 =>
        {
            let ones = b.constant(b.ty(words), 1);
            per_register(b, isa::VPMADDWD, Type::I32, words, ones)
        }
        (Op::Mul, &[x, y]) if ty.bits() == 32 && is_word(x) && is_word(y) => {
            let [x, y] = [x, y].map(|factor| narrowed(b, factor, Type::I16));
            per_register(b, isa::VPMADDWD, Type::I32, x, y)
        }
        _ => return None,
    };
    // A quadword's sum must fit the lane that is its lowest part: the rest would count too.
    let may_carry = (lanes as u64 / 32) * 8 * 255 > ty.ones();
    let sums = if b.ty(sums).total_bits().is_multiple_of(256) && !may_carry {
        split(b, sums, 256).into_iter().reduce(|x, y| b.binary(Op::Add, x, y))?
    } else {
        sums
    };
    let sums = b.reinterpret(sums, ty.element());
    let count = b.ty(sums).lanes();
    Some(b.shuffle_by(&[sums], lanes, |i| if i < count { Lane::of(0, i) } else { Lane::Zero }))
}

fn distances(b: &mut Builder, x: Value, y: Value) -> Value {
    per_register(b, isa::VPSADBW, Type::I64, x, y)
}
