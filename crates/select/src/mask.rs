//! Moves in and out of mask registers, and the accesses of memory that have a mask.

use faro_dag::{Machine, Type, Value};
use faro_isa::{self as isa, Decorations, RegClass, Width};
use faro_machine::ssa::VReg;
use faro_x86::op_of;

use crate::operand::Arg;
use crate::{Address, Operand, Selector, width_of};

/// The bytes that the instruction moves, if it is a `kmov`.
pub(crate) fn moved_bytes(op: isa::Op) -> Option<u32> {
    let moves = [isa::KMOVB, isa::KMOVW, isa::KMOVD, isa::KMOVQ];
    moves.iter().position(|&other| other == op).map(|log2| 1 << log2)
}

impl Selector<'_> {
    pub(crate) fn move_mask(&mut self, op: isa::Op, bytes: u32, ty: Type, x: Value) -> VReg {
        let general = if bytes == 8 { Width::B64 } else { Width::B32 };
        if ty != Type::PREDICATE {
            let from = self.arg(x, Width::B64);
            return self.define_gpr(op, general, &[from]);
        }
        if self.dag.is_all_ones(x) {
            return self.idiom(isa::KXNORQ, RegClass::Mask, Width::B64);
        }
        let from = self.memory(x, bytes).unwrap_or_else(|| self.arg(x, general));
        self.define(op, RegClass::Mask, Width::B64, &[from])
    }

    /// An effect with a mask, as `faro_x86`'s `avx512::memory` describes them.
    pub(crate) fn masked_access(&mut self, value: Value, machine: Machine) -> Option<VReg> {
        let (op, ty) = (op_of(machine), self.dag.ty(value));
        let (place, data, mask) = match *self.dag.operands(value) {
            [base, indices, data, mask] => {
                let address = self.indexed_by_vector(base, indices, machine);
                // It clears each bit as it goes.
                let (result, source) = (self.function.new_reg(RegClass::Mask), self.reg(mask));
                (
                    address,
                    Some(data),
                    Arg::Operand(Operand::Tied { result, source, width: Width::B64 }),
                )
            }
            [address, ref data @ .., mask] => {
                (self.address(address), data.first().copied(), self.arg(mask, Width::B64))
            }
            _ => unreachable!("it has an address and a mask"),
        };
        let place = Arg::Mem(place, 0);
        let result = match data {
            Some(data) if ty == Type::VOID => {
                let data = self.arg(data, width_of(self.dag.ty(data)));
                self.emit(op, &[place, data, mask]);
                None
            }
            Some(kept) => {
                let kept = self.reg(kept);
                Some(self.tied(op, width_of(ty), kept, &[place, mask]))
            }
            None => Some(self.define(op, RegClass::Vector, width_of(ty), &[place, mask])),
        };
        self.last().decorations = machine.decorations;
        result
    }

    /// The address of a gather or a scatter, whose immediate is its scale.
    pub(crate) fn indexed_by_vector(
        &mut self,
        base: Value,
        indices: Value,
        machine: Machine,
    ) -> Address {
        let (base, displacement) = match self.dag.base_and_offset(base) {
            (inner, offset) if i32::try_from(offset).is_ok() => (inner, offset as i32),
            _ => (base, 0),
        };
        Address {
            displacement,
            base: if self.dag.is_zero(base) { None } else { Some(self.reg(base)) },
            index: Some(self.reg(indices)),
            index_width: width_of(self.dag.ty(indices)),
            scale: machine.immediate.expect("it has a scale"),
            ..Address::NONE
        }
    }

    /// The address and the size of the element in memory that `value` is a broadcast of, if the
    /// node being selected may read it from there.
    pub(crate) fn foldable_broadcast(&self, value: Value) -> Option<(Value, u8)> {
        if !self.subtarget.has(isa::Feature::AVX512F) || !self.is_absorbable(value) {
            return None;
        }
        let inner = faro_x86::uncast(self.dag, value);
        let (faro_dag::Op::Machine(machine), &[element]) = self.inner(inner) else { return None };
        let bytes = match op_of(machine) {
            isa::VPBROADCASTD | isa::VBROADCASTSS => 4,
            isa::VPBROADCASTQ | isa::VBROADCASTSD => 8,
            _ => return None,
        };
        Some((self.foldable_load(element, bytes.into())?, bytes))
    }

    /// A [foldable broadcast](Selector::foldable_broadcast), as an operand of `form`.
    pub(crate) fn broadcast_operand(
        &mut self,
        value: Value,
        form: &isa::form::Form,
    ) -> Option<(Arg, Decorations)> {
        let (address, bytes) = self.foldable_broadcast(value)?;
        let is_allowed = form.evex?.broadcast_bytes == bytes
            && form.feature.is_some_and(|feature| self.subtarget.has(feature));
        is_allowed
            .then(|| (Arg::Mem(self.address(address), form.memory_bytes), Decorations::BROADCAST))
    }
}
