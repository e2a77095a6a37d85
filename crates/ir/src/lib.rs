//! LLVM IR as faro holds it: types, constants, globals, function bodies, the verifier and the printer.
//!
//! This crate is internal to faro; its interface may change in any release.
//!
//! A [`Module`] holds the top-level entities, and is frozen once read. Each function's [`Body`] is
//! read later, on any thread, into arenas that are reused. The types and constants that a body adds
//! live in its own [`Pool`], and a [`Scope`] resolves an id whichever pool holds it. A [`Function`]
//! is the view that later stages use: a body together with its module.
//!
//! Names of values, blocks and types are dropped, and so are attributes that cannot change code.

#[macro_use]
mod macros;

mod attributes;
mod body;
mod constants;
mod error;
mod expressions;
mod fold;
mod instructions;
mod intrinsics;
mod layout;
pub mod limits;
pub mod metadata;
mod module;
mod placement;
mod pool;
mod print;
mod promote;
mod types;
mod typing;
pub mod verdicts;
mod verify;

pub use attributes::{Attr, Attrs, CallingConvention, ParamAttrs};
pub use body::{Block, Body, Function, Inst, Instruction, Value};
pub use constants::{Const, Constant};
pub use error::{Diagnostic, Error, Position, Result};
pub use instructions::{
    Access, BinaryOp, Bundle, Call, CallId, Callee, CastOp, Flags, FloatPredicate, InlineAsm,
    IntPredicate, Op, Ordering, RmwOp, TailKind,
};
pub use intrinsics::{Constrained, Intrinsic, TypePattern};
pub use layout::Align;
pub use metadata::Md;
pub use module::{
    Comdat, ComdatId, ComdatKind, Global, GlobalId, GlobalKind, Header, Linkage, Module, Name,
    TlsModel, UnnamedAddr, Variable, Visibility,
};
pub use placement::{CodeModel, Placement};
pub use pool::{Bytes, Interner, Pool, Scope};
pub use print::Printer;
pub use promote::promote;
pub use types::{FloatKind, Type, TypeKind};
pub use verify::{Verifier, verify_module};
