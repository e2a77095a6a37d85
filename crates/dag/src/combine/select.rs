//! Selects: minima and maxima, choices between constants, and compound conditions.

use crate::{
    Builder, Expr, Extremum, Flags, FloatCond, Goal, IntCond, Kind, Op, Sign, Type, Value,
};

pub fn simplify(b: &mut Builder, e: Expr) -> Option<Value> {
    let (Op::Select, &[condition, yes, no]) = e.view() else { return None };
    let is_logic = e.ty == Type::I1 && (b.is_constant(yes) || b.is_constant(no));
    if b.ty(condition).bits() == 1
        && !is_logic
        && let Some(opposite) = b.not_of(condition)
    {
        return Some(b.build(Expr { operands: &[opposite, no, yes], ..e }));
    }
    min_max(b, e, condition, yes, no)
        .or_else(|| between_constants(b, e.ty, condition, yes, no))
        .or_else(|| compound_condition(b, e, condition, yes, no))
        .or_else(|| branch_around(b, e, condition, yes, no))
}

/// **Min and max** are one node, whether the source has an intrinsic or a select of a compare:
///
/// - `x > y ? x : y`, `x <= y ? y : x` and `smax(y, x)` are all `Max(x, y)`.
/// - For floats, `x < y ? x : y` is `FMin(x, y)`, which like `minps` gives `y` for a NaN and for two
///   zeros. `x <= y ? x : y` gives `x` for two zeros but `y` for a NaN, so it is a minimum only if
///   the flags rule out one of the two.
///
/// A compare, a minimum and a maximum all put the older operand first. So where the target does
/// `Max(x, y)` by a compare, it is the one that `x > y ? i : j` needs for the index, and the two
/// share it.
fn min_max(b: &mut Builder, e: Expr, condition: Value, yes: Value, no: Value) -> Option<Value> {
    let (test, &[x, y]) = b.view(condition) else { return None };
    let test = match (yes, no) {
        _ if (x, y) == (yes, no) => test,
        _ if (x, y) == (no, yes) => test.swapped()?,
        _ => return None,
    };
    // After legalisation, this select is how the target does a minimum.
    if b.is_legal() && e.ty.is_vector() {
        return None;
    }
    match test {
        Op::Compare(IntCond::Lt(sign) | IntCond::Le(sign)) if e.ty.bits() > 1 => {
            Some(b.binary(Op::Min(sign), yes, no))
        }
        Op::Compare(IntCond::Gt(sign) | IntCond::Ge(sign)) if e.ty.bits() > 1 => {
            Some(b.binary(Op::Max(sign), yes, no))
        }
        Op::FCompare(cond)
            if matches!(e.ty.element(), Type::F32 | Type::F64) && b.may_recompute(condition) =>
        {
            let ignores_nans = b.flags(condition).contains(Flags::NO_NAN);
            let mut free = if ignores_nans { FloatCond::UNORDERED } else { FloatCond::empty() };
            let is_nonzero =
                |side| b.bits_of(side).is_some_and(|bits| bits & !e.ty.sign_bit() != 0);
            let ignores_zeros =
                e.flags.contains(Flags::NO_SIGNED_ZERO) || is_nonzero(x) || is_nonzero(y);
            free.set(FloatCond::EQUAL, ignores_zeros);
            let rows = [
                (FloatCond::LESS, Op::FMin(Extremum::Second)),
                (FloatCond::GREATER, Op::FMax(Extremum::Second)),
            ];
            rows.into_iter().find_map(|(strict, op)| match cond | free {
                found if found == strict | free => Some(b.binary(op, yes, no)),
                found if found == strict.swap().invert() | free => Some(b.binary(op, no, yes)),
                _ => None,
            })
        }
        _ => None,
    }
}

/// `c ? k + 2^n : k` => `(zext(c) << n) + k`, and the like, with no register for either constant.
fn between_constants(
    b: &mut Builder,
    ty: Type,
    condition: Value,
    yes: Value,
    no: Value,
) -> Option<Value> {
    if !ty.is_word() {
        return None;
    }
    let (yes, no) = (b.bits_of(yes)?, b.bits_of(no)?);
    if ty == Type::I1 {
        return Some(if yes == 1 { condition } else { b.not(condition) });
    }
    let (rise, fall) = (yes.wrapping_sub(no) & ty.ones(), no.wrapping_sub(yes) & ty.ones());
    // Any other boolean is in a register already.
    let is_compare = matches!(b.op(condition), Op::Compare(_));
    let is_saved = !is_compare && !matches!(b.op(condition), Op::FCompare(_) | Op::Overflows(..));
    let is_cheap = |step: u64, low| {
        b.target.is_cheap_multiplier(step) || (step.is_power_of_two() && (low == 0 || is_saved))
    };
    if (yes, no) == (ty.ones(), 0) {
        return Some(b.convert(Sign::Signed, condition, ty));
    }
    let (bit, step, low) = if is_cheap(rise, no) {
        (condition, rise, no)
    } else if is_cheap(fall, yes) && is_compare {
        (b.not(condition), fall, yes)
    } else if fall == 1 {
        let (bit, no_value) = (b.convert(Sign::Unsigned, condition, ty), b.constant(ty, no));
        return Some(b.binary(if no & 1 == 1 { Op::Xor } else { Op::Sub }, no_value, bit));
    } else {
        return None;
    };
    let bit = b.convert(Sign::Unsigned, bit, ty);
    let scaled = b.binary_with(Op::Mul, bit, step);
    Some(b.binary_with(Op::Add, scaled, low))
}

/// How an `i1` joins two others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Junction {
    And,
    Or,
}

/// The kind and the two operands, if the `i1` joins two others. The second may be poison where
/// the first decides.
pub fn junction(b: &Builder, condition: Value) -> Option<(Junction, Value, Value)> {
    if b.has_one_use(condition) { as_junction(b, b.expr(condition)) } else { None }
}

/// [`junction`], however many uses it has.
#[inline]
pub fn as_junction(b: &Builder, e: Expr) -> Option<(Junction, Value, Value)> {
    match e.view() {
        _ if e.ty != Type::I1 => None,
        (Op::And, &[first, second]) => Some((Junction::And, first, second)),
        (Op::Or, &[first, second]) => Some((Junction::Or, first, second)),
        (Op::Select, &[first, second, zero]) if b.bits_of(zero) == Some(0) => {
            Some((Junction::And, first, second))
        }
        (Op::Select, &[first, one, second]) if b.bits_of(one) == Some(1) => {
            Some((Junction::Or, first, second))
        }
        _ => None,
    }
}

/// Whether the `i1` is a compare, or joins others of which one is. A condition that is
/// split gains on its compares, which then need no register.
pub fn has_compare(b: &Builder, condition: Value, depth: u32) -> bool {
    const MAX_DEPTH: u32 = 6;
    match junction(b, condition) {
        Some((_, first, second)) => {
            depth == MAX_DEPTH
                || [first, second].iter().any(|&side| has_compare(b, side, depth + 1))
        }
        None => matches!(b.op(condition), Op::Compare(_) | Op::FCompare(_)),
    }
}

/// `p && q ? x : y` => `p ? (q ? x : y) : y`: two conditional moves, and no boolean in a register.
/// `p` goes outside, so that a poison `q` is still not chosen where `p` decides.
fn compound_condition(
    b: &mut Builder,
    e: Expr,
    condition: Value,
    yes: Value,
    no: Value,
) -> Option<Value> {
    if !e.ty.is_word() || e.ty == Type::I1 {
        return None;
    }
    let (kind, first, second) = junction(b, condition)?;
    let is_test = |test| matches!(b.op(test), Op::Compare(_) | Op::Trunc);
    let is_pair = |test| junction(b, test).is_some_and(|(_, p, q)| is_test(p) && is_test(q));
    let splits = |test, other| is_test(test) && (is_test(other) || is_pair(other));
    if !(splits(first, second) || splits(second, first)) || !has_compare(b, condition, 0) {
        return None;
    }
    let inner = b.select(second, yes, no);
    Some(match kind {
        Junction::And => b.select(first, inner, no),
        Junction::Or => b.select(first, yes, inner),
    })
}

/// A select becomes a branch where one side is a division that only it needs. Placement then sinks
/// the division into that side. Between whole vectors it is a branch in any case, so there any
/// operation is worth sinking.
fn branch_around(
    b: &mut Builder,
    e: Expr,
    condition: Value,
    yes: Value,
    no: Value,
) -> Option<Value> {
    let is_dear = |side| {
        let is_slow = match b.view(side) {
            _ if e.ty.is_vector() => b.kind(side) == Kind::Pure && b.viewed(side).is_none(),
            (Op::Div(_) | Op::Rem(_), &[_, divisor]) => b.bits_of(divisor).is_none(),
            (op, _) => op == Op::FDiv && b.may_recompute(side),
        };
        is_slow && b.has_one_use(side) && b.node(side).block == b.block()
    };
    let is_wanted = b.function.goal == Goal::Speed && !e.flags.contains(Flags::UNPREDICTABLE);
    if b.ty(condition) != Type::I1
        || !b.is_legal_type(e.ty)
        || !is_wanted
        || !(is_dear(yes) || is_dear(no))
    {
        return None;
    }
    Some(b.select_by_branch(condition, [yes, no], [0, 0]))
}
