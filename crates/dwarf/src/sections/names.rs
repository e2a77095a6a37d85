//! `.debug_gnu_pubnames` and `.debug_gnu_pubtypes`, from which a linker's `--gdb-index` learns the
//! names in a unit. With that index, gdb finds no name that they leave out.

use faro_mc::{Fragment, Reference};
use gimli as dw;

use super::chunk::{Chunk, Hole};
use crate::tree::{Entry, Tree, Value};

/// The kinds of symbol in gdb's index.
const TYPE: u8 = 1 << 4;
const VARIABLE: u8 = 2 << 4;
const FUNCTION: u8 = 3 << 4;
const IS_STATIC: u8 = 1 << 7;

/// A unit whose names are wanted.
pub struct NamedUnit {
    pub root: Entry,
    /// Where it starts in the section that has its entries.
    pub first_offset: u32,
    /// Where it, or its skeleton, is in the object, and its size there.
    pub start: Reference,
    pub size: u32,
}

/// `offsets` has the offset of each entry in its section.
pub fn write(tree: &Tree, offsets: &[u32], unit: &NamedUnit, f: &mut Fragment) {
    let (mut names, mut types) = (Vec::new(), Vec::new());
    let mut scopes = vec![unit.root];
    while let Some(scope) = scopes.pop() {
        for entry in
            std::iter::successors(tree.first_child(scope), |&entry| tree.next_sibling(entry))
        {
            if is_named_scope(tree, entry) {
                scopes.push(entry);
            }
            let Some(kind) = kind_of(tree, entry) else { continue };
            let is_type = kind & !IS_STATIC == TYPE && tree.tag(entry) != dw::DW_TAG_namespace;
            let out = if is_type { &mut types } else { &mut names };
            let length = out.len();
            out.extend((offsets[entry.index()] - unit.first_offset).to_le_bytes());
            out.push(kind);
            if write_name(tree, entry, out).is_none() {
                out.truncate(length);
            }
        }
    }
    for (section, entries) in [(".debug_gnu_pubnames", names), (".debug_gnu_pubtypes", types)] {
        let mut out = Chunk::new(f);
        out.integer(4, 14 + entries.len() as u64);
        out.integer(2, 2);
        out.hole(Hole::address(4, unit.start));
        out.integer(4, unit.size.into());
        out.bytes.extend(entries);
        out.integer(4, 0);
        out.write(&super::section(section), f);
    }
}

fn is_named_scope(tree: &Tree, entry: Entry) -> bool {
    matches!(
        tree.tag(entry),
        dw::DW_TAG_namespace
            | dw::DW_TAG_module
            | dw::DW_TAG_structure_type
            | dw::DW_TAG_class_type
            | dw::DW_TAG_union_type
            | dw::DW_TAG_enumeration_type
    )
}

fn kind_of(tree: &Tree, entry: Entry) -> Option<u8> {
    let has = |name| tree.attribute(entry, name).is_some();
    let linkage = if has(dw::DW_AT_external) { 0 } else { IS_STATIC };
    match tree.tag(entry) {
        _ if has(dw::DW_AT_declaration) => None,
        dw::DW_TAG_subprogram => Some(FUNCTION | linkage),
        dw::DW_TAG_variable => Some(VARIABLE | linkage),
        dw::DW_TAG_enumerator => Some(VARIABLE | IS_STATIC),
        dw::DW_TAG_typedef | dw::DW_TAG_base_type => Some(TYPE | IS_STATIC),
        _ => is_named_scope(tree, entry).then_some(TYPE),
    }
}

/// Appends the qualified name, if the entry has one, and a zero.
fn write_name(tree: &Tree, entry: Entry, out: &mut Vec<u8>) -> Option<()> {
    let declared = match tree.attribute(entry, dw::DW_AT_specification) {
        Some(Value::Entry(declaration)) => declaration,
        _ => entry,
    };
    let name = |entry| match tree.attribute(entry, dw::DW_AT_name) {
        Some(Value::String(index)) => Some(&*tree.strings[index as usize]),
        _ => (tree.tag(entry) == dw::DW_TAG_namespace).then_some(&b"(anonymous namespace)"[..]),
    };
    let qualifies = |&scope: &Entry| match tree.tag(scope) {
        dw::DW_TAG_enumeration_type => tree.attribute(scope, dw::DW_AT_enum_class).is_some(),
        _ => is_named_scope(tree, scope),
    };
    let scopes = std::iter::successors(tree.parent(declared), |&scope| tree.parent(scope));
    let scopes: Vec<&[u8]> = scopes.filter(qualifies).filter_map(name).collect();
    let start = out.len();
    scopes.iter().rev().for_each(|scope| out.extend([scope, &b"::"[..]].concat()));
    out.extend(name(declared)?);
    let is_whole = !out[start..].contains(&0);
    out.push(0);
    is_whole.then_some(())
}
