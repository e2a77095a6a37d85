//! `faro --run`.

use crate::shell;

const ECHO: (&str, &str) = (
    "echo.ll",
    "declare i32 @puts(ptr)
     define i32 @main(i32 %count, ptr %words) {
     entry:
       br label %next
     next:
       %at = phi ptr [ %words, %entry ], [ %after, %print ]
       %word = load ptr, ptr %at
       %is_end = icmp eq ptr %word, null
       br i1 %is_end, label %done, label %print
     print:
       call i32 @puts(ptr %word)
       %after = getelementptr ptr, ptr %at, i64 1
       br label %next
     done:
       ret i32 %count
     }",
);

#[test]
fn what_follows_the_input_is_the_program_s() {
    shell(
        &[ECHO],
        "status=0; faro -O 0 --run -mcpu haswell echo.ll -load x --help '' -- @y >out || status=$?
         test $status = 7
         test \"$(paste -sd, out)\" = 'echo.ll,-load,x,--help,,--,@y'
         test \"$(faro -run - word <echo.ll | paste -sd,)\" = -,word
         echo -O0 >flags; echo --run echo.ll first >command
         test \"$(faro --run=true @flags echo.ll @flags | paste -sd,)\" = echo.ll,@flags
         test \"$(faro @command @flags | paste -sd,)\" = echo.ll,first,@flags
         test ! -e echo.s",
    );
}

#[test]
fn what_cannot_start_is_an_error() {
    let user = "declare i32 @answer()\ndefine i32 @main() { %r = call i32 @answer() ret i32 %r }";
    shell(
        &[("user.ll", user), ("answer.c", "int answer(void) { return 0; }"), ("empty.ll", "")],
        "cc -shared answer.c -o answer.so
         faro --run -load ./answer.so user.ll
         refuses faro --run user.ll -- 'user.ll: error: symbol `answer` is not defined'
         refuses faro --run -load ./absent.so user.ll -- absent.so
         refuses faro --run empty.ll -- 'symbol `main` is not defined'
         refuses faro --run answer.c -- answer.c:1:1
         refuses faro -load ./answer.so user.ll -- --run",
    );
}

#[test]
#[ignore = "needs qemu-user"]
fn an_old_processor_is_an_error_that_names_what_it_lacks() {
    shell(
        &[ECHO],
        "refuses qemu-x86_64 -cpu IvyBridge $(type -P faro) --run echo.ll -- \
           'this processor is not x86-64-v3: it lacks avx2, bmi1, bmi2, fma, lzcnt, movbe'",
    );
}

#[test]
fn a_closed_pipe_ends_the_program() {
    let yes = "@y = constant [2 x i8] c\"y\\00\"
               declare i32 @puts(ptr)
               define i32 @main() { br label %loop loop: call i32 @puts(ptr @y) br label %loop }";
    shell(
        &[("yes.ll", yes)],
        "status=0; timeout 60 faro --run yes.ll | head -1 || status=$?; test $status = 141",
    );
}

#[test]
#[ignore = "needs clang"]
fn unwinding_ends_at_main() {
    let program = "#include <exception>
                   #include <thread>
                   #include <unistd.h>
                   int main(int count, char **) {
                     std::set_terminate([] { _exit(7); });
                     if (count > 1) throw 1;
                     std::thread([main = pthread_self()] { pthread_join(main, 0), _exit(5); }).detach();
                     pthread_exit(0);
                   }";
    shell(
        &[("leave.cpp", program)],
        "clang-22 -c -emit-llvm leave.cpp
         faro --run leave.bc || status=$?; test $status = 5
         faro --run leave.bc throw || status=$?; test $status = 7",
    );
}

#[test]
fn a_section_is_not_taken_for_one_with_a_like_name() {
    let module = r#"@written = global i32 0, section ".data.rel.route"
                    @noted = constant i32 40, section ".note.own"
                    @early = global i32 2, section ".init.data"
                    define i32 @main() section ".init.text" {
                      %a = load i32, ptr @noted
                      %b = load i32, ptr @early
                      %sum = add i32 %a, %b
                      store i32 %sum, ptr @written
                      ret i32 %sum
                    }"#;
    shell(&[("like.ll", module)], "faro --run like.ll || status=$?; test $status = 42");
}

#[test]
fn perf_gets_names_only_when_asked() {
    shell(
        &[ECHO],
        "for flag in -perf-map -O2; do
           faro --run $flag echo.ll & process=$!; wait $process || true
           mv /tmp/perf-$process.map map$flag || true
         done
         grep -qE '^[0-9a-f]{8,} [1-9a-f][0-9a-f]* main$' map-perf-map
         test ! -e map-O2",
    );
}

#[test]
#[ignore = "needs clang"]
fn a_cxx_program_prints_what_its_linked_build_prints() {
    shell(
        &[("program.cpp", include_str!("run.cpp"))],
        "for flags in '-O0 -fno-pic' '-O2 -fPIE -g' '-O2 -fPIC -ftls-model=initial-exec'; do
           clang-22 -march=x86-64-v3 $flags -c -emit-llvm program.cpp
           clang-22 -no-pie program.bc -lstdc++ -o linked
           for way_out in return exit; do
             ./linked $way_out >expected
             faro --run -enable-tlsdesc program.bc $way_out >found
             diff expected found
           done
         done
         grep -q 'caught vector' found",
    );
}

#[test]
#[ignore = "needs a rustc whose LLVM is 22 or older"]
fn a_rust_program_has_its_arguments_threads_and_panics() {
    let program = r#"
        struct Loud(String);
        impl Drop for Loud { fn drop(&mut self) { println!("{}", self.0) } }
        thread_local!(static LAST: Loud = Loud("thread".into()));
        fn main() {
            let word = std::env::args().nth(1).unwrap();
            let thread = std::thread::spawn(|| { let _loud = Loud(word); LAST.with(|_| panic!()) });
            println!("{}", thread.join().is_err());
        }"#;
    shell(
        &[("main.rs", program)],
        "rustc -O -Clto=fat -Ccodegen-units=1 --emit=link,llvm-bc -Clinker=true main.rs
         test \"$(faro -O0 --run main.bc unwound | xargs)\" = 'unwound thread true'",
    );
}

#[test]
#[ignore = "needs clang and gdb"]
fn gdb_sees_functions_lines_and_variables() {
    let program = "int total = 40;
                   int add(int amount) {
                     int sum = total + amount;
                     return sum;
                   }
                   int main(void) { return add(2) != 42; }";
    shell(
        &[("sum.c", program)],
        "clang-22 -g -c -emit-llvm sum.c
         gdb -batch -nx -ex 'set breakpoint pending on' -ex 'break sum.c:4' -ex run -ex backtrace \
           -ex 'print sum' -ex 'print total' --args faro --run sum.bc | tee log
         grep -q '^#0 *add (amount=2) at sum.c:4' log
         grep -q '^#1 .* main () at sum.c:6' log
         grep -qx '$1 = 42' log
         grep -qx '$2 = 40' log",
    );
}

/// `late` is dead where the two ways meet, so it gets no phi, and must not show either way's value.
#[test]
#[ignore = "needs clang and gdb"]
fn gdb_sees_the_true_values_of_promoted_variables() {
    let program = "__attribute__((noinline)) void stop(int unused) { asm volatile(\"\"); }
                   int main(int count) {
                     struct { int low; long high; } pair;
                     int total = 0, late = 1;
                     pair.low = count * 11, pair.high = count * 21L;
                     for (int i = 0; i < count + 3; i++) total += i * count;
                     if (count == 1) late = 2, stop(0);
                     stop(1);
                     return (total ^ pair.low ^ pair.high) == 1;
                   }";
    shell(
        &[("locals.c", program)],
        "clang-22 -w -g -Xclang -disable-O0-optnone -c -emit-llvm locals.c
         faro locals.bc; test $(sed -n '/^main:/,/cfi_endproc/p' locals.s | grep -cE -- '-[0-9]+.%rbp.,') = 0
         gdb -batch -nx -ex 'set breakpoint pending on' -ex 'break stop' -ex run -ex continue -ex up \
           -ex 'info locals' --args faro --run locals.bc | tee log
         grep -qx 'pair = {low = 11, high = 21}' log
         grep -qx 'total = 6' log
         grep -qxE 'late = (2|<optimized out>)' log",
    );
}
