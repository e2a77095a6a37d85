//! Code that moves the stack pointer, with unwind information that is right at every instruction.

use super::*;
use crate::frame::{PAGE, SAVED_VECTOR_BYTES, STACK_ALIGN};
use crate::mir::members;
use faro_dag::Convention;
use faro_isa::Cond;
use faro_mc::Cfi;

/// More pages than this are probed by a loop.
const MAX_UNROLLED_PROBES: u64 = 4;
const RSP: mc::Operand = mc::Operand::Reg(mc::Reg::RSP);
const RBP: mc::Operand = mc::Operand::Reg(mc::Reg::RBP);

impl Emitter<'_, '_> {
    fn cfi(&mut self, directive: Cfi) {
        if self.options.has_unwind_table {
            self.out.cfi(directive);
        }
    }

    /// Tells the unwinder how far rsp is below the CFA, unless it goes by rbp.
    fn note_depth(&mut self, depth: i64) {
        if !self.frame.needs.has_frame_pointer {
            self.cfi(Cfi::DefCfaOffset(depth));
        }
    }

    pub(super) fn entry(&mut self) {
        if self.options.marks_branch_targets {
            self.out.op(isa::ENDBR64, &[]);
        }
        if self.options.entry_nops > 0 {
            self.out.nops(self.options.entry_nops);
        }
        if let Some(name) = self.options.entry_call {
            let callee = self.out.named(name);
            self.out.jump(isa::CALL, Reference::new(callee, Reloc::Plt, 0));
        }
        self.has_frame = self.options.is_naked;
        if !self.options.is_naked && !self.function.blocks[0].is_frameless {
            self.prologue();
        }
    }

    /// Tells the unwinder of a change between the code before a block and the block.
    pub(super) fn note_frame(&mut self, has_frame: bool) {
        if std::mem::replace(&mut self.has_frame, has_frame) == has_frame {
            return;
        }
        if has_frame {
            self.note_depth(8 + self.frame.pushed_bytes() + self.frame.adjustment as i64);
            self.note_pushed();
        } else {
            self.note_depth(8);
            members(self.frame.pushed).for_each(|reg| self.cfi(Cfi::Restore(reg.at(Width::B64))));
        }
    }

    fn note_pushed(&mut self) {
        let lowest =
            8 + 8 * i64::from(self.frame.needs.has_frame_pointer) + self.frame.pushed_bytes();
        for (index, reg) in (0..).zip(members(self.frame.pushed)) {
            self.cfi(Cfi::Offset(reg.at(Width::B64), 8 * index - lowest));
        }
    }

    pub(super) fn prologue(&mut self) {
        self.has_frame = true;
        let (needs, mut depth) = (self.frame.needs, 8);
        if needs.has_frame_pointer {
            depth += 8;
            self.out.op(isa::PUSH, &[RBP]);
            self.cfi(Cfi::DefCfaOffset(depth));
            self.cfi(Cfi::Offset(mc::Reg::RBP, -depth));
            self.out.op(isa::MOV, &[RBP, RSP]);
            self.cfi(Cfi::DefCfaRegister(mc::Reg::RBP));
        }
        let pushed: smallvec::SmallVec<[Reg; 16]> = members(self.frame.pushed).collect();
        for reg in pushed.iter().rev() {
            depth += 8;
            self.out.op(isa::PUSH, &[reg.at(Width::B64).into()]);
            self.note_depth(depth);
        }
        self.note_pushed();
        if let Some(alignment) = needs.realignment {
            self.realign_stack(alignment);
        }
        self.lower_stack(depth);
        if let Some(base) = needs.base_pointer {
            self.out.op(isa::MOV, &[base.at(Width::B64).into(), RSP]);
        }
        self.move_saved_vectors(true);
    }

    /// Works the base pointer out again from rbp, if it is among the `clobbered` registers.
    pub(super) fn restore_base_pointer(&mut self, clobbered: u32) {
        let needs = self.frame.needs;
        if let (Some(base), Some(alignment)) = (needs.base_pointer, needs.realignment)
            && clobbered & base.bit() != 0
        {
            let base = base.at(Width::B64).into();
            let top = Mem::at(mc::Reg::RBP, -self.frame.pushed_bytes() as i32);
            self.out.op(isa::LEA, &[base, top.into()]);
            self.out.op(isa::AND, &[base, (-(alignment as i64)).into()]);
            self.out.op(isa::SUB, &[base, (self.frame.adjustment as i64).into()]);
        }
    }

    fn touch_stack(&mut self) {
        self.out.op(isa::OR, &[Mem::at(mc::Reg::RSP, 0).sized(8).into(), 0.into()]);
    }

    /// Touches each page from rsp down to `end`, and leaves rsp at or below it.
    fn probe_down_to(&mut self, end: mc::Reg) {
        let again = self.out.here();
        self.touch_stack();
        self.out.op(isa::SUB, &[RSP, (PAGE as i64).into()]);
        self.out.op(isa::CMP, &[RSP, end.into()]);
        self.out.jump(Cond::A.jump(), again);
    }

    fn realign_stack(&mut self, alignment: u64) {
        let mask = (-(alignment as i64)).into();
        // Rounding to a page or less stays in the same page.
        if !self.options.probes_stack || alignment <= PAGE {
            return self.out.op(isa::AND, &[RSP, mask]);
        }
        let end = frame::probe_register(self.dag).at(Width::B64);
        self.out.op(isa::MOV, &[end.into(), RSP]);
        self.out.op(isa::AND, &[end.into(), mask]);
        self.probe_down_to(end);
        self.out.op(isa::MOV, &[RSP, end.into()]);
        self.touch_stack();
    }

    fn lower_stack(&mut self, mut depth: i64) {
        let (bytes, has_frame_pointer) =
            (self.frame.adjustment, self.frame.needs.has_frame_pointer);
        let pages = if self.options.probes_stack { bytes / PAGE } else { 0 };
        if pages > MAX_UNROLLED_PROBES {
            let end = frame::probe_register(self.dag).at(Width::B64);
            depth += (pages * PAGE) as i64;
            self.out.op(
                isa::LEA,
                &[end.into(), Mem::at(mc::Reg::RSP, -((pages * PAGE) as i32)).into()],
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
                self.cfi(Cfi::DefCfaRegister(mc::Reg::RSP));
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
            8 => self.out.op(isa::PUSH, &[mc::Reg::RAX.into()]),
            rest => self.out.op(isa::SUB, &[RSP, rest.into()]),
        }
        self.note_depth(depth + (bytes - pages * PAGE) as i64);
    }

    fn move_saved_vectors(&mut self, saves: bool) {
        for (index, reg) in (0..).zip(members(self.frame.saved_vectors)) {
            let slot = in_frame(
                self.frame.local(self.frame.saved_vectors_offset + SAVED_VECTOR_BYTES * index),
                0,
            );
            let is_whole = self.dag.function.signature.convention == Convention::PreserveAll;
            let reg = reg.at(if is_whole { Width::B256 } else { Width::B128 }).into();
            self.out.op(isa::VMOVUPS, &if saves { [slot, reg] } else { [reg, slot] });
        }
    }

    /// The epilogue, then the instruction that `leave` writes.
    pub(super) fn exit(&mut self, leave: impl FnOnce(&mut Self)) {
        let (needs, pushed_bytes, adjustment) =
            (self.frame.needs, self.frame.pushed_bytes(), self.frame.adjustment as i64);
        if self.options.is_naked || !self.has_frame {
            return leave(self);
        }
        self.move_saved_vectors(false);
        let mut depth = 8 + pushed_bytes;
        if needs.is_dynamic || needs.realignment.is_some() {
            self.out.op(isa::LEA, &[RSP, Mem::at(mc::Reg::RBP, -pushed_bytes as i32).into()]);
        } else if adjustment != 0 {
            self.out.op(isa::ADD, &[RSP, adjustment.into()]);
            self.note_depth(depth);
        }
        // The saved values stay in the red zone, so only the CFA's rule changes.
        for reg in members(self.frame.pushed) {
            depth -= 8;
            self.out.op(isa::POP, &[reg.at(Width::B64).into()]);
            self.note_depth(depth);
        }
        if needs.has_frame_pointer {
            self.out.op(isa::POP, &[RBP]);
            self.cfi(Cfi::DefCfa(mc::Reg::RSP, 8));
        }
        leave(self);
        if self.following.is_some() && needs.has_frame_pointer {
            self.cfi(Cfi::DefCfa(mc::Reg::RBP, 16));
        } else if self.following.is_some() && pushed_bytes + adjustment != 0 {
            self.note_depth(8 + pushed_bytes + adjustment);
        }
    }

    /// Turns a size in `reg` into the address of that many new bytes. The outgoing arguments move
    /// down with the stack pointer.
    pub(super) fn grow_frame(&mut self, reg: Reg, alignment: u64) {
        let (reg, outgoing) = (reg.at(Width::B64), self.frame.outgoing_bytes as i32);
        let alignment = alignment.max(self.frame.needs.realignment.unwrap_or(STACK_ALIGN));
        self.out.op(isa::NEG, &[reg.into()]);
        self.out
            .op(isa::LEA, &[reg.into(), Mem::at(mc::Reg::RSP, outgoing).indexed(reg, 1).into()]);
        self.out.op(isa::AND, &[reg.into(), (-(alignment as i64)).into()]);
        if self.options.probes_stack {
            self.probe_down_to(reg);
        }
        self.out.op(isa::LEA, &[RSP, Mem::at(reg, -outgoing).into()]);
        if self.options.probes_stack {
            self.touch_stack();
        }
    }
}
