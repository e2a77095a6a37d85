; Flags that answer a later compare, and the limits of that.

; The second block reads the borrow, which `dec` would not set.
define i32 @borrow_in_the_next_block(i32 %x, ptr %p) {
  %less = add i32 %x, -1
  store i32 %less, ptr %p
  %was_one = icmp eq i32 %x, 1
  br i1 %was_one, label %one, label %other
one:
  ret i32 10
other:
  %was_zero = icmp eq i32 %x, 0
  br i1 %was_zero, label %zero, label %many
zero:
  store volatile i32 7, ptr %p
  ret i32 20
many:
  ret i32 30
}
; RUN: 0, &i32[5 => 7] -> 20
; RUN: 1, &i32[5 => 0] -> 10
; RUN: 2, &i32[5 => 1] -> 30
; LACKS: dec

; ---
; Combining would settle these compares before the flags are asked.
; FLAGS: --disable-pass=combine,recombine

; 0 is not the number after -1, without a sign.
define i1 @above_the_greatest(i32 %x, ptr %p) {
  %is_zero = icmp eq i32 %x, 0
  store i1 %is_zero, ptr %p
  %r = icmp ugt i32 %x, -1
  ret i1 %r
}
; RUN: 5, &i8[9 => 0] -> false

define i1 @below_the_least(i32 %x, ptr %p) {
  %is_greatest = icmp eq i32 %x, -1
  store i1 %is_greatest, ptr %p
  %r = icmp ult i32 %x, 0
  ret i1 %r
}
; RUN: 5, &i8[9 => 0] -> false
