//! Every pass refines its input: random graphs are interpreted before and after each.
//!
//! `FARO_SEEDS=FIRST..END` tries other seeds, and prints every graph if it names only one.

mod generate;
mod numbers;
mod operations;
mod splats;
mod target;

use faro_dag::interpret::{Interpreter, Memory, Mode, Stop, word};
use faro_dag::{Context, Dag, Goal, Reg, Sweep, Type, combine, induction, legalize, place};
use generate::{CELL_BYTES, Role, Theme};
use std::ops::Range;
use target::{NO_LIBRARY, Plain};

struct Pass {
    name: &'static str,
    run: fn(&mut Dag, Context),
    /// Whether it runs without optimisation too.
    is_required: bool,
    mode: Mode,
}

const PASSES: &[Pass] = &[
    Pass { name: "induction", run: induction::run, is_required: false, mode: Mode::Strict },
    Pass { name: "combine", run: combine::run, is_required: false, mode: Mode::Strict },
    Pass { name: "legalize", run: legalize_fully, is_required: true, mode: Mode::Hardware },
    Pass { name: "recombine", run: combine::run_legal, is_required: false, mode: Mode::Hardware },
    Pass { name: "place", run: place::run, is_required: false, mode: Mode::Hardware },
];

const INPUTS_PER_GRAPH: u64 = 4;

fn legalize_fully(dag: &mut Dag, target: Context) {
    legalize::run(dag, target);
    if dag.refusal.is_none() {
        let sweep = Sweep::new(dag);
        let mut live = dag.values().filter(|&value| sweep.uses(value) != 0);
        let left = live.find(|&value| !legalize::is_legal(dag, target, dag.expr(value)));
        assert!(left.is_none(), "{left:?} is not legal in\n{}", dag.print(target));
    }
}

/// The buffer is the first object.
struct Trial {
    buffer: u64,
    before: Memory,
    after: Memory,
}

fn run(dag: &Dag, memory: &Memory, buffer: u64, mode: Mode, seed: u64) -> Result<Memory, Stop> {
    let mut interpreter = Interpreter::new(memory.clone(), mode, seed);
    interpreter.run(dag, &vec![(Reg::RAX, vec![word(buffer)])])?;
    Ok(interpreter.memory)
}

fn trial(dag: &Dag, cells: &[(Role, Type)], seed: u64) -> Option<Trial> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut before = Memory::default();
    let buffer = before.allocate(cells.len() as u64 * CELL_BYTES, 64);
    for (&(_, ty), i) in cells.iter().zip(0..).filter(|(cell, _)| cell.0 == Role::Input) {
        let lanes = generate::input(&mut rng, ty, seed.is_multiple_of(INPUTS_PER_GRAPH));
        before.store(buffer + i * CELL_BYTES, ty, &lanes).unwrap();
    }
    let after = run(dag, &before, buffer, Mode::Reference, seed).ok()?;
    Some(Trial { buffer, before, after })
}

/// Returns whether the graph had a defined run, and went through every pass.
fn check(theme: &Theme, seed: u64, prints: bool) -> bool {
    let target = &Plain::numbered(seed);
    let goal = if seed.is_multiple_of(3) { Goal::QuickCompile } else { Goal::Speed };
    let mut dag = Dag::default();
    let cells = generate::function(&mut dag, target, theme, goal, seed);
    let show = |dag: &Dag, step: &str| {
        if prints && dag.refusal.is_none() {
            println!("after {step}:\n{}", dag.print(target));
        }
    };
    show(&dag, "generation");
    dag.verify().unwrap_or_else(|fault| panic!("seed {seed}: {fault}"));
    let trials: Vec<Trial> = (0..INPUTS_PER_GRAPH)
        .filter_map(|i| trial(&dag, &cells, seed * INPUTS_PER_GRAPH + i))
        .collect();
    for pass in PASSES.iter().filter(|pass| pass.is_required || goal == Goal::Speed) {
        (pass.run)(&mut dag, target);
        show(&dag, pass.name);
        if let Some(refusal) = &dag.refusal {
            assert_eq!(refusal.message, NO_LIBRARY, "seed {seed}");
            return false;
        }
        let verdict = dag.verify().and_then(|()| {
            trials.iter().try_for_each(|trial| {
                let found = run(&dag, &trial.before, trial.buffer, pass.mode, seed);
                let found = found.map_err(|stop| format!("{stop:?}"))?;
                let results = cells.iter().zip(0..).filter(|(cell, _)| cell.0 == Role::Result);
                results.into_iter().try_for_each(|(&(_, ty), i)| {
                    let verdict = found.refines(&trial.after, trial.buffer + i * CELL_BYTES, ty);
                    verdict.map_err(|fault| format!("at {}, {fault}", i * CELL_BYTES))
                })
            })
        });
        if let Err(fault) = verdict {
            panic!("FARO_SEEDS={seed}..{}: after {}: {fault}", seed + 1, pass.name);
        }
    }
    !trials.is_empty()
}

fn check_all(theme: Theme, usual: Range<u64>) {
    let seeds = std::env::var("FARO_SEEDS").map_or(usual, |text| {
        let (first, end) = text.split_once("..").expect("FARO_SEEDS is FIRST..END");
        first.parse().unwrap()..end.parse().unwrap()
    });
    let judged =
        seeds.clone().filter(|&seed| check(&theme, seed, seeds.end - seeds.start == 1)).count();
    assert!(2 * judged + 10 > seeds.count(), "only {judged} graphs could be judged");
}

const WORDS: &[Type] = &[Type::I8, Type::I16, Type::I32, Type::I64];
const NUMBERS: &[Type] = &[Type::I8, Type::I16, Type::I32, Type::I64, Type::F32, Type::F64];

#[test]
fn words() {
    check_all(Theme { elements: WORDS, lanes: &[0], has_control_flow: false }, 0..1000);
}

#[test]
fn integers_of_any_width() {
    const fn int(bits: u32) -> Type {
        Type::int(bits)
    }
    const ELEMENTS: &[Type] = &[
        int(2),
        int(7),
        int(24),
        int(33),
        int(48),
        int(64),
        int(65),
        int(96),
        int(128),
        int(128),
        int(192),
        int(200),
        int(256),
        int(640),
    ];
    check_all(Theme { elements: ELEMENTS, lanes: &[0], has_control_flow: false }, 0..150);
}

#[test]
fn floats() {
    const ELEMENTS: &[Type] = &[
        Type::F16,
        Type::BF16,
        Type::F32,
        Type::F64,
        Type::F32,
        Type::F64,
        Type::I8,
        Type::I32,
        Type::I64,
        Type::int(200),
    ];
    check_all(Theme { elements: ELEMENTS, lanes: &[0], has_control_flow: false }, 0..400);
}

#[test]
fn vectors_that_fill_registers() {
    check_all(
        Theme { elements: NUMBERS, lanes: &[0, 2, 4, 4, 8, 16], has_control_flow: false },
        0..250,
    );
}

#[test]
fn vectors_of_any_shape() {
    const ELEMENTS: &[Type] = &[
        Type::I8,
        Type::I16,
        Type::int(24),
        Type::I32,
        Type::I64,
        Type::I128,
        Type::F16,
        Type::F32,
        Type::F64,
    ];
    check_all(
        Theme { elements: ELEMENTS, lanes: &[0, 1, 2, 3, 5, 7, 12], has_control_flow: false },
        0..200,
    );
}

#[test]
fn vectors_of_odd_integers() {
    const ELEMENTS: &[Type] = &[
        Type::int(2),
        Type::int(4),
        Type::int(7),
        Type::int(24),
        Type::int(40),
        Type::I8,
        Type::F32,
    ];
    check_all(
        Theme { elements: ELEMENTS, lanes: &[0, 2, 3, 4, 8, 16], has_control_flow: true },
        0..150,
    );
}

#[test]
fn branches_and_loops() {
    const ELEMENTS: &[Type] =
        &[Type::I8, Type::int(24), Type::I32, Type::I64, Type::I128, Type::F32];
    check_all(
        Theme { elements: ELEMENTS, lanes: &[0, 0, 0, 3, 4], has_control_flow: true },
        0..300,
    );
}
