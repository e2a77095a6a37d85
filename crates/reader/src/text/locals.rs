//! The names of one body's values and blocks.

use std::hash::BuildHasher;
use std::ops::Range;

use faro_ir::{Block, Position, Type, Value};
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::cursor::Ident;

/// What a name stands for.
#[derive(Clone, Copy)]
pub enum Meaning {
    /// Nothing yet; it was first used here.
    Pending(Position),
    Value(Value, Type),
    Block(Block),
}

/// An index into [`Locals::meanings`].
pub type Slot = u32;

const NO_SLOT: Slot = u32::MAX;

/// A use of a value before its definition.
pub struct ForwardUse {
    pub slot: Slot,
    pub ty: Type,
    pub position: Position,
}

struct Named {
    hash: u32,
    slot: Slot,
    spelling: Range<u32>,
}

#[derive(Default)]
pub struct Locals {
    pub(super) meanings: Vec<Meaning>,
    pub(super) forward_uses: Vec<ForwardUse>,
    /// The number that the next value or block without a name gets.
    pub(super) next_number: u32,
    /// The slots of small numbers. Larger ones, which only people write, are hashed like names.
    numbered: Vec<Slot>,
    dense_limit: usize,
    named: HashTable<Named>,
    spellings: Vec<u8>,
}

impl Locals {
    /// Forgets everything, before a body of `size` bytes.
    pub(super) fn reset(&mut self, size: usize) {
        self.meanings.clear();
        self.forward_uses.clear();
        self.next_number = 0;
        self.numbered.clear();
        self.dense_limit = size;
        self.spellings.clear();
        self.named.clear();
        // Clearing takes time in proportion to capacity, so one huge body must not slow the rest.
        self.named.shrink_to(size.max(1024), |named| spread(named.hash));
    }

    /// The slot of a name that stands at `position`.
    #[inline(always)]
    pub(super) fn slot(&mut self, name: &Ident, position: Position) -> Slot {
        match *name {
            Ident::Number(number) => match self.numbered.get(number as usize) {
                Some(&slot) if slot != NO_SLOT => slot,
                _ => self.new_number(number, position),
            },
            Ident::Name(ref name) => self.named_slot(name, 0, position),
        }
    }

    #[inline(always)]
    pub(super) fn meaning_of_number(&self, number: u32) -> Option<Meaning> {
        self.meanings.get(*self.numbered.get(number as usize)? as usize).copied()
    }

    #[inline]
    fn new_number(&mut self, number: u32, position: Position) -> Slot {
        let index = number as usize;
        if index >= self.dense_limit {
            return self.named_slot(&number.to_le_bytes(), 1, position);
        }
        if index >= self.numbered.len() {
            self.numbered.resize(index + 64, NO_SLOT);
        }
        self.numbered[index] = self.meanings.len() as Slot;
        self.meanings.push(Meaning::Pending(position));
        self.numbered[index]
    }

    /// The lowest bit of a hash is `is_number`, so that no number is taken for a name.
    fn named_slot(&mut self, spelling: &[u8], is_number: u32, position: Position) -> Slot {
        let hash = (FxBuildHasher.hash_one(spelling) as u32) << 1 | is_number;
        let is_it = |named: &Named| {
            named.hash == hash
                && self.spellings[named.spelling.start as usize..named.spelling.end as usize]
                    == *spelling
        };
        if let Some(named) = self.named.find(spread(hash), is_it) {
            return named.slot;
        }
        let (slot, start) = (self.meanings.len() as Slot, self.spellings.len() as u32);
        self.meanings.push(Meaning::Pending(position));
        self.spellings.extend_from_slice(spelling);
        let named = Named { hash, slot, spelling: start..self.spellings.len() as u32 };
        self.named.insert_unique(spread(hash), named, |named| spread(named.hash));
        slot
    }
}

/// Widens a stored hash, as the table reads both its lowest and its highest bits.
#[inline]
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash >> 1)
}
