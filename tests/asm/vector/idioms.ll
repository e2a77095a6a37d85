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

define <4 x float> @neighbours_of_floats(<4 x float> %x, <4 x float> %y) {
  %even = shufflevector <4 x float> %x, <4 x float> %y, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %odd = shufflevector <4 x float> %x, <4 x float> %y, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  %r = fadd <4 x float> %even, %odd
  ret <4 x float> %r
}
; RUN: <1.0, 2.0, 4.0, 8.0>, <16.0, 32.0, 64.0, 128.0> -> <3.0, 12.0, 48.0, 192.0>
; HAS: vhaddps

define <4 x double> @neighbours_of_doubles(<4 x double> %x, <4 x double> %y) {
  %even = shufflevector <4 x double> %x, <4 x double> %y, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %odd = shufflevector <4 x double> %x, <4 x double> %y, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  %r = fadd <4 x double> %even, %odd
  ret <4 x double> %r
}
; RUN: <1.0, 2.0, 4.0, 8.0>, <16.0, 32.0, 64.0, 128.0> -> <3.0, 12.0, 48.0, 192.0>
; HAS: vhaddpd

define <2 x double> @differences_of_neighbours(<2 x double> %x, <2 x double> %y) {
  %even = shufflevector <2 x double> %x, <2 x double> %y, <2 x i32> <i32 0, i32 2>
  %odd = shufflevector <2 x double> %x, <2 x double> %y, <2 x i32> <i32 1, i32 3>
  %r = fsub <2 x double> %even, %odd
  ret <2 x double> %r
}
; RUN: <1.0, 4.0>, <32.0, 16.0> -> <-3.0, 16.0>
; HAS: vhsubpd

define <4 x float> @alternating_products(<4 x float> %x, <4 x float> %y, <4 x float> %z) {
  %product = fmul contract <4 x float> %x, %y
  %less = fsub contract <4 x float> %product, %z
  %more = fadd contract <4 x float> %product, %z
  %r = shufflevector <4 x float> %less, <4 x float> %more, <4 x i32> <i32 0, i32 5, i32 2, i32 7>
  ret <4 x float> %r
}
; RUN: <1.0, 2.0, 3.0, 4.0>, 10.0, 1.0 -> <9.0, 21.0, 29.0, 41.0>
; HAS: vfmaddsub

define <2 x double> @fused_difference_first(<2 x double> %x, <2 x double> %y, <2 x double> %z) {
  %negated = fneg <2 x double> %z
  %less = call <2 x double> @llvm.fma(<2 x double> %x, <2 x double> %y, <2 x double> %negated)
  %more = call <2 x double> @llvm.fma(<2 x double> %x, <2 x double> %y, <2 x double> %z)
  %r = shufflevector <2 x double> %less, <2 x double> %more, <2 x i32> <i32 0, i32 3>
  ret <2 x double> %r
}
; RUN: <1.0, 2.0>, 10.0, 1.0 -> <9.0, 21.0>
; HAS: vfmaddsub

define <2 x double> @fused_sum_first(<2 x double> %x, <2 x double> %y, <2 x double> %z) {
  %negated = fneg <2 x double> %z
  %less = call <2 x double> @llvm.fma(<2 x double> %x, <2 x double> %y, <2 x double> %negated)
  %more = call <2 x double> @llvm.fma(<2 x double> %x, <2 x double> %y, <2 x double> %z)
  %r = shufflevector <2 x double> %less, <2 x double> %more, <2 x i32> <i32 2, i32 1>
  ret <2 x double> %r
}
; RUN: <1.0, 2.0>, 10.0, 1.0 -> <11.0, 19.0>
; HAS: vfmsubadd

define <4 x i16> @distance(<4 x i16> %a, <4 x i16> %b) {
  %x = sext <4 x i16> %a to <4 x i32>
  %y = sext <4 x i16> %b to <4 x i32>
  %difference = sub <4 x i32> %x, %y
  %wide = call <4 x i32> @llvm.abs(<4 x i32> %difference, i1 false)
  %r = trunc <4 x i32> %wide to <4 x i16>
  ret <4 x i16> %r
}
; RUN: <-32768, 5, 7, 32767>, <32767, 9, -1, 32767> -> <65535, 4, 8, 0>
; HAS: vpmaxsw

define <4 x i16> @average_rounded_down(<4 x i16> %a, <4 x i16> %b) {
  %x = zext <4 x i16> %a to <4 x i32>
  %y = zext <4 x i16> %b to <4 x i32>
  %sum = add <4 x i32> %x, %y
  %wide = lshr <4 x i32> %sum, splat (i32 1)
  %r = trunc <4 x i32> %wide to <4 x i16>
  ret <4 x i16> %r
}
; RUN: <65535, 65535, 0, 3>, <65535, 65534, 1, 8> -> <65535, 65534, 0, 5>
; LACKS: vpmovzx

define <4 x i16> @signed_average(<4 x i16> %a, <4 x i16> %b) {
  %x = sext <4 x i16> %a to <4 x i32>
  %y = sext <4 x i16> %b to <4 x i32>
  %up = add <4 x i32> %y, splat (i32 1)
  %sum = add <4 x i32> %x, %up
  %wide = ashr <4 x i32> %sum, splat (i32 1)
  %r = trunc <4 x i32> %wide to <4 x i16>
  ret <4 x i16> %r
}
; RUN: <32767, -32768, -3, 3>, <32767, -32767, 0, 8> -> <32767, -32767, -1, 6>
; LACKS: vpmovsx

define <4 x i16> @average_with_one_added_first(<4 x i16> %a, <4 x i16> %b) {
  %x = zext <4 x i16> %a to <4 x i32>
  %up = add <4 x i32> %x, splat (i32 1)
  %y = zext <4 x i16> %b to <4 x i32>
  %sum = add <4 x i32> %up, %y
  %wide = lshr <4 x i32> %sum, splat (i32 1)
  %r = trunc <4 x i32> %wide to <4 x i16>
  ret <4 x i16> %r
}
; RUN: <65535, 65535, 0, 3>, <65535, 65534, 1, 8> -> <65535, 65535, 1, 6>
; HAS: vpavgw

define <4 x i32> @pairs_of_products(<8 x i16> %a, <8 x i16> %b) {
  %x = sext <8 x i16> %a to <8 x i32>
  %y = sext <8 x i16> %b to <8 x i32>
  %products = mul <8 x i32> %x, %y
  %even = shufflevector <8 x i32> %products, <8 x i32> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %odd = shufflevector <8 x i32> %products, <8 x i32> poison, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  %r = add <4 x i32> %even, %odd
  ret <4 x i32> %r
}
; RUN: <1, 2, -3, 4, -32768, -32768, 0, 7>, <10, 100, 10, 100, -32768, -32768, 5, -1> -> <210, 370, 0x80000000, -7>
; HAS: vpmaddwd

define <8 x i32> @product_of_words(<8 x i16> %a, <8 x i16> %b) {
  %x = sext <8 x i16> %a to <8 x i32>
  %y = sext <8 x i16> %b to <8 x i32>
  %r = mul <8 x i32> %x, %y
  ret <8 x i32> %r
}
; RUN: <1, 2, -3, 4, -32768, 32767, 0, 7>, <10, -100, -10, 100, -32768, -1, 5, -1> -> <10, -200, 30, 400, 0x40000000, -32767, 0, -7>
; HAS: vpmaddwd

define <2 x i64> @product_of_low_halves(<2 x i64> %x, <2 x i64> %y) {
  %low = and <2 x i64> %x, splat (i64 4294967295)
  %other = and <2 x i64> %y, splat (i64 4294967295)
  %r = mul <2 x i64> %low, %other
  ret <2 x i64> %r
}
; RUN: <-1, 0x100000003>, <-1, 0x700000005> -> <0xfffffffe00000001, 15>
; HAS: vpmuludq %xmm1, %xmm0

define <2 x i64> @signed_low_halves_by_constants(<2 x i64> %x) {
  %raised = shl <2 x i64> %x, splat (i64 32)
  %low = ashr <2 x i64> %raised, splat (i64 32)
  %r = mul <2 x i64> %low, <i64 -7, i64 2147483647>
  ret <2 x i64> %r
}
; RUN: <0x500000003, 0xffffffff> -> <-21, -2147483647>
; HAS: vpmuldq
; LACKS: vpsllq

define <2 x i64> @product_of_a_low_half_and_a_high_one(<2 x i64> %x, <2 x i64> %y) {
  %low = and <2 x i64> %x, splat (i64 4294967295)
  %high = lshr <2 x i64> %y, splat (i64 32)
  %r = mul <2 x i64> %low, %high
  ret <2 x i64> %r
}
; RUN: <-1, 0x100000003>, <-1, 0x700000005> -> <0xfffffffe00000001, 21>
; LACKS: vpand
; LACKS: vpblend

define <4 x float> @through_bytes_and_back(<4 x float> %x) {
  %bytes = fptoui <4 x float> %x to <4 x i8>
  %r = uitofp <4 x i8> %bytes to <4 x float>
  ret <4 x float> %r
}
; RUN: <-0.5, 1.75, 128.0, 255.5> -> <0.0, 1.0, 128.0, 255.0>
; LACKS: vpmovzx

; This is `_mm_mulhi_epu16` by powers of two, once the optimiser has seen it.
define <8 x i16> @high_product_by_powers_of_two(<8 x i16> %x) {
  %wide = zext <8 x i16> %x to <8 x i32>
  %product = shl <8 x i32> %wide, <i32 6, i32 10, i32 0, i32 15, i32 6, i32 10, i32 1, i32 14>
  %high = lshr <8 x i32> %product, splat (i32 16)
  %r = trunc <8 x i32> %high to <8 x i16>
  ret <8 x i16> %r
}
; RUN: 0xffff -> <63, 1023, 0, 32767, 63, 1023, 1, 16383>
; ASM: vpmulhuw .LCPI_0(%rip), %xmm0, %xmm0
; ASM: retq

; As a signed factor, 2 to the 15 would be negative.
define <4 x i16> @signed_high_product_by_powers_of_two(<4 x i16> %x) {
  %wide = sext <4 x i16> %x to <4 x i32>
  %product = shl <4 x i32> %wide, <i32 6, i32 10, i32 0, i32 15>
  %high = lshr <4 x i32> %product, splat (i32 16)
  %r = trunc <4 x i32> %high to <4 x i16>
  ret <4 x i16> %r
}
; RUN: -4096 -> <-4, -64, -1, -2048>
