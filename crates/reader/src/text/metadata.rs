//! Metadata. A handle is the offset of a node's text, which is parsed only when it is asked for.

use std::num::NonZeroU64;
use std::sync::Arc;

use faro_ir::metadata::{Field, FieldSet, Kind, Location, MdValue, MetadataSource, Node};
use faro_ir::{Error, FloatKind, Md, Result};

use super::cursor::Cursor;
use super::{Names, Parser};
use crate::dwarf_names;

fn handle(at: usize) -> Md {
    Md(NonZeroU64::MIN.saturating_add(at as u64))
}

impl Cursor<'_> {
    #[inline(always)]
    pub(super) fn is_at_node_number(&self) -> bool {
        matches!(self.chunk(self.at), [b'!', b'0'..=b'9'])
    }

    /// Moves over `!7`, `!"text"`, or a node written in place.
    #[inline(always)]
    pub(super) fn skip_node(&mut self) -> Result<()> {
        match self.short_number(self.at + 1) {
            Some((_, len)) if self.peek() == b'!' => self.advance(1 + len),
            _ => self.skip_node_in_place()?,
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn skip_node_in_place(&mut self) -> Result<()> {
        self.eat_word("distinct");
        if self.peek() != b'!' {
            return Err(self.expected("metadata"));
        }
        match (self.metadata_name(), self.peek()) {
            ([b'0'..=b'9', ..], _) => Ok(()),
            ([], b'{' | b'"') | ([_, ..], b'(') => self.skip_tree(),
            _ => Err(self.expected("the operands of a metadata node")),
        }
    }
}

impl Parser<'_, '_> {
    /// Reads a reference to a node, or skips one that is written in place.
    #[inline]
    pub(super) fn node(&mut self) -> Result<Md> {
        self.tables.names.node(&mut self.cursor)
    }
}

impl<'s> Names<'s> {
    #[inline(always)]
    fn node(&self, cursor: &mut Cursor) -> Result<Md> {
        // Compilers number their nodes from 0 without gaps.
        if let Some((number, len)) = cursor.short_number(cursor.at + 1)
            && let Some(&(found, at)) = self.nodes.get(number as usize)
            && found == number
            && cursor.peek() == b'!'
        {
            cursor.advance(1 + len);
            return Ok(handle(at as usize));
        }
        self.other_node(cursor)
    }

    #[inline(never)]
    fn other_node(&self, cursor: &mut Cursor) -> Result<Md> {
        let (start, position) = (cursor.at, cursor.position());
        if cursor.eat_text("!DIExpression()") {
            return Ok(handle(start));
        } else if !cursor.is_at_node_number() {
            return cursor.skip_node_in_place().map(|()| handle(start));
        }
        cursor.at += 1;
        let number: u32 = cursor.number()?;
        match self.nodes.binary_search_by_key(&number, |node| node.0) {
            Ok(index) => Ok(handle(self.nodes[index].1 as usize)),
            Err(_) => Err(Error::new(position, format!("`!{number}` is not defined"))),
        }
    }

    #[inline(always)]
    fn value(&self, cursor: &mut Cursor<'s>) -> Result<MdValue<'s>> {
        Ok(match (cursor.peek(), cursor.peek_at(1)) {
            (b'"', _) => MdValue::String(cursor.string()?),
            (b'!', b'"') => {
                cursor.at += 1;
                MdValue::String(cursor.string()?)
            }
            (b'!', _) => MdValue::Node(self.node(cursor)?),
            (b'0'..=b'9' | b'-' | b'A'..=b'Z', _) => MdValue::Int(flags_or_number(cursor)?),
            _ => match cursor.peek_word() {
                b"distinct" => MdValue::Node(self.node(cursor)?),
                b"true" | b"false" => MdValue::Int((cursor.word() == b"true").into()),
                _ => self.typed_value(cursor)?,
            },
        })
    }

    /// A type and a constant. Only numbers and globals are kept, so the type need not be parsed.
    #[inline(never)]
    fn typed_value(&self, cursor: &mut Cursor<'s>) -> Result<MdValue<'s>> {
        let mut value = MdValue::Null;
        if let [b'i', width @ ..] = cursor.peek_word()
            && let Some(bits @ 1..=128) = decimal::<u32>(width)
        {
            cursor.word();
            if let Some(int) = cursor.short_int().or_else(|| cursor.keyword(integer)) {
                value = MdValue::int_constant(bits, int);
            }
        } else if let Some(kind) = cursor.keyword(FloatKind::from_keyword)
            && let Some(bits) = cursor.float(kind)?
        {
            value = MdValue::int_constant(kind.bits(), bits as i128);
        }
        let mut open_casts = 0;
        loop {
            match cursor.peek() {
                b')' if open_casts > 0 => {
                    cursor.expect(b')')?;
                    open_casts -= 1;
                }
                b',' | b')' | b'}' => return Ok(value),
                b'@' => value = MdValue::Global(self.global(cursor)?),
                b'b' if cursor.eat_word("bitcast") => {
                    cursor.expect(b'(')?;
                    open_casts += 1;
                }
                _ => cursor.skip_tree()?,
            }
        }
    }
}

fn decimal<T: std::str::FromStr>(word: &[u8]) -> Option<T> {
    str::from_utf8(word).ok()?.parse().ok()
}

fn integer(word: &[u8]) -> Option<i128> {
    decimal(word).or_else(|| decimal::<u128>(word).map(|value| value as i128))
}

/// A number or a name for one, or several joined by `|`.
fn flags_or_number(cursor: &mut Cursor) -> Result<i128> {
    let mut value = 0;
    loop {
        let named = |word: &[u8]| match word {
            [b'A'..=b'Z', ..] => dwarf_names::value(word).map(i128::from),
            _ => integer(word),
        };
        let part = cursor.short_int().or_else(|| cursor.keyword(named));
        value |= part.ok_or_else(|| cursor.expected("a number or a DWARF constant"))?;
        if !cursor.eat(b'|') {
            return Ok(value);
        }
    }
}

/// The field of a kind of node that is not zero when text leaves it out.
fn default_field(kind: Kind) -> Option<(Field, u16)> {
    Some(match kind {
        Kind::BasicType => (Field::Tag, gimli::DW_TAG_base_type.0),
        Kind::CompileUnit => (Field::SplitDebugInlining, 1),
        Kind::GlobalVariable => (Field::IsDefinition, 1),
        Kind::MacroFile => (Field::Type, gimli::DW_MACINFO_start_file.0.into()),
        Kind::StringType => (Field::Tag, gimli::DW_TAG_string_type.0),
        Kind::TemplateValueParameter => (Field::Tag, gimli::DW_TAG_template_value_parameter.0),
        _ => return None,
    })
}

/// The nodes of a text module.
pub(super) struct Nodes<'s>(pub Arc<Names<'s>>);

impl MetadataSource for Nodes<'_> {
    fn plain_location(&self, node: Md) -> Option<Location> {
        let cursor = &mut Cursor { source: self.0.source, at: node.0.get() as usize - 1 };
        cursor.eat_word("distinct");
        cursor.eat_text("!DILocation(line: ").then_some(())?;
        let line = cursor.number().ok()?;
        let column = if cursor.eat_text(", column: ") { cursor.number().ok()? } else { 0 };
        cursor.eat_text(", scope: ").then_some(())?;
        let scope = self.0.node(cursor).ok()?;
        let inlined_at =
            if cursor.eat_text(", inlinedAt: ") { Some(self.0.node(cursor).ok()?) } else { None };
        let is_whole = cursor.peek() == b')' || cursor.eat_text(", atomGroup: ");
        is_whole.then_some(Location { line, column, scope, inlined_at })
    }

    fn plain_expression(&self, node: Md, words: &mut Vec<u64>) -> Option<()> {
        let cursor = &mut Cursor { source: self.0.source, at: node.0.get() as usize - 1 };
        cursor.eat_text("!DIExpression(").then_some(())?;
        while cursor.peek() != b')' {
            if !words.is_empty() && !cursor.eat(b',') {
                return None;
            }
            words.push(match cursor.peek() {
                b'0'..=b'9' => cursor.number().ok()?,
                _ => cursor.keyword(dwarf_names::value)?.into(),
            });
        }
        Some(())
    }

    fn node(&self, node: Md, wanted: FieldSet) -> Result<Node<'_>> {
        let cursor = &mut Cursor::new(self.0.source, node.0.get() as usize - 1);
        let distinct = cursor.eat_word("distinct");
        let kind = Kind::from_keyword(cursor.metadata_name()).unwrap_or(Kind::Generic);
        if cursor.peek() == b'"' {
            return cursor.string().map(Node::string_node);
        }
        let (open, close) = if kind == Kind::Tuple { (b'{', b'}') } else { (b'(', b')') };
        cursor.expect(open)?;
        let mut node = Node::with_capacity(kind, 14);
        node.distinct = distinct;
        let mut is_first = true;
        while cursor.next_item(close, std::mem::take(&mut is_first))? {
            let name = if kind == Kind::Tuple { b"" } else { cursor.peek_word() };
            let mut field = Some(Field::Operand);
            if cursor.peek_at(name.len()) == b':' {
                cursor.advance(name.len() + 1);
                field = Field::from_keyword(name);
            }
            match field {
                Some(field) => node.push(field, self.0.value(cursor)?),
                None => {
                    while !matches!(cursor.peek(), b',' | b')') {
                        cursor.skip_tree()?;
                    }
                }
            }
            if node.has_all(wanted) {
                return Ok(node);
            }
        }
        if let Some((field, number)) = default_field(kind) {
            node.push_default(field, number.into());
        }
        Ok(node)
    }
}
