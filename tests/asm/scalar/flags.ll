; Compares fuse with their users, and instructions that give two results are emitted once.

define i32 @quotient_and_remainder(i32 %x, i32 %y) {
  %q = sdiv i32 %x, %y
  %m = srem i32 %x, %y
  %r = sub i32 %q, %m
  ret i32 %r
}
; RUN: -17, 5 -> -1
; ASM: movl %edi, %eax
; ASM: cltd
; ASM: idivl %esi
; ASM: subl %edx, %eax
; ASM: retq

define i64 @checked_sum(i64 %x, i64 %y) {
  %both = call { i64, i1 } @llvm.sadd.with.overflow.i64(i64 %x, i64 %y)
  %failed = extractvalue { i64, i1 } %both, 1
  br i1 %failed, label %overflow, label %fine
overflow:
  ret i64 0
fine:
  %sum = extractvalue { i64, i1 } %both, 0
  ret i64 %sum
}
; RUN: 2, 3 -> 5
; RUN: 0x7fffffffffffffff, 1 -> 0
; ASM: addq %rsi, %rdi
; ASM: jno .LBB_2
; ASM: xorl %eax, %eax
; ASM: retq
; ASM: .LBB_2:
; ASM: movq %rdi, %rax
; ASM: retq

; The second block reads the flags of the first, so its zero may not be made by `xor`.
define i32 @three_ways(i32 %x, i32 %y, i32 %other) {
  %is_less = icmp slt i32 %x, %y
  br i1 %is_less, label %less, label %rest
less:
  ret i32 -1
rest:
  %is_equal = icmp eq i32 %x, %y
  %r = select i1 %is_equal, i32 0, i32 %other
  ret i32 %r
}
; RUN: 1, 2, 7 -> -1
; RUN: 2, 2, 7 -> 0
; RUN: 3, 2, 7 -> 7

define i32 @ordered_equality(double %x, double %y, i32 %yes, i32 %no) {
  %is_equal = fcmp oeq double %x, %y
  %r = select i1 %is_equal, i32 %yes, i32 %no
  ret i32 %r
}
; RUN: 1.0, 1.0, 4, 5 -> 4
; RUN: nan, nan, 4, 5 -> 5

define i64 @clean_through_a_loop(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %wide = zext i32 %i to i64
  %at = getelementptr i8, ptr %p, i64 %wide
  store i8 1, ptr %at
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i64 0
}
; RUN: &i8[0, 0, 0 => 1, 1, 0], 2 -> 0
; ASM: xorl %edx, %edx
; ASM: .LBB_1:
; ASM: movb $1, (%rdi,%rdx)
; ASM: incl %edx
; ASM: cmpl %edx, %esi
; ASM: jne .LBB_1
; ASM: xorl %eax, %eax
; ASM: retq

; A truncation leaves junk above, so this extension must stay.
define i64 @junk_through_a_phi(i64 %x, i1 %low) {
entry:
  %narrow = trunc i64 %x to i32
  br i1 %low, label %join, label %other
other:
  %half = lshr i32 %narrow, 1
  br label %join
join:
  %merged = phi i32 [ %narrow, %entry ], [ %half, %other ]
  %r = zext i32 %merged to i64
  ret i64 %r
}
; RUN: 0x500000006, true -> 6
; RUN: 0x500000006, false -> 3

define i64 @carry_into_high(i64 %x, i64 %y, i64 %high, ptr %low) {
  %sum = add i64 %x, %y
  store i64 %sum, ptr %low
  %carried = icmp ult i64 %sum, %x
  %carry = zext i1 %carried to i64
  %r = add i64 %high, %carry
  ret i64 %r
}
; RUN: -1, 3, 10, &i64[0 => 2] -> 11
; RUN: 1, 3, 10, &i64[0 => 4] -> 10
; ASM: movq %rdx, %rax
; ASM: addq %rsi, %rdi
; ASM: movq %rdi, (%rcx)
; ASM: adcq $0, %rax
; ASM: retq

define double @division_on_one_side(double %x, double %y, i1 %divides) {
  %quotient = fdiv double %x, %y
  %r = select i1 %divides, double %quotient, double %x
  ret double %r
}
; RUN: 6.0, 3.0, true -> 2.0
; RUN: 6.0, 3.0, false -> 6.0
; ASM: testb $1, %dil
; ASM: je .LBB_3
; ASM: vdivsd %xmm1, %xmm0, %xmm0
; ASM: .LBB_3:
; ASM: retq

define i1 @like_extensions_are_compared_narrow(i8 %x, i8 %y) {
  %wide.x = zext i8 %x to i32
  %wide.y = zext i8 %y to i32
  %r = icmp slt i32 %wide.x, %wide.y
  ret i1 %r
}
; RUN: 1, 200 -> true
; RUN: 200, 1 -> false
; HAS: cmpb

define i1 @unlike_extensions_are_not(i8 %x, i8 %y) {
  %wide.x = zext i8 %x to i32
  %wide.y = sext i8 %y to i32
  %r = icmp eq i32 %wide.x, %wide.y
  ret i1 %r
}
; RUN: 200, 200 -> false
; RUN: 100, 100 -> true

; The sum would overwrite the clean %y, but the test's addition stands in and overwrites %x.
define i32 @checked_byte_sum_keeps_its_extension(i32 %w, ptr %p) {
  %x = trunc i32 %w to i8
  store i8 %x, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  %y = load volatile i8, ptr %q
  %pair = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 %x, i8 %y)
  %overflows = extractvalue { i8, i1 } %pair, 1
  br i1 %overflows, label %bad, label %good
good:
  %sum = extractvalue { i8, i1 } %pair, 0
  %wide = zext i8 %sum to i32
  %r = udiv i32 %wide, %w
  ret i32 %r
bad:
  ret i32 -1
}
; RUN: 0x102, &i8[0, 3 => 2, 3] -> 0
; RUN: 2, &i8[0, 4 => 2, 4] -> 3
; RUN: 0x1ff, &i8[0, 3 => 255, 3] -> -1

; A computed goto leaves the flags alone, so its target need not compare again.
define i32 @past_computed_goto(i32 %x, i32 %y) {
  %is_less = icmp slt i32 %x, %y
  %target = select i1 %is_less, ptr blockaddress(@past_computed_goto, %less), ptr blockaddress(@past_computed_goto, %other)
  indirectbr ptr %target, [label %less, label %other]
less:
  ret i32 -1
other:
  %is_equal = icmp eq i32 %x, %y
  %r = select i1 %is_equal, i32 %x, i32 7
  ret i32 %r
}
; RUN: 1, 2 -> -1
; RUN: 2, 2 -> 2
; RUN: 3, 2 -> 7
