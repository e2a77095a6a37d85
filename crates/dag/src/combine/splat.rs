//! Rules for the users of a splat: a shuffle in which every lane that is not free is the same.
//!
//! In the examples a mask lists lanes of one source, and `_` is poison.

use super::shuffle::resolved;
use crate::mask::{self as lanes, Mask};
use crate::{Builder, Dag, Expr, Graph, Lane, MaskId, Op, Sweep, Type, Value};

/// **A shuffle of a splat folds** to the splat itself, or else to one shuffle of the splat's source.
///
/// The splat may stand in only if it defines every lane that the result does:
///
/// - `[3, 0, _, _]` of `[1, 1, _, 1]` is `[1, 1, _, _]`, for which the splat will do.
/// - `[0, 2, _, _]` of `[2, _, 2, _]` is `[2, 2, _, _]`, whose lane 1 the splat lacks. Where the
///   splat has other users, [`LanesToDefine`] has already made it `[2, 2, 2, _]`, which will do.
///
/// A splat with no other user gives way to the composed mask, which has at least as many free lanes.
pub fn shuffle_of_splat(b: &mut Builder, sources: &[Value], outer: MaskId) -> Option<Value> {
    let &[input] = sources else { return None };
    let (Op::Shuffle(splat), &[source]) = b.view(input) else { return None };
    lanes::splat_lane(b.mask(splat))?;
    let wanted = lanes::compose(b.mask(outer), b.mask(splat));
    let is_reused = !b.has_one_use(input) && lanes::refines(b.mask(splat), &wanted);
    Some(if is_reused { input } else { b.shuffle(&[source], &wanted) })
}

/// **A truncated splat is a shuffle of the truncation**, where fewer lanes are then truncated. The
/// splat's unused operand, `undef` or `poison`, is gone by now.
///
/// - Of a scalar: `trunc (splat i64 %x)` is `splat (trunc %x)`.
/// - To whole bytes, where truncating is only a view: `trunc ([1, 1, _, 1] of <4 x i64>)` to `i32`
///   is `[2, 2, _, 2]` of the same register as `<8 x i32>`.
/// - Otherwise only of a shorter vector.
pub fn trunc_of_splat(b: &mut Builder, ty: Type, input: Value) -> Option<Value> {
    let (Op::Shuffle(id), &[source]) = b.view(input) else { return None };
    let (mask, wide) = (Mask::from(b.mask(id)), b.ty(source));
    lanes::splat_lane(&mask)?;
    let ratio = (wide.bits() / ty.bits()) as usize;
    let is_view = ty.bits().is_multiple_of(8)
        && wide.bits().is_multiple_of(ty.bits())
        && wide.lanes() * ratio <= Type::MAX_LANES;
    let narrow = match b.view(source) {
        (Op::FromScalar, &[scalar]) if !is_view => {
            let scalar = b.make(Op::Trunc, ty.element(), &[scalar]);
            b.make(Op::FromScalar, wide.of(ty), &[scalar])
        }
        _ if is_view => {
            let view = b.reinterpret(source, ty.element());
            return Some(b.shuffle(
                &[view],
                &lanes::substitute(&mask, |_, index| Lane::of(0, index * ratio)),
            ));
        }
        _ if wide.lanes() < ty.lanes() => b.make(Op::Trunc, wide.of(ty), &[source]),
        _ => return None,
    };
    Some(b.shuffle(&[narrow], &mask))
}

/// The poison lanes of each shared splat that a shuffle of it wants defined.
///
/// Defining a poison lane refines the splat, so it is right for all its users at once. It has to be
/// found backward, since the splat is rebuilt before them. Only wanted lanes are defined: filling
/// `[_, _, 3, 3]` would turn a `vpermilpd` into a move across halves.
pub struct LanesToDefine {
    /// Sorted: a splat, and one of its lanes.
    wanted: Vec<(Value, usize)>,
}

impl LanesToDefine {
    pub fn new(dag: &Dag, sweep: &Sweep) -> LanesToDefine {
        let mut wanted = Vec::new();
        if !dag.has_vectors() {
            return LanesToDefine { wanted };
        }
        for user in dag.values() {
            let (Op::Shuffle(outer), sources) = dag.view(user) else { continue };
            for (position, &input) in sources.iter().enumerate() {
                let (Op::Shuffle(inner), inner_sources) = dag.view(input) else { continue };
                if sweep.uses(user) == 0 || sweep.uses(input) < 2 || dag.ty(input) != dag.ty(user) {
                    continue;
                }
                let splat = resolved(dag, inner_sources, inner);
                let Some(lane) = lanes::splat_lane(&splat) else { continue };
                // A lane of any other source is as good as a zero here: the splat will not do.
                let result = lanes::substitute(&resolved(dag, sources, outer), |source, index| {
                    if source == position { splat[index] } else { Lane::Zero }
                });
                let is_wanted = |at: &usize| splat[*at] == Lane::Poison && result[*at] == lane;
                if (0..splat.len()).all(|at| splat[at].refines(result[at]) || is_wanted(&at)) {
                    wanted.extend((0..splat.len()).filter(is_wanted).map(|at| (input, at)));
                }
            }
        }
        wanted.sort_unstable();
        LanesToDefine { wanted }
    }

    fn lanes_of(&self, splat: Value) -> &[(Value, usize)] {
        let rest = &self.wanted[self.wanted.partition_point(|&(other, _)| other < splat)..];
        &rest[..rest.partition_point(|&(other, _)| other == splat)]
    }

    /// Defines the wanted lanes of `e`, which is the old node `value` being rebuilt. A lane that it
    /// takes from another's newly defined lane stays poison, or each could call for one more.
    #[inline]
    pub fn apply(&self, b: &mut Builder, old: &Graph, value: Value, e: &mut Expr) {
        let (Op::Shuffle(id), false) = (e.op, self.wanted.is_empty()) else { return };
        let mut mask = lanes::substitute(&resolved(b, e.operands, id), |source, index| {
            let input = old.operands(value)[source];
            if self.lanes_of(input).contains(&(input, index)) {
                Lane::Poison
            } else {
                Lane::of(source, index)
            }
        });
        if let Some(lane) = lanes::splat_lane(&mask) {
            self.lanes_of(value).iter().for_each(|&(_, at)| mask[at] = lane);
        }
        e.op = Op::Shuffle(MaskId(b.dag.tables.masks.intern(&mask)));
    }
}
