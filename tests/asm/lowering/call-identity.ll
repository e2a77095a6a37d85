; LACKS: DW.ref.__gcc
; The driver's `record` keeps its return address, and the personality counts its calls.
declare void @record()
declare void @record_apart() nomerge
declare void @raise_exception()
declare i32 @counting_personality(i32, i32, i64, ptr, ptr)

define void @marked_calls(i1 %first) optsize {
  br i1 %first, label %one, label %other
one:
  call void @record() nomerge
  ret void
other:
  call void @record() nomerge
  ret void
}

define void @marked_callee(i1 %first) optsize {
  br i1 %first, label %one, label %other
one:
  call void @record_apart()
  ret void
other:
  call void @record_apart()
  ret void
}

define void @marked_jumps(i1 %first) minsize {
  br i1 %first, label %one, label %other
one:
  tail call void @record() nomerge
  ret void
other:
  tail call void @record() nomerge
  ret void
}
; ASM: testb $1, %dil
; ASM: je .LBB_2
; ASM: jmp record@PLT
; ASM: .LBB_2:
; ASM: jmp record@PLT

; A personality that faro does not know hears of a frame even if that has no landing pad.
define void @without_pads() personality ptr @counting_personality {
  call void @raise_exception()
  ret void
}

; A known one would do nothing there.
declare i32 @__gcc_personality_v0(...)
define void @known() personality ptr @__gcc_personality_v0 {
  call void @raise_exception()
  ret void
}
