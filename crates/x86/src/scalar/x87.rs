//! `x86_fp80`, on the x87's register stack.
//!
//! The allocator knows nothing of that stack. Between operations a value is two integers; each
//! operation is a run of effects that pushes its operands from memory and pops its result to memory.
//! The machine pass `x87-stack` then leaves on the stack what is soon pushed again.

use crate::nodes::{instruction, op_of};
use faro_dag::legalize::{expand::power_of_two, parts};
use faro_dag::{Builder, Expr, Flags, FloatCond, FramePlace, Op, Sign, SlotRole, Type, Value};
use faro_isa as isa;

/// An instruction with a memory operand. The immediate is the operand's size. `fld` may be given
/// a float constant in place of an address.
pub fn access(b: &mut Builder, op: isa::Op, ty: Type, address: Value) {
    b.effect(Op::MachineEffect(instruction(op, Some(ty.bytes() as u8))), &[address]);
}

fn is_written_once(b: &Builder, address: Value) -> bool {
    matches!(b.op(b.base_and_offset(address).0), Op::Frame(FramePlace::Slot(slot))
        if b.tables.slots[slot.index()].role == SlotRole::WrittenOnce)
}

/// The address of a new slot that one node is to write.
fn private_slot(b: &mut Builder, ty: Type) -> Value {
    let bytes = u64::from(ty.bytes().next_power_of_two());
    let slot = b.new_slot(bytes, bytes, SlotRole::WrittenOnce);
    b.frame(FramePlace::Slot(slot))
}

/// The shortest float that equals a constant, if a normal one or zero does. It loads much faster.
fn as_short_constant(b: &mut Builder, value: Value) -> Option<Value> {
    const REBIAS: u64 = 16383 - 1023;
    if b.ty(value) != Type::F80 {
        let is_short = matches!(b.ty(value), Type::F32 | Type::F64);
        return (is_short && b.bits_of(value).is_some() && !b.is_all_ones(value)).then_some(value);
    }
    let (significand, top) = match (b.limbs_of(value), &parts(b, value)[..]) {
        (Some(&[low, high]), _) => (low, high),
        (_, &[low, high]) => (b.bits_of(low)?, b.bits_of(high)?),
        _ => return None,
    };
    let (sign, exponent) = ((top >> 15 & 1) << 63, (top & 0x7fff).wrapping_sub(REBIAS));
    let is_exact = significand >> 63 == 1 && significand.trailing_zeros() >= 11;
    let double = match (significand, top & 0x7fff) {
        (0, 0) => f64::from_bits(sign),
        _ if is_exact && (1..2047).contains(&exponent) => {
            f64::from_bits(sign | exponent << 52 | significand << 1 >> 12)
        }
        _ => return None,
    };
    let single = double as f32;
    let is_single = f64::from(single) == double && !single.is_subnormal();
    Some(b.float_constant(if is_single { Type::F32 } else { Type::F64 }, double))
}

/// Whether nothing since a load can have changed what it read.
fn is_unchanged(b: &Builder, load: Value) -> bool {
    const MAX_DISTANCE: usize = 96;
    let is_harmless = |value| match b.view(value) {
        (Op::Store, &[address, _]) => is_written_once(b, address),
        (Op::MachineEffect(machine), operands) => match op_of(machine) {
            isa::FLD | isa::FILD | isa::FADDP | isa::FSUBP | isa::FMULP | isa::FDIVP => true,
            isa::FSQRT | isa::FCHS | isa::FABS | isa::FUCOMIP => true,
            isa::FSTP | isa::FISTP | isa::FISTTP => is_written_once(b, operands[0]),
            _ => false,
        },
        _ => !b.kind(value).is_root(),
    };
    // Debug notes may add constants, so those do not count.
    let mut since = (load.0..b.node_count() as u32).map(Value).filter(|&x| !b.is_constant(x));
    b.is_in_epoch(load)
        || is_written_once(b, b.operands(load)[0])
        || (since.by_ref().take(MAX_DISTANCE).all(is_harmless) && since.next().is_none())
}

/// Where the value was loaded from, if it is still there.
fn loaded_from(b: &Builder, value: Value) -> Option<Value> {
    let source = |part: Value| match b.view(part) {
        (Op::Load, &[address]) if is_unchanged(b, part) => Some(address),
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
    for &value in values {
        if let Some(constant) = as_short_constant(b, value) {
            access(b, isa::FLD, b.ty(constant), constant);
            continue;
        }
        let ty = b.ty(value);
        let address = loaded_from(b, value).unwrap_or_else(|| {
            let copy = private_slot(b, ty);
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
    let address = private_slot(b, ty);
    access(b, op, ty, address);
    b.load(ty, address)
}

/// A store of a value that is in memory or constant, by way of the stack. At this size, neither a
/// load nor a store changes any bit or raises an exception.
pub(super) fn store(b: &mut Builder, address: Value, value: Value) -> Option<Value> {
    if b.function.avoids_vectors {
        return None;
    }
    loaded_from(b, value).or_else(|| as_short_constant(b, value))?;
    push(b, &[value]);
    access(b, isa::FSTP, Type::F80, address);
    Some(address)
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
        (Op::FNeg, _) if loaded_from(b, x).is_some() => Some(isa::FCHS),
        (Op::FAbs, _) if loaded_from(b, x).is_some() => Some(isa::FABS),
        (Op::FloatExtend | Op::FloatTrunc, Type::F32 | Type::F64)
        | (Op::IntToFloat(Sign::Signed) | Op::FloatToInt(Sign::Signed), Type::I32 | Type::I64) => {
            None
        }
        (Op::RoundToInt, Type::I32 | Type::I64) => {
            push(b, &[x]);
            return Some(pop_by(b, isa::FISTP, e.ty));
        }
        (Op::IntToFloat(Sign::Unsigned), Type::I64) if e.flags.contains(Flags::NONNEGATIVE) => None,
        (Op::IntToFloat(Sign::Unsigned), Type::I64) => return Some(from_unsigned(b, x)),
        (Op::FloatToInt(Sign::Unsigned), Type::I64) if !b.function.is_strict => {
            return Some(to_unsigned(b, x));
        }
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

/// From `2^63` up, subtracting that much is exact, and leaves a number that the signed conversion takes.
fn to_unsigned(b: &mut Builder, x: Value) -> Value {
    let (half, zero) = (power_of_two(b, Type::F32, 63), b.constant(Type::F32, 0));
    let is_large = compare(b, FloatCond::GREATER | FloatCond::EQUAL, x, half);
    let surplus = b.select(is_large, half, zero);
    let top = b.convert(Sign::Unsigned, is_large, Type::I64);
    let top = b.binary_with(Op::Shl, top, 63);
    push(b, &[x, surplus]);
    b.effect(Op::MachineEffect(instruction(isa::FSUBP, None)), &[]);
    let rest = pop(b, Type::I64);
    b.binary(Op::Xor, rest, top)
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
