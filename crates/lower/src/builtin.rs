//! Calls of libc and libm that become instructions.

use faro_dag::{Exit, FloatCond, Op, Type, Value};
use faro_ir::{self as ir, Attr};

use crate::Lowering;

impl Lowering<'_> {
    /// Lowers a call of `bcmp`, `memcmp` or `sqrt` in place, if that pays.
    pub(crate) fn inline_builtin(
        &mut self,
        inst: ir::Inst,
        i: &ir::Instruction,
        call: &ir::Call,
        callee: ir::Value,
    ) -> bool {
        let Some(global) = self.f.global(callee).map(|id| self.f.module.global(id)) else {
            return false;
        };
        let compares =
            Some((ir::Type::I32, &[ir::Type::PTR, ir::Type::PTR, ir::Type::I64][..], false));
        let (expected, switch) = match &*global.name {
            b"bcmp" => (compares, "no-builtin-bcmp"),
            b"memcmp" => (compares, "no-builtin-memcmp"),
            b"sqrt" => {
                (Some((ir::Type::DOUBLE, &[ir::Type::DOUBLE][..], false)), "no-builtin-sqrt")
            }
            b"sqrtf" => {
                (Some((ir::Type::FLOAT, &[ir::Type::FLOAT][..], false)), "no-builtin-sqrtf")
            }
            _ => return false,
        };
        let is_builtin = self.b.optimizes()
            && global.is_declaration()
            && self.f.scope.signature(call.signature) == expected
            && call.tail != Some(ir::TailKind::MustTail)
            && [Attr::NoBuiltin, Attr::StrictFp].iter().all(|&attr| !self.f.call_has(call, attr))
            && [switch, "no-builtins"].iter().all(|key| self.string_attr(key).is_none());
        if !is_builtin {
            return false;
        }
        let result = match (&*global.name, &*self.parts(i.operands)) {
            (b"bcmp", &[x, y, size]) => self.blocks_differ(x, y, size),
            (_, &[x, y, size]) => self.order_blocks(x, y, size),
            (_, &[x]) if self.f.call_has(call, Attr::ReadNone) => Some(self.b.unary(Op::Sqrt, x)),
            (_, &[x]) => Some(self.square_root_with_errno(x)),
            _ => None,
        };
        result.inspect(|&value| self.define(inst, &[value])).is_some()
    }

    /// Only a negative operand sets `errno`, so only that needs the call.
    fn square_root_with_errno(&mut self, x: Value) -> Value {
        let ty = self.b.ty(x);
        let [fast, slow, join] = [(); 3].map(|()| self.b.new_block());
        let zero = self.b.constant(ty, 0);
        let is_negative = self.b.compare_floats(FloatCond::LESS, x, zero);
        self.b.branch(is_negative, Exit::from(slow), Exit::from(fast));
        self.b.begin(fast);
        let root = self.b.unary(Op::Sqrt, x);
        self.b.jump(join, &[root]);
        self.b.begin(slow);
        self.b.mark_cold();
        let root = self.b.call_runtime(if ty == Type::F32 { "sqrtf" } else { "sqrt" }, ty, &[x]);
        self.b.jump(join, &[root]);
        self.b.begin(join);
        self.b.parameter(ty)
    }
}
