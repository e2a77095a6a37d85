//! The attributes that can change code, and calling conventions.

use std::fmt;
use std::sync::{Arc, LazyLock};

use crate::pool::Span;
use crate::verdicts::KEYWORD_ATTRIBUTES;
use crate::{Align, Bytes, Interner, Scope, Type};

keywords! {
    /// An attribute that a set either has or lacks.
    Attr {
        // Parameters and results.
        ZeroExt = "zeroext",
        SignExt = "signext",
        InReg = "inreg",
        /// [`Attrs::ty`] is the type that is copied.
        ByVal = "byval",
        ByRef = "byref",
        StructRet = "sret",
        InAlloca = "inalloca",
        Preallocated = "preallocated",
        /// [`Attrs::ty`] is what an indirect operand of inline assembly points to.
        ElementType = "elementtype",
        Nest = "nest",
        Returned = "returned",
        NoUndef = "noundef",
        NoAlias = "noalias",
        NonNull = "nonnull",
        SwiftSelf = "swiftself",
        SwiftAsync = "swiftasync",
        SwiftError = "swifterror",
        // Functions and calls.
        /// Also stands for `memory(none)`.
        ReadNone = "readnone",
        /// Also stands for a `memory(...)` that reads and never writes.
        ReadOnly = "readonly",
        Builtin = "builtin",
        NoBuiltin = "nobuiltin",
        Cold = "cold",
        Hot = "hot",
        MinSize = "minsize",
        OptSize = "optsize",
        OptNone = "optnone",
        Naked = "naked",
        NoCfCheck = "nocf_check",
        NoImplicitFloat = "noimplicitfloat",
        NoMerge = "nomerge",
        NonLazyBind = "nonlazybind",
        NoRedZone = "noredzone",
        NoReturn = "noreturn",
        NoUnwind = "nounwind",
        NullPointerIsValid = "null_pointer_is_valid",
        ReturnsTwice = "returns_twice",
        ReturnThunkExtern = "fn_ret_thunk_extern",
        SafeStack = "safestack",
        ShadowCallStack = "shadowcallstack",
        SpeculativeLoadHardening = "speculative_load_hardening",
        Ssp = "ssp",
        SspStrong = "sspstrong",
        SspReq = "sspreq",
        StrictFp = "strictfp",
        /// Either kind of `uwtable`.
        UwTable = "uwtable",
        WillReturn = "willreturn",
    }
}

impl Attr {
    /// Whether the attribute has a type as its argument.
    #[inline]
    pub fn takes_type(self) -> bool {
        matches!(
            self,
            Attr::ByVal
                | Attr::ByRef
                | Attr::StructRet
                | Attr::InAlloca
                | Attr::Preallocated
                | Attr::ElementType
        )
    }
}

/// The attributes of one function, call, parameter or result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Attrs {
    flags: u64,
    strings: Span,
    /// The type argument of `byval`, `sret`, `elementtype` and their like.
    pub ty: Option<Type>,
    /// `align`.
    pub align: Option<Align>,
    /// `alignstack`.
    pub stack_align: Option<Align>,
    /// The bytes of `dereferenceable`, or as many of them as this holds.
    pub dereferenceable: u16,
}

impl Attrs {
    /// Whether the set has `attr`.
    #[inline]
    pub fn has(self, attr: Attr) -> bool {
        self.flags >> attr as u32 & 1 != 0
    }

    /// The keywords in the set that [`KEYWORD_ATTRIBUTES`] refuses.
    #[inline]
    pub fn refused(self) -> impl Iterator<Item = Attr> {
        static REFUSED: LazyLock<u64> = LazyLock::new(|| {
            let is_refused =
                |attr: &&Attr| KEYWORD_ATTRIBUTES.refuses(attr.keyword().as_bytes(), b"");
            Attr::ALL.iter().filter(is_refused).map(|&attr| 1 << attr as u32).sum()
        });
        let refused = Attrs { flags: self.flags & *REFUSED, ..self };
        let candidates = if refused.flags == 0 { &[] } else { Attr::ALL };
        candidates.iter().copied().filter(move |&attr| refused.has(attr))
    }

    /// Adds `attr` to the set.
    #[inline]
    pub fn insert(&mut self, attr: Attr) {
        self.flags |= 1 << attr as u32;
    }

    /// Adds what is kept of a `memory(...)` attribute.
    pub fn insert_memory_effects(&mut self, reads: bool, writes: bool) {
        if !writes {
            self.insert(if reads { Attr::ReadOnly } else { Attr::ReadNone });
        }
    }
}

/// The attributes of a list of parameters. In bitcode any number of functions may name one list,
/// so a clone shares it.
#[derive(Clone, Debug, Default)]
pub struct ParamAttrs(Arc<[(u32, Attrs)]>);

impl ParamAttrs {
    /// Takes the index and the attributes of each parameter that has any.
    pub fn new(params: &mut [(u32, Attrs)]) -> ParamAttrs {
        if params.is_empty() {
            return ParamAttrs::default();
        }
        params.sort_by_key(|param| param.0);
        ParamAttrs(Arc::from(&*params))
    }

    /// Those of one parameter.
    #[inline]
    pub fn get(&self, index: usize) -> Attrs {
        match self.0.binary_search_by_key(&index, |param| param.0 as usize) {
            Ok(found) => self.0[found].1,
            Err(_) => Attrs::default(),
        }
    }

    /// The parameters that have attributes, in order.
    pub(crate) fn entries(&self) -> &[(u32, Attrs)] {
        &self.0
    }
}

impl<'a> Scope<'a> {
    /// The `"key"="value"` attributes of a set, sorted by key. A bare `"key"` has an empty value.
    pub fn string_attrs(self, attrs: Attrs) -> impl Iterator<Item = (&'a [u8], &'a [u8])> {
        let pairs = self.string_pairs(attrs.strings).iter();
        pairs.map(move |&(key, value)| (self.bytes(key), self.bytes(value)))
    }

    /// The value of a string attribute such as `target-cpu`.
    #[inline]
    pub fn string_attr(self, attrs: Attrs, key: &str) -> Option<&'a [u8]> {
        // Most keys are told apart by their length, without finding their bytes.
        let is_it = |name: Bytes| name.len() == key.len() && self.bytes(name) == key.as_bytes();
        let &(_, value) = self.string_pairs(attrs.strings).iter().find(|pair| is_it(pair.0))?;
        Some(self.bytes(value))
    }
}

impl Interner<'_> {
    /// Adds string attributes to a set. Of two values for one key, the later holds.
    pub fn add_string_attrs(&mut self, attrs: &mut Attrs, added: &[(Bytes, Bytes)]) {
        let scope = self.scope();
        let mut pairs = [scope.string_pairs(attrs.strings), added].concat();
        pairs.reverse();
        pairs.sort_by_key(|pair| scope.bytes(pair.0));
        pairs.dedup_by_key(|pair| scope.bytes(pair.0));
        attrs.strings = self.string_pairs(&pairs);
    }

    /// Adds all of `added` to a set.
    #[inline]
    pub fn merge_attrs(&mut self, attrs: &mut Attrs, added: Attrs) {
        attrs.flags |= added.flags;
        attrs.ty = added.ty.or(attrs.ty);
        attrs.align = added.align.or(attrs.align);
        attrs.stack_align = added.stack_align.or(attrs.stack_align);
        attrs.dereferenceable = added.dereferenceable.max(attrs.dereferenceable);
        if attrs.strings.is_empty() {
            attrs.strings = added.strings;
        } else if !added.strings.is_empty() {
            let pairs = self.scope().string_pairs(added.strings).to_vec();
            self.add_string_attrs(attrs, &pairs);
        }
    }
}

/// A calling convention, by its number in LLVM. It displays as textual IR spells it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CallingConvention(pub u16);

impl CallingConvention {
    pub const C: Self = Self(0);
    pub const FAST: Self = Self(8);
    pub const COLD: Self = Self(9);
    pub const PRESERVE_MOST: Self = Self(14);
    pub const PRESERVE_ALL: Self = Self(15);
    pub const SWIFT: Self = Self(16);
    pub const TAIL: Self = Self(18);
    pub const SWIFT_TAIL: Self = Self(20);
    pub const PRESERVE_NONE: Self = Self(21);
    pub const SYSV64: Self = Self(78);
    pub const WIN64: Self = Self(79);

    const KEYWORDS: &[(&str, u16)] = &[
        ("ccc", 0),
        ("fastcc", 8),
        ("coldcc", 9),
        ("ghccc", 10),
        ("anyregcc", 13),
        ("preserve_mostcc", 14),
        ("preserve_allcc", 15),
        ("swiftcc", 16),
        ("cxx_fast_tlscc", 17),
        ("tailcc", 18),
        ("cfguard_checkcc", 19),
        ("swifttailcc", 20),
        ("preserve_nonecc", 21),
        ("x86_stdcallcc", 64),
        ("x86_fastcallcc", 65),
        ("x86_thiscallcc", 70),
        ("intel_ocl_bicc", 77),
        ("x86_64_sysvcc", 78),
        ("win64cc", 79),
        ("x86_vectorcallcc", 80),
        ("x86_intrcc", 83),
        ("x86_regcallcc", 92),
        ("graalcc", 107),
    ];

    /// The convention that `word` spells.
    pub fn from_keyword(word: &[u8]) -> Option<Self> {
        Self::KEYWORDS.iter().find(|row| row.0.as_bytes() == word).map(|row| Self(row.1))
    }
}

impl fmt::Display for CallingConvention {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match Self::KEYWORDS.iter().find(|row| row.1 == self.0) {
            Some((keyword, _)) => f.write_str(keyword),
            None => write!(f, "cc {}", self.0),
        }
    }
}
