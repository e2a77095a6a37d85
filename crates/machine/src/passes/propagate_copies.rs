//! Reads the source of a copy in place of its result, within a block. `trim-copies` then finds many
//! of those copies dead.

use faro_isa::{Reg, RegSet};

use crate::ir::allocated::{Function, Inst, Move, Storage};
use crate::ir::inst::{Opcode, Operand, Role};

pub fn run(function: &mut Function) {
    for block in function.code.cfg.blocks.ids() {
        let mut known = Copies { originals: [Reg::RAX; Reg::COUNT], copied: RegSet::EMPTY };
        for inst in function.code.body_mut(block) {
            if !known.copied.is_empty() || matches!(inst.opcode, Opcode::Copy) {
                known.step(inst);
            }
        }
    }
    function.code.sweep();
}

/// Copies between registers are still whole here, so a copy and its original are equal in every bit.
struct Copies {
    /// For each of `copied`, the register that it equals.
    originals: [Reg; Reg::COUNT],
    copied: RegSet,
}

impl Copies {
    fn original(&self, reg: Reg) -> Reg {
        if self.copied.contains(reg) { self.originals[reg.index()] } else { reg }
    }

    fn step(&mut self, inst: &mut Inst) {
        // With implicit operands, an explicit one may be fixed, or be read late.
        if matches!(inst.opcode, Opcode::Native(_) | Opcode::Copy) && inst.extra.is_empty() {
            for operand in inst.operands_mut() {
                if let Operand::Reg(reg, _, Role::Use) = operand {
                    *reg = self.original(*reg);
                }
            }
            inst.address = inst.address.map(|reg, _, role| match role {
                Role::Use => self.original(reg),
                _ => reg,
            });
        }
        let changed = inst.may_change();
        match inst.as_move() {
            Some(Move { to: Storage::Reg(to), from: Storage::Reg(from), .. }) => {
                if to == from || self.original(to) == from {
                    inst.opcode = Opcode::Deleted;
                    return;
                }
                self.originals[to.index()] = from;
                self.copied |= to;
                // The copy's readers may have no EVEX form.
                if from.needs_evex() && !to.needs_evex() {
                    self.copied -= to;
                }
            }
            _ => self.copied -= changed,
        }
        for reg in self.copied.iter() {
            if changed.contains(self.originals[reg.index()]) {
                self.copied -= reg;
            }
        }
    }
}
