//! Merges stores to neighbouring bytes: of constants, of the parts of one integer, and of
//! neighbouring loads. It also drops a store that a later one of its run overwrites.
//!
//! The stores of a run have one base, do not overlap, and have no load or other effect between them.
//! So nothing can tell if some of them happen later, at the last of their group.

use crate::{Builder, Dag, Expr, Graph, HashMap, Op, Sign, Sweep, Type, Value};

/// Longer runs are cut, which bounds the search for overlaps.
const MAX_RUN: usize = 32;
/// How many nodes apart two loads may be, and still become one.
const MAX_LOAD_DISTANCE: usize = 64;

/// What a store writes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    Constant(u64),
    /// The bytes of an integer from this one up.
    Part(Value, i64),
    /// The same in the opposite order. Only a merged store has it.
    SwappedPart(Value, i64),
    /// What this load reads, and for a merged store the bytes around, from this offset on.
    Loaded(Value, i64),
    Other,
}

/// A store, relative to the base of its run.
#[derive(Clone, Copy)]
struct Piece {
    store: Value,
    offset: i64,
    bytes: i64,
    content: Content,
}

impl Piece {
    fn end(self) -> i64 {
        self.offset + self.bytes
    }

    fn ty(self) -> Type {
        match self.bytes {
            16 => Type::I64.by(2),
            bytes => Type::int(8 * bytes as u32),
        }
    }
}

enum Change {
    Dropped,
    /// The last store of a group does the work of all.
    Store(Piece),
    /// Likewise the last of their loads, from this far beyond its own address.
    Load(Type, i64),
}

#[derive(Default)]
pub struct Merges {
    changes: HashMap<Value, Change>,
    /// The new value of each old one that a merged store is made from, once it is rebuilt.
    sources: HashMap<Value, Value>,
}

impl Merges {
    pub fn new(dag: &Dag, sweep: &Sweep) -> Merges {
        let mut merges = Merges::default();
        let (mut run, mut run_base): (Vec<Piece>, _) = (Vec::new(), None);
        // Uses in a block that cannot be reached are not counted, so its stores must claim no load.
        let matters = |&value: &Value| {
            (matches!(dag.op(value), Op::Load) || dag.kind(value).is_root())
                && dag.cfg.is_reachable(dag.node(value).block)
        };
        for value in dag.values().filter(matters) {
            let Some((base, new)) = piece(dag, sweep, value) else {
                merges.merge(dag, &mut run);
                continue;
            };
            if run_base.replace(base) == Some(base) {
                let is_covered =
                    |old: &mut Piece| new.offset <= old.offset && old.end() <= new.end();
                for old in run.extract_if(.., is_covered) {
                    merges.changes.insert(old.store, Change::Dropped);
                }
            } else {
                merges.merge(dag, &mut run);
            }
            let overlaps = |old: &Piece| old.offset < new.end() && new.offset < old.end();
            if run.len() == MAX_RUN || run.iter().any(overlaps) {
                merges.merge(dag, &mut run);
            }
            run.push(new);
        }
        merges
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    #[inline]
    fn merge(&mut self, dag: &Dag, run: &mut Vec<Piece>) {
        if run.len() > 1 {
            run.sort_unstable_by_key(|piece| piece.offset);
            let mut rest = &run[..];
            while rest.len() > 1 {
                rest = &rest[self.merge_first(dag, rest)..];
            }
        }
        run.clear();
    }

    /// Merges as many of the first pieces as it can, and gives their number.
    fn merge_first(&mut self, dag: &Dag, pieces: &[Piece]) -> usize {
        let adjacent =
            1 + pieces.windows(2).take_while(|two| two[0].end() == two[1].offset).count();
        let mut groups = (2..=adjacent).rev().map(|count| &pieces[..count]);
        let Some((group, merged)) = groups.find_map(|group| Some((group, joined(dag, group)?)))
        else {
            return 1;
        };
        self.changes.extend(group.iter().map(|piece| (piece.store, Change::Dropped)));
        self.changes.insert(merged.store, Change::Store(merged));
        match merged.content {
            Content::Part(source, _) | Content::SwappedPart(source, _) => {
                self.sources.insert(source, Value::NONE);
            }
            Content::Loaded(load, start) => {
                let own = offset_of(dag, dag.operands(load)[0]).1;
                self.changes.insert(load, Change::Load(merged.ty(), start - own));
                self.sources.insert(load, Value::NONE);
            }
            _ => {}
        }
        group.len()
    }

    /// Says what the `old` value has become.
    #[inline]
    pub fn note(&mut self, old: Value, new: Value) {
        if let Some(source @ &mut Value::NONE) = self.sources.get_mut(&old) {
            *source = new;
        }
    }

    /// Builds what stands in for an old load or store, if it is merged.
    pub fn apply(&mut self, b: &mut Builder, old: &Graph, value: Value, e: Expr) -> Option<Value> {
        let (Op::Load | Op::Store, &[address, ..]) = e.view() else { return None };
        let merged = match *self.changes.get(&value)? {
            Change::Dropped => return Some(address),
            Change::Load(ty, distance) => {
                let start = b.offset(address, distance);
                self.sources.insert(value, b.load(ty, start));
                return None;
            }
            Change::Store(merged) => merged,
        };
        let stored = match merged.content {
            Content::Constant(bits) => b.constant(merged.ty(), bits),
            Content::Part(whole, start) => part(b, self.sources[&whole], start, merged.ty()),
            Content::SwappedPart(whole, start) => {
                let part = part(b, self.sources[&whole], start, merged.ty());
                b.unary(Op::ByteSwap, part)
            }
            Content::Loaded(load, _) => self.sources[&load],
            Content::Other => unreachable!("such stores are not merged"),
        };
        let address = b.offset(address, merged.offset - offset_of(old, old.operands(value)[0]).1);
        Some(b.store(address, stored))
    }
}

fn part(b: &mut Builder, whole: Value, start: i64, ty: Type) -> Value {
    let shifted = b.binary_with(Op::Shr(Sign::Unsigned), whole, 8 * start as u64);
    b.make(Op::Trunc, ty, &[shifted])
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

#[inline]
fn piece(dag: &Dag, sweep: &Sweep, store: Value) -> Option<(Value, Piece)> {
    let (Op::Store, &[address, stored]) = dag.view(store) else { return None };
    let (ty, (base, offset)) = (dag.ty(stored), offset_of(dag, address));
    if !dag.flags(store).is_empty() || !ty.bits().is_multiple_of(8) {
        return None;
    }
    let content = match dag.view(stored) {
        _ if ty.is_vector() || !matches!(ty.bits(), 8 | 16 | 32 | 64) => Content::Other,
        (Op::Const(bits), _) => Content::Constant(bits),
        (Op::Load, &[source]) if sweep.uses(stored) == 1 => {
            Content::Loaded(stored, offset_of(dag, source).1)
        }
        (Op::Trunc, &[wide]) => part_of(dag, wide, ty),
        _ => Content::Other,
    };
    Some((base, Piece { store, offset, bytes: ty.bytes().into(), content }))
}

/// The content of `trunc(wide)`.
fn part_of(dag: &Dag, wide: Value, ty: Type) -> Content {
    let (whole, count) = match dag.view(wide) {
        (Op::Shr(_), &[whole, count]) if let Some(count) = dag.bits_of(count) => (whole, count),
        _ => (wide, 0),
    };
    let is_inside = count.saturating_add(ty.bits().into()) <= dag.ty(whole).bits().into();
    if is_inside && count.is_multiple_of(8) && !dag.is_constant(whole) {
        Content::Part(whole, count as i64 / 8)
    } else {
        Content::Other
    }
}

/// The one store that does the work of these adjacent ones, if it takes fewer instructions.
fn joined(dag: &Dag, pieces: &[Piece]) -> Option<Piece> {
    let (first, last) = (pieces[0], pieces[pieces.len() - 1]);
    let bytes = last.end() - first.offset;
    let widest = if dag.function.avoids_vectors { 8 } else { (dag.vectors.narrowest / 8).into() };
    if !matches!(bytes, 2 | 4 | 8 | 16) || bytes > widest {
        return None;
    }
    let are_parts = |whole, start, direction: i64| {
        let place = |piece: &Piece| start + direction * (piece.offset - first.offset);
        bytes <= 8 && pieces.iter().all(|piece| piece.content == Content::Part(whole, place(piece)))
    };
    let content = match first.content {
        Content::Constant(_) => joined_constants(pieces, bytes)?,
        Content::Part(whole, start) if are_parts(whole, start, 1) => first.content,
        Content::Part(whole, top) if pieces.len() as i64 == bytes && are_parts(whole, top, -1) => {
            Content::SwappedPart(whole, top + 1 - bytes)
        }
        Content::Loaded(..) => joined_loads(dag, pieces)?,
        _ => return None,
    };
    let store = pieces.iter().map(|piece| piece.store).max()?;
    Some(Piece { store, offset: first.offset, bytes, content })
}

fn joined_constants(pieces: &[Piece], bytes: i64) -> Option<Content> {
    let bits = pieces.iter().try_fold(0, |bits, piece| match piece.content {
        Content::Constant(own) => {
            Some(bits | u128::from(own) << (8 * (piece.offset - pieces[0].offset)))
        }
        _ => None,
    })?;
    let is_immediate = bytes < 8 || i32::try_from(bits as i64).is_ok();
    let pays = if bytes == 16 { bits == 0 } else { is_immediate || pieces.len() > 2 };
    pays.then_some(Content::Constant(bits as u64))
}

/// The loads must lie side by side as their stores do, and have no effect between them. One that is
/// poison spoils none of the others: only a load of all those bytes, which would be poison too, can
/// come to see the merged value.
fn joined_loads(dag: &Dag, pieces: &[Piece]) -> Option<Content> {
    let Content::Loaded(first, start) = pieces[0].content else { return None };
    let base_of = |load| offset_of(dag, dag.operands(load)[0]).0;
    // The fields of a local were most likely just stored one by one, and a load of several waits
    // until those stores have left the processor's queue.
    let are_fields = pieces.iter().any(|piece| piece.bytes != pieces[0].bytes);
    if are_fields && matches!(dag.op(base_of(first)), Op::Frame(_)) {
        return None;
    }
    let (mut earliest, mut latest) = (first, first);
    for piece in pieces {
        let Content::Loaded(load, offset) = piece.content else { return None };
        if base_of(load) != base_of(first) || offset - start != piece.offset - pieces[0].offset {
            return None;
        }
        (earliest, latest) = (earliest.min(load), latest.max(load));
    }
    // Debug notes may add constants, so those do not count.
    let mut between = (earliest.0..latest.0).map(Value).filter(|&value| !dag.is_constant(value));
    let has_effect =
        between.by_ref().take(MAX_LOAD_DISTANCE).any(|value| dag.kind(value).is_root());
    let is_one_epoch = !has_effect && between.next().is_none();
    is_one_epoch.then_some(Content::Loaded(latest, start))
}
