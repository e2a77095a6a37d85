//! Blocks end as their edges say, and operands are of kinds and classes that their instructions take.

use faro_isa::RegClass;

use crate::ids::Id;
use crate::ir::Code;
use crate::ir::inst::{Anchor, Inst, Opcode, Operand};

pub fn check_blocks<R: Copy, X: Copy>(code: &Code<R, X>) -> Result<(), String> {
    let mut end = 0;
    for id in code.cfg.blocks.ids() {
        let block = &code.cfg.blocks[id];
        if block.insts.start.index() != end || block.insts.is_empty() {
            return Err(format!("{id:?} is empty, or does not follow the block before it"));
        }
        end = block.insts.end.index();
        let (terminator, body) = code.body(id).split_last().expect("it is not empty");
        if let Some(inst) = body.iter().find(|inst| !is_inner(inst.opcode)) {
            return Err(format!("{id:?} has {:?} inside it", inst.opcode));
        }
        let edges = block.edges.len();
        let is_right = match terminator.opcode {
            Opcode::Jump => edges == 1,
            Opcode::Branch(_) | Opcode::Call(_) => edges == 2,
            Opcode::IndirectJump(_) | Opcode::Asm(_) => edges > 0,
            Opcode::Return | Opcode::TailCall | Opcode::Unreachable => edges == 0,
            _ => false,
        };
        if !is_right {
            return Err(format!("{id:?} ends in {:?} with {edges} edges", terminator.opcode));
        }
    }
    Ok(())
}

fn is_inner(opcode: Opcode) -> bool {
    !matches!(
        opcode,
        Opcode::Deleted
            | Opcode::Jump
            | Opcode::Branch(_)
            | Opcode::IndirectJump(_)
            | Opcode::Return
            | Opcode::TailCall
            | Opcode::Unreachable
    )
}

pub fn check_each<R: Copy, X: Copy>(
    code: &Code<R, X>,
    check: impl Fn(&Inst<R, X>) -> Result<(), String>,
) -> Result<(), String> {
    code.cfg.blocks.ids().try_for_each(|block| {
        code.body(block).iter().try_for_each(&check).map_err(|fault| format!("{block:?}: {fault}"))
    })
}

pub fn check_operands<R: Copy, X: Copy>(
    inst: &Inst<R, X>,
    class: impl Fn(R) -> RegClass,
) -> Result<(), &'static str> {
    let address = &inst.address;
    let index_class = if address.is_gather() { RegClass::Vector } else { RegClass::Gpr };
    if address.base.is_some_and(|base| class(base) != RegClass::Gpr)
        || address.index.is_some_and(|index| class(index) != index_class)
    {
        return Err("an address has a register of the wrong class");
    }
    if address.base.is_some() && matches!(address.anchor, Anchor::Frame(_) | Anchor::Spill(_)) {
        return Err("an address in the frame has a base of its own");
    }
    let has_two_classes = |operand: &Operand<R>| matches!(*operand, Operand::Tied { result, source, .. } if class(result) != class(source));
    if inst.operands().iter().any(has_two_classes) {
        return Err("a tied operand has two classes");
    }
    let mask = inst.operands().get(inst.listed_operands().len());
    if mask.is_some_and(|mask| mask.reg().map(&class) != Some(RegClass::Mask)) {
        return Err("the mask is not a mask register");
    }
    // The encoder checks the x87's operands.
    let Some(shapes) = inst.shapes(&class) else { return Ok(()) };
    match (inst.opcode, inst.operands()) {
        (Opcode::Native(op), _) if !op.has_form(&shapes) => Err("the instruction has no such form"),
        (opcode, &[Operand::Reg(to, ..), Operand::Reg(from, ..)])
            if opcode.is_copy() && class(to) != class(from) =>
        {
            Err("a copy crosses register classes")
        }
        _ => Ok(()),
    }
}
