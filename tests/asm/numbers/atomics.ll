; Atomic operations. atomics.c runs them from two threads.

define i32 @fetch_and_subtract(ptr %p, i32 %x) {
  %old = atomicrmw sub ptr %p, i32 %x seq_cst
  ret i32 %old
}
; RUN: &i32[10 => 7], 3 -> 10
; HAS: lock xaddl

define void @unused_result_needs_no_loop(ptr %p, i8 %x) {
  %old = atomicrmw or ptr %p, i8 %x monotonic
  ret void
}
; RUN: &i8[1, 9 => 5, 9], 4
; HAS: lock orb
; LACKS: cmpxchg

define double @float_in_a_loop(ptr %p, double %x) {
  %old = atomicrmw fadd ptr %p, double %x acq_rel
  ret double %old
}
; RUN: &double[1.5 => 3.5], 2 -> 1.5
; LACKS: set

define i16 @decrement_wraps(ptr %p) {
  %old = atomicrmw udec_wrap ptr %p, i16 5 seq_cst
  ret i16 %old
}
; RUN: &i16[0 => 5] -> 0
; RUN: &i16[9 => 5] -> 9
; RUN: &i16[5 => 4] -> 5

define { i128, i1 } @exchange_pair(ptr %p, i128 %expected, i128 %new) {
  %r = cmpxchg ptr %p, i128 %expected, i128 %new seq_cst seq_cst, align 16
  ret { i128, i1 } %r
}
; RUN: &i128[-2 => 7], -2, 7 -> {-2, true}
; RUN: &i128[-2], 0xfffffffffffffffe, 7 -> {-2, false}
; HAS: lock cmpxchg16b

define void @add_to_pair(ptr %p, i128 %x) {
  %old = atomicrmw add ptr %p, i128 %x monotonic, align 16
  ret void
}

define i128 @load_pair(ptr %p) {
  %r = load atomic i128, ptr %p acquire, align 16
  ret i128 %r
}
; RUN: &i128[-2] -> -2
; HAS: vmovdqa

define void @strongest_store_is_a_fence(ptr %p, i64 %x) {
  store atomic i64 %x, ptr %p seq_cst, align 8
  ret void
}
; RUN: &i64[0 => 3], 3
; HAS: xchgq

define void @only_the_strongest_fence_makes_code() {
  fence acq_rel
  fence syncscope("singlethread") seq_cst
  ret void
}
; LACKS: lock

define void @strongest_fence() {
  fence seq_cst
  ret void
}
; HAS: lock

define void @updates_without_results(ptr %p, i32 %x) {
  %second = getelementptr i32, ptr %p, i64 1
  %third = getelementptr i32, ptr %p, i64 2
  %fourth = getelementptr i32, ptr %p, i64 3
  %1 = atomicrmw add ptr %p, i32 %x seq_cst
  %2 = atomicrmw sub ptr %second, i32 %x seq_cst
  %3 = atomicrmw and ptr %third, i32 %x seq_cst
  %4 = atomicrmw xor ptr %fourth, i32 %x seq_cst
  ret void
}
; RUN: &i32[12, 12, 12, 12 => 18, 6, 4, 10], 6
; HAS: lock subl
; LACKS: xadd
; LACKS: cmpxchg

define void @store_pair(ptr %p, i128 %x) {
  store atomic i128 %x, ptr %p release, align 16
  ret void
}
; RUN: &i128[0, 9 => 0x10000000000000002, 9], 0x10000000000000002
; HAS: vmovdqa
