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
