//! Generic intrinsics that are one x86 instruction or little more: traps, prefetches, machine state.

use crate::Subtarget;
use crate::nodes::MachineNodes;
use faro_dag::{Builder, Op, Sign, Type, Value, Values};
use faro_isa as isa;

pub fn lower(
    subtarget: &Subtarget,
    b: &mut Builder,
    name: &str,
    arguments: &[Value],
) -> Option<Values> {
    let op = match (name.split(".p").next()?, arguments) {
        ("trap" | "ubsantrap", _) => isa::UD2,
        ("debugtrap", _) => isa::INT3,
        ("prefetch", &[address, writes, locality, is_data]) => {
            let by_locality = [isa::PREFETCHNTA, isa::PREFETCHT2, isa::PREFETCHT1, isa::PREFETCHT0];
            let op = match b.bits_of(writes)? {
                1 if subtarget.has("prfchw") => isa::PREFETCHW,
                _ => *by_locality.get(b.bits_of(locality)? as usize)?,
            };
            if b.bits_of(is_data)? == 1 {
                b.machine_effect(op, Type::VOID, &[address]);
            }
            return Some(Values::new());
        }
        ("get.rounding", []) => return Some(Values::from_slice(&[rounding_mode(b)])),
        _ => return None,
    };
    b.machine_effect(op, Type::VOID, &[]);
    Some(Values::new())
}

/// `FLT_ROUNDS`, from bits 13 and 14 of MXCSR.
fn rounding_mode(b: &mut Builder) -> Value {
    /// Two bits for each of nearest, down, up and toward zero.
    const C_NUMBERS: u64 = 0b00_10_11_01;
    let slot = b.temporary(4, 4);
    b.machine_effect(isa::VSTMXCSR, Type::VOID, &[slot]);
    let status = b.load(Type::I32, slot);
    let shifted = b.binary_with(Op::Shr(Sign::Unsigned), status, 12);
    let (position, table) = (b.binary_with(Op::And, shifted, 6), b.constant(Type::I32, C_NUMBERS));
    let entry = b.binary(Op::Shr(Sign::Unsigned), table, position);
    b.binary_with(Op::And, entry, 3)
}
