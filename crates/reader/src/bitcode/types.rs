//! The table of types.

use std::ops::Range;

use faro_ir::{Interner, Result, Type, TypeKind, limits, refuse};
use smallvec::SmallVec;

use super::codes::ty as code;
use super::stream::{Fields, Stream, entry, missing};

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
        if code != code::ENTRY_COUNT && code != code::STRUCT_NAME {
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
            code::VOID => Ok(Type::VOID),
            code::FLOAT => Ok(Type::FLOAT),
            code::DOUBLE => Ok(Type::DOUBLE),
            code::LABEL => Ok(Type::LABEL),
            code::OPAQUE => Ok(Type::OPAQUE),
            code::INTEGER => self.pool.ty(TypeKind::Int(narrow(fields.next()?))),
            // `[pointee, address space]`.
            code::TYPED_POINTER => self.pool.pointer(narrow(fields.take(2)?[1])),
            code::HALF => Ok(Type::HALF),
            code::ARRAY => {
                let (len, element) = (fields.next()?, self.get(fields.next()?, depth)?);
                self.pool.ty(TypeKind::Array { len, element })
            }
            code::VECTOR => {
                let (lanes, element) = (narrow(fields.next()?), self.get(fields.next()?, depth)?);
                if fields.or_zero() != 0 {
                    refuse!("scalable vectors are not supported on x86-64");
                }
                self.pool.ty(TypeKind::Vector { element, lanes })
            }
            code::X86_FP80 => Ok(Type::X87),
            code::FP128 => Ok(Type::QUAD),
            code::PPC_FP128 => refuse!("`ppc_fp128` types are not supported"),
            code::METADATA => Ok(Type::METADATA),
            code::X86_MMX => self.pool.ty(TypeKind::Vector { element: Type::I64, lanes: 1 }),
            code::LITERAL_STRUCT | code::NAMED_STRUCT => {
                let (packed, fields) = (fields.next()? != 0, self.list(fields, depth)?);
                self.pool.ty(TypeKind::Struct { packed, fields: &fields })
            }
            code::FUNCTION => {
                let (variadic, result) = (fields.next()? != 0, self.get(fields.next()?, depth)?);
                let params = self.list(fields, depth)?;
                self.pool.ty(TypeKind::Function { result, params: &params, variadic })
            }
            code::TOKEN => Ok(Type::TOKEN),
            code::BFLOAT => Ok(Type::BFLOAT),
            code::X86_AMX => refuse!("`x86_amx` types are not supported"),
            code::POINTER => self.pool.pointer(narrow(fields.next()?)),
            code::TARGET => refuse!("`target` types are not supported"),
            _ => Err(missing("kind of type", code)),
        }
    }
}
