//! For debug information: puts on record which values each instruction defines, of those that notes
//! need. `track-variables` starts from that record. The code does not change.

use crate::ids::{Id, IdVec};
use crate::ir::debug::{NoteValue, Origin, ResultSite, ValueId};
use crate::ir::inst::{Opcode, Operand};
use crate::ir::ssa::{Aliases, Function, VReg};

pub fn run(function: &mut Function) {
    if function.info.debug.notes.is_empty() {
        return;
    }
    let mut debug = std::mem::take(&mut function.info.debug);
    let mut originals = originals(function);
    let mut is_wanted: IdVec<VReg, bool> = function.per_vreg(false);
    let id = |reg: VReg| ValueId(reg.index() as u32);
    for note in &mut debug.notes {
        if let NoteValue::Reg(reg) = note.value {
            let reg = originals.resolve(reg);
            is_wanted[reg] = true;
            note.value = NoteValue::Recorded(id(reg));
        }
    }
    // So is what flows into them. The second round follows the edges that close loops.
    let blocks = || function.code.cfg.blocks.ids().rev();
    for (parameter, argument) in blocks().chain(blocks()).flat_map(|block| function.bindings(block))
    {
        let is_needed = is_wanted[parameter];
        is_wanted[originals.resolve(argument)] |= is_needed;
    }
    for block in function.code.cfg.blocks.ids() {
        for index in function.code.cfg.blocks[block].insts.iter() {
            let inst = &function.code.insts[index];
            let (first_result, first_binding) = (debug.results.len(), debug.bindings.len());
            for (position, operand) in (0..).zip(function.decode(inst).operands()) {
                let result = match *operand {
                    Operand::Reg(reg, _, role) if role.is_def() => reg,
                    Operand::Tied { result, .. } => result,
                    _ => continue,
                };
                if is_wanted[result] {
                    debug.results.push((ResultSite::Operand(position), id(result)));
                }
            }
            for operand in function.implicit(inst) {
                if let Some(fixed) = operand.fixed
                    && operand.role.is_def()
                    && is_wanted[operand.reg]
                {
                    debug.results.push((ResultSite::Fixed(fixed), id(operand.reg)));
                }
            }
            if inst.opcode == Opcode::Jump {
                let wanted =
                    function.bindings(block).filter(|&(parameter, _)| is_wanted[parameter]);
                debug
                    .bindings
                    .extend(wanted.map(|(to, from)| (id(to), id(originals.resolve(from)))));
            }
            debug.origins.push(Origin {
                node: inst.debug_tag,
                results: first_result as u32..debug.results.len() as u32,
                bindings: first_binding as u32..debug.bindings.len() as u32,
            });
            function.code.insts[index].debug_tag = debug.origins.len() as u32;
        }
    }
    function.info.debug = debug;
}

/// The source of each copy into or out of a fixed register. Both sides are one value, which the
/// analysis follows like any other that is copied.
fn originals(function: &Function) -> Aliases {
    let mut originals = Aliases::default();
    for inst in function.code.insts.iter().filter(|inst| inst.opcode.is_copy()) {
        if let [Operand::Reg(to, ..), Operand::Reg(from, ..)] = *function.decode(inst).operands() {
            originals.set(to, from);
        }
    }
    originals
}
