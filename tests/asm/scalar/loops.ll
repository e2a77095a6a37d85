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
