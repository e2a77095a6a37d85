//! The combiner on every pair of masks up to four lanes. A run on hardware misses a wrong fold
//! whenever a free lane happens to hold the right element, so this compares the masks themselves.

use crate::target::Plain;
use faro_dag::{
    Builder, Dag, Function, Goal, Lane, Op, Scalar, Sweep, Target, Type, Value, combine,
};

/// Every mask of one source whose other lanes are among `free`.
fn masks(lanes: usize, free: &[Lane]) -> Vec<Vec<Lane>> {
    let choices: Vec<Lane> =
        (0..lanes).map(|at| Lane::of(0, at)).chain(free.iter().copied()).collect();
    let mask = |number: usize| {
        (0..lanes as u32)
            .map(|at| choices[number / choices.len().pow(at) % choices.len()])
            .collect()
    };
    (0..choices.len().pow(lanes as u32)).map(mask).collect()
}

/// The lanes of the one loaded vector that a value holds.
fn lanes_of(dag: &Dag, value: Value) -> Vec<Lane> {
    let free = |scalar| match scalar {
        Scalar::Undef => Lane::Undef,
        Scalar::Poison => Lane::Poison,
        Scalar::Bits(bits) => panic!("unexpected {bits}"),
    };
    match dag.view(value) {
        (Op::Load, _) => (0..dag.ty(value).lanes()).map(|at| Lane::of(0, at)).collect(),
        (_, []) => dag.lanes_of(value).unwrap().into_iter().map(free).collect(),
        (Op::Shuffle(id), &[source]) => {
            faro_dag::mask::compose(dag.mask(id), &lanes_of(dag, source)).to_vec()
        }
        other => panic!("unexpected {other:?}"),
    }
}

/// Stores each outer shuffle of the inner one, and that too if it is shared. Checks that what is
/// stored after combining refines what was, and gives the number of shuffles left.
fn combined(dag: &mut Dag, inner: &[Lane], outers: &[Vec<Lane>], is_shared: bool) -> usize {
    let target = &Plain::numbered(2);
    let mut b = Builder::start(dag, Function { goal: Goal::Speed, ..Function::default() }, target);
    let address = target.enter(&mut b)[0];
    let vector = b.load(Type::I32.by(inner.len()), address);
    let first = b.shuffle(&[vector], inner);
    let mut stored: Vec<Value> = outers.iter().map(|outer| b.shuffle(&[first], outer)).collect();
    stored.extend(is_shared.then_some(first));
    let before: Vec<_> = stored.iter().map(|&value| lanes_of(&b, value)).collect();
    for (value, slot) in stored.into_iter().zip(1..) {
        let address = b.offset(address, 16 * slot);
        b.store(address, value);
    }
    target.leave(&mut b, &[]);
    b.finish();

    combine::run(dag, target);
    for store in dag.values().filter(|&value| dag.op(value) == Op::Store) {
        let (address, value) = (dag.operands(store)[0], dag.operands(store)[1]);
        let (before, after) =
            (&before[dag.base_and_offset(address).1 as usize / 16 - 1], lanes_of(dag, value));
        assert!(
            faro_dag::mask::refines(&after, before),
            "{before:?} of {inner:?} became {after:?}"
        );
    }
    let sweep = Sweep::new(dag);
    dag.values()
        .filter(|&value| matches!(dag.op(value), Op::Shuffle(_)) && sweep.uses(value) != 0)
        .count()
}

#[test]
fn a_shuffle_of_a_splat_leaves_one_shuffle() {
    let mut dag = Dag::default();
    for all in (1..=4).map(|lanes| masks(lanes, &[Lane::Poison])) {
        for splat in all.iter().filter(|mask| faro_dag::mask::splat_lane(mask).is_some()) {
            for (outer, is_shared) in
                all.chunks(1).flat_map(|outer| [(outer, false), (outer, true)])
            {
                assert!(combined(&mut dag, splat, outer, is_shared) <= 1, "{outer:?} of {splat:?}");
            }
        }
    }
}

#[test]
fn every_pair_of_masks_is_refined() {
    let mut dag = Dag::default();
    let with_undef = (1..=3).map(|lanes| masks(lanes, &[Lane::Poison, Lane::Undef]));
    for all in with_undef.chain([masks(4, &[Lane::Poison])]) {
        for inner in &all {
            combined(&mut dag, inner, &all, true);
        }
    }
}
