//! Debug information, as binutils and gdb read it.

use crate::shell;

const PROGRAM: (&str, &str) = ("stop.ll", include_str!("stop.ll"));
const MAIN: (&str, &str) = (
    "main.c",
    "#include <stdio.h>
     int outer(int);
     void stop(void) { printf(\"%p\\n\", (char *)__builtin_return_address(0) - 1); }
     int main(void) { return outer(20) != 61; }",
);

/// Runs `check` on `a.out`, built from `in.ll` in every way.
fn for_each_build(check: &str) {
    let script = format!(
        "for version in 4 5; do for level in -O0 -O2; do for output in out.o out.s; do
           sed \"s/Version\\\", i32 5/Version\\\", i32 $version/\" stop.ll >in.ll
           faro $level -filetype=$(test $output = out.o && echo obj || echo asm) in.ll -o $output
           cc -no-pie main.c $output
           {check}
         done; done; done"
    );
    shell(&[PROGRAM, MAIN], &script);
}

#[test]
fn an_address_has_its_line_and_inlined_frames() {
    for_each_build(
        "test \"$(addr2line -fi $(./a.out) | xargs)\" = 'inner /src/inner.h:3 outer /src/stop.c:12'
         readelf --debug-dump=info,Ranges,loc a.out >dump 2>warnings; test ! -s warnings
         grep -q \"Version: *$version\" dump",
    );
}

#[test]
fn it_does_not_change_the_code() {
    shell(
        &[PROGRAM],
        "sed 's/Info Version\", i32 3/Info Version\", i32 0/' stop.ll >plain.ll
         for level in -O0 -O2; do
           for name in stop plain; do
             faro $level -filetype=obj $name.ll; objcopy -O binary -j .text $name.o $name.text
           done
           cmp stop.text plain.text
           test $(readelf -S stop.o plain.o | grep -c ' .debug_info') = 1
         done",
    );
}

/// The `xor` is dead, and the `shl` is absorbed by a `lea`.
#[test]
fn a_folded_value_is_a_constant_and_one_never_computed_has_no_place() {
    shell(
        &[PROGRAM],
        "limit_is() {
           sed \"s/#dbg_value(i32 7,/%limit = $1 #dbg_value(i32 %limit,/\" stop.ll >in.ll
           faro -O2 -filetype=obj in.ll
           readelf --debug-dump=info in.o | grep -A4 ': limit$' >limit
         }
         limit_is 'add i32 12000, 345'
         grep -q DW_AT_location limit
         readelf --debug-dump=loc in.o | grep 'DW_OP_constu: 12345; DW_OP_stack_value'
         limit_is 'xor i32 %n, 77'
         test $(grep -c DW_AT_location limit) = 0
         sed -i 's/add i32 %tripled, 1/add i32 %limit, %n/' stop.ll
         limit_is 'shl i32 %n, 2'
         test $(grep -c DW_AT_location limit) = 0",
    );
}

#[test]
fn scopes_and_types_in_a_circle_are_survived() {
    shell(
        &[PROGRAM],
        "sed -e 's/DILexicalBlock(scope: !10/DILexicalBlock(scope: !13/' \
             -e 's/name: \"low\", scope: !21/name: \"low\", scope: !22/' \
             -e 's/line: 12, scope: !13/&, inlinedAt: !17/' stop.ll >circle.ll
         faro -filetype=obj circle.ll; readelf --debug-dump=info circle.o | grep outer",
    );
}

#[test]
fn records_in_a_function_without_a_subprogram_are_dropped() {
    shell(
        &[PROGRAM],
        "sed 's/ !dbg !10 {/ {/' stop.ll >bare.ll; faro -filetype=obj bare.ll
         readelf --debug-dump=info bare.o >dump; grep -q total dump; test $(grep -c outer dump) = 0",
    );
}

#[test]
#[ignore = "needs gdb"]
fn gdb_prints_variables_and_types() {
    for_each_build(
        "gdb -q -batch -ex 'break stop' -ex run -ex up -ex 'p doubled' -ex up -ex 'p n' \
             -ex 'p limit' -ex 'p pair' -ex 'p total' a.out | grep '^[$]' >values
         diff values - <<'END'
$1 = 40
$2 = 20
$3 = 7
$4 = {low = 20, high = 5}
$5 = 1
END",
    );
}
