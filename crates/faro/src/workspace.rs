//! What a thread keeps from one module to the next: the code generator's memory and shuffle plans.
//! Making them anew takes a quarter of the time of a small module, and a JIT compiles many.

use std::cell::Cell;

use faro_codegen::Compiler;
use faro_dag::Dag;

/// A workspace goes once it has served so much input. That bounds what an idle thread holds.
const MAX_INPUT_BYTES: usize = 1 << 20;

/// Nothing in it depends on a module, so the output does not depend on what was compiled before.
#[derive(Default)]
pub struct Workspace {
    pub dag: Dag,
    pub compiler: Compiler,
    input_bytes: usize,
}

thread_local! {
    static SPARE: Cell<Option<Box<Workspace>>> = const { Cell::new(None) };
}

impl Workspace {
    pub fn take() -> Box<Workspace> {
        SPARE.try_with(Cell::take).ok().flatten().unwrap_or_default()
    }

    /// Only after jobs that ran to their end: one that stopped may have left any state behind.
    pub fn put_back(mut self: Box<Workspace>, input_bytes: usize) {
        self.input_bytes += input_bytes;
        if self.input_bytes <= MAX_INPUT_BYTES {
            // A thread that is ending has nowhere to keep it.
            _ = SPARE.try_with(|spare| spare.set(Some(self)));
        }
    }
}
