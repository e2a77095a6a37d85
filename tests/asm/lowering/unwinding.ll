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
