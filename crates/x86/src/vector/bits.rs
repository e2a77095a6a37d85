//! Counting and reversing bits, mostly by looking each nibble up with `vpshufb`.

use super::registers::{LSHR, look_up, on_lanes_of};
use crate::nodes::MachineNodes;
use faro_dag::{Builder, IntCond, Lane, Op, Sign, Type, Value};
use faro_isa as isa;

const MIN: Op = Op::Min(Sign::Unsigned);

/// The low and the high nibble of each byte.
fn nibbles(b: &mut Builder, x: Value) -> [Value; 2] {
    let bytes = b.reinterpret(x, Type::I8);
    [b.binary_with(Op::And, bytes, 15), b.binary_with(LSHR, bytes, 4)]
}

pub fn count_ones(b: &mut Builder, x: Value) -> Value {
    let ty = b.ty(x);
    let [low, high] = nibbles(b, x).map(|nibble| look_up(b, nibble, |n| n.count_ones().into()));
    let mut counts = b.binary(Op::Add, low, high);
    if ty.bits() == 64 {
        let zero = b.constant(b.ty(counts), 0);
        return b.machine(isa::VPSADBW, ty, &[counts, zero]);
    }
    for op in [isa::VPMADDUBSW, isa::VPMADDWD] {
        let narrow = b.ty(counts);
        if narrow != ty {
            let ones = b.constant(narrow, 1);
            counts =
                b.machine(op, Type::int(2 * narrow.bits()).by(narrow.lanes() / 2), &[counts, ones]);
        }
    }
    counts
}

pub fn leading_zeros(b: &mut Builder, x: Value) -> Value {
    let ty = b.ty(x);
    match ty.bits() {
        8 | 16 => {
            // The count is the least of the nibbles', if one that is 0 counts as the whole lane.
            let count = |n: u64, skipped| {
                if n == 0 { ty.bits().into() } else { skipped - u64::from(n.ilog2()) }
            };
            let (bytes, [_, high]) = (b.reinterpret(x, Type::I8), nibbles(b, x));
            // A byte with its top bit set looks up 0, which is its count.
            let (low, high) =
                (look_up(b, bytes, |n| count(n, 7)), look_up(b, high, |n| count(n, 3)));
            let counts = b.binary(MIN, low, high);
            if ty.bits() == 8 { counts } else { least_of_bytes(b, counts, 0x0008) }
        }
        // The conversion may be inexact, which a strict function could see.
        32 if !b.function.is_strict => {
            // The exponent of the nearest float. Clearing the bit 8 below the highest stops
            // rounding from raising it, and a sign bit saturates the subtraction.
            let lower = b.binary_with(LSHR, x, 8);
            let others = b.not(lower);
            let sparse = b.binary(Op::And, x, others);
            let exponent = sign_and_exponent(b, sparse);
            let bias = b.constant(ty, 127 + 31);
            let [bias, exponent] = [bias, exponent].map(|side| b.reinterpret(side, Type::I16));
            let count = b.binary(Op::SubSat(Sign::Unsigned), bias, exponent);
            let count = b.bitcast(count, ty);
            b.binary_with(MIN, count, 32)
        }
        _ => {
            let half = ty.bits() / 2;
            let halves = b.reinterpret(x, Type::int(half));
            let counts = leading_zeros(b, halves);
            let high = on_lanes_of(b, ty.element(), LSHR, counts, half.into());
            let whole = b.constant(b.ty(high), half.into());
            let is_empty = b.make(Op::Compare(IntCond::Eq), b.ty(high), &[high, whole]);
            let low = b.binary(Op::And, counts, is_empty);
            let sum = b.binary(Op::Add, high, low);
            b.bitcast(sum, ty)
        }
    }
}

pub fn trailing_zeros(b: &mut Builder, x: Value) -> Value {
    let ty = b.ty(x);
    match ty.bits() {
        8 | 16 => {
            let count = |n: u64, skipped| {
                if n == 0 { ty.bits() } else { skipped + n.trailing_zeros() }.into()
            };
            let [low, high] = nibbles(b, x);
            let (low, high) = (look_up(b, low, |n| count(n, 0)), look_up(b, high, |n| count(n, 4)));
            let counts = b.binary(MIN, low, high);
            if ty.bits() == 8 { counts } else { least_of_bytes(b, counts, 0x0800) }
        }
        // A power of two converts exactly, so this raises nothing.
        32 => {
            let negated = b.negate(x);
            let lowest = b.binary(Op::And, x, negated);
            let exponent = sign_and_exponent(b, lowest);
            // Subtracting bytes drops the sign, and takes the exponent of 0 above 32.
            let bias = b.constant(ty, 127);
            let [exponent, bias] = [exponent, bias].map(|side| b.reinterpret(side, Type::I8));
            let count = b.binary(Op::Sub, exponent, bias);
            let whole = b.constant(ty, 32);
            let whole = b.reinterpret(whole, Type::I8);
            let count = b.binary(MIN, count, whole);
            b.bitcast(count, ty)
        }
        _ => {
            let (below, others) = (b.binary_with(Op::Add, x, u64::MAX), b.not(x));
            let trailing = b.binary(Op::And, below, others);
            count_ones(b, trailing)
        }
    }
}

/// In each word, the lesser of its bytes once `offsets` is added.
fn least_of_bytes(b: &mut Builder, bytes: Value, offsets: u64) -> Value {
    let counts = on_lanes_of(b, Type::I16, Op::Add, bytes, offsets);
    let high = on_lanes_of(b, Type::I16, LSHR, counts, 8);
    let least = b.binary(MIN, counts, high);
    b.reinterpret(least, Type::I16)
}

fn sign_and_exponent(b: &mut Builder, x: Value) -> Value {
    let ty = b.ty(x);
    let float = b.make(Op::IntToFloat(Sign::Signed), ty.of(Type::F32), &[x]);
    let bits = b.bitcast(float, ty);
    b.binary_with(LSHR, bits, 23)
}

pub fn swap_bytes(b: &mut Builder, x: Value) -> Value {
    let (ty, bytes) = (b.ty(x), b.reinterpret(x, Type::I8));
    let last = ty.bits() as usize / 8 - 1;
    if last == 0 {
        return x;
    }
    let swapped = b.shuffle_by(&[bytes], ty.bytes() as usize, |i| Lane::of(0, i ^ last));
    b.bitcast(swapped, ty)
}

pub fn reverse_bits(b: &mut Builder, x: Value) -> Value {
    let swapped = swap_bytes(b, x);
    let [low, high] = nibbles(b, swapped);
    let (low, high) =
        (look_up(b, low, |n| n.reverse_bits() >> 56), look_up(b, high, |n| n.reverse_bits() >> 60));
    let both = b.binary(Op::Or, low, high);
    b.bitcast(both, b.ty(x))
}
