; Frames whose stack pointer moves, and frames beside unusual calling conventions.

define internal i64 @first_word(ptr byval(i64) %small, ptr byval([64 x i64]) %large) noinline {
  %r = load i64, ptr %large
  ret i64 %r
}

; The second copy of the large argument goes below the new bytes.
define i64 @arguments_move_with_alloca(i64 %bytes) {
  %large = alloca [64 x i64]
  store i64 1, ptr %large
  %x = call i64 @first_word(ptr byval(i64) %large, ptr byval([64 x i64]) %large)
  %grown = alloca i8, i64 %bytes
  store i64 41, ptr %large
  %y = call i64 @first_word(ptr byval(i64) %grown, ptr byval([64 x i64]) %large)
  %r = add i64 %x, %y
  ret i64 %r
}
; RUN: 2048 -> 42

declare void @pthread_exit(ptr)
declare i32 @__gcc_personality_v0(...)

define internal preserve_nonecc void @clears_rbx(ptr %a, ptr %b, i1 %unwinds) noinline uwtable {
  call void asm sideeffect "xorl %ebx, %ebx", "~{rbx},~{flags},~{memory}"()
  br i1 %unwinds, label %unwind, label %done
unwind:
  call void @pthread_exit(ptr null)
  unreachable
done:
  ret void
}

define i32 @base_pointer_after_call(i64 %bytes) {
  %aligned = alloca i32, align 64
  %grown = alloca i8, i64 %bytes
  store i32 7, ptr %aligned
  call preserve_nonecc void @clears_rbx(ptr %aligned, ptr %grown, i1 false)
  %r = load i32, ptr %aligned
  ret i32 %r
}
; RUN: 100 -> 7

; The driver calls this on a thread of its own.
define void @base_pointer_in_cleanup(i64 %bytes, ptr %out) uwtable personality ptr @__gcc_personality_v0 {
  %aligned = alloca i32, align 64
  %grown = alloca i8, i64 %bytes
  store i32 7, ptr %aligned
  invoke preserve_nonecc void @clears_rbx(ptr %aligned, ptr %grown, i1 true)
      to label %done unwind label %cleanup
cleanup:
  %exception = landingpad { ptr, i32 } cleanup
  %r = load i32, ptr %aligned
  store i32 %r, ptr %out
  resume { ptr, i32 } %exception
done:
  ret void
}

; The eleventh argument is in r11.
define internal preserve_nonecc i64 @probes(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64 %last) noinline "probe-stack"="inline-asm" {
  %buffer = alloca [65536 x i8]
  store volatile i8 0, ptr %buffer
  ret i64 %last
}

define i64 @probing_keeps_arguments(i64 %x) {
  %r = call preserve_nonecc i64 @probes(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 %x)
  ret i64 %r
}
; RUN: 5 -> 5

define internal preserve_mostcc void @nothing(i64 %x) noinline {
  ret void
}

; One way out passes rdi on, and the other must still restore it.
define internal preserve_mostcc void @jumps_or_returns(i64 %x) noinline {
  %jumps = icmp eq i64 %x, 0
  br i1 %jumps, label %jump, label %return
jump:
  tail call preserve_mostcc void @nothing(i64 %x)
  ret void
return:
  call void asm sideeffect "xorl %edi, %edi", "~{rdi},~{flags}"()
  ret void
}

define i64 @argument_is_preserved(i64 %x) {
  %r = call i64 asm sideeffect "call ${1:P}", "={rdi},X,0,~{r11},~{flags},~{dirflag},~{memory}"(ptr @jumps_or_returns, i64 %x)
  ret i64 %r
}
; RUN: 0 -> 0
; RUN: 5 -> 5

define internal preserve_nonecc i64 @last_of_many(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64 %last) noinline {
  ret i64 %last
}

; The arguments take r11 and rax.
define internal preserve_nonecc i64 @jumps_with_many(ptr %target, i64 %x) noinline {
  %r = tail call preserve_nonecc i64 %target(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 %x)
  ret i64 %r
}

define i64 @target_finds_a_register(i64 %x) {
  %r = call preserve_nonecc i64 @jumps_with_many(ptr @last_of_many, i64 %x)
  ret i64 %r
}
; RUN: 5 -> 5

; With rbx clobbered, the base pointer would be r12, which takes the first argument.
define preserve_nonecc i64 @sum_with_cell(i64 %a, i64 %b, ptr %cell) noinline {
  %c = load i64, ptr %cell
  %ab = add i64 %a, %b
  %r = add i64 %ab, %c
  ret i64 %r
}

define i64 @constants_beside_base_pointer(i64 %bytes) {
  %cell = alloca i64, align 64
  %room = alloca i8, i64 %bytes
  store volatile i8 0, ptr %room
  store i64 40, ptr %cell
  call void asm sideeffect "", "~{rbx}"()
  %sum = call preserve_nonecc i64 @sum_with_cell(i64 1, i64 2, ptr %cell)
  %r = add i64 %sum, 1
  ret i64 %r
}
; RUN: 24 -> 44
