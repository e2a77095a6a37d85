//! Hunts miscompiles: random programs run in the interpreter, and natively at `-O0` and `-O2`,
//! linked and in the JIT.
//!
//! `FARO_SEEDS=FIRST..END` chooses the programs, and `FARO_OTHER=llc` runs them through another
//! compiler instead. A failing program is shrunk, and left under `target/tmp`.

mod assembly;
mod atomics;
#[path = "../src/avx512.rs"]
mod avx512;
mod environment;
mod expressions;
mod generate;
mod globals;
mod idioms;
mod jumps;
mod native;
#[path = "../../crates/dag/tests/refinement/numbers.rs"]
mod numbers;
mod oracle;
mod patterns;
mod program;
mod shrink;
mod statements;
mod x86;

use faro::OptLevel;
use generate::Dialect;
use native::{Compiler, Fault, Workshop};
use oracle::Expectation;
use program::{NATIVE_PRELUDE, PRELUDE, Program};
use std::io::{self, Write};
use std::mem::discriminant;
use std::ops::Range;
use std::sync::Mutex;
use std::{env, fs, thread};

const USUAL_SEEDS: Range<u64> = 0..300;
const AVX512_SEEDS: Range<u64> = 0..100;
const MAX_PROGRAMS_PER_LINK: usize = 250;
/// One program in so many goes through the JIT as well, whose code differs only in its addresses.
const JIT_SHARE: usize = 8;
/// The hunt stops after so many.
const MAX_FAILURES: usize = 8;
const PROGRAMS_PER_PROGRESS_LINE: usize = 10_000;

fn fault_of(workshop: &Workshop, compiler: &Compiler, program: &Program) -> Option<Fault> {
    let expectations = oracle::expectations(program).ok()?;
    workshop.check(compiler, &[(program.clone(), expectations)]).err()
}

/// Shrinks a program that fails, and says where it is.
fn report(workshop: &Workshop, compiler: &Compiler, program: &Program) -> Option<String> {
    let kind = discriminant(&fault_of(workshop, compiler, program)?);
    let same_fault = |program: &Program| {
        fault_of(workshop, compiler, program).filter(|f| discriminant(f) == kind)
    };
    // An emulator takes too long to start for hundreds of trials.
    let is_emulated =
        matches!(compiler, Compiler::Avx512(..)) && env::var_os("FARO_EMULATOR").is_some();
    let small =
        shrink::shrink(program.clone(), |smaller| !is_emulated && same_fault(smaller).is_some());
    let (Fault::Refused(fault) | Fault::Crashed(fault) | Fault::Wrong(fault)) = same_fault(&small)?;
    let path = format!("{}/random-{}.ll", env!("CARGO_TARGET_TMPDIR"), program.seed);
    let summary = format!("{compiler}: {}", fault.lines().next().unwrap_or_default());
    fs::write(&path, format!("; {summary}\n{PRELUDE}{NATIVE_PRELUDE}{small}")).unwrap();
    Some(format!("{path}: {summary}"))
}

struct Failure {
    seeds: Vec<u64>,
    report: String,
}

/// Reports the programs that fail, which it finds by halving. It stops once it has `room` of them.
fn search(
    workshop: &Workshop,
    compiler: &Compiler,
    programs: &[(Program, Vec<Expectation>)],
    room: usize,
) -> Vec<Failure> {
    let Some(Err(fault)) = (room > 0).then(|| workshop.check(compiler, programs)) else {
        return Vec::new();
    };
    let (mut failures, mut shrunk) = (Vec::new(), None);
    if let [(program, _)] = programs {
        shrunk = report(workshop, compiler, program);
    } else {
        for half in programs.chunks(programs.len().div_ceil(2)) {
            failures.extend(search(workshop, compiler, half, room - failures.len()));
        }
    }
    if failures.is_empty() {
        let seeds: Vec<u64> = programs.iter().map(|(program, _)| program.seed).collect();
        let report = shrunk.unwrap_or(format!("{compiler}: seeds {seeds:?} together: {fault:?}"));
        println!("{report}");
        failures.push(Failure { seeds, report });
    }
    failures
}

#[derive(Default)]
struct Tally {
    generated: usize,
    /// The programs that had a defined run, and agreed under every compiler. Each has one entry function.
    agreed: usize,
    /// In those entry functions.
    instructions: usize,
    runs: usize,
    failures: Vec<String>,
}

impl std::fmt::Display for Tally {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            f,
            "of {} programs, {} entry functions of at least {} instructions ({} on average) \
             ran and agreed with the interpreter, on {} inputs",
            self.generated,
            self.agreed,
            generate::LEAST_INSTRUCTIONS,
            self.instructions / self.agreed.max(1),
            self.runs,
        )
    }
}

fn hunt(workshop: &Workshop, compilers: &[Compiler], seeds: &[u64], tally: &Mutex<Tally>) {
    let dialect =
        if let [Compiler::Other(_)] = compilers { Dialect::Common } else { Dialect::Whole };
    let prepare = |&seed: &u64| {
        let program = generate::program(seed, dialect);
        let expectations = oracle::expectations(&program);
        let expectations =
            expectations.unwrap_or_else(|error| panic!("{program}seed {seed}: {error}"));
        (!expectations.is_empty()).then_some((program, expectations))
    };
    let programs: Vec<_> = seeds.iter().filter_map(prepare).collect();
    let room = MAX_FAILURES.saturating_sub(tally.lock().unwrap().failures.len());
    let mut failures = Vec::new();
    for compiler in compilers {
        let share = if let Compiler::Jit(_) = compiler { JIT_SHARE } else { 1 };
        let programs = &programs[..programs.len().div_ceil(share)];
        failures.extend(search(workshop, compiler, programs, room - failures.len()));
    }

    let mut tally = tally.lock().unwrap();
    let were_all_judged = failures.len() < room;
    for (program, expectations) in programs.iter().filter(|_| were_all_judged) {
        assert!(program.entry_instructions() >= generate::LEAST_INSTRUCTIONS);
        if !failures.iter().any(|failure| failure.seeds.contains(&program.seed)) {
            tally.agreed += 1;
            tally.instructions += program.entry_instructions();
            tally.runs += expectations.len();
        }
    }
    tally.failures.extend(failures.into_iter().map(|failure| failure.report));
    tally.generated += seeds.len();
    if tally.generated % PROGRAMS_PER_PROGRESS_LINE < seeds.len() {
        println!("so far, {tally}");
    }
}

#[test]
fn random_programs_do_what_the_interpreter_allows() {
    native::serve_as_jit();
    let compilers = match env::var("FARO_OTHER") {
        Ok(name) => vec![Compiler::Other(name)],
        Err(_) => [OptLevel::None, OptLevel::Speed]
            .into_iter()
            .flat_map(|level| [Compiler::Faro(level), Compiler::Jit(level)])
            .collect(),
    };
    println!("{}", hunt_all(USUAL_SEEDS, &compilers));
}

#[test]
fn random_programs_do_the_same_with_avx512() {
    let compilers = [
        Compiler::Avx512(OptLevel::None, "icelake-client"),
        Compiler::Avx512(OptLevel::Speed, "znver4"),
        Compiler::Avx512(OptLevel::Speed, native::YMM_ONLY),
        Compiler::Avx512(OptLevel::Speed, "x86-64-v4"),
    ];
    let tally = hunt_all(AVX512_SEEDS, &compilers);
    if avx512::launcher().is_some() {
        println!("with AVX-512, {tally}");
    } else {
        // The harness would hide what `eprintln!` writes.
        let note = format!(
            "skipped running {} programs: this processor lacks AVX-512. They were only compiled.\n",
            tally.generated
        );
        io::stderr().write_all(note.as_bytes()).unwrap();
    }
}

fn hunt_all(usual_seeds: Range<u64>, compilers: &[Compiler]) -> Tally {
    let seeds: Vec<u64> = env::var("FARO_SEEDS")
        .map_or(usual_seeds, |text| {
            let (first, end) = text.split_once("..").expect("FARO_SEEDS is FIRST..END");
            first.parse().unwrap()..end.parse().unwrap()
        })
        .collect();
    let threads = thread::available_parallelism().map_or(1, usize::from);
    let batch_size = seeds.len().div_ceil(threads).clamp(1, MAX_PROGRAMS_PER_LINK);
    let (batches, tally) = (Mutex::new(seeds.chunks(batch_size)), Mutex::new(Tally::default()));
    let next_batch = || {
        let goes_on = tally.lock().unwrap().failures.len() < MAX_FAILURES;
        batches.lock().unwrap().next().filter(|_| goes_on)
    };
    thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| {
                let workshop = Workshop::new();
                while let Some(seeds) = next_batch() {
                    // A stack overflow ends the process, and leaves only the thread's name.
                    let name = format!("seeds {}..{}", seeds[0], seeds[0] + seeds.len() as u64);
                    let batch = || hunt(&workshop, compilers, seeds, &tally);
                    thread::scope(|scope| {
                        _ = thread::Builder::new().name(name).spawn_scoped(scope, batch).unwrap()
                    });
                }
            });
        }
    });
    let tally = tally.into_inner().unwrap();
    assert!(tally.failures.is_empty(), "{:#?}", tally.failures);
    assert!(4 * tally.agreed + 4 > 3 * seeds.len(), "too few programs had a defined run");
    tally
}
