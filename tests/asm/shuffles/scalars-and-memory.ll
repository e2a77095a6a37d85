; Lanes come straight from memory and from general registers.

define <8 x float> @splat_of_a_loaded_lane(ptr %p) {
  %v = load <4 x float>, ptr %p
  %r = shufflevector <4 x float> %v, <4 x float> poison, <8 x i32> splat (i32 2)
  ret <8 x float> %r
}
; RUN: &float[1.0, 2.0, 3.0, 4.0] -> 3.0
; ASM: vbroadcastss 8(%rdi), %ymm0
; ASM: retq

define <4 x i64> @repeated_half(ptr %p) {
  %v = load <2 x i64>, ptr %p
  %r = shufflevector <2 x i64> %v, <2 x i64> poison, <4 x i32> <i32 0, i32 1, i32 0, i32 1>
  ret <4 x i64> %r
}
; RUN: &i64[1, 2] -> <1, 2, 1, 2>
; ASM: vbroadcasti128 (%rdi), %ymm0
; ASM: retq

; The load may not move past the store to its shuffle.
define <4 x i64> @repeated_half_of_overwritten_memory(ptr %p) {
  %v = load <2 x i64>, ptr %p
  store i64 9, ptr %p
  %r = shufflevector <2 x i64> %v, <2 x i64> poison, <4 x i32> <i32 0, i32 1, i32 0, i32 1>
  ret <4 x i64> %r
}
; RUN: &i64[1, 2 => 9, 2] -> <1, 2, 1, 2>

define <4 x i32> @window_of_a_wide_load(ptr %p) {
  %v = load <8 x i32>, ptr %p
  %r = shufflevector <8 x i32> %v, <8 x i32> poison, <4 x i32> <i32 3, i32 4, i32 5, i32 6>
  ret <4 x i32> %r
}
; RUN: &i32[0, 1, 2, 3, 4, 5, 6, 7] -> <3, 4, 5, 6>
; ASM: vmovdqu 12(%rdi), %xmm0
; ASM: retq

; A load at offset 4 would give these lanes, and read past the vector.
define <4 x i32> @free_lane_does_not_widen_a_load(ptr %p) {
  %v = load <4 x i32>, ptr %p
  %r = shufflevector <4 x i32> %v, <4 x i32> poison, <4 x i32> <i32 1, i32 2, i32 3, i32 poison>
  ret <4 x i32> %r
}
; RUN: &i32[0, 1, 2, 3] -> <1, 2, 3, _>
; ASM: vpshufd $249, (%rdi), %xmm0
; ASM: retq

define <8 x i32> @extended_bytes(ptr %p) {
  %v = load <8 x i8>, ptr %p
  %r = zext <8 x i8> %v to <8 x i32>
  ret <8 x i32> %r
}
; RUN: &i8[1, 2, 3, 4, 5, 6, 7, -1] -> <1, 2, 3, 4, 5, 6, 7, 255>
; ASM: vpmovzxbd (%rdi), %ymm0
; ASM: retq

define <4 x i32> @built_from_scalars(i32 %a, i32 %b, ptr %p) {
  %c = load i32, ptr %p
  %v0 = insertelement <4 x i32> zeroinitializer, i32 %a, i64 0
  %v1 = insertelement <4 x i32> %v0, i32 %b, i64 1
  %r = insertelement <4 x i32> %v1, i32 %c, i64 3
  ret <4 x i32> %r
}
; RUN: 1, 2, &i32[4] -> <1, 2, 0, 4>
; ASM: vmovd %edi, %xmm0
; ASM: vmovd %esi, %xmm2
; ASM: vinsertps $20, %xmm2, %xmm0, %xmm4
; ASM: vpinsrd $3, (%rdx), %xmm4, %xmm0
; ASM: retq

; The bits above the byte in its register are junk.
define <16 x i8> @byte_among_zeros(i32 %x) {
  %byte = trunc i32 %x to i8
  %r = insertelement <16 x i8> zeroinitializer, i8 %byte, i64 0
  ret <16 x i8> %r
}
; RUN: 0x7f7f7f05 -> <5, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0>
; ASM: vpxor %xmm0, %xmm0, %xmm0
; ASM: vpinsrb $0, %edi, %xmm0, %xmm0
; ASM: retq
