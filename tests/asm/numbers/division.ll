; Division by a constant multiplies, unless the function asks for small code.

define i32 @factor_of_33_bits(i32 %x) {
  %r = udiv i32 %x, 7
  ret i32 %r
}
; RUN: 0xffffffff -> 613566756
; RUN: 6 -> 0
; LACKS: div

define i64 @factor_of_65_bits(i64 %x) {
  %r = urem i64 %x, 7
  ret i64 %r
}
; RUN: -1 -> 1
; RUN: 14 -> 0
; LACKS: div

define i16 @negative_divisor(i16 %x) {
  %r = sdiv i16 %x, -7
  ret i16 %r
}
; RUN: -32768 -> 4681
; RUN: 13 -> -1
; RUN: -7 -> 1

define i32 @power_of_two_rounds_toward_zero(i32 %x) {
  %r = srem i32 %x, 8
  ret i32 %r
}
; RUN: -9 -> -1
; RUN: 15 -> 7

define <4 x i32> @each_lane_its_own(<4 x i32> %v) {
  %r = sdiv <4 x i32> %v, <i32 1, i32 -1, i32 4, i32 -7>
  ret <4 x i32> %r
}
; RUN: <-8, -8, -8, -14> -> <-8, 8, -2, 2>
; RUN: <9, 9, -9, 2147483647> -> <9, -9, -2, -306783378>
; LACKS: div

define i32 @small(i32 %x) minsize optsize {
  %r = udiv i32 %x, 7
  ret i32 %r
}
; RUN: 15 -> 2
; HAS: divl
