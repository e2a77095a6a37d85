//! Links `faro-c++` to `faro-cc` in the build folder, since Cargo cannot name a binary with `+`.
//! Also sets `has_jit` where faro can run what it compiles.

use std::path::PathBuf;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(has_jit)");
    if std::env::var("TARGET").is_ok_and(|target| target == "x86_64-unknown-linux-gnu") {
        println!("cargo::rustc-cfg=has_jit");
    }
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("Cargo sets it"));
    // OUT_DIR is PROFILE/build/PACKAGE/out, and the binaries go in PROFILE.
    #[cfg(unix)]
    if let Some(profile) = out.ancestors().nth(3) {
        // It may be there already, and `faro-cc --driver-mode=g++` does the same without it.
        _ = std::os::unix::fs::symlink("faro-cc", profile.join("faro-c++"));
    }
}
