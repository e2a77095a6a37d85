; A fused multiply and add of `bfloat`s rounds once, however far apart its terms are.

define <4 x i16> @fused(<4 x i16> %a, <4 x i16> %b, <4 x i16> %c) {
  %x = bitcast <4 x i16> %a to <4 x bfloat>
  %y = bitcast <4 x i16> %b to <4 x bfloat>
  %z = bitcast <4 x i16> %c to <4 x bfloat>
  %sum = call <4 x bfloat> @llvm.fma(<4 x bfloat> %x, <4 x bfloat> %y, <4 x bfloat> %z)
  %r = bitcast <4 x bfloat> %sum to <4 x i16>
  ret <4 x i16> %r
}
; 7 * 37 lies midway between 258 and 260. The addends are 2^-100, -2^-100, 0 and the least denormal.
; RUN: 0x40e0, 0x4214, <0x0d80, 0x8d80, 0, 0x8001> -> <0x4382, 0x4381, 0x4382, 0x4381>
; 2^-67 squared is half the least denormal. Beside 1 it is nothing, and beside infinity too.
; RUN: 0x1e00, 0x1e00, <0, 0x0001, 0x3f80, 0xff80> -> <0, 0x0002, 0x3f80, 0xff80>

define i16 @fused_scalar(i16 %a, i16 %b, i16 %c) {
  %x = bitcast i16 %a to bfloat
  %y = bitcast i16 %b to bfloat
  %z = bitcast i16 %c to bfloat
  %sum = call bfloat @llvm.fma(bfloat %x, bfloat %y, bfloat %z)
  %r = bitcast bfloat %sum to i16
  ret i16 %r
}
; RUN: 0x40e0, 0x4214, 0x8d80 -> 0x4381
; RUN: 0x8000, 0x3f80, 0x8000 -> 0x8000
