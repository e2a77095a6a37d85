//! Numbers into the flat arrays of a graph and its tables, and runs of their items.

use std::ops::Range;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// A node, and the value that it gives. An operand's number is less than its user's, if both
    /// are in one block.
    Value,
    MaskId,
    LanesId,
    LimbsId,
    SymbolId,
    SlotId,
    CallId,
    AsmId,
    JumpTableId,
}

impl Value {
    pub(crate) const NONE: Value = Value(u32::MAX);
}

#[inline]
pub(crate) fn slice<'a, T>(items: &'a [T], range: &Range<u32>) -> &'a [T] {
    &items[range.start as usize..range.end as usize]
}

pub(crate) fn append<T: Copy>(items: &mut Vec<T>, more: &[T]) -> Range<u32> {
    items.extend_from_slice(more);
    (items.len() - more.len()) as u32..items.len() as u32
}
