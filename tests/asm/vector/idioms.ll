; Vectorised loops spell these instructions in wider lanes.

define <16 x i8> @average_and_cap(<16 x i8> %a, <16 x i8> %b) {
  %x = zext <16 x i8> %a to <16 x i32>
  %y = zext <16 x i8> %b to <16 x i32>
  %sum = add <16 x i32> %x, %y
  %up = add <16 x i32> %sum, splat (i32 1)
  %mean = lshr <16 x i32> %up, splat (i32 1)
  %capped = call <16 x i32> @llvm.umin.v16i32(<16 x i32> %mean, <16 x i32> splat (i32 215))
  %r = trunc <16 x i32> %capped to <16 x i8>
  ret <16 x i8> %r
}
; RUN: <0, 1, 127, -128, -1, 77, -100, 5, 64, -64, 33, 2, -2, 99, -7, 126>, <3, -1, 127, -128, -1, 9, 7, -5, 2, 64, -3, 1, 100, -99, 7, 5> -> <2, 128, 127, 128, 215, 43, 82, 128, 33, 128, 143, 2, 177, 128, 128, 66>
; HAS: vpavgb
; HAS: vpminub
; LACKS: ymm

define <8 x i16> @high_product(<8 x i16> %a, <8 x i16> %b) {
  %x = sext <8 x i16> %a to <8 x i32>
  %y = sext <8 x i16> %b to <8 x i32>
  %product = mul <8 x i32> %x, %y
  %high = lshr <8 x i32> %product, splat (i32 16)
  %r = trunc <8 x i32> %high to <8 x i16>
  ret <8 x i16> %r
}
; RUN: <0, 1, 32767, -32768, -1, 1234, -4321, 256>, <5, -1, 32767, -32768, 77, -300, 7, 255> -> <0, -1, 16383, 16384, -1, -6, -1, 0>
; HAS: vpmulhw

define <8 x i16> @rounded_product(<8 x i16> %a, <8 x i16> %b) {
  %x = sext <8 x i16> %a to <8 x i32>
  %y = sext <8 x i16> %b to <8 x i32>
  %product = mul <8 x i32> %x, %y
  %up = add <8 x i32> %product, splat (i32 16384)
  %high = ashr <8 x i32> %up, splat (i32 15)
  %r = trunc <8 x i32> %high to <8 x i16>
  ret <8 x i16> %r
}
; RUN: <0, 1, 32767, -32768, -1, 1234, -4321, 256>, <5, -1, 32767, -32768, 77, -300, 7, 255> -> <0, 0, 32766, -32768, 0, -11, -1, 2>
; HAS: vpmulhrsw

define <4 x i32> @pairs_of_words(<8 x i16> %a, <8 x i16> %b) {
  %a.even = shufflevector <8 x i16> %a, <8 x i16> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %a0 = sext <4 x i16> %a.even to <4 x i32>
  %a.odd = shufflevector <8 x i16> %a, <8 x i16> poison, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  %a1 = sext <4 x i16> %a.odd to <4 x i32>
  %b.even = shufflevector <8 x i16> %b, <8 x i16> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %b0 = sext <4 x i16> %b.even to <4 x i32>
  %b.odd = shufflevector <8 x i16> %b, <8 x i16> poison, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  %b1 = sext <4 x i16> %b.odd to <4 x i32>
  %even = mul <4 x i32> %a0, %b0
  %odd = mul <4 x i32> %a1, %b1
  %r = add <4 x i32> %even, %odd
  ret <4 x i32> %r
}
; RUN: <0, 1, 32767, -32768, -1, 1234, -4321, 256>, <5, -1, 32767, -32768, 77, -300, 7, 255> -> <-1, 2147418113, -370277, 35033>
; HAS: vpmaddwd
; LACKS: vpshuf

define <8 x i16> @pairs_of_bytes(<16 x i8> %a, <16 x i8> %b) {
  %a.even = shufflevector <16 x i8> %a, <16 x i8> poison, <8 x i32> <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14>
  %a0 = zext <8 x i8> %a.even to <8 x i32>
  %a.odd = shufflevector <16 x i8> %a, <16 x i8> poison, <8 x i32> <i32 1, i32 3, i32 5, i32 7, i32 9, i32 11, i32 13, i32 15>
  %a1 = zext <8 x i8> %a.odd to <8 x i32>
  %b.even = shufflevector <16 x i8> %b, <16 x i8> poison, <8 x i32> <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14>
  %b0 = sext <8 x i8> %b.even to <8 x i32>
  %b.odd = shufflevector <16 x i8> %b, <16 x i8> poison, <8 x i32> <i32 1, i32 3, i32 5, i32 7, i32 9, i32 11, i32 13, i32 15>
  %b1 = sext <8 x i8> %b.odd to <8 x i32>
  %even = mul <8 x i32> %a0, %b0
  %odd = mul <8 x i32> %a1, %b1
  %sum = add <8 x i32> %even, %odd
  %floored = call <8 x i32> @llvm.smax.v8i32(<8 x i32> %sum, <8 x i32> splat (i32 -32768))
  %clamped = call <8 x i32> @llvm.smin.v8i32(<8 x i32> %floored, <8 x i32> splat (i32 32767))
  %r = trunc <8 x i32> %clamped to <8 x i16>
  ret <8 x i16> %r
}
; RUN: <-1, -1, -1, -1, -1, 77, -100, 5, 64, -64, 33, 2, -2, 99, -7, 126>, <127, 127, -128, -128, -1, 9, 7, -5, 2, 64, -3, 1, 100, -99, 7, 5> -> <32767, -32768, 438, 1067, 12416, -97, 15599, 2373>
; HAS: vpmaddubsw
; LACKS: vpshuf

define <16 x i8> @clamp_to_bytes(ptr %p) {
  %x = load <16 x i32>, ptr %p, align 4
  %floored = call <16 x i32> @llvm.smax.v16i32(<16 x i32> %x, <16 x i32> zeroinitializer)
  %clamped = call <16 x i32> @llvm.umin.v16i32(<16 x i32> %floored, <16 x i32> splat (i32 255))
  %r = trunc <16 x i32> %clamped to <16 x i8>
  ret <16 x i8> %r
}
; RUN: &i32[-150, -109, -68, -27, 14, 55, 96, 137, 178, 219, 260, 301, 342, 383, 424, 2147483647] -> <0, 0, 0, 0, 14, 55, 96, 137, 178, 219, 255, 255, 255, 255, 255, 255>
; HAS: vpackuswb
; LACKS: vpmin
; LACKS: vpmax

; A pack would take a large lane for a negative one.
define <8 x i16> @unsigned_cap_is_no_pack(<8 x i32> %a) {
  %capped = call <8 x i32> @llvm.umin.v8i32(<8 x i32> %a, <8 x i32> splat (i32 65535))
  %r = trunc <8 x i32> %capped to <8 x i16>
  ret <8 x i16> %r
}
; RUN: <0, 1, -1, 2147483647, 33554431, 8388608, -2147483648, 96> -> <0, 1, 65535, 65535, 65535, 65535, 65535, 96>

define <4 x float> @alternating(<4 x float> %a, <4 x float> %b) {
  %difference = fsub <4 x float> %a, %b
  %sum = fadd <4 x float> %a, %b
  %r = shufflevector <4 x float> %difference, <4 x float> %sum, <4 x i32> <i32 0, i32 5, i32 2, i32 7>
  ret <4 x float> %r
}
; RUN: <1.0, 2.0, 3.0, 4.0>, <10.0, 20.0, 30.0, 40.0> -> <-9.0, 22.0, -27.0, 44.0>
; HAS: vaddsubps

define <8 x float> @neighbours(<8 x float> %a, <8 x float> %b) {
  %even = shufflevector <8 x float> %a, <8 x float> %b, <8 x i32> <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14>
  %odd = shufflevector <8 x float> %a, <8 x float> %b, <8 x i32> <i32 1, i32 3, i32 5, i32 7, i32 9, i32 11, i32 13, i32 15>
  %r = fsub <8 x float> %even, %odd
  ret <8 x float> %r
}
; RUN: <0.0, 1.0, 4.0, 9.0, 16.0, 25.0, 36.0, 49.0>, <64.0, 81.0, 100.0, 121.0, 144.0, 169.0, 196.0, 225.0> -> <-1.0, -5.0, -9.0, -13.0, -17.0, -21.0, -25.0, -29.0>
; HAS: vhsubps

define <4 x float> @estimated_root(<4 x float> %a) {
  %root = call fast <4 x float> @llvm.sqrt.v4f32(<4 x float> %a)
  %ratio = fdiv fast <4 x float> splat (float 1000.0), %root
  %r = call <4 x float> @llvm.rint.v4f32(<4 x float> %ratio)
  ret <4 x float> %r
}
; RUN: <1.0, 4.0, 2.0, 100.0> -> <1000.0, 500.0, 707.0, 100.0>
; HAS: vrsqrtps

define <4 x float> @exact_root(<4 x float> %a) {
  %root = call <4 x float> @llvm.sqrt.v4f32(<4 x float> %a)
  %r = fdiv arcp <4 x float> splat (float 1.0), %root
  ret <4 x float> %r
}
; RUN: <1.0, 4.0, 0.0, inf> -> <1.0, 0.5, inf, 0.0>
; LACKS: vrsqrtps
