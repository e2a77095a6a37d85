//! Code that moves the stack pointer, with unwind information that is right at every instruction.

use faro_dag::Convention;
use faro_isa::{self as isa, Cond, Reg, RegSet, Width};
use faro_mc::{self as mc, Cfi, Mem, Reference, Reloc};
use smallvec::SmallVec;

use super::{Emitter, in_frame_at, whole};
use crate::frame::{PAGE, SAVED_VECTOR_BYTES, STACK_ALIGN, probe_register};
use crate::ids::BlockId;
use crate::ir::cfg::Block;

/// More pages than this are probed by a loop.
const MAX_UNROLLED_PROBES: u64 = 4;
const RSP: mc::Operand = mc::Operand::Reg(mc::RegName::RSP);
const RBP: mc::Operand = mc::Operand::Reg(mc::RegName::RBP);

impl<'a> Emitter<'a, '_> {
    pub(super) fn cfi(&mut self, directive: Cfi) {
        if self.info.options.has_unwind_table {
            self.out.cfi(directive);
        }
    }

    /// Tells the unwinder how far rsp is below the CFA, unless it goes by rbp.
    fn note_depth(&mut self, depth: i64) {
        if !self.frame.kind.has_frame_pointer {
            self.cfi(Cfi::DefCfaOffset(depth));
        }
    }

    pub(super) fn entry(&mut self) {
        if self.info.options.marks_entry {
            self.out.op(isa::ENDBR64, &[]);
        }
        if self.info.options.entry_nops > 0 {
            self.out.nops(self.info.options.entry_nops);
        }
        if let Some(name) = self.info.options.entry_call {
            let callee = self.out.named(name);
            self.out.jump(isa::CALL, Reference::new(callee, Reloc::Plt, 0));
        }
        self.has_frame = self.info.options.is_naked;
        if !self.info.options.is_naked
            && !self.function.code.cfg.blocks[BlockId::ENTRY].is_frameless
        {
            self.prologue();
        }
    }

    /// Tells the unwinder of a change between the code before a block and the block.
    pub(super) fn note_frame(&mut self, block: &Block) {
        let has_frame = !block.is_frameless;
        if std::mem::replace(&mut self.has_frame, has_frame) == has_frame {
            return;
        }
        if has_frame {
            self.note_depth(8 + self.frame.pushed_bytes() + self.frame.adjustment as i64);
            self.note_pushed();
        } else {
            self.note_depth(8);
            self.frame.pushed.iter().for_each(|reg| self.cfi(Cfi::Restore(whole(reg))));
        }
    }

    fn note_pushed(&mut self) {
        let lowest =
            8 + 8 * i64::from(self.frame.kind.has_frame_pointer) + self.frame.pushed_bytes();
        for (index, reg) in (0..).zip(self.frame.pushed.iter()) {
            self.cfi(Cfi::Offset(whole(reg), 8 * index - lowest));
        }
    }

    pub(super) fn prologue(&mut self) {
        self.has_frame = true;
        let (kind, mut depth) = (self.frame.kind, 8);
        if kind.has_frame_pointer {
            depth += 8;
            self.out.op(isa::PUSH, &[RBP]);
            self.cfi(Cfi::DefCfaOffset(depth));
            self.cfi(Cfi::Offset(mc::RegName::RBP, -depth));
            self.out.op(isa::MOV, &[RBP, RSP]);
            self.cfi(Cfi::DefCfaRegister(mc::RegName::RBP));
        }
        let pushed: SmallVec<[Reg; 16]> = self.frame.pushed.iter().collect();
        for &reg in pushed.iter().rev() {
            depth += 8;
            self.out.op(isa::PUSH, &[whole(reg).into()]);
            self.note_depth(depth);
        }
        self.note_pushed();
        if let Some(alignment) = kind.realignment {
            self.realign_stack(alignment);
        }
        self.lower_stack(depth);
        if let Some(base) = kind.base_pointer {
            self.out.op(isa::MOV, &[whole(base).into(), RSP]);
        }
        self.saved_vectors().for_each(|[reg, slot]| self.out.op(isa::VMOVUPS, &[slot, reg]));
    }

    /// Takes back the part of the outgoing area that a callee has popped.
    pub(super) fn undo_pop(&mut self, bytes: i64) {
        if bytes > 0 {
            let depth = 8 + self.frame.pushed_bytes() + self.frame.adjustment as i64;
            self.note_depth(depth - bytes);
            self.out.op(isa::SUB, &[RSP, bytes.into()]);
            self.note_depth(depth);
        }
    }

    /// Works the base pointer out again from rbp, if it is among the `clobbered` registers.
    pub(super) fn restore_base_pointer(&mut self, clobbered: RegSet) {
        let kind = self.frame.kind;
        if let (Some(base), Some(alignment)) = (kind.base_pointer, kind.realignment)
            && clobbered.contains(base)
        {
            let base = whole(base).into();
            let top = Mem::at(mc::RegName::RBP, -self.frame.pushed_bytes() as i32);
            self.out.op(isa::LEA, &[base, top.into()]);
            self.out.op(isa::AND, &[base, (-(alignment as i64)).into()]);
            self.out.op(isa::SUB, &[base, (self.frame.adjustment as i64).into()]);
        }
    }

    fn touch_stack(&mut self) {
        self.out.op(isa::OR, &[Mem::at(mc::RegName::RSP, 0).sized(8).into(), 0.into()]);
    }

    /// Touches each page from rsp down to `end`, and leaves rsp at or below it.
    fn probe_down_to(&mut self, end: mc::RegName) {
        let again = self.out.here();
        self.touch_stack();
        self.out.op(isa::SUB, &[RSP, (PAGE as i64).into()]);
        self.out.op(isa::CMP, &[RSP, end.into()]);
        self.out.jump(Cond::A.jump(), again);
    }

    fn realign_stack(&mut self, alignment: u64) {
        let mask = (-(alignment as i64)).into();
        // Rounding to a page or less stays in the same page.
        if !self.info.options.probes_stack || alignment <= PAGE {
            return self.out.op(isa::AND, &[RSP, mask]);
        }
        let end = whole(probe_register(self.info.header.signature.convention));
        self.out.op(isa::MOV, &[end.into(), RSP]);
        self.out.op(isa::AND, &[end.into(), mask]);
        self.probe_down_to(end);
        self.out.op(isa::MOV, &[RSP, end.into()]);
        self.touch_stack();
    }

    fn lower_stack(&mut self, mut depth: i64) {
        let (bytes, has_frame_pointer) = (self.frame.adjustment, self.frame.kind.has_frame_pointer);
        let pages = if self.info.options.probes_stack { bytes / PAGE } else { 0 };
        if pages > MAX_UNROLLED_PROBES {
            let end = whole(probe_register(self.info.header.signature.convention));
            depth += (pages * PAGE) as i64;
            self.out.op(
                isa::LEA,
                &[end.into(), Mem::at(mc::RegName::RSP, -((pages * PAGE) as i32)).into()],
            );
            if !has_frame_pointer {
                self.cfi(Cfi::DefCfa(end, depth));
            }
            let again = self.out.here();
            self.out.op(isa::SUB, &[RSP, (PAGE as i64).into()]);
            self.touch_stack();
            self.out.op(isa::CMP, &[RSP, end.into()]);
            self.out.jump(Cond::Ne.jump(), again);
            if !has_frame_pointer {
                self.cfi(Cfi::DefCfaRegister(mc::RegName::RSP));
            }
        } else {
            for _ in 0..pages {
                depth += PAGE as i64;
                self.out.op(isa::SUB, &[RSP, (PAGE as i64).into()]);
                self.note_depth(depth);
                self.touch_stack();
            }
        }
        match (bytes - pages * PAGE) as i64 {
            0 => return,
            8 => self.out.op(isa::PUSH, &[mc::RegName::RAX.into()]),
            rest => self.out.op(isa::SUB, &[RSP, rest.into()]),
        }
        self.note_depth(depth + (bytes - pages * PAGE) as i64);
    }

    /// Each vector register that the frame saves, and its place there.
    fn saved_vectors(&self) -> impl Iterator<Item = [mc::Operand; 2]> + use<'a> {
        let is_whole = self.info.header.signature.convention == Convention::PreserveAll;
        let (frame, width) = (self.frame, if is_whole { Width::B256 } else { Width::B128 });
        (0..).zip(frame.saved_vectors.iter()).map(move |(index, reg)| {
            let place = frame.local(frame.saved_vectors_offset + SAVED_VECTOR_BYTES * index);
            [mc::RegName::of(reg, width).into(), in_frame_at(Mem::ZERO, place).into()]
        })
    }

    /// The epilogue, then the instruction that `leave` writes.
    pub(super) fn exit(&mut self, leave: impl FnOnce(&mut Self)) {
        let (kind, pushed_bytes, adjustment) =
            (self.frame.kind, self.frame.pushed_bytes(), self.frame.adjustment as i64);
        if self.info.options.is_naked || !self.has_frame {
            return leave(self);
        }
        self.saved_vectors().for_each(|operands| self.out.op(isa::VMOVUPS, &operands));
        let mut depth = 8 + pushed_bytes;
        if kind.is_dynamic || kind.realignment.is_some() {
            self.out.op(isa::LEA, &[RSP, Mem::at(mc::RegName::RBP, -pushed_bytes as i32).into()]);
        } else if adjustment != 0 {
            self.out.op(isa::ADD, &[RSP, adjustment.into()]);
            self.note_depth(depth);
        }
        // The saved values stay in the red zone, so only the CFA's rule changes.
        for reg in self.frame.pushed.iter() {
            depth -= 8;
            self.out.op(isa::POP, &[whole(reg).into()]);
            self.note_depth(depth);
        }
        if kind.has_frame_pointer {
            self.out.op(isa::POP, &[RBP]);
            self.cfi(Cfi::DefCfa(mc::RegName::RSP, 8));
        }
        leave(self);
        if self.following.is_some() && kind.has_frame_pointer {
            self.cfi(Cfi::DefCfa(mc::RegName::RBP, 16));
        } else if self.following.is_some() && pushed_bytes + adjustment != 0 {
            self.note_depth(8 + pushed_bytes + adjustment);
        }
    }

    /// Turns a size in `reg` into the address of that many new bytes. The outgoing arguments move
    /// down with the stack pointer.
    pub(super) fn grow_frame(&mut self, reg: Reg, alignment: u64) {
        let (reg, outgoing) = (whole(reg), self.frame.outgoing_bytes as i32);
        let alignment = alignment.max(self.frame.kind.realignment.unwrap_or(STACK_ALIGN));
        self.out.op(isa::NEG, &[reg.into()]);
        self.out.op(
            isa::LEA,
            &[reg.into(), Mem::at(mc::RegName::RSP, outgoing).indexed(reg, 1).into()],
        );
        self.out.op(isa::AND, &[reg.into(), (-(alignment as i64)).into()]);
        let bottom = Mem::at(reg, -outgoing).into();
        if !self.info.options.probes_stack {
            return self.out.op(isa::LEA, &[RSP, bottom]);
        }
        if outgoing != 0 {
            self.out.op(isa::LEA, &[reg.into(), bottom]);
        }
        self.probe_down_to(reg);
        self.out.op(isa::MOV, &[RSP, reg.into()]);
        self.touch_stack();
        if outgoing != 0 {
            self.out.op(isa::LEA, &[reg.into(), Mem::at(reg, outgoing).into()]);
        }
    }
}
