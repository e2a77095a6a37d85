//! Compiles the plain-text tables in `tables/` to Rust. Each generator writes one file.

mod cpus;
mod features;
mod forms;
mod intrinsics;
mod lanes;
mod ops;
mod rows;

use std::{env, fs, path::Path};

type Generator = fn() -> String;

/// Each output file, and what generates it.
const GENERATORS: &[(&str, Generator)] = &[
    ("ops.rs", ops::generate),
    ("features.rs", features::generate),
    ("cpus.rs", cpus::generate),
    ("lanes.rs", || lanes::generate("lanes.txt", "lane-costs.txt")),
    ("lanes_avx512.rs", || lanes::generate("lanes-avx512.txt", "lane-costs-avx512.txt")),
    ("intrinsics.rs", intrinsics::generate),
];

fn main() {
    println!("cargo::rerun-if-changed=tables");
    let folder = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    for (file, generate) in GENERATORS {
        fs::write(Path::new(&folder).join(file), generate()).expect("OUT_DIR is writable");
    }
}
