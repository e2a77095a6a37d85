//! What other front ends and older releases of clang write, and modules for another target.

use crate::shell;

const THROWS: &str = r#"
#include <iostream>
#include <map>
#include <stdexcept>
struct Base { virtual ~Base() { std::cout << "gone\n"; } virtual int get(int) const = 0; };
struct Table : Base {
    std::map<int, std::string> names{{1, "one"}};
    int get(int key) const override { return names.at(key).size(); }
};
int main(int count, char **) {
    try { Table table; const Base &base = table; std::cout << base.get(count) << base.get(2); }
    catch (const std::out_of_range &) { std::cout << "caught\n"; }
}"#;

#[test]
#[ignore = "needs clang 14 and 16"]
fn bitcode_of_older_releases_runs_as_their_own_code_does() {
    shell(
        &[("a.c", include_str!("releases.c")), ("a.cpp", THROWS)],
        "for clang in clang-14 clang-16; do for source in a.c a.cpp; do for level in -O0 -O2; do
           $clang $level -g -march=x86-64-v3 -fPIE -c -emit-llvm $source -o a.bc
           faro $level -relocation-model=pic -filetype=obj a.bc 2>warnings; test ! -s warnings
           $clang -c a.bc -o theirs.o
           c++ a.o -o ours; c++ theirs.o -o theirs
           ./ours >printed; ./theirs | cmp - printed
           readelf --debug-dump=info a.o >dump; grep -q 'DW_AT_name.*: count' dump
         done; done; done",
    );
}

#[test]
fn a_triple_on_the_command_line_replaces_the_modules() {
    shell(
        &[(
            "arm.ll",
            r#"target datalayout = "e-m:o-i64:64-i128:128-n32:64-S128"
               target triple = "arm64-apple-macosx14.0.0"
               define i32 @main() "target-cpu"="apple-m1" "target-features"="+neon" { ret i32 0 }"#,
        )],
        "refuses faro arm.ll -- arm64-apple
         faro -mtriple=x86_64-linux-gnu -filetype=obj arm.ll 2>warnings
         grep -q 'm:o.*replaced' warnings; cc arm.o; ./a.out",
    );
}

#[test]
#[ignore = "needs zig"]
fn the_recipe_for_zig() {
    shell(
        &[("main.zig", include_str!("words.zig"))],
        "export ZIG_GLOBAL_CACHE_DIR=cache
         zig build-obj main.zig -O ReleaseFast -fstrip -mcpu x86_64_v3 -lc -fllvm \\
           -fno-emit-bin -femit-llvm-bc=main.bc
         faro -relocation-model=pic -filetype=obj main.bc
         cc main.o -lm -o main
         test \"$(./main 2>&1)\" = '2 2.00'",
    );
}

#[test]
fn a_trampoline_runs_and_only_its_object_gets_an_executable_stack() {
    let ir = "
        define internal i32 @inner(ptr nest %frame, i32 %n) {
          %k = load i32, ptr %frame
          %r = sub i32 %k, %n
          ret i32 %r
        }
        define i32 @main() {
          %frame = alloca i32
          %code = alloca [23 x i8]
          store i32 8, ptr %frame
          call void @llvm.init.trampoline(ptr %code, ptr @inner, ptr %frame)
          %f = call ptr @llvm.adjust.trampoline(ptr %code)
          %r = call i32 %f(i32 8)
          ret i32 %r
        }";
    shell(
        &[("a.ll", ir), ("b.ll", "declare void @llvm.init.trampoline(ptr, ptr, ptr)")],
        "for level in -O0 -O2; do
           faro $level -relocation-model=pic -filetype=obj a.ll; cc a.o; ./a.out
         done
         faro a.ll; grep -q 'GNU-stack.*,\"x\"' a.s
         faro b.ll; grep -q 'GNU-stack.*,\"\"' b.s",
    );
}

/// A copy of the attributes for each function would take over 100 MB.
#[test]
#[ignore = "needs llvm-as"]
fn functions_that_share_a_long_list_of_parameters_take_little_memory() {
    shell(
        &[],
        "set +x; parameters=$(printf 'i8 signext, %.0s' $(seq 3000))
         for n in $(seq 1500); do echo \"declare void @f$n($parameters i8)\"; done | llvm-as-22 -o a.bc
         ulimit -d 80000; faro -j1 a.bc",
    );
}

/// The vectors make the block crowded, so it is scheduled for latency.
#[test]
fn a_long_chain_of_loads_is_scheduled_without_recursion() {
    shell(
        &[],
        "set +x; { echo 'define ptr @f(ptr %p0, ptr %q) {
           %a = load <256 x i32>, ptr %q
           %far = getelementptr i8, ptr %q, i64 4096
           %b = load <256 x i32>, ptr %far
           %c = add <256 x i32> %a, %b
           %d = mul <256 x i32> %c, %a
           %e = xor <256 x i32> %d, %b
           %r = call i32 @llvm.vector.reduce.add(<256 x i32> %e)
           store i32 %r, ptr %q'
           for n in $(seq 20000); do echo \"%p$n = load ptr, ptr %p$((n - 1))\"; done
           echo 'ret ptr %p20000 }'; } >a.ll
         faro -mcpu=x86-64-v3 a.ll; test $(grep -c movq a.s) -ge 20000",
    );
}
