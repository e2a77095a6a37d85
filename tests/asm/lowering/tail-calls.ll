; Which calls become jumps.

define internal i32 @callee(i32 %x) {
  %r = add i32 %x, 1
  ret i32 %r
}

define i32 @marked(i32 %x) {
  %r = tail call i32 @callee(i32 %x)
  ret i32 %r
}
; RUN: 1 -> 2
; LACKS: callq

define i32 @unmarked(i32 %x) {
  %r = call i32 @callee(i32 %x)
  ret i32 %r
}
; HAS: callq

define i32 @through_a_phi(i32 %x, i1 %c) {
entry:
  br i1 %c, label %call, label %join
call:
  %y = tail call i32 @callee(i32 %x)
  br label %join
join:
  %r = phi i32 [ %y, %call ], [ 0, %entry ]
  ret i32 %r
}
; RUN: 4, true -> 5
; RUN: 4, false -> 0
; LACKS: callq

define i32 @through_a_lone_branch(i32 %x) {
  %y = tail call i32 @callee(i32 %x)
  br label %out
out:
  ret i32 %y
}
; RUN: 4 -> 5
; LACKS: callq

define i32 @other_result(i32 %x) {
  %y = tail call i32 @callee(i32 %x)
  ret i32 %x
}
; RUN: 4 -> 4

define internal i8 @low_byte(i32 %x) {
  %r = trunc i32 %x to i8
  ret i8 %r
}

; The callee does not extend its result, and this function promises to.
define zeroext i8 @extends_result(i32 %x) {
  %r = tail call i8 @low_byte(i32 %x)
  ret i8 %r
}
; HAS: callq

define i32 @disabled(i32 %x) "disable-tail-calls"="true" {
  %r = tail call i32 @callee(i32 %x)
  ret i32 %r
}
; HAS: callq

define double @library(double %x) {
  %r = call double @llvm.exp2.f64(double %x)
  ret double %r
}
; RUN: 3 -> 8
; HAS: jmp exp2

; Without the marker, the pointers may be into the frame.
define void @copy_from_frame(ptr %to, i64 %n) {
  %local = alloca i64
  store i64 -1, ptr %local
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %local, i64 %n, i1 false)
  ret void
}
; RUN: &i8[0, 0, 0 => -1, -1, 0], 2
; HAS: callq memcpy

define i64 @deep(i64 %n, i64 %sum) {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %out, label %more
more:
  %m = sub i64 %n, 1
  %next = add i64 %sum, 2
  %r = musttail call i64 @deep(i64 %m, i64 %next)
  ret i64 %r
out:
  ret i64 %sum
}
; RUN: 10000000, 0 -> 20000000
