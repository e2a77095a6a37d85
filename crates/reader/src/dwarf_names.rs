//! The numbers that the names in debug metadata stand for, as bitcode stores them.

use std::sync::LazyLock;

use gimli::{DwAte, DwCc, DwLang, DwLname, DwMacinfo, DwOp, DwTag, DwVirtuality};
use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;

/// The names that LLVM adds to DWARF's: a prefix, the first number, and what follows the prefix for
/// each number from there on.
const RUNS: &[(&str, u32, &str)] = &[
    ("DW_TAG_LLVM_", 0x4300, "ptrauth_type"),
    ("DW_TAG_LLVM_", 0x6000, "annotation"),
    (
        "DW_OP_LLVM_",
        0x1000,
        "fragment convert tag_offset entry_value implicit_pointer arg extract_bits_sext \
         extract_bits_zext",
    ),
    ("DW_CC_BORLAND_", 0xb0, "safecall stdcall pascal msfastcall msreturn thiscall fastcall"),
    (
        "DW_CC_LLVM_",
        0xc0,
        "vectorcall Win64 X86_64SysV AAPCS AAPCS_VFP IntelOclBicc SpirFunction OpenCLKernel Swift \
         PreserveMost PreserveAll X86RegCall M68kRTD PreserveNone RISCVVectorCall SwiftTail",
    ),
    ("DW_APPLE_ENUM_KIND_", 0, "Closed Open"),
    ("CSK_", 1, "MD5 SHA1 SHA256"),
    ("DIFlag", 0, "Zero Private Protected Public"),
    ("DIFlag", 36, "IndirectVirtualBase"),
    ("DIFlag", 3 << 16, "VirtualInheritance"),
    ("DISPFlag", 0, "Zero"),
    ("", 0, "NoDebug FullDebug LineTablesOnly DebugDirectivesOnly"),
    ("", 0, "Default GNU None Apple"),
    ("", 0, "Binary Decimal Rational"),
];

/// Likewise, but the numbers are those of bits.
const FLAG_RUNS: &[(&str, u32, &str)] = &[
    (
        "DIFlag",
        2,
        "FwdDecl AppleBlock ReservedBit4 Virtual Artificial Explicit Prototyped ObjcClassComplete \
         ObjectPointer Vector StaticMember LValueReference RValueReference ExportSymbols \
         SingleInheritance MultipleInheritance IntroducedVirtual BitField NoReturn",
    ),
    (
        "DIFlag",
        22,
        "TypePassByValue TypePassByReference EnumClass Thunk NonTrivial BigEndian LittleEndian \
         AllCallsDescribed NameIsSimplified",
    ),
    (
        "DISPFlag",
        0,
        "Virtual PureVirtual LocalToUnit Definition Optimized Pure Elemental Recursive \
         MainSubprogram Deleted",
    ),
    ("DISPFlag", 11, "ObjCDirect"),
];

/// gimli's name for each number in the ranges that have any.
fn standard_names() -> impl Iterator<Item = (&'static str, u16)> {
    let of_bytes: [fn(u8) -> Option<&'static str>; 5] = [
        |number| DwOp(number).static_string(),
        |number| DwAte(number).static_string(),
        |number| DwCc(number).static_string(),
        |number| DwVirtuality(number).static_string(),
        |number| DwMacinfo(number).static_string(),
    ];
    let of_words: [fn(u16) -> Option<&'static str>; 3] = [
        |number| DwTag(number).static_string(),
        |number| DwLang(number).static_string(),
        |number| DwLname(number).static_string(),
    ];
    let bytes = of_bytes.into_iter().flat_map(|name| {
        (0..=u8::MAX).filter_map(move |number| Some((name(number)?, number.into())))
    });
    let words = of_words.into_iter().flat_map(|name| {
        let numbers = (0..0x80).chain(0x4101..0x4110).chain([0x4200, 0x8001, 0x8e57, 0xb000]);
        numbers.filter_map(move |number| Some((name(number)?, number)))
    });
    bytes.chain(words)
}

/// Made only for a module whose text has debug metadata.
static NUMBERS: LazyLock<HashMap<Vec<u8>, u32, FxBuildHasher>> = LazyLock::new(|| {
    let spelt = |&(prefix, first, names): &'static (&str, u32, &str)| {
        names.split(' ').map(move |name| [prefix, name].concat().into_bytes()).zip(first..)
    };
    let flags = FLAG_RUNS.iter().flat_map(spelt).map(|(name, bit)| (name, 1 << bit));
    let standard = standard_names().map(|(name, number)| (name.into(), number.into()));
    standard.chain(RUNS.iter().flat_map(spelt)).chain(flags).collect()
});

/// The number that `name` stands for.
#[inline]
pub fn value(name: &[u8]) -> Option<u32> {
    NUMBERS.get(name).copied()
}
