//! Flags that distributions and hardened projects pass.

use crate::shell;

const LIBRARY: &str = "
    @shared = thread_local global i32 30
    @own = internal thread_local global i32 10
    define i32 @sum(i32 %n) {
      %a = load volatile i32, ptr @shared
      %b = load volatile i32, ptr @own
      %c = add i32 %a, %b
      %r = add i32 %c, %n
      ret i32 %r
    }";

#[test]
fn descriptors_reach_thread_local_variables_and_can_be_relaxed() {
    shell(
        &[("sum.ll", LIBRARY), ("main.c", "int sum(int); int main(void) { return sum(2) != 42; }")],
        "for level in -O0 -O2; do
           faro $level -relocation-model=pic -enable-tlsdesc sum.ll
           faro $level -relocation-model=pic -enable-tlsdesc -filetype=obj sum.ll
           test $(readelf -rW sum.o | grep -c TLSDESC) = 4
           for code in sum.s sum.o; do
             cc -shared $code -o libsum.so; cc main.c ./libsum.so; ./a.out
             cc main.c $code; ./a.out
           done
         done",
    );
}

#[test]
#[ignore = "needs clang"]
fn faro_cc_passes_them_on() {
    shell(
        &[("a.c", "__thread int t; void g(int); int f(int n) { while (n--) g(t); return n; }")],
        "faro-cc -O2 -fPIC -S -falign-loops=128 -mtls-dialect=gnu2 -fzero-call-used-regs=all a.c 2>said
         test ! -s said
         grep -q 'p2align.7' a.s; grep -q TLSDESC a.s; grep -q 'xorl.%r11d' a.s
         refuses faro -align-loops=24 /dev/null -- 'power of two'",
    );
}
