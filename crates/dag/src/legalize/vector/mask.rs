//! Vectors of `i1`. A mask stays in the form that its producer gave it until a user needs another:
//!
//! - **lanes**: the registers of an integer vector whose lanes are all ones or all zeros;
//! - **bits**: one integer with a bit for each lane, or an `i1` for lane 0 alone;
//! - a constant, which has no form yet.

use super::bitcast;
use super::layout::{Layout, assemble, registers};
use crate::legalize::{join, parts};
use crate::{Builder, Dag, Expr, Flags, IntCond, Lane, MaskForm, Op, Sign, Type, Value, Values};
use smallvec::SmallVec;

/// During legalisation, the width of a mask's lanes, if it has any yet.
pub fn held_width(dag: &Dag, mask: Value) -> Option<u32> {
    match dag.view(mask) {
        (Op::Parts, &[first, ..]) if dag.ty(first).is_vector() => Some(dag.ty(first).bits()),
        _ => None,
    }
}

/// The integer that holds a mask, if it is in that form.
pub fn held_bits(dag: &Dag, mask: Value) -> Option<Value> {
    match dag.view(mask) {
        (Op::Parts, &[bits]) if !dag.ty(bits).is_vector() => Some(bits),
        _ => None,
    }
}

/// The word in which a mask goes from block to block, if the target keeps it as bits.
pub fn word_between_blocks(dag: &Dag, ty: Type) -> Option<Type> {
    let is_bits = dag.vectors.masks == MaskForm::Bits && ty.lanes() <= 64;
    is_bits.then(|| Type::int(ty.lanes().next_power_of_two().max(8) as u32))
}

/// The widest lanes that fit the narrowest register.
pub fn default_width(dag: &Dag, ty: Type) -> u32 {
    (dag.vectors.narrowest / ty.lanes().next_power_of_two() as u32).clamp(8, 64)
}

/// The width to which a mask is cheapest to sign-extend.
pub fn own_width(dag: &Dag, mask: Value) -> u32 {
    held_width(dag, mask).unwrap_or(default_width(dag, dag.ty(mask)))
}

/// The width at which masks meet: the widest that needs only one register, or else the narrowest.
fn common_width(dag: &Dag, masks: &[Value], ty: Type) -> u32 {
    let widths = masks.iter().filter_map(|&mask| held_width(dag, mask));
    let fitting = widths.clone().filter(|width| width * ty.lanes() as u32 <= dag.vectors.widest);
    fitting.max().or(widths.min()).unwrap_or(default_width(dag, ty))
}

/// The mask of several integer lanes that are all ones or all zeros.
pub fn from_lanes(b: &mut Builder, lanes: Value) -> Value {
    let ty = b.ty(lanes).of(Type::I1);
    let held = registers(b, lanes);
    join(b, ty, &held)
}

/// The mask sign-extended to `width`, which registers have lanes of.
pub fn to_lanes(b: &mut Builder, mask: Value, width: u32) -> Value {
    let ty = b.ty(mask).of(Type::int(width));
    if let Some(bits) = held_bits(b, mask) {
        return spread(b, bits, ty);
    }
    let Some(held) = held_width(b, mask) else {
        return match b.op(mask) {
            Op::Poison => b.make(Op::Poison, ty, &[]),
            _ => b.convert(Sign::Signed, mask, ty),
        };
    };
    let lanes = assemble(b, ty.of(Type::int(held)), &parts(b, mask));
    if width < held {
        return b.build(Expr::new(Op::Trunc, ty, &[lanes]).with_flags(Flags::NSW));
    }
    b.convert(Sign::Signed, lanes, ty)
}

/// Copies to each lane the part of the integer that has its bit, and tests that bit.
fn spread(b: &mut Builder, bits: Value, ty: Type) -> Value {
    if b.ty(bits) == Type::I1 {
        let first = b.convert(Sign::Signed, bits, ty.element());
        let first = b.make(Op::FromScalar, ty, &[first]);
        return b.shuffle_by(&[first], ty.lanes(), |i| {
            if i == 0 { Lane::of(0, 0) } else { Lane::Zero }
        });
    }
    let width = ty.bits() as usize;
    let source = bitcast::in_registers(b, bits, ty.element());
    let copies = b.shuffle_by(&[source], ty.lanes(), |i| Lane::of(0, i / width));
    let own = b.constant_by(ty, |i| 1 << (i % width));
    let kept = b.binary(Op::And, copies, own);
    b.make(Op::Compare(IntCond::Eq), ty, &[kept, own])
}

pub fn extract(b: &mut Builder, mask: Value, lane: usize) -> Value {
    let holder = match held_bits(b, mask) {
        Some(bits) if lane >= b.ty(bits).bits() as usize => b.constant(Type::I1, 0),
        Some(bits) => b.binary_with(Op::Shr(Sign::Unsigned), bits, lane as u64),
        None => {
            let lanes = to_lanes(b, mask, own_width(b, mask));
            b.extract(lanes, lane)
        }
    };
    b.convert(Sign::Unsigned, holder, Type::I1)
}

pub fn shuffle(b: &mut Builder, sources: &[Value], lanes: &[Lane]) -> Value {
    let width = common_width(b, sources, Type::I1.by(lanes.len()));
    // An undef `i1` is still 0 or 1, so its lane may not hold other bits.
    let define = |&lane: &Lane| if lane == Lane::Undef { Lane::Zero } else { lane };
    let lanes: SmallVec<[Lane; 32]> = lanes.iter().map(define).collect();
    let sources: Values = sources.iter().map(|&source| to_lanes(b, source, width)).collect();
    let shuffled = b.shuffle(&sources, &lanes);
    from_lanes(b, shuffled)
}

/// A lane-wise node whose result and last operand are masks.
pub fn logic(b: &mut Builder, e: Expr) -> Option<Value> {
    use {
        Op::{Add, AddSat, And, Compare, Freeze, Max, Min, Mul, Opaque, Or, Select, Sub, Xor},
        Sign::{Signed, Unsigned},
    };
    let op = match e.op {
        Add | Sub | Compare(IntCond::Ne) => Xor,
        Mul | Min(Unsigned) | Max(Signed) => And,
        Max(Unsigned) | Min(Signed) | AddSat(_) => Or,
        op @ (And | Or | Xor | Freeze | Opaque | Select) => op,
        Compare(_) => return crate::legalize::expand::node(b, e),
        _ => return None,
    };
    let is_mask = |b: &Builder, x: Value| b.ty(x).is_vector();
    let bits = Type::int(e.ty.lanes().min(64) as u32);
    let is_in_bits = |&x: &Value| held_bits(b, x).is_some_and(|x| b.ty(x) == bits);
    if op != Select && e.ty.lanes() <= 64 && e.operands.iter().all(is_in_bits) {
        let operands: Values = e.operands.iter().map(|&x| b.bitcast(x, bits)).collect();
        let result = b.make(op, bits, &operands);
        return Some(join(b, e.ty, &[result]));
    }
    let width = common_width(b, e.operands, e.ty);
    let ty = e.ty.of(Type::int(width));
    let operands: Values =
        e.operands.iter().map(|&x| if is_mask(b, x) { to_lanes(b, x, width) } else { x }).collect();
    let mut lanes = b.make(op, ty, &operands);
    // A poison lane may hold any bits, and all users must agree on what it became.
    if op == Freeze {
        lanes = spread_sign(b, lanes);
    }
    Some(from_lanes(b, lanes))
}

fn spread_sign(b: &mut Builder, x: Value) -> Value {
    let zero = b.constant(b.ty(x), 0);
    b.make(Op::Compare(IntCond::Lt(Sign::Signed)), b.ty(x), &[x, zero])
}

/// The low bit of each lane.
pub fn truncate(b: &mut Builder, x: Value) -> Value {
    let ty = b.ty(x);
    // x86 has no shift of bytes, but bits that cross into the next byte do not reach its top.
    let shifted = if ty.bits() == 8 && ty.lanes().is_multiple_of(2) {
        let words = b.reinterpret(x, Type::I16);
        let words = b.binary_with(Op::Shl, words, 7);
        b.bitcast(words, ty)
    } else {
        b.binary_with(Op::Shl, x, (ty.bits() - 1).into())
    };
    let lanes = spread_sign(b, shifted);
    from_lanes(b, lanes)
}

/// A conversion from a mask to a type that lies in registers.
pub fn convert(b: &mut Builder, e: Expr, mask: Value) -> Option<Value> {
    let lanes = to_lanes(b, mask, e.ty.bits());
    Some(match e.op {
        Op::Extend(Sign::Signed) => lanes,
        Op::Extend(Sign::Unsigned) if e.ty.bits() == 8 => b.binary_with(Op::And, lanes, 1),
        Op::Extend(Sign::Unsigned) => {
            b.binary_with(Op::Shr(Sign::Unsigned), lanes, (e.ty.bits() - 1).into())
        }
        Op::IntToFloat(sign) if e.ty.bits() >= 32 => {
            let one = b.float_constant(e.ty, if sign == Sign::Signed { -1.0 } else { 1.0 });
            let one = b.bitcast(one, e.ty.as_int());
            let chosen = b.binary(Op::And, lanes, one);
            b.bitcast(chosen, e.ty)
        }
        _ => return None,
    })
}

/// The lane width of each block parameter that is a mask: that of a compare which feeds it.
pub struct ParameterWidths(Vec<(Value, u32)>);

impl ParameterWidths {
    /// How many nodes the search for one parameter's producer may visit.
    const REACH: usize = 32;

    pub fn new(dag: &Dag) -> ParameterWidths {
        let parameters = dag.cfg.order().iter().flat_map(|&block| dag.parameters(block));
        let masks = parameters.filter(|&&x| Layout::of(dag.ty(x)) == Layout::Mask);
        let width = |x| Self::search(dag, x).unwrap_or(default_width(dag, dag.ty(x)));
        let mut widths: Vec<_> = masks.map(|&x| (x, width(x))).collect();
        widths.sort_unstable();
        ParameterWidths(widths)
    }

    pub fn of(&self, parameter: Value) -> u32 {
        self.0[self.0.partition_point(|&(other, _)| other < parameter)].1
    }

    fn search(dag: &Dag, parameter: Value) -> Option<u32> {
        let mut seen = SmallVec::<[Value; Self::REACH]>::from_elem(parameter, 1);
        for next in 0..Self::REACH {
            let value = *seen.get(next)?;
            let feeding: Values = match dag.op(value) {
                Op::Parameter => dag.incoming(value).take(Self::REACH).map(|(_, x)| x).collect(),
                Op::Bitcast | Op::Load | Op::OrderedLoad => continue,
                _ => dag.operands(value).iter().take(Self::REACH).copied().collect(),
            };
            for x in feeding {
                match Layout::of(dag.ty(x)) {
                    Layout::Registers => return Some(dag.ty(x).bits()),
                    Layout::Mask if !seen.contains(&x) => seen.push(x),
                    _ => {}
                }
            }
        }
        None
    }
}
