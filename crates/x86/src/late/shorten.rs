//! Shorter instructions that allocation, or dead flags, make possible.

use crate::mir::{Address, Anchor, Inst, Opcode, Operand, Reg, indices};
use crate::pipeline::Unit;
use faro_isa::{self as isa, Flags, Width};

/// Which flags a later instruction reads.
#[derive(Clone, Copy)]
struct Live {
    any: bool,
    carry: bool,
}

pub(crate) fn shorten(unit: &mut Unit) {
    let function = &mut *unit.mir;
    for block in 0..function.blocks.len() {
        let is_passed_on =
            function.successors(block).any(|successor| function.blocks[successor].needs_flags);
        let mut live = Live { any: is_passed_on, carry: is_passed_on };
        let body = &mut function.insts[indices(&function.blocks[block].insts)];
        for index in (0..body.len()).rev() {
            let (before, rest) = body.split_at_mut(index);
            let inst = &mut rest[0];
            let (read, writes_flags) = (inst.flags_read(), inst.writes_flags());
            if let Some(mut shorter) = before
                .last_mut()
                .filter(|_| !live.any)
                .and_then(|copy| absorb_copy(copy, inst))
                .or_else(|| shorter(inst, live))
            {
                (shorter.location, shorter.origin) = (inst.location, inst.origin);
                *inst = shorter;
            }
            live.any = (live.any && !writes_flags) || read != Flags::NONE;
            live.carry = (live.carry && !writes_flags) || read.intersects(Flags::CF);
        }
    }
    function.sweep();
}

fn tied(reg: Reg, width: Width) -> Operand {
    Operand::Tied { result: reg, source: reg, width }
}

fn shorter(inst: &Inst, live: Live) -> Option<Inst> {
    let Opcode::Native(op) = inst.opcode else { return None };
    match (op, inst.operands()) {
        (isa::MOV, &[result @ Operand::Reg(..), Operand::Imm])
            if inst.immediate == 0 && !live.any =>
        {
            Some(Inst::new(Opcode::Idiom(isa::XOR), &[result]))
        }
        (isa::ADD, &[target, Operand::Imm]) if inst.immediate.abs() == 1 && !live.carry => {
            let mut step =
                Inst::native(if inst.immediate == 1 { isa::INC } else { isa::DEC }, &[target])
                    .with_address(inst.address);
            step.prefixes = inst.prefixes;
            Some(step)
        }
        (isa::SHL, &[target @ Operand::Tied { result, width, .. }, Operand::Imm])
            if inst.immediate == 1 =>
        {
            Some(Inst::native(isa::ADD, &[target, Operand::read(result, width)]))
        }
        (isa::LEA, &[Operand::Reg(result, width, _), _])
            if !live.any && inst.address.anchor == Anchor::None =>
        {
            let Address { base, index, scale, displacement, .. } = inst.address;
            let other = if base == result { index } else { base };
            match (base == result || index == result, other, scale, displacement) {
                (true, Reg::NONE, 1, _) => {
                    let sum = Inst::native(isa::ADD, &[tied(result, width), Operand::Imm])
                        .with_immediate(displacement.into());
                    shorter(&sum, live).or(Some(sum))
                }
                (true, Reg::NONE, _, 0) => Some(
                    Inst::native(isa::SHL, &[tied(result, width), Operand::Imm])
                        .with_immediate(scale.ilog2().into()),
                ),
                (true, _, 1, 0) => Some(Inst::native(
                    isa::ADD,
                    &[tied(result, width), Operand::read(other, width)],
                )),
                _ => None,
            }
        }
        _ => None,
    }
}

/// `mov d, a; add d, b` => `lea d, [a + b]`, and deletes the copy.
fn absorb_copy(copy: &mut Inst, inst: &Inst) -> Option<Inst> {
    let (Opcode::Copy, &[Operand::Reg(to, ..), Operand::Reg(from, ..)]) =
        (copy.opcode, copy.operands())
    else {
        return None;
    };
    let (Opcode::Native(isa::ADD), &[Operand::Tied { result, width, .. }, other]) =
        (inst.opcode, inst.operands())
    else {
        return None;
    };
    let address = match other {
        _ if result != to || width < Width::B32 => return None,
        Operand::Imm => Address::at(from, inst.immediate as i32),
        Operand::Reg(index, ..) => {
            Address { index: if index == to { from } else { index }, ..Address::at(from, 0) }
        }
        _ => return None,
    };
    copy.opcode = Opcode::Deleted;
    Some(
        Inst::native(isa::LEA, &[Operand::def(result, width), Operand::Mem(0)])
            .with_address(address),
    )
}
