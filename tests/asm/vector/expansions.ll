; What AVX2 has no instruction for stays in vector registers.

define <16 x i8> @multiply_bytes(<16 x i8> %a, <16 x i8> %b) {
  %r = mul <16 x i8> %a, %b
  ret <16 x i8> %r
}
; RUN: <0, 1, 127, -128, -1, 77, -100, 5, 64, -64, 33, 2, -2, 99, -7, 126>, <3, -1, 127, -128, -1, 9, 7, -5, 2, 64, -3, 1, 100, -99, 7, 5> -> <0, -1, 1, 0, 1, -75, 68, -25, -128, 0, -99, 2, 56, -73, -49, 118>
; LACKS: vpextr

define <16 x i8> @shl_bytes(<16 x i8> %a, <16 x i8> %b) {
  %r = shl <16 x i8> %a, %b
  ret <16 x i8> %r
}
; RUN: <0, 1, 127, -128, -1, 77, -100, 5, 64, -64, 33, 2, -2, 99, -7, 126>, <0, 3, 6, 1, 4, 7, 2, 5, 0, 3, 6, 1, 4, 7, 2, 5> -> <0, 8, -64, 0, -16, -128, 112, -96, 64, 0, 64, 4, -32, -128, -28, -64>
; LACKS: vpblendvb

define <8 x i16> @shl_words(<8 x i16> %a, <8 x i16> %b) {
  %r = shl <8 x i16> %a, %b
  ret <8 x i16> %r
}
; RUN: <0, 1, 32767, -32768, -1, 1234, -4321, 256>, <3, 15, 0, 15, 9, 1, 8, 4> -> <0, -32768, 32767, 0, -512, 2468, 7936, 4096>
; LACKS: vpextr

define <16 x i8> @lshr_bytes(<16 x i8> %a, <16 x i8> %b) {
  %r = lshr <16 x i8> %a, %b
  ret <16 x i8> %r
}
; RUN: <0, 1, 127, -128, -1, 77, -100, 5, 64, -64, 33, 2, -2, 99, -7, 126>, <0, 3, 6, 1, 4, 7, 2, 5, 0, 3, 6, 1, 4, 7, 2, 5> -> <0, 0, 1, 64, 15, 0, 39, 0, 64, 24, 0, 1, 15, 0, 62, 3>
; LACKS: vpblendvb

define <8 x i16> @lshr_words(<8 x i16> %a, <8 x i16> %b) {
  %r = lshr <8 x i16> %a, %b
  ret <8 x i16> %r
}
; RUN: <0, 1, 32767, -32768, -1, 1234, -4321, 256>, <3, 15, 0, 15, 9, 1, 8, 4> -> <0, 0, 32767, 1, 127, 617, 239, 16>
; LACKS: vpextr

define <16 x i8> @ashr_bytes(<16 x i8> %a, <16 x i8> %b) {
  %r = ashr <16 x i8> %a, %b
  ret <16 x i8> %r
}
; RUN: <0, 1, 127, -128, -1, 77, -100, 5, 64, -64, 33, 2, -2, 99, -7, 126>, <0, 3, 6, 1, 4, 7, 2, 5, 0, 3, 6, 1, 4, 7, 2, 5> -> <0, 0, 1, -64, -1, 0, -25, 0, 64, -8, 0, 1, -1, 0, -2, 3>
; LACKS: vpblendvb

define <8 x i16> @ashr_words(<8 x i16> %a, <8 x i16> %b) {
  %r = ashr <8 x i16> %a, %b
  ret <8 x i16> %r
}
; RUN: <0, 1, 32767, -32768, -1, 1234, -4321, 256>, <3, 15, 0, 15, 9, 1, 8, 4> -> <0, 0, 32767, -1, -1, 617, -17, 16>
; LACKS: vpextr

define <4 x i64> @ashr_quadwords(<4 x i64> %a, <4 x i64> %b) {
  %r = ashr <4 x i64> %a, %b
  ret <4 x i64> %r
}
; RUN: <0, -1, -9223372036854775808, 81985529216486895>, <5, 63, 33, 0> -> <0, -1, -1073741824, 81985529216486895>
; LACKS: vpextr

define <16 x i8> @rotate_bytes(<16 x i8> %a, <16 x i8> %b) {
  %r = call <16 x i8> @llvm.fshr.v16i8(<16 x i8> %a, <16 x i8> %a, <16 x i8> %b)
  ret <16 x i8> %r
}
; RUN: <0, 1, 127, -128, -1, 77, -100, 5, 64, -64, 33, 2, -2, 99, -7, 126>, <3, -1, 127, -128, -1, 9, 7, -5, 2, 64, -3, 1, 100, -99, 7, 5> -> <0, 2, -2, -128, -1, -90, 57, -96, 16, -64, 9, 1, -17, 27, -13, -13>
; LACKS: vpextr

define <4 x i64> @multiply_quadwords(<4 x i64> %a, <4 x i64> %b) {
  %r = mul <4 x i64> %a, %b
  ret <4 x i64> %r
}
; RUN: <0, -1, -9223372036854775808, 81985529216486895>, <7, -3, -1, 1147797409030816545> -> <0, 3, -9223372036854775808, 2459930256624457935>
; HAS: vpmuludq

define <4 x i64> @unsigned_maximum(<4 x i64> %a, <4 x i64> %b) {
  %r = call <4 x i64> @llvm.umax.v4i64(<4 x i64> %a, <4 x i64> %b)
  ret <4 x i64> %r
}
; RUN: <0, -1, -9223372036854775808, 81985529216486895>, <1, 1, 9223372036854775807, -5> -> <1, -1, -9223372036854775808, -5>
; LACKS: vpextr

define <4 x i32> @divide_doublewords(<4 x i32> %a, <4 x i32> %b) {
  %r = sdiv <4 x i32> %a, %b
  ret <4 x i32> %r
}
; RUN: <-2147483648, 2147483647, -7, 2147483646>, <3, -1, 2, 2147483647> -> <-715827882, -2147483647, -3, 0>
; HAS: vdivpd

define <8 x i16> @remainder_of_words(<8 x i16> %a, <8 x i16> %b) {
  %r = urem <8 x i16> %a, %b
  ret <8 x i16> %r
}
; RUN: <0, 1, 32767, -32768, -1, 1234, -4321, 256>, <5, -1, 32767, -32768, 77, -300, 7, 255> -> <0, 1, 0, 0, 8, 1234, 0, 1>
; HAS: vdivps

define <16 x i8> @divide_bytes_by_constants(<16 x i8> %a) {
  %r = sdiv <16 x i8> %a, <i8 3, i8 -1, i8 127, i8 -128, i8 -1, i8 9, i8 7, i8 -5, i8 2, i8 64, i8 -3, i8 1, i8 100, i8 -99, i8 7, i8 5>
  ret <16 x i8> %r
}
; RUN: <0, 1, 127, -128, -1, 77, -100, 5, 64, -64, 33, 2, -2, 99, -7, 126> -> <0, -1, 1, 1, 1, 8, -14, -1, 32, -1, -11, 2, 0, -1, -1, 25>
; HAS: vpmulhuw

define <8 x i32> @leading_zeros(<8 x i32> %a) {
  %r = call <8 x i32> @llvm.ctlz.v8i32(<8 x i32> %a, i1 false)
  ret <8 x i32> %r
}
; RUN: <0, 1, -1, 2147483647, 33554431, 8388608, -2147483648, 96> -> <32, 31, 0, 1, 7, 8, 0, 25>
; LACKS: vpextr

define <8 x i32> @trailing_zeros(<8 x i32> %a) {
  %r = call <8 x i32> @llvm.cttz.v8i32(<8 x i32> %a, i1 false)
  ret <8 x i32> %r
}
; RUN: <0, 1, -1, 2147483647, 33554431, 8388608, -2147483648, 96> -> <32, 0, 0, 0, 0, 23, 31, 5>
; LACKS: vpextr

define <8 x i16> @count_ones(<8 x i16> %a) {
  %r = call <8 x i16> @llvm.ctpop.v8i16(<8 x i16> %a)
  ret <8 x i16> %r
}
; RUN: <0, 1, 32767, -32768, -1, 1234, -4321, 256> -> <0, 1, 15, 1, 16, 5, 12, 1>
; HAS: vpshufb

define <8 x i32> @saturate_floats(<8 x float> %a) {
  %r = call <8 x i32> @llvm.fptosi.sat.v8i32.v8f32(<8 x float> %a)
  ret <8 x i32> %r
}
; RUN: <nan, inf, -inf, 2147483648.0, -3000000000.0, -1.9, 1.9, 2147483520.0> -> <0, 2147483647, -2147483648, 2147483647, -2147483648, -1, 1, 2147483520>
; LACKS: vcvttss2si

define <4 x i64> @doubles_to_unsigned(<4 x double> %a) {
  %r = fptoui <4 x double> %a to <4 x i64>
  ret <4 x i64> %r
}
; RUN: <-0.5, 4294967296.5, 9.223372036854776e+18, 1.844674407370955e+19> -> <0, 4294967296, 9223372036854775808, 18446744073709549568>
; LACKS: vcvttsd2si

; Lane 0 lies just above a tie, which rounding to a double first would hide.
define <4 x float> @unsigned_to_floats(<4 x i64> %a) {
  %r = uitofp <4 x i64> %a to <4 x float>
  ret <4 x float> %r
}
; RUN: <1152921573326323713, 1152921573326323712, 3, -1> -> <1.1529216420458004e+18, 1.152921504606847e+18, 3.0, 1.8446744073709552e+19>

; The maximum takes the compare that its index needs, though its own operands are the other way round.
define <4 x i64> @maximum_with_index(<4 x i64> %a, <4 x i64> %b, <4 x i64> %i, <4 x i64> %j) {
  %max = call <4 x i64> @llvm.smax.v4i64(<4 x i64> %a, <4 x i64> %b)
  %second = icmp sgt <4 x i64> %b, %a
  %index = select <4 x i1> %second, <4 x i64> %j, <4 x i64> %i
  %r = add <4 x i64> %max, %index
  ret <4 x i64> %r
}
; RUN: <1, 5, -3, 7>, <2, 4, -9, 7>, 100, 200 -> <202, 105, 97, 107>
; HAS: vpcmpgtq %ymm0, %ymm1
; LACKS: vpcmpgtq %ymm1, %ymm0

define <4 x i32> @round_floats(<4 x float> %x) {
  %r = call <4 x i32> @llvm.lrint(<4 x float> %x)
  ret <4 x i32> %r
}
; RUN: <0.5, 1.5, -2.5, 7.75> -> <0, 2, -2, 8>
; HAS: vcvtps2dq

define <4 x i32> @round_doubles(<4 x double> %x) {
  %r = call <4 x i32> @llvm.lrint(<4 x double> %x)
  ret <4 x i32> %r
}
; RUN: <0.5, 1.5, -2.5, 7.75> -> <0, 2, -2, 8>
; HAS: vcvtpd2dq

define <4 x i64> @round_to_quadwords(<4 x double> %x) {
  %r = call <4 x i64> @llvm.llrint(<4 x double> %x)
  ret <4 x i64> %r
}
; RUN: <-0.5, 4294967295.5, -2.5, -9223372036854775808.0> -> <0, 4294967296, -2, 0x8000000000000000>

define <4 x i8> @order_against_zero(<4 x i32> %x) {
  %r = call <4 x i8> @llvm.ucmp(<4 x i32> %x, <4 x i32> zeroinitializer)
  ret <4 x i8> %r
}
; RUN: <0, 1, -1, 256> -> <0, 1, 1, 1>

define <4 x i64> @shift_by_a_quadword(<4 x i64> %x, i64 %count) {
  %one = insertelement <4 x i64> poison, i64 %count, i32 0
  %all = shufflevector <4 x i64> %one, <4 x i64> poison, <4 x i32> zeroinitializer
  %r = shl <4 x i64> %x, %all
  ret <4 x i64> %r
}
; RUN: <1, 2, 3, -1>, 32 -> <0x100000000, 0x200000000, 0x300000000, 0xffffffff00000000>
; LACKS: broadcast

define <16 x i8> @constant_shifted_by_bytes(<16 x i8> %counts) {
  %r = ashr <16 x i8> splat (i8 -100), %counts
  ret <16 x i8> %r
}
; RUN: <0, 1, 2, 3, 4, 5, 6, 7, 0, 0, 0, 0, 0, 0, 0, 7> -> <-100, -50, -25, -13, -7, -4, -2, -1, _, _, _, _, _, _, _, -1>

define <4 x i16> @few_words_funnelled_by_a_scalar(<4 x i16> %high, <4 x i16> %low, i16 %count) {
  %one = insertelement <4 x i16> poison, i16 %count, i32 0
  %all = shufflevector <4 x i16> %one, <4 x i16> poison, <4 x i32> zeroinitializer
  %r = call <4 x i16> @llvm.fshl(<4 x i16> %high, <4 x i16> %low, <4 x i16> %all)
  ret <4 x i16> %r
}
; RUN: <0x1234, 0xffff, 0, 1>, <0xabcd, 0, 0xffff, 0x8000>, 20 -> <0x234a, 0xfff0, 0xf, 0x18>
