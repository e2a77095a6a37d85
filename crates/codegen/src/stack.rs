//! How much stack a compiled function takes.

use crate::Compiler;

/// What the stack is aligned to at a call.
const CALL_ALIGNMENT: u64 = 16;

#[derive(Clone, Copy, Debug)]
pub struct StackUse {
    /// The most that the prologue lowers the stack pointer by. As in llc, this counts neither the
    /// return address nor the red zone.
    pub bytes: u64,
    /// Whether an `alloca` takes more as the function runs.
    pub is_dynamic: bool,
}

impl Compiler {
    /// That of the function that was compiled last.
    pub fn stack_use(&self) -> StackUse {
        let frame = &self.allocated.frame;
        let pushes = 8 * (frame.pushed.len() as u64 + u64::from(frame.kind.has_frame_pointer));
        let bytes = match frame.kind.realignment {
            // The return address and the pushes are rounded up to a place that is at worst just
            // short of being aligned.
            Some(alignment) => {
                let padding = alignment.saturating_sub(CALL_ALIGNMENT);
                (8 + pushes).next_multiple_of(CALL_ALIGNMENT) - 8 + padding + frame.adjustment
            }
            None => pushes + frame.adjustment,
        };
        StackUse { bytes, is_dynamic: frame.kind.is_dynamic }
    }
}
