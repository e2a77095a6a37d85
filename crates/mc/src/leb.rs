//! DWARF's variable-length integers.

#[inline]
pub fn unsigned(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

pub fn signed(out: &mut Vec<u8>, value: i64) {
    padded(out, value, length(value, true));
}

/// The fewest bytes that hold `value`.
pub(crate) fn length(value: i64, signed: bool) -> u8 {
    let bits = if signed {
        65 - (value ^ value >> 63).leading_zeros()
    } else {
        64 - value.leading_zeros()
    };
    bits.div_ceil(7).max(1) as u8
}

/// Writes `value` in exactly `length` bytes, which must be enough.
pub(crate) fn padded(out: &mut Vec<u8>, mut value: i64, length: u8) {
    for _ in 1..length {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8 & 0x7f);
}
