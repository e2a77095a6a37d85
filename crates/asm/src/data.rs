//! Directives that put data or padding in a section.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use faro_mc::{Alignment, Item};

use crate::cursor::{Cursor, lowercase};
use crate::{Error, Fault, Parser, expr};

const MAX_LOG2_ALIGNMENT: i64 = 32;

/// Calls `item` for each item of a list with commas, which may be empty.
pub(crate) fn list(
    cursor: &mut Cursor,
    mut item: impl FnMut(&mut Cursor) -> Result<(), Fault>,
) -> Result<(), Fault> {
    while cursor.peek().is_some() {
        item(cursor)?;
        if !cursor.eat(b',') {
            break;
        }
    }
    Ok(())
}

fn count(value: i64) -> Result<u64, Fault> {
    u64::try_from(value).map_err(|_| format!("the count {value} is negative"))
}

/// The logarithm of an alignment in bytes.
pub(crate) fn log2_alignment(bytes: i64) -> Result<u8, Fault> {
    match bytes.max(1) as u64 {
        bytes if bytes.is_power_of_two() && i64::from(bytes.ilog2()) <= MAX_LOG2_ALIGNMENT => {
            Ok(bytes.ilog2() as u8)
        }
        _ => Err(format!("the alignment must be a power of two, up to 2^{MAX_LOG2_ALIGNMENT}")),
    }
}

impl Parser<'_, '_> {
    pub(crate) fn data_directive(&mut self, name: &str, cursor: &mut Cursor) -> Result<(), Fault> {
        match name {
            "byte" => list(cursor, |cursor| self.value(1, cursor)),
            "short" | "word" | "hword" | "value" | "2byte" => {
                list(cursor, |cursor| self.value(2, cursor))
            }
            "long" | "int" | "4byte" => list(cursor, |cursor| self.value(4, cursor)),
            "quad" | "8byte" => list(cursor, |cursor| self.value(8, cursor)),
            "octa" => list(cursor, |cursor| {
                expr::integer(&lowercase(cursor.word()))
                    .map(|value| self.out.bytes(&value.to_le_bytes()))
            }),
            "float" | "single" => list(cursor, |cursor| {
                float(cursor).map(|value: f32| self.out.integer(4, value.to_bits().into()))
            }),
            "double" => list(cursor, |cursor| {
                float(cursor).map(|value: f64| self.out.integer(8, value.to_bits()))
            }),
            "uleb128" | "sleb128" => list(cursor, |cursor| self.leb(name == "sleb128", cursor)),
            "ascii" | "asciz" | "string" => list(cursor, |cursor| {
                let mut bytes = cursor.string()?;
                while cursor.peek() == Some(b'"') {
                    bytes.extend(cursor.string()?);
                }
                bytes.extend((name != "ascii").then_some(0));
                self.out.bytes(&bytes);
                Ok(())
            }),
            "zero" | "skip" | "space" => {
                let (count, byte) =
                    (count(self.constant(cursor)?)?, self.optional(cursor)?.unwrap_or(0) as u8);
                self.out.emit(Item::Fill { count, byte });
                Ok(())
            }
            "fill" => self.fill(cursor),
            "nops" => {
                let bytes = count(self.constant(cursor)?)?;
                self.optional(cursor)?;
                self.spend(bytes).map(|()| self.out.nops(bytes as u32))
            }
            "align" | "balign" | "p2align" => {
                let amount = self.constant(cursor)?;
                let log2 = log2_alignment(if name == "p2align" {
                    1 << amount.clamp(0, MAX_LOG2_ALIGNMENT + 1)
                } else {
                    amount
                })?;
                let is_code =
                    self.out.current_section().flags.contains(faro_mc::SectionFlags::EXECUTE);
                let fill = self
                    .optional(cursor)?
                    .map(|byte| byte as u8)
                    .filter(|&byte| !(is_code && byte == 0x90));
                let max_skip = self
                    .optional(cursor)?
                    .and_then(|bytes| u32::try_from(bytes).ok())
                    .filter(|&bytes| bytes != 0);
                self.out.emit(Item::Align(Alignment { log2, max_skip, fill }));
                Ok(())
            }
            "incbin" => self.include_bytes(cursor),
            "include" => self.include_source(cursor),
            _ => Err(format!("the directive `.{name}` is not supported")),
        }
    }

    /// A further argument, which may be missing or empty.
    pub(crate) fn optional(&mut self, cursor: &mut Cursor) -> Result<Option<i64>, Fault> {
        let is_given = cursor.eat(b',') && !matches!(cursor.peek(), None | Some(b','));
        is_given.then(|| self.constant(cursor)).transpose()
    }

    fn value(&mut self, size: u8, cursor: &mut Cursor) -> Result<(), Fault> {
        let value = self.expression(cursor)?;
        match value.reference()? {
            Some(plus) => self.out.emit(Item::Value { size, plus, minus: value.minus }),
            None if matches!(value.number >> (8 * size - 1), -1..=1) => {
                self.out.integer(size, value.number as u64)
            }
            None => return Err(format!("{} does not fit in {} bits", value.number, 8 * size)),
        }
        Ok(())
    }

    fn leb(&mut self, signed: bool, cursor: &mut Cursor) -> Result<(), Fault> {
        let value = self.expression(cursor)?;
        self.out.emit(match (value.plus, value.minus, value.number) {
            (Some(plus), Some(minus), 0) => Item::LebDifference { signed, plus, minus },
            _ if signed => Item::Sleb(value.constant()?),
            _ => Item::Uleb(value.constant()? as u64),
        });
        Ok(())
    }

    fn fill(&mut self, cursor: &mut Cursor) -> Result<(), Fault> {
        let repeats = count(self.constant(cursor)?)?;
        let size = count(self.optional(cursor)?.unwrap_or(1))?.min(8);
        // Assemblers keep only the low four bytes of the value.
        let value = u64::from(self.optional(cursor)?.unwrap_or(0) as u32);
        if size <= 1 || value == 0 {
            self.out.emit(Item::Fill { count: repeats.saturating_mul(size), byte: value as u8 });
        } else {
            self.spend(repeats.saturating_mul(size))?;
            self.out.bytes(&value.to_le_bytes()[..size as usize].repeat(repeats as usize));
        }
        Ok(())
    }

    /// The file that a directive names, from the current folder or else the first that has it.
    fn named_file(&self, cursor: &mut Cursor) -> Result<Vec<u8>, Fault> {
        let name = cursor.string()?;
        let name = Path::new(OsStr::from_bytes(&name));
        let elsewhere = self.state.include_folders.iter().map(|folder| folder.join(name));
        let mut places = [name.to_owned()].into_iter().chain(elsewhere);
        let path = places.find(|path| path.exists()).unwrap_or_else(|| name.to_owned());
        if path.exists() && !path.is_file() {
            return Err("only a regular file can be included".into());
        }
        std::fs::read(path).map_err(|error| error.to_string())
    }

    fn include_source(&mut self, cursor: &mut Cursor) -> Result<(), Fault> {
        let text = self.named_file(cursor)?;
        self.spend(text.len() as u64)?;
        self.nested(|fault| fault, |parser| parser.run(&text).map_err(Error::into_inner_fault))
    }

    fn include_bytes(&mut self, cursor: &mut Cursor) -> Result<(), Fault> {
        let bytes = self.named_file(cursor)?;
        let start = count(self.optional(cursor)?.unwrap_or(0))? as usize;
        let rest = bytes.get(start..).ok_or("the file is shorter than the part to skip")?;
        let length = self.optional(cursor)?.map(count).transpose()?;
        self.out
            .bytes(&rest[..length.map_or(rest.len(), |length| rest.len().min(length as usize))]);
        Ok(())
    }
}

fn float<T: std::str::FromStr>(cursor: &mut Cursor) -> Result<T, Fault> {
    let text = String::from_utf8_lossy(cursor.take_while(|byte| byte != b','));
    text.trim().parse().map_err(|_| format!("`{text}` is not a floating-point number"))
}
