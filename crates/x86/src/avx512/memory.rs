//! Masked accesses. The processor faults on no lane that is off, and padding lanes are always off.
//!
//! They become masked `MachineEffect` nodes: `(address, mask)` loads with zeroing,
//! `(address, data, mask)` loads into `data` or stores it, and `(base, indices, data, mask)` gathers
//! or scatters, with its scale as the immediate.

use faro_dag::{Builder, Expr, Machine, Op, Spread, Type, Value, Values};
use faro_isa::{self as isa, Decorations, Feature};

use super::by_lane;
use super::masks::{to_register, word_of};
use crate::Subtarget;
use crate::nodes::instruction;
use crate::vector::{is_packed, padded};

/// The move whose mask has a bit for each of the type's lanes.
pub fn move_for(ty: Type) -> isa::Op {
    match ty.element() {
        Type::F32 => isa::VMOVUPS,
        Type::F64 => isa::VMOVUPD,
        _ => by_lane(ty, [isa::VMOVDQU8, isa::VMOVDQU16, isa::VMOVDQU32, isa::VMOVDQU64]),
    }
}

pub fn access(subtarget: &Subtarget, b: &mut Builder, e: Expr, spread: Spread) -> Option<Value> {
    const EXPANDS: [isa::Op; 4] = [isa::VPEXPANDB, isa::VPEXPANDW, isa::VPEXPANDD, isa::VPEXPANDQ];
    const COMPRESSES: [isa::Op; 4] =
        [isa::VPCOMPRESSB, isa::VPCOMPRESSW, isa::VPCOMPRESSD, isa::VPCOMPRESSQ];
    let &[address, mask, data] = e.operands else { return None };
    let (ty, is_load) = (b.ty(data), e.ty != Type::VOID);
    let op = match spread {
        _ if !is_packed(ty) => return None,
        // A few known lanes are quicker one by one.
        Spread::Scattered if ty.bits() < 32 || (ty.lanes() <= 4 && b.is_constant(mask)) => {
            return None;
        }
        Spread::Scattered => {
            let base = b.constant(Type::I64, 0);
            return Some(Indexed { base, indices: address, scale: 1 }.access(b, e.op, mask, data));
        }
        _ if ty.total_bits() > b.vectors.widest => return None,
        Spread::InPlace => move_for(ty),
        Spread::Packed if ty.bits() < 32 && !subtarget.has(Feature::AVX512VBMI2) => return None,
        Spread::Packed => by_lane(ty, if is_load { EXPANDS } else { COMPRESSES }),
    };
    let is_zeroing = is_load && (b.is_zero(data) || b.is_unspecified(data));
    let carrier = if ty.bits() == 16 { ty.as_int() } else { ty };
    let data = b.bitcast(data, carrier);
    let data = padded(b, data);
    let (register, word) = (b.ty(data), word_of(b, mask));
    let on = lanes_on(b, word, register.lanes());
    let effect = |decorations| Op::MachineEffect(Machine { decorations, ..instruction(op, None) });
    if !is_load {
        return Some(b.effect(effect(Decorations::MASKED), &[address, data, on]));
    }
    let loaded = if is_zeroing {
        b.make(effect(Decorations::ZEROING), register, &[address, on])
    } else {
        b.make(effect(Decorations::MASKED), register, &[address, data, on])
    };
    let loaded = b.subvector(loaded, 0, ty.lanes());
    Some(b.bitcast(loaded, ty))
}

/// The mask register for an instruction with so many lanes, of which those past the word's are off.
fn lanes_on(b: &mut Builder, word: Value, lanes: usize) -> Value {
    let word = b.convert(faro_dag::Sign::Unsigned, word, super::masks::word_for(lanes));
    to_register(b, word, lanes)
}

/// The addresses `base + scale * index`. Indices are signed, of 32 or 64 bits.
#[derive(Clone, Copy)]
pub struct Indexed {
    pub base: Value,
    pub indices: Value,
    pub scale: u8,
}

impl Indexed {
    /// The gather or the scatter that `op` is, of lanes of 32 or 64 bits.
    pub fn access(self, b: &mut Builder, op: Op, mask: Value, data: Value) -> Value {
        let (ty, index_bits) = (b.ty(data), b.ty(self.indices).bits());
        let [gather, scatter] = match (index_bits, ty.element()) {
            (32, Type::I32) => [isa::VPGATHERDD, isa::VPSCATTERDD],
            (32, Type::I64) => [isa::VPGATHERDQ, isa::VPSCATTERDQ],
            (32, Type::F32) => [isa::VGATHERDPS, isa::VSCATTERDPS],
            (32, _) => [isa::VGATHERDPD, isa::VSCATTERDPD],
            (_, Type::I32) => [isa::VPGATHERQD, isa::VPSCATTERQD],
            (_, Type::I64) => [isa::VPGATHERQQ, isa::VPSCATTERQQ],
            (_, Type::F32) => [isa::VGATHERQPS, isa::VSCATTERQPS],
            _ => [isa::VGATHERQPD, isa::VSCATTERQPD],
        };
        let is_load = matches!(op, Op::MaskedLoad(_));
        // The result is merged into its register, so leaving that undefined would chain gathers.
        let is_unused = is_load && (b.is_unspecified(data) || b.is_all_ones(mask));
        let data = if is_unused { b.constant(ty, 0) } else { data };
        let step = (b.vectors.widest / index_bits.max(ty.bits())) as usize;
        let piece = |start: usize| {
            let count = step.min(ty.lanes() - start);
            let [indices, mask, data] =
                [self.indices, mask, data].map(|x| b.subvector(x, start, count));
            let (indices, data, word) = (padded(b, indices), padded(b, data), word_of(b, mask));
            let on = lanes_on(b, word, b.ty(indices).lanes().min(b.ty(data).lanes()));
            let own = Indexed { indices, ..self };
            if !is_load {
                return own.instruction(b, scatter, Type::VOID, data, on);
            }
            let gathered = own.instruction(b, gather, b.ty(data), data, on);
            b.subvector(gathered, 0, count)
        };
        let pieces: Values = (0..ty.lanes()).step_by(step).map(piece).collect();
        if is_load { b.concatenate(&pieces) } else { pieces[0] }
    }

    /// One gather or scatter, on whole registers.
    pub fn instruction(
        self,
        b: &mut Builder,
        op: isa::Op,
        ty: Type,
        data: Value,
        on: Value,
    ) -> Value {
        let machine =
            Machine { decorations: Decorations::MASKED, ..instruction(op, Some(self.scale)) };
        b.make(Op::MachineEffect(machine), ty, &[self.base, self.indices, data, on])
    }
}
