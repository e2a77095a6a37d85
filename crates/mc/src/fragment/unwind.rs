//! Writes a function's unwind directives and its exception table.

use super::Fragment;
use crate::{Cfi, ExceptionTable, Item, Label, Landing, Section, Symbol};

/// `DW_EH_PE_pcrel | DW_EH_PE_sdata4`: a 32-bit offset from the field.
pub(crate) const RELATIVE_POINTER: u8 = 0x1b;
/// Likewise, to a word that holds the pointer, so that unwind tables need no load-time relocation.
const INDIRECT_POINTER: u8 = 0x9b;
const OMITTED: u8 = 0xff;
const ULEB128: u8 = 1;

/// A function with a personality, between `begin_frame` and `end_frame`.
pub(super) struct Frame {
    start: Label,
    table: Label,
}

impl Fragment<'_> {
    /// Starts a function's unwind table. `personality` is a global's index, given if the function needs one.
    pub fn begin_frame(&mut self, personality: Option<u32>) {
        self.emit(Item::StartFde);
        if let Some(personality) = personality {
            let (start, table, pointer) = (self.here(), self.label(), self.pointer_to(personality));
            self.emit(Item::Personality { encoding: INDIRECT_POINTER, symbol: pointer });
            self.emit(Item::Lsda { encoding: RELATIVE_POINTER, symbol: table.into() });
            self.call_sites.clear();
            self.call_sites.push((start, None));
            self.frame = Some(Frame { start, table });
        }
    }

    pub fn cfi(&mut self, directive: Cfi) {
        self.emit(Item::Cfi(directive));
    }

    /// Goes before every call that may throw, with `None` if the exception leaves the function.
    #[inline]
    pub fn call_site(&mut self, landing: Option<Landing>) {
        if self.frame.is_some() && self.call_sites.last().is_some_and(|&(_, last)| last != landing)
        {
            let start = self.here();
            self.call_sites.push((start, landing));
        }
    }

    /// Ends the unwind table after the last instruction, and writes `table` if there is a personality.
    pub fn end_frame(&mut self, table: &ExceptionTable) {
        self.emit(Item::EndFde);
        if let Some(frame) = self.frame.take() {
            let end = self.here();
            self.beside_code(Section::EXCEPTIONS, |f| f.exception_table(&frame, end, table));
        }
    }

    fn exception_table(&mut self, frame: &Frame, end: Label, table: &ExceptionTable) {
        let [after_header, sites_start, sites_end, types_end] = [(); 4].map(|()| self.label());
        self.define(frame.table);
        // Landing pads are relative to the function.
        self.integer(1, OMITTED.into());
        if table.types.is_empty() && table.filters.is_empty() {
            self.integer(1, OMITTED.into());
        } else {
            self.integer(1, INDIRECT_POINTER.into());
            self.uleb_difference(types_end, after_header);
            self.define(after_header);
        }
        self.integer(1, ULEB128.into());
        self.uleb_difference(sites_end, sites_start);
        self.define(sites_start);
        for index in 0..self.call_sites.len() {
            let (start, landing) = self.call_sites[index];
            let next = self.call_sites.get(index + 1).map_or(end, |&(next, _)| next);
            self.uleb_difference(start, frame.start);
            self.uleb_difference(next, start);
            self.uleb_difference(landing.map_or(frame.start, |landing| landing.pad), frame.start);
            self.uleb(landing.map_or(0, |landing| landing.action.0.into()));
        }
        self.define(sites_end);
        self.bytes(&table.actions);
        for type_info in table.types.iter().rev() {
            match type_info {
                Some(index) => {
                    let (pointer, field) = (self.pointer_to(*index), self.here());
                    self.difference(4, pointer, field);
                }
                None => self.integer(4, 0),
            }
        }
        self.define(types_end);
        self.bytes(&table.filters);
    }

    /// The name of a word that holds the address of the global `index`.
    pub(crate) fn pointer_name(&self, index: u32) -> Vec<u8> {
        let name = self.symbols.name(index);
        match self.symbols.attributes(index).binding {
            crate::Binding::Global | crate::Binding::Weak => [b"DW.ref.", name].concat(),
            _ => [b".LDW.ref.", name].concat(),
        }
    }

    fn pointer_to(&mut self, index: u32) -> Symbol {
        self.shared.pointers.push(index);
        self.named(self.pointer_name(index))
    }
}
