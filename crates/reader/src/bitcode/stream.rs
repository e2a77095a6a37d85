//! The bitstream container: blocks, abbreviations and records.
//!
//! Reading past the end gives zeros, which end every loop; each record is then checked once
//! against the end of its block.

use faro_ir::{Error, Result, ensure};

#[cold]
pub fn damaged(what: &str) -> Error {
    Error::unplaced(format!("the bitcode is damaged: {what}"))
}

/// How an abbreviation stores one operand. The four kinds share a form, so that decoding a record
/// takes no branch on them.
#[derive(Clone, Copy)]
struct Encoding {
    /// The value of an operand that takes no bits.
    literal: u64,
    /// The bits of one chunk.
    mask: u32,
    /// A chunk above this is not the value: more chunks follow, or it stands for a character.
    largest: i64,
    width: u8,
}

impl Encoding {
    const CHAR6: Encoding = Encoding { largest: -1, ..Encoding::fixed(6) };
    /// That of every operand of a record without an abbreviation.
    const PLAIN: Encoding = Encoding::variable(6);

    const fn literal(literal: u64) -> Encoding {
        Encoding { literal, ..Encoding::fixed(0) }
    }

    const fn fixed(width: u8) -> Encoding {
        let mask = (1 << width) - 1;
        Encoding { literal: 0, mask: mask as u32, largest: mask, width }
    }

    /// A number in chunks of `width` bits, the highest of which says that another follows.
    const fn variable(width: u8) -> Encoding {
        Encoding { largest: (1 << (width - 1)) - 1, ..Encoding::fixed(width) }
    }
}

#[derive(Clone, Copy)]
enum Tail {
    None,
    Array(Encoding),
    Blob,
}

#[derive(Clone)]
pub struct Abbreviation {
    code: Encoding,
    operands: Vec<Encoding>,
    tail: Tail,
}

/// The abbreviations that every block of a kind starts with, indexed by that kind.
#[derive(Default)]
pub struct BlockInfo([Vec<Abbreviation>; 32]);

#[derive(Clone, Copy)]
struct Bits<'s> {
    source: &'s [u8],
    /// The next `count` bits, which end at bit `end` of the source.
    window: u64,
    count: usize,
    end: usize,
}

impl<'s> Bits<'s> {
    fn new(source: &'s [u8], at: usize) -> Bits<'s> {
        Bits { source, window: 0, count: 0, end: at }
    }

    #[inline(always)]
    fn at(&self) -> usize {
        self.end - self.count
    }

    /// The next `width` bits, which are at most 32, and junk above them.
    #[inline(always)]
    fn take(&mut self, width: u8) -> u64 {
        if self.count < width.into() {
            let at = self.at();
            let word = match self.source.get(at / 8..at / 8 + 8).and_then(<[u8]>::first_chunk) {
                Some(&bytes) => u64::from_le_bytes(bytes),
                None => last_bytes(self.source, at / 8),
            };
            (self.window, self.count, self.end) = (word >> (at % 8), 56, at + 56);
        }
        let taken = self.window;
        self.window >>= width;
        self.count -= usize::from(width);
        taken
    }

    /// A field of at most 32 bits.
    #[inline(always)]
    fn fixed(&mut self, width: u8) -> u64 {
        self.take(width) & ((1 << width) - 1)
    }

    #[inline(always)]
    fn variable(&mut self, width: u8) -> u64 {
        self.scalar(&Encoding::variable(width))
    }

    #[inline(always)]
    fn scalar(&mut self, encoding: &Encoding) -> u64 {
        const CHAR6: &[u8; 64] =
            b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
        let &Encoding { literal, mask, largest, width } = encoding;
        let mut chunk = self.take(width) & u64::from(mask);
        if chunk as i64 <= largest {
            return chunk | literal;
        }
        let Ok(largest) = u64::try_from(largest) else { return CHAR6[chunk as usize % 64].into() };
        let (mut value, mut shift) = (chunk & largest, 0u32);
        while chunk > largest {
            (chunk, shift) =
                (self.take(width) & u64::from(mask), shift.wrapping_add(u32::from(width) - 1));
            value |= (chunk & largest).wrapping_shl(shift);
        }
        value
    }

    /// The length of a list. It may have one item for each bit up to `end`, which bounds its memory.
    #[inline(always)]
    fn length(&mut self, end: usize) -> Result<usize> {
        match self.variable(6) as usize {
            len if len <= end.saturating_sub(self.at()) => Ok(len),
            _ => Err(damaged("a record is longer than its block")),
        }
    }

    /// Appends one operand for each encoding.
    #[inline(always)]
    fn read_into<'e>(
        &mut self,
        operands: &mut Vec<u64>,
        encodings: impl Iterator<Item = &'e Encoding>,
    ) {
        for encoding in encodings {
            operands.push(self.scalar(encoding));
        }
    }

    fn align(&mut self) {
        *self = Bits::new(self.source, self.at().next_multiple_of(32));
    }
}

#[cold]
#[inline(never)]
fn last_bytes(source: &[u8], from: usize) -> u64 {
    let rest = source.get(from..).unwrap_or_default();
    rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// The lengths at the start of a blob of metadata strings.
pub fn string_lengths(blob: &[u8]) -> impl Iterator<Item = u64> {
    let mut bits = Bits::new(blob, 0);
    std::iter::from_fn(move || (bits.at() < blob.len() * 8).then(|| bits.variable(6)))
}

/// Where a block's content is, in bits.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub kind: u64,
    pub start: usize,
    pub end: usize,
    id_width: u8,
}

pub enum Entry {
    /// A record with this code; its operands are in the caller's buffer.
    Record(u64),
    /// A block, which has been skipped. [`Stream::new`] enters it.
    Block(Extent),
}

/// Reads the entries of one block.
pub struct Stream<'a, 's> {
    bits: Bits<'s>,
    extent: Extent,
    inherited: &'a [Abbreviation],
    pub own: std::borrow::Cow<'a, [Abbreviation]>,
    /// That of the last record that had one.
    pub blob: &'s [u8],
    /// Where the last record began.
    pub record_start: usize,
}

impl<'a, 's> Stream<'a, 's> {
    pub fn new(source: &'s [u8], info: &'a BlockInfo, extent: Extent) -> Stream<'a, 's> {
        let inherited = info.0.get(extent.kind as usize).map_or(&[][..], Vec::as_slice);
        let bits = Bits::new(source, extent.start);
        Stream { bits, extent, inherited, own: Default::default(), blob: &[], record_start: 0 }
    }

    /// The blocks that follow the magic number, up to any padding.
    pub fn top_level(source: &'s [u8]) -> Result<Vec<Extent>> {
        let info = BlockInfo::default();
        let whole = Extent { kind: u64::MAX, start: 32, end: source.len() * 8, id_width: 2 };
        let (mut stream, mut blocks) = (Stream::new(source, &info, whole), Vec::new());
        while stream.bits.fixed(2) == 1 {
            blocks.push(stream.skip_block()?);
        }
        Ok(blocks)
    }

    pub fn position(&self) -> usize {
        self.bits.at()
    }

    pub fn seek(&mut self, position: usize) -> Result<()> {
        self.bits = Bits::new(self.bits.source, position);
        self.check_end()
    }

    #[inline]
    fn check_end(&self) -> Result<()> {
        if self.bits.at() <= self.extent.end {
            Ok(())
        } else {
            Err(damaged("a block is cut short"))
        }
    }

    /// The next entry, or `None` at the end of the block.
    #[inline(always)]
    pub fn next(&mut self, operands: &mut Vec<u64>) -> Result<Option<Entry>> {
        loop {
            self.record_start = self.bits.at();
            match self.bits.fixed(self.extent.id_width) {
                0 => {
                    self.bits.align();
                    return if self.bits.at() == self.extent.end {
                        Ok(None)
                    } else {
                        Err(damaged("a block ends in the wrong place"))
                    };
                }
                1 => return self.skip_block().map(|extent| Some(Entry::Block(extent))),
                2 => {
                    let abbreviation = self.abbreviation()?;
                    self.own.to_mut().push(abbreviation);
                }
                id => {
                    return self
                        .record(id as usize, operands)
                        .map(|code| Some(Entry::Record(code)));
                }
            }
        }
    }

    /// The code of the next record, past any blocks, or `None` at the end of the block.
    pub fn next_record(&mut self, operands: &mut Vec<u64>) -> Result<Option<u64>> {
        loop {
            match self.next(operands)? {
                Some(Entry::Record(code)) => return Ok(Some(code)),
                Some(Entry::Block(_)) => {}
                None => return Ok(None),
            }
        }
    }

    /// The code of the record that comes next, if one does. Its operands stay unread.
    pub fn peek_code(&self) -> Option<u64> {
        let mut bits = self.bits;
        match bits.fixed(self.extent.id_width) as usize {
            0..3 => None,
            3 => Some(bits.variable(6)),
            id => Some(bits.scalar(&self.abbreviation_with(id)?.code)),
        }
    }

    #[inline]
    fn abbreviation_with(&self, id: usize) -> Option<&Abbreviation> {
        self.inherited.get(id - 4).or_else(|| self.own.get(id - 4 - self.inherited.len()))
    }

    #[inline(never)]
    fn skip_block(&mut self) -> Result<Extent> {
        let (kind, id_width) = (self.bits.variable(8), self.bits.variable(4));
        self.bits.align();
        let words = self.bits.fixed(32) as usize;
        let start = self.bits.at();
        self.seek(start + words * 32)?;
        ensure!((2..=32).contains(&id_width), "the bitcode is damaged: a block has a bad header");
        Ok(Extent { kind, start, end: self.bits.at(), id_width: id_width as u8 })
    }

    #[inline(never)]
    fn record(&mut self, id: usize, operands: &mut Vec<u64>) -> Result<u64> {
        operands.clear();
        let mut bits = self.bits;
        let end = self.extent.end;
        let code;
        if id == 3 {
            code = bits.variable(6);
            let len = bits.length(end)?;
            bits.read_into(operands, (0..len).map(|_| &Encoding::PLAIN));
        } else {
            let abbreviation = self.abbreviation_with(id);
            let abbreviation =
                abbreviation.ok_or_else(|| damaged("an abbreviation is not defined"))?;
            code = bits.scalar(&abbreviation.code);
            bits.read_into(operands, abbreviation.operands.iter());
            match abbreviation.tail {
                Tail::None => {}
                Tail::Array(element) => {
                    let len = bits.length(end)?;
                    bits.read_into(operands, (0..len).map(|_| &element));
                }
                Tail::Blob => {
                    let len = bits.length(end)?;
                    bits.align();
                    self.blob =
                        bits.source.get(bits.at() / 8..bits.at() / 8 + len).unwrap_or_default();
                    bits = Bits::new(bits.source, bits.at() + len * 8);
                    bits.align();
                }
            }
        }
        self.bits = bits;
        self.check_end().map(|()| code)
    }

    #[cold]
    fn abbreviation(&mut self) -> Result<Abbreviation> {
        const MOST_OPERANDS: u64 = 128;
        let invalid = || damaged("an abbreviation is malformed");
        let count = self.bits.variable(5);
        if count > MOST_OPERANDS {
            return Err(invalid());
        }
        let (mut operands, mut tail) = (Vec::with_capacity(count as usize), Tail::None);
        for remaining in (0..count).rev() {
            let encoding = match self.bits.fixed(1) {
                1 => Encoding::literal(self.bits.variable(8)),
                _ => match (self.bits.fixed(3), remaining) {
                    (kind @ (1 | 2), _) => match (kind, self.bits.variable(5)) {
                        (_, 0) => Encoding::literal(0),
                        (1, width @ 1..=32) => Encoding::fixed(width as u8),
                        (2, width @ 2..=32) => Encoding::variable(width as u8),
                        _ => return Err(invalid()),
                    },
                    (3, 1) => {
                        tail = Tail::Array(Encoding::CHAR6);
                        continue;
                    }
                    (4, _) => Encoding::CHAR6,
                    (5, 0) => {
                        tail = Tail::Blob;
                        continue;
                    }
                    _ => return Err(invalid()),
                },
            };
            match &mut tail {
                // Elements that take no bits would let every record be as long as the block.
                Tail::Array(_) if encoding.width == 0 => return Err(invalid()),
                Tail::Array(element) => *element = encoding,
                _ => operands.push(encoding),
            }
        }
        if operands.is_empty() {
            return Err(invalid());
        }
        self.check_end()?;
        Ok(Abbreviation { code: operands.remove(0), operands, tail })
    }
}

impl BlockInfo {
    /// Reads a block of abbreviations for other blocks.
    pub fn read(source: &[u8], extent: Extent) -> Result<BlockInfo> {
        const SET_KIND: u64 = 1;
        let (empty, mut info) = (BlockInfo::default(), BlockInfo::default());
        let (mut stream, mut operands, mut kind) =
            (Stream::new(source, &empty, extent), Vec::new(), None);
        loop {
            let code = stream.next_record(&mut operands)?;
            let defined = std::mem::take(&mut stream.own).into_owned();
            if let Some(list) = kind.and_then(|kind| info.0.get_mut(kind as usize)) {
                if list.is_empty() { *list = defined } else { list.extend(defined) }
            }
            match code {
                Some(SET_KIND) => kind = operands.first().copied(),
                Some(_) => {}
                None => return Ok(info),
            }
        }
    }
}

/// The operands of a record, taken from the front.
pub struct Fields<'a>(pub &'a [u64]);

impl<'a> Fields<'a> {
    #[inline]
    pub fn next(&mut self) -> Result<u64> {
        self.optional().ok_or_else(too_short)
    }

    #[inline]
    pub fn optional(&mut self) -> Option<u64> {
        self.0.split_off_first().copied()
    }

    /// A field that older writers leave out.
    #[inline]
    pub fn or_zero(&mut self) -> u64 {
        self.optional().unwrap_or(0)
    }

    pub fn take(&mut self, count: u64) -> Result<&'a [u64]> {
        self.0.split_off(..count as usize).ok_or_else(too_short)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Moves over a range of integers of `width` bits.
    pub fn skip_range(&mut self, width: u64) -> Result<()> {
        let count = if width > 64 {
            self.next().map(|words| (words & 0xffff_ffff) + (words >> 32))?
        } else {
            2
        };
        self.take(count).map(drop)
    }
}

#[cold]
fn too_short() -> Error {
    damaged("a record is too short")
}

/// A record's operands as a string.
pub fn bytes(operands: &[u64]) -> Vec<u8> {
    operands.iter().map(|&byte| byte as u8).collect()
}

/// A signed field, whose lowest bit is the sign.
#[inline]
pub fn signed(field: u64) -> i64 {
    match field {
        1 => i64::MIN,
        _ if field & 1 == 1 => -((field >> 1) as i64),
        _ => (field >> 1) as i64,
    }
}

/// Entry `index` of a table of `what`.
#[inline]
pub fn entry<'a, T>(table: &'a [T], index: u64, what: &str) -> Result<&'a T> {
    match table.get(index as usize) {
        Some(entry) => Ok(entry),
        None => Err(missing(what, index)),
    }
}

#[cold]
#[inline(never)]
pub fn missing(what: &str, index: u64) -> Error {
    Error::unplaced(format!("the bitcode is damaged or too new: there is no {what} {index}"))
}

/// As [`entry`], where the index counts from 1 and 0 is none.
#[inline]
pub fn optional_entry<'a, T>(table: &'a [T], index: u64, what: &str) -> Result<Option<&'a T>> {
    index.checked_sub(1).map(|index| entry(table, index, what)).transpose()
}

/// An alignment, stored as its logarithm plus one.
#[inline]
pub fn alignment(field: u64) -> Result<Option<faro_ir::Align>> {
    let align =
        |log2| faro_ir::Align::from_log2(log2).ok_or_else(|| damaged("an alignment is too large"));
    field.checked_sub(1).map(align).transpose()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first record of a block that holds `fields`, each a width and a value, and then zeros.
    fn first_record(fields: &[(usize, u64)]) -> Result<Vec<u64>> {
        let mut source = [0u8; 64];
        let bits =
            fields.iter().flat_map(|&(width, value)| (0..width).map(move |bit| value >> bit & 1));
        bits.enumerate().for_each(|(at, bit)| source[at / 8] |= (bit as u8) << (at % 8));
        let (info, mut operands) = (BlockInfo::default(), Vec::new());
        let extent = Extent { kind: 0, start: 0, end: 8 * source.len(), id_width: 3 };
        Stream::new(&source, &info, extent).next_record(&mut operands).map(|_| operands)
    }

    /// A record of two elements, after an abbreviation for an array of `element`.
    fn array(element: &[(usize, u64)], content: &[(usize, u64)]) -> Result<Vec<u64>> {
        let head = [(3, 2), (5, 3), (1, 1), (8, 7), (1, 0), (3, 3)];
        first_record(&[&head, element, &[(3, 4), (6, 2)], content].concat())
    }

    #[test]
    fn each_encoding_is_decoded() {
        let fixed =
            array(&[(1, 0), (3, 1), (5, 0b10000), (5, 2)], &[(32, u32::MAX.into()), (32, 5)]);
        assert_eq!(fixed.unwrap(), [u32::MAX.into(), 5]);
        let variable =
            array(&[(1, 0), (3, 2), (5, 4)], &[(4, 0b1001), (4, 0b1000), (4, 1), (4, 7)]);
        assert_eq!(variable.unwrap(), [65, 7]);
        assert_eq!(array(&[(1, 0), (3, 4)], &[(6, 0), (6, 63)]).unwrap(), b"a_".map(u64::from));
    }

    #[test]
    fn the_elements_of_an_array_must_take_bits() {
        for element in [&[(1, 1), (8, 9)][..], &[(1, 0), (3, 1), (5, 0)]] {
            assert!(
                array(element, &[]).unwrap_err().message().contains("abbreviation is malformed")
            );
        }
    }
}
