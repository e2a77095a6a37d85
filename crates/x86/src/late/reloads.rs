//! Drops spills and reloads of what is already there. The allocator does this only within a block.

use crate::mir::{self, Class, Inst, Opcode, Operand, PHYSICAL, Predecessors, Reg, indices};
use crate::pipeline::Unit;
use faro_isa::Width;

const NO_SLOT: u32 = u32::MAX;
const MAX_ROUNDS: usize = 8;

/// For each register, a spill slot that holds the same value.
#[derive(Clone, Copy, PartialEq)]
struct Mirrors([u32; PHYSICAL]);

impl Mirrors {
    const NONE: Mirrors = Mirrors([NO_SLOT; PHYSICAL]);

    fn holder(&self, slot: u32) -> Option<Reg> {
        self.0.iter().position(|&other| other == slot).map(Reg::physical)
    }

    fn step(&mut self, function: &mir::Function, inst: &Inst) {
        match (inst.opcode, inst.operands()) {
            (Opcode::Copy, &[Operand::Reg(to, ..), Operand::Reg(from, ..)]) => {
                self.0[to.index()] = self.0[from.index()]
            }
            (Opcode::Copy, &[Operand::Reg(to, ..), Operand::Spill(slot, _)]) => {
                self.0[to.index()] = slot
            }
            (Opcode::Copy, &[Operand::Spill(slot, _), Operand::Reg(from, ..)]) => {
                if self.0[from.index()] != slot {
                    self.0
                        .iter_mut()
                        .for_each(|other| *other = if *other == slot { NO_SLOT } else { *other });
                    self.0[from.index()] = slot;
                }
            }
            _ => {
                mir::members(function.written(inst)).for_each(|reg| self.0[reg.index()] = NO_SLOT);
            }
        }
    }

    fn improve(&self, inst: &mut Inst) {
        match (inst.opcode, inst.operands()) {
            (
                Opcode::Copy,
                &[Operand::Reg(reg, ..), Operand::Spill(slot, _)]
                | &[Operand::Spill(slot, _), Operand::Reg(reg, ..)],
            ) if self.0[reg.index()] == slot => inst.opcode = Opcode::Deleted,
            (Opcode::Copy, &[Operand::Reg(_, width, _), Operand::Spill(slot, _)])
                if let Some(holder) = self.holder(slot) =>
            {
                inst.operands_mut()[1] = Operand::read(holder, width);
            }
            (Opcode::Native(_), _) => {
                for operand in inst.operands_mut() {
                    // A narrow or a vector operand's width does not follow from the bytes that it reads.
                    if let Operand::Spill(slot, bytes @ (4 | 8)) = *operand
                        && let Some(holder) =
                            self.holder(slot).filter(|holder| holder.class() == Class::Gpr)
                    {
                        *operand =
                            Operand::read(holder, if bytes == 4 { Width::B32 } else { Width::B64 });
                    }
                }
            }
            _ => {}
        }
    }
}

pub(crate) fn remove_reloads(unit: &mut Unit) {
    let function = &mut *unit.mir;
    if function.spill_words == 0 {
        return;
    }
    let (count, predecessors) = (function.blocks.len(), Predecessors::new(function));
    let at_entry = |block: usize, exits: &[Option<Mirrors>]| {
        let known = predecessors.of(block).iter().filter_map(|source| exits[source.index()]);
        let common = |a: Mirrors, b: Mirrors| {
            Mirrors(std::array::from_fn(|i| if a.0[i] == b.0[i] { a.0[i] } else { NO_SLOT }))
        };
        known.reduce(common).unwrap_or(Mirrors::NONE)
    };
    let (mut entries, mut exits) = (vec![Mirrors::NONE; count], vec![None; count]);
    let is_settled = (0..MAX_ROUNDS).any(|_| {
        let mut changed = false;
        for block in 0..count {
            let mut mirrors = at_entry(block, &exits);
            if exits[block].is_none() || mirrors != entries[block] {
                entries[block] = mirrors;
                function.body(block).iter().for_each(|inst| mirrors.step(function, inst));
                changed |= exits[block].replace(mirrors) != Some(mirrors);
            }
        }
        !changed
    });
    for (block, entry) in entries.into_iter().enumerate() {
        if !function
            .body(block)
            .iter()
            .any(|inst| inst.operands().iter().any(|operand| matches!(operand, Operand::Spill(..))))
        {
            continue;
        }
        let mut mirrors = if is_settled { entry } else { Mirrors::NONE };
        for index in indices(&function.blocks[block].insts) {
            let original = function.insts[index];
            mirrors.improve(&mut function.insts[index]);
            mirrors.step(function, &original);
        }
    }
    function.sweep();
}
