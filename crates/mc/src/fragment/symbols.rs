//! Makes, names and defines a fragment's symbols.

use super::Fragment;
use crate::item::{Item, Scope};
use crate::{Label, Operand, Reference, Symbol, Syntax, text};

impl Fragment<'_> {
    /// A new label, to be placed with [`Fragment::define`].
    pub fn label(&mut self) -> Label {
        self.temporaries += 1;
        Label::temporary(self.temporaries - 1)
    }

    /// A new label, placed here.
    pub fn here(&mut self) -> Label {
        let label = self.label();
        self.define(label);
        label
    }

    /// The symbol with this name in the output: a runtime function, or a name from inline assembly.
    pub fn named(&mut self, name: impl AsRef<[u8]>) -> Symbol {
        let name = name.as_ref();
        self.symbols
            .find(name)
            .map_or_else(|| Symbol::Named(self.names.intern(name)), Symbol::Global)
    }

    /// The private name that a library may give its global `index` besides the exported one.
    pub fn local_name(&mut self, index: u32) -> Symbol {
        self.named([b".L", self.symbols.name(index), b"$local"].concat())
    }

    /// The address-taken block `block` of the global `function`. Any fragment may refer to it,
    /// and the function's own defines it.
    pub fn block_address(&mut self, function: u32, block: u32) -> Symbol {
        self.numbered("block", function, block)
    }

    /// Read-only `bytes`, stored once in the module and aligned to their size rounded up to a power of two.
    pub fn constant(&mut self, bytes: &[u8]) -> Symbol {
        let index = self.constants.intern(bytes);
        self.numbered("CPI", self.number, index)
    }

    /// A new name that nothing else has. Unlike a label, it can be an alias or reach the symbol table.
    pub fn anonymous(&mut self) -> Symbol {
        let label = self.label();
        self.numbered(label.stem(), self.number, label.number())
    }

    /// Appends `operand` as inline assembly sees it, but without a leading `%`, `$` or `offset`.
    pub fn write_operand(&self, text: &mut Vec<u8>, operand: &Operand, syntax: Syntax) {
        let scope =
            Scope { symbols: self.symbols, names: &self.names.strings, fragment: self.number };
        text::write_operand(text, operand, scope, syntax);
    }

    pub(crate) fn numbered(&mut self, stem: &str, first: u32, second: u32) -> Symbol {
        let mut name = smallvec::SmallVec::<[u8; 32]>::new();
        name.extend_from_slice(b".L");
        name.extend_from_slice(stem.as_bytes());
        // In assembly, debug information asks for one of these for each mark, and `write!` is slow.
        for (mut number, after) in [(first, &b"_"[..]), (second, b"")] {
            let start = name.len();
            while number != 0 || name.len() == start {
                name.push(b'0' + (number % 10) as u8);
                number /= 10;
            }
            name[start..].reverse();
            name.extend_from_slice(after);
        }
        Symbol::Named(self.names.intern(&name))
    }

    /// Places a label or a symbol here. A global gets its binding, visibility and type with it.
    pub fn define(&mut self, symbol: impl Into<Symbol>) {
        self.emit(Item::Define(symbol.into()));
    }

    pub fn size(&mut self, symbol: Symbol, bytes: u64) {
        self.emit(Item::Size(symbol, bytes));
    }

    /// Gives `symbol` the size from its definition to here.
    pub fn end_symbol(&mut self, symbol: Symbol) {
        self.emit(Item::SizeToHere(symbol));
    }

    /// Defines `symbol` as `target`, which another fragment may define. Also for ifuncs.
    pub fn alias(&mut self, symbol: Symbol, target: impl Into<Reference>) {
        self.emit(Item::Alias { symbol, plus: target.into(), minus: None });
    }

    /// Defines `symbol` as a number, in no section.
    pub fn absolute(&mut self, symbol: Symbol, value: i64) {
        self.emit(Item::Absolute(symbol, value));
    }

    /// Defines a common symbol; a local one goes in `.bss`.
    pub fn common(&mut self, symbol: Symbol, size: u64, alignment: u64) {
        self.emit(Item::Common { symbol, size, alignment });
    }
}
