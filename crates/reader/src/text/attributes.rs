//! Attributes and calling conventions.

use faro_ir::verdicts::{KEYWORD_ATTRIBUTES, Verdict};
use faro_ir::{Attr, Attrs, Bytes, CallingConvention, Result};

use super::Parser;

impl Parser<'_, '_> {
    /// Any attributes that are next, those of `#groups` among them.
    #[inline(always)]
    pub(super) fn attributes(&mut self) -> Result<Attrs> {
        let mut attrs = Attrs::default();
        if matches!(self.peek(), b'a'..=b'z' | b'#' | b'"') {
            self.attribute_list(&mut attrs)?;
        }
        Ok(attrs)
    }

    #[inline(never)]
    fn attribute_list(&mut self, attrs: &mut Attrs) -> Result<()> {
        let mut strings = Vec::new();
        loop {
            let is_attribute = match self.peek() {
                b'#' if self.peek_at(1).is_ascii_digit() => {
                    self.at += 1;
                    // As in LLVM, a group that is not defined is empty.
                    if let Some(&group) = self.tables.attribute_groups.get(&self.number::<u32>()?) {
                        self.pool.merge_attrs(attrs, group);
                    }
                    true
                }
                b'"' => self.string_attribute(&mut strings)?,
                _ if !self.is_past_keywords() => self.keyword_attribute(attrs)?,
                _ => false,
            };
            if !is_attribute {
                break;
            }
        }
        if !strings.is_empty() {
            self.pool.add_string_attrs(attrs, &strings);
        }
        Ok(())
    }

    #[inline(never)]
    fn string_attribute(&mut self, strings: &mut Vec<(Bytes, Bytes)>) -> Result<bool> {
        let before = self.at;
        let key = self.string()?;
        if self.peek() == b':' {
            self.at = before;
            return Ok(false);
        }
        let value = if self.eat(b'=') { self.string()? } else { Default::default() };
        strings.push((self.pool.bytes(&key), self.pool.bytes(&value)));
        Ok(true)
    }

    fn keyword_attribute(&mut self, attrs: &mut Attrs) -> Result<bool> {
        let word = self.peek_word();
        if self.peek_at(word.len()) == b':' {
            return Ok(false);
        }
        if let Some(attr) = Attr::from_keyword(word) {
            self.advance(word.len());
            attrs.insert(attr);
            if attr.takes_type() {
                attrs.ty = self.pointee;
                if self.eat(b'(') {
                    attrs.ty = Some(self.ty()?);
                    self.expect(b')')?;
                }
                return Ok(true);
            }
        } else if let b"align" | b"alignstack" = word {
            self.advance(word.len());
            let is_parenthesized = !self.eat(b'=') && self.eat(b'(');
            let field = if word == b"align" { &mut attrs.align } else { &mut attrs.stack_align };
            *field = Some(self.alignment()?);
            return if is_parenthesized { self.expect(b')').map(|()| true) } else { Ok(true) };
        } else if word == b"dereferenceable" {
            self.advance(word.len());
            self.expect(b'(')?;
            attrs.dereferenceable = self.number::<u64>()?.try_into().unwrap_or(u16::MAX);
            return self.expect(b')').map(|()| true);
        } else if word == b"memory" {
            self.advance(word.len());
            return self.memory_effects(attrs).map(|()| true);
        } else if KEYWORD_ATTRIBUTES.verdict(word) == Some(Verdict::Harmless) {
            self.advance(word.len());
        } else {
            return Ok(false);
        }
        if self.peek() == b'(' {
            self.skip_tree()?;
        }
        Ok(true)
    }

    /// `(read, argmem: readwrite)`.
    #[inline(never)]
    fn memory_effects(&mut self, attrs: &mut Attrs) -> Result<()> {
        self.expect(b'(')?;
        let (mut reads, mut writes, mut is_first) = (false, false, true);
        while self.next_item(b')', std::mem::take(&mut is_first))? {
            let mut effect = self.word();
            if self.eat(b':') {
                effect = self.word();
            }
            reads |= effect != b"none";
            writes |= effect != b"none" && effect != b"read";
        }
        attrs.insert_memory_effects(reads, writes);
        Ok(())
    }

    /// The convention that is next, or else C's.
    pub(super) fn calling_convention(&mut self) -> Result<CallingConvention> {
        let word = self.peek_word();
        if let [b'c', b'c', digits @ ..] = word
            && digits.iter().all(u8::is_ascii_digit)
        {
            self.advance(2);
            return self.number().map(CallingConvention);
        }
        if !word.ends_with(b"cc") {
            return Ok(CallingConvention::C);
        }
        let convention = self.keyword(CallingConvention::from_keyword);
        convention.ok_or_else(|| self.expected("a calling convention of x86-64"))
    }
}
