; An access in address space 256 or 257 uses the segment's base as it is at that moment.

declare void @change_base()

define i64 @across_a_call(ptr addrspace(256) %p, i1 %again) {
  %first = load i64, ptr addrspace(256) %p
  br i1 %again, label %more, label %done
more:
  call void @change_base()
  %second = load i64, ptr addrspace(256) %p
  %sum = add i64 %first, %second
  ret i64 %sum
done:
  ret i64 %first
}
; LACKS: rdgsbase

define void @in_a_loop(ptr addrspace(257) %p, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @change_base()
  store i64 %i, ptr addrspace(257) %p
  %next = add i64 %i, 1
  %is_last = icmp eq i64 %next, %count
  br i1 %is_last, label %done, label %loop
done:
  ret void
}
; HAS: %fs:(
; LACKS: rdfsbase
; LACKS: %fs:0

define void @counter(ptr addrspace(256) %p) {
  %old = load i64, ptr addrspace(256) %p
  %new = add i64 %old, 5
  store i64 %new, ptr addrspace(256) %p
  ret void
}
; HAS: addq $5, %gs:(%rdi)

define i64 @negated(i64 %offset) {
  %back = sub i64 0, %offset
  %p = inttoptr i64 %back to ptr addrspace(256)
  %x = load i64, ptr addrspace(256) %p
  ret i64 %x
}
; LACKS: rdgsbase

define i64 @atomic_loop(ptr addrspace(256) %p, i64 %x) {
  %field = getelementptr i8, ptr addrspace(256) %p, i64 8
  %old = atomicrmw nand ptr addrspace(256) %field, i64 %x seq_cst
  ret i64 %old
}
; LACKS: rdgsbase

define void @assembly_operands(ptr addrspace(256) %to, ptr addrspace(257) %from) {
  call void asm "pushq $1; popq $0", "=*m,*m"(ptr addrspace(256) elementtype(i64) %to, ptr addrspace(257) elementtype(i64) %from)
  ret void
}
; HAS: pushq %fs:(%rsi)
; HAS: popq %gs:(%rdi)

define <4 x i64> @gathers(<4 x ptr addrspace(256)> %p, <4 x i1> %mask) {
  %first = call <4 x i64> @llvm.masked.gather(<4 x ptr addrspace(256)> %p, <4 x i1> %mask, <4 x i64> poison)
  call void @change_base()
  %second = call <4 x i64> @llvm.masked.gather(<4 x ptr addrspace(256)> %p, <4 x i1> %mask, <4 x i64> %first)
  ret <4 x i64> %second
}
; ASM: subq $104, %rsp
; ASM: vmovups %ymm0, 64(%rsp)
; ASM: rdgsbase %rax
; ASM: vpslld $31, %xmm1, %xmm2
; ASM: vpsrad $31, %xmm2, %xmm4
; ASM: vpmovsxdq %xmm4, %ymm6
; ASM: vmovups %ymm6, 32(%rsp)
; ASM: vpxor %xmm1, %xmm1, %xmm1
; ASM: vmovaps %ymm6, %ymm2
; ASM: vpgatherqq %ymm2, (%rax,%ymm0), %ymm1
; ASM: vmovups %ymm1, (%rsp)
; ASM: vzeroupper
; ASM: callq change_base@PLT
; ASM: rdgsbase %rax
; ASM: vmovups (%rsp), %ymm0
; ASM: vmovups 32(%rsp), %ymm1
; ASM: vmovups 64(%rsp), %ymm2
; ASM: vmovaps %ymm1, %ymm3
; ASM: vpgatherqq %ymm3, (%rax,%ymm2), %ymm0
; ASM: addq $104, %rsp
; ASM: retq
