//! Masked accesses with lanes of 32 and 64 bits, which AVX2 has instructions for.
//!
//! They become `MachineEffect` nodes whose first source is an address:
//! `(address, mask)` loads, `(address, mask, value)` stores, and
//! `(base, indices, mask, lanes for where it is off)` gathers, with its scale as the immediate.

use super::mask::move_mask;
use super::registers::{is_packed, padded, register_for};
use crate::avx512::{self, memory::Indexed};
use crate::nodes::{MachineNodes, instruction};
use faro_dag::combine::Addresses;
use faro_dag::{Builder, Expr, IntCond, Lane, Op, Scalar, Sign, Spread, Type, Value, Values};
use faro_isa as isa;

pub fn access(b: &mut Builder, e: Expr, spread: Spread) -> Option<Value> {
    let &[address, mask, data] = e.operands else { return None };
    let (ty, is_load) = (b.ty(data), e.ty != Type::VOID);
    if !is_packed(ty) || ty.bits() < 32 {
        return None;
    }
    // Where the lanes are known, plain accesses are quicker unless they are scattered about.
    let is_plain = b.lanes_of(mask).is_some_and(|lanes| {
        let is_off = |lane: &Scalar| lane.bits() != Some(1);
        let count = lanes.iter().filter(|lane| !is_off(lane)).count();
        spread != Spread::InPlace
            || (lanes.is_sorted_by_key(is_off) && (!is_load || count.count_ones() < 3))
    });
    match spread {
        _ if is_plain => None,
        Spread::Scattered if is_load => {
            let nowhere = b.constant(Type::I64, 0);
            Some(gather(b, nowhere, address, 1, mask, data))
        }
        Spread::Scattered => None,
        _ if ty.total_bits() > 256 => None,
        Spread::InPlace => {
            let on = lanes_on(b, mask, ty);
            if !is_load {
                return Some(store(b, address, on, data));
            }
            let loaded = load(b, address, on, ty);
            Some(or_else(b, mask, loaded, data))
        }
        Spread::Packed => (ty.lanes() > 2).then(|| packed(b, e.op, address, mask, data)),
    }
}

/// A load of the first and the last lane touches every page that those between lie in, so it may as
/// well read them all.
pub fn between_ends(b: &mut Builder, address: Value, mask: Value, others: Value) -> Option<Value> {
    const PAGE_BYTES: u32 = 4096;
    let (ty, lanes) = (b.ty(others), b.lanes_of(mask)?);
    let has_ends = [lanes[0], lanes[lanes.len() - 1]] == [Scalar::Bits(1); 2];
    (has_ends && ty.bytes() <= PAGE_BYTES).then(|| {
        let whole = b.load(ty, address);
        b.select(mask, whole, others)
    })
}

/// The mask in a whole register, with its padding off, so that no padding lane touches memory.
fn lanes_on(b: &mut Builder, mask: Value, ty: Type) -> Value {
    let wide = b.convert(Sign::Signed, mask, ty.as_int());
    let pick = |i| if i < ty.lanes() { Lane::of(0, i) } else { Lane::Zero };
    if register_for(ty) == ty {
        wide
    } else {
        b.shuffle_by(&[wide], register_for(ty).lanes(), pick)
    }
}

fn move_for(ty: Type) -> isa::Op {
    match ty.element() {
        Type::F32 => isa::VMASKMOVPS,
        Type::F64 => isa::VMASKMOVPD,
        Type::I32 => isa::VPMASKMOVD,
        _ => isa::VPMASKMOVQ,
    }
}

/// The lanes that are off come as 0.
fn load(b: &mut Builder, address: Value, on: Value, ty: Type) -> Value {
    let loaded = b.machine_effect(move_for(ty), register_for(ty), &[address, on]);
    b.subvector(loaded, 0, ty.lanes())
}

fn store(b: &mut Builder, address: Value, on: Value, data: Value) -> Value {
    let data = padded(b, data);
    b.machine_effect(move_for(b.ty(data)), Type::VOID, &[address, on, data])
}

fn or_else(b: &mut Builder, mask: Value, loaded: Value, others: Value) -> Value {
    if b.is_zero(others) || b.is_unspecified(others) {
        loaded
    } else {
        b.select(mask, loaded, others)
    }
}

/// Expands or compresses doublewords with a permutation that `pdep` or `pext` makes from the mask.
fn packed(b: &mut Builder, op: Op, address: Value, mask: Value, data: Value) -> Value {
    let is_load = matches!(op, Op::MaskedLoad(_));
    let ty = b.ty(data);
    let on = lanes_on(b, mask, ty);
    let on = b.reinterpret(on, Type::I32);
    let (words, bits) = (b.ty(on), move_mask(b, on));

    let count = b.unary(Op::CountOnes, bits);
    let (counts, numbers) = (b.splat(count, words.lanes()), b.constant_by(words, |i| i as u64));
    let in_memory = b.make(Op::Compare(IntCond::Gt(Sign::Signed)), words, &[counts, numbers]);

    let bits = b.convert(Sign::Unsigned, bits, Type::I64);
    let [each_byte, identity] =
        [0x0101_0101_0101_0101, 0x0706_0504_0302_0100].map(|n| b.constant(Type::I64, n));
    let flags = b.machine(isa::PDEP, Type::I64, &[bits, each_byte]);
    let chosen = b.binary_with(Op::Mul, flags, 0xff);
    let order =
        b.machine(if is_load { isa::PDEP } else { isa::PEXT }, Type::I64, &[identity, chosen]);
    let order = b.bitcast(order, Type::I8.by(8));
    let order = b.subvector(order, 0, words.lanes());
    let order = b.convert(Sign::Unsigned, order, words);
    let permute = |b: &mut Builder, x| match words.lanes() {
        4 => b.machine(isa::VPERMILPS, words, &[x, order]),
        _ => b.machine(isa::VPERMD, words, &[order, x]),
    };

    if !is_load {
        let data = padded(b, data);
        let data = b.bitcast(data, words);
        let together = permute(b, data);
        return store(b, address, in_memory, together);
    }
    let together = load(b, address, in_memory, words);
    let spread = permute(b, together);
    let spread = b.bitcast(spread, register_for(ty));
    let spread = b.subvector(spread, 0, ty.lanes());
    b.select(mask, spread, data)
}

/// A gather or a scatter takes a base, a scale and 32-bit indices, which the legaliser could no longer see.
pub fn indexed(
    b: &mut Builder,
    op: Op,
    addresses: Value,
    mask: Value,
    others: Value,
) -> Option<Value> {
    let Addresses { base, indices, sign, scale } = Addresses::of(b, addresses)?;
    let ty = b.ty(indices);
    let is_avx512 = avx512::is_enabled(b);
    let is_quicker_by_lanes = b.lane_of(mask, 0).is_some() && !(is_avx512 && ty.lanes() > 4);
    if b.ty(others).bits() < 32 || is_quicker_by_lanes {
        return None;
    }
    let fits =
        ty.bits() < 32 || (ty.bits() == 32 && (sign == Sign::Signed || b.is_nonnegative(indices)));
    let is_scalable = matches!(scale, 1 | 2 | 4 | 8);
    let indices =
        b.convert(sign, indices, ty.of(if fits && is_scalable { Type::I32 } else { Type::I64 }));
    let indices = b.binary_with(Op::Mul, indices, if is_scalable { 1 } else { scale });
    let scale = if is_scalable { scale as u8 } else { 1 };
    Some(if is_avx512 {
        Indexed { base, indices, scale }.access(b, op, mask, others)
    } else {
        gather(b, base, indices, scale, mask, others)
    })
}

/// Loads from `base + scale * index` for the lanes that are on. Indices are signed, of 32 or 64 bits.
fn gather(
    b: &mut Builder,
    base: Value,
    indices: Value,
    scale: u8,
    mask: Value,
    others: Value,
) -> Value {
    let (ty, index_bits) = (b.ty(others), b.ty(indices).bits());
    let op = match (index_bits, ty.element()) {
        (32, Type::I32) => isa::VPGATHERDD,
        (32, Type::I64) => isa::VPGATHERDQ,
        (32, Type::F32) => isa::VGATHERDPS,
        (32, _) => isa::VGATHERDPD,
        (_, Type::I32) => isa::VPGATHERQD,
        (_, Type::I64) => isa::VPGATHERQQ,
        (_, Type::F32) => isa::VGATHERQPS,
        _ => isa::VGATHERQPD,
    };
    // The result is merged into its register, so leaving that undefined would chain gathers together.
    let others = if b.is_unspecified(others) { b.constant(ty, 0) } else { others };
    let step = (256 / index_bits.max(ty.bits())) as usize;
    let piece = |start: usize| {
        let count = step.min(ty.lanes() - start);
        let [indices, mask, others] = [indices, mask, others].map(|x| b.subvector(x, start, count));
        let sources =
            [base, padded(b, indices), lanes_on(b, mask, ty.by(count)), padded(b, others)];
        let gathered =
            b.make(Op::MachineEffect(instruction(op, Some(scale))), b.ty(sources[3]), &sources);
        b.subvector(gathered, 0, count)
    };
    let pieces: Values = (0..ty.lanes()).step_by(step).map(piece).collect();
    b.concatenate(&pieces)
}
