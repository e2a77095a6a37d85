//! The stack frame.
//!
//! ```text
//! incoming arguments        <- the CFA
//! return address
//! saved rbp                 <- rbp, if there is a frame pointer
//! other pushed registers
//! guard, buffers, other slots
//! saved vector registers, copies of the spill area
//! spill area
//! outgoing arguments        <- rsp, and the base pointer if the frame is both realigned and dynamic
//! ```

mod sharing;
mod wrap;

pub(crate) use wrap::shrink_wrap;

use crate::mir::{self, Anchor, GPRS, Opcode, Reg, VECTORS};
use crate::pipeline::Unit;
use crate::{FramePointer, convention};
use faro_dag::{Convention, Dag, FramePlace};

pub const STACK_ALIGN: u64 = 16;
/// The distance between stack probes.
pub const PAGE: u64 = 4096;
const RED_ZONE: u64 = 128;
/// Offsets into the frame must fit a displacement, with an address's own added.
pub const MAX_BYTES: u64 = 1 << 30;
/// A vector register is saved whole.
pub const SAVED_VECTOR_BYTES: u64 = 32;

/// The registers that the function must leave as it found them, unless they hold its results.
pub(crate) fn preserved(dag: &Dag) -> u32 {
    convention::preserved(dag.function.signature.convention) as u32 & !Reg::RSP.bit()
}

/// Holds the end of the prologue's probes. It is never an argument.
pub(crate) fn probe_register(dag: &Dag) -> Reg {
    if dag.function.signature.convention == Convention::PreserveNone { Reg::R10 } else { Reg::R11 }
}

/// What is known before allocation, and decides which registers the frame keeps for itself.
#[derive(Clone, Copy, Default)]
pub(crate) struct Needs {
    pub has_frame_pointer: bool,
    /// The alignment that the prologue must establish.
    pub realignment: Option<u64>,
    pub is_dynamic: bool,
    /// Points at the bottom of a frame that is both realigned and dynamic.
    pub base_pointer: Option<Reg>,
    has_calls: bool,
}

impl Needs {
    pub fn of(unit: &Unit) -> Needs {
        let (mut has_calls, mut alignment) = (false, STACK_ALIGN);
        for inst in &unit.mir.insts {
            has_calls |= match inst.opcode {
                Opcode::Asm(id) => {
                    unit.dag.tables.asms[id.index()].uses_stack
                        || inst.clobbers & Reg::RBP.bit() != 0
                }
                opcode => matches!(opcode, Opcode::Call(_) | Opcode::TlsCall(_)),
            };
        }
        let takes_frame_address = unit
            .mir
            .anchors()
            .any(|anchor| matches!(anchor, Anchor::Frame(FramePlace::FramePointer)));
        for call in &unit.dag.tables.calls {
            alignment = alignment.max(call.stack_align.into());
        }
        alignment = unit.dag.tables.slots.iter().fold(alignment, |most, slot| most.max(slot.align));
        let realignment = match unit.options.realigned_stack {
            Some(least) => Some(alignment.max(least)),
            None => (alignment > STACK_ALIGN).then_some(alignment),
        };
        let is_asked = match unit.options.frame_pointer {
            FramePointer::None => false,
            FramePointer::NonLeaf => has_calls,
            FramePointer::All => true,
        };
        let is_dynamic = unit.mir.has_dynamic_stack;
        let has_frame_pointer =
            is_asked || takes_frame_address || is_dynamic || realignment.is_some();
        let base_pointer = (is_dynamic && realignment.is_some()).then(|| base_pointer(unit.mir));
        Needs { has_frame_pointer, realignment, is_dynamic, base_pointer, has_calls }
    }

    pub fn reserved(&self) -> u32 {
        let when = |holds: bool, reg: Reg| if holds { reg.bit() } else { 0 };
        Reg::RSP.bit()
            | when(self.has_frame_pointer, Reg::RBP)
            | self.base_pointer.map_or(0, Reg::bit)
    }
}

/// A callee-saved register that no instruction asks for by name, or else rbx.
fn base_pointer(function: &mir::Function) -> Reg {
    let named = function.insts.iter().fold(0, |set, inst| set | function.named_registers(inst));
    mir::members((Reg::RBX.bit() | mir::R12_TO_R15) & !named).next().unwrap_or(Reg::RBX)
}

/// Offsets are from the bottom of the frame.
pub(crate) struct Frame {
    pub needs: Needs,
    /// Pushed after the frame pointer.
    pub pushed: u32,
    pub saved_vectors: u32,
    pub saved_vectors_offset: u64,
    /// How far the prologue lowers rsp after its pushes.
    pub adjustment: u64,
    /// The size of everything below the pushes. It exceeds `adjustment` in the red zone.
    size: u64,
    pub outgoing_bytes: u64,
    pub spill_bytes: u64,
    slot_offsets: Vec<u64>,
}

impl Frame {
    pub fn new(unit: &Unit) -> Frame {
        let (function, dag, needs) = (&*unit.mir, &*unit.dag, unit.needs);
        let (mut outgoing_bytes, mut spill_copies) = (0u64, 0);
        let mut is_used = vec![false; dag.tables.slots.len()];
        for inst in &function.insts {
            if let Opcode::Call(id) = inst.opcode {
                outgoing_bytes = outgoing_bytes.max(dag.call(id).stack_bytes.into());
                spill_copies += u64::from(dag.call(id).returns_twice);
            }
        }
        for anchor in function.anchors() {
            if let Anchor::Frame(FramePlace::Slot(slot)) = anchor {
                is_used[slot.index()] = true;
            }
        }
        let alignment = needs.realignment.unwrap_or(STACK_ALIGN);
        let outgoing_bytes = outgoing_bytes.next_multiple_of(alignment);
        let saved = if unit.options.is_naked { 0 } else { saved_registers(function, dag, needs) };
        let spill_bytes = (8 * u64::from(function.spill_words))
            .next_multiple_of(if spill_copies > 0 { 16 } else { 8 });
        let saved_vectors_offset = outgoing_bytes + spill_bytes * (1 + spill_copies);
        let slots_offset =
            saved_vectors_offset + SAVED_VECTOR_BYTES * u64::from((saved & VECTORS).count_ones());
        let (slot_offsets, end) =
            sharing::place_slots(dag, &is_used, slots_offset, spill_copies == 0);

        let mut pushed = saved & GPRS;
        if unit.options.probes_stack && end.max(alignment) > PAGE {
            pushed |= probe_register(dag).bit() & preserved(dag);
        }
        let above = 8 * u64::from(1 + pushed.count_ones() + u32::from(needs.has_frame_pointer));
        let size = match needs.realignment {
            Some(alignment) => end.next_multiple_of(alignment),
            None if end == 0 && !needs.has_calls && !needs.is_dynamic => 0,
            None => (above + end).next_multiple_of(STACK_ALIGN) - above,
        };
        let is_leaf = !needs.has_calls && !needs.is_dynamic && needs.realignment.is_none();
        let adjustment =
            if is_leaf && size <= RED_ZONE && !unit.options.avoids_red_zone { 0 } else { size };
        let saved_vectors = saved & VECTORS;
        Frame {
            needs,
            pushed,
            saved_vectors,
            saved_vectors_offset,
            adjustment,
            size,
            outgoing_bytes,
            spill_bytes,
            slot_offsets,
        }
    }

    pub fn pushed_bytes(&self) -> i64 {
        8 * i64::from(self.pushed.count_ones())
    }

    pub fn is_too_large(&self) -> bool {
        self.size.max(self.needs.realignment.unwrap_or(0)) > MAX_BYTES
    }

    /// The register and displacement for an offset from the bottom of the frame.
    pub fn local(&self, offset: u64) -> (Reg, i64) {
        let from_top = offset as i64 - self.size as i64;
        let from_frame_pointer = from_top - self.pushed_bytes();
        if self.needs.realignment.is_some() {
            (self.needs.base_pointer.unwrap_or(Reg::RSP), offset as i64)
        } else if self.needs.is_dynamic
            || (self.needs.has_frame_pointer && (from_frame_pointer >= -128 || offset >= 128))
        {
            (Reg::RBP, from_frame_pointer)
        } else {
            (Reg::RSP, from_top + self.adjustment as i64)
        }
    }

    pub fn spill(&self, word: u32) -> (Reg, i64) {
        self.local(self.outgoing_bytes + 8 * u64::from(word))
    }

    pub fn place(&self, place: FramePlace) -> (Reg, i64) {
        match place {
            FramePlace::Slot(slot) => self.local(self.slot_offsets[slot.index()]),
            FramePlace::Outgoing => (Reg::RSP, 0),
            FramePlace::FramePointer => (Reg::RBP, 0),
            FramePlace::Incoming if self.needs.has_frame_pointer => (Reg::RBP, 16),
            FramePlace::Incoming => (Reg::RSP, self.adjustment as i64 + self.pushed_bytes() + 8),
        }
    }
}

fn saved_registers(function: &mir::Function, dag: &Dag, needs: Needs) -> u32 {
    let (mut written, mut results) = (needs.reserved(), 0);
    for inst in &function.insts {
        written |= inst.clobbers;
        if !matches!(inst.opcode, Opcode::Nothing) || inst.implicit().is_empty() {
            function.accesses(inst, |reg, _, role| match role.is_def() {
                true => written |= reg.bit(),
                false if matches!(inst.opcode, Opcode::Return) => results |= reg.bit(),
                false => {}
            });
        }
    }
    written & preserved(dag) & !results & !if needs.has_frame_pointer { Reg::RBP.bit() } else { 0 }
}
