//! The reader of textual IR.
//!
//! `skim` finds and names every top-level entity without parsing it, so that nothing at the top
//! level is a forward reference. `globals` then parses them, and `body` parses one function.

mod attributes;
mod body;
mod calls;
mod constants;
mod cursor;
mod globals;
mod instructions;
mod literals;
mod locals;
mod metadata;
mod skim;
mod types;

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, OnceLock};

use faro_ir::{
    Attrs, ComdatId, Const, Error, GlobalId, Interner, Module, Position, Result, Type, limits,
};
use rustc_hash::FxBuildHasher;

use cursor::{Cursor, Ident};
pub use locals::Locals;

type Map<K, V> = hashbrown::HashMap<K, V, FxBuildHasher>;

/// What the bodies of a module need from its top level.
pub struct Text<'s> {
    tables: Tables<'s>,
    /// Indexed by global.
    bodies: Vec<BodyExtent>,
}

/// Where the parts of a function's definition are.
#[derive(Clone, Default)]
struct BodyExtent {
    /// The `%` of each parameter's name; `None` for one that is numbered implicitly.
    params: Vec<Option<Position>>,
    attachments: Vec<(faro_ir::metadata::Attachment, faro_ir::Md)>,
    open_brace: usize,
    /// Where the next entity begins.
    end: usize,
}

/// The names that metadata can refer to. The module's source of metadata shares them.
#[derive(Default)]
struct Names<'s> {
    source: &'s [u8],
    globals: Map<Ident<'s>, GlobalId>,
    /// The number of each node and where it begins, sorted.
    nodes: Vec<(u32, u32)>,
}

#[derive(Default)]
struct Tables<'s> {
    names: Arc<Names<'s>>,
    /// Indexed by global.
    addresses: Vec<Const>,
    types: Map<Ident<'s>, NamedType>,
    comdats: Map<Ident<'s>, ComdatId>,
    attribute_groups: Map<u32, Attrs>,
    /// For each function, the label and first use of each block that `blockaddress` names.
    labels: Map<GlobalId, Map<Ident<'s>, (u32, Position)>>,
}

struct NamedType {
    /// What follows `type`.
    definition: usize,
    /// Whether the definition has typed pointers, through which it may refer to itself.
    has_stars: bool,
    parsed: OnceLock<Type>,
}

impl<'s> Text<'s> {
    /// Reads the top-level entities of `source` into `module`.
    pub fn read(source: &'s [u8], module: &mut Module<'s>) -> Result<Text<'s>> {
        let (mut tables, entities) = skim::skim(source, module)?;
        module.metadata = Box::new(metadata::Nodes(Arc::clone(&tables.names)));
        let bodies = globals::read(&mut tables, &entities, module)?;
        Ok(Text { tables, bodies })
    }
}

/// Parses what both the top level and bodies have: types, constants and attributes.
struct Parser<'a, 's> {
    cursor: Cursor<'s>,
    pool: Interner<'a>,
    tables: &'a Tables<'s>,
    depth: u32,
    /// Whether a type that ends in `*` must be skipped unread: see [`NamedType::has_stars`].
    skips_pointees: bool,
    /// What the last typed pointer points to, which an old `byval` leaves unsaid.
    pointee: Option<Type>,
}

impl<'s> Deref for Parser<'_, 's> {
    type Target = Cursor<'s>;

    #[inline]
    fn deref(&self) -> &Cursor<'s> {
        &self.cursor
    }
}

impl DerefMut for Parser<'_, '_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.cursor
    }
}

impl<'a, 's> Parser<'a, 's> {
    fn new(tables: &'a Tables<'s>, pool: Interner<'a>, at: usize) -> Parser<'a, 's> {
        let cursor = Cursor::new(tables.names.source, at);
        Parser { cursor, pool, tables, depth: 0, skips_pointees: false, pointee: None }
    }

    /// Runs `parse` one level deeper. An error that has no place is put where it began.
    #[inline(always)]
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let start = self.position();
        if self.depth == limits::NESTING {
            let limit = limits::NESTING;
            let message = format!("this contains itself, or nests deeper than {limit}");
            return Err(Error::unsupported(message).or_at(start));
        }
        self.depth += 1;
        let parsed = parse(self).map_err(|error| error.or_at(start));
        self.depth -= 1;
        parsed
    }

    /// The error for a value at `position` whose type is not the one written before it.
    #[cold]
    fn mismatch(&self, position: Position, found: Type, wanted: Type) -> Error {
        let scope = self.pool.scope();
        let (found, wanted) = (scope.display(found), scope.display(wanted));
        Error::new(position, format!("this value is `{found}`, but is used as `{wanted}`"))
    }
}

impl<'s> Names<'s> {
    /// Reads `@name`, which must be defined.
    fn global(&self, cursor: &mut Cursor<'s>) -> Result<GlobalId> {
        let position = cursor.position();
        let name = cursor.ident_after(b'@')?;
        let undefined = || Error::new(position, format!("`@{name}` is not defined"));
        self.globals.get(&name).copied().ok_or_else(undefined)
    }
}
