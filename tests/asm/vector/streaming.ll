; A `!nontemporal` store still streams once it is split.

define void @two_registers(ptr %p, <16 x i32> %x) {
  store <16 x i32> %x, ptr %p, align 64, !nontemporal !0
  ret void
}
; ASM: vmovntdq %ymm0, (%rdi)
; ASM: vmovntdq %ymm1, 32(%rdi)
; ASM: vzeroupper
; ASM: retq

define void @aligned_like_a_half(ptr %p, <4 x i64> %x) {
  store <4 x i64> %x, ptr %p, align 16, !nontemporal !0
  ret void
}
; RUN: &i64[0, 0, 0, 0 => 1, 2, 3, 4], <1, 2, 3, 4>
; ASM: vmovntdq %xmm0, (%rdi)
; ASM: vextracti128 $1, %ymm0, %xmm0
; ASM: vmovntdq %xmm0, 16(%rdi)
; ASM: vzeroupper
; ASM: retq

define void @unaligned(ptr %p, <4 x float> %x) {
  %second = getelementptr float, ptr %p, i64 1
  store <4 x float> %x, ptr %second, align 4, !nontemporal !0
  ret void
}
; RUN: &float[0.0, 0.0, 0.0, 0.0, 0.0 => 0.0, 1.0, 2.0, 3.0, 4.0], <1.0, 2.0, 3.0, 4.0>
; ASM: vmovq %xmm0, %rax
; ASM: movntiq %rax, 4(%rdi)
; ASM: vpextrq $1, %xmm0, %rax
; ASM: movntiq %rax, 12(%rdi)
; ASM: retq

define void @three_lanes(ptr %p, <3 x float> %x) {
  store <3 x float> %x, ptr %p, align 4, !nontemporal !0
  ret void
}
; RUN: &float[0.0, 0.0, 0.0, 0.0 => 1.0, 2.0, 3.0, 0.0], <1.0, 2.0, 3.0>
; ASM: vmovq %xmm0, %rax
; ASM: movntiq %rax, (%rdi)
; ASM: vpextrd $2, %xmm0, %eax
; ASM: movntil %eax, 8(%rdi)
; ASM: retq

define void @wide_integer(ptr %p, i128 %x) {
  store i128 %x, ptr %p, align 8, !nontemporal !0
  ret void
}
; RUN: &i64[9, 9 => 1, 0], 1
; ASM: movntiq %rsi, (%rdi)
; ASM: movntiq %rdx, 8(%rdi)
; ASM: retq

!0 = !{i32 1}
