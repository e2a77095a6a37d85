//! The idioms that end in a truncation: vectorised loops spell x86's narrow instructions in wide lanes.

use super::narrow::{can_narrow, common_sign, fits, is_narrow, narrowed, plus, shifted_right};
use super::pack;
use super::products::pairs_of_bytes;
use super::registers::{operands_of, per_register};
use faro_dag::{Builder, Expr, Flags, Lane, Mask, Op, Scalar, Sign, Type, Value, sign_extend};
use faro_isa as isa;

pub fn combine(b: &mut Builder, e: Expr, x: Value) -> Option<Value> {
    saturating_pack(b, x, e.ty)
        .or_else(|| rounded_product(b, x, e.ty))
        .or_else(|| high_product(b, x, e.ty))
        .or_else(|| narrow_distance(b, x, e.ty))
        .or_else(|| narrow_throughout(b, x, e.ty))
        .or_else(|| upper_part(b, x, e.ty))
        .or_else(|| low_product(b, x, e.ty))
        .or_else(|| lossless_truncation(b, e, x))
}

/// `trunc (clamp x)`, where the clamp is to the narrow type's range, is what a pack does.
///
/// A pack reads its source as signed. So an unsigned minimum counts only on a number that is known
/// not to be negative, which then needs no lower bound.
fn saturating_pack(b: &mut Builder, clamped: Value, ty: Type) -> Option<Value> {
    use Sign::{Signed, Unsigned};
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
        && let Some(sums) = pairs_of_bytes(b, Op::AddSat(Signed), first, second)
    {
        return Some(sums);
    }
    let is_words = ty.bits() == 8 && bits == 32 && fits(b, x, Signed, 16) && can_narrow(b, x, 16);
    let x = if is_words { narrowed(b, x, Type::I16) } else { x };
    Some(pack::saturate(b, x, ty, range))
}

/// In one register, `trunc (x >> 8)` to bytes is a shuffle that needs no shift.
fn upper_part(b: &mut Builder, shifted: Value, ty: Type) -> Option<Value> {
    let (Op::Shr(_), &[x, counts]) = b.view(shifted) else { return None };
    let (wide, bits) = (b.ty(x), u64::from(ty.bits()));
    if wide.total_bits() > 256 || !b.has_one_use(shifted) {
        return None;
    }
    let ratio = (wide.bits() / ty.bits()) as usize;
    let pick = |(i, count): (usize, &Scalar)| {
        let count = count.bits()?;
        (count.is_multiple_of(bits) && count < wide.bits().into())
            .then(|| Lane::of(0, i * ratio + (count / bits) as usize))
    };
    let mask: Mask = b.lanes_of(counts)?.iter().enumerate().map(pick).collect::<Option<_>>()?;
    let parts = b.reinterpret(x, ty.element());
    Some(b.shuffle(&[parts], &mask))
}

/// The low half of a product of quadwords is that of their low halves, whatever the flags promise.
fn low_product(b: &mut Builder, product: Value, ty: Type) -> Option<Value> {
    let [x, y] = operands_of(b, Op::Mul, product)?;
    if b.ty(product).bits() != 64 || !b.has_one_use(product) {
        return None;
    }
    let product = per_register(b, isa::VPMULUDQ, Type::I64, x, y);
    Some(b.convert(Sign::Unsigned, product, ty))
}

/// `(x * y) >> 16` of extended words is their high product, extended as the shift does it.
pub fn extended_high_product(b: &mut Builder, sign: Sign, product: Value) -> Option<Value> {
    let ty = b.ty(product);
    let high = product_above(b, product, ty.of(Type::I16))?;
    Some(b.convert(sign, high, ty))
}

/// The bits of a product of narrow values that lie just above the narrow width.
fn product_above(b: &mut Builder, product: Value, narrow: Type) -> Option<Value> {
    let factors = factors_of(b, product, narrow.bits())?;
    let sign = common_sign(b, factors, narrow.bits())?;
    b.has_one_use(product).then(|| {
        let [x, y] = factors.map(|factor| narrowed(b, factor, narrow.element()));
        b.binary(Op::MulHigh(sign), x, y)
    })
}

/// The optimiser writes a product by powers of two as a shift. That of words is worth undoing, as
/// they have no shift by lane.
fn factors_of(b: &mut Builder, product: Value, bits: u32) -> Option<[Value; 2]> {
    let (Op::Shl, &[x, counts], 16) = (b.op(product), b.operands(product), bits) else {
        return operands_of(b, Op::Mul, product);
    };
    if b.splat_of(counts).is_some() {
        return None;
    }
    let counts = b.lanes_of(counts)?;
    let count = |i: usize| counts[i].bits().unwrap_or(0);
    let are_short = (0..counts.len()).all(|i| count(i) < bits.into());
    are_short.then(|| [x, b.constant_by(b.ty(x), |i| 1 << count(i))])
}

/// Known bits are hard to see once a vector is split, so a truncation keeps what they say.
fn lossless_truncation(b: &mut Builder, e: Expr, x: Value) -> Option<Value> {
    if e.ty.bits() > 16 || e.flags.intersects(Flags::NSW | Flags::NUW) {
        return None;
    }
    let rows = [(Sign::Unsigned, Flags::NUW), (Sign::Signed, Flags::NSW)];
    let (_, flag) = rows.into_iter().find(|&(sign, _)| fits(b, x, sign, e.ty.bits()))?;
    Some(b.build(e.with_flags(flag)))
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
    // In a product of more than twice the width, a further shift would bring in its extension.
    if further != 0 && b.ty(product).bits() != 2 * ty.bits() {
        return None;
    }
    let high = product_above(b, product, ty)?;
    Some(b.binary_with(op, high, further))
}

/// `trunc |x - y|` is `max(x, y) - min(x, y)`. Both are narrow with one sign, so the wide difference
/// is exact, and its size fits the narrow lane.
fn narrow_distance(b: &mut Builder, size: Value, ty: Type) -> Option<Value> {
    let (Op::Abs, &[difference]) = b.view(size) else { return None };
    let sides = operands_of(b, Op::Sub, difference)?;
    let sign = common_sign(b, sides, ty.bits())?;
    let [x, y] = sides.map(|side| narrowed(b, side, ty.element()));
    let (greater, lesser) = (b.binary(Op::Max(sign), x, y), b.binary(Op::Min(sign), x, y));
    Some(b.binary(Op::Sub, greater, lesser))
}
