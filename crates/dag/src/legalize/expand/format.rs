//! The bit layouts of the float types.

use crate::{Builder, Type, Value};

/// From the top: a sign, a biased exponent, the leading one if it is stored, and a fraction.
#[derive(Clone, Copy, Debug)]
pub struct FloatFormat {
    pub exponent_bits: u32,
    pub fraction_bits: u32,
    /// Only `x86_fp80` stores the leading one.
    pub stores_leading_one: bool,
}

impl FloatFormat {
    pub fn of(ty: Type) -> FloatFormat {
        let (exponent_bits, fraction_bits) = match ty.element() {
            Type::F16 => (5, 10),
            Type::BF16 => (8, 7),
            Type::F32 => (8, 23),
            Type::F64 => (11, 52),
            Type::F80 => (15, 63),
            _ => (15, 112),
        };
        FloatFormat { exponent_bits, fraction_bits, stores_leading_one: ty.bits() == 80 }
    }

    pub fn bias(self) -> u32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    /// The number of the exponent's lowest bit.
    pub fn exponent_shift(self) -> u32 {
        self.fraction_bits + u32::from(self.stores_leading_one)
    }

    pub fn sign_bit(self) -> u128 {
        1 << (self.exponent_shift() + self.exponent_bits)
    }

    /// The bits of `2^exponent`, or of infinity if that is too great.
    pub fn power_of_two(self, exponent: u32) -> u128 {
        let biased = self.bias() + exponent.min(self.bias() + 1);
        (u128::from(biased) << self.exponent_shift())
            | (u128::from(self.stores_leading_one) << self.fraction_bits)
    }

    /// The number that the bits of a 16-bit float stand for, unless it is infinite or a NaN.
    pub(super) fn finite_value(self, bits: u64) -> Option<f64> {
        let magnitude = bits & (self.sign_bit() as u64 - 1);
        // A subnormal number has the scale of exponent 1, and no leading one.
        let exponent = (magnitude >> self.fraction_bits).max(1);
        let significand = magnitude - ((exponent - 1) << self.fraction_bits);
        let scale = exponent as i32 - (self.bias() + self.fraction_bits) as i32;
        let size = significand as f64 * f64::from_bits(((1023 + scale) as u64) << 52);
        let number = if magnitude == bits { size } else { -size };
        (u128::from(magnitude) < self.infinity()).then_some(number)
    }

    pub fn infinity(self) -> u128 {
        self.power_of_two(u32::MAX)
    }
}

/// `bits` in every lane.
pub(super) fn constant(b: &mut Builder, ty: Type, bits: u128) -> Value {
    b.wide_constant(ty, &[bits as u64, (bits >> 64) as u64])
}

/// The float `2^exponent`, or infinity if that is too great.
pub fn power_of_two(b: &mut Builder, ty: Type, exponent: u32) -> Value {
    constant(b, ty, FloatFormat::of(ty).power_of_two(exponent))
}
