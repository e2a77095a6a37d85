//! Narrowing lanes with the saturating packs.

use super::registers::{padded, split};
use crate::nodes::MachineNodes;
use faro_dag::{Builder, Flags, Lane, Op, Sign, Type, Value, Values};
use faro_isa as isa;

/// A truncation, where packs beat a shuffle: nothing is lost, or several registers go into one.
pub fn truncate(b: &mut Builder, x: Value, ty: Type, flags: Flags) -> Option<Value> {
    let from = b.ty(x);
    let is_one_shuffle = from.total_bits() <= 128 && from.bits() > 2 * ty.bits();
    if ty.bits() > 16 || is_one_shuffle || (from.bits() == 64 && from.total_bits() <= 256) {
        return None;
    }
    let registers = split(b, x, 256);
    let registers: Values = registers.iter().map(|&register| padded(b, register)).collect();
    let lost = from.bits() - ty.bits();
    if flags.contains(Flags::NSW) || registers.iter().all(|&x| b.sign_bits(x) > lost) {
        return Some(saturate(b, x, ty, Sign::Signed));
    }
    if flags.contains(Flags::NUW) || registers.iter().all(|&x| b.max_value(x) <= ty.ones()) {
        return Some(saturate(b, x, ty, Sign::Unsigned));
    }
    (registers.len() > 2).then(|| {
        let x = if from.bits() == 64 { b.convert(Sign::Unsigned, x, ty.of(Type::I32)) } else { x };
        let low = b.binary_with(Op::And, x, ty.ones());
        saturate(b, low, ty, Sign::Unsigned)
    })
}

/// Signed lanes, clamped to the `range` of a type of bytes or words. Quadwords must fit 32 bits.
///
/// A pack works within each half of a register, so the lanes come out of order. They are tracked
/// through all the rounds, and one shuffle at the end mends them.
pub fn saturate(b: &mut Builder, x: Value, ty: Type, range: Sign) -> Value {
    let register_bits = if b.ty(x).total_bits() > 256 { 256 } else { 128 };
    let full = (register_bits / b.ty(x).bits()) as usize;
    let starts = (0..ty.lanes()).step_by(full);
    let mut registers: Values = starts.map(|start| b.subvector(x, start, full)).collect();
    // For each lane of each register, the lane of `x` that it holds.
    let mut order: Vec<usize> = (0..registers.len() * full).collect();
    while b.ty(registers[0]).bits() > ty.bits() {
        if let [only] = *registers {
            registers = split(b, only, 128);
        }
        let wide = b.ty(registers[0]);
        if registers.len() % 2 == 1 {
            registers.push(registers[registers.len() - 1]);
            order.resize(registers.len() * wide.lanes(), usize::MAX);
        }
        let sign = if wide.bits() == 2 * ty.bits() { range } else { Sign::Signed };
        registers = registers.chunks(2).map(|pair| pack(b, pair[0], pair[1], sign)).collect();
        let place = |i: usize| i - i % (2 * wide.lanes()) + origin(wide, i % (2 * wide.lanes()));
        order = (0..order.len()).map(|i| order[place(i)]).collect();
    }
    let full = b.ty(registers[0]).lanes();
    let mut mask = vec![Lane::Undef; ty.lanes()];
    for (position, &lane) in order.iter().enumerate().filter(|&(_, &lane)| lane < ty.lanes()) {
        mask[lane] = Lane::of(position / full, position % full);
    }
    b.shuffle(&registers, &mask)
}

/// Which lane of two registers of type `wide`, laid end to end, a pack puts in lane `i`.
fn origin(wide: Type, i: usize) -> usize {
    let per_half = (128 / wide.bits()) as usize;
    let group = i / per_half;
    group % 2 * wide.lanes() + group / 2 * per_half + i % per_half
}

fn pack(b: &mut Builder, x: Value, y: Value, range: Sign) -> Value {
    let wide = b.ty(x);
    let narrow = Type::int(wide.bits() / 2).by(2 * wide.lanes());
    let op = match (wide.bits(), range) {
        (16, Sign::Signed) => isa::VPACKSSWB,
        (16, Sign::Unsigned) => isa::VPACKUSWB,
        (32, Sign::Signed) => isa::VPACKSSDW,
        (32, Sign::Unsigned) => isa::VPACKUSDW,
        _ => {
            let sources = [b.bitcast(x, narrow), b.bitcast(y, narrow)];
            let low_half = |lane: usize| Lane::of(lane / wide.lanes(), lane % wide.lanes() * 2);
            return b.shuffle_by(&sources, narrow.lanes(), |i| low_half(origin(wide, i)));
        }
    };
    b.machine(op, narrow, &[x, y])
}
