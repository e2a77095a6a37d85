; Where values leave their registers, and where they come back.

@calls = internal global i32 0

define internal void @clobber() noinline {
  %n = load volatile i32, ptr @calls
  %m = add i32 %n, 1
  store volatile i32 %m, ptr @calls
  call void asm sideeffect "vzeroall", "~{xmm0},~{xmm1},~{xmm2},~{xmm3},~{xmm4},~{xmm5},~{xmm6},~{xmm7},~{xmm8},~{xmm9},~{xmm10},~{xmm11},~{xmm12},~{xmm13},~{xmm14},~{xmm15}"()
  ret void
}

; The sums are stored once, after the loop.
define double @loop_before_a_call(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi double [ 0.0, %entry ], [ %sum.1, %loop ]
  %product = phi double [ 1.0, %entry ], [ %product.1, %loop ]
  %at = getelementptr double, ptr %p, i64 %i
  %x = load double, ptr %at
  %sum.1 = fadd double %sum, %x
  %product.1 = fmul double %product, %x
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  call void @clobber()
  %r = fsub double %product.1, %sum.1
  ret double %r
}
; RUN: &double[2.0, 3.0, 4.0], 3 -> 15.0
; ASM: subq $24, %rsp
; ASM: xorl %edx, %edx
; ASM: vxorps %xmm0, %xmm0, %xmm0
; ASM: vmovsd .LCPI_0(%rip), %xmm1
; ASM: .LBB_1:
; ASM: vmovsd (%rdi,%rdx,8), %xmm2
; ASM: vaddsd %xmm2, %xmm0, %xmm0
; ASM: vmulsd %xmm2, %xmm1, %xmm1
; ASM: incq %rdx
; ASM: cmpq %rdx, %rsi
; ASM: jne .LBB_1
; ASM: vmovsd %xmm1, 8(%rsp)
; ASM: vmovsd %xmm0, (%rsp)
; ASM: callq clobber
; ASM: vmovsd 8(%rsp), %xmm4
; ASM: vsubsd (%rsp), %xmm4, %xmm0
; ASM: addq $24, %rsp
; ASM: retq

; Only the cold path stores the sum and makes the constant again.
define <4 x i32> @call_on_a_cold_path(<4 x i32> %v, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %n, %entry ], [ %next, %latch ]
  %sum = phi <4 x i32> [ %v, %entry ], [ %sum.1, %latch ]
  %rare = icmp eq i32 %i, 2
  br i1 %rare, label %cold, label %latch, !prof !0
cold:
  call void @clobber()
  br label %latch
latch:
  %sum.1 = add <4 x i32> %sum, <i32 1, i32 2, i32 3, i32 4>
  %next = add i32 %i, -1
  %done = icmp eq i32 %next, 0
  br i1 %done, label %exit, label %loop
exit:
  ret <4 x i32> %sum.1
}
; RUN: <10, 20, 30, 40>, 3 -> <13, 26, 39, 52>
; ASM: pushq %rbx
; ASM: subq $16, %rsp
; ASM: movl %edi, %ebx
; ASM: vmovdqa .LCPI_0(%rip), %xmm1
; ASM: .LBB_1:
; ASM: cmpl $2, %ebx
; ASM: je .LBB_3
; ASM: .LBB_4:
; ASM: vpaddd %xmm1, %xmm0, %xmm0
; ASM: decl %ebx
; ASM: jne .LBB_1
; ASM: addq $16, %rsp
; ASM: popq %rbx
; ASM: retq
; ASM: .LBB_3:
; ASM: vmovups %xmm0, (%rsp)
; ASM: callq clobber
; ASM: vmovups (%rsp), %xmm0
; ASM: vmovdqa .LCPI_0(%rip), %xmm1
; ASM: jmp .LBB_4

; The two values change places on each trip, and both cross the call.
define i64 @swapped_across_calls(i64 %x, i64 %y, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %n, %entry ], [ %next, %loop ]
  %a = phi i64 [ %x, %entry ], [ %b, %loop ]
  %b = phi i64 [ %y, %entry ], [ %a, %loop ]
  %f = phi double [ 1.0, %entry ], [ %g, %loop ]
  %g = phi double [ 100.0, %entry ], [ %f, %loop ]
  call void @clobber()
  %next = add i32 %i, -1
  %done = icmp eq i32 %next, 0
  br i1 %done, label %exit, label %loop
exit:
  %whole = fptosi double %f to i64
  %difference = sub i64 %a, %b
  %r = mul i64 %difference, %whole
  ret i64 %r
}
; RUN: 7, 4, 1 -> 3
; RUN: 7, 4, 2 -> -300
; RUN: 7, 4, 3 -> 3

; The first value's slot is free again when the second is stored.
define double @one_slot_twice(double %x) {
  call void @clobber()
  %y = fmul double %x, %x
  call void @clobber()
  %z = fadd double %y, %y
  ret double %z
}
; RUN: 3.0 -> 18.0
; ASM: pushq %rax
; ASM: vmovsd %xmm0, (%rsp)
; ASM: callq clobber
; ASM: vmovsd (%rsp), %xmm0
; ASM: vmulsd %xmm0, %xmm0, %xmm2
; ASM: vmovsd %xmm2, (%rsp)
; ASM: callq clobber
; ASM: vmovsd (%rsp), %xmm5
; ASM: vaddsd %xmm5, %xmm5, %xmm0
; ASM: addq $8, %rsp
; ASM: retq

declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32) noreturn

; %before is dead by the time that %after is stored, but is read again on the second return.
define double @slot_across_setjmp(double %x) {
entry:
  %buffer = alloca [32 x i64], align 16
  %before = fadd double %x, 1.0
  %again = call i32 @_setjmp(ptr %buffer) returns_twice
  %first = icmp eq i32 %again, 0
  br i1 %first, label %jump, label %exit
jump:
  %after = fmul double %before, 50.0
  call void @clobber()
  %code = fptosi double %after to i32
  call void @longjmp(ptr %buffer, i32 %code)
  unreachable
exit:
  %returned = sitofp i32 %again to double
  %r = fadd double %before, %returned
  ret double %r
}
; RUN: 1.0 -> 102.0

!0 = !{!"branch_weights", i32 1, i32 2000}

; The rare block leaves its constants in their registers, for the next trip.
define <8 x i32> @rare_block_keeps_its_constants(ptr %p, ptr %end) {
entry:
  br label %loop
loop:
  %at = phi ptr [ %p, %entry ], [ %next, %latch ]
  %sum = phi <8 x i32> [ zeroinitializer, %entry ], [ %new, %latch ]
  %x = load i32, ptr %at
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %latch, label %rare, !prof !{!"branch_weights", i32 2000, i32 1}
rare:
  %a = add <8 x i32> %sum, splat (i32 3)
  %b = xor <8 x i32> %a, splat (i32 5)
  %c = add <8 x i32> %b, splat (i32 9)
  %d = xor <8 x i32> %c, splat (i32 17)
  br label %latch
latch:
  %new = phi <8 x i32> [ %sum, %loop ], [ %d, %rare ]
  %next = getelementptr i32, ptr %at, i64 1
  %is_done = icmp eq ptr %next, %end
  br i1 %is_done, label %exit, label %loop
exit:
  ret <8 x i32> %new
}
; ASM: vpxor %xmm2, %xmm2, %xmm2
; ASM: vpbroadcastd .LCPI_0(%rip), %ymm0
; ASM: vpbroadcastd .LCPI_1(%rip), %ymm1
; ASM: vpbroadcastd .LCPI_2(%rip), %ymm3
; ASM: vpbroadcastd .LCPI_3(%rip), %ymm4
; ASM: .LBB_1:
; ASM: cmpl $0, (%rdi)
; ASM: jne .LBB_3
; ASM: .LBB_4:
; ASM: addq $4, %rdi
; ASM: cmpq %rdi, %rsi
; ASM: jne .LBB_1
; ASM: vmovaps %ymm2, %ymm0
; ASM: retq
; ASM: .LBB_3:
; ASM: vpaddd %ymm0, %ymm2, %ymm2
; ASM: vpxor %ymm1, %ymm2, %ymm2
; ASM: vpaddd %ymm3, %ymm2, %ymm5
; ASM: vpxor %ymm4, %ymm5, %ymm2
; ASM: jmp .LBB_4
