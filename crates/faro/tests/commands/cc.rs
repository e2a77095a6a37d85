//! `faro-cc` and `faro-c++`, and the recipes of the manual.

use crate::shell;

const SUM: (&str, &str) =
    ("sum.c", "int sum(const int *p, int n) { int s = 0; while (n--) s += *p++; return s; }");
const MAIN: (&str, &str) = (
    "main.c",
    "#include <stdio.h>
     int sum(const int *, int);
     int main(int argc, char **argv) { int a[] = {20, 21, 1}; printf(\"%d\\n\", sum(a, argc + 2)); }",
);

#[test]
fn says_what_to_install() {
    shell(
        &[SUM],
        "refuses env PATH=/nowhere FARO_CLANG= $(command -v faro-cc) -c sum.c -- clang-22
         refuses env FARO_CLANG=/nowhere/clang faro-cc -c sum.c -- /nowhere/clang",
    );
}

#[test]
fn a_signal_leaves_no_intermediate_file() {
    let clang = "#!/bin/sh\ntouch \"$TMPDIR/sum.o\" && touch reached && kill -$SIGNAL $PPID\n";
    shell(
        &[("clang", clang)],
        "chmod +x clang; mkdir scratch
         for signal in TERM KILL; do
             SIGNAL=$signal TMPDIR=$PWD/scratch FARO_CLANG=./clang faro-cc sum.c || status=$?
             test $(kill -l $status) = $signal; rm reached
             for try in {1..600}; do rmdir scratch && break; sleep 0.1; done
             mkdir scratch
         done",
    );
}

#[test]
#[ignore = "needs clang"]
fn builds_c() {
    shell(
        &[SUM, MAIN, ("seven.S", ".globl seven\nseven: movl $SEVEN, %eax\nret\n.section .note.GNU-stack\n")],
        "faro-cc -O2 -DSEVEN=7 main.c sum.c seven.S -o program; test $(./program) = 42
         readelf -p .comment program | grep faro
         faro-cc -O2 -MMD -ffunction-sections -c sum.c; grep ^sum.o: sum.d; readelf -S sum.o | grep .text.sum
         faro-cc -O2 -S -masm=intel sum.c; grep 'vpaddd.*ymm' sum.s; grep -c intel_syntax sum.s
         faro-cc -E -dM sum.c | grep __AVX2__
         faro-cc -xc -c - -o piped.o <sum.c; faro-cc main.c piped.o; test $(./a.out) = 42
         name='a \"b\" $(c);.c'; cp sum.c \"$name\"; faro-cc main.c \"$name\" -o \"$name.out\"; test $(\"./$name.out\") = 42
         echo 'int broken(' >broken.c; refuses faro-cc -c broken.c -- broken.c:1
         refuses faro-cc -femulated-tls -c sum.c -- -femulated-tls",
    );
}

#[test]
#[ignore = "needs clang"]
fn builds_cpp() {
    let source = "#include <iostream>
                  #include <stdexcept>
                  int main() {
                      try { throw std::runtime_error(std::string(3, 'x')); }
                      catch (const std::exception &e) { std::cout << e.what(); }
                  }";
    shell(
        &[("throw.cpp", source)],
        "for level in -O0 -O2; do faro-c++ $level throw.cpp; test $(./a.out) = xxx; done",
    );
}

#[test]
#[ignore = "needs clang and its sanitizer libraries"]
fn sanitizers_and_coverage() {
    shell(
        &[SUM, MAIN],
        "faro-cc -O1 -fsanitize=address,undefined main.c sum.c; export ASAN_OPTIONS=detect_leaks=0
         test $(./a.out) = 42; refuses ./a.out one-too-many -- stack-buffer-overflow
         faro-cc -O1 --coverage -c sum.c; faro-cc --coverage main.c sum.o; ./a.out; test -s sum.gcda",
    );
}

#[test]
#[ignore = "needs a rustc whose LLVM is no newer than 22"]
fn builds_rust() {
    let source = "fn main() {
                      let caught = std::panic::catch_unwind(|| Vec::<u8>::new()[0]).is_err();
                      println!(\"{caught} {}\", (1..=100).map(std::hint::black_box).sum::<u32>());
                  }";
    shell(
        &[("main.rs", source)],
        "rustc -O -Ctarget-cpu=x86-64-v3 -Clto=fat -Ccodegen-units=1 --emit=link,llvm-bc -Clinker=true main.rs
         faro -relocation-model=pic -filetype=obj main.bc
         cc main.o -lm -o main; test \"$(./main)\" = 'true 5050'",
    );
}

/// distcc takes the script for `ssh`, so the worker needs no port. Under root the worker changes to
/// another user, who must be able to run the compiler.
#[test]
#[ignore = "needs clang and distcc"]
fn builds_on_a_distcc_worker() {
    let worker = "#!/bin/sh\nexec distccd --inetd --enable-tcp-insecure --log-stderr --verbose 2>worker.log\n";
    shell(
        &[SUM, MAIN, ("worker", worker)],
        "chmod a+rx . worker; mkdir -m 777 scratch; mkdir -m 755 bin
         install -m 755 $(command -v faro faro-cc) bin
         export PATH=$PWD/bin:$PATH TMPDIR=$PWD/scratch DISTCC_DIR=$PWD
         DISTCC_FALLBACK=0 DISTCC_SSH=./worker DISTCC_HOSTS=@elsewhere distcc faro-cc -O2 -c sum.c
         grep 'faro-cc sum.c on localhost completed ok' worker.log
         readelf -p .comment sum.o | grep faro
         faro-cc main.c sum.o; test $(./a.out) = 42",
    );
}
