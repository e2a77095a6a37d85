; A `zeroext` boolean fills its register with 0 or 1, unless it is poison.

define i32 @either(i1 zeroext %first, i1 zeroext %second) noinline {
  %any = select i1 %first, i1 true, i1 %second
  %r = zext i1 %any to i32
  ret i32 %r
}

define i32 @passes_poison(ptr %p) {
  %byte = load i8, ptr %p
  %poison = trunc nuw i8 %byte to i1
  %r = call i32 @either(i1 zeroext true, i1 zeroext %poison)
  ret i32 %r
}
; RUN: &i8[66] -> 1

define i32 @poison_from_an_argument(i8 %byte, i1 zeroext %first) {
  %poison = trunc nuw i8 %byte to i1
  %any = select i1 %first, i1 true, i1 %poison
  %r = zext i1 %any to i32
  ret i32 %r
}
; RUN: 66, true -> 1

define noundef zeroext i1 @defined(i1 noundef zeroext %first, i1 noundef zeroext %second) noinline {
  %any = select i1 %first, i1 true, i1 %second
  ret i1 %any
}
; RUN: false, true -> true
; LACKS: and

define zeroext i1 @defined_result(i1 noundef zeroext %first) {
  %second = call zeroext i1 @defined(i1 zeroext false, i1 zeroext true)
  %any = select i1 %first, i1 true, i1 %second
  ret i1 %any
}
; RUN: false -> true
; LACKS: and
