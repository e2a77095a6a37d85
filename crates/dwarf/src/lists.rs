//! Lists of code ranges and of locations, in the formats of DWARF 4 and 5.

use faro_mc::{Fragment, Label, Reference, Reloc, Section, Symbol};

use crate::code::Code;
use crate::tree::section;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Ranges,
    Locations,
}

#[derive(Clone, Copy)]
pub struct Lists {
    pub is_version_5: bool,
}

/// The kinds of entry in version 5 that both kinds of list number alike.
const END_OF_LIST: u64 = 0;
const OFFSET_PAIR: u64 = 4;

impl Lists {
    pub fn version(self) -> u16 {
        if self.is_version_5 { 5 } else { 4 }
    }

    pub fn section(self, kind: Kind) -> Section {
        section(match (kind, self.is_version_5) {
            (Kind::Ranges, true) => ".debug_rnglists",
            (Kind::Ranges, false) => ".debug_ranges",
            (Kind::Locations, true) => ".debug_loclists",
            (Kind::Locations, false) => ".debug_loc",
        })
    }

    /// The sections that have a header, each with the symbol at its end.
    fn tables(self, f: &mut Fragment) -> Vec<(Section, Symbol)> {
        let kinds = [Kind::Ranges, Kind::Locations].into_iter().filter(|_| self.is_version_5);
        kinds.map(|kind| (self.section(kind), f.debug_symbol(u32::MAX, kind as u32))).collect()
    }

    pub fn write_headers(self, f: &mut Fragment) {
        for (section, end) in self.tables(f) {
            f.section(&section);
            let start = f.label();
            f.difference(4, end, start);
            f.define(start);
            // The version, the sizes of an address and a segment, and no table of offsets.
            f.bytes(&[5, 0, 8, 0, 0, 0, 0, 0]);
        }
    }

    pub fn write_ends(self, f: &mut Fragment) {
        for (section, end) in self.tables(f) {
            f.section(&section);
            f.define(end);
        }
    }

    /// Writes one list in the current section. `base` is the start of the function that has the
    /// labels. The entries of a list of ranges have no expression.
    pub fn write<'a>(
        self,
        f: &mut Fragment,
        kind: Kind,
        base: Label,
        entries: impl Iterator<Item = (Label, Label, &'a [u8])>,
    ) {
        if self.is_version_5 {
            let base_address = if kind == Kind::Ranges { 5 } else { 6 };
            f.integer(1, base_address);
            f.address(8, base);
            for (start, end, expression) in entries {
                f.integer(1, OFFSET_PAIR);
                f.uleb_difference(start, base);
                f.uleb_difference(end, base);
                if kind == Kind::Locations {
                    f.uleb(expression.len() as u64);
                    f.bytes(expression);
                }
            }
            return f.integer(1, END_OF_LIST);
        }
        // An empty range at the base would read as the end of the list, so the base is a byte early.
        f.integer(8, u64::MAX);
        f.address(8, Reference::new(base, Reloc::None, -1));
        for (start, end, expression) in entries {
            f.difference(8, Reference::new(start, Reloc::None, 1), base);
            f.difference(8, Reference::new(end, Reloc::None, 1), base);
            if kind == Kind::Locations {
                f.integer(2, expression.len() as u64);
                f.bytes(expression);
            }
        }
        f.zeros(16);
    }

    /// Writes the list of all the unit's code.
    pub fn write_unit_ranges(self, f: &mut Fragment, functions: &[Code]) -> Symbol {
        const START_AND_END: u64 = 6;
        f.section(&self.section(Kind::Ranges));
        let list = f.here();
        for code in functions {
            if self.is_version_5 {
                f.integer(1, START_AND_END);
            }
            code.bounds(f).into_iter().for_each(|bound| f.address(8, bound));
        }
        f.zeros(if self.is_version_5 { 1 } else { 16 });
        list.into()
    }
}
