//! The lexer: a cursor that always rests at the start of a token.
//!
//! There are no token values. The parser looks at the next byte and asks for what it expects, so
//! most tokens are scanned once and never classified.
//!
//! The larger steps are not inlined in a debug build, where they would make the frames of the
//! recursive parsers too large for a thread's stack.

use std::borrow::Cow;
use std::fmt;

use faro_ir::{Error, Name, Position, Result};
use wide::{u8x16, u8x32};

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

/// False for whatever may begin a blank or a comment.
#[inline(always)]
fn begins_token(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let mut table = [true; 256];
        let mut byte = 0u8;
        while byte <= b';' {
            table[byte as usize] = !matches!(byte, b' ' | b'\n' | b'\t' | b'\r' | b';' | b'/');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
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
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn advance(&mut self, len: usize) {
        self.at += len;
        // Compilers put at most one blank between the tokens of a line.
        if let Some(&[first, second]) = self.bytes(self.at) {
            if begins_token(first) {
                return;
            }
            if first == b' ' && begins_token(second) {
                self.at += 1;
                return;
            }
        }
        self.next_line();
    }

    /// Compilers indent instructions by two blanks, and nothing else at all.
    #[inline(never)]
    fn next_line(&mut self) {
        match self.bytes(self.at) {
            Some(&[b'\n', b' ', b' ', next]) if begins_token(next) => self.at += 3,
            Some(&[b'\n', next, _, _]) if begins_token(next) => self.at += 1,
            _ => self.skip_blanks(),
        }
    }

    #[inline(never)]
    fn skip_blanks(&mut self) {
        loop {
            let lanes = u8x16::from_array(self.chunk(self.at));
            let equal = |byte| lanes.simd_eq(u8x16::splat(byte));
            let blanks = equal(b' ') | equal(b'\n') | equal(b'\t') | equal(b'\r');
            let len = blanks.to_bitmask().trailing_ones() as usize;
            self.at += len;
            match self.peek() {
                _ if len == 16 => {}
                b';' | b'/' if let Some(end) = self.end_of_comment(self.at) => self.at = end,
                _ => return,
            }
        }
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

    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == byte;
        if is_next {
            self.advance(1);
        }
        is_next
    }

    #[inline(always)]
    pub fn expect(&mut self, byte: u8) -> Result<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected_symbol(&[byte])) }
    }

    /// The keyword, number or label that comes next; empty before anything else.
    #[inline(always)]
    pub fn peek_word(&self) -> &'s [u8] {
        let rest = self.rest();
        &rest[..self.end_of_word(self.at) - self.at]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn end_of_word(&self, mut at: usize) -> usize {
        loop {
            let lanes = u8x16::from_array(self.chunk(at));
            let within = |lanes: u8x16, first: u8, last: u8| {
                (lanes - u8x16::splat(first))
                    .saturating_sub(u8x16::splat(last - first))
                    .simd_eq(u8x16::ZERO)
            };
            let is_letter = within(lanes | u8x16::splat(0x20), b'a', b'z');
            let is_mark =
                within(lanes, b'-', b'.') | within(lanes, b'$', b'$') | within(lanes, b'_', b'_');
            let len = (is_letter | within(lanes, b'0', b'9') | is_mark).to_bitmask().trailing_ones()
                as usize;
            at += len;
            if len < 16 {
                return at;
            }
        }
    }

    #[inline]
    pub fn word(&mut self) -> &'s [u8] {
        let word = self.peek_word();
        self.advance(word.len());
        word
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_next(&self, text: &str) -> bool {
        self.slice(self.at, text.len()) == Some(text.as_bytes())
    }

    /// Takes `keyword` if it is next, and is not a label that happens to be spelt the same.
    #[inline(always)]
    pub fn eat_word(&mut self, keyword: &str) -> bool {
        let is_next = self.is_next(keyword) && {
            let after = self.peek_at(keyword.len());
            !is_word_byte(after) && after != b':'
        };
        if is_next {
            self.advance(keyword.len());
        }
        is_next
    }

    /// Takes exactly `text`, blanks and all, if it is next.
    #[inline(always)]
    pub fn eat_text(&mut self, text: &str) -> bool {
        let is_next = self.is_next(text);
        if is_next {
            self.advance(text.len());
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
        let decoded = decode(word)?;
        if self.peek_at(word.len()) == b':' {
            // It is a label.
            return None;
        }
        self.advance(word.len());
        Some(decoded)
    }

    /// Takes a comma, unless the attachments of an instruction follow it.
    #[inline(always)]
    pub fn eat_operand_comma(&mut self) -> bool {
        let before = self.at;
        if self.eat(b',') && self.peek() != b'!' {
            return true;
        }
        self.at = before;
        false
    }

    /// After an opening bracket, and then after each item: whether an item follows, not `close`.
    #[inline(always)]
    pub fn next_item(&mut self, close: u8, is_first: bool) -> Result<bool> {
        if self.eat(close) {
            Ok(false)
        } else if is_first || self.eat(b',') {
            Ok(true)
        } else {
            Err(self.expected_item(close))
        }
    }

    /// The value and length of the number at `at`, if it has from one to seven digits.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn short_number(&self, at: usize) -> Option<(u32, usize)> {
        const ONES: u64 = u64::MAX / 0xff;
        let digits = u64::from_le_bytes(self.chunk(at)) ^ (ONES * 0x30);
        // Adding 6 carries into the high half of any byte above 9.
        let len =
            ((((digits & (ONES * 0x0f)) + ONES * 6) | digits) & (ONES * 0xf0)).trailing_zeros() / 8;
        if !(1..8).contains(&len) {
            return None;
        }
        // Each step joins neighbours: digits into pairs, pairs into fours, fours into the whole.
        let pairs =
            (digits << (64 - 8 * len)).wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
        let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
        Some(((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32, len as usize))
    }

    /// An unsigned decimal number.
    #[inline(always)]
    pub fn number<T: TryFrom<u64>>(&mut self) -> Result<T> {
        if let Some((value, len)) = self.short_number(self.at)
            && let Ok(value) = T::try_from(value.into())
        {
            self.advance(len);
            return Ok(value);
        }
        self.long_number()
    }

    #[cold]
    #[inline(never)]
    fn long_number<T: TryFrom<u64>>(&mut self) -> Result<T> {
        let digits = self.rest().iter().take_while(|byte| byte.is_ascii_digit());
        let len = digits.clone().count();
        if len == 0 {
            return Err(self.expected("a number"));
        }
        let value = digits
            .map(|digit| u64::from(digit - b'0'))
            .try_fold(0u64, |value, digit| value.checked_mul(10)?.checked_add(digit));
        let value = value.and_then(|value| T::try_from(value).ok());
        let value = value.ok_or_else(|| self.error("this number is too large"))?;
        self.advance(len);
        Ok(value)
    }

    /// A quoted string, with its escapes replaced.
    pub fn string(&mut self) -> Result<Name<'s>> {
        if let [b'"', rest @ ..] = self.rest()
            && let Some(len) = memchr::memchr2(b'"', b'\\', rest)
            && rest[len] == b'"'
        {
            self.advance(len + 2);
            return Ok(Cow::Borrowed(&rest[..len]));
        }
        self.escaped_string()
    }

    #[inline(never)]
    fn escaped_string(&mut self) -> Result<Name<'s>> {
        let content = self.raw_string()?;
        let hex = |digit: u8| (digit & 0xf) + 9 * (digit >> 6);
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
    #[inline(always)]
    pub fn metadata_name(&mut self) -> &'s [u8] {
        let mut end = self.end_of_word(self.at + 1);
        while self.source.get(end) == Some(&b'\\') {
            end = self.end_of_word(end + 1);
        }
        let name = self.source.get(self.at + 1..end).unwrap_or_default();
        self.advance(1 + name.len());
        name
    }

    /// Moves over one token of any kind.
    pub fn skip_token(&mut self) -> Result<()> {
        match self.peek() {
            b'"' => drop(self.raw_string()?),
            b'%' | b'@' | b'!' | b'#' | b'^' => drop(self.metadata_name()),
            byte if !byte.is_ascii_graphic() => return Err(self.expected("more LLVM IR")),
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

    /// Most of the input passes through here, so it visits only the five bytes that matter.
    #[inline(never)]
    fn skip_group<const OPEN: u8, const CLOSE: u8>(&mut self) -> Result<()> {
        let (mut start, mut depth, mut is_quoted) = (self.at + 1, 1usize, false);
        'chunks: while start < self.source.len() {
            let lanes = u8x32::from_array(self.chunk(start));
            let equal = |byte| lanes.simd_eq(u8x32::splat(byte));
            let mut hits =
                (equal(OPEN) | equal(CLOSE) | equal(b'"') | equal(b';') | equal(b'/')).to_bitmask();
            while hits != 0 {
                let offset = hits.trailing_zeros() as usize;
                hits &= hits - 1;
                match self.source[start + offset] {
                    b'"' => is_quoted = !is_quoted,
                    _ if is_quoted => {}
                    byte if byte == OPEN => depth += 1,
                    byte if byte == CLOSE && depth > 1 => depth -= 1,
                    byte if byte == CLOSE => {
                        self.advance(start + offset + 1 - self.at);
                        return Ok(());
                    }
                    _ => {
                        if let Some(end) = self.end_of_comment(start + offset) {
                            start = end;
                            continue 'chunks;
                        }
                    }
                }
            }
            start += 32;
        }
        Err(self.error(format!("this `{}` is never closed", char::from(OPEN))))
    }

    /// The `N` bytes from `at` on, with zeros past the end.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn chunk<const N: usize>(&self, at: usize) -> [u8; N] {
        let last;
        *match self.bytes(at) {
            Some(chunk) => chunk,
            None => {
                last = last_chunk(self.source, at);
                &last
            }
        }
    }

    #[inline(always)]
    fn bytes<const N: usize>(&self, at: usize) -> Option<&'s [u8; N]> {
        self.slice(at, N)?.first_chunk()
    }

    /// Offsets fit 32 bits. Saying so leaves one comparison of the two that a range needs.
    #[inline(always)]
    fn slice(&self, at: usize, len: usize) -> Option<&'s [u8]> {
        let at = at as u32 as usize;
        self.source.get(at..at + len)
    }

    #[cold]
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::new(self.position(), message)
    }

    #[cold]
    #[inline(never)]
    fn expected_item(&self, close: u8) -> Error {
        self.expected(&format!("`,` or `{}`", char::from(close)))
    }

    #[cold]
    #[inline(never)]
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

#[cold]
#[inline(never)]
fn last_chunk<const N: usize>(source: &[u8], at: usize) -> [u8; N] {
    std::array::from_fn(|offset| source.get(at + offset).copied().unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wide_scanners_agree_with_their_byte_tables() {
        for byte in 0..=u8::MAX {
            let source = [b'1', b'2', byte, b'3'];
            let cursor = Cursor { source: &source, at: 0 };
            assert_eq!(cursor.peek_word().len() == 4, is_word_byte(byte), "{byte}");
            assert_eq!(cursor.short_number(0) == Some((12, 2)), !byte.is_ascii_digit(), "{byte}");
        }
    }

    #[test]
    fn numbers_of_every_length_are_read() {
        let mut rng = fastrand::Rng::with_seed(3);
        for shift in (0..64).cycle().take(2000) {
            let number = rng.u64(..) >> shift;
            assert_eq!(Cursor::new(number.to_string().as_bytes(), 0).number(), Ok(number));
        }
        assert!(Cursor::new(b"18446744073709551616", 0).number::<u64>().is_err());
    }
}
