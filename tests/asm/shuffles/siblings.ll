; Shuffles of the same sources share their stages.

define void @transpose(<4 x i32> %a, <4 x i32> %b, <4 x i32> %c, <4 x i32> %d, ptr %out) {
  %ab = shufflevector <4 x i32> %a, <4 x i32> %b, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %cd = shufflevector <4 x i32> %c, <4 x i32> %d, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %r = shufflevector <8 x i32> %ab, <8 x i32> %cd, <16 x i32> <i32 0, i32 4, i32 8, i32 12, i32 1, i32 5, i32 9, i32 13, i32 2, i32 6, i32 10, i32 14, i32 3, i32 7, i32 11, i32 15>
  store <16 x i32> %r, ptr %out
  ret void
}
; RUN: <0, 1, 2, 3>, <4, 5, 6, 7>, <8, 9, 10, 11>, <12, 13, 14, 15>, &i32[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 => 0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15]
; ASM: vmovdqa .LCPI_0(%rip), %ymm4
; ASM: vpermd %ymm0, %ymm4, %ymm5
; ASM: vpermd %ymm1, %ymm4, %ymm6
; ASM: vpblendd $170, %ymm6, %ymm5, %ymm6
; ASM: vpermd %ymm2, %ymm4, %ymm0
; ASM: vpermd %ymm3, %ymm4, %ymm1
; ASM: vpblendd $170, %ymm1, %ymm0, %ymm0
; ASM: vpunpcklqdq %ymm0, %ymm6, %ymm1
; ASM: vpunpckhqdq %ymm0, %ymm6, %ymm0
; ASM: vmovdqu %ymm1, (%rdi)
; ASM: vmovdqu %ymm0, 32(%rdi)
; ASM: vzeroupper
; ASM: retq

define <4 x double> @stride_three(ptr %p) {
  %all = load <12 x double>, ptr %p
  %x = shufflevector <12 x double> %all, <12 x double> poison, <4 x i32> <i32 0, i32 3, i32 6, i32 9>
  %y = shufflevector <12 x double> %all, <12 x double> poison, <4 x i32> <i32 1, i32 4, i32 7, i32 10>
  %z = shufflevector <12 x double> %all, <12 x double> poison, <4 x i32> <i32 2, i32 5, i32 8, i32 11>
  %xy = fmul <4 x double> %x, %y
  %r = fsub <4 x double> %xy, %z
  ret <4 x double> %r
}
; RUN: &double[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0] -> <-2.0, 7.0, 34.0, 79.0>
; ASM: vmovups (%rdi), %xmm0
; ASM: vinsertf128 $1, 48(%rdi), %ymm0, %ymm2
; ASM: vmovups 16(%rdi), %xmm4
; ASM: vinsertf128 $1, 64(%rdi), %ymm4, %ymm6
; ASM: vblendpd $10, %ymm6, %ymm2, %ymm0
; ASM: vmovups 32(%rdi), %xmm1
; ASM: vinsertf128 $1, 80(%rdi), %ymm1, %ymm1
; ASM: vshufpd $5, %ymm1, %ymm2, %ymm2
; ASM: vblendpd $10, %ymm1, %ymm6, %ymm1
; ASM: vmulpd %ymm2, %ymm0, %ymm0
; ASM: vsubpd %ymm1, %ymm0, %ymm0
; ASM: retq
