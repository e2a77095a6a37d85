//! What nodes refer to by number. These tables outlive each rebuild of the graph.

use crate::{Call, InlineAsm, Lane, Scalar};
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use std::hash::{BuildHasher, Hash};
use std::ops::Range;

#[derive(Default)]
pub struct Tables {
    pub masks: Interner<Lane>,
    pub lanes: Interner<Scalar>,
    /// Least significant first.
    pub limbs: Interner<u64>,
    pub symbols: Interner<Symbol>,
    pub slots: Vec<Slot>,
    pub calls: Vec<Call>,
    pub asms: Vec<InlineAsm>,
    /// For each index, the number of an edge of the table's block.
    pub jump_tables: Vec<Vec<u32>>,
}

impl Tables {
    pub(crate) fn clear(&mut self) {
        self.masks.clear();
        self.lanes.clear();
        self.limbs.clear();
        self.symbols.clear();
        self.slots.clear();
        self.calls.clear();
        self.asms.clear();
        self.jump_tables.clear();
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Symbol {
    pub name: SymbolName,
    pub reach: Reach,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum SymbolName {
    /// By its index in the module.
    Global(u32),
    /// The second name of an exported global, which nothing can preempt.
    LocalName(u32),
    /// In libc, libm or libgcc.
    Runtime(&'static str),
    /// An address-taken block, by its function's index and its own in that function's IR.
    Label { function: u32, block: u32 },
}

/// How code gets at a symbol.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Reach {
    /// It is in this executable or library.
    Local,
    /// Its address is in the GOT, and calls go through the PLT.
    Preemptible,
    /// Calls go through the GOT too.
    NoPlt,
    /// Its address is in the GOT, and may be too far for the linker to compute it in the code instead.
    Far,
    /// The linker writes all 64 bits of its address into the code.
    Absolute,
    ThreadLocal(TlsModel),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum TlsModel {
    GeneralDynamic,
    LocalDynamic,
    InitialExec,
    LocalExec,
}

/// A fixed part of the frame.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub bytes: u64,
    pub align: u64,
    pub role: SlotRole,
}

/// Orders the frame from the return address down, so that an overrun meets the guard first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum SlotRole {
    Guard,
    Buffer,
    Plain,
    /// One node writes it, so it holds a value for as long as that node's result is visible.
    WrittenOnce,
    /// It stands in for a block parameter: each edge writes it, and the block reads it at once.
    Carried,
}

/// Numbers slices so that equal slices get equal numbers.
pub struct Interner<T> {
    items: Vec<T>,
    ranges: Vec<Range<u32>>,
    numbers: HashTable<u32>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Interner { items: Vec::new(), ranges: Vec::new(), numbers: HashTable::new() }
    }
}

impl<T: Copy + Eq + Hash> Interner<T> {
    pub fn intern(&mut self, slice: &[T]) -> u32 {
        let Interner { items, ranges, numbers } = self;
        let get = |number: &u32| crate::ids::slice(items, &ranges[*number as usize]);
        let hash = FxBuildHasher.hash_one(slice);
        if let Some(&number) = numbers.find(hash, |number| get(number) == slice) {
            return number;
        }
        let number = ranges.len() as u32;
        numbers.insert_unique(hash, number, |number| FxBuildHasher.hash_one(get(number)));
        ranges.push(crate::ids::append(items, slice));
        number
    }

    /// The items of all its slices, in order.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    pub fn get(&self, number: u32) -> &[T] {
        crate::ids::slice(&self.items, &self.ranges[number as usize])
    }

    fn clear(&mut self) {
        self.items.clear();
        self.ranges.clear();
        self.numbers.clear();
    }
}
