//! Reads a boolean from the flags that it was saved from, while nothing has written them.
//!
//! A locked instruction or a carry chain cannot be repeated beside each reader, as a compare is. It
//! saves its condition with `setcc`, and the reader tests that register. Both can often go.

use crate::mir::{self, Condition, Inst, Opcode, Operand, Reg, indices};
use faro_isa::{self as isa, Cond, Width};
use smallvec::SmallVec;

/// A `setcc`: its index, its register and its condition.
type Saver = (usize, Reg, Cond);

pub(super) fn reuse(function: &mut mir::Function) {
    let mut bypassed = Vec::new();
    for block in &function.blocks {
        let (body, mut savers) = (indices(&block.insts), SmallVec::<[Saver; 2]>::new());
        for index in body.clone() {
            let Some((inst, later)) = function.insts[index..body.end].split_first_mut() else {
                break;
            };
            if !inst.writes_flags() {
                if let Some((reg, cond)) = saved_by(inst) {
                    savers.push((index, reg, cond));
                }
            } else if let Some(&saver) = savers.iter().find(|saver| bypass(inst, later, saver)) {
                inst.opcode = Opcode::Deleted;
                bypassed.push(saver);
            } else {
                savers.clear();
            }
        }
    }
    if !bypassed.is_empty() {
        let is_used = super::redundancy::used_registers(function);
        for (index, ..) in bypassed.into_iter().filter(|(_, reg, _)| !is_used[reg.index()]) {
            function.insts[index].opcode = Opcode::Deleted;
        }
    }
}

fn saved_by(inst: &Inst) -> Option<(Reg, Cond)> {
    let (Opcode::Native(op), &[Operand::Reg(reg, Width::B8, _)]) = (inst.opcode, inst.operands())
    else {
        return None;
    };
    Cond::ALL.into_iter().find(|cond| cond.set() == op).map(|cond| (reg, cond))
}

/// If `inst` only tests the saved boolean, makes its readers among the `later` ones do without it.
fn bypass(inst: &Inst, later: &mut [Inst], &(_, saved, cond): &Saver) -> bool {
    let byte = Operand::read(saved, Width::B8);
    match (inst.opcode, inst.operands()) {
        // The carry into a chain.
        (Opcode::Native(isa::BT), &[Operand::Reg(reg, ..), Operand::Imm]) => {
            reg == saved && inst.immediate == 0 && cond == Cond::B
        }
        (Opcode::Native(isa::TEST), operands) if operands == [byte, byte] => {
            let end =
                later.iter().position(Inst::writes_flags).map_or(later.len(), |last| last + 1);
            let is_reader = |inst: &Inst| inst.flags_read() != isa::Flags::NONE;
            let readers = &mut later[..end];
            let is_possible =
                readers.iter().all(|inst| !is_reader(inst) || rewired(inst, cond).is_some());
            for reader in readers.iter_mut().filter(|_| is_possible) {
                reader.opcode = rewired(reader, cond).unwrap_or(reader.opcode);
            }
            is_possible
        }
        _ => false,
    }
}

/// The opcode that reads `cond` where the instruction reads "not zero".
fn rewired(reader: &Inst, cond: Cond) -> Option<Opcode> {
    let forms: [fn(Cond) -> Opcode; 4] = [
        |cond| Opcode::Branch(Condition::Simple(cond)),
        |cond| Opcode::CopyIf(Condition::Simple(cond)),
        |cond| Opcode::Native(cond.set()),
        |cond| Opcode::Native(cond.cmov()),
    ];
    forms.into_iter().find_map(|form| match reader.opcode {
        opcode if opcode == form(Cond::Ne) => Some(form(cond)),
        opcode if opcode == form(Cond::E) => Some(form(cond.invert())),
        _ => None,
    })
}
