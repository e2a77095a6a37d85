; An undefined mask lane gives poison, however it is spelt. A lane of an undef operand is only undef.

define <4 x i32> @holes_spelt_undef(<4 x i32> %x, <4 x i32> %y) {
  %r = shufflevector <4 x i32> %x, <4 x i32> %y, <4 x i32> <i32 undef, i32 1, i32 undef, i32 3>
  ret <4 x i32> %r
}
; RUN: <1, 2, 3, 4>, <5, 6, 7, 8> -> <_, 2, _, 4>
; ASM: retq

define <4 x i32> @holes_spelt_poison(<4 x i32> %x, <4 x i32> %y) {
  %r = shufflevector <4 x i32> %x, <4 x i32> %y, <4 x i32> <i32 poison, i32 1, i32 poison, i32 3>
  ret <4 x i32> %r
}
; SAME: @holes_spelt_undef

define <4 x i32> @poison_needs_no_mask(<4 x i32> %x) {
  %holed = shufflevector <4 x i32> %x, <4 x i32> poison, <4 x i32> <i32 1, i32 0, i32 undef, i32 2>
  %r = and <4 x i32> %holed, <i32 -1, i32 -1, i32 7, i32 -1>
  ret <4 x i32> %r
}
; RUN: <1, 2, 3, 4> -> <2, 1, _, 3>
; ASM: vpshufd $161, %xmm0, %xmm0
; ASM: retq

define <4 x i32> @undef_still_needs_its_mask(<4 x i32> %x) {
  %holed = shufflevector <4 x i32> %x, <4 x i32> undef, <4 x i32> <i32 1, i32 0, i32 4, i32 2>
  %r = and <4 x i32> %holed, <i32 -1, i32 -1, i32 0, i32 -1>
  ret <4 x i32> %r
}
; RUN: <1, 2, 3, 4> -> <2, 1, 0, 3>
; ASM: vpshufb .LCPI_0(%rip), %xmm0, %xmm0
; ASM: retq

define <2 x i64> @extended_undef_has_zero_high_bits(<4 x i32> %x) {
  %holed = shufflevector <4 x i32> %x, <4 x i32> undef, <2 x i32> <i32 3, i32 4>
  %wide = zext <2 x i32> %holed to <2 x i64>
  %r = lshr <2 x i64> %wide, splat (i64 32)
  ret <2 x i64> %r
}
; RUN: <-1, -1, -1, -1> -> <0, 0>

define <4 x i32> @frozen_lane_is_the_same_for_every_user(<4 x i32> %x) {
  %holed = shufflevector <4 x i32> %x, <4 x i32> poison, <4 x i32> <i32 3, i32 poison, i32 poison, i32 0>
  %fixed = freeze <4 x i32> %holed
  %swapped = shufflevector <4 x i32> %fixed, <4 x i32> poison, <4 x i32> <i32 0, i32 2, i32 1, i32 3>
  %difference = sub <4 x i32> %fixed, %swapped
  %mirrored = shufflevector <4 x i32> %difference, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %r = add <4 x i32> %difference, %mirrored
  ret <4 x i32> %r
}
; RUN: <1, 20, 300, 4000> -> <0, 0, 0, 0>
