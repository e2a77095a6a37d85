; Integers of odd and great widths. Junk above a width must never show, and carries stay in the flags.

define i128 @sum(i128 %a, i128 %b) {
  %r = add i128 %a, %b
  ret i128 %r
}
; RUN: 0xffffffffffffffff, 1 -> 0x10000000000000000
; RUN: -1, -1 -> -2
; HAS: adcq
; LACKS: set

define i128 @least(i128 %a, i128 %b) {
  %r = call i128 @llvm.smin.i128(i128 %a, i128 %b)
  ret i128 %r
}
; RUN: -1, 0x10000000000000000 -> -1
; RUN: 0x10000000000000001, 0x10000000000000000 -> 0x10000000000000000
; LACKS: set

define i1 @above_constant(i128 %a) {
  %r = icmp ugt i128 %a, 18446744073709551623
  ret i1 %r
}
; RUN: 0x10000000000000007 -> false
; RUN: 0x10000000000000008 -> true
; RUN: 0xffffffffffffffff -> false

define i128 @sum_or_zero(i128 %a, i128 %b) {
entry:
  %both = call { i128, i1 } @llvm.sadd.with.overflow.i128(i128 %a, i128 %b)
  %sum = extractvalue { i128, i1 } %both, 0
  %overflows = extractvalue { i128, i1 } %both, 1
  %r = select i1 %overflows, i128 0, i128 %sum
  ret i128 %r
}
; RUN: 0x7fffffffffffffffffffffffffffffff, 1 -> 0
; RUN: -1, 3 -> 2
; HAS: cmovno
; LACKS: set

define i1 @product_overflows(i128 %a, i128 %b) {
  %both = call { i128, i1 } @llvm.umul.with.overflow.i128(i128 %a, i128 %b)
  %r = extractvalue { i128, i1 } %both, 1
  ret i1 %r
}
; RUN: 0x10000000000000000, 0x10000000000000000 -> true
; RUN: 0x10000000000000001, 0xffffffffffffffff -> false
; RUN: 0x10000000000000002, 0xffffffffffffffff -> true

define i128 @quotient(i128 %a, i128 %b) {
  %r = sdiv i128 %a, %b
  ret i128 %r
}
; RUN: -100000000000000000000000, 7 -> -14285714285714285714285
; HAS: __divti3

define i200 @remainder_by_loop(i200 %a, i200 %b) {
  %r = srem i200 %a, %b
  ret i200 %r
}
; RUN: -100000000000000000000000000000000000000000000000003, 10000000000000000000000000 -> -3
; LACKS: call

define i64 @product_by_loop(i64 %a, i64 %b) {
  %x = sext i64 %a to i1024
  %y = sext i64 %b to i1024
  %product = mul i1024 %x, %y
  %high = lshr i1024 %product, 960
  %r = trunc i1024 %high to i64
  ret i64 %r
}
; RUN: -3, 5 -> -1
; RUN: -3, -5 -> 0

define i24 @junk_stays_hidden(i24 %a, i24 %b) {
  %sum = add i24 %a, %b
  %r = udiv i24 %sum, 3
  ret i24 %r
}
; RUN: 0xffffff, 7 -> 2

define void @store_touches_no_neighbour(ptr %p, i56 %x) {
  store i56 %x, ptr %p, align 1
  ret void
}
; RUN: &i8[9, 9, 9, 9, 9, 9, 9, 9 => 1, 2, 3, 4, 5, 6, 7, 9], 0x07060504030201

define void @poison_lane_spares_its_neighbours(ptr %p, <2 x i12> %v) {
  %half = shufflevector <2 x i12> %v, <2 x i12> poison, <2 x i32> <i32 poison, i32 1>
  store <2 x i12> %half, ptr %p, align 1
  ret void
}
; RUN: &i8[0, 0, 0 => _, _, 0x12], <0xfff, 0x123>

define i64 @carry_passes_between_intrinsics(ptr %p, i64 %low, i64 %high) {
  %next = getelementptr i64, ptr %p, i64 1
  %a = load i64, ptr %p
  %first = call { i8, i64 } @llvm.x86.addcarry.64(i8 0, i64 %a, i64 %low)
  %carry = extractvalue { i8, i64 } %first, 0
  %sum = extractvalue { i8, i64 } %first, 1
  store i64 %sum, ptr %p
  %b = load i64, ptr %next
  %second = call { i8, i64 } @llvm.x86.addcarry.64(i8 %carry, i64 %b, i64 %high)
  %r = extractvalue { i8, i64 } %second, 1
  ret i64 %r
}
; RUN: &i64[-1, 5 => 1, 5], 2, 10 -> 16
; RUN: &i64[1, 5 => 3, 5], 2, 10 -> 15
; LACKS: set

define { i8, i32 } @any_nonzero_byte_borrows(i8 %borrow, i32 %a, i32 %b) {
  %r = call { i8, i32 } @llvm.x86.subborrow.32(i8 %borrow, i32 %a, i32 %b)
  ret { i8, i32 } %r
}
; RUN: 2, 5, 5 -> {1, -1}
; RUN: 0, 5, 5 -> {0, 0}
