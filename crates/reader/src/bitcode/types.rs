//! The table of types.

use std::ops::Range;

use faro_ir::{Interner, Result, Type, TypeKind, limits, refuse};
use smallvec::SmallVec;

use super::stream::{Fields, Stream, entry, missing};

const ENTRY_COUNT: u64 = 1;
const STRUCT_NAME: u64 = 19;

/// With typed pointers, a struct may be used before its record: `%a = type { void (%a)* }` lists
/// the function type first. So the records are collected, and each is built when it is first needed.
struct Table<'a, 'p> {
    pool: &'a mut Interner<'p>,
    /// The code of each record, and where its fields are.
    records: &'a [(u64, Range<usize>)],
    fields: &'a [u64],
    built: Vec<Option<Type>>,
}

pub fn read(mut stream: Stream, pool: &mut Interner) -> Result<Vec<Type>> {
    const USUAL: usize = 32;
    let (mut records, mut fields) = (Vec::with_capacity(USUAL), Vec::with_capacity(USUAL));
    let mut operands = Vec::with_capacity(USUAL);
    while let Some(code) = stream.next_record(&mut operands)? {
        if code != ENTRY_COUNT && code != STRUCT_NAME {
            records.push((code, fields.len()..fields.len() + operands.len()));
            fields.extend_from_slice(&operands);
        }
    }
    let mut table =
        Table { pool, records: &records, fields: &fields, built: vec![None; records.len()] };
    (0..records.len() as u64).map(|index| table.get(index, 0)).collect()
}

fn narrow(field: u64) -> u32 {
    field.try_into().unwrap_or(u32::MAX)
}

impl Table<'_, '_> {
    fn get(&mut self, index: u64, depth: u32) -> Result<Type> {
        if let Some(ty) = *entry(&self.built, index, "type")? {
            return Ok(ty);
        }
        let limit = limits::NESTING;
        if depth == limit {
            refuse!("a type contains itself, or nests deeper than {limit}");
        }
        let (code, fields) = self.records[index as usize].clone();
        let ty = self.build(code, Fields(&self.fields[fields]), depth + 1)?;
        self.built[index as usize] = Some(ty);
        Ok(ty)
    }

    fn list(&mut self, fields: Fields, depth: u32) -> Result<SmallVec<[Type; 16]>> {
        fields.0.iter().map(|&index| self.get(index, depth)).collect()
    }

    fn build(&mut self, code: u64, mut fields: Fields, depth: u32) -> Result<Type> {
        match code {
            2 => Ok(Type::VOID),
            3 => Ok(Type::FLOAT),
            4 => Ok(Type::DOUBLE),
            5 => Ok(Type::LABEL),
            6 => Ok(Type::OPAQUE),
            7 => self.pool.ty(TypeKind::Int(narrow(fields.next()?))),
            // A typed pointer: `[pointee, address space]`.
            8 => self.pool.pointer(narrow(fields.take(2)?[1])),
            10 => Ok(Type::HALF),
            11 => {
                let (len, element) = (fields.next()?, self.get(fields.next()?, depth)?);
                self.pool.ty(TypeKind::Array { len, element })
            }
            12 => {
                let (lanes, element) = (narrow(fields.next()?), self.get(fields.next()?, depth)?);
                if fields.or_zero() != 0 {
                    refuse!("scalable vectors are not supported on x86-64");
                }
                self.pool.ty(TypeKind::Vector { element, lanes })
            }
            13 => Ok(Type::X87),
            14 => Ok(Type::QUAD),
            15 => refuse!("`ppc_fp128` types are not supported"),
            16 => Ok(Type::METADATA),
            // `x86_mmx`.
            17 => self.pool.ty(TypeKind::Vector { element: Type::I64, lanes: 1 }),
            18 | 20 => {
                let (packed, fields) = (fields.next()? != 0, self.list(fields, depth)?);
                self.pool.ty(TypeKind::Struct { packed, fields: &fields })
            }
            21 => {
                let (variadic, result) = (fields.next()? != 0, self.get(fields.next()?, depth)?);
                let params = self.list(fields, depth)?;
                self.pool.ty(TypeKind::Function { result, params: &params, variadic })
            }
            22 => Ok(Type::TOKEN),
            23 => Ok(Type::BFLOAT),
            24 => refuse!("`x86_amx` types are not supported"),
            25 => self.pool.pointer(narrow(fields.next()?)),
            26 => refuse!("`target` types are not supported"),
            _ => Err(missing("kind of type", code)),
        }
    }
}
