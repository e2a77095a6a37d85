//! Constructors, destructors, unwinding, and what keeps a module loaded.

use std::panic;

use crate::{add, call, counter, jit, jit_with, notes};

/// An internal function `@nNUMBER` for each number, which notes it.
fn noters(numbers: impl IntoIterator<Item = i64>) -> String {
    let noter =
        |n| format!("define internal void @n{n}() {{ call void @note(i64 {n}) ret void }}\n");
    numbers.into_iter().map(noter).collect()
}

/// `llvm.global_ctors` or `llvm.global_dtors`, from priorities and functions.
fn list(kind: &str, key: &str, entries: &[(u32, &str)]) -> String {
    let entry = |(priority, name): &(u32, &str)| {
        format!("{{i32, ptr, ptr}} {{i32 {priority}, ptr @{name}, ptr {key}}}")
    };
    let (count, entries) =
        (entries.len(), entries.iter().map(entry).collect::<Vec<_>>().join(", "));
    format!("@llvm.global_{kind} = appending global [{count} x {{i32, ptr, ptr}}] [{entries}]\n")
}

fn noting_its_end(number: i64, rest: &str) -> String {
    [&noters([number]), &list("dtors", "null", &[(65535, &format!("n{number}"))]), rest].concat()
}

#[test]
fn constructors_handlers_and_destructors_run_in_a_program_s_order() {
    let ir = [
        noters(1..=8),
        list("ctors", "null", &[(65535, "n3"), (1000, "n2"), (101, "n1"), (65535, "register")]),
        list("dtors", "null", &[(101, "n8"), (65535, "n6"), (1000, "n7")]),
        "declare i32 @atexit(ptr)
         declare i32 @__cxa_atexit(ptr, ptr, ptr)
         define internal void @register() {
           call i32 @atexit(ptr @n5)
           call i32 @__cxa_atexit(ptr @note, ptr inttoptr (i64 4 to ptr), ptr null)
           ret void
         }"
        .into(),
    ];
    let jit = jit();
    let (module, other) = (add(&jit, &ir.concat()), add(&jit, &noting_its_end(9, "")));
    assert_eq!(notes(), [1, 2, 3]);
    drop(module);
    assert_eq!(notes(), [4, 5, 6, 7, 8]);
    drop((jit, other));
    assert_eq!(notes(), [9]);
}

#[test]
fn a_shared_comdat_is_constructed_and_destroyed_once() {
    let ir = [
        "$object = comdat any\n@object = linkonce_odr global i64 0, comdat\n".into(),
        noters([1, 2]),
        list("ctors", "@object", &[(65535, "n1")]),
        list("dtors", "@object", &[(65535, "n2")]),
    ];
    let jit = jit();
    let (first, second) = (add(&jit, &ir.concat()), add(&jit, &ir.concat()));
    drop(first);
    assert_eq!(notes(), [1]);
    drop(second);
    assert_eq!(notes(), [2]);
}

#[test]
fn a_module_outlives_its_users_but_its_names_are_free_at_once() {
    let jit = jit();
    let owner = add(&jit, &noting_its_end(1, "@n = global i64 10"));
    let user =
        add(&jit, &noting_its_end(2, &format!("@n = external global i64\n{}", counter("f", "n"))));
    drop(owner);
    assert!(jit.address("n").is_none());
    let _again = add(&jit, "@n = global i64 20");
    assert_eq!((call(&user, "f"), notes()), (11, vec![]));
    drop(user);
    assert_eq!(notes(), [2, 1]);
}

#[test]
fn a_long_chain_of_modules_goes_without_recursion() {
    let chain = || {
        let jit = jit();
        let mut last = add(&jit, &noting_its_end(1, "@v0 = global ptr null"));
        for n in 0..1000 {
            last =
                add(&jit, &format!("@v{n} = external global ptr\n@v{} = global ptr @v{n}", n + 1));
        }
        last
    };
    let last = chain();
    let dropper =
        std::thread::Builder::new().stack_size(64 << 10).spawn(|| (drop(last), notes()).1);
    assert_eq!(dropper.unwrap().join().unwrap(), [1]);
}

#[test]
fn a_panic_unwinds_through_a_module_and_runs_its_cleanups() {
    extern "C-unwind" fn fail() {
        panic::resume_unwind(Box::new(7));
    }
    let jit = jit_with(&[("fail", fail as _)]);
    let _inner =
        add(&jit, "declare void @fail()\ndefine void @plain() { call void @fail() ret void }");
    let outer = add(
        &jit,
        "declare void @plain()
         declare i32 @__gcc_personality_v0(...)
         define i64 @guarded() personality ptr @__gcc_personality_v0 {
           invoke void @plain() to label %done unwind label %cleanup
         done:
           ret i64 0
         cleanup:
           %exception = landingpad {ptr, i32} cleanup
           call void @note(i64 1)
           resume {ptr, i32} %exception
         }",
    );
    let payload =
        panic::catch_unwind(panic::AssertUnwindSafe(|| call(&outer, "guarded"))).unwrap_err();
    assert_eq!((payload.downcast_ref(), notes()), (Some(&7), vec![1]));
}
