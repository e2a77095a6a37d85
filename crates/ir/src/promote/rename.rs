//! Walks the dominator tree with the current value of each variable.

use super::phis::Phis;
use super::slots::Slots;
use crate::verify::Cfg;
use crate::{Block, Body, CastOp, Constant, Inst, Interner, Type, Value};

/// What becomes of an instruction. Values have their old numbers, which the new phis' continue.
#[derive(Clone, Copy, Default)]
pub struct Edit {
    pub fate: Fate,
    /// For a store: the variable, and the value that it gets.
    pub assignment: Option<(usize, Value)>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Fate {
    #[default]
    Kept,
    /// It goes, and has no result.
    Deleted,
    /// It goes, and its uses get this value, which stays.
    Replaced(Value),
    /// It becomes a cast of this value to this type.
    Cast(CastOp, Value, Type),
}

pub fn phi_value(body: &Body, phi: usize) -> Value {
    Value::Inst(Inst((body.inst_count() + phi) as u32))
}

/// The current values, with what it takes to go back to a dominator's.
struct Values {
    current: Vec<Value>,
    overwritten: Vec<(usize, Value)>,
}

impl Values {
    fn set(&mut self, variable: usize, value: Value) {
        self.overwritten.push((variable, std::mem::replace(&mut self.current[variable], value)));
    }

    fn go_back_to(&mut self, length: usize) {
        for (variable, value) in self.overwritten.drain(length..).rev() {
            self.current[variable] = value;
        }
    }
}

/// Returns an edit for each instruction, and gives the phis their operands.
pub fn rename(
    body: &Body,
    cfg: &Cfg,
    order: &[Block],
    slots: &Slots,
    phis: &mut Phis,
    pool: &mut Interner,
) -> Vec<Edit> {
    let mut edits = without_addresses(body, slots, pool);
    let mut uses = vec![None; body.inst_count()];
    for (index, variable) in slots.variables.iter().enumerate() {
        if slots.list[variable.slot].is_promoted {
            for access in &slots.uses[variable.uses.clone()] {
                uses[access.inst.index()] = Some((index, access));
            }
        }
    }
    let undefined =
        slots.variables.iter().map(|variable| pool.constant(variable.ty, Constant::Undef));
    let mut values =
        Values { current: undefined.map(Value::Const).collect(), overwritten: Vec::new() };
    for phi in &mut phis.0 {
        let unreachable = cfg.predecessors(phi.block).filter(|&from| !cfg.is_reachable(from));
        phi.incoming.extend(unreachable.map(|from| (from, values.current[phi.variable])));
    }

    // The dominators of the block in hand, each with how much had been overwritten before it.
    let mut path: Vec<(Block, usize)> = Vec::new();
    for &block in order {
        while let Some((_, length)) = path.pop_if(|last| last.0 != cfg.dominator(block)) {
            values.go_back_to(length);
        }
        path.push((block, values.overwritten.len()));
        for phi in phis.of(block) {
            values.set(phis.0[phi].variable, phi_value(body, phi));
        }
        for inst in body.insts(block) {
            let Some((variable, access)) = uses[inst.index()] else { continue };
            edits[inst.index()] = if access.is_store {
                // A definition comes before its uses here, so a replaced load has its value already.
                let stored = resolved(&edits, body.inst(inst).operands[0]);
                let (fate, value) = match access.cast {
                    Some(cast) => {
                        (Fate::Cast(cast, stored, slots.variables[variable].ty), Value::Inst(inst))
                    }
                    None => (Fate::Deleted, stored),
                };
                values.set(variable, value);
                Edit { fate, assignment: Some((variable, value)) }
            } else {
                let value = values.current[variable];
                let cast = |cast| Fate::Cast(cast, value, body.inst_type(inst));
                Edit { fate: access.cast.map_or(Fate::Replaced(value), cast), assignment: None }
            };
        }
        for &successor in body.successors(block) {
            for phi in phis.of(successor) {
                let phi = &mut phis.0[phi];
                phi.incoming.push((block, values.current[phi.variable]));
            }
        }
    }
    edits
}

pub fn resolved(edits: &[Edit], value: Value) -> Value {
    if let Value::Inst(inst) = value
        && let Some(Edit { fate: Fate::Replaced(replacement), .. }) = edits.get(inst.index())
    {
        return *replacement;
    }
    value
}

/// Edits that drop the promoted slots' addresses and lifetime markers. Only debug records and
/// unreachable code still name such an address.
fn without_addresses(body: &Body, slots: &Slots, pool: &mut Interner) -> Vec<Edit> {
    let is_promoted = |slot: u32| slots.list[slot as usize].is_promoted;
    let mut edits = vec![Edit::default(); body.inst_count()];
    for (inst, pointer) in (0..).map(Inst).zip(&slots.pointers) {
        if pointer.is_some_and(|pointer| is_promoted(pointer.slot)) {
            let poison = pool.constant(body.inst_type(inst), Constant::Poison);
            edits[inst.index()].fate = Fate::Replaced(Value::Const(poison));
        }
    }
    for (marker, _) in slots.markers.iter().filter(|marker| is_promoted(marker.1)) {
        edits[marker.index()].fate = Fate::Deleted;
    }
    edits
}
