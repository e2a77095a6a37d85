; Products of a counter are stepped by addition, and spare counters go.

define i64 @strided(ptr %p, i64 %first, i64 %end, i64 %stride) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %first, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %more, %loop ]
  %row = mul i64 %i, %stride
  %at = getelementptr i8, ptr %p, i64 %row
  %byte = load i8, ptr %at
  %wide = zext i8 %byte to i64
  %weight = mul i64 %i, 1000
  %term = add i64 %wide, %weight
  %more = add i64 %sum, %term
  %next = add i64 %i, 2
  %again = icmp slt i64 %next, %end
  br i1 %again, label %loop, label %exit
exit:
  ret i64 %more
}
; RUN: &i8[0, 1, 2, 3, 4, 5, 6, 7, 8, 9], 1, 4, 3 -> 4012
; ASM: movq %rsi, %r8
; ASM: imulq %rcx, %r8
; ASM: imulq $1000, %rsi, %r9
; ASM: addq %rcx, %rcx
; ASM: xorl %eax, %eax
; ASM: .LBB_1:
; ASM: movzbl (%rdi,%r8), %r10d
; ASM: addq %r9, %r10
; ASM: addq %r10, %rax
; ASM: addq %rcx, %r8
; ASM: addq $2, %rsi
; ASM: addq $2000, %r9
; ASM: cmpq %rsi, %rdx
; ASM: jg .LBB_1
; ASM: retq

define void @counted_down(ptr %p, i64 %first, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %first, %entry ], [ %next, %loop ]
  %left = phi i64 [ %count, %entry ], [ %fewer, %loop ]
  %at = getelementptr i16, ptr %p, i64 %i
  store i16 7, ptr %at
  %next = add nuw i64 %i, 1
  %fewer = add i64 %left, -1
  %done = icmp eq i64 %fewer, 0
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
; RUN: &i16[0, 0, 0, 0 => 0, 7, 7, 0], 1, 2
; ASM: addq %rsi, %rdx
; ASM: .LBB_1:
; ASM: movw $7, (%rdi,%rsi,2)
; ASM: incq %rsi
; ASM: cmpq %rdx, %rsi
; ASM: jne .LBB_1
; ASM: retq

; The counter only counts, and the pointer has another stride.
define void @counts_down_to_zero(ptr %p, i64 %from, i64 %to) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %from, %entry ], [ %next, %loop ]
  %at = phi ptr [ %p, %entry ], [ %further, %loop ]
  store i32 7, ptr %at
  %further = getelementptr i8, ptr %at, i64 8
  %next = add nsw i64 %i, 1
  %is_done = icmp eq i64 %next, %to
  br i1 %is_done, label %exit, label %loop
exit:
  ret void
}
; RUN: &i32[0, 0, 0, 0, 0, 0 => 7, 0, 7, 0, 0, 0], -1, 1
; ASM: subq %rsi, %rdx
; ASM: .LBB_1:
; ASM: movl $7, (%rdi)
; ASM: addq $8, %rdi
; ASM: decq %rdx
; ASM: jne .LBB_1
; ASM: retq

; Eight times this bound wraps round to 0, so no end of the pointer could stand for it. The counter
; is tested before its step, and its product outlives it.
define i64 @counts_down_from_a_huge_bound(ptr %p, i64 %most) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %is_done = icmp eq i64 %i, %most
  br i1 %is_done, label %exit, label %latch
latch:
  %offset = mul i64 %i, 56
  %at = getelementptr i8, ptr %p, i64 %offset
  %x = load i64, ptr %at
  %next = add i64 %i, 1
  %is_zero = icmp eq i64 %x, 0
  br i1 %is_zero, label %loop, label %exit
exit:
  %r = phi i64 [ -1, %loop ], [ %x, %latch ]
  ret i64 %r
}
; RUN: &i64[0, 1, 1, 1, 1, 1, 1, 5], 0x2000000000000000 -> 5
; RUN: &i64[0, 1, 1, 1, 1, 1, 1, 5], 1 -> -1
; RUN: &i64[3], 0 -> -1

; No address takes the sum, so it is made before the loop.
define i64 @hoists_a_bound_with_an_offset(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i64, ptr %p, i64 %i
  store i64 %i, ptr %at
  %next = add i64 %i, 1
  %bound = add i64 %n, -3
  %is_below = icmp ult i64 %next, %bound
  br i1 %is_below, label %loop, label %exit
exit:
  ret i64 %next
}
; RUN: &i64[9, 9, 9 => 0, 1, 9], 5 -> 2
; ASM: addq $-3, %rsi
; ASM: xorl %eax, %eax
; ASM: .LBB_1:
; ASM: movq %rax, (%rdi,%rax,8)
; ASM: incq %rax
; ASM: cmpq %rsi, %rax
; ASM: jb .LBB_1
; ASM: retq
