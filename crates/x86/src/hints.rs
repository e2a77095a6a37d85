//! Generic intrinsics that are one x86 instruction or little more: traps, prefetches, machine state.

use crate::Subtarget;
use crate::convention::{builtin_longjmp, builtin_setjmp};
use crate::nodes::MachineNodes;
use faro_dag::{
    AsmSite, Builder, Constrained, Direction, FramePlace, Op, Sign, Target, Type, Value, Values,
};
use faro_isa::{self as isa, Feature};

pub fn lower(
    subtarget: &Subtarget,
    b: &mut Builder,
    name: &str,
    arguments: &[Value],
) -> Option<Values> {
    let op = match (name, arguments) {
        ("trap", _) => isa::UD2,
        ("debugtrap", _) => isa::INT3,
        ("trap.nomerge", _) => return Some(lone_trap(subtarget, b, "ud2")),
        ("debugtrap.nomerge", _) => return Some(lone_trap(subtarget, b, "int3")),
        // A signal handler finds the number of the check in the instruction, as LLVM encodes it.
        ("ubsantrap", &[check]) => {
            let text = format!("ud1l {}(%eax), %eax", b.bits_of(check)?);
            return Some(lone_trap(subtarget, b, &text));
        }
        ("prefetch", &[address, writes, locality, is_data]) => {
            let by_locality = [isa::PREFETCHNTA, isa::PREFETCHT2, isa::PREFETCHT1, isa::PREFETCHT0];
            let op = match b.bits_of(writes)? {
                1 if subtarget.has(Feature::PRFCHW) => isa::PREFETCHW,
                _ => *by_locality.get(b.bits_of(locality)? as usize)?,
            };
            if b.bits_of(is_data)? == 1 {
                b.machine_effect(op, Type::VOID, &[address]);
            }
            return Some(Values::new());
        }
        ("get.rounding", []) => return Some(Values::from_slice(&[rounding_mode(b)])),
        ("set.rounding", &[mode]) => {
            set_rounding_mode(subtarget, b, mode);
            return Some(Values::new());
        }
        ("eh.sjlj.setjmp", &[buffer]) => {
            return Some(Values::from_slice(&[builtin_setjmp(b, buffer)]));
        }
        ("eh.sjlj.longjmp", &[buffer]) => {
            builtin_longjmp(subtarget, b, buffer);
            return Some(Values::new());
        }
        ("init.trampoline", &[code, function, chain]) => {
            write_trampoline(b, code, function, chain);
            return Some(Values::new());
        }
        ("readcyclecounter", []) => return subtarget.intrinsic(b, "x86.rdtsc", &[], &[Type::I64]),
        // Puts every callee-saved register on the stack, where a garbage collector finds it.
        ("eh.unwind.init", []) => {
            let frame = b.frame(FramePlace::FramePointer);
            assembly(subtarget, b, "", frame, &["rbx", "r12", "r13", "r14", "r15"]);
            return Some(Values::new());
        }
        _ => return None,
    };
    b.machine_effect(op, Type::VOID, &[]);
    Some(Values::new())
}

/// A trap that keeps an address of its own, since no pass merges statements of assembly.
fn lone_trap(subtarget: &Subtarget, b: &mut Builder, text: &str) -> Values {
    let site = AsmSite {
        template: text.as_bytes(),
        is_intel: false,
        aligns_stack: false,
        operands: &[],
        clobbers: &[],
        exits: &[],
    };
    subtarget.inline_asm(b, &site, &mut |_, _, _| {}).expect("there is no constraint");
    Values::new()
}

/// Writes 23 bytes of code: `movabs $function, %r11`, `movabs $chain, %r10` and `jmp *%r11`.
fn write_trampoline(b: &mut Builder, code: Value, function: Value, chain: Value) {
    let parts = [
        b.constant(Type::I16, 0xbb49),
        function,
        b.constant(Type::I16, 0xba49),
        chain,
        b.constant(Type::I16, 0xff49),
        b.constant(Type::I8, 0xe3),
    ];
    let mut offset = 0;
    for part in parts {
        let address = b.offset(code, offset);
        b.store(address, part);
        offset += i64::from(b.ty(part).bytes());
    }
    b.dag.function.needs_executable_stack = true;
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

/// Sets bits 10 and 11 of the x87's control word, and bits 13 and 14 of MXCSR.
fn set_rounding_mode(subtarget: &Subtarget, b: &mut Builder, mode: Value) {
    /// Two bits for each of C's toward zero, nearest, up and down.
    const FIELDS: u64 = 0b01_10_00_11;
    let (position, table) = (b.binary(Op::Add, mode, mode), b.constant(Type::I32, FIELDS));
    let entry = b.binary(Op::Shr(Sign::Unsigned), table, position);
    let (field, slot) = (b.binary_with(Op::And, entry, 3), b.temporary(8, 4));
    assembly(subtarget, b, "fnstcw ($0)\nvstmxcsr 4($0)", slot, &["memory"]);
    for (offset, ty, shift) in [(0, Type::I16, 10), (4, Type::I32, 13)] {
        let (address, field) = (b.offset(slot, offset), b.convert(Sign::Unsigned, field, ty));
        let (old, field) = (b.load(ty, address), b.binary_with(Op::Shl, field, shift));
        let kept = b.binary_with(Op::And, old, !(3 << shift));
        let new = b.binary(Op::Or, kept, field);
        b.store(address, new);
    }
    assembly(subtarget, b, "fldcw ($0)\nvldmxcsr 4($0)", slot, &["memory"]);
}

/// Assembly whose one operand is an address in a register.
pub(crate) fn assembly(
    subtarget: &Subtarget,
    b: &mut Builder,
    text: &str,
    address: Value,
    clobbers: &[&str],
) {
    let (direction, value) = (Direction::In, Some(address));
    let operands =
        &[Constrained { direction, codes: "r", ty: Type::I64, value, is_indirect: false }];
    let template = text.as_bytes();
    let site =
        AsmSite { template, is_intel: false, aligns_stack: false, operands, clobbers, exits: &[] };
    subtarget.inline_asm(b, &site, &mut |_, _, _| {}).expect("the constraint is valid");
}
