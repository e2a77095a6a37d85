//! The bitstream container: blocks, abbreviations and records.
//!
//! Reading past the end gives zeros, which end every loop; each record is then checked once
//! against the end of its block.

use faro_ir::{Error, Result, bail, ensure};

#[cold]
pub fn damaged(what: &str) -> Error {
    Error::unplaced(format!("the bitcode is damaged: {what}"))
}

/// How an abbreviation stores one operand.
#[derive(Clone, Copy)]
enum Encoding {
    Literal(u64),
    Fixed(u8),
    Variable(u8),
    Char6,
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
    at: usize,
}

impl Bits<'_> {
    /// At least the next 57 bits.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let word = match self.source.get(self.at / 8..self.at / 8 + 8).and_then(<[u8]>::first_chunk)
        {
            Some(&bytes) => u64::from_le_bytes(bytes),
            None => self.last_bytes(),
        };
        word >> (self.at % 8)
    }

    #[cold]
    fn last_bytes(&self) -> u64 {
        let rest = self.source.get(self.at / 8..).unwrap_or_default();
        rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
    }

    /// A field of at most 32 bits.
    #[inline(always)]
    fn fixed(&mut self, width: u8) -> u64 {
        let value = self.peek() & ((1 << width) - 1);
        self.at += usize::from(width);
        value
    }

    /// A number in chunks of `width` bits, the highest of which says that another follows.
    #[inline(always)]
    fn variable(&mut self, width: u8) -> u64 {
        let (word, more) = (self.peek(), 1 << (width - 1));
        // Most numbers take at most three chunks, which one load gives.
        if width <= 16 {
            let mut value = 0;
            for index in 0..3 {
                let chunk = word >> (index * width);
                value |= (chunk & (more - 1)) << (index * (width - 1));
                if chunk & more == 0 {
                    self.at += usize::from((index + 1) * width);
                    return value;
                }
            }
        }
        self.long_variable(width)
    }

    #[inline(never)]
    fn long_variable(&mut self, width: u8) -> u64 {
        let (more, mut value, mut shift) = (1 << (width - 1), 0, 0u32);
        loop {
            let chunk = self.fixed(width);
            value |= (chunk & (more - 1)).wrapping_shl(shift);
            if chunk & more == 0 {
                return value;
            }
            shift = shift.wrapping_add(u32::from(width) - 1);
        }
    }

    #[inline(always)]
    fn scalar(&mut self, encoding: Encoding) -> u64 {
        const CHAR6: &[u8; 64] =
            b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
        match encoding {
            Encoding::Literal(value) => value,
            Encoding::Fixed(width) => self.fixed(width),
            Encoding::Variable(width) => self.variable(width),
            Encoding::Char6 => CHAR6[self.fixed(6) as usize].into(),
        }
    }

    fn align(&mut self) {
        self.at = self.at.next_multiple_of(32);
    }
}

/// The lengths at the start of a blob of metadata strings.
pub fn string_lengths(blob: &[u8]) -> impl Iterator<Item = u64> {
    let mut bits = Bits { source: blob, at: 0 };
    std::iter::from_fn(move || (bits.at < blob.len() * 8).then(|| bits.variable(6)))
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
        let bits = Bits { source, at: extent.start };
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
        self.bits.at
    }

    pub fn seek(&mut self, position: usize) -> Result<()> {
        self.bits.at = position;
        self.check_end()
    }

    #[inline]
    fn check_end(&self) -> Result<()> {
        if self.bits.at <= self.extent.end { Ok(()) } else { Err(damaged("a block is cut short")) }
    }

    /// The next entry, or `None` at the end of the block.
    #[inline]
    pub fn next(&mut self, operands: &mut Vec<u64>) -> Result<Option<Entry>> {
        loop {
            self.record_start = self.bits.at;
            match self.bits.fixed(self.extent.id_width) {
                0 => {
                    self.bits.align();
                    return if self.bits.at == self.extent.end {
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
    #[inline]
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
            id => Some(bits.scalar(self.abbreviation_with(id)?.code)),
        }
    }

    #[inline]
    fn abbreviation_with(&self, id: usize) -> Option<&Abbreviation> {
        self.inherited.get(id - 4).or_else(|| self.own.get(id - 4 - self.inherited.len()))
    }

    fn skip_block(&mut self) -> Result<Extent> {
        let (kind, id_width) = (self.bits.variable(8), self.bits.variable(4));
        self.bits.align();
        let words = self.bits.fixed(32) as usize;
        let start = self.bits.at;
        self.seek(start + words * 32)?;
        ensure!((2..=32).contains(&id_width), "the bitcode is damaged: a block has a bad header");
        Ok(Extent { kind, start, end: self.bits.at, id_width: id_width as u8 })
    }

    fn record(&mut self, id: usize, operands: &mut Vec<u64>) -> Result<u64> {
        operands.clear();
        let mut bits = self.bits;
        // Each item takes at least one bit, which bounds the memory that a length can ask for.
        let length = |bits: &mut Bits| match bits.variable(6) as usize {
            len if len <= self.extent.end.saturating_sub(bits.at) => Ok(len),
            _ => Err(damaged("a record is longer than its block")),
        };
        let code;
        if id == 3 {
            code = bits.variable(6);
            let len = length(&mut bits)?;
            operands.resize(len, 0);
            operands.fill_with(|| bits.variable(6));
        } else {
            let abbreviation = self.abbreviation_with(id);
            let abbreviation =
                abbreviation.ok_or_else(|| damaged("an abbreviation is not defined"))?;
            code = bits.scalar(abbreviation.code);
            operands.extend(abbreviation.operands.iter().map(|&encoding| bits.scalar(encoding)));
            match abbreviation.tail {
                Tail::None => {}
                Tail::Array(element) => {
                    let len = length(&mut bits)?;
                    operands.extend((0..len).map(|_| bits.scalar(element)));
                }
                Tail::Blob => {
                    let len = length(&mut bits)?;
                    bits.align();
                    self.blob = bits.source.get(bits.at / 8..bits.at / 8 + len).unwrap_or_default();
                    bits.at += len * 8;
                    bits.align();
                }
            }
        }
        self.seek(bits.at).map(|()| code)
    }

    fn abbreviation(&mut self) -> Result<Abbreviation> {
        const MOST_OPERANDS: u64 = 128;
        let invalid = || damaged("an abbreviation is malformed");
        let count = self.bits.variable(5);
        if count > MOST_OPERANDS {
            return Err(invalid());
        }
        let (mut operands, mut tail) = (Vec::new(), Tail::None);
        for remaining in (0..count).rev() {
            let encoding = match self.bits.fixed(1) {
                1 => Encoding::Literal(self.bits.variable(8)),
                _ => match (self.bits.fixed(3), remaining) {
                    (kind @ (1 | 2), _) => match (kind, self.bits.variable(5)) {
                        (_, 0) => Encoding::Literal(0),
                        (1, width @ 1..=32) => Encoding::Fixed(width as u8),
                        (2, width @ 2..=32) => Encoding::Variable(width as u8),
                        _ => return Err(invalid()),
                    },
                    (3, 1) => {
                        tail = Tail::Array(Encoding::Char6);
                        continue;
                    }
                    (4, _) => Encoding::Char6,
                    (5, 0) => {
                        tail = Tail::Blob;
                        continue;
                    }
                    _ => return Err(invalid()),
                },
            };
            match &mut tail {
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
                list.extend(defined);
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
        None => bail!("the bitcode is damaged or too new: there is no {what} {index}"),
    }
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
