//! Vectors of odd integers, such as `i4` and `i24`. Each lies in a vector of wider lanes, with junk
//! above its own bits.

use super::layout::Layout;
use crate::legalize::{expand, join};
use crate::{Builder, Dag, Expr, Flags, Lane, Op, Reduction, Sign, Type, Value, Values};

/// The vector that holds it. A short one grows further, as the calling convention's do.
pub fn holder_type(dag: &Dag, ty: Type) -> Type {
    let filling = dag.vectors.narrowest / ty.lanes().next_power_of_two() as u32;
    ty.of(Type::int(ty.bits().next_power_of_two().max(filling.clamp(8, 32))))
}

fn is_promoted(ty: Type) -> bool {
    ty.is_vector() && Layout::of(ty) == Layout::Promoted
}

/// The wider lanes, junk and all. Any other value is left as it is.
pub fn holder(b: &mut Builder, x: Value) -> Value {
    let ty = b.ty(x);
    match b.view(x) {
        _ if !is_promoted(ty) => x,
        (Op::Parts, &[wide]) => wide,
        _ => {
            let lanes = b.lanes_of(x).expect("what is not in parts is a constant");
            b.lanes_constant(holder_type(b, ty), &lanes)
        }
    }
}

/// The wider lanes with the junk replaced by zeros, or by copies of the sign.
fn extended(b: &mut Builder, sign: Sign, x: Value) -> Value {
    let (ty, wide) = (b.ty(x), holder(b, x));
    let spare = b.ty(wide).bits() - ty.bits();
    match sign {
        Sign::Unsigned if b.max_value(wide) <= ty.ones() => wide,
        Sign::Signed if b.sign_bits(wide) > spare => wide,
        Sign::Unsigned => b.binary_with(Op::And, wide, ty.ones()),
        Sign::Signed => {
            let raised = b.binary_with(Op::Shl, wide, spare.into());
            b.binary_with(Op::Shr(sign), raised, spare.into())
        }
    }
}

/// What stands in for a node that has such a vector as its result or an operand. With `None`, the
/// rules for any vector take it apart.
pub fn node(b: &mut Builder, e: Expr) -> Option<Value> {
    let &first = e.operands.first()?;
    if !is_promoted(e.ty) && !e.operands.iter().any(|&x| is_promoted(b.ty(x))) {
        return None;
    }
    let wide = if is_promoted(e.ty) { holder_type(b, e.ty) } else { e.ty };
    let result = match e.view() {
        (Op::Bitcast, &[x]) => return bitcast(b, x, e.ty),
        (Op::Trunc, &[x]) => {
            let source = holder(b, x);
            b.convert(Sign::Unsigned, source, wide)
        }
        (Op::Extend(sign), &[x]) => {
            let source = if is_promoted(b.ty(x)) { extended(b, sign, x) } else { x };
            b.convert(sign, source, wide)
        }
        (Op::IntToFloat(sign), &[x]) => {
            let source = extended(b, sign, x);
            b.make(Op::IntToFloat(Sign::Signed), wide, &[source])
        }
        // Every result in range fits the wider lane as a signed number.
        (Op::FloatToInt(_), _) => b.make(Op::FloatToInt(Sign::Signed), wide, e.operands),
        // A result of one lane is a scalar, which is extracted.
        (Op::Shuffle(_), _) if !is_promoted(e.ty) => return None,
        (Op::Shuffle(id), sources) => {
            let mask = crate::Mask::from(b.mask(id));
            let sources: Values = sources.iter().map(|&x| in_lanes_of(b, x, wide)).collect();
            b.shuffle(&sources, &mask)
        }
        (Op::Build | Op::FromScalar, scalars) => {
            let widen = |&x: &Value| b.convert(Sign::Unsigned, x, wide.element());
            let scalars: Values = scalars.iter().map(widen).collect();
            b.make(e.op, wide, &scalars)
        }
        (Op::InsertAt, &[x, scalar, index]) => {
            let (x, scalar) = (holder(b, x), b.convert(Sign::Unsigned, scalar, wide.element()));
            b.make(e.op, wide, &[x, scalar, index])
        }
        (Op::Extract(_) | Op::ExtractAt | Op::Reduce(_), _) => {
            let mut operands = Values::from(e.operands);
            operands[0] = match e.op {
                Op::Reduce(Reduction::Min(sign) | Reduction::Max(sign)) => extended(b, sign, first),
                _ => holder(b, first),
            };
            let lane = b.make(e.op, b.ty(operands[0]).element(), &operands);
            b.convert(Sign::Unsigned, lane, e.ty)
        }
        // Junk never reaches the low bits of these.
        (Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor, _)
        | (Op::Select | Op::Freeze | Op::Opaque, _) => {
            let operands: Values = e.operands.iter().map(|&x| holder(b, x)).collect();
            b.build(Expr::new(e.op, wide, &operands).with_flags(e.flags - Flags::POISON))
        }
        (Op::Shl | Op::Shr(_), &[x, amount]) => {
            let x = if let Op::Shr(sign) = e.op { extended(b, sign, x) } else { holder(b, x) };
            let amount = extended(b, Sign::Unsigned, amount);
            b.binary(e.op, x, amount)
        }
        (Op::AddSat(sign) | Op::SubSat(sign), &[x, y]) => saturated(b, e, sign, x, y),
        (op, _) if op.kind().is_root() || op == Op::Load || !is_promoted(b.ty(first)) => {
            return None;
        }
        _ => {
            let bits = holder_type(b, b.ty(first)).bits();
            return expand::widened(b, e, bits).or_else(|| expand::node(b, e));
        }
    };
    Some(if is_promoted(e.ty) { join(b, e.ty, &[result]) } else { result })
}

/// Vectors of one element but of different lengths may lie in lanes of different widths.
fn in_lanes_of(b: &mut Builder, x: Value, wide: Type) -> Value {
    let held = holder(b, x);
    b.convert(Sign::Unsigned, held, b.ty(held).of(wide))
}

/// The wider lane has a bit to spare, so the exact result fits it and is then clamped.
fn saturated(b: &mut Builder, e: Expr, sign: Sign, x: Value, y: Value) -> Value {
    let [x, y] = [x, y].map(|side| extended(b, sign, side));
    let op = if e.op == Op::AddSat(sign) { Op::Add } else { Op::Sub };
    if (op, sign) == (Op::Sub, Sign::Unsigned) {
        return b.binary(e.op, x, y);
    }
    let greatest = e.ty.ones() >> u32::from(sign == Sign::Signed);
    let exact = b.binary(op, x, y);
    let clamped = b.binary_with(Op::Min(sign), exact, greatest);
    if sign == Sign::Signed { b.binary_with(Op::Max(sign), clamped, !greatest) } else { clamped }
}

/// Whether [`bitcast`] takes the type to and from its bytes without leaving the vector registers.
pub fn has_byte_view(ty: Type) -> bool {
    let fills_bytes =
        ty.total_bits().is_multiple_of(8) && ty.bytes() as usize <= Type::MAX_LANES / 2;
    is_promoted(ty) && fills_bytes && (ty.bits().is_multiple_of(8) || matches!(ty.bits(), 2 | 4))
}

fn bitcast(b: &mut Builder, x: Value, to: Type) -> Option<Value> {
    let from = b.ty(x);
    let bytes = |ty: Type| Type::I8.by(ty.bytes() as usize);
    if has_byte_view(from) {
        let packed = to_bytes(b, x);
        return Some(b.bitcast(packed, to));
    }
    if !has_byte_view(to) || is_promoted(from) {
        return None;
    }
    let packed = b.bitcast(x, bytes(to));
    let wide = from_bytes(b, packed, to);
    let wide = b.convert(Sign::Unsigned, wide, holder_type(b, to));
    Some(join(b, to, &[wide]))
}

/// Lanes of any width that hold the lanes of `ty`.
fn from_bytes(b: &mut Builder, mut bytes: Value, ty: Type) -> Value {
    if ty.bits() > 8 {
        let (size, room) = (ty.bits() as usize / 8, ty.bits().next_power_of_two() as usize / 8);
        // The junk repeats a byte of its own lane, since a free one could poison it.
        let pick = |i: usize| Lane::of(0, i / room * size + (i % room).min(size - 1));
        let spaced = b.shuffle_by(&[bytes], ty.lanes() * room, pick);
        return b.reinterpret(spaced, Type::int(8 * room as u32));
    }
    for half in [4, 2].into_iter().filter(|&half| half >= ty.bits()) {
        let high = b.binary_with(Op::Shr(Sign::Unsigned), bytes, half.into());
        bytes = b.shuffle_by(&[bytes, high], 2 * b.ty(bytes).lanes(), |i| Lane::of(i % 2, i / 2));
    }
    bytes
}

fn to_bytes(b: &mut Builder, x: Value) -> Value {
    let ty = b.ty(x);
    if ty.bits() > 8 {
        let wide = holder(b, x);
        let (size, room) = (ty.bits() as usize / 8, b.ty(wide).bits() as usize / 8);
        let spaced = b.reinterpret(wide, Type::I8);
        return b.shuffle_by(&[spaced], ty.bytes() as usize, |i| {
            Lane::of(0, i / size * room + i % size)
        });
    }
    // A store goes this way too, so a poison lane must not spoil the others in its byte.
    let frozen = b.unary(Op::Freeze, x);
    let clean = extended(b, Sign::Unsigned, frozen);
    let mut bytes = b.convert(Sign::Unsigned, clean, ty.of(Type::I8));
    for half in [2, 4].into_iter().filter(|&half| half >= ty.bits()) {
        let count = b.ty(bytes).lanes() / 2;
        let pairs = b.bitcast(bytes, Type::I16.by(count));
        let high = b.binary_with(Op::Shr(Sign::Unsigned), pairs, (8 - half).into());
        let both = b.binary(Op::Or, pairs, high);
        bytes = b.convert(Sign::Unsigned, both, Type::I8.by(count));
    }
    bytes
}
