//! The lexer: a cursor that always rests at the start of a token.
//!
//! There are no token values. The parser looks at the next byte and asks for what it expects, so
//! most tokens are scanned once and never classified.

use std::borrow::Cow;
use std::fmt;

use faro_ir::{Error, Name, Position, Result};

/// The name after `%`, `@` or `$`, or before the colon of a label.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ident<'s> {
    Number(u32),
    Name(Name<'s>),
}

impl<'s> Ident<'s> {
    /// A numbered global has no name.
    pub fn into_name(self) -> Name<'s> {
        match self {
            Ident::Number(_) => Name::default(),
            Ident::Name(name) => name,
        }
    }
}

impl fmt::Display for Ident<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Ident::Number(number) => write!(f, "{number}"),
            Ident::Name(name) => write!(f, "{}", String::from_utf8_lossy(name).escape_debug()),
        }
    }
}

const IS_WORD_BYTE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] =
            byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_');
        byte += 1;
    }
    table
};

#[inline]
pub fn is_word_byte(byte: u8) -> bool {
    IS_WORD_BYTE[usize::from(byte)]
}

#[derive(Clone, Copy)]
pub struct Cursor<'s> {
    pub source: &'s [u8],
    pub at: usize,
}

impl<'s> Cursor<'s> {
    /// A cursor at the first token from `at` on.
    #[inline]
    pub fn new(source: &'s [u8], at: usize) -> Cursor<'s> {
        let mut cursor = Cursor { source, at };
        cursor.advance(0);
        cursor
    }

    #[inline]
    pub fn position(&self) -> Position {
        Position(self.at as u32)
    }

    #[inline]
    pub fn is_at_end(&self) -> bool {
        self.at >= self.source.len()
    }

    /// The next byte, or 0 at the end.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    #[inline]
    pub fn peek_at(&self, ahead: usize) -> u8 {
        self.source.get(self.at + ahead).copied().unwrap_or(0)
    }

    #[inline]
    fn rest(&self) -> &'s [u8] {
        self.source.get(self.at..).unwrap_or_default()
    }

    /// Moves over `len` bytes, and then over blanks and comments.
    #[inline(always)]
    pub fn advance(&mut self, len: usize) {
        let mut at = self.at + len;
        while let Some(&byte) = self.source.get(at) {
            match byte {
                b' ' | b'\n' | b'\t' | b'\r' => at += 1,
                b';' | b'/' => match self.end_of_comment(at) {
                    Some(end) => at = end,
                    None => break,
                },
                _ => break,
            }
        }
        self.at = at;
    }

    #[inline(never)]
    fn end_of_comment(&self, at: usize) -> Option<usize> {
        match &self.source[at..] {
            rest @ [b';', ..] => {
                Some(at + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()))
            }
            [b'/', b'*', rest @ ..] => {
                let end = memchr::memmem::find(rest, b"*/");
                // An open comment would otherwise be searched again from every later one.
                Some(end.map_or(self.source.len(), |end| at + end + 4))
            }
            _ => None,
        }
    }

    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == byte;
        if is_next {
            self.advance(1);
        }
        is_next
    }

    #[inline]
    pub fn expect(&mut self, byte: u8) -> Result<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected_symbol(&[byte])) }
    }

    /// The keyword, number or label that comes next; empty before anything else.
    #[inline]
    pub fn peek_word(&self) -> &'s [u8] {
        let rest = self.rest();
        &rest[..rest.iter().position(|&byte| !is_word_byte(byte)).unwrap_or(rest.len())]
    }

    #[inline]
    pub fn word(&mut self) -> &'s [u8] {
        let word = self.peek_word();
        self.advance(word.len());
        word
    }

    /// Takes `keyword` if it is next, and is not a label that happens to be spelt the same.
    #[inline(always)]
    pub fn eat_word(&mut self, keyword: &str) -> bool {
        let is_next = self.rest().starts_with(keyword.as_bytes()) && {
            let after = self.peek_at(keyword.len());
            !is_word_byte(after) && after != b':'
        };
        if is_next {
            self.advance(keyword.len());
        }
        is_next
    }

    #[inline(always)]
    pub fn expect_word(&mut self, keyword: &str) -> Result<()> {
        if self.eat_word(keyword) { Ok(()) } else { Err(self.expected_symbol(keyword.as_bytes())) }
    }

    /// Takes the next word if `decode` knows it.
    #[inline]
    pub fn keyword<T>(&mut self, decode: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        let word = self.peek_word();
        let decoded = decode(word).filter(|_| self.peek_at(word.len()) != b':')?;
        self.advance(word.len());
        Some(decoded)
    }

    /// Takes a comma, unless the attachments of an instruction follow it.
    #[inline]
    pub fn eat_operand_comma(&mut self) -> bool {
        let before = self.at;
        if self.eat(b',') && self.peek() != b'!' {
            return true;
        }
        self.at = before;
        false
    }

    /// After an opening bracket, and then after each item: whether an item follows, not `close`.
    #[inline]
    pub fn next_item(&mut self, close: u8, is_first: bool) -> Result<bool> {
        if self.eat(close) {
            Ok(false)
        } else if is_first || self.eat(b',') {
            Ok(true)
        } else {
            Err(self.expected(&format!("`,` or `{}`", char::from(close))))
        }
    }

    /// An unsigned decimal number.
    #[inline]
    pub fn number<T: TryFrom<u64>>(&mut self) -> Result<T> {
        let (mut value, mut len) = (0u64, 0);
        while let digit @ b'0'..=b'9' = self.peek_at(len) {
            value = value.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            len += 1;
        }
        if len == 0 {
            return Err(self.expected("a number"));
        }
        let digits = &self.rest()[..len];
        let fits = len < 20 || len == 20 && digits <= &b"18446744073709551615"[..];
        let value = T::try_from(value).ok().filter(|_| fits);
        let value = value.ok_or_else(|| self.error("this number is too large"))?;
        self.advance(len);
        Ok(value)
    }

    /// A quoted string, with its escapes replaced.
    pub fn string(&mut self) -> Result<Name<'s>> {
        let content = self.raw_string()?;
        if memchr::memchr(b'\\', content).is_none() {
            return Ok(Cow::Borrowed(content));
        }
        let hex = |digit: u8| char::from(digit).to_digit(16).unwrap_or(0) as u8;
        let (mut bytes, mut rest) = (Vec::with_capacity(content.len()), content);
        loop {
            let (byte, tail) = match rest {
                [] => return Ok(Cow::Owned(bytes)),
                [b'\\', high, low, tail @ ..]
                    if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() =>
                {
                    (hex(*high) << 4 | hex(*low), tail)
                }
                [b'\\', b'\\', tail @ ..] => (b'\\', tail),
                [byte, tail @ ..] => (*byte, tail),
            };
            bytes.push(byte);
            rest = tail;
        }
    }

    #[inline]
    fn raw_string(&mut self) -> Result<&'s [u8]> {
        let [b'"', rest @ ..] = self.rest() else { return Err(self.expected("a string")) };
        let len = memchr::memchr(b'"', rest).ok_or_else(|| self.error("this string never ends"))?;
        self.advance(len + 2);
        Ok(&rest[..len])
    }

    /// A name with the sigil that comes next.
    #[inline(always)]
    pub fn ident(&mut self) -> Result<Ident<'s>> {
        self.at += 1;
        match self.peek() {
            b'0'..=b'9' => self.number().map(Ident::Number),
            b'"' => self.string().map(Ident::Name),
            byte if is_word_byte(byte) => Ok(Ident::Name(Cow::Borrowed(self.word()))),
            _ => Err(self.expected("a name")),
        }
    }

    /// A name with the given sigil.
    #[inline(always)]
    pub fn ident_after(&mut self, sigil: u8) -> Result<Ident<'s>> {
        if self.peek() == sigil { self.ident() } else { Err(self.expected_symbol(&[sigil])) }
    }

    /// The name of an attachment or of named metadata, after `!`. Escapes stay as they are.
    #[inline]
    pub fn metadata_name(&mut self) -> &'s [u8] {
        let rest = self.rest().get(1..).unwrap_or_default();
        let ends = |&byte: &u8| !is_word_byte(byte) && byte != b'\\';
        let name = &rest[..rest.iter().position(ends).unwrap_or(rest.len())];
        self.advance(1 + name.len());
        name
    }

    /// Moves over one token of any kind.
    pub fn skip_token(&mut self) -> Result<()> {
        match self.peek() {
            b'"' => drop(self.raw_string()?),
            b'%' | b'@' | b'!' | b'#' | b'^' => drop(self.metadata_name()),
            _ if self.is_at_end() => return Err(self.expected("more")),
            _ => self.advance(self.peek_word().len().max(1)),
        }
        Ok(())
    }

    /// Moves over one token, or over a bracket and all up to its partner.
    #[inline]
    pub fn skip_tree(&mut self) -> Result<()> {
        match self.peek() {
            b'(' => self.skip_group::<b'(', b')'>(),
            b'[' => self.skip_group::<b'[', b']'>(),
            b'{' => self.skip_group::<b'{', b'}'>(),
            b'<' => self.skip_group::<b'<', b'>'>(),
            _ => self.skip_token(),
        }
    }

    /// Most of the input passes through here, so it looks only for the five bytes that matter.
    fn skip_group<const OPEN: u8, const CLOSE: u8>(&mut self) -> Result<()> {
        let (mut at, mut depth) = (self.at + 1, 1usize);
        let matters = |b| (b == OPEN) | (b == CLOSE) | (b == b'"') | (b == b';') | (b == b'/');
        while let Some(found) = find(self.source, at, matters) {
            at = found + 1;
            match self.source[found] {
                b'"' => at = find(self.source, at, |b| b == b'"').map_or(usize::MAX, |end| end + 1),
                b';' | b'/' => at = self.end_of_comment(found).unwrap_or(at),
                byte if byte == OPEN => depth += 1,
                _ if depth > 1 => depth -= 1,
                _ => {
                    self.advance(at - self.at);
                    return Ok(());
                }
            }
        }
        Err(self.error(format!("this `{}` is never closed", char::from(OPEN))))
    }

    #[cold]
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::new(self.position(), message)
    }

    #[cold]
    fn expected_symbol(&self, symbol: &[u8]) -> Error {
        self.expected(&format!("`{}`", symbol.escape_ascii()))
    }

    /// An error that says what should come next, and what does.
    #[cold]
    pub fn expected(&self, wanted: &str) -> Error {
        let (word, rest) = (self.peek_word(), self.rest());
        let found = match String::from_utf8_lossy(&rest[..rest.len().min(4)]).chars().next() {
            None => "the end of the file".to_owned(),
            Some(_) if !word.is_empty() => {
                format!("`{}`", word[..word.len().min(40)].escape_ascii())
            }
            Some(symbol) if symbol.is_ascii_graphic() => format!("`{symbol}`"),
            Some(char::REPLACEMENT_CHARACTER) => format!("the byte {:#04x}", rest[0]),
            Some(other) => format!("the character U+{:04X}", u32::from(other)),
        };
        self.error(format!("expected {wanted}, found {found}"))
    }
}

/// The first byte from `at` on that is `wanted`. Whole chunks compile to vector compares.
#[inline(always)]
fn find(source: &[u8], mut at: usize, wanted: impl Fn(u8) -> bool) -> Option<usize> {
    while let Some(chunk) = source.get(at..)?.first_chunk::<16>() {
        let mut hits = [0u8; 16];
        for (hit, &byte) in hits.iter_mut().zip(chunk) {
            *hit = if wanted(byte) { 0xff } else { 0 };
        }
        let hits = u128::from_le_bytes(hits);
        if hits != 0 {
            return Some(at + hits.trailing_zeros() as usize / 8);
        }
        at += 16;
    }
    source[at..].iter().position(|&byte| wanted(byte)).map(|found| at + found)
}
