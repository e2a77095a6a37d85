//! The little that each function needs of the metadata. Functions inline the same ones over and
//! over, so a thread decodes each node once.

use std::sync::Arc;

use faro_ir::metadata::{Field, FieldSet, Kind, Node};
use faro_ir::{Md, Module, Result, limits};
use faro_mc::SourceFile;
use hashbrown::hash_map::Entry;

use crate::Map;

/// A `DISubprogram`, `DILexicalBlock` or `DILexicalBlockFile`.
#[derive(Clone, Copy)]
pub struct SourceScope {
    /// `None` for a subprogram.
    pub parent: Option<Md>,
    /// A `DILexicalBlockFile` changes the file, but is no scope of its own.
    pub is_transparent: bool,
    pub file: Option<Md>,
}

impl SourceScope {
    fn of(node: &Node) -> SourceScope {
        let is_block = matches!(node.kind, Kind::LexicalBlock | Kind::LexicalBlockFile);
        SourceScope {
            parent: if is_block { node.node(Field::Scope) } else { None },
            is_transparent: node.kind == Kind::LexicalBlockFile,
            file: node.node(Field::File),
        }
    }
}

/// A `DILocalVariable`.
#[derive(Clone, Copy)]
pub struct SourceVariable {
    pub scope: Option<Md>,
    pub parameter: u32,
    pub ty: Option<Md>,
}

#[derive(Default)]
pub struct Cache {
    scopes: Map<Md, SourceScope>,
    variables: Map<Md, SourceVariable>,
    sizes: Map<Md, u32>,
    files: Map<Md, Arc<SourceFile>>,
}

fn remembered<T: Clone>(
    map: &mut Map<Md, T>,
    md: Md,
    decode: impl FnOnce() -> Result<T>,
) -> Result<T> {
    Ok(match map.entry(md) {
        Entry::Occupied(known) => known.get().clone(),
        Entry::Vacant(new) => new.insert(decode()?).clone(),
    })
}

impl Cache {
    pub fn learn_scope(&mut self, md: Md, node: &Node) {
        self.scopes.insert(md, SourceScope::of(node));
    }

    pub fn scope(&mut self, module: &Module, md: Md) -> Result<SourceScope> {
        const WANTED: FieldSet = FieldSet::of(&[Field::Scope, Field::File]);
        remembered(&mut self.scopes, md, || Ok(SourceScope::of(&module.partial_node(md, WANTED)?)))
    }

    pub fn variable(&mut self, module: &Module, md: Md) -> Result<SourceVariable> {
        remembered(&mut self.variables, md, || {
            let node = module.node(md)?;
            Ok(SourceVariable {
                scope: node.node(Field::Scope),
                parameter: node.int(Field::Arg) as u32,
                ty: node.node(Field::Type),
            })
        })
    }

    pub fn size(&mut self, module: &Module, ty: Md) -> Result<u32> {
        remembered(&mut self.sizes, ty, || size_of(module, ty))
    }

    pub fn file(&mut self, module: &Module, md: Md) -> Result<Arc<SourceFile>> {
        remembered(&mut self.files, md, || crate::source_file(module, md))
    }
}

/// The bits of a type, behind any typedefs and qualifiers; 0 if that is not known.
pub fn size_of(module: &Module, mut ty: Md) -> Result<u32> {
    for _ in 0..limits::NESTING {
        let node = module.partial_node(ty, FieldSet::of(&[Field::Size]))?;
        match (node.int(Field::Size), node.kind, node.node(Field::BaseType)) {
            (0, Kind::DerivedType, Some(base)) => ty = base,
            (bits, ..) => return Ok(bits.try_into().unwrap_or(0)),
        }
    }
    Ok(0)
}
