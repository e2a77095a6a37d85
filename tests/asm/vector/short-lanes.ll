; Shifts, products and counts of narrow lanes, in the forms that depend on the length or on constants.

define <16 x i8> @trailing_zeros_of_bytes(<16 x i8> %v) {
  %r = call <16 x i8> @llvm.cttz(<16 x i8> %v, i1 false)
  ret <16 x i8> %r
}
; RUN: <0, 1, 2, 4, 8, 16, 32, 64, 128, 255, 6, 12, 24, 48, 96, 192> -> <8, 0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6>

define <8 x i16> @trailing_zeros_of_words(<8 x i16> %v) {
  %r = call <8 x i16> @llvm.cttz(<8 x i16> %v, i1 false)
  ret <8 x i16> %r
}
; RUN: <0, 1, 0x80, 0x100, 0x8000, 0x1010, 0x0c00, 0xffff> -> <16, 0, 7, 8, 15, 4, 10, 0>

define <8 x i16> @funnel_left_by_constants(<8 x i16> %high, <8 x i16> %low) {
  %r = call <8 x i16> @llvm.fshl(<8 x i16> %high, <8 x i16> %low, <8 x i16> <i16 0, i16 4, i16 8, i16 12, i16 16, i16 20, i16 1, i16 15>)
  ret <8 x i16> %r
}
; RUN: 0x1234, 0xabcd -> <0x1234, 0x234a, 0x34ab, 0x4abc, 0x1234, 0x234a, 0x2469, 0x55e6>
; HAS: vpmulhuw

define <8 x i16> @funnel_right_by_constants(<8 x i16> %high, <8 x i16> %low) {
  %r = call <8 x i16> @llvm.fshr(<8 x i16> %high, <8 x i16> %low, <8 x i16> <i16 0, i16 4, i16 8, i16 12, i16 16, i16 20, i16 1, i16 15>)
  ret <8 x i16> %r
}
; RUN: 0x1234, 0xabcd -> <0xabcd, 0x4abc, 0x34ab, 0x234a, 0xabcd, 0x4abc, 0x55e6, 0x2469>

define <8 x i16> @funnel_right(<8 x i16> %high, <8 x i16> %low, <8 x i16> %n) {
  %r = call <8 x i16> @llvm.fshr(<8 x i16> %high, <8 x i16> %low, <8 x i16> %n)
  ret <8 x i16> %r
}
; RUN: 0x1234, 0xabcd, <0, 4, 8, 12, 16, 20, 1, 15> -> <0xabcd, 0x4abc, 0x34ab, 0x234a, 0xabcd, 0x4abc, 0x55e6, 0x2469>

define <4 x i16> @short_funnel_right(<4 x i16> %high, <4 x i16> %low, <4 x i16> %n) {
  %r = call <4 x i16> @llvm.fshr(<4 x i16> %high, <4 x i16> %low, <4 x i16> %n)
  ret <4 x i16> %r
}
; RUN: 0x1234, 0xabcd, <0, 4, 24, 15> -> <0xabcd, 0x4abc, 0x34ab, 0x2469>

define <4 x i16> @short_funnel_by_one_lane(<4 x i16> %high, <4 x i16> %low, <4 x i16> %n) {
  %all = shufflevector <4 x i16> %n, <4 x i16> poison, <4 x i32> splat (i32 2)
  %r = call <4 x i16> @llvm.fshl(<4 x i16> %high, <4 x i16> %low, <4 x i16> %all)
  ret <4 x i16> %r
}
; RUN: <0x1234, 0, -1, 1>, <0xabcd, -1, 0, 0x2000>, <1, 2, 20, 3> -> <0x234a, 0xf, 0xfff0, 0x12>

define <8 x i8> @short_funnel_by_one_byte(<8 x i8> %high, <8 x i8> %low, i8 %n) {
  %one = insertelement <8 x i8> poison, i8 %n, i32 0
  %all = shufflevector <8 x i8> %one, <8 x i8> poison, <8 x i32> zeroinitializer
  %r = call <8 x i8> @llvm.fshl(<8 x i8> %high, <8 x i8> %low, <8 x i8> %all)
  ret <8 x i8> %r
}
; RUN: <0x12, 0, -1, 1, 2, 3, 4, 0x85>, <0xab, -1, 0, 0x20, 0x30, 0x4f, 0x50, 0x60>, 12 -> <0x2a, 0xf, 0xf0, 0x12, 0x23, 0x34, 0x45, 0x56>
; RUN: 0x12, 0xab, 8 -> 0x12
; LACKS: vpsllv

define <4 x i8> @shift_four_bytes(<4 x i8> %v, <4 x i8> %n) {
  %r = shl <4 x i8> %v, %n
  ret <4 x i8> %r
}
; RUN: <0xff, 0x81, 3, 0x13>, <0, 1, 7, 4> -> <0xff, 2, 0x80, 0x30>

define <16 x i8> @shift_one_constant(<16 x i8> %n) {
  %r = shl <16 x i8> splat (i8 5), %n
  ret <16 x i8> %r
}
; RUN: <0, 1, 2, 3, 4, 5, 6, 7, 7, 6, 5, 4, 3, 2, 1, 0> -> <5, 10, 20, 40, 80, 160, 64, 128, 128, 64, 160, 80, 40, 20, 10, 5>
; HAS: vpshufb

; The shift has no sign to copy.
define <2 x i64> @shift_nonnegative(<2 x i64> %v, <2 x i64> %n) {
  %size = and <2 x i64> %v, splat (i64 u0x7fffffffffffffff)
  %r = ashr <2 x i64> %size, %n
  ret <2 x i64> %r
}
; RUN: <-1, 256>, <60, 4> -> <7, 16>

define <8 x i8> @divide_eight_bytes(<8 x i8> %v) {
  %r = sdiv <8 x i8> %v, splat (i8 7)
  ret <8 x i8> %r
}
; RUN: <0, 6, 7, -6, -7, 127, -128, 50> -> <0, 0, 1, 0, -1, 18, -18, 7>

define <8 x i8> @high_product_of_eight_bytes(<8 x i8> %a, <8 x i8> %b) {
  %x = sext <8 x i8> %a to <8 x i16>
  %y = sext <8 x i8> %b to <8 x i16>
  %product = mul <8 x i16> %x, %y
  %high = lshr <8 x i16> %product, splat (i16 8)
  %r = trunc <8 x i16> %high to <8 x i8>
  ret <8 x i8> %r
}
; RUN: <-128, -128, 127, -1, 16, 100, 0, -16>, <-128, 127, 127, 1, 16, 100, 9, 32> -> <64, -64, 63, -1, 1, 39, 0, -2>

define <16 x i8> @high_product_of_unsigned_bytes(<16 x i8> %a, <16 x i8> %b) {
  %x = zext <16 x i8> %a to <16 x i16>
  %y = zext <16 x i8> %b to <16 x i16>
  %product = mul <16 x i16> %x, %y
  %high = lshr <16 x i16> %product, splat (i16 8)
  %r = trunc <16 x i16> %high to <16 x i8>
  ret <16 x i8> %r
}
; RUN: <255, 128, 16, 15, 200, 0, 1, 64, 128, 255, 15, 16, 0, 200, 64, 1>, <255, 128, 16, 17, 100, 9, 255, 12, 128, 255, 17, 16, 9, 100, 12, 255> -> <254, 64, 1, 0, 78, 0, 0, 3, 64, 254, 0, 1, 0, 78, 3, 0>

define <2 x i32> @high_product_of_two(<2 x i32> %a, <2 x i32> %b) {
  %x = sext <2 x i32> %a to <2 x i64>
  %y = sext <2 x i32> %b to <2 x i64>
  %product = mul <2 x i64> %x, %y
  %high = lshr <2 x i64> %product, splat (i64 32)
  %r = trunc <2 x i64> %high to <2 x i32>
  ret <2 x i32> %r
}
; RUN: <0x80000000, -1>, <0x80000000, 5> -> <0x40000000, -1>

define <2 x i32> @divide_two(<2 x i32> %v) {
  %r = sdiv <2 x i32> %v, splat (i32 7)
  ret <2 x i32> %r
}
; RUN: <2147483647, -50> -> <306783378, -7>

define <16 x i8> @multiply_bytes_by_eight(<16 x i8> %v) {
  %r = mul <16 x i8> %v, splat (i8 8)
  ret <16 x i8> %r
}
; RUN: 0x31 -> 0x88

; The factor is a power of two only in the first register.
define <6 x i64> @multiply_registers_apart(<6 x i64> %v) {
  %r = mul <6 x i64> %v, <i64 u0x100000000, i64 u0x100000000, i64 u0x100000000, i64 u0x100000000, i64 3, i64 5>
  ret <6 x i64> %r
}
; RUN: <1, -1, 0x100000002, 0, 7, -7> -> <0x100000000, 0xffffffff00000000, 0x200000000, 0, 21, -35>

define i8 @product_of_eight_bytes(<8 x i8> %v) {
  %r = call i8 @llvm.vector.reduce.mul(<8 x i8> %v)
  ret i8 %r
}
; RUN: <3, -1, 5, 1, 7, 1, -1, 3> -> 59

define <8 x i8> @promoted_unsigned_maximum(<8 x i8> %a, <8 x i8> %b) {
  %x = zext <8 x i8> %a to <8 x i32>
  %y = zext <8 x i8> %b to <8 x i32>
  %sum = add <8 x i32> %x, %y
  %most = call <8 x i32> @llvm.smax(<8 x i32> %sum, <8 x i32> splat (i32 300))
  %r = trunc <8 x i32> %most to <8 x i8>
  ret <8 x i8> %r
}
; RUN: <0, 255, 200, 200, 200, 128, 1, 255>, <0, 255, 99, 100, 101, 128, 2, 50> -> <44, 254, 44, 44, 45, 44, 44, 49>

define <8 x i8> @promoted_signed_minimum(<8 x i8> %a, <8 x i8> %b) {
  %x = sext <8 x i8> %a to <8 x i32>
  %y = sext <8 x i8> %b to <8 x i32>
  %sum = add <8 x i32> %x, %y
  %least = call <8 x i32> @llvm.smin(<8 x i32> %sum, <8 x i32> splat (i32 10))
  %r = trunc <8 x i32> %least to <8 x i8>
  ret <8 x i8> %r
}
; RUN: <0, 127, -128, 5, 5, -100, -1, 100>, <0, 127, -128, 4, 6, -100, -2, -95> -> <0, 10, 0, 9, 10, 56, -3, 5>

define <8 x i8> @promoted_size_of_half(<8 x i8> %a, <8 x i8> %b) {
  %x = sext <8 x i8> %a to <8 x i32>
  %y = sext <8 x i8> %b to <8 x i32>
  %difference = sub <8 x i32> %x, %y
  %half = ashr <8 x i32> %difference, splat (i32 1)
  %most = call <8 x i32> @llvm.smax(<8 x i32> %half, <8 x i32> splat (i32 -100))
  %size = call <8 x i32> @llvm.abs(<8 x i32> %most, i1 false)
  %r = trunc <8 x i32> %size to <8 x i8>
  ret <8 x i8> %r
}
; RUN: <0, 127, -128, 5, 4, -100, -1, 100>, <0, -128, 127, 4, 5, 90, 8, 10> -> <0, 127, 100, 0, 1, 95, 5, 45>

define <8 x i16> @clamp_ceiling_first(<8 x i32> %v) {
  %below = call <8 x i32> @llvm.smin(<8 x i32> %v, <8 x i32> splat (i32 32767))
  %within = call <8 x i32> @llvm.smax(<8 x i32> %below, <8 x i32> splat (i32 -32768))
  %r = trunc <8 x i32> %within to <8 x i16>
  ret <8 x i16> %r
}
; RUN: <0, -1, 32767, 32768, -32768, -32769, 99999, -99999> -> <0, -1, 32767, 32767, -32768, -32768, 32767, -32768>
; LACKS: vpmin

define <8 x i16> @clamp_floor_first(<8 x i32> %v) {
  %above = call <8 x i32> @llvm.smax(<8 x i32> %v, <8 x i32> splat (i32 -32768))
  %within = call <8 x i32> @llvm.smin(<8 x i32> %above, <8 x i32> splat (i32 32767))
  %r = trunc <8 x i32> %within to <8 x i16>
  ret <8 x i16> %r
}
; RUN: <0, -1, 32767, 32768, -32768, -32769, 99999, -99999> -> <0, -1, 32767, 32767, -32768, -32768, 32767, -32768>
; SAME: @clamp_ceiling_first

define <16 x i8> @choose_by_unsigned_bound(<16 x i8> %v, <16 x i8> %a, <16 x i8> %b) {
  %is_small = icmp ult <16 x i8> %v, splat (i8 10)
  %r = select <16 x i1> %is_small, <16 x i8> %a, <16 x i8> %b
  ret <16 x i8> %r
}
; RUN: <0, 9, 10, 11, 127, 128, 137, 138, 255, 1, 2, 3, 100, 200, 8, 246>, 1, 2 -> <1, 1, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 2, 2, 1, 2>

define <16 x i8> @shift_by_sum_of_lanes(<16 x i8> %v, <16 x i8> %n) {
  %first = shufflevector <16 x i8> %n, <16 x i8> poison, <16 x i32> splat (i32 1)
  %second = shufflevector <16 x i8> %v, <16 x i8> poison, <16 x i32> splat (i32 2)
  %count = add <16 x i8> %first, %second
  %r = lshr <16 x i8> %v, %count
  ret <16 x i8> %r
}
; RUN: <255, 128, 1, 8, 16, 24, 7, 0, 64, 65, 72, 200, 100, 9, 15, 31>, <0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0> -> <31, 16, 0, 1, 2, 3, 0, 0, 8, 8, 9, 25, 12, 1, 1, 3>

; The words are known to fit bytes.
define <8 x i8> @truncate_packed(<4 x i32> %a, <4 x i32> %b) {
  %x = ashr <4 x i32> %a, splat (i32 24)
  %y = ashr <4 x i32> %b, splat (i32 24)
  %packed = call <8 x i16> @llvm.x86.sse2.packssdw.128(<4 x i32> %x, <4 x i32> %y)
  %r = trunc <8 x i16> %packed to <8 x i8>
  ret <8 x i8> %r
}
; RUN: <0, -1, 0x7f000000, 0x80000000>, <0x1000000, -5, 0x7fffffff, 0x80000000> -> <0, -1, 127, -128, 1, -1, 127, -128>

; With one bit more they do not, and a second pack would saturate.
define <8 x i8> @truncate_packed_nine_bits(<4 x i32> %a, <4 x i32> %b) {
  %x = ashr <4 x i32> %a, splat (i32 24)
  %y = ashr <4 x i32> %b, splat (i32 23)
  %packed = call <8 x i16> @llvm.x86.sse2.packssdw.128(<4 x i32> %x, <4 x i32> %y)
  %r = trunc <8 x i16> %packed to <8 x i8>
  ret <8 x i8> %r
}
; RUN: <0, -1, 0x7f000000, 0x80000000>, <0x1000000, -5, 0x7fffffff, 0x80000000> -> <0, -1, 127, -128, 2, -1, -1, 0>
