; Edges of the source that no code takes.

declare i32 @__gcc_personality_v0(...)

; The pad is never entered, but the block after it is, by an edge that looks like a way round.
define i32 @behind_a_dead_pad(i32 %n) personality ptr @__gcc_personality_v0 {
entry:
  invoke void @llvm.donothing() to label %test unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup
  br label %step
step:
  %old = phi i32 [ 0, %pad ], [ %i, %test ]
  %next = add i32 %old, 3
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %step ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %step, label %done
done:
  ret i32 %i
}
; RUN: 7 -> 9

@third = global ptr blockaddress(@labels_of_a_dead_branch, %three)

; The dead branch claims both labels, and the live one must still tell them apart.
define i32 @labels_of_a_dead_branch(i1 %c) {
  %to = select i1 %c, ptr blockaddress(@labels_of_a_dead_branch, %one), ptr blockaddress(@labels_of_a_dead_branch, %two)
  br i1 false, label %dead, label %live
dead:
  indirectbr ptr %to, [label %one, label %two]
live:
  indirectbr ptr %to, [label %one, label %two, label %three]
one:
  ret i32 1
two:
  ret i32 2
three:
  ret i32 3
}
; RUN: true -> 1
; RUN: false -> 2

; C's `__builtin_constant_p` guards assembly that takes only a constant.
define i32 @guarded_immediates(i32 %x) {
  %is_constant = call i1 @llvm.is.constant.i32(i32 %x)
  br i1 %is_constant, label %immediate, label %choose
choose:
  switch i32 2, label %immediate [ i32 1, label %immediate
                                   i32 2, label %register ]
immediate:
  %a = call i32 asm "movl $1, $0", "=r,i"(i32 %x)
  br label %done
register:
  %b = call i32 asm "movl $1, $0", "=r,r"(i32 %x)
  br label %done
done:
  %r = phi i32 [ %a, %immediate ], [ %b, %register ]
  ret i32 %r
}
; RUN: 5 -> 5
