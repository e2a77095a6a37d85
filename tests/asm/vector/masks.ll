; A mask keeps the lanes of the compare that made it, and blends and `vmovmsk` read only their top
; bits.

define <8 x i32> @across_blocks(<8 x i32> %a, <8 x i32> %b, i1 %again) {
entry:
  %less = icmp slt <8 x i32> %a, %b
  br i1 %again, label %more, label %join
more:
  %equal = icmp eq <8 x i32> %a, %b
  %either = or <8 x i1> %less, %equal
  br label %join
join:
  %mask = phi <8 x i1> [ %less, %entry ], [ %either, %more ]
  %r = select <8 x i1> %mask, <8 x i32> %a, <8 x i32> zeroinitializer
  ret <8 x i32> %r
}
; RUN: <1, 2, 3, 4, 5, 6, 7, 8>, 4, false -> <1, 2, 3, 0, 0, 0, 0, 0>
; RUN: <1, 2, 3, 4, 5, 6, 7, 8>, 4, true -> <1, 2, 3, 4, 0, 0, 0, 0>
; LACKS: vpack
; LACKS: vpmovsx

define <8 x float> @by_sign(<8 x i32> %signs, <8 x float> %a, <8 x float> %b) {
  %mask = icmp slt <8 x i32> %signs, zeroinitializer
  %r = select <8 x i1> %mask, <8 x float> %a, <8 x float> %b
  ret <8 x float> %r
}
; RUN: <0, -1, 1, -2147483648, 2147483647, -5, 5, 0>, 1.0, 2.0 -> <2.0, 1.0, 2.0, 1.0, 2.0, 1.0, 2.0, 2.0>
; HAS: vblendvps
; LACKS: vpcmpgt
; LACKS: vpsrad

; The blend reads the top bit of each byte, so here the sign must be spread.
define <8 x i16> @words_by_sign(<8 x i16> %signs, <8 x i16> %a, <8 x i16> %b) {
  %mask = icmp slt <8 x i16> %signs, zeroinitializer
  %r = select <8 x i1> %mask, <8 x i16> %a, <8 x i16> %b
  ret <8 x i16> %r
}
; RUN: <128, -32768, -1, 0, 255, -256, 1, 2>, 0x101, 0x202 -> <0x202, 0x101, 0x101, 0x202, 0x202, 0x101, 0x202, 0x202>

define i16 @above_threshold(<16 x i8> %a) {
  %mask = icmp ugt <16 x i8> %a, splat (i8 76)
  %r = bitcast <16 x i1> %mask to i16
  ret i16 %r
}
; RUN: <0, 1, 127, -128, -1, 77, -100, 5, 64, -64, 33, 2, -2, 99, -7, 126> -> 0xf27c
; HAS: vpaddusb
; LACKS: vpcmp

define <4 x i32> @from_bits(i8 %a) {
  %bits = trunc i8 %a to i4
  %mask = bitcast i4 %bits to <4 x i1>
  %r = sext <4 x i1> %mask to <4 x i32>
  ret <4 x i32> %r
}
; RUN: 0xf6 -> <0, -1, -1, 0>

define i1 @none_shared(<4 x i64> %a, <4 x i64> %b) {
  %both = and <4 x i64> %a, %b
  %zero = icmp eq <4 x i64> %both, zeroinitializer
  %r = call i1 @llvm.vector.reduce.and.v4i1(<4 x i1> %zero)
  ret i1 %r
}
; RUN: 5, 10 -> true
; RUN: 5, <2, 2, 2, 4> -> false
; HAS: vptest
; LACKS: vpand

define i1 @any_of_three(<4 x i32> %a) {
  %x = shufflevector <4 x i32> %a, <4 x i32> poison, <3 x i32> <i32 0, i32 1, i32 2>
  %set = icmp ne <3 x i32> %x, zeroinitializer
  %r = call i1 @llvm.vector.reduce.or.v3i1(<3 x i1> %set)
  ret i1 %r
}
; RUN: <0, 0, 0, 9> -> false
; RUN: <0, 0, 9, 0> -> true

define i64 @double_as_mask(double %a) {
  %mask = bitcast double %a to <64 x i1>
  %flipped = xor <64 x i1> %mask, splat (i1 true)
  %r = bitcast <64 x i1> %flipped to i64
  ret i64 %r
}
; RUN: 1.0 -> 0xc00fffffffffffff

; Lane 256 is not lane 0 again.
define i1 @more_active_lanes_than_the_index_counts(i8 %base, i8 %limit) {
  %mask = call <257 x i1> @llvm.get.active.lane.mask.v257i1.i8(i8 %base, i8 %limit)
  %r = extractelement <257 x i1> %mask, i32 256
  ret i1 %r
}
; RUN: 0, 255 -> false

define i1 @not_all_bits(<8 x i32> %x) {
  %mask = icmp sgt <8 x i32> %x, splat (i32 5)
  %bits = bitcast <8 x i1> %mask to i8
  %r = icmp ne i8 %bits, -1
  ret i1 %r
}
; RUN: 6 -> false
; RUN: <6, 6, 6, 6, 6, 6, 6, 5> -> true

define i1 @any_sign(<8 x i32> %x) {
  %mask = icmp slt <8 x i32> %x, zeroinitializer
  %r = call i1 @llvm.vector.reduce.or(<8 x i1> %mask)
  ret i1 %r
}
; RUN: 0x7fffffff -> false
; RUN: <1, 1, 1, 1, 1, 1, -2, 1> -> true
; HAS: vtestps %ymm0, %ymm0

define i16 @sum_of_signed_mask(<8 x i16> %x) {
  %mask = icmp eq <8 x i16> %x, splat (i16 7)
  %lanes = sext <8 x i1> %mask to <8 x i16>
  %r = call i16 @llvm.vector.reduce.add(<8 x i16> %lanes)
  ret i16 %r
}
; RUN: <7, 0, 7, 1, 2, 3, 4, 7> -> -3
; HAS: popcnt

define i32 @lane_that_was_never_inserted(i1 %bit) {
  %mask = insertelement <4 x i1> undef, i1 %bit, i32 0
  %lane = extractelement <4 x i1> %mask, i32 2
  %wide = zext i1 %lane to i32
  %r = lshr i32 %wide, 1
  ret i32 %r
}
; RUN: true -> 0

define i1 @lane_of_a_long_mask(i128 %bits, i32 %index) {
  %mask = bitcast i128 %bits to <128 x i1>
  %r = extractelement <128 x i1> %mask, i32 %index
  ret i1 %r
}
; RUN: 0x10000000000000000000000000, 100 -> true
; RUN: 0x10000000000000000000000000, 36 -> false

define <2 x i64> @quadwords_above_zero(<2 x i64> %x) {
  %mask = icmp ugt <2 x i64> %x, zeroinitializer
  %r = sext <2 x i1> %mask to <2 x i64>
  ret <2 x i64> %r
}
; RUN: <0, -1> -> <0, -1>

define <4 x i32> @one_or_zero(<4 x i32> %x, <4 x i32> %y) {
  %mask = icmp eq <4 x i32> %x, %y
  %chosen = select <4 x i1> %mask, <4 x float> splat (float 0x36A0000000000000), <4 x float> zeroinitializer
  %r = bitcast <4 x float> %chosen to <4 x i32>
  ret <4 x i32> %r
}
; RUN: <1, 2, 3, 4>, 3 -> <0, 0, 1, 0>
; HAS: vpsrld $31

define <4 x i32> @count_where_equal(<4 x i32> %count, <4 x i32> %x, <4 x i32> %y) {
  %mask = icmp eq <4 x i32> %x, %y
  %more = add <4 x i32> %count, splat (i32 1)
  %r = select <4 x i1> %mask, <4 x i32> %more, <4 x i32> %count
  ret <4 x i32> %r
}
; RUN: 10, <1, 2, 3, 4>, 3 -> <10, 10, 11, 10>
; HAS: vpsubd

define i16 @bits_above_threshold(<16 x i8> %x) {
  %mask = icmp ugt <16 x i8> %x, splat (i8 200)
  %high = shufflevector <16 x i1> %mask, <16 x i1> poison, <16 x i32> <i32 15, i32 14, i32 13, i32 12, i32 11, i32 10, i32 9, i32 8, i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0> 
  %r = bitcast <16 x i1> %high to i16
  ret i16 %r
}
; RUN: <201, 200, 255, 0, 127, 128, 0, 0, 0, 0, 0, 0, 0, 0, 0, 202> -> 0xa001

define i4 @bits_where_a_bit_is_set(<4 x i32> %x) {
  %bit = and <4 x i32> %x, splat (i32 16)
  %mask = icmp ne <4 x i32> %bit, zeroinitializer
  %r = bitcast <4 x i1> %mask to i4
  ret i4 %r
}
; RUN: <16, -17, -1, 15> -> 5
; HAS: vpslld $27

define i4 @bits_where_zero_is_greater(<4 x i32> %x) {
  %mask = icmp sgt <4 x i32> zeroinitializer, %x
  %r = bitcast <4 x i1> %mask to i4
  ret i4 %r
}
; RUN: <-1, 0, -9, 1> -> 5
; LACKS: vpcmp

define i32 @signs_of_a_shift(<4 x i32> %y) {
  %spread = ashr <4 x i32> %y, splat (i32 3)
  %floats = bitcast <4 x i32> %spread to <4 x float>
  %r = call i32 @llvm.x86.sse.movmsk.ps(<4 x float> %floats)
  ret i32 %r
}
; RUN: <-1, 0, -9, 1> -> 5
; LACKS: vpsra

; LLVM's optimiser makes this of a longer mask's load, so the byte's other bits may be set.
define i32 @one_lane_of_a_stored_mask(ptr %p) {
  %mask = load <1 x i1>, ptr %p
  %lane = extractelement <1 x i1> %mask, i32 0
  %r = zext i1 %lane to i32
  ret i32 %r
}
; RUN: &i8[2] -> 0
; RUN: &i8[255] -> 1
