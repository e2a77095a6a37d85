; Shifts of bytes and words by amounts that allow a shorter way.

define <16 x i8> @bytes_shifted_in_pairs(<16 x i8> %x) {
  %r = ashr <16 x i8> %x, <i8 0, i8 0, i8 1, i8 1, i8 2, i8 2, i8 3, i8 3, i8 4, i8 4, i8 5, i8 5, i8 6, i8 6, i8 7, i8 7>
  ret <16 x i8> %r
}
; RUN: -127 -> <-127, -127, -64, -64, -32, -32, -16, -16, -8, -8, -4, -4, -2, -2, -1, -1>
; LACKS: vpmullw

define <8 x i16> @halved_where_odd(<8 x i16> %x, <8 x i16> %y) {
  %amount = and <8 x i16> %y, splat (i16 1)
  %r = lshr <8 x i16> %x, %amount
  ret <8 x i16> %r
}
; RUN: -2, <0, 1, 2, 3, 4, 5, 6, 7> -> <-2, 32767, -2, 32767, -2, 32767, -2, 32767>
; LACKS: vpsrlvd
