//! Sums, differences and compares of several limbs. The carry stays in the flags from one limb to
//! the next, so every operand is made ready before the first instruction.

use faro_dag::{Checked, IntCond, Value};
use faro_isa::{self as isa, Cond, Width};
use faro_machine::ssa::VReg;
use smallvec::SmallVec;

use crate::operand::Arg;
use crate::{Operand, Selector, flags, width_of};

impl Selector<'_> {
    /// Emits a chain, and gives the register of each limb of its result.
    fn chain(
        &mut self,
        checked: Checked,
        operands: &[Value],
        starts: isa::Op,
    ) -> SmallVec<[VReg; 4]> {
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
        let pairs: SmallVec<[(VReg, Arg); 4]> = limbs.chunks(2).map(ready).collect();
        let carries = if checked == Checked::Add { isa::ADC } else { isa::SBB };
        let mut op = starts;
        if let &[carry] = carry {
            let bit = self.arg(carry, Width::B32);
            self.emit(isa::BT, &[bit, Arg::Imm(0)]);
            op = carries;
        }
        let step = |(x, y)| {
            if op == carries {
                self.keep_flags();
            }
            match std::mem::replace(&mut op, carries) {
                isa::CMP => {
                    self.emit(isa::CMP, &[Arg::reg(x, width), y]);
                    x
                }
                op => self.tied(op, width, x, &[y]),
            }
        };
        pairs.into_iter().map(step).collect()
    }

    /// Whether the node is a chain, one of whose results some user wants.
    #[inline]
    pub(crate) fn has_wanted_limbs(&self, value: Value) -> bool {
        (0..=self.dag.operands(value).len() as u32 / 2 + 1)
            .any(|index| self.results.contains_key(&(value, index)))
    }

    pub(crate) fn carry_chain(&mut self, value: Value, checked: Checked) {
        let starts = if checked == Checked::Add { isa::ADD } else { isa::SUB };
        let limbs = self.chain(checked, self.dag.operands(value), starts);
        for (&made, index) in limbs.iter().zip(0..) {
            if let Some(requested) = self.results.remove(&(value, index)) {
                self.alias(requested, made);
            }
        }
        self.save_condition(value, limbs.len() as u32, Cond::B);
        self.save_condition(value, limbs.len() as u32 + 1, Cond::O);
    }

    /// Defines an `i1` result of the instruction just emitted from its flags, if it is wanted.
    pub(crate) fn save_condition(&mut self, value: Value, result: u32, cond: Cond) {
        if let Some(requested) = self.results.remove(&(value, result)) {
            self.keep_flags();
            self.emit(cond.set(), &[Arg::Operand(Operand::def(requested, Width::B8))]);
        }
    }

    pub(crate) fn compare_limbs(&mut self, cond: IntCond, operands: &[Value]) -> Cond {
        self.chain(Checked::Sub, operands, isa::CMP);
        flags::code(cond)
    }
}
