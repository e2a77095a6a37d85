//! What a function keeps beside its code, from selection to emission.

use faro_dag::{AsmOperand, Call, CallId, Goal, InlineAsm, Slot, SlotId, Symbol, SymbolId};
use faro_isa::{FeatureSet, RegSet, Width};
use smallvec::SmallVec;

use super::debug::DebugInfo;
use super::inst::Address;
use crate::Options;
use crate::frame::FrameKind;
use crate::ids::{BlockId, IdVec, PoolId, SpillSlot};

#[derive(Default)]
pub struct Info {
    /// The signature, goal, labels and landing pads.
    pub header: faro_dag::Function,
    pub options: Options,
    pub features: FeatureSet,
    /// The registers that the function must leave as it found them, unless they hold its results.
    pub callee_saved: RegSet,
    pub symbols: Vec<Symbol>,
    pub calls: Vec<Call>,
    pub asms: Vec<InlineAsm>,
    /// For each entry, the number of an edge of the block that jumps through the table.
    pub jump_tables: Vec<Vec<u32>>,
    pub pool: IdVec<PoolId, PoolEntry>,
    pub slots: Vec<Slot>,
    /// In the order of the code.
    pub lifetimes: Vec<LifetimeMarker>,
    pub spill_slots: IdVec<SpillSlot, Width>,
    /// Whether the stack pointer moves after the prologue.
    pub has_dynamic_stack: bool,
    /// Whether there is a fence, or a volatile or atomic access, so that no access may pass another.
    pub has_ordered_accesses: bool,
    /// That of the widest vector operand, if there is any.
    pub vector_width: Option<Width>,
    /// Settled by `reserve-registers`.
    pub frame_kind: FrameKind,
    pub debug: DebugInfo,
}

/// The bytes of a constant in memory.
pub type PoolEntry = SmallVec<[u8; 32]>;

#[derive(Clone, Copy, Debug)]
pub struct LifetimeMarker {
    pub block: BlockId,
    pub slot: SlotId,
    pub lifetime: Lifetime,
}

/// A slot's content matters only from a start to the next end.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Lifetime {
    Starts,
    Ends,
}

/// What `$0`, `$1` and so on stand for in the template of inline assembly.
#[derive(Clone, Copy, Debug)]
pub enum AsmArgument<R> {
    Register(R, Width),
    Memory(Address<R>),
    Other(AsmOperand),
}

impl<R: Copy> AsmArgument<R> {
    pub fn map<S>(self, mut f: impl FnMut(R) -> S) -> AsmArgument<S> {
        match self {
            AsmArgument::Register(reg, width) => AsmArgument::Register(f(reg), width),
            AsmArgument::Memory(address) => AsmArgument::Memory(address.map(|reg, _, _| f(reg))),
            AsmArgument::Other(other) => AsmArgument::Other(other),
        }
    }

    pub fn address(&self) -> Option<&Address<R>> {
        match self {
            AsmArgument::Memory(address) => Some(address),
            _ => None,
        }
    }
}

impl Info {
    /// Empties the tables that selection appends to. It replaces the others.
    pub fn clear(&mut self) {
        self.pool.clear();
        self.lifetimes.clear();
        self.spill_slots.clear();
        self.has_dynamic_stack = false;
        self.has_ordered_accesses = false;
        self.vector_width = None;
        self.debug.clear();
    }

    pub fn optimizes(&self) -> bool {
        self.header.goal != Goal::QuickCompile
    }

    /// Whether some call may return a second time, from anywhere after it.
    pub fn calls_setjmp(&self) -> bool {
        self.calls.iter().any(|call| call.returns_twice)
    }

    pub fn symbol(&self, id: SymbolId) -> Symbol {
        self.symbols[id.index()]
    }

    pub fn call(&self, id: CallId) -> &Call {
        &self.calls[id.index()]
    }
}
