//! Every instruction but the calls.

use faro_ir::{
    Access, BinaryOp, Block, CastOp, Flags, FloatPredicate, IntPredicate, Op, Ordering, Result,
    RmwOp, Type, Value, refuse,
};

use super::body::BodyReader;
use super::codes::function as code;
use super::constants::{flags_of, gep_flags};
use super::stream::{Fields, alignment, damaged, entry, missing, signed};

/// The predicates of `fcmp` have the numbers below this.
pub const FIRST_INT_PREDICATE: u64 = 32;

pub fn fast_math_flags(field: u64) -> Flags {
    use Flags as F;
    flags_of(field, &[F::FAST, F::NNAN, F::NINF, F::NSZ, F::ARCP, F::CONTRACT, F::AFN, F::REASSOC])
}

fn ordering(fields: &mut Fields) -> Result<Ordering> {
    entry(Ordering::ALL, fields.next()?.wrapping_sub(1), "ordering").copied()
}

/// `[ordering, scope]`, added to an access.
fn atomic(access: Access, fields: &mut Fields) -> Result<Access> {
    Ok(Access { ordering: Some(ordering(fields)?), single_thread: fields.next()? == 0, ..access })
}

impl BodyReader<'_, '_> {
    /// A call that is really a debug record gives no instruction.
    #[inline]
    pub fn instruction(&mut self, code: u64, fields: &mut Fields) -> Result<()> {
        match code {
            code::BINARY => self.binary(fields),
            code::CAST => self.cast(fields),
            code::EXTRACT_ELEMENT => {
                let vector = self.typed_operand(fields)?;
                self.typed_operand(fields)?;
                self.push(Op::ExtractElement, self.pool.scope().scalar(vector), Flags::NONE)
            }
            code::INSERT_ELEMENT => {
                let vector = self.typed_operand(fields)?;
                self.operand(fields, self.pool.scope().scalar(vector))?;
                self.typed_operand(fields)?;
                self.push(Op::InsertElement, vector, Flags::NONE)
            }
            code::SHUFFLE => {
                let (vector, mask) = (self.operand_pair(fields)?, self.typed_operand(fields)?);
                let element = self.pool.scope().scalar(vector);
                let ty = self.pool.shaped_like(element, mask)?;
                self.push(Op::ShuffleVector, ty, Flags::NONE)
            }
            code::RETURN if fields.is_empty() => self.push(Op::Ret, Type::VOID, Flags::NONE),
            code::RETURN => {
                self.typed_operand(fields)?;
                self.push(Op::Ret, Type::VOID, Flags::NONE)
            }
            code::BRANCH => self.branch(fields),
            code::SWITCH => self.switch(fields),
            code::INVOKE => self.invoke(fields),
            code::UNREACHABLE => self.push(Op::Unreachable, Type::VOID, Flags::NONE),
            code::PHI => self.phi(fields),
            code::ALLOCA => self.alloca(fields),
            code::LOAD | code::ATOMIC_LOAD => {
                self.typed_operand(fields)?;
                let ty = self.ty(fields)?;
                self.push(
                    Op::Load(self.access(fields, ty, code == code::ATOMIC_LOAD)?),
                    ty,
                    Flags::NONE,
                )
            }
            code::VA_ARG => {
                let list = self.ty(fields)?;
                self.operand(fields, list)?;
                self.push(Op::VaArg, self.ty(fields)?, Flags::NONE)
            }
            code::EXTRACT_VALUE => {
                let aggregate = self.typed_operand(fields)?;
                let ty = self.member_indices(fields, aggregate)?;
                self.push(Op::ExtractValue, ty, Flags::NONE)
            }
            code::INSERT_VALUE => {
                let aggregate = self.typed_operand(fields)?;
                self.typed_operand(fields)?;
                self.member_indices(fields, aggregate)?;
                self.push(Op::InsertValue, aggregate, Flags::NONE)
            }
            code::COMPARE => self.compare(fields),
            code::SELECT => {
                let ty = self.operand_pair(fields)?;
                self.typed_operand(fields)?;
                self.last_operands(3).rotate_right(1);
                self.push(Op::Select, ty, fast_math_flags(fields.or_zero()))
            }
            code::INDIRECT_BRANCH => {
                let address = self.ty(fields)?;
                self.operand(fields, address)?;
                self.body.targets.extend(fields.0.iter().map(|&block| Block(block as u32)));
                self.push(Op::IndirectBr, Type::VOID, Flags::NONE)
            }
            code::CALL => self.call(fields),
            code::FENCE => self.push(
                Op::Fence { ordering: ordering(fields)?, single_thread: fields.next()? == 0 },
                Type::VOID,
                Flags::NONE,
            ),
            code::RESUME => {
                self.typed_operand(fields)?;
                self.push(Op::Resume, Type::VOID, Flags::NONE)
            }
            code::GEP => self.gep(fields),
            code::STORE | code::ATOMIC_STORE => {
                self.typed_operand(fields)?;
                let ty = self.typed_operand(fields)?;
                self.last_operands(2).reverse();
                self.push(
                    Op::Store(self.access(fields, ty, code == code::ATOMIC_STORE)?),
                    Type::VOID,
                    Flags::NONE,
                )
            }
            code::CMPXCHG => self.compare_exchange(fields),
            code::LANDING_PAD => self.landing_pad(fields),
            code::CLEANUP_RETURN..=code::CATCH_SWITCH => {
                refuse!("Windows exception handling is not supported")
            }
            code::UNARY => {
                let (ty, _operator) = (self.typed_operand(fields)?, fields.next()?);
                self.push(Op::FNeg, ty, fast_math_flags(fields.or_zero()))
            }
            code::CALL_BRANCH => self.call_branch(fields),
            code::FREEZE => {
                let ty = self.typed_operand(fields)?;
                self.push(Op::Freeze, ty, Flags::NONE)
            }
            code::ATOMIC_RMW => self.read_modify_write(fields),
            _ => Err(missing("instruction", code)),
        }
    }

    /// Reads a `v` as the next operand.
    #[inline(always)]
    fn typed_operand(&mut self, fields: &mut Fields) -> Result<Type> {
        let (value, ty) = self.typed_value(fields)?;
        self.body.operands.push(value);
        Ok(ty)
    }

    /// Reads a `V` as the next operand.
    #[inline]
    fn operand(&mut self, fields: &mut Fields, ty: Type) -> Result<()> {
        self.numbered_operand(self.absolute(fields.next()?), ty)
    }

    #[inline]
    fn numbered_operand(&mut self, id: usize, ty: Type) -> Result<()> {
        self.value(id, ty).map(|value| self.body.operands.push(value))
    }

    /// `[v, V]`.
    #[inline]
    fn operand_pair(&mut self, fields: &mut Fields) -> Result<Type> {
        let ty = self.typed_operand(fields)?;
        self.operand(fields, ty).map(|()| ty)
    }

    /// For the instructions whose operands bitcode stores in another order.
    fn last_operands(&mut self, count: usize) -> &mut [Value] {
        let first = self.body.operands.len() - count;
        &mut self.body.operands[first..]
    }

    #[inline]
    pub fn target(&mut self, fields: &mut Fields) -> Result<()> {
        fields.next().map(|block| self.body.targets.push(Block(block as u32)))
    }

    /// `[v, V, operator, flags]`.
    fn binary(&mut self, fields: &mut Fields) -> Result<()> {
        let ty = self.operand_pair(fields)?;
        let (op, field) = (
            *entry(&BinaryOp::ALL[..BinaryOp::FAdd as usize], fields.next()?, "operator")?,
            fields.or_zero(),
        );
        if self.pool.scope().is_float(ty) {
            return self.push(Op::Binary(op.on_floats()), ty, fast_math_flags(field));
        }
        let flags = match op {
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl => {
                flags_of(field, &[Flags::NUW, Flags::NSW])
            }
            BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::LShr | BinaryOp::AShr => {
                flags_of(field, &[Flags::EXACT])
            }
            BinaryOp::Or => flags_of(field, &[Flags::DISJOINT]),
            _ => Flags::NONE,
        };
        self.push(Op::Binary(op), ty, flags)
    }

    /// `[v, type, cast, flags]`.
    fn cast(&mut self, fields: &mut Fields) -> Result<()> {
        self.typed_operand(fields)?;
        let (ty, op) = (self.ty(fields)?, *entry(CastOp::ALL, fields.next()?, "cast")?);
        let flags = match (op, fields.or_zero()) {
            (CastOp::Trunc, field) => flags_of(field, &[Flags::NUW, Flags::NSW]),
            (CastOp::ZExt | CastOp::UiToFp, field) => flags_of(field, &[Flags::NNEG]),
            (CastOp::FpTrunc | CastOp::FpExt, field) => fast_math_flags(field),
            _ => Flags::NONE,
        };
        self.push(Op::Cast(op), ty, flags)
    }

    /// `[v, V, predicate, flags]`.
    fn compare(&mut self, fields: &mut Fields) -> Result<()> {
        let ty = self.operand_pair(fields)?;
        let (predicate, field) = (fields.next()?, fields.or_zero());
        let (op, flags) = match predicate.checked_sub(FIRST_INT_PREDICATE) {
            Some(index) => (
                Op::ICmp(*entry(IntPredicate::ALL, index, "predicate")?),
                flags_of(field, &[Flags::SAME_SIGN]),
            ),
            None => (
                Op::FCmp(*entry(FloatPredicate::ALL, predicate, "predicate")?),
                fast_math_flags(field),
            ),
        };
        let ty = self.pool.shaped_like(Type::I1, ty)?;
        self.push(op, ty, flags)
    }

    /// `[type, (signed V, block)..., flags]`.
    fn phi(&mut self, fields: &mut Fields) -> Result<()> {
        let ty = self.ty(fields)?;
        while fields.0.len() >= 2 {
            self.numbered_operand(self.absolute(signed(fields.next()?) as u64), ty)?;
            self.target(fields)?;
        }
        self.push(Op::Phi, ty, fast_math_flags(fields.or_zero()))
    }

    fn member_indices(&mut self, fields: &Fields, aggregate: Type) -> Result<Type> {
        let first = self.body.operands.len();
        let indices =
            fields.0.iter().map(|&index| Value::Const(self.pool.int(Type::I32, index.into())));
        self.body.operands.extend(indices);
        self.pool.scope().indexed_type(aggregate, &self.body.operands[first..])
    }

    /// `[flags, source, v...]`.
    fn gep(&mut self, fields: &mut Fields) -> Result<()> {
        let (flags, source) = (gep_flags(fields.next()?), self.ty(fields)?);
        let mut ty = self.typed_operand(fields)?;
        while !fields.is_empty() {
            let index = self.typed_operand(fields)?;
            ty = self.pool.indexed_address(ty, index)?;
        }
        self.push(Op::Gep { source }, ty, flags)
    }

    /// `[allocated, type of count, absolute count, alignment and flags, address space]`.
    fn alloca(&mut self, fields: &mut Fields) -> Result<()> {
        let (allocated, count_type) = (self.ty(fields)?, self.ty(fields)?);
        self.numbered_operand(fields.next()? as usize, count_type)?;
        let packed = fields.next()?;
        if packed & 1 << 5 != 0 {
            refuse!("`inalloca` is not supported on x86-64");
        }
        let align = alignment(packed & 31 | (packed >> 8 & 7) << 5)?
            .unwrap_or(self.pool.scope().align(allocated));
        let ty = self.pool.pointer(fields.or_zero() as u32)?;
        self.push(Op::Alloca { allocated, align }, ty, Flags::NONE)
    }

    fn plain_access(&self, ty: Type, align: u64, volatile: u64) -> Result<Access> {
        let align = alignment(align)?.unwrap_or_else(|| self.pool.scope().align(ty));
        Ok(Access { align, volatile: volatile != 0, ordering: None, single_thread: false })
    }

    /// `[alignment, volatile]`, and if it is atomic `[ordering, scope]`.
    #[inline]
    fn access(&self, fields: &mut Fields, ty: Type, is_atomic: bool) -> Result<Access> {
        let access = self.plain_access(ty, fields.next()?, fields.next()?)?;
        if is_atomic { atomic(access, fields) } else { Ok(access) }
    }

    /// `[volatile, ordering, scope, ..., alignment]`.
    fn update_access(&self, fields: &mut Fields, ty: Type) -> Result<Access> {
        let align = fields.0.split_off_last().ok_or_else(|| damaged("an alignment is missing"))?;
        atomic(self.plain_access(ty, *align, fields.next()?)?, fields)
    }

    /// `[address v, expected v, new V, access..., failure, weak, alignment]`.
    fn compare_exchange(&mut self, fields: &mut Fields) -> Result<()> {
        self.typed_operand(fields)?;
        let ty = self.operand_pair(fields)?;
        let (access, failure) = (self.update_access(fields, ty)?, ordering(fields)?);
        let ty = self.pool.cmpxchg_type(ty)?;
        self.push(Op::CmpXchg { access, failure, weak: fields.next()? != 0 }, ty, Flags::NONE)
    }

    /// `[address v, v, operation, access...]`.
    fn read_modify_write(&mut self, fields: &mut Fields) -> Result<()> {
        self.typed_operand(fields)?;
        let (ty, op) =
            (self.typed_operand(fields)?, *entry(RmwOp::ALL, fields.next()?, "atomic operation")?);
        self.push(Op::AtomicRmw(op, self.update_access(fields, ty)?), ty, Flags::NONE)
    }

    /// `[target]` or `[if true, if false, V]`.
    fn branch(&mut self, fields: &mut Fields) -> Result<()> {
        self.target(fields)?;
        if fields.is_empty() {
            return self.push(Op::Br, Type::VOID, Flags::NONE);
        }
        self.target(fields)?;
        self.operand(fields, Type::I1)?;
        self.push(Op::CondBr, Type::VOID, Flags::NONE)
    }

    /// `[type, V, default, (absolute case, target)...]`.
    fn switch(&mut self, fields: &mut Fields) -> Result<()> {
        let ty = self.ty(fields)?;
        self.operand(fields, ty)?;
        self.target(fields)?;
        while let Some(case) = fields.optional() {
            self.numbered_operand(case as usize, ty)?;
            self.target(fields)?;
        }
        self.push(Op::Switch, Type::VOID, Flags::NONE)
    }

    /// `[type, cleanup, count, (is filter, v)...]`.
    fn landing_pad(&mut self, fields: &mut Fields) -> Result<()> {
        let (ty, cleanup) = (self.ty(fields)?, fields.next()? != 0);
        for _ in 0..fields.next()? {
            fields.next()?;
            self.typed_operand(fields)?;
        }
        self.push(Op::LandingPad { cleanup }, ty, Flags::NONE)
    }
}
