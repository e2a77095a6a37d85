//! The intrinsics that name a mask register or a rounding mode.

use faro_dag::{Builder, Machine, Op, Sign, Type, Value, low_bits};
use faro_isa::{self as isa, Decorations, Lowering, StaticRounding};

use super::Call;
use crate::avx512::masks::{from_register, of_word, to_register, word_for, word_of};
use crate::avx512::memory::Indexed;
use crate::nodes::instruction;
use crate::vector::native::CURRENT_ROUNDING;

/// Which lanes an instruction writes.
#[derive(Clone, Copy)]
pub(super) struct WriteMask {
    pub register: Value,
    pub is_all_on: bool,
}

/// Whether an integer or a vector of `i1` can stand for a mask of so many lanes.
pub(super) fn holds_mask(ty: Type, lanes: u8) -> bool {
    if ty.is_vector() {
        ty == Type::I1.by(lanes.into()) && lanes > 1
    } else {
        ty.is_word() && ty.bits() >= word_for(lanes.into()).bits()
    }
}

impl WriteMask {
    pub fn new(b: &mut Builder, mask: Value, lanes: u8) -> WriteMask {
        let word = if b.ty(mask).is_vector() { word_of(b, mask) } else { mask };
        let word = b.convert(Sign::Unsigned, word, word_for(lanes.into()));
        let is_all_on = b.bits_of(word).is_some_and(|bits| !bits & low_bits(lanes.into()) == 0);
        WriteMask { register: to_register(b, word, lanes.into()), is_all_on }
    }
}

/// A mask register as the integer or the vector that the intrinsic is declared to give.
pub(super) fn result(b: &mut Builder, register: Value, lanes: u8, ty: Type) -> Value {
    let word = from_register(b, register, lanes.into());
    if ty.is_vector() { of_word(b, word, ty) } else { b.convert(Sign::Unsigned, word, ty) }
}

/// What the constant of an intrinsic asks of its instruction: `_MM_FROUND_*`.
pub(super) fn rounding(op: isa::Op, control: u8) -> Result<Decorations, String> {
    const NO_EXCEPTIONS: u8 = 8;
    let can_round = op.forms().iter().any(|form| form.evex.is_some_and(|evex| evex.can_round));
    match control {
        CURRENT_ROUNDING => Ok(Decorations::NONE),
        8..=11 if can_round => Ok(StaticRounding::ALL[usize::from(control - NO_EXCEPTIONS)].into()),
        _ if !can_round && control & !CURRENT_ROUNDING == NO_EXCEPTIONS => {
            Ok(StaticRounding::Unchanged.into())
        }
        _ => Err(format!("cannot have the rounding mode {control}")),
    }
}

impl Call {
    pub(super) fn masked(&self, b: &mut Builder, mask: WriteMask) -> Value {
        let indexed = |base, indices| Indexed { base, indices, scale: self.immediate.unwrap_or(1) };
        match (self.lowering, &self.sources[..]) {
            (Lowering::Gather, &[others, base, indices]) => {
                let is_unused = mask.is_all_on || b.is_unspecified(others);
                let others = if is_unused { b.constant(self.ty, 0) } else { others };
                return indexed(base, indices).instruction(
                    b,
                    self.op,
                    self.ty,
                    others,
                    mask.register,
                );
            }
            (Lowering::Scatter, &[base, indices, data]) => {
                return indexed(base, indices).instruction(
                    b,
                    self.op,
                    Type::VOID,
                    data,
                    mask.register,
                );
            }
            (Lowering::Effect, _) => {}
            _ if mask.is_all_on => return self.value(b),
            _ => {}
        }
        let mut sources = self.sources.clone();
        let masking = match self.kept {
            Some(kept) if b.is_zero(kept) || b.is_unspecified(kept) => Decorations::ZEROING,
            None if self.lowering == Lowering::Zeroing => Decorations::ZEROING,
            kept => {
                sources.insert_many(0, kept);
                Decorations::MASKED
            }
        };
        sources.push(mask.register);
        let machine = Machine {
            decorations: self.rounding | masking,
            ..instruction(self.op, self.immediate)
        };
        let op =
            if self.ty == Type::VOID { Op::MachineEffect(machine) } else { Op::Machine(machine) };
        b.make(op, self.ty, &sources)
    }
}
