//! Reads the tokens of one statement.

use std::borrow::Cow;

use crate::Fault;
use crate::source::literal_length;

/// The rest of a statement, which never starts with a blank.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a>(&'a [u8]);

pub(crate) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | 0x80..)
}

pub(crate) fn lowercase(word: &[u8]) -> Cow<'_, str> {
    let word = String::from_utf8_lossy(word);
    if word.bytes().any(|byte| byte.is_ascii_uppercase()) {
        word.to_ascii_lowercase().into()
    } else {
        word
    }
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Cursor(text.trim_ascii_start())
    }

    pub fn rest(self) -> &'a [u8] {
        self.0
    }

    pub fn peek(self) -> Option<u8> {
        self.0.first().copied()
    }

    pub fn take(&mut self, length: usize) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(length);
        *self = Cursor::new(rest);
        taken
    }

    pub fn take_while(&mut self, accept: impl Fn(u8) -> bool) -> &'a [u8] {
        self.take(self.0.iter().take_while(|&&byte| accept(byte)).count())
    }

    pub fn take_rest(&mut self) -> &'a [u8] {
        self.take(self.0.len())
    }

    pub fn eat(&mut self, byte: u8) -> bool {
        self.peek() == Some(byte) && !self.take(1).is_empty()
    }

    pub fn expect(&mut self, byte: u8) -> Result<(), Fault> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected(&format!("`{}`", char::from(byte)))) }
    }

    pub fn end(self) -> Result<(), Fault> {
        if self.0.is_empty() { Ok(()) } else { Err(self.expected("the end of the statement")) }
    }

    pub fn expected(self, what: &str) -> Fault {
        match self.0 {
            [] => format!("expected {what}"),
            rest => format!("expected {what} at `{}`", rest[..rest.len().min(20)].escape_ascii()),
        }
    }

    /// A run of the bytes that names and numbers are made of, which may be empty.
    pub fn word(&mut self) -> &'a [u8] {
        self.take_while(is_name_byte)
    }

    /// Takes `word` if it comes next, in either case.
    pub fn eat_word(&mut self, word: &str) -> bool {
        let mut after = *self;
        let found = after.word().eq_ignore_ascii_case(word.as_bytes());
        if found {
            *self = after;
        }
        found
    }

    /// A symbol's name, bare or in quotes.
    pub fn name(&mut self) -> Result<Cow<'a, [u8]>, Fault> {
        match self.peek() {
            Some(b'"') => self.string().map(Cow::Owned),
            Some(byte) if is_name_byte(byte) => Ok(self.word().into()),
            _ => Err(self.expected("a name")),
        }
    }

    /// A section's name or a versioned one, which may hold more than a symbol's.
    pub fn loose_name(&mut self) -> Result<Cow<'a, [u8]>, Fault> {
        match self.peek() {
            Some(b'"' | b',') | None => self.name(),
            _ => Ok(self.take_while(|byte| byte != b',' && !byte.is_ascii_whitespace()).into()),
        }
    }

    pub fn string(&mut self) -> Result<Vec<u8>, Fault> {
        let length = (self.peek() == Some(b'"')).then(|| literal_length(self.0)).flatten();
        let length = length.ok_or_else(|| self.expected("a string"))?;
        Ok(unescape(&self.take(length)[1..length - 1]))
    }

    /// A literal such as `'a'`, which comes next.
    pub fn character(&mut self) -> Result<u8, Fault> {
        let length = literal_length(self.0).ok_or_else(|| self.expected("a character"))?;
        Ok(unescape(&self.take(length)[1..])[0])
    }
}

fn unescape(mut rest: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(rest.len());
    let digits = |text: &[u8], radix, limit| {
        let digits = text.iter().take(limit).map_while(|&byte| char::from(byte).to_digit(radix));
        digits.fold((0u8, 0), |(value, count), digit| {
            (value.wrapping_mul(radix as u8).wrapping_add(digit as u8), count + 1)
        })
    };
    while let [first, after @ ..] = rest {
        let (byte, length) = match (first, after) {
            (b'\\', [b'0'..=b'7', ..]) => digits(after, 8, 3),
            (b'\\', [b'x' | b'X', hex @ ..]) => {
                let (byte, count) = digits(hex, 16, usize::MAX);
                (byte, count + 1)
            }
            (b'\\', [b'b', ..]) => (8, 1),
            (b'\\', [b'f', ..]) => (12, 1),
            (b'\\', [b'n', ..]) => (b'\n', 1),
            (b'\\', [b'r', ..]) => (b'\r', 1),
            (b'\\', [b't', ..]) => (b'\t', 1),
            (b'\\', [other, ..]) => (*other, 1),
            _ => (*first, 0),
        };
        bytes.push(byte);
        rest = &after[length..];
    }
    bytes
}
