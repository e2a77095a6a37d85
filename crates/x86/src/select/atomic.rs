//! Atomic operations. Every locked instruction is a full fence, so orderings need no code.

use super::*;
use crate::mir::{Address, Implicit};
use faro_dag::Atomic;
use faro_isa as isa;
use faro_mc::Prefixes;

impl Selector<'_> {
    pub(super) fn atomic(&mut self, value: Value, kind: Atomic) -> Reg {
        let (ty, operands) = (self.dag.ty(value), self.dag.operands(value));
        let Some((&address, sources)) = operands.split_first() else {
            if kind == Atomic::Fence {
                // Cheaper than `mfence`, which also orders non-temporal stores.
                self.locked(isa::OR, &[Arg::Mem(Address::at(Reg::RSP, 0), 4), Arg::Imm(0)]);
            }
            return Reg::NONE;
        };
        let width = width_of(sources.first().map_or(ty, |&source| self.dag.ty(source)));
        let address = self.address(address);
        let place = Arg::mem(address, width);
        match (kind, sources) {
            (Atomic::Load, _) => self.define(isa::VMOVDQA, Class::Vector, width, &[place]),
            (Atomic::Store, &[stored]) => {
                let stored = self.arg(stored, width);
                self.emit(isa::VMOVDQA, &[place, stored]);
                Reg::NONE
            }
            (Atomic::CompareExchange, &[expected, new]) => {
                let (expected, new) = (self.reg(expected), self.arg(new, width));
                let old = self.mir.new_reg(Class::Gpr);
                self.locked(isa::CMPXCHG, &[place, new]);
                self.with_implicit(&[
                    Implicit::use_in(expected, width, Reg::RAX),
                    Implicit::def_in(old, width, Reg::RAX),
                ]);
                self.save_condition(value, 0, isa::Cond::E);
                old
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
                let (source, result) = (self.reg(sources[0]), self.mir.new_reg(Class::Gpr));
                let args = [place, Arg::Operand(Operand::Tied { result, source, width })];
                // `xchg` locks by itself.
                if kind == Atomic::Add {
                    self.locked(isa::XADD, &args)
                } else {
                    _ = self.emit(isa::XCHG, &args)
                }
                result
            }
        }
    }

    fn locked(&mut self, op: isa::Op, args: &[Arg]) {
        self.emit(op, args).prefixes = Prefixes::LOCK;
    }

    fn update(&mut self, op: isa::Op, place: Arg, x: Value) -> Reg {
        let other = self.arg_or_immediate(x, width_of(self.dag.ty(x)));
        self.locked(op, &[place, other]);
        Reg::NONE
    }

    fn compare_exchange_pair(&mut self, value: Value, place: Address, limbs: &[Value]) -> Reg {
        const HOMES: [Reg; 4] = [Reg::RAX, Reg::RDX, Reg::RBX, Reg::RCX];
        let mut hidden: smallvec::SmallVec<[Implicit; 6]> = (limbs.iter().zip(HOMES))
            .map(|(&limb, home)| Implicit::use_in(self.reg(limb), Width::B64, home))
            .collect();
        for (index, &home) in (1..).zip(&HOMES[..2]) {
            let old = self.result_reg(value, index, Class::Gpr);
            hidden.push(Implicit::def_in(old, Width::B64, home));
        }
        self.locked(isa::CMPXCHG16B, &[Arg::Mem(place, 16)]);
        self.with_implicit(&hidden);
        self.save_condition(value, 0, isa::Cond::E);
        Reg::NONE
    }
}
