//! Decides whether the frame needs a frame pointer or a base pointer, which no value may then have,
//! and which of AVX-512's registers the function has.

use faro_dag::{FramePlace, Refusal};
use faro_isa::{self as isa, Feature, Reg, RegSet};

use crate::FramePointer;
use crate::analysis::low_vectors::lacks_evex;
use crate::frame::{FrameKind, STACK_ALIGN};
use crate::ir::info::AsmArgument;
use crate::ir::inst::{Anchor, Opcode};
use crate::ir::ssa::{Function, Inst};

const BASE_POINTERS: RegSet = RegSet::of(&[Reg::RBX, Reg::R12, Reg::R13, Reg::R14, Reg::R15]);

pub fn run(function: &mut Function) -> Result<(), Refusal> {
    let info = &function.info;
    let is_frame_address = |anchor| matches!(anchor, Anchor::Frame(FramePlace::FramePointer));
    let in_asm = function.asm_arguments.iter().filter_map(AsmArgument::address);
    let in_constants = function.constants.iter().map(|constant| constant.maker.address.anchor);
    let mut takes_frame_address =
        in_asm.map(|address| address.anchor).chain(in_constants).any(is_frame_address);
    let mut has_calls = false;
    // Such a callee may move its return address for a tail call, and the unwinder then loses rsp.
    let mut has_popping_callee = false;
    for inst in function.code.insts.iter() {
        takes_frame_address |= is_frame_address(inst.address.anchor);
        has_popping_callee |= matches!(inst.opcode, Opcode::Call(_)) && inst.immediate > 0;
        has_calls |= match inst.opcode {
            Opcode::Asm(id) => {
                info.asms[id.index()].uses_stack || inst.extra.clobbers.contains(Reg::RBP)
            }
            Opcode::TailCall => inst.moved_argument_bytes() > 0,
            opcode => opcode.is_call(),
        };
    }
    let for_calls = info.calls.iter().map(|call| call.stack_align.into());
    let alignment =
        for_calls.chain(info.slots.iter().map(|slot| slot.align)).fold(STACK_ALIGN, u64::max);
    let realignment = match info.options.realigned_stack {
        Some(least) => Some(alignment.max(least)),
        None => (alignment > STACK_ALIGN).then_some(alignment),
    };
    let is_asked_for = match info.options.frame_pointer {
        FramePointer::None => false,
        FramePointer::NonLeaf => has_calls,
        FramePointer::All => true,
    };
    let is_dynamic = info.has_dynamic_stack;
    function.info.frame_kind = FrameKind {
        has_frame_pointer: is_asked_for
            || takes_frame_address
            || has_popping_callee
            || is_dynamic
            || realignment.is_some(),
        realignment,
        is_dynamic,
        base_pointer: (is_dynamic && realignment.is_some()).then(|| base_pointer(function)),
        has_calls,
        avx512_registers: avx512_registers(function),
    };
    check_clashes(function)
}

/// regalloc2 can keep single operands to the first 16 vector registers, but not the result of a tie,
/// and its quick allocator none. Those, and inline assembly, keep the whole function to them.
fn avx512_registers(function: &Function) -> RegSet {
    if !function.info.features.contains(Feature::AVX512F) {
        return RegSet::EMPTY;
    }
    let limits_all = |inst: &Inst| {
        (inst.extra.has_tie || matches!(inst.opcode, Opcode::Asm(_))) && lacks_evex(function, inst)
    };
    if function.info.optimizes() && !function.code.insts.iter().any(limits_all) {
        RegSet::AVX512
    } else {
        RegSet::MASKS
    }
}

/// A callee-saved register that no instruction asks for by name, or else rbx.
fn base_pointer(function: &Function) -> Reg {
    let insts = function.code.insts.iter();
    let free = insts.fold(BASE_POINTERS, |free, inst| free - function.named_registers(inst));
    free.first().unwrap_or(Reg::RBX)
}

/// Refuses assembly that needs a reserved register, or `cmpxchg16b` if rbx had to be the base
/// pointer. A mere clobber of the frame pointer is no clash, as it is saved around the statement,
/// unless that may jump away.
fn check_clashes(function: &Function) -> Result<(), Refusal> {
    let kind = function.info.frame_kind;
    let reserved = kind.reserved() - Reg::RSP;
    if reserved.is_empty() || (function.info.asms.is_empty() && kind.base_pointer.is_none()) {
        return Ok(());
    }
    for block in function.code.cfg.blocks.iter() {
        for id in block.insts.iter() {
            let inst = &function.code.insts[id];
            let subject = match inst.opcode {
                Opcode::Asm(_) => "inline assembly",
                Opcode::Native(isa::CMPXCHG16B) => "an atomic operation on 16 bytes",
                _ => continue,
            };
            let may_jump = id == block.insts.last();
            let saved = if may_jump { RegSet::EMPTY } else { inst.extra.clobbers & Reg::RBP };
            if let Some(reg) = ((function.named_registers(inst) & reserved) - saved).first() {
                let message = format!("{subject} needs {reg:?}, which this function's frame uses");
                return Err(Refusal { location: inst.location, message });
            }
        }
    }
    Ok(())
}
