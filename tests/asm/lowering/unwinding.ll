; Landing pads, reached by a forced unwind that unwinding.c starts.

declare i32 @__gcc_personality_v0(...)
declare i32 @step(i32)
declare void @cleaned(i32)

; Two invokes share a pad with a phi, and the first one's result goes through a phi too.
define i32 @two_steps(i32 %first, i32 %second) personality ptr @__gcc_personality_v0 {
entry:
  %a = invoke i32 @step(i32 %first) to label %next unwind label %pad
next:
  %kept = phi i32 [ %a, %entry ]
  %b = invoke i32 @step(i32 %second) to label %done unwind label %pad
done:
  %r = add i32 %kept, %b
  ret i32 %r
pad:
  %progress = phi i32 [ -1, %entry ], [ %kept, %next ]
  %exception = landingpad { ptr, i32 } cleanup
  call void @cleaned(i32 %progress)
  resume { ptr, i32 } %exception
}

; `resume` goes on to the caller's pad.
define i32 @outer(i32 %first, i32 %second) personality ptr @__gcc_personality_v0 {
  %r = invoke i32 @two_steps(i32 %first, i32 %second) to label %done unwind label %pad
done:
  ret i32 %r
pad:
  %exception = landingpad { ptr, i32 } cleanup
  call void @cleaned(i32 %first)
  resume { ptr, i32 } %exception
}
; RUN: 3, 4 -> 70

define tailcc void @many_arguments(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64) noinline uwtable {
  call i32 @step(i32 0)
  ret void
}

define tailcc void @moves_its_return_address() noinline uwtable {
  tail call tailcc void @many_arguments(i64 1, i64 1, i64 1, i64 1, i64 1, i64 1, i64 1, i64 1, i64 1, i64 1, i64 1)
  ret void
}

; The unwinder comes back from the callee with a stack pointer that is off by those arguments.
define tailcc void @has_no_pad() noinline uwtable {
  call tailcc void @moves_its_return_address()
  call void @cleaned(i32 -2)
  ret void
}

define i64 @stack_moved_by_unwinding(i1 %is_direct) uwtable personality ptr @__gcc_personality_v0 {
  %before = call ptr @llvm.stacksave()
  %callee = select i1 %is_direct, ptr @moves_its_return_address, ptr @has_no_pad
  invoke tailcc void %callee() to label %returned unwind label %pad
returned:
  ret i64 -1
pad:
  %exception = landingpad { ptr, i32 } cleanup
  %after = call ptr @llvm.stacksave()
  %is_moved = icmp ne ptr %before, %after
  %r = zext i1 %is_moved to i64
  ret i64 %r
}
