; A chain is merged only where that is cheaper.

define <8 x i32> @cancels_through_a_bitcast(<8 x i32> %v) {
  %pairs = shufflevector <8 x i32> %v, <8 x i32> poison, <8 x i32> <i32 2, i32 3, i32 0, i32 1, i32 6, i32 7, i32 4, i32 5>
  %quads = bitcast <8 x i32> %pairs to <4 x i64>
  %back = shufflevector <4 x i64> %quads, <4 x i64> poison, <4 x i32> <i32 1, i32 0, i32 3, i32 2>
  %r = bitcast <4 x i64> %back to <8 x i32>
  ret <8 x i32> %r
}
; RUN: <0, 1, 2, 3, 4, 5, 6, 7> -> <0, 1, 2, 3, 4, 5, 6, 7>
; ASM: retq

define <4 x i32> @shift_and_mask_are_lane_moves(<4 x i32> %v) {
  %turned = shufflevector <4 x i32> %v, <4 x i32> poison, <4 x i32> <i32 1, i32 2, i32 3, i32 0>
  %shifted = lshr <4 x i32> %turned, splat (i32 8)
  %r = and <4 x i32> %shifted, splat (i32 255)
  ret <4 x i32> %r
}
; RUN: <0x1a1, 0x2b2, 0xff03c3, -1> -> <2, 3, 255, 1>
; ASM: vpshufb .LCPI_0(%rip), %xmm0, %xmm0
; ASM: retq

; The interleave has to be made for the store, so its user starts from it.
define <8 x i16> @shared_inner_shuffle_is_kept(<8 x i16> %a, <8 x i16> %b, ptr %out) {
  %zip = shufflevector <8 x i16> %a, <8 x i16> %b, <8 x i32> <i32 0, i32 8, i32 1, i32 9, i32 2, i32 10, i32 3, i32 11>
  store <8 x i16> %zip, ptr %out
  %r = shufflevector <8 x i16> %zip, <8 x i16> poison, <8 x i32> <i32 7, i32 0, i32 5, i32 2, i32 2, i32 1, i32 4, i32 3>
  ret <8 x i16> %r
}
; RUN: <0, 1, 2, 3, 4, 5, 6, 7>, <8, 9, 10, 11, 12, 13, 14, 15>, &i16[0, 0, 0, 0, 0, 0, 0, 0 => 0, 8, 1, 9, 2, 10, 3, 11] -> <11, 0, 10, 1, 1, 8, 2, 9>
; ASM: vpunpcklwd %xmm1, %xmm0, %xmm0
; ASM: vmovdqu %xmm0, (%rdi)
; ASM: vpshufb .LCPI_0(%rip), %xmm0, %xmm0
; ASM: retq

define <4 x float> @extracted_lane_stays_in_its_register(<4 x float> %a, <4 x float> %b) {
  %lane = extractelement <4 x float> %b, i64 3
  %r = insertelement <4 x float> %a, float %lane, i64 1
  ret <4 x float> %r
}
; RUN: <1.0, 2.0, 3.0, 4.0>, <5.0, 6.0, 7.0, 8.0> -> <1.0, 8.0, 3.0, 4.0>
; ASM: vinsertps $208, %xmm1, %xmm0, %xmm0
; ASM: retq

define <4 x i32> @constant_lanes_are_put_in_place_beforehand(<4 x i32> %v) {
  %r = shufflevector <4 x i32> %v, <4 x i32> <i32 5, i32 6, i32 7, i32 8>, <4 x i32> <i32 7, i32 1, i32 4, i32 3>
  ret <4 x i32> %r
}
; RUN: <1, 2, 3, 4> -> <8, 2, 5, 4>
; ASM: vpblendd $5, .LCPI_0(%rip), %xmm0, %xmm0
; ASM: retq

define <8 x i32> @xmm_instruction_clears_the_upper_half(<8 x i32> %v) {
  %r = shufflevector <8 x i32> %v, <8 x i32> zeroinitializer, <8 x i32> <i32 3, i32 2, i32 1, i32 0, i32 8, i32 8, i32 8, i32 8>
  ret <8 x i32> %r
}
; RUN: <1, 2, 3, 4, 5, 6, 7, 8> -> <4, 3, 2, 1, 0, 0, 0, 0>
; ASM: vpshufd $27, %xmm0, %xmm0
; ASM: retq
