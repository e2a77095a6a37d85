//! Which of x86's own combine rules apply to a node that involves vectors.

use super::registers::is_packed;
use super::{estimate, look_up, low_lane, masked, neighbours, products, shift, signs, truncation};
use crate::avx512::{self, is_zmm};
use crate::nodes::op_of;

use faro_dag::{Builder, Expr, Mask, Op, Sign, Spread, Value};
use faro_isa::{VPMULDQ, VPMULUDQ};

pub fn combine(b: &mut Builder, e: Expr) -> Option<Value> {
    if b.is_legal() { in_registers(b, e) } else { of_any_length(b, e) }
}

/// Before legalisation, while extensions and addresses are still whole.
fn of_any_length(b: &mut Builder, e: Expr) -> Option<Value> {
    match e.view() {
        (Op::ExtractAt, &[table, index]) => look_up::by_lane_of_indices(b, table, index),
        (Op::MaskedStore(Spread::Scattered), &[addresses, mask, data])
            if avx512::is_enabled(b) && is_packed(b.ty(data)) =>
        {
            masked::indexed(b, e.op, addresses, mask, data)
        }
        _ if !is_packed(e.ty) => None,
        (Op::Shl | Op::Shr(_), &[x, amount]) if e.ty.bits() <= 16 => {
            shift::by_zero_or_one(b, e.op, x, amount)
        }
        (Op::Shr(sign), &[x, amount]) if e.ty.bits() == 32 && b.bits_of(amount) == Some(16) => {
            truncation::extended_high_product(b, sign, x)
        }
        (Op::MaskedLoad(Spread::InPlace), &[address, mask, others]) => {
            masked::between_ends(b, address, mask, others)
        }
        (Op::Trunc, &[x]) if is_packed(b.ty(x)) => truncation::combine(b, e, x),
        (Op::Add, &[x, y]) if e.ty.bits() == 32 => products::pairs_of_words(b, x, y),
        (Op::Add | Op::AddSat(Sign::Signed), &[x, y]) if e.ty.bits() == 16 => {
            products::pairs_of_bytes(b, e.op, x, y)
        }
        (Op::Mul, &[x, y]) if e.ty.bits() == 64 => products::product_of_low_halves(b, x, y),
        (Op::MaskedLoad(Spread::Scattered), &[addresses, mask, others]) => {
            masked::indexed(b, e.op, addresses, mask, others)
        }
        _ => None,
    }
}

fn in_registers(b: &mut Builder, e: Expr) -> Option<Value> {
    match e.view() {
        // A node that a rule has just built may not be legal yet.
        _ if !b.is_legal_type(e.ty) || !e.operands.iter().all(|&x| b.is_legal_type(b.ty(x))) => {
            None
        }
        (Op::Machine(machine) | Op::MachineEffect(machine), _)
            if !machine.decorations.is_empty() =>
        {
            None
        }
        (Op::FDiv, &[x, y]) if !is_zmm(e.ty) => estimate::over_root(b, e, x, y),
        (Op::Shl | Op::Shr(_), &[x, amount]) if b.splat_of(amount).is_none() => {
            shift::without_broadcast(b, e.op, x, amount)
        }
        (Op::Shuffle(id), &[first, second]) => {
            let mask = Mask::from(b.mask(id));
            neighbours::alternating(b, e.ty, &mask, [first, second])
                .or_else(|| low_lane::merged(b, e, &mask))
        }
        (Op::Add | Op::Sub | Op::FAdd | Op::FSub, &[x, y]) if !is_zmm(e.ty) => {
            neighbours::horizontal(b, e, x, y)
        }
        (Op::Extend(Sign::Signed), &[x]) => neighbours::extension_in_place(b, e.ty, x),
        (Op::Mul, &[x, y]) if e.ty.bits() == 32 => products::product_of_words(b, x, y),
        (Op::Machine(machine), &[x, y]) if matches!(op_of(machine), VPMULUDQ | VPMULDQ) => {
            products::without_high_halves(b, e, [x, y])
        }
        (Op::Machine(machine), &[x, y, z]) if b.op(z) == Op::FNeg => {
            neighbours::with_negated_addend(b, op_of(machine), [x, y, z])
                .or_else(|| signs::combine(b, e))
        }
        _ if is_zmm(e.ty) => None,
        _ => signs::combine(b, e),
    }
}
