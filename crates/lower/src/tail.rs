//! Decides whether a call is the last thing that its function does.

use faro_dag::{Passed, Passing, Type};
use faro_ir::{self as ir, Callee, Constant, Intrinsic};

use crate::Lowering;

impl Lowering<'_> {
    /// Whether the function does nothing after `call` but return, with the call's `results` or with
    /// nothing that matters. The return may be in a block of its own, behind a phi.
    pub(crate) fn may_tail_call(&self, call: ir::Inst, results: &[Passed]) -> bool {
        let body = self.f.body;
        if !self.b.function.allows_tail_calls || body.inst(call).op.is_terminator() {
            return false;
        }
        let mut last = self.next_that_matters(call.0 + 1);
        let mut join = None;
        if last.op == ir::Op::Br {
            let block = body.insts(last.blocks[0]);
            last = self.next_that_matters(block.clone().next().expect("a terminator").0);
            join = Some(block);
        }
        if last.op != ir::Op::Ret {
            // A chain of calls that never return must not grow the stack either.
            return last.op == ir::Op::Unreachable
                && self.b.function.signature.convention.guarantees_tail_calls();
        }
        let returned = last.operands.first().map(|&value| match value {
            ir::Value::Inst(phi)
                if body.inst(phi).op == ir::Op::Phi
                    && join.is_some_and(|mut block| block.any(|inst| inst == phi)) =>
            {
                self.flow.incoming(self.block, phi)
            }
            _ => value,
        });
        let is_unspecified =
            |value| matches!(self.f.constant(value), Some(Constant::Undef | Constant::Poison));
        let own = &self.b.function.signature.results;
        if returned.is_none_or(is_unspecified) {
            // The x87 stack must hold exactly what the caller pops.
            return results.iter().chain(own).all(|result| result.ty != Type::F80);
        }
        let keeps_promise =
            |(own, given): (&Passed, &Passed)| own.how == Passing::Plain || own == given;
        returned.map(|value| self.without_pointer_cast(value)) == Some(ir::Value::Inst(call))
            && own.iter().zip(results).all(keeps_promise)
    }

    /// Typed pointers need a `bitcast` between a call and its return, which changes nothing.
    fn without_pointer_cast(&self, value: ir::Value) -> ir::Value {
        match value {
            ir::Value::Inst(inst) if is_pointer_cast(&self.f.inst(inst)) => {
                self.f.inst(inst).operands[0]
            }
            _ => value,
        }
    }

    /// The first instruction from this index on that makes code. A terminator stops the search.
    fn next_that_matters(&self, from: u32) -> ir::Instruction<'_> {
        let is_silent = |i: &ir::Instruction| match i.op {
            ir::Op::Phi => true,
            ir::Op::Call(call) => matches!(
                self.f.call(call).callee,
                Callee::Intrinsic(
                    Intrinsic::LifetimeEnd | Intrinsic::Assume | Intrinsic::NoAliasScopeDecl,
                    _
                )
            ),
            _ => is_pointer_cast(i),
        };
        let mut instructions = (from..).map(|index| self.f.inst(ir::Inst(index)));
        instructions.find(|i| !is_silent(i)).expect("every block has a terminator")
    }
}

fn is_pointer_cast(i: &ir::Instruction) -> bool {
    i.op == ir::Op::Cast(ir::CastOp::Bitcast) && i.ty == ir::Type::PTR
}
