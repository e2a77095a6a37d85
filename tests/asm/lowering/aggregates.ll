; Members of constant aggregates, and of those that are too large to count each time.

define { i16, i8, i32, i8 } @members_of_constants() {
  %word = extractvalue { i8, [3 x i16] } { i8 1, [3 x i16] [i16 2, i16 3, i16 4] }, 1, 2
  %letter = extractvalue [2 x [2 x i8]] [[2 x i8] c"ab", [2 x i8] c"cd"], 1, 1
  %zero = extractvalue { i8, { i8, i32 } } { i8 1, { i8, i32 } zeroinitializer }, 1, 1
  %pair = extractvalue [2 x [2 x i8]] [[2 x i8] c"ab", [2 x i8] c"cd"], 1
  %first = extractvalue [2 x i8] %pair, 0
  %a = insertvalue { i16, i8, i32, i8 } poison, i16 %word, 0
  %b = insertvalue { i16, i8, i32, i8 } %a, i8 %letter, 1
  %c = insertvalue { i16, i8, i32, i8 } %b, i32 %zero, 2
  %d = insertvalue { i16, i8, i32, i8 } %c, i8 %first, 3
  ret { i16, i8, i32, i8 } %d
}
; RUN: -> {4, 100, 0, 99}

%large = type { i8, [40 x i64], {}, { i32, i32 } }

define i32 @member_of_a_large_struct(i32 %x) {
  %a = insertvalue [2 x %large] zeroinitializer, i32 %x, 1, 3, 1
  %b = insertvalue [2 x %large] %a, i32 1, 1, 3, 0
  %pair = extractvalue [2 x %large] %b, 1, 3
  %r = extractvalue { i32, i32 } %pair, 1
  ret i32 %r
}
; RUN: 9 -> 9
