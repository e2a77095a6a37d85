//! Legalisation of nodes with a vector result or operand.
//!
//! [`layout`] says how each type is held. The target is offered every node whole, whatever its
//! types, before it is split or padded: it may narrow four registers at once, or divide only the
//! lanes that exist. What is left when all else fails is done lane by lane on scalars.

mod bitcast;
mod extreme;
mod lanewise;
mod layout;
mod mask;
mod masked;
mod memory;
mod movement;
mod promote;
mod reduce;
mod strict;

use super::{join, parts};
use crate::{Builder, Expr, Kind, Op, Sign, Spread, Type, Value, Values};
pub(super) use extreme::Orderings;

use layout::{Layout, registers};
pub(super) use mask::ParameterWidths;
pub use mask::held_width as mask_width;
pub(super) use movement::Spills;

/// What stands in for a node that has an illegal type, or that the target neither selects nor
/// expands. `None` refuses it.
pub(super) fn node(b: &mut Builder, e: Expr) -> Option<Value> {
    if let Some(value) = masked::with_defined_mask(b, e)
        .or_else(|| strict::without_padding(b, e))
        .or_else(|| promote::node(b, e))
    {
        return Some(value);
    }
    if !super::has_legal_types(b, e)
        && let Some(value) = { b.target }.expand(b, e)
    {
        return Some(value);
    }
    Some(match e.view() {
        // Each user cuts a constant up for itself, so a mask takes the width that its user wants.
        (op, []) if op.kind() == Kind::Constant => b.insert(e),
        (Op::Shuffle(id), sources) => movement::shuffle(b, e.ty, sources, id),
        (Op::Build, scalars) => movement::build(b, e.ty, scalars),
        (Op::FromScalar, &[x]) => movement::from_scalar(b, e.ty, x),
        (Op::Extract(lane), &[x]) => movement::extract(b, x, lane as usize),
        (Op::ExtractAt, &[x, index]) => movement::extract_at(b, x, index),
        (Op::InsertAt, &[x, scalar, index]) => movement::insert_at(b, x, scalar, index),
        (Op::Bitcast, &[x]) => bitcast::bitcast(b, x, e.ty)?,
        (Op::Reduce(kind), &[x]) => reduce::reduce(b, kind, e.flags, x)?,
        (Op::Load | Op::OrderedLoad, &[address]) => memory::load(b, e, address)?,
        (Op::Store | Op::OrderedStore, &[address, x]) => memory::store(b, e, address, x)?,
        (Op::MaskedLoad(spread) | Op::MaskedStore(spread), &[address, mask, data]) => {
            // Lanes that share a byte cannot be touched apart.
            if spread == Spread::InPlace && !b.ty(data).bits().is_multiple_of(8) {
                return None;
            }
            let is_load = e.ty != Type::VOID;
            masked::Access { is_load, spread, address, mask, data }.legalize(b)
        }
        (Op::KeepAlive, values) => {
            let mut held = Vec::new();
            for &value in values.iter().filter(|&&value| b.op(value) == Op::Parts) {
                parts(b, value).iter().for_each(|&part| held.extend(parts(b, part)));
            }
            held.extend(values.iter().filter(|&&value| b.is_legal_type(b.ty(value))));
            b.effect(Op::KeepAlive, &held)
        }
        (Op::Machine(_) | Op::MachineTest(..), _) => return None,
        (op, _) if op.kind().is_root() || !e.ty.is_vector() => return None,
        (Op::Result(_) | Op::Argument(_), _) => return None,
        _ => lanewise::node(b, e),
    })
}

/// Adds the block parameters that hold an old one of an illegal type.
pub(super) fn parameter(b: &mut Builder, widths: &ParameterWidths, old: Value, ty: Type) -> Value {
    let held = match Layout::of(ty) {
        Layout::Mask if let Some(word) = mask::word_between_blocks(b, ty) => {
            // Only `Parts` nodes, which make no code, may come between parameters.
            let word = b.parameter(word);
            let exact = Type::int(ty.lanes() as u32);
            let bits = if b.is_legal_type(exact) { word } else { join(b, exact, &[word]) };
            return join(b, ty, &[bits]);
        }
        Layout::Registers => ty,
        Layout::Promoted => {
            let wide = promote::holder_type(b, ty);
            let held = if b.is_legal_type(wide) {
                b.parameter(wide)
            } else {
                parameter(b, widths, old, wide)
            };
            return join(b, ty, &[held]);
        }
        Layout::Mask => ty.of(Type::int(widths.of(old))),
        Layout::Scalars => {
            let lane = |_| match ty.element() {
                element if b.is_legal_type(element) => b.parameter(element),
                element => super::scalar::parameter(b, element),
            };
            let lanes: Values = (0..ty.lanes()).map(lane).collect();
            return join(b, ty, &lanes);
        }
    };
    let parameters: Values =
        layout::pieces(b, held).map(|piece| b.parameter(piece.register)).collect();
    join(b, ty, &parameters)
}

/// Appends what an edge passes for the `old` parameter, which has an illegal type.
pub(super) fn argument(
    b: &mut Builder,
    widths: &ParameterWidths,
    old: Value,
    argument: Value,
    out: &mut Vec<Value>,
) {
    let ty = b.ty(argument);
    match Layout::of(ty) {
        Layout::Registers | Layout::Promoted => {
            let held = promote::holder(b, argument);
            out.extend(registers(b, held));
        }
        Layout::Mask if let Some(word) = mask::word_between_blocks(b, ty) => {
            let bits = b.bitcast(argument, Type::int(ty.lanes() as u32));
            out.push(b.convert(Sign::Unsigned, bits, word));
        }
        Layout::Mask => {
            let lanes = mask::to_lanes(b, argument, widths.of(old));
            out.extend(registers(b, lanes));
        }
        Layout::Scalars => {
            for lane in 0..ty.lanes() {
                let scalar = b.extract(argument, lane);
                out.extend(parts(b, scalar));
            }
        }
    }
}
