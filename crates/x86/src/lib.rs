//! x86-64 code from a selection DAG. Internal to faro, with no stable API.
//!
//! [`Subtarget`] answers the DAG's questions while a function is lowered, combined and legalised.
//! [`Compiler`] runs the passes that `pipeline.rs` lists, and writes the code.

mod allocate;
mod convention;
mod emit;
mod frame;
mod hints;
mod inline_asm;
mod intrinsics;
mod late;
mod mir;
mod nodes;
mod options;
mod pipeline;
mod scalar;
mod select;
mod shuffles;
mod subtarget;
mod target;
mod variables;
mod vector;

pub use options::{FramePointer, Options};
pub use pipeline::{Compiler, Observer, State, pass_names};
pub use subtarget::Subtarget;
