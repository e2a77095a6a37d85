//! What the target's registers can hold.

use crate::Type;

/// The target's vector registers, for one function.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct VectorRegisters {
    /// In bits. Each power of two from this up to `widest` is a register. Scalar floats lie in the
    /// low lane of the narrowest, and only its lanes can be extracted directly.
    pub narrowest: u32,
    pub widest: u32,
    /// The widest to use where the program names no vector, as for a block copy.
    pub preferred: u32,
    pub masks: MaskForm,
}

/// How the target likes to keep a vector of `i1` from one block to the next.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum MaskForm {
    /// In vector registers, as lanes of all ones or all zeros.
    #[default]
    Lanes,
    /// As an integer with a bit for each lane, if there are at most 64.
    Bits,
}

impl VectorRegisters {
    /// Whether a value of the type fits one register: a vector register exactly, if it is a vector.
    #[inline]
    pub fn is_legal_type(self, ty: Type) -> bool {
        if !ty.is_vector() {
            return is_legal_scalar(ty);
        }
        ty.total_bits().is_power_of_two()
            && (self.narrowest..=self.widest).contains(&ty.total_bits())
            && matches!(ty.bits(), 8 | 16 | 32 | 64)
            && !(ty.is_float() && ty.bits() == 16)
    }

    /// How many of the type's elements the widest register holds.
    pub fn most_lanes(self, ty: Type) -> usize {
        (self.widest / ty.bits()) as usize
    }

    /// The narrowest register, with the type's element.
    pub fn narrowest_of(self, ty: Type) -> Type {
        ty.by((self.narrowest / ty.bits()) as usize)
    }

    /// The narrowest register that has room for a vector, which must fit the widest.
    pub fn holding(self, ty: Type) -> Type {
        ty.by(ty.lanes().next_power_of_two().max(self.narrowest_of(ty).lanes()))
    }
}

/// `VOID`, `i1`, the words of 8 to 64 bits, and every float but `x86_fp80`.
#[inline]
pub(crate) fn is_legal_scalar(ty: Type) -> bool {
    // Without branches, as every new node asks.
    let bits = ty.bits();
    let is_word = (bits <= 64) & (bits & bits.wrapping_sub(1) == 0) & (bits & 6 == 0);
    is_word | (ty == Type::F128)
}
