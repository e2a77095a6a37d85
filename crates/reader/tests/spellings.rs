//! Other ways to save or spell a module give the same one.

mod common;

use common::print;

const PLAIN: &str = r#"
%node = type { i32, ptr }
@head = global %node zeroinitializer
define i32 @first(ptr %list, <2 x i32> %pair) nounwind {
entry:
  %field = getelementptr %node, ptr %list, i64 0, i32 0
  %value = load i32, ptr %field, align 4
  %both = add <2 x i32> %pair, <i32 16, i32 16>
  br label %cold
cold:
  ret i32 %value
}
"#;

#[track_caller]
fn assert_same(a: impl AsRef<[u8]>, b: &str) {
    assert_eq!(print(a).unwrap(), print(b).unwrap());
}

#[test]
fn layout_and_comments_mean_nothing() {
    assert_same(PLAIN.replace('\n', "\r\n"), PLAIN);
    assert_same(PLAIN.replace('\n', " "), PLAIN);
    assert_same(PLAIN.replace(' ', "\t").replace(',', "\n,"), PLAIN);
    assert_same(format!("\u{feff}{}", PLAIN.trim()), PLAIN);
    assert_same(PLAIN.replace('\n', " ; } \" blockaddress(\n"), PLAIN);
    assert_same(PLAIN.replace('\n', "/* } ;\n \" */"), PLAIN);
    assert_same([b"; na\xefve\n", PLAIN.as_bytes()].concat(), PLAIN);
}

#[test]
fn names_mean_nothing() {
    assert_same(
        PLAIN.replace("%field", "%\"a }\\22 b\"").replace("@first", "@\"f\\69rst\""),
        PLAIN,
    );
    assert_same(PLAIN.replace("%field", "%0").replace("%value", "%4000000000"), PLAIN);
    assert_same(PLAIN.replace("entry:", "").replace("%both = ", ""), PLAIN);
}

#[test]
fn a_label_after_a_call_is_not_an_attribute() {
    let body = |label| {
        format!(
            "declare i32 @p(...) define void @f() personality ptr @p {{
               %x = invoke i32 @p() to label %{label} unwind label %pad
             pad: landingpad {{ ptr, i32 }} cleanup  unreachable
             {label}: ret void }}"
        )
    };
    assert_same(body("cold"), &body("next"));
}

#[test]
fn constants_have_one_form() {
    assert_same(PLAIN.replace("<i32 16, i32 16>", "splat (i32 u0x10)"), PLAIN);
    assert_same(PLAIN.replace("zeroinitializer", "{ i32 0, ptr null }"), PLAIN);
    assert_same("@s = global [2 x i8] [i8 104, i8 -256]", r#"@s = global [2 x i8] c"h\00""#);
    assert_same("@f = global float 2.5e-1", "@f = global float 0x3FD0000000000000");
    assert_same(
        "@v = global i8 extractelement (<2 x i8> shufflevector (<1 x i8> <i8 3>, <1 x i8> <i8 4>, \
         <2 x i32> <i32 1, i32 0>), i32 0)",
        "@v = global i8 4",
    );
}

#[test]
fn attributes_may_come_from_a_group() {
    let grouped = PLAIN.replace("nounwind", "#7 #8") + "attributes #7 = { nounwind norecurse }";
    assert_same(grouped, PLAIN);
}

#[test]
fn typed_pointers_are_opaque_ones() {
    let typed = PLAIN
        .replace("i32, ptr }", "i32, %node* }")
        .replace("ptr %list", "%node * %list")
        .replace("ptr %field", "i32* %field");
    assert_same(typed, PLAIN);
    assert_same("%a = type { i32 (%a)* } @g = external global %a", "@g = external global { ptr }");
    assert_same(
        "%a = type { void (%b)*, [2 x %a]* } %b = type { %a }
         @g = global i8* bitcast (%b** @h to i8*)  @h = global %b* null
         declare void @f(%b* byval, i8 addrspace(256)*)",
        "@g = global ptr @h  @h = global ptr null
         declare void @f(ptr byval({ { ptr, ptr } }), ptr addrspace(256))",
    );
}

#[test]
fn old_intrinsics_are_brought_up_to_date() {
    let function = |body| format!("define void @f(ptr %p, <2 x i1> %m) {{ {body} ret void }}");
    for (old, new) in [
        (
            "call void @llvm.lifetime.end.p0(i64 8, ptr %p)",
            "call void @llvm.lifetime.end.p0(ptr %p)",
        ),
        ("call i8 @llvm.ctlz.i8(i8 1)", "call i8 @llvm.ctlz.i8(i8 1, i1 false)"),
        (
            "call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 9, i32 4, i1 false)",
            "call void @llvm.memset.p0.i64(ptr align 4 %p, i8 0, i64 9, i1 false)",
        ),
        (
            "call void @llvm.masked.store.v2i8(<2 x i8> undef, ptr %p, i32 2, <2 x i1> %m)",
            "call void @llvm.masked.store.v2i8(<2 x i8> undef, ptr align 2 %p, <2 x i1> %m)",
        ),
        (
            "call void @llvm.dbg.declare(metadata ptr %p, metadata !{}, metadata !DIExpression()),
               !dbg !DILocation(line: 1, scope: !{})",
            "#dbg_declare(ptr %p, !{}, !DIExpression(), !DILocation(line: 1, scope: !{}))",
        ),
    ] {
        assert_same(function(old), &function(new));
    }
}

#[test]
fn metadata_that_nothing_needs_is_not_parsed() {
    let noted =
        PLAIN.replace("align 4", "align 4, !note !4000000000") + "!4000000000 = !Novel(a b)";
    assert_same(noted, PLAIN);
}
