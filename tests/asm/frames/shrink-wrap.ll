; A quick way out runs without the prologue.

define internal i64 @twice(i64 %x) noinline {
  %r = shl i64 %x, 1
  ret i64 %r
}

define i64 @early_return(i64 %x, i64 %y) uwtable {
entry:
  %is_trivial = icmp ult i64 %x, %y
  br i1 %is_trivial, label %done, label %work
work:
  %doubled = call i64 @twice(i64 %x)
  %sum = add i64 %doubled, %y
  br label %done
done:
  %r = phi i64 [ 0, %entry ], [ %sum, %work ]
  ret i64 %r
}
; RUN: 1, 2 -> 0
; RUN: 5, 2 -> 12
; ASM: xorl %eax, %eax
; ASM: cmpq %rsi, %rdi
; ASM: jae .LBB_2
; ASM: retq
; ASM: .LBB_2:
; ASM: pushq %rbx
; ASM: movq %rsi, %rbx
; ASM: callq twice
; ASM: addq %rbx, %rax
; ASM: popq %rbx
; ASM: retq

; The sum takes the register that %y arrived in, so the copy of %y cannot be put off.
define i64 @argument_is_overwritten(i64 %x, i64 %y, i64 %z) uwtable {
entry:
  %mixed = mul i64 %y, %z
  %is_trivial = icmp ult i64 %mixed, %x
  br i1 %is_trivial, label %quick, label %work
quick:
  ret i64 %y
work:
  %doubled = call i64 @twice(i64 %mixed)
  %sum = add i64 %doubled, %y
  %r = add i64 %sum, %z
  ret i64 %r
}
; RUN: 100, 2, 3 -> 2
; RUN: 1, 2, 3 -> 17
