//! The constant expressions that move lanes, which both readers fold away.

use faro_ir::{Const, Constant, Interner, Result};

/// `extractelement`.
pub fn extract(pool: &mut Interner, [vector, index]: [Const; 2]) -> Result<Const> {
    let lanes = pool.lanes(vector)?;
    pick(pool, &lanes, index)
}

/// `insertelement`.
pub fn insert(pool: &mut Interner, [vector, lane, index]: [Const; 3]) -> Result<Const> {
    let (mut lanes, ty) = (pool.lanes(vector)?, pool.scope().const_type(vector));
    match lanes.get_mut(lane_index(pool, index)?) {
        Some(replaced) => *replaced = lane,
        None => return Ok(pool.constant(ty, Constant::Poison)),
    }
    pool.aggregate(ty, &lanes)
}

/// `shufflevector`.
pub fn shuffle(pool: &mut Interner, [first, second, mask]: [Const; 3]) -> Result<Const> {
    let sources = [pool.lanes(first)?, pool.lanes(second)?].concat();
    let picks = pool.lanes(mask)?.into_iter().map(|index| pick(pool, &sources, index));
    let lanes = picks.collect::<Result<Vec<_>>>()?;
    let scope = pool.scope();
    let ty = pool.shaped_like(scope.const_type(sources[0]), scope.const_type(mask))?;
    pool.aggregate(ty, &lanes)
}

fn pick(pool: &mut Interner, lanes: &[Const], index: Const) -> Result<Const> {
    let (picked, ty) = (lanes.get(lane_index(pool, index)?), pool.scope().const_type(lanes[0]));
    Ok(picked.copied().unwrap_or_else(|| pool.constant(ty, Constant::Poison)))
}

/// An undefined index is out of range.
fn lane_index(pool: &Interner, index: Const) -> Result<usize> {
    match pool.scope().constant(index) {
        Constant::Int(index) => Ok(index.try_into().unwrap_or(usize::MAX)),
        Constant::Undef | Constant::Poison => Ok(usize::MAX),
        _ => faro_ir::bail!("a constant's lane must be chosen by a plain integer"),
    }
}
