; The carry flag as a value: chains, ordered pairs, and booleans that are added.

define zeroext i1 @add_three_limbs(ptr %x, ptr %y) {
  %x1 = getelementptr i64, ptr %x, i64 1
  %y1 = getelementptr i64, ptr %y, i64 1
  %x2 = getelementptr i64, ptr %x, i64 2
  %a = load i64, ptr %x
  %b = load i64, ptr %y
  %low = add i64 %a, %b
  %carry = icmp ult i64 %low, %a
  store i64 %low, ptr %x
  %c = load i64, ptr %x1
  %d = load i64, ptr %y1
  %partial = add i64 %c, %d
  %first = icmp ult i64 %partial, %c
  %in = zext i1 %carry to i64
  %middle = add i64 %partial, %in
  %second = icmp ult i64 %middle, %partial
  %onward = or i1 %first, %second
  store i64 %middle, ptr %x1
  %e = load i64, ptr %x2
  %top = call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 %e, i64 5)
  %top.sum = extractvalue { i64, i1 } %top, 0
  %top.carry = extractvalue { i64, i1 } %top, 1
  %last = zext i1 %onward to i64
  %all = call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 %top.sum, i64 %last)
  %all.sum = extractvalue { i64, i1 } %all, 0
  %all.carry = extractvalue { i64, i1 } %all, 1
  store i64 %all.sum, ptr %x2
  %out = or i1 %top.carry, %all.carry
  ret i1 %out
}
; RUN: &i64[-1, -1, -6 => 0, 0, 0], &i64[1, 0] -> true
; RUN: &i64[1, -1, 7 => 2, 0, 13], &i64[1, 1] -> false
; RUN: &i64[1, 2, -1 => 4, 6, 4], &i64[3, 4] -> true
; ASM: movq (%rsi), %rax
; ASM: addq (%rdi), %rax
; ASM: movq %rax, (%rdi)
; ASM: movq 8(%rdi), %rax
; ASM: adcq 8(%rsi), %rax
; ASM: movq %rax, 8(%rdi)
; ASM: adcq $5, 16(%rdi)
; ASM: setb %al
; ASM: retq

define i32 @subtract_with_borrow(i32 %x, i32 %y, i1 %borrow, ptr %out) {
  %first = call { i32, i1 } @llvm.usub.with.overflow.i32(i32 %x, i32 %y)
  %partial = extractvalue { i32, i1 } %first, 0
  %in = zext i1 %borrow to i32
  %second = call { i32, i1 } @llvm.usub.with.overflow.i32(i32 %partial, i32 %in)
  %p = extractvalue { i32, i1 } %first, 1
  %q = extractvalue { i32, i1 } %second, 1
  %either = or i1 %p, %q
  store i1 %either, ptr %out
  %r = extractvalue { i32, i1 } %second, 0
  ret i32 %r
}
; RUN: 5, 5, true, &i8[7 => 1] -> -1
; RUN: 5, 5, false, &i8[7 => 0] -> 0
; RUN: 4, 5, true, &i8[7 => 1] -> -2
; ASM: movl %edi, %eax
; ASM: andl $1, %edx
; ASM: btl $0, %edx
; ASM: sbbl %esi, %eax
; ASM: setb %dl
; ASM: movb %dl, (%rcx)
; ASM: retq

define zeroext i1 @is_not_later(i64 %seconds, i64 %ticks, i64 %other_seconds, i64 %other_ticks) {
  %same = icmp eq i64 %seconds, %other_seconds
  %by_ticks = icmp ule i64 %ticks, %other_ticks
  %by_seconds = icmp slt i64 %seconds, %other_seconds
  %r = select i1 %same, i1 %by_ticks, i1 %by_seconds
  ret i1 %r
}
; RUN: -1, 9, 0, 0 -> true
; RUN: 3, 9, 3, 9 -> true
; RUN: 3, -1, 3, 9 -> false
; RUN: 4, 0, 3, 9 -> false
; ASM: cmpq %rsi, %rcx
; ASM: sbbq %rdi, %rdx
; ASM: setge %al
; ASM: retq

define i64 @count_if_set(i64 %count, i32 %x) {
  %is_set = icmp ne i32 %x, 0
  %one = zext i1 %is_set to i64
  %r = add i64 %count, %one
  ret i64 %r
}
; RUN: 7, 0 -> 7
; RUN: 7, -1 -> 8
; ASM: movq %rdi, %rax
; ASM: cmpl $1, %esi
; ASM: sbbq $-1, %rax
; ASM: retq

define i32 @lower_if_above(i32 %count, i8 %x) {
  %is_above = icmp ugt i8 %x, 127
  %step = sext i1 %is_above to i32
  %r = add i32 %count, %step
  ret i32 %r
}
; RUN: 7, 127 -> 7
; RUN: 7, 128 -> 6
; ASM: movl %edi, %eax
; ASM: cmpb $-128, %sil
; ASM: adcl $-1, %eax
; ASM: retq

define i64 @at_least_one(i64 %x) {
  %r = call i64 @llvm.umax.i64(i64 %x, i64 1)
  ret i64 %r
}
; RUN: 0 -> 1
; RUN: 1 -> 1
; RUN: -1 -> -1
; ASM: movq %rdi, %rax
; ASM: cmpq $1, %rdi
; ASM: adcq $0, %rax
; ASM: retq

define i32 @compare_by_subtracting(i32 %x, i32 %other) {
  %rest = add i32 %x, -3
  %fits = icmp ugt i32 %x, 2
  %r = select i1 %fits, i32 %rest, i32 %other
  ret i32 %r
}
; RUN: 2, 50 -> 50
; RUN: 3, 50 -> 0
; RUN: -1, 50 -> -4
; ASM: movl %edi, %eax
; ASM: subl $3, %eax
; ASM: cmovbl %esi, %eax
; ASM: retq

define zeroext i1 @is_least(i64 %x) {
  %r = icmp eq i64 %x, -9223372036854775808
  ret i1 %r
}
; RUN: 0x8000000000000000 -> true
; RUN: 0x8000000000000001 -> false
; RUN: 0 -> false
; ASM: cmpq $1, %rdi
; ASM: seto %al
; ASM: retq

define zeroext i1 @needs_over_40_bits(i64 %x) {
  %r = icmp ugt i64 %x, 1099511627775
  ret i1 %r
}
; RUN: 0xffffffffff -> false
; RUN: 0x10000000000 -> true
; ASM: shrq $40, %rdi
; ASM: setne %al
; ASM: retq

; The two pointers may be the same, so the compare must come before the store.
define i32 @compare_before_store(ptr %p, ptr %q, i32 %x, i32 %y) {
  %old = load i32, ptr %p
  %is_less = icmp slt i32 %old, %x
  store i32 %x, ptr %q
  %r = select i1 %is_less, i32 %x, i32 %y
  ret i32 %r
}
; RUN: &i32[1], &i32[0 => 2], 2, 3 -> 2
; RUN: &i32[2], &i32[0 => 2], 2, 3 -> 3
; ASM: movl %ecx, %eax
; ASM: cmpl (%rdi), %edx
; ASM: movl %edx, (%rsi)
; ASM: cmovgl %edx, %eax
; ASM: retq

define zeroext i1 @too_many_for_24_bytes_each(i32 %count) {
  %both = call { i32, i1 } @llvm.umul.with.overflow.i32(i32 %count, i32 24)
  %r = extractvalue { i32, i1 } %both, 1
  ret i1 %r
}
; RUN: 178956970 -> false
; RUN: 178956971 -> true
; LACKS: mul

define { i8, i1 } @checked_less_five(i8 %x) {
  %r = call { i8, i1 } @llvm.ssub.with.overflow.i8(i8 %x, i8 5)
  ret { i8, i1 } %r
}
; RUN: -123 -> {-128, false}
; RUN: -124 -> {127, true}

; Unoptimised, a carry from another block is in a register and not in the flags.
define i64 @carry_from_another_block(i64 %x, i64 %y, i64 %high) {
entry:
  %sum = call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 %x, i64 %y)
  %low = extractvalue { i64, i1 } %sum, 0
  %is_seven = icmp eq i64 %low, 7
  br i1 %is_seven, label %early, label %late
early:
  ret i64 0
late:
  %carry = extractvalue { i64, i1 } %sum, 1
  %one = zext i1 %carry to i64
  %mask = sext i1 %carry to i64
  %added = add i64 %high, %one
  %r = xor i64 %added, %mask
  ret i64 %r
}
; RUN: -1, 2, 10 -> -12
; RUN: 1, 2, 10 -> 10
