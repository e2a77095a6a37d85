//! What a node does. Operands are listed as `(a, b)`, and have the node's type unless said.

use faro_isa::{Decorations, Reg};

use crate::{
    AsmId, CallId, JumpTableId, LanesId, LimbsId, MaskId, Segment, SlotId, SymbolId, Type,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Op {
    // Constants.
    Undef,
    Poison,
    /// The bits of an element of at most 64 bits, integer or float, in every lane.
    Const(u64),
    /// The bits of a wider element, in every lane.
    WideConst(LimbsId),
    /// A vector whose lanes, of at most 64 bits, are not all the same.
    Lanes(LanesId),
    /// A symbol's address plus an offset.
    Symbol(SymbolId, i32),
    /// The address of a place in the frame.
    Frame(FramePlace),

    /// `(parts..)`: a value of an illegal type, as the legal values that hold it. Only the
    /// legaliser sees one.
    Parts,

    // Values that stay where they are.
    /// A parameter of its block.
    Parameter,
    /// Where a segment starts at this moment, which any call or assembly may change. An access adds
    /// its pointer to a base of its own epoch.
    SegmentBase(Segment),
    /// What a register holds on entry to the function.
    Argument(Reg),
    /// `(call)`: one result of a call or other effect. It follows the effect, or opens a successor
    /// if the effect ends its block.
    Result(u32),
    /// `(call)`: the exception (0) or its selector (1), in the call's unwind successor.
    Caught(u32),
    Freeze,
    /// `(a)`: the same value, opaque to every rule. It keeps arithmetic from being regrouped.
    Opaque,

    // Integers. A shift by the width or more is poison; a funnel shift's amount wraps.
    Add,
    Sub,
    Mul,
    MulHigh(Sign),
    Div(Sign),
    Rem(Sign),
    And,
    Or,
    Xor,
    Shl,
    Shr(Sign),
    /// `(high, low, amount)`, a rotate where the first two are one value.
    FunnelLeft,
    FunnelRight,
    Min(Sign),
    Max(Sign),
    Abs,
    AddSat(Sign),
    SubSat(Sign),
    ShlSat(Sign),
    CountOnes,
    LeadingZeros,
    TrailingZeros,
    ByteSwap,
    BitReverse,
    /// `(a, b)`: an `i1` that says whether the operation overflows. Its value is a separate node.
    Overflows(Checked, Sign),
    /// `(a, b)`: an `i1`. In a vector of wider lanes, true is all ones.
    Compare(IntCond),
    /// `(a, b)`: -1, 0 or 1, in a type of its own.
    ThreeWay(Sign),
    /// `(condition, if true, if false)`. One `i1` may choose between whole vectors.
    Select,
    /// `(a0, b0, a1, b1, ..)`: adds or subtracts two integers given as limbs, least significant
    /// first; an `i1` to carry in may come before them. A `Result` for each limb comes after it,
    /// then one each for the `i1`s of unsigned and signed overflow. The limbs are `i64`s or `i32`s.
    CarryChain(Checked),
    /// `(a0, b0, a1, b1, ..)`: an `i1` from comparing two such integers, by `Lt` or `Ge`.
    CompareLimbs(IntCond),

    // Floats.
    FAdd,
    FSub,
    FMul,
    FDiv,
    FNeg,
    FAbs,
    /// `(magnitude, sign)`
    CopySign,
    Sqrt,
    /// `(a, b, c)`: `a * b + c`, rounded once.
    Fma,
    Round(Rounding),
    FMin(Extremum),
    FMax(Extremum),
    Canonicalize,
    /// Like `Compare`.
    FCompare(FloatCond),
    /// `(a)`: an `i1`, by the class bits of `llvm.is.fpclass`.
    IsClass(u16),

    // Conversions, from the operand's type to the node's.
    Trunc,
    Extend(Sign),
    FloatExtend,
    FloatTrunc,
    /// Toward zero; poison out of range.
    FloatToInt(Sign),
    /// Toward zero; clamped, and 0 for a NaN.
    FloatToIntSat(Sign),
    /// In the current rounding mode, as `lrint`.
    RoundToInt,
    IntToFloat(Sign),
    Bitcast,

    // Lanes.
    /// `(sources..)`: vectors of the node's element type, each of any length.
    Shuffle(MaskId),
    /// `(scalars..)`: one for each lane.
    Build,
    /// `(scalar)`: in lane 0, with the other lanes undef.
    FromScalar,
    /// `(vector)`
    Extract(u32),
    /// `(vector, i64 index)`: poison out of range.
    ExtractAt,
    /// `(vector, scalar, i64 index)`: poison out of range.
    InsertAt,
    /// `(vector)`: its lanes combined in any order.
    Reduce(Reduction),
    /// `(vector)`: its low bytes, or its bytes and then undef. A free view of one register.
    Resize,

    // Memory.
    /// `(address)`
    Load,
    /// `(address, value)`
    Store,
    /// A volatile or atomic access: done once, in order, and whole if it fits a register.
    OrderedLoad,
    OrderedStore,
    Atomic(Atomic),
    /// `(address, mask, lanes for where it is off)`
    MaskedLoad(Spread),
    /// `(address, mask, value)`
    MaskedStore(Spread),
    /// The calling thread's copy of a thread-local symbol.
    ThreadLocal(SymbolId),
    /// `(i64 bytes)`: grows the frame, and gives an address aligned to 2 to this power.
    Alloca(u8),
    StackSave,
    /// `(saved)`
    StackRestore,
    /// The slot's content matters only from a start to the next end.
    LifetimeStart(SlotId),
    LifetimeEnd(SlotId),
    /// `(values..)`: keeps them alive to here, and makes no code.
    KeepAlive,

    // The target's own operations.
    /// `(sources..)`: one instruction with no effect.
    Machine(Machine),
    /// `(sources..)`: an `i1`, from this condition code after the instruction.
    MachineTest(Machine, u8),
    /// `(sources..)`: an instruction that stays in order.
    MachineEffect(Machine),
    /// `(callee, register arguments..)`. With edges it ends its block: the first is the normal one,
    /// the second unwinds, and each successor has no other predecessor.
    Call(CallId),
    /// `(operands..)`: inline assembly. With edges it ends its block, as a call does.
    Asm(AsmId),

    // Terminators. Their block holds the edges.
    Jump,
    /// `(i1)`: the first edge if true, else the second.
    Branch,
    /// `(i64 index)`, which is in range.
    JumpTable(JumpTableId),
    /// `(address)` of one of the successors, each of which has no other predecessor.
    IndirectJump,
    /// `(register results..)`
    Return(CallId),
    /// `(callee, register arguments..)`
    TailCall(CallId),
    Unreachable,
}

/// How freely a node may be shared, moved and dropped. A node has the kind of its operation, except
/// that float operations are effects in a strict function.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    /// Belongs to no block.
    Constant,
    /// May be computed anywhere after its operands.
    Pure,
    /// Pure, but may fault or is dear: never speculated.
    Guarded,
    /// Has no effect, but is never shared, copied or moved.
    Pinned,
    Effect,
    Terminator,
}

impl Kind {
    /// Whether the node stays even if nothing uses it.
    #[inline]
    pub fn is_root(self) -> bool {
        matches!(self, Kind::Effect | Kind::Terminator)
    }
}

impl Op {
    #[inline]
    pub fn kind(self) -> Kind {
        match self {
            Op::Undef
            | Op::Poison
            | Op::Const(_)
            | Op::WideConst(_)
            | Op::Lanes(_)
            | Op::Symbol(..)
            | Op::Frame(_)
            | Op::Parts => Kind::Constant,
            Op::Div(_) | Op::Rem(_) | Op::Load | Op::ThreadLocal(_) => Kind::Guarded,
            Op::Parameter
            | Op::Argument(_)
            | Op::Result(_)
            | Op::Caught(_)
            | Op::SegmentBase(_)
            | Op::Freeze
            | Op::Opaque
            | Op::CarryChain(_) => Kind::Pinned,
            Op::Store
            | Op::OrderedLoad
            | Op::OrderedStore
            | Op::MaskedLoad(_)
            | Op::MaskedStore(_)
            | Op::Alloca(_)
            | Op::StackSave
            | Op::StackRestore
            | Op::LifetimeStart(_)
            | Op::LifetimeEnd(_)
            | Op::KeepAlive
            | Op::Atomic(_)
            | Op::MachineEffect(_)
            | Op::Call(_)
            | Op::Asm(_) => Kind::Effect,
            Op::Jump
            | Op::Branch
            | Op::JumpTable(_)
            | Op::IndirectJump
            | Op::Return(_)
            | Op::TailCall(_)
            | Op::Unreachable => Kind::Terminator,
            _ => Kind::Pure,
        }
    }

    /// The operation that gives the same result with its first two operands exchanged.
    #[inline]
    pub fn swapped(self) -> Option<Op> {
        match self {
            Op::Add
            | Op::Mul
            | Op::MulHigh(_)
            | Op::And
            | Op::Or
            | Op::Xor
            | Op::Min(_)
            | Op::Max(_)
            | Op::AddSat(_)
            | Op::FAdd
            | Op::FMul
            | Op::Overflows(Checked::Add | Checked::Mul, _) => Some(self),
            Op::Compare(cond) => Some(Op::Compare(cond.swap())),
            Op::FCompare(cond) => Some(Op::FCompare(cond.swap())),
            _ => None,
        }
    }
}

bitflags::bitflags! {
    /// Poison-generating flags, fast-math flags and hints.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct Flags: u16 {
        const NUW = 1;
        const NSW = 1 << 1;
        /// With `NUW` on the truncation of an argument or a result: it is not poison either.
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NONNEGATIVE = 1 << 4;
        /// A bit count of 0, or the absolute value of the least number, is poison.
        const EDGE_POISON = 1 << 5;
        const NO_NAN = 1 << 6;
        const NO_INF = 1 << 7;
        const NO_SIGNED_ZERO = 1 << 8;
        const RECIPROCAL = 1 << 9;
        const CONTRACT = 1 << 10;
        const APPROXIMATE = 1 << 11;
        const REASSOCIATE = 1 << 12;
        /// A select that is better left a select.
        const UNPREDICTABLE = 1 << 13;
        /// A store that may bypass the caches. A whole vector register of it is aligned.
        const NONTEMPORAL = 1 << 14;
        /// A compare in a strict function that raises "invalid" for a quiet NaN too.
        const SIGNALING = 1 << 15;

        /// The poison-generating flags of integers.
        const POISON = (1 << 6) - 1;
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Sign {
    Unsigned,
    Signed,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Checked {
    Add,
    Sub,
    Mul,
}

impl Checked {
    pub fn op(self) -> Op {
        match self {
            Checked::Add => Op::Add,
            Checked::Sub => Op::Sub,
            Checked::Mul => Op::Mul,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum IntCond {
    Eq,
    Ne,
    Lt(Sign),
    Le(Sign),
    Gt(Sign),
    Ge(Sign),
}

impl IntCond {
    pub fn invert(self) -> IntCond {
        use IntCond::{Eq, Ge, Gt, Le, Lt, Ne};
        match self {
            Eq => Ne,
            Ne => Eq,
            Lt(sign) => Ge(sign),
            Le(sign) => Gt(sign),
            Gt(sign) => Le(sign),
            Ge(sign) => Lt(sign),
        }
    }

    pub fn swap(self) -> IntCond {
        use IntCond::{Eq, Ge, Gt, Le, Lt, Ne};
        match self {
            Eq | Ne => self,
            Lt(sign) => Gt(sign),
            Le(sign) => Ge(sign),
            Gt(sign) => Lt(sign),
            Ge(sign) => Le(sign),
        }
    }

    /// `None` for `Eq` and `Ne`.
    pub fn sign(self) -> Option<Sign> {
        use IntCond::{Eq, Ge, Gt, Le, Lt, Ne};
        match self {
            Eq | Ne => None,
            Lt(sign) | Le(sign) | Gt(sign) | Ge(sign) => Some(sign),
        }
    }

    pub fn with_sign(self, sign: Sign) -> IntCond {
        use IntCond::{Eq, Ge, Gt, Le, Lt, Ne};
        match self {
            Eq | Ne => self,
            Lt(_) => Lt(sign),
            Le(_) => Le(sign),
            Gt(_) => Gt(sign),
            Ge(_) => Ge(sign),
        }
    }

    pub fn holds(self, order: std::cmp::Ordering) -> bool {
        use IntCond::{Eq, Ge, Gt, Le, Lt, Ne};
        match self {
            Eq => order.is_eq(),
            Ne => order.is_ne(),
            Lt(_) => order.is_lt(),
            Le(_) => order.is_le(),
            Gt(_) => order.is_gt(),
            Ge(_) => order.is_ge(),
        }
    }
}

bitflags::bitflags! {
    /// The outcomes for which a float compare is true. The bits are those of LLVM's predicates.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
    pub struct FloatCond: u8 {
        const EQUAL = 1;
        const GREATER = 2;
        const LESS = 4;
        const UNORDERED = 8;
    }
}

impl FloatCond {
    pub fn invert(self) -> FloatCond {
        !self
    }

    pub fn swap(self) -> FloatCond {
        let sides = FloatCond::LESS | FloatCond::GREATER;
        if (self & sides).bits().count_ones() == 1 { self ^ sides } else { self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Rounding {
    Down,
    Up,
    TowardZero,
    NearestEven,
    NearestAway,
    /// The current mode, as `rint`.
    Current,
    /// The current mode without the inexact exception, as `nearbyint`.
    CurrentQuiet,
}

/// What a float minimum or maximum makes of NaNs and of the two zeros.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Extremum {
    /// `a < b ? a : b`, or `>` for a maximum: the second operand for a NaN and for two zeros.
    Second,
    /// `llvm.minnum`: skips a NaN; either zero.
    SkipNan,
    /// `llvm.minimumnum`: skips a NaN; -0 is less than +0.
    SkipNanOrderZeros,
    /// `llvm.minimum`: a NaN wins; -0 is less than +0.
    KeepNan,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Reduction {
    Add,
    Mul,
    And,
    Or,
    Xor,
    Min(Sign),
    Max(Sign),
    FAdd,
    FMul,
    FMin(Extremum),
    FMax(Extremum),
}

impl Reduction {
    /// The operation that combines two lanes.
    pub fn step(self) -> Op {
        match self {
            Reduction::Add => Op::Add,
            Reduction::Mul => Op::Mul,
            Reduction::And => Op::And,
            Reduction::Or => Op::Or,
            Reduction::Xor => Op::Xor,
            Reduction::Min(sign) => Op::Min(sign),
            Reduction::Max(sign) => Op::Max(sign),
            Reduction::FAdd => Op::FAdd,
            Reduction::FMul => Op::FMul,
            Reduction::FMin(kind) => Op::FMin(kind),
            Reduction::FMax(kind) => Op::FMax(kind),
        }
    }
}

/// An operation on aligned memory that other threads see whole and in order.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Atomic {
    /// `(address)`, of a 16-byte vector. A word needs only `OrderedLoad`.
    Load,
    /// `(address, value)`, likewise.
    Store,
    /// `(address, word)`: gives the old word.
    Exchange,
    Add,
    /// `(address, word)`: gives only whether the new word is not zero, as `Result(0)`.
    And,
    Or,
    Xor,
    /// `(address, position)`: changes one bit of a word of the position's type, of 16 bits or more,
    /// and gives the old bit as `Result(0)`. The position is within the word.
    SetBit,
    ClearBit,
    FlipBit,
    /// `(address, expected, new)`: gives the old integer, and whether it was replaced as `Result(0)`.
    /// A legalised `i128` is two limbs in each place, and comes as `Result`s 1 and 2.
    CompareExchange,
    Fence,
    /// It makes no code, but no access moves across it.
    CompilerFence,
}

/// Where in memory the lanes of a masked access lie.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Spread {
    /// Each in its place in a whole vector.
    InPlace,
    /// Only those that are on, as in an array: expand and compress.
    Packed,
    /// The address is a vector: gather and scatter.
    Scattered,
}

impl Spread {
    /// The bytes from one lane to the next. An array pads its elements, and a vector does not.
    pub fn stride(self, element: Type) -> u32 {
        match (self, element.bytes()) {
            (Spread::Packed, bytes) => bytes.next_power_of_two().min(bytes.next_multiple_of(16)),
            (_, bytes) => bytes,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum FramePlace {
    Slot(SlotId),
    /// The first argument on the stack. The return address lies 8 bytes below it.
    Incoming,
    /// Where the next call's first stack argument goes.
    Outgoing,
    /// Where the caller's frame pointer is saved. It gives the function a frame pointer.
    FramePointer,
}

/// An instruction in the target's numbering, and its immediate.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Machine {
    pub code: u16,
    pub immediate: Option<u8>,
    pub environment: EnvironmentUse,
    pub decorations: Decorations,
}

/// What an instruction has to do with the floating-point environment.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum EnvironmentUse {
    None,
    /// It obeys the environment's modes, and may raise exceptions.
    Computes,
    /// It reads or writes the environment itself.
    Controls,
}
