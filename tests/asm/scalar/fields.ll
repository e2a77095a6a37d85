; Fields, booleans and remainders that need less work than the source spells.

define ptr @register_of(ptr %base, i32 %instruction) {
  %shifted = lshr i32 %instruction, 7
  %field = and i32 %shifted, 255
  %index = zext i32 %field to i64
  %r = getelementptr [16 x i8], ptr %base, i64 %index
  ret ptr %r
}
; RUN: 0x1000, 0xffff80ff -> 0x1010
; ASM: shrl $3, %esi
; ASM: andl $4080, %esi
; ASM: leaq (%rsi,%rdi), %rax
; ASM: retq

define i64 @low_half_less_three(i64 %x) {
  %sum = add i64 %x, 4294967293
  %r = and i64 %sum, 4294967295
  ret i64 %r
}
; RUN: 0x700000002 -> 0xffffffff
; ASM: leal -3(%rdi), %eax
; ASM: retq

define i64 @top_of_loaded(ptr %p) {
  %whole = load i64, ptr %p
  %r = ashr i64 %whole, 48
  ret i64 %r
}
; RUN: &i16[1, 2, 3, -4] -> -4
; ASM: movswq 6(%rdi), %rax
; ASM: retq

; The top bits of an odd integer are a whole byte or word, but start within a byte.
define i32 @top_of_odd(ptr %p) {
  %whole = load i12, ptr %p
  %top = lshr i12 %whole, 4
  %r = zext i12 %top to i32
  ret i32 %r
}
; RUN: &i16[0xabc] -> 0xab

define i64 @signed_top_of_odd(ptr %p) {
  %whole = load i33, ptr %p
  %top = ashr i33 %whole, 1
  %r = sext i33 %top to i64
  ret i64 %r
}
; RUN: &i64[0x1fffffff0] -> -8
; RUN: &i64[31] -> 15

define i32 @any_of_three(i8 %a, i8 %b, i8 %c, i32 %yes, i32 %no) {
  %p = trunc i8 %a to i1
  %q = trunc i8 %b to i1
  %r = trunc i8 %c to i1
  %either = or i1 %p, %q
  %any = select i1 %either, i1 true, i1 %r
  %chosen = select i1 %any, i32 %yes, i32 %no
  ret i32 %chosen
}
; RUN: 2, 4, 6, 10, 20 -> 20
; RUN: 2, 4, 7, 10, 20 -> 10
; ASM: movl %r8d, %eax
; ASM: orb %sil, %dil
; ASM: orb %dl, %dil
; ASM: testb $1, %dil
; ASM: cmovnel %ecx, %eax
; ASM: retq

; The byte may be anything where the first boolean decides.
define i32 @or_loaded(i1 zeroext %first, ptr %p) {
  %byte = load i8, ptr %p
  %second = trunc nuw i8 %byte to i1
  %either = select i1 %first, i1 true, i1 %second
  %r = zext i1 %either to i32
  ret i32 %r
}
; RUN: true, &i8[0xfe] -> 1
; RUN: false, &i8[0] -> 0

define zeroext i1 @is_century(i32 %year) {
  %left = srem i32 %year, 100
  %r = icmp eq i32 %left, 0
  ret i1 %r
}
; RUN: -2147483600 -> true
; RUN: 2147483600 -> true
; RUN: -2147483648 -> false
; RUN: 50 -> false
; RUN: 0 -> true
; ASM: imull $-1030792151, %edi, %eax
; ASM: addl $85899344, %eax
; ASM: rorxl $2, %eax, %eax
; ASM: cmpl $42949673, %eax
; ASM: setb %al
; ASM: retq

define i128 @divide_by_twelve(i128 %x) {
  %r = udiv i128 %x, 12
  ret i128 %r
}
; RUN: -1 -> 0x15555555555555555555555555555555
; RUN: 0x100000000000000008 -> 0x15555555555555556
; LACKS: call

define i128 @last_digit(i128 %x) {
  %r = urem i128 %x, 10
  ret i128 %r
}
; RUN: -1 -> 5
; RUN: 0x10000000000000000 -> 6
; LACKS: call

define i32 @neighbour(ptr %table, i32 %i) {
  %next = add nsw i32 %i, 1
  %index = sext i32 %next to i64
  %at = getelementptr i32, ptr %table, i64 %index
  %r = load i32, ptr %at
  ret i32 %r
}
; RUN: &i32[5, 6], -1 -> 5
; ASM: movslq %esi, %rax
; ASM: movl 4(%rdi,%rax,4), %eax
; ASM: retq

define i32 @from_the_end_if_negative(i32 %index, i32 %length) {
  %is_negative = icmp slt i32 %index, 0
  %offset = select i1 %is_negative, i32 %length, i32 0
  %r = add i32 %index, %offset
  ret i32 %r
}
; RUN: -1, 10 -> 9
; RUN: 1, 10 -> 1
; ASM: movl %edi, %eax
; ASM: sarl $31, %eax
; ASM: andl %esi, %eax
; ASM: addl %edi, %eax
; ASM: retq

define i64 @seldom_clamped(i64 %x, i64 %limit, i64 %other) {
  %is_over = icmp ugt i64 %x, %limit
  %r = select i1 %is_over, i64 %other, i64 %x, !prof !0
  ret i64 %r
}
; RUN: 5, 4, 9 -> 9
; RUN: 4, 4, 9 -> 4
; LACKS: cmov

!0 = !{!"branch_weights", i32 1, i32 2000}
