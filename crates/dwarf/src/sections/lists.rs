//! Range lists, location lists, and the table of addresses that split units index.

use faro_mc::{Fragment, Reference, Reloc};
use gimli as dw;
use smallvec::{SmallVec, smallvec};

use super::chunk::{Chunk, Hole};
use super::code::Code;
use super::{ADDRESS_BYTES, Format};
use crate::Map;
use crate::expression::with_operand;
use crate::function::{LocationEntry, MarkRange};
use crate::tree::{Attribute, Tree, Value};

/// The kinds of entry that both kinds of list number alike.
const END_OF_LIST: u8 = dw::DW_RLE_end_of_list.0;
const BASE_ADDRESS_INDEX: u8 = dw::DW_RLE_base_addressx.0;
const START_INDEX_AND_LENGTH: u8 = dw::DW_RLE_startx_length.0;
const OFFSET_PAIR: u8 = dw::DW_RLE_offset_pair.0;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Ranges,
    Locations,
}

/// Lists of one kind.
struct Table {
    body: Chunk,
    /// Where each list starts, if entries refer to them by index.
    starts: Vec<Reference>,
}

impl Table {
    fn new(f: &mut Fragment) -> Table {
        Table { body: Chunk::new(f), starts: Vec::new() }
    }

    /// Its header, if the version has one, and its lists. Nothing if it has no lists.
    fn into_chunks(mut self, version: u16, f: &mut Fragment) -> Vec<Chunk> {
        if self.body.len() == 0 {
            return Vec::new();
        }
        if version < 5 {
            return vec![self.body];
        }
        let mut header = Chunk::new(f);
        let length = header.hole(Hole::distance(4, header.start(), self.body.here(f)));
        header.adjust(length, -4);
        header.bytes.extend([5, 0, ADDRESS_BYTES, 0]);
        header.integer(4, self.starts.len() as u64);
        let base = header.here(f);
        for start in self.starts {
            header.hole(Hole::distance(4, base, start));
        }
        vec![header, self.body]
    }
}

#[derive(Default)]
struct Addresses {
    list: Vec<Reference>,
    indices: Map<Reference, u32>,
}

impl Addresses {
    fn index(&mut self, address: Reference) -> u64 {
        let index = *self.indices.entry(address).or_insert_with(|| {
            self.list.push(address);
            self.list.len() as u32 - 1
        });
        index.into()
    }
}

pub struct Lists<'m> {
    format: Format<'m>,
    ranges: Table,
    locations: Table,
    /// For each unit, the list of all its code. These stay in the object when units are split.
    of_units: Vec<Chunk>,
    addresses: Addresses,
}

impl<'m> Lists<'m> {
    pub fn new(format: Format<'m>, units: usize, f: &mut Fragment) -> Lists<'m> {
        Lists {
            format,
            ranges: Table::new(f),
            locations: Table::new(f),
            of_units: (0..units).map(|_| Chunk::new(f)).collect(),
            addresses: Addresses::default(),
        }
    }

    /// Adds a function to the list of its unit's code.
    pub fn add_to_unit(&mut self, unit: u32, code: &Code, marks: MarkRange, f: &mut Fragment) {
        let out = &mut self.of_units[unit as usize];
        if self.format.version < 5 {
            out.hole(Hole::address(ADDRESS_BYTES, code.start()));
            out.hole(Hole::address(ADDRESS_BYTES, code.address(marks.end, f)));
            return;
        }
        if self.format.is_split() {
            out.bytes.push(START_INDEX_AND_LENGTH);
            out.uleb(self.addresses.index(code.start()));
        } else {
            out.bytes.push(dw::DW_RLE_start_length.0);
            out.hole(Hole::address(ADDRESS_BYTES, code.start()));
        }
        code.write_uleb_length(marks, out, f);
    }

    /// The list of a unit's code, if it has any.
    pub fn of_unit(&self, unit: u32) -> Option<Reference> {
        let list = &self.of_units[unit as usize];
        (list.len() != 0).then(|| list.start())
    }

    /// What the offsets of range lists count from, in a split unit of version 4.
    pub fn ranges_base(&self) -> Option<Reference> {
        (self.ranges.body.len() != 0).then(|| self.ranges.body.start())
    }

    /// The attributes that say where the code of a scope is.
    pub fn extent(
        &mut self,
        code: &Code,
        ranges: &[MarkRange],
        tree: &mut Tree,
        f: &mut Fragment,
    ) -> SmallVec<[Attribute; 2]> {
        let [only] = ranges else {
            let entries = ranges.iter().map(|marks| (marks.clone(), &[][..]));
            return smallvec![(dw::DW_AT_ranges, self.list(Kind::Ranges, code, entries, tree, f))];
        };
        let start = code.address(only.start, f);
        let low = match (self.format.is_split(), self.format.version) {
            (false, _) => tree.hole(dw::DW_FORM_addr, Hole::address(ADDRESS_BYTES, start)),
            (true, 5..) => Value::Unsigned(dw::DW_FORM_addrx, self.addresses.index(start)),
            (true, _) => Value::Unsigned(dw::DW_FORM_GNU_addr_index, self.addresses.index(start)),
        };
        let length = match code.known_length(only) {
            Some(length) => Value::number(length),
            None => tree.hole(dw::DW_FORM_data4, code.length_hole(4, only, f)),
        };
        smallvec![(dw::DW_AT_low_pc, low), (dw::DW_AT_high_pc, length)]
    }

    /// Writes a location list, and returns what refers to it.
    pub fn locations(
        &mut self,
        code: &Code,
        entries: &[LocationEntry],
        descriptions: &[u8],
        tree: &mut Tree,
        f: &mut Fragment,
    ) -> Value {
        let entries = entries.iter().map(|LocationEntry { marks, description }| {
            (marks.clone(), &descriptions[description.start as usize..description.end as usize])
        });
        self.list(Kind::Locations, code, entries, tree, f)
    }

    fn list<'d>(
        &mut self,
        kind: Kind,
        code: &Code,
        entries: impl Iterator<Item = (MarkRange, &'d [u8])>,
        tree: &mut Tree,
        f: &mut Fragment,
    ) -> Value {
        let entries = entries.filter(|(marks, _)| code.known_length(marks) != Some(0));
        let (table, index_form) = match kind {
            Kind::Ranges => (&mut self.ranges, dw::DW_FORM_rnglistx),
            Kind::Locations => (&mut self.locations, dw::DW_FORM_loclistx),
        };
        let out = &mut table.body;
        let start = out.here(f);
        let addresses = self.format.is_split().then_some(&mut self.addresses);
        match (self.format.version, addresses, kind) {
            (version, Some(addresses), Kind::Locations) => {
                split_location_list(version, code, entries, addresses, out, f)
            }
            (5.., addresses, _) => version_5_list(kind, code, entries, addresses, out, f),
            _ => version_4_list(kind, code, entries, out, f),
        }
        match (self.format.is_split(), self.format.version) {
            (false, _) => tree.section_offset(start),
            (true, 5..) => {
                table.starts.push(start);
                Value::Unsigned(index_form, table.starts.len() as u64 - 1)
            }
            // Every size in a list of version 4 is known, so `start` counts from the first list.
            (true, _) => Value::Offset(start.addend as u32),
        }
    }

    /// Appends the operations that push the address of a global. Unless the unit is split, returns
    /// the index in `out` at which the address itself must go.
    pub fn push_address(&mut self, address: Reference, out: &mut Vec<u8>) -> Option<usize> {
        let is_thread_local = address.reloc != Reloc::None;
        let mut at = None;
        if self.format.is_split() {
            let operator = match (self.format.version, is_thread_local) {
                (5.., false) => dw::DW_OP_addrx,
                (_, false) => dw::DW_OP_GNU_addr_index,
                // gdb 13 does not know `DW_OP_constx`.
                (_, true) => dw::DW_OP_GNU_const_index,
            };
            with_operand(out, operator, self.addresses.index(address));
        } else {
            out.push(if is_thread_local { dw::DW_OP_const8u.0 } else { dw::DW_OP_addr.0 });
            at = Some(out.len());
        }
        out.extend(is_thread_local.then_some(dw::DW_OP_GNU_push_tls_address.0));
        at
    }

    /// Writes `.debug_addr`, and returns where its first address is.
    pub fn write_addresses(&self, f: &mut Fragment) -> Reference {
        f.section(&super::section(".debug_addr"));
        if self.format.version >= 5 {
            f.integer(4, 4 + u64::from(ADDRESS_BYTES) * self.addresses.list.len() as u64);
            f.bytes(&[5, 0, ADDRESS_BYTES, 0]);
        }
        let base = f.here();
        self.addresses.list.iter().for_each(|&address| f.address(ADDRESS_BYTES, address));
        base.into()
    }

    /// The bytes that a `.dwo` file has of the lists.
    pub fn split_bytes(&self) -> [&[u8]; 2] {
        [&self.ranges.body.bytes, &self.locations.body.bytes]
    }

    /// The `.dwo` sections go in `split`, if there is one.
    pub fn write<'f>(self, f: &mut Fragment<'f>, split: Option<&mut Fragment<'f>>) {
        let Lists { format, ranges, locations, of_units, .. } = self;
        let (range_section, location_section, end): (_, _, &[u8]) = match format.version {
            5.. => (".debug_rnglists", ".debug_loclists", &[END_OF_LIST]),
            _ => (".debug_ranges", ".debug_loc", &[0; 16]),
        };
        let mut ranges = ranges.into_chunks(format.version, f);
        let locations = locations.into_chunks(format.version, f);
        let mut in_object = Vec::new();
        for mut body in of_units.into_iter().filter(|list| list.len() != 0) {
            body.bytes.extend_from_slice(end);
            in_object.extend(Table { body, starts: Vec::new() }.into_chunks(format.version, f));
        }
        // A `.dwo` file of version 4 has no range lists.
        if format.version < 5 {
            in_object.append(&mut ranges);
        }
        in_object.into_iter().for_each(|chunk| chunk.write(&super::section(range_section), f));
        let f = split.unwrap_or(f);
        ranges.into_iter().for_each(|chunk| chunk.write(&format.section(range_section), f));
        locations.into_iter().for_each(|chunk| chunk.write(&format.section(location_section), f));
    }
}

fn version_5_list<'d>(
    kind: Kind,
    code: &Code,
    entries: impl Iterator<Item = (MarkRange, &'d [u8])>,
    addresses: Option<&mut Addresses>,
    out: &mut Chunk,
    f: &mut Fragment,
) {
    if let Some(addresses) = addresses {
        out.bytes.push(BASE_ADDRESS_INDEX);
        out.uleb(addresses.index(code.start()));
    } else {
        out.bytes.push(match kind {
            Kind::Ranges => dw::DW_RLE_base_address.0,
            Kind::Locations => dw::DW_LLE_base_address.0,
        });
        out.hole(Hole::address(ADDRESS_BYTES, code.start()));
    }
    for (marks, description) in entries {
        out.bytes.push(OFFSET_PAIR);
        code.write_uleb_length(0..marks.start, out, f);
        code.write_uleb_length(0..marks.end, out, f);
        if kind == Kind::Locations {
            out.uleb(description.len() as u64);
            out.bytes.extend_from_slice(description);
        }
    }
    out.bytes.push(END_OF_LIST);
}

fn version_4_list<'d>(
    kind: Kind,
    code: &Code,
    entries: impl Iterator<Item = (MarkRange, &'d [u8])>,
    out: &mut Chunk,
    f: &mut Fragment,
) {
    // An empty range at the base would read as the end of the list. Assembly cannot tell which are
    // empty, so there the base is a byte early.
    let bias = u8::from(code.known_length(&(0..0)).is_none());
    out.integer(8, u64::MAX);
    out.hole(Hole::address(ADDRESS_BYTES, Reference { addend: -i64::from(bias), ..code.start() }));
    for (marks, description) in entries {
        code.write_length(ADDRESS_BYTES, 0..marks.start, bias, out, f);
        code.write_length(ADDRESS_BYTES, 0..marks.end, bias, out, f);
        if kind == Kind::Locations {
            out.integer(2, description.len() as u64);
            out.bytes.extend_from_slice(description);
        }
    }
    out.bytes.extend([0; 16]);
}

/// Each entry has an address of its own. GNU's extension of version 4 has no other kind, and in a
/// `.dwo` file of version 5, gdb 13 adds no base address to a pair of offsets.
fn split_location_list<'d>(
    version: u16,
    code: &Code,
    entries: impl Iterator<Item = (MarkRange, &'d [u8])>,
    addresses: &mut Addresses,
    out: &mut Chunk,
    f: &mut Fragment,
) {
    for (marks, description) in entries {
        out.bytes.push(START_INDEX_AND_LENGTH);
        out.uleb(addresses.index(code.address(marks.start, f)));
        if version >= 5 {
            code.write_uleb_length(marks, out, f);
            out.uleb(description.len() as u64);
        } else {
            code.write_length(4, marks, 0, out, f);
            out.integer(2, description.len() as u64);
        }
        out.bytes.extend_from_slice(description);
    }
    out.bytes.push(END_OF_LIST);
}
