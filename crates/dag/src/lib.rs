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
//!   `Freeze`, which picks one value for all its users. A broken promise in [`Flags`] gives poison.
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
mod builder;
mod call;
mod cfg;
pub mod combine;
mod constant;
mod environment;
mod fold;
mod graph;
pub mod induction;
pub mod interpret;
mod known;
pub mod legalize;
mod op;
pub mod place;
mod print;
mod rebuild;
mod shorthands;
mod subvector;
mod sweep;
mod switch;
mod tables;
mod target;
mod ty;
mod verify;

pub use asm::*;
pub use builder::{Builder, Expr, Rules, Values};
pub use call::*;
pub use cfg::{Cfg, Loop};
pub use constant::Scalar;
pub use faro_lanes::Lane;
pub use graph::*;
pub use known::KnownBits;
pub use op::*;
pub use rebuild::{Rewrite, rebuild};
pub use shorthands::Exit;
pub use sweep::Sweep;
pub use switch::Case;
pub use tables::*;
pub use target::{Context, Target};
pub use ty::{Type, low_bits, sign_extend};
