//! Atomic operations. Every locked instruction is a full fence, so orderings need no code.

use faro_dag::{Atomic, FramePlace, Value};
use faro_isa::{self as isa, Reg, RegClass, Width};
use faro_machine::Anchor;
use faro_machine::ssa::{Constrained, VReg};
use faro_mc::Prefixes;
use smallvec::SmallVec;

use crate::operand::Arg;
use crate::{Address, Operand, Selector, width_of};

impl Selector<'_> {
    pub(crate) fn atomic(&mut self, value: Value, kind: Atomic) -> Option<VReg> {
        let (ty, operands) = (self.dag.ty(value), self.dag.operands(value));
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
                self.save_condition(value, 0, isa::Cond::E);
                Some(self.copied_from_fixed(old, ty))
            }
            (Atomic::CompareExchange, _) => self.compare_exchange_pair(value, address, sources),
            (Atomic::Add, &[x]) if !self.is_wanted(value) => match self.dag.negation_of(x) {
                Some(subtrahend) => self.update(isa::SUB, place, subtrahend),
                None => self.update(isa::ADD, place, x),
            },
            (Atomic::And, &[x]) => self.update(isa::AND, place, x),
            (Atomic::Or, &[x]) => self.update(isa::OR, place, x),
            (Atomic::Xor, &[x]) => self.update(isa::XOR, place, x),
            _ => {
                let (source, result) = (self.reg(sources[0]), self.function.new_reg(RegClass::Gpr));
                let args = [place, Arg::Operand(Operand::Tied { result, source, width })];
                // `xchg` locks by itself.
                if kind == Atomic::Add {
                    self.locked(isa::XADD, &args)
                } else {
                    _ = self.emit(isa::XCHG, &args)
                }
                Some(result)
            }
        }
    }

    fn locked(&mut self, op: isa::Op, args: &[Arg]) {
        self.emit(op, args).prefixes = Prefixes::LOCK;
    }

    fn update(&mut self, op: isa::Op, place: Arg, x: Value) -> Option<VReg> {
        let other = self.arg_or_immediate(x, width_of(self.dag.ty(x)));
        self.locked(op, &[place, other]);
        None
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
        self.save_condition(value, 0, isa::Cond::E);
        None
    }
}
