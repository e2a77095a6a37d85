//! Shorter instructions that allocation, or dead flags, make possible.

use faro_isa::{self as isa, Flags, Reg, Width};

use crate::ir::allocated::{Function, Inst};
use crate::ir::inst::{Address, Anchor, Opcode, Operand};

/// Which flags a later instruction reads.
#[derive(Clone, Copy)]
struct LiveFlags {
    any: bool,
    carry: bool,
}

pub fn run(function: &mut Function) {
    for block in function.code.cfg.blocks.ids() {
        let cfg = &function.code.cfg;
        let is_passed_on = cfg.successors(block).any(|successor| cfg.blocks[successor].needs_flags);
        let mut live = LiveFlags { any: is_passed_on, carry: is_passed_on };
        let body = function.code.body_mut(block);
        for index in (0..body.len()).rev() {
            if live.any && index > 0 {
                hoist_zero(&mut body[index - 1..=index]);
            }
            let inst = &mut body[index];
            let (read, writes_flags) = (inst.flags_read(), inst.writes_flags());
            if let Some(mut shorter) = shorter(inst, live) {
                shorter.sets_live_flags = inst.sets_live_flags && live.any;
                *inst = shorter.in_place_of(inst);
            }
            live.any = (live.any && !writes_flags) || read != Flags::NONE;
            live.carry = (live.carry && !writes_flags) || read.intersects(Flags::CF);
        }
    }
}

/// `cmp ..; mov r, 0` => `mov r, 0; cmp ..`, where the `mov` can then become `xor`.
fn hoist_zero(pair: &mut [Inst]) {
    if let [writer, zero] = pair
        && let (Opcode::Native(isa::MOV), &[Operand::Reg(reg, ..), Operand::Imm]) =
            (zero.opcode, zero.operands())
        && zero.immediate == 0
        && matches!(writer.opcode, Opcode::Native(op) if op.writes_flags() && !op.reads_flags())
        && !(writer.reads() | writer.writes()).contains(reg)
    {
        // Its own record would have debug notes take effect early.
        zero.debug_tag = 0;
        pair.swap(0, 1);
    }
}

fn tied(reg: Reg, width: Width) -> Operand<Reg> {
    Operand::Tied { result: reg, source: reg, width }
}

#[inline]
fn shorter(inst: &Inst, live: LiveFlags) -> Option<Inst> {
    let Opcode::Native(op) = inst.opcode else { return None };
    match (op, inst.operands()) {
        (isa::MOV, &[result @ Operand::Reg(..), Operand::Imm])
            if inst.immediate == 0 && !live.any =>
        {
            Some(Inst::new(Opcode::Idiom(isa::XOR), &[result]))
        }
        // `inc` and `dec` set every flag as `add` does, but for the carry.
        (isa::ADD, &[target, Operand::Imm]) if inst.immediate.abs() == 1 && !live.carry => {
            let op = if inst.immediate == 1 { isa::INC } else { isa::DEC };
            let mut step = Inst::native(op, &[target]).with_address(inst.address);
            step.prefixes = inst.prefixes;
            Some(step)
        }
        (isa::SUB, &[target, Operand::Imm]) if inst.immediate.abs() == 1 && !live.carry => {
            let mut sum =
                Inst::native(isa::ADD, &[target, Operand::Imm]).with_address(inst.address);
            sum.prefixes = inst.prefixes;
            shorter(&sum.with_immediate(-inst.immediate), live)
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
            let other = match Some(result) {
                own if own == base => index,
                own if own == index => base,
                _ => return None,
            };
            let with = |op, source| Inst::native(op, &[tied(result, width), source]);
            match (other, scale, displacement) {
                (None, 1, _) => {
                    let sum = with(isa::ADD, Operand::Imm).with_immediate(displacement.into());
                    shorter(&sum, live).or(Some(sum))
                }
                (None, _, 0) => {
                    Some(with(isa::SHL, Operand::Imm).with_immediate(scale.ilog2().into()))
                }
                (Some(other), 1, 0) => Some(with(isa::ADD, Operand::read(other, width))),
                _ => None,
            }
        }
        _ => None,
    }
}
