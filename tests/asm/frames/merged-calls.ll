; Two calls through one pointer differ only in their conventions. After the first, the base pointer
; has to be made again, so the second must not stand for it.
define i64 @after_either_call(ptr %callee, i64 %count, i32 %which) noinline {
  %aligned = alloca i64, align 64
  %dynamic = alloca i64, i64 %count
  store volatile ptr %dynamic, ptr %aligned
  store volatile i64 42, ptr %aligned
  %is_first = icmp eq i32 %which, 1
  br i1 %is_first, label %first, label %other, !prof !0
other:
  %is_second = icmp eq i32 %which, 2
  br i1 %is_second, label %second, label %done, !prof !0
first:
  call preserve_nonecc void %callee()
  br label %done
second:
  call void %callee()
  br label %done
done:
  %kept = load volatile i64, ptr %aligned
  ret i64 %kept
}

define preserve_nonecc void @clear_rbx() {
  call void asm sideeffect "xorl %ebx, %ebx", "~{rbx},~{flags}"()
  ret void
}

define i64 @base_pointer_survives() {
  %kept = call i64 @after_either_call(ptr @clear_rbx, i64 3, i32 1)
  ret i64 %kept
}
; RUN: -> 42

!0 = !{!"branch_weights", i32 1, i32 2000}
