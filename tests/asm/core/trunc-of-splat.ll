; A truncated splat is one shuffle, whether its unused operand is undef or poison.

define <4 x i32> @unused_undef(<4 x i64> %v) {
  %splat = shufflevector <4 x i64> %v, <4 x i64> undef, <4 x i32> <i32 1, i32 undef, i32 1, i32 1>
  %r = trunc <4 x i64> %splat to <4 x i32>
  ret <4 x i32> %r
}
; RUN: <1, 0x700000002, 3, 4> -> <2, _, 2, 2>
; ASM: vpshufd $170, %xmm0, %xmm0
; ASM: vzeroupper
; ASM: retq

define <4 x i32> @unused_poison(<4 x i64> %v) {
  %splat = shufflevector <4 x i64> %v, <4 x i64> poison, <4 x i32> <i32 1, i32 poison, i32 1, i32 1>
  %r = trunc <4 x i64> %splat to <4 x i32>
  ret <4 x i32> %r
}
; SAME: @unused_undef

define <16 x i8> @of_a_scalar(i32 %x) {
  %one = insertelement <16 x i32> poison, i32 %x, i64 0
  %splat = shufflevector <16 x i32> %one, <16 x i32> poison, <16 x i32> zeroinitializer
  %r = trunc <16 x i32> %splat to <16 x i8>
  ret <16 x i8> %r
}
; RUN: 0x1234 -> 0x34
; ASM: vmovd %edi, %xmm0
; ASM: vpbroadcastb %xmm0, %xmm0
; ASM: retq

define <4 x i32> @to_a_condition(i32 %x, <4 x i32> %yes, <4 x i32> %no) {
  %one = insertelement <4 x i32> poison, i32 %x, i64 0
  %splat = shufflevector <4 x i32> %one, <4 x i32> poison, <4 x i32> zeroinitializer
  %odd = trunc <4 x i32> %splat to <4 x i1>
  %r = select <4 x i1> %odd, <4 x i32> %yes, <4 x i32> %no
  ret <4 x i32> %r
}
; RUN: 3, <1, 2, 3, 4>, <5, 6, 7, 8> -> <1, 2, 3, 4>
; RUN: 2, <1, 2, 3, 4>, <5, 6, 7, 8> -> <5, 6, 7, 8>
