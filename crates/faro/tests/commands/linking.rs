//! What faro's objects tell the linker.

use crate::shell;

#[test]
#[ignore = "needs clang and lld"]
fn libraries_and_options_reach_the_linker() {
    let module = r#"declare double @cbrt(double)
                    define i32 @main() {
                      %root = call double @cbrt(double 0.0) nobuiltin
                      %status = fptosi double %root to i32
                      ret i32 %status
                    }
                    !llvm.dependent-libraries = !{!0}
                    !llvm.linker.options = !{!1}
                    !llvm.ident = !{!2}
                    !0 = !{!"m"}
                    !1 = !{!"key", !"value"}
                    !2 = !{!"a front end"}"#;
    shell(
        &[("a.ll", module)],
        "faro -relocation-model=pic -filetype=obj a.ll -o direct.o
         faro -relocation-model=pic a.ll; cc -c a.s -o gnu.o; clang-22 -c a.s -o llvm.o
         for object in direct.o gnu.o llvm.o; do
             clang-22 -fuse-ld=lld $object; ./a.out
             llvm-readobj-22 --elf-linker-options $object | grep 'key: value'
             readelf -p .comment $object | grep 'a front end'
         done",
    );
}

#[test]
#[ignore = "needs clang and lld"]
fn only_functions_whose_address_is_not_compared_are_folded() {
    let source = "#define SAME(name) __attribute__((noinline)) int name(int x) { return x * 91 + 5; }
                  SAME(called) SAME(also_called) SAME(compared) static SAME(also_compared)
                  int (*volatile one)(int) = compared, (*volatile other)(int) = also_compared;
                  int main(int n, char **v) { return called(n) - also_called(n) + (one == other); }";
    shell(
        &[("a.c", source)],
        r#"faro-cc -O2 -ffunction-sections -fuse-ld=lld -Wl,--icf=safe a.c; ./a.out
           test $(nm a.out | awk '/called$/ { print $1 }' | sort -u | wc -l) = 1"#,
    );
}

#[test]
fn namesake_sections_keep_their_flags() {
    let module = r#"@gone = global i32 1, section "mine", !exclude !0
                    @fixed = constant i32 2, section "mine"
                    @changing = global i32 3, section "mine"
                    @odd = global i32 4, section ".rodata"
                    @plain = constant i32 9
                    define i32 @main() {
                      store volatile i32 2, ptr @changing
                      store volatile i32 0, ptr @odd
                      %x = load volatile i32, ptr @fixed
                      %y = load volatile i32, ptr @changing
                      %difference = sub i32 %x, %y
                      ret i32 %difference
                    }
                    !0 = !{}"#;
    shell(
        &[("a.ll", module)],
        r#"faro -filetype=obj a.ll -o direct.o; faro a.ll; cc -c a.s -o gnu.o
           for object in direct.o gnu.o; do
               cc -no-pie $object; ./a.out
               test "$(echo $(readelf -SW $object | awk '/ mine / { print $(NF - 3) }'))" = 'E A WA'
           done"#,
    );
}

#[test]
fn symbols_have_the_types_and_sections_that_llc_gives() {
    let module = r#"@entry = alias i8, ptr @old
                    @inner = alias i8, getelementptr (i8, ptr @entry, i64 1)
                    @early = global i8 1, !section_prefix !0
                    define void @old() "implicit-section-name"="chosen" "no-frame-pointer-elim"="true" {
                      ret void
                    }
                    define void @first() !section_prefix !0 { ret void }
                    define void @guarded() sspreq { ret void }
                    !0 = !{!"section_prefix", !"startup"}"#;
    shell(
        &[("a.ll", module)],
        "faro -filetype=obj a.ll; objdump -t a.o >symbols
         grep 'F chosen.* entry' symbols; grep 'F chosen.* inner' symbols
         grep 'F .text.startup.* first' symbols; grep 'O .data.startup.* early' symbols
         objdump -d -j chosen a.o | grep 'mov *%rsp,%rbp'
         faro a.ll -o - | grep %fs:40
         faro -mtriple=x86_64-unknown-none a.ll -o - | grep __stack_chk_guard",
    );
}

#[test]
fn module_assembly_has_the_dialect_and_the_folders_of_the_flags() {
    let module = r#"module asm ".globl main; main: .include \22body.s\22"
                    module asm "byte_in_file: .incbin \22seven\22""#;
    let body = "lea rsi, [rip + byte_in_file]\nmovzx eax, byte ptr [rsi]\nsub eax, 55\nret\n";
    shell(
        &[("a.ll", module), ("body.s", body)],
        "mkdir files; mv body.s files; printf 7 >files/seven
         refuses faro -x86-asm-syntax=intel a.ll -- 'No such file'
         faro -x86-asm-syntax=intel -I absent -Ifiles -filetype=obj a.ll; cc a.o; ./a.out
         echo '.include \"body.s\"' >files/body.s; refuses faro -Ifiles a.ll -- 'nested more than'",
    );
}

/// Only a few pages of the six gigabytes are touched.
#[test]
#[ignore = "needs clang, lld and gold"]
fn the_medium_code_model_links_with_every_linker() {
    let data = "char shared[2UL << 30], tentative[2UL << 30]; int small = 0;";
    let main = "extern char shared[], tentative[2UL << 30];
                extern int small;
                static char own[2UL << 30];
                char *volatile escape = own;
                int main(int n, char **v) {
                    long last = (2UL << 30) - n;
                    own[last] = 1, shared[last] = 2, tentative[last] = 4, small = 8;
                    __asm__(\"\" ::: \"memory\");
                    return escape[last] + shared[last] + tentative[last] + small - 15;
                }";
    shell(
        &[("data.c", data), ("main.c", main)],
        "links() {
             faro-cc -O2 -w -mcmodel=medium $1 -c main.c data.c
             for linker in $2; do faro-cc $1 -fuse-ld=$linker main.o data.o; ./a.out; done
         }
         for model in '-fPIE -pie' '-fPIC -pie -O0 -fno-integrated-as' '-fno-pic -no-pie'; do
             links \"$model\" 'bfd gold lld'
         done
         links '-fPIE -pie -fcommon' 'bfd gold'",
    );
}

#[test]
fn an_absolute_symbol_is_its_number_wherever_the_code_is_loaded() {
    let module = r#"@number = external hidden global i8, !absolute_symbol !0
                    define i32 @main() {
                      %is_wrong = icmp ne ptr getelementptr (i8, ptr @number, i64 2), inttoptr (i64 81985529216486897 to ptr)
                      %status = zext i1 %is_wrong to i32
                      ret i32 %status
                    }
                    !0 = !{i64 -1, i64 -1}"#;
    shell(
        &[
            ("a.ll", module),
            ("number.s", ".globl number\nnumber = 0x123456789abcdef\n.section .note.GNU-stack"),
        ],
        "for type in obj asm; do faro -relocation-model=pic -filetype=$type a.ll; done
         for file in a.o a.s; do cc -pie $file number.s; ./a.out; done",
    );
}

#[test]
fn the_linker_merges_nothing_that_names_a_section_of_merged_constants() {
    let module = r#"@merged = private unnamed_addr constant i64 5
                    @user = global ptr @merged
                    @table = constant [3 x i64] [i64 5, i64 5, i64 7], section ".rodata.cst8", align 8"#;
    let main =
        "extern const long table[3]; int main(void) { return table[1] != 5 || table[2] != 7; }";
    shell(
        &[("a.ll", module), ("main.c", main)],
        "faro -filetype=obj a.ll; faro a.ll; for output in a.o a.s; do cc main.c $output; ./a.out; done",
    );
}

#[test]
fn a_constructor_is_dropped_with_the_object_behind_its_key() {
    let module = "$count = comdat any
                  @count = linkonce_odr global i32 -1, comdat
                  @key = linkonce_odr alias i32, ptr @count
                  @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }]
                    [{ i32, ptr, ptr } { i32 65535, ptr @construct, ptr @key }]
                  define internal void @construct() { atomicrmw add ptr @count, i32 1 monotonic ret void }
                  define weak i32 @main() { %r = load i32, ptr @count ret i32 %r }";
    shell(&[("a.ll", module)], "faro -filetype=obj a.ll; cc -no-pie a.o a.o; ./a.out");
}

#[test]
fn metadata_and_aliases_in_rare_spellings() {
    let module = r#"@partner = global i32 1
                    @tied = global i32 1, section "tied", !associated !0
                    @far = addrspace(256) global i32 1
                    @other = alias i32, ptr addrspace(256) @far
                    @user = global ptr addrspace(256) @other
                    define void @first() section "dense" align 1 { ret void }
                    define void @second() section "dense" align 1 { ret void }
                    !llvm.module.flags = !{!1}
                    !llvm.module.flags = !{!2}
                    !0 = !{i8* bitcast (i32* @partner to i8*)}
                    !1 = !{i32 1, !"wchar_size", i32 4}
                    !2 = !{i32 8, !"cf-protection-branch", i32 1}"#;
    shell(
        &[("a.ll", module)],
        "faro -filetype=obj a.ll; readelf -SW a.o | grep ' tied .* WAL '
         objdump -d a.o | grep endbr64; nm a.o | grep -x '0*5 T second'",
    );
}
