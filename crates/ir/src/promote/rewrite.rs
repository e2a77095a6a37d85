//! Rebuilds a body with its new phis, and without the instructions that have gone.

use super::phis::Phis;
use super::records::Declarations;
use super::rename::{Edit, Fate, phi_value, resolved};
use super::slots::Slots;
use crate::{Body, Flags, Inst, Op, Position, Value};

pub fn rewrite(
    body: &mut Body,
    slots: &Slots,
    phis: &Phis,
    edits: &[Edit],
    declarations: &Declarations,
) {
    let old = body.take_instructions();
    let mut records = std::mem::take(&mut body.debug_records).into_iter().enumerate().peekable();
    // The new number of each instruction that stays, and then of each new phi.
    let mut numbers = vec![Inst(u32::MAX); old.inst_count() + phis.0.len()];
    for block in old.blocks() {
        let mut undescribed = phis.of(block);
        for index in phis.of(block) {
            let phi = &phis.0[index];
            body.operands.extend(phi.incoming.iter().map(|&(_, value)| value));
            body.targets.extend(phi.incoming.iter().map(|&(from, _)| from));
            numbers[old.inst_count() + index] =
                body.push(Op::Phi, slots.variables[phi.variable].ty, Flags::NONE, Position::NONE);
        }
        for inst in old.insts(block) {
            let (instruction, edit) = (old.inst(inst), edits[inst.index()]);
            // No record may come before a phi or a landing pad.
            if !matches!(instruction.op, Op::Phi | Op::LandingPad { .. }) {
                for phi in &mut undescribed {
                    declarations.assign(body, slots, phis.0[phi].variable, phi_value(&old, phi));
                }
            }
            while let Some((index, mut record)) =
                records.next_if(|(_, record)| record.before <= inst)
            {
                if !declarations.is_converted(index) {
                    record.before = Inst(body.inst_count() as u32);
                    body.debug_records.push(record);
                }
            }
            if let Some(number) = push(body, &old, inst, edit.fate) {
                numbers[inst.index()] = number;
            }
            if let Some((variable, value)) = edit.assignment {
                declarations.assign(body, slots, variable, value);
            }
        }
    }
    body.replace_values(|value| {
        *value = match resolved(edits, *value) {
            Value::Inst(inst) => Value::Inst(numbers[inst.index()]),
            other => other,
        }
    });
    body.attachments.retain_mut(|(inst, ..)| {
        let is_kept = edits[inst.index()].fate == Fate::Kept;
        *inst = numbers[inst.index()];
        is_kept
    });
}

/// Adds what is left of an instruction, if anything.
fn push(body: &mut Body, old: &Body, inst: Inst, fate: Fate) -> Option<Inst> {
    let instruction = old.inst(inst);
    let number = match fate {
        Fate::Deleted | Fate::Replaced(_) => return None,
        Fate::Kept => {
            body.operands.extend(instruction.operands);
            body.targets.extend(instruction.blocks);
            body.push(instruction.op, instruction.ty, instruction.flags, instruction.position)
        }
        Fate::Cast(cast, operand, ty) => {
            body.operands.push(operand);
            body.push(Op::Cast(cast), ty, Flags::NONE, instruction.position)
        }
    };
    if let Some(&Some(location)) = old.locations.get(inst.index()) {
        body.set_location(location);
    }
    Some(number)
}
