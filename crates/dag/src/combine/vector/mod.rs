//! Rules for vectors as wholes: scalars out of them, masks, reductions and loads.

use crate::*;

pub fn simplify(b: &mut Builder, e: Expr) -> Option<Value> {
    match e.view() {
        (Op::Extract(lane), &[x]) => extraction(b, x, lane as usize),
        _ if b.is_legal() => None,
        (Op::ExtractAt, &[x, index]) => extraction_from_memory(b, x, index),
        (Op::Bitcast, &[x]) => load_as(b, x, e.ty),
        (Op::Store, &[address, x]) => store_uncast(b, e, address, x),
        (Op::Compare(cond @ (IntCond::Eq | IntCond::Ne)), &[bits, y]) => {
            any_or_all(b, cond, bits, y)
        }
        (Op::Reduce(kind), &[x]) => reduction(b, kind, x),
        (Op::MaskedLoad(Spread::Scattered) | Op::MaskedStore(Spread::Scattered), _) => {
            known_scatter(b, e)
        }
        _ if !e.ty.is_vector() => None,
        (Op::Shuffle(id), &[x]) => shuffle_of_cleared_lanes(b, id, x),
        (Op::Select, &[mask, yes, no]) => constant_blend(b, mask, yes, no),
        (Op::Add | Op::Sub, &[x, y]) => count_with_mask(b, e.op, x, y),
        (Op::IntToFloat(sign), &[x]) if b.op(x) == Op::FloatToInt(sign) => round_trip(b, e.ty, x),

        (Op::Min(sign) | Op::Max(sign), &[x, y]) => extreme_with_edge(b, e.op, sign, x, y),
        _ => None,
    }
}

/// The address, if the value is a load of whole bytes that may be replaced here.
fn sole_load(b: &Builder, x: Value) -> Option<Value> {
    let (Op::Load, &[address]) = b.view(x) else { return None };
    (b.has_one_use(x) && b.is_in_epoch(x) && b.ty(x).bits().is_multiple_of(8)).then_some(address)
}

fn extraction(b: &mut Builder, x: Value, lane: usize) -> Option<Value> {
    let element = b.ty(x).element();
    if lane >= b.ty(x).lanes() {
        return None;
    }
    match b.view(x) {
        (Op::Build, scalars) => Some(scalars[lane]),
        (Op::FromScalar, &[scalar]) if lane == 0 => Some(scalar),
        (Op::Shuffle(id), sources) => Some(match b.mask(id)[lane] {
            Lane::From { source, index } => {
                let source = sources[usize::from(source)];
                // The legaliser made this shuffle to reach the high half, so only skip it for better.
                if b.is_legal() && u32::from(index) * element.bits() >= 128 {
                    return low_origin(b, source, index.into())
                        .map(|(origin, lane)| b.extract(origin, lane));
                }
                b.extract(source, index.into())
            }
            Lane::Zero => b.constant(element, 0),
            Lane::Undef => b.make(Op::Undef, element, &[]),
            Lane::Poison => b.make(Op::Poison, element, &[]),
        }),
        (Op::Bitcast, &[inner]) => match b.view(inner) {
            (Op::FromScalar, &[scalar]) => (lane == 0 && b.ty(scalar) == element).then_some(scalar),
            _ => extraction_of_run(b, inner, element, lane),
        },
        // Lane 0 of a float vector is a scalar already.
        (Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::Sqrt | Op::Fma, operands)
            if lane == 0 && b.has_one_use(x) =>
        {
            let (op, flags, operands) = (b.op(x), b.flags(x), Values::from(operands));
            let scalars: Values = operands.iter().map(|&operand| b.extract(operand, 0)).collect();
            Some(b.build(Expr::new(op, element, &scalars).with_flags(flags)))
        }
        _ => None,
    }
}

/// Where a shuffle's lane comes from, if that is the low half of a register.
fn low_origin(b: &Builder, shuffle: Value, lane: usize) -> Option<(Value, usize)> {
    let (Op::Shuffle(id), sources) = b.view(shuffle) else { return None };
    let Lane::From { source, index } = b.mask(id)[lane] else { return None };
    (u32::from(index) * b.ty(shuffle).bits() < 128)
        .then(|| (sources[usize::from(source)], index.into()))
}

/// A lane that is several of a shuffle's, which lay side by side in its source too.
fn extraction_of_run(b: &mut Builder, shuffle: Value, element: Type, lane: usize) -> Option<Value> {
    let (Op::Shuffle(id), sources) = b.view(shuffle) else { return None };
    let bits = b.ty(shuffle).bits();
    let ratio = element.bits().is_multiple_of(bits).then_some((element.bits() / bits) as usize)?;
    let run = &b.mask(id)[lane * ratio..][..ratio];
    let Lane::From { source, index } = run[0] else { return None };
    let (source, index) = (usize::from(source), usize::from(index));
    let is_run = run.iter().enumerate().all(|(i, &next)| next == Lane::of(source, index + i));
    let source = sources[source];
    let is_aligned = index.is_multiple_of(ratio) && b.ty(source).lanes().is_multiple_of(ratio);
    (is_run && is_aligned && index as u32 * bits < 128).then(|| {
        let view = b.reinterpret(source, element);
        b.extract(view, index / ratio)
    })
}

fn extraction_from_memory(b: &mut Builder, x: Value, index: Value) -> Option<Value> {
    let (ty, address) = (b.ty(x), sole_load(b, x)?);
    let address = b.lane_address(address, ty, index);
    Some(b.load(ty.element(), address))
}

/// A load goes straight to the kind of register that it is cast for.
fn load_as(b: &mut Builder, x: Value, ty: Type) -> Option<Value> {
    let crosses = b.ty(x).is_vector() != ty.is_vector() && ty.bits().is_multiple_of(8);
    let address = sole_load(b, x).filter(|_| crosses)?;
    Some(b.load(ty, address))
}

fn store_uncast(b: &mut Builder, e: Expr, address: Value, x: Value) -> Option<Value> {
    let (Op::Bitcast, &[inner]) = b.view(x) else { return None };
    let crosses =
        b.ty(x).is_vector() != b.ty(inner).is_vector() && b.ty(inner).bits().is_multiple_of(8);
    crosses.then(|| b.build(Expr { operands: &[address, inner], ..e }))
}

/// `bitcast mask != 0` is "any" and `bitcast mask == -1` is "all", which need no bits in order.
fn any_or_all(b: &mut Builder, cond: IntCond, bits: Value, y: Value) -> Option<Value> {
    let (Op::Bitcast, &[mask]) = b.view(bits) else { return None };
    if b.ty(mask).element() != Type::I1 || b.ty(bits).is_vector() || !b.has_one_use(bits) {
        return None;
    }
    let (kind, holds_for) = match () {
        _ if b.is_zero(y) => (Reduction::Or, IntCond::Ne),
        _ if b.is_all_ones(y) => (Reduction::And, IntCond::Eq),
        _ => return None,
    };
    let reduced = b.make(Op::Reduce(kind), Type::I1, &[mask]);
    Some(if cond == holds_for { reduced } else { b.not(reduced) })
}

fn reduction(b: &mut Builder, kind: Reduction, x: Value) -> Option<Value> {
    let (ty, element) = (b.ty(x), b.ty(x).element());
    match (kind, b.view(x)) {
        // The sum of a mask is a count of bits.
        (Reduction::Add, (Op::Extend(sign), &[mask]))
            if b.ty(mask).bits() == 1 && (2..=64).contains(&ty.lanes()) =>
        {
            let bits = b.bitcast(mask, Type::int(ty.lanes() as u32));
            let bits = b.convert(
                Sign::Unsigned,
                bits,
                if ty.lanes() > 32 { Type::I64 } else { Type::I32 },
            );
            let count = b.unary(Op::CountOnes, bits);
            let count = b.convert(Sign::Unsigned, count, element);
            Some(if sign == Sign::Signed { b.negate(count) } else { count })
        }
        // Zeros at the end add nothing.
        (Reduction::Add, (Op::Shuffle(id), sources)) if b.mask(id).last() == Some(&Lane::Zero) => {
            let count = b.mask(id).iter().rposition(|&lane| lane != Lane::Zero)? + 1;
            let (sources, mask) = (Values::from(sources), faro_lanes::Mask::from(b.mask(id)));
            let front = count.is_power_of_two().then(|| b.shuffle(&sources, &mask[..count]))?;
            Some(b.make(Op::Reduce(kind), element, &[front]))
        }
        // Halves of quadwords whose sum cannot carry.
        (Reduction::Add, (Op::Bitcast, &[wide]))
            if b.ty(wide) == Type::I64.by(ty.lanes().div_ceil(2)) && ty.bits() == 32 =>
        {
            let fits = b.max_value(wide) <= u64::from(u32::MAX);
            let sum = fits.then(|| b.make(Op::Reduce(kind), Type::I64, &[wide]))?;
            Some(b.convert(Sign::Unsigned, sum, element))
        }
        _ => None,
    }
}

/// A shuffle can clear lanes itself, where its source was masked to do so.
fn shuffle_of_cleared_lanes(b: &mut Builder, id: MaskId, x: Value) -> Option<Value> {
    let (Op::And, &[inner, kept]) = b.view(x) else { return None };
    let through = |&lane: &Lane| match lane {
        Lane::From { index, .. } => match b.lane_of(kept, index.into())? {
            Scalar::Bits(bits) if bits != 0 => (bits == b.ty(x).ones()).then_some(lane),
            _ => Some(Lane::Zero),
        },
        _ => Some(lane),
    };
    let mask: faro_lanes::Mask = b.mask(id).iter().map(through).collect::<Option<_>>()?;
    b.has_one_use(x).then(|| b.shuffle(&[inner], &mask))
}

fn constant_blend(b: &mut Builder, mask: Value, yes: Value, no: Value) -> Option<Value> {
    let lanes = b.lanes_of(mask).filter(|_| b.ty(mask).is_vector())?;
    Some(b.shuffle_by(&[yes, no], lanes.len(), |i| {
        Lane::of(usize::from(lanes[i] == Scalar::Bits(0)), i)
    }))
}

/// `x + zext mask` => `x - sext mask`, since a mask's lanes are -1 already.
fn count_with_mask(b: &mut Builder, op: Op, x: Value, y: Value) -> Option<Value> {
    let mask_of = |value| match b.view(value) {
        (Op::Extend(Sign::Unsigned), &[mask]) if b.ty(mask).bits() == 1 && b.has_one_use(value) => {
            Some(mask)
        }
        _ => None,
    };
    let (x, mask) = mask_of(y)
        .map(|mask| (x, mask))
        .or_else(|| Some((y, mask_of(x).filter(|_| op == Op::Add)?)))?;
    let lanes = b.convert(Sign::Signed, mask, b.ty(x));
    Some(b.binary(if op == Op::Add { Op::Sub } else { Op::Add }, x, lanes))
}

/// A float that goes through bytes or words may as well stay in the `i32` that it is converted to.
fn round_trip(b: &mut Builder, ty: Type, narrow: Value) -> Option<Value> {
    if !(2..32).contains(&b.ty(narrow).bits()) || !b.has_one_use(narrow) {
        return None;
    }
    let whole = b.make(Op::FloatToInt(Sign::Signed), ty.of(Type::I32), &[b.operands(narrow)[0]]);
    Some(b.make(Op::IntToFloat(Sign::Signed), ty, &[whole]))
}

/// A minimum or a maximum with the least or the greatest number.
fn extreme_with_edge(b: &Builder, op: Op, sign: Sign, x: Value, y: Value) -> Option<Value> {
    let ty = b.ty(x);
    let rank = b.bits_of(y)? ^ if sign == Sign::Signed { ty.sign_bit() } else { 0 };
    (rank == 0 || rank == ty.ones()).then_some(if (rank == 0) == (op == Op::Min(sign)) {
        y
    } else {
        x
    })
}

/// The addresses of a gather or a scatter, as `base + scale * index`.
#[derive(Clone, Copy)]
pub struct Addresses {
    pub base: Value,
    /// Extended to 64 bits as `sign` says.
    pub indices: Value,
    pub sign: Sign,
    pub scale: u64,
}

impl Addresses {
    pub fn of(dag: &Dag, addresses: Value) -> Option<Addresses> {
        let (Op::Add, &[x, y]) = dag.view(addresses) else { return None };
        let scalar_in = |vector| match dag.view(vector) {
            (Op::Shuffle(id), &[source])
                if faro_lanes::splat_lane(dag.mask(id)) == Some(Lane::of(0, 0)) =>
            {
                (dag.op(source) == Op::FromScalar).then(|| dag.operands(source)[0])
            }
            _ => None,
        };
        let (base, offsets) =
            [(x, y), (y, x)].into_iter().find_map(|(x, y)| Some((scalar_in(x)?, y)))?;
        let shifted = dag
            .with_constant(Op::Shl, offsets)
            .map(|(x, count)| (x, 1u64.unbounded_shl(count as u32)));
        let (indices, scale) =
            shifted.or(dag.with_constant(Op::Mul, offsets)).unwrap_or((offsets, 1));
        Some(match dag.view(indices) {
            (Op::Extend(sign), &[narrow]) => Addresses { base, indices: narrow, sign, scale },
            _ => Addresses { base, indices, sign: Sign::Signed, scale },
        })
    }
}

/// With every lane on, a gather or scatter is scalar accesses, whose addresses do the arithmetic.
fn known_scatter(b: &mut Builder, e: Expr) -> Option<Value> {
    let &[addresses, mask, data] = e.operands else { return None };
    let Addresses { base, indices, sign, scale } =
        Addresses::of(b, addresses).filter(|_| b.is_all_ones(mask))?;
    let ty = b.ty(data);
    let access = |i| {
        let index = b.extract(indices, i);
        let index = b.convert(sign, index, Type::I64);
        let offset = b.binary_with(Op::Mul, index, scale);
        let address = b.binary(Op::Add, base, offset);
        if e.ty != Type::VOID {
            return b.load(ty.element(), address);
        }
        let scalar = b.extract(data, i);
        b.store(address, scalar)
    };
    let lanes: Values = (0..ty.lanes()).map(access).collect();
    Some(if e.ty == Type::VOID { base } else { b.make(Op::Build, ty, &lanes) })
}
