//! x86-64 machine IR, the passes over it, and its emission. Internal to faro, with no stable API.
//!
//! A function is first an [`ssa::Function`], over virtual registers. Register allocation turns it
//! into an [`allocated::Function`], which [`emit`] writes. Each file in [`passes`] is one pass, and
//! takes only the form that it may change. `faro-codegen` puts them in order.

mod analysis;
mod emit;
mod frame;
mod ids;
mod ir;
mod options;
pub mod passes;
pub mod verify;

pub use emit::{Destination, emit};
pub use frame::MAX_FRAME_BYTES;
pub use ids::{BlockId, EdgeId, Id, IdVec, InstId, PoolId, Span, SpillSlot};
pub use ir::cfg::{Block, Cfg, Edge};
pub use ir::debug::{Constant as DebugConstant, Note, NoteEvent, NoteValue};
pub use ir::info::{AsmArgument, Info, Lifetime, LifetimeMarker, PoolEntry};
pub use ir::inst::{Address, Anchor, Condition, Inst, Opcode, Operand, Role};
pub use ir::{allocated, ssa};
pub use options::{FramePointer, Options, ZeroedRegisters};

type HashMap<K, V> = hashbrown::HashMap<K, V, rustc_hash::FxBuildHasher>;
