//! Symbols, labels and references to them.

use std::hash::BuildHasher;
use std::io::Write;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// A position that only its own fragment can name.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Label(u32);

/// What follows `.L` in the name of each kind of label, and of the other names that faro makes.
const LABEL_STEMS: [&str; 6] = ["BB", "JTI", "tmp", "debug", "CPI", "block"];

impl Label {
    /// The label of the function's block `number`.
    pub const fn block(number: u32) -> Label {
        Label(number << 2)
    }

    /// The label of the function's jump table `number`.
    pub const fn table(number: u32) -> Label {
        Label(number << 2 | 1)
    }

    pub(crate) const fn temporary(number: u32) -> Label {
        Label(number << 2 | 2)
    }

    pub(crate) const fn mark(number: u32) -> Label {
        Label(number << 2 | 3)
    }

    pub(crate) fn kind(self) -> usize {
        self.0 as usize & 3
    }

    pub(crate) fn number(self) -> u32 {
        self.0 >> 2
    }

    pub(crate) fn stem(self) -> &'static str {
        LABEL_STEMS[self.kind()]
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Symbol {
    /// An index into the module's [`Symbols`].
    Global(u32),
    /// A name that one fragment has entered. It means the module's symbol of that name, if there is one.
    Named(u32),
    Label(Label),
}

impl From<Label> for Symbol {
    fn from(label: Label) -> Self {
        Symbol::Label(label)
    }
}

/// What a reference asks the linker for: the `@` modifier of assembly.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub enum Reloc {
    /// The symbol itself, absolute or relative as the field that holds it is.
    #[default]
    None,
    Plt,
    GotPcRel,
    Got,
    GotOff,
    TlsGd,
    TlsLd,
    TlsDesc,
    /// Marks the call through a descriptor. It takes no bytes.
    TlsCall,
    DtpOff,
    GotTpOff,
    TpOff,
}

impl Reloc {
    pub const MODIFIERS: [Reloc; 11] = {
        use Reloc::*;
        [Plt, GotPcRel, Got, GotOff, TlsGd, TlsLd, TlsDesc, TlsCall, DtpOff, GotTpOff, TpOff]
    };

    /// What follows the symbol in assembly.
    pub fn suffix(self) -> &'static str {
        match self {
            Reloc::None => "",
            Reloc::Plt => "@PLT",
            Reloc::GotPcRel => "@GOTPCREL",
            Reloc::Got => "@GOT",
            Reloc::GotOff => "@GOTOFF",
            Reloc::TlsGd => "@TLSGD",
            Reloc::TlsLd => "@TLSLD",
            Reloc::TlsDesc => "@TLSDESC",
            Reloc::TlsCall => "@TLSCALL",
            Reloc::DtpOff => "@DTPOFF",
            Reloc::GotTpOff => "@GOTTPOFF",
            Reloc::TpOff => "@TPOFF",
        }
    }
}

/// `symbol@reloc + addend`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Reference {
    pub symbol: Symbol,
    pub reloc: Reloc,
    pub addend: i64,
}

impl Reference {
    pub fn new(symbol: impl Into<Symbol>, reloc: Reloc, addend: i64) -> Reference {
        Reference { symbol: symbol.into(), reloc, addend }
    }
}

impl From<Symbol> for Reference {
    fn from(symbol: Symbol) -> Self {
        Reference::new(symbol, Reloc::None, 0)
    }
}

impl From<Label> for Reference {
    fn from(label: Label) -> Self {
        Symbol::Label(label).into()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Binding {
    /// Local, and left out of the symbol table: its name gets `.L` in front.
    Private,
    #[default]
    Local,
    Global,
    Weak,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Visibility {
    #[default]
    Default,
    Hidden,
    Protected,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum SymbolKind {
    #[default]
    Untyped,
    Function,
    Object,
    ThreadLocal,
    Ifunc,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Attributes {
    pub binding: Binding,
    pub visibility: Visibility,
    pub kind: SymbolKind,
    /// The IR only declares it, so any definition comes from assembly.
    pub is_declaration: bool,
}

impl Attributes {
    /// A label in assembly is local unless the assembly says otherwise, whatever refers to it.
    pub(crate) fn is_local_if_defined(self) -> bool {
        self.is_declaration && self.binding == Binding::Global
    }
}

/// Byte strings, stored end to end and known by their index.
#[derive(Clone, Default)]
pub(crate) struct Strings {
    bytes: Vec<u8>,
    ends: Vec<u32>,
}

impl Strings {
    pub fn push(&mut self, string: &[u8]) -> u32 {
        self.bytes.extend_from_slice(string);
        self.ends.push(self.bytes.len() as u32);
        self.ends.len() as u32 - 1
    }

    pub fn get(&self, index: u32) -> &[u8] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.bytes[start as usize..self.ends[index as usize] as usize]
    }

    pub fn len(&self) -> u32 {
        self.ends.len() as u32
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.len()).map(|index| self.get(index))
    }
}

/// [`Strings`] in which equal strings have one index.
#[derive(Clone, Default)]
pub(crate) struct Interner {
    pub strings: Strings,
    indices: HashTable<u32>,
}

impl Interner {
    pub fn find(&self, string: &[u8]) -> Option<u32> {
        self.indices
            .find(FxBuildHasher.hash_one(string), |&index| self.strings.get(index) == string)
            .copied()
    }

    pub fn intern(&mut self, string: &[u8]) -> u32 {
        self.find(string).unwrap_or_else(|| self.push(string))
    }

    /// Gives `string` a new index, even if it has one.
    pub fn push(&mut self, string: &[u8]) -> u32 {
        let index = self.strings.push(string);
        let rehash = |&index: &u32| FxBuildHasher.hash_one(self.strings.get(index));
        self.indices.insert_unique(FxBuildHasher.hash_one(string), index, rehash);
        index
    }

    /// Empties it, and returns what it held.
    pub fn take(&mut self) -> Strings {
        self.indices.clear();
        std::mem::take(&mut self.strings)
    }
}

/// The module's symbols. Whether one is defined follows from what the fragments do.
#[derive(Default)]
pub struct Symbols {
    pub(crate) names: Interner,
    attributes: Vec<Attributes>,
}

impl Symbols {
    /// Enters the next global by its name in the IR, which may be empty or start with `\x01`.
    /// Returns its index.
    pub fn push(&mut self, name: impl AsRef<[u8]>, attributes: Attributes) -> u32 {
        let (name, index) = (name.as_ref(), self.attributes.len());
        self.attributes.push(attributes);
        let is_private = attributes.binding == Binding::Private;
        if let Some(exact) = name.strip_prefix(b"\x01") {
            return self.names.push(exact);
        } else if !is_private && !name.is_empty() {
            return self.names.push(name);
        }
        let mut full = [if is_private { b".L".as_slice() } else { b"" }, name].concat();
        // Nothing outside sees this name, so one that could clash or cannot be printed may change.
        if name.is_empty() || is_label_name(name) || name.iter().any(u8::is_ascii_control) {
            full.retain(|byte| !byte.is_ascii_control());
            write!(full, "__unnamed_{index}").expect("writing to memory");
        }
        self.names.push(&full)
    }

    /// The name in the output.
    pub fn name(&self, index: u32) -> &[u8] {
        self.names.strings.get(index)
    }

    pub fn attributes(&self, index: u32) -> Attributes {
        self.attributes[index as usize]
    }

    /// The index of the symbol with this name in the output.
    pub fn find(&self, name: &[u8]) -> Option<u32> {
        self.names.find(name)
    }

    pub(crate) fn count(&self) -> u32 {
        self.attributes.len() as u32
    }
}

/// Whether `.L` and `name` could be one of the names that faro makes.
fn is_label_name(name: &[u8]) -> bool {
    let is_numbers =
        |rest: &[u8]| rest.contains(&b'_') && rest.iter().all(|&b| b == b'_' || b.is_ascii_digit());
    LABEL_STEMS.iter().any(|stem| name.strip_prefix(stem.as_bytes()).is_some_and(is_numbers))
}
