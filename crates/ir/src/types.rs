//! Types. They are interned by structure: two are the same exactly when their ids are.

use std::fmt;

use crate::layout::Class;
use crate::{Error, Result, Scope, limits};

id! {
    /// A type, resolved by [`Scope::kind`]. The common ones have fixed ids.
    Type
}

keywords! {
    /// A floating-point format.
    FloatKind {
        Half = "half",
        BFloat = "bfloat",
        Float = "float",
        Double = "double",
        X87 = "x86_fp80",
        Quad = "fp128",
    }
}

/// What a type is. Every pointer is 64 bits wide, and a struct's name is not kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind<'a> {
    Void,
    Label,
    Token,
    Metadata,
    /// A named struct without a body.
    Opaque,
    /// An integer of so many bits.
    Int(u32),
    Float(FloatKind),
    Pointer {
        address_space: u32,
    },
    /// The element is an integer, a float or a pointer.
    Vector {
        element: Type,
        lanes: u32,
    },
    Array {
        element: Type,
        len: u64,
    },
    Struct {
        fields: &'a [Type],
        packed: bool,
    },
    Function {
        result: Type,
        params: &'a [Type],
        variadic: bool,
    },
}

macro_rules! fixed_types {
    ($($index:literal $name:ident = $kind:expr,)*) => {
        impl Type {
            $(pub const $name: Type = Type($index);)*
        }
        pub(crate) const FIXED: &[TypeKind<'static>] = &[$($kind,)*];
    };
}

fixed_types! {
    0 VOID = TypeKind::Void,
    1 LABEL = TypeKind::Label,
    2 TOKEN = TypeKind::Token,
    3 METADATA = TypeKind::Metadata,
    4 OPAQUE = TypeKind::Opaque,
    5 I1 = TypeKind::Int(1),
    6 I8 = TypeKind::Int(8),
    7 I16 = TypeKind::Int(16),
    8 I32 = TypeKind::Int(32),
    9 I64 = TypeKind::Int(64),
    10 I128 = TypeKind::Int(128),
    11 PTR = TypeKind::Pointer { address_space: 0 },
    12 HALF = TypeKind::Float(FloatKind::Half),
    13 BFLOAT = TypeKind::Float(FloatKind::BFloat),
    14 FLOAT = TypeKind::Float(FloatKind::Float),
    15 DOUBLE = TypeKind::Float(FloatKind::Double),
    16 X87 = TypeKind::Float(FloatKind::X87),
    17 QUAD = TypeKind::Float(FloatKind::Quad),
}

impl TypeKind<'_> {
    /// Refuses a type that is malformed, unsupported or past a limit.
    pub(crate) fn check(self, scope: Scope) -> Result<()> {
        let misplaced = |ty, role| format!("`{}` cannot be {role}", scope.display(ty));
        let is_function = |ty| matches!(scope.kind(ty), TypeKind::Function { .. });
        let check_member = |&ty: &Type| {
            let is_barred = matches!(ty, Type::VOID | Type::LABEL | Type::METADATA | Type::TOKEN);
            (is_barred || is_function(ty)).then(|| misplaced(ty, "a member of an aggregate"))
        };
        let fault = match self {
            TypeKind::Int(0) => Some("an integer type needs at least one bit".to_owned()),
            TypeKind::Int(bits) if bits > limits::STORED_INTEGER_BITS => {
                refuse!("`i{bits}` is wider than the limit of {} bits", limits::STORED_INTEGER_BITS)
            }
            TypeKind::Pointer { address_space: space @ (270 | 271) } => {
                refuse!("32-bit pointers (address space {space}) are not supported")
            }
            TypeKind::Vector { lanes: 0, .. } => Some("a vector needs at least one lane".into()),
            TypeKind::Vector { element, lanes } => {
                let bits = u64::from(scope.bits(element)) * u64::from(lanes);
                if bits == 0 || scope.lanes(element).is_some() {
                    Some(misplaced(element, "the element of a vector"))
                } else if u64::from(lanes) > limits::VECTOR_LANES || bits > limits::VECTOR_BITS {
                    refuse!(
                        "this vector is past the limit of {} lanes or {} bits",
                        limits::VECTOR_LANES,
                        limits::VECTOR_BITS
                    )
                } else {
                    None
                }
            }
            TypeKind::Array { element, .. } => check_member(&element),
            TypeKind::Struct { fields, .. } => fields.iter().find_map(check_member),
            TypeKind::Function { result, .. }
                if is_function(result) || matches!(result, Type::LABEL | Type::METADATA) =>
            {
                Some(misplaced(result, "the result of a function"))
            }
            TypeKind::Function { params, .. } => params
                .iter()
                .find(|&&ty| is_function(ty) || matches!(ty, Type::VOID | Type::LABEL))
                .map(|&ty| misplaced(ty, "a parameter")),
            _ => None,
        };
        fault.map_or(Ok(()), |message| Err(Error::unplaced(message)))
    }
}

impl<'a> Scope<'a> {
    /// The number of lanes, if `ty` is a vector.
    #[inline]
    pub fn lanes(self, ty: Type) -> Option<u32> {
        Some(self.layout(ty).lanes).filter(|&lanes| lanes != 0)
    }

    /// The element of a vector, or else `ty` itself.
    #[inline]
    pub fn scalar(self, ty: Type) -> Type {
        if self.lanes(ty).is_some() { self.layout(ty).element } else { ty }
    }

    /// Whether `ty` is an integer or a vector of them.
    #[inline]
    pub fn is_int(self, ty: Type) -> bool {
        self.layout(ty).class == Class::Int
    }

    /// Whether `ty` is a float or a vector of them.
    #[inline]
    pub fn is_float(self, ty: Type) -> bool {
        self.layout(ty).class == Class::Float
    }

    /// Whether `ty` is a pointer or a vector of them.
    #[inline]
    pub fn is_pointer(self, ty: Type) -> bool {
        self.layout(ty).class == Class::Pointer
    }

    /// Whether `ty` is a struct or an array.
    #[inline]
    pub fn is_aggregate(self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Struct { .. } | TypeKind::Array { .. })
    }

    /// The result, the parameters and whether more may follow, if `ty` is a function type.
    #[inline]
    pub fn signature(self, ty: Type) -> Option<(Type, &'a [Type], bool)> {
        match self.kind(ty) {
            TypeKind::Function { result, params, variadic } => Some((result, params, variadic)),
            _ => None,
        }
    }

    /// `ty` as textual IR spells it, for a message: deep and long structs are cut short.
    pub fn display(self, ty: Type) -> impl fmt::Display + 'a {
        self.abridged(ty, 4)
    }

    fn abridged(self, ty: Type, depth: u32) -> impl fmt::Display + 'a {
        fmt::from_fn(move |f| match self.kind(ty) {
            TypeKind::Struct { fields, .. } if depth == 0 || fields.len() > 12 => {
                f.write_str("{ ... }")
            }
            kind => kind.write(f, &|f, ty| {
                fmt::Display::fmt(&self.abridged(ty, depth.saturating_sub(1)), f)
            }),
        })
    }
}

impl TypeKind<'_> {
    /// Writes the type as textual IR, leaving the types within it to `inner`.
    pub(crate) fn write(
        self,
        f: &mut fmt::Formatter,
        inner: &dyn Fn(&mut fmt::Formatter, Type) -> fmt::Result,
    ) -> fmt::Result {
        let one = |ty| fmt::from_fn(move |f| inner(f, ty));
        let list = |f: &mut fmt::Formatter, types: &[Type]| {
            types.iter().enumerate().try_for_each(|(index, &ty)| {
                write!(f, "{}{}", if index == 0 { "" } else { ", " }, one(ty))
            })
        };
        match self {
            TypeKind::Void => f.write_str("void"),
            TypeKind::Label => f.write_str("label"),
            TypeKind::Token => f.write_str("token"),
            TypeKind::Metadata => f.write_str("metadata"),
            TypeKind::Opaque => f.write_str("opaque"),
            TypeKind::Int(bits) => write!(f, "i{bits}"),
            TypeKind::Float(float) => f.write_str(float.keyword()),
            TypeKind::Pointer { address_space: 0 } => f.write_str("ptr"),
            TypeKind::Pointer { address_space } => write!(f, "ptr addrspace({address_space})"),
            TypeKind::Vector { element, lanes } => write!(f, "<{lanes} x {}>", one(element)),
            TypeKind::Array { element, len } => write!(f, "[{len} x {}]", one(element)),
            TypeKind::Struct { fields, packed } => {
                f.write_str(if packed { "<{ " } else { "{ " })?;
                list(f, fields)?;
                f.write_str(if packed { " }>" } else { " }" })
            }
            TypeKind::Function { result, params, variadic } => {
                write!(f, "{} (", one(result))?;
                list(f, params)?;
                f.write_str(match (variadic, params) {
                    (false, _) => ")",
                    (true, []) => "...)",
                    (true, _) => ", ...)",
                })
            }
        }
    }
}
