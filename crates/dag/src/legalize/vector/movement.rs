//! Moving lanes: shuffles, and scalars in and out of vectors.

use super::layout::{Layout, assemble, registers};
use super::layout::{carrier, pieces};
use super::{layout, mask};
use crate::legalize::join;
use crate::{Block, Expr, HashMap};
use crate::{Builder, IntCond, Kind, Lane, MaskId, Op, Scalar, Sign, Type, Value, Values};
use smallvec::SmallVec;

const PROMOTED: &str = "odd lanes are moved in the vector that holds them";

/// What an undef lane of a shuffle's result may become.
#[derive(Clone, Copy, PartialEq, Eq)]
enum UndefLanes {
    /// Anything, even a source's lane that might be poison, since nothing reads it.
    Unread,
    NotPoison,
}

pub fn shuffle(b: &mut Builder, ty: Type, sources: &[Value], id: MaskId) -> Value {
    let lanes: SmallVec<[Lane; 32]> = b.mask(id).into();
    match Layout::of(ty) {
        Layout::Registers => {
            // A source's lane might be poison, and so might its padding. That may stand in for undef
            // only within an expansion, which never reads what it pads with.
            let seen = if b.depth > 1 { b.ty(sources[0]).lanes() } else { lanes.len() };
            let has_gap = lanes.iter().take(seen).any(|&x| x == Lane::Undef);
            let undef = if has_gap { UndefLanes::NotPoison } else { UndefLanes::Unread };
            let pieces = pieces(b, ty);
            let sources: SmallVec<[Values; 2]> = sources.iter().map(|&x| registers(b, x)).collect();
            let register = |piece: layout::Piece| {
                let lanes = &lanes[piece.start..][..piece.count];
                shuffle_register(b, piece.register, &sources, lanes, undef)
            };
            let shuffled: Values = pieces.map(register).collect();
            assemble(b, ty, &shuffled)
        }
        Layout::Mask => mask::shuffle(b, sources, &lanes),
        Layout::Promoted => unreachable!("{PROMOTED}"),
        Layout::Scalars => {
            let pick = |&lane: &Lane| match lane {
                Lane::From { source, index } => b.extract(sources[source as usize], index.into()),
                Lane::Zero => b.constant(ty.element(), 0),
                Lane::Undef => b.make(Op::Undef, ty.element(), &[]),
                Lane::Poison => b.make(Op::Poison, ty.element(), &[]),
            };
            let scalars: Values = lanes.iter().map(pick).collect();
            join(b, ty, &scalars)
        }
    }
}

/// One register of a shuffle's result, from just the registers that it reads. If no lane
/// moves and its undef lanes allow, it is a source's own register.
fn shuffle_register(
    b: &mut Builder,
    ty: Type,
    sources: &[Values],
    lanes: &[Lane],
    undef: UndefLanes,
) -> Value {
    let full = b.vectors.most_lanes(ty);
    let mut read = Values::new();
    let mut mask = SmallVec::<[Lane; 32]>::from_elem(Lane::Undef, ty.lanes());
    for (new, &old) in mask.iter_mut().zip(lanes) {
        *new = old;
        if let Lane::From { source, index } = old {
            let register = sources[source as usize][index as usize / full];
            if !read.contains(&register) {
                read.push(register);
            }
            let source = read.iter().take_while(|&&other| other != register).count();
            *new = Lane::of(source, index as usize % full);
        }
    }
    let stays = mask.iter().enumerate().all(|(i, &lane)| lane.is_free() || lane == Lane::of(0, i));
    match *read {
        [] => read.push(b.constant(ty, 0)),
        [only] if undef == UndefLanes::Unread && stays && b.ty(only) == ty => {
            let (Op::Shuffle(inner), earlier) = b.view(only) else { return only };
            // What was joined only to be cut apart again is not joined.
            let cuts_join = earlier.len() > 1 && mask.contains(&Lane::Undef);
            let exposes_poison =
                lanes.iter().zip(b.mask(inner)).any(|pair| pair == (&Lane::Undef, &Lane::Poison));
            if !cuts_join && !exposes_poison {
                return only;
            }
            let lanes = crate::mask::compose(&mask, b.mask(inner));
            let earlier: SmallVec<[Values; 2]> = earlier.iter().map(|&x| [x][..].into()).collect();
            let undef = if exposes_poison { UndefLanes::NotPoison } else { UndefLanes::Unread };
            return shuffle_register(b, ty, &earlier, &lanes, undef);
        }
        _ => {}
    }
    b.shuffle(&read, &mask)
}

pub fn build(b: &mut Builder, ty: Type, scalars: &[Value]) -> Value {
    match Layout::of(ty) {
        Layout::Promoted => unreachable!("{PROMOTED}"),
        Layout::Scalars => join(b, ty, scalars),
        Layout::Mask => {
            let element = Type::int(mask::default_width(b, ty));
            let wide: Values =
                scalars.iter().map(|&x| b.convert(Sign::Unsigned, x, element)).collect();
            let bits = b.make(Op::Build, ty.of(element), &wide);
            let lanes = b.negate(bits);
            mask::from_lanes(b, lanes)
        }
        Layout::Registers => {
            let built: Values = pieces(b, ty)
                .map(|piece| {
                    build_register(b, piece.register, &scalars[piece.start..][..piece.count])
                })
                .collect();
            assemble(b, ty, &built)
        }
    }
}

/// A shuffle of one vector for all the constants, and one for each other scalar.
fn build_register(b: &mut Builder, ty: Type, scalars: &[Value]) -> Value {
    let narrow = b.vectors.narrowest_of(ty);
    let constant =
        |i: usize| scalars.get(i).and_then(|&x| b.lane_of(x, 0)).unwrap_or(Scalar::Undef);
    let constants: SmallVec<[Scalar; 32]> = (0..ty.lanes()).map(constant).collect();
    let mut sources: SmallVec<[Values; 8]> = SmallVec::new();
    sources.push([b.lanes_constant(ty, &constants)][..].into());
    let mut lanes = SmallVec::<[Lane; 32]>::new();
    for (i, &scalar) in scalars.iter().enumerate() {
        lanes.push(match b.lane_of(scalar, 0) {
            Some(Scalar::Bits(0)) => Lane::Zero,
            Some(Scalar::Bits(_)) => Lane::of(0, i),
            Some(_) => Lane::Undef,
            None => {
                let scalar = b.bitcast(scalar, ty.element());
                sources.push([b.make(Op::FromScalar, narrow, &[scalar])][..].into());
                Lane::of(sources.len() - 1, 0)
            }
        });
    }
    shuffle_register(b, ty, &sources, &lanes, UndefLanes::Unread)
}

pub fn from_scalar(b: &mut Builder, ty: Type, scalar: Value) -> Value {
    let held: Values = match Layout::of(ty) {
        Layout::Promoted => unreachable!("{PROMOTED}"),
        Layout::Mask => return join(b, ty, &[scalar]),
        Layout::Scalars => {
            let undef = b.make(Op::Undef, ty.element(), &[]);
            (0..ty.lanes()).map(|i| if i == 0 { scalar } else { undef }).collect()
        }
        Layout::Registers => {
            let scalar = b.bitcast(scalar, carrier(ty).element());
            let pieces = pieces(b, ty);
            let register = |piece: layout::Piece| match piece.start {
                0 => b.make(Op::FromScalar, piece.register, &[scalar]),
                _ => b.make(Op::Undef, piece.register, &[]),
            };
            pieces.map(register).collect()
        }
    };
    join(b, ty, &held)
}

pub fn extract(b: &mut Builder, vector: Value, lane: usize) -> Value {
    let ty = b.ty(vector);
    if b.op(vector) != Op::Parts && b.op(vector).kind() == Kind::Constant {
        return b.make(b.op(vector), ty.element(), &[]);
    }
    match Layout::of(ty) {
        Layout::Promoted => unreachable!("{PROMOTED}"),
        Layout::Scalars => b.operands(vector)[lane],
        Layout::Mask => mask::extract(b, vector, lane),
        Layout::Registers if b.is_legal_type(ty) => {
            let count = b.vectors.narrowest_of(ty).lanes();
            let narrow = b.subvector(vector, lane / count * count, count);
            b.extract(narrow, lane % count)
        }
        Layout::Registers => {
            let full = b.vectors.most_lanes(ty);
            let scalar = b.extract(b.operands(vector)[lane / full], lane % full);
            b.bitcast(scalar, ty.element())
        }
    }
}

/// The slot that each vector has been copied to for indexing, and the block that did so.
#[derive(Default)]
pub struct Spills(HashMap<Value, (Value, Block)>);

impl Spills {
    /// An `ExtractAt`, which uses an earlier copy of its vector if there is one.
    ///
    /// The vector is made before the copy, which dominates this place. So no path leads from a new
    /// value of the vector to here without copying it again, and nothing else writes the slot.
    #[inline]
    pub fn extract_at(&mut self, b: &mut Builder, e: Expr) -> Option<Value> {
        let (Op::ExtractAt, &[vector, index]) = e.view() else { return None };
        if Layout::of(b.ty(vector)) != Layout::Registers {
            return None;
        }
        let slot = match self.0.get(&vector) {
            Some(&(slot, block))
                if block == b.block()
                    || b.scope.is_some_and(|here| b.cfg.dominates(block, here)) =>
            {
                slot
            }
            _ => spill(b, vector),
        };
        if self.0.get(&vector).is_none_or(|&(earlier, _)| earlier != slot) {
            self.0.insert(vector, (slot, b.block()));
        }
        let address = b.lane_address(slot, room_for(b.ty(vector)), index);
        Some(b.load(e.ty, address))
    }
}

/// A slot has this many lanes, so that a mask keeps any index inside it.
fn room_for(ty: Type) -> Type {
    ty.by(ty.lanes().next_power_of_two())
}

/// Copies a vector to a new slot, and gives its address.
fn spill(b: &mut Builder, vector: Value) -> Value {
    let room = room_for(b.ty(vector));
    let slot = b.temporary(room.bytes().max(b.vectors.narrowest / 8).into(), 16);
    let offsets = (0..).step_by(b.vectors.widest as usize / 8);
    for (register, offset) in registers(b, vector).into_iter().zip(offsets) {
        let address = b.offset(slot, offset);
        b.store(address, register);
    }
    slot
}

pub fn extract_at(b: &mut Builder, vector: Value, index: Value) -> Value {
    let ty = b.ty(vector);
    match Layout::of(ty) {
        Layout::Registers => {
            let slot = spill(b, vector);
            let address = b.lane_address(slot, room_for(ty), index);
            b.load(ty.element(), address)
        }
        Layout::Mask if ty.lanes() <= 64 => {
            let bits = b.bitcast(vector, Type::int(ty.lanes() as u32));
            let bits = b.convert(Sign::Unsigned, bits, Type::I64);
            let shifted = b.binary(Op::Shr(Sign::Unsigned), bits, index);
            b.convert(Sign::Unsigned, shifted, Type::I1)
        }
        Layout::Mask => {
            let bytes = mask::to_lanes(b, vector, 8);
            let byte = extract_at(b, bytes, index);
            b.convert(Sign::Unsigned, byte, Type::I1)
        }
        Layout::Promoted => unreachable!("{PROMOTED}"),
        Layout::Scalars => (1..ty.lanes()).fold(b.extract(vector, 0), |earlier, lane| {
            let (is_here, scalar) = (is_lane(b, index, lane), b.extract(vector, lane));
            b.select(is_here, scalar, earlier)
        }),
    }
}

pub fn insert_at(b: &mut Builder, vector: Value, scalar: Value, index: Value) -> Value {
    let ty = b.ty(vector);
    match Layout::of(ty) {
        // A blend, since loading a vector just after a store to one of its lanes stalls.
        Layout::Registers if ty.total_bits() <= 2 * b.vectors.widest => {
            let index = b.convert(Sign::Unsigned, index, ty.as_int().element());
            let indices = b.splat(index, ty.lanes());
            let numbers = b.constant_by(ty.as_int(), |i| i as u64);
            let is_here = b.compare(IntCond::Eq, indices, numbers);
            let copies = b.splat(scalar, ty.lanes());
            b.select(is_here, copies, vector)
        }
        Layout::Registers => {
            let slot = spill(b, vector);
            let address = b.lane_address(slot, room_for(ty), index);
            b.store(address, scalar);
            b.load(ty, slot)
        }
        Layout::Mask => {
            let lanes = mask::to_lanes(b, vector, mask::own_width(b, vector));
            let scalar = b.convert(Sign::Signed, scalar, b.ty(lanes).element());
            let inserted = insert_at(b, lanes, scalar, index);
            mask::from_lanes(b, inserted)
        }
        Layout::Promoted => unreachable!("{PROMOTED}"),
        Layout::Scalars if ty.lanes() == 1 => join(b, ty, &[scalar]),
        Layout::Scalars => {
            let choose = |lane| {
                let (is_here, old) = (is_lane(b, index, lane), b.extract(vector, lane));
                b.select(is_here, scalar, old)
            };
            let scalars: Values = (0..ty.lanes()).map(choose).collect();
            join(b, ty, &scalars)
        }
    }
}

fn is_lane(b: &mut Builder, index: Value, lane: usize) -> Value {
    b.compare_with(IntCond::Eq, index, lane as u64)
}
