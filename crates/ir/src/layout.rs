//! The data layout of x86-64 Linux: sizes, alignments and field offsets.

use crate::{Error, FloatKind, Result, Scope, Type, TypeKind, limits};

/// A power of two, from 1 to 2^32 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(u8);

impl Align {
    /// No alignment.
    pub const ONE: Align = Align(0);

    /// The alignment of `bytes`, if that is one.
    pub fn new(bytes: u64) -> Option<Align> {
        if bytes.is_power_of_two() { Align::from_log2(bytes.ilog2().into()) } else { None }
    }

    /// The alignment of `1 << log2` bytes, if that is one.
    pub fn from_log2(log2: u64) -> Option<Align> {
        (log2 <= 32).then_some(Align(log2 as u8))
    }

    /// The alignment in bytes.
    pub fn bytes(self) -> u64 {
        1 << self.0
    }

    /// The base-2 logarithm of the alignment in bytes.
    pub fn log2(self) -> u8 {
        self.0
    }
}

/// What is worked out once for each type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub size: u64,
    pub align: Align,
    pub is_sized: bool,
    pub depth: u16,
    /// Scalars, lanes and limbs in a value of the type; `u32::MAX` if no value may have it.
    pub parts: u32,
    /// What a scalar is, or each lane of a vector.
    pub class: Class,
    /// The width of a scalar or a whole vector; 0 for any other type.
    pub bits: u32,
    /// Those of a vector; 0 and `void` for any other type.
    pub lanes: u32,
    pub element: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Int,
    Float,
    Pointer,
    Other,
}

impl Layout {
    const UNSIZED: Layout = Layout {
        size: 0,
        align: Align::ONE,
        is_sized: false,
        depth: 0,
        parts: 0,
        class: Class::Other,
        bits: 0,
        lanes: 0,
        element: Type::VOID,
    };

    /// A scalar or vector, aligned to its size but to no more than `max_align`.
    fn natural(class: Class, bits: u32, max_align: u64, parts: u32) -> Layout {
        let bytes = u64::from(bits.div_ceil(8));
        let align = Align(bytes.next_power_of_two().min(max_align).trailing_zeros() as u8);
        let size = bytes.next_multiple_of(align.bytes());
        Layout { size, align, is_sized: true, parts, class, bits, ..Layout::UNSIZED }
    }

    /// Lays out a new type. `offsets` receives one entry for each field of a struct.
    pub fn of(scope: Scope, kind: TypeKind, offsets: &mut Vec<u64>) -> Result<Layout> {
        let too_large = || Error::unplaced("the size of this type does not fit the address space");
        let mut layout = Layout::UNSIZED;
        match kind {
            TypeKind::Int(bits) => {
                let parts = if bits > limits::INTEGER_BITS { u32::MAX } else { bits.div_ceil(64) };
                layout = Layout::natural(Class::Int, bits, scope.max_integer_align(), parts);
            }
            TypeKind::Float(float) => layout = Layout::natural(Class::Float, float.bits(), 16, 1),
            TypeKind::Pointer { .. } => layout = Layout::natural(Class::Pointer, 64, 8, 1),
            TypeKind::Vector { element, lanes } => {
                let Layout { class, bits, parts, .. } = *scope.layout(element);
                layout =
                    Layout::natural(class, bits * lanes, u64::MAX, parts.saturating_mul(lanes));
                (layout.lanes, layout.element) = (lanes, element);
            }
            TypeKind::Array { element, len } => {
                let Layout { size, align, is_sized, depth, parts, .. } = *scope.layout(element);
                let size = size.checked_mul(len).ok_or_else(too_large)?;
                // An empty element counts too, or a walk over the value could be endless.
                let parts = parts.max(1).saturating_mul(u32::try_from(len).unwrap_or(u32::MAX));
                layout = Layout { size, align, is_sized, depth, parts, ..layout };
            }
            TypeKind::Struct { fields, packed } => {
                layout.is_sized = true;
                for &field in fields {
                    let field = scope.layout(field);
                    let align = if packed { Align::ONE } else { field.align };
                    let offset = layout.size.next_multiple_of(align.bytes());
                    offsets.push(offset);
                    layout.size = offset + field.size;
                    if layout.size > limits::TYPE_BYTES {
                        return Err(too_large());
                    }
                    layout.align = layout.align.max(align);
                    layout.is_sized &= field.is_sized;
                    layout.depth = layout.depth.max(field.depth);
                    layout.parts = layout.parts.saturating_add(field.parts.max(1));
                }
                layout.size = layout.size.next_multiple_of(layout.align.bytes());
            }
            TypeKind::Void
            | TypeKind::Label
            | TypeKind::Token
            | TypeKind::Metadata
            | TypeKind::Opaque
            | TypeKind::Function { .. } => {}
        }
        layout.depth += 1;
        if u32::from(layout.depth) > limits::NESTING {
            return Err(Error::unsupported(format!("types nest deeper than {}", limits::NESTING)));
        }
        if layout.size > limits::TYPE_BYTES { Err(too_large()) } else { Ok(layout) }
    }
}

impl<'a> Scope<'a> {
    /// The distance between two elements of an array of `ty`: 16 for `x86_fp80`, 4 for `i24`.
    #[inline]
    pub fn size(self, ty: Type) -> u64 {
        self.layout(ty).size
    }

    /// The bytes that a store of `ty` may write: 10 for `x86_fp80`, 3 for `i24`, 1 for `<4 x i1>`.
    pub fn store_size(self, ty: Type) -> u64 {
        match self.bits(ty) {
            0 => self.size(ty),
            bits => bits.div_ceil(8).into(),
        }
    }

    /// The ABI alignment of `ty`.
    #[inline]
    pub fn align(self, ty: Type) -> Align {
        self.layout(ty).align
    }

    /// Whether `ty` can be in memory.
    #[inline]
    pub fn is_sized(self, ty: Type) -> bool {
        self.layout(ty).is_sized
    }

    /// The width of a scalar or a whole vector; 0 for any other type.
    #[inline]
    pub fn bits(self, ty: Type) -> u32 {
        self.layout(ty).bits
    }

    /// The type and byte offset of member `index` of a struct or array, if it has one.
    pub fn member(self, ty: Type, index: u64) -> Option<(Type, u64)> {
        match self.kind(ty) {
            TypeKind::Struct { fields, .. } => {
                let index = usize::try_from(index).ok()?;
                Some((*fields.get(index)?, self.field_offsets(ty)[index]))
            }
            TypeKind::Array { element, len } if index < len => {
                Some((element, index * self.size(element)))
            }
            _ => None,
        }
    }
}

impl FloatKind {
    /// The width of the format.
    pub fn bits(self) -> u32 {
        match self {
            FloatKind::Half | FloatKind::BFloat => 16,
            FloatKind::Float => 32,
            FloatKind::Double => 64,
            FloatKind::X87 => 80,
            FloatKind::Quad => 128,
        }
    }
}

/// The first part of a `target datalayout` string that contradicts x86-64 Linux.
///
/// Parts that are left out agree, as they do for llc: older compilers did not mention `i128`.
pub(crate) fn incompatible_part(data_layout: &str) -> Option<&str> {
    const ABI: &[&str] = &[
        "p:64:64", "p0:64:64", "i1:8", "i8:8", "i16:16", "i32:32", "i64:64", "i128:128", "f16:16",
        "f32:32", "f64:64", "f80:128", "f128:128", "v64:64", "v128:128", "v256:256", "m:e",
    ];
    data_layout.split('-').find(|&part| {
        let key = part.split(':').next();
        let expected = ABI.iter().find(|abi| abi.split(':').next() == key);
        part == "E"
            || expected.is_some_and(|abi| abi.split(':').zip(part.split(':')).any(|(a, b)| a != b))
    })
}
