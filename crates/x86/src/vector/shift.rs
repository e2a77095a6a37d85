//! The shifts that AVX2 lacks: all those of bytes, words by differing amounts, and
//! quadwords arithmetically.

use super::native;
use super::registers::{ASHR, LSHR, alternate, look_up, on_lanes_of, padded, shift_count};
use crate::nodes::MachineNodes;
use faro_dag::{Builder, IntCond, Lane, Op, Sign, Type, Value, sign_extend};

pub fn shift(b: &mut Builder, op: Op, x: Value, amount: Value) -> Value {
    let ty = b.ty(x);
    if op == ASHR && b.is_nonnegative(x) {
        return b.binary(LSHR, x, amount);
    }
    if op == ASHR && b.splat_of(amount) == Some((ty.bits() - 1).into()) {
        return is_negative(b, x);
    }
    match ty.bits() {
        8 => bytes(b, op, x, amount),
        16 => words(b, op, x, amount),
        _ => quadwords_arithmetic(b, x, amount),
    }
}

fn is_negative(b: &mut Builder, x: Value) -> Value {
    let zero = b.constant(b.ty(x), 0);
    b.make(Op::Compare(IntCond::Lt(Sign::Signed)), b.ty(x), &[x, zero])
}

/// The scalar that is in every lane of `x`, if it is plain that there is one. A free lane may be
/// taken to hold it too, since that only refines.
pub fn uniform(b: &mut Builder, x: Value, depth: u32) -> Option<Value> {
    let element = b.ty(x).element();
    if let Some(bits) = b.splat_of(x) {
        return Some(b.constant(element, bits));
    }
    match b.view(x) {
        (Op::Shuffle(id), sources) => {
            let mut lanes = b.mask(id).iter().filter(|lane| !lane.is_free());
            let &first @ Lane::From { source, index } = lanes.next()? else { return None };
            let source = lanes.all(|&lane| lane == first).then(|| sources[usize::from(source)])?;
            Some(match b.view(source) {
                (Op::FromScalar, &[scalar]) => scalar,
                _ => b.extract(source, index.into()),
            })
        }
        (op @ (Op::And | Op::Xor | Op::Add | Op::Sub), &[x, y]) if depth < 3 => {
            let (x, y) = (uniform(b, x, depth + 1)?, uniform(b, y, depth + 1)?);
            Some(b.binary(op, x, y))
        }
        _ => None,
    }
}

/// Whether a short vector plainly has one scalar in every lane.
pub fn is_uniform(b: &mut Builder, x: Value) -> bool {
    let register = padded(b, x);
    uniform(b, register, 0).is_some()
}

/// Shifts every lane of 16 bits or more by one scalar.
pub fn by_scalar(b: &mut Builder, op: Op, x: Value, count: Value) -> Value {
    if let Some(count) = b.bits_of(count) {
        return b.binary_with(op, x, count);
    }
    let count = shift_count(b, count);
    let instruction = native::uniform_shift(op, b.ty(x)).expect("x86 has this shift");
    b.machine(instruction, b.ty(x), &[x, count])
}

/// A shift by a scalar needs no broadcast. In a loop that is hoisted, and the other form is quicker.
pub fn without_broadcast(b: &mut Builder, op: Op, x: Value, amount: Value) -> Option<Value> {
    let is_splat =
        matches!(b.view(amount), (Op::Shuffle(_), &[source]) if b.op(source) == Op::FromScalar);
    if !is_splat || b.node(amount).block != b.block() {
        return None;
    }
    native::uniform_shift(op, b.ty(x))?;
    let count = uniform(b, amount, 0)?;
    Some(by_scalar(b, op, x, count))
}

/// Bytes and words have no shift by lane, but one by 0 or 1 is a choice between two vectors.
pub fn by_zero_or_one(b: &mut Builder, op: Op, x: Value, amount: Value) -> Option<Value> {
    if b.is_constant(amount) || b.max_value(amount) > 1 {
        return None;
    }
    let top = u64::from(b.ty(x).bits() - 1);
    let is_shifted = match b.view(amount) {
        (Op::Shuffle(_), _) => return None,
        (Op::Extend(Sign::Unsigned), &[mask]) if b.ty(mask).bits() == 1 => mask,
        (LSHR, &[signs, count]) if b.bits_of(count) == Some(top) => {
            b.compare_with(IntCond::Lt(Sign::Signed), signs, 0)
        }
        _ => b.compare_with(IntCond::Ne, amount, 0),
    };
    let shifted = if op == Op::Shl { b.binary(Op::Add, x, x) } else { b.binary_with(op, x, 1) };
    Some(b.select(is_shifted, shifted, x))
}

/// Shifts bytes as words, if both bytes of each word have the same constant amount. The bits that
/// cross into the other byte are cleared.
fn bytes_in_pairs(b: &mut Builder, op: Op, x: Value, amount: Value) -> Option<Value> {
    let (ty, lanes) = (b.ty(x), b.lanes_of(amount)?);
    let count = |byte: usize| lanes[byte].bits().or(lanes[byte ^ 1].bits()).unwrap_or(0) % 8;
    if (0..ty.lanes()).any(|byte| count(byte) != count(byte ^ 1)) {
        return None;
    }
    let words = b.reinterpret(x, Type::I16);
    let counts = b.constant_by(b.ty(words), |i| count(2 * i));
    let shifted = b.binary(if op == Op::Shl { op } else { LSHR }, words, counts);
    let shifted = b.bitcast(shifted, ty);
    let kept =
        b.constant_by(ty, |i| if op == Op::Shl { 0xff << count(i) } else { 0xff >> count(i) });
    let clean = b.binary(Op::And, shifted, kept);
    if op != ASHR {
        return Some(clean);
    }
    let sign_bit = b.constant_by(ty, |i| 0x80 >> count(i));
    Some(extend_from(b, clean, sign_bit))
}

/// Makes a logical shift arithmetic, given where it moved the sign bit.
fn extend_from(b: &mut Builder, shifted: Value, sign_bit: Value) -> Value {
    let flipped = b.binary(Op::Xor, shifted, sign_bit);
    b.binary(Op::Sub, flipped, sign_bit)
}

fn bytes(b: &mut Builder, op: Op, x: Value, amount: Value) -> Value {
    let ty = b.ty(x);
    if let Some(count) = uniform(b, amount, 0) {
        // Shift words, and clear the bits that crossed into the other byte.
        let logical = if op == Op::Shl { op } else { LSHR };
        let shifted_byte = |b: &mut Builder, word: u64| {
            let words = b.constant(Type::I16.by(8), word);
            let shifted = by_scalar(b, logical, words, count);
            let bytes = b.reinterpret(shifted, Type::I8);
            b.shuffle_by(&[bytes], ty.lanes(), |_| Lane::of(0, usize::from(op != Op::Shl)))
        };
        let words = b.reinterpret(x, Type::I16);
        let words = by_scalar(b, logical, words, count);
        let (shifted, kept) = (b.bitcast(words, ty), shifted_byte(b, 0xffff));
        let clean = b.binary(Op::And, shifted, kept);
        if op != ASHR {
            return clean;
        }
        let sign_bit = shifted_byte(b, 0x8000);
        return extend_from(b, clean, sign_bit);
    }
    if let Some(shifted) = bytes_in_pairs(b, op, x, amount) {
        return shifted;
    }
    if let Some(bits) = b.splat_of(x) {
        return look_up(b, amount, |n| match op {
            Op::Shl => bits << n,
            LSHR => bits >> n,
            _ => (sign_extend(bits, 8) >> n) as u64,
        });
    }
    match op {
        Op::Shr(sign) if b.lane_of(amount, 0).is_some() => {
            // An amount out of range must not poison the word, and with it the other byte.
            let amount = b.binary_with(Op::And, amount, 7);
            let [x, amount] = [x, amount].map(|side| b.reinterpret(side, Type::I16));
            let raised = b.binary_with(Op::Shl, x, 8);
            let even = if op == LSHR {
                b.binary_with(Op::And, x, 0xff)
            } else {
                b.binary_with(op, raised, 8)
            };
            let (odd, even_amounts) =
                (b.binary_with(Op::Shr(sign), x, 8), b.binary_with(Op::And, amount, 0xff));
            let odd_amounts = b.binary_with(LSHR, amount, 8);
            let (even, odd) =
                (into_high_half(b, even, even_amounts), into_high_half(b, odd, odd_amounts));
            let (even, odd) = (b.binary_with(LSHR, even, 8), b.binary_with(Op::And, odd, 0xff00));
            let both = b.binary(Op::Or, even, odd);
            b.bitcast(both, ty)
        }
        Op::Shl => {
            let factors = powers_of_two(b, amount, |n| n);
            b.binary(Op::Mul, x, factors)
        }
        LSHR => {
            // x >> n is (x << (7 - n)) >> 7, in a word.
            let factors = powers_of_two(b, amount, |n| 7 - n);
            let sides = [x, factors].map(|side| b.reinterpret(side, Type::I16));
            let [x_even, even_factors] = sides.map(|side| b.binary_with(Op::And, side, 0xff));
            let [x_odd, odd_factors] = sides.map(|side| b.binary_with(LSHR, side, 8));
            let even = b.binary(Op::Mul, x_even, even_factors);
            let even = b.binary_with(LSHR, even, 7);
            let odd_factors = b.binary_with(Op::Shl, odd_factors, 1);
            let odd = b.binary(Op::Mul, x_odd, odd_factors);
            let odd = b.binary_with(Op::And, odd, 0xff00);
            let both = b.binary(Op::Or, even, odd);
            b.bitcast(both, ty)
        }
        _ => {
            let signs = is_negative(b, x);
            let positive = b.binary(Op::Xor, x, signs);
            let shifted = bytes(b, LSHR, positive, amount);
            b.binary(Op::Xor, shifted, signs)
        }
    }
}

/// Puts each lane's shift right by at most half its width in its high half, by shifting left.
pub fn into_high_half(b: &mut Builder, x: Value, amounts: Value) -> Value {
    let half = b.constant(b.ty(x), (b.ty(x).bits() / 2).into());
    let rest = b.binary(Op::Sub, half, amounts);
    b.binary(Op::Shl, x, rest)
}

pub fn high_halves(b: &mut Builder, wide: Value, ty: Type) -> Value {
    let halves = b.reinterpret(wide, ty.element());
    b.shuffle_by(&[halves], ty.lanes(), |i| Lane::of(0, 2 * i + 1))
}

/// At most 8 bytes, by constants.
pub fn short_bytes_right(b: &mut Builder, sign: Sign, x: Value, amount: Value) -> Value {
    let ty = b.ty(x);
    let [x, amount] = [x, amount].map(|side| b.convert(sign, side, ty.of(Type::I16)));
    let raised = into_high_half(b, x, amount);
    high_halves(b, raised, ty)
}

/// For each amount `n` below the lane's width, 2 to the power `exponent(n)`. Only bytes may vary.
pub fn powers_of_two(b: &mut Builder, amounts: Value, exponent: impl Fn(u64) -> u64) -> Value {
    let ty = b.ty(amounts);
    let power = |n: u64| 1 << exponent(n % u64::from(ty.bits()));
    match b.lanes_of(amounts) {
        Some(lanes) => b.constant_by(ty, |i| power(lanes[i].bits().unwrap_or(0))),
        None => look_up(b, amounts, power),
    }
}

fn words(b: &mut Builder, op: Op, x: Value, amount: Value) -> Value {
    let ty = b.ty(x);
    if let Some(count) = uniform(b, amount, 0) {
        return by_scalar(b, op, x, count);
    }
    if let Some(lanes) = b.lanes_of(amount) {
        let count = |i: usize| lanes[i].bits().unwrap_or(0);
        let Op::Shr(sign) = op else {
            let factors = powers_of_two(b, amount, |n| n);
            return b.binary(Op::Mul, x, factors);
        };
        // As a signed factor, 2 to the 15 is negative.
        if sign == Sign::Unsigned || (0..ty.lanes()).all(|i| count(i) != 1) {
            let factors = powers_of_two(b, amount, |n| 16 - n);
            let high = b.binary(Op::MulHigh(sign), x, factors);
            return b
                .shuffle_by(&[high, x], ty.lanes(), |i| Lane::of(usize::from(count(i) == 0), i));
        }
    }
    // Each word is shifted in its doubleword, where the other word cannot get into it.
    let (pairs, amounts) = (b.reinterpret(x, Type::I32), b.reinterpret(amount, Type::I32));
    let (even_amounts, odd_amounts) =
        (b.binary_with(Op::And, amounts, 0xffff), b.binary_with(LSHR, amounts, 16));
    let (even, odd) = match op {
        Op::Shl => (pairs, b.binary_with(Op::And, pairs, 0xffff_0000)),
        LSHR => (b.binary_with(Op::And, pairs, 0xffff), pairs),
        _ => (b.binary_with(Op::Shl, pairs, 16), pairs),
    };
    let (mut even, odd) = (b.binary(op, even, even_amounts), b.binary(op, odd, odd_amounts));
    if op == ASHR {
        even = b.binary_with(LSHR, even, 16);
    }
    alternate(b, ty, even, odd)
}

fn quadwords_arithmetic(b: &mut Builder, x: Value, amount: Value) -> Value {
    let (ty, halves) = (b.ty(x), Type::I32.by(2 * b.ty(x).lanes()));
    let shifted = b.binary(LSHR, x, amount);
    if let Some(count @ ..=32) = b.splat_of(amount) {
        let high = on_lanes_of(b, Type::I32, ASHR, x, count.min(31));
        let both = alternate(b, halves, shifted, high);
        return b.bitcast(both, ty);
    }
    let top = b.constant(ty, ty.sign_bit());
    let sign_bit = b.binary(LSHR, top, amount);
    extend_from(b, shifted, sign_bit)
}
