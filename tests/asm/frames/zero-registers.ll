; `zero-call-used-regs`. The statement of assembly uses r10 and xmm9, which hold no arguments.

define double @used_gpr_arg(ptr %p, double %x, double %y) "zero-call-used-regs"="used-gpr-arg" {
  call void asm sideeffect "", "{rdi},~{r10},~{xmm9}"(ptr %p)
  %r = fmul double %x, %y
  ret double %r
}
; RUN: null, 2.0, 3.0 -> 6.0
; HAS: %edi, %edi
; LACKS: %r10d, %r10d
; LACKS: %xmm1, %xmm1
; LACKS: %r9d, %r9d

define double @used_gpr(ptr %p, double %x, double %y) "zero-call-used-regs"="used-gpr" {
  call void asm sideeffect "", "{rdi},~{r10},~{xmm9}"(ptr %p)
  %r = fmul double %x, %y
  ret double %r
}
; RUN: null, 2.0, 3.0 -> 6.0
; HAS: %edi, %edi
; HAS: %r10d, %r10d
; LACKS: %xmm1, %xmm1
; LACKS: %r9d, %r9d

define double @used_arg(ptr %p, double %x, double %y) "zero-call-used-regs"="used-arg" {
  call void asm sideeffect "", "{rdi},~{r10},~{xmm9}"(ptr %p)
  %r = fmul double %x, %y
  ret double %r
}
; RUN: null, 2.0, 3.0 -> 6.0
; HAS: %edi, %edi
; HAS: %xmm1, %xmm1
; LACKS: %r10d, %r10d
; LACKS: %xmm9, %xmm9
; LACKS: %xmm7, %xmm7

define double @used(ptr %p, double %x, double %y) "zero-call-used-regs"="used" {
  call void asm sideeffect "", "{rdi},~{r10},~{xmm9}"(ptr %p)
  %r = fmul double %x, %y
  ret double %r
}
; RUN: null, 2.0, 3.0 -> 6.0
; HAS: %edi, %edi
; HAS: %r10d, %r10d
; HAS: %xmm1, %xmm1
; HAS: %xmm9, %xmm9
; LACKS: %r9d, %r9d
; LACKS: %xmm7, %xmm7

define double @all_gpr_arg(ptr %p, double %x, double %y) "zero-call-used-regs"="all-gpr-arg" {
  call void asm sideeffect "", "{rdi},~{r10},~{xmm9}"(ptr %p)
  %r = fmul double %x, %y
  ret double %r
}
; RUN: null, 2.0, 3.0 -> 6.0
; HAS: %r9d, %r9d
; LACKS: %r10d, %r10d
; LACKS: %xmm1, %xmm1

define double @all_gpr(ptr %p, double %x, double %y) "zero-call-used-regs"="all-gpr" {
  call void asm sideeffect "", "{rdi},~{r10},~{xmm9}"(ptr %p)
  %r = fmul double %x, %y
  ret double %r
}
; RUN: null, 2.0, 3.0 -> 6.0
; HAS: %r9d, %r9d
; HAS: %r11d, %r11d
; LACKS: %xmm1, %xmm1
; LACKS: %ebx, %ebx

define double @all_arg(ptr %p, double %x, double %y) "zero-call-used-regs"="all-arg" {
  call void asm sideeffect "", "{rdi},~{r10},~{xmm9}"(ptr %p)
  %r = fmul double %x, %y
  ret double %r
}
; RUN: null, 2.0, 3.0 -> 6.0
; HAS: %r9d, %r9d
; HAS: %xmm7, %xmm7
; LACKS: %r11d, %r11d
; LACKS: %xmm9, %xmm9

define double @all(ptr %p, double %x, double %y) "zero-call-used-regs"="all" {
  call void asm sideeffect "", "{rdi},~{r10},~{xmm9}"(ptr %p)
  %r = fmul double %x, %y
  ret double %r
}
; RUN: null, 2.0, 3.0 -> 6.0
; HAS: %r11d, %r11d
; HAS: %xmm15, %xmm15
; LACKS: %ebx, %ebx

define x86_fp80 @keeps_its_result(x86_fp80 %x) "zero-call-used-regs"="all" {
  %r = fadd x86_fp80 %x, %x
  ret x86_fp80 %r
}
; RUN: 1.5 -> 3.0
; HAS: fldz

define double @keeps_arguments(ptr %p, double %x, double %y) "zero-call-used-regs"="all" {
  %r = tail call double @used(ptr %p, double %x, double %y)
  ret double %r
}
; RUN: null, 2.0, 3.0 -> 6.0
; HAS: %esi, %esi
; LACKS: %edi, %edi
