//! Integer and floating-point literals.

use faro_ir::{Const, FloatKind, Result, Type};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

use super::Parser;
use super::cursor::{Cursor, is_word_byte};

impl Cursor<'_> {
    /// `true`, `false`, or a decimal integer of up to 19 digits, if one is next.
    #[inline(always)]
    pub(super) fn short_int(&mut self) -> Option<i128> {
        if let Some((value, len)) = self.short_number(self.at)
            && !is_word_byte(self.peek_at(len))
        {
            self.advance(len);
            return Some(value.into());
        }
        self.other_short_int()
    }

    #[inline(never)]
    fn other_short_int(&mut self) -> Option<i128> {
        let sign = usize::from(self.peek() == b'-');
        let (mut magnitude, mut len) = (0u64, sign);
        while let digit @ b'0'..=b'9' = self.peek_at(len) {
            magnitude = magnitude.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            len += 1;
        }
        if len == 0 {
            return self
                .eat_word("true")
                .then_some(1)
                .or_else(|| self.eat_word("false").then_some(0));
        }
        if !(1..=19).contains(&(len - sign)) || is_word_byte(self.peek_at(len)) {
            return None;
        }
        self.advance(len);
        Some(if sign == 1 { -i128::from(magnitude) } else { magnitude.into() })
    }

    /// The bits of a floating-point literal, if one is next.
    pub(super) fn float(&mut self, kind: FloatKind) -> Result<Option<u128>> {
        if !matches!(self.peek(), b'0'..=b'9' | b'-' | b'+') {
            return Ok(None);
        }
        let rest = &self.source[self.at..];
        let ends = |&byte: &u8| !byte.is_ascii_alphanumeric() && !b"+-.".contains(&byte);
        let text = &rest[..rest.iter().position(ends).unwrap_or(rest.len())];
        let invalid = || self.error(format!("this is not exactly a `{}` constant", kind.keyword()));
        let bits = str::from_utf8(text)
            .ok()
            .and_then(|text| float_bits(text, kind))
            .ok_or_else(invalid)?;
        self.advance(text.len());
        Ok(Some(bits))
    }
}

impl Parser<'_, '_> {
    /// An integer of any length, if one is next. As in LLVM, it is truncated to `ty`.
    pub(super) fn long_int(&mut self, ty: Type) -> Result<Option<Const>> {
        let word = self.peek_word();
        let (digits, radix) = match word {
            [b'u' | b's', b'0', b'x', digits @ ..] => (digits, 16),
            [b'-', digits @ ..] | digits @ [b'0'..=b'9', ..] => (digits, 10),
            _ => return Ok(None),
        };
        if digits.is_empty() || !digits.iter().all(|&digit| char::from(digit).is_digit(radix)) {
            return Err(self.expected("an integer"));
        }
        let room = self.pool.scope().bits(ty).div_ceil(64) as usize;
        let mut limbs = vec![0u64];
        for digit in digits.iter().filter_map(|&digit| char::from(digit).to_digit(radix)) {
            let mut carry = u64::from(digit);
            for limb in &mut limbs {
                (*limb, carry) = limb.carrying_mul(radix.into(), carry);
            }
            if carry != 0 && limbs.len() < room {
                limbs.push(carry);
            }
        }
        let is_negative =
            word[0] != b'u' && !word[0].is_ascii_digit() && limbs.iter().any(|&limb| limb != 0);
        if word[0] == b'-' {
            let mut borrow = false;
            for limb in &mut limbs {
                (*limb, borrow) = 0u64.borrowing_sub(*limb, borrow);
            }
        } else if is_negative && let Some(top) = limbs.last_mut() {
            // LLVM takes the highest set bit of `s0x...` as the sign.
            *top |= u64::MAX << top.checked_ilog2().unwrap_or(63);
        }
        self.advance(word.len());
        Ok(Some(self.pool.wide_int(ty, &limbs, is_negative)))
    }
}

fn float_bits(text: &str, kind: FloatKind) -> Option<u128> {
    let Some(digits) = text.strip_prefix("0x") else {
        // Rust would also take `inf`, `nan` and integers.
        if !text.contains('.') {
            return None;
        }
        return from_double(text.parse::<f64>().ok()?.to_bits(), kind);
    };
    let own_format = |letter, len| {
        let digits = digits.strip_prefix(letter).filter(|digits| digits.len() <= len)?;
        u128::from_str_radix(digits, 16).ok()
    };
    // Two numbers side by side, of which the second may be short.
    let pair = |letter, len| {
        let digits: &str = digits.strip_prefix(letter).filter(|digits| digits.len() <= len + 16)?;
        let (first, second) = digits.split_at_checked(len)?;
        let parse = |part| u128::from_str_radix(part, 16).ok();
        Some((parse(first)?, if second.is_empty() { 0 } else { parse(second)? }))
    };
    let bits = match kind {
        FloatKind::Half => own_format('H', 4),
        FloatKind::BFloat => own_format('R', 4),
        FloatKind::X87 => pair('K', 4)
            .map(|(high, low)| high << 64 | low)
            .or(own_format('K', 3).map(|high| high << 64)),
        // The low half is written first.
        FloatKind::Quad => pair('L', 16)
            .map(|(low, high)| high << 64 | low)
            .or(own_format('L', 15).map(|high| high << 64)),
        FloatKind::Float | FloatKind::Double => None,
    };
    bits.or_else(|| from_double(u64::from_str_radix(digits, 16).ok()?, kind))
}

/// Text writes most floats as the double of the same value.
fn from_double(bits: u64, kind: FloatKind) -> Option<u128> {
    match kind {
        FloatKind::Double => Some(bits.into()),
        FloatKind::Half => convert_exactly::<Half>(bits),
        FloatKind::BFloat => convert_exactly::<BFloat>(bits),
        FloatKind::Float => convert_exactly::<Single>(bits),
        FloatKind::X87 => convert_exactly::<X87DoubleExtended>(bits),
        FloatKind::Quad => convert_exactly::<Quad>(bits),
    }
}

fn convert_exactly<T: Float>(bits: u64) -> Option<u128>
where
    Double: FloatConvert<T>,
{
    let (double, mut loses_info) = (Double::from_bits(bits.into()), false);
    let converted = double.convert(&mut loses_info).value.to_bits();
    // Converting quiets a NaN, but a constant keeps its bits.
    let quiet_bit = if double.is_signaling() { 1 << (T::PRECISION - 2) } else { 0 };
    (!loses_info).then_some(converted & !quiet_bit)
}
