//! Splits text into statements, without comments. A label is a statement of its own.

use std::ops::Range;

use crate::Error;
use crate::cursor::is_name_byte;

pub(crate) struct Statements {
    text: Vec<u8>,
    ranges: smallvec::SmallVec<[Range<usize>; 8]>,
}

impl Statements {
    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.ranges
            .iter()
            .map(|range| self.text[range.clone()].trim_ascii())
            .filter(|statement| !statement.is_empty())
    }

    fn open(&self) -> Range<usize> {
        self.ranges.last().map_or(0, |last| last.end)..self.text.len()
    }

    fn close(&mut self) {
        self.ranges.push(self.open());
    }
}

/// The length of the string or character literal that starts `text`.
pub(crate) fn literal_length(text: &[u8]) -> Option<usize> {
    if text[0] == b'\'' {
        let length = if text.get(1) == Some(&b'\\') { 3 } else { 2 };
        return (length <= text.len())
            .then(|| length + usize::from(text.get(length) == Some(&b'\'')));
    }
    let mut index = 1;
    loop {
        match text.get(index)? {
            b'"' => return Some(index + 1),
            b'\\' => index += 2,
            _ => index += 1,
        }
    }
}

pub(crate) fn split(mut rest: &[u8]) -> Result<Statements, Error> {
    let mut statements =
        Statements { text: Vec::with_capacity(rest.len()), ranges: Default::default() };
    // Only the first colon of a statement can end a label.
    let mut has_colon = false;
    while let [first, after @ ..] = rest {
        let length = match (first, after.first()) {
            (b'\n' | b';', _) => {
                statements.close();
                has_colon = false;
                1
            }
            (b'#', _) | (b'/', Some(b'/')) => {
                rest.iter().position(|&byte| byte == b'\n').unwrap_or(rest.len())
            }
            (b'/', Some(b'*')) => {
                statements.text.push(b' ');
                4 + rest[2..]
                    .windows(2)
                    .position(|pair| pair == b"*/")
                    .ok_or_else(|| Error::new("the comment has no end", rest))?
            }
            (b'"' | b'\'', _) => {
                let length =
                    literal_length(rest).ok_or_else(|| Error::new("the quote has no end", rest))?;
                statements.text.extend_from_slice(&rest[..length]);
                length
            }
            (b':', _) if !has_colon => {
                has_colon = !is_name(statements.text[statements.open()].trim_ascii());
                statements.text.push(b':');
                if !has_colon {
                    statements.close();
                }
                1
            }
            _ => {
                statements.text.push(*first);
                1
            }
        };
        rest = &rest[length..];
    }
    statements.close();
    Ok(statements)
}

fn is_name(text: &[u8]) -> bool {
    match text {
        [] => false,
        [b'"', ..] => literal_length(text) == Some(text.len()),
        _ => text.iter().all(|&byte| is_name_byte(byte)),
    }
}
