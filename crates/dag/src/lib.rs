//! The selection DAG. Internal to faro, with no stable API.
//!
//! One graph holds a whole function. Nodes lie in one array, block after block, each after its
//! operands; values cross joins as block parameters. A pass never edits the graph: it [sweeps](Sweep)
//! it backward, then [rebuilds](rebuild) it forward through a [`Builder`] that applies its rules.
//!
//! # Semantics
//!
//! - **Values** are integers, floats and vectors of them. A pointer is an `i64`. Operations apply
//!   lane by lane unless their [`Op`] says otherwise.
//! - **Poison** and **undef** belong to single lanes, and mean what LLVM's LangRef says. A poison
//!   operand lane poisons the result lane, except through the unchosen side of a select and through
//!   `Freeze`, which picks one value for all its users. A node whose poison-generating [`Flags`] do not
//!   hold gives poison.
//! - **A rewrite may only refine**: poison may become anything, undef may become any value but not
//!   poison, and a defined lane stays as it is.
//! - **Junk bits.** The DAG says nothing of the register bits above a type's width, and no node may
//!   depend on them. After legalisation the same holds for the spare bits of an odd integer, and for
//!   the padding lanes of a short vector, which never touch memory or trap.
//! - **Memory order.** Effects run in the order of the array. Each one, and each block, starts a new
//!   *epoch*. A plain load may be shared, narrowed, folded or moved within its epoch, and never
//!   leaves it. Loads and divisions are never speculated.
//! - **The floating-point environment is state**: a rounding mode and the like, and the exceptions
//!   raised so far. A call, inline assembly or an instruction that controls it is a *float barrier*.
//!   - In any function, a node that [uses the environment](Op::uses_environment) is never moved or
//!     shared across a barrier, except for a scalar compare. It may still be dropped or speculated,
//!     a rule may assume rounding to nearest, and nothing is promised of the exceptions.
//!   - In a [strict](Function::is_strict) function each such node is an effect, though it starts no
//!     epoch. It runs once and in order, and no rule rewrites it or looks through it. Whatever stands
//!     in for it is right in every rounding mode, and raises the same exceptions. No other node
//!     raises any, and neither does a padding lane.
//! - **Constants** belong to no block: the selector makes them where they are used.
//! - **Locations** and debug notes never count as uses, so they cannot change the code.

mod asm;
mod block_moves;
mod builder;
mod call;
pub mod combine;
mod constant;
mod control_flow;
mod environment;
mod fold;
mod graph;
mod ids;
pub mod induction;
pub mod interpret;
mod known;
pub mod legalize;
pub mod mask;
mod op;
pub mod place;
mod print;
mod rebuild;
mod registers;
mod shorthands;
mod subvector;
mod sweep;
mod switch;
mod tables;
mod target;
mod ty;
mod verify;
mod views;

pub use asm::{AsmInput, AsmOperand, AsmOutput, AsmSite, Constrained, Direction, InlineAsm};
pub use block_moves::{Moves, Overlap, Volatility, covering_moves};
pub use builder::{Builder, Rules, Values};
pub use call::{
    Call, CallSite, Clause, Convention, LandingPad, Passed, Passing, Signature, Tail, Unwind,
};
pub use constant::Scalar;
pub use faro_cfg::{Block, Cfg, Loop};
pub use faro_isa::{Reg, RegSet, Segment};
pub use graph::{Dag, Edge, Expr, Function, Goal, Graph, Location, Node, Note, Refusal, Variadic};
pub use ids::{AsmId, CallId, JumpTableId, LanesId, LimbsId, MaskId, SlotId, SymbolId, Value};
pub use known::KnownBits;
pub use mask::{Lane, Mask};
pub use op::{
    Atomic, Checked, EnvironmentUse, Extremum, Flags, FloatCond, FramePlace, IntCond, Kind,
    Machine, Op, Reduction, Rounding, Sign, Spread,
};
pub use rebuild::{Rewrite, rebuild};
pub use registers::{MaskForm, VectorRegisters};
pub use shorthands::Exit;
pub use sweep::Sweep;
pub use switch::{Case, SwitchStyle};
pub use tables::{Interner, Reach, Slot, SlotRole, Symbol, SymbolName, Tables, TlsModel};
pub use target::{Context, Target};
pub use ty::{Type, low_bits, sign_extend};

pub type HashMap<K, V> = hashbrown::HashMap<K, V, rustc_hash::FxBuildHasher>;
pub type HashSet<T> = hashbrown::HashSet<T, rustc_hash::FxBuildHasher>;
