//! Times the kernels of `kernels.ll` on this processor, as faro compiles them and as llc does.
//! `LLC` names llc, by default `llc-22`. Without it, only faro's code is timed.

#![allow(unsafe_code, reason = "generated code can only be called through a raw pointer")]

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use libloading::Library;

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/kernels.ll");
const KERNELS: [&str; 8] = [
    "to_grey",
    "contrast",
    "darkest",
    "hash",
    "interpret",
    "sum_then_call",
    "crowded_rounds",
    "threaded",
];
/// Both buffers fit the first-level cache.
const BYTES: usize = 12 << 10;

type Kernel = unsafe extern "C" fn(out: *mut u8, input: *const u8, bytes: usize) -> u64;

fn by_faro(object: &Path) -> bool {
    let mut options = faro::Options::default();
    (options.file_type, options.relocation_model) =
        (faro::FileType::Object, faro::RelocationModel::Pic);
    let output = faro::compile(&fs::read(SOURCE).unwrap(), &options).unwrap();
    fs::write(object, output.to_vec()).unwrap();
    true
}

fn by_llc(object: &Path) -> bool {
    let mut llc = Command::new(env::var_os("LLC").unwrap_or("llc-22".into()));
    llc.args(["-O2", "-relocation-model=pic", "-filetype=obj", SOURCE, "-o"]).arg(object);
    llc.status().is_ok_and(|status| status.success())
}

fn load(object: &Path) -> Library {
    let library = object.with_extension("so");
    assert!(
        Command::new("cc")
            .arg("-shared")
            .arg(object)
            .arg("-o")
            .arg(&library)
            .status()
            .unwrap()
            .success()
    );
    // SAFETY: the library has no constructors.
    unsafe { Library::new(library) }.unwrap()
}

fn generated(c: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let mut builds = Vec::new();
    for (name, compile) in [("faro", by_faro as fn(&Path) -> bool), ("llc", by_llc)] {
        let object = folder.path().join(name).with_extension("o");
        if compile(&object) {
            builds.push((name, load(&object)));
        }
    }
    let input: Vec<u8> =
        (0..BYTES as u32).map(|i| (i.wrapping_mul(0x9e37_79b9) >> 24) as u8).collect();
    for kernel in KERNELS {
        let mut group = c.benchmark_group(kernel);
        group.throughput(Throughput::Bytes(BYTES as u64));
        let mut expected = None;
        for (name, library) in &builds {
            // SAFETY: every kernel has this signature, and touches `BYTES` bytes of each buffer.
            let function = unsafe { library.get::<Kernel>(kernel) }.unwrap();
            let run = |out: &mut [u8; BYTES]| unsafe {
                function(out.as_mut_ptr(), input.as_ptr(), BYTES)
            };
            let mut out = [0; BYTES];
            let result = (run(&mut out), out);
            assert!(*expected.get_or_insert(result) == result, "the builds of {kernel} disagree");
            group.bench_function(*name, |b| b.iter(|| run(&mut out)));
        }
        group.finish();
    }
}

criterion_group!(benches, generated);
criterion_main!(benches);
