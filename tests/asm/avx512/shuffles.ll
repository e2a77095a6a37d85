; FLAGS: -mcpu=icelake-client
; NEEDS: avx512

define <16 x i32> @interleaves_in_blocks(<16 x i32> %x, <16 x i32> %y) {
  %r = shufflevector <16 x i32> %x, <16 x i32> %y, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 4, i32 20, i32 5, i32 21, i32 8, i32 24, i32 9, i32 25, i32 12, i32 28, i32 13, i32 29>
  ret <16 x i32> %r
}
; RUN: <0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15>, <16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31> -> <0, 16, 1, 17, 4, 20, 5, 21, 8, 24, 9, 25, 12, 28, 13, 29>
; ASM: vpunpckldq %zmm1, %zmm0, %zmm0
; ASM: retq

define <16 x i32> @rotates(<16 x i32> %x, <16 x i32> %y) {
  %r = shufflevector <16 x i32> %x, <16 x i32> %y, <16 x i32> <i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18>
  ret <16 x i32> %r
}
; RUN: <0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15>, <16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31> -> <3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18>
; ASM: valignd $3, %zmm0, %zmm1, %zmm0
; ASM: retq

define <16 x i32> @picks_blocks(<16 x i32> %x, <16 x i32> %y) {
  %r = shufflevector <16 x i32> %x, <16 x i32> %y, <16 x i32> <i32 4, i32 5, i32 6, i32 7, i32 0, i32 1, i32 2, i32 3, i32 28, i32 29, i32 30, i32 31, i32 16, i32 17, i32 18, i32 19>
  ret <16 x i32> %r
}
; RUN: <0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15>, <16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31> -> <4, 5, 6, 7, 0, 1, 2, 3, 28, 29, 30, 31, 16, 17, 18, 19>
; ASM: vshufi32x4 $49, %zmm1, %zmm0, %zmm0
; ASM: retq

define <16 x i32> @joins_halves(<16 x i32> %x, <16 x i32> %y) {
  %r = shufflevector <16 x i32> %x, <16 x i32> %y, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23>
  ret <16 x i32> %r
}
; RUN: <0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15>, <16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31> -> <0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23>
; ASM: vinserti32x8 $1, %ymm1, %zmm0, %zmm0
; ASM: retq

define <16 x i32> @blends(<16 x i32> %x, <16 x i32> %y) {
  %r = shufflevector <16 x i32> %x, <16 x i32> %y, <16 x i32> <i32 16, i32 1, i32 2, i32 19, i32 4, i32 5, i32 22, i32 7, i32 8, i32 25, i32 10, i32 11, i32 28, i32 13, i32 14, i32 31>
  ret <16 x i32> %r
}
; RUN: <0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15>, <16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31> -> <16, 1, 2, 19, 4, 5, 22, 7, 8, 25, 10, 11, 28, 13, 14, 31>
; ASM: movl $28086, %eax
; ASM: kmovw %eax, %k2
; ASM: vpblendmd %zmm0, %zmm1, %zmm0 {%k2}
; ASM: retq

define <16 x i32> @reverses(<16 x i32> %x, <16 x i32> %y) {
  %r = shufflevector <16 x i32> %x, <16 x i32> %y, <16 x i32> <i32 15, i32 14, i32 13, i32 12, i32 11, i32 10, i32 9, i32 8, i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0>
  ret <16 x i32> %r
}
; RUN: <0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15>, <16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31> -> <15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0>
; ASM: vmovdqa64 .LCPI_0(%rip), %zmm1
; ASM: vpermd %zmm0, %zmm1, %zmm0
; ASM: retq

define <16 x i32> @takes_even_lanes(<16 x i32> %x, <16 x i32> %y) {
  %r = shufflevector <16 x i32> %x, <16 x i32> %y, <16 x i32> <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14, i32 16, i32 18, i32 20, i32 22, i32 24, i32 26, i32 28, i32 30>
  ret <16 x i32> %r
}
; RUN: <0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15>, <16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31> -> <0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30>
; ASM: vmovdqa64 .LCPI_0(%rip), %zmm2
; ASM: vpermt2d %zmm1, %zmm2, %zmm0
; ASM: retq

define <4 x i32> @takes_last_block(<16 x i32> %x, <16 x i32> %y) {
  %r = shufflevector <16 x i32> %x, <16 x i32> %y, <4 x i32> <i32 12, i32 13, i32 14, i32 15>
  ret <4 x i32> %r
}
; RUN: <0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15>, <16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31> -> <12, 13, 14, 15>
; ASM: vextracti32x4 $3, %zmm0, %xmm0
; ASM: vzeroupper
; ASM: retq

define <8 x i64> @loads_only_the_half_that_it_reads(ptr %p) {
  %x = load <8 x i64>, ptr %p
  %r = shufflevector <8 x i64> %x, <8 x i64> zeroinitializer, <8 x i32> <i32 4, i32 5, i32 6, i32 7, i32 8, i32 8, i32 8, i32 8>
  ret <8 x i64> %r
}
; RUN: &i64[1, 2, 3, 4, 5, 6, 7, 8] -> <5, 6, 7, 8, 0, 0, 0, 0>
; ASM: vmovdqu 32(%rdi), %ymm0
; ASM: retq

define <8 x i64> @merges_a_chain_across_casts(<8 x i64> %x) {
  %words = bitcast <8 x i64> %x to <16 x i32>
  %swapped = shufflevector <16 x i32> %words, <16 x i32> poison, <16 x i32> <i32 2, i32 3, i32 0, i32 1, i32 6, i32 7, i32 4, i32 5, i32 10, i32 11, i32 8, i32 9, i32 14, i32 15, i32 12, i32 13>
  %quads = bitcast <16 x i32> %swapped to <8 x i64>
  %r = shufflevector <8 x i64> %quads, <8 x i64> poison, <8 x i32> <i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0>
  ret <8 x i64> %r
}
; RUN: <1, 2, 3, 4, 5, 6, 7, 8> -> <7, 8, 5, 6, 3, 4, 1, 2>
; ASM: vshufi64x2 $27, %zmm0, %zmm0, %zmm0
; ASM: retq

define <8 x i64> @inserts_a_scalar(<8 x i64> %x, i64 %y) {
  %r = insertelement <8 x i64> %x, i64 %y, i32 5
  ret <8 x i64> %r
}
; RUN: <1, 2, 3, 4, 5, 6, 7, 8>, 9 -> <1, 2, 3, 4, 5, 9, 7, 8>
; ASM: movl $32, %eax
; ASM: kmovb %eax, %k2
; ASM: vpbroadcastq %rdi, %zmm0 {%k2}
; ASM: retq

define <8 x i64> @mixes_in_constants(<8 x i64> %x) {
  %r = shufflevector <8 x i64> %x, <8 x i64> <i64 20, i64 21, i64 22, i64 23, i64 24, i64 25, i64 26, i64 27>, <8 x i32> <i32 8, i32 1, i32 2, i32 15, i32 4, i32 5, i32 9, i32 7>
  ret <8 x i64> %r
}
; RUN: <1, 2, 3, 4, 5, 6, 7, 8> -> <20, 2, 3, 27, 5, 6, 21, 8>
; ASM: movl $73, %eax
; ASM: kmovb %eax, %k2
; ASM: vpblendmq .LCPI_0(%rip), %zmm0, %zmm0 {%k2}
; ASM: retq

define <8 x i32> @permutes_two_ymm_registers(<8 x i32> %x, <8 x i32> %y) {
  %r = shufflevector <8 x i32> %x, <8 x i32> %y, <8 x i32> <i32 7, i32 15, i32 0, i32 8, i32 5, i32 13, i32 2, i32 10>
  ret <8 x i32> %r
}
; RUN: <0, 1, 2, 3, 4, 5, 6, 7>, <8, 9, 10, 11, 12, 13, 14, 15> -> <7, 15, 0, 8, 5, 13, 2, 10>
; ASM: vmovdqa .LCPI_0(%rip), %ymm2
; ASM: vpermt2d %ymm1, %ymm2, %ymm0
; ASM: retq

; ---
; FLAGS: -mcpu=x86-64-v4
; NEEDS: avx512

define <64 x i8> @reverses_bytes_without_vbmi(<64 x i8> %x) {
  %r = shufflevector <64 x i8> %x, <64 x i8> poison, <64 x i32> <i32 63, i32 62, i32 61, i32 60, i32 59, i32 58, i32 57, i32 56, i32 55, i32 54, i32 53, i32 52, i32 51, i32 50, i32 49, i32 48, i32 47, i32 46, i32 45, i32 44, i32 43, i32 42, i32 41, i32 40, i32 39, i32 38, i32 37, i32 36, i32 35, i32 34, i32 33, i32 32, i32 31, i32 30, i32 29, i32 28, i32 27, i32 26, i32 25, i32 24, i32 23, i32 22, i32 21, i32 20, i32 19, i32 18, i32 17, i32 16, i32 15, i32 14, i32 13, i32 12, i32 11, i32 10, i32 9, i32 8, i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0>
  ret <64 x i8> %r
}
; RUN: <0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63> -> <63, 62, 61, 60, 59, 58, 57, 56, 55, 54, 53, 52, 51, 50, 49, 48, 47, 46, 45, 44, 43, 42, 41, 40, 39, 38, 37, 36, 35, 34, 33, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0>
; ASM: vshufi32x4 $27, %zmm0, %zmm0, %zmm0
; ASM: vpshufb .LCPI_0(%rip), %zmm0, %zmm0
; ASM: retq

; The search for this plan meets two moves that undo each other.
define <64 x i8> @two_bytes_among_constants(ptr %p, i8 %x) {
  %loaded = load i8, ptr %p
  %first = insertelement <64 x i8> <i8 0, i8 2, i8 3, i8 4, i8 poison, i8 6, i8 7, i8 8, i8 9, i8 0, i8 11, i8 poison, i8 13, i8 poison, i8 15, i8 16, i8 poison, i8 18, i8 poison, i8 20, i8 poison, i8 22, i8 23, i8 24, i8 poison, i8 26, i8 27, i8 poison, i8 29, i8 30, i8 poison, i8 32, i8 33, i8 34, i8 poison, i8 36, i8 37, i8 38, i8 poison, i8 0, i8 0, i8 42, i8 poison, i8 44, i8 poison, i8 46, i8 47, i8 48, i8 49, i8 poison, i8 poison, i8 52, i8 poison, i8 54, i8 poison, i8 0, i8 0, i8 58, i8 59, i8 poison, i8 poison, i8 poison, i8 63, i8 64>, i8 %x, i64 60
  %r = insertelement <64 x i8> %first, i8 %loaded, i64 52
  ret <64 x i8> %r
}
; RUN: &i8[7], 9 -> <0, 2, 3, 4, _, 6, 7, 8, 9, 0, 11, _, 13, _, 15, 16, _, 18, _, 20, _, 22, 23, 24, _, 26, 27, _, 29, 30, _, 32, 33, 34, _, 36, 37, 38, _, 0, 0, 42, _, 44, _, 46, 47, 48, 49, _, _, 52, 7, 54, _, 0, 0, 58, 59, _, 9, _, 63, 64>

define void @stores_only_the_low_quarter(ptr %p, <16 x i32> %wide, <4 x i32> %high) {
  %low = shufflevector <16 x i32> %wide, <16 x i32> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %both = shufflevector <4 x i32> %low, <4 x i32> %high, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  store <8 x i32> %both, ptr %p, align 4
  ret void
}
; RUN: &i32[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 => 1, 1, 1, 1, 2, 2, 2, 2, 0, 0, 0, 0, 0, 0, 0, 0], 1, 2
