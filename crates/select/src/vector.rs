//! Generic vector operations that are one instruction.

use faro_dag::{Expr, Op, Value};
use faro_isa::{self as isa, RegClass};
use faro_machine::ssa::VReg;
use faro_x86::native::{self, Native};
use faro_x86::uncast;

use crate::{Selector, width_of};

impl Selector<'_> {
    pub(crate) fn vector(&mut self, value: Value) -> Option<VReg> {
        let mut e = self.dag.expr(value);
        let exchanged;
        match e.view() {
            (Op::And | Op::Or | Op::Xor, &[x, y]) => return Some(self.vector_logic(e, x, y)),
            (Op::FNeg, &[x]) => return Some(self.vector_negation(x)),
            (Op::FCompare(cond), &[x, y])
                if self.is_foldable(x) && !self.fits_memory(y, e.ty.bytes()) =>
            {
                exchanged = [y, x];
                e = Expr { op: Op::FCompare(cond.swap()), operands: &exchanged, ..e };
            }
            _ => {}
        }
        let Native { op, sources, immediate } = native::instruction(self.dag, e)?;
        Some(self.instruction(op, e.ty, &sources, immediate))
    }

    /// A value that crosses between the integer and the float units waits a cycle.
    fn vector_logic(&mut self, e: Expr, x: Value, y: Value) -> VReg {
        let is_float = [x, y].into_iter().any(|side| match self.dag.view(side) {
            (Op::Bitcast, &[inner]) => self.dag.ty(inner).is_float(),
            (op, _) => matches!(op, Op::FCompare(_)),
        });
        let pick = |float, integer| if is_float { float } else { integer };
        let inverted = |(x, other)| {
            let x = uncast(self.dag, x);
            if self.is_outside_loop(x) { None } else { Some([self.dag.not_of(x)?, other]) }
        };
        let (op, sources) = match e.op {
            Op::And => match [(x, y), (y, x)].into_iter().find_map(inverted) {
                Some(sources) => (pick(isa::VANDNPS, isa::VPANDN), sources),
                None => (pick(isa::VANDPS, isa::VPAND), [x, y]),
            },
            Op::Or => (pick(isa::VORPS, isa::VPOR), [x, y]),
            _ => (pick(isa::VXORPS, isa::VPXOR), [x, y]),
        };
        self.instruction(op, e.ty, &sources, None)
    }

    /// It stays a node until here so that a multiply-add can absorb it.
    fn vector_negation(&mut self, x: Value) -> VReg {
        let (ty, width) = (self.dag.ty(x), width_of(self.dag.ty(x)));
        let signs = (1..=ty.bytes()).map(|byte| if byte % (ty.bits() / 8) == 0 { 0x80 } else { 0 });
        let args = [self.arg(x, width), self.float_bits(signs.collect(), width)];
        self.define(isa::VXORPS, RegClass::Vector, width, &args)
    }
}
