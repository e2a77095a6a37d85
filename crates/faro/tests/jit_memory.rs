//! Adding, calling and dropping modules does not grow the process. This is a program of its own, so
//! that no other test allocates meanwhile. `FARO_ROUNDS` sets how many rounds follow the warm-up.

#![cfg(has_jit)]
#![allow(unsafe_code, reason = "generated code can only be called through a raw pointer")]

use std::process::Command;
use std::{env, fs};

/// Uses all that a module can hold: code, data, an unwind table, a thread-local variable with a
/// destructor, an exit handler, and a name that no module had before.
fn module(round: i64) -> String {
    format!(
        "@total = thread_local global i64 {round}
         @sink = weak global i64 0
         declare i32 @atexit(ptr)
         declare i32 @__cxa_thread_atexit(ptr, ptr, ptr)
         define internal void @end() {{ store i64 1, ptr @sink ret void }}
         define i64 @round{round}() {{
           call i32 @atexit(ptr @end)
           call i32 @__cxa_thread_atexit(ptr @end, ptr null, ptr null)
           %total = load i64, ptr @total
           ret i64 %total
         }}"
    )
}

/// The bytes that `malloc` has handed out, and the pages that are mapped.
fn usage() -> (usize, usize) {
    const IN_USE: usize = 7;
    #[repr(C)]
    struct MallocInfo([usize; 10]);
    unsafe extern "C" {
        safe fn mallinfo2() -> MallocInfo;
    }
    let sizes = fs::read_to_string("/proc/self/statm").unwrap();
    (mallinfo2().0[IN_USE], sizes.split(' ').next().unwrap().parse().unwrap())
}

#[test]
fn rounds_do_not_grow_the_process() {
    const WARM_UP: i64 = 100;
    // `malloc` counts the blocks in its threads' caches as in use, so the test runs again without those.
    const NO_CACHES: &str = "glibc.malloc.tcache_count=0";
    if env::var_os("GLIBC_TUNABLES").is_none_or(|tunables| tunables != NO_CACHES) {
        let mut again = Command::new(env::current_exe().unwrap());
        return assert!(
            again.arg("--nocapture").env("GLIBC_TUNABLES", NO_CACHES).status().unwrap().success()
        );
    }
    let rounds = env::var("FARO_ROUNDS").map_or(1000, |rounds| rounds.parse().unwrap());
    let jit = faro::Jit::new(&faro::Options::default()).unwrap();
    let round = |round| {
        // SAFETY: the module is sound, and the function has this type.
        let module = unsafe { jit.add(module(round)) }.unwrap();
        let function =
            unsafe { module.function::<extern "C" fn() -> i64>(format!("round{round}")) };
        let function = function.unwrap();
        assert_eq!(function(), round);
        if round % 8 == 0 {
            assert_eq!(std::thread::spawn(move || function()).join().unwrap(), round);
        }
    };
    (0..WARM_UP).for_each(round);
    let before = usage();
    (WARM_UP..WARM_UP + rounds).for_each(round);
    let after = usage();
    println!("bytes and pages: {before:?} before, {after:?} after {rounds} rounds");
    // The slack is a quarter of what `malloc`'s smallest block would come to in 1,000 rounds.
    assert!(after.0 <= before.0 + 8_000 && after.1 <= before.1 + 64);
}
