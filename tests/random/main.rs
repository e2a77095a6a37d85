//! Hunts miscompiles: random programs run in the interpreter, and natively at `-O0` and `-O2`.
//!
//! `FARO_SEEDS=FIRST..END` chooses the programs, and `FARO_OTHER=llc` runs them through another
//! compiler instead. A failing program is shrunk, and left under `target/tmp`.

mod expressions;
mod generate;
mod idioms;
mod native;
#[path = "../../crates/dag/tests/refinement/numbers.rs"]
mod numbers;
mod oracle;
mod program;
mod shrink;
mod statements;

use faro::OptLevel;
use native::{Compiler, Fault, Workshop};
use program::{PRELUDE, Program};
use std::mem::discriminant;
use std::{env, fs};

const USUAL_SEEDS: std::ops::Range<u64> = 0..60;
const PROGRAMS_PER_LINK: usize = 30;
/// The hunt stops after so many.
const MAX_FAILURES: usize = 4;

fn fault_of(workshop: &Workshop, compiler: &Compiler, program: &Program) -> Option<Fault> {
    let expectations = oracle::expectations(program).ok()?;
    workshop.check(compiler, &[(program.clone(), expectations)]).err()
}

/// Shrinks a program that fails, and says where it is.
fn report(
    workshop: &Workshop,
    (name, compiler): &(&str, Compiler),
    program: &Program,
) -> Option<String> {
    let kind = discriminant(&fault_of(workshop, compiler, program)?);
    let same_fault = |program: &Program| {
        fault_of(workshop, compiler, program).filter(|f| discriminant(f) == kind)
    };
    let small = shrink::shrink(program.clone(), |smaller| same_fault(smaller).is_some());
    let (Fault::Refused(fault) | Fault::Crashed(fault) | Fault::Wrong(fault)) = same_fault(&small)?;
    let path = format!("{}/random-{}.ll", env!("CARGO_TARGET_TMPDIR"), program.seed);
    let summary = format!("{name}: {}", fault.lines().next().unwrap_or_default());
    fs::write(&path, format!("; {summary}\n{PRELUDE}{small}")).unwrap();
    Some(format!("{path}: {summary}"))
}

#[test]
fn random_programs_do_what_the_interpreter_allows() {
    let seeds: Vec<u64> = env::var("FARO_SEEDS")
        .map_or(USUAL_SEEDS, |text| {
            let (first, end) = text.split_once("..").expect("FARO_SEEDS is FIRST..END");
            first.parse().unwrap()..end.parse().unwrap()
        })
        .collect();
    let compilers = match env::var("FARO_OTHER") {
        Ok(name) => vec![("the other compiler", Compiler::Other(name))],
        Err(_) => {
            vec![("-O0", Compiler::Faro(OptLevel::None)), ("-O2", Compiler::Faro(OptLevel::Speed))]
        }
    };
    let (workshop, mut failures, mut judged) = (Workshop::new(), Vec::new(), 0);
    for batch in seeds.chunks(PROGRAMS_PER_LINK) {
        let prepare = |&seed: &u64| {
            let program = generate::program(seed);
            let expectations = oracle::expectations(&program);
            let expectations =
                expectations.unwrap_or_else(|error| panic!("{program}seed {seed}: {error}"));
            (program, expectations)
        };
        let programs: Vec<_> = batch.iter().map(prepare).collect();
        judged += programs.iter().filter(|(_, expectations)| !expectations.is_empty()).count();
        for compiler in &compilers {
            let Err(fault) = workshop.check(&compiler.1, &programs) else { continue };
            let count = failures.len();
            let reports =
                programs.iter().filter_map(|(program, _)| report(&workshop, compiler, program));
            failures
                .extend(reports.take(MAX_FAILURES - count).inspect(|report| println!("{report}")));
            assert!(failures.len() > count, "seeds {batch:?} fail only together: {fault:?}");
            assert!(failures.len() < MAX_FAILURES, "{failures:#?}");
        }
        println!("up to seed {}, {judged} programs had a defined run", batch[batch.len() - 1]);
    }
    assert!(failures.is_empty(), "{failures:#?}");
    assert!(4 * judged + 4 > 3 * seeds.len(), "too few programs had a defined run");
}
