//! The numbers that the names in debug metadata stand for, as bitcode stores them.

/// A run of names with consecutive numbers, from the first. `_` is a gap.
type Run = (u32, &'static [&'static str]);

macro_rules! names {
    ($($name:tt)*) => {
        &[$(stringify!($name)),*]
    };
}

const TAGS: &[Run] = &[
    (
        0x01,
        names! {
            array_type class_type entry_point enumeration_type formal_parameter _ _
            imported_declaration _ label lexical_block _ member _ pointer_type reference_type
            compile_unit string_type structure_type _ subroutine_type typedef union_type
            unspecified_parameters variant common_block common_inclusion inheritance
            inlined_subroutine module ptr_to_member_type set_type subrange_type with_stmt
            access_declaration base_type catch_block const_type constant enumerator file_type
            friend namelist namelist_item packed_type subprogram template_type_parameter
            template_value_parameter thrown_type try_block variant_part variable volatile_type
            dwarf_procedure restrict_type interface_type namespace imported_module
            unspecified_type partial_unit imported_unit _ condition shared_type type_unit
            rvalue_reference_type template_alias coarray_type generic_subrange dynamic_type
            atomic_type call_site call_site_parameter skeleton_unit immutable_type
        },
    ),
    (
        0x4106,
        names! {
            GNU_template_template_param GNU_template_parameter_pack GNU_formal_parameter_pack
        },
    ),
    (0x4200, names! { APPLE_property }),
    (0x4300, names! { LLVM_ptrauth_type }),
    (0x6000, names! { LLVM_annotation }),
];

const OPERATIONS: &[Run] = &[
    (
        0x03,
        names! {
            addr _ _ deref _ const1u const1s const2u const2s const4u const4s const8u const8s
            constu consts dup drop over pick swap rot xderef abs and div minus mod mul neg not
            or plus plus_uconst shl shr shra xor bra eq ge gt le lt ne skip
        },
    ),
    (
        0x90,
        names! {
            regx fbreg bregx piece deref_size xderef_size nop push_object_address call2 call4
            call_ref form_tls_address call_frame_cfa bit_piece implicit_value stack_value
            implicit_pointer addrx constx entry_value const_type regval_type deref_type
            xderef_type convert reinterpret
        },
    ),
    (
        0x1000,
        names! {
            LLVM_fragment LLVM_convert LLVM_tag_offset LLVM_entry_value LLVM_implicit_pointer
            LLVM_arg LLVM_extract_bits_sext LLVM_extract_bits_zext
        },
    ),
];

const ENCODINGS: &[Run] = &[(
    1,
    names! {
        address boolean complex_float float signed signed_char unsigned unsigned_char
        imaginary_float packed_decimal numeric_string edited signed_fixed unsigned_fixed
        decimal_float UTF UCS ASCII
    },
)];

const LANGUAGES: &[Run] = &[
    (
        1,
        names! {
            C89 C Ada83 C_plus_plus Cobol74 Cobol85 Fortran77 Fortran90 Pascal83 Modula2 Java
            C99 Ada95 Fortran95 PLI ObjC ObjC_plus_plus UPC D Python OpenCL Go Modula3 Haskell
            C_plus_plus_03 C_plus_plus_11 OCaml Rust C11 Swift Julia Dylan C_plus_plus_14
            Fortran03 Fortran08 RenderScript BLISS Kotlin Zig Crystal _ C_plus_plus_17
            C_plus_plus_20 C17 Fortran18 Ada2005 Ada2012 HIP Assembly C_sharp Mojo GLSL GLSL_ES
            HLSL OpenCL_CPP CPP_for_OpenCL SYCL
        },
    ),
    (0x3d, names! { Metal _ _ Ruby Move Hylo }),
    (0x8001, names! { Mips_Assembler }),
];

const CONVENTIONS: &[Run] = &[
    (1, names! { normal program nocall pass_by_reference pass_by_value }),
    (
        0xb0,
        names! {
            BORLAND_safecall BORLAND_stdcall BORLAND_pascal BORLAND_msfastcall BORLAND_msreturn
            BORLAND_thiscall BORLAND_fastcall
        },
    ),
    (
        0xc0,
        names! {
            LLVM_vectorcall LLVM_Win64 LLVM_X86_64SysV LLVM_AAPCS LLVM_AAPCS_VFP
            LLVM_IntelOclBicc LLVM_SpirFunction LLVM_OpenCLKernel LLVM_Swift LLVM_PreserveMost
            LLVM_PreserveAll LLVM_X86RegCall LLVM_M68kRTD LLVM_PreserveNone LLVM_RISCVVectorCall
            LLVM_SwiftTail
        },
    ),
];

/// Each prefix with the names that follow it.
const FAMILIES: &[(&str, &[Run])] = &[
    ("DW_TAG_", TAGS),
    ("DW_OP_", OPERATIONS),
    ("DW_ATE_", ENCODINGS),
    ("DW_LANG_", LANGUAGES),
    ("DW_CC_", CONVENTIONS),
    ("DW_VIRTUALITY_", &[(0, names! { none virtual pure_virtual })]),
    ("DW_MACINFO_", &[(1, names! { define undef start_file end_file })]),
    ("DW_APPLE_ENUM_KIND_", &[(0, names! { Closed Open })]),
    ("CSK_", &[(1, names! { MD5 SHA1 SHA256 })]),
    ("DIFlag", &[(0, names! { Zero Private Protected Public })]),
    ("DIFlag", &[(3 << 16, names! { VirtualInheritance }), (36, names! { IndirectVirtualBase })]),
    ("DISPFlag", &[(0, names! { Zero })]),
    ("", &[(0, names! { NoDebug FullDebug LineTablesOnly DebugDirectivesOnly })]),
    ("", &[(0, names! { Default GNU None Apple }), (0, names! { Binary Decimal Rational })]),
];

/// Likewise, but the numbers are those of bits.
const FLAGS: &[(&str, &[Run])] = &[
    (
        "DIFlag",
        &[(
            2,
            names! {
                FwdDecl AppleBlock ReservedBit4 Virtual Artificial Explicit Prototyped
                ObjcClassComplete ObjectPointer Vector StaticMember LValueReference RValueReference
                ExportSymbols SingleInheritance MultipleInheritance IntroducedVirtual BitField
                NoReturn _ TypePassByValue TypePassByReference EnumClass Thunk NonTrivial BigEndian
                LittleEndian AllCallsDescribed NameIsSimplified
            },
        )],
    ),
    (
        "DISPFlag",
        &[(
            0,
            names! {
                Virtual PureVirtual LocalToUnit Definition Optimized Pure Elemental Recursive
                MainSubprogram Deleted _ ObjCDirect
            },
        )],
    ),
];

/// The number that `name` stands for.
pub fn value(name: &[u8]) -> Option<u32> {
    let numbered = |prefix: &[u8], first: u32| {
        let index: u32 = str::from_utf8(name.strip_prefix(prefix)?).ok()?.parse().ok()?;
        (index < 32).then(|| first + index)
    };
    (find(FLAGS, name).map(|bit| 1 << bit))
        .or_else(|| find(FAMILIES, name))
        .or_else(|| numbered(b"DW_OP_lit", 0x30))
        .or_else(|| numbered(b"DW_OP_reg", 0x50))
        .or_else(|| numbered(b"DW_OP_breg", 0x70))
}

/// Once inlined, it compares each prefix as a constant.
#[inline(always)]
fn find(families: &[(&str, &[Run])], name: &[u8]) -> Option<u32> {
    for (prefix, runs) in families {
        if let Some(number) =
            name.strip_prefix(prefix.as_bytes()).and_then(|name| find_in(runs, name))
        {
            return Some(number);
        }
    }
    None
}

#[inline(never)]
fn find_in(runs: &[Run], name: &[u8]) -> Option<u32> {
    runs.iter().find_map(|&(first, names)| {
        Some(first + names.iter().position(|known| known.as_bytes() == name)? as u32)
    })
}
