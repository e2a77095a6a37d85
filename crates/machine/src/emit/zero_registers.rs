//! `zero-call-used-regs`: a function leaves no secrets, and no useful gadgets, in scratch registers.

use faro_isa::{self as isa, Feature, Reg, RegClass, RegSet, Width};
use faro_mc as mc;

use super::Emitter;
use crate::ZeroedRegisters;
use crate::ir::allocated::{Function, Inst};
use crate::ir::inst::Opcode;

const ARGUMENTS: RegSet = RegSet::of(&[Reg::RDI, Reg::RSI, Reg::RDX, Reg::RCX, Reg::R8, Reg::R9])
    .union(RegSet::xmm(0..=7));
const X87_REGISTERS: usize = 8;
const ALL: ZeroedRegisters =
    ZeroedRegisters { only_used: false, only_general: false, only_arguments: false };

/// The registers that the function's attribute names.
pub(super) fn chosen(function: &Function) -> RegSet {
    let options = &function.info.options;
    let (Some(wanted), false) = (options.zeroed_registers, options.is_naked) else {
        return RegSet::EMPTY;
    };
    let has_avx512 = function.info.features.contains(Feature::AVX512F);
    let all = if has_avx512 {
        RegSet::ALL | RegSet::AVX512 | RegSet::of_class(RegClass::Mask)
    } else {
        RegSet::ALL
    };
    let mut set = all - function.info.callee_saved - Reg::RSP;
    if wanted.only_general {
        set &= RegSet::GPRS;
    }
    if wanted.only_arguments {
        set &= ARGUMENTS;
    }
    if wanted.only_used {
        // What a call may change is the callee's to clear.
        let used = |inst: &Inst| {
            if inst.opcode.is_call() { inst.reads() } else { inst.reads() | inst.writes() }
        };
        set &= function.code.insts.iter().map(used).fold(RegSet::EMPTY, RegSet::union);
    }
    set
}

impl Emitter<'_, '_> {
    /// Clears all that the return or tail call does not pass on. The epilogue writes none of them.
    pub(super) fn zero_registers(&mut self, exit: &Inst) {
        if self.zeroed.is_empty() {
            return;
        }
        if self.info.options.zeroed_registers == Some(ALL) {
            let held = if exit.opcode == Opcode::Return { self.info.header.x87_results } else { 0 };
            (held..X87_REGISTERS).for_each(|_| self.out.op(isa::FLDZ, &[]));
            (held..X87_REGISTERS).for_each(|_| self.out.op(isa::FSTP, &[mc::RegName::ST0.into()]));
        }
        for reg in (self.zeroed - exit.reads()).iter() {
            if RegSet::GPRS.contains(reg) {
                self.out.op(isa::XOR, &[mc::RegName::of(reg, Width::B32).into(); 2]);
            } else {
                let op = if reg.class() == RegClass::Mask { isa::KXORQ } else { isa::VXORPS };
                self.out.op(op, &[mc::RegName::of(reg, Width::B128).into(); 3]);
            }
        }
    }
}
