; A lane that is poison or undef harms neither its neighbours nor memory.

define <16 x i8> @even_bytes_shifted_too_far(<16 x i8> %x) {
  %r = lshr <16 x i8> %x, <i8 9, i8 1, i8 9, i8 2, i8 9, i8 3, i8 9, i8 4, i8 9, i8 5, i8 9, i8 6, i8 9, i8 7, i8 9, i8 0>
  ret <16 x i8> %r
}
; RUN: 0x81 -> <_, 64, _, 32, _, 16, _, 8, _, 4, _, 2, _, 1, _, 0x81>

define <16 x i8> @odd_bytes_shifted_too_far(<16 x i8> %x) {
  %r = ashr <16 x i8> %x, <i8 1, i8 -1, i8 2, i8 -1, i8 3, i8 -1, i8 4, i8 -1, i8 5, i8 -1, i8 6, i8 -1, i8 7, i8 -1, i8 0, i8 -1>
  ret <16 x i8> %r
}
; RUN: 0x41 -> <32, _, 16, _, 8, _, 4, _, 2, _, 1, _, 0, _, 0x41, _>

; The other parameters leave numbers that are no address in the registers.
define i32 @extract_at_poison(<4 x i32> %x, i128 %a, i128 %b, i128 %c) {
  %r = extractelement <4 x i32> %x, i32 poison
  ret i32 %r
}
; RUN: 1, 0x40000000000000004000000000000000, 0x40000000000000004000000000000000, 0x40000000000000004000000000000000 -> _

define i32 @insert_at_poison(<32 x i32> %x, i1 %unseen) {
  %index = shl i64 1, 64
  %changed = insertelement <32 x i32> %x, i32 1, i64 %index
  %chosen = select i1 %unseen, <32 x i32> %changed, <32 x i32> %x
  %r = call i32 @llvm.vector.reduce.add(<32 x i32> %chosen)
  ret i32 %r
}
; RUN: 2, false -> 64

define <3 x i32> @undef_lane_over_an_unread_one(<3 x i32> %a) {
  %x = shufflevector <3 x i32> %a, <3 x i32> poison, <3 x i32> <i32 2, i32 1, i32 0>
  %y = shufflevector <3 x i32> %x, <3 x i32> undef, <3 x i32> <i32 0, i32 4, i32 2>
  %r = and <3 x i32> %y, <i32 15, i32 0, i32 15>
  ret <3 x i32> %r
}
; RUN: <0xff, 0xff, 0xf7> -> <7, 0, 15>

define <4 x i32> @undef_lane_where_one_was_cut_off(<4 x i32> %a) {
  %w = shufflevector <4 x i32> %a, <4 x i32> poison, <4 x i32> <i32 2, i32 1, i32 0, i32 3>
  %x = shufflevector <4 x i32> %w, <4 x i32> poison, <3 x i32> <i32 0, i32 1, i32 2>
  %y = shufflevector <3 x i32> %x, <3 x i32> undef, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %r = and <4 x i32> %y, <i32 15, i32 15, i32 15, i32 0>
  ret <4 x i32> %r
}
; RUN: <0xff, 0xff, 0xf7, 0xff> -> <7, 15, 15, 0>

define <4 x i32> @undef_lane_where_one_was_cut_off_before_a_cast(<4 x i32> %a) {
  %w = shufflevector <4 x i32> %a, <4 x i32> poison, <4 x i32> <i32 2, i32 1, i32 0, i32 3>
  %x = shufflevector <4 x i32> %w, <4 x i32> poison, <3 x i32> <i32 0, i32 1, i32 2>
  %f = bitcast <3 x i32> %x to <3 x float>
  %y = shufflevector <3 x float> %f, <3 x float> undef, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %z = bitcast <4 x float> %y to <4 x i32>
  %r = and <4 x i32> %z, <i32 15, i32 15, i32 15, i32 0>
  ret <4 x i32> %r
}
; RUN: <0xff, 0xff, 0xf7, 0xff> -> <7, 15, 15, 0>

; Lane 1 is loaded or kept, and both give 2.
define <4 x i32> @undef_lane_of_a_mask(ptr %p, <4 x i32> %others) {
  %r = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 %p, <4 x i1> <i1 true, i1 undef, i1 true, i1 true>, <4 x i32> %others)
  ret <4 x i32> %r
}
; RUN: &i32[1, 2, 3, 4], 2 -> <1, 2, 3, 4>

define <4 x i16> @undef_lane_of_a_mask_of_words(ptr %p, <4 x i16> %others) {
  %r = call <4 x i16> @llvm.masked.load.v4i16.p0(ptr align 2 %p, <4 x i1> <i1 true, i1 undef, i1 true, i1 true>, <4 x i16> %others)
  ret <4 x i16> %r
}
; RUN: &i16[1, 2, 3, 4], 2 -> <1, 2, 3, 4>

; An undef `i1` is still 0 or 1, so half the size of its sign extension is 0.
define <4 x i32> @undef_lanes_of_a_mask_are_whole(i1 %bit, <4 x i32> %others) {
  %mask = insertelement <4 x i1> undef, i1 %bit, i32 0
  %lanes = sext <4 x i1> %mask to <4 x i32>
  %mixed = shufflevector <4 x i32> %lanes, <4 x i32> %others, <4 x i32> <i32 1, i32 5, i32 6, i32 7>
  %size = call <4 x i32> @llvm.abs(<4 x i32> %mixed, i1 false)
  %r = lshr <4 x i32> %size, splat (i32 1)
  ret <4 x i32> %r
}
; RUN: true, 8 -> <0, 4, 4, 4>
