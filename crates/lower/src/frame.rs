//! What a function keeps in its frame, and does on its way in and out: `alloca`, the stack
//! protector, and profiling hooks.

use faro_dag::{Block, Exit, FramePlace, IntCond, Op, Sign, SlotRole, Type, Value};
use faro_ir::{self as ir, Attr, Callee, Intrinsic, Result, TypeKind, bail, ensure};

use crate::linking::Guard;
use crate::{Lowering, unsupported};

/// The size from which `ssp` protects an array of bytes, unless an attribute gives another.
const BUFFER_BYTES: u64 = 8;
const MAX_SLOT_BYTES: u64 = 1 << 47;
const MAX_FRAME_DEPTH: u64 = 1024;
const GUARD_HOLDS: u32 = 1 << 20;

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
    pub allows_tail_calls: bool,
    /// After `longjmp`, a slot's lifetime markers say nothing of its content.
    calls_setjmp: bool,
    /// The stack protector's slot, and the block that reports a smashed one.
    guard: Option<(Value, Block)>,
    exit_hook: Option<(&'static str, bool)>,
    scratch: Option<Value>,
}

impl Lowering<'_> {
    pub(crate) fn begin_frame(&mut self) -> Result<()> {
        let f = self.f;
        self.frame.calls_setjmp = f.calls().iter().any(|call| f.call_has(call, Attr::ReturnsTwice));
        if self.needs_protector() {
            let slot = self.b.new_slot(8, 8, SlotRole::Guard);
            let (slot, guard) = (self.b.frame(FramePlace::Slot(slot)), self.stack_guard());
            self.b.effect(Op::OrderedStore, &[slot, guard]);
            self.frame.guard = Some((slot, self.b.new_block()));
        }
        if let Some(hook) = self.hook("instrument-function-entry-inlined")? {
            self.call_hook(hook);
        }
        self.frame.exit_hook = self.hook("instrument-function-exit-inlined")?;
        self.frame.allows_tail_calls = !self.frame.calls_setjmp
            && self.frame.guard.is_none()
            && self.frame.exit_hook.is_none()
            && self.string_attr("disable-tail-calls") != Some(b"true");
        Ok(())
    }

    /// Goes before each return.
    pub(crate) fn leave_frame(&mut self) {
        if let Some(hook) = self.frame.exit_hook {
            self.call_hook(hook);
        }
        if let Some((slot, smashed)) = self.frame.guard {
            let (guard, kept) =
                (self.stack_guard(), self.b.make(Op::OrderedLoad, Type::I64, &[slot]));
            let (is_intact, next) = (self.b.compare(IntCond::Eq, guard, kept), self.b.new_block());
            let exit = |target: Block, weight| Exit { weight, ..target.into() };
            self.b.branch(is_intact, exit(next, GUARD_HOLDS), exit(smashed, 1));
            self.b.begin(next);
        }
    }

    /// Goes after the last block.
    pub(crate) fn finish_frame(&mut self) {
        if let Some((_, smashed)) = self.frame.guard {
            self.b.begin(smashed);
            self.b.mark_cold();
            self.b.call_runtime("__stack_chk_fail", Type::VOID, &[]);
            self.b.effect(Op::Unreachable, &[]);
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

    pub(crate) fn stack_guard(&mut self) -> Value {
        let address = match self.linking.guard {
            Guard::Global => self.b.runtime_address("__stack_chk_guard"),
            Guard::Thread(segment, offset) => {
                let offset = self.b.signed_constant(Type::I64, offset);
                self.in_segment(segment, offset)
            }
        };
        self.b.make(Op::OrderedLoad, Type::I64, &[address])
    }

    fn needs_protector(&self) -> bool {
        let is_strong = self.has_attr(Attr::SspStrong);
        if self.has_attr(Attr::SspReq) || !(is_strong || self.has_attr(Attr::Ssp)) {
            return self.has_attr(Attr::SspReq);
        }
        let least = self.string_attr("stack-protector-buffer-size");
        let least =
            least.and_then(|text| str::from_utf8(text).ok()?.parse().ok()).unwrap_or(BUFFER_BYTES);
        let is_buffer = |element, len| is_strong || element == ir::Type::I8 && len >= least;

        // Which instructions are a fixed place in a local variable.
        let mut is_local = vec![false; self.f.inst_count()];
        for inst in self.flow.order().iter().flat_map(|&block| self.f.insts(block)) {
            let i = self.f.inst(inst);
            let leaked = match i.op {
                ir::Op::Alloca { allocated, .. } => {
                    let is_array = match self.f.unsigned(i.operands[0]) {
                        Some(count) => count != 1 && is_buffer(ir::Type::I8, count),
                        None => true,
                    };
                    if is_array || holds_array(self.f.scope, allocated, &is_buffer) {
                        return true;
                    }
                    is_local[inst.index()] = is_strong;
                    continue;
                }
                ir::Op::Gep { .. }
                    if i.operands[1..].iter().all(|&x| self.f.constant(x).is_some()) =>
                {
                    is_local[inst.index()] =
                        matches!(i.operands[0], ir::Value::Inst(base) if is_local[base.index()]);
                    continue;
                }
                ir::Op::Load(_) => continue,
                ir::Op::Store(_) => &i.operands[..1],
                ir::Op::Call(call) => match self.f.call(call).callee {
                    Callee::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, _) => {
                        continue;
                    }
                    _ => i.operands,
                },
                _ => i.operands,
            };
            if leaked.iter().any(|x| matches!(x, ir::Value::Inst(x) if is_local[x.index()])) {
                return true;
            }
        }
        false
    }

    pub(crate) fn alloca(
        &mut self,
        inst: ir::Inst,
        i: &ir::Instruction,
        allocated: ir::Type,
        align: ir::Align,
    ) -> Result<()> {
        let size = self.f.scope.size(allocated);
        let address = match self.f.unsigned(i.operands[0]).filter(|_| self.block.0 == 0) {
            Some(count) => {
                let bytes = size.saturating_mul(count).max(1);
                ensure!(bytes < MAX_SLOT_BYTES, "this `alloca` is larger than the address space");
                let is_buffer = self.frame.guard.is_some()
                    && (count > 1 || holds_array(self.f.scope, allocated, &|_, _| true));
                let role = if is_buffer { SlotRole::Buffer } else { SlotRole::Plain };
                let slot = self.b.new_slot(bytes, align.bytes(), role);
                self.b.frame(FramePlace::Slot(slot))
            }
            None => {
                let count = self.value(i.operands[0]);
                let count = self.b.convert(Sign::Unsigned, count, Type::I64);
                let bytes = self.b.binary_with(Op::Mul, count, size);
                self.b.make(Op::Alloca(align.log2()), Type::I64, &[bytes])
            }
        };
        self.define(inst, &[address]);
        Ok(())
    }

    pub(crate) fn lifetime(&mut self, marker: fn(faro_dag::SlotId) -> Op, pointer: ir::Value) {
        if self.b.optimizes()
            && !self.frame.calls_setjmp
            && let Some(address) = self.definitions.lone_part(pointer)
            && let Op::Frame(FramePlace::Slot(slot)) = self.b.op(address)
        {
            self.b.effect(marker(slot), &[]);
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

/// Whether `ty` is or holds an array whose element and length pass the test.
fn holds_array(scope: ir::Scope, ty: ir::Type, test: &dyn Fn(ir::Type, u64) -> bool) -> bool {
    // Types share their members, so a plain walk could take exponential time.
    let (mut pending, mut seen) = (vec![ty], rustc_hash::FxHashSet::default());
    while let Some(ty) = pending.pop() {
        match scope.kind(ty) {
            TypeKind::Array { element, len } if test(element, len) => return true,
            TypeKind::Struct { fields, .. } if seen.insert(ty) => pending.extend(fields),
            _ => {}
        }
    }
    false
}
