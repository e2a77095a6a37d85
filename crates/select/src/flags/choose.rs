//! Selects of scalars, and of whole vectors.

use faro_dag::{IntCond, Op, Sign, Type, Value};
use faro_isa::{self as isa, RegClass, Width};
use faro_machine::ssa::VReg;
use faro_machine::{Condition, Opcode};
use faro_x86::native::float_predicate;

use crate::operand::{Arg, TieMerit};
use crate::{Selector, full_width};

impl Selector<'_> {
    pub(crate) fn choose(&mut self, ty: Type, condition: Value, yes: Value, no: Value) -> VReg {
        // No register holds poison, so either side may stand in for an undefined one.
        if let Some(only) = [(yes, no), (no, yes)]
            .into_iter()
            .find_map(|(side, other)| self.dag.is_unspecified(other).then_some(side))
        {
            return self.reg(only);
        }
        if let Some(made) = self.logic(self.node) {
            return made;
        }
        if ty == Type::I1 {
            return self.choose_boolean(condition, yes, no);
        }
        if let Some(made) = self.masked_by_sign(ty, condition, yes, no) {
            return made;
        }
        if let (Type::F32 | Type::F64, (Op::FCompare(cond), &[x, y])) = (ty, self.inner(condition))
            && self.dag.ty(x) == ty
        {
            let (compare, blend) = if ty == Type::F32 {
                (isa::VCMPSS, isa::VBLENDVPS)
            } else {
                (isa::VCMPSD, isa::VBLENDVPD)
            };
            let mask = Arg::reg(
                self.instruction(compare, ty, &[x, y], Some(float_predicate(cond))),
                Width::B64,
            );
            let (op, args) = match (self.dag.is_zero(yes), self.dag.is_zero(no)) {
                (_, true) => (isa::VANDPS, &[mask, self.arg(yes, Width::B64)][..]),
                (true, _) => (isa::VANDNPS, &[mask, self.arg(no, Width::B64)][..]),
                _ => (blend, &[self.arg(no, Width::B64), self.arg(yes, Width::B64), mask][..]),
            };
            return self.define(op, RegClass::Vector, Width::B64, args);
        }
        let (yes, no) = match self.dag.view(condition) {
            (Op::Compare(IntCond::Eq), &[x, y]) => (self.equal_register(yes, x, y), no),
            (Op::Compare(IntCond::Ne), &[x, y]) => (yes, self.equal_register(no, x, y)),
            _ => (yes, no),
        };
        self.move_if(ty, yes, no, |s| s.flags(condition))
    }

    /// `x < 0 ? y : 0` => `(x >> 31) & y`, which needs no zero.
    fn masked_by_sign(
        &mut self,
        ty: Type,
        condition: Value,
        yes: Value,
        no: Value,
    ) -> Option<VReg> {
        let (Op::Compare(IntCond::Lt(Sign::Signed)), &[x, zero]) = self.inner(condition) else {
            return None;
        };
        let (own, width) = (self.dag.ty(x), full_width(ty));
        let fits = ty.is_word() && own.bits() >= width.bits();
        if !fits || !self.dag.is_zero(zero) || !self.dag.is_zero(no) {
            return None;
        }
        let (source, other) = (self.reg(x), self.any_arg(yes, width));
        let mask =
            self.tied(isa::SAR, full_width(own), source, &[Arg::Imm((own.bits() - 1).into())]);
        Some(self.tied(isa::AND, width, mask, &[other]))
    }

    /// A side that is chosen where `x == y`. If it is the constant `y`, then `x` has it at hand.
    fn equal_register(&mut self, side: Value, x: Value, y: Value) -> Value {
        // A long mask is in a register of its own, which the `and` can overwrite.
        let is_computed_only_for_test = match self.dag.view(x) {
            (Op::And, &[_, mask]) => {
                self.dag.bits_of(mask).is_none() || self.immediate(mask).is_some()
            }
            _ => self.is_foldable(x),
        };
        if side != y || !self.dag.is_constant(y) || is_computed_only_for_test {
            return side;
        }
        // It now has two readers, so neither may absorb it.
        self.reg(x);
        x
    }

    /// Which side a conditional move should overwrite. Outside a loop, a constant takes a `mov` anyway,
    /// which may as well be to the result, unless the other side is there already.
    pub(crate) fn is_better_overwritten(&self, side: Value, other: Value) -> bool {
        let is_in_loop = self.dag.cfg.loop_of(self.block).is_some();
        let merit = |value| match self.tie_merit(value) {
            TieMerit::Constant if !is_in_loop && self.dag.is_constant(value) => {
                (TieMerit::Anywhere, 1)
            }
            merit => (merit, 0),
        };
        merit(side) > merit(other)
    }

    /// If a select just after this one makes the constant to overwrite it, makes it here instead. This
    /// select can then read it, and overwrite its `other` side.
    fn take_over_constant(&mut self, constant: Value, other: Value) -> Option<VReg> {
        const MAX_DISTANCE: usize = 10;
        let (value, block, later) = self.overwritten_constant?;
        let is_free = !self.is_constant(other) && self.dies(other) && !self.is_foldable(other);
        if (value, block) != (constant, self.block) || !is_free {
            return None;
        }
        let function = &*self.function;
        let between = function.code.insts.ids().rev().take(MAX_DISTANCE);
        let maker = between
            .take_while(|&id| !function.code.insts[id].opcode.is_call())
            .find(|&id| function.results(&function.code.insts[id]).next() == Some(later))?;
        self.function.delete(maker);
        self.has_deleted = true;
        let made = self.fresh_constant(constant);
        self.aliases.set(later, made);
        self.overwritten_constant = Some((value, block, made));
        Some(made)
    }

    /// `yes` if the condition that `test` emits holds, else `no`.
    pub(crate) fn move_if(
        &mut self,
        ty: Type,
        yes: Value,
        no: Value,
        test: impl FnOnce(&mut Self) -> Condition,
    ) -> VReg {
        let width = full_width(ty);
        let taken_over = [(yes, no), (no, yes)]
            .into_iter()
            .find_map(|(side, other)| Some((other, side, self.take_over_constant(side, other)?)));
        let (moved, source, from) = if let Some((kept, moved, constant)) = taken_over {
            (moved, self.reg(kept), Arg::reg(constant, width))
        } else {
            let keeps_yes = !self.is_foldable(yes)
                && (self.is_foldable(no) || self.is_better_overwritten(yes, no));
            let (kept, moved) = if keeps_yes { (yes, no) } else { (no, yes) };
            self.bind(kept, self.destination);
            let source = self.own_reg(kept);
            if ty.is_word() && self.dag.bits_of(kept).is_some() && self.dag.optimizes() {
                self.overwritten_constant = Some((kept, self.block, source));
            }
            let from =
                if ty.is_word() { self.arg_or_load(moved, width) } else { self.arg(moved, width) };
            (moved, source, from)
        };
        let condition = test(self);
        self.keep_flags();
        let condition = if moved == yes { condition } else { condition.invert() };
        if ty.is_word() {
            self.cmov(condition, width, source, from)
        } else {
            self.tied_pseudo(Opcode::CopyIf(condition), width, source, &[from])
        }
    }

    /// `from` if the condition holds of the flags, else `source`.
    pub(super) fn cmov(
        &mut self,
        condition: Condition,
        width: Width,
        source: VReg,
        from: Arg,
    ) -> VReg {
        match condition {
            Condition::Simple(cond) => self.tied(cond.cmov(), width, source, &[from]),
            Condition::UnequalOrUnordered => {
                let partly = self.tied(isa::CMOVNE, width, source, &[from]);
                self.tied(isa::CMOVP, width, partly, &[from])
            }
            Condition::EqualAndOrdered => {
                let partly = self.tied(isa::CMOVE, width, source, &[from]);
                self.tied(isa::CMOVP, width, partly, &[Arg::reg(source, width)])
            }
        }
    }
}
