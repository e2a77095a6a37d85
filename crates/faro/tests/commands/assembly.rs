//! What inline and module assembly share with each other and with the IR.

use crate::shell;

/// Links `a.ll` with `others` from faro's object and from its assembly, on one thread and on several.
fn for_each_build(files: &[(&str, &str)], others: &str, check: &str) {
    let script = format!(
        "faro -relocation-model=pic -filetype=obj -j1 a.ll -o one.o
         faro -relocation-model=pic -filetype=obj -j3 a.ll; cmp a.o one.o
         faro -relocation-model=pic a.ll
         for output in a.o a.s; do cc $output {others}; {check}; done"
    );
    shell(files, &script);
}

#[test]
fn a_function_sees_what_earlier_assembly_defines() {
    let module = r#"
        module asm ".set N, 5; .macro double reg; add \5Creg, \5Creg; .endm"
        define i32 @first() {
          %r = call i32 asm sideeffect inteldialect "mov $0, N\0A.set N, N + 1", "=r"()
          ret i32 %r
        }
        define i32 @second() {
          %r = call i32 asm sideeffect ".ifdef N; mov $$N * 2, $0; .else; .err; .endif; double $0", "=r"()
          ret i32 %r
        }
        define i32 @third() {
          %r = call i32 asm sideeffect ".ifndef N; .set N, 9; .endif; mov $$N, $0; .set N, 0", "=r"()
          ret i32 %r
        }"#;
    let main = "int first(void), second(void), third(void);
                int main(void) { return first() != 5 || second() != 24 || third() != 6; }";
    for_each_build(&[("a.ll", module), ("main.c", main)], "main.c", "./a.out");
}

#[test]
fn functions_may_repeat_unique_and_guarded_text() {
    let text = r#".Lown${:uid}: mov $$${:uid}, %eax; .ifndef count; .lcomm count, 8; .endif; .ifndef base; .pushsection once, \22a\22; base: .byte 0; end: .popsection; .endif"#;
    let function = |name| {
        format!(
            r#"define i32 @{name}() {{ call void asm sideeffect "{text}", "~{{eax}}"() ret i32 0 }}"#
        )
    };
    let module = ["f", "g", "main"].map(function).join("\n");
    for_each_build(&[("a.ll", &module)], "", "./a.out; size -A a.out | grep -E '^once +1 '");
}

#[test]
fn a_section_of_data_stays_open_for_the_next_statement() {
    let module = r#"
        define i32 @main(i32 %count) {
          call void asm sideeffect ".section .rodata", ""()
          %less = sub i32 %count, 1
          call void asm sideeffect "trap: .long 0x0b0f", "r"(i32 %less)
          call void asm sideeffect ".previous", ""()
          %word = call i32 asm sideeffect "mov trap(%rip), $0", "=r"()
          %wrong = xor i32 %word, 2831
          %r = or i32 %wrong, %less
          ret i32 %r
        }"#;
    for_each_build(&[("a.ll", module)], "", "./a.out");
}

#[test]
fn a_label_stays_local_though_the_ir_declares_it() {
    let module = r#"module asm "helper: mov $1, %eax; ret"
                    declare i32 @helper()
                    define i32 @own() { %r = call i32 @helper() ret i32 %r }"#;
    let main = "int own(void); int helper(void) { return 2; }
                int main(void) { return own() != 1 || helper() != 2; }";
    for_each_build(&[("a.ll", module), ("main.c", main)], "main.c", "./a.out");
}

#[test]
fn a_version_may_replace_the_plain_name() {
    let module = r#"module asm ".symver f, f@@@V1; .symver g_old, g@V1, remove"
                    module asm ".symver both, h@V1, remove; .symver both, i@V1; after: .long after - f"
                    define void @both() { ret void }
                    define void @f() { call void @g_old() ret void }
                    define void @g_old() { ret void }"#;
    for_each_build(
        &[("a.ll", module), ("versions", "V1 { global: *; };")],
        "-shared -Wl,--version-script=versions",
        "test \"$(nm -D --defined-only a.out | awk '$2 == \"T\" { print $3 }' | xargs)\" = 'f@@V1 g@V1 h@V1 i@V1'",
    );
}

#[test]
fn an_aligned_record_does_not_end_the_unwind_table() {
    let record = r#".pushsection .eh_frame, \22a\22, @unwind; .long 2f - 1f; 1: .long 0; .byte 1; .string \22zR\22; .byte 1, 0x78, 16, 1, 0x1b; .balign 8; 2: .popsection"#;
    let module = format!(
        r#"define void @before() uwtable {{ ret void }}
           define void @own() uwtable {{ call void asm sideeffect "{record}", ""() ret void }}
           define i32 @main() uwtable {{ ret i32 0 }}"#
    );
    shell(
        &[("a.ll", &module)],
        "faro -filetype=obj a.ll; readelf --debug-dump=frames a.o >table
         test $(grep -c FDE table) = 3; test $(grep -c ZERO table) = 0",
    );
}

#[test]
fn only_the_functions_so_far_are_defined_and_a_number_keeps_its_name() {
    let module = r#"
        module asm ".set FAR, 0x1234"
        define void @earlier() { call void asm sideeffect "call FAR; call FAR@PLT", ""() ret void }
        define void @asks() {
          call void asm sideeffect ".ifndef earlier; .err; .endif; .ifdef later; .err; .endif", ""()
          ret void
        }
        define void @later() { ret void }"#;
    shell(
        &[("a.ll", module)],
        "faro -filetype=obj a.ll; ld -e asks a.o; test $(objdump -d a.out | grep -c 'call *1234 ') = 2",
    );
}

#[test]
#[ignore = "needs clang"]
fn a_function_that_is_compiled_twice_is_described_once() {
    let program = r#"asm(".set STEP, 2; .symver main, main@@@V1");
                     int step(int x) { asm("add $STEP, %0" : "+r"(x)); return x * x; }
                     int main(int count, char **words) { return step(count) != 9; }"#;
    shell(
        &[("a.c", program)],
        "clang-22 -g -O2 -fno-inline -c -emit-llvm a.c; faro --run a.bc
         faro -filetype=obj a.bc; faro a.bc; as a.s -o gnu.o; llvm-dwarfdump-22 --verify a.o gnu.o",
    );
}
