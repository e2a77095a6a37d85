//! Reads single nodes as movements of bytes.

use crate::avx512::is_zmm;
use crate::nodes::op_of;
use faro_dag::{Dag, Kind, Lane, Op, Scalar, Sign, Value};
use faro_isa::{VPMULDQ, VPMULUDQ};
use faro_shuffle::{Byte, Map};

/// The operands that a node moves bytes of, if that is all it does: it is a shuffle, a shift by
/// whole bytes, an `and` that keeps or clears whole bytes, or the freeze of a shuffle.
pub fn moved_operands(dag: &Dag, value: Value) -> Option<&[Value]> {
    let ty = dag.ty(value);
    let moves_bytes = match dag.view(value) {
        (Op::Shuffle(_), sources) => return Some(sources),
        _ if !ty.is_vector() || is_zmm(ty) => false,
        (Op::Freeze, &[frozen]) => matches!(dag.op(frozen), Op::Shuffle(_)),
        (Op::Shl | Op::Shr(Sign::Unsigned), &[_, count]) => dag
            .bits_of(count)
            .is_some_and(|count| count.is_multiple_of(8) && count < ty.bits().into()),
        (Op::And, &[_, mask]) if dag.op(mask).kind() == Kind::Constant => {
            let distinct =
                if dag.bits_of(mask).is_some() { ty.element() } else { ty }.bytes() as usize;
            (0..distinct).all(|at| matches!(constant_byte(dag, mask, at), Some(0 | 0xff)))
        }
        _ => false,
    };
    moves_bytes.then(|| &dag.operands(value)[..1])
}

/// The map of a node that [`moved_operands`] accepts, over those operands, from its byte `start` on.
pub fn map(
    dag: &Dag,
    value: Value,
    start: usize,
    mut byte: impl FnMut(usize, usize, usize) -> Byte,
) -> Map {
    let (ty, (op, operands)) = (dag.ty(value), dag.view(value));
    let size = ty.element().bytes() as usize;
    let mut map = Map::FREE;
    let places = (start..ty.bytes() as usize).zip(&mut map.0);
    if let Op::Shuffle(id) = op {
        let lanes = dag.mask(id);
        for (at, origin) in places {
            *origin = match lanes[at >> size.ilog2()] {
                Lane::From { source, index } => {
                    byte(at, source.into(), usize::from(index) * size + (at & (size - 1)))
                }
                Lane::Zero => Byte::ZERO,
                Lane::Undef | Lane::Poison => Byte::FREE,
            };
        }
        return map;
    }
    let count =
        operands.get(1).and_then(|&count| dag.bits_of(count)).map_or(0, |bits| bits as usize / 8);
    for (at, origin) in places {
        *origin = match op {
            Op::Shl if at & (size - 1) >= count => byte(at, 0, at - count),
            Op::Shr(_) if (at & (size - 1)) + count < size => byte(at, 0, at + count),
            Op::And if constant_byte(dag, operands[1], at) != Some(0) => byte(at, 0, at),
            Op::Freeze => byte(at, 0, at),
            _ => Byte::ZERO,
        };
    }
    map
}

/// [`faro_dag::Graph::viewed`], for the views that a plan can see through.
pub fn viewed(dag: &Dag, value: Value) -> Option<Value> {
    let operand = dag.viewed(value)?;
    let (from, to) = (dag.ty(operand), dag.ty(value));
    let is_seen_through = match dag.op(value) {
        Op::Bitcast => from.is_vector() == to.is_vector() && (to.is_vector() || to.bytes() <= 8),
        Op::Trunc => from.is_word(),
        _ => true,
    };
    (is_seen_through && from.bits() >= 8 && !dag.is_constant(operand)).then_some(operand)
}

/// The operands of a multiplication that reads only the low dword of each quadword.
pub fn read_by_dwords(dag: &Dag, value: Value) -> &[Value] {
    match dag.view(value) {
        (Op::Machine(machine), factors) if matches!(op_of(machine), VPMULUDQ | VPMULDQ) => factors,
        _ => &[],
    }
}

/// A byte of a constant vector, unless it is undef or poison.
pub fn constant_byte(dag: &Dag, constant: Value, at: usize) -> Option<u8> {
    let size = dag.ty(constant).element().bytes() as usize;
    match dag.lane_of(constant, at >> size.ilog2())? {
        Scalar::Bits(bits) => Some(bits.to_le_bytes()[at & (size - 1)]),
        Scalar::Undef | Scalar::Poison => None,
    }
}

/// The bytes of a ymm register, or of each half of a zmm one, that its instruction clears. Known bits
/// will not do: they say nothing of what a poison lane really holds, and a plan may use these zeros
/// in other lanes.
pub fn cleared_bytes(dag: &Dag, value: Value) -> u32 {
    let ty = dag.ty(value);
    let possible = match dag.view(value) {
        (Op::And | Op::Min(Sign::Unsigned), &[_, limit]) if ty.is_vector() => {
            dag.bits_of(limit).map(|bits| u64::MAX.checked_shr(bits.leading_zeros()).unwrap_or(0))
        }
        (Op::Shr(Sign::Unsigned), &[_, count]) if ty.is_vector() => {
            dag.bits_of(count).and_then(|count| ty.ones().checked_shr(count.try_into().ok()?))
        }
        _ => None,
    };
    let Some(possible) = possible else { return 0 };
    let is_cleared = |at: &u32| possible >> (8 * at % ty.bits()) == 0;
    (0..ty.bytes().min(32)).filter(is_cleared).map(|at| 1 << at).sum()
}
