; What is misaligned or over 16 bytes goes to libatomic. See libatomic.c.

define i32 @load_misaligned(ptr %p) {
  %r = load atomic i32, ptr %p acquire, align 2
  ret i32 %r
}
; RUN: &i16[1, 2] -> 0x20001
; HAS: __atomic_load

define void @store_large(ptr %p, i256 %x) {
  store atomic i256 %x, ptr %p release, align 32
  ret void
}
; RUN: &i64[1, 1, 1, 1, 1 => -2, -1, -1, -1, 1], -2
; HAS: __atomic_store

define { i128, i1 } @exchange_misaligned(ptr %p, i128 %expected, i128 %new) {
  %r = cmpxchg ptr %p, i128 %expected, i128 %new seq_cst seq_cst, align 8
  ret { i128, i1 } %r
}
; RUN: &i64[5, 0 => -1, -1], 5, -1 -> {5, true}
; RUN: &i64[5, 1], 5, -1 -> {0x10000000000000005, false}
; HAS: __atomic_compare_exchange

define i256 @add_large(ptr %p, i256 %x) {
  %r = atomicrmw add ptr %p, i256 %x monotonic, align 32
  ret i256 %r
}
; RUN: &i64[-1, 0, 0, 0 => 1, 1, 0, 0], 2 -> 0xffffffffffffffff

define double @add_misaligned_float(ptr %p, double %x) {
  %r = atomicrmw fadd ptr %p, double %x seq_cst, align 4
  ret double %r
}
; RUN: &double[1.5 => 3.75], 2.25 -> 1.5
