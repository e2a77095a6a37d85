//! Times each stage of faro on one module: `kernels.ll`, or the file that `FARO_BENCH_INPUT` names.

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};
use std::{env, fs};

use criterion::{Criterion, criterion_group, criterion_main};
use faro_codegen::{Compiler, Observer, State};
use faro_dag::{Dag, Goal};
use faro_isa::Feature;
use faro_lower::Linking;
use faro_mc::{Format, Fragment};
use faro_module::Globals;
use faro_reader::{Buffers, Reader};
use faro_x86::Subtarget;

const LOWER: &str = "lower";

/// Adds up the time spent in one pass.
struct Stopwatch {
    pass: &'static str,
    began: Instant,
    total: Duration,
}

impl Observer for Stopwatch {
    fn begin(&mut self, _: &'static str) {
        self.began = Instant::now();
    }

    fn end(&mut self, pass: &'static str, _: State) {
        if pass == self.pass {
            self.total += self.began.elapsed();
        }
    }
}

/// The time that `pass` takes in `rounds` compilations of every function.
fn time_pass(reader: &Reader, pass: &'static str, rounds: u64) -> Duration {
    let module = reader.module();
    let placement = faro_ir::Placement::new(module, true, faro_ir::CodeModel::default());
    let options = faro_module::Options {
        placement,
        function_sections: false,
        data_sections: false,
        avoids_bss: false,
    };
    let (globals, linking) =
        (Globals::new(module, options), Linking::new(module, placement, faro_lower::System::Linux));
    let subtarget =
        Subtarget::new([Feature::AVX, Feature::FMA].into_iter().collect(), "x86-64-v3".into());
    let lowering =
        faro_lower::Options { goal: Goal::Speed, fuses_multiply_add: true, ..Default::default() };
    let code = faro_codegen::Options {
        is_position_independent: true,
        has_unwind_table: true,
        ..Default::default()
    };

    let (mut buffers, mut scratch, mut dag) =
        (Buffers::default(), faro_lower::Scratch::default(), Dag::default());
    let (mut compiler, mut fragment) =
        (Compiler::default(), Fragment::new(globals.symbols(), Format::Object));
    let mut stopwatch = Stopwatch { pass, began: Instant::now(), total: Duration::ZERO };
    for id in (0..rounds).flat_map(|_| module.definitions()) {
        let function = reader.function(id, &mut buffers).unwrap();
        stopwatch.begin(LOWER);
        faro_lower::lower(&function, &linking, lowering, &subtarget, &mut scratch, &mut dag)
            .unwrap();
        stopwatch.end(LOWER, State::Dag(&dag));
        fragment.begin(id.0);
        let destination = faro_codegen::Destination {
            fragment: &mut fragment,
            assembler: &mut Default::default(),
            sink: None,
        };
        compiler.compile(&mut dag, &subtarget, &code, destination, &mut stopwatch).unwrap();
    }
    stopwatch.total
}

fn stages(c: &mut Criterion) {
    let source = match env::var_os("FARO_BENCH_INPUT") {
        Some(path) => fs::read(path).expect("FARO_BENCH_INPUT names a file"),
        None => include_bytes!("kernels.ll").to_vec(),
    };
    let reader = Reader::new(&source).unwrap();

    let mut group = c.benchmark_group("stage");
    group.bench_function("skim", |b| b.iter(|| Reader::new(&source).unwrap()));
    group.bench_function("read", |b| {
        let mut buffers = Buffers::default();
        let count = |id, buffers: &mut _| reader.function(id, buffers).unwrap().inst_count();
        b.iter(|| reader.module().definitions().map(|id| count(id, &mut buffers)).sum::<usize>());
    });
    for pass in [LOWER].into_iter().chain(faro_codegen::pass_names()) {
        // A pass that never runs on this input has no time to measure.
        if !time_pass(&reader, pass, 1).is_zero() {
            group
                .bench_function(pass, |b| b.iter_custom(|rounds| time_pass(&reader, pass, rounds)));
        }
    }
    group.finish();

    let mut options = faro::Options::default();
    options.threads = Some(NonZeroUsize::MIN);
    for (name, level, file_type) in [
        ("whole/O0 object", faro::OptLevel::None, faro::FileType::Object),
        ("whole/O2 object", faro::OptLevel::Speed, faro::FileType::Object),
        ("whole/O2 assembly", faro::OptLevel::Speed, faro::FileType::Assembly),
    ] {
        (options.opt_level, options.file_type) = (level, file_type);
        c.bench_function(name, |b| b.iter(|| faro::compile(&source, &options).unwrap().to_vec()));
    }
}

criterion_group!(benches, stages);
criterion_main!(benches);
