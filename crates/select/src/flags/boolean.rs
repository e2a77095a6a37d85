//! Booleans in registers.
//!
//! The register of an `i1` has 0 or 1 in its low byte. Within a tree of logic, only the lowest bit
//! need be right, so a truncation costs nothing there and the root masks at most once.

use faro_dag::{Flags, IntCond, Op, Sign, Type, Value};
use faro_isa::{self as isa, Cond, RegClass, Width};
use faro_machine::Condition;
use faro_machine::ssa::VReg;

use crate::carry::Carry;
use crate::operand::Arg;
use crate::{Selector, full_width};

const MAX_DEPTH: u32 = 4;

/// What the other seven bits of a boolean's byte hold, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Spare {
    Zeros,
    ZerosUnlessPoison,
    Junk,
}

#[derive(Clone, Copy)]
struct Byte {
    reg: VReg,
    spare: Spare,
}

/// `x op y`, or `!x op y`.
#[derive(Clone, Copy)]
struct Logic {
    op: isa::Op,
    x: Value,
    y: Value,
    inverts_x: bool,
    /// Whether it is a select, which is not poison where `x` decides and `y` is poison.
    short_circuits: bool,
}

impl Selector<'_> {
    /// The `i1` in a register: in the low byte of `cleared` if that is given.
    pub(crate) fn boolean(&mut self, value: Value, cleared: Option<VReg>) -> VReg {
        let condition = self.flags(value);
        self.materialize(condition, cleared)
    }

    pub(crate) fn materialize(&mut self, condition: Condition, cleared: Option<VReg>) -> VReg {
        let (first, parity) = match condition {
            Condition::Simple(cond) => (cond, None),
            Condition::EqualAndOrdered => (Cond::E, Some((Cond::Np, isa::AND))),
            Condition::UnequalOrUnordered => (Cond::Ne, Some((Cond::P, isa::OR))),
        };
        let first = match cleared {
            Some(cleared) => self.tied(first.set(), Width::B8, cleared, &[]),
            None => self.define_gpr(first.set(), Width::B8, &[]),
        };
        let Some((second, combine)) = parity else { return first };
        let second = self.define_gpr(second.set(), Width::B8, &[]);
        self.tied(combine, Width::B8, first, &[Arg::reg(second, Width::B8)])
    }

    fn as_logic(&self, value: Value) -> Option<Logic> {
        let plain = |op, x, y| Logic { op, x, y, inverts_x: false, short_circuits: false };
        Some(match self.dag.view(value) {
            _ if self.dag.ty(value) != Type::I1 => return None,
            (Op::And, &[x, y]) => plain(isa::AND, x, y),
            (Op::Or, &[x, y]) => plain(isa::OR, x, y),
            (Op::Xor, &[x, y]) => plain(isa::XOR, x, y),
            (Op::Select, &[x, yes, no]) => {
                let (op, y, inverts_x) = match (self.dag.bits_of(yes), self.dag.bits_of(no)) {
                    (_, Some(0)) => (isa::AND, yes, false),
                    (Some(1), _) => (isa::OR, no, false),
                    (Some(_), _) => (isa::AND, no, true),
                    (_, Some(_)) => (isa::OR, yes, true),
                    _ => return None,
                };
                Logic { op, x, y, inverts_x, short_circuits: true }
            }
            _ => return None,
        })
    }

    /// The node as logic, if its only user may compute it.
    fn inner_logic(&self, value: Value) -> Option<Logic> {
        let is_near = self.is_absorbable(value) && self.dag.node(value).block == self.block;
        if is_near { self.as_logic(value) } else { None }
    }

    fn byte(&mut self, value: Value, depth: u32) -> Byte {
        if depth < MAX_DEPTH
            && let Some(logic) = self.inner_logic(value)
        {
            return self.combine_bytes(logic, depth + 1);
        }
        let is_inner = || {
            depth < MAX_DEPTH
                && self.is_absorbable(value)
                && self.dag.node(value).block == self.block
        };
        match self.dag.view(value) {
            (Op::Select, &[condition, yes, no]) if is_inner() => {
                self.chosen_byte(condition, [yes, no], depth + 1)
            }
            (Op::Trunc, &[whole])
                if self.same_register(value).is_none() && !self.is_wanted(value) =>
            {
                let is_exact = self.dag.flags(value).contains(Flags::NUW);
                let spare = if is_exact { Spare::ZerosUnlessPoison } else { Spare::Junk };
                Byte { reg: self.reg(whole), spare }
            }
            _ => Byte { reg: self.reg(value), spare: Spare::Zeros },
        }
    }

    /// A register whose lowest bit is the `i1`.
    pub(crate) fn lowest_bit(&mut self, value: Value) -> VReg {
        self.bind(value, self.destination);
        self.byte(value, 0).reg
    }

    fn chosen_byte(&mut self, condition: Value, [yes, no]: [Value; 2], depth: u32) -> Byte {
        let keeps_yes = self.is_better_overwritten(yes, no);
        let sides = if keeps_yes { [yes, no] } else { [no, yes] };
        self.bind(sides[0], self.destination);
        let [kept, moved] = sides.map(|side| self.byte(side, depth));
        let source = self.unshared(kept.reg);
        let holds = self.flags(condition);
        let moves = if keeps_yes { holds.invert() } else { holds };
        let reg = self.cmov(moves, Width::B32, source, Arg::reg(moved.reg, Width::B32));
        Byte { reg, spare: kept.spare.max(moved.spare) }
    }

    pub(super) fn choose_boolean(&mut self, condition: Value, yes: Value, no: Value) -> VReg {
        let byte = self.chosen_byte(condition, [yes, no], 0);
        self.cleaned(byte)
    }

    /// `x < 0` => `x >> 63`, if that needs no copy.
    pub(crate) fn sign_as_boolean(&mut self, cond: IntCond, x: Value, y: Value) -> Option<VReg> {
        let ty = self.dag.ty(x);
        let is_sign = cond == IntCond::Lt(Sign::Signed) && self.dag.is_zero(y);
        // A sum, and above all a locked one, leaves its sign in the flags.
        let is_free = self.is_foldable(x) || self.dag.op(x) == Op::Add;
        (is_sign && ty.bits() >= 32 && self.dies(x) && !is_free).then(|| {
            let source = self.reg(x);
            self.tied(isa::SHR, full_width(ty), source, &[Arg::Imm((ty.bits() - 1).into())])
        })
    }

    /// The two operands, the better one to overwrite first, and the spare bits of the result.
    fn sides(&mut self, logic: Logic, depth: u32) -> (VReg, Arg, Spare) {
        let swaps = !logic.inverts_x && self.tie_merit(logic.y) > self.tie_merit(logic.x);
        self.bind(if swaps { logic.y } else { logic.x }, self.destination);
        let mut x = self.byte(logic.x, depth);
        if logic.inverts_x {
            x.reg = self.tied(isa::XOR, Width::B8, x.reg, &[Arg::Imm(1)]);
        }
        if let Some(bit) = self.immediate(logic.y) {
            return (x.reg, Arg::Imm(bit), x.spare);
        }
        let mut y = self.byte(logic.y, depth);
        if logic.short_circuits && y.spare == Spare::ZerosUnlessPoison {
            y.spare = Spare::Junk;
        }
        let spare = if logic.op == isa::AND { x.spare.min(y.spare) } else { x.spare.max(y.spare) };
        let (first, second) = if swaps { (y, x) } else { (x, y) };
        (first.reg, Arg::reg(second.reg, Width::B8), spare)
    }

    fn combine_bytes(&mut self, logic: Logic, depth: u32) -> Byte {
        let (source, other, spare) = self.sides(logic, depth);
        Byte { reg: self.tied(logic.op, Width::B8, source, &[other]), spare }
    }

    fn masked(&mut self, reg: VReg) -> VReg {
        self.tied(isa::AND, Width::B32, reg, &[Arg::Imm(1)])
    }

    /// Computes an `i1`, if it is logic on others.
    pub(crate) fn logic(&mut self, value: Value) -> Option<VReg> {
        let byte = self.combine_bytes(self.as_logic(value)?, 0);
        Some(self.cleaned(byte))
    }

    fn cleaned(&mut self, byte: Byte) -> VReg {
        if byte.spare == Spare::Zeros { byte.reg } else { self.masked(byte.reg) }
    }

    /// Tests an `i1`, if it is logic that nothing else needs.
    pub(super) fn flags_of_logic(&mut self, value: Value) -> Option<Cond> {
        let logic = self.inner_logic(value)?;
        let (source, other, spare) = self.sides(logic, 0);
        if logic.op == isa::AND && spare != Spare::Junk {
            self.emit(isa::TEST, &[Arg::reg(source, Width::B8), other]);
            return Some(Cond::Ne);
        }
        let result = self.tied(logic.op, Width::B8, source, &[other]);
        if spare == Spare::Junk {
            self.emit(isa::TEST, &[Arg::reg(result, Width::B8), Arg::Imm(1)]);
        }
        Some(Cond::Ne)
    }

    pub(crate) fn extend_boolean(&mut self, sign: Sign, ty: Type, x: Value) -> VReg {
        if sign == Sign::Signed && self.carry_of(x) == Some(Carry::Set) {
            self.set_carry(x);
            return self.idiom(isa::SBB, RegClass::Gpr, full_width(ty));
        }
        let is_test = self.is_simple_test(x) || matches!(self.dag.op(x), Op::FCompare(_));
        let is_repeated = is_test && !self.is_wanted(x) && self.dag.node(x).block == self.block;
        let extended = if is_repeated && ty != Type::I8 {
            let cleared = self.fresh_number(0);
            self.boolean(x, Some(cleared))
        } else {
            match self.byte(x, 0) {
                Byte { reg, spare: Spare::Junk } => self.masked(reg),
                Byte { reg, .. } if ty == Type::I8 => reg,
                Byte { reg, .. } => {
                    self.define_gpr(isa::MOVZX, Width::B32, &[Arg::reg(reg, Width::B8)])
                }
            }
        };
        match sign {
            Sign::Signed => self.tied(isa::NEG, full_width(ty), extended, &[]),
            Sign::Unsigned => extended,
        }
    }
}
