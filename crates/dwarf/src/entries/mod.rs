//! Makes the entry for a node of debug metadata, and for all that it refers to.
//!
//! An entry is first only placed under its scope's, and gets its attributes and children when it
//! comes off a queue. So types may refer to each other in circles, and in chains of any length.

mod attributes;
mod children;

use std::collections::VecDeque;

use faro_ir::metadata::{Kind, Node};
use faro_ir::{Md, Module, Result, limits};
use faro_mc::{Fragment, Output};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::code::Code;
use crate::constants::{subprogram_flag, tag};
use crate::tree::{Entry, Tree, Value};
use crate::{Unit, source_file};

pub type Attributes = SmallVec<[(u16, Value); 12]>;

pub fn number(value: i128) -> Value {
    if value < 0 { Value::Signed(value as i64) } else { Value::Unsigned(value as u64) }
}

pub struct Entries<'a, 'f, 'o> {
    pub unit: &'a Unit<'a>,
    pub module: &'a Module<'a>,
    pub fragment: &'a mut Fragment<'f>,
    output: &'a mut Output<'o>,
    pub tree: Tree<'a>,
    /// The subprograms that some function has a copy of.
    pub inlined: FxHashSet<Md>,
    entries: FxHashMap<Md, Entry>,
    files: FxHashMap<Md, u32>,
    queue: VecDeque<(Entry, Md, Node<'a>)>,
}

impl<'a, 'f, 'o> Entries<'a, 'f, 'o> {
    pub fn new(
        unit: &'a Unit<'a>,
        fragment: &'a mut Fragment<'f>,
        output: &'a mut Output<'o>,
        functions: &[Code],
    ) -> Self {
        let scopes = functions.iter().flat_map(|code| &code.scopes);
        let inlined = scopes.filter(|scope| scope.call.is_some()).map(|scope| scope.node).collect();
        let (entries, files, queue) = Default::default();
        Entries {
            unit,
            module: unit.module,
            fragment,
            output,
            tree: Tree::new(),
            inlined,
            entries,
            files,
            queue,
        }
    }

    /// The entry for `node`, with its attributes and children. A file's or a unit's is the unit.
    pub fn complete_entry(&mut self, node: Md) -> Result<Entry> {
        let entry = self.entry(node)?;
        while let Some((entry, md, node)) = self.queue.pop_front() {
            self.fill(entry, md, &node)?;
        }
        Ok(entry)
    }

    fn entry(&mut self, node: Md) -> Result<Entry> {
        self.entry_within(node, limits::NESTING)
    }

    /// Scopes that nest deeper than `room`, or in a circle, end at the unit.
    fn entry_within(&mut self, md: Md, room: u32) -> Result<Entry> {
        if let Some(&entry) = self.entries.get(&md) {
            return Ok(entry);
        }
        let node = self.module.node(md)?;
        // The definition of a member stands apart, and refers to the declaration.
        let scope = node.node("scope").filter(|_| room > 0 && node.node("declaration").is_none());
        let parent = scope.map_or(Ok(Entry::UNIT), |scope| self.entry_within(scope, room - 1))?;
        let entry = self.place(parent, md, node).unwrap_or(parent);
        self.entries.insert(md, entry);
        Ok(entry)
    }

    /// Adds an entry for `node` under `parent`, unless such a node has none.
    fn place(&mut self, parent: Entry, md: Md, node: Node<'a>) -> Option<Entry> {
        let entry = self.tree.add(parent, tag_of(&node)?);
        self.queue.push_back((entry, md, node));
        Some(entry)
    }

    fn fill(&mut self, entry: Entry, md: Md, node: &Node<'a>) -> Result<()> {
        let mut attributes = self.attributes(md, node)?;
        self.children(entry, node, &mut attributes)?;
        self.tree.set(entry, &attributes);
        Ok(())
    }

    /// The number of a `DIFile` in the line table.
    pub fn file(&mut self, file: Md) -> Result<Value> {
        if !self.files.contains_key(&file) {
            self.files
                .insert(file, self.output.source_file(&source_file(&self.module.node(file)?)));
        }
        Ok(Value::Unsigned(self.files[&file].into()))
    }
}

fn tag_of(node: &Node) -> Option<u16> {
    Some(match node.kind {
        Kind::Subprogram => tag::SUBPROGRAM,
        Kind::LexicalBlock => tag::LEXICAL_BLOCK,
        Kind::Namespace => tag::NAMESPACE,
        Kind::Module => tag::MODULE,
        Kind::CommonBlock => tag::COMMON_BLOCK,
        Kind::LocalVariable if node.int("arg") != 0 => tag::FORMAL_PARAMETER,
        Kind::LocalVariable | Kind::GlobalVariable => tag::VARIABLE,
        Kind::SubroutineType => tag::SUBROUTINE_TYPE,
        Kind::Subrange | Kind::SubrangeType | Kind::GenericSubrange => tag::SUBRANGE_TYPE,
        Kind::Enumerator => tag::ENUMERATOR,
        Kind::TemplateTypeParameter => tag::TEMPLATE_TYPE_PARAMETER,
        Kind::FixedPointType => tag::BASE_TYPE,
        _ => u16::try_from(node.int("tag")).ok().filter(|&tag| tag != 0)?,
    })
}

fn is_definition(subprogram: &Node) -> bool {
    subprogram.int("spFlags") & subprogram_flag::DEFINITION != 0
        || subprogram.int("isDefinition") != 0
}
