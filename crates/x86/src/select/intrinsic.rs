//! The instructions of intrinsics that take an address, or operands in fixed registers.

use super::*;
use crate::mir::{Address, Implicit, VECTORS};
use crate::nodes::op_of;
use faro_dag::Machine;
use faro_isa::{self as isa, *};
use smallvec::SmallVec;

/// Stands for a source that the instruction's text shows.
const SHOWN: Reg = Reg::NONE;

/// Where each source goes, and where each result is left.
fn fixed_registers(op: isa::Op) -> Option<(&'static [Reg], &'static [Reg])> {
    Some(match op {
        VPCMPISTRI => (&[SHOWN, SHOWN], &[Reg::RCX]),
        VPCMPISTRM => (&[SHOWN, SHOWN], &[Reg::XMM0]),
        VPCMPESTRI => (&[SHOWN, Reg::RAX, SHOWN, Reg::RDX], &[Reg::RCX]),
        VPCMPESTRM => (&[SHOWN, Reg::RAX, SHOWN, Reg::RDX], &[Reg::XMM0]),
        VMASKMOVDQU => (&[SHOWN, SHOWN, Reg::RDI], &[]),
        XGETBV | RDPMC => (&[Reg::RCX], &[Reg::RAX, Reg::RDX]),
        RDTSC => (&[], &[Reg::RAX, Reg::RDX]),
        RDTSCP => (&[], &[Reg::RAX, Reg::RDX, Reg::RCX]),
        XSETBV => (&[Reg::RCX, Reg::RDX, Reg::RAX], &[]),
        MONITOR => (&[Reg::RAX, Reg::RCX, Reg::RDX], &[]),
        MWAIT => (&[Reg::RCX, Reg::RAX], &[]),
        _ => return None,
    })
}

impl Selector<'_> {
    /// Emits the node if its instruction is one of these.
    pub(super) fn irregular(&mut self, value: Value, machine: Machine) -> Option<Reg> {
        let (op, ty) = (op_of(machine), self.dag.ty(value));
        if let Some((inputs, outputs)) = fixed_registers(op) {
            return Some(self.in_fixed_registers(value, machine, inputs, outputs));
        }
        let made = match (op, self.dag.operands(value)) {
            (
                VMASKMOVPS | VMASKMOVPD | VPMASKMOVD | VPMASKMOVQ,
                &[address, mask, ref stored @ ..],
            ) => {
                let width = width_of(self.dag.ty(mask));
                let (mask, place) = (self.arg(mask, width), Arg::mem(self.address(address), width));
                let &[stored] = stored else {
                    return Some(self.define(op, Class::Vector, width, &[mask, place]));
                };
                let stored = self.arg(stored, width);
                self.emit(op, &[place, mask, stored]);
                Reg::NONE
            }
            (
                VPGATHERDD | VPGATHERDQ | VPGATHERQD | VPGATHERQQ | VGATHERDPS | VGATHERDPD
                | VGATHERQPS | VGATHERQPD,
                &[base, indices, mask, others],
            ) => {
                let (base, displacement) = match self.dag.base_and_offset(base) {
                    (inner, offset) if i32::try_from(offset).is_ok() => (inner, offset as i32),
                    _ => (base, 0),
                };
                let address = Address {
                    displacement,
                    base: if self.dag.is_zero(base) { Reg::NONE } else { self.reg(base) },
                    index: self.reg(indices),
                    index_width: width_of(self.dag.ty(indices)),
                    scale: machine.immediate?,
                    ..Address::NONE
                };
                let (width, cleared) = (width_of(ty), self.mir.new_reg(Class::Vector));
                let mask =
                    Arg::Operand(Operand::Tied { result: cleared, source: self.reg(mask), width });
                let others = self.reg(others);
                self.tied(op, width, others, &[Arg::Mem(address, 0), mask])
            }
            (SHA256RNDS2, &[state, other, keys]) => {
                let keys = Implicit::use_in(self.reg(keys), Width::B128, Reg::XMM0);
                let (other, state) = (self.arg(other, Width::B128), self.reg(state));
                let result = self.tied(op, Width::B128, state, &[other]);
                self.with_implicit(&[keys]);
                result
            }
            (RDRAND | RDSEED, []) => {
                let number = self.define_gpr(op, width_of(ty), &[]);
                let succeeded = self.result_reg(value, 1, Class::Gpr);
                self.emit(Cond::B.set(), &[Arg::Operand(Operand::def(succeeded, Width::B8))]);
                number
            }
            (VZEROUPPER | VZEROALL, []) => {
                self.emit(op, &[]).clobbers = VECTORS;
                Reg::NONE
            }
            (
                XSAVE | XSAVE64 | XSAVEOPT | XSAVEOPT64 | XSAVEC | XSAVEC64 | XSAVES | XSAVES64
                | XRSTOR | XRSTOR64 | XRSTORS | XRSTORS64 | FXRSTOR | FXRSTOR64,
                &[address, ref components @ ..],
            ) => {
                let halves = components.iter().zip([Reg::RDX, Reg::RAX]);
                let hidden: SmallVec<[Implicit; 2]> = halves
                    .map(|(&half, fixed)| Implicit::use_in(self.reg(half), Width::B32, fixed))
                    .collect();
                let place = Arg::Mem(self.address(address), 0);
                self.emit(op, &[place]).clobbers =
                    if op.name().contains("rstor") { VECTORS } else { 0 };
                self.with_implicit(&hidden);
                Reg::NONE
            }
            _ => return None,
        };
        Some(made)
    }

    fn in_fixed_registers(
        &mut self,
        value: Value,
        machine: Machine,
        inputs: &[Reg],
        outputs: &[Reg],
    ) -> Reg {
        let (dag, op) = (self.dag, op_of(machine));
        let (mut args, mut hidden) =
            (SmallVec::<[Arg; 3]>::new(), SmallVec::<[Implicit; 4]>::new());
        for (&source, &fixed) in dag.operands(value).iter().zip(inputs) {
            let width = width_of(dag.ty(source));
            match fixed {
                SHOWN if args.len() == 1 && op != VMASKMOVDQU => {
                    args.push(self.arg_or_load(source, width))
                }
                SHOWN => args.push(self.arg(source, width)),
                _ => hidden.push(Implicit::use_in(self.reg(source), width, fixed)),
            }
        }
        args.extend(machine.immediate.map(|byte| Arg::Imm(byte.into())));
        let mut first = Reg::NONE;
        for (index, &fixed) in (0..).zip(outputs) {
            let reg = self.result_reg(value, index, fixed.class());
            let width = if fixed.class() == Class::Vector { Width::B128 } else { Width::B64 };
            hidden.push(Implicit::def_in(reg, width, fixed));
            if index == 0 {
                first = reg;
            }
        }
        // A test of the flags is emitted again for each of its users.
        self.results.remove(&(value, 0));
        self.emit(op, &args);
        self.with_implicit(&hidden);
        first
    }
}
