//! The stack protector: a guard word above a frame's buffers, checked before each return.

use faro_dag::{Block, Exit, FramePlace, IntCond, Op, SlotRole, Type, Value};
use faro_ir::{self as ir, Attr, Callee, Intrinsic, TypeKind};

use crate::Lowering;
use crate::linking::Guard;

/// The size from which `ssp` protects an array of bytes, unless an attribute gives another.
const BUFFER_BYTES: u64 = 8;
/// How much likelier the guard is intact than smashed.
const INTACT_WEIGHT: u32 = 1 << 20;

#[derive(Clone, Copy)]
pub struct Protector {
    /// The address of the frame's copy of the guard.
    slot: Value,
    smashed: Block,
}

impl Lowering<'_> {
    /// Copies the guard into the frame, if the function needs that.
    pub(crate) fn protect(&mut self) -> Option<Protector> {
        self.needs_protector().then(|| {
            let slot = self.b.new_slot(8, 8, SlotRole::Guard);
            let (slot, guard) = (self.b.frame(FramePlace::Slot(slot)), self.stack_guard());
            self.b.effect(Op::OrderedStore, &[slot, guard]);
            Protector { slot, smashed: self.b.new_block() }
        })
    }

    pub(crate) fn check_guard(&mut self, Protector { slot, smashed }: Protector) {
        let (guard, kept) = (self.stack_guard(), self.b.make(Op::OrderedLoad, Type::I64, &[slot]));
        let (is_intact, next) = (self.b.compare(IntCond::Eq, guard, kept), self.b.new_block());
        let exit = |target: Block, weight| Exit { weight, ..target.into() };
        self.b.branch(is_intact, exit(next, INTACT_WEIGHT), exit(smashed, 1));
        self.b.begin(next);
    }

    /// Builds the block to which every failed check goes.
    pub(crate) fn report_smashing(&mut self, protector: Protector) {
        self.b.begin(protector.smashed);
        self.b.mark_cold();
        self.b.call_runtime("__stack_chk_fail", Type::VOID, &[]);
        self.b.effect(Op::Unreachable, &[]);
    }

    pub(crate) fn stack_guard(&mut self) -> Value {
        let address = match self.linking.guard {
            Guard::Global => self.b.runtime_address("__stack_chk_guard"),
            Guard::Thread(segment, offset) => {
                let offset = self.b.signed_constant(Type::I64, offset);
                self.in_segment(segment.unwrap_or(self.b.target.thread_segment()), offset)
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
}

/// Whether `ty` is or holds an array whose element and length pass the test.
pub fn holds_array(scope: ir::Scope, ty: ir::Type, test: &dyn Fn(ir::Type, u64) -> bool) -> bool {
    // Types share their members, so a plain walk could take exponential time.
    let (mut pending, mut seen) = (vec![ty], faro_dag::HashSet::default());
    while let Some(ty) = pending.pop() {
        match scope.kind(ty) {
            TypeKind::Array { element, len } if test(element, len) => return true,
            TypeKind::Struct { fields, .. } if seen.insert(ty) => pending.extend(fields),
            _ => {}
        }
    }
    false
}
