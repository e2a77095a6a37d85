//! The reductions of bytes and words that one instruction does most of.

use super::registers::{LSHR, on_lanes_of, register_for};
use crate::nodes::MachineNodes;
use faro_dag::{Builder, Lane, Op, Reduction, Sign, Type, Value};
use faro_isa as isa;

pub fn reduce(b: &mut Builder, kind: Reduction, x: Value) -> Option<Value> {
    let ty = b.ty(x);
    match (kind, ty.element()) {
        (Reduction::Add, Type::I8) if (3..=8).contains(&ty.lanes()) => {
            let pick = |i| match i {
                8.. => Lane::Undef,
                _ if i < ty.lanes() => Lane::of(0, i),
                _ => Lane::Zero,
            };
            let (bytes, zero) = (b.shuffle_by(&[x], 16, pick), b.constant(Type::I8.by(16), 0));
            let sums = b.machine(isa::VPSADBW, Type::I8.by(16), &[bytes, zero]);
            Some(b.extract(sums, 0))
        }
        (Reduction::Mul, Type::I8) if ty.lanes() > 3 => {
            let words = if ty.lanes().is_multiple_of(2) {
                let even = b.reinterpret(x, Type::I16);
                let odd = b.binary_with(LSHR, even, 8);
                b.binary(Op::Mul, even, odd)
            } else {
                b.convert(Sign::Unsigned, x, ty.of(Type::I16))
            };
            let product = b.make(Op::Reduce(kind), Type::I16, &[words]);
            Some(b.convert(Sign::Unsigned, product, Type::I8))
        }
        (Reduction::Min(sign) | Reduction::Max(sign), Type::I8 | Type::I16)
            if ty.lanes() > 4 && ty.total_bits() <= 128 =>
        {
            // Flipping these bits makes the wanted lane the least as an unsigned number.
            let flipped = if sign == Sign::Signed { ty.sign_bit() } else { 0 }
                ^ if kind == Reduction::Max(sign) { ty.ones() } else { 0 };
            let keys = b.binary_with(Op::Xor, x, flipped);
            let least = least_unsigned(b, keys);
            Some(b.binary_with(Op::Xor, least, flipped))
        }
        _ => None,
    }
}

fn least_unsigned(b: &mut Builder, x: Value) -> Value {
    let ty = b.ty(x);
    let filled = |b: &mut Builder, lanes| match ty.lanes() {
        count if count == lanes => x,
        count => b.shuffle_by(&[x], lanes, |i| Lane::of(0, i.min(count - 1))),
    };
    let words = if ty.lanes() <= 8 {
        let eight = filled(b, 8);
        b.convert(Sign::Unsigned, eight, Type::I16.by(8))
    } else {
        let bytes = filled(b, 16);
        let odd = on_lanes_of(b, Type::I16, LSHR, bytes, 8);
        b.binary(Op::Min(Sign::Unsigned), bytes, odd)
    };
    let least = b.machine(isa::VPHMINPOSUW, register_for(ty), &[words]);
    b.extract(least, 0)
}
