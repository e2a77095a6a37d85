//! Times the way from bitcode to a callable pointer, in faro's JIT and in LLVM's LLJIT, and ends with
//! their ratios. Neither making a JIT nor removing a module is timed. It needs `c++` and LLVM's
//! headers, which `llvm-config-22` or `LLVM_CONFIG` finds.

#![allow(unsafe_code, reason = "generated code and LLVM can only be called through raw pointers")]

use std::env;
use std::ffi::{c_int, c_void};
use std::fmt::Write;
use std::process::Command;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion};
use libloading::{Library, Symbol};

const SIZES: [usize; 3] = [10, 100, 1000];
const COLUMNS: usize = 16;
const ROWS: usize = 64;

type Query = unsafe extern "C" fn(table: *const i64, rows: usize) -> i64;

/// What a query engine makes of one expression each: arithmetic, a float comparison, a guarded
/// division, and a hash. `#` is the term's number, `CELL` a column of the row, and `SUM` the sum so far.
const TERMS: [&str; 4] = [
    "%at# = getelementptr i64, ptr %row, i64 CELL
     %cell# = load i64, ptr %at#
     %sum# = add i64 SUM, %cell#",
    "%at# = getelementptr i64, ptr %row, i64 CELL
     %cell# = load i64, ptr %at#
     %float# = sitofp i64 %cell# to double
     %scaled# = fmul double %float#, #.5
     %is_small# = fcmp olt double %scaled#, 4000.0
     %more# = sub i64 SUM, %cell#
     %sum# = select i1 %is_small#, i64 %more#, i64 SUM",
    "%at# = getelementptr i64, ptr %row, i64 CELL
     %cell# = load i64, ptr %at#
     %is_null# = icmp slt i64 %cell#, 1#
     br i1 %is_null#, label %join#, label %divide#
     divide#:
     %quotient# = sdiv i64 SUM, %cell#
     %more# = add i64 %quotient#, SUM
     br label %join#
     join#:
     %sum# = phi i64 [ SUM, BLOCK ], [ %more#, %divide# ]",
    "%shifted# = lshr i64 SUM, 29
     %mixed# = xor i64 %shifted#, SUM
     %sum# = mul i64 %mixed#, 6364136223846#1",
];

/// A loop over a table's rows, with terms until it has at least `size` instructions.
fn query(size: usize) -> String {
    const LOOP_INSTRUCTIONS: usize = 8;
    let (mut body, mut count) = (String::new(), LOOP_INSTRUCTIONS);
    let (mut sum, mut block) = ("%sum".to_owned(), "%loop".to_owned());
    for (number, term) in TERMS.iter().cycle().enumerate() {
        if count >= size {
            break;
        }
        count += term.lines().filter(|line| !line.ends_with(':')).count();
        let text =
            term.replace('#', &number.to_string()).replace("SUM", &sum).replace("BLOCK", &block);
        writeln!(body, "{}", text.replace("CELL", &(number * 7 / 3 % COLUMNS).to_string()))
            .unwrap();
        sum = format!("%sum{number}");
        if term.contains("join#") {
            block = format!("%join{number}");
        }
    }
    format!(
        "define i64 @query(ptr %table, i64 %rows) {{
         entry:
           br label %loop
         loop:
           %index = phi i64 [ 0, %entry ], [ %next, {block} ]
           %sum = phi i64 [ 0, %entry ], [ {sum}, {block} ]
           %row = getelementptr [{COLUMNS} x i64], ptr %table, i64 %index
           {body}
           %next = add i64 %index, 1
           %is_done = icmp eq i64 %next, %rows
           br i1 %is_done, label %done, label %loop
         done:
           ret i64 {sum}
         }}"
    )
}

/// `lljit.cpp`, built and loaded.
struct Llvm(Library);

impl Llvm {
    fn build() -> Option<Llvm> {
        let mut config =
            Command::new(env::var_os("LLVM_CONFIG").unwrap_or("llvm-config-22".into()));
        let flags = config.args(["--cxxflags", "--ldflags", "--libs"]).output().ok()?.stdout;
        let folder = tempfile::tempdir().ok()?;
        let library = folder.path().join("lljit.so");
        let mut compiler = Command::new("c++");
        compiler.args([
            "-O2",
            "-shared",
            "-fPIC",
            concat!(env!("CARGO_MANIFEST_DIR"), "/lljit.cpp"),
        ]);
        compiler.args(String::from_utf8_lossy(&flags).split_whitespace()).arg("-o").arg(&library);
        compiler.status().ok().filter(|status| status.success())?;
        // SAFETY: its constructors are LLVM's own.
        unsafe { Library::new(library) }.ok().map(Llvm)
    }

    /// `F` is the type that `lljit.cpp` gives the function.
    unsafe fn get<F>(&self, name: &str) -> Symbol<'_, F> {
        // SAFETY: the caller's promise.
        unsafe { self.0.get(name) }.unwrap()
    }

    fn assemble(&self, text: &str) -> Vec<u8> {
        type Assemble = unsafe extern "C" fn(*const u8, usize, *mut u8, usize) -> usize;
        let mut out = vec![0; text.len() + (16 << 10)];
        // SAFETY: each buffer has the size that is given with it.
        let size = unsafe {
            self.get::<Assemble>("assemble")(text.as_ptr(), text.len(), out.as_mut_ptr(), out.len())
        };
        out.truncate(size);
        out
    }

    fn contender(&self, level: c_int) -> Contender<'_> {
        // SAFETY: the types are those in `lljit.cpp`, and the query is not called after its removal.
        unsafe {
            let peer = self.get::<unsafe extern "C" fn(c_int) -> *mut c_void>("create")(level);
            let add =
                self.get::<unsafe extern "C" fn(*mut c_void, *const u8, usize) -> Query>("add");
            let remove = self.get::<unsafe extern "C" fn(*mut c_void)>("remove_module");
            Box::new(move |bitcode, with_query| {
                with_query(add(peer, bitcode.as_ptr(), bitcode.len()));
                remove(peer);
            })
        }
    }
}

/// Adds a module, hands its `@query` to the callback, and removes it again.
type Contender<'a> = Box<dyn Fn(&[u8], &mut dyn FnMut(Query)) + 'a>;

fn faro() -> Contender<'static> {
    let jit = faro::Jit::new(&faro::Options::default()).unwrap();
    // SAFETY: the module has no constructors, and `@query` has this type.
    Box::new(move |bitcode, with_query| unsafe {
        let module = jit.add(bitcode).unwrap();
        with_query(module.function("query").unwrap());
    })
}

/// That of the whole process. Unlike the clock's, it does not grow when other programs run.
fn cpu_time() -> Duration {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `now` is writable.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut now) };
    Duration::new(now.tv_sec as u64, now.tv_nsec as u32)
}

fn main() {
    let Some(llvm) = Llvm::build() else {
        return eprintln!("skipped: `lljit.cpp` could not be built against LLVM");
    };
    let contenders =
        [("faro", faro()), ("lljit-O2", llvm.contender(2)), ("lljit-O0", llvm.contender(0))];
    let table: Vec<i64> =
        (0..(ROWS * COLUMNS) as i64).map(|cell| cell * 7919 % 3000 - 100).collect();
    let mut criterion = Criterion::default().configure_from_args();
    let mut summary = String::new();
    for size in SIZES {
        let (bitcode, mut expected) = (llvm.assemble(&query(size)), None);
        let medians = contenders.each_ref().map(|(name, contender)| {
            contender(&bitcode, &mut |query| {
                // SAFETY: the table has so many rows.
                let result = unsafe { query(table.as_ptr(), ROWS) };
                assert_eq!(*expected.get_or_insert(result), result, "{name} disagrees");
            });
            let mut times = Vec::new();
            let mut group = criterion.benchmark_group(*name);
            group.sample_size(20).bench_function(BenchmarkId::from_parameter(size), |bencher| {
                bencher.iter_custom(|rounds| {
                    let first = times.len();
                    for _ in 0..rounds {
                        let start = cpu_time();
                        contender(&bitcode, &mut |_| times.push(cpu_time() - start));
                    }
                    times[first..].iter().sum::<Duration>()
                })
            });
            times.sort_unstable();
            times.get(times.len() / 2).copied()
        });
        if let [Some(own), Some(optimising), Some(quick)] = medians {
            let [optimising, quick] = [optimising, quick]
                .map(|time| format!("{time:9.1?} {:5.1}x", time.div_duration_f64(own)));
            writeln!(summary, "{size:12} {own:9.1?} {optimising} {quick}").unwrap();
        }
    }
    criterion.final_summary();
    println!("instructions      faro        lljit-O2         lljit-O0   (medians)\n{summary}");
}
