; Without `align`, a struct or an array of them lies at a multiple of 8, as the optimiser assumes.

@first = global i8 1, align 8
@pair = global { i8, i8 } { i8 1, i8 2 }
@packed = global [3 x [1 x <{ i8 }>]] [[1 x <{ i8 }>] [<{ i8 }> <{ i8 1 }>], [1 x <{ i8 }>] zeroinitializer, [1 x <{ i8 }>] zeroinitializer]

define i64 @low_bits_of_the_addresses() {
  %both = or i64 ptrtoint (ptr @pair to i64), ptrtoint (ptr @packed to i64)
  %r = and i64 %both, 7
  ret i64 %r
}
; RUN: -> 0
