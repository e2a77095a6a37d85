; Where `win64cc` and `preserve_nonecc` differ from C. Each callee is called under another type,
; which puts chosen bits in its registers.

define internal win64cc i32 @add_narrow(i1 zeroext %x, i8 signext %y, i16 zeroext %z) {
  %a = zext i1 %x to i32
  %b = sext i8 %y to i32
  %c = zext i16 %z to i32
  %ab = add i32 %a, %b
  %r = add i32 %ab, %c
  ret i32 %r
}

; The caller extends a boolean to a byte, and nothing further.
define i32 @win64_leaves_junk() {
  %r = call win64cc i32 @add_narrow(i32 u0x7701, i32 u0x77fe, i32 u0x770010)
  ret i32 %r
}
; RUN: -> 15

define internal preserve_nonecc i64 @digits(i8 zeroext %rdi, ptr nest %r12, i16 %rsi, ptr byval(i64) %r13, i64 %r14, i64 %r15, i64 %rdx) {
  %a = zext i8 %rdi to i64
  %b = ptrtoint ptr %r12 to i64
  %c = zext i16 %rsi to i64
  %d = load i64, ptr %r13
  store i64 0, ptr %r13
  %ab = add i64 %a, %b
  %abc = add i64 %ab, %c
  %abcd = add i64 %abc, %d
  %r = add i64 %abcd, %rdx
  ret i64 %r
}

define i64 @preserve_none_places(ptr %p) {
  %r = call preserve_nonecc i64 @digits(i64 20, ptr %p, i64 -1, i64 -1, i64 1, i64 300, i64 50000)
  ret i64 %r
}
; RUN: &i64[4000 => 0] -> 54321

define i64 @preserve_none_copies(ptr %p) {
  %r = call preserve_nonecc i64 @digits(i8 zeroext 1, ptr nest null, i16 300, ptr byval(i64) %p, i64 -1, i64 -1, i64 50000)
  ret i64 %r
}
; RUN: &i64[4000] -> 54301
