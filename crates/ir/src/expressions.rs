//! Constant expressions, with those that LLVM has dropped since version 14.
//!
//! One that holds no symbol is folded to a number, and one on vectors becomes a vector of scalar
//! expressions. So later stages meet an expression only where an address is involved, and never one
//! of a vector type but a `bitcast`.

use num_bigint::BigUint;
use smallvec::SmallVec;

use crate::{
    BinaryOp, CastOp, Const, Constant, Flags, FloatPredicate, IntPredicate, Interner, Op, Result,
    Scope, Type, TypeKind, fold, limits,
};

impl Scope<'_> {
    /// The bits of a scalar or vector that no symbol's address goes into. Undefined bits are zero.
    fn number(self, constant: Const) -> Option<BigUint> {
        Some(match self.constant(constant) {
            Constant::Zero | Constant::Undef | Constant::Poison => BigUint::ZERO,
            Constant::Int(bits) | Constant::Float(bits) => bits.into(),
            Constant::WideInt(limbs) => BigUint::new(
                limbs.iter().flat_map(|&limb| [limb as u32, (limb >> 32) as u32]).collect(),
            ),
            Constant::Aggregate(lanes) => {
                let mut whole = BigUint::ZERO;
                let width = u64::from(self.bits(self.const_type(lanes[0])));
                for (index, &lane) in (0..).zip(lanes) {
                    let lane = self.number(lane)?;
                    for bit in (0..width).filter(|&bit| lane.bit(bit)) {
                        whole.set_bit(index * width + bit, true);
                    }
                }
                whole
            }
            _ => self.numeric_address(constant)?.into(),
        })
    }

    /// The address that a scalar pointer holds, if it is a plain number such as `inttoptr` makes.
    pub fn numeric_address(self, pointer: Const) -> Option<u64> {
        match self.constant(pointer) {
            Constant::Zero => Some(0),
            Constant::Cast(CastOp::IntToPtr, number) => self.unsigned(number),
            Constant::Cast(CastOp::AddrSpaceCast, pointer) => self.numeric_address(pointer),
            Constant::Gep { source, operands, .. } => {
                let offset = self.constant_offset(source, &operands[1..])?;
                Some(self.numeric_address(operands[0])?.wrapping_add_signed(offset))
            }
            _ => None,
        }
    }

    /// The bytes that the indices of a `getelementptr` add, if they are plain numbers.
    pub fn constant_offset(self, source: Type, indices: &[Const]) -> Option<i64> {
        let (mut ty, mut offset) = (source, 0i64);
        for (position, &index) in indices.iter().enumerate() {
            let index = self.signed(index)? as u64;
            let step;
            (ty, step) = match self.kind(ty) {
                _ if position == 0 => (ty, self.size(ty).wrapping_mul(index)),
                TypeKind::Array { element, .. } => {
                    (element, self.size(element).wrapping_mul(index))
                }
                TypeKind::Vector { element, .. } => {
                    (element, self.store_size(element).wrapping_mul(index))
                }
                _ => self.member(ty, index)?,
            };
            offset = offset.wrapping_add(step as i64);
        }
        Some(offset)
    }

    /// What `ty` is to arithmetic, where a pointer is an `i64`.
    fn arithmetic_kind(self, ty: Type) -> TypeKind<'static> {
        match self.kind(ty) {
            TypeKind::Float(kind) => TypeKind::Float(kind),
            _ => TypeKind::Int(self.bits(ty)),
        }
    }
}

impl Interner<'_> {
    /// A cast. Those that typed pointers needed come to nothing.
    pub fn cast(&mut self, op: CastOp, operand: Const, ty: Type) -> Result<Const> {
        let scope = self.scope();
        let from = scope.const_type(operand);
        scope.check_cast(op, from, ty)?;
        if from == ty {
            return Ok(operand);
        }
        if let undefined @ (Constant::Undef | Constant::Poison) = scope.constant(operand)
            && op == CastOp::Bitcast
        {
            let kind =
                if undefined == Constant::Undef { Constant::Undef } else { Constant::Poison };
            return Ok(self.constant(ty, kind));
        }
        if op != CastOp::Bitcast && scope.lanes(ty).is_some() {
            let element = scope.scalar(ty);
            return self.lanewise(ty, &[operand], |pool, lane| pool.cast(op, lane[0], element));
        }
        let kinds = (scope.arithmetic_kind(from), scope.arithmetic_kind(ty));
        match scope.number(operand) {
            Some(bits) if op == CastOp::Bitcast => self.with_bits(ty, &bits),
            Some(bits) if fold::can_cast(kinds.0, kinds.1) => {
                self.folded(ty, fold::cast(op, kinds.0, kinds.1, &bits))
            }
            _ => self.expression(ty, &[operand], Constant::Cast(op, operand)),
        }
    }

    /// An operation on two integers or two floats.
    pub fn binary(&mut self, op: BinaryOp, left: Const, right: Const) -> Result<Const> {
        let scope = self.scope();
        let ty = scope.const_type(left);
        let suits = if op.is_float() { scope.is_float(ty) } else { scope.is_int(ty) };
        ensure!(
            suits && ty == scope.const_type(right),
            "a constant `{}` needs two {} of one type",
            op.keyword(),
            if op.is_float() { "floats" } else { "integers" }
        );
        if scope.lanes(ty).is_some() {
            return self.lanewise(ty, &[left, right], |pool, x| pool.binary(op, x[0], x[1]));
        }
        match (scope.number(left), scope.number(right)) {
            (Some(x), Some(y)) => self.folded(ty, fold::binary(op, scope.kind(ty), &x, &y)),
            _ => self.expression(ty, &[left, right], Constant::Binary(op, left, right)),
        }
    }

    /// `fneg`, which flips the sign bit.
    pub fn negate(&mut self, operand: Const) -> Result<Const> {
        let scope = self.scope();
        let ty = scope.const_type(operand);
        ensure!(scope.is_float(ty), "a constant `fneg` needs a float");
        if scope.lanes(ty).is_some() {
            return self.lanewise(ty, &[operand], |pool, lane| pool.negate(lane[0]));
        }
        let width = scope.bits(ty);
        let integer = self.ty(TypeKind::Int(width))?;
        let sign = self.int(integer, 1 << (width - 1));
        let bits = self.cast(CastOp::Bitcast, operand, integer)?;
        let flipped = self.binary(BinaryOp::Xor, bits, sign)?;
        self.cast(CastOp::Bitcast, flipped, ty)
    }

    /// `icmp`.
    pub fn compare_integers(
        &mut self,
        predicate: IntPredicate,
        operands: [Const; 2],
    ) -> Result<Const> {
        self.compare(Op::ICmp(predicate), operands)
    }

    /// `fcmp`.
    pub fn compare_floats(
        &mut self,
        predicate: FloatPredicate,
        operands: [Const; 2],
    ) -> Result<Const> {
        self.compare(Op::FCmp(predicate), operands)
    }

    fn compare(&mut self, op: Op, operands @ [left, right]: [Const; 2]) -> Result<Const> {
        let scope = self.scope();
        let ty = scope.const_type(left);
        ensure!(
            ty == scope.const_type(right)
                && scope.bits(ty) != 0
                && scope.is_float(ty) == matches!(op, Op::FCmp(_)),
            "a constant `{}` cannot compare these operands",
            op.keyword()
        );
        if scope.lanes(ty).is_some() {
            let mask = self.shaped_like(Type::I1, ty)?;
            return self.lanewise(mask, &operands, |pool, x| pool.compare(op, [x[0], x[1]]));
        }
        let holds = match (op, scope.arithmetic_kind(ty), operands.map(|x| scope.number(x))) {
            (Op::ICmp(predicate), TypeKind::Int(width), [Some(x), Some(y)]) => {
                fold::compare_integers(predicate, width, &x, &y)
            }
            (Op::FCmp(predicate), TypeKind::Float(kind), [Some(x), Some(y)]) => {
                fold::compare_floats(predicate, kind, &x, &y)
            }
            _ => return self.operation(op, Type::I1, &operands),
        };
        Ok(self.int(Type::I1, holds.into()))
    }

    /// `select`.
    pub fn select(&mut self, operands @ [condition, yes, no]: [Const; 3]) -> Result<Const> {
        let scope = self.scope();
        let (mask, ty) = (scope.const_type(condition), scope.const_type(yes));
        ensure!(
            ty == scope.const_type(no)
                && scope.scalar(mask) == Type::I1
                && (mask == Type::I1 || scope.lanes(mask) == scope.lanes(ty)),
            "a constant `select` needs a condition and two values of one type"
        );
        if let (Type::I1, Some(bit)) = (mask, scope.number(condition)) {
            return Ok(if bit.bit(0) { yes } else { no });
        }
        if scope.lanes(ty).is_some() {
            return self.lanewise(ty, &operands, |pool, x| pool.select([x[0], x[1], x[2]]));
        }
        if scope.bits(ty) == 0 {
            refuse!("a constant `select` of `{}` is not supported", scope.display(ty));
        }
        self.operation(Op::Select, ty, &operands)
    }

    /// `getelementptr`. One that adds nothing, as typed pointers often needed, is its base.
    pub fn gep(&mut self, source: Type, flags: Flags, operands: &[Const]) -> Result<Const> {
        let scope = self.scope();
        let types: SmallVec<[Type; 8]> = operands.iter().map(|&c| scope.const_type(c)).collect();
        let Some((&base, indices)) = types.split_first() else {
            bail!("`getelementptr` needs a base address");
        };
        let ty = indices.iter().try_fold(base, |ty, &index| self.indexed_address(ty, index))?;
        let scope = self.scope();
        let typed = types.iter().zip(operands).map(|(&ty, &operand)| (ty, Some(operand)));
        scope.check_gep(source, ty, typed)?;
        if scope.lanes(ty).is_some() {
            return self.lanewise(ty, operands, |pool, lane| pool.gep(source, flags, lane));
        }
        if operands[1..].iter().all(|&index| scope.is_zero(index)) {
            return Ok(operands[0]);
        }
        self.nested(ty, Constant::Gep { source, flags, operands })
    }

    /// `extractelement`.
    pub fn extract_lane(&mut self, operands @ [vector, index]: [Const; 2]) -> Result<Const> {
        let (element, count) = self.vector_shape(vector)?;
        let scope = self.scope();
        ensure!(
            matches!(scope.kind(scope.const_type(index)), TypeKind::Int(_)),
            "the index of a lane must be an integer"
        );
        let Some(number) = scope.number(index) else {
            return self.operation(Op::ExtractElement, element, &operands);
        };
        let is_defined = !matches!(scope.constant(index), Constant::Undef | Constant::Poison);
        match u32::try_from(number) {
            Ok(lane) if lane < count && is_defined => self.lane(vector, lane),
            _ => Ok(self.constant(element, Constant::Poison)),
        }
    }

    /// `insertelement`.
    pub fn insert_lane(&mut self, [vector, inserted, index]: [Const; 3]) -> Result<Const> {
        let (_, count) = self.vector_shape(vector)?;
        let index = match self.scope().bits(self.scope().const_type(index)) {
            ..32 => self.cast(CastOp::ZExt, index, Type::I32)?,
            _ => index,
        };
        let mut lanes = Vec::new();
        for lane in 0..count {
            let number = self.int(self.scope().const_type(index), lane.into());
            let is_replaced = self.compare_integers(IntPredicate::Eq, [index, number])?;
            let kept = self.lane(vector, lane)?;
            lanes.push(self.select([is_replaced, inserted, kept])?);
        }
        self.aggregate(self.scope().const_type(vector), &lanes)
    }

    /// `shufflevector`.
    pub fn shuffle(&mut self, [first, second, mask]: [Const; 3]) -> Result<Const> {
        let (element, count) = self.vector_shape(first)?;
        let scope = self.scope();
        ensure!(
            scope.const_type(first) == scope.const_type(second) && self.vector_shape(mask).is_ok(),
            "a constant `shufflevector` needs two vectors of one type, and a mask"
        );
        let ty = self.shaped_like(element, scope.const_type(mask))?;
        self.lanewise(ty, &[mask], |pool, index| match pool.scope().constant(index[0]) {
            Constant::Int(lane) if lane < count.into() => pool.lane(first, lane as u32),
            Constant::Int(lane) if lane < (2 * count).into() => {
                pool.lane(second, lane as u32 - count)
            }
            Constant::Undef | Constant::Poison => Ok(pool.constant(element, Constant::Poison)),
            _ => bail!("the mask of a `shufflevector` must hold the numbers of lanes"),
        })
    }

    /// The element and the number of lanes.
    fn vector_shape(&self, vector: Const) -> Result<(Type, u32)> {
        let scope = self.scope();
        let ty = scope.const_type(vector);
        match scope.kind(ty) {
            TypeKind::Vector { element, lanes } => Ok((element, lanes)),
            _ => bail!("expected a vector, found `{}`", scope.display(ty)),
        }
    }

    /// One lane of a vector. A scalar stands for itself in every lane.
    fn lane(&mut self, constant: Const, index: u32) -> Result<Const> {
        let scope = self.scope();
        let TypeKind::Vector { element, .. } = scope.kind(scope.const_type(constant)) else {
            return Ok(constant);
        };
        Ok(match scope.constant(constant) {
            Constant::Aggregate(lanes) => lanes[index as usize],
            Constant::Zero => self.zero(element),
            Constant::Undef => self.constant(element, Constant::Undef),
            Constant::Poison => self.constant(element, Constant::Poison),
            _ => {
                let index = self.int(Type::I32, index.into());
                self.operation(Op::ExtractElement, element, &[constant, index])?
            }
        })
    }

    /// The vector of `ty` whose each lane is `make` of that lane of every operand.
    fn lanewise(
        &mut self,
        ty: Type,
        operands: &[Const],
        make: impl Fn(&mut Self, &[Const]) -> Result<Const>,
    ) -> Result<Const> {
        let mut lanes = Vec::new();
        for index in 0..self.scope().lanes(ty).unwrap_or(1) {
            let scalars = operands.iter().map(|&operand| self.lane(operand, index));
            let scalars = scalars.collect::<Result<SmallVec<[Const; 4]>>>()?;
            lanes.push(make(self, &scalars)?);
        }
        self.aggregate(ty, &lanes)
    }

    /// The scalar or vector of `ty` that has these bits.
    fn with_bits(&mut self, ty: Type, bits: &BigUint) -> Result<Const> {
        Ok(match self.scope().kind(ty) {
            TypeKind::Int(_) => self.wide_int(ty, &bits.to_u64_digits(), false),
            TypeKind::Float(_) => {
                self.constant(ty, Constant::Float(bits.try_into().expect("at most 128 bits")))
            }
            TypeKind::Vector { element, lanes } => {
                let width = u64::from(self.scope().bits(element));
                let mut members = Vec::new();
                for index in 0..u64::from(lanes) {
                    let mut lane = BigUint::ZERO;
                    for bit in (0..width).filter(|&bit| bits.bit(index * width + bit)) {
                        lane.set_bit(bit, true);
                    }
                    members.push(self.with_bits(element, &lane)?);
                }
                self.aggregate(ty, &members)?
            }
            _ if *bits == BigUint::ZERO => self.zero(ty),
            _ => {
                let address = self.with_bits(Type::I64, bits)?;
                self.constant(ty, Constant::Cast(CastOp::IntToPtr, address))
            }
        })
    }

    fn folded(&mut self, ty: Type, result: Option<BigUint>) -> Result<Const> {
        match result {
            Some(bits) => self.with_bits(ty, &bits),
            None => Ok(self.constant(ty, Constant::Poison)),
        }
    }

    fn operation(&mut self, op: Op, ty: Type, operands: &[Const]) -> Result<Const> {
        self.expression(ty, operands, Constant::Operation(op, operands))
    }

    /// An expression that stays, and that a function may have to compute.
    fn expression(&mut self, ty: Type, operands: &[Const], kind: Constant) -> Result<Const> {
        let (scope, limit) = (self.scope(), limits::INTEGER_BITS);
        let mut types = operands.iter().map(|&operand| scope.const_type(operand)).chain([ty]);
        if types.any(|ty| scope.bits(scope.scalar(ty)) > limit) {
            refuse!("this expression is wider than the limit of {limit} bits");
        }
        self.nested(ty, kind)
    }
}
