//! Internal to faro, with no stable API: machine code to assembly text or ELF.
//!
//! 1. The module's globals are entered in [`Symbols`], which is then frozen.
//! 2. Each thread keeps one [`Fragment`]. For a function or a group of globals it calls
//!    [`Fragment::begin`], writes instructions and data, and calls [`Fragment::finish`].
//! 3. The [`Finished`] fragments are appended to an [`Output`] in source order.
//!
//! Assembly and objects come from the same calls, so they cannot disagree.

mod cfi;
mod data;
mod debug_info;
mod error;
mod exception;
mod fragment;
mod inst;
mod item;
pub mod leb;
mod line_tables;
mod object;
mod output;
mod reg;
mod section;
mod symbol;
mod text;

pub use cfi::{Cfi, CfiSection};
pub use debug_info::{
    DebugInfoSink, DebugRecord, DebugRecordKind, DebugTables, DebugVariable, ExpressionId,
    FrameAddress, VarBinding, VarLocation, VariableId,
};
pub use error::Error;
pub use exception::{Action, ExceptionTable, Landing};
pub use fragment::{Finished, Fragment};
pub use inst::{Inst, Mem, Operand, Prefixes};
pub use item::{Alignment, Item, Location};
pub use line_tables::SourceFile;
pub use object::Compression;
pub use output::{Format, Header, Image, Output, Syntax};
pub use reg::{RegKind, RegName};
pub use section::{Group, Section, SectionFlags, SectionKind};
pub use symbol::{
    Attributes, Binding, Label, Reference, Reloc, Symbol, SymbolKind, Symbols, Visibility,
};
