//! Vectors of up to 64 `i1`s, as integers and in mask registers.

use faro_dag::{
    Builder, Expr, IntCond, Lane, Mask, Op, Sign, Type, Value, Values, legalize, low_bits,
};
use faro_isa::{self as isa, Decorations};
use smallvec::SmallVec;

use super::{by_lane, is_zmm};
use crate::nodes::{MachineNodes, instruction};
use crate::vector::padded;

pub const MOVES: [isa::Op; 4] = [isa::KMOVB, isa::KMOVW, isa::KMOVD, isa::KMOVQ];
pub const FROM_SIGNS: [isa::Op; 4] = [isa::VPMOVB2M, isa::VPMOVW2M, isa::VPMOVD2M, isa::VPMOVQ2M];
pub const TO_LANES: [isa::Op; 4] = [isa::VPMOVM2B, isa::VPMOVM2W, isa::VPMOVM2D, isa::VPMOVM2Q];
const BLENDS: [isa::Op; 4] = [isa::VPBLENDMB, isa::VPBLENDMW, isa::VPBLENDMD, isa::VPBLENDMQ];
/// A shuffle of masks with more runs of lanes than this is done in a vector register.
const MOST_RUNS: usize = 8;

/// Whether the type is a vector of `i1` that fits a mask register.
pub fn is_mask(ty: Type) -> bool {
    ty.element() == Type::I1 && (2..=64).contains(&ty.lanes())
}

/// The narrowest word with a bit for each lane.
pub fn word_for(lanes: usize) -> Type {
    Type::int(lanes.next_power_of_two().max(8) as u32)
}

/// A mask register with the low `lanes` bits of a word, and junk above them. The node keeps that
/// number as its immediate.
pub fn to_register(b: &mut Builder, word: Value, lanes: usize) -> Value {
    let op = by_lane(word_for(lanes), MOVES);
    b.machine_with(op, Type::PREDICATE, &[word], lanes as u8)
}

/// The word for so many lanes. The register must have no junk in that word's bits.
pub fn from_register(b: &mut Builder, register: Value, lanes: usize) -> Value {
    let word = word_for(lanes);
    b.machine(by_lane(word, MOVES), word, &[register])
}

/// A mask's bits, with zeros above them.
pub fn word_of(b: &mut Builder, mask: Value) -> Value {
    let lanes = b.ty(mask).lanes();
    if let Some(constant) = b.lanes_of(mask) {
        let bits = constant.iter().zip(0..).map(|(lane, i)| lane.bits().unwrap_or(0) << i);
        return b.constant(word_for(lanes), bits.sum());
    }
    let bits = b.bitcast(mask, Type::int(lanes as u32));
    b.convert(Sign::Unsigned, bits, word_for(lanes))
}

/// The same, for mixing with another mask's: an integer is poison as a whole, where a mask is so lane
/// by lane. No rule finds poison in what an instruction gives.
fn frozen_word_of(b: &mut Builder, mask: Value) -> Value {
    let word = word_of(b, mask);
    if matches!(b.op(word), Op::Machine(_)) { word } else { b.unary(Op::Freeze, word) }
}

/// The mask of type `ty` that is the low bits of a word.
pub fn of_word(b: &mut Builder, word: Value, ty: Type) -> Value {
    let bits = b.convert(Sign::Unsigned, word, Type::int(ty.lanes() as u32));
    b.bitcast(bits, ty)
}

/// A register with the bits of `word` from `start` on, for an instruction with so many lanes.
fn part(b: &mut Builder, word: Value, start: usize, lanes: usize) -> Value {
    let lowered = b.binary_with(Op::Shr(Sign::Unsigned), word, start as u64);
    let own = b.convert(Sign::Unsigned, lowered, word_for(lanes));
    to_register(b, own, lanes)
}

/// `yes` where the mask register is on, and `no` elsewhere.
pub fn blend(b: &mut Builder, register: Value, yes: Value, no: Value) -> Value {
    let ty = b.ty(yes);
    let op = match ty.element() {
        Type::F32 => isa::VBLENDMPS,
        Type::F64 => isa::VBLENDMPD,
        _ => by_lane(ty, BLENDS),
    };
    b.decorated(instruction(op, None), Decorations::MASKED, ty, &[no, yes, register])
}

pub fn is_blend(op: isa::Op) -> bool {
    BLENDS.contains(&op) || matches!(op, isa::VBLENDMPS | isa::VBLENDMPD)
}

/// Builds a vector register by register. `each` gets the first lane, the register's type and its
/// part of the mask.
fn by_registers(
    b: &mut Builder,
    ty: Type,
    mask: Value,
    mut each: impl FnMut(&mut Builder, usize, Type, Value) -> Value,
) -> Value {
    let (word, step) = (word_of(b, mask), b.vectors.most_lanes(ty));
    let piece = |start: usize| {
        let count = step.min(ty.lanes() - start);
        let register = b.vectors.holding(ty.by(count));
        let on = part(b, word, start, register.lanes());
        let made = each(b, start, register, on);
        b.subvector(made, 0, count)
    };
    let pieces: Values = (0..ty.lanes()).step_by(step).map(piece).collect();
    b.concatenate(&pieces)
}

/// Whether the mask is held as bits, or is a constant.
fn is_in_bits(b: &Builder, mask: Value) -> bool {
    is_mask(b.ty(mask)) && legalize::mask_width(b, mask).is_none()
}

pub fn select(b: &mut Builder, condition: Value, yes: Value, no: Value) -> Option<Value> {
    let (ty, truths) = (b.ty(yes), b.ty(condition));
    if b.is_legal_type(truths) && is_zmm(truths) && b.is_legal_type(ty) {
        let on = b.machine(by_lane(truths, FROM_SIGNS), Type::PREDICATE, &[condition]);
        return Some(blend(b, on, yes, no));
    }
    if !is_in_bits(b, condition) {
        return None;
    }
    let carrier = if ty.bits() == 16 { ty.as_int() } else { ty };
    let sides = [yes, no].map(|side| b.bitcast(side, carrier));
    let chosen = by_registers(b, carrier, condition, |b, start, register, on| {
        let [yes, no] = sides.map(|side| {
            let own = b.subvector(side, start, register.lanes().min(ty.lanes() - start));
            padded(b, own)
        });
        blend(b, on, yes, no)
    });
    Some(b.bitcast(chosen, ty))
}

/// An extension or a conversion of a mask.
pub fn convert(b: &mut Builder, e: Expr, mask: Value) -> Option<Value> {
    let on = match e.op {
        _ if !is_in_bits(b, mask) => return None,
        Op::Extend(Sign::Signed) => {
            return Some(by_registers(b, e.ty, mask, |b, _, register, on| {
                b.machine(by_lane(register, TO_LANES), register, &[on])
            }));
        }
        Op::Extend(Sign::Unsigned) => b.constant(e.ty, 1),
        Op::IntToFloat(sign) if e.ty.bits() >= 32 => {
            b.float_constant(e.ty, if sign == Sign::Signed { -1.0 } else { 1.0 })
        }
        _ => return None,
    };
    let off = b.constant(e.ty, 0);
    Some(b.select(mask, on, off))
}

/// A node other than a compare of vector registers, whose result is a mask.
pub fn producer(b: &mut Builder, e: Expr) -> Option<Value> {
    let word = match e.view() {
        (Op::Trunc, &[x]) if crate::vector::is_packed(b.ty(x)) => {
            let lowest = b.binary_with(Op::And, x, 1);
            return Some(b.compare_with(IntCond::Ne, lowest, 0));
        }
        (op @ (Op::And | Op::Or | Op::Xor), &[x, y]) if is_in_bits(b, x) && is_in_bits(b, y) => {
            let (x, y) = (word_of(b, x), word_of(b, y));
            b.binary(op, x, y)
        }
        (Op::Select, &[condition, yes, no]) => {
            let (yes, no) = (frozen_word_of(b, yes), frozen_word_of(b, no));
            if b.ty(condition).is_vector() {
                let on = word_of(b, condition);
                let off = b.not(on);
                let (yes, no) = (b.binary(Op::And, on, yes), b.binary(Op::And, off, no));
                b.binary(Op::Or, yes, no)
            } else {
                b.select(condition, yes, no)
            }
        }
        (Op::Shuffle(id), sources) if sources.iter().all(|&source| is_in_bits(b, source)) => {
            let lanes = Mask::from(b.mask(id));
            shuffle(b, sources, &lanes)?
        }
        _ => return None,
    };
    Some(of_word(b, word, e.ty))
}

/// Lanes that come from one source and move the same distance are one shift and one `and`.
fn shuffle(b: &mut Builder, sources: &[Value], lanes: &[Lane]) -> Option<Value> {
    let ty = word_for(lanes.len());
    if let Some(Lane::From { source, index }) = faro_dag::mask::splat_lane(lanes) {
        // Freezing keeps a poison lane from reaching those that are only undef.
        let bit = b.extract(sources[usize::from(source)], index.into());
        let bit = b.unary(Op::Freeze, bit);
        return Some(b.convert(Sign::Signed, bit, ty));
    }
    let mut runs = SmallVec::<[((u16, i32), u64); MOST_RUNS]>::new();
    for (at, &lane) in (0..).zip(lanes) {
        let Lane::From { source, index } = lane else { continue };
        let key = (source, at - i32::from(index));
        match runs.iter_mut().find(|run| run.0 == key) {
            Some(run) => run.1 |= 1 << at,
            None => runs.push((key, 1 << at)),
        }
    }
    if runs.len() > MOST_RUNS {
        return None;
    }
    let mut all = b.constant(ty, 0);
    for ((source, distance), places) in runs {
        let source = sources[usize::from(source)];
        let word = if sources.len() > 1 { frozen_word_of(b, source) } else { word_of(b, source) };
        let own = low_bits(b.ty(source).lanes() as u32);
        let (down, up) = ((-distance).max(0) as u64, distance.max(0) as u64);
        let lowered = b.binary_with(Op::Shr(Sign::Unsigned), word, down);
        let resized = b.convert(Sign::Unsigned, lowered, ty);
        let mut moved = b.binary_with(Op::Shl, resized, up);
        if (own >> down << up) & low_bits(lanes.len() as u32) != places {
            moved = b.binary_with(Op::And, moved, places);
        }
        all = b.binary(Op::Or, all, moved);
    }
    Some(all)
}
