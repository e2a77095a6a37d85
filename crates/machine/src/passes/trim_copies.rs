//! Drops the copies whose result is dead, merges others into the instruction before them, and narrows
//! the rest to the bytes that are read. [`absorb_copies`] then looks further afield.

use faro_isa::{self as isa, Reg, RegClass, Width};

use super::absorb_copies;
use crate::analysis::liveness::{Live, Liveness};
use crate::ir::allocated::{Function, Inst, Move, Storage};
use crate::ir::inst::{Address, Anchor, Opcode, Operand, Role};

pub fn run(function: &mut Function) {
    if !function.code.insts.iter().any(|inst| matches!(inst.opcode, Opcode::Copy)) {
        return;
    }
    let Some(mut liveness) = Liveness::new(function) else { return };
    for block in function.code.cfg.blocks.ids() {
        liveness.walk_copies(function, block, trim);
        absorb_copies::in_block(function.code.body_mut(block), liveness.live_out(block));
    }
    function.code.sweep();
}

fn trim(body: &mut [Inst], live: &Live) {
    let (copy, earlier) = body.split_last_mut().expect("the walk stops at a copy");
    let Some(Move { to, from, width }) = copy.as_move() else { return };
    let is_needless = match (to, from) {
        (Storage::Reg(to), _) if !live.contains(to) => true,
        (_, Storage::Reg(temporary)) => {
            to == from
                || (!live.contains(temporary) && write_directly(earlier, to, temporary, width))
        }
        _ => false,
    };
    if is_needless {
        copy.opcode = Opcode::Deleted;
    } else if let Storage::Reg(reg) = to {
        let width = live.needed_of(reg, width);
        *copy = Inst::from(Move { to, from, width }).in_place_of(copy);
    }
}

/// Makes the instructions before a copy leave their result in `to`, since `temporary` is dead after
/// it: `mov t, x; add t, y; mov x, t` => `add x, y`, and `lea t, [..]; mov x, t` => `lea x, [..]`.
fn write_directly(earlier: &mut [Inst], to: Storage, temporary: Reg, copied: Width) -> bool {
    let Some((inst, earlier)) = earlier.split_last_mut() else { return false };
    let Some((&first, others)) = inst.operands().split_first() else { return false };
    let is_plain_source = |operand: &Operand<Reg>| {
        matches!(
            operand,
            Operand::Reg(_, _, Role::Use) | Operand::Mem(_) | Operand::Imm | Operand::Symbol
        )
    };
    if !inst.extra.is_empty() || inst.address.is_gather() || !others.iter().all(is_plain_source) {
        return false;
    }
    let reads_temporary = others.iter().any(|operand| operand.reg() == Some(temporary))
        || [inst.address.base, inst.address.index].contains(&Some(temporary));
    let other = others.first().copied();
    let is_loaded = earlier.last().and_then(Inst::as_move).is_some_and(|load| {
        load.to == Storage::Reg(temporary) && load.from == to && load.width >= copied
    });
    let replacement = match (inst.opcode, first, to) {
        _ if first.reg() != Some(temporary) => return false,
        // The instruction may have no EVEX form.
        (_, _, Storage::Reg(to)) if to.needs_evex() && !temporary.needs_evex() => return false,
        (
            Opcode::Native(_) | Opcode::Idiom(_) | Opcode::Copy,
            Operand::Reg(_, width, Role::Def),
            Storage::Reg(to),
        ) => Operand::def(to, width),
        (Opcode::Native(op), Operand::Tied { width, .. }, _) if !reads_temporary => match to {
            Storage::Reg(to) if is_loaded => Operand::Tied { result: to, source: to, width },
            // `add t, x; mov x, t` => `add x, t`
            Storage::Reg(to)
                if op.commutes()
                    && width >= Width::B32
                    && to.class() == RegClass::Gpr
                    && other == Some(Operand::read(to, width)) =>
            {
                inst.operands_mut()[1] = Operand::read(temporary, width);
                Operand::Tied { result: to, source: to, width }
            }
            // A narrower operation would leave the slot's upper half, which a register's is not.
            Storage::Slot(slot)
                if is_loaded
                    && width == copied
                    && !inst.has_memory()
                    && matches!(op, isa::ADD | isa::SUB | isa::AND | isa::OR | isa::XOR) =>
            {
                inst.address = Address::anchored(Anchor::Spill(slot));
                Operand::memory(width)
            }
            _ => return false,
        },
        _ => return false,
    };
    inst.operands_mut()[0] = replacement;
    true
}
