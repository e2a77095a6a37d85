//! Generic vector operations that are one instruction.

use super::*;

impl Selector<'_> {
    pub(super) fn vector(&mut self, _: Value) -> Option<Reg> {
        None
    }
}
