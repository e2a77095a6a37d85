//! The tree of debugging information entries, and its sections: `.debug_info`, `.debug_abbrev`
//! and `.debug_str`. Every size is known here, so references between entries are plain numbers.

use std::borrow::Cow;
use std::ops::Range;

use faro_mc::{Fragment, Label, Reference, Section, SectionFlags, SectionKind, Symbol, leb};
use rustc_hash::FxHashMap;

use crate::constants::{form, tag};

const INFO: Section = section(".debug_info");
const ABBREVIATIONS: Section = section(".debug_abbrev");
const STRINGS: Section = {
    let mut strings = Section::fixed(
        ".debug_str",
        SectionKind::Progbits,
        SectionFlags::MERGE.with(SectionFlags::STRINGS),
    );
    strings.entry_size = 1;
    strings
};

pub const fn section(name: &'static str) -> Section {
    Section::fixed(name, SectionKind::Progbits, SectionFlags::NONE)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Entry(u32);

impl Entry {
    pub const UNIT: Entry = Entry(0);
}

/// A location expression, in which some fields of 8 bytes are left to the linker.
#[derive(Default)]
pub struct Expression {
    pub bytes: Vec<u8>,
    /// Each goes before the byte with that index.
    pub addresses: Vec<(usize, Reference)>,
}

impl From<Vec<u8>> for Expression {
    fn from(bytes: Vec<u8>) -> Expression {
        Expression { bytes, addresses: Vec::new() }
    }
}

#[derive(Clone, Copy)]
pub enum Value {
    Present,
    Unsigned(u64),
    Signed(i64),
    Entry(Entry),
    /// From [`Tree::string`].
    String(u32),
    /// From [`Tree::expression`].
    Expression(u32),
    Address(Option<Symbol>),
    /// The distance from the first to the second.
    Length(Symbol, Symbol),
    /// A place in another section of debug information.
    Offset(Symbol),
}

struct Node {
    tag: u16,
    /// The unit is nobody's child or sibling, so it stands for none.
    first_child: Entry,
    last_child: Entry,
    next: Entry,
    /// What the source says, and what the code adds.
    attributes: [Range<u32>; 2],
}

pub struct Tree<'m> {
    nodes: Vec<Node>,
    attributes: Vec<(u16, Value)>,
    strings: FxHashMap<Cow<'m, [u8]>, u32>,
    expressions: Vec<Expression>,
}

impl<'m> Tree<'m> {
    pub fn new() -> Tree<'m> {
        let (attributes, strings, expressions) = Default::default();
        Tree { nodes: vec![Node::new(tag::COMPILE_UNIT)], attributes, strings, expressions }
    }

    /// Adds the last child of `parent`.
    pub fn add(&mut self, parent: Entry, tag: u16) -> Entry {
        let entry = Entry(self.nodes.len() as u32);
        self.nodes.push(Node::new(tag));
        match std::mem::replace(&mut self.nodes[parent.0 as usize].last_child, entry) {
            Entry::UNIT => self.nodes[parent.0 as usize].first_child = entry,
            before => self.nodes[before.0 as usize].next = entry,
        }
        entry
    }

    /// Gives an entry attributes: once those of its source, and once more those of its code.
    pub fn set(&mut self, entry: Entry, attributes: &[(u16, Value)]) {
        let start = self.attributes.len() as u32;
        self.attributes.extend_from_slice(attributes);
        let runs = &mut self.nodes[entry.0 as usize].attributes;
        runs[usize::from(!runs[0].is_empty())] = start..self.attributes.len() as u32;
    }

    pub fn string(&mut self, text: Cow<'m, [u8]>) -> Value {
        let next = self.strings.len() as u32;
        Value::String(*self.strings.entry(text).or_insert(next))
    }

    pub fn expression(&mut self, expression: impl Into<Expression>) -> Value {
        self.expressions.push(expression.into());
        Value::Expression(self.expressions.len() as u32 - 1)
    }

    pub fn write(&self, f: &mut Fragment, version: u16) {
        const FULL_UNIT: u8 = 1;
        const ADDRESS_BYTES: u8 = 8;
        let header_bytes = if version >= 5 { 12 } else { 11 };
        let mut writer = Writer::new(self, self.write_strings(f), header_bytes);
        writer.entries();

        f.section(&ABBREVIATIONS);
        let abbreviations = f.here();
        f.bytes(&writer.abbreviations);
        f.integer(1, 0);

        f.section(&INFO);
        f.integer(4, (writer.offset() - 4) as u64);
        f.integer(2, version.into());
        f.bytes(if version >= 5 { &[FULL_UNIT, ADDRESS_BYTES] } else { &[] });
        f.address(4, abbreviations);
        f.bytes(if version >= 5 { &[] } else { &[ADDRESS_BYTES] });
        let mut written = 0;
        for (at, size, plus, minus) in writer.links {
            if at > written {
                f.bytes(&writer.bytes[written..at]);
            }
            written = at;
            f.emit(faro_mc::Item::Value { size, plus, minus });
        }
        f.bytes(&writer.bytes[written..]);
    }

    /// Each has a label, since the linker moves strings as it merges them.
    fn write_strings(&self, f: &mut Fragment) -> Vec<Label> {
        let mut texts = vec![&[][..]; self.strings.len()];
        self.strings.iter().for_each(|(text, &index)| texts[index as usize] = text);
        f.section(&STRINGS);
        let mut terminated = Vec::new();
        let write = |text: &[u8]| {
            terminated.clear();
            terminated.extend_from_slice(text);
            terminated.push(0);
            let label = f.here();
            f.bytes(&terminated);
            label
        };
        texts.into_iter().map(write).collect()
    }
}

impl Node {
    fn new(tag: u16) -> Node {
        let none = Entry::UNIT;
        Node { tag, first_child: none, last_child: none, next: none, attributes: [0..0, 0..0] }
    }
}

/// Encodes the entries.
struct Writer<'t, 'm> {
    tree: &'t Tree<'m>,
    strings: Vec<Label>,
    /// All but the header and the links.
    bytes: Vec<u8>,
    /// The fields that the assembler or linker fills: where in `bytes`, their size, and their value.
    links: Vec<(usize, u8, Reference, Option<Symbol>)>,
    /// The size of the header and the links.
    linked_bytes: usize,
    /// The fields in `bytes` that hold the offset of an entry.
    references: Vec<(usize, Entry)>,
    abbreviations: Vec<u8>,
    codes: FxHashMap<Vec<u8>, u64>,
    shape: Vec<u8>,
}

impl<'t, 'm> Writer<'t, 'm> {
    fn new(tree: &'t Tree<'m>, strings: Vec<Label>, linked_bytes: usize) -> Self {
        let (bytes, links, references, abbreviations, codes, shape) = Default::default();
        Writer {
            tree,
            strings,
            bytes,
            links,
            linked_bytes,
            references,
            abbreviations,
            codes,
            shape,
        }
    }

    fn offset(&self) -> usize {
        self.bytes.len() + self.linked_bytes
    }

    fn entries(&mut self) {
        let mut offsets = vec![0u32; self.tree.nodes.len()];
        // Where to go on after the children of each open entry.
        let (mut entry, mut resume) = (Entry::UNIT, Vec::new());
        'entries: loop {
            let node = &self.tree.nodes[entry.0 as usize];
            offsets[entry.0 as usize] = self.offset() as u32;
            self.entry(node);
            if node.first_child != Entry::UNIT {
                resume.push(node.next);
                entry = node.first_child;
                continue;
            }
            entry = node.next;
            while entry == Entry::UNIT {
                let Some(next) = resume.pop() else { break 'entries };
                self.bytes.push(0);
                entry = next;
            }
        }
        for &(at, entry) in &self.references {
            self.bytes[at..at + 4].copy_from_slice(&offsets[entry.0 as usize].to_le_bytes());
        }
    }

    fn entry(&mut self, node: &Node) {
        let runs = node.attributes.iter();
        let attributes =
            runs.flat_map(|run| &self.tree.attributes[run.start as usize..run.end as usize]);
        self.shape.clear();
        leb::unsigned(&mut self.shape, node.tag.into());
        self.shape.push((node.first_child != Entry::UNIT).into());
        for &(name, value) in attributes.clone() {
            leb::unsigned(&mut self.shape, name.into());
            self.shape.push(form_of(value));
        }
        let code = self.codes.get(&self.shape).copied().unwrap_or_else(|| {
            let code = self.codes.len() as u64 + 1;
            self.codes.insert(self.shape.clone(), code);
            leb::unsigned(&mut self.abbreviations, code);
            self.abbreviations.extend(self.shape.iter().chain(&[0, 0]));
            code
        });
        leb::unsigned(&mut self.bytes, code);
        attributes.for_each(|&(_, value)| self.value(value));
    }

    fn link(&mut self, size: u8, plus: impl Into<Reference>, minus: Option<Symbol>) {
        self.links.push((self.bytes.len(), size, plus.into(), minus));
        self.linked_bytes += usize::from(size);
    }

    fn value(&mut self, value: Value) {
        match value {
            Value::Present => {}
            Value::Unsigned(number) => leb::unsigned(&mut self.bytes, number),
            Value::Signed(number) => leb::signed(&mut self.bytes, number),
            Value::Entry(entry) => {
                self.references.push((self.bytes.len(), entry));
                self.bytes.extend([0; 4]);
            }
            Value::String(index) => self.link(4, self.strings[index as usize], None),
            Value::Expression(index) => {
                let Expression { bytes, addresses } = &self.tree.expressions[index as usize];
                leb::unsigned(&mut self.bytes, (bytes.len() + 8 * addresses.len()) as u64);
                let mut written = 0;
                for &(at, address) in addresses {
                    self.bytes.extend(&bytes[std::mem::replace(&mut written, at)..at]);
                    self.link(8, address, None);
                }
                self.bytes.extend(&bytes[written..]);
            }
            Value::Address(None) => self.bytes.extend([0; 8]),
            Value::Address(Some(symbol)) => self.link(8, symbol, None),
            Value::Length(start, end) => self.link(4, end, Some(start)),
            Value::Offset(symbol) => self.link(4, symbol, None),
        }
    }
}

fn form_of(value: Value) -> u8 {
    match value {
        Value::Present => form::FLAG_PRESENT,
        Value::Unsigned(_) => form::UDATA,
        Value::Signed(_) => form::SDATA,
        Value::Entry(_) => form::REF4,
        Value::String(_) => form::STRP,
        Value::Expression(_) => form::EXPRLOC,
        Value::Address(_) => form::ADDR,
        Value::Length(..) => form::DATA4,
        Value::Offset(_) => form::SEC_OFFSET,
    }
}
