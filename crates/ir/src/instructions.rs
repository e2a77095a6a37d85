//! What an instruction does. Its operands and blocks are lists beside it: see [`Op`].

use std::ops::{BitOr, BitOrAssign};

use crate::pool::Span;
use crate::{Align, Attrs, Bytes, CallingConvention, Intrinsic, Type, Value};

/// An operation. Each variant gives the order of the instruction's operands, then of its blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `[]` or `[value]`.
    Ret,
    /// Blocks `[target]`.
    Br,
    /// `[condition]`; blocks `[if true, if false]`.
    CondBr,
    /// `[value, case constants...]`; blocks `[default, case targets...]`.
    Switch,
    /// `[address]`; blocks are the possible targets.
    IndirectBr,
    /// As `Call`; blocks `[normal, unwind]`.
    Invoke(CallId),
    /// As `Call`; blocks `[fallthrough, indirect targets...]`.
    CallBr(CallId),
    /// `[exception]`.
    Resume,
    Unreachable,

    /// `[value]`.
    FNeg,
    /// `[left, right]`.
    Binary(BinaryOp),
    /// `[value]`.
    Cast(CastOp),
    /// `[left, right]`.
    ICmp(IntPredicate),
    /// `[left, right]`.
    FCmp(FloatPredicate),
    /// `[condition, if true, if false]`.
    Select,
    /// `[value]`.
    Freeze,
    /// One operand for each block. A block is listed once for each edge from it.
    Phi,

    /// `[vector, index]`.
    ExtractElement,
    /// `[vector, element, index]`.
    InsertElement,
    /// `[first, second, mask]`; [`Function::mask`](crate::Function::mask) reads the mask.
    ShuffleVector,
    /// `[aggregate, indices...]`. The indices are `i32` constants.
    ExtractValue,
    /// `[aggregate, member, indices...]`. The indices are `i32` constants.
    InsertValue,

    /// `[count]`, which is the constant 1 unless the source gave one.
    Alloca {
        allocated: Type,
        align: Align,
    },
    /// `[address]`.
    Load(Access),
    /// `[value, address]`.
    Store(Access),
    /// `[base, indices...]`.
    Gep {
        source: Type,
    },
    Fence {
        ordering: Ordering,
        single_thread: bool,
    },
    /// `[address, expected, new]`. The access has the ordering of success.
    CmpXchg {
        access: Access,
        failure: Ordering,
        weak: bool,
    },
    /// `[address, value]`.
    AtomicRmw(RmwOp, Access),

    /// `[arguments...]`; [`Body::call`](crate::Body::call) has the callee and the rest.
    Call(CallId),
    /// `[address of the va_list]`.
    VaArg,
    /// `[clauses...]`, all constants: a pointer is a `catch`, an array a `filter`.
    LandingPad {
        cleanup: bool,
    },
}

impl Op {
    /// Whether the operation ends a block.
    #[inline]
    pub fn is_terminator(self) -> bool {
        matches!(
            self,
            Op::Ret
                | Op::Br
                | Op::CondBr
                | Op::Switch
                | Op::IndirectBr
                | Op::Invoke(_)
                | Op::CallBr(_)
                | Op::Resume
                | Op::Unreachable
        )
    }

    /// The call that a `call`, `invoke` or `callbr` makes.
    #[inline]
    pub fn call(self) -> Option<CallId> {
        match self {
            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => Some(call),
            _ => None,
        }
    }

    /// The name in textual IR.
    pub fn keyword(self) -> &'static str {
        match self {
            Op::Ret => "ret",
            Op::Br | Op::CondBr => "br",
            Op::Switch => "switch",
            Op::IndirectBr => "indirectbr",
            Op::Invoke(_) => "invoke",
            Op::CallBr(_) => "callbr",
            Op::Resume => "resume",
            Op::Unreachable => "unreachable",
            Op::FNeg => "fneg",
            Op::Binary(op) => op.keyword(),
            Op::Cast(op) => op.keyword(),
            Op::ICmp(_) => "icmp",
            Op::FCmp(_) => "fcmp",
            Op::Select => "select",
            Op::Freeze => "freeze",
            Op::Phi => "phi",
            Op::ExtractElement => "extractelement",
            Op::InsertElement => "insertelement",
            Op::ShuffleVector => "shufflevector",
            Op::ExtractValue => "extractvalue",
            Op::InsertValue => "insertvalue",
            Op::Alloca { .. } => "alloca",
            Op::Load(_) => "load",
            Op::Store(_) => "store",
            Op::Gep { .. } => "getelementptr",
            Op::Fence { .. } => "fence",
            Op::CmpXchg { .. } => "cmpxchg",
            Op::AtomicRmw(..) => "atomicrmw",
            Op::Call(_) => "call",
            Op::VaArg => "va_arg",
            Op::LandingPad { .. } => "landingpad",
        }
    }
}

keywords! {
    /// An operation on two values of one type.
    BinaryOp {
        Add = "add", Sub = "sub", Mul = "mul",
        UDiv = "udiv", SDiv = "sdiv", URem = "urem", SRem = "srem",
        Shl = "shl", LShr = "lshr", AShr = "ashr",
        And = "and", Or = "or", Xor = "xor",
        FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv", FRem = "frem",
    }
}

impl BinaryOp {
    /// Whether the operands are floats.
    pub fn is_float(self) -> bool {
        self as u8 >= BinaryOp::FAdd as u8
    }

    /// The operation on floats that has this one's number in bitcode, or else this one.
    pub fn on_floats(self) -> BinaryOp {
        match self {
            BinaryOp::Add => BinaryOp::FAdd,
            BinaryOp::Sub => BinaryOp::FSub,
            BinaryOp::Mul => BinaryOp::FMul,
            BinaryOp::SDiv => BinaryOp::FDiv,
            BinaryOp::SRem => BinaryOp::FRem,
            _ => self,
        }
    }
}

keywords! {
    /// A conversion, in the order of bitcode's numbers.
    CastOp {
        Trunc = "trunc", ZExt = "zext", SExt = "sext",
        FpToUi = "fptoui", FpToSi = "fptosi", UiToFp = "uitofp", SiToFp = "sitofp",
        FpTrunc = "fptrunc", FpExt = "fpext",
        PtrToInt = "ptrtoint", IntToPtr = "inttoptr",
        Bitcast = "bitcast", AddrSpaceCast = "addrspacecast", PtrToAddr = "ptrtoaddr",
    }
}

keywords! {
    /// The condition of `icmp`, in the order of bitcode's numbers.
    IntPredicate {
        Eq = "eq", Ne = "ne",
        Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule",
        Sgt = "sgt", Sge = "sge", Slt = "slt", Sle = "sle",
    }
}

keywords! {
    /// The condition of `fcmp`. As a number, its bits are equal, greater, less and unordered.
    FloatPredicate {
        False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge",
        Olt = "olt", Ole = "ole", One = "one", Ord = "ord",
        Uno = "uno", Ueq = "ueq", Ugt = "ugt", Uge = "uge",
        Ult = "ult", Ule = "ule", Une = "une", True = "true",
    }
}

keywords! {
    /// The ordering of an atomic operation, in the order of bitcode's numbers.
    Ordering {
        Unordered = "unordered", Monotonic = "monotonic",
        Acquire = "acquire", Release = "release", AcqRel = "acq_rel", SeqCst = "seq_cst",
    }
}

keywords! {
    /// The operation of `atomicrmw`, in the order of bitcode's numbers.
    RmwOp {
        Xchg = "xchg", Add = "add", Sub = "sub",
        And = "and", Nand = "nand", Or = "or", Xor = "xor",
        Max = "max", Min = "min", UMax = "umax", UMin = "umin",
        FAdd = "fadd", FSub = "fsub", FMax = "fmax", FMin = "fmin",
        UIncWrap = "uinc_wrap", UDecWrap = "udec_wrap",
        USubCond = "usub_cond", USubSat = "usub_sat",
        FMaximum = "fmaximum", FMinimum = "fminimum",
    }
}

/// How an instruction touches memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// As written, or else the default for the type.
    pub align: Align,
    pub volatile: bool,
    /// `None` unless the access is atomic.
    pub ordering: Option<Ordering>,
    /// `syncscope("singlethread")`. Any other scope is the whole system.
    pub single_thread: bool,
}

/// Poison and fast-math flags, and the attachments that are only present or absent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(u32);

impl Flags {
    pub const NONE: Flags = Flags(0);
    pub const NUW: Flags = Flags(1);
    /// `nsw`, or `nusw` on `getelementptr`.
    pub const NSW: Flags = Flags(1 << 1);
    pub const EXACT: Flags = Flags(1 << 2);
    pub const DISJOINT: Flags = Flags(1 << 3);
    pub const NNEG: Flags = Flags(1 << 4);
    pub const SAME_SIGN: Flags = Flags(1 << 5);
    /// Always comes with `NSW`.
    pub const INBOUNDS: Flags = Flags(1 << 6);
    pub const NNAN: Flags = Flags(1 << 8);
    pub const NINF: Flags = Flags(1 << 9);
    pub const NSZ: Flags = Flags(1 << 10);
    pub const ARCP: Flags = Flags(1 << 11);
    pub const CONTRACT: Flags = Flags(1 << 12);
    pub const AFN: Flags = Flags(1 << 13);
    pub const REASSOC: Flags = Flags(1 << 14);
    /// Every fast-math flag.
    pub const FAST: Flags = Flags(0x7f << 8);
    /// `!nontemporal`.
    pub const NONTEMPORAL: Flags = Flags(1 << 16);
    /// `!unpredictable`.
    pub const UNPREDICTABLE: Flags = Flags(1 << 17);
    /// `!invariant.load`.
    pub const INVARIANT_LOAD: Flags = Flags(1 << 18);

    /// The flag that `word` spells.
    #[inline]
    pub fn from_keyword(word: &[u8]) -> Option<Flags> {
        Some(match word {
            b"nuw" => Flags::NUW,
            b"nsw" | b"nusw" => Flags::NSW,
            b"exact" => Flags::EXACT,
            b"disjoint" => Flags::DISJOINT,
            b"nneg" => Flags::NNEG,
            b"samesign" => Flags::SAME_SIGN,
            b"inbounds" => Flags::INBOUNDS | Flags::NSW,
            b"nnan" => Flags::NNAN,
            b"ninf" => Flags::NINF,
            b"nsz" => Flags::NSZ,
            b"arcp" => Flags::ARCP,
            b"contract" => Flags::CONTRACT,
            b"afn" => Flags::AFN,
            b"reassoc" => Flags::REASSOC,
            b"fast" => Flags::FAST,
            _ => return None,
        })
    }

    /// The flag that an attachment called `name` stands for, or none.
    #[inline]
    pub fn from_attachment(name: &[u8]) -> Flags {
        match name {
            b"nontemporal" => Flags::NONTEMPORAL,
            b"unpredictable" => Flags::UNPREDICTABLE,
            b"invariant.load" => Flags::INVARIANT_LOAD,
            _ => Flags::NONE,
        }
    }

    /// Whether all of `other` are set.
    #[inline]
    pub fn contains(self, other: Flags) -> bool {
        self.0 & other.0 == other.0
    }

    /// Whether any of `other` is set.
    #[inline]
    pub fn intersects(self, other: Flags) -> bool {
        self.0 & other.0 != 0
    }

    /// The flags that are set in either.
    pub const fn union(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }
}

impl BitOr for Flags {
    type Output = Flags;

    #[inline]
    fn bitor(self, other: Flags) -> Flags {
        self.union(other)
    }
}

impl BitOrAssign for Flags {
    #[inline]
    fn bitor_assign(&mut self, other: Flags) {
        *self = self.union(other);
    }
}

id! {
    /// A call in a body, resolved by [`Body::call`](crate::Body::call).
    CallId
}

keywords! {
    /// The marker before `call`.
    TailKind {
        Tail = "tail",
        MustTail = "musttail",
        NoTail = "notail",
    }
}

/// All that a call has besides its arguments.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub callee: Callee,
    /// The function type at the call, which need not be the callee's own.
    pub signature: Type,
    pub convention: CallingConvention,
    pub tail: Option<TailKind>,
    /// Those at the call alone; [`Function::call_has`](crate::Function::call_has) also asks the callee.
    pub attrs: Attrs,
    pub result_attrs: Attrs,
    pub(crate) argument_attrs: Span,
    pub(crate) bundles: Span,
}

impl Call {
    /// A C call without attributes.
    pub fn new(callee: Callee, signature: Type) -> Call {
        Call {
            callee,
            signature,
            convention: CallingConvention::C,
            tail: None,
            attrs: Attrs::default(),
            result_attrs: Attrs::default(),
            argument_attrs: Span::default(),
            bundles: Span::default(),
        }
    }
}

/// What a call calls.
#[derive(Clone, Copy, Debug)]
pub enum Callee {
    /// A pointer. [`Function::global`](crate::Function::global) tells a direct call.
    Value(Value),
    /// Any `llvm.*` function, declared or not, with its whole name.
    Intrinsic(Intrinsic, Bytes),
    Asm(InlineAsm),
}

/// An `asm` expression.
#[derive(Clone, Copy, Debug, Default)]
pub struct InlineAsm {
    pub text: Bytes,
    pub constraints: Bytes,
    pub side_effects: bool,
    pub align_stack: bool,
    pub intel_dialect: bool,
    pub can_unwind: bool,
}

/// An operand bundle, such as `"align"(ptr %p, i64 16)`. No stage needs the operands, so they are
/// read and dropped.
#[derive(Clone, Copy, Debug)]
pub struct Bundle {
    pub tag: Bytes,
}
