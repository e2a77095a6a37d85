//! The carry flag: booleans that are added straight from it, and sums, differences and compares of
//! several limbs.

use faro_dag::{Checked, IntCond, Op, Sign, Type, Value, sign_extend};
use faro_isa::{self as isa, Cond, Width};
use faro_machine::ssa::VReg;
use smallvec::SmallVec;

use crate::operand::Arg;
use crate::{Operand, Selector, flags, full_width, width_of};

/// The state of the carry flag in which a boolean is true.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Carry {
    Set,
    Clear,
}

/// Whether anything reads the flags that a chain ends with.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LastFlags {
    Read,
    Unused,
}

/// How to put a boolean in the carry flag.
#[derive(Clone, Copy)]
enum Source {
    /// `cmp x, y`
    Below(Value, Value),
    /// `cmp x, number`
    BelowNumber(Value, i64),
    /// Its own test leaves it there.
    Test,
    /// It is saved from a carry, which `forward-flags` may find still standing.
    Saved,
}

impl Selector<'_> {
    fn carry_source(&self, value: Value) -> Option<(Carry, Source)> {
        use IntCond::{Eq, Ge, Gt, Le, Lt, Ne};
        const UNSIGNED: Sign = Sign::Unsigned;
        // `flags` would test its register, which leaves nothing in the carry.
        if !self.is_near(value) {
            return None;
        }
        Some(match self.dag.view(value) {
            (Op::Compare(cond), &[x, y]) => match (cond, self.dag.signed_of(y)) {
                (Lt(UNSIGNED), _) => (Carry::Set, Source::Below(x, y)),
                (Ge(UNSIGNED), _) => (Carry::Clear, Source::Below(x, y)),
                (Gt(UNSIGNED), None) => (Carry::Set, Source::Below(y, x)),
                (Le(UNSIGNED), None) => (Carry::Clear, Source::Below(y, x)),
                (Gt(UNSIGNED), Some(number)) => {
                    let next = sign_extend(number.wrapping_add(1) as u64, self.dag.ty(x).bits());
                    if next == 0 || i32::try_from(next).is_err() {
                        return None;
                    }
                    (Carry::Clear, Source::BelowNumber(x, next))
                }
                (Eq, Some(0)) => (Carry::Set, Source::BelowNumber(x, 1)),
                (Ne, Some(0)) => (Carry::Clear, Source::BelowNumber(x, 1)),
                _ => return None,
            },
            (Op::Overflows(Checked::Add | Checked::Sub, UNSIGNED), _)
            | (Op::CompareLimbs(Lt(UNSIGNED)), _) => (Carry::Set, Source::Test),
            (Op::CompareLimbs(Ge(UNSIGNED)), _) => (Carry::Clear, Source::Test),
            (Op::Result(index), &[chain])
                if matches!(self.dag.op(chain), Op::CarryChain(_))
                    && index as usize == self.dag.operands(chain).len() / 2 =>
            {
                (Carry::Set, Source::Saved)
            }
            _ => return None,
        })
    }

    /// What [`Selector::set_carry`] makes of the `i1`, if it can put it in the carry flag.
    pub(crate) fn carry_of(&self, value: Value) -> Option<Carry> {
        Some(self.carry_source(value)?.0)
    }

    pub(crate) fn set_carry(&mut self, value: Value) {
        self.read_once(value);
        match self.carry_source(value).map_or(Source::Saved, |(_, source)| source) {
            Source::Below(x, y) => self.subtract_for_flags(x, y),
            Source::BelowNumber(x, number) => self.compare_with_number(x, number),
            Source::Test => _ = self.flags(value),
            Source::Saved => self.carry_from_register(value),
        }
        self.keep_flags();
    }

    pub(crate) fn compare_with_number(&mut self, x: Value, number: i64) {
        let x = self.arg_or_load(x, width_of(self.dag.ty(x)));
        self.emit(isa::CMP, &[x, Arg::Imm(number)]);
    }

    fn carry_from_register(&mut self, boolean: Value) {
        let bit = self.arg(boolean, Width::B32);
        self.emit(isa::BT, &[bit, Arg::Imm(0)]);
    }

    /// `x` plus or minus `y`, if that is `zext` of a boolean that can be had from the carry flag.
    pub(crate) fn with_carry(
        &mut self,
        checked: Checked,
        ty: Type,
        x: Value,
        y: Value,
    ) -> Option<VReg> {
        let (Op::Extend(Sign::Unsigned), &[test]) = self.inner(y) else { return None };
        let (carry, width) = (self.carry_of(test)?, full_width(ty));
        let (source, other) = match (carry, self.inner(x)) {
            (Carry::Set, (op, &[x, y]))
                if op == checked.op() && self.partner(op, x, y).is_none() =>
            {
                let (x, y) = if op == Op::Add { self.commuted(x, y) } else { (x, y) };
                (self.reg(x), self.any_arg(y, width))
            }
            (Carry::Set, _) => (self.own_reg(x), Arg::Imm(0)),
            // Adding `1 - carry` is subtracting `-1 + carry`.
            (Carry::Clear, _) => (self.own_reg(x), Arg::Imm(-1)),
        };
        self.set_carry(test);
        let adds = (checked == Checked::Add) == (carry == Carry::Set);
        Some(self.tied(if adds { isa::ADC } else { isa::SBB }, width, source, &[other]))
    }

    /// The boolean, if the value only extends one that its own test leaves in the carry flag.
    fn as_carry(&self, value: Value) -> Option<Value> {
        let (Op::Extend(Sign::Unsigned), &[boolean]) = self.inner(value) else { return None };
        (self.carry_of(boolean) == Some(Carry::Set)).then_some(boolean)
    }

    /// Puts the `i1` itself in the carry flag.
    fn carry_in(&mut self, carry: Value) {
        match (self.carry_of(carry), self.dag.view(carry)) {
            (Some(Carry::Set), _) => self.set_carry(carry),
            (_, (Op::Compare(IntCond::Ne), &[x, zero])) if self.dag.is_zero(zero) => {
                let source = self.reg(x);
                self.tied(isa::NEG, width_of(self.dag.ty(x)), source, &[]);
            }
            _ => self.carry_from_register(carry),
        }
    }

    /// Emits a chain, and gives the register of each limb of its result. The carry stays in the flags
    /// from one limb to the next, so every operand is made ready before the first instruction.
    fn chain(
        &mut self,
        checked: Checked,
        operands: &[Value],
        starts: isa::Op,
        last_flags: LastFlags,
    ) -> SmallVec<[VReg; 4]> {
        let (carry, limbs) = operands.split_at(operands.len() % 2);
        let (mut carry, count) = (carry.first().copied(), limbs.len() / 2);
        let width = width_of(self.dag.ty(limbs[0]));
        let mut pairs = SmallVec::<[(VReg, Arg); 4]>::new();
        for (index, &[x, y]) in limbs.as_chunks().0.iter().enumerate() {
            let orders = [(x, y), (y, x)];
            let mut orders = orders[..1 + usize::from(checked == Checked::Add)].iter().copied();
            // A boolean that is added to the first limb is a carry into it.
            if (index, carry) == (0, None)
                && starts != isa::CMP
                && let Some((x, boolean)) =
                    orders.clone().find_map(|(x, y)| Some((x, self.as_carry(y)?)))
            {
                carry = Some(boolean);
                pairs.push((self.reg(x), Arg::Imm(0)));
                continue;
            }
            // `(p + q) + 0 + carry` is `p + q + carry`, but for what it carries out.
            let as_one = |(x, zero)| match self.inner(x) {
                (op, &[p, q]) if op == checked.op() && self.partner(op, p, q).is_none() => {
                    self.dag.is_zero(zero).then_some((p, q))
                }
                _ => None,
            };
            let merges = index + 1 == count && last_flags == LastFlags::Unused;
            let (x, y) = if merges { orders.find_map(as_one).unwrap_or((x, y)) } else { (x, y) };
            let (x, y) = if checked == Checked::Add { self.commuted(x, y) } else { (x, y) };
            pairs.push((self.reg(x), self.any_arg(y, width)));
        }
        let carries = if checked == Checked::Add { isa::ADC } else { isa::SBB };
        let mut op = starts;
        if let Some(carry) = carry {
            self.carry_in(carry);
            op = carries;
        }
        let step = |(x, y)| {
            if op == carries {
                self.keep_flags();
            }
            match std::mem::replace(&mut op, carries) {
                isa::CMP => {
                    self.emit(isa::CMP, &[Arg::reg(x, width), y]);
                    x
                }
                op => self.tied(op, width, x, &[y]),
            }
        };
        pairs.into_iter().map(step).collect()
    }

    /// Whether the node is a chain, one of whose results some user wants.
    #[inline]
    pub(crate) fn has_wanted_limbs(&self, value: Value) -> bool {
        (0..=self.dag.operands(value).len() as u32 / 2 + 1)
            .any(|index| self.results.contains_key(&(value, index)))
    }

    pub(crate) fn carry_chain(&mut self, value: Value, checked: Checked) {
        let starts = if checked == Checked::Add { isa::ADD } else { isa::SUB };
        let count = self.dag.operands(value).len() as u32 / 2;
        let is_read = (count..count + 2).any(|index| self.results.contains_key(&(value, index)));
        let last_flags = if is_read { LastFlags::Read } else { LastFlags::Unused };
        let limbs = self.chain(checked, self.dag.operands(value), starts, last_flags);
        for (&made, index) in limbs.iter().zip(0..) {
            if let Some(requested) = self.results.remove(&(value, index)) {
                self.alias(requested, made);
            }
        }
        self.save_condition(value, limbs.len() as u32, Cond::B);
        self.save_condition(value, limbs.len() as u32 + 1, Cond::O);
    }

    /// Defines an `i1` result of the instruction just emitted from its flags, if it is wanted.
    pub(crate) fn save_condition(&mut self, value: Value, result: u32, cond: Cond) {
        if let Some(requested) = self.results.remove(&(value, result)) {
            self.keep_flags();
            self.emit(cond.set(), &[Arg::Operand(Operand::def(requested, Width::B8))]);
        }
    }

    pub(crate) fn compare_limbs(&mut self, cond: IntCond, operands: &[Value]) -> Cond {
        self.chain(Checked::Sub, operands, isa::CMP, LastFlags::Read);
        flags::code(cond)
    }
}
