//! Encodes a tree as `.debug_info` and `.debug_abbrev`. Every size is known here, so references
//! between entries are plain numbers.

use std::ops::Range;

use faro_mc::{Fragment, Label, Reference, leb};
use gimli::{self as dw, DwForm, DwUt};

use super::chunk::{Chunk, Hole};
use super::{ADDRESS_BYTES, Format};
use crate::Map;
use crate::tree::{Attribute, Entry, Tree, Value};

/// A string that is shorter than this stands in its entry, and needs no relocation.
const SHORT_STRING: usize = 8;

/// Where a unit is in `.debug_info`.
#[derive(Clone, Default)]
pub struct UnitPlace {
    pub bytes: Range<u32>,
    /// The index in the chunk's bytes of the id of a split unit or its skeleton.
    id: usize,
}

pub struct Encoder<'t, 'm> {
    tree: &'t Tree<'m>,
    format: Format<'m>,
    kind: DwUt,
    info: Chunk,
    abbreviations: Chunk,
    codes: Map<Vec<u8>, u64>,
    /// The tag, attributes and forms of the entry being written.
    shape: Vec<u8>,
    attributes: Vec<Attribute>,
    /// The label of each of the tree's strings that is in `.debug_str`.
    string_labels: Vec<Option<Label>>,
    /// Of each entry in the section; 0 for one that is not written.
    pub offsets: Vec<u32>,
    pub places: Vec<UnitPlace>,
    /// The references within the current unit, each with its index in the chunk's bytes.
    near: Vec<(usize, Entry)>,
    /// Those to other units, each with its hole.
    far: Vec<(usize, Entry)>,
}

impl<'t, 'm> Encoder<'t, 'm> {
    /// Encodes the `units` of `tree`.
    pub fn run(
        tree: &'t Tree<'m>,
        format: Format<'m>,
        kind: DwUt,
        units: &[u32],
        f: &mut Fragment,
    ) -> Self {
        let mut encoder = Encoder {
            tree,
            format,
            kind,
            info: Chunk::new(f),
            abbreviations: Chunk::new(f),
            codes: Map::default(),
            shape: Vec::new(),
            attributes: Vec::new(),
            string_labels: vec![None; tree.strings.len()],
            offsets: vec![0; tree.entry_count()],
            places: Vec::new(),
            near: Vec::new(),
            far: Vec::new(),
        };
        units.iter().for_each(|&unit| encoder.unit(Entry(unit), f));
        for &(hole, entry) in &encoder.far {
            encoder.info.adjust(hole, encoder.offsets[entry.index()].into());
        }
        encoder.abbreviations.bytes.push(0);
        encoder
    }

    pub fn start(&self) -> Reference {
        self.info.start()
    }

    pub fn bytes(&self) -> &[u8] {
        &self.info.bytes
    }

    /// Gives each split unit or skeleton its id.
    pub fn identify(&mut self, ids: &[u64]) {
        for (place, id) in self.places.iter().zip(ids) {
            self.info.bytes[place.id..][..8].copy_from_slice(&id.to_le_bytes());
        }
    }

    pub fn write(self, f: &mut Fragment) {
        let is_split = self.kind == dw::DW_UT_split_compile;
        let section =
            |name| if is_split { self.format.section(name) } else { super::section(name) };
        self.abbreviations.write(&section(".debug_abbrev"), f);
        self.info.write(&section(".debug_info"), f);
        if is_split {
            return super::strings::write_indexed(&self.tree.strings, self.format, f);
        }
        let labelled = self.string_labels.iter().zip(&self.tree.strings);
        super::strings::write_labelled(
            labelled.filter_map(|(&label, text)| Some((label?, &**text))),
            f,
        );
    }

    fn unit(&mut self, root: Entry, f: &mut Fragment) {
        let start = self.info.len() as u32;
        let length_at = self.info.bytes.len();
        self.places.push(UnitPlace::default());
        self.header();
        self.entries(root, f);
        let end = self.info.len() as u32;
        self.info.bytes[length_at..][..4].copy_from_slice(&(end - start - 4).to_le_bytes());
        for (at, entry) in self.near.drain(..) {
            let offset = self.offsets[entry.index()].wrapping_sub(start);
            self.info.bytes[at..at + 4].copy_from_slice(&offset.to_le_bytes());
        }
        self.places.last_mut().expect("it was pushed above").bytes = start..end;
    }

    fn header(&mut self) {
        let version = self.format.version;
        self.info.integer(4, 0);
        self.info.integer(2, version.into());
        if version >= 5 {
            self.info.bytes.extend([self.kind.0, ADDRESS_BYTES]);
        }
        if self.kind == dw::DW_UT_split_compile {
            self.info.integer(4, 0);
        } else {
            self.info.hole(Hole::address(4, self.abbreviations.start()));
        }
        if version < 5 {
            self.info.bytes.push(ADDRESS_BYTES);
        } else if self.kind != dw::DW_UT_compile {
            self.leave_room_for_id();
        }
    }

    fn leave_room_for_id(&mut self) {
        self.places.last_mut().expect("a unit is being written").id = self.info.bytes.len();
        self.info.integer(8, 0);
    }

    fn entries(&mut self, root: Entry, f: &mut Fragment) {
        let tree = self.tree;
        let mut entry = root;
        loop {
            if !tree.is_hollow(entry) {
                self.entry(entry, f);
            }
            if let Some(child) = tree.first_child(entry) {
                entry = child;
                continue;
            }
            entry = loop {
                if let Some(next) = tree.next_sibling(entry) {
                    break next;
                }
                let Some(parent) = tree.parent(entry) else { return };
                if !tree.is_hollow(parent) && self.has_children(parent) {
                    self.info.bytes.push(0);
                }
                entry = parent;
            };
        }
    }

    /// Whether anything but hollow blocks is under it.
    fn has_children(&self, root: Entry) -> bool {
        let tree = self.tree;
        let Some(mut entry) = tree.first_child(root) else { return false };
        while tree.is_hollow(entry) {
            entry = match tree.first_child(entry) {
                Some(child) => child,
                None => loop {
                    if let Some(next) = tree.next_sibling(entry) {
                        break next;
                    }
                    match tree.parent(entry) {
                        Some(parent) if parent != root => entry = parent,
                        _ => return false,
                    }
                },
            };
        }
        true
    }

    fn entry(&mut self, entry: Entry, f: &mut Fragment) {
        let tree = self.tree;
        self.offsets[entry.index()] = self.info.len() as u32;
        let mut attributes = std::mem::take(&mut self.attributes);
        attributes.clear();
        tree.attributes(entry).iter().for_each(|run| attributes.extend_from_slice(run));
        drop_inherited(tree, entry, &mut attributes);

        let unit = tree.unit(entry);
        self.shape.clear();
        leb::unsigned(&mut self.shape, tree.tag(entry).0.into());
        self.shape.push(self.has_children(entry).into());
        for &(name, value) in &attributes {
            let form = self.form(unit, value);
            leb::unsigned(&mut self.shape, name.0.into());
            leb::unsigned(&mut self.shape, form.0.into());
        }
        let code = self.codes.get(&self.shape).copied().unwrap_or_else(|| {
            let code = self.codes.len() as u64 + 1;
            self.codes.insert(self.shape.clone(), code);
            self.abbreviations.uleb(code);
            self.abbreviations.bytes.extend(self.shape.iter().chain(&[0, 0]));
            code
        });
        self.info.uleb(code);
        attributes.iter().for_each(|&(_, value)| self.value(unit, value, f));
        self.attributes = attributes;
    }

    #[inline]
    fn form(&self, unit: u32, value: Value) -> DwForm {
        match value {
            Value::Present => dw::DW_FORM_flag_present,
            Value::Unsigned(form, _) | Value::Block(form, ..) | Value::Hole(form, _) => form,
            Value::Signed(_) => dw::DW_FORM_sdata,
            Value::Offset(_) => dw::DW_FORM_sec_offset,
            Value::Entry(target) if self.tree.unit(target) == unit => dw::DW_FORM_ref4,
            Value::Entry(_) => dw::DW_FORM_ref_addr,
            Value::String(index) => self.string_form(index),
            Value::LinkedExpression(_) => dw::DW_FORM_exprloc,
            Value::Null => dw::DW_FORM_addr,
            Value::UnitId => dw::DW_FORM_data8,
        }
    }

    #[inline]
    fn string_form(&self, index: u32) -> DwForm {
        match (self.kind, self.format.version) {
            (dw::DW_UT_split_compile, 5..) => dw::DW_FORM_strx,
            (dw::DW_UT_split_compile, _) => dw::DW_FORM_GNU_str_index,
            _ if self.tree.strings[index as usize].len() < SHORT_STRING => dw::DW_FORM_string,
            _ => dw::DW_FORM_strp,
        }
    }

    #[inline]
    fn value(&mut self, unit: u32, value: Value, f: &mut Fragment) {
        let (tree, out) = (self.tree, &mut self.info);
        match value {
            Value::Present => {}
            Value::Unsigned(_, number) => out.uleb(number),
            Value::Signed(number) => leb::signed(&mut out.bytes, number),
            Value::Offset(offset) => out.integer(4, offset.into()),
            Value::Entry(target) if tree.unit(target) == unit => {
                self.near.push((out.bytes.len(), target));
                out.integer(4, 0);
            }
            Value::Entry(target) => {
                self.far.push((out.hole(Hole::address(4, out.start())), target))
            }
            Value::String(index) => match self.string_form(index) {
                dw::DW_FORM_string => {
                    let text = tree.strings[index as usize].iter().take_while(|&&byte| byte != 0);
                    self.info.bytes.extend(text.chain(&[0]));
                }
                dw::DW_FORM_strp => {
                    let label =
                        *self.string_labels[index as usize].get_or_insert_with(|| f.label());
                    self.info.hole(Hole::address(4, label));
                }
                _ => self.info.uleb(index.into()),
            },
            Value::Block(_, start, end) => {
                out.uleb((end - start).into());
                out.bytes.extend_from_slice(&tree.blocks[start as usize..end as usize]);
            }
            Value::Hole(_, index) => _ = out.hole(tree.holes[index as usize]),
            Value::LinkedExpression(index) => {
                let expression = &tree.linked_expressions[index as usize];
                let linked = usize::from(ADDRESS_BYTES) * expression.addresses.len();
                out.uleb((expression.bytes.len() + linked) as u64);
                let mut written = 0;
                for &(at, address) in &expression.addresses {
                    out.bytes.extend_from_slice(&expression.bytes[written..at]);
                    out.hole(Hole::address(ADDRESS_BYTES, address));
                    written = at;
                }
                out.bytes.extend_from_slice(&expression.bytes[written..]);
            }
            Value::Null => out.integer(ADDRESS_BYTES.into(), 0),
            Value::UnitId => self.leave_room_for_id(),
        }
    }
}

/// A definition need not repeat what its declaration says. Each unit numbers files in its own way.
fn drop_inherited(tree: &Tree, entry: Entry, attributes: &mut Vec<Attribute>) {
    if let Some(&(_, Value::Entry(declaration))) =
        attributes.iter().find(|attribute| attribute.0 == dw::DW_AT_specification)
        && declaration != entry
    {
        let [inherited, _] = tree.attributes(declaration);
        let is_near = tree.unit(declaration) == tree.unit(entry);
        attributes.retain(|attribute| {
            !inherited.contains(attribute) || (attribute.0 == dw::DW_AT_decl_file && !is_near)
        });
    }
}
