; What faro cannot compile is refused by name, at its place.
target triple = "aarch64-unknown-linux-gnu" ; ERROR: aarch64
; ---
define ghccc void @convention() { ; ERROR: `ghccc`
  ret void
}
; ---
define void @intrinsic() {
  call void @llvm.no.such.thing() ; ERROR: llvm.no.such.thing
  ret void
}
; ---
define void @bundle(ptr %f) {
  call void %f() [ "deopt"(i32 1) ] ; ERROR: `deopt`
  ret void
}
; ---
define void @parameter(ptr inalloca(i8) %p) { ; ERROR: `inalloca`
  ret void
}
; ---
define void @collected() gc "shadow-stack" { ; ERROR: `gc`
  ret void
}
; ---
define void @wipes() "zero-call-used-regs"="leafy" { ; ERROR: zero-call-used-regs
  ret void
}
; ---
define void @hardened() speculative_load_hardening { ; ERROR: speculative_load_hardening
  ret void
}
; ---
define void @retpoline() "target-features"="+retpoline-indirect-calls" { ; ERROR: retpoline
  ret void
}
; ---
define void @kernel() "target-features"="-mmx,-sse,-x87" { ; ERROR: general-regs-only
  ret void
}
; ---
define void @phi() "target-cpu"="knl" { ; ERROR: x86-64-v4
  ret void
}
; ---
@a = global i32 0
@mixed = global i64 xor (i64 ptrtoint (ptr @a to i64), i64 9) ; ERROR: no relocation
; ---
@list = appending global [1 x i32] [i32 1] ; ERROR: appending
; ---
; ERROR: code models
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"Code Model", i32 4}
; ---
define <4 x i32> @needs_its_feature(<4 x i32> %x) {
  %r = call <4 x i32> @llvm.x86.avx512.pternlog.d.128(<4 x i32> %x, <4 x i32> %x, <4 x i32> %x, i32 1) ; ERROR: avx512f
  ret <4 x i32> %r
}
; ---
define void @too_narrow(ptr %p) "target-cpu"="x86-64-v4" "min-legal-vector-width"="256" {
  %x = load <16 x i32>, ptr %p
  %r = call <16 x i32> @llvm.x86.avx512.conflict.d.512(<16 x i32> %x) ; ERROR: min-legal-vector-width
  store <16 x i32> %r, ptr %p
  ret void
}
; ---
define void @trap_by_name() {
  call void @llvm.trap() "trap-func-name"="fail" ; ERROR: trap-func-name
  ret void
}

; ---
define win64cc i128 @wide_variadic(ptr %list) {
  %r = va_arg ptr %list, i128 ; ERROR: is not supported under win64cc
  ret i128 %r
}

; ---
define ptr @vastly_aligned(i64 %count) {
  %r = alloca i8, i64 %count, align 4294967296 ; ERROR: aligned to 2^32 bytes
  ret ptr %r
}
; ---
define preserve_nonecc void @variadic_without_preserving(...) { ; ERROR: `preserve_nonecc`
  ret void
}
; ---
; The convention passes the address of a copy, which would lie in the frame that is left.
define preserve_nonecc void @hands_on_a_copy(ptr byval([40 x i64]) %p) {
  musttail call preserve_nonecc void @hands_on_a_copy(ptr byval([40 x i64]) %p) ; ERROR: `musttail`
  ret void
}
; ---
define void @lanes_that_share_a_byte(ptr %p, <4 x i4> %v, <4 x i1> %on) {
  call void @llvm.masked.store(<4 x i4> %v, ptr align 1 %p, <4 x i1> %on) ; ERROR: is not supported for the type
  ret void
}
; ---
; The frame needs a base pointer, and every register that could be one is taken.
define void @no_base_pointer(ptr %p, i64 %count) {
  %aligned = alloca i8, align 64
  %dynamic = alloca i8, i64 %count
  call void asm "", "r,r,~{r12},~{r13},~{r14},~{r15}"(ptr %aligned, ptr %dynamic)
  cmpxchg ptr %p, i128 0, i128 1 seq_cst seq_cst ; ERROR: on 16 bytes needs rbx
  ret void
}
