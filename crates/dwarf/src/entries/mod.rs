//! Makes the entry for a node of debug metadata, and for all that it refers to.
//!
//! An entry is first only placed under its scope's, and gets its attributes and children when it
//! comes off a queue. So types may refer to each other in circles, and in chains of any length.
//!
//! A function or a global variable goes in the compilation unit that it came from, so that a
//! debugger finds each unit's own statics. A type goes in the first unit that needs it, and the
//! others refer to it there. Split units may not refer to each other, so each has its own.

mod attributes;
mod children;
mod flags;
mod functions;
mod globals;

use std::collections::VecDeque;

use faro_ir::metadata::{Field, Kind, MdValue, Node};
use faro_ir::{Md, Module, Result, limits};
use faro_mc::{Fragment, Output};
use gimli::{self as dw, DwTag};
use smallvec::SmallVec;

use crate::function::FunctionInfo;
use crate::sections::Lists;
use crate::tree::{Attribute, Entry, Tree, Value};
use crate::{DebugInfo, Map, Set, source_file};

type Attributes = SmallVec<[Attribute; 12]>;

/// In place of a unit's number, for an entry that serves all units.
const SHARED: u32 = u32::MAX;

pub struct Entries<'m, 'a, 'f, 'o> {
    info: &'m DebugInfo<'m>,
    module: &'m Module<'m>,
    output: &'a mut Output<'o>,
    fragment: &'a mut Fragment<'f>,
    tree: Tree<'m>,
    lists: Lists<'m>,
    /// The subprograms that some function has a copy of.
    inlined: Set<Md>,
    /// For each other subprogram, the list of its variables, which waits until its code is known.
    retained: Map<Md, Md>,
    /// The variadic subprograms, and the variables that bound arrays, of the function at hand.
    variadic: Vec<Entry>,
    bounds: Vec<Entry>,
    /// By unit and node.
    entries: Map<(u32, Md), Entry>,
    /// Likewise, the number of each `DIFile` in the line table.
    files: Map<(u32, Md), u32>,
    queue: VecDeque<(Entry, Md, Node<'m>)>,
}

impl<'m, 'a, 'f, 'o> Entries<'m, 'a, 'f, 'o> {
    pub fn new(
        info: &'m DebugInfo<'m>,
        output: &'a mut Output<'o>,
        fragment: &'a mut Fragment<'f>,
        lists: Lists<'m>,
        functions: &[FunctionInfo],
    ) -> Self {
        let scopes = functions.iter().flat_map(|function| &function.scopes);
        let mut tree = Tree::new(info.units.len(), dw::DW_TAG_compile_unit);
        // The source has about as many again as the code.
        tree.reserve(
            2 * functions.iter().map(|each| each.scopes.len() + each.locals.len()).sum::<usize>(),
        );
        Entries {
            info,
            module: info.module,
            output,
            fragment,
            tree,
            lists,
            inlined: scopes.filter(|scope| scope.call.is_some()).map(|scope| scope.node).collect(),
            retained: Map::default(),
            variadic: Vec::new(),
            bounds: Vec::new(),
            entries: Map::default(),
            files: Map::default(),
            queue: VecDeque::new(),
        }
    }

    pub fn finish(self) -> (Tree<'m>, Lists<'m>) {
        (self.tree, self.lists)
    }

    /// Gives every entry that has been placed its attributes and children.
    fn fill_all(&mut self) -> Result<()> {
        while let Some((entry, md, node)) = self.queue.pop_front() {
            let mut attributes = Attributes::new();
            self.attributes(self.tree.unit(entry), md, &node, &mut attributes)?;
            self.children(entry, md, &node, &mut attributes)?;
            self.tree.set(entry, &attributes);
        }
        Ok(())
    }

    /// The entry for `md` as `unit` sees it. A file's or a unit's is a root.
    fn entry(&mut self, unit: u32, md: Md) -> Result<Entry> {
        self.entry_within(unit, md, limits::NESTING)
    }

    fn known_entry(&self, unit: u32, md: Md) -> Option<Entry> {
        self.entries.get(&(SHARED, md)).or_else(|| self.entries.get(&(unit, md))).copied()
    }

    fn entry_within(&mut self, unit: u32, md: Md, room: u32) -> Result<Entry> {
        match self.known_entry(unit, md) {
            Some(entry) => Ok(entry),
            None => self.new_entry(unit, md, self.module.node(md)?, room),
        }
    }

    /// Scopes that nest deeper than `room`, or in a circle, end at the root.
    fn new_entry(&mut self, unit: u32, md: Md, node: Node<'m>, room: u32) -> Result<Entry> {
        let named = if node.kind == Kind::CompileUnit { Some(md) } else { node.node(Field::Unit) };
        let home = match named.and_then(|named| self.info.unit_numbers.get(&named)) {
            Some(&home) if !self.info.format.is_split() => home,
            _ => unit,
        };
        let parent = match node.node(Field::Scope) {
            // The definition of a member stands apart, and refers to the declaration.
            Some(scope) if room > 0 && node.node(Field::Declaration).is_none() => {
                self.entry_within(home, scope, room - 1)?
            }
            _ => Entry(home),
        };
        let owner = self.owner(unit, &node);
        let entry = self.place(parent, md, node).unwrap_or(parent);
        self.entries.insert((owner, md), entry);
        Ok(entry)
    }

    /// The unit whose own the entry for `node` is, or [`SHARED`].
    fn owner(&self, unit: u32, node: &Node) -> u32 {
        let is_own =
            matches!(node.kind, Kind::Namespace | Kind::Module | Kind::ImportedEntity | Kind::File);
        if self.info.units.len() > 1 && (is_own || self.info.format.is_split()) {
            unit
        } else {
            SHARED
        }
    }

    /// Adds an entry for `node` under `parent`, unless such a node has none.
    fn place(&mut self, parent: Entry, md: Md, node: Node<'m>) -> Option<Entry> {
        let entry = self.tree.add(parent, tag_of(&node)?);
        if node.kind != Kind::LexicalBlock {
            self.queue.push_back((entry, md, node));
        }
        Some(entry)
    }

    fn is_root(&self, entry: Entry) -> bool {
        entry.index() < self.info.units.len()
    }

    /// The nodes of a tuple.
    fn list(&self, list: Option<Md>) -> Result<SmallVec<[Md; 8]>> {
        let Some(list) = list else { return Ok(SmallVec::new()) };
        Ok(self.module.node(list)?.operands().filter_map(MdValue::as_node).collect())
    }

    /// The number of a `DIFile` in the unit's line table.
    fn file(&mut self, unit: u32, file: Md) -> Result<Value> {
        if let Some(&number) = self.files.get(&(unit, file)) {
            return Ok(Value::number(number));
        }
        let number = self.output.source_file(unit, &source_file(self.module, file)?);
        self.files.insert((unit, file), number);
        Ok(Value::number(number))
    }

    /// A constant of up to 128 bits.
    fn integer(&mut self, number: i128) -> Value {
        match (u64::try_from(number), i64::try_from(number)) {
            (Ok(number), _) => Value::number(number),
            (_, Ok(number)) => Value::Signed(number),
            _ => self.tree.block(dw::DW_FORM_block, &number.to_le_bytes()),
        }
    }
}

fn tag_of(node: &Node) -> Option<DwTag> {
    Some(match node.kind {
        Kind::Subprogram => dw::DW_TAG_subprogram,
        Kind::LexicalBlock => dw::DW_TAG_lexical_block,
        Kind::Namespace => dw::DW_TAG_namespace,
        Kind::Module => dw::DW_TAG_module,
        Kind::CommonBlock => dw::DW_TAG_common_block,
        Kind::LocalVariable if node.int(Field::Arg) != 0 => dw::DW_TAG_formal_parameter,
        Kind::LocalVariable | Kind::GlobalVariable => dw::DW_TAG_variable,
        Kind::SubroutineType => dw::DW_TAG_subroutine_type,
        Kind::Subrange | Kind::SubrangeType => dw::DW_TAG_subrange_type,
        Kind::GenericSubrange => dw::DW_TAG_generic_subrange,
        Kind::Enumerator => dw::DW_TAG_enumerator,
        Kind::TemplateTypeParameter => dw::DW_TAG_template_type_parameter,
        Kind::FixedPointType => dw::DW_TAG_base_type,
        _ => DwTag(u16::try_from(node.int(Field::Tag)).ok().filter(|&tag| tag != 0)?),
    })
}

fn is_definition(subprogram: &Node) -> bool {
    subprogram.int(Field::SpFlags) & flags::subprogram::DEFINITION != 0
        || subprogram.int(Field::IsDefinition) != 0
}
