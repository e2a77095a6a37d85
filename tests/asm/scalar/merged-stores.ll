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

; A load of both words would wait for their stores.
define void @copy_of_stored_words(ptr %to, ptr %local, i64 %a, double %b) {
  %second = getelementptr i8, ptr %local, i64 8
  store i64 %a, ptr %local
  store double %b, ptr %second
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %local, i64 16, i1 false)
  ret void
}
; RUN: &i64[0, 0 => 7, 0x3ff0000000000000], &i64[1, 2 => 7, 0x3ff0000000000000], 7, 1.0
; ASM: movq %rdx, (%rsi)
; ASM: vmovsd %xmm0, 8(%rsi)
; ASM: movq %rdx, (%rdi)
; ASM: vmovsd %xmm0, 8(%rdi)
; ASM: retq

; A byte of the first word changes after it is stored.
define void @copy_of_patched_words(ptr %to, ptr %local, i64 %a, i64 %b) {
  %second = getelementptr i8, ptr %local, i64 8
  %last = getelementptr i8, ptr %local, i64 7
  store i64 %a, ptr %local
  store i64 %b, ptr %second
  store i8 1, ptr %last
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %local, i64 16, i1 false)
  ret void
}
; RUN: &i64[0, 0 => 0x100000000000007, 8], &i64[1, 2 => 0x100000000000007, 8], 7, 8

; The store between may be to either word.
define i64 @copy_after_unknown_store(i64 %a, i64 %b, i64 %at) {
  %local = alloca [2 x i64]
  %to = alloca [2 x i64]
  %second = getelementptr i8, ptr %local, i64 8
  %some = getelementptr i64, ptr %local, i64 %at
  store i64 %a, ptr %local
  store i64 %b, ptr %second
  store i64 5, ptr %some
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %local, i64 16, i1 false)
  %read = getelementptr i64, ptr %to, i64 %at
  %r = load i64, ptr %read
  ret i64 %r
}
; RUN: 1, 2, 0 -> 5
; RUN: 1, 2, 1 -> 5

; The fields of a local are copied one by one, as they were stored.
define void @copy_of_fields(ptr %to, i64 %at) {
  %local = alloca [8 x i8]
  %some = getelementptr i8, ptr %local, i64 %at
  store i64 0, ptr %local
  store i8 9, ptr %some
  %from.1 = getelementptr i8, ptr %local, i64 1
  %from.2 = getelementptr i8, ptr %local, i64 2
  %to.1 = getelementptr i8, ptr %to, i64 1
  %to.2 = getelementptr i8, ptr %to, i64 2
  %a = load i8, ptr %local
  %b = load i8, ptr %from.1
  %c = load i16, ptr %from.2
  store i8 %a, ptr %to
  store i8 %b, ptr %to.1
  store i16 %c, ptr %to.2
  ret void
}
; RUN: &i32[-1 => 0x90000], 2
; LACKS: movl

; The stores that never run would merge the middle load with the last, where the others need the first.
define i8 @dead_stores_claim_no_load(ptr %from, ptr %to, i8 %x) {
  %from1 = getelementptr i8, ptr %from, i64 1
  %from2 = getelementptr i8, ptr %from, i64 2
  %to1 = getelementptr i8, ptr %to, i64 1
  %first = load i8, ptr %from
  %last = load i8, ptr %from2
  %middle = load i8, ptr %from1
  store i8 %first, ptr %to
  store i8 %middle, ptr %to1
  %low = and i8 %x, 1
  %never = icmp ugt i8 %low, 1
  br i1 %never, label %dead, label %done
dead:
  store i8 %middle, ptr %to
  store i8 %last, ptr %to1
  br label %done
done:
  ret i8 %last
}
; RUN: &i8[1, 2, 3], &i8[0, 0 => 1, 2], 0 -> 3
