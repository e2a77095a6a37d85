//! The table of types.

use faro_ir::{Interner, Result, Type, TypeKind, refuse};

use super::stream::{Fields, Stream, entry, missing};

pub fn read(mut stream: Stream, pool: &mut Interner) -> Result<Vec<Type>> {
    let (mut types, mut operands) = (Vec::new(), Vec::new());
    while let Some(code) = stream.next_record(&mut operands)? {
        let mut fields = Fields(&operands);
        let known = |index: u64| entry(&types, index, "type").copied();
        let list =
            |fields: Fields| fields.0.iter().map(|&index| known(index)).collect::<Result<Vec<_>>>();
        let narrow = |field: u64| field.try_into().unwrap_or(u32::MAX);
        let ty =
            match code {
                // The number of entries, and the name of the next struct.
                1 | 19 => continue,
                2 => Type::VOID,
                3 => Type::FLOAT,
                4 => Type::DOUBLE,
                5 => Type::LABEL,
                6 => Type::OPAQUE,
                7 => pool.ty(TypeKind::Int(narrow(fields.next()?)))?,
                // A typed pointer has its pointee first.
                8 => pool.pointer(narrow(fields.take(2)?[1]))?,
                10 => Type::HALF,
                11 => pool
                    .ty(TypeKind::Array { len: fields.next()?, element: known(fields.next()?)? })?,
                12 => {
                    let (lanes, element) = (narrow(fields.next()?), known(fields.next()?)?);
                    if fields.or_zero() != 0 {
                        refuse!("scalable vectors are not supported on x86-64");
                    }
                    pool.ty(TypeKind::Vector { element, lanes })?
                }
                13 => Type::X87,
                14 => Type::QUAD,
                15 => refuse!("`ppc_fp128` types are not supported"),
                16 => Type::METADATA,
                // `x86_mmx`.
                17 => pool.ty(TypeKind::Vector { element: Type::I64, lanes: 1 })?,
                18 | 20 => pool
                    .ty(TypeKind::Struct { packed: fields.next()? != 0, fields: &list(fields)? })?,
                21 => {
                    let (variadic, result) = (fields.next()? != 0, known(fields.next()?)?);
                    pool.ty(TypeKind::Function { result, params: &list(fields)?, variadic })?
                }
                22 => Type::TOKEN,
                23 => Type::BFLOAT,
                24 => refuse!("`x86_amx` types are not supported"),
                25 => pool.pointer(narrow(fields.next()?))?,
                26 => refuse!("`target` types are not supported"),
                _ => return Err(missing("kind of type", code)),
            };
        types.push(ty);
    }
    Ok(types)
}
