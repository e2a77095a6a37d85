//! Writes instructions, their source locations, and jump tables.

use faro_isa::{self as isa, Op};

use super::Fragment;
use crate::{Inst, Item, Label, Mem, Operand, Reference, RegName, Reloc, Section, Symbol, object};

impl Fragment<'_> {
    #[inline]
    pub fn inst(&mut self, inst: &Inst) {
        self.emit(Item::Inst(inst));
    }

    #[inline]
    pub fn op(&mut self, op: Op, operands: &[Operand]) {
        self.inst(&Inst::new(op, operands));
    }

    /// A direct jump or call.
    pub fn jump(&mut self, op: Op, to: impl Into<Reference>) {
        self.op(op, &[Operand::target(to)]);
    }

    /// `count` bytes of no-ops, in as few instructions as may be.
    pub fn nops(&mut self, count: u32) {
        let mut bytes = Vec::new();
        object::write_nops(&mut bytes, count as usize);
        self.bytes(&bytes);
    }

    /// Leaves the address of the thread-local `symbol` in rax, as a call that the linker can rewrite.
    /// `through_got` is for `-fno-plt`.
    pub fn tls_general_dynamic(&mut self, symbol: Symbol, through_got: bool) {
        self.bytes(&[0x66]);
        self.op(isa::LEA, &[RegName::RDI.into(), Mem::rip(symbol, Reloc::TlsGd).into()]);
        self.bytes(if through_got { &[0x66, 0x48] } else { &[0x66, 0x66, 0x48] });
        self.call_tls_get_addr(through_got);
    }

    /// Likewise for the start of this module's thread-local block, to which `symbol@DTPOFF` is added.
    pub fn tls_local_dynamic(&mut self, symbol: Symbol, through_got: bool) {
        self.op(isa::LEA, &[RegName::RDI.into(), Mem::rip(symbol, Reloc::TlsLd).into()]);
        self.call_tls_get_addr(through_got);
    }

    /// As [`Fragment::tls_general_dynamic`], through a descriptor: `-mtls-dialect=gnu2`.
    pub fn tls_descriptor(&mut self, symbol: Symbol) {
        self.op(isa::LEA, &[RegName::RAX.into(), Mem::rip(symbol, Reloc::TlsDesc).into()]);
        let function = Mem { base: Some(RegName::RAX), ..Mem::rip(symbol, Reloc::TlsCall) };
        self.op(isa::CALL, &[function.sized(8).into()]);
        let thread_pointer = Mem { segment: Some(RegName::FS), ..Mem::ZERO };
        self.op(isa::ADD, &[RegName::RAX.into(), thread_pointer.into()]);
    }

    /// As [`Fragment::tls_local_dynamic`], through a descriptor.
    pub fn tls_module_descriptor(&mut self) {
        let base = self.named("_TLS_MODULE_BASE_");
        self.tls_descriptor(base);
    }

    /// Tells the linker that code will run from the stack.
    pub fn require_executable_stack(&mut self) {
        self.shared.needs_executable_stack = true;
    }

    fn call_tls_get_addr(&mut self, through_got: bool) {
        let function = self.named("__tls_get_addr");
        if through_got {
            self.op(isa::CALL, &[Mem::rip(function, Reloc::GotPcRel).sized(8).into()]);
        } else {
            self.jump(isa::CALL, Reference::new(function, Reloc::Plt, 0));
        }
    }

    /// Writes a table of 32-bit offsets from `table` to each target, in read-only data that is kept
    /// or dropped with the current section.
    pub fn jump_table(&mut self, table: Label, targets: impl IntoIterator<Item = Label>) {
        self.beside_code(Section::RODATA, |f| {
            f.align(4);
            f.define(table);
            targets.into_iter().for_each(|target| f.difference(4, target, table));
        });
    }

    /// Likewise with 64-bit addresses, for code that is not position-independent.
    pub fn absolute_jump_table(&mut self, table: Label, targets: impl IntoIterator<Item = Label>) {
        self.beside_code(Section::RODATA, |f| {
            f.align(8);
            f.define(table);
            targets.into_iter().for_each(|target| f.address(8, target));
        });
    }

    pub(super) fn beside_code(&mut self, like: Section, write: impl FnOnce(&mut Self)) {
        let code = self.current_section();
        self.section(&code.companion(like));
        write(self);
        self.section(&code);
    }
}
