//! Malformed input, and input past a limit, gets an error that says where and what.

mod common;

use common::print;

/// `source` must be refused with `message`, on the line that has `;!`.
#[track_caller]
fn assert_refused(source: &str, message: &str) {
    let error = print(source).expect_err(source);
    let line = 1 + source.lines().position(|line| line.contains(";!")).unwrap_or(0);
    let first_line = error.lines().next().unwrap();
    assert!(
        first_line.starts_with(&format!("in.ll:{line}:")) && first_line.contains(message),
        "{error}"
    );
}

fn function(body: &str) -> String {
    let body = body.replace(" | ", "\n");
    format!("define void @f(i32 %n, ptr %p, i1 %c) personality ptr @f {{\n{body}\nret void\n}}")
}

#[test]
fn an_error_shows_its_line_and_a_caret() {
    let error = print("define i8 @f() {\r\n\tret /* ½ */ i8 %x\r\n}").unwrap_err();
    let expected = [
        "in.ll:2:18: error: in @f: `%x` is not defined",
        "\tret /* ½ */ i8 %x",
        "\t               ^",
    ];
    assert_eq!(error, expected.join("\n"));
}

#[test]
fn faults_in_a_body() {
    for (body, message) in [
        ("juggle i32 %n ;!", "expected an instruction, found `juggle`"),
        ("add i32 %n, %gone ;!", "`%gone` is not defined"),
        ("br label %gone ;! | next:", "`%gone` is not defined"),
        ("br label %n ;! | next:", "used as a block"),
        ("call void @gone() ;!", "`@gone` is not defined"),
        ("%n = add i32 1, 1 ;!", "defined twice"),
        ("%5 = add i32 1, 1 | %3 = add i32 1, 1 ;!", "numbered `%6` or higher"),
        ("add i8 %n, 1 ;!", "is `i32`, but is used as `i8`"),
        ("add i8 %x, 1 ;! | %x = add i32 1, 1", "is `i32`, but is used as `i8`"),
        ("add i32 1, 1 | next: ;!", "no terminator"),
        ("ret i32 %n ;! | next:", "needs `void`"),
        ("fmul i32 %n, %n ;!", "floating-point operands"),
        ("sext i32 %n to i32 ;!", "cannot convert"),
        ("bitcast ptr %p to i64 ;!", "cannot convert"),
        ("fadd float 0.1, 0.0 ;!", "not exactly a `float`"),
        ("store i32 %n, ptr %p, align 24 ;!", "power of two"),
        ("load atomic i24, ptr %p acquire, align 4 ;!", "cannot be atomic"),
        ("load atomic i32, ptr %p release, align 4 ;!", "cannot be `release`"),
        ("getelementptr {i8, i8}, ptr %p, i64 0, i32 %n ;!", "`i32` constant"),
        ("getelementptr {i8, i8}, ptr %p, i64 0, i32 2 ;!", "no field 2"),
        ("extractvalue [2 x i8] undef, 2 ;!", "no member 2"),
        ("shufflevector <1 x i8> undef, <1 x i8> undef, <1 x i32> <i32 2> ;!", "picks lane 2"),
        ("select <2 x i1> undef, i8 1, i8 2 ;!", "a condition"),
        ("switch i32 %n, label %a [i32 1, label %a i32 1, label %a] ;! | a:", "same case twice"),
        ("call void (i32) %p() ;!", "0 arguments"),
        ("call i32 @llvm.smax.i32(i32 %n, i8 1) ;!", "cannot be called"),
        ("call i32 @llvm.abs.i32(i32 %n, i1 %c) ;!", "must be a constant"),
        ("call i8 @llvm.bswap.i8(i8 1) ;!", "cannot be called"),
        ("br label %a | a: add i32 %a, 1 ;!", "used as a value"),
        (
            "%4000000000 = add i8 1, 1 | %4000000000 = add i8 1, 1 ;!",
            "`%4000000000` is defined twice",
        ),
        (
            "br label %a | a: %x = invoke i8 %p() to label %a unwind label %b | b: landingpad {ptr, i32} cleanup | add i8 %x, 1 ;!",
            "may not have run",
        ),
        ("%x = add i32 %x, 1 ;!", "may not have run"),
        (
            "br i1 %c, label %a, label %b | a: %x = add i32 1, 1 | br label %b | b: add i32 %x, 1 ;!",
            "may not have run",
        ),
        (
            "e: br i1 %c, label %a, label %a | a: phi i8 [1, %e] ;!",
            "lists 1 edges, but its block has 2",
        ),
        ("e: br i1 %c, label %a, label %a | a: phi i8 [1, %e], [2, %e] ;!", "two different values"),
        ("e: br label %a | a: phi i8 [1, %a] ;!", "does not exist"),
        ("e: br label %a | a: add i8 1, 1 | phi i8 [1, %e] ;!", "before the rest"),
        ("e: br label %e ;! | a:", "entry block"),
        ("invoke void %p() to label %a unwind label %a ;! | a:", "begin with a `landingpad`"),
        ("br label %a | a: landingpad {ptr, i32} cleanup ;!", "unwind edge"),
        (
            "%x = invoke i8 %p() to label %a unwind label %b | b: landingpad {ptr, i32} cleanup | br label %a | a: add i8 %x, 1 ;!",
            "may not have run",
        ),
    ] {
        assert_refused(&function(body), message);
    }
}

#[test]
fn unreachable_code_need_not_be_dominated() {
    print(function("ret void | dead: %x = add i32 %x, %y | %y = add i32 1, 1")).unwrap();
}

#[test]
fn faults_at_the_top_level() {
    for (source, message) in [
        ("#include <stdio.h>", "expected a top-level entity"),
        ("@g = global i8 0\n@g = global i8 0 ;!", "defined twice"),
        ("!0 = !{}\n!0 = !{} ;!", "defined twice"),
        ("\ndefine void @f() { ;!\nret void", "never closed"),
        ("@g = global [2 x i8] c\"abc\"", "3 bytes, not 2"),
        ("@g = global { i8 } { i16 1 }", "do not match"),
        ("@g =\u{a0}global i8 0", "U+00A0"),
        ("@f = global i8 0\n@g\u{a0}= global i8 0 ;!", "U+00A0"),
        ("@f = global i8 0\n\x1b[1m@g = global i8 0 ;!", "U+001B"),
        ("@g = addrspace: 1", "expected `global` or `constant`"),
        ("@g = global i8 0, comdat", "not defined"),
        ("@g = global ptr blockaddress(@g, %b)", "with a body"),
        ("declare internal void @f()", "`internal` linkage"),
        ("%t = type { [1 x %t] }", "contains itself"),
        ("@a = alias i8, ptr @b @b = alias i8, ptr @a", "cycle"),
        ("declare void @f(<vscale x 2 x i8>)", "scalable vectors"),
    ] {
        assert_refused(source, message);
    }
    assert!(print(b"\xff\xfed\0e\0").unwrap_err().contains("UTF-16"));
}

#[test]
fn limits() {
    let nest = |open: &str, inner, close: &str| {
        format!("{}{inner}{}", open.repeat(300), close.repeat(300))
    };
    assert_refused(&format!("@g = external global {}", nest("{", "i8", "}")), "deeper than 256");
    let sum = nest("add (i8 ", "1", ", i8 1)");
    assert_refused(&format!("@g = global i8 {sum}"), "deeper than 256");
    assert_refused("@g = external global [4611686018427387904 x i32]", "address space");
    assert_refused(&function("load <16385 x i8>, ptr %p ;!"), "16384 lanes");
    assert_refused(&function("load i4097, ptr %p ;!"), "4096 bits");
    assert_refused(&function("store [65537 x {}] undef, ptr %p ;!"), "65536 scalars");
    print(function("load <16384 x i64>, ptr %p | load i4096, ptr %p | alloca i5000")).unwrap();
}

#[test]
fn fast_math_flags_need_floats_all_the_way_down() {
    let uses = |ty: &str| {
        [
            format!("call nnan {ty} %p() ;!"),
            format!("select nnan i1 %c, {ty} undef, {ty} undef ;!"),
            format!("e: br label %a | a: phi nnan {ty} [undef, %e] ;!"),
        ]
    };
    for ty in
        ["half", "[2 x float]", "[2 x [3 x <4 x double>]]", "{ float, float }", "{ <2 x half> }"]
    {
        for body in uses(ty) {
            assert!(print(function(&body)).unwrap().contains(" nnan "), "{body}");
        }
    }
    for ty in [
        "i32",
        "[2 x i32]",
        "[1 x [1 x ptr]]",
        "{ float, double }",
        "{}",
        "[2 x { float }]",
        "{ [2 x float] }",
    ] {
        for body in uses(ty) {
            assert_refused(&function(&body), "fast-math flags need a floating-point result");
        }
    }
}
