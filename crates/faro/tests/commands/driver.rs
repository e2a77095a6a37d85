//! `faro-cc` as a compiler driver: its flags, its diagnostics and its habits.

use crate::shell;

const TWICE: (&str, &str) = ("twice.c", "int twice(int x) { return 2 * x; }");
const MAIN: (&str, &str) =
    ("main.c", "int twice(int); int main(int count, char **words) { return twice(count) - 2; }");

#[test]
#[ignore = "needs clang"]
fn a_flag_is_carried_out_or_reported() {
    shell(
        &[TWICE, MAIN, ("zero.c", "int zero;")],
        "faro-cc -O2 -g -Wall -Werror -fPIC -pthread -MMD -ffast-math -c twice.c 2>said; test ! -s said
         faro-cc -Werror -fsplit-machine-functions twice.c main.c 2>said; ./a.out
         test $(grep -c 'warning: .*`-fsplit-machine-functions`' said) = 1
         faro-cc -w -fsplit-machine-functions -c twice.c 2>said; test ! -s said
         faro-cc -mllvm -x86-branches-within-32B-boundaries -c twice.c 2>said; grep 32B said
         faro-cc -Wa,-mrelax-relocations=no -c twice.c 2>said; grep -e '`-Wa,-mrelax' said
         rm twice.o; refuses faro-cc -femulated-tls -mllvm --trap-unreachable -c twice.c -- -femulated-tls
         grep trap-unreachable refusal; test ! -e twice.o
         refuses faro-cc -mcmodel=large -c twice.c -- -mcmodel=large
         faro-cc -femulated-tls -fsyntax-only twice.c

         faro-cc -fno-zero-initialized-in-bss -c zero.c; nm zero.o | grep 'D zero'
         faro-cc -fno-ident -c zero.c; readelf -S zero.o >sections; test $(grep -c comment sections) = 0
         faro-cc -frecord-command-line -DMARK -c zero.c; readelf -p .GCC.command.line zero.o | grep MARK
         faro-cc -g -grecord-command-line -DMARK -c zero.c; readelf -wi zero.o | grep 'producer.*faro.*MARK'
         faro-cc -gdwarf-3 -c zero.c 2>said; grep -e '`-gdwarf-3`' said
         # Nothing reads the pipe by the time that the version is written.
         mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; faro-c++ --version >&4 2>said; test ! -s said
         mkdir inner; cp zero.c inner/own.c; faro-cc -working-directory $PWD/inner -c own.c; test -s inner/own.o",
    );
}

#[test]
#[ignore = "needs clang and gdb"]
fn frames_that_only_a_debugger_unwinds_are_not_loaded() {
    let source = "void abort(void);
                  __attribute__((noinline)) int inner(int x) { if (x) abort(); return x; }
                  __attribute__((noinline)) int outer(int x) { volatile int own[99]; own[x] = x; return inner(x) + own[x]; }
                  int main(int count, char **words) { return outer(count) + count; }";
    shell(
        &[("a.c", source)],
        "for flags in '-c -o a.o' '-c -gz -ffunction-sections -o a.o' '-S -o a.s'; do
             faro-cc -O2 -g -fno-asynchronous-unwind-tables a.c $flags
             if [ -e a.s ]; then cc -c a.s; fi
             readelf -SW a.o >sections; grep debug_frame sections; test $(grep -c eh_frame sections) = 0
             faro-cc -g -fno-asynchronous-unwind-tables -Dinner=i -Douter=o -Dmain=m -c a.c -o first.o
             cc first.o a.o; gdb -batch -ex run -ex bt ./a.out >trace; grep 'in main' trace
         done
         faro-cc -O2 -g -c a.c; readelf -SW a.o >sections; grep eh_frame sections",
    );
}

#[test]
#[ignore = "needs clang"]
fn asking_for_an_older_processor_is_never_silent() {
    let with =
        |target| format!("__attribute__((target(\"{target}\"))) int f(int x) {{ return x; }}");
    shell(
        &[TWICE, ("off.c", &with("no-bmi2")), ("old.c", &with("arch=core2")), ("new.c", &with("aes"))],
        "for flags in '-march=x86-64 twice.c' '-march=x86-64 -mavx2 twice.c' '-w -mno-fma twice.c' '-mno-cx16 twice.c' off.c old.c; do
             faro-cc -c $flags 2>said; test $(grep -c 'warning: .*x86-64-v3' said) = 1
         done
         for flags in new.c '-march=znver1 twice.c' '-mno-avx512f twice.c'; do
             faro-cc -c $flags 2>said; test ! -s said
         done",
    );
}

#[test]
#[ignore = "needs clang"]
fn an_object_asks_for_v4_only_if_all_of_it_is_built_for_such_a_processor() {
    let sum = "typedef int v __attribute__((vector_size(64))); v sum(v x, v y) { return x + y; }";
    let mixed = format!("{sum} __attribute__((target(\"arch=haswell\"))) void other(void) {{}}");
    shell(
        &[("sum.c", sum), ("mixed.c", &mixed)],
        "needs() { level=$1; shift; faro-cc -O2 -c -o out.o \"$@\"; readelf -n out.o | grep -q \"needed: x86-64-$level$\"; }
         for cpu in x86-64-v4 znver4; do
             needs v4 -march=$cpu sum.c; objdump -d out.o | grep -q 'vpaddd.*zmm'
             needs v3 -march=$cpu mixed.c
             needs v3 -march=$cpu -mno-avx512f sum.c
         done
         needs v3 -mavx512f -mavx512bw -mavx512cd -mavx512dq -mavx512vl sum.c
         if grep -q avx512vl /proc/cpuinfo; then own=v4; else own=v3; fi
         needs $own -march=native sum.c",
    );
}

#[test]
#[ignore = "needs clang"]
fn ir_and_embedded_bitcode_are_compiled_as_the_command_says() {
    let add = "target triple = \"x86_64-pc-linux-gnu\"
               define <4 x double> @add(<4 x double> %x, <4 x double> %y) {
                 %sum = fadd <4 x double> %x, %y
                 ret <4 x double> %sum
               }";
    let main = "#include <immintrin.h>
                #include <stdio.h>
                __m256d add(__m256d, __m256d);
                int main(void) { printf(\"%g\", add((__m256d){1, 2, 3, 4}, (__m256d){5, 6, 7, 8})[3]); }";
    shell(
        &[("add.ll", add), ("main.c", main)],
        "for flags in -O0 '-march=x86-64 -mavx' '-O2 -save-temps' '-O2 -fembed-bitcode'; do
             faro-cc $flags add.ll main.c; test $(./a.out) = 12
         done
         objcopy --dump-section .llvmbc=embedded.bc a.out; test $(head -c2 embedded.bc) = BC",
    );
}

#[test]
#[ignore = "needs clang"]
fn calls_that_are_left_in_are_reported() {
    let source = "__attribute__((error(\"too long\"))) void never(void);
                  __attribute__((warning(\"slow\"))) void rarely(void);
                  static inline void check(int size) { if (size > LIMIT) never(); }
                  void f(void) { check(8); rarely(); }";
    shell(
        &[("a.c", source)],
        "refuses faro-cc -O2 -g -DLIMIT=4 -w -c a.c -- 'a.c:3:74: error: in @f: call to `never`'
         grep 'too long' refusal; test ! -e a.o
         cc='faro-cc -O2 -DLIMIT=8 -c a.c'
         $cc 2>said; grep 'warning: .*rarely.*slow' said
         $cc -Werror -Wno-error=attribute-warning 2>said; grep warning: said
         for flags in -w -Wno-attribute-warning '-Werror -w' -Wno-everything; do
             $cc $flags 2>said; test ! -s said
         done
         refuses $cc -Werror -- slow
         refuses $cc -Werror=attribute-warning -- slow",
    );
}

#[test]
#[ignore = "needs clang"]
fn module_assembly_follows_the_flags() {
    let source = r#"__asm__("first: mov rax, rdi\nret\nletter: .incbin \"letter\"");
                    long first(long);
                    extern const char letter[];
                    int main(void) {
                        int unused;
                        __asm__(".pushsection .data\n.incbin \"letter\"\n.popsection");
                        return first(letter[0]) - 'q';
                    }"#;
    shell(
        &[("a.c", source)],
        "mkdir files; printf q >files/letter
         faro-cc -Wall -masm=intel -Wa,-Ifiles a.c 2>said; ./a.out; test $(grep -c 'warning:' said) = 1
         rm a.out; faro-cc -masm=intel -iquote files -xc - <a.c; ./a.out
         refuses faro-cc -masm=intel a.c -- 'cannot assemble `.incbin'",
    );
}

/// The program measures how far each function lowers the stack, from four alignments.
#[test]
#[ignore = "needs clang"]
fn frames_are_measured() {
    let frames = "void probe(void *);
                  void plain(void) { char bytes[3000]; probe(bytes); }
                  void aligned(void) { _Alignas(64) char bytes[64]; probe(bytes); }
                  void growing(int count) { char bytes[count]; probe(bytes); }
                  int leaf(int x) { return x; }";
    let main = r#"#include <stdio.h>
                  void plain(void), aligned(void);
                  static char *frame;
                  void probe(void *unused) { frame = __builtin_frame_address(0); }
                  static long depth(void (*function)(void)) {
                      long most = 0;
                      for (int i = 0; i < 4; i++) {
                          *(volatile char *)__builtin_alloca(i + 1) = 0;
                          probe(0);
                          char *above = frame;
                          function();
                          if (above - frame - 8 > most) most = above - frame - 8;
                      }
                      return most;
                  }
                  int main(void) {
                      printf("a.c:2:plain\t%ld\tstatic\n", depth(plain));
                      printf("a.c:3:aligned\t%ld\tstatic\n", depth(aligned));
                  }"#;
    shell(
        &[("a.c", frames), ("main.c", main)],
        r#"faro-cc -O2 -fstack-usage -fstack-size-section -c a.c
           clang-22 main.c a.o; ./a.out | diff - <(head -2 a.su)
           grep -P '^a.c:4:growing\t\d+\tdynamic$' a.su; grep -P 'leaf\t0\t' a.su
           llvm-readelf-22 --stack-sizes a.o >sizes; grep " $(head -1 a.su | cut -f2) *plain" sizes
           test $(grep -c growing sizes) = 0

           cc='faro-cc -O2 -c a.c -Wframe-larger-than=1000'
           $cc 2>said; grep 'warning: .*@plain: stack frame size (3...) exceeds limit (1000)' said
           test $(wc -l <said) = 1
           $cc -Werror -w 2>said; test ! -s said
           $cc -Werror -Wno-error=frame-larger-than 2>said; grep warning: said
           rm a.o; refuses $cc -Werror -- 'stack frame size'; test ! -e a.o"#,
    );
}

#[test]
#[ignore = "needs clang"]
fn goes_on_after_an_error() {
    let refused = "__attribute__((regcall)) void f(void) {}";
    shell(
        &[TWICE, MAIN, ("broken.c", "int f("), ("refused.c", refused), ("broken.s", "nonsense")],
        "refuses faro-cc -c broken.c twice.c refused.c broken.s main.c -- broken.c:1
         grep regcall refusal; grep nonsense refusal; test -s twice.o -a -s main.o
         echo earlier >a.out; refuses faro-cc refused.c twice.c main.c -- regcall
         test $(cat a.out) = earlier; test $(wc -l <refusal) = 1",
    );
}

#[test]
#[ignore = "needs clang"]
fn a_command_of_any_length() {
    shell(
        &[TWICE, MAIN],
        r#"folder="a \"b\" \\$(printf %0200d 0)"; mkdir "$folder"; cc -c -xc /dev/null -o "$folder/empty.o"
           escaped=$(sed 's/["\ ]/\\&/g' <<<"$folder")
           count=$(($(getconf ARG_MAX) / 200))
           head -$count <(yes "$escaped/empty.o") >objects
           faro-cc main.c twice.c @objects; ./a.out; rm a.out
           faro-cc -c @<(echo main.c twice.c); faro-cc main.o twice.o @objects; ./a.out
           echo "-DLONG=$(printf %0200000d 0)" >long; faro-cc @long -c twice.c -o long.o; cmp long.o twice.o"#,
    );
}

#[test]
#[ignore = "needs clang"]
fn answers_build_systems() {
    shell(
        &[TWICE],
        r#"faro-cc -c twice.c -MJ entry.json -o b.o; grep '"file": "twice.c", "output": "b.o"' entry.json
           test $(grep -c driver-only entry.json) = 0; test -s b.o
           export TMPDIR=/absent
           faro-cc -c twice.c
           faro-c++ --version >version; head -1 version | grep '^faro-c++ with .*clang version'
           tail -1 version | grep "$(faro --version)""#,
    );
}

#[test]
#[ignore = "needs clang, lld and gold"]
fn lto_in_any_form_builds_with_faro() {
    shell(
        &[TWICE, MAIN, ("shape.cpp", "struct S { virtual int f(); }; int g(S &s) { return s.f(); }")],
        "for lto in -flto '-flto=thin -flto-jobs=2' '-flto=auto -ffat-lto-objects'; do
             faro-cc -O2 $lto -c twice.c; rm -f twice.a; ar rc twice.a twice.o
             readelf -p .comment twice.o | grep faro
             for linker in bfd gold lld; do
                 faro-cc -O2 $lto -fuse-ld=$linker -Wl,-plugin-opt,O2 main.c twice.a; ./a.out
             done
         done
         faro-cc -O2 -flto -c main.c; faro-cc -O2 -flto main.o twice.a; ./a.out
         faro-c++ -Werror -flto -fwhole-program-vtables -fvirtual-function-elimination -c shape.cpp
         faro-cc -O2 -c -emit-llvm main.c twice.c; llvm-link-22 main.bc twice.bc -o whole.bc
         faro-cc -O2 whole.bc -o program; ./program
         faro-cc -flto -c -emit-llvm twice.c -o twice.bc; test $(head -c2 twice.bc) = BC
         refuses faro-cc -flto -fsanitize=cfi -fvisibility=hidden -fno-sanitize-ignorelist -c twice.c \\
             -- 'needs link-time optimisation'",
    );
}

#[test]
#[ignore = "needs clang and its profile library"]
fn a_profile_parts_hot_functions_from_cold() {
    let source = "#define APART __attribute__((noinline))
                  volatile int sink;
                  APART void often(void) { sink++; }
                  APART void spins(int count) { _Pragma(\"nounroll\") while (count--) sink++; }
                  APART void never(void) { sink--; }
                  int main(int count, char **words) {
                      for (int i = 0; i < 1000000; i++) often();
                      spins(count * 9000000);
                      if (count > 5) never();
                  }";
    shell(
        &[("a.c", source)],
        "for kind in profile profile-instr; do
             faro-cc -O2 -f$kind-generate a.c; LLVM_PROFILE_FILE=a.profraw ./a.out
             llvm-profdata-22 merge a.profraw -o a.profdata
             faro-cc -O2 -f$kind-use=a.profdata -c a.c; objdump -t a.o >symbols
             grep 'text.hot.* often' symbols; grep 'text.hot.* spins' symbols; grep 'text.unlikely.* never' symbols
         done",
    );
}

#[test]
#[ignore = "needs clang"]
fn clang_keeps_its_standard_output_and_its_colours() {
    shell(
        &[("vague.c", "int vague(void) {}")],
        "faro-cc -w -c -MD -MF - vague.c | grep '^vague.o: vague.c'; nm vague.o | grep 'T vague'
         faro-cc -w -c -Xclang -ast-dump vague.c | grep FunctionDecl
         TMPDIR=/nowhere faro-cc -w -c vague.c -o piped.o; cmp vague.o piped.o
         on_terminal() { TERM=xterm NO_COLOR= script -qec \"faro-cc -c vague.c $*\" /dev/null </dev/null | cat -v; }
         on_terminal | grep -F 'mwarning: ^['
         on_terminal -fno-color-diagnostics | grep -F ': warning: non-void'",
    );
}

#[test]
#[ignore = "needs clang"]
fn both_assemblers_take_the_line_table() {
    shell(
        &[("one.c", "int one(void) {\n  return 1;\n}")],
        "for source in one.c $PWD/one.c; do
           faro-cc -g -save-temps -c $source; as one.s -o gnu.o
           for object in one.o gnu.o; do addr2line -e $object 4 | grep -x $PWD/one.c:2; done
         done",
    );
}
