//! Takes out the copies that the allocator leaves around single instructions.

use super::liveness::walk_backward;
use crate::mir::{self, Class, Inst, Opcode, Operand, PHYSICAL, Reg, Role, indices};
use crate::pipeline::Unit;
use faro_isa::{self as isa, Width};

pub(crate) fn remove_copies(unit: &mut Unit) {
    let function = &mut *unit.mir;
    if !function.insts.iter().any(|inst| matches!(inst.opcode, Opcode::Copy)) {
        return;
    }
    (0..function.blocks.len()).for_each(|block| read_originals(function, block));
    walk_backward(function, Width::B8, |body, live| {
        let Some((copy, earlier)) = body.split_last_mut() else { return };
        let &[to, from] = copy.operands() else { return };
        if !live.holds(to)
            || is_same_place(to, from)
            || (!live.holds(from) && write_directly(earlier, to, from))
        {
            copy.opcode = Opcode::Deleted;
        }
    });
    function.sweep();
}

fn is_same_place(a: Operand, b: Operand) -> bool {
    match (a, b) {
        (Operand::Spill(a, _), Operand::Spill(b, _)) => a == b,
        _ => a.reg().is_some() && a.reg() == b.reg(),
    }
}

/// Reads the source of a copy in place of its result, so that the copy may turn out dead.
fn read_originals(function: &mut mir::Function, block: usize) {
    let mut originals = [Reg::NONE; PHYSICAL];
    // The registers that have an original.
    let mut copied = 0u32;
    for index in indices(&function.blocks[block].insts) {
        let inst = &mut function.insts[index];
        if copied == 0 && !matches!(inst.opcode, Opcode::Copy) {
            continue;
        }
        // With hidden operands, a register may be shown because it is fixed, or be read late.
        if matches!(inst.opcode, Opcode::Native(_) | Opcode::Copy) && inst.implicit().is_empty() {
            let original = |reg: Reg| {
                if reg != Reg::NONE && copied & reg.bit() != 0 {
                    originals[reg.index()]
                } else {
                    reg
                }
            };
            for operand in inst.operands_mut() {
                if let Operand::Reg(reg, _, Role::Use) = operand {
                    *reg = original(*reg);
                }
            }
            inst.address.base = original(inst.address.base);
            if inst.address.index_width == Width::B64 {
                inst.address.index = original(inst.address.index);
            }
        }
        let inst = &function.insts[index];
        let written = function.written(inst);
        if let (Opcode::Copy, &[Operand::Reg(to, ..), Operand::Reg(from, ..)]) =
            (inst.opcode, inst.operands())
        {
            if to == from || (copied & to.bit() != 0 && originals[to.index()] == from) {
                function.insts[index].opcode = Opcode::Deleted;
                continue;
            }
            originals[to.index()] = from;
            copied |= to.bit();
        } else {
            copied &= !written;
        }
        for reg in mir::members(copied).filter(|reg| written & originals[reg.index()].bit() != 0) {
            copied &= !reg.bit();
        }
    }
}

/// Makes the instructions before a copy leave their result in `to`, since `from` is dead after it:
/// `mov t, x; add t, y; mov x, t` => `add x, y`, and `lea t, [..]; mov x, t` => `lea x, [..]`.
fn write_directly(earlier: &mut [Inst], to: Operand, from: Operand) -> bool {
    let (Operand::Reg(temporary, ..), Some((inst, earlier))) = (from, earlier.split_last_mut())
    else {
        return false;
    };
    if !inst.implicit().is_empty() || inst.address.index_width != Width::B64 {
        return false;
    }
    let reads_temporary =
        inst.operands().iter().skip(1).any(|operand| operand.reg() == Some(temporary))
            || [inst.address.base, inst.address.index].contains(&temporary);
    let defines_more = inst.operands().iter().skip(1).any(|operand| {
        !matches!(
            operand,
            Operand::Reg(_, _, Role::Use)
                | Operand::Mem(_)
                | Operand::Spill(..)
                | Operand::Imm
                | Operand::Symbol
        )
    });
    match (inst.opcode, inst.operands().first().copied(), to) {
        _ if defines_more => false,
        (
            Opcode::Native(_) | Opcode::Idiom(_) | Opcode::Copy,
            Some(Operand::Reg(result, width, Role::Def)),
            Operand::Reg(to, ..),
        ) if result == temporary => {
            inst.operands_mut()[0] = Operand::def(to, width);
            true
        }
        (Opcode::Native(op), Some(Operand::Tied { result, width, .. }), _)
            if result == temporary && !reads_temporary =>
        {
            let is_loaded = earlier.last().is_some_and(|load| {
                matches!(load.opcode, Opcode::Copy)
                    && is_same_place(load.operands()[0], from)
                    && is_same_place(load.operands()[1], to)
            });
            let other = inst.operands().get(1).copied();
            let replacement = match to {
                Operand::Reg(to, ..) if is_loaded => {
                    Operand::Tied { result: to, source: to, width }
                }
                // `add t, x; mov x, t` => `add x, t`
                Operand::Reg(to, ..)
                    if op.commutes()
                        && width >= Width::B32
                        && to.class() == Class::Gpr
                        && other == Some(Operand::read(to, width)) =>
                {
                    inst.operands_mut()[1] = Operand::read(temporary, width);
                    Operand::Tied { result: to, source: to, width }
                }
                // A narrower store would stall the next reload, which reads the whole slot.
                Operand::Spill(word, _)
                    if is_loaded
                        && width == Width::B64
                        && !inst.has_memory()
                        && matches!(op, isa::ADD | isa::SUB | isa::AND | isa::OR | isa::XOR) =>
                {
                    Operand::Spill(word, 8)
                }
                _ => return false,
            };
            inst.operands_mut()[0] = replacement;
            true
        }
        _ => false,
    }
}
