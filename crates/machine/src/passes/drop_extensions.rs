//! Drops zero extensions of registers whose upper bits are already clear.
//!
//! Its users then read the source at their own, greater width. Spills and copies keep as much of a
//! value as any user reads, so the zeros survive them.

use faro_isa::{self as isa, RegClass, Width};

use crate::ids::IdVec;
use crate::ir::inst::{self, Opcode, Operand};
use crate::ir::ssa::{Aliases, Function, Inst, RegOperandExt, VReg};

pub fn run(function: &mut Function) {
    if !function.code.insts.iter().any(|inst| extended_bits(inst).is_some()) {
        return;
    }
    let mut clean = CleanBits(function.per_vreg(64));
    function
        .constants
        .iter()
        .for_each(|constant| clean.note_explicit(&constant.maker, |reg| reg, None));
    function.code.insts.iter().for_each(|inst| clean.note(function, inst));
    clean.settle_parameters(function);
    let mut is_constant = function.per_vreg(false);
    function.constants.iter().for_each(|constant| is_constant[constant.reg] = true);
    let mut aliases = Aliases::default();
    for id in function.code.insts.ids() {
        let inst = &function.code.insts[id];
        let Some(bits) = extended_bits(inst) else { continue };
        let (result, source) = match *function.decode(inst).operands() {
            [Operand::Tied { result, source, .. }, _]
            | [Operand::Reg(result, ..), Operand::Reg(source, ..)] => (result, source),
            _ => continue,
        };
        // A constant must not become a value that is overwritten or passed on.
        if u32::from(clean.0[source]) <= bits && !inst.sets_live_flags && !is_constant[source] {
            aliases.set(result, source);
            function.delete(id);
        }
    }
    function.rename(&mut aliases);
    function.code.sweep();
}

/// How many bits the instruction keeps, if it only clears the rest of a register.
#[inline]
fn extended_bits(inst: &Inst) -> Option<u32> {
    match (inst.opcode, inst.operands()) {
        (
            Opcode::Native(isa::MOV | isa::MOVZX),
            [Operand::Reg(_, Width::B32, _), Operand::Reg(_, width, _)],
        ) => Some(width.bits()),
        (Opcode::Native(isa::AND), [Operand::Tied { width: Width::B32, .. }, Operand::Imm])
            if inst.immediate == 1 =>
        {
            Some(1)
        }
        _ => None,
    }
}

/// For each general register, how many of its low bits may be set.
struct CleanBits(IdVec<VReg, u8>);

impl CleanBits {
    fn of_operand<R>(&self, operand: Operand<R>, name: impl Fn(R) -> VReg, immediate: i64) -> u8 {
        match operand {
            Operand::Reg(reg, width, _) | Operand::Tied { source: reg, width, .. } => {
                self.0[name(reg)].min(width.bits().min(64) as u8)
            }
            Operand::Mem(bytes) => 8 * bytes.min(8),
            Operand::Imm => 64 - immediate.leading_zeros() as u8,
            _ => 64,
        }
    }

    fn note(&mut self, function: &Function, inst: &Inst) {
        if matches!(inst.opcode, Opcode::Divide(_) | Opcode::Native(isa::MUL | isa::IMUL)) {
            for half in function.implicit(inst) {
                if half.role.is_def() && half.width == Width::B32 {
                    self.0[half.reg] = 32;
                }
            }
        }
        if matches!(inst.opcode, Opcode::Native(_) | Opcode::Idiom(_)) || inst.opcode.is_copy() {
            let operands = function.operands(inst);
            self.note_explicit(inst, |at| operands[usize::from(at.0)].reg(), inst.extra.cse_key);
        }
    }

    #[inline]
    fn note_explicit<R: Copy, X: Copy>(
        &mut self,
        inst: &inst::Inst<R, X>,
        name: impl Fn(R) -> VReg,
        cse_key: Option<std::num::NonZeroU32>,
    ) {
        let op = match (inst.opcode, inst.operands()) {
            (Opcode::Native(op) | Opcode::Idiom(op), _) => op,
            // A copy may yet be coalesced away, so it clears nothing itself.
            (_, &[Operand::Reg(to, ..), Operand::Reg(from, ..)]) => {
                return self.0[name(to)] = self.0[name(from)];
            }
            _ => return,
        };
        let (result, width, kept) = match inst.operands().first() {
            Some(&Operand::Reg(result, width, role)) if role.is_def() => (result, width, 64),
            // CSE may put an equal instruction in its place that overwrites the other operand.
            Some(&Operand::Tied { result, width, .. }) if cse_key.is_some() => (result, width, 64),
            Some(&Operand::Tied { result, source, width }) => (result, width, self.0[name(source)]),
            _ => return,
        };
        let result = name(result);
        if result.class() != RegClass::Gpr {
            return;
        }
        let source = |index: usize| self.of_operand(inst.operands()[index], &name, inst.immediate);
        let bits = match op {
            isa::MOV | isa::MOVZX => source(1),
            isa::AND => source(0).min(source(1)),
            isa::OR | isa::XOR if inst.operands().len() == 2 => source(0).max(source(1)),
            isa::ADD if inst.operands().len() == 2 => source(0).max(source(1)) + 1,
            isa::SHL if matches!(inst.operands()[1], Operand::Imm) => {
                source(0) + inst.immediate as u8
            }
            isa::SHR if matches!(inst.operands()[1], Operand::Imm) => {
                source(0).saturating_sub(inst.immediate as u8)
            }
            isa::VPEXTRB | isa::POPCNT | isa::LZCNT | isa::TZCNT => 8,
            isa::VPEXTRW => 16,
            // `setcc`, then `cmovcc`.
            _ if op.reads_flags() && inst.operands().len() == 1 && !op.writes_flags() => 1,
            _ if op.reads_flags() && !op.writes_flags() => source(0).max(source(1)),
            _ => 64,
        };
        // A write of 32 bits clears the rest; a narrower one leaves it.
        let is_partial = width < Width::B32 && kept > width.bits() as u8;
        self.0[result] = if is_partial { kept } else { bits.min(width.bits() as u8) };
    }

    /// Assumes that parameters are clean, until their arguments show otherwise. The instructions
    /// were judged with unclean parameters, so what they give does not depend on the outcome.
    fn settle_parameters(&mut self, function: &Function) {
        const MAX_ROUNDS: usize = 6;
        let cfg = &function.code.cfg;
        let parameters = || cfg.blocks.ids().flat_map(|block| function.parameters(block));
        parameters().for_each(|&parameter| self.0[parameter] = 0);
        let update = |block| {
            let mut has_changed = false;
            if !function.parameters(block).is_empty() {
                let sources = cfg.predecessors(block).iter();
                for (parameter, argument) in sources.flat_map(|&source| function.bindings(source)) {
                    has_changed |= self.0[argument] > self.0[parameter];
                    self.0[parameter] = self.0[parameter].max(self.0[argument]);
                }
            }
            has_changed
        };
        if !crate::analysis::dataflow::repeat(cfg, MAX_ROUNDS, update) {
            parameters().for_each(|&parameter| self.0[parameter] = 64);
        }
    }
}
