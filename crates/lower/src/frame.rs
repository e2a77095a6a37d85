//! What a function keeps in its frame, and does on its way in and out.

use faro_dag::{FramePlace, Op, Sign, SlotRole, Type, Value};
use faro_ir::{self as ir, Result, bail, ensure};

use crate::protector::{Protector, holds_array};
use crate::{Lowering, unsupported};

const MAX_SLOT_BYTES: u64 = 1 << 47;
const MAX_FRAME_DEPTH: u64 = 1024;

/// The functions that `-pg` and `-finstrument-functions` name, and whether each takes the
/// function's address and its return address.
const HOOKS: [(&str, bool); 6] = [
    ("mcount", false),
    ("_mcount", false),
    ("__mcount", false),
    ("__cyg_profile_func_enter_bare", false),
    ("__cyg_profile_func_enter", true),
    ("__cyg_profile_func_exit", true),
];

#[derive(Default)]
pub struct Frame {
    /// After `longjmp`, a slot's lifetime markers say nothing of its content.
    calls_setjmp: bool,
    protector: Option<Protector>,
    exit_hook: Option<(&'static str, bool)>,
    scratch: Option<Value>,
}

impl Lowering<'_> {
    pub(crate) fn begin_frame(&mut self) -> Result<()> {
        self.frame.calls_setjmp = self.f.calls_setjmp();
        self.frame.protector = self.protect();
        if let Some(hook) = self.hook("instrument-function-entry-inlined")? {
            self.call_hook(hook);
        }
        self.frame.exit_hook = self.hook("instrument-function-exit-inlined")?;
        self.b.dag.function.allows_tail_calls = !self.frame.calls_setjmp
            && (self.frame.protector.is_none()
                || self.b.function.signature.convention.guarantees_tail_calls())
            && self.frame.exit_hook.is_none()
            && self.string_attr("disable-tail-calls") != Some(b"true");
        Ok(())
    }

    /// Goes before each return.
    pub(crate) fn leave_frame(&mut self) {
        if let Some(hook) = self.frame.exit_hook {
            self.call_hook(hook);
        }
        self.check_any_guard();
    }

    pub(crate) fn check_any_guard(&mut self) {
        if let Some(protector) = self.frame.protector {
            self.check_guard(protector);
        }
    }

    /// Goes after the last block.
    pub(crate) fn finish_frame(&mut self) {
        if let Some(protector) = self.frame.protector {
            self.report_smashing(protector);
        }
    }

    fn hook(&self, attribute: &str) -> Result<Option<(&'static str, bool)>> {
        let Some(name) = self.string_attr(attribute) else { return Ok(None) };
        let name = name.strip_prefix(b"\x01").unwrap_or(name);
        let hook = HOOKS.into_iter().find(|hook| hook.0.as_bytes() == name);
        hook.map_or_else(|| unsupported(name), |hook| Ok(Some(hook)))
    }

    fn call_hook(&mut self, (name, takes_addresses): (&'static str, bool)) {
        if takes_addresses {
            let function = self.global_address(self.f.id);
            let slot = self.return_address_slot();
            let caller = self.b.load(Type::I64, slot);
            self.b.call_runtime(name, Type::VOID, &[function, caller]);
        } else {
            self.b.call_runtime(name, Type::VOID, &[]);
        }
    }

    pub(crate) fn alloca(
        &mut self,
        inst: ir::Inst,
        i: &ir::Instruction,
        allocated: ir::Type,
        align: ir::Align,
    ) -> Result<()> {
        let size = self.f.scope.size(allocated);
        let address = match self.f.unsigned(i.operands[0]) {
            // Anywhere but in the entry block it may run many times.
            Some(count) if self.block.0 == 0 => {
                let bytes = size.saturating_mul(count).max(1);
                ensure!(bytes < MAX_SLOT_BYTES, "this `alloca` is larger than the address space");
                let is_buffer = self.frame.protector.is_some()
                    && (count > 1 || holds_array(self.f.scope, allocated, &|_, _| true));
                let role = if is_buffer { SlotRole::Buffer } else { SlotRole::Plain };
                let slot = self.b.new_slot(bytes, align.bytes(), role);
                self.b.frame(FramePlace::Slot(slot))
            }
            _ => {
                let count = self.value(i.operands[0]);
                let count = self.b.convert(Sign::Unsigned, count, Type::I64);
                let bytes = self.b.binary_with(Op::Mul, count, size);
                self.b.make(Op::Alloca(align.log2()), Type::I64, &[bytes])
            }
        };
        self.define(inst, &[address]);
        Ok(())
    }

    /// How far above the stack pointer the latest `alloca` lies: past the arguments of calls.
    pub(crate) fn dynamic_area_offset(&mut self, ty: Type) -> Value {
        let nothing = self.b.constant(Type::I64, 0);
        let latest = self.b.make(Op::Alloca(0), Type::I64, &[nothing]);
        let stack = self.b.make(Op::StackSave, Type::I64, &[]);
        let offset = self.b.binary(Op::Sub, latest, stack);
        self.b.convert(Sign::Unsigned, offset, ty)
    }

    pub(crate) fn lifetime(&mut self, marker: fn(faro_dag::SlotId) -> Op, pointer: ir::Value) {
        if !self.b.optimizes() || self.frame.calls_setjmp {
            return;
        }
        match self.definitions.lone_part(pointer).map(|address| self.b.op(address)) {
            Some(Op::Frame(FramePlace::Slot(slot))) => _ = self.b.effect(marker(slot), &[]),
            None | Some(Op::Frame(_) | Op::Undef | Op::Poison) => {}
            // Before LLVM 22 it may be a phi or a select of slots.
            Some(_) => self.b.dag.function.has_unknown_lifetimes = true,
        }
    }

    /// 32 bytes for a runtime function to write results to, which must be loaded at once.
    pub(crate) fn scratch_slot(&mut self) -> Value {
        *self.frame.scratch.get_or_insert_with(|| self.b.temporary(32, 16))
    }

    pub(crate) fn return_address_slot(&mut self) -> Value {
        let arguments = self.b.frame(FramePlace::Incoming);
        self.b.offset(arguments, -8)
    }

    /// The frame pointer of the caller `depth` levels up.
    pub(crate) fn frame_address(&mut self, depth: Value) -> Result<Value> {
        let Some(depth @ ..=MAX_FRAME_DEPTH) = self.b.bits_of(depth) else {
            bail!("a frame more than {MAX_FRAME_DEPTH} levels up is not supported");
        };
        let own = self.b.frame(FramePlace::FramePointer);
        Ok((0..depth).fold(own, |frame, _| self.b.load(Type::I64, frame)))
    }

    pub(crate) fn return_address(&mut self, depth: Value) -> Result<Value> {
        let slot = if self.b.is_zero(depth) {
            self.return_address_slot()
        } else {
            let frame = self.frame_address(depth)?;
            self.b.offset(frame, 8)
        };
        Ok(self.b.load(Type::I64, slot))
    }
}
