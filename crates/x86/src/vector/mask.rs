//! Masks out of vector registers: as bits, and as "any" or "all".

use super::registers::{operands_of, padded, split};
use crate::nodes::MachineNodes;
use faro_dag::{Builder, IntCond, Op, Reduction, Sign, Type, Value, Values, legalize};
use faro_isa::{self as isa, Cond};

/// An `i32` of the top bits of a register's lanes of 8, 32 or 64 bits.
pub fn move_mask(b: &mut Builder, register: Value) -> Value {
    let op = match b.ty(register).bits() {
        8 => isa::VPMOVMSKB,
        32 => isa::VMOVMSKPS,
        _ => isa::VMOVMSKPD,
    };
    b.machine(op, Type::I32, &[register])
}

pub fn to_bits(b: &mut Builder, mask: Value, ty: Type) -> Option<Value> {
    let lanes = b.ty(mask).lanes() as u32;
    let mut width = legalize::mask_width(b, mask)?;
    // Beyond two registers, a pack costs less than moving and merging their bits.
    while width == 16 || (width > 8 && width * lanes > 512) {
        width /= 2;
    }
    let wide = b.convert(Sign::Signed, mask, b.ty(mask).of(Type::int(width)));
    let whole = if lanes <= 32 { Type::I32 } else { Type::int(lanes.max(64)) };
    let mut bits = b.constant(whole, 0);
    for (piece, position) in
        split(b, wide, 256).into_iter().zip((0..).step_by(256 / width as usize))
    {
        let register = padded(b, piece);
        let moved = move_mask(b, register);
        let moved = b.convert(Sign::Unsigned, moved, whole);
        let placed = b.binary_with(Op::Shl, moved, position);
        bits = b.binary(Op::Or, bits, placed);
    }
    Some(b.convert(Sign::Unsigned, bits, ty))
}

/// Whether any or all lanes are on, if none of the mask's registers is padded.
pub fn reduce(b: &mut Builder, kind: Reduction, mask: Value) -> Option<Value> {
    let ty = b.ty(mask).of(Type::int(legalize::mask_width(b, mask)?));
    let is_whole = ty.total_bits() == 128 || ty.total_bits().is_multiple_of(256);
    if !is_whole || !matches!(kind, Reduction::And | Reduction::Or) {
        return None;
    }
    let wide = b.convert(Sign::Signed, mask, ty);
    let registers = split(b, wide, 256);
    // any(!m) is !all(m).
    let inverses: Option<Values> = registers.iter().map(|&register| b.not_of(register)).collect();
    let (is_inverted, registers) = (inverses.is_some(), inverses.unwrap_or(registers));
    let needs_all = (kind == Reduction::And) != is_inverted;
    let holds = |cond: Cond| if is_inverted { cond.invert() } else { cond };

    // Lanes are all equal exactly if no bit differs.
    let sides = |&register: &Value| operands_of(b, Op::Compare(IntCond::Eq), register);
    if needs_all && let Some(compared) = registers.iter().map(sides).collect::<Option<Vec<_>>>() {
        let differences: Values = compared.iter().map(|&[x, y]| b.binary(Op::Xor, x, y)).collect();
        let any = differences.into_iter().reduce(|x, y| b.binary(Op::Or, x, y))?;
        return Some(b.machine_test(isa::VPTEST, holds(Cond::E), &[any, any]));
    }
    let op = if needs_all { Op::And } else { Op::Or };
    let register = registers.into_iter().reduce(|x, y| b.binary(op, x, y))?;
    if !needs_all && ty.bits() >= 32 {
        let test = if ty.bits() == 32 { isa::VTESTPS } else { isa::VTESTPD };
        return Some(b.machine_test(test, holds(Cond::Ne), &[register, register]));
    }
    let register = if ty.bits() == 16 { b.reinterpret(register, Type::I8) } else { register };
    let (bits, all) = (move_mask(b, register), faro_dag::low_bits(b.ty(register).lanes() as u32));
    let cond = if needs_all != is_inverted { IntCond::Eq } else { IntCond::Ne };
    Some(b.compare_with(cond, bits, if needs_all { all } else { 0 }))
}
