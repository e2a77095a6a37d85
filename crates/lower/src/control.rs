//! Branches, switches and returns, with the odds that the source gives them.

use faro_dag::HashMap;
use faro_dag::{Case, Exit};
use faro_ir::{self as ir, Callee, IntPredicate, Intrinsic};

use crate::Lowering;

/// The weight of the edge that `llvm.expect` names, against 1 for the other.
const EXPECTED: u32 = 2000;
/// The weight of a case that the source gives none, against 1 for a case that ends in a fault.
const ORDINARY_CASE: u32 = 1024;

impl Lowering<'_> {
    pub(crate) fn branch(&mut self, inst: ir::Inst, i: &ir::Instruction) {
        let (condition, yes, no) = (i.operands[0], i.blocks[0], i.blocks[1]);
        if yes == no {
            return self.jump_to(yes);
        }
        let tested = self.value(condition);
        if let Some(bits) = self.b.bits_of(tested) {
            return self.jump_to(if bits != 0 { yes } else { no });
        }
        let weights = match self.b.optimizes().then(|| self.f.branch_weights(inst)) {
            None => [0, 0],
            Some(Some(weights)) => [weights[0], weights[1]],
            Some(None) => match self.expectation(condition) {
                Some(true) => [EXPECTED, 1],
                Some(false) => [1, EXPECTED],
                None => [0, 0],
            },
        };
        let (yes, no) = (self.edge_to(yes), self.edge_to(no));
        self.b.branch(tested, yes.exit(weights[0]), no.exit(weights[1]));
    }

    /// What `llvm.expect` says of a condition, itself or through a test for equality.
    fn expectation(&self, condition: ir::Value) -> Option<bool> {
        let definition = |value| match value {
            ir::Value::Inst(inst) => Some(self.f.inst(inst)),
            _ => None,
        };
        let expected = |call: ir::Instruction| match self.f.call(call.op.call()?).callee {
            Callee::Intrinsic(Intrinsic::Expect, _) => self.f.unsigned(*call.operands.get(1)?),
            _ => None,
        };
        let test = definition(condition)?;
        match test.op {
            ir::Op::ICmp(predicate @ (IntPredicate::Eq | IntPredicate::Ne)) => {
                let value = expected(definition(test.operands[0])?)?;
                Some(
                    (value == self.f.unsigned(test.operands[1])?)
                        == (predicate == IntPredicate::Eq),
                )
            }
            _ => Some(expected(test)? != 0),
        }
    }

    pub(crate) fn switch(&mut self, inst: ir::Inst, i: &ir::Instruction) {
        let body = self.f.body;
        let faults = |block| body.inst(body.terminator(block)).op == ir::Op::Unreachable;
        let weights = self.f.branch_weights(inst);
        let weight = |index: usize| match &weights {
            Some(weights) => weights[index],
            None if faults(i.blocks[index]) => 1,
            None => ORDINARY_CASE,
        };
        let default = i.blocks[0];
        let value = self.value(i.operands[0]);
        if let Some(bits) = self.b.bits_of(value).filter(|_| self.b.ty(value).bits() <= 64) {
            let is_taken = |&index: &usize| self.f.unsigned(i.operands[index]) == Some(bits);
            return self.jump_to(i.blocks[(1..i.blocks.len()).find(is_taken).unwrap_or(0)]);
        }
        let mut edges = vec![self.edge_to(default)];
        let mut exit_of = HashMap::from_iter([(default, 0)]);
        let mut cases = Vec::with_capacity(i.blocks.len());
        for (index, &target) in i.blocks.iter().enumerate().skip(1) {
            let exit = *exit_of.entry(target).or_insert_with(|| {
                edges.push(self.edge_to(target));
                edges.len() - 1
            });
            cases.push(Case { value: self.value(i.operands[index]), exit, weight: weight(index) });
        }
        let exits: Vec<Exit> = edges.iter().map(|edge| edge.exit(weight(0))).collect();
        if exits.len() == 1 {
            return self.b.jump(exits[0].target, exits[0].arguments);
        }
        let is_total = faults(default) && body.insts(default).len() == 1;
        let allows_tables = self.string_attr("no-jump-tables") != Some(b"true");
        self.b.switch(value, &cases, &exits, faro_dag::SwitchStyle { is_total, allows_tables });
    }

    pub(crate) fn ret(&mut self, operands: &[ir::Value]) {
        let results = self.parts(operands);
        self.leave_frame();
        { self.b.target }.leave(&mut self.b, &results);
    }
}
