; Lanes that the lanes of another vector pick are one permutation, with no trip through memory.

define <4 x i8> @bytes(<16 x i8> %table, <4 x i8> %indices) {
  %i0 = extractelement <4 x i8> %indices, i64 0
  %e0 = extractelement <16 x i8> %table, i8 %i0
  %v0 = insertelement <4 x i8> poison, i8 %e0, i64 0
  %i1 = extractelement <4 x i8> %indices, i64 1
  %e1 = extractelement <16 x i8> %table, i8 %i1
  %v1 = insertelement <4 x i8> %v0, i8 %e1, i64 1
  %i2 = extractelement <4 x i8> %indices, i64 2
  %e2 = extractelement <16 x i8> %table, i8 %i2
  %v2 = insertelement <4 x i8> %v1, i8 %e2, i64 2
  %i3 = extractelement <4 x i8> %indices, i64 3
  %e3 = extractelement <16 x i8> %table, i8 %i3
  %v3 = insertelement <4 x i8> %v2, i8 %e3, i64 3
  ret <4 x i8> %v3
}
; RUN: <10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25>, <15, 0, 7, 7> -> <25, 10, 17, 17>
; ASM: vpshufb %xmm1, %xmm0, %xmm0
; ASM: retq

define <4 x i8> @bytes_of_both_halves(<32 x i8> %table, <4 x i8> %indices) {
  %i0 = extractelement <4 x i8> %indices, i64 0
  %e0 = extractelement <32 x i8> %table, i8 %i0
  %v0 = insertelement <4 x i8> poison, i8 %e0, i64 0
  %i1 = extractelement <4 x i8> %indices, i64 1
  %e1 = extractelement <32 x i8> %table, i8 %i1
  %v1 = insertelement <4 x i8> %v0, i8 %e1, i64 1
  %i2 = extractelement <4 x i8> %indices, i64 2
  %e2 = extractelement <32 x i8> %table, i8 %i2
  %v2 = insertelement <4 x i8> %v1, i8 %e2, i64 2
  %i3 = extractelement <4 x i8> %indices, i64 3
  %e3 = extractelement <32 x i8> %table, i8 %i3
  %v3 = insertelement <4 x i8> %v2, i8 %e3, i64 3
  ret <4 x i8> %v3
}
; RUN: <10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41>, <31, 0, 16, 15> -> <41, 10, 26, 25>
; ASM: vpshufb %xmm1, %xmm0, %xmm2
; ASM: vextracti128 $1, %ymm0, %xmm3
; ASM: vpshufb %xmm1, %xmm3, %xmm4
; ASM: vpsllw $3, %xmm1, %xmm6
; ASM: vpblendvb %xmm6, %xmm4, %xmm2, %xmm0
; ASM: vzeroupper
; ASM: retq

define <4 x i16> @words(<8 x i16> %table, <4 x i16> %indices) {
  %i0 = extractelement <4 x i16> %indices, i64 0
  %e0 = extractelement <8 x i16> %table, i16 %i0
  %v0 = insertelement <4 x i16> poison, i16 %e0, i64 0
  %i1 = extractelement <4 x i16> %indices, i64 1
  %e1 = extractelement <8 x i16> %table, i16 %i1
  %v1 = insertelement <4 x i16> %v0, i16 %e1, i64 1
  %i2 = extractelement <4 x i16> %indices, i64 2
  %e2 = extractelement <8 x i16> %table, i16 %i2
  %v2 = insertelement <4 x i16> %v1, i16 %e2, i64 2
  %i3 = extractelement <4 x i16> %indices, i64 3
  %e3 = extractelement <8 x i16> %table, i16 %i3
  %v3 = insertelement <4 x i16> %v2, i16 %e3, i64 3
  ret <4 x i16> %v3
}
; RUN: <10, 11, 12, 13, 14, 15, 16, 17>, <7, 0, 3, 4> -> <17, 10, 13, 14>
; ASM: vpmullw .LCPI_0(%rip), %xmm1, %xmm1
; ASM: vpaddw .LCPI_1(%rip), %xmm1, %xmm2
; ASM: vpshufb %xmm2, %xmm0, %xmm0
; ASM: retq

define <4 x float> @floats_by_masked_indices(<4 x float> %table, <4 x i32> %indices) {
  %masked = and <4 x i32> %indices, splat (i32 3)
  %i0 = extractelement <4 x i32> %masked, i64 0
  %e0 = extractelement <4 x float> %table, i32 %i0
  %v0 = insertelement <4 x float> poison, float %e0, i64 0
  %i1 = extractelement <4 x i32> %masked, i64 1
  %e1 = extractelement <4 x float> %table, i32 %i1
  %v1 = insertelement <4 x float> %v0, float %e1, i64 1
  %i2 = extractelement <4 x i32> %masked, i64 2
  %e2 = extractelement <4 x float> %table, i32 %i2
  %v2 = insertelement <4 x float> %v1, float %e2, i64 2
  %i3 = extractelement <4 x i32> %masked, i64 3
  %e3 = extractelement <4 x float> %table, i32 %i3
  %v3 = insertelement <4 x float> %v2, float %e3, i64 3
  ret <4 x float> %v3
}
; RUN: <1.0, 2.0, 3.0, 4.0>, <7, -4, 1, 2> -> <4.0, 1.0, 2.0, 3.0>
; ASM: vpermilps %xmm1, %xmm0, %xmm0
; ASM: retq

define <4 x i32> @doublewords_by_bytes(<8 x i32> %table, <4 x i8> %indices) {
  %i0 = extractelement <4 x i8> %indices, i64 0
  %e0 = extractelement <8 x i32> %table, i8 %i0
  %v0 = insertelement <4 x i32> poison, i32 %e0, i64 0
  %i1 = extractelement <4 x i8> %indices, i64 1
  %e1 = extractelement <8 x i32> %table, i8 %i1
  %v1 = insertelement <4 x i32> %v0, i32 %e1, i64 1
  %i2 = extractelement <4 x i8> %indices, i64 2
  %e2 = extractelement <8 x i32> %table, i8 %i2
  %v2 = insertelement <4 x i32> %v1, i32 %e2, i64 2
  %i3 = extractelement <4 x i8> %indices, i64 3
  %e3 = extractelement <8 x i32> %table, i8 %i3
  %v3 = insertelement <4 x i32> %v2, i32 %e3, i64 3
  ret <4 x i32> %v3
}
; RUN: <10, 11, 12, 13, 14, 15, 16, 17>, <7, 0, 4, 3> -> <17, 10, 14, 13>
; ASM: vpmovzxbd %xmm1, %ymm1
; ASM: vpermd %ymm0, %ymm1, %ymm0
; ASM: vzeroupper
; ASM: retq

define <2 x double> @two_doubles(<2 x double> %table, <2 x i64> %indices) {
  %i0 = extractelement <2 x i64> %indices, i64 0
  %e0 = extractelement <2 x double> %table, i64 %i0
  %v0 = insertelement <2 x double> poison, double %e0, i64 0
  %i1 = extractelement <2 x i64> %indices, i64 1
  %e1 = extractelement <2 x double> %table, i64 %i1
  %v1 = insertelement <2 x double> %v0, double %e1, i64 1
  ret <2 x double> %v1
}
; RUN: <1.0, 2.0>, <1, 0> -> <2.0, 1.0>
; ASM: vpaddq %xmm1, %xmm1, %xmm1
; ASM: vpermilpd %xmm1, %xmm0, %xmm0
; ASM: retq

define <4 x i64> @quadwords(<4 x i64> %table, <4 x i64> %indices) {
  %i0 = extractelement <4 x i64> %indices, i64 0
  %e0 = extractelement <4 x i64> %table, i64 %i0
  %v0 = insertelement <4 x i64> poison, i64 %e0, i64 0
  %i1 = extractelement <4 x i64> %indices, i64 1
  %e1 = extractelement <4 x i64> %table, i64 %i1
  %v1 = insertelement <4 x i64> %v0, i64 %e1, i64 1
  %i2 = extractelement <4 x i64> %indices, i64 2
  %e2 = extractelement <4 x i64> %table, i64 %i2
  %v2 = insertelement <4 x i64> %v1, i64 %e2, i64 2
  %i3 = extractelement <4 x i64> %indices, i64 3
  %e3 = extractelement <4 x i64> %table, i64 %i3
  %v3 = insertelement <4 x i64> %v2, i64 %e3, i64 3
  ret <4 x i64> %v3
}
; RUN: <10, 11, 12, 13>, <3, 0, 2, 2> -> <13, 10, 12, 12>
; ASM: vpaddq %ymm1, %ymm1, %ymm1
; ASM: vpshufd $160, %ymm1, %ymm2
; ASM: vpor .LCPI_0(%rip), %ymm2, %ymm4
; ASM: vpermd %ymm0, %ymm4, %ymm0
; ASM: retq

; Scalar indices go through memory, but the vector is stored only once.
define i32 @spilled_once(<8 x i32> %table, i64 %i, i64 %j, i1 %both) {
entry:
  %x = extractelement <8 x i32> %table, i64 %i
  br i1 %both, label %second, label %done
second:
  %y = extractelement <8 x i32> %table, i64 %j
  %sum = add i32 %x, %y
  ret i32 %sum
done:
  ret i32 %x
}
; RUN: <1, 2, 4, 8, 16, 32, 64, 128>, 7, 1, true -> 130
; ASM: vmovdqu %ymm0, -40(%rsp)
; ASM: andl $7, %edi
; ASM: movl -40(%rsp,%rdi,4), %eax
; ASM: testb $1, %dl
; ASM: je .LBB_2
; ASM: andl $7, %esi
; ASM: addl -40(%rsp,%rsi,4), %eax
; ASM: vzeroupper
; ASM: retq
; ASM: .LBB_2:
; ASM: vzeroupper
; ASM: retq

; A negative index of four bits is still in range.
define i32 @short_signed_index(<16 x i32> %table, <4 x i32> %indices) {
  %lane = extractelement <4 x i32> %indices, i64 0
  %short = trunc i32 %lane to i2
  %index = sext i2 %short to i4
  %bytes = trunc <16 x i32> %table to <16 x i8>
  %byte = extractelement <16 x i8> %bytes, i4 %index
  %r = zext i8 %byte to i32
  ret i32 %r
}
; RUN: <0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15>, <2, 0, 0, 0> -> 14
