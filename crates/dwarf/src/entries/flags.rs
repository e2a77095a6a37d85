//! The bits of `DIFlag*`, in LLVM's debug metadata.

pub const ACCESS: i128 = 3;
pub const FORWARD_DECLARATION: i128 = 1 << 2;
pub const VIRTUAL: i128 = 1 << 5;
pub const ARTIFICIAL: i128 = 1 << 6;
pub const EXPLICIT: i128 = 1 << 7;
pub const PROTOTYPED: i128 = 1 << 8;
pub const VECTOR: i128 = 1 << 11;
pub const STATIC_MEMBER: i128 = 1 << 12;
pub const LVALUE_REFERENCE: i128 = 1 << 13;
pub const RVALUE_REFERENCE: i128 = 1 << 14;
pub const EXPORT_SYMBOLS: i128 = 1 << 15;
pub const BIT_FIELD: i128 = 1 << 19;
pub const NO_RETURN: i128 = 1 << 20;
pub const PASS_BY_VALUE: i128 = 1 << 22;
pub const PASS_BY_REFERENCE: i128 = 1 << 23;
pub const ENUM_CLASS: i128 = 1 << 24;
pub const BIG_ENDIAN: i128 = 1 << 27;

/// `DISPFlag*`.
pub mod subprogram {
    pub const VIRTUALITY: i128 = 3;
    pub const LOCAL: i128 = 1 << 2;
    pub const DEFINITION: i128 = 1 << 3;
    pub const MAIN: i128 = 1 << 8;
    pub const DELETED: i128 = 1 << 9;
}
