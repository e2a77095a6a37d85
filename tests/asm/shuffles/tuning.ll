; Each processor gets the sequence that its own costs favour.

define <4 x i64> @rotate_on_skylake(<4 x i64> %v) "tune-cpu"="skylake" {
  %r = shufflevector <4 x i64> %v, <4 x i64> poison, <4 x i32> <i32 1, i32 2, i32 3, i32 0>
  ret <4 x i64> %r
}
; RUN: <1, 2, 3, 4> -> <2, 3, 4, 1>
; ASM: vpermq $57, %ymm0, %ymm0
; ASM: retq

define <4 x i64> @rotate_on_zen3(<4 x i64> %v) "tune-cpu"="znver3" {
  %r = shufflevector <4 x i64> %v, <4 x i64> poison, <4 x i32> <i32 1, i32 2, i32 3, i32 0>
  ret <4 x i64> %r
}
; RUN: <1, 2, 3, 4> -> <2, 3, 4, 1>
; ASM: vperm2i128 $33, %ymm0, %ymm0, %ymm1
; ASM: vpalignr $8, %ymm0, %ymm1, %ymm0
; ASM: retq

; ---
; Comments show the lanes.
; HAS: # xmm0 = xmm0[0],xmm1[0],xmm0[1],xmm1[1]
; HAS: # xmm0 = xmm0[0],zero,xmm0[1],zero

define <4 x float> @two_sources(<4 x float> %a, <4 x float> %b) {
  %r = shufflevector <4 x float> %a, <4 x float> %b, <4 x i32> <i32 0, i32 4, i32 1, i32 5>
  ret <4 x float> %r
}

define <2 x i64> @zeros(<4 x i32> %v) {
  %low = shufflevector <4 x i32> %v, <4 x i32> poison, <2 x i32> <i32 0, i32 1>
  %r = zext <2 x i32> %low to <2 x i64>
  ret <2 x i64> %r
}
