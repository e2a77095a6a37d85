; Vectors of odd length are one load where that cannot fault, and odd lanes stay in vector registers.

define <4 x float> @aligned(ptr %p) {
  %x = load <3 x float>, ptr %p, align 16
  %r = shufflevector <3 x float> %x, <3 x float> poison, <4 x i32> <i32 2, i32 1, i32 0, i32 0>
  ret <4 x float> %r
}
; RUN: &float[1.0, 2.0, 3.0] -> <3.0, 2.0, 1.0, 1.0>
; ASM: vpermilps $6, (%rdi), %xmm0
; ASM: retq

define <7 x i16> @dereferenceable(ptr dereferenceable(20) %p) {
  %at = getelementptr i8, ptr %p, i64 4
  %x = load <7 x i16>, ptr %at, align 2
  ret <7 x i16> %x
}
; RUN: &i16[0, 0, 1, 2, 3, 4, 5, 6, 7, 8] -> <1, 2, 3, 4, 5, 6, 7>
; ASM: vmovdqu 4(%rdi), %xmm0
; ASM: retq

define <3 x i32> @one_byte_short(ptr dereferenceable(19) %p) {
  %at = getelementptr i8, ptr %p, i64 4
  %x = load <3 x i32>, ptr %at, align 4
  ret <3 x i32> %x
}
; RUN: &i32[0, 1, 2, 3, 4] -> <1, 2, 3>
; HAS: 12(%rdi)

define void @nibbles(ptr %p, ptr %q) {
  %x = load <16 x i4>, ptr %p
  %y = load <16 x i4>, ptr %q
  %r = call <16 x i4> @llvm.uadd.sat(<16 x i4> %x, <16 x i4> %y)
  store <16 x i4> %r, ptr %p
  ret void
}
; RUN: &i64[0xfedcba9876543210 => 0xfffffedcba987651], &i64[0x4444444444444441]
; LACKS: vpextr

define void @samples_of_24_bits(ptr %p) {
  %x = load <4 x i24>, ptr %p, align 1
  %r = ashr <4 x i24> %x, splat (i24 8)
  store <4 x i24> %r, ptr %p, align 1
  ret void
}
; RUN: &i8[1, 2, 3, 4, 5, 0x86, 7, 8, 9, 10, 11, 12, 13 => 2, 3, 0, 5, 0x86, 0xff, 8, 9, 0, 11, 12, 0, 13]
; HAS: vpsrad

define i32 @one_lane_of_odd_integers(<4 x i32> %x) {
  %narrow = trunc <4 x i32> %x to <4 x i24>
  %one = shufflevector <4 x i24> %narrow, <4 x i24> poison, <1 x i32> <i32 2>
  %lane = bitcast <1 x i24> %one to i24
  %r = zext i24 %lane to i32
  ret i32 %r
}
; RUN: <1, 2, 0x7abcdef, 4> -> 0xabcdef
