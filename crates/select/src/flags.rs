//! Conditions. A boolean's producer is emitted again beside each reader of the flags.

mod boolean;
mod choose;

use faro_dag::{Flags, FloatCond, IntCond, Op, Sign, Type, Value};
use faro_isa::{self as isa, Cond, Width};
use faro_machine::Condition;
use faro_x86::op_of;

use crate::operand::Arg;
use crate::{Selector, full_width, width_of};

pub(crate) fn code(cond: IntCond) -> Cond {
    let pick = |sign, signed, unsigned| if sign == Sign::Signed { signed } else { unsigned };
    match cond {
        IntCond::Eq => Cond::E,
        IntCond::Ne => Cond::Ne,
        IntCond::Lt(sign) => pick(sign, Cond::L, Cond::B),
        IntCond::Le(sign) => pick(sign, Cond::Le, Cond::Be),
        IntCond::Gt(sign) => pick(sign, Cond::G, Cond::A),
        IntCond::Ge(sign) => pick(sign, Cond::Ge, Cond::Ae),
    }
}

/// The one condition code for a float compare, if there is one.
pub(crate) fn float_condition(cond: FloatCond) -> Option<Condition> {
    const EQUAL: FloatCond = FloatCond::EQUAL;
    const GREATER: FloatCond = FloatCond::GREATER;
    const LESS: FloatCond = FloatCond::LESS;
    const UNORDERED: FloatCond = FloatCond::UNORDERED;
    let simple = [
        (GREATER, Cond::A),
        (GREATER | EQUAL, Cond::Ae),
        (GREATER | LESS, Cond::Ne),
        (!UNORDERED, Cond::Np),
        (UNORDERED, Cond::P),
        (UNORDERED | EQUAL, Cond::E),
        (UNORDERED | LESS, Cond::B),
        (!GREATER, Cond::Be),
    ];
    simple.into_iter().find(|row| row.0 == cond).map(|row| Condition::Simple(row.1))
}

impl Selector<'_> {
    /// Sets the flags so that the condition holds if the `i1` is true.
    pub(crate) fn flags(&mut self, value: Value) -> Condition {
        let condition = match self.dag.not_of(value) {
            Some(opposite) => self.flags_of_test(opposite).invert(),
            None => self.flags_of_test(value),
        };
        self.keep_flags();
        condition
    }

    /// Whether the test may be made again here. Without optimisation, reaching into another block
    /// would only spill more.
    pub(crate) fn is_near(&self, test: Value) -> bool {
        self.dag.optimizes() || self.dag.node(test).block == self.block
    }

    fn flags_of_test(&mut self, value: Value) -> Condition {
        Condition::Simple(
            match if self.is_near(value) { self.dag.view(value) } else { (Op::Opaque, &[][..]) } {
                (Op::Compare(cond), &[x, y]) => match self.flags_of_locked_sum(cond, x, y) {
                    Some(holds) => holds,
                    None => {
                        self.read_once(value);
                        self.compare(cond, x, y)
                    }
                },
                (Op::FCompare(cond), &[x, y]) => {
                    return self.compare_floats(cond, self.dag.flags(value), x, y);
                }
                (Op::Overflows(checked, sign), &[x, y]) => {
                    self.checked(value, checked, sign, x, y).1
                }
                (Op::CompareLimbs(cond), limbs) => self.compare_limbs(cond, limbs),
                (Op::MachineTest(machine, cond), sources) => {
                    if self.irregular(value, machine).is_none() {
                        self.instruction_for_flags(op_of(machine), sources, machine.immediate);
                    }
                    Cond::ALL[usize::from(cond)]
                }
                (Op::Trunc, &[x]) => self.test_bits(x, 1),
                // A compare of registers gives the same answer each time.
                (Op::Freeze, &[x]) if self.is_repeatable(x) && self.is_absorbable(value) => {
                    let condition = self.flags_of_test(x);
                    // The flags of a sum that has overflowed would give another.
                    self.last().extra.tests_exact_sum = false;
                    return condition;
                }
                _ if let Some(holds) = self.flags_of_logic(value) => holds,
                _ => self.test(value, value, Width::B8, Cond::Ne),
            },
        )
    }

    /// A test with several readers is repeated, so it must not fold a load. `machine-cse` may then drop
    /// the repeats, and `fold-updates` fold the load after all.
    pub(crate) fn read_once(&mut self, test: Value) {
        if self.sweep.uses(test) > 1 {
            for &operand in self.dag.operands(test) {
                if self.is_foldable(operand) {
                    self.reg(operand);
                }
            }
        }
    }

    /// Whether the `i1` is a test of registers and defined constants.
    fn is_repeatable(&self, value: Value) -> bool {
        (self.is_simple_test(value) || matches!(self.dag.op(value), Op::FCompare(_) | Op::Trunc))
            && !self.dag.operands(value).iter().any(|&operand| self.dag.is_unspecified(operand))
    }

    /// Whether the `i1` is one condition code after a compare.
    pub(crate) fn is_simple_test(&self, value: Value) -> bool {
        matches!(
            self.dag.op(value),
            Op::Compare(_) | Op::Overflows(..) | Op::CompareLimbs(_) | Op::MachineTest(..)
        )
    }

    /// [`Selector::is_simple_test`], or a compare of floats that is as simple.
    pub(crate) fn is_one_condition(&self, value: Value) -> bool {
        match self.dag.op(value) {
            Op::FCompare(cond) => cond != FloatCond::EQUAL && cond != !FloatCond::EQUAL,
            _ => self.is_simple_test(value),
        }
    }

    pub(crate) fn compare(&mut self, cond: IntCond, x: Value, y: Value) -> Cond {
        // `S` and `Ns` need only the sign flag, which arithmetic leaves too.
        let against_zero = match (cond, self.dag.signed_of(y)) {
            (IntCond::Lt(Sign::Signed), Some(0)) => Some(Cond::S),
            (IntCond::Ge(Sign::Signed), Some(0)) | (IntCond::Gt(Sign::Signed), Some(-1)) => {
                Some(Cond::Ns)
            }
            (IntCond::Lt(Sign::Signed), Some(1)) => Some(Cond::Le),
            (
                IntCond::Eq | IntCond::Ne | IntCond::Gt(Sign::Signed) | IntCond::Le(Sign::Signed),
                Some(0),
            ) => Some(code(cond)),
            _ => None,
        };
        if let Some(cond) = against_zero {
            return self.compare_with_zero(x, cond);
        }
        self.compare_without_long_constant(cond, x, y).unwrap_or_else(|| {
            self.subtract_for_flags(x, y);
            code(cond)
        })
    }

    /// `cmp x, y`
    pub(crate) fn subtract_for_flags(&mut self, x: Value, y: Value) {
        let width = width_of(self.dag.ty(x));
        let args = if self.is_foldable(x) && !self.is_foldable(y) {
            [self.arg_or_load(x, width), self.arg_or_immediate(y, width)]
        } else {
            [self.arg(x, width), self.any_arg(y, width)]
        };
        self.emit(isa::CMP, &args);
    }

    /// Some constants that fit no immediate need no register either.
    fn compare_without_long_constant(&mut self, cond: IntCond, x: Value, y: Value) -> Option<Cond> {
        let number = self.dag.bits_of(y)?;
        let (bound, holds) = match cond {
            _ if self.immediate(y).is_some() => return None,
            // Only the least number overflows when it loses one.
            IntCond::Eq | IntCond::Ne if number == 1 << 63 => {
                let x = self.arg_or_load(x, Width::B64);
                self.emit(isa::CMP, &[x, Arg::Imm(1)]);
                return Some(if cond == IntCond::Eq { Cond::O } else { Cond::No });
            }
            IntCond::Lt(Sign::Unsigned) => (number, Cond::E),
            IntCond::Gt(Sign::Unsigned) => (number + 1, Cond::Ne),
            _ => return None,
        };
        // In a loop the constant is made only once.
        if !bound.is_power_of_two() || self.dag.cfg.loop_of(self.block).is_some() {
            return None;
        }
        let source = self.reg(x);
        self.tied(isa::SHR, Width::B64, source, &[Arg::Imm(bound.ilog2().into())]);
        Some(holds)
    }

    fn compare_with_zero(&mut self, x: Value, cond: Cond) -> Cond {
        let ty = self.dag.ty(x);
        let (width, is_equality) = (width_of(ty), matches!(cond, Cond::E | Cond::Ne));
        let when_set = |holds: Cond| if cond == Cond::Ne { holds } else { holds.invert() };
        match self.inner(x) {
            (Op::And, &[a, b])
                if is_equality && let Some((a, position)) = self.with_single_bit(a, b) =>
            {
                when_set(self.test_bit(a, position))
            }
            (Op::And, &[a, b]) if is_equality && let Some(bits) = self.dag.bits_of(b) => {
                when_set(self.test_bits(a, bits))
            }
            (Op::And, &[a, b])
                if is_equality && let Some((a, b)) = self.with_zero_extension(a, b) =>
            {
                self.test(a, b, width_of(self.dag.ty(b)), cond)
            }
            (Op::And, &[a, b]) if !self.is_bmi_and(a, b) => self.test(a, b, width, cond),
            _ if let Some(memory) = self.memory(x, ty.bytes()) => {
                self.emit(isa::CMP, &[memory, Arg::Imm(0)]);
                cond
            }
            _ => {
                self.last_tested = Some(x);
                self.test(x, x, width, cond);
                self.last().extra.tests_exact_sum = matches!(self.dag.op(x), Op::Add | Op::Sub)
                    && self.dag.flags(x).contains(Flags::NSW);
                cond
            }
        }
    }

    /// `(other, n)`, if one of the two is `1 << n`.
    pub(crate) fn with_single_bit(&self, x: Value, y: Value) -> Option<(Value, Value)> {
        [(x, y), (y, x)].into_iter().find_map(|(other, bit)| match self.inner(bit) {
            (Op::Shl, &[one, position]) if self.dag.bits_of(one) == Some(1) => {
                Some((other, position))
            }
            _ => None,
        })
    }

    fn test(&mut self, x: Value, y: Value, width: Width, cond: Cond) -> Cond {
        let (x, y) = if self.is_foldable(y) { (y, x) } else { (x, y) };
        let first = if x == y { self.arg(x, width) } else { self.arg_or_load(x, width) };
        let second = if x == y { first } else { self.arg_or_immediate(y, width) };
        self.emit(isa::TEST, &[first, second]);
        cond
    }

    /// The condition that any of the `bits` of `x` is set.
    fn test_bits(&mut self, x: Value, bits: u64) -> Cond {
        if bits == 1
            && let (Op::Shr(_), &[whole, position]) = self.inner(x)
        {
            return match self.dag.bits_of(position) {
                Some(position) => self.test_bits(whole, 1u64.wrapping_shl(position as u32)),
                None => self.test_bit(whole, position),
            };
        }
        let byte = bits.trailing_zeros().min(63) / 8;
        if bits >> (8 * byte) <= 0xff
            && let Some(address) = self.foldable_load(x, byte + 1)
        {
            let mut address = self.address(address);
            address.displacement += byte as i32;
            self.emit(
                isa::TEST,
                &[Arg::Mem(address, 1), Arg::Imm((bits >> (8 * byte)) as i8 as i64)],
            );
            return Cond::Ne;
        }
        let args = match bits {
            0..=0xff => [self.arg(x, Width::B8), Arg::Imm(bits as i8 as i64)],
            0x100..=0xffff_ffff => [self.arg_or_load(x, Width::B32), Arg::Imm(bits as i32 as i64)],
            0xffff_ffff_8000_0000.. => [self.arg_or_load(x, Width::B64), Arg::Imm(bits as i64)],
            _ if bits.is_power_of_two() => {
                let args = [self.arg(x, Width::B64), Arg::Imm(bits.ilog2().into())];
                self.emit(isa::BT, &args);
                return Cond::B;
            }
            // In a loop the mask is made only once.
            _ if bits.count_zeros() == bits.leading_zeros().max(bits.trailing_zeros())
                && self.dag.cfg.loop_of(self.block).is_none() =>
            {
                let (op, source) = (if bits & 1 == 1 { isa::SHL } else { isa::SHR }, self.reg(x));
                self.tied(op, Width::B64, source, &[Arg::Imm(bits.count_zeros().into())]);
                return Cond::Ne;
            }
            _ => [self.arg_or_load(x, Width::B64), Arg::reg(self.shared_number(bits), Width::B64)],
        };
        self.emit(isa::TEST, &args);
        Cond::Ne
    }

    fn test_bit(&mut self, x: Value, position: Value) -> Cond {
        let width = full_width(self.dag.ty(x));
        let args = [self.arg(x, width), Arg::reg(self.shift_count(position, width), width)];
        self.emit(isa::BT, &args);
        Cond::B
    }

    /// `vucomis*` gives ZF, PF and CF all set for a NaN, CF for less and ZF for equal.
    fn compare_floats(&mut self, cond: FloatCond, flags: Flags, x: Value, y: Value) -> Condition {
        // Any number is as good as another to find out whether `x` is a NaN.
        let asks_for_nan = cond == FloatCond::UNORDERED || cond == !FloatCond::UNORDERED;
        let y = if asks_for_nan && self.dag.is_zero(y) && !self.dag.is_constant(x) {
            self.reg(x);
            x
        } else {
            y
        };
        let swaps = cond.swap() == cond && self.is_foldable(x) && !self.is_foldable(y);
        let (x, y) = if swaps && !self.is_poolable(y) { (y, x) } else { (x, y) };
        let without_nans = || {
            flags.contains(Flags::NO_NAN).then(|| float_condition(cond ^ FloatCond::UNORDERED))?
        };
        let (condition, sources) =
            match (float_condition(cond).or_else(without_nans), float_condition(cond.swap())) {
                (Some(condition), _) => (condition, [x, y]),
                (None, Some(condition)) => (condition, [y, x]),
                _ if cond == FloatCond::EQUAL => (Condition::EqualAndOrdered, [x, y]),
                _ => (Condition::UnequalOrUnordered, [x, y]),
            };
        let op = if self.dag.ty(x) == Type::F32 { isa::VUCOMISS } else { isa::VUCOMISD };
        self.instruction_for_flags(op, &sources, None);
        condition
    }
}
