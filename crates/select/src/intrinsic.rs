//! The instructions of intrinsics that take an address, or operands in fixed registers.

use faro_dag::{Machine, Value};
use faro_isa::{
    self as isa, Cond, FXRSTOR, FXRSTOR64, MONITOR, MWAIT, RDPMC, RDRAND, RDSEED, RDTSC, RDTSCP,
    Reg, RegClass, RegSet, SHA256RNDS2, VGATHERDPD, VGATHERDPS, VGATHERQPD, VGATHERQPS,
    VMASKMOVDQU, VMASKMOVPD, VMASKMOVPS, VPCMPESTRI, VPCMPESTRM, VPCMPISTRI, VPCMPISTRM,
    VPGATHERDD, VPGATHERDQ, VPGATHERQD, VPGATHERQQ, VPMASKMOVD, VPMASKMOVQ, VZEROALL, VZEROUPPER,
    Width, XGETBV, XRSTOR, XRSTOR64, XRSTORS, XRSTORS64, XSAVE, XSAVE64, XSAVEC, XSAVEC64,
    XSAVEOPT, XSAVEOPT64, XSAVES, XSAVES64, XSETBV,
};
use faro_machine::ssa::{Constrained, VReg};
use faro_x86::op_of;
use smallvec::SmallVec;

use crate::operand::Arg;
use crate::{Operand, Selector, width_of};

/// Where each source goes, unless it is an explicit operand, and where each result is left.
fn fixed_registers(op: isa::Op) -> Option<(&'static [Option<Reg>], &'static [Reg])> {
    const RAX: Option<Reg> = Some(Reg::RAX);
    const RCX: Option<Reg> = Some(Reg::RCX);
    const RDX: Option<Reg> = Some(Reg::RDX);
    Some(match op {
        VPCMPISTRI => (&[None, None], &[Reg::RCX]),
        VPCMPISTRM => (&[None, None], &[Reg::XMM0]),
        VPCMPESTRI => (&[None, RAX, None, RDX], &[Reg::RCX]),
        VPCMPESTRM => (&[None, RAX, None, RDX], &[Reg::XMM0]),
        VMASKMOVDQU => (&[None, None, Some(Reg::RDI)], &[]),
        XGETBV | RDPMC => (&[RCX], &[Reg::RAX, Reg::RDX]),
        RDTSC => (&[], &[Reg::RAX, Reg::RDX]),
        RDTSCP => (&[], &[Reg::RAX, Reg::RDX, Reg::RCX]),
        XSETBV => (&[RCX, RDX, RAX], &[]),
        MONITOR => (&[RAX, RCX, RDX], &[]),
        MWAIT => (&[RCX, RAX], &[]),
        _ => return None,
    })
}

impl Selector<'_> {
    /// Emits the node if its instruction is one of these, and gives its result if it has one.
    pub(crate) fn irregular(&mut self, value: Value, machine: Machine) -> Option<Option<VReg>> {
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
                    return Some(Some(self.define(op, RegClass::Vector, width, &[mask, place])));
                };
                let stored = self.arg(stored, width);
                self.emit(op, &[place, mask, stored]);
                None
            }
            (
                VPGATHERDD | VPGATHERDQ | VPGATHERQD | VPGATHERQQ | VGATHERDPS | VGATHERDPD
                | VGATHERQPS | VGATHERQPD,
                &[base, indices, mask, others],
            ) => {
                let address = self.indexed_by_vector(base, indices, machine);
                let (width, cleared) = (width_of(ty), self.function.new_reg(RegClass::Vector));
                let mask =
                    Arg::Operand(Operand::Tied { result: cleared, source: self.reg(mask), width });
                let others = self.reg(others);
                Some(self.tied(op, width, others, &[Arg::Mem(address, 0), mask]))
            }
            (SHA256RNDS2, &[state, other, keys]) => {
                let keys = Constrained::use_in(self.copied_to_fixed(keys), Width::B128, Reg::XMM0);
                let (other, state) = (self.arg(other, Width::B128), self.reg(state));
                let result = self.tied(op, Width::B128, state, &[other]);
                self.with_implicit(&[keys]);
                Some(result)
            }
            (RDRAND | RDSEED, []) => {
                let number = self.define_gpr(op, width_of(ty), &[]);
                self.keep_flags();
                let succeeded = self.result_reg(value, 1, RegClass::Gpr);
                self.emit(Cond::B.set(), &[Arg::Operand(Operand::def(succeeded, Width::B8))]);
                Some(number)
            }
            (VZEROUPPER | VZEROALL, []) => {
                self.emit(op, &[]).extra.clobbers = RegSet::VECTORS;
                None
            }
            (
                XSAVE | XSAVE64 | XSAVEOPT | XSAVEOPT64 | XSAVEC | XSAVEC64 | XSAVES | XSAVES64
                | XRSTOR | XRSTOR64 | XRSTORS | XRSTORS64 | FXRSTOR | FXRSTOR64,
                &[address, ref components @ ..],
            ) => {
                let halves = components.iter().zip([Reg::RDX, Reg::RAX]);
                let implicit: SmallVec<[Constrained; 2]> = halves
                    .map(|(&half, fixed)| {
                        Constrained::use_in(self.copied_to_fixed(half), Width::B32, fixed)
                    })
                    .collect();
                let place = Arg::Mem(self.address(address), 0);
                self.emit(op, &[place]).extra.clobbers = if op.name().contains("rstor") {
                    RegSet::VECTORS | self.subtarget.avx512_registers()
                } else {
                    RegSet::EMPTY
                };
                self.with_implicit(&implicit);
                None
            }
            _ => return None,
        };
        Some(made)
    }

    fn in_fixed_registers(
        &mut self,
        value: Value,
        machine: Machine,
        inputs: &[Option<Reg>],
        outputs: &[Reg],
    ) -> Option<VReg> {
        let (dag, op) = (self.dag, op_of(machine));
        let (mut args, mut implicit) =
            (SmallVec::<[Arg; 3]>::new(), SmallVec::<[Constrained; 4]>::new());
        for (&source, &fixed) in dag.operands(value).iter().zip(inputs) {
            let width = width_of(dag.ty(source));
            match fixed {
                None if args.len() == 1 && op != VMASKMOVDQU => {
                    args.push(self.arg_or_load(source, width))
                }
                None => args.push(self.arg(source, width)),
                Some(fixed) => {
                    implicit.push(Constrained::use_in(self.copied_to_fixed(source), width, fixed))
                }
            }
        }
        args.extend(machine.immediate.map(|byte| Arg::Imm(byte.into())));
        let mut first = None;
        for (index, &fixed) in (0..).zip(outputs) {
            let reg = self.result_reg(value, index, fixed.class());
            let width = if fixed.class() == RegClass::Vector { Width::B128 } else { Width::B64 };
            implicit.push(Constrained::def_in(reg, width, fixed));
            if index == 0 {
                first = Some(reg);
            }
        }
        // A test of the flags is emitted again for each of its users.
        self.results.remove(&(value, 0));
        self.emit(op, &args);
        self.with_implicit(&implicit);
        first
    }
}
