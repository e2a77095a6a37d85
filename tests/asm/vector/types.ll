; Vectors that are shorter or longer than a register, or have lanes that no register has. Padding
; never touches memory or traps.

define void @add_three(ptr %p, ptr %q) {
  %x = load <3 x i16>, ptr %p, align 2
  %y = load <3 x i16>, ptr %q, align 2
  %r = add <3 x i16> %x, %y
  store <3 x i16> %r, ptr %p, align 2
  ret void
}
; RUN: &i16[1, 2, 3, 4 => 11, 22, 33, 4], &i16[10, 20, 30, 40]
; LACKS: vmovq

define void @divide_three(ptr %p, ptr %q) {
  %x = load <3 x i64>, ptr %p, align 8
  %y = load <3 x i64>, ptr %q, align 8
  %r = sdiv <3 x i64> %x, %y
  store <3 x i64> %r, ptr %p, align 8
  ret void
}
; RUN: &i64[9, -9, 7, 5 => 3, -4, -7, 5], &i64[3, 2, -1, 0]

define void @narrow_thirteen(ptr %p, ptr %q) {
  %x = load <13 x i64>, ptr %p, align 8
  %r = trunc <13 x i64> %x to <13 x i8>
  store <13 x i8> %r, ptr %q, align 1
  ret void
}
; RUN: &i64[-200, -163, -126, -89, -52, -15, 22, 59, 96, 133, 170, 207, 244], &i8[9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9 => 56, 93, -126, -89, -52, -15, 22, 59, 96, -123, -86, -49, -12, 9]

define i32 @sum_of_seven(<8 x i32> %a) {
  %x = shufflevector <8 x i32> %a, <8 x i32> poison, <7 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6>
  %r = call i32 @llvm.vector.reduce.add.v7i32(<7 x i32> %x)
  ret i32 %r
}
; RUN: <1, 2, 4, 8, 16, 32, 64, 128> -> 127

define i16 @greatest_of_five(<8 x i16> %a) {
  %x = shufflevector <8 x i16> %a, <8 x i16> poison, <5 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4>
  %r = call i16 @llvm.vector.reduce.smax.v5i16(<5 x i16> %x)
  ret i16 %r
}
; RUN: <-9, -3, -32768, -4, -2, 7, 7, 7> -> -2
; HAS: vphminposuw

define i64 @odd_lanes(i64 %a) {
  %bits = trunc i64 %a to i48
  %x = bitcast i48 %bits to <2 x i24>
  %y = add <2 x i24> %x, <i24 1, i24 2>
  %z = bitcast <2 x i24> %y to i48
  %r = zext i48 %z to i64
  ret i64 %r
}
; RUN: 0x7777000005ffffff -> 0x7000000

define void @halves(ptr %p) {
  %x = load <4 x half>, ptr %p, align 2
  %r = fmul <4 x half> %x, %x
  store <4 x half> %r, ptr %p, align 2
  ret void
}
; RUN: &i16[0x4000, 0xc200, 0x3800, 0x7800, 7 => 0x4400, 0x4880, 0x3400, 0x7c00, 7]
; HAS: vcvtph2ps
; HAS: vmulps

define <4 x i32> @insert_anywhere(<4 x i32> %a, i32 %x, i64 %i) {
  %r = insertelement <4 x i32> %a, i32 %x, i64 %i
  ret <4 x i32> %r
}
; RUN: <1, 2, 3, 4>, 9, 2 -> <1, 2, 9, 4>
; RUN: <1, 2, 3, 4>, 9, 0x100000000000 -> _

define i32 @extract_anywhere(<8 x i32> %a, i64 %i) {
  %r = extractelement <8 x i32> %a, i64 %i
  ret i32 %r
}
; RUN: <1, 2, 3, 4, 5, 6, 7, 8>, 6 -> 7
; RUN: 1, 0x100000000000 -> _

define <4 x i32> @lane_moved_into_undef(<4 x i32> %x) {
  %lane = extractelement <4 x i32> %x, i32 2
  %one = insertelement <4 x i32> undef, i32 %lane, i32 0
  %two = shufflevector <4 x i32> %one, <4 x i32> poison, <4 x i32> <i32 1, i32 0, i32 0, i32 2>
  %r = and <4 x i32> %two, <i32 0, i32 7, i32 -1, i32 0>
  ret <4 x i32> %r
}
; RUN: <1, 2, 11, 4> -> <0, 3, 11, 0>

define <4 x i64> @wide_lanes_as_narrow_ones(i128 %x, i128 %y) {
  %first = insertelement <2 x i128> poison, i128 %x, i32 0
  %both = insertelement <2 x i128> %first, i128 %y, i32 1
  %r = bitcast <2 x i128> %both to <4 x i64>
  ret <4 x i64> %r
}
; RUN: 0x20000000000000001, 0x40000000000000003 -> <1, 2, 3, 4>

define i64 @extend_very_many(i8 %byte, i32 %index) {
  %bytes = insertelement <1030 x i8> splat (i8 1), i8 %byte, i32 1029
  %wide = zext <1030 x i8> %bytes to <1030 x i16>
  %lane = extractelement <1030 x i16> %wide, i32 %index
  %r = zext i16 %lane to i64
  ret i64 %r
}
; RUN: 200, 1029 -> 200
; RUN: 200, 1024 -> 1

; The filler is -0, so that a sum of negative zeros keeps its sign.
define float @sum_of_five_floats(<5 x float> %x) {
  %r = call reassoc float @llvm.vector.reduce.fadd(float -0.0, <5 x float> %x)
  ret float %r
}
; RUN: <1.0, 2.0, 4.0, 8.0, 16.0> -> 31.0
; RUN: -0.0 -> -0.0

define float @product_of_five_floats(<5 x float> %x) {
  %r = call reassoc float @llvm.vector.reduce.fmul(float 1.0, <5 x float> %x)
  ret float %r
}
; RUN: <2.0, 3.0, 5.0, 7.0, 11.0> -> 2310.0

define double @product_of_five_doubles(ptr %p) {
  %x = load <5 x double>, ptr %p
  %r = call reassoc double @llvm.vector.reduce.fmul(double 1.0, <5 x double> %x)
  ret double %r
}
; RUN: &double[2.0, 3.0, 5.0, 7.0, 11.0] -> 2310.0

define i8 @product_of_five_bytes(<5 x i8> %x) {
  %r = call i8 @llvm.vector.reduce.mul(<5 x i8> %x)
  ret i8 %r
}
; RUN: <2, 3, 5, 7, 11> -> 6

define void @widen_bfloats(ptr %p, ptr %out) {
  %x = load <3 x bfloat>, ptr %p
  %r = fpext <3 x bfloat> %x to <3 x double>
  store <3 x double> %r, ptr %out
  ret void
}
; RUN: &i16[0x3f80, 0xc020, 0x8000], &double[9.0, 9.0, 9.0, 9.0 => 1.0, -2.5, -0.0, 9.0]
