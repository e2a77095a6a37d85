//! Random numbers that favour edge cases.

use faro_dag::{Type, legalize};
use fastrand::Rng;
use num_bigint::BigUint;

/// Bits that are likely to be an edge case of a type.
pub fn interesting(rng: &mut Rng, ty: Type) -> BigUint {
    let (bits, one) = (ty.bits(), BigUint::from(1u8));
    let all = (&one << bits) - 1u8;
    let random = BigUint::new((0..bits.div_ceil(32)).map(|_| rng.u32(..)).collect()) & &all;
    if ty.is_float() {
        let format = legalize::expand::FloatFormat::of(ty);
        let fraction = BigUint::from(1u8) << format.fraction_bits;
        let exponent = match rng.u8(..8) {
            0 => 0,
            1 => 2 * format.bias() + 1,
            2 => rng.u32(..=2 * format.bias()),
            3 => (format.bias() + [7, 8, 15, 16, 31, 32, 63, 64][rng.usize(..8)])
                .min(2 * format.bias()),
            _ => format.bias() + rng.u32(..10) - 2,
        };
        let fraction = match rng.u8(..4) {
            0 => BigUint::ZERO,
            1 => &fraction - 1u8,
            2 => (random % &fraction) >> (format.fraction_bits - 3) << (format.fraction_bits - 3),
            _ => random % &fraction,
        };
        let sign = BigUint::from(u8::from(rng.bool())) << (bits - 1);
        let leading_one =
            u128::from(format.stores_leading_one && exponent != 0) << format.fraction_bits;
        return sign
            | BigUint::from(u128::from(exponent) << format.exponent_shift() | leading_one)
            | fraction;
    }
    let power = &one << [rng.u32(..bits), bits - 1, bits / 2, 8, 32][rng.usize(..5)];
    let number = match rng.u8(..10) {
        0 => BigUint::from(rng.u8(..3)),
        1 | 2 => BigUint::from(rng.u32(..=bits)),
        3 => power,
        4 => power - 1u8,
        5 => random >> rng.u32(..bits),
        6 => return &all ^ (power - 1u8) & &all,
        7 => return &all ^ BigUint::from(rng.u8(..9)) & &all,
        _ => random,
    };
    number & all
}
