//! Variable arguments: the save area for registers, `va_start` and `va_arg`.
//!
//! A System V `va_list` holds the offsets of the next integer and the next vector register in the
//! save area, then the address of the next stack argument, then that of the save area. A Win64 one
//! is only the address of the next argument, and the caller provides the save area.

use super::assign::{Assignment, SYSTEM_V_INTEGERS, VECTOR_ARGUMENTS, WIN64_INTEGERS, xmm};
use super::frame_address;
use crate::Subtarget;
use faro_dag::{
    Builder, Convention, FramePlace, IntCond, Op, Reg, Sign, SlotRole, Type, Value, Values,
    Variadic,
};
use faro_isa::Feature;

const INTEGERS_END: u32 = 8 * SYSTEM_V_INTEGERS.len() as u32;
const VECTORS_END: u32 = INTEGERS_END + 16 * VECTOR_ARGUMENTS as u32;
const NEXT_VECTOR: i64 = 4;
const NEXT_ON_STACK: i64 = 8;
const SAVE_AREA: i64 = 16;

fn is_win64(b: &Builder) -> bool {
    b.function.signature.convention == Convention::Win64
}

/// The argument registers that the `named` arguments leave: each with its type and its offset in
/// the save area.
fn spare_registers(b: &Builder, named: &Assignment, whole: Type) -> Vec<(Reg, Type, u32)> {
    let (integers, vectors) = if is_win64(b) {
        (&WIN64_INTEGERS[..], 0)
    } else {
        (&SYSTEM_V_INTEGERS[..], VECTOR_ARGUMENTS)
    };
    let integer = |i: usize| (integers[i], Type::I64, 8 * i as u32);
    let vector = |i: usize| (xmm(i), whole, INTEGERS_END + 16 * i as u32);
    (named.integers..integers.len())
        .map(integer)
        .chain((named.vectors..vectors).map(vector))
        .collect()
}

fn save_area(variadic: Variadic) -> FramePlace {
    variadic.saved_registers.map_or(FramePlace::Incoming, FramePlace::Slot)
}

pub(super) fn save_registers(subtarget: &Subtarget, b: &mut Builder, named: &Assignment) {
    // `va_arg` reads only 16 bytes of a register, but a thunk's callee may read all.
    let is_wide = b.function.forwarded.is_some() && subtarget.has(Feature::AVX);
    let whole = Type::I64.by(subtarget.vectors.widest as usize / 64);
    let spare = spare_registers(b, named, if is_wide { whole } else { Type::F128 });
    let values: Values =
        spare.iter().map(|&(register, ty, _)| b.make(Op::Argument(register), ty, &[])).collect();
    let variadic = Variadic {
        saved_registers: (!is_win64(b))
            .then(|| b.new_slot(VECTORS_END.into(), 16, SlotRole::Plain)),
        integer_offset: 8 * named.integers as u32,
        float_offset: INTEGERS_END + 16 * named.vectors as u32,
        stack_offset: if is_win64(b) { 8 * named.integers as u32 } else { named.stack_bytes },
    };
    for (&(register, ty, offset), value) in spare.iter().zip(values) {
        let address = frame_address(b, save_area(variadic), offset);
        let saved = if ty.is_vector() { b.subvector(value, 0, 2) } else { value };
        b.store(address, saved);
        if let Some(forwarded) = &mut b.dag.function.forwarded {
            forwarded.push((register, value));
        }
    }
    b.dag.function.variadic = Some(variadic);
}

pub fn start_variadic(_: &Subtarget, b: &mut Builder, list: Value) {
    let Some(variadic) = b.function.variadic else {
        b.refuse(Type::VOID, "`llvm.va_start` is in a function without variable arguments".into());
        return;
    };
    let on_stack = frame_address(b, FramePlace::Incoming, variadic.stack_offset);
    if is_win64(b) {
        b.store(list, on_stack);
        return;
    }
    let offsets = u64::from(variadic.integer_offset) | u64::from(variadic.float_offset) << 32;
    let fields = [b.constant(Type::I64, offsets), on_stack, b.frame(save_area(variadic))];
    for (offset, value) in [0, NEXT_ON_STACK, SAVE_AREA].into_iter().zip(fields) {
        let field = b.offset(list, offset);
        b.store(field, value);
    }
}

pub fn next_variadic(_: &Subtarget, b: &mut Builder, list: Value, ty: Type) -> Value {
    let bytes = u64::from(ty.bytes()).next_power_of_two().max(8);
    if is_win64(b) && bytes > 8 {
        return b.refuse(ty, format!("`va_arg` of {ty} is not supported under win64cc"));
    }
    let stack_field = b.offset(list, if is_win64(b) { 0 } else { NEXT_ON_STACK });
    let unaligned = b.load(Type::I64, stack_field);
    let on_stack = if bytes > 8 {
        let raised = b.offset(unaligned, bytes as i64 - 1);
        b.binary_with(Op::And, raised, bytes.wrapping_neg())
    } else {
        unaligned
    };
    let after = b.offset(on_stack, bytes as i64);
    if is_win64(b) || ty == Type::F80 || bytes > 16 {
        b.store(stack_field, after);
        return b.load(ty, on_stack);
    }
    let is_integer = ty.is_int() && !ty.is_vector();
    let (field, step, end) =
        if is_integer { (0, bytes, INTEGERS_END) } else { (NEXT_VECTOR, 16, VECTORS_END) };
    let (offset_field, area_field) = (b.offset(list, field), b.offset(list, SAVE_AREA));
    let (offset, area) = (b.load(Type::I32, offset_field), b.load(Type::I64, area_field));
    let next_offset = b.binary_with(Op::Add, offset, step);
    let is_saved = b.compare_with(IntCond::Le(Sign::Unsigned), next_offset, end.into());
    let wide_offset = b.convert(Sign::Unsigned, offset, Type::I64);
    let saved = b.binary(Op::Add, area, wide_offset);
    let address = b.select(is_saved, saved, on_stack);
    let new_offset = b.select(is_saved, next_offset, offset);
    let new_on_stack = b.select(is_saved, unaligned, after);
    b.store(offset_field, new_offset);
    b.store(stack_field, new_on_stack);
    b.load(ty, address)
}
