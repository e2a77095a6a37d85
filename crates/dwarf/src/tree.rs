//! The debugging information entries of all compilation units, before they are encoded.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::ops::Range;

use faro_mc::Reference;
use gimli::{self as dw, DwAt, DwForm, DwTag};
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::sections::Hole;

/// The roots of the units come first, and have their numbers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Entry(pub u32);

impl Entry {
    const NONE: Entry = Entry(u32::MAX);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub type Attribute = (DwAt, Value);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Value {
    Present,
    /// As a ULEB128.
    Unsigned(DwForm, u64),
    Signed(i64),
    /// An offset into another section that the linker need not adjust.
    Offset(u32),
    Entry(Entry),
    /// From [`Tree::string`].
    String(u32),
    /// From [`Tree::block`]: where it starts and ends in [`Tree::blocks`].
    Block(DwForm, u32, u32),
    /// From [`Tree::hole`].
    Hole(DwForm, u32),
    /// From [`Tree::linked_expression`].
    LinkedExpression(u32),
    /// The address 0.
    Null,
    /// What pairs a split unit with its skeleton.
    UnitId,
}

impl Value {
    pub fn number(number: impl Into<u64>) -> Value {
        Value::Unsigned(dw::DW_FORM_udata, number.into())
    }
}

/// A location description in which some fields of 8 bytes are left to the linker.
#[derive(Default)]
pub struct LinkedExpression {
    pub bytes: Vec<u8>,
    /// Each goes before the byte with that index.
    pub addresses: Vec<(usize, Reference)>,
}

struct Node {
    tag: DwTag,
    /// Whether it has a child that is no lexical block.
    has_content: bool,
    unit: u32,
    parent: Entry,
    first_child: Entry,
    last_child: Entry,
    next: Entry,
    /// What the source says, and what the code adds.
    attributes: [Range<u32>; 2],
}

#[derive(Default)]
pub struct Tree<'m> {
    nodes: Vec<Node>,
    attributes: Vec<Attribute>,
    pub strings: Vec<Cow<'m, [u8]>>,
    /// With their hashes, since names of C++ and Rust are long.
    string_numbers: HashTable<(u32, u32)>,
    pub blocks: Vec<u8>,
    pub holes: Vec<Hole>,
    pub linked_expressions: Vec<LinkedExpression>,
}

impl<'m> Tree<'m> {
    pub fn new(units: usize, tag: DwTag) -> Tree<'m> {
        let nodes = (0..units as u32).map(|unit| Node::new(tag, unit, Entry::NONE)).collect();
        Tree { nodes, ..Tree::default() }
    }

    /// Makes room for about this many entries.
    pub fn reserve(&mut self, entries: usize) {
        self.nodes.reserve(entries);
        self.attributes.reserve(4 * entries);
    }

    pub fn entry_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn tag(&self, entry: Entry) -> DwTag {
        self.nodes[entry.index()].tag
    }

    pub fn unit(&self, entry: Entry) -> u32 {
        self.nodes[entry.index()].unit
    }

    pub fn parent(&self, entry: Entry) -> Option<Entry> {
        some(self.nodes[entry.index()].parent)
    }

    pub fn first_child(&self, entry: Entry) -> Option<Entry> {
        some(self.nodes[entry.index()].first_child)
    }

    pub fn next_sibling(&self, entry: Entry) -> Option<Entry> {
        some(self.nodes[entry.index()].next)
    }

    /// Whether it is a lexical block that declares nothing, so that its children can stand in its place.
    pub fn is_hollow(&self, entry: Entry) -> bool {
        let node = &self.nodes[entry.index()];
        node.tag == dw::DW_TAG_lexical_block && !node.has_content && node.attributes[0].is_empty()
    }

    pub fn attributes(&self, entry: Entry) -> [&[Attribute]; 2] {
        let runs = self.nodes[entry.index()].attributes.clone();
        runs.map(|run| &self.attributes[run.start as usize..run.end as usize])
    }

    pub fn attribute(&self, entry: Entry, name: DwAt) -> Option<Value> {
        let mut all = self.attributes(entry).into_iter().flatten();
        all.find(|attribute| attribute.0 == name).map(|attribute| attribute.1)
    }

    /// Adds the last child of `parent`.
    pub fn add(&mut self, parent: Entry, tag: DwTag) -> Entry {
        let entry = Entry(self.nodes.len() as u32);
        self.nodes.push(Node::new(tag, self.unit(parent), parent));
        let parent = &mut self.nodes[parent.index()];
        parent.has_content |= tag != dw::DW_TAG_lexical_block;
        match std::mem::replace(&mut parent.last_child, entry) {
            Entry::NONE => parent.first_child = entry,
            before => self.nodes[before.index()].next = entry,
        }
        entry
    }

    /// Gives an entry attributes: once those of its source, and once more those of its code.
    pub fn set(&mut self, entry: Entry, attributes: &[Attribute]) {
        let start = self.attributes.len() as u32;
        self.attributes.extend_from_slice(attributes);
        let runs = &mut self.nodes[entry.index()].attributes;
        runs[usize::from(!runs[0].is_empty())] = start..self.attributes.len() as u32;
    }

    pub fn string(&mut self, text: Cow<'m, [u8]>) -> Value {
        // The table takes a tag from the high bits of a hash, and a bucket from the low ones.
        let widen = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let hash = FxBuildHasher.hash_one(&*text) as u32;
        let is_it =
            |&(own, number): &(u32, u32)| own == hash && self.strings[number as usize] == text;
        let entry = self.string_numbers.entry(widen(hash), is_it, |known| widen(known.0));
        let known = entry.or_insert_with(|| {
            self.strings.push(text);
            (hash, self.strings.len() as u32 - 1)
        });
        Value::String(known.get().1)
    }

    pub fn block(&mut self, form: DwForm, bytes: &[u8]) -> Value {
        let start = self.blocks.len() as u32;
        self.blocks.extend_from_slice(bytes);
        Value::Block(form, start, self.blocks.len() as u32)
    }

    pub fn expression(&mut self, bytes: &[u8]) -> Value {
        self.block(dw::DW_FORM_exprloc, bytes)
    }

    /// A field of fixed size that the assembler or the linker fills.
    pub fn hole(&mut self, form: DwForm, hole: Hole) -> Value {
        self.holes.push(hole);
        Value::Hole(form, self.holes.len() as u32 - 1)
    }

    pub fn section_offset(&mut self, place: impl Into<Reference>) -> Value {
        self.hole(dw::DW_FORM_sec_offset, Hole::address(4, place))
    }

    pub fn linked_expression(&mut self, expression: LinkedExpression) -> Value {
        self.linked_expressions.push(expression);
        Value::LinkedExpression(self.linked_expressions.len() as u32 - 1)
    }
}

fn some(entry: Entry) -> Option<Entry> {
    (entry != Entry::NONE).then_some(entry)
}

impl Node {
    fn new(tag: DwTag, unit: u32, parent: Entry) -> Node {
        Node {
            tag,
            has_content: false,
            unit,
            parent,
            first_child: Entry::NONE,
            last_child: Entry::NONE,
            next: Entry::NONE,
            attributes: [0..0, 0..0],
        }
    }
}
