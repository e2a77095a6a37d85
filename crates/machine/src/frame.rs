//! The stack frame.
//!
//! ```text
//! incoming arguments        <- the CFA
//! return address
//! saved rbp                 <- rbp, if there is a frame pointer
//! other pushed registers
//! guard, then buffers
//! saved vector registers, other slots and spill slots
//! outgoing arguments        <- rsp, and the base pointer if the frame is both realigned and dynamic
//! ```

use faro_dag::{Convention, FramePlace};
use faro_isa::{Reg, RegSet};

use crate::ids::{IdVec, SpillSlot};

pub const STACK_ALIGN: u64 = 16;
/// The distance between stack probes.
pub const PAGE: u64 = 4096;
/// Offsets into the frame must fit a displacement, with an address's own added.
pub const MAX_FRAME_BYTES: u64 = 1 << 30;
/// A vector register is saved whole.
pub const SAVED_VECTOR_BYTES: u64 = 32;

/// Holds the end of the prologue's probes. It is never an argument.
pub fn probe_register(convention: Convention) -> Reg {
    if convention == Convention::PreserveNone { Reg::R10 } else { Reg::R11 }
}

/// What is known before allocation, and decides which registers the frame keeps for itself.
#[derive(Clone, Copy, Default)]
pub struct FrameKind {
    pub has_frame_pointer: bool,
    /// The alignment that the prologue must establish.
    pub realignment: Option<u64>,
    pub is_dynamic: bool,
    /// Points at the bottom of a frame that is both realigned and dynamic.
    pub base_pointer: Option<Reg>,
    pub has_calls: bool,
    /// Those of AVX-512's registers that every instruction of the function can name.
    pub avx512_registers: RegSet,
}

impl FrameKind {
    pub fn reserved(&self) -> RegSet {
        RegSet::from(Reg::RSP) | self.has_frame_pointer.then_some(Reg::RBP) | self.base_pointer
    }

    pub fn allocatable(&self) -> RegSet {
        (RegSet::ALL | self.avx512_registers) - self.reserved()
    }
}

/// Offsets are from the bottom of the frame.
#[derive(Default)]
pub struct Frame {
    pub kind: FrameKind,
    /// Pushed after the frame pointer.
    pub pushed: RegSet,
    pub saved_vectors: RegSet,
    pub saved_vectors_offset: u64,
    /// How far the prologue lowers rsp after its pushes.
    pub adjustment: u64,
    /// The size of everything below the pushes. It exceeds `adjustment` in the red zone.
    pub size: u64,
    pub outgoing_bytes: u64,
    /// A slot that no code touches has none.
    pub slot_offsets: Vec<Option<u64>>,
    pub spill_offsets: IdVec<SpillSlot, u64>,
}

impl Frame {
    pub fn pushed_bytes(&self) -> i64 {
        8 * self.pushed.len() as i64
    }

    /// How far the frame pointer is above rsp, if that is fixed.
    pub fn frame_pointer_offset(&self) -> Option<i64> {
        let is_fixed = !self.kind.is_dynamic && self.kind.realignment.is_none();
        is_fixed.then(|| self.adjustment as i64 + self.pushed_bytes())
    }

    /// The register and displacement for an offset from the bottom of the frame.
    pub fn local(&self, offset: u64) -> (Reg, i64) {
        let from_top = offset as i64 - self.size as i64;
        let from_frame_pointer = from_top - self.pushed_bytes();
        if self.kind.realignment.is_some() {
            (self.kind.base_pointer.unwrap_or(Reg::RSP), offset as i64)
        } else if self.kind.is_dynamic
            || (self.kind.has_frame_pointer && (from_frame_pointer >= -128 || offset >= 128))
        {
            (Reg::RBP, from_frame_pointer)
        } else {
            (Reg::RSP, from_top + self.adjustment as i64)
        }
    }

    pub fn spill(&self, slot: SpillSlot) -> (Reg, i64) {
        self.local(self.spill_offsets[slot])
    }

    /// `None` for a slot that has no room in the frame.
    pub fn place(&self, place: FramePlace) -> Option<(Reg, i64)> {
        Some(match place {
            FramePlace::Slot(slot) => self.local(self.slot_offsets[slot.index()]?),
            FramePlace::Outgoing => (Reg::RSP, 0),
            FramePlace::FramePointer => (Reg::RBP, 0),
            FramePlace::Incoming if self.kind.has_frame_pointer => (Reg::RBP, 16),
            FramePlace::Incoming => (Reg::RSP, self.adjustment as i64 + self.pushed_bytes() + 8),
        })
    }
}
