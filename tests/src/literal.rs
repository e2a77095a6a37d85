//! The values of `RUN` lines, as the bits that they are in memory. None of this goes through faro.

use faro_ir::{FloatKind, Scope, Type, TypeKind};
use num_bigint::BigInt;
use rustc_apfloat::{Float, ieee};

/// An integer, pointer or float in memory.
#[derive(Clone, Copy)]
pub struct Scalar {
    /// In bits, from the start of the run's memory.
    pub position: usize,
    pub bits: usize,
    pub float: Option<FloatKind>,
}

/// Lists the scalars of a value of `ty` at bit `position`, in order.
pub fn scalars(scope: Scope, ty: Type, position: usize) -> Vec<Scalar> {
    let members: Vec<(Type, usize)> = match scope.kind(ty) {
        TypeKind::Void => Vec::new(),
        TypeKind::Vector { element, lanes } => {
            (0..lanes).map(|lane| (element, (lane * scope.bits(element)) as usize)).collect()
        }
        TypeKind::Array { .. } | TypeKind::Struct { .. } => (0..)
            .map_while(|index| scope.member(ty, index))
            .map(|(ty, offset)| (ty, 8 * offset as usize))
            .collect(),
        kind => {
            let float = if let TypeKind::Float(float) = kind { Some(float) } else { None };
            return vec![Scalar { position, bits: scope.bits(ty) as usize, float }];
        }
    };
    members.into_iter().flat_map(|(ty, offset)| scalars(scope, ty, position + offset)).collect()
}

/// Pairs each scalar with its number in `text`, where brackets only group. One number fills all.
pub fn pair<'a>(scalars: &[Scalar], text: &'a str) -> Result<Vec<(Scalar, &'a str)>, String> {
    let words = numbers(text);
    if words.len() != scalars.len() && (words.len() != 1 || scalars.is_empty()) {
        return Err(format!("`{}` must have {} numbers", text.trim(), scalars.len()));
    }
    Ok(scalars.iter().copied().zip(words.into_iter().cycle()).collect())
}

pub fn numbers(text: &str) -> Vec<&str> {
    text.split(|c: char| c.is_whitespace() || ",<>[]{}".contains(c))
        .filter(|word| !word.is_empty())
        .collect()
}

macro_rules! in_format {
    ($kind:expr, $format:ident => $body:expr) => {
        match $kind {
            FloatKind::Half => {
                type $format = ieee::Half;
                $body
            }
            FloatKind::BFloat => {
                type $format = ieee::BFloat;
                $body
            }
            FloatKind::Float => {
                type $format = ieee::Single;
                $body
            }
            FloatKind::Double => {
                type $format = ieee::Double;
                $body
            }
            FloatKind::X87 => {
                type $format = ieee::X87DoubleExtended;
                $body
            }
            FloatKind::Quad => {
                type $format = ieee::Quad;
                $body
            }
        }
    };
}

impl Scalar {
    /// The bits of a number. A float is decimal, `inf`, `nan`, or its bits after `0x`.
    fn encode(self, word: &str) -> Result<BigInt, String> {
        let number = match (word, word.strip_prefix("0x"), self.float) {
            (_, Some(digits), _) => BigInt::parse_bytes(digits.as_bytes(), 16),
            ("nan", _, Some(kind)) => Some(in_format!(kind, F => F::NAN.to_bits()).into()),
            (_, _, Some(kind)) => {
                in_format!(kind, F => word.parse::<F>().ok().map(|x| x.to_bits().into()))
            }
            ("true", ..) => Some(1.into()),
            ("false" | "null", ..) => Some(0.into()),
            _ => word.parse().ok(),
        };
        let limit = BigInt::from(1) << self.bits;
        let number = number.filter(|number| *number < limit && -number * 2 <= limit);
        Ok(number.ok_or_else(|| format!("`{word}` is no number of {} bits", self.bits))?
            & (limit - 1))
    }

    pub fn write(self, memory: &mut [u8], word: &str) -> Result<(), String> {
        let number = self.encode(if word == "_" { "0x1" } else { word })?;
        for (bit, position) in (self.position..self.position + self.bits).enumerate() {
            memory[position / 8] |= u8::from(number.bit(bit as u64)) << (position % 8);
        }
        Ok(())
    }

    fn read(self, memory: &[u8]) -> BigInt {
        let positions = (self.position..self.position + self.bits).rev();
        positions.fold(BigInt::ZERO, |number, at| number * 2 + (memory[at / 8] >> (at % 8) & 1))
    }

    /// Whether the memory holds this number. `_` stands for anything, and `nan` for any NaN.
    pub fn holds(self, memory: &[u8], word: &str) -> Result<bool, String> {
        Ok(match word {
            "_" => true,
            "nan" => self.show(memory).ends_with("NaN"),
            _ => self.encode(word)? == self.read(memory),
        })
    }

    pub fn show(self, memory: &[u8]) -> String {
        let number = self.read(memory);
        match (self.float, u128::try_from(&number)) {
            (Some(kind), Ok(bits)) => in_format!(kind, F => F::from_bits(bits).to_string()),
            _ if self.bits > 1 && number.bit(self.bits as u64 - 1) => {
                (number - (BigInt::from(1) << self.bits)).to_string()
            }
            _ => number.to_string(),
        }
    }
}
