//! Sums, differences and compares of several limbs. The carry stays in the flags from one limb to
//! the next, so every operand is made ready before the first instruction.

use super::*;
use crate::mir::{Condition, indices};
use faro_dag::{Checked, LimbTest, Sign};
use faro_isa::{self as isa, Cond};
use smallvec::SmallVec;

impl Selector<'_> {
    /// Emits a chain, and gives the register of each limb of its result.
    fn chain(
        &mut self,
        checked: Checked,
        operands: &[Value],
        starts: isa::Op,
    ) -> SmallVec<[Reg; 4]> {
        let (carry, limbs) = operands.split_at(operands.len() % 2);
        let width = width_of(self.dag.ty(limbs[0]));
        let ready = |pair: &[Value]| {
            let (x, y) = if checked == Checked::Add {
                self.commuted(pair[0], pair[1])
            } else {
                (pair[0], pair[1])
            };
            (self.reg(x), self.any_arg(y, width))
        };
        let pairs: SmallVec<[(Reg, Arg); 4]> = limbs.chunks(2).map(ready).collect();
        let carries = if checked == Checked::Add { isa::ADC } else { isa::SBB };
        let mut op = starts;
        if let &[carry] = carry {
            let bit = self.arg(carry, Width::B32);
            self.emit(isa::BT, &[bit, Arg::Imm(0)]);
            op = carries;
        }
        let step = |(x, y)| match std::mem::replace(&mut op, carries) {
            isa::CMP => {
                self.emit(isa::CMP, &[Arg::reg(x, width), y]);
                x
            }
            op => self.tied(op, width, x, &[y]),
        };
        pairs.into_iter().map(step).collect()
    }

    /// Whether the node is a chain, one of whose results some user wants.
    #[inline]
    pub(super) fn has_wanted_limbs(&self, value: Value) -> bool {
        matches!(self.dag.op(value), Op::CarryChain(_))
            && (0..=self.dag.operands(value).len() as u32 / 2)
                .any(|index| self.results.contains_key(&(value, index)))
    }

    pub(super) fn carry_chain(&mut self, value: Value, checked: Checked) -> Reg {
        let starts = if checked == Checked::Add { isa::ADD } else { isa::SUB };
        let limbs = self.chain(checked, self.dag.operands(value), starts);
        for (&made, index) in limbs.iter().zip(0..) {
            if let Some(promised) = self.results.remove(&(value, index)) {
                self.alias(promised, made);
            }
        }
        if let Some(promised) = self.results.remove(&(value, limbs.len() as u32)) {
            let carry = self.define_gpr(Cond::B.set(), Width::B8, &[]);
            self.alias(promised, carry);
        }
        Reg::NONE
    }

    pub(super) fn test_limbs(&mut self, test: LimbTest, operands: &[Value]) -> Condition {
        let (checked, cond) = match test {
            LimbTest::Less(Sign::Signed) => (Checked::Sub, Cond::L),
            LimbTest::Less(Sign::Unsigned) => (Checked::Sub, Cond::B),
            LimbTest::Overflows(checked, Sign::Signed) => (checked, Cond::O),
            LimbTest::Overflows(checked, Sign::Unsigned) => (checked, Cond::B),
        };
        self.chain(checked, operands, if checked == Checked::Add { isa::ADD } else { isa::CMP });
        Condition::Simple(cond)
    }
}

/// Links two chains through the flags, if nothing between them writes any: `setb r; bt r, 0` goes.
pub(super) fn link_chains(function: &mut mir::Function) {
    let mut savers = Vec::new();
    for block in &function.blocks {
        let mut saved = None;
        for index in indices(&block.insts) {
            let inst = &mut function.insts[index];
            match (inst.opcode, inst.operands(), saved) {
                (Opcode::Native(op), &[Operand::Reg(reg, ..)], _) if op == Cond::B.set() => {
                    saved = Some((index, reg));
                }
                (Opcode::Native(isa::BT), &[Operand::Reg(reg, ..), Operand::Imm], Some(saver))
                    if reg == saver.1 && inst.immediate == 0 =>
                {
                    inst.opcode = Opcode::Deleted;
                    savers.push(saver);
                }
                _ if inst.writes_flags() => saved = None,
                _ => {}
            }
        }
    }
    if !savers.is_empty() {
        let is_used = super::redundancy::used_registers(function);
        for (index, _) in savers.into_iter().filter(|(_, reg)| !is_used[reg.index()]) {
            function.insts[index].opcode = Opcode::Deleted;
        }
    }
}
