//! The first pass: finds where each top-level entity begins and ends, and gives out the ids.

use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use faro_ir::{
    Comdat, ComdatId, ComdatKind, Constant, Error, GlobalId, Interner, Module, Position, Result,
};
use hashbrown::hash_map::Entry;
use memchr::memmem;

use super::cursor::{Cursor, Ident};
use super::{Map, NamedType, Names, Tables};

/// The kinds of entity that are parsed after the skim, in the order in which they are.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Type,
    AttributeGroup,
    NamedMetadata,
    Variable,
    Function,
    Alias,
    IFunc,
}

pub struct Entity {
    pub kind: Kind,
    pub start: usize,
    /// Where the next one begins.
    pub end: usize,
    /// The `@` of a global's name.
    name: Option<usize>,
    address_space: u32,
}

/// Returns the entities sorted by kind. Those that refer to nothing go straight into `module`.
pub fn skim<'s>(source: &'s [u8], module: &mut Module<'s>) -> Result<(Tables<'s>, Vec<Entity>)> {
    const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
    let start = if source.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    let mut skim = Skim {
        cursor: Cursor::new(source, start),
        names: Names { source, ..Names::default() },
        tables: Tables::default(),
        entities: Vec::new(),
    };
    while !skim.cursor.is_at_end() {
        skim.entity(module)?;
    }
    skim.entities.sort_by_key(|entity| entity.kind);
    skim.sort_nodes()?;
    skim.number_globals(&mut Interner::module(&mut module.pool))?;
    skim.find_block_addresses()?;
    Ok((Tables { names: Arc::new(skim.names), ..skim.tables }, skim.entities))
}

struct Skim<'s> {
    cursor: Cursor<'s>,
    names: Names<'s>,
    tables: Tables<'s>,
    entities: Vec<Entity>,
}

impl<'s> Skim<'s> {
    fn entity(&mut self, module: &mut Module<'s>) -> Result<()> {
        let (start, position) = (self.cursor.at, self.cursor.position());
        let cursor = &mut self.cursor;
        match cursor.peek() {
            b'!' if cursor.is_at_node_number() => self.nodes(),
            b'!' => {
                cursor.metadata_name();
                cursor.expect(b'=')?;
                self.skip_entity(Kind::NamedMetadata, start).map(drop)
            }
            b'@' => self.global(),
            b'%' => {
                let name = cursor.ident()?;
                cursor.expect(b'=')?;
                cursor.expect_word("type")?;
                let definition = cursor.at;
                self.skip_entity(Kind::Type, start)?;
                let has_stars = self.cursor.source[definition..self.cursor.at].contains(&b'*');
                let named = NamedType { definition, has_stars, parsed: OnceLock::new() };
                define(&mut self.tables.types, name, named, position)
            }
            b'$' => {
                let name = cursor.ident()?;
                cursor.expect(b'=')?;
                cursor.expect_word("comdat")?;
                let kind = cursor.keyword(ComdatKind::from_keyword);
                let kind = kind.or_else(|| {
                    cursor.eat_word("noduplicates").then_some(ComdatKind::NoDeduplicate)
                });
                let kind = kind.ok_or_else(|| cursor.expected("a kind of comdat"))?;
                let id = ComdatId(module.comdats.len() as u32);
                module.comdats.push(Comdat { name: name.clone().into_name(), kind });
                define(&mut self.tables.comdats, name, id, position)
            }
            // A summary for link-time optimisation.
            b'^' => cursor.skip_token().and_then(|()| self.skip_to_next_entity()),
            _ => self.keyword_entity(module),
        }
    }

    fn keyword_entity(&mut self, module: &mut Module<'s>) -> Result<()> {
        let (before, position) = (self.cursor, self.cursor.position());
        let cursor = &mut self.cursor;
        match cursor.word() {
            b"define" | b"declare" => {
                while cursor.peek() != b'@' {
                    if is_at_entity(cursor) {
                        return Err(cursor.expected("the name of a function"));
                    }
                    cursor.skip_tree()?;
                }
                let name = Some(cursor.at);
                cursor.skip_token()?;
                self.skip_entity(Kind::Function, before.at)?.name = name;
            }
            b"attributes" => self.skip_entity(Kind::AttributeGroup, before.at).map(drop)?,
            b"source_filename" => {
                cursor.expect(b'=')?;
                module.source_filename = Some(cursor.string()?);
            }
            b"target" => {
                let property = if cursor.eat_word("triple") {
                    &mut module.triple
                } else {
                    cursor.expect_word("datalayout")?;
                    &mut module.data_layout
                };
                cursor.expect(b'=')?;
                *property =
                    Some((String::from_utf8_lossy(&cursor.string()?).into_owned(), position));
            }
            b"module" => {
                cursor.expect_word("asm")?;
                module.asm.extend_from_slice(&cursor.string()?);
                if module.asm.last().is_some_and(|&last| last != b'\n') {
                    module.asm.push(b'\n');
                }
                module.asm_position = module.asm_position.min(position);
            }
            b"uselistorder" | b"uselistorder_bb" | b"deplibs" => self.skip_to_next_entity()?,
            _ => return Err(before.expected("a top-level entity of LLVM IR, such as `define`")),
        }
        Ok(())
    }

    /// `!7 = distinct !DIThing(...)`. With debug information, most of a file is these.
    #[inline(never)]
    fn nodes(&mut self) -> Result<()> {
        let cursor = &mut self.cursor;
        while cursor.is_at_node_number() {
            cursor.at += 1;
            let number = cursor.number()?;
            cursor.expect(b'=')?;
            self.names.nodes.push((number, cursor.at as u32));
            cursor.skip_node_in_place()?;
        }
        Ok(())
    }

    fn global(&mut self) -> Result<()> {
        let cursor = &mut self.cursor;
        let (start, mut address_space) = (cursor.at, 0);
        cursor.ident()?;
        cursor.expect(b'=')?;
        let kind = loop {
            match cursor.peek_word() {
                b"global" | b"constant" => break Kind::Variable,
                b"alias" => break Kind::Alias,
                b"ifunc" => break Kind::IFunc,
                _ if cursor.eat_word("addrspace") => {
                    address_space = cursor.address_space_number()?
                }
                _ if is_at_entity(cursor) => return Err(cursor.expected("`global` or `constant`")),
                _ => cursor.skip_tree()?,
            }
        };
        // An alias is in the space of its target.
        if kind == Kind::Alias {
            cursor.word();
            while !cursor.eat(b',') && !is_at_entity(cursor) {
                cursor.skip_tree()?;
            }
            if cursor.eat_word("ptr") && cursor.eat_word("addrspace") {
                address_space = cursor.address_space_number()?;
            }
        }
        let entity = self.skip_entity(kind, start)?;
        (entity.name, entity.address_space) = (Some(start), address_space);
        Ok(())
    }

    fn skip_entity(&mut self, kind: Kind, start: usize) -> Result<&mut Entity> {
        self.skip_to_next_entity()?;
        let end = self.cursor.at;
        Ok(self.entities.push_mut(Entity { kind, start, end, name: None, address_space: 0 }))
    }

    fn skip_to_next_entity(&mut self) -> Result<()> {
        while !is_at_entity(&self.cursor) {
            self.cursor.skip_tree()?;
        }
        Ok(())
    }

    fn sort_nodes(&mut self) -> Result<()> {
        self.names.nodes.sort_unstable();
        match self.names.nodes.array_windows().find(|[a, b]| a.0 == b.0) {
            Some(&[_, (number, at)]) => {
                Err(Error::new(Position(at), format!("`!{number}` is defined twice")))
            }
            None => Ok(()),
        }
    }

    fn number_globals(&mut self, pool: &mut Interner) -> Result<()> {
        self.names.globals.reserve(self.entities.len());
        for entity in &self.entities {
            let Some(at) = entity.name else { continue };
            let mut cursor = Cursor::new(self.names.source, at);
            let (position, id) = (cursor.position(), GlobalId(self.tables.addresses.len() as u32));
            define(&mut self.names.globals, cursor.ident()?, id, position)?;
            let ty = pool.pointer(entity.address_space).map_err(|error| error.or_at(position))?;
            self.tables.addresses.push(pool.constant(ty, Constant::Global(id)));
        }
        Ok(())
    }

    /// A function must know which of its blocks have their address taken, even by another one.
    fn find_block_addresses(&mut self) -> Result<()> {
        let (source, finder) = (self.names.source, memmem::Finder::new("blockaddress"));
        for entity in &self.entities {
            if finder.find(&source[entity.start..entity.end]).is_none() {
                continue;
            }
            let mut cursor = Cursor::new(source, entity.start);
            while cursor.at < entity.end {
                let position = cursor.position();
                if !cursor.eat_word("blockaddress") {
                    cursor.skip_token()?;
                    continue;
                }
                let (function, block) = self.names.block_address(&mut cursor)?;
                let labels = self.tables.labels.entry(function).or_default();
                let label = labels.len() as u32;
                labels.entry(block).or_insert((label, position));
            }
        }
        Ok(())
    }
}

impl<'s> Names<'s> {
    /// Reads the `(@function, %block)` after `blockaddress`.
    pub(super) fn block_address(&self, cursor: &mut Cursor<'s>) -> Result<(GlobalId, Ident<'s>)> {
        cursor.expect(b'(')?;
        let function = self.global(cursor)?;
        cursor.expect(b',')?;
        let block = cursor.ident_after(b'%')?;
        cursor.expect(b')')?;
        Ok((function, block))
    }
}

/// Whether an entity, or the end of the file, comes next. Line breaks mean nothing.
fn is_at_entity(cursor: &Cursor) -> bool {
    match cursor.peek() {
        b'@' | b'%' | b'$' | b'!' | b'^' => {
            let mut ahead = *cursor;
            let is_quoted = cursor.peek_at(1) == b'"';
            ahead.skip_token().is_ok()
                && (!is_quoted || ahead.skip_token().is_ok())
                && ahead.peek() == b'='
        }
        b'a' | b'd' | b'm' | b's' | b't' | b'u' => match cursor.peek_word() {
            b"define" | b"declare" | b"attributes" | b"source_filename" | b"module" => true,
            b"uselistorder" | b"uselistorder_bb" | b"deplibs" => true,
            // `target("name")` is a type.
            b"target" => cursor.peek_at(b"target".len()) != b'(',
            _ => false,
        },
        _ => cursor.is_at_end(),
    }
}

fn define<K: Hash + Eq + std::fmt::Display, V>(
    map: &mut Map<K, V>,
    name: K,
    value: V,
    position: Position,
) -> Result<()> {
    match map.entry(name) {
        Entry::Occupied(entry) => {
            Err(Error::new(position, format!("`{}` is defined twice", entry.key())))
        }
        Entry::Vacant(entry) => {
            entry.insert(value);
            Ok(())
        }
    }
}
