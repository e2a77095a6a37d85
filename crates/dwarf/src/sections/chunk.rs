//! A stretch of a section: bytes, among which some fields are left to the assembler or the linker.

use faro_mc::{Fragment, Item, Label, Reference, Reloc, Section, Symbol, leb};

/// A field with the value `plus - minus`.
#[derive(Clone, Copy)]
pub struct Hole {
    pub size: u8,
    pub plus: Reference,
    pub minus: Option<Symbol>,
}

impl Hole {
    pub fn address(size: u8, of: impl Into<Reference>) -> Hole {
        Hole { size, plus: of.into(), minus: None }
    }

    pub fn distance(size: u8, from: Reference, to: Reference) -> Hole {
        let plus = Reference { addend: to.addend - from.addend, ..to };
        Hole { size, plus, minus: Some(from.symbol) }
    }
}

enum Insert {
    Hole(Hole),
    /// The distance from the first to the second, as a ULEB128.
    Uleb(Symbol, Symbol),
    Label(Label),
}

pub struct Chunk {
    pub bytes: Vec<u8>,
    /// Each goes before the byte with that index.
    inserts: Vec<(usize, Insert)>,
    hole_bytes: usize,
    start: Label,
    /// The last label and [`Chunk::len`] there, unless something of unknown size has come since.
    anchor: Option<(Label, usize)>,
}

impl Chunk {
    pub fn new(f: &mut Fragment) -> Chunk {
        let start = f.label();
        Chunk {
            bytes: Vec::new(),
            inserts: Vec::new(),
            hole_bytes: 0,
            start,
            anchor: Some((start, 0)),
        }
    }

    /// Its size, if it has no [`Chunk::uleb_distance`].
    pub fn len(&self) -> usize {
        self.bytes.len() + self.hole_bytes
    }

    pub fn start(&self) -> Reference {
        self.start.into()
    }

    /// Its end so far.
    pub fn here(&mut self, f: &mut Fragment) -> Reference {
        let len = self.len();
        let (label, offset) = *self.anchor.get_or_insert_with(|| {
            let label = f.label();
            self.inserts.push((self.bytes.len(), Insert::Label(label)));
            (label, len)
        });
        Reference::new(label, Reloc::None, (len - offset) as i64)
    }

    /// The low `size` bytes of `number`.
    #[inline]
    pub fn integer(&mut self, size: usize, number: u64) {
        self.bytes.extend_from_slice(&number.to_le_bytes()[..size]);
    }

    #[inline]
    pub fn uleb(&mut self, number: u64) {
        leb::unsigned(&mut self.bytes, number);
    }

    /// Returns a handle for [`Chunk::adjust`].
    pub fn hole(&mut self, hole: Hole) -> usize {
        self.inserts.push((self.bytes.len(), Insert::Hole(hole)));
        self.hole_bytes += usize::from(hole.size);
        self.inserts.len() - 1
    }

    /// Adds to the value of a hole.
    pub fn adjust(&mut self, handle: usize, addend: i64) {
        if let Insert::Hole(hole) = &mut self.inserts[handle].1 {
            hole.plus.addend += addend;
        }
    }

    pub fn uleb_distance(&mut self, from: Symbol, to: Symbol) {
        self.inserts.push((self.bytes.len(), Insert::Uleb(from, to)));
        self.anchor = None;
    }

    /// Appends it to `section`.
    pub fn write(self, section: &Section, f: &mut Fragment) {
        f.section(section);
        f.define(self.start);
        let mut written = 0;
        for (at, insert) in self.inserts {
            if at > written {
                f.bytes(&self.bytes[written..at]);
                written = at;
            }
            match insert {
                Insert::Hole(Hole { size, plus, minus }) => {
                    f.emit(Item::Value { size, plus, minus })
                }
                Insert::Uleb(from, to) => f.uleb_difference(to, from),
                Insert::Label(label) => f.define(label),
            }
        }
        f.bytes(&self.bytes[written..]);
    }
}
