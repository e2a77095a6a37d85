//! The numbers of DWARF, and of the flags in LLVM's debug metadata.

macro_rules! numbers {
    ($(#[$doc:meta])* $module:ident: $ty:ty { $($name:ident = $value:expr,)* }) => {
        $(#[$doc])*
        pub mod $module {
            $(pub const $name: $ty = $value;)*
        }
    };
}

numbers! {
    /// `DW_TAG_*`.
    tag: u16 {
        ARRAY_TYPE = 0x01, FORMAL_PARAMETER = 0x05, LEXICAL_BLOCK = 0x0b, MEMBER = 0x0d, COMPILE_UNIT = 0x11,
        SUBROUTINE_TYPE = 0x15, UNSPECIFIED_PARAMETERS = 0x18, VARIANT = 0x19, COMMON_BLOCK = 0x1a,
        INHERITANCE = 0x1c, INLINED_SUBROUTINE = 0x1d, MODULE = 0x1e, PTR_TO_MEMBER_TYPE = 0x1f,
        SUBRANGE_TYPE = 0x21, BASE_TYPE = 0x24, ENUMERATOR = 0x28, FRIEND = 0x2a,
        SUBPROGRAM = 0x2e, TEMPLATE_TYPE_PARAMETER = 0x2f, VARIANT_PART = 0x33, VARIABLE = 0x34,
        NAMESPACE = 0x39, UNSPECIFIED_TYPE = 0x3b, GNU_TEMPLATE_PARAMETER_PACK = 0x4107,
    }
}

numbers! {
    /// `DW_AT_*`.
    at: u16 {
        LOCATION = 0x02, NAME = 0x03, BYTE_SIZE = 0x0b, BIT_SIZE = 0x0d, STMT_LIST = 0x10,
        LOW_PC = 0x11, HIGH_PC = 0x12, LANGUAGE = 0x13, DISCR = 0x15, DISCR_VALUE = 0x16,
        IMPORT = 0x18, COMP_DIR = 0x1b, CONST_VALUE = 0x1c, CONTAINING_TYPE = 0x1d, INLINE = 0x20,
        LOWER_BOUND = 0x22, PRODUCER = 0x25, PROTOTYPED = 0x27, UPPER_BOUND = 0x2f,
        ABSTRACT_ORIGIN = 0x31, ACCESSIBILITY = 0x32, ARTIFICIAL = 0x34, CALLING_CONVENTION = 0x36,
        COUNT = 0x37, DATA_MEMBER_LOCATION = 0x38, DECL_FILE = 0x3a, DECL_LINE = 0x3b,
        DECLARATION = 0x3c, ENCODING = 0x3e, EXTERNAL = 0x3f, FRAME_BASE = 0x40, FRIEND = 0x41,
        SPECIFICATION = 0x47, TYPE = 0x49, VIRTUALITY = 0x4c, VTABLE_ELEM_LOCATION = 0x4d,
        BYTE_STRIDE = 0x51, RANGES = 0x55, CALL_COLUMN = 0x57, CALL_FILE = 0x58, CALL_LINE = 0x59,
        EXPLICIT = 0x63, MAIN_SUBPROGRAM = 0x6a, DATA_BIT_OFFSET = 0x6b, ENUM_CLASS = 0x6d,
        LINKAGE_NAME = 0x6e, REFERENCE = 0x77, RVALUE_REFERENCE = 0x78, NORETURN = 0x87,
        ALIGNMENT = 0x88, EXPORT_SYMBOLS = 0x89, DELETED = 0x8a, GNU_VECTOR = 0x2107,
        GNU_TEMPLATE_NAME = 0x2110,
    }
}

numbers! {
    /// `DW_FORM_*`.
    form: u8 {
        ADDR = 0x01, DATA4 = 0x06, SDATA = 0x0d, STRP = 0x0e, UDATA = 0x0f, REF4 = 0x13,
        SEC_OFFSET = 0x17, EXPRLOC = 0x18, FLAG_PRESENT = 0x19,
    }
}

numbers! {
    /// `DW_OP_*`.
    op: u8 {
        ADDR = 0x03, DEREF = 0x06, CONST8U = 0x0e, CONSTU = 0x10, CONSTS = 0x11, DUP = 0x12,
        AND = 0x1a, MINUS = 0x1c, PLUS = 0x22, PLUS_UCONST = 0x23, SHL = 0x24, SHR = 0x25,
        SHRA = 0x26, REG0 = 0x50, BREG0 = 0x70, REGX = 0x90, PIECE = 0x93, DEREF_SIZE = 0x94,
        CALL_FRAME_CFA = 0x9c, BIT_PIECE = 0x9d, IMPLICIT_VALUE = 0x9e, STACK_VALUE = 0x9f,
        GNU_PUSH_TLS_ADDRESS = 0xe0,
    }
}

numbers! {
    /// `DIFlag*`.
    flag: i128 {
        ACCESS = 3, FORWARD_DECLARATION = 1 << 2, VIRTUAL = 1 << 5, ARTIFICIAL = 1 << 6,
        EXPLICIT = 1 << 7, PROTOTYPED = 1 << 8, VECTOR = 1 << 11, STATIC_MEMBER = 1 << 12,
        LVALUE_REFERENCE = 1 << 13, RVALUE_REFERENCE = 1 << 14, EXPORT_SYMBOLS = 1 << 15,
        BIT_FIELD = 1 << 19, NO_RETURN = 1 << 20, PASS_BY_VALUE = 1 << 22,
        PASS_BY_REFERENCE = 1 << 23, ENUM_CLASS = 1 << 24,
    }
}

numbers! {
    /// `DISPFlag*`.
    subprogram_flag: i128 {
        VIRTUALITY = 3, LOCAL = 1 << 2, DEFINITION = 1 << 3, MAIN = 1 << 8, DELETED = 1 << 9,
    }
}
