; Neighbouring stores become one.

define void @big_endian(ptr %p, i64 %x) {
  %p1 = getelementptr i8, ptr %p, i64 1
  %above = lshr i64 %x, 16
  %high = trunc i64 %above to i8
  %middle = ashr i64 %x, 8
  %low = trunc i64 %middle to i8
  store i8 %low, ptr %p1
  store i8 %high, ptr %p
  ret void
}
; RUN: &i8[0, 0, 9 => 3, 2, 9], 0x04030201
; ASM: shrq $8, %rsi
; ASM: movbew %si, (%rdi)
; ASM: retq

define void @halves(ptr %p, i64 %x) {
  %p1 = getelementptr i32, ptr %p, i64 1
  %low = trunc i64 %x to i32
  %above = lshr i64 %x, 32
  %high = trunc i64 %above to i32
  store i32 %low, ptr %p
  store i32 %high, ptr %p1
  ret void
}
; RUN: &i32[0, 0 => 1, 2], 0x200000001
; ASM: movq %rsi, (%rdi)
; ASM: retq

; These are not the bytes of the integer in either order.
define void @exchanged_halves(ptr %p, i64 %x) {
  %p1 = getelementptr i32, ptr %p, i64 1
  %low = trunc i64 %x to i32
  %above = lshr i64 %x, 32
  %high = trunc i64 %above to i32
  store i32 %high, ptr %p
  store i32 %low, ptr %p1
  ret void
}
; RUN: &i32[0, 0 => 2, 1], 0x200000001

define void @move_pair_up(ptr %p) {
  %p1 = getelementptr i64, ptr %p, i64 1
  %p2 = getelementptr i64, ptr %p, i64 2
  %second = load i64, ptr %p1
  %first = load i64, ptr %p
  store i64 %first, ptr %p1
  store i64 %second, ptr %p2
  ret void
}
; RUN: &i64[1, 2, 3 => 1, 1, 2]
; ASM: vmovdqu (%rdi), %xmm0
; ASM: vmovdqu %xmm0, 8(%rdi)
; ASM: retq

; The second load sees the store between the two.
define void @store_between_loads(ptr %p) {
  %p1 = getelementptr i16, ptr %p, i64 1
  %p2 = getelementptr i16, ptr %p, i64 2
  %p3 = getelementptr i16, ptr %p, i64 3
  %first = load i16, ptr %p
  store i16 7, ptr %p
  store i16 8, ptr %p1
  %second = load i16, ptr %p1
  store i16 %first, ptr %p2
  store i16 %second, ptr %p3
  ret void
}
; RUN: &i16[1, 2, 3, 4 => 7, 8, 1, 8]

define void @constants_around_a_value(ptr %p, i16 %x) {
  %p1 = getelementptr i16, ptr %p, i64 1
  %p2 = getelementptr i16, ptr %p, i64 2
  store i16 1, ptr %p
  store i16 0, ptr %p2
  store i16 %x, ptr %p2
  store i16 2, ptr %p1
  ret void
}
; RUN: &i16[9, 9, 9 => 1, 2, 3], 3
; ASM: movw %si, 4(%rdi)
; ASM: movl $131073, (%rdi)
; ASM: retq
