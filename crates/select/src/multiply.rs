//! Multiplication, division, and the instructions that serve two nodes at once.
//!
//! A quotient and its remainder, the two halves of a product, and a sum and its overflow are
//! separate nodes. Each is selected as the whole instruction, marked with one key for the pair,
//! and `machine-cse` drops the second.

use std::num::NonZeroU32;

use faro_dag::{Checked, Goal, Op, Sign, Type, Value};
use faro_isa::{self as isa, Cond, Reg, RegClass, Width};
use faro_machine::ssa::{Constrained, Draft, VReg};
use faro_machine::{Opcode, Role};

use crate::operand::Arg;
use crate::{Address, Destination, Operand, Selector, full_width, width_of};

const SIGNS: [Sign; 2] = [Sign::Unsigned, Sign::Signed];

fn key(value: Value) -> Option<NonZeroU32> {
    NonZeroU32::new(value.0 + 1)
}

/// For the zero extensions of a value, which may itself have a [`key`].
pub(crate) fn extension_key(value: Value) -> Option<NonZeroU32> {
    NonZeroU32::new(!value.0)
}

impl Selector<'_> {
    pub(crate) fn find_partners(&mut self) {
        for value in self.dag.values() {
            if let op @ (Op::Overflows(..) | Op::MulHigh(_) | Op::Rem(_)) = self.dag.op(value)
                && let &[x, y] = self.dag.operands(value)
                && self.dag.optimizes()
                && self.sweep.uses(value) != 0
            {
                self.partners.insert((op, x, y), value);
            }
        }
    }

    /// The node whose instruction also gives `x op y`.
    pub(crate) fn partner(&self, op: Op, x: Value, y: Value) -> Option<Value> {
        if self.partners.is_empty() {
            return None;
        }
        let find = |op| self.partners.get(&(op, x, y)).copied();
        let checked =
            |checked| SIGNS.into_iter().find_map(|sign| find(Op::Overflows(checked, sign)));
        match op {
            Op::Add => checked(Checked::Add),
            Op::Sub => checked(Checked::Sub),
            Op::Mul => checked(Checked::Mul)
                .or_else(|| SIGNS.into_iter().find_map(|sign| find(Op::MulHigh(sign)))),
            _ => None,
        }
    }

    pub(crate) fn with_partner(&mut self, op: Op, x: Value, y: Value) -> Option<VReg> {
        let partner = self.partner(op, x, y)?;
        match self.dag.op(partner) {
            Op::Overflows(checked, sign) => Some(self.checked(partner, checked, sign, x, y).0),
            Op::MulHigh(sign) => Some(self.multiply_wide(partner, sign, x, y).0),
            _ => None,
        }
    }

    /// The result, and the condition that says it overflowed.
    pub(crate) fn checked(
        &mut self,
        test: Value,
        checked: Checked,
        sign: Sign,
        x: Value,
        y: Value,
    ) -> (VReg, Cond) {
        let width = width_of(self.dag.ty(x));
        let op = match checked {
            Checked::Add => isa::ADD,
            Checked::Sub => isa::SUB,
            Checked::Mul if sign == Sign::Signed && width != Width::B8 => isa::IMUL,
            Checked::Mul => return (self.multiply_in_rax(test, sign, x, y).0, Cond::O),
        };
        let (x, y) = if op.commutes() { self.commuted(x, y) } else { (x, y) };
        let (source, other) = (self.reg(x), self.any_arg(y, width));
        let result = match other {
            Arg::Imm(_) if op == isa::IMUL => {
                self.define_gpr(op, width, &[Arg::reg(source, width), other])
            }
            _ => self.tied(op, width, source, &[other]),
        };
        self.last().extra.cse_key = key(test);
        (result, if sign == Sign::Signed { Cond::O } else { Cond::B })
    }

    fn multiply_in_rax(&mut self, pair: Value, sign: Sign, x: Value, y: Value) -> (VReg, VReg) {
        let width = width_of(self.dag.ty(x));
        let (x, y) = self.commuted(x, y);
        let (second, first) = (self.arg_or_load(y, width), self.copied_to_fixed(x));
        let (low, high) =
            (self.function.new_reg(RegClass::Gpr), self.function.new_reg(RegClass::Gpr));
        self.emit(if sign == Sign::Signed { isa::IMUL } else { isa::MUL }, &[second])
            .extra
            .cse_key = key(pair);
        self.with_implicit(&[
            Constrained::use_in(first, width, Reg::RAX),
            Constrained::def_in(low, width, Reg::RAX),
            Constrained::def_in(high, width, Reg::RDX),
        ]);
        (low, high)
    }

    /// The low and high halves of a product.
    pub(crate) fn multiply_wide(
        &mut self,
        pair: Value,
        sign: Sign,
        x: Value,
        y: Value,
    ) -> (VReg, VReg) {
        if sign == Sign::Signed {
            return self.multiply_in_rax(pair, sign, x, y);
        }
        let width = width_of(self.dag.ty(x));
        // Both halves of the product count as users.
        let is_shared = self.is_long_and_shared(y) && self.sweep.uses(y) > 2;
        let (x, y) = match self.dag.bits_of(y) {
            Some(_) if is_shared => (x, y),
            Some(_) => (y, x),
            None => self.commuted(x, y),
        };
        let (second, first) = (self.arg_or_load(y, width), self.copied_to_fixed(x));
        let low = self.function.new_reg(RegClass::Gpr);
        let high =
            self.define_gpr(isa::MULX, width, &[Arg::Operand(Operand::def(low, width)), second]);
        self.with_implicit(&[Constrained::use_in(first, width, Reg::RDX)]).extra.cse_key =
            key(pair);
        (low, high)
    }

    /// The quotient and the remainder.
    pub(crate) fn divide(&mut self, sign: Sign, x: Value, y: Value) -> (VReg, VReg) {
        let width = width_of(self.dag.ty(x));
        self.bind(x, Some(Destination::Fixed(Reg::RAX)));
        let (dividend, divisor) =
            (self.copied_to_fixed(x), Operand::Reg(self.reg(y), width, Role::LateUse));
        let (quotient, remainder) =
            (self.function.new_reg(RegClass::Gpr), self.function.new_reg(RegClass::Gpr));
        self.push(Draft::new(Opcode::Divide(sign), &[divisor])).extra.cse_key =
            self.partners.get(&(Op::Rem(sign), x, y)).copied().and_then(key);
        self.with_implicit(&[
            Constrained::use_in(dividend, width, Reg::RAX),
            Constrained::def_in(quotient, width, Reg::RAX),
            Constrained::def_in(remainder, width, Reg::RDX),
        ]);
        (quotient, remainder)
    }

    pub(crate) fn multiply(&mut self, ty: Type, x: Value, y: Value) -> VReg {
        let width = full_width(ty);
        if let Some(made) =
            self.dag.signed_of(y).and_then(|factor| self.multiply_by_shifts(width, x, factor))
        {
            return made;
        }
        if let Some(factor) = self.immediate(y) {
            let from = self.arg_or_load(x, width);
            return self.define_gpr(isa::IMUL, width, &[from, Arg::Imm(factor)]);
        }
        let (x, y) = self.commuted(x, y);
        let (source, other) = (self.reg(x), self.arg_or_load(y, width));
        self.tied(isa::IMUL, width, source, &[other])
    }

    /// Up to two one-cycle steps beat the three cycles of `imul`.
    fn multiply_by_shifts(&mut self, width: Width, x: Value, factor: i64) -> Option<VReg> {
        const BY_LEA: [i64; 3] = [3, 5, 9];
        let scaled_sum = |s: &mut Self, base, index, scale: i64| {
            s.lea(width, Address::indexed(Some(base), index, scale as u8))
        };
        if factor > 0 && factor.count_ones() == 1 {
            let source = self.reg(x);
            return Some(self.tied(isa::SHL, width, source, &[Arg::Imm(factor.ilog2().into())]));
        }
        if BY_LEA.contains(&factor) {
            let x = self.reg(x);
            return Some(scaled_sum(self, x, x, factor - 1));
        }
        if self.dag.function.goal != Goal::Speed {
            return None;
        }
        for first in BY_LEA {
            let is_product = factor % first == 0 && BY_LEA.contains(&(factor / first));
            if is_product || [2, 4, 8].iter().any(|scale| first * scale + 1 == factor) {
                let x = self.reg(x);
                let partial = scaled_sum(self, x, x, first - 1);
                let (base, scale) =
                    if is_product { (partial, factor / first - 1) } else { (x, factor / first) };
                return Some(scaled_sum(self, base, partial, scale));
            }
        }
        // `2^n + rest`, or else `1 - 2^n`.
        let log = |number: i64| (number > 2 && number.count_ones() == 1).then(|| number.ilog2());
        // The combiner splits the factors whose odd part a `lea` can do.
        let rests = if factor >> factor.trailing_zeros().min(63) > 9 {
            &[1, -1, 2, 4, 8][..]
        } else {
            &[1, -1]
        };
        let (count, rest) = rests
            .iter()
            .find_map(|&rest| Some((log(factor.wrapping_sub(rest))?, Some(rest))))
            .or_else(|| Some((log(1i64.wrapping_sub(factor))?, None)))?;
        let x = self.reg(x);
        let shifted = self.tied(isa::SHL, width, x, &[Arg::Imm(count.into())]);
        Some(match rest {
            Some(1) => self.tied(isa::ADD, width, shifted, &[Arg::reg(x, width)]),
            Some(-1) => self.tied(isa::SUB, width, shifted, &[Arg::reg(x, width)]),
            Some(scale) => scaled_sum(self, shifted, x, scale),
            None => self.tied(isa::SUB, width, x, &[Arg::reg(shifted, width)]),
        })
    }
}
