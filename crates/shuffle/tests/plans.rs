//! The planner through its interface. It checks every plan itself, so a plan that is returned is
//! right; these tests ask that there always is one, and that known good sequences are found.

use faro_isa::Cpu;
use faro_shuffle::{Avx512, Byte, Effort, Graph, LoopContext, Map, Planner, Source, Step, Tuning};
use fastrand::Rng;
use std::rc::Rc;

/// A mask entry that is neither a lane nor free.
const Z: i32 = -2;
const U: i32 = -1;

/// A mask of elements of `size` bytes, over values that each have `count` of them.
fn map(size: usize, count: usize, mask: &[i32]) -> Map {
    Map::from_fn(|at| match mask.get(at / size).copied().unwrap_or(U) {
        U => Byte::FREE,
        Z => Byte::ZERO,
        lane => Byte::of(lane as usize / count, lane as usize % count * size + at % size),
    })
}

fn outputs(sources: Vec<Source>, maps: impl IntoIterator<Item = Map>) -> Graph {
    let mut graph = Graph { sources, ..Graph::default() };
    graph.outputs = maps.into_iter().map(|map| graph.push(map)).collect();
    graph
}

fn mnemonics(graph: &Graph, tuning: Tuning) -> Vec<&'static str> {
    let solution = Planner::default().plan(graph, tuning).unwrap();
    let name =
        |step: &Step| if let Step::Apply { form, .. } = step { Some(form.op.name()) } else { None };
    solution.plan.steps().filter_map(name).collect()
}

#[test]
fn known_short_sequences_are_found() {
    let cases: [(Cpu, usize, &[i32], &str); 13] = [
        (Cpu::Haswell, 4, &[0, U, 2, U], ""),
        (Cpu::Haswell, 4, &[1, 2, 3, 4], "vpalignr"),
        (Cpu::Haswell, 4, &[0, 0, 0, 0], "vpbroadcastd"),
        (Cpu::Haswell, 4, &[2, 2, 2, 2], "vpshufd"),
        (Cpu::Haswell, 4, &[6, Z, 2, 3], "vinsertps"),
        (Cpu::Haswell, 2, &[1, Z, 3, Z, 5, Z, 7, Z], "vpsrld"),
        (Cpu::Haswell, 8, &[1, 3, 5, 7], "vpunpckhqdq vpermq"),
        (Cpu::Haswell, 8, &[3, 0, 1, 2], "vpermq"),
        (
            Cpu::Haswell,
            2,
            &[8, 8, 9, 9, 10, 10, 11, 11, 12, 12, 13, 13, 14, 14, 15, 15],
            "vpermq vpunpcklwd",
        ),
        (Cpu::Zen3, 8, &[2, 3, 0, 1], "vperm2i128"),
        (Cpu::Zen3, 8, &[3, 0, 1, 2], "vperm2i128 vpalignr"),
        (Cpu::Haswell, 4, &[0, Z, 1, Z, 2, Z, 3, Z], "vpmovzxdq"),
        (Cpu::Haswell, 4, &[7, 8, 3, 14, 1, 10, 5, 12], "vpblendd vpermd"),
    ];
    for (cpu, size, mask, expected) in cases {
        let graph = outputs(vec![Source::REGISTER; 2], [map(size, mask.len(), mask)]);
        let found = mnemonics(&graph, Tuning { cpu, ..Tuning::default() });
        assert_eq!(found.join(" "), expected, "{mask:?} on {cpu:?}");
    }
}

#[test]
fn a_transpose_shares_its_stages() {
    let column = |column| map(4, 8, &std::array::from_fn::<_, 8, _>(|row| 8 * row as i32 + column));
    let graph = outputs(vec![Source::REGISTER; 8], (0..8).map(column));
    assert_eq!(mnemonics(&graph, Tuning::default()).len(), 24);
}

#[test]
fn known_zeros_need_no_clearing() {
    let even_bytes: Vec<i32> = (0..16).map(|lane| 2 * lane).collect();
    let graph =
        outputs(vec![Source::Register { bytes: 16, zeros: 0xaaaa }; 2], [map(1, 16, &even_bytes)]);
    assert_eq!(mnemonics(&graph, Tuning::default()), ["vpackuswb"]);
}

fn random_source(rng: &mut Rng) -> (Source, usize) {
    let (scalar, any) = (1 << rng.u8(0..4), 1 << rng.u8(0..6));
    match rng.u8(0..8) {
        0 => (Source::Gpr { bytes: scalar }, scalar.into()),
        1 | 2 => (Source::Memory { bytes: any }, any.into()),
        3 => (Source::Register { bytes: 32, zeros: rng.u32(..) }, 32),
        4 | 5 => (Source::Register { bytes: 16, zeros: 0 }, 16),
        _ => (Source::REGISTER, 32),
    }
}

/// `sizes` has the bytes of each value that the map may read.
fn random_map(rng: &mut Rng, sizes: &[usize]) -> Map {
    let (size, bytes) = (1 << rng.u8(0..5), 16 << rng.u8(0..2));
    let (zeros, holes, in_lane) = (rng.u8(0..3), rng.u8(0..8), rng.bool());
    // Some maps only put a few elements into one value.
    let (main, mostly_stays) = (rng.usize(..sizes.len()), rng.u8(0..4) == 0);
    let mut map = Map::FREE;
    for start in (0..bytes).step_by(size) {
        let value = rng.usize(..sizes.len());
        let from =
            if in_lane { start & 16 | rng.usize(..16) } else { rng.usize(..32) } & !(size - 1);
        let (value, from) =
            if mostly_stays && rng.u8(0..8) != 0 { (main, start) } else { (value, from) };
        let (is_zero, is_free) = (rng.u8(0..10) < zeros, rng.u8(0..10) < holes);
        for at in (0..size).filter(|_| !is_free) {
            map.0[start + at] =
                if is_zero { Byte::ZERO } else { Byte::of(value, (from + at) % sizes[value]) };
        }
    }
    map
}

fn random_graph(rng: &mut Rng) -> (Graph, Tuning) {
    let most = if rng.u8(0..8) == 0 { 20 } else { 3 };
    let (sources, mut sizes): (Vec<_>, Vec<_>) =
        (0..rng.usize(1..=most)).map(|_| random_source(rng)).unzip();
    let mut graph = Graph { sources, ..Graph::default() };
    for left in (0..rng.usize(1..=3)).rev() {
        let node = graph.push(random_map(rng, &sizes));
        sizes.push(32);
        graph.frozen.extend((rng.u8(0..8) == 0).then_some((node, 32)));
        if left == 0 || rng.bool() {
            graph.outputs.push(node);
        }
    }
    let cpu = rng.choice(Cpu::ALL).unwrap();
    let context = rng
        .choice([LoopContext::Straight, LoopContext::Overlapped, LoopContext::Recurrent])
        .unwrap();
    let is_float = rng.bool();
    let effort = if rng.u8(0..4) == 0 { Effort::Quick } else { Effort::Thorough };
    (graph, Tuning { cpu, is_float, context, effort, avx512: None })
}

/// Two zmm registers, then a shuffle of them. Its mask counts elements of `size` bytes.
fn of_zmm_registers(size: usize, mask: &[i32]) -> Graph {
    let halves = mask.chunks(32 / size).map(|half| map(size, 32 / size, half));
    let mut graph = outputs(vec![Source::REGISTER; 4], halves);
    graph.uppers = (1..graph.sources.len() + graph.nodes.len()).step_by(2).collect();
    graph
}

#[test]
fn known_short_sequences_of_avx512_are_found() {
    type Lane = fn(i32) -> i32;
    let cases: [(bool, usize, i32, Lane, &str); 10] = [
        (false, 4, 16, |i| i + 3, "valignd"),
        (false, 8, 8, |i| i ^ 4, "vshufi64x2"),
        (false, 4, 16, |i| 2 * i, "vpermt2d"),
        (false, 4, 8, |i| i + 8, "vextracti32x8"),
        (false, 1, 32, |i| 2 * i, "vpmovwb"),
        (false, 2, 32, |i| if i < 16 { i } else { Z }, "vmovdqa"),
        (false, 1, 64, |i| 63 - i, "vshufi32x4 vpshufb"),
        (true, 1, 64, |i| 63 - i, "vpermb"),
        (false, 1, 64, |i| (i * 27 + i / 3) % 64, "vpermw vpshufb vpermw vpshufb vpblendmb"),
        (false, 4, 8, |i| i % 2 * 16 + i * 3 % 8, "vpermt2d"),
    ];
    for (has_vbmi, size, count, lane, expected) in cases {
        let mask: Vec<i32> = (0..count).map(lane).collect();
        let avx512 = Some(Avx512 { has_vbmi, lane_bytes: size as u8 });
        let tuning = Tuning { cpu: Cpu::IceLake, avx512, ..Tuning::default() };
        assert_eq!(
            mnemonics(&of_zmm_registers(size, &mask), tuning).join(" "),
            expected,
            "{mask:?}"
        );
    }
}

/// A random graph in which some values have gained an upper half.
fn random_graph_with_avx512(rng: &mut Rng) -> (Graph, Tuning) {
    let (mut graph, mut sizes) = (Graph::default(), Vec::new());
    let most = if rng.u8(0..8) == 0 { 12 } else { 2 };
    for _ in 0..rng.usize(1..=most) {
        let (source, size) = random_source(rng);
        let halves = if size == 32 { rng.usize(1..=2) } else { 1 };
        graph.uppers.extend((halves == 2).then_some(sizes.len() + 1));
        graph.sources.extend(vec![source; halves]);
        sizes.extend(vec![size; halves]);
    }
    for left in (0..rng.usize(1..=3)).rev() {
        let halves: Vec<usize> =
            (0..rng.usize(1..=2)).map(|_| graph.push(random_map(rng, &sizes))).collect();
        graph.uppers.extend(halves.get(1));
        sizes.extend(halves.iter().map(|_| 32));
        if left == 0 || rng.bool() {
            graph.outputs.extend(halves);
        }
    }
    let avx512 = Some(Avx512 { has_vbmi: rng.bool(), lane_bytes: 1 << rng.u8(0..4) });
    (graph, Tuning { avx512, ..random_graph(rng).1 })
}

#[test]
fn any_graph_of_zmm_registers_has_a_plan() {
    let mut planner = Planner::default();
    for seed in 0..200 {
        let (graph, tuning) = random_graph_with_avx512(&mut Rng::with_seed(seed));
        planner.plan(&graph, tuning).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    }
}

#[test]
fn any_graph_has_a_plan_that_depends_on_nothing_else() {
    let mut planner = Planner::default();
    for seed in 0..300 {
        let (graph, tuning) = random_graph(&mut Rng::with_seed(seed));
        let solution =
            planner.plan(&graph, tuning).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        if seed % 8 == 0 {
            let afresh = Planner::default().plan(&graph, tuning).unwrap();
            assert!(solution.plan.steps().eq(afresh.plan.steps()), "seed {seed}");
        }
    }
}

#[test]
fn a_request_is_solved_once_for_each_tuning() {
    let mut planner = Planner::default();
    let (graph, tuning) = random_graph(&mut Rng::with_seed(1));
    let first = planner.plan(&graph, tuning).unwrap();
    let for_other = planner.plan(&graph, Tuning { is_float: !tuning.is_float, ..tuning }).unwrap();
    assert!(!Rc::ptr_eq(&first, &for_other));
    assert!(Rc::ptr_eq(&first, &planner.plan(&graph, tuning).unwrap()));
}

#[test]
fn every_stride_is_interleaved_and_parted_in_few_steps() {
    let mut planner = Planner::default();
    for (stride, size) in (2..=8).flat_map(|stride| [1, 2, 4, 8].map(|size| (stride, size))) {
        let count = 32 / size;
        let interleaved = |at: usize| at % stride * count + at / stride;
        let parted = |at: usize| at % count * stride + at / count;
        for lane in [&interleaved as &dyn Fn(usize) -> usize, &parted] {
            let mask: Vec<i32> = (0..stride * count).map(|at| lane(at) as i32).collect();
            let graph = outputs(
                vec![Source::REGISTER; stride],
                mask.chunks(count).map(|part| map(size, count, part)),
            );
            let plan = &planner.plan(&graph, Tuning::default()).unwrap().plan;
            let steps = plan.steps().filter(|step| matches!(step, Step::Apply { .. })).count();
            let per_output =
                if stride.is_power_of_two() { stride.ilog2() as usize + 2 } else { 2 * stride };
            assert!(steps <= stride * per_output, "stride {stride} of {size} bytes: {steps}");
        }
    }
}

#[test]
fn the_largest_request_does_not_run_out_of_numbers() {
    let mut graph = Graph { sources: vec![Source::Gpr { bytes: 1 }; 32], ..Graph::default() };
    let built = graph.push(Map::from_fn(|at| Byte::of(at, 0)));
    let rotation =
        |step: usize| Map::from_fn(|at| Byte::of(built, ((at + step) % 32) ^ (step / 32)));
    graph.outputs = (1..Graph::LIMIT).map(|step| graph.push(rotation(step))).collect();
    Planner::default().plan(&graph, Tuning::default()).unwrap();
}

#[test]
fn three_byte_channels_are_interleaved_by_rotations() {
    let mask: Vec<i32> = (0..96).map(|at| at % 3 * 32 + at / 3).collect();
    let graph = outputs(vec![Source::REGISTER; 3], mask.chunks(32).map(|part| map(1, 32, part)));
    let found = mnemonics(&graph, Tuning::default());
    assert_eq!((found.len(), found.iter().filter(|&&name| name == "vpalignr").count()), (14, 8));
}
