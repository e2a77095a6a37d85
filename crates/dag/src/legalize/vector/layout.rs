//! How a vector of any type is held in legal values.

use crate::legalize::{join, parts};
use crate::{Builder, Dag, Op, Scalar, Type, Value, Values};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// Whole registers, the last of which is padded and as narrow as it can be: `v11i32` is a
    /// `v8i32` and a `v4i32`. 16-bit floats lie in integer lanes.
    Registers,
    /// A vector of `i1`: see [`super::mask`].
    Mask,
    /// Integers of an odd width under 64 bits, in wider lanes: see [`super::promote`].
    Promoted,
    /// One scalar for each lane, itself perhaps of an illegal type. For one lane, and for elements
    /// of over 64 bits.
    Scalars,
}

impl Layout {
    pub fn of(ty: Type) -> Layout {
        match ty.bits() {
            _ if ty.lanes() == 1 => Layout::Scalars,
            1 => Layout::Mask,
            8 | 16 | 32 | 64 => Layout::Registers,
            ..64 => Layout::Promoted,
            _ => Layout::Scalars,
        }
    }
}

/// The same shape, with the element that registers hold.
pub fn carrier(ty: Type) -> Type {
    if ty.bits() == 16 { ty.as_int() } else { ty }
}

/// The lanes that one register holds.
#[derive(Clone, Copy)]
pub struct Piece {
    pub start: usize,
    pub count: usize,
    pub register: Type,
}

pub fn pieces(dag: &Dag, ty: Type) -> impl Iterator<Item = Piece> + use<> {
    let (vectors, full) = (dag.vectors, dag.vectors.most_lanes(ty));
    (0..ty.lanes()).step_by(full).map(move |start| {
        let count = full.min(ty.lanes() - start);
        Piece { start, count, register: vectors.holding(carrier(ty).by(count)) }
    })
}

/// The registers that hold a vector. One with a single lane is moved into one.
pub fn registers(b: &mut Builder, vector: Value) -> Values {
    let ty = b.ty(vector);
    let Some(constant) = b.lanes_of(vector) else {
        let mut held = parts(b, vector);
        if ty.lanes() == 1 {
            let scalar = b.bitcast(held[0], carrier(ty).element());
            held[0] = b.make(Op::FromScalar, b.vectors.narrowest_of(carrier(ty)), &[scalar]);
        }
        return held;
    };
    let pieces = pieces(b, ty);
    // Repeating the lanes as padding keeps a splat a splat, and a divisor valid.
    let cut = |piece: Piece| {
        let lane = |i| constant[piece.start + i % piece.count];
        let lanes: smallvec::SmallVec<[Scalar; 32]> =
            (0..piece.register.lanes()).map(lane).collect();
        b.lanes_constant(piece.register, &lanes)
    };
    pieces.map(cut).collect()
}

/// The inverse of [`registers`].
pub fn assemble(b: &mut Builder, ty: Type, registers: &[Value]) -> Value {
    if b.is_legal_type(ty) {
        return registers[0];
    }
    if ty.lanes() == 1 {
        let lane = b.extract(registers[0], 0);
        let scalar = b.bitcast(lane, ty.element());
        return join(b, ty, &[scalar]);
    }
    if !registers.iter().all(|&register| b.lane_of(register, 0).is_some()) {
        return join(b, ty, registers);
    }
    let full = b.vectors.most_lanes(ty);
    let lanes: Vec<Scalar> =
        (0..ty.lanes()).filter_map(|i| b.lane_of(registers[i / full], i % full)).collect();
    b.lanes_constant(ty, &lanes)
}
