; Arithmetic on even and odd lanes, which absorbs the shuffles that part them.

define <8 x i16> @add_words(<8 x i16> %a, <8 x i16> %b) {
  %even = shufflevector <8 x i16> %a, <8 x i16> %b, <8 x i32> <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14>
  %odd = shufflevector <8 x i16> %a, <8 x i16> %b, <8 x i32> <i32 1, i32 3, i32 5, i32 7, i32 9, i32 11, i32 13, i32 15>
  %r = add <8 x i16> %even, %odd
  ret <8 x i16> %r
}
; RUN: <1, 2, 30, 4, 5, 60, 32767, 1>, <9, -10, 0, 0, 100, 200, -1, -1> -> <3, 34, 65, -32768, -1, 0, 300, -2>
; HAS: vphaddw

define <8 x i16> @subtract_words(<8 x i16> %a, <8 x i16> %b) {
  %even = shufflevector <8 x i16> %a, <8 x i16> %b, <8 x i32> <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14>
  %odd = shufflevector <8 x i16> %a, <8 x i16> %b, <8 x i32> <i32 1, i32 3, i32 5, i32 7, i32 9, i32 11, i32 13, i32 15>
  %r = sub <8 x i16> %even, %odd
  ret <8 x i16> %r
}
; RUN: <1, 2, 30, 4, 5, 60, -32768, 1>, <9, -10, 0, 0, 100, 200, -1, 1> -> <-1, 26, -55, 32767, 19, 0, -100, -2>
; HAS: vphsubw

define <4 x i32> @subtract_with_a_gap(<4 x i32> %a, <4 x i32> %b) {
  %even = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 0, i32 poison, i32 4, i32 6>
  %odd = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 1, i32 poison, i32 5, i32 7>
  %r = sub <4 x i32> %even, %odd
  ret <4 x i32> %r
}
; RUN: <1, 2, 30, 4>, <9, -10, 100, 300> -> <-1, _, 19, -200>
; HAS: vphsubd

define <8 x i32> @extend_even_and_odd(<16 x i16> %v) {
  %even = shufflevector <16 x i16> %v, <16 x i16> poison, <8 x i32> <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14>
  %odd = shufflevector <16 x i16> %v, <16 x i16> poison, <8 x i32> <i32 1, i32 3, i32 5, i32 7, i32 9, i32 11, i32 13, i32 15>
  %x = sext <8 x i16> %even to <8 x i32>
  %y = sext <8 x i16> %odd to <8 x i32>
  %r = sub <8 x i32> %x, %y
  ret <8 x i32> %r
}
; RUN: <1, 2, -32768, 32767, 32767, -32768, -1, 0, 0, -1, 50, 8, -7, -9, 0, 0> -> <-1, -65535, 65535, -1, 1, 42, 2, 0>
; LACKS: vpmovsx

define <4 x i32> @weigh_by_constants(<8 x i16> %v) {
  %even = shufflevector <8 x i16> %v, <8 x i16> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %odd = shufflevector <8 x i16> %v, <8 x i16> poison, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  %x = sext <4 x i16> %even to <4 x i32>
  %y = sext <4 x i16> %odd to <4 x i32>
  %p = mul <4 x i32> %x, <i32 3, i32 -5, i32 7, i32 -32768>
  %q = mul <4 x i32> %y, splat (i32 100)
  %r = add <4 x i32> %p, %q
  ret <4 x i32> %r
}
; RUN: <1, 2, 3, -4, 0, 32767, -32768, 1> -> <203, -415, 3276700, 1073741924>
; HAS: vpmaddwd
