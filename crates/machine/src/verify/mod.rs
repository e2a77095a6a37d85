//! Checks what every pass may assume of machine IR. Each function describes the first fault.

mod flags;
mod forms;
mod ssa_form;
#[cfg(test)]
mod tests;

use faro_isa::{Reg, RegSet};

use crate::ir::inst::{Opcode, Operand};
use crate::ir::{allocated, ssa};

pub fn ssa(function: &ssa::Function) -> Result<(), String> {
    forms::check_blocks(&function.code)?;
    forms::check_each(&function.code, |inst| {
        let draft = function.decode(inst);
        forms::check_operands(&draft, ssa::VReg::class)
            .map_err(|fault| format!("`{draft}`: {fault}"))
    })?;
    ssa_form::check(function)?;
    flags::check(&function.code)
}

pub fn allocated(function: &allocated::Function) -> Result<(), String> {
    forms::check_blocks(&function.code)?;
    let reserved = function.info.frame_kind.reserved();
    forms::check_each(&function.code, |inst| {
        let checked = forms::check_operands(inst, Reg::class).and(check_assignment(inst, reserved));
        checked.map_err(|fault| format!("`{inst}`: {fault}"))
    })?;
    flags::check(&function.code)
}

fn check_assignment(inst: &allocated::Inst, reserved: RegSet) -> Result<(), &'static str> {
    let is_untied =
        |operand| matches!(operand, &Operand::Tied { result, source, .. } if result != source);
    if inst.operands().iter().any(is_untied) {
        Err("a tied operand has two registers")
    } else if (inst.writes() - inst.extra.writes).intersects(reserved) {
        Err("it writes a register that the frame has reserved")
    } else if matches!(inst.opcode, Opcode::CopyToFixed | Opcode::CopyFromFixed | Opcode::Constrain)
    {
        Err("it belongs to SSA form")
    } else {
        Ok(())
    }
}
