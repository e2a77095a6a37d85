//! Atomic operations. Every locked instruction is a full fence, so orderings need no code.

use faro_dag::{Atomic, FramePlace, IntCond, Op, Sign, Value};
use faro_isa::{self as isa, Cond, Reg, RegClass, Width};
use faro_machine::Anchor;
use faro_machine::ssa::{Constrained, VReg};
use faro_mc::Prefixes;
use smallvec::SmallVec;

use crate::operand::Arg;
use crate::{Address, Operand, Selector, flags, width_of};

impl Selector<'_> {
    /// Tests the old value of an atomic addition by the flags of the new one, if the compare is its only
    /// user. The addition then saves that condition, as a result numbered by its code.
    pub(crate) fn flags_of_locked_sum(
        &mut self,
        cond: IntCond,
        x: Value,
        y: Value,
    ) -> Option<Cond> {
        let dag = self.dag;
        let is_update =
            |value| dag.op(value) == Op::Atomic(Atomic::Add) && self.sweep.uses(value) == 1;
        let is_negation = |value, addend| match (dag.bits_of(value), dag.bits_of(addend)) {
            (Some(value), Some(addend)) => value.wrapping_add(addend) & dag.ty(x).ones() == 0,
            _ => dag.negation_of(addend) == Some(value),
        };
        let is_equality = cond.sign().is_none();
        let (update, holds) = match (self.inner(x), dag.signed_of(y)) {
            ((Op::Add, &[old, addend] | &[addend, old]), Some(number))
                if is_update(old) && dag.operands(old)[1] == addend =>
            {
                match (cond, number) {
                    (IntCond::Eq | IntCond::Ne, 0) => (old, flags::code(cond)),
                    (IntCond::Lt(Sign::Signed), 0) => (old, Cond::S),
                    (IntCond::Gt(Sign::Signed), -1) => (old, Cond::Ns),
                    _ => return None,
                }
            }
            _ => {
                let (old, _) = [(x, y), (y, x)].into_iter().find(|&(old, other)| {
                    is_equality && is_update(old) && is_negation(other, dag.operands(old)[1])
                })?;
                (old, flags::code(cond))
            }
        };
        let saved = Arg::reg(self.result_reg(update, holds as u32, RegClass::Gpr), Width::B8);
        self.emit(isa::TEST, &[saved, saved]);
        Some(Cond::Ne)
    }

    pub(crate) fn atomic(&mut self, value: Value, kind: Atomic) -> Option<VReg> {
        let (ty, operands) = (self.dag.ty(value), self.dag.operands(value));
        self.function.info.has_ordered_accesses = true;
        let Some((&address, sources)) = operands.split_first() else {
            if kind == Atomic::Fence {
                // Cheaper than `mfence`, which also orders non-temporal stores.
                let top = Address::anchored(Anchor::Frame(FramePlace::Outgoing));
                self.locked(isa::OR, &[Arg::Mem(top, 4), Arg::Imm(0)]);
            }
            return None;
        };
        let width = width_of(sources.first().map_or(ty, |&source| self.dag.ty(source)));
        let address = self.address(address);
        let place = Arg::mem(address, width);
        match (kind, sources) {
            (Atomic::Load, _) => Some(self.define(isa::VMOVDQA, RegClass::Vector, width, &[place])),
            (Atomic::Store, &[stored]) => {
                let stored = self.arg(stored, width);
                self.emit(isa::VMOVDQA, &[place, stored]);
                None
            }
            (Atomic::CompareExchange, &[expected, new]) => {
                let (expected, new) = (self.copied_to_fixed(expected), self.arg(new, width));
                let old = self.function.new_reg(RegClass::Gpr);
                self.locked(isa::CMPXCHG, &[place, new]);
                self.with_implicit(&[
                    Constrained::use_in(expected, width, Reg::RAX),
                    Constrained::def_in(old, width, Reg::RAX),
                ]);
                self.save_condition(value, 0, Cond::E);
                Some(self.copied_from_fixed(old, ty))
            }
            (Atomic::CompareExchange, _) => self.compare_exchange_pair(value, address, sources),
            (Atomic::Add, &[x]) if !self.is_wanted(value) => {
                match self.dag.negation_of(x) {
                    Some(subtrahend) => self.update(isa::SUB, place, subtrahend),
                    None => self.update(isa::ADD, place, x),
                }
                self.save_tested_sum(value);
                None
            }
            (Atomic::And | Atomic::Or | Atomic::Xor, &[x]) => {
                let op = match kind {
                    Atomic::And => isa::AND,
                    Atomic::Or => isa::OR,
                    _ => isa::XOR,
                };
                self.update(op, place, x);
                self.save_condition(value, 0, Cond::Ne);
                None
            }
            (Atomic::SetBit | Atomic::ClearBit | Atomic::FlipBit, &[position]) => {
                let op = match kind {
                    Atomic::SetBit => isa::BTS,
                    Atomic::ClearBit => isa::BTR,
                    _ => isa::BTC,
                };
                self.update(op, place, position);
                self.save_condition(value, 0, Cond::B);
                None
            }
            _ => {
                let (source, result) = (self.reg(sources[0]), self.function.new_reg(RegClass::Gpr));
                let args = [place, Arg::Operand(Operand::Tied { result, source, width })];
                // `xchg` locks by itself.
                if kind == Atomic::Add {
                    self.locked(isa::XADD, &args);
                    self.save_tested_sum(value);
                } else {
                    self.emit(isa::XCHG, &args);
                }
                Some(result)
            }
        }
    }

    fn locked(&mut self, op: isa::Op, args: &[Arg]) {
        self.emit(op, args).prefixes = Prefixes::LOCK;
    }

    fn update(&mut self, op: isa::Op, place: Arg, x: Value) {
        let other = self.arg_or_immediate(x, width_of(self.dag.ty(x)));
        self.locked(op, &[place, other]);
    }

    /// Saves what [`Selector::flags_of_locked_sum`] asked for.
    fn save_tested_sum(&mut self, update: Value) {
        for cond in [Cond::E, Cond::Ne, Cond::S, Cond::Ns] {
            self.save_condition(update, cond as u32, cond);
        }
    }

    fn compare_exchange_pair(
        &mut self,
        value: Value,
        place: Address,
        limbs: &[Value],
    ) -> Option<VReg> {
        const HOMES: [Reg; 4] = [Reg::RAX, Reg::RDX, Reg::RBX, Reg::RCX];
        let mut implicit: SmallVec<[Constrained; 6]> = (limbs.iter().zip(HOMES))
            .map(|(&limb, home)| Constrained::use_in(self.copied_to_fixed(limb), Width::B64, home))
            .collect();
        for (index, &home) in (1..).zip(&HOMES[..2]) {
            let old = self.result_reg(value, index, RegClass::Gpr);
            implicit.push(Constrained::def_in(old, Width::B64, home));
        }
        self.locked(isa::CMPXCHG16B, &[Arg::Mem(place, 16)]);
        self.with_implicit(&implicit);
        self.save_condition(value, 0, Cond::E);
        None
    }
}
