; Rounding the stack pointer down by more than a page must not step over a guard page.

declare void @keep(ptr)

define i32 @aligned_frame(i32 %x) "probe-stack"="inline-asm" {
  %slot = alloca i32, align 65536
  store i32 %x, ptr %slot
  call void @keep(ptr %slot)
  %r = load i32, ptr %slot
  ret i32 %r
}
; RUN: 7 -> 7
