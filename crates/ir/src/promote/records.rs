//! Turns the `#dbg_declare` of a promoted slot into a `#dbg_value` at each store and phi.

use super::slots::{Pointer, Slots};
use crate::metadata::{DebugRecord, RecordKind};
use crate::{Body, Function, Inst, Result, Value};

const DW_OP_DEREF: u64 = 0x06;
const DW_OP_LLVM_FRAGMENT: u64 = 0x1000;
/// Each is repeated at every store. A further one's variable is reported as optimised out.
const MAX_DECLARATIONS: usize = 4;

/// The declarations that are converted. Any other is left without an address.
pub struct Declarations {
    /// By slot. Empty if the body has no records.
    of_slot: Vec<Vec<DebugRecord>>,
    /// By record.
    is_converted: Vec<bool>,
}

impl Declarations {
    pub fn find(f: &Function, slots: &Slots) -> Result<Declarations> {
        let count = if f.debug_records.is_empty() { 0 } else { slots.list.len() };
        let mut found = Declarations {
            of_slot: vec![Vec::new(); count],
            is_converted: vec![false; f.debug_records.len()],
        };
        let mut is_assigned = vec![false; count];
        for variable in slots.variables.iter().filter(|variable| variable.slot < count) {
            is_assigned[variable.slot] |=
                slots.uses[variable.uses.clone()].iter().any(|access| access.is_store);
        }
        for (record, is_converted) in f.debug_records.iter().zip(&mut found.is_converted) {
            if let (RecordKind::Declare, &[address]) = (record.kind, f.record_operands(record))
                && let Some(Pointer { slot, offset: 0 }) = slots.pointer(address)
                && let (true, true) =
                    (slots.list[slot as usize].is_promoted, is_assigned[slot as usize])
                && found.of_slot[slot as usize].len() < MAX_DECLARATIONS
                && holds_for_value(f, record, slots, slot as usize)?
            {
                found.of_slot[slot as usize].push(record.clone());
                *is_converted = true;
            }
        }
        Ok(found)
    }

    pub fn is_converted(&self, record: usize) -> bool {
        self.is_converted[record]
    }

    /// Says that a variable has `value` from the body's next instruction on.
    pub fn assign(&self, body: &mut Body, slots: &Slots, variable: usize, value: Value) {
        let variable = &slots.variables[variable];
        let bit = |byte: u64| u32::try_from(byte.saturating_mul(8)).unwrap_or(u32::MAX);
        for declaration in self.of_slot.get(variable.slot).into_iter().flatten() {
            let operand = body.debug_operands.len() as u32;
            body.debug_operands.push(value);
            body.debug_records.push(DebugRecord {
                kind: RecordKind::Value,
                before: Inst(body.inst_count() as u32),
                operands: operand..operand + 1,
                field: (!variable.is_whole)
                    .then(|| bit(variable.bytes.start)..bit(variable.bytes.end)),
                ..declaration.clone()
            });
        }
    }
}

/// Whether the declaration's expression, applied to what the slot holds, describes the same variable.
/// An empty one does. So does a lone load: the slot then holds the variable's address, and a value's
/// expression that ends in a load says just that.
fn holds_for_value(f: &Function, record: &DebugRecord, slots: &Slots, slot: usize) -> Result<bool> {
    let Some(expression) = record.expression else { return Ok(false) };
    let mut words = Vec::new();
    f.module.expression(expression, &mut words)?;
    Ok(match words[..] {
        [] | [DW_OP_LLVM_FRAGMENT, _, _] => true,
        [DW_OP_DEREF] => slots.variables[slots.list[slot].variables.start].is_whole,
        _ => false,
    })
}
