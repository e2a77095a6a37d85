//! The names of one body's values and blocks.

use std::hash::BuildHasher;
use std::ops::Range;

use faro_ir::{Block, Position, Result, Type, Value, bail, ensure};
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::cursor::Ident;

/// What a name stands for.
#[derive(Clone, Copy)]
pub enum Meaning {
    /// Nothing yet.
    Pending,
    Value(Value, Type),
    Block(Block),
}

/// A small number is its own id. Names, and the large numbers that only people write, are hashed,
/// and get theirs from [`HASHED`] on.
pub type LocalId = u32;

const HASHED: LocalId = 1 << 31;

/// A use of a value before its definition.
pub struct ForwardUse {
    pub id: LocalId,
    pub ty: Type,
    pub position: Position,
}

struct Hashed {
    meaning: Meaning,
    /// Empty for a number.
    spelling: Range<u32>,
    number: Option<u32>,
}

#[derive(Default)]
pub struct Locals {
    pub(super) forward_uses: Vec<ForwardUse>,
    /// Where each entry of the body's block lists is written.
    pub(super) block_uses: Vec<Position>,
    /// The number that the next value or block without a name gets.
    next_number: u32,
    /// A number is small if it is below this.
    pub(super) small_limit: u32,
    numbered: Vec<Meaning>,
    hashed: Vec<Hashed>,
    /// A hash, and an index into `hashed`.
    table: HashTable<(u32, u32)>,
    spellings: Vec<u8>,
}

impl Locals {
    /// Forgets everything, before a body of `size` bytes.
    pub(super) fn reset(&mut self, size: usize) {
        self.forward_uses.clear();
        self.block_uses.clear();
        (self.next_number, self.small_limit) = (0, size as u32);
        self.numbered.clear();
        self.hashed.clear();
        self.spellings.clear();
        self.table.clear();
        // Clearing takes time in proportion to capacity, so one huge body must not slow the rest.
        self.table.shrink_to(size.max(1024), |entry| spread(entry.0));
    }

    #[inline(always)]
    pub(super) fn id(&mut self, name: &Ident) -> LocalId {
        match *name {
            Ident::Number(number) if number < self.small_limit => number,
            Ident::Number(number) => self.hashed_id(b"", Some(number)),
            Ident::Name(ref name) => self.hashed_id(name, None),
        }
    }

    /// The id of a value or block that is defined without a name.
    pub(super) fn next_id(&mut self) -> LocalId {
        self.id(&Ident::Number(self.next_number))
    }

    fn hashed_id(&mut self, spelling: &[u8], number: Option<u32>) -> LocalId {
        let hash = FxBuildHasher.hash_one((number.unwrap_or(0), spelling)) as u32;
        for &(other, index) in self.table.iter_hash(spread(hash)) {
            let known = &self.hashed[index as usize];
            if other == hash && known.number == number && self.spelling(known) == spelling {
                return HASHED + index;
            }
        }
        let (index, start) = (self.hashed.len() as u32, self.spellings.len() as u32);
        self.spellings.extend_from_slice(spelling);
        let spelling = start..self.spellings.len() as u32;
        self.hashed.push(Hashed { meaning: Meaning::Pending, spelling, number });
        self.table.insert_unique(spread(hash), (hash, index), |entry| spread(entry.0));
        HASHED + index
    }

    fn spelling(&self, hashed: &Hashed) -> &[u8] {
        &self.spellings[hashed.spelling.start as usize..hashed.spelling.end as usize]
    }

    #[inline(always)]
    pub(super) fn meaning(&self, id: LocalId) -> Meaning {
        match self.numbered.get(id as usize) {
            Some(&meaning) => meaning,
            None if id < HASHED => Meaning::Pending,
            None => self.hashed[(id - HASHED) as usize].meaning,
        }
    }

    #[inline(always)]
    pub(super) fn define(&mut self, id: LocalId, meaning: Meaning) -> Result<()> {
        if id == self.next_number && id as usize == self.numbered.len() {
            self.numbered.push(meaning);
            self.next_number += 1;
            return Ok(());
        }
        self.define_out_of_turn(id, meaning)
    }

    #[inline(never)]
    fn define_out_of_turn(&mut self, id: LocalId, meaning: Meaning) -> Result<()> {
        if !matches!(self.meaning(id), Meaning::Pending) {
            bail!("`%{}` is defined twice", self.name(id));
        }
        let hashed = id.checked_sub(HASHED).map(|index| &mut self.hashed[index as usize]);
        if let Some(number) = hashed.as_ref().map_or(Some(id), |hashed| hashed.number) {
            let next = self.next_number;
            ensure!(number >= next, "this must be numbered `%{next}` or higher");
            self.next_number = number.saturating_add(1);
        }
        match hashed {
            Some(hashed) => hashed.meaning = meaning,
            None => {
                self.numbered.resize(id as usize, Meaning::Pending);
                self.numbered.push(meaning);
            }
        }
        Ok(())
    }

    #[cold]
    pub(super) fn name(&self, id: LocalId) -> Ident<'_> {
        let Some(index) = id.checked_sub(HASHED) else { return Ident::Number(id) };
        let hashed = &self.hashed[index as usize];
        hashed.number.map_or(Ident::Name(self.spelling(hashed).into()), Ident::Number)
    }
}

/// Widens a stored hash, as the table reads both its lowest and its highest bits.
#[inline]
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
