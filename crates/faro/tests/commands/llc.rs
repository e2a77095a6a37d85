//! `faro`, with llc's command line.

use crate::shell;

const SEVEN: (&str, &str) = (
    "seven.ll",
    "@seven = global i32 7
     define i32 @main() {
       %v = load i32, ptr @seven
       %r = sub i32 %v, 7
       ret i32 %r
     }",
);

#[test]
fn names_of_input_and_output() {
    shell(
        &[SEVEN],
        "faro seven.ll; faro -filetype=obj seven.ll; test -s seven.s -a -s seven.o
         cp seven.ll a.txt; faro a.txt; test -s a.txt.s
         faro <seven.ll >piped.s; grep -q main: piped.s
         faro - -o - <seven.ll | cmp - piped.s
         cp seven.ll ./-odd.ll; faro -o -odd.s -- -odd.ll; test -s ./-odd.s
         rm seven.s; faro -filetype=null seven.ll; test ! -e seven.s",
    );
}

#[test]
fn spellings_agree() {
    shell(
        &[SEVEN],
        "faro -O2 -mcpu=haswell -mattr=+aes,-avx512f -filetype=obj -function-sections -j1 seven.ll -o a.o
         faro -O=3 --mcpu haswell -mattr -avx512f --mattr=+aes --filetype obj --function-sections=true \\
              -data-sections=false -verify-machineinstrs -march=x86-64 -code-model=small -j 2 -o=b.o seven.ll
         cmp a.o b.o",
    );
}

#[test]
fn response_files() {
    shell(
        &[
            SEVEN,
            ("outer", "\u{feff}-filetype=obj\r\n@inner\r\n"),
            ("inner", "seven.ll -o 'my seven.o'"),
        ],
        "faro @outer; cc -no-pie 'my seven.o'; ./a.out
         echo @outer >inner; refuses faro @outer -- 'includes itself'
         refuses faro @absent -- @absent",
    );
}

#[test]
fn all_refusals_are_reported_at_once() {
    let module = "@copy = thread_local global i8 0, section \"both\"
                  @one = global i8 0, section \"both\"
                  define i32 @f(<4 x i32> %v) safestack \"split-stack\" personality ptr @h {
                    %a = call ghccc i32 @g()
                    %b = invoke i32 @llvm.coro.size.i32() to label %next unwind label %pad
                  next:
                    %c = call i32 @g() [\"deopt\"(i32 %a, i32 %b)]
                    ret i32 %c
                  pad:
                    %caught = landingpad { ptr, i32 } cleanup
                    ret i32 %a
                  }
                  define void @h() { call void asm \"nonsense\", \"\"() ret void }
                  declare i32 @g()
                  !llvm.module.flags = !{!0}
                  !0 = !{i32 1, !\"kcfi\", i32 1}";
    shell(
        &[("a.ll", module)],
        r#"refuses faro a.ll -- kcfi
           for line in 2:.*both 3:.*safestack 3:.*split-stack 4:.*ghccc 5:.*coro.size 7:.*deopt 13:.*nonsense; do
               grep "^a.ll:$line" refusal
           done
           for i in {1..100}; do echo "define ghccc void @f$i() { ret void }"; done >many.ll
           echo 'define void @last() safestack { ret void }' >>many.ll
           refuses faro -j4 many.ll -- 'and 81 more'; grep @f19: refusal; grep safestack refusal"#,
    );
}

#[test]
fn every_kind_of_output_runs() {
    shell(
        &[SEVEN],
        "faro seven.ll; cc -no-pie seven.s; ./a.out
         faro -relocation-model=pic -x86-asm-syntax=intel seven.ll; grep -q intel_syntax seven.s; cc seven.s; ./a.out
         faro -O0 -mcpu=native -relocation-model=pic -filetype=obj seven.ll; cc seven.o; ./a.out
         readelf -p .comment seven.o | grep faro
         faro -frame-pointer=all seven.ll; grep 'movq.*%rsp, %rbp' seven.s",
    );
}

#[test]
fn bad_flags_are_refused() {
    shell(
        &[SEVEN],
        "refuses faro -function-section seven.ll -- function-sections
         refuses faro -O4 seven.ll -- 0..=3
         refuses faro -code-model=large seven.ll -- large
         refuses faro -mtriple=aarch64-linux-gnu seven.ll -- aarch64
         refuses faro -mcpu=pentium9 seven.ll -- pentium9
         refuses faro -mattr=+aes,-avx seven.ll -- '`-avx`'
         refuses faro -mattr=+retpoline seven.ll -- retpoline
         refuses faro -print-after=nothing seven.ll -- legalize
         refuses faro absent.ll -- 'No such file'
         refuses faro seven.ll -o absent/out.s -- absent/out.s
         refuses faro seven.ll -o /dev/full -- 'No space'
         test ! -e seven.s
         faro -mcpu=nehalem seven.ll 2>warning; grep 'warning: `nehalem` is older' warning
         for cpu in core2 x86-64; do
             echo \"define void @f() \\\"target-cpu\\\"=\\\"$cpu\\\" {ret void}\" | faro -filetype=null 2>$cpu
         done
         grep 'warning: .*`core2` is older' core2; test ! -s x86-64
         test $(faro --help | wc -l) -le 40",
    );
}

#[test]
fn an_error_has_a_place_and_spares_the_output() {
    shell(
        &[("bad.ll", "define i32 @f() {\n  ret i32 %absent\n}\n")],
        "echo earlier >bad.s
         refuses faro bad.ll -- 'bad.ll:2:11: error: '
         grep -x '  ret i32 %absent' refusal
         grep -x ' \\{10\\}^' refusal
         test $(cat bad.s) = earlier
         test \"$(ls -A)\" = \"$(printf 'bad.ll\\nbad.s\\nrefusal')\"",
    );
}

/// The limit on a file's size sends a signal in the middle of the writing.
#[test]
fn a_signal_leaves_no_part_of_the_output() {
    shell(
        &[(
            "large.ll",
            "@large = global { i8, [1000000 x i8] } { i8 1, [1000000 x i8] zeroinitializer }",
        )],
        r#"echo earlier >large.o
           (ulimit -c 0 -f 100; exec faro -filetype=obj large.ll) || test $(kill -l $?) = XFSZ
           test $(cat large.o) = earlier
           ln -s large.o link.o
           (ulimit -c 0 -f 100; exec faro -filetype=obj large.ll -o link.o) || test $(kill -l $?) = XFSZ
           test $(cat large.o) = earlier
           test "$(echo $(ls -A))" = 'large.ll large.o link.o'"#,
    );
}

#[test]
fn a_link_or_pipe_stays_one() {
    shell(
        &[SEVEN],
        "ln -s real.s link.s; faro seven.ll -o link.s; test -L link.s; grep -q main: real.s
         mkdir inner; ln -s ../link.s inner/far.s; : >real.s; faro seven.ll -o inner/far.s; grep -q main: real.s
         ln -s loop.s loop.s; refuses faro seven.ll -o loop.s -- 'symbolic links'
         : >open.s; ln open.s same.s; faro seven.ll -o /dev/stdout >open.s; cmp same.s real.s
         mkfifo pipe; cat pipe >got & faro seven.ll -o pipe; wait; test -p pipe; cmp got real.s
         umask 027; faro seven.ll; test $(stat -c %a seven.s) = 640",
    );
}

#[test]
fn reports_go_to_standard_error() {
    shell(
        &[(
            "two.ll",
            "define void @\"a\\22\\5C\"() { ret void } define i32 @b(i32 %x) { ret i32 %x }",
        )],
        r#"faro two.ll -o plain.s
           faro two.ll -print-after-all -time-passes 2>report; cmp two.s plain.s
           grep '@b after lower' report; grep '@b after allocate' report; grep '%  select' report
           faro two.ll -print-after=legalize -filter-print-funcs=b 2>report; test $(grep -c after report) = 1
           faro two.ll --dump-dag=lower 2>graph; test $(grep -c ^digraph graph) = 2
           grep -F 'label="@a\\\"\\\\ after lower"' graph"#,
    );
}

/// Enough functions for several threads, with one far larger than the rest.
fn many_functions() -> String {
    let function = |index: usize| {
        let steps = if index == 700 { 3000 } else { 2 };
        let body: String = (0..steps)
            .map(|i| format!("%v{} = fmul double %v{i}, {}.5\n", i + 1, index % 9))
            .collect();
        format!("define double @f{index}(double %v0) {{\n{body}ret double %v{steps}\n}}\n")
    };
    (0..800).map(function).collect()
}

#[test]
fn threads_change_neither_output_nor_error() {
    shell(
        &[("many.ll", &many_functions())],
        "for type in asm obj; do
             faro -j1 -filetype=$type many.ll -o one; faro -j7 -filetype=$type many.ll -o seven; cmp one seven
         done
         sed -i -e 's/@f600(double %v0)/@f600(double %w)/' -e 's/@f700(double %v0)/@f700(double %w)/' many.ll
         refuses faro -j7 many.ll -- @f600; faro -j1 many.ll 2>alone || cmp alone refusal",
    );
}

#[test]
fn a_replaced_file_keeps_its_mode() {
    shell(
        &[("empty.ll", "")],
        "touch empty.s; chmod 600 empty.s; faro empty.ll; test -s empty.s; test $(stat -c %a empty.s) = 600",
    );
}

#[test]
fn assembly_cannot_name_a_symbol_dot() {
    shell(
        &[("dot.ll", "define void @.() { ret void }")],
        "faro -filetype=obj dot.ll; refuses faro dot.ll -- 'cannot be written in assembly'",
    );
}
