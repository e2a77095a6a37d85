//! The types of DAG values.

use std::fmt;

/// A scalar, or a vector of scalars.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type {
    /// An integer's width, or `FLOAT` plus a float's. 0 for `VOID`.
    element: u16,
    /// 0 for a scalar.
    lanes: u16,
}

const FLOAT: u16 = 1 << 15;
/// Tells `bfloat` from `half`.
const BRAIN: u16 = 1 << 14;

impl Type {
    pub const VOID: Type = Type::int(0);
    pub const I1: Type = Type::int(1);
    pub const I8: Type = Type::int(8);
    pub const I16: Type = Type::int(16);
    pub const I32: Type = Type::int(32);
    pub const I64: Type = Type::int(64);
    pub const I128: Type = Type::int(128);
    pub const F16: Type = Type::float(16);
    pub const BF16: Type = Type { element: FLOAT | BRAIN | 16, lanes: 0 };
    pub const F32: Type = Type::float(32);
    pub const F64: Type = Type::float(64);
    pub const F80: Type = Type::float(80);
    pub const F128: Type = Type::float(128);

    /// One of the target's mask registers. Only its own instructions make or read one.
    pub const PREDICATE: Type = Type { element: FLOAT | BRAIN | 64, lanes: 0 };

    pub const MAX_INT_BITS: u32 = FLOAT as u32 - 1;
    pub const MAX_LANES: usize = u16::MAX as usize;

    pub const fn int(bits: u32) -> Type {
        assert!(bits <= Type::MAX_INT_BITS);
        Type { element: bits as u16, lanes: 0 }
    }

    pub const fn float(bits: u32) -> Type {
        Type { element: FLOAT | bits as u16, lanes: 0 }
    }

    /// A vector of this type's element.
    pub const fn by(self, lanes: usize) -> Type {
        assert!(lanes != 0 && lanes <= Type::MAX_LANES);
        Type { element: self.element, lanes: lanes as u16 }
    }

    pub const fn element(self) -> Type {
        Type { element: self.element, lanes: 0 }
    }

    /// The same shape, scalar or vector, with another element.
    pub const fn of(self, element: Type) -> Type {
        Type { element: element.element, lanes: self.lanes }
    }

    /// The same shape, with integers as wide as the element.
    pub const fn as_int(self) -> Type {
        self.of(Type::int(self.bits()))
    }

    /// 1 for a scalar.
    pub const fn lanes(self) -> usize {
        if self.lanes == 0 { 1 } else { self.lanes as usize }
    }

    pub const fn is_vector(self) -> bool {
        self.lanes != 0
    }

    /// Whether the element is a float.
    pub const fn is_float(self) -> bool {
        self.element & FLOAT != 0
    }

    /// Whether the element is an integer.
    pub const fn is_int(self) -> bool {
        !self.is_float() && self.element != 0
    }

    /// A scalar integer of at most 64 bits.
    pub const fn is_word(self) -> bool {
        self.lanes == 0 && self.element != 0 && self.element <= 64
    }

    /// The width of the element.
    pub const fn bits(self) -> u32 {
        (if self.is_float() { self.element & 0xff } else { self.element }) as u32
    }

    pub const fn total_bits(self) -> u32 {
        self.bits() * self.lanes() as u32
    }

    /// The bytes that a load or a store touches.
    pub const fn bytes(self) -> u32 {
        self.total_bits().div_ceil(8)
    }

    /// All the element's bits, or the low 64 of a wider one.
    pub const fn ones(self) -> u64 {
        low_bits(self.bits())
    }

    /// The top bit of an element of at most 64 bits.
    pub const fn sign_bit(self) -> u64 {
        self.ones() ^ (self.ones() >> 1)
    }
}

pub const fn low_bits(count: u32) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

/// The value of the low `bits` bits, 1 to 64 of them, as a signed number.
pub const fn sign_extend(value: u64, bits: u32) -> i64 {
    ((value << (64 - bits)) as i64) >> (64 - bits)
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.is_vector() {
            write!(f, "v{}", self.lanes)?;
        }
        match self.element() {
            Type::VOID => f.write_str("void"),
            Type::BF16 => f.write_str("bf16"),
            Type::PREDICATE => f.write_str("predicate"),
            _ => write!(f, "{}{}", if self.is_float() { 'f' } else { 'i' }, self.bits()),
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
