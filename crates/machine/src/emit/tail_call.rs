//! A tail call to a function that pops more or fewer bytes of arguments than this one.

use faro_dag::FramePlace;
use faro_isa::{self as isa, Reg, RegSet, Width};
use faro_mc::{self as mc, Cfi, Mem};

use super::{Emitter, in_frame_at, whole};
use crate::ir::allocated::Inst;

const SCRATCH: RegSet = RegSet::of(&[Reg::RAX, Reg::R10, Reg::R11]);

impl Emitter<'_, '_> {
    /// The arguments are in the outgoing area. They move up until they end where this function's
    /// own do, with the return address below them, so the callee's `ret` pops what this one's would.
    ///
    /// They may land on the return address and the saved registers, so those are read first. The
    /// outgoing area is inside the frame, so every word moves upward, and copying from the top loses
    /// none. rsp stays below them all until the end, where no signal handler can overwrite them.
    pub(super) fn jump_with_moved_arguments(&mut self, inst: &Inst) {
        let bytes = inst.moved_argument_bytes() as i32;
        let shift = self.info.header.popped_bytes as i32 - bytes;
        let top = whole((SCRATCH - inst.reads()).first().expect("the convention leaves one free"));
        let incoming = self.frame.place(FramePlace::Incoming).expect("every frame has it");
        let new_top = in_frame_at(Mem { displacement: shift - 8, ..Mem::ZERO }, incoming);
        self.out.op(isa::LEA, &[top.into(), new_top.into()]);

        // Halfway, there is no caller to be found, so a profiler's walk ends here.
        self.cfi(Cfi::RememberState);
        self.cfi(Cfi::Undefined(mc::RegName::RIP));
        self.cfi(Cfi::DefCfa(mc::RegName::RSP, 8));
        let frame_pointer = self.frame.kind.has_frame_pointer.then_some(Reg::RBP);
        let mut offset = -shift - 8 * (self.frame.pushed | frame_pointer).len() as i32;
        for reg in self.frame.pushed.iter().chain(frame_pointer) {
            self.out.op(isa::MOV, &[whole(reg).into(), Mem::at(top, offset).into()]);
            self.cfi(Cfi::Restore(whole(reg)));
            offset += 8;
        }
        self.out.op(isa::PUSH, &[Mem::at(top, -shift).sized(8).into()]);

        let word = mc::RegName::of(Reg::xmm(15), Width::B128).into();
        for offset in (0..=bytes / 8).rev().map(|index| 8 * index) {
            self.out.op(isa::VMOVSD, &[word, Mem::at(mc::RegName::RSP, offset).into()]);
            self.out.op(isa::VMOVSD, &[Mem::at(top, offset).into(), word]);
        }
        self.out.op(isa::MOV, &[mc::RegName::RSP.into(), top.into()]);
        self.transfer(isa::JMP, inst);
        self.cfi(Cfi::RestoreState);
    }
}
