//! The language-specific data area, which tells a personality routine what each call site catches.

use hashbrown::HashMap;
use rustc_hash::FxBuildHasher;

use crate::Label;

/// A list of clauses in an [`ExceptionTable`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Action(pub(crate) u32);

impl Action {
    /// A landing pad that only cleans up, or the end of a list.
    const CLEANUP: Action = Action(0);
}

/// Where an exception from a call goes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Landing {
    pub pad: Label,
    pub action: Action,
}

/// One function's types, filters and actions. A type is a global's index, or `None` for the null that catches everything.
#[derive(Clone, Default, Debug)]
pub struct ExceptionTable {
    pub(crate) types: Vec<Option<u32>>,
    pub(crate) filters: Vec<u8>,
    pub(crate) actions: Vec<u8>,
    type_ids: HashMap<Option<u32>, i32, FxBuildHasher>,
    records: HashMap<(i32, Action), Action, FxBuildHasher>,
}

impl ExceptionTable {
    /// The selector that a `catch` of this type gives the landing pad: `llvm.eh.typeid.for`.
    pub fn type_id(&mut self, type_info: Option<u32>) -> i32 {
        *self.type_ids.entry(type_info).or_insert_with(|| {
            self.types.push(type_info);
            self.types.len() as i32
        })
    }

    /// The selector of a `filter` clause.
    pub fn filter_id(&mut self, types: &[Option<u32>]) -> i32 {
        let id = -1 - self.filters.len() as i32;
        for &type_info in types {
            let type_id = self.type_id(type_info);
            crate::leb::unsigned(&mut self.filters, type_id as u64);
        }
        self.filters.push(0);
        id
    }

    /// The action of a landing pad, given the selectors of its clauses in order.
    pub fn action(&mut self, clauses: &[i32], cleanup: bool) -> Action {
        let last = (cleanup && !clauses.is_empty()).then_some(&0);
        clauses
            .iter()
            .chain(last)
            .rev()
            .fold(Action::CLEANUP, |next, &clause| self.record(clause, next))
    }

    /// An action is one more than the offset of its first record; lists share their tails.
    fn record(&mut self, clause: i32, next: Action) -> Action {
        *self.records.entry((clause, next)).or_insert_with(|| {
            let action = Action(self.actions.len() as u32 + 1);
            crate::leb::signed(&mut self.actions, clause.into());
            let link = next
                .0
                .checked_sub(1)
                .map_or(0, |offset| i64::from(offset) - self.actions.len() as i64);
            crate::leb::signed(&mut self.actions, link);
            action
        })
    }
}
