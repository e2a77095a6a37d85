; A `bfloat` is rounded once, to nearest even, and never leaves its vector register for it.

define bfloat @sum(bfloat %x, bfloat %y) {
  %r = fadd bfloat %x, %y
  ret bfloat %r
}
; RUN: 256, 1 -> 256
; RUN: 258, 1 -> 260
; RUN: 0x7f7f, 0x7f7f -> inf
; RUN: 0x7fff, 1 -> nan
; RUN: 0xff81, 1 -> nan
; RUN: inf, -inf -> nan
; LACKS: vmovd

define <3 x bfloat> @products(<3 x bfloat> %x) {
  %r = fmul <3 x bfloat> %x, splat (bfloat 3.0)
  ret <3 x bfloat> %r
}
; RUN: <87, 0xffff, 0x0001> -> <260, nan, 0x0003>

define bfloat @from_float(float %x) {
  %r = fptrunc float %x to bfloat
  ret bfloat %r
}
; RUN: 257 -> 256
; RUN: 257.0001 -> 258
; RUN: 0x7fffffff -> nan
; RUN: 0x7f800001 -> nan

define bfloat @from_byte(i8 %x) {
  %r = uitofp i8 %x to bfloat
  ret bfloat %r
}
; RUN: 255 -> 255
; LACKS: vpadd

define bfloat @from_word(i32 %x) {
  %r = sitofp i32 %x to bfloat
  ret bfloat %r
}
; RUN: 0x40400001 -> 0x4e81
; RUN: 0x40400000 -> 0x4e80
; RUN: 0x40c00000 -> 0x4e82
; RUN: -1077936129 -> 0xce81
; RUN: 0x7fffffff -> 0x4f00
; RUN: 0 -> 0

define <2 x bfloat> @from_words(<2 x i32> %x) {
  %r = uitofp <2 x i32> %x to <2 x bfloat>
  ret <2 x bfloat> %r
}
; RUN: <0x40400001, 0xffffffff> -> <0x4e81, 0x4f80>

define bfloat @rounded_down(bfloat %x) {
  %r = call bfloat @llvm.floor(bfloat %x)
  ret bfloat %r
}
; RUN: -1.5 -> -2
; LACKS: vpadd

define half @least_with_subnormal(half %x) {
  %r = call half @llvm.minimumnum(half %x, half 0xH8003)
  ret half %r
}
; RUN: 0x8002 -> 0x8003
; RUN: 0x8004 -> 0x8004
; RUN: nan -> 0x8003
; LACKS: vblend

define bfloat @plus_negative_zero(bfloat %x) {
  %r = fadd bfloat %x, -0.0
  ret bfloat %r
}
; LACKS: xmm

define fp128 @plus_zero(fp128 %x) {
  %r = fadd fp128 %x, 0xL00000000000000000000000000000000
  ret fp128 %r
}
; RUN: -0.0 -> 0.0

define fp128 @plus_any_zero(fp128 %x) {
  %r = fadd nsz fp128 %x, 0xL00000000000000000000000000000000
  ret fp128 %r
}
; LACKS: __addtf3
