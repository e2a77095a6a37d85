; Short copies, fills and comparisons are done in place.

declare i32 @memcmp(ptr, ptr, i64)
declare i32 @bcmp(ptr, ptr, i64)

define void @copy7(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 7, i1 false)
  ret void
}
; RUN: &i8[0, 0, 0, 0, 0, 0, 0, 9 => 1, 2, 3, 4, 5, 6, 7, 9], &i8[1, 2, 3, 4, 5, 6, 7, 8]
; LACKS: memcpy

define void @move_up(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 8
  call void @llvm.memmove.p0.p0.i64(ptr %q, ptr %p, i64 72, i1 false)
  ret void
}
; RUN: &i64[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 => 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 10]
; LACKS: memmove

define void @fill(ptr %p, i8 %byte) {
  call void @llvm.memset.p0.i64(ptr %p, i8 %byte, i64 40, i1 false)
  ret void
}
; RUN: &i64[0, 0, 0, 0, 0, 5 => -1, -1, -1, -1, -1, 5], -1
; LACKS: memset

define void @fill_inline(ptr %p, i64 %n) {
  call void @llvm.memset.inline.p0.i64(ptr %p, i8 7, i64 %n, i1 false)
  ret void
}
; RUN: &i8[0, 0, 0, 0 => 7, 7, 7, 0], 3
; RUN: &i8[0], 0
; LACKS: memset

define i1 @less3(ptr %a, ptr %b) {
  %order = call i32 @memcmp(ptr %a, ptr %b, i64 3)
  %r = icmp slt i32 %order, 0
  ret i1 %r
}
; RUN: &i8[1, 2, 3, 0], &i8[1, 2, 3, 9] -> false
; RUN: &i8[1, 2, 3], &i8[1, 2, 200] -> true
; RUN: &i8[1, 3, 0], &i8[1, 2, 200] -> false
; RUN: &i8[0, 9, 9], &i8[1, 2, 3] -> true
; LACKS: memcmp

define i1 @less12(ptr %a, ptr %b) {
  %order = call i32 @memcmp(ptr %a, ptr %b, i64 12)
  %r = icmp slt i32 %order, 0
  ret i1 %r
}
; RUN: &i32[1, 2, 3], &i32[1, 2, 3] -> false
; RUN: &i32[1, 2, 256], &i32[1, 2, 1] -> true
; RUN: &i32[2, 0, 0], &i32[1, 2, 3] -> false
; LACKS: memcmp

define i1 @equal40(ptr %a, ptr %b) {
  %differs = call i32 @bcmp(ptr %a, ptr %b, i64 40)
  %r = icmp eq i32 %differs, 0
  ret i1 %r
}
; RUN: &i64[1, 2, 3, 4, 5, 6], &i64[1, 2, 3, 4, 5, 7] -> true
; RUN: &i64[1, 2, 3, 4, 5], &i64[1, 2, 3, 4, 0] -> false
; RUN: &i64[0, 2, 3, 4, 5], &i64[1, 2, 3, 4, 5] -> false
; LACKS: bcmp

define i32 @not_builtin(ptr %a, ptr %b) "no-builtins" {
  %order = call i32 @memcmp(ptr %a, ptr %b, i64 4)
  ret i32 %order
}
; HAS: memcmp
; ---
; A volatile block may be a device's registers, so no byte is touched twice.
define void @volatile_copy(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 7, i1 true)
  ret void
}
; RUN: &i8[0, 0, 0, 0, 0, 0, 0, 0 => 1, 2, 3, 4, 5, 6, 7, 0], &i8[1, 2, 3, 4, 5, 6, 7, 8]
; HAS: 6(%rdi)
; LACKS: 3(%rdi)

define void @volatile_fill(ptr %to, i8 %byte) {
  call void @llvm.memset.p0.i64(ptr %to, i8 %byte, i64 3, i1 true)
  ret void
}
; RUN: &i8[0, 0, 0, 0 => 9, 9, 9, 0], 9
; HAS: 2(%rdi)
; LACKS: 1(%rdi)
