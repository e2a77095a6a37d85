//! Before allocation: which virtual registers each instruction defines, of those that notes need.

use super::{Origin, Variables};
use crate::mir::{self, Held, Opcode, Operand, Reg, indices};
use crate::pipeline::Unit;
use rustc_hash::FxHashMap;

/// Puts on record what each instruction defines. It runs just before allocation.
pub(crate) fn record(unit: &mut Unit) {
    let (function, dag) = (&mut *unit.mir, &*unit.dag);
    let mut variables = Variables::default();
    if function.notes.is_empty() {
        return;
    }
    let originals = originals(function);
    for note in &mut function.notes {
        if let Held::Reg(reg) = &mut note.value {
            *reg = originals.get(reg).copied().unwrap_or(*reg);
        }
    }
    let value_of = |reg: &Reg| originals.get(reg).unwrap_or(reg).index();
    let is_wanted = wanted_registers(function, value_of);
    let wanted =
        |reg: Reg| (!reg.is_physical() && is_wanted[reg.index()]).then(|| reg.index() as u32);
    let mut has_given_notes = vec![false; dag.block_count()];
    for number in 0..function.blocks.len() {
        // A block that splits an edge has the origin of its source, which comes before it.
        let block = function.blocks[number].clone();
        let is_split = std::mem::replace(&mut has_given_notes[block.origin.index()], true);
        let start = function.notes.partition_point(|note| note.block < block.origin.0) as u32;
        let end = function.notes.partition_point(|note| note.block <= block.origin.0) as u32;
        variables.notes.push(start..if is_split { start } else { end });
        for index in indices(&block.insts) {
            let (inst, mut place) = (function.insts[index], 0);
            let (first_result, first_binding) = (variables.results.len(), variables.bindings.len());
            function.accesses(&inst, |reg, _, role| {
                if role.is_def() {
                    variables.results.extend(wanted(reg).map(|value| (place, value)));
                    place += 1;
                }
            });
            if let (Opcode::Jump, [edge]) = (inst.opcode, function.edges(number)) {
                let pairs =
                    function.parameters(edge.target as usize).iter().zip(function.arguments(edge));
                variables.bindings.extend(
                    pairs.filter_map(|(&to, from)| Some((wanted(to)?, value_of(from) as u32))),
                );
            }
            let results = first_result as u32..variables.results.len() as u32;
            let bindings = first_binding as u32..variables.bindings.len() as u32;
            variables.origins.push(Origin {
                node: inst.origin,
                definitions: place,
                results,
                bindings,
            });
            function.insts[index].origin = variables.origins.len() as u32;
        }
    }
    unit.variables = variables;
}

/// The source of each copy into or out of a fixed register. Both sides are one value, which the
/// analysis follows like any other that is copied.
fn originals(function: &mir::Function) -> FxHashMap<Reg, Reg> {
    let mut originals = FxHashMap::default();
    for inst in &function.insts {
        if let (Opcode::Pin | Opcode::Unpin, &[Operand::Reg(to, ..), Operand::Reg(from, ..)]) =
            (inst.opcode, inst.operands())
        {
            originals.insert(to, originals.get(&from).copied().unwrap_or(from));
        }
    }
    originals
}

/// The virtual registers that notes name, and those that flow into them.
fn wanted_registers(function: &mir::Function, value_of: impl Fn(&Reg) -> usize) -> Vec<bool> {
    let mut is_wanted = vec![false; function.virtual_count as usize];
    for note in &function.notes {
        if let Held::Reg(reg) = note.value
            && !reg.is_physical()
        {
            is_wanted[reg.index()] = true;
        }
    }
    for edge in function.edges.iter().rev().chain(function.edges.iter().rev()) {
        for (to, from) in
            function.parameters(edge.target as usize).iter().zip(function.arguments(edge))
        {
            is_wanted[value_of(from)] |= is_wanted[to.index()];
        }
    }
    is_wanted
}
