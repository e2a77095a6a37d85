; FLAGS: -mcpu=icelake-client
; NEEDS: avx512

; Only into a zmm register does a whole register extend to lanes four times as wide.
define <16 x i32> @product_of_signed_bytes(<16 x i8> %x, <16 x i8> %y) {
  %wide_x = sext <16 x i8> %x to <16 x i32>
  %wide_y = sext <16 x i8> %y to <16 x i32>
  %r = mul <16 x i32> %wide_x, %wide_y
  ret <16 x i32> %r
}
; RUN: -3, -5 -> 15
; LACKS: vpmovzxbd

define <16 x i32> @even_bytes(<32 x i8> %x) {
  %even = shufflevector <32 x i8> %x, <32 x i8> poison, <16 x i32> <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14, i32 16, i32 18, i32 20, i32 22, i32 24, i32 26, i32 28, i32 30>
  %r = sext <16 x i8> %even to <16 x i32>
  ret <16 x i32> %r
}
; RUN: <0, -1, -2, -3, -4, -5, -6, -7, -8, -9, -10, -11, -12, -13, -14, -15, -16, -17, -18, -19, -20, -21, -22, -23, -24, -25, -26, -27, -28, -29, -30, -31> -> <0, -2, -4, -6, -8, -10, -12, -14, -16, -18, -20, -22, -24, -26, -28, -30>

; ---
; FLAGS: -mcpu=znver4

define <8 x bfloat> @to_bfloat(<8 x float> %x) {
  %r = call <8 x bfloat> @llvm.x86.vcvtneps2bf16256(<8 x float> %x)
  ret <8 x bfloat> %r
}
; HAS: vcvtneps2bf16 %ymm0, %xmm0
; LACKS: {vex}
