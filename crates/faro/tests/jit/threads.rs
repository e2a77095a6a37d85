//! Thread-local variables, and several threads in one JIT.

use std::sync::atomic::{AtomicI64, Ordering::SeqCst};
use std::sync::{Barrier, OnceLock};
use std::thread;

use faro::JitModule;

use crate::promotion::program;
use crate::{add, address, call, counter, jit, jit_with, notes, try_add};

#[test]
fn each_thread_has_its_own_variables_under_every_model() {
    for model in ["", "(localdynamic)", "(initialexec)", "(localexec)"] {
        let jit = jit();
        let owner = format!(
            r#"@n = dso_local thread_local{model} global i64 10
               @zero = internal thread_local{model} global i64 0, align 256
               {}{}
               define i64 @place() {{ %place = ptrtoint ptr @zero to i64 ret i64 %place }}
               !llvm.module.flags = !{{!0}}
               !0 = !{{i32 7, !"PIE Level", i32 2}}"#,
            counter("own", "n"),
            counter("from_zero", "zero")
        );
        let user =
            format!("@n = external thread_local{model} global i64\n{}", counter("other", "n"));
        let check = |[owner, user]: &[JitModule; 2]| {
            assert_eq!(
                [call(owner, "own"), call(user, "other"), call(owner, "from_zero")],
                [11, 12, 1]
            );
            assert_eq!(call(owner, "place") % 256, 0);
            // SAFETY: it is this thread's `i64`.
            assert_eq!(unsafe { *(address(owner, "n") as *const i64) }, 12);
        };
        let modules = OnceLock::new();
        thread::scope(|scope| {
            scope.spawn(|| check(modules.wait()));
            let modules = modules.get_or_init(|| [add(&jit, &owner), add(&jit, &user)]);
            check(modules);
            for _ in 0..3 {
                scope.spawn(move || check(modules)).join().unwrap();
            }
        });
    }
}

#[test]
fn a_new_module_never_sees_a_dropped_one_s_variables() {
    let (jit, ir) = (jit(), format!("@n = thread_local global i64 0\n{}", counter("f", "n")));
    (0..20).for_each(|_| assert_eq!(call(&add(&jit, &ir), "f"), 1));
}

#[test]
fn the_process_s_thread_local_variables_can_be_used() {
    unsafe extern "C" {
        safe fn __errno_location() -> *mut i32;
    }
    let ir = "@errno = external thread_local(initialexec) global i32
              define i64 @place() { %place = ptrtoint ptr @errno to i64 ret i64 %place }";
    let module = add(&jit(), ir);
    let check = || assert_eq!(call(&module, "place") as usize, __errno_location().addr());
    thread::scope(|scope| scope.spawn(check).join().unwrap());
    check();
}

#[test]
fn a_thread_s_destructor_runs_when_the_thread_or_the_module_goes() {
    static DESTROYED: AtomicI64 = AtomicI64::new(0);
    let jit = jit_with(&[("destroyed", DESTROYED.as_ptr() as _)]);
    let module = add(
        &jit,
        "@weight = thread_local global i64 5
         @destroyed = external global i64
         @__dso_handle = external hidden global i8
         declare i32 @__cxa_thread_atexit(ptr, ptr, ptr)
         define internal void @destroy(ptr %object) {
           %weight = load i64, ptr %object
           atomicrmw add ptr @destroyed, i64 %weight seq_cst
           ret void
         }
         define i64 @touch() {
           call i32 @__cxa_thread_atexit(ptr @destroy, ptr @weight, ptr @__dso_handle)
           ret i64 0
         }",
    );
    thread::scope(|scope| scope.spawn(|| call(&module, "touch")).join().unwrap());
    assert_eq!(DESTROYED.load(SeqCst), 5);

    // SAFETY: it has this type, and is called before the module is dropped.
    let touch = unsafe { module.function::<extern "C" fn() -> i64>("touch") }.unwrap();
    let step = Barrier::new(2);
    thread::scope(|scope| {
        let outliving = scope.spawn(|| (touch(), step.wait(), step.wait()));
        touch();
        step.wait();
        drop(module);
        let after_drop = DESTROYED.load(SeqCst);
        step.wait();
        outliving.join().unwrap();
        assert_eq!((after_drop, DESTROYED.load(SeqCst)), (10, 15));
    });
}

#[test]
fn threads_that_add_at_once_agree_on_each_name() {
    const THREADS: usize = 4;
    let (jit, start) = (jit(), Barrier::new(THREADS));
    let ir = "$shared = comdat any
              @shared = linkonce_odr global i64 0, comdat
              @llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @slow, ptr @shared}]
              declare i32 @usleep(i32)
              define internal void @slow() {
                call void @note(i64 1)
                call i32 @usleep(i32 20000)
                store i64 9, ptr @shared
                ret void
              }";
    let work = || {
        start.wait();
        let (weak, strong) = (add(&jit, ir), try_add(&jit, "@only = global i8 0").ok());
        // SAFETY: it is an `i64`, and its constructor has ended.
        let value = unsafe { *(address(&weak, "shared") as *const i64) };
        start.wait();
        (value, notes().len(), usize::from(strong.is_some()))
    };
    let results =
        thread::scope(|scope| [(); THREADS].map(|()| scope.spawn(work)).map(|t| t.join().unwrap()));
    assert_eq!(results.map(|result| result.0), [9; THREADS]);
    assert_eq!(
        results.iter().fold((0, 0), |sum, result| (sum.0 + result.1, sum.1 + result.2)),
        (1, 1)
    );
}

#[test]
fn what_a_thread_compiled_before_does_not_change_its_output() {
    let mut options = faro::Options::default();
    options.file_type = faro::FileType::Object;
    for seed in 0..20 {
        let compile = || faro::compile(program(seed).as_bytes(), &options).unwrap().to_vec();
        assert!(compile() == thread::scope(|scope| scope.spawn(compile).join().unwrap()));
    }
}
