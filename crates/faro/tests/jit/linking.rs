//! Where symbols come from, and what is refused.

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use faro::{Jit, Options};

use crate::{add, address, assert_refused, call, counter, jit, jit_with, permissions};

#[test]
fn only_what_is_exported_has_an_address() {
    let module = add(
        &jit(),
        r#"@shown = hidden global i8 1
           @"odd name" = global i8 2
           @own = internal global i8 3
           @list = global [2 x ptr] [ptr @own, ptr @note]
           @second = alias ptr, getelementptr (ptr, ptr @list, i64 1)"#,
    );
    assert!(module.address("shown").and(module.address("odd name")).is_some());
    assert!(module.address("own").or(module.address("note")).is_none());
    assert_eq!(address(&module, "second"), address(&module, "list") + 8);
}

/// The test's own functions and variables lie terabytes from any mapping.
#[test]
fn symbols_that_the_front_end_thinks_near_may_be_far() {
    static FAR: AtomicI64 = AtomicI64::new(40);
    extern "C" fn seven() -> i64 {
        7
    }
    let jit = jit_with(&[("far", FAR.as_ptr() as _), ("seven", seven as _)]);
    for (promise, flags) in [("dso_local", "!0"), ("hidden", "")] {
        let ir = format!(
            r#"@far = external {promise} global i64
               declare {promise} i64 @seven()
               {}
               define i64 @jump() {{
                 %result = tail call i64 @seven()
                 ret i64 %result
               }}
               !llvm.module.flags = !{{{flags}}}
               !0 = !{{i32 7, !"PIE Level", i32 2}}"#,
            counter("count", "far")
        );
        let module = add(&jit, &ir);
        assert!(address(&module, "count").abs_diff(FAR.as_ptr().addr()) > 1 << 32);
        assert_eq!((call(&module, "count"), call(&module, "jump")), (FAR.load(Relaxed), 7));
    }
    assert_eq!(FAR.load(Relaxed), 42);
    assert_refused(
        &jit,
        r#"module asm "movq far(%rip), %rax""#,
        "symbol `far` is too far away for the 32 bits of the relocation R_X86_64_PC32",
    );
}

#[test]
fn assembly_may_hold_an_address_in_32_bits_and_define_a_common_symbol() {
    let ir = r#"module asm ".comm shared, 8, 8; .globl own; own: movl $shared, %eax; ret""#;
    let module = add(&jit(), ir);
    assert_eq!(call(&module, "own") as usize, address(&module, "shared"));
}

#[test]
fn an_earlier_module_comes_before_the_resolver_and_that_before_the_process() {
    extern "C" fn two(_: i64) -> i64 {
        2
    }
    let user = "declare i64 @labs(i64) nobuiltin
                define i64 @f() {
                  %result = call i64 @labs(i64 -3)
                  ret i64 %result
                }";
    assert_eq!(call(&add(&jit(), user), "f"), 3);
    let jit = jit_with(&[("labs", two as _)]);
    assert_eq!(call(&add(&jit, user), "f"), 2);
    let _own = add(&jit, "define i64 @labs(i64 %x) { ret i64 1 }");
    assert_eq!(call(&add(&jit, user), "f"), 1);
}

#[test]
fn the_calls_that_faro_adds_need_no_library_of_the_host() {
    let ir = "@number = global fp128 0xL00000000000000004003B00000000000
              define i64 @f() {
                %wide = load volatile fp128, ptr @number
                %double = fptrunc fp128 %wide to double
                %rest = frem double %double, 10.0
                %result = fptosi double %rest to i64
                ret i64 %result
              }";
    assert_eq!(call(&add(&jit(), ir), "f"), 7);
}

#[test]
fn a_resolver_may_add_the_module_that_it_is_asked_for() {
    static JIT: OnceLock<Jit> = OnceLock::new();
    let lazy = Arc::new(Mutex::new(None));
    let (mut jit, kept) = (Jit::new(&Options::default()).unwrap(), Arc::clone(&lazy));
    jit.set_resolver(move |_| {
        let module = add(JIT.get()?, "@late = global i64 8");
        Some(kept.lock().unwrap().insert(module).address("late")?.as_ptr())
    });
    let ir = format!("@late = external global i64\n{}", counter("f", "late"));
    let user = add(JIT.get_or_init(|| jit), &ir);
    drop(lazy.lock().unwrap().take());
    assert_eq!(call(&user, "f"), 9);
}

#[test]
fn a_refusal_names_its_cause_and_leaves_nothing_behind() {
    let jit = jit();
    let _first = add(&jit, "@taken = global i8 0\n@small = common global i32 0");
    for (ir, message) in [
        ("@a = external global i8\n@p = global ptr @a", "symbol `a` is not defined"),
        (
            "@a = external global i8\n@\"b\\0A\" = external global i8
             @p = global [2 x ptr] [ptr @a, ptr @\"b\\0A\"]",
            "2 symbols are not defined: `a`, `b\\n`",
        ),
        ("@taken = global i8 1", "symbol `taken` is already defined by an earlier module"),
        (
            "@small = common global i64 0",
            "symbol `small` has 8 bytes, but only 4 in an earlier module",
        ),
        (
            "@taken = external thread_local global i8\ndefine ptr @f() { ret ptr @taken }",
            "symbol `taken` is not a thread-local variable",
        ),
        (
            "@t = thread_local global i8 0\nmodule asm \"movb %fs:t@tpoff, %al\"",
            "the relocation R_X86_64_TPOFF32 against `t` cannot be made in a JIT",
        ),
        (
            r#"module asm ".section both, \22awx\22; ret""#,
            "section `both` is both writable and executable",
        ),
        (
            r#"@old = global ptr @note, section ".ctors""#,
            "section `.ctors` would not be run: use `.init_array` or `.fini_array`",
        ),
    ] {
        assert_refused(&jit, &format!("@fresh = global i8 0\n{ir}"), message);
        assert!(jit.address("fresh").is_none());
    }
    assert!(add(&jit, "@fresh = global i8 0").address("fresh").is_some());
}

#[test]
fn weak_and_common_symbols_are_shared_while_any_module_defines_them() {
    for linkage in ["weak", "linkonce_odr dso_local", "common dso_local", "weak_odr hidden"] {
        let jit = jit();
        let definer =
            |name| add(&jit, &format!("@n = {linkage} global i64 0\n{}", counter(name, "n")));
        let (first, second) = (definer("a"), definer("b"));
        assert_eq!((call(&first, "a"), call(&second, "b")), (1, 2));
        drop(first);
        assert_eq!(call(&definer("c"), "c"), 3);
        drop(second);
        assert_eq!(call(&definer("d"), "d"), 1);
    }
}

#[test]
fn a_strong_symbol_wins_from_the_time_that_it_is_added() {
    let jit = jit();
    let weak = |name| {
        let ir = format!(
            "define weak i64 @pick() {{ ret i64 1 }}
             define i64 @{name}() {{
               %result = call i64 @pick()
               ret i64 %result
             }}"
        );
        add(&jit, &ir)
    };
    let before = weak("before");
    let strong = add(&jit, "define i64 @pick() { ret i64 2 }");
    assert_eq!((call(&before, "before"), call(&weak("after"), "after")), (1, 2));
    assert_eq!(jit.address("pick"), strong.address("pick"));
}

#[test]
fn a_weak_reference_to_nothing_is_null() {
    let ir = "declare extern_weak void @nowhere()
              @nothing = extern_weak thread_local global i8
              define i64 @f() {
                %function = ptrtoint ptr @nowhere to i64
                %variable = ptrtoint ptr @nothing to i64
                %both = or i64 %function, %variable
                ret i64 %both
              }";
    assert_eq!(call(&add(&jit(), ir), "f"), 0);
}

#[test]
fn an_ifunc_is_resolved_before_constructors_and_has_one_address() {
    let jit = jit();
    let owner = add(
        &jit,
        "@chosen = ifunc i64 (), ptr @choose
         @table = constant ptr @chosen
         @seen = global i64 0
         @llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @start, ptr null}]
         define internal i64 @five() { ret i64 5 }
         define internal ptr @choose() { ret ptr @five }
         define internal void @start() {
           %result = call i64 @chosen()
           call void @note(i64 %result)
           ret void
         }",
    );
    let user = add(
        &jit,
        "@table = external constant ptr
         declare i64 @chosen()
         define i64 @distance() {
           %stored = load i64, ptr @table
           %distance = sub i64 %stored, ptrtoint (ptr @chosen to i64)
           ret i64 %distance
         }",
    );
    assert_eq!((crate::notes(), call(&owner, "chosen"), call(&user, "distance")), (vec![5], 5, 0));
}

#[test]
fn a_named_section_has_its_bounds() {
    let ir = r#"@a = global i64 1, section "rows"
                @between = global i64 2
                @b = global i64 3, section "rows"
                @llvm.used = appending global [1 x ptr] [ptr @b], section "llvm.metadata"
                @__start_rows = external global i8
                @__stop_rows = external global i8
                define i64 @size() {
                  ret i64 sub (i64 ptrtoint (ptr @__stop_rows to i64), i64 ptrtoint (ptr @__start_rows to i64))
                }"#;
    assert_eq!(call(&add(&jit(), ir), "size"), 16);
}

#[test]
fn a_section_holds_its_constants_and_its_variables_between_its_bounds() {
    let ir = r#"@constant = constant i64 1, section "rows"
                @variable = global i64 2, section "rows"
                @pointer = constant ptr @constant, section "rows"
                @__start_rows = external global i8
                @__stop_rows = external global i8
                define i64 @size() {
                  store i64 3, ptr @variable
                  ret i64 sub (i64 ptrtoint (ptr @__stop_rows to i64), i64 ptrtoint (ptr @__start_rows to i64))
                }"#;
    assert_eq!(call(&add(&jit(), ir), "size"), 24);
    let with_code = format!("{ir}\ndefine void @code() section \"rows\" {{ ret void }}");
    assert_refused(&jit(), &with_code, "section `rows` is both writable and executable");
}

#[test]
fn a_pointer_into_another_module_keeps_its_offset() {
    let jit = jit();
    let _owner = add(&jit, "@numbers = global [3 x i64] [i64 10, i64 20, i64 30]");
    let ir = "@numbers = external global [3 x i64]
              @last = global ptr getelementptr (i64, ptr @numbers, i64 2)
              define i64 @read() {
                %pointer = load ptr, ptr @last
                %number = load i64, ptr %pointer
                ret i64 %number
              }";
    assert_eq!(call(&add(&jit, ir), "read"), 30);
}

#[test]
fn each_kind_of_content_has_its_protection_and_alignment() {
    let module = add(
        &jit(),
        "@constant = constant i64 1
         @pointer = constant ptr @constant
         @variable = global i64 1, align 65536
         @zeros = global [1000000 x i8] zeroinitializer
         define void @code() { ret void }",
    );
    let found = ["code", "constant", "pointer", "variable", "zeros"]
        .map(|name| permissions(address(&module, name)).unwrap());
    assert_eq!(found, ["r-xp", "r--p", "r--p", "rw-p", "rw-p"]);
    assert!(address(&module, "variable").is_multiple_of(65536));
}

#[test]
fn data_beyond_two_gibibytes_needs_the_medium_code_model() {
    let ir = format!(
        "@huge = global [2200000000 x i8] zeroinitializer\n@n = global i64 0\n{}",
        counter("f", "n")
    );
    let message = "symbol `.bss` is too far away for the 32 bits of the relocation R_X86_64_PC32";
    assert_refused(&jit(), &ir, message);
    let mut options = Options::default();
    options.code_model = faro::CodeModel::Medium;
    assert_eq!(call(&add(&Jit::new(&options).unwrap(), &ir), "f"), 1);
}
