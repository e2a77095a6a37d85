//! The addresses of gathers and scatters, taken apart.

use crate::{Builder, Dag, Expr, Lane, Op, Sign, Type, Value, Values};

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
                if crate::mask::splat_lane(dag.mask(id)) == Some(Lane::of(0, 0)) =>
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
pub fn of_every_lane(b: &mut Builder, e: Expr) -> Option<Value> {
    let &[addresses, mask, data] = e.operands else { return None };
    if !b.is_all_ones(mask) {
        return None;
    }
    let Addresses { base, indices, sign, scale } = Addresses::of(b, addresses)?;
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
