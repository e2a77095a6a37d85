//! What the DAG needs to know of x86-64: its rules for scalars, vectors and intrinsics, its calling
//! conventions and its assembly constraints. Internal to faro, with no stable API.
//!
//! [`Subtarget`] answers the DAG's questions while a function is lowered, combined and legalised.
//! Everything here builds DAG nodes. Machine instructions begin in `faro-select`.

mod avx512;
mod convention;
mod hints;
mod inline_asm;
mod intrinsics;
mod nodes;
mod scalar;
pub mod shuffles;
mod subtarget;
mod target;
mod vector;

pub use avx512::fold::run as fold_masks;
pub use convention::callee_saved;
pub use nodes::{class_of, op_of};
pub use subtarget::Subtarget;
pub use vector::{native, uncast};
