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
; ---
; The epilogue must not restore a register that the jump needs.

define internal coldcc i32 @cold_callee() {
  ret i32 7
}

@cold_pointer = internal global ptr @cold_callee

; The address would go in r11, which `coldcc` preserves.
define internal coldcc i32 @cold_indirect() {
  %callee = load volatile ptr, ptr @cold_pointer
  %r = tail call coldcc i32 %callee()
  ret i32 %r
}

define internal coldcc i32 @cold_direct() {
  %r = tail call coldcc i32 @cold_callee()
  ret i32 %r
}
; LACKS: callq

define i32 @through_cold_calls() {
  %x = call coldcc i32 @cold_indirect()
  %y = call coldcc i32 @cold_direct()
  %r = add i32 %x, %y
  ret i32 %r
}
; RUN: -> 14

@seen_in_al = internal global i8 0

define internal preserve_mostcc void @note_al(...) naked {
  call void asm sideeffect "movb %al, ${0:c}(%rip); ret", "s"(ptr @seen_in_al)
  unreachable
}

; The count of vector arguments goes in al, which `preserve_mostcc` preserves.
define internal preserve_mostcc void @pass_two_floats() {
  tail call preserve_mostcc void (...) @note_al(double 1.0, double 2.0)
  ret void
}

define i8 @counts_vector_arguments() {
  call void asm sideeffect "xor %eax, %eax", "~{rax}"()
  call preserve_mostcc void @pass_two_floats()
  %r = load i8, ptr @seen_in_al
  ret i8 %r
}
; RUN: -> 2

define internal preserve_mostcc void @fill_keeping_rax(ptr sret(i64) %result) {
  store i64 5, ptr %result
  ret void
}

; This function must hand the address back in rax, and its callee does not.
define internal void @fill(ptr sret(i64) %result) {
  tail call preserve_mostcc void @fill_keeping_rax(ptr sret(i64) %result)
  ret void
}

define i1 @hands_back_the_address(ptr %p) {
  call void asm sideeffect "xor %eax, %eax", "~{rax}"()
  %back = call ptr @fill(ptr %p)
  %r = icmp eq ptr %back, %p
  ret i1 %r
}
; RUN: &i64[0 => 5] -> true

; ---

define preserve_mostcc void @stores_extended(i8 zeroext %x, ptr %p) noinline {
  %wide = zext i8 %x to i32
  store i32 %wide, ptr %p
  ret void
}

; A jump would restore the register that the argument was extended in.
define preserve_mostcc void @extends_in_a_preserved_register(i8 %x, ptr %p) noinline {
  tail call preserve_mostcc void @stores_extended(i8 zeroext %x, ptr %p)
  ret void
}

define void @passes_junk_bits(i32 %x, ptr %p) {
  store volatile i32 %x, ptr %p
  %low = trunc i32 %x to i8
  call preserve_mostcc void @extends_in_a_preserved_register(i8 %low, ptr %p)
  ret void
}
; RUN: 0x1301, &i32[0 => 1]

define i32 @last_lane(ptr %this, <8 x i32> %v) noinline {
  %r = extractelement <8 x i32> %v, i32 7
  ret i32 %r
}

define i32 @thunk(ptr %this, ...) noinline "thunk" {
  call void asm sideeffect "vpxor %xmm0, %xmm0, %xmm0", "~{xmm0}"()
  %r = musttail call i32 (ptr, ...) @last_lane(ptr %this, ...)
  ret i32 %r
}

define i32 @thunk_keeps_whole_vectors(<8 x i32> %v) {
  %r = call i32 @thunk(ptr null, <8 x i32> %v)
  ret i32 %r
}
; RUN: <1, 2, 3, 4, 5, 6, 7, 8> -> 8
