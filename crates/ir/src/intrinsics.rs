//! The intrinsics that faro knows by name, each with the shape of its signature.

use crate::{BinaryOp, CastOp};

/// What an intrinsic's result or argument must be. A number is a position in the signature, where the
/// result is 0 and the arguments count from 1.
#[derive(Clone, Copy, Debug)]
pub enum TypePattern {
    Void,
    Any,
    /// An integer of this width.
    Bits(u32),
    /// An integer constant.
    Imm,
    Ptr,
    /// An integer of any width.
    Word,
    /// An integer or a vector of them.
    Int,
    /// A float or a vector of them.
    Float,
    Vector,
    IntVector,
    FloatVector,
    Meta,
    Same(usize),
    /// The element of that vector.
    Lane(usize),
    /// `i1`, with as many lanes as that one has. The next two likewise.
    MaskOf(usize),
    IntsOf(usize),
    PtrsOf(usize),
    /// A struct of two.
    Pair(&'static TypePattern, &'static TypePattern),
    /// Any further arguments.
    Rest,
}

use TypePattern::{
    Any, Bits, Float, FloatVector, Imm, Int, IntVector, IntsOf, Lane, MaskOf, Meta, Pair, Ptr,
    PtrsOf, Rest, Same, Vector, Void, Word,
};

const INT_1: &[TypePattern] = &[Int, Same(0)];
const INT_2: &[TypePattern] = &[Int, Same(0), Same(0)];
const INT_3: &[TypePattern] = &[Int, Same(0), Same(0), Same(0)];
const INT_FLAG: &[TypePattern] = &[Int, Same(0), Imm];
const FIXED_POINT: &[TypePattern] = &[Int, Same(0), Same(0), Imm];
const OVERFLOW: &[TypePattern] = &[Pair(&Same(1), &MaskOf(1)), Int, Same(1)];
const FLOAT_1: &[TypePattern] = &[Float, Same(0)];
const FLOAT_2: &[TypePattern] = &[Float, Same(0), Same(0)];
const FLOAT_3: &[TypePattern] = &[Float, Same(0), Same(0), Same(0)];
const FLOAT_PAIR: &[TypePattern] = &[Pair(&Same(1), &Same(1)), Float];
const TO_INT: &[TypePattern] = &[IntsOf(1), Float];
const REDUCE_INT: &[TypePattern] = &[Lane(1), IntVector];
const REDUCE_FLOAT: &[TypePattern] = &[Lane(1), FloatVector];
const REDUCE_FROM: &[TypePattern] = &[Lane(2), Same(0), FloatVector];
const COPY: &[TypePattern] = &[Void, Ptr, Ptr, Word, Imm];
const FILL: &[TypePattern] = &[Void, Ptr, Bits(8), Word, Imm];
const IDENTITY: &[TypePattern] = &[Any, Same(0), Rest];
const NO_CODE: &[TypePattern] = &[Void, Rest];
const UNCHECKED: &[TypePattern] = &[Any, Rest];

macro_rules! intrinsics {
    ($($(#[$about:meta])* $variant:ident $name:literal $signature:expr,)*) => {
        /// An intrinsic. The verifier has checked a call's types against the row, and the reader
        /// has brought older forms up to LLVM 22's.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Intrinsic {
            $($(#[$about])* $variant,)*
            /// Any other `llvm.*` name.
            Unknown,
        }

        impl Intrinsic {
            /// The intrinsic whose name, without `llvm.` and type suffixes, is `stem`.
            fn from_stem(stem: &[u8]) -> Option<Intrinsic> {
                match str::from_utf8(stem).ok()? {
                    $($name => Some(Intrinsic::$variant),)*
                    other => Intrinsic::from_former_stem(other),
                }
            }

            /// Its name in LLVM 22, without `llvm.` and type suffixes. A family has only its prefix.
            pub fn stem(self) -> &'static str {
                match self {
                    $(Intrinsic::$variant => $name,)*
                    Intrinsic::Unknown => "",
                }
            }

            /// The result, then the arguments.
            pub fn signature(self) -> &'static [TypePattern] {
                match self {
                    $(Intrinsic::$variant => $signature,)*
                    Intrinsic::Unknown => UNCHECKED,
                }
            }
        }
    };
}

intrinsics! {
    /// Any `llvm.x86.*`. Its types are not checked.
    X86 "x86" UNCHECKED,
    /// Any `llvm.experimental.constrained.*`: see [`Constrained`].
    Constrained "experimental.constrained" UNCHECKED,

    Assume "assume" NO_CODE,
    DoNothing "donothing" NO_CODE,
    SideEffect "sideeffect" NO_CODE,
    FakeUse "fake.use" NO_CODE,
    LifetimeStart "lifetime.start" &[Void, Ptr],
    LifetimeEnd "lifetime.end" &[Void, Ptr],
    InvariantStart "invariant.start" &[Ptr, Rest],
    InvariantEnd "invariant.end" NO_CODE,
    NoAliasScopeDecl "experimental.noalias.scope.decl" NO_CODE,
    PseudoProbe "pseudoprobe" NO_CODE,
    VarAnnotation "var.annotation" NO_CODE,
    /// Never in a body: the reader turns these calls into debug records.
    Dbg "dbg" NO_CODE,
    Annotation "annotation" IDENTITY,
    PtrAnnotation "ptr.annotation" IDENTITY,
    Expect "expect" IDENTITY,
    ExpectWithProbability "expect.with.probability" IDENTITY,
    LaunderInvariantGroup "launder.invariant.group" IDENTITY,
    StripInvariantGroup "strip.invariant.group" IDENTITY,
    SsaCopy "ssa.copy" IDENTITY,
    ArithmeticFence "arithmetic.fence" FLOAT_1,
    IsConstant "is.constant" &[Bits(1), Any],
    ObjectSize "objectsize" &[Word, Ptr, Imm, Rest],
    AllowRuntimeCheck "allow.runtime.check" &[Bits(1), Rest],
    AllowUbsanCheck "allow.ubsan.check" &[Bits(1), Rest],

    Memcpy "memcpy" COPY,
    MemcpyInline "memcpy.inline" COPY,
    Memmove "memmove" COPY,
    Memset "memset" FILL,
    MemsetInline "memset.inline" FILL,
    /// The alignment of this and the next five is the `align` attribute of the address.
    MaskedLoad "masked.load" &[Vector, Ptr, MaskOf(0), Same(0)],
    MaskedStore "masked.store" &[Void, Vector, Ptr, MaskOf(1)],
    MaskedGather "masked.gather" &[Vector, PtrsOf(0), MaskOf(0), Same(0)],
    MaskedScatter "masked.scatter" &[Void, Vector, PtrsOf(1), MaskOf(1)],
    MaskedExpandLoad "masked.expandload" &[Vector, Ptr, MaskOf(0), Same(0)],
    MaskedCompressStore "masked.compressstore" &[Void, Vector, Ptr, MaskOf(1)],
    Prefetch "prefetch" &[Void, Ptr, Imm, Imm, Imm],
    LoadRelative "load.relative" &[Ptr, Ptr, Word],
    PtrMask "ptrmask" &[PtrsOf(2), Same(0), Int],
    ThreadLocalAddress "threadlocal.address" &[Ptr, Same(0)],
    ThreadPointer "thread.pointer" &[Ptr],
    ClearCache "clear_cache" &[Void, Ptr, Ptr],

    Abs "abs" INT_FLAG,
    SMin "smin" INT_2,
    SMax "smax" INT_2,
    UMin "umin" INT_2,
    UMax "umax" INT_2,
    SCmp "scmp" &[IntsOf(1), Int, Same(1)],
    UCmp "ucmp" &[IntsOf(1), Int, Same(1)],
    Ctlz "ctlz" INT_FLAG,
    Cttz "cttz" INT_FLAG,
    Ctpop "ctpop" INT_1,
    Bswap "bswap" INT_1,
    BitReverse "bitreverse" INT_1,
    Fshl "fshl" INT_3,
    Fshr "fshr" INT_3,
    Clmul "clmul" INT_2,
    SAddWithOverflow "sadd.with.overflow" OVERFLOW,
    UAddWithOverflow "uadd.with.overflow" OVERFLOW,
    SSubWithOverflow "ssub.with.overflow" OVERFLOW,
    USubWithOverflow "usub.with.overflow" OVERFLOW,
    SMulWithOverflow "smul.with.overflow" OVERFLOW,
    UMulWithOverflow "umul.with.overflow" OVERFLOW,
    SAddSat "sadd.sat" INT_2,
    UAddSat "uadd.sat" INT_2,
    SSubSat "ssub.sat" INT_2,
    USubSat "usub.sat" INT_2,
    SShlSat "sshl.sat" INT_2,
    UShlSat "ushl.sat" INT_2,
    SMulFix "smul.fix" FIXED_POINT,
    UMulFix "umul.fix" FIXED_POINT,
    SMulFixSat "smul.fix.sat" FIXED_POINT,
    UMulFixSat "umul.fix.sat" FIXED_POINT,
    SDivFix "sdiv.fix" FIXED_POINT,
    UDivFix "udiv.fix" FIXED_POINT,
    SDivFixSat "sdiv.fix.sat" FIXED_POINT,
    UDivFixSat "udiv.fix.sat" FIXED_POINT,

    Fabs "fabs" FLOAT_1,
    CopySign "copysign" FLOAT_2,
    Sqrt "sqrt" FLOAT_1,
    Fma "fma" FLOAT_3,
    FMulAdd "fmuladd" FLOAT_3,
    Floor "floor" FLOAT_1,
    Ceil "ceil" FLOAT_1,
    Trunc "trunc" FLOAT_1,
    Rint "rint" FLOAT_1,
    NearbyInt "nearbyint" FLOAT_1,
    Round "round" FLOAT_1,
    RoundEven "roundeven" FLOAT_1,
    Canonicalize "canonicalize" FLOAT_1,
    MinNum "minnum" FLOAT_2,
    MaxNum "maxnum" FLOAT_2,
    Minimum "minimum" FLOAT_2,
    Maximum "maximum" FLOAT_2,
    MinimumNum "minimumnum" FLOAT_2,
    MaximumNum "maximumnum" FLOAT_2,
    Lround "lround" TO_INT,
    Llround "llround" TO_INT,
    Lrint "lrint" TO_INT,
    Llrint "llrint" TO_INT,
    FpToSiSat "fptosi.sat" TO_INT,
    FpToUiSat "fptoui.sat" TO_INT,
    IsFpClass "is.fpclass" &[MaskOf(1), Float, Imm],
    ConvertToFp16 "convert.to.fp16" &[Bits(16), Float],
    ConvertFromFp16 "convert.from.fp16" &[Float, Bits(16)],
    Sin "sin" FLOAT_1,
    Cos "cos" FLOAT_1,
    Tan "tan" FLOAT_1,
    Asin "asin" FLOAT_1,
    Acos "acos" FLOAT_1,
    Atan "atan" FLOAT_1,
    Atan2 "atan2" FLOAT_2,
    Sinh "sinh" FLOAT_1,
    Cosh "cosh" FLOAT_1,
    Tanh "tanh" FLOAT_1,
    SinCos "sincos" FLOAT_PAIR,
    Modf "modf" FLOAT_PAIR,
    Exp "exp" FLOAT_1,
    Exp2 "exp2" FLOAT_1,
    Exp10 "exp10" FLOAT_1,
    Log "log" FLOAT_1,
    Log2 "log2" FLOAT_1,
    Log10 "log10" FLOAT_1,
    Pow "pow" FLOAT_2,
    Powi "powi" &[Float, Same(0), Word],
    Ldexp "ldexp" &[Float, Same(0), IntsOf(0)],
    Frexp "frexp" &[Pair(&Same(1), &IntsOf(1)), Float],
    GetRounding "get.rounding" &[Bits(32)],
    SetRounding "set.rounding" &[Void, Bits(32)],

    ReduceAdd "vector.reduce.add" REDUCE_INT,
    ReduceMul "vector.reduce.mul" REDUCE_INT,
    ReduceAnd "vector.reduce.and" REDUCE_INT,
    ReduceOr "vector.reduce.or" REDUCE_INT,
    ReduceXor "vector.reduce.xor" REDUCE_INT,
    ReduceSMin "vector.reduce.smin" REDUCE_INT,
    ReduceSMax "vector.reduce.smax" REDUCE_INT,
    ReduceUMin "vector.reduce.umin" REDUCE_INT,
    ReduceUMax "vector.reduce.umax" REDUCE_INT,
    ReduceFAdd "vector.reduce.fadd" REDUCE_FROM,
    ReduceFMul "vector.reduce.fmul" REDUCE_FROM,
    ReduceFMin "vector.reduce.fmin" REDUCE_FLOAT,
    ReduceFMax "vector.reduce.fmax" REDUCE_FLOAT,
    ReduceFMinimum "vector.reduce.fminimum" REDUCE_FLOAT,
    ReduceFMaximum "vector.reduce.fmaximum" REDUCE_FLOAT,
    VectorReverse "vector.reverse" &[Vector, Same(0)],
    VectorSplice "vector.splice" &[Vector, Same(0), Same(0), Imm],
    VectorSpliceLeft "vector.splice.left" &[Vector, Same(0), Same(0), Imm],
    VectorSpliceRight "vector.splice.right" &[Vector, Same(0), Same(0), Imm],
    VectorExtract "vector.extract" &[Vector, Vector, Imm],
    VectorInsert "vector.insert" &[Vector, Same(0), Vector, Imm],
    VectorInterleave2 "vector.interleave2" &[Vector, Vector, Same(1)],
    VectorDeinterleave2 "vector.deinterleave2" &[Pair(&Vector, &Vector), Vector],
    VectorCompress "experimental.vector.compress" &[Vector, Same(0), MaskOf(0), Same(0)],
    StepVector "stepvector" &[IntVector],
    ActiveLaneMask "get.active.lane.mask" &[MaskOf(0), Word, Same(1)],
    CttzElts "experimental.cttz.elts" &[Word, IntVector, Imm],

    VaStart "va_start" &[Void, Ptr],
    VaEnd "va_end" &[Void, Ptr],
    VaCopy "va_copy" &[Void, Ptr, Ptr],
    StackSave "stacksave" &[Ptr],
    StackRestore "stackrestore" &[Void, Ptr],
    StackAddress "stackaddress" &[Ptr],
    DynamicAreaOffset "get.dynamic.area.offset" &[Word],
    StackGuard "stackguard" &[Ptr],
    StackProtector "stackprotector" &[Void, Ptr, Ptr],
    ReturnAddress "returnaddress" &[Ptr, Imm],
    AddressOfReturnAddress "addressofreturnaddress" &[Ptr],
    FrameAddress "frameaddress" &[Ptr, Imm],
    ReadRegister "read_register" &[Word, Meta],
    ReadVolatileRegister "read_volatile_register" &[Word, Meta],
    WriteRegister "write_register" &[Void, Meta, Word],
    ReadCycleCounter "readcyclecounter" &[Bits(64)],
    ReadSteadyCounter "readsteadycounter" &[Bits(64)],
    Trap "trap" &[Void],
    DebugTrap "debugtrap" &[Void],
    UbsanTrap "ubsantrap" &[Void, Imm],
    EhTypeIdFor "eh.typeid.for" &[Bits(32), Ptr],
    EhUnwindInit "eh.unwind.init" &[Void],
    EhSjLjSetjmp "eh.sjlj.setjmp" &[Bits(32), Ptr],
    EhSjLjLongjmp "eh.sjlj.longjmp" &[Void, Ptr],
    InitTrampoline "init.trampoline" &[Void, Ptr, Ptr, Ptr],
    AdjustTrampoline "adjust.trampoline" &[Ptr, Ptr],
    EhDwarfCfa "eh.dwarf.cfa" &[Ptr, Bits(32)],
}

impl Intrinsic {
    /// The intrinsics that were renamed, other than by losing `experimental.`.
    fn from_former_stem(stem: &str) -> Option<Intrinsic> {
        Some(match stem {
            "flt.rounds" => Intrinsic::GetRounding,
            "invariant.group.barrier" => Intrinsic::LaunderInvariantGroup,
            "experimental.vector.reduce.v2.fadd" => Intrinsic::ReduceFAdd,
            "experimental.vector.reduce.v2.fmul" => Intrinsic::ReduceFMul,
            _ => return None,
        })
    }

    /// The intrinsic that a function's name stands for; `None` unless it starts with `llvm.`.
    pub fn from_name(name: &[u8]) -> Option<Intrinsic> {
        let name = name.strip_prefix(b"llvm.")?;
        let known = longest_stem(name, Intrinsic::from_stem);
        // Several began life under `experimental.`.
        let renamed = || longest_stem(name.strip_prefix(b"experimental.")?, Intrinsic::from_stem);
        Some(match known.or_else(renamed) {
            Some((family @ (Intrinsic::X86 | Intrinsic::Constrained | Intrinsic::Dbg), _)) => {
                family
            }
            Some((intrinsic, suffixes)) if are_type_suffixes(suffixes) => intrinsic,
            _ => Intrinsic::Unknown,
        })
    }
}

/// What `find` gives for the longest run of whole words that begins `name`, and the rest of `name`.
fn longest_stem<T>(name: &[u8], find: impl Fn(&[u8]) -> Option<T>) -> Option<(T, &[u8])> {
    const LONGEST: usize = 40;
    let ends = (0..=name.len().min(LONGEST)).rev();
    let mut ends = ends.filter(|&end| name.get(end).is_none_or(|&byte| byte == b'.'));
    ends.find_map(|end| Some((find(&name[..end])?, &name[end..])))
}

/// Tells `.p0.i64` from the `.element.unordered.atomic` of an intrinsic that faro does not know.
fn are_type_suffixes(suffixes: &[u8]) -> bool {
    let first = suffixes.split(|&byte| byte == b'.').nth(1);
    first.is_none_or(|word| word.contains(&b'_') || word.iter().any(u8::is_ascii_digit))
}

/// The operation of a constrained intrinsic. Its arguments are that operation's, then metadata.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constrained {
    Binary(BinaryOp),
    Cast(CastOp),
    /// The third argument is the predicate, as a metadata string.
    Compare {
        signaling: bool,
    },
    Intrinsic(Intrinsic),
}

impl Constrained {
    /// Decodes the whole name of an [`Intrinsic::Constrained`].
    pub fn from_name(name: &[u8]) -> Option<Constrained> {
        let name = name.strip_prefix(b"llvm.experimental.constrained.")?;
        let stem = name.split(|&byte| byte == b'.').next()?;
        if let b"fcmp" | b"fcmps" = stem {
            return Some(Constrained::Compare { signaling: stem == b"fcmps" });
        }
        // `trunc` is the rounding function here, not the cast.
        (Intrinsic::from_stem(stem).map(Constrained::Intrinsic))
            .or_else(|| BinaryOp::from_keyword(stem).map(Constrained::Binary))
            .or_else(|| CastOp::from_keyword(stem).map(Constrained::Cast))
    }
}
