//! Loads and stores of vectors. They touch exactly the vector's bytes, never its padding.

use super::bitcast;
use super::layout::{Layout, assemble, registers};
use super::layout::{Piece, pieces};
use crate::{Builder, Expr, Flags, Lane, Op, Type, Value, Values, VectorRegisters};

use super::promote::has_byte_view;

pub fn load(b: &mut Builder, e: Expr, address: Value) -> Option<Value> {
    let read = |b: &mut Builder, ty: Type, offset: u32| {
        let address = b.offset(address, offset.into());
        b.make(e.op, ty, &[address])
    };
    let (ty, lane_bytes) = (e.ty, e.ty.element().bytes());
    if Layout::of(ty) == Layout::Registers {
        let pieces = pieces(b, ty);
        let register = |piece: Piece| {
            let mut whole = None;
            for (offset, chunk) in chunks(b.vectors, ty, piece) {
                let value = read(b, chunk, piece.start as u32 * lane_bytes + offset);
                whole = Some(place(b, whole, value, offset, piece.register));
            }
            whole.expect("a piece has lanes")
        };
        let loaded: Values = pieces.map(register).collect();
        return Some(assemble(b, ty, &loaded));
    }
    if has_byte_view(ty) {
        let bytes = read(b, Type::I8.by(ty.bytes() as usize), 0);
        return Some(b.bitcast(bytes, ty));
    }
    if ty.bits().is_multiple_of(8) {
        let scalars: Values =
            (0..ty.lanes() as u32).map(|i| read(b, ty.element(), i * lane_bytes)).collect();
        return Some(b.make(Op::Build, ty, &scalars));
    }
    let bits = read(b, bitcast::integer_as_wide_as(ty)?, 0);
    Some(b.bitcast(bits, ty))
}

pub fn store(b: &mut Builder, e: Expr, address: Value, vector: Value) -> Option<Value> {
    let write = |b: &mut Builder, value: Value, offset: u32| {
        let address = b.offset(address, offset.into());
        b.build(Expr { operands: &[address, value], ..e });
    };
    let (ty, lane_bytes) = (b.ty(vector), b.ty(vector).element().bytes());
    if Layout::of(ty) == Layout::Registers {
        for (register, piece) in registers(b, vector).into_iter().zip(pieces(b, ty)) {
            for (offset, mut chunk) in chunks(b.vectors, ty, piece) {
                // A short streaming store takes its bytes from a general register.
                if e.flags.contains(Flags::NONTEMPORAL) && !chunk.is_vector() {
                    chunk = chunk.as_int();
                }
                let view = b.reinterpret(register, chunk.element());
                let lane = (offset / chunk.element().bytes()) as usize;
                let value = match chunk.is_vector() {
                    true => b.subvector(view, lane, chunk.lanes()),
                    false => b.extract(view, lane),
                };
                write(b, value, piece.start as u32 * lane_bytes + offset);
            }
        }
    } else if has_byte_view(ty) {
        let bytes = b.reinterpret(vector, Type::I8);
        write(b, bytes, 0);
    } else if ty.bits().is_multiple_of(8) {
        for i in 0..ty.lanes() {
            let scalar = b.extract(vector, i);
            write(b, scalar, i as u32 * lane_bytes);
        }
    } else {
        let bits = b.bitcast(vector, bitcast::integer_as_wide_as(ty)?);
        write(b, bits, 0);
    }
    Some(address)
}

/// The accesses that cover a register's real lanes, widest first: each one's offset and type.
fn chunks(vectors: VectorRegisters, ty: Type, piece: Piece) -> impl Iterator<Item = (u32, Type)> {
    let total = piece.count as u32 * ty.element().bytes();
    let sizes = (0..=total.ilog2()).rev().map(|log| 1 << log).filter(move |size| total & size != 0);
    sizes.map(move |size: u32| {
        let chunk = match size {
            _ if 8 * size >= vectors.narrowest => {
                piece.register.by((8 * size / ty.bits()) as usize)
            }
            _ if piece.register.is_float() => Type::float(8 * size),
            _ => Type::int(8 * size),
        };
        (total & !(2 * size - 1), chunk)
    })
}

/// A register of type `ty` with the bytes of `earlier` up to `offset`, and then `chunk`.
fn place(b: &mut Builder, earlier: Option<Value>, chunk: Value, offset: u32, ty: Type) -> Value {
    let (element, count) = (b.ty(chunk).element(), b.ty(chunk).lanes());
    let lanes = (ty.total_bits() / element.bits()) as usize;
    let vector = match b.ty(chunk).is_vector() {
        true => chunk,
        false => b.make(Op::FromScalar, b.vectors.narrowest_of(element), &[chunk]),
    };
    let Some(earlier) = earlier else {
        let padded = b.subvector(vector, 0, lanes);
        return b.bitcast(padded, ty);
    };
    let (earlier, at) = (b.reinterpret(earlier, element), (offset / element.bytes()) as usize);
    let placed = b.shuffle_by(&[earlier, vector], lanes, |i| match i.checked_sub(at) {
        None => Lane::of(0, i),
        Some(i) if i < count => Lane::of(1, i),
        Some(_) => Lane::Undef,
    });
    b.bitcast(placed, ty)
}
