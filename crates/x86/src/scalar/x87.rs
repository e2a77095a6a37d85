//! `x86_fp80`, on the x87's register stack.
//!
//! The allocator knows nothing of that stack. Between operations a value is two integers; each
//! operation is a run of effects that pushes its operands from memory and pops its result to memory.

use super::temporary;
use crate::nodes::instruction;
use faro_dag::legalize::{expand::power_of_two, parts};
use faro_dag::{Builder, Expr, Flags, FloatCond, FramePlace, Op, Sign, SlotRole, Type, Value};
use faro_isa as isa;
use smallvec::SmallVec;

/// An instruction with a memory operand. The immediate is the operand's size.
pub fn access(b: &mut Builder, op: isa::Op, ty: Type, address: Value) {
    b.effect(Op::MachineEffect(instruction(op, Some(ty.bytes() as u8))), &[address]);
}

fn is_written_once(b: &Builder, address: Value) -> bool {
    matches!(b.op(b.base_and_offset(address).0), Op::Frame(FramePlace::Slot(slot))
        if b.tables.slots[slot.index()].role == SlotRole::WrittenOnce)
}

/// The `double` that equals a constant, if a normal one does. It loads much faster.
fn as_double(b: &mut Builder, value: Value) -> Option<Value> {
    const REBIAS: u64 = 16383 - 1023;
    let &[low, high] = &parts(b, value)[..] else { return None };
    let (significand, top) = (b.bits_of(low)?, b.bits_of(high)?);
    let exponent = (top & 0x7fff).wrapping_sub(REBIAS);
    let is_exact = significand >> 63 == 1 && significand.trailing_zeros() >= 11;
    (is_exact && (1..2047).contains(&exponent)).then(|| {
        b.constant(Type::F64, (top >> 15 & 1) << 63 | exponent << 52 | significand << 1 >> 12)
    })
}

/// Where the value was loaded from, if it is still there.
fn loaded_from(b: &Builder, value: Value) -> Option<Value> {
    let source = |part: Value| match b.view(part) {
        (Op::Load, &[address]) if b.is_in_epoch(part) || is_written_once(b, address) => {
            Some(address)
        }
        _ => None,
    };
    match parts(b, value)[..] {
        [whole] => source(whole),
        [low, high] => source(low).filter(|&start| {
            let (base, offset) = b.base_and_offset(start);
            let (Op::Extend(_), &[high]) = b.view(high) else { return false };
            b.ty(high) == Type::I16
                && source(high)
                    .is_some_and(|next| b.base_and_offset(next) == (base, offset.wrapping_add(8)))
        }),
        _ => None,
    }
}

/// Pushes floats, or signed integers of 16, 32 or 64 bits, in order.
pub fn push(b: &mut Builder, values: &[Value]) {
    // Any store or push would hide where the others came from.
    let sources: SmallVec<[Option<Value>; 2]> =
        values.iter().map(|&value| loaded_from(b, value)).collect();
    for (&value, source) in values.iter().zip(sources) {
        let value = as_double(b, value).unwrap_or(value);
        let ty = b.ty(value);
        let address = source.unwrap_or_else(|| {
            let copy = temporary(b, ty);
            b.store(copy, value);
            copy
        });
        access(b, if ty.is_float() { isa::FLD } else { isa::FILD }, ty, address);
    }
}

/// Pops a float, or a signed integer rounded toward zero.
pub fn pop(b: &mut Builder, ty: Type) -> Value {
    pop_by(b, if ty.is_float() { isa::FSTP } else { isa::FISTTP }, ty)
}

fn pop_by(b: &mut Builder, op: isa::Op, ty: Type) -> Value {
    let bytes = u64::from(ty.bytes().next_power_of_two());
    let slot = b.new_slot(bytes, bytes, SlotRole::WrittenOnce);
    let address = b.frame(FramePlace::Slot(slot));
    access(b, op, ty, address);
    b.load(ty, address)
}

pub(super) fn expand(b: &mut Builder, e: Expr) -> Option<Value> {
    let x = e.operands[0];
    let other = if e.ty == Type::F80 { b.ty(x) } else { e.ty };
    let arithmetic = match (e.op, other) {
        (Op::FAdd, _) => Some(isa::FADDP),
        (Op::FSub, _) => Some(isa::FSUBP),
        (Op::FMul, _) => Some(isa::FMULP),
        (Op::FDiv, _) => Some(isa::FDIVP),
        (Op::Sqrt, _) => Some(isa::FSQRT),
        (Op::FloatExtend | Op::FloatTrunc, Type::F32 | Type::F64)
        | (Op::IntToFloat(Sign::Signed) | Op::FloatToInt(Sign::Signed), Type::I32 | Type::I64) => {
            None
        }
        (Op::RoundToInt, Type::I32 | Type::I64) => {
            push(b, &[x]);
            return Some(pop_by(b, isa::FISTP, e.ty));
        }
        (Op::IntToFloat(Sign::Unsigned), Type::I64) => return Some(from_unsigned(b, x)),
        (Op::FCompare(_), _) if e.flags.contains(Flags::SIGNALING) => return None,
        (Op::FCompare(cond), _) if !cond.is_empty() && !cond.is_all() => {
            return Some(compare(b, cond, x, e.operands[1]));
        }
        _ => return None,
    };
    push(b, e.operands);
    if let Some(op) = arithmetic {
        b.effect(Op::MachineEffect(instruction(op, None)), &[]);
    }
    Some(pop(b, e.ty))
}

/// The signed conversion is exact, and `2^64` too little where the top bit is set.
fn from_unsigned(b: &mut Builder, x: Value) -> Value {
    let is_large = b.compare_with(faro_dag::IntCond::Lt(Sign::Signed), x, 0);
    let (wrap, zero) = (power_of_two(b, Type::F32, 64), b.constant(Type::F32, 0));
    let missing = b.select(is_large, wrap, zero);
    push(b, &[x, missing]);
    b.effect(Op::MachineEffect(instruction(isa::FADDP, None)), &[]);
    pop(b, Type::F80)
}

/// The immediate is the condition on the top of the stack and the value below it. Both are popped.
fn compare(b: &mut Builder, cond: FloatCond, x: Value, y: Value) -> Value {
    // The flags make "less" and "unordered" look alike.
    if cond.contains(FloatCond::LESS) != cond.contains(FloatCond::UNORDERED) && cond.swap() != cond
    {
        return compare(b, cond.swap(), y, x);
    }
    push(b, &[y, x]);
    b.make(Op::MachineEffect(instruction(isa::FUCOMIP, Some(cond.bits()))), Type::I1, &[])
}
