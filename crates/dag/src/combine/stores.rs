//! Merges stores of constants to neighbouring bytes.
//!
//! The stores of a run have one base, do not overlap, and have no load or other effect between them.
//! So nothing can tell if they all happen at the last one.

use crate::{Builder, Dag, Expr, Graph, HashMap, Op, Type, Value};

/// Longer runs are cut, which bounds the search for overlaps.
const MAX_RUN: usize = 32;

/// A store of a constant, relative to the base of its run.
#[derive(Clone, Copy)]
struct Piece {
    store: Value,
    offset: i64,
    bytes: i64,
    bits: u64,
}

/// What becomes of each store that is merged: the last of a group does the work of all.
#[derive(Default)]
pub struct Merges(HashMap<Value, Option<Piece>>);

impl Merges {
    pub fn new(dag: &Dag) -> Merges {
        let mut merges = Merges::default();
        let widest =
            if dag.function.avoids_vectors { 8 } else { (dag.vectors.narrowest / 8).into() };
        let (mut run, mut run_base): (Vec<Piece>, _) = (Vec::new(), None);
        for value in dag
            .values()
            .filter(|&value| matches!(dag.op(value), Op::Load) || dag.kind(value).is_root())
        {
            let found = piece(dag, value);
            let overlaps = |new: Piece| {
                run.iter().any(|old| {
                    old.offset < new.offset + new.bytes && new.offset < old.offset + old.bytes
                })
            };
            if run.len() == MAX_RUN
                || !found.is_some_and(|(base, new)| run_base == Some(base) && !overlaps(new))
            {
                merges.merge(&mut run, widest);
            }
            run_base = found.map(|(base, _)| base);
            run.extend(found.map(|(_, new)| new));
        }
        merges
    }

    fn merge(&mut self, run: &mut Vec<Piece>, widest: i64) {
        run.sort_unstable_by_key(|piece| piece.offset);
        let mut rest = &run[..];
        while rest.len() > 1 {
            let (count, merged) = (2..=rest.len())
                .rev()
                .find_map(|count| Some((count, joined(&rest[..count], widest)?)))
                .unwrap_or((1, rest[0]));
            if count > 1 {
                self.0.extend(
                    rest[..count].iter().map(|piece| {
                        (piece.store, (piece.store == merged.store).then_some(merged))
                    }),
                );
            }
            rest = &rest[count..];
        }
        run.clear();
    }

    /// Builds what stands in for the old `store`, if it is merged.
    pub fn apply(&self, b: &mut Builder, old: &Graph, store: Value, e: Expr) -> Option<Value> {
        let (Op::Store, &[address, _]) = e.view() else { return None };
        let Some(merged) = self.0.get(&store)? else { return Some(address) };
        let own_offset = offset_of(old, old.operands(store)[0]).1;
        let ty = if merged.bytes > 8 {
            Type::I64.by(merged.bytes as usize / 8)
        } else {
            Type::int(8 * merged.bytes as u32)
        };
        let address = b.offset(address, merged.offset - own_offset);
        let constant = b.constant(ty, merged.bits);
        Some(b.store(address, constant))
    }
}

fn offset_of(graph: &Graph, address: Value) -> (Value, i64) {
    match graph.view(address) {
        (Op::Add, &[base, offset])
            if let Op::Const(offset) = graph.op(offset)
                && let Ok(offset) = i32::try_from(offset as i64) =>
        {
            (base, offset.into())
        }
        _ => (address, 0),
    }
}

fn piece(dag: &Dag, store: Value) -> Option<(Value, Piece)> {
    let (Op::Store, &[address, stored]) = dag.view(store) else { return None };
    let (ty, bits) = (dag.ty(stored), dag.bits_of(stored)?);
    let (base, offset) = offset_of(dag, address);
    let is_plain =
        !ty.is_vector() && matches!(ty.bits(), 8 | 16 | 32 | 64) && dag.flags(store).is_empty();
    is_plain.then_some((base, Piece { store, offset, bytes: ty.bytes().into(), bits }))
}

/// The one store that does the work of these, if it takes fewer instructions.
fn joined(pieces: &[Piece], widest: i64) -> Option<Piece> {
    let (first, last) = (pieces[0], pieces[pieces.len() - 1]);
    let bytes = last.offset + last.bytes - first.offset;
    if !matches!(bytes, 2 | 4 | 8 | 16)
        || bytes > widest
        || pieces.iter().map(|piece| piece.bytes).sum::<i64>() != bytes
    {
        return None;
    }
    let bits = pieces.iter().fold(0, |bits, piece| {
        bits | u128::from(piece.bits) << (8 * (piece.offset - first.offset))
    });
    let is_immediate = bytes < 8 || i32::try_from(bits as i64).is_ok();
    let pays = if bytes == 16 { bits == 0 } else { is_immediate || pieces.len() > 2 };
    let store = pieces.iter().map(|piece| piece.store).max()?;
    pays.then_some(Piece { store, offset: first.offset, bytes, bits: bits as u64 })
}
