//! The combiner: one backward sweep, then one rebuild through rules that each simplify a node.

mod arithmetic;
mod branch;
mod bytes;
mod carries;
mod cast;
mod compare;
mod demand;
mod divisibility;
mod float;
mod lanes;
mod limits;
mod memory;
mod select;
mod shifts;
mod shuffle;
mod splat;
mod stores;
mod sums;
mod vector;

use crate::{
    Builder, Cfg, Context, Dag, Expr, Flags, Graph, Node, Op, Rewrite, Rules, Sweep, Value,
    legalize, rebuild,
};
use demand::DemandedBits;
use lanes::DemandedLanes;
use splat::LanesToDefine;
use stores::Merges;
use sums::Sums;
pub use vector::Addresses;

/// Rules that are nested deeper than this are not tried, so none can recurse without limit.
const MAX_DEPTH: u32 = 12;

/// Combines a graph whose types may be illegal.
pub fn run(dag: &mut Dag, target: Context) {
    dag.learn_parameter_facts(target);
    Combiner::<false>::run(dag, target);
}

/// Whether every type is legal, and vectors are only copied. No idiom is lost then if
/// [`run_legal`] combines and legalises the graph in one go.
pub fn is_plain(dag: &Dag) -> bool {
    let only_copies_vectors = |value| match (dag.ty(value), dag.op(value)) {
        (_, Op::Reduce(_) | Op::Extract(_) | Op::ExtractAt | Op::MaskedStore(_)) => false,
        (_, Op::Bitcast) if dag.ty(dag.operands(value)[0]).is_vector() => false,
        (ty, op) => !ty.is_vector() || matches!(op, Op::Load) || dag.is_constant(value),
    };
    // A remainder is expanded before its user is seen.
    let tests_remainder = |node: &Node| {
        matches!(node.op, Op::Compare(_)) && matches!(dag.op(node.operands[0]), Op::Rem(_))
    };
    !dag.has_illegal_types
        && (!dag.has_vectors() || dag.values().all(only_copies_vectors))
        && !dag.nodes.iter().any(tests_remainder)
}

/// Combines a graph whose types are legal, and leaves every node legal.
pub fn run_legal(dag: &mut Dag, target: Context) {
    dag.function.has_junk_lanes = true;
    Combiner::<true>::run(dag, target);
}

struct Combiner<const IS_LEGAL: bool> {
    demanded: DemandedBits,
    lanes: DemandedLanes,
    lanes_to_define: LanesToDefine,
    sums: Sums,
    merges: Merges,
    /// The old values that became simpler because their users look at only a part of them.
    simplified: Vec<Value>,
}

impl<const IS_LEGAL: bool> Combiner<IS_LEGAL> {
    fn run(dag: &mut Dag, target: Context) {
        let sweep = Sweep::new(dag);
        let mut combiner = Self {
            demanded: DemandedBits::new(dag, &sweep),
            lanes: DemandedLanes::new(dag, &sweep),
            lanes_to_define: LanesToDefine::new(dag, &sweep),
            merges: Merges::new(dag, &sweep),
            simplified: Vec::new(),
            sums: if IS_LEGAL { Sums::default() } else { Sums::new(dag, &sweep) },
        };
        rebuild(dag, target, &sweep, &mut combiner);
    }
}

impl<const IS_LEGAL: bool> Rewrite for Combiner<IS_LEGAL> {
    const RULES: Rules = if IS_LEGAL { simplify_or_legalize } else { simplify };
    const IS_LEGAL: bool = IS_LEGAL;
    const COMBINES: bool = true;

    fn node(&mut self, b: &mut Builder, old: &Graph, value: Value, e: Expr) -> Value {
        if self.merges.is_empty() {
            return self.simplest(b, old, value, e);
        }
        let merged = self.merges.apply(b, old, value, e);
        let new = merged.unwrap_or_else(|| self.simplest(b, old, value, e));
        self.merges.note(value, new);
        new
    }

    /// The facts are lost if the arguments may change.
    fn parameter(&mut self, b: &mut Builder, old: &Graph, parameter: Value) -> Value {
        let ty = old.ty(parameter);
        if !ty.is_vector()
            || self.is_seen_in_part(old, parameter)
            || self.sums.is_only_summed(old, parameter)
        {
            let new = b.parameter(ty);
            self.merges.note(parameter, new);
            return new;
        }
        b.parameter_with_facts(old, parameter)
    }

    /// A value that is looked at in full is computed from the parts of its operands that were kept,
    /// so it is exact. Any other is not, if it was simplified or has an input that is not.
    fn approximated(&self, old: &Graph, cfg: &Cfg) -> Vec<Value> {
        if self.simplified.is_empty() {
            return Vec::new();
        }
        let mut is_inexact = vec![false; old.node_count()];
        self.simplified.iter().for_each(|value| is_inexact[value.index()] = true);
        for &block in cfg.order() {
            for value in old.body(block) {
                let has_inexact_input = old.operands(value).iter().any(|x| is_inexact[x.index()]);
                is_inexact[value.index()] |= has_inexact_input && self.is_seen_in_part(old, value);
                // These pass round loops, where the walk has yet to see their inputs.
                is_inexact[value.index()] |= self.sums.is_only_summed(old, value);
            }
            for edge in old.edges(block) {
                for (&to, from) in old.parameters(edge.target).iter().zip(old.arguments(edge)) {
                    is_inexact[to.index()] |=
                        is_inexact[from.index()] && self.is_seen_in_part(old, to);
                }
            }
        }
        old.values().filter(|value| is_inexact[value.index()]).collect()
    }
}

impl<const IS_LEGAL: bool> Combiner<IS_LEGAL> {
    /// Builds the old `value`, as simply as its users allow.
    #[inline]
    fn simplest(&mut self, b: &mut Builder, old: &Graph, value: Value, mut e: Expr) -> Value {
        let has_demand = e.ty.is_int() && e.ty.bits() <= 64 && !e.operands.is_empty();
        let demanded = has_demand.then(|| self.demanded.of(old, value));
        let demanded = demanded.filter(|&bits| bits != e.ty.ones());
        // The operands' other bits may have changed, whichever rule rebuilds it.
        if demanded.is_some_and(|bits| !demand::keeps_poison_flags(e, bits)) {
            e.flags -= Flags::POISON;
        }
        if e.ty.is_vector() {
            self.lanes_to_define.apply(b, old, value, &mut e);
            if let Some(simpler) =
                self.sums.simplify(b, value, &mut e).or_else(|| self.lanes.simplify(b, value, e))
            {
                self.simplified.push(value);
                return simpler;
            }
        }
        if let Some(simpler) = demanded.and_then(|bits| demand::simplify(b, e, bits)) {
            self.simplified.push(value);
            return simpler;
        }
        // The rules for scalars are the same before and after legalisation.
        let is_settled = IS_LEGAL && old.node(value).is_combined && !b.involves_vectors(e);
        if is_settled { b.rebuild(e) } else { b.build(e) }
    }

    fn is_seen_in_part(&self, old: &Graph, value: Value) -> bool {
        let ty = old.ty(value);
        (ty.is_int() && ty.bits() <= 64 && self.demanded.of(old, value) != ty.ones())
            || (ty.is_vector() && !self.lanes.wants_all(value, ty))
    }
}

#[inline]
fn simplify(b: &mut Builder, e: Expr) -> Option<Value> {
    if b.depth > MAX_DEPTH || e.operands.is_empty() || b.is_strict(e.op) {
        return None;
    }
    // Until legalisation, the vector rules also look at the scalars that vectors are cast to.
    if b.is_legal && !b.involves_vectors(e) {
        return algebra(b, e);
    }
    shuffle::simplify(b, e)
        .or_else(|| vector::simplify(b, e))
        .or_else(|| { b.target }.combine(b, e))
        .or_else(|| algebra(b, e))
}

#[inline]
fn algebra(b: &mut Builder, e: Expr) -> Option<Value> {
    match e.op {
        Op::And | Op::Or | Op::Select if let Some(one) = compare::joint_test(b, e) => Some(one),
        Op::Add | Op::Sub | Op::Or | Op::Xor => {
            carries::simplify(b, e).or_else(|| arithmetic::simplify(b, e))
        }
        Op::Mul | Op::And => arithmetic::simplify(b, e),
        Op::Shl | Op::Shr(_) => shifts::simplify(b, e),
        Op::FunnelLeft | Op::FunnelRight => shifts::funnel_of_loads(b, e),
        Op::Trunc | Op::Extend(_) => cast::simplify(b, e),
        Op::Compare(_) => divisibility::simplify(b, e).or_else(|| compare::simplify(b, e)),
        Op::FCompare(cond) => float::compare(b, e, cond),
        Op::Select => carries::simplify(b, e).or_else(|| select::simplify(b, e)),
        Op::Load | Op::Store => memory::simplify(b, e),
        Op::Overflows(..) | Op::Min(_) | Op::Max(_) => limits::simplify(b, e),
        Op::Branch => branch::simplify(b, e),
        Op::FNeg | Op::FAdd | Op::FSub | Op::FMul | Op::FDiv => float::simplify(b, e),
        _ => None,
    }
}

/// What the legaliser builds is not combined, so the two cannot undo each other.
fn simplify_or_legalize(b: &mut Builder, e: Expr) -> Option<Value> {
    simplify(b, e).or_else(|| {
        b.rules = legalize::rules;
        let legal = legalize::rules(b, e);
        b.rules = simplify_or_legalize;
        legal
    })
}
