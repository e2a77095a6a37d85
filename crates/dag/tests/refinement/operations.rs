//! The operations of random graphs. To exercise a rule whose pattern seldom arises by chance, add a
//! function that builds the pattern, and near misses of it, to [`SHAPES`].

use crate::generate::{Generator, Role};
use faro_dag::{
    Checked, Extremum, Flags, FloatCond, IntCond, Lane, MaskId, Op, Reduction, Rounding, Sign,
    Spread, Type, Value,
};

/// Builds a value of a type from expressions of a depth, or gives `None` if the type does not suit.
type Shape = fn(&mut Generator, Type, u32) -> Option<Value>;

/// With their weights.
const SHAPES: &[(u32, Shape)] = &[
    (12, integer),
    (3, shift),
    (2, division),
    (10, float),
    (12, test),
    (3, select),
    (2, extreme),
    (6, conversion),
    (2, bitcast),
    (1, freeze),
    (4, shuffle),
    (2, insertion),
    (2, extraction),
    (1, masked_load),
];

pub fn any(g: &mut Generator, ty: Type, depth: u32) -> Value {
    let total: u32 = SHAPES.iter().map(|shape| shape.0).sum();
    loop {
        let mut ticket = g.rng.u32(..total);
        for &(weight, shape) in SHAPES {
            if ticket < weight
                && let Some(value) = shape(g, ty, depth)
            {
                return value;
            }
            ticket = ticket.wrapping_sub(weight);
        }
    }
}

/// Now and then, some of the `allowed` flags.
fn flags(g: &mut Generator, allowed: Flags) -> Flags {
    if g.one_in(4) { allowed & Flags::from_bits_truncate(g.rng.u16(..)) } else { Flags::empty() }
}

const WRAP: Flags = Flags::NUW.union(Flags::NSW);
const FAST: Flags = Flags::NO_NAN.union(Flags::NO_INF).union(Flags::NO_SIGNED_ZERO);
const NONE: Flags = Flags::empty();

/// An operation whose operands all have the type `source`.
fn apply(
    g: &mut Generator,
    (op, arity, allowed): (Op, usize, Flags),
    ty: Type,
    source: Type,
    depth: u32,
) -> Option<Value> {
    let operand = |i| {
        if i == 0 && !g.one_in(8) { g.expression(source, depth) } else { g.operand(source, depth) }
    };
    let operands: Vec<Value> = (0..arity).map(operand).collect();
    let flags = flags(g, allowed);
    Some(g.node(op, ty, flags, &operands))
}

fn integer(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    use Op::*;
    let sign = g.sign();
    let common = [
        (Add, 2, WRAP),
        (Sub, 2, WRAP),
        (Mul, 2, WRAP),
        (And, 2, NONE),
        (Or, 2, Flags::DISJOINT),
        (Xor, 2, NONE),
    ];
    let rare = [
        (MulHigh(sign), 2, NONE),
        (Min(sign), 2, NONE),
        (Max(sign), 2, NONE),
        (AddSat(sign), 2, NONE),
        (SubSat(sign), 2, NONE),
        (Abs, 1, Flags::EDGE_POISON),
        (CountOnes, 1, NONE),
        (LeadingZeros, 1, Flags::EDGE_POISON),
        (TrailingZeros, 1, Flags::EDGE_POISON),
        (if ty.bits().is_multiple_of(16) { ByteSwap } else { BitReverse }, 1, NONE),
        (BitReverse, 1, NONE),
        (FunnelLeft, 3, NONE),
        (FunnelRight, 3, NONE),
    ];
    let row = if g.one_in(3) { g.pick(&rare) } else { g.pick(&common) };
    ty.is_int().then_some(())?;
    apply(g, row, ty, ty, depth)
}

fn shift(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    ty.is_int().then_some(())?;
    let sign = g.sign();
    let rows = [(Op::Shl, WRAP), (Op::Shr(sign), Flags::EXACT), (Op::ShlSat(sign), NONE)];
    let (op, allowed) = if g.one_in(6) { rows[2] } else { g.pick(&rows[..2]) };
    let x = g.expression(ty, depth);
    let amount = if g.one_in(3) {
        let (any, mask) = (g.operand(ty, depth), g.b.constant(ty, (ty.bits() - 1).into()));
        g.node(Op::And, ty, NONE, &[any, mask])
    } else if let Some(count) = ty.bits().checked_sub(g.pick(&[8, 16, 32])).filter(|_| g.rng.bool())
    {
        // What is left is as wide as a register, which rules look for.
        g.b.constant(ty, count.into())
    } else {
        g.b.constant(ty, g.rng.u32(..ty.bits()).into())
    };
    let flags = flags(g, allowed);
    Some(g.node(op, ty, flags, &[x, amount]))
}

fn division(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    ty.is_int().then_some(())?;
    let sign = g.sign();
    let (op, allowed) = g.pick(&[(Op::Div(sign), Flags::EXACT), (Op::Rem(sign), NONE)]);
    let (x, mut divisor) = (g.expression(ty, depth), g.operand(ty, 0));
    if g.rng.bool() {
        let one = g.b.constant(ty, 1);
        divisor = g.b.binary(Op::Max(Sign::Unsigned), divisor, one);
    }
    let flags = flags(g, allowed);
    Some(g.node(op, ty, flags, &[x, divisor]))
}

fn extremum(g: &mut Generator) -> Extremum {
    g.pick(&[Extremum::Second, Extremum::SkipNan, Extremum::SkipNanOrderZeros, Extremum::KeepNan])
}

fn float(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    use {Op::*, Rounding::*};
    ty.is_float().then_some(())?;
    let (kind, how) =
        (extremum(g), g.pick(&[Down, Up, TowardZero, NearestEven, NearestAway, Current]));
    let (op, arity) = g.pick(&[
        (FAdd, 2),
        (FSub, 2),
        (FMul, 2),
        (FDiv, 2),
        (FNeg, 1),
        (FAbs, 1),
        (CopySign, 2),
        (Sqrt, 1),
        (Fma, 3),
        (Round(how), 1),
        (FMin(kind), 2),
        (FMax(kind), 2),
        (Canonicalize, 1),
    ]);
    apply(g, (op, arity, FAST), ty, ty, depth)
}

fn comparison(g: &mut Generator, source: Type) -> Op {
    use IntCond::*;
    if source.is_float() {
        return Op::FCompare(FloatCond::from_bits_truncate(g.rng.u8(..)));
    }
    let sign = g.sign();
    Op::Compare(g.pick(&[Eq, Ne, Lt(sign), Le(sign), Gt(sign), Ge(sign)]))
}

fn test(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    (ty.element() == Type::I1).then_some(())?;
    let source = ty.of(g.any_element());
    let row = match (g.one_in(4), source.is_float()) {
        (true, true) => (Op::IsClass(g.rng.u16(..1024)), 1, NONE),
        (true, false) => {
            (Op::Overflows(g.pick(&[Checked::Add, Checked::Sub, Checked::Mul]), g.sign()), 2, NONE)
        }
        _ => (comparison(g, source), 2, NONE),
    };
    apply(g, row, ty, source, depth)
}

fn select(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    let shape = if g.one_in(4) { Type::I1 } else { ty.of(Type::I1) };
    let operands = [g.expression(shape, depth.max(1)), g.operand(ty, depth), g.operand(ty, depth)];
    Some(g.node(Op::Select, ty, NONE, &operands))
}

/// A select between the operands of its own compare.
fn extreme(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    let (op, x, y) = (comparison(g, ty), g.expression(ty, depth), g.operand(ty, depth));
    let condition = g.node(op, ty.of(Type::I1), NONE, &[x, y]);
    let operands = g.pick(&[[condition, x, y], [condition, y, x]]);
    Some(g.node(Op::Select, ty, NONE, &operands))
}

fn conversion(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    let source = ty.of(if g.one_in(5) { Type::I1 } else { g.any_element() });
    let (sign, grows) = (g.sign(), source.bits() < ty.bits());
    let nonnegative = if sign == Sign::Unsigned { Flags::NONNEGATIVE } else { NONE };
    let row = match (source.is_float(), ty.is_float()) {
        (false, false) if ty.bits() > 1 && g.one_in(10) => (Op::ThreeWay(sign), 2, NONE),
        (false, true) => (Op::IntToFloat(sign), 1, nonnegative),
        (true, false) => (g.pick(&[Op::FloatToInt(sign), Op::FloatToIntSat(sign)]), 1, NONE),
        _ if source.bits() == ty.bits() => return None,
        (true, true) => (if grows { Op::FloatExtend } else { Op::FloatTrunc }, 1, NONE),
        _ if grows => (Op::Extend(sign), 1, nonnegative),
        _ => (Op::Trunc, 1, WRAP),
    };
    apply(g, row, ty, source, depth)
}

fn bitcast(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    let element = if g.one_in(5) { Type::I1 } else { g.any_element() };
    let lanes = (ty.total_bits() / element.bits()) as usize;
    let source = match lanes {
        1 => element,
        2..=64 if g.any_lanes() != 0 => element.by(lanes),
        _ => Type::int(ty.total_bits()),
    };
    (source != ty && source.total_bits() == ty.total_bits() && source.bits() <= 256)
        .then_some(())?;
    apply(g, (Op::Bitcast, 1, NONE), ty, source, depth)
}

fn freeze(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    apply(g, (Op::Freeze, 1, NONE), ty, ty, depth)
}

fn shuffle(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    ty.is_vector().then_some(())?;
    let count = if g.rng.bool() { ty.lanes() } else { g.any_lanes().max(1) };
    let mut sources = vec![g.expression(ty.by(count), depth)];
    if g.rng.bool() {
        sources.push(g.operand(ty.by(count), depth));
    }
    let (style, start, total) = (g.rng.u8(..5), g.rng.usize(..count), count * sources.len());
    let lane = |i: usize| {
        let position = match style {
            0 => start,
            1 => i + start,
            2 => 2 * i + start % 2,
            3 => i + count * g.rng.usize(..2),
            _ => g.rng.usize(..total),
        } % total;
        match g.rng.u8(..24) {
            0 => Lane::Zero,
            1 => Lane::Undef,
            2 => Lane::Poison,
            _ => Lane::of(position / count, position % count),
        }
    };
    let mask: Vec<Lane> = (0..ty.lanes()).map(lane).collect();
    let id = MaskId(g.b.dag.tables.masks.intern(&mask));
    Some(g.node(Op::Shuffle(id), ty, NONE, &sources))
}

fn index(g: &mut Generator, vector: Type) -> Value {
    let any = g.expression(Type::I64, 0);
    g.b.binary_with(Op::And, any, vector.lanes().next_power_of_two() as u64 - 1)
}

fn insertion(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    ty.is_vector().then_some(())?;
    let scalar = g.expression(ty.element(), depth);
    Some(match g.rng.u8(..4) {
        0 => g.b.splat(scalar, ty.lanes()),
        1 => {
            let lanes: Vec<Value> = (0..ty.lanes()).map(|_| g.operand(ty.element(), 0)).collect();
            g.node(Op::Build, ty, NONE, &lanes)
        }
        2 => {
            let operands = [g.operand(ty, depth), scalar, index(g, ty)];
            g.node(Op::InsertAt, ty, NONE, &operands)
        }
        _ => {
            let vector = g.operand(ty, depth);
            g.b.insert_lane(vector, scalar, g.rng.usize(..ty.lanes()))
        }
    })
}

fn extraction(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    use Reduction::*;
    let lanes = g.any_lanes();
    (!ty.is_vector() && lanes != 0).then_some(())?;
    let (vector, sign) = (g.expression(ty.by(lanes), depth), g.sign());
    Some(match g.rng.u8(..3) {
        0 => {
            let index = index(g, ty.by(lanes));
            g.node(Op::ExtractAt, ty, NONE, &[vector, index])
        }
        1 if ty.is_int() => {
            let kind = g.pick(&[Add, Mul, And, Or, Xor, Min(sign), Max(sign)]);
            g.node(Op::Reduce(kind), ty, NONE, &[vector])
        }
        _ => {
            let lane = g.rng.usize(..lanes) as u32;
            g.node(Op::Extract(lane), ty, NONE, &[vector])
        }
    })
}

fn masked_load(g: &mut Generator, ty: Type, depth: u32) -> Option<Value> {
    (ty.is_vector() && matches!(ty.bits(), 8 | 16 | 32 | 64)).then_some(())?;
    let spread = g.pick(&[Spread::InPlace, Spread::Packed]);
    let operands =
        [g.new_cell(Role::Input, ty), g.operand(ty.of(Type::I1), depth), g.operand(ty, depth)];
    Some(g.node(Op::MaskedLoad(spread), ty, NONE, &operands))
}
