//! The code of `__builtin_setjmp`. `faro_x86`'s `convention/setjmp.rs` describes the buffer.

use faro_isa::{self as isa, RegSet};
use faro_mc::{Mem, RegName, Reloc};

use super::Emitter;

const RESUME_ADDRESS: i32 = 8;
const SHADOW_STACK_POINTER: i32 = 24;

impl Emitter<'_, '_> {
    /// Fills in the buffer at rdi, and leaves 0 in eax now and 1 after a `longjmp`.
    pub(super) fn builtin_setjmp(&mut self) {
        let (resume, past) = (self.out.label(), self.out.label());
        let (rax, eax) = (RegName::RAX.into(), RegName::EAX.into());
        self.out.op(isa::LEA, &[rax, Mem::rip(resume, Reloc::None).into()]);
        self.out.op(isa::MOV, &[Mem::at(RegName::RDI, RESUME_ADDRESS).into(), rax]);
        self.out.op(isa::XOR, &[eax, eax]);
        self.out.op(isa::RDSSPQ, &[rax]);
        self.out.op(isa::MOV, &[Mem::at(RegName::RDI, SHADOW_STACK_POINTER).into(), rax]);
        self.out.op(isa::XOR, &[eax, eax]);
        self.out.jump(isa::JMP, past);

        self.out.define(resume);
        if self.info.options.marks_branch_targets {
            self.out.op(isa::ENDBR64, &[]);
        }
        self.out.op(isa::MOV, &[eax, 1.into()]);
        self.out.define(past);
        self.restore_base_pointer(RegSet::GPRS);
    }
}
