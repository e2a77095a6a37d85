; A shuffle of a splat folds, also when the splat has other users.
; FLAGS: -mattr=+avx2

define <2 x double> @stored_splat_of_two_doubles(<2 x double> %v, ptr %out) {
  %splat = shufflevector <2 x double> %v, <2 x double> poison, <2 x i32> <i32 1, i32 1>
  store <2 x double> %splat, ptr %out
  %r = shufflevector <2 x double> %splat, <2 x double> poison, <2 x i32> <i32 1, i32 0>
  ret <2 x double> %r
}
; RUN: <1.0, 2.0>, &double[0.0, 0.0 => 2.0, 2.0] -> <2.0, 2.0>
; HAS: vpermilpd
; ASM: vpermilpd $3, %xmm0, %xmm0
; ASM: vmovups %xmm0, (%rdi)
; ASM: retq

define <4 x double> @splat_of_four_doubles(<4 x double> %v) {
  %splat = shufflevector <4 x double> %v, <4 x double> undef, <4 x i32> <i32 2, i32 2, i32 2, i32 2>
  %r = shufflevector <4 x double> %splat, <4 x double> undef, <4 x i32> <i32 3, i32 0, i32 undef, i32 1>
  ret <4 x double> %r
}
; RUN: <1.0, 2.0, 3.0, 4.0> -> <3.0, 3.0, _, 3.0>
; HAS: vpermpd
; ASM: vpermpd $170, %ymm0, %ymm0
; ASM: retq

define <4 x i32> @splat_of_lane_zero(<4 x i32> %v) {
  %splat = shufflevector <4 x i32> %v, <4 x i32> poison, <4 x i32> <i32 0, i32 poison, i32 0, i32 0>
  %r = shufflevector <4 x i32> %splat, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 2, i32 0>
  ret <4 x i32> %r
}
; RUN: <10, 11, 12, 13> -> <10, 10, 10, 10>
; HAS: vpbroadcastd
; ASM: vpbroadcastd %xmm0, %xmm0
; ASM: retq

; Lane 1 of the splat is free, so it has to be pinned before the splat can stand in.
define <4 x i32> @user_pins_a_free_lane(<4 x i32> %v, ptr %out) {
  %splat = shufflevector <4 x i32> %v, <4 x i32> poison, <4 x i32> <i32 2, i32 poison, i32 2, i32 poison>
  store <4 x i32> %splat, ptr %out
  %r = shufflevector <4 x i32> %splat, <4 x i32> poison, <4 x i32> <i32 0, i32 2, i32 poison, i32 poison>
  ret <4 x i32> %r
}
; RUN: <10, 11, 12, 13>, &i32[0, 0, 0, 0 => 12, _, 12, _] -> <12, 12, _, _>
; HAS: vpshufd
; ASM: vpshufd $170, %xmm0, %xmm0
; ASM: vmovdqu %xmm0, (%rdi)
; ASM: retq

; Reusing the splat as it is would leave lanes 0 and 1 in the low half.
define <4 x double> @user_needs_the_other_half(<4 x double> %v) {
  %splat = shufflevector <4 x double> %v, <4 x double> poison, <4 x i32> <i32 poison, i32 poison, i32 3, i32 3>
  %r = shufflevector <4 x double> %splat, <4 x double> poison, <4 x i32> <i32 2, i32 2, i32 3, i32 poison>
  ret <4 x double> %r
}
; RUN: <1.0, 2.0, 3.0, 4.0> -> <4.0, 4.0, 4.0, _>
; ASM: vpermpd $255, %ymm0, %ymm0
; ASM: retq

; No user wants the low lanes, so they stay free and nothing crosses halves.
define <4 x double> @unwanted_lanes_stay_free(<4 x double> %v, ptr %out) {
  %splat = shufflevector <4 x double> %v, <4 x double> poison, <4 x i32> <i32 poison, i32 poison, i32 3, i32 3>
  store <4 x double> %splat, ptr %out
  %r = shufflevector <4 x double> %splat, <4 x double> poison, <4 x i32> <i32 poison, i32 0, i32 3, i32 2>
  ret <4 x double> %r
}
; RUN: <1.0, 2.0, 3.0, 4.0>, &double[0.0, 0.0, 0.0, 0.0 => _, _, 4.0, 4.0] -> <_, _, 4.0, 4.0>
; ASM: vpermilpd $15, %ymm0, %ymm0
; ASM: vmovups %ymm0, (%rdi)
; ASM: retq
