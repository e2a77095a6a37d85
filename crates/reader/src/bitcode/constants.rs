//! The table of values, and the blocks of constants that fill it.

use std::ops::Range;

use faro_ir::{
    BinaryOp, CastOp, Const, Constant, Flags, FloatPredicate, GlobalId, InlineAsm, IntPredicate,
    Interner, Result, Type, TypeKind, Value, limits, refuse,
};
use smallvec::SmallVec;

use super::codes::constant as code;
use super::instructions::FIRST_INT_PREDICATE;
use super::stream::{Fields, Stream, bytes, damaged, entry, missing, signed};

/// What a value's number stands for.
#[derive(Clone, Copy)]
pub enum ValueEntry {
    Value(Value, Type),
    /// An index into [`Values::asms`].
    Asm(u32),
    /// An index into [`Values::deferred`], only while a block of constants is read.
    Deferred(u32),
}

/// A constant made of others, which may come later in its block.
#[derive(Clone)]
struct Deferred {
    code: u64,
    ty: Type,
    operands: Range<usize>,
}

/// The values of a module, or those that a body adds.
#[derive(Default)]
pub struct Values {
    pub entries: Vec<ValueEntry>,
    pub asms: Vec<InlineAsm>,
    /// The blocks whose address a constant takes.
    pub labels: Vec<(GlobalId, u32)>,
    deferred: Vec<Deferred>,
    deferred_operands: Vec<u64>,
}

impl Values {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.asms.clear();
        self.labels.clear();
    }
}

/// Adds to `values`, which are numbered after `outer`.
pub struct Constants<'a, 'p> {
    pub pool: &'a mut Interner<'p>,
    pub types: &'a [Type],
    pub outer: &'a [ValueEntry],
    pub values: &'a mut Values,
}

impl Constants<'_, '_> {
    pub fn read(&mut self, mut stream: Stream, operands: &mut Vec<u64>) -> Result<()> {
        let (first, mut ty) = (self.values.entries.len(), Type::I32);
        self.values.deferred.clear();
        self.values.deferred_operands.clear();
        while let Some(code) = stream.next_record(operands)? {
            if code == code::SET_TYPE {
                ty = self.ty(Fields(operands).next()?)?;
            } else {
                let found = self.record(code, ty, operands)?;
                self.values.entries.push(found);
            }
        }
        if !self.values.deferred.is_empty() {
            let deferred_operands = std::mem::take(&mut self.values.deferred_operands);
            for index in first..self.values.entries.len() {
                if let ValueEntry::Deferred(_) = self.values.entries[index] {
                    self.resolve((self.outer.len() + index) as u64, &deferred_operands, 0)?;
                }
            }
            self.values.deferred_operands = deferred_operands;
        }
        Ok(())
    }

    fn ty(&self, index: u64) -> Result<Type> {
        entry(self.types, index, "type").copied()
    }

    fn record(&mut self, code: u64, ty: Type, operands: &[u64]) -> Result<ValueEntry> {
        let constant = match code {
            code::NULL => self.pool.zero(ty),
            code::UNDEF => self.pool.constant(ty, Constant::Undef),
            code::POISON => self.pool.constant(ty, Constant::Poison),
            code::INTEGER | code::WIDE_INTEGER | code::FLOAT => {
                self.number(code, ty, Fields(operands))?
            }
            code::STRING | code::DATA => self.data(ty, operands, 0)?,
            // A string whose last byte, a zero, is left out.
            code::C_STRING => self.data(ty, operands, 1)?,
            code::UNTYPED_ASSEMBLY => return self.inline_asm(Fields(operands)),
            code::ASSEMBLY => {
                return self.inline_asm(Fields(operands.get(1..).unwrap_or_default()));
            }
            _ => {
                let Values { deferred, deferred_operands, .. } = self.values;
                let start = deferred_operands.len();
                deferred_operands.extend_from_slice(operands);
                deferred.push(Deferred { code, ty, operands: start..deferred_operands.len() });
                return Ok(ValueEntry::Deferred(deferred.len() as u32 - 1));
            }
        };
        Ok(ValueEntry::Value(Value::Const(constant), ty))
    }

    /// An integer, a wide integer or a float; of a vector type, it is a splat.
    fn number(&mut self, code: u64, ty: Type, mut fields: Fields) -> Result<Const> {
        let scalar = self.pool.scope().scalar(ty);
        let lane = match (code, self.pool.scope().kind(scalar)) {
            (code::INTEGER, TypeKind::Int(_)) => {
                self.pool.int(scalar, signed(fields.next()?).into())
            }
            (code::WIDE_INTEGER, TypeKind::Int(_)) => {
                let limbs: SmallVec<[u64; 4]> =
                    fields.0.iter().map(|&limb| signed(limb) as u64).collect();
                self.pool.wide_int(scalar, &limbs, false)
            }
            (code::FLOAT, TypeKind::Float(kind)) => {
                let (first, second) = (u128::from(fields.next()?), u128::from(fields.or_zero()));
                let bits = if scalar == Type::X87 {
                    first << 16 | second & 0xffff
                } else {
                    second << 64 | first
                };
                self.pool.constant(scalar, Constant::Float(bits & u128::MAX >> (128 - kind.bits())))
            }
            _ => return Err(damaged("a number has the wrong type")),
        };
        if scalar == ty { Ok(lane) } else { self.pool.splat(ty, lane) }
    }

    /// An array or vector of plain numbers, then `zeros` more that are zero.
    fn data(&mut self, ty: Type, numbers: &[u64], zeros: usize) -> Result<Const> {
        let (scope, count) = (self.pool.scope(), numbers.len() + zeros);
        let (element, len) = match scope.kind(ty) {
            TypeKind::Array { element, len } => (element, len),
            TypeKind::Vector { element, lanes } => (element, lanes.into()),
            _ => (Type::VOID, 0),
        };
        let size = match scope.data_element_size(element) {
            Some(size) if len == count as u64 => size,
            _ => return Err(damaged("data does not match its type")),
        };
        if scope.is_aggregate(ty) {
            let mut data = if size == 1 {
                bytes(numbers)
            } else {
                numbers
                    .iter()
                    .flat_map(|number| number.to_le_bytes().into_iter().take(size))
                    .collect()
            };
            data.resize(count * size, 0);
            return Ok(self.pool.data(ty, &data));
        }
        let kind = if scope.is_float(element) { Constant::Float } else { Constant::Int };
        let mask = u64::MAX >> (64 - 8 * size);
        let lanes =
            numbers.iter().map(|number| self.pool.constant(element, kind((number & mask).into())));
        let lanes: SmallVec<[Const; 32]> = lanes.collect();
        self.pool.aggregate(ty, &lanes)
    }

    /// `[flags, length, text..., length, constraints...]`.
    fn inline_asm(&mut self, mut fields: Fields) -> Result<ValueEntry> {
        let flags = fields.next()?;
        let mut string = || -> Result<_> {
            let len = fields.next()?;
            Ok(self.pool.bytes(&bytes(fields.take(len)?)))
        };
        let [side_effects, align_stack, intel_dialect, can_unwind] =
            [1, 2, 4, 8].map(|bit| flags & bit != 0);
        let (text, constraints) = (string()?, string()?);
        self.values.asms.push(InlineAsm {
            text,
            constraints,
            side_effects,
            align_stack,
            intel_dialect,
            can_unwind,
        });
        Ok(ValueEntry::Asm(self.values.asms.len() as u32 - 1))
    }

    /// The constant with number `id`, built now if it was deferred.
    fn resolve(&mut self, id: u64, all_operands: &[u64], depth: u32) -> Result<Const> {
        let own = id.checked_sub(self.outer.len() as u64);
        let found = match own {
            Some(index) => *entry(&self.values.entries, index, "constant")?,
            None => self.outer[id as usize],
        };
        match (found, own) {
            (ValueEntry::Value(Value::Const(constant), _), _) => Ok(constant),
            (ValueEntry::Deferred(deferred), Some(index)) => {
                let limit = limits::NESTING;
                if depth >= limit {
                    refuse!("a constant contains itself, or nests deeper than {limit}");
                }
                let Deferred { code, ty, operands } =
                    self.values.deferred[deferred as usize].clone();
                let mut builder = Builder { constants: self, all_operands, depth: depth + 1 };
                let constant = builder.build(code, ty, Fields(&all_operands[operands]))?;
                if self.pool.scope().const_type(constant) != ty {
                    return Err(damaged("a constant has the wrong type"));
                }
                self.values.entries[index as usize] = ValueEntry::Value(Value::Const(constant), ty);
                Ok(constant)
            }
            _ => Err(damaged("a constant is made of something else")),
        }
    }
}

/// Builds one deferred constant.
struct Builder<'b, 'a, 'p> {
    constants: &'b mut Constants<'a, 'p>,
    all_operands: &'b [u64],
    depth: u32,
}

impl Builder<'_, '_, '_> {
    fn constant(&mut self, id: u64) -> Result<Const> {
        self.constants.resolve(id, self.all_operands, self.depth)
    }

    /// The constants whose numbers are at `positions` among the fields. The others are their types.
    fn at<const N: usize>(&mut self, fields: &Fields, positions: [u64; N]) -> Result<[Const; N]> {
        let mut constants = [Const(0); N];
        for (constant, position) in constants.iter_mut().zip(positions) {
            *constant = self.constant(*entry(fields.0, position, "field")?)?;
        }
        Ok(constants)
    }

    /// The global of `[type, global, ...]`.
    fn global(&mut self, fields: &Fields) -> Result<GlobalId> {
        let [address] = self.at(fields, [1])?;
        match self.constants.pool.scope().constant(address) {
            Constant::Global(global) => Ok(global),
            _ => Err(damaged("a constant needs a global")),
        }
    }

    fn build(&mut self, code: u64, ty: Type, mut fields: Fields) -> Result<Const> {
        match code {
            code::AGGREGATE => {
                let members = fields.0.iter().map(|&id| self.constant(id));
                let members = members.collect::<Result<SmallVec<[Const; 16]>>>()?;
                self.constants.pool.aggregate(ty, &members)
            }
            code::BINARY => {
                let op = *entry(BinaryOp::ALL, fields.next()?, "operator")?;
                let [left, right] = self.at(&fields, [0, 1])?;
                let is_float = self.constants.pool.scope().is_float(ty);
                self.constants.pool.binary(if is_float { op.on_floats() } else { op }, left, right)
            }
            code::CAST => {
                let op = *entry(CastOp::ALL, fields.next()?, "cast")?;
                let [operand] = self.at(&fields, [1])?;
                self.constants.pool.cast(op, operand, ty)
            }
            code::PLAIN_GEP
            | code::INBOUNDS_GEP
            | code::INRANGE_INDEX_GEP
            | code::INRANGE_GEP
            | code::GEP => self.gep(code, fields),
            code::SELECT => self.at(&fields, [0, 1, 2]).and_then(|x| self.constants.pool.select(x)),
            code::EXTRACT_ELEMENT => {
                self.at(&fields, [1, 3]).and_then(|x| self.constants.pool.extract_lane(x))
            }
            code::INSERT_ELEMENT => {
                self.at(&fields, [0, 1, 3]).and_then(|x| self.constants.pool.insert_lane(x))
            }
            code::SHUFFLE => {
                self.at(&fields, [0, 1, 2]).and_then(|x| self.constants.pool.shuffle(x))
            }
            code::COMPARE => self.compare(fields),
            code::RESIZING_SHUFFLE => {
                self.at(&fields, [1, 2, 3]).and_then(|x| self.constants.pool.shuffle(x))
            }
            code::UNARY => self.at(&fields, [1]).and_then(|[x]| self.constants.pool.negate(x)),
            code::BLOCK_ADDRESS => {
                let (function, label) = (self.global(&fields)?, fields.take(3)?[2] as u32);
                self.constants.values.labels.push((function, label));
                Ok(self
                    .constants
                    .pool
                    .constant(Type::PTR, Constant::BlockAddress { function, label }))
            }
            code::DSO_LOCAL_EQUIVALENT => {
                let function = self.global(&fields)?;
                Ok(self.constants.pool.constant(Type::PTR, Constant::DsoLocalEquivalent(function)))
            }
            code::NO_CFI => self.at(&fields, [1]).map(|[address]| address),
            _ => Err(missing("kind of constant", code)),
        }
    }

    /// `[type, left, right, predicate]`.
    fn compare(&mut self, mut fields: Fields) -> Result<Const> {
        let (operands, predicate) = (self.at(&fields, [1, 2])?, fields.take(4)?[3]);
        let pool = &mut *self.constants.pool;
        match predicate.checked_sub(FIRST_INT_PREDICATE) {
            Some(index) => {
                pool.compare_integers(*entry(IntPredicate::ALL, index, "predicate")?, operands)
            }
            None => {
                pool.compare_floats(*entry(FloatPredicate::ALL, predicate, "predicate")?, operands)
            }
        }
    }

    /// `[source, flags and range as the code says, (type, operand)...]`.
    fn gep(&mut self, code: u64, mut fields: Fields) -> Result<Const> {
        let source = self.constants.ty(fields.next()?)?;
        let flags = gep_flags(match code {
            code::PLAIN_GEP => 0,
            code::INBOUNDS_GEP => 1,
            code::INRANGE_INDEX_GEP => fields.next()? & 1,
            _ => fields.next()?,
        });
        if code == code::INRANGE_GEP {
            let width = fields.next()?;
            fields.skip_range(width)?;
        }
        let operands = fields.0.iter().skip(1).step_by(2).map(|&id| self.constant(id));
        let operands = operands.collect::<Result<SmallVec<[Const; 8]>>>()?;
        self.constants.pool.gep(source, flags, &operands)
    }
}

/// The flags for the bits of `field`, from the lowest.
#[inline]
pub fn flags_of(field: u64, bits: &[Flags]) -> Flags {
    let set = bits.iter().enumerate().filter(|(bit, _)| field >> bit & 1 != 0);
    set.fold(Flags::NONE, |flags, (_, &flag)| flags | flag)
}

#[inline]
pub fn gep_flags(field: u64) -> Flags {
    flags_of(field, &[Flags::INBOUNDS | Flags::NSW, Flags::NSW, Flags::NUW])
}
