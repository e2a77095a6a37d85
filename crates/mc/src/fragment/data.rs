//! Writes sections, data and comments.

use super::{Fragment, Sink};
use crate::{Alignment, Item, Reference, Section, Symbol};

impl Fragment<'_> {
    pub fn section(&mut self, section: &Section) {
        self.emit(Item::Section(section));
    }

    pub fn current_section(&self) -> Section {
        self.section.clone().unwrap_or(Section::TEXT)
    }

    /// Pads to a multiple of `bytes`, a power of two: with no-ops in code, and zeros elsewhere.
    pub fn align(&mut self, bytes: u64) {
        if bytes > 1 {
            self.emit(Item::Align(Alignment {
                log2: bytes.ilog2() as u8,
                max_skip: None,
                fill: None,
            }));
        }
    }

    /// Likewise, unless that takes more than `max_skip` bytes.
    pub fn align_within(&mut self, bytes: u64, max_skip: u32) {
        self.emit(Item::Align(Alignment {
            log2: bytes.ilog2() as u8,
            max_skip: Some(max_skip),
            fill: None,
        }));
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.emit(Item::Bytes(bytes));
    }

    /// The low `size` bytes of `value`; `size` is 1, 2, 4 or 8, here and below.
    pub fn integer(&mut self, size: u8, value: u64) {
        self.emit(Item::Integer { size, value });
    }

    /// Zeros, which take no memory.
    pub fn zeros(&mut self, count: u64) {
        self.emit(Item::Fill { count, byte: 0 });
    }

    pub fn address(&mut self, size: u8, of: impl Into<Reference>) {
        self.emit(Item::Value { size, plus: of.into(), minus: None });
    }

    /// `plus - minus`, where `minus` is in the current section or in that of `plus`.
    pub fn difference(&mut self, size: u8, plus: impl Into<Reference>, minus: impl Into<Symbol>) {
        self.emit(Item::Value { size, plus: plus.into(), minus: Some(minus.into()) });
    }

    /// `plus - minus` as a ULEB128, where this fragment defines both in one section.
    pub fn uleb_difference(&mut self, plus: impl Into<Symbol>, minus: impl Into<Symbol>) {
        self.emit(Item::LebDifference { signed: false, plus: plus.into(), minus: minus.into() });
    }

    pub fn uleb(&mut self, value: u64) {
        self.emit(Item::Uleb(value));
    }

    /// Whether comments reach the output, and so are worth building.
    pub fn wants_comments(&self) -> bool {
        matches!(&self.sink, Sink::Text(printer) if printer.wants_comments())
    }

    /// Puts `# text` at the end of the line just written.
    pub fn comment(&mut self, text: impl std::fmt::Display) {
        if let Sink::Text(printer) = &mut self.sink {
            printer.comment(&text);
        }
    }
}
