; A leaf may keep 128 bytes below the stack pointer, and no more. Each function traps, and the
; handler in red-zone.c overwrites all below those bytes, as any signal may.

define i64 @fills_the_red_zone(i64 %x) {
  %slot = alloca [15 x i64]
  store volatile i64 %x, ptr %slot
  call void @llvm.debugtrap()
  %r = load volatile i64, ptr %slot
  ret i64 %r
}
; RUN: 7 -> 7
; LACKS: subq

define i64 @is_one_word_too_large(i64 %x) {
  %slot = alloca [17 x i64]
  store volatile i64 %x, ptr %slot
  call void @llvm.debugtrap()
  %r = load volatile i64, ptr %slot
  ret i64 %r
}
; RUN: 7 -> 7
