; Conversions that AVX2 has only for signed doublewords.

define <4 x float> @from_nonnegative(<4 x i32> %v) {
  %r = uitofp nneg <4 x i32> %v to <4 x float>
  ret <4 x float> %r
}
; RUN: <0, 1, 16777217, 2147483647> -> <0.0, 1.0, 16777216.0, 2147483648.0>

define <4 x double> @from_small_quadwords(<4 x i16> %a, <4 x i16> %b) {
  %x = sext <4 x i16> %a to <4 x i64>
  %y = sext <4 x i16> %b to <4 x i64>
  %small = sub <4 x i64> %x, %y
  %r = sitofp <4 x i64> %small to <4 x double>
  ret <4 x double> %r
}
; RUN: <5, -1, 32767, -32768>, <5, 0, -32768, 32767> -> <0.0, -1.0, 65535.0, -65535.0>
; HAS: vcvtdq2pd

define <4 x i32> @to_unsigned(<4 x float> %v) {
  %r = fptoui <4 x float> %v to <4 x i32>
  ret <4 x i32> %r
}
; RUN: <1.9, 2147483520.0, 2147483648.0, 4294967040.0> -> <1, 0x7fffff80, 0x80000000, 0xffffff00>
