//! The items of the stream: what both the printer and the assembler take.

use crate::symbol::Strings;
use crate::{Binding, Cfi, Inst, Reference, Section, Symbol, SymbolKind, Symbols, Visibility};

/// One line of assembly.
#[derive(Clone, Copy, Debug)]
pub enum Item<'a> {
    Inst(&'a Inst),
    Section(&'a Section),
    Align(Alignment),

    Bytes(&'a [u8]),
    Integer {
        size: u8,
        value: u64,
    },
    Fill {
        count: u64,
        byte: u8,
    },
    Value {
        size: u8,
        plus: Reference,
        minus: Option<Symbol>,
    },
    Uleb(u64),
    Sleb(i64),
    LebDifference {
        signed: bool,
        plus: Symbol,
        minus: Symbol,
    },

    Define(Symbol),
    Alias {
        symbol: Symbol,
        plus: Reference,
        minus: Option<Symbol>,
    },
    /// Defines a symbol as a number.
    Absolute(Symbol, i64),
    Common {
        symbol: Symbol,
        size: u64,
        alignment: u64,
    },
    Binding(Symbol, Binding),
    Visibility(Symbol, Visibility),
    Kind(Symbol, SymbolKind),
    Size(Symbol, u64),
    SizeToHere(Symbol),
    /// Gives the first symbol the size up to the second, which this fragment defines.
    SizeUpTo(Symbol, Symbol),
    /// `.symver symbol, versioned`, where the second name holds the `@`.
    Version {
        symbol: Symbol,
        versioned: Symbol,
        /// The plain name is removed.
        renames: bool,
    },

    StartFde,
    Cfi(Cfi),
    Personality {
        encoding: u8,
        symbol: Symbol,
    },
    Lsda {
        encoding: u8,
        symbol: Symbol,
    },
    EndFde,

    Location(Location),
    /// Adds a string to `.comment`.
    Ident(&'a [u8]),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Alignment {
    pub log2: u8,
    /// There is no padding if it would be longer than this.
    pub max_skip: Option<u32>,
    /// The byte to pad with, in place of no-ops or zeros.
    pub fill: Option<u8>,
}

/// A row of the line table.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Location {
    /// From [`crate::Fragment::source_file`].
    pub file: u32,
    pub line: u32,
    pub column: u32,
    /// Whether a debugger should stop here when stepping.
    pub is_statement: bool,
    pub ends_prologue: bool,
}

/// What gives the symbols in a fragment's items their names.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub symbols: &'a Symbols,
    pub names: &'a Strings,
    pub fragment: u32,
}

impl<'a> Scope<'a> {
    /// The name, or a word for a label.
    pub fn name(self, symbol: Symbol) -> &'a [u8] {
        match symbol {
            Symbol::Global(index) => self.symbols.name(index),
            Symbol::Named(index) => self.names.get(index),
            Symbol::Label(_) => b"(local label)",
        }
    }
}
