//! Operations that treat each lane alone: split, padded, or as a last resort done on scalars.

use super::layout::{Layout, assemble, registers};
use super::layout::{Piece, carrier, pieces};
use super::mask;
use crate::legalize::expand;
use crate::legalize::parts;
use crate::{Builder, Expr, Flags, Kind, Lane, Op, Sign, Type, Value, Values};

/// Keeps the lanes of a vector that is viewed as narrower ones within what a type can count.
const MOST_LANES_AT_ONCE: usize = 1024;

pub fn node(b: &mut Builder, e: Expr) -> Value {
    in_registers(b, e).unwrap_or_else(|| scalarize(b, e))
}

fn in_registers(b: &mut Builder, e: Expr) -> Option<Value> {
    use Layout::{Mask, Registers, Scalars};
    let source = *e.operands.last()?;
    let from = b.ty(source);
    match (Layout::of(from), Layout::of(e.ty)) {
        (Scalars | Layout::Promoted, _) | (_, Scalars | Layout::Promoted) => None,
        (Mask, Mask) => mask::logic(b, e),
        (Mask, Registers) => mask::convert(b, e, source),
        (Registers, Mask) => match e.op {
            Op::Trunc => Some(mask::truncate(b, source)),
            Op::Compare(_) | Op::FCompare(_) if carrier(from) == from => {
                let lanes = b.build(Expr { ty: from.as_int(), ..e });
                Some(mask::from_lanes(b, lanes))
            }
            Op::FloatToInt(_) | Op::FloatToIntSat(_) | Op::RoundToInt => None,
            _ => expand::node(b, e),
        },
        (Registers, Registers) => packed(b, e, source),
    }
}

fn packed(b: &mut Builder, e: Expr, source: Value) -> Option<Value> {
    let from = b.ty(source);
    if let (Op::Select, &[condition, yes, no]) = e.view()
        && Layout::of(b.ty(condition)) == Layout::Mask
    {
        let condition = mask::to_lanes(b, condition, e.ty.bits());
        return Some(b.build(Expr { operands: &[condition, yes, no], ..e }));
    }
    let only_moves = matches!(e.op, Op::Select | Op::Freeze | Op::Opaque);
    let is_small_float = !only_moves && (carrier(from) != from || carrier(e.ty) != e.ty);
    if from.bits() != e.ty.bits() || is_conversion(e.op) || is_small_float {
        return change_width(b, e, source);
    }
    if b.is_legal_type(e.ty) {
        return expand::node(b, e);
    }
    let is_short = pieces(b, e.ty).count() == 1;
    let pieces = pieces(b, e.ty);
    // A padding lane must not divide by zero.
    if is_short && matches!(e.op, Op::Div(_) | Op::Rem(_)) {
        b.lane_of(source, 0)?;
    }
    let held: smallvec::SmallVec<[Values; 3]> = e
        .operands
        .iter()
        .map(|&x| if b.ty(x).is_vector() { registers(b, x) } else { Values::new() })
        .collect();
    let apply = |(index, piece): (usize, Piece)| {
        let is_padded = piece.count < piece.register.lanes();
        // The short end of a long vector is offered to the target as it is.
        let count = if is_short || piece.count == 1 && !can_trap(e.op) {
            piece.register.lanes()
        } else {
            piece.count
        };
        let operand = |(&whole, held): (&Value, &Values)| match held.get(index) {
            Some(&register) => assemble(b, b.ty(register).by(count), &[register]),
            None => whole,
        };
        let operands: Values = e.operands.iter().zip(&held).map(operand).collect();
        let flags = if is_padded { e.flags - Flags::POISON } else { e.flags };
        let result =
            b.build(Expr { op: e.op, ty: piece.register.by(count), flags, operands: &operands });
        registers(b, result)[0]
    };
    let results: Values = pieces.enumerate().map(apply).collect();
    Some(assemble(b, e.ty, &results))
}

fn can_trap(op: Op) -> bool {
    op.kind() == Kind::Guarded
}

fn is_conversion(op: Op) -> bool {
    matches!(op, Op::FloatToInt(_) | Op::FloatToIntSat(_) | Op::RoundToInt | Op::IntToFloat(_))
}

/// A node whose operands and result do not lie in the same lanes.
fn change_width(b: &mut Builder, e: Expr, source: Value) -> Option<Value> {
    let (from, lanes) = (b.ty(source), e.ty.lanes());
    let step = b.vectors.most_lanes(if from.bits() > e.ty.bits() { from } else { e.ty });
    match e.op {
        Op::Trunc | Op::Extend(Sign::Unsigned) if lanes > MOST_LANES_AT_ONCE => {
            Some(in_chunks(b, e, MOST_LANES_AT_ONCE))
        }
        Op::Extend(Sign::Unsigned) if lanes > step && address_of(b, source, 0, step).is_some() => {
            Some(in_chunks(b, e, step))
        }
        // Extending the padding too keeps the high bits of every lane known.
        Op::Extend(Sign::Unsigned)
            if e.ty.total_bits() < b.vectors.widest && !b.is_legal_type(e.ty) =>
        {
            let register = pieces(b, e.ty).next()?.register;
            let padded = b.subvector(source, 0, register.lanes());
            let extended = b.convert(Sign::Unsigned, padded, register);
            Some(assemble(b, e.ty, &[extended]))
        }
        Op::Trunc => {
            let (narrow, ratio) =
                (b.reinterpret(source, e.ty.element()), from.bits() / e.ty.bits());
            Some(b.shuffle_by(&[narrow], lanes, |i| Lane::of(0, i * ratio as usize)))
        }
        Op::Extend(Sign::Unsigned) => {
            let ratio = (e.ty.bits() / from.bits()) as usize;
            let spaced = b.shuffle_by(&[source], lanes * ratio, |i| {
                if i % ratio == 0 { Lane::of(0, i / ratio) } else { Lane::Zero }
            });
            Some(b.bitcast(spaced, e.ty))
        }
        _ => {
            if lanes > step && e.operands.len() == 1 {
                Some(in_chunks(b, e, step))
            } else {
                expand::node(b, e)
            }
        }
    }
}

pub fn in_chunks(b: &mut Builder, e: Expr, step: usize) -> Value {
    let chunk = |start: usize| {
        let count = step.min(e.ty.lanes() - start);
        let operands: Values = e.operands.iter().map(|&x| chunk_of(b, x, start, count)).collect();
        b.build(Expr { ty: e.ty.by(count), operands: &operands, ..e })
    };
    let chunks: Values = (0..e.ty.lanes()).step_by(step).map(chunk).collect();
    b.concatenate(&chunks)
}

fn scalarize(b: &mut Builder, e: Expr) -> Value {
    let element = e.ty.element();
    let lane = |i| {
        let mut operands: Values = e
            .operands
            .iter()
            .map(|&x| if b.ty(x).is_vector() { scalar_of(b, x, i) } else { x })
            .collect();
        if e.op == Op::Select {
            operands[0] = b.convert(Sign::Unsigned, operands[0], Type::I1);
        }
        if matches!(e.op, Op::Compare(_) | Op::FCompare(_)) {
            let holds = b.build(Expr { ty: Type::I1, operands: &operands, ..e });
            return b.convert(Sign::Signed, holds, element);
        }
        b.build(Expr { ty: element, operands: &operands, ..e })
    };
    let scalars: Values = (0..e.ty.lanes()).map(lane).collect();
    b.make(Op::Build, e.ty, &scalars)
}

/// Where lane `start` and the `count - 1` after it lie in memory, if the vector was loaded only for
/// the node being built. A narrower load then saves taking it apart, and can fold into its user.
fn address_of(b: &mut Builder, vector: Value, start: usize, count: usize) -> Option<Value> {
    let ty = b.ty(vector);
    if Layout::of(ty) != Layout::Registers || !b.optimizes() || !b.has_one_use(vector) {
        return None;
    }
    let (full, lane_bytes) = (b.vectors.most_lanes(ty), ty.element().bytes() as usize);
    let mut holder = *parts(b, vector).get(start / full)?;
    while let (Op::Bitcast | Op::FromScalar, &[inner]) = b.view(holder) {
        holder = inner;
    }
    let (Op::Load, &[address]) = b.view(holder) else { return None };
    let is_inside = (start % full + count) * lane_bytes <= b.ty(holder).bytes() as usize;
    (is_inside && b.is_in_epoch(holder))
        .then(|| b.offset(address, (start % full * lane_bytes) as i64))
}

fn scalar_of(b: &mut Builder, vector: Value, lane: usize) -> Value {
    match address_of(b, vector, lane, 1) {
        Some(address) => b.load(b.ty(vector).element(), address),
        None => b.extract(vector, lane),
    }
}

fn chunk_of(b: &mut Builder, vector: Value, start: usize, count: usize) -> Value {
    match address_of(b, vector, start, count) {
        Some(address) => b.load(b.ty(vector).by(count), address),
        None => b.subvector(vector, start, count),
    }
}
