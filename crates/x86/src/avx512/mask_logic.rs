//! Keeps masks in their registers: the part of [`super::fold`] that works on their integers.

use faro_dag::{Builder, Dag, Expr, IntCond, Machine, Op, Sign, Type, Value, Values, low_bits};
use faro_isa::{self as isa, Cond, Decorations};

use super::compare::{ANY_BIT, EQUAL, GREATER, LESS, NO_BIT, NOT, SIGNED, UNSIGNED};
use super::fold::is_private;
use super::masks::{FROM_SIGNS, MOVES, TO_LANES, from_register, to_register, word_for};
use super::{by_lane, is_zmm};
use crate::nodes::{MachineNodes, instruction, op_of};
use crate::vector::uncast;

pub const MAX_DEPTH: u32 = 4;

pub fn simplify(b: &mut Builder, e: Expr) -> Option<Value> {
    match e.view() {
        (Op::Machine(machine), &[x]) => of_one_source(b, machine, e.ty, x),
        (Op::And | Op::Or | Op::Xor, &[x, y]) if e.ty.is_word() => {
            let lanes = e.ty.bits() as usize;
            let register = absorbed(b, e.op, [x, y], lanes).or_else(|| {
                let (x, y) = (held_alone(b, x)?, held_alone(b, y)?);
                Some(logic(b, e.op, [x, y], lanes))
            })?;
            Some(from_register(b, register, lanes))
        }
        // A move out of a mask register clears the rest of the general one.
        (Op::Extend(Sign::Unsigned), &[x]) if e.ty.is_word() => {
            let register = held_alone(b, x)?;
            Some(b.machine(by_lane(b.ty(x), MOVES), e.ty, &[register]))
        }
        (Op::Compare(cond @ (IntCond::Eq | IntCond::Ne)), &[x, y]) if e.ty == Type::I1 => {
            const TESTS: [isa::Op; 4] =
                [isa::KORTESTB, isa::KORTESTW, isa::KORTESTD, isa::KORTESTQ];
            let register = held_alone(b, x)?;
            let equal = if b.is_zero(y) { Cond::E } else { b.is_all_ones(y).then_some(Cond::B)? };
            let cond = if cond == IntCond::Eq { equal } else { equal.invert() };
            Some(b.machine_test(by_lane(b.ty(x), TESTS), cond, &[register, register]))
        }
        _ => None,
    }
}

fn of_one_source(b: &mut Builder, machine: Machine, ty: Type, x: Value) -> Option<Value> {
    let op = op_of(machine);
    if MOVES.contains(&op) && ty == Type::PREDICATE {
        return Some(in_register(b, x, machine.immediate?.into()));
    }
    let x = uncast(b, x);
    let (Op::Machine(inner), sources) = b.view(x) else { return None };
    let (inner_op, sources) = (op_of(inner), Values::from(sources));
    let is_narrow = !is_zmm(b.ty(*sources.first()?)) && inner.decorations.is_empty();
    let position = |row: [isa::Op; 4], op| row.iter().position(|&other| other == op);
    if position(FROM_SIGNS, op).is_some_and(|lane| position(TO_LANES, inner_op) == Some(lane)) {
        // The source may have junk above its lanes, where this instruction gives zeros.
        return (b.ty(x).lanes() >= 8).then_some(sources[0]);
    }
    if !is_narrow || !b.may_recompute(x) {
        return None;
    }
    // AVX2 has these compares without the way through a mask register.
    if !TO_LANES.contains(&op) || b.ty(sources[0]).as_int() != ty {
        return None;
    }
    let (op, sources) = match (inner_op, inner.immediate) {
        (isa::VCMPPS | isa::VCMPPD, _) => return Some(b.make(Op::Machine(inner), ty, &sources)),
        (_, Some(EQUAL)) if SIGNED.contains(&inner_op) => (IntCond::Eq, [sources[0], sources[1]]),
        (_, Some(GREATER)) if SIGNED.contains(&inner_op) => {
            (IntCond::Gt(Sign::Signed), [sources[0], sources[1]])
        }
        (_, Some(LESS)) if SIGNED.contains(&inner_op) => {
            (IntCond::Lt(Sign::Signed), [sources[0], sources[1]])
        }
        _ if FROM_SIGNS.contains(&inner_op) => {
            (IntCond::Lt(Sign::Signed), [sources[0], b.constant(ty, 0)])
        }
        _ => return None,
    };
    Some(b.make(Op::Compare(op), ty, &sources))
}

/// The mask register that all of a word's bits were moved out of.
pub fn held(b: &Dag, word: Value) -> Option<Value> {
    let (Op::Machine(machine), &[register]) = b.view(word) else { return None };
    let ty = b.ty(word);
    (ty.is_word() && ty.bits() >= 8 && op_of(machine) == by_lane(ty, MOVES)).then_some(register)
}

fn held_alone(b: &Builder, word: Value) -> Option<Value> {
    if b.has_one_use(word) { held(b, word) } else { None }
}

/// The mask register with the word's low `lanes` bits.
pub fn in_register(b: &mut Builder, word: Value, lanes: usize) -> Value {
    let word = same_low_bits(b, word, lanes);
    computed(b, word, lanes, 0).unwrap_or_else(|| to_register(b, word, lanes))
}

/// A word that has the same low `lanes` bits, with less work.
fn same_low_bits(b: &Builder, mut word: Value, lanes: usize) -> Value {
    let wanted = low_bits(lanes as u32);
    for _ in 0..MAX_DEPTH {
        word = match b.view(word) {
            (Op::And, &[x, y]) if b.bits_of(y).is_some_and(|bits| bits & wanted == wanted) => x,
            (Op::Trunc | Op::Extend(_), &[x]) if b.ty(x).bits() >= word_for(lanes).bits() => x,
            // A register holds one value, whatever it was computed from.
            (Op::Freeze, &[x]) if held(b, x).is_some() => x,
            _ => break,
        };
    }
    word
}

/// The same, if it can be computed from what is in mask registers already.
fn computed(b: &mut Builder, word: Value, lanes: usize, depth: u32) -> Option<Value> {
    let word = same_low_bits(b, word, lanes);
    if let Some(register) = held(b, word) {
        return Some(register);
    }
    if depth == MAX_DEPTH {
        return None;
    }
    let ty = b.ty(word);
    match b.view(word) {
        (Op::Shr(Sign::Unsigned), &[x, count]) => {
            const SHIFTS: [isa::Op; 4] =
                [isa::KSHIFTRB, isa::KSHIFTRW, isa::KSHIFTRD, isa::KSHIFTRQ];
            let count = b.bits_of(count)?;
            let whole = computed(b, x, ty.bits() as usize, depth + 1)?;
            Some(b.machine_with(by_lane(ty, SHIFTS), Type::PREDICATE, &[whole], count as u8))
        }
        (Op::Xor, &[x, y])
            if b.bits_of(y).is_some_and(|bits| !bits & low_bits(lanes as u32) == 0) =>
        {
            let register = computed(b, x, lanes, depth + 1)?;
            let not = by_lane(word_for(lanes), [isa::KNOTB, isa::KNOTW, isa::KNOTD, isa::KNOTQ]);
            Some(
                inverse(b, register, lanes)
                    .unwrap_or_else(|| b.machine(not, Type::PREDICATE, &[register])),
            )
        }
        (op @ (Op::And | Op::Or | Op::Xor), &[x, y]) => {
            let found = [x, y].map(|side| computed(b, side, lanes, depth + 1));
            if found == [None, None] {
                return None;
            }
            let sides = [(found[0], x), (found[1], y)]
                .map(|(found, side)| found.unwrap_or_else(|| to_register(b, side, lanes)));
            Some(logic(b, op, sides, lanes))
        }
        _ => None,
    }
}

fn logic(b: &mut Builder, op: Op, sides: [Value; 2], lanes: usize) -> Value {
    let row = match op {
        Op::And => [isa::KANDB, isa::KANDW, isa::KANDD, isa::KANDQ],
        Op::Or => [isa::KORB, isa::KORW, isa::KORD, isa::KORQ],
        _ => [isa::KXORB, isa::KXORW, isa::KXORD, isa::KXORQ],
    };
    b.machine(by_lane(word_for(lanes), row), Type::PREDICATE, &sides)
}

/// The compare that gave a mask register, if it may be replaced, and how many lanes it has.
fn compare(b: &Builder, register: Value) -> Option<(Machine, usize)> {
    let (Op::Machine(machine), &[first, ..]) = b.view(register) else { return None };
    let op = op_of(machine);
    let is_compare = [SIGNED, UNSIGNED, ANY_BIT, NO_BIT].as_flattened().contains(&op)
        || matches!(
            op,
            isa::VCMPPS | isa::VCMPPD | isa::VFPCLASSPS | isa::VFPCLASSPD | isa::VPSHUFBITQMB
        );
    let is_free = !machine.decorations.is_masked() && is_private(b, register);
    (is_compare && is_free).then(|| (machine, b.ty(first).lanes()))
}

/// The compare that gives the opposite in each of the low `lanes` bits. Above its own lanes a compare
/// gives zeros whatever its predicate, so it must have that many.
pub fn inverse(b: &mut Builder, register: Value, lanes: usize) -> Option<Value> {
    let (machine, _) = compare(b, register).filter(|&(_, own)| own >= lanes)?;
    let (op, sources) = (op_of(machine), Values::from(b.operands(register)));
    let ty = b.ty(sources[0]);
    let inverse = match op {
        isa::VFPCLASSPS | isa::VFPCLASSPD | isa::VPSHUFBITQMB => return None,
        _ if ANY_BIT.contains(&op) => instruction(by_lane(ty, NO_BIT), None),
        _ if NO_BIT.contains(&op) => instruction(by_lane(ty, ANY_BIT), None),
        _ => Machine { immediate: Some(machine.immediate? ^ NOT), ..machine },
    };
    Some(b.make(Op::Machine(inverse), Type::PREDICATE, &sources))
}

/// Logic on words of `bits` bits that a compare can do itself: an `and` is its mask, and a `not` its
/// predicate.
fn absorbed(b: &mut Builder, op: Op, [x, y]: [Value; 2], bits: usize) -> Option<Value> {
    let sides = [(y, x), (x, y)];
    let (register, (machine, lanes), other) = sides.into_iter().find_map(|(own, other)| {
        let register = held_alone(b, own)?;
        Some((register, compare(b, register)?, other))
    })?;
    let all = low_bits(lanes as u32);
    match (op, b.bits_of(other)) {
        _ if lanes > bits => None,
        (Op::Xor, Some(flipped)) if flipped == all => inverse(b, register, lanes),
        (Op::And, Some(kept)) => (kept & all == all).then_some(register),
        (Op::And, None) => {
            let mut sources = Values::from(b.operands(register));
            sources.push(in_register(b, other, lanes));
            Some(b.decorated(machine, Decorations::MASKED, Type::PREDICATE, &sources))
        }
        _ => None,
    }
}
