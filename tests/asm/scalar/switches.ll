; Dense cases make a table, few targets a bit test, and sparse cases a tree.

define i32 @table(i8 %x) {
  switch i8 %x, label %other [ i8 -2, label %a i8 -1, label %b i8 0, label %c i8 2, label %d i8 3, label %a ]
a:
  ret i32 10
b:
  ret i32 11
c:
  ret i32 12
d:
  ret i32 13
other:
  ret i32 0
}
; RUN: -3 -> 0
; RUN: -2 -> 10
; RUN: 0 -> 12
; RUN: 1 -> 0
; RUN: 3 -> 10
; RUN: 4 -> 0
; HAS: jmpq *

define i1 @is_blank(i8 %x) {
  switch i8 %x, label %no [ i8 9, label %yes i8 10, label %yes i8 13, label %yes i8 32, label %yes ]
yes:
  ret i1 true
no:
  ret i1 false
}
; RUN: 13 -> true
; RUN: 32 -> true
; RUN: 11 -> false
; RUN: 77 -> false
; HAS: btq

define i32 @tree(i64 %x) {
  switch i64 %x, label %other [
    i64 -9223372036854775808, label %a
    i64 -70, label %b
    i64 500, label %c
    i64 501, label %c
    i64 90000, label %a
    i64 9223372036854775807, label %b
  ]
a:
  ret i32 1
b:
  ret i32 2
c:
  ret i32 3
other:
  ret i32 0
}
; RUN: 0x8000000000000000 -> 1
; RUN: -70 -> 2
; RUN: 499 -> 0
; RUN: 501 -> 3
; RUN: 90000 -> 1
; RUN: 0x7fffffffffffffff -> 2
; LACKS: jmpq *
