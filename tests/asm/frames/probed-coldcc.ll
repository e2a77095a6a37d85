; The loop of probes needs a register, and coldcc promises to keep it.

define internal coldcc void @large_frame() noinline "probe-stack"="inline-asm" {
  %buffer = alloca [40000 x i8]
  store volatile i8 1, ptr %buffer
  ret void
}

define i64 @keeps_r11(i64 %x) {
  %before = call i64 asm sideeffect "", "={r11},0"(i64 %x)
  call coldcc void @large_frame()
  %after = call i64 asm sideeffect "", "={r11},0"(i64 %before)
  ret i64 %after
}
; RUN: 7 -> 7
