//! Constants. An expression is lowered like the instruction that it spells.

use faro_dag::{Flags, HashSet, Op, Reach, Scalar, Symbol, SymbolName, Type, Value, Values};
use faro_ir::{self as ir, Constant, GlobalId};
use smallvec::SmallVec;

use crate::Lowering;
use crate::values::each_part;

impl Lowering<'_> {
    /// A constant scalar or vector.
    pub(crate) fn constant(&mut self, constant: ir::Const) -> Value {
        let scope = self.f.scope;
        self.constant_of(self.ty(scope.const_type(constant)), constant)
    }

    /// `ty` is the constant's own type, or a vector of it if the constant is a plain number.
    fn constant_of(&mut self, ty: Type, constant: ir::Const) -> Value {
        match self.f.scope.constant(constant) {
            Constant::Int(bits) | Constant::Float(bits) if ty.bits() <= 64 => {
                self.b.constant(ty, bits as u64)
            }
            Constant::Int(bits) | Constant::Float(bits) => {
                self.b.wide_constant(ty, &[bits as u64, (bits >> 64) as u64])
            }
            Constant::WideInt(limbs) => self.b.wide_constant(ty, limbs),
            Constant::Zero => self.b.constant(ty, 0),
            Constant::Undef => self.b.make(Op::Undef, ty, &[]),
            Constant::Poison => self.b.make(Op::Poison, ty, &[]),
            Constant::Global(global) | Constant::DsoLocalEquivalent(global) => {
                self.global_address(global)
            }
            Constant::BlockAddress { function, label } => self.block_address(function, label),
            Constant::Aggregate(lanes) => self.constant_vector(ty, lanes),
            Constant::Cast(op, operand) => self.expression(constant, |l| {
                let operand = l.constant(operand);
                l.cast(op, operand, ty, Flags::empty())
            }),
            Constant::Binary(op, left, right) => self.expression(constant, |l| {
                let (left, right) = (l.constant(left), l.constant(right));
                l.binary(op, left, right, Flags::empty())
            }),
            Constant::Operation(op, operands) => self.expression(constant, |l| {
                let operands: SmallVec<[_; 3]> =
                    operands.iter().map(|&operand| ir::Value::Const(operand)).collect();
                l.computation(op, ty, &operands, Flags::empty())
            }),
            Constant::Gep { source, operands, .. } => self.expression(constant, |l| {
                let operands: SmallVec<[_; 4]> =
                    operands.iter().map(|&operand| ir::Value::Const(operand)).collect();
                l.element_address(source, ty, &operands)
            }),
            Constant::Data(_) | Constant::Metadata(_) => unreachable!("not a scalar or vector"),
        }
    }

    /// Whether its bits are known before linking.
    pub(crate) fn is_manifest(&self, constant: ir::Const) -> bool {
        let (mut pending, mut seen) = (vec![constant], HashSet::default());
        while let Some(next) = pending.pop() {
            match self.f.scope.constant(next) {
                _ if !seen.insert(next) => {}
                Constant::Global(_)
                | Constant::DsoLocalEquivalent(_)
                | Constant::BlockAddress { .. }
                | Constant::Metadata(_) => return false,
                Constant::Aggregate(operands)
                | Constant::Operation(_, operands)
                | Constant::Gep { operands, .. } => pending.extend(operands),
                Constant::Cast(_, operand) => pending.push(operand),
                Constant::Binary(_, left, right) => pending.extend([left, right]),
                _ => {}
            }
        }
        true
    }

    fn expression(&mut self, constant: ir::Const, make: impl FnOnce(&mut Self) -> Value) -> Value {
        if let Some(&value) = self.expressions.get(&constant) {
            return value;
        }
        let value = make(self);
        self.expressions.insert(constant, value);
        value
    }

    pub(crate) fn global_address(&mut self, global: GlobalId) -> Value {
        if let Some(address) = self.f.module.numeric_alias(global) {
            return self.b.constant(Type::I64, address);
        }
        self.b.address_of(self.linking.symbol_in_code(self.f.module, global))
    }

    pub(crate) fn block_address(&mut self, function: GlobalId, label: u32) -> Value {
        let name = SymbolName::Label { function: function.0, block: label };
        self.b.address_of(Symbol { name, reach: Reach::Local })
    }

    fn constant_vector(&mut self, ty: Type, lanes: &[ir::Const]) -> Value {
        let scope = self.f.scope;
        let is_number = matches!(
            scope.constant(lanes[0]),
            Constant::Int(_) | Constant::Float(_) | Constant::WideInt(_)
        );
        if is_number && lanes.iter().all(|&lane| lane == lanes[0]) {
            return self.constant_of(ty, lanes[0]);
        }
        let plain = lanes.iter().map(|&lane| match scope.constant(lane) {
            _ if ty.bits() > 64 => None,
            Constant::Int(bits) | Constant::Float(bits) => Some(Scalar::Bits(bits as u64)),
            Constant::Zero => Some(Scalar::Bits(0)),
            Constant::Undef => Some(Scalar::Undef),
            Constant::Poison => Some(Scalar::Poison),
            _ => None,
        });
        if let Some(plain) = plain.collect::<Option<SmallVec<[Scalar; 32]>>>() {
            return self.b.lanes_constant(ty, &plain);
        }
        let scalars: Values = lanes.iter().map(|&lane| self.constant(lane)).collect();
        self.b.make(Op::Build, ty, &scalars)
    }

    pub(crate) fn push_constant_parts(&mut self, constant: ir::Const, parts: &mut Values) {
        self.push_member_parts(constant, &[], self.f.scope.const_type(constant), parts);
    }

    /// Appends the parts of the member at `indices`, whose type is `ty`.
    pub(crate) fn push_member_parts(
        &mut self,
        mut constant: ir::Const,
        indices: &[ir::Value],
        ty: ir::Type,
        parts: &mut Values,
    ) {
        let (scope, mut start) = (self.f.scope, 0);
        for &index in indices {
            let index = self.f.unsigned(index).expect("the verifier checks indices") as usize;
            match scope.constant(constant) {
                Constant::Aggregate(members) => constant = members[index],
                Constant::Data(_) => start = index * scope.size(ty) as usize,
                _ => {}
            }
        }
        match (self.ty(ty), scope.constant(constant)) {
            (Type::VOID, Constant::Aggregate(members)) => {
                members.iter().for_each(|&member| self.push_constant_parts(member, parts));
            }
            (_, Constant::Data(bytes)) => each_part(scope, ty, 0, &mut |part, offset| {
                let element = &bytes[start + offset as usize..][..part.bytes() as usize];
                let bits = element.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                parts.push(self.b.constant(part, bits));
            }),
            // What is left is the same in every part: zero, undef or poison.
            (Type::VOID, _) => {
                each_part(scope, ty, 0, &mut |part, _| {
                    parts.push(self.constant_of(part, constant))
                });
            }
            (part, _) => parts.push(self.constant_of(part, constant)),
        }
    }
}
