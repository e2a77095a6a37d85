//! Evaluates a constant expression to what one relocation can express.

use faro_ir::{BinaryOp, CastOp, Const, Constant, Result, Type, bail, ensure};
use faro_mc::{Fragment, Reference, Reloc, Symbol};

use crate::Globals;

/// The most operations in one expression. They share operands, so nesting alone sets no bound.
const MAX_STEPS: u32 = 1 << 16;

/// `plus - minus + number`.
#[derive(Clone, Copy, Default)]
pub struct Relocatable {
    pub plus: Option<(Symbol, Reloc)>,
    pub minus: Option<Symbol>,
    pub number: i64,
}

impl Relocatable {
    fn at(symbol: Symbol, reloc: Reloc) -> Relocatable {
        Relocatable { plus: Some((symbol, reloc)), ..Relocatable::default() }
    }

    pub fn as_number(self) -> Option<i64> {
        (self.plus.is_none() && self.minus.is_none()).then_some(self.number)
    }

    pub fn as_reference(self) -> Option<Reference> {
        let (symbol, _) = self.plus.filter(|_| self.minus.is_none())?;
        Some(Reference::new(symbol, Reloc::None, self.number))
    }

    fn negated(self) -> Relocatable {
        Relocatable {
            plus: self.minus.map(|symbol| (symbol, Reloc::None)),
            minus: self.plus.map(|(symbol, _)| symbol),
            number: self.number.wrapping_neg(),
        }
    }

    fn sum(self, other: Relocatable) -> Option<Relocatable> {
        let cancels = |a: Relocatable, b: Relocatable| {
            a.plus.is_some_and(|(symbol, _)| b.minus == Some(symbol))
        };
        for (a, b) in [(self, other), (other, self)] {
            if cancels(a, b) {
                return Relocatable { plus: None, ..a }.sum(Relocatable { minus: None, ..b });
            }
        }
        if self.plus.and(other.plus).is_some() || self.minus.and(other.minus).is_some() {
            return None;
        }
        let (plus, minus) = (self.plus.or(other.plus), self.minus.or(other.minus));
        Some(Relocatable { plus, minus, number: self.number.wrapping_add(other.number) })
    }
}

impl From<i64> for Relocatable {
    fn from(number: i64) -> Relocatable {
        Relocatable { number, ..Relocatable::default() }
    }
}

impl Globals<'_> {
    pub(crate) fn evaluate(&self, f: &mut Fragment, value: Const) -> Result<Relocatable> {
        self.evaluate_within(f, value, &mut 0)
    }

    fn evaluate_within(
        &self,
        f: &mut Fragment,
        value: Const,
        steps: &mut u32,
    ) -> Result<Relocatable> {
        let scope = self.module.scope();
        let ty = scope.const_type(value);
        *steps += 1;
        ensure!(*steps <= MAX_STEPS, "this constant expression is too large");
        ensure!(
            scope.lanes(ty).is_none() && scope.bits(ty) <= 64,
            "a constant expression of type `{}` is not supported in data",
            scope.display(ty)
        );
        let result = match scope.constant(value) {
            // Signed, so that a small negative addend fits a narrow relocation.
            Constant::Int(_) => scope.signed(value).map(Relocatable::from),
            Constant::Float(bits) => Some((bits as i64).into()),
            Constant::Zero | Constant::Undef | Constant::Poison => Some(0.into()),
            Constant::Global(global) => Some(match self.module.numeric_alias(global) {
                Some(address) => (address as i64).into(),
                None => Relocatable::at(Symbol::Global(global.0), Reloc::None),
            }),
            Constant::DsoLocalEquivalent(global) => {
                let reloc =
                    if self.module.global(global).dso_local { Reloc::None } else { Reloc::Plt };
                Some(Relocatable::at(Symbol::Global(global.0), reloc))
            }
            Constant::BlockAddress { function, label } => {
                Some(Relocatable::at(f.block_address(function.0, label), Reloc::None))
            }
            Constant::Cast(op, operand) => {
                let inner = self.evaluate_within(f, operand, steps)?;
                let spare = 64 - scope.bits(scope.const_type(operand));
                match (op, inner.as_number()) {
                    (CastOp::ZExt | CastOp::IntToPtr, Some(n)) => {
                        Some((((n << spare) as u64 >> spare) as i64).into())
                    }
                    (CastOp::SExt, Some(n)) => Some((n << spare >> spare).into()),
                    (CastOp::IntToPtr, None) => (spare == 0).then_some(inner),
                    (
                        CastOp::Trunc
                        | CastOp::PtrToInt
                        | CastOp::PtrToAddr
                        | CastOp::Bitcast
                        | CastOp::AddrSpaceCast,
                        _,
                    ) => Some(inner),
                    _ => None,
                }
            }
            Constant::Binary(op, left, right) => {
                let (x, y) =
                    (self.evaluate_within(f, left, steps)?, self.evaluate_within(f, right, steps)?);
                match (op, x.as_number().zip(y.as_number())) {
                    (BinaryOp::Add, _) => x.sum(y),
                    (BinaryOp::Sub, _) => x.sum(y.negated()),
                    (_, Some((x, y))) if !op.is_float() => {
                        Some(op.on_words(scope.bits(ty), x, y).unwrap_or(0).into())
                    }
                    _ => None,
                }
            }
            Constant::Gep { source, operands, .. } => {
                let base = self.evaluate_within(f, operands[0], steps)?;
                self.evaluate_offset(f, source, &operands[1..], steps)?
                    .and_then(|offset| base.sum(offset))
            }
            Constant::WideInt(_)
            | Constant::Data(_)
            | Constant::Aggregate(_)
            | Constant::Operation(..)
            | Constant::Metadata(_) => None,
        };
        let Some(result) = result else {
            bail!("no relocation can express this constant expression")
        };
        Ok(result)
    }

    /// An index that is itself an address can only count bytes.
    fn evaluate_offset(
        &self,
        f: &mut Fragment,
        source: Type,
        indices: &[Const],
        steps: &mut u32,
    ) -> Result<Option<Relocatable>> {
        let scope = self.module.scope();
        match *indices {
            [index] if scope.size(source) == 1 && scope.const_type(index) == Type::I64 => {
                self.evaluate_within(f, index, steps).map(Some)
            }
            _ => Ok(scope.constant_offset(source, indices).map(Relocatable::from)),
        }
    }
}
