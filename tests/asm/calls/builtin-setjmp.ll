; Values that are live across `__builtin_setjmp` survive the jump back, in any kind of frame.

define void @leave(ptr %buffer) noinline {
  call void asm sideeffect "xorl %ebx, %ebx; xorl %r12d, %r12d; xorl %r15d, %r15d", "~{rbx},~{r12},~{r15}"()
  call void @llvm.eh.sjlj.longjmp(ptr %buffer)
  unreachable
}

define i64 @comes_back(i64 %a, i64 %size, double %x) {
  %buffer = alloca [5 x ptr], align 64
  %counter = alloca i64, i64 %size
  store volatile i64 0, ptr %counter
  %product = mul i64 %a, %a
  %frame = call ptr @llvm.frameaddress.p0(i32 0)
  store ptr %frame, ptr %buffer
  %stack = call ptr @llvm.stacksave()
  %third = getelementptr ptr, ptr %buffer, i64 2
  store ptr %stack, ptr %third
  %again = call i32 @llvm.eh.sjlj.setjmp(ptr %buffer)
  %wide = zext i32 %again to i64
  %old = load volatile i64, ptr %counter
  %count = add i64 %old, %wide
  store volatile i64 %count, ptr %counter
  %enough = icmp eq i64 %count, 3
  br i1 %enough, label %out, label %jump
jump:
  call void @leave(ptr %buffer)
  unreachable
out:
  %whole = fptosi double %x to i64
  %sum = add i64 %product, %whole
  %r = add i64 %sum, %count
  ret i64 %r
}
; RUN: 6, 1, 3.5 -> 42

; A local stays in memory, where the jump back finds its latest value.
define i32 @latest_value(i32 %early, i32 %late) {
  %buffer = alloca [5 x ptr]
  %local = alloca i32
  store i32 %early, ptr %local
  %frame = call ptr @llvm.frameaddress.p0(i32 0)
  store ptr %frame, ptr %buffer
  %stack = call ptr @llvm.stacksave()
  %third = getelementptr ptr, ptr %buffer, i64 2
  store ptr %stack, ptr %third
  %again = call i32 @llvm.eh.sjlj.setjmp(ptr %buffer)
  %is_first = icmp eq i32 %again, 0
  br i1 %is_first, label %jump, label %out
jump:
  store i32 %late, ptr %local
  call void @leave(ptr %buffer)
  unreachable
out:
  %r = load i32, ptr %local
  ret i32 %r
}
; RUN: 1, 2 -> 2

; The square's temporary is read again after the jump back, so no later one may take its bytes.
define i32 @long_double(x86_fp80 %x) {
  %sink = alloca x86_fp80
  %buffer = alloca [5 x ptr]
  %frame = call ptr @llvm.frameaddress.p0(i32 0)
  store ptr %frame, ptr %buffer
  %stack = call ptr @llvm.stacksave()
  %third = getelementptr ptr, ptr %buffer, i64 2
  store ptr %stack, ptr %third
  %square = fmul x86_fp80 %x, %x
  %again = call i32 @llvm.eh.sjlj.setjmp(ptr %buffer)
  %r = fptosi x86_fp80 %square to i32
  store volatile i32 %r, ptr %sink
  %other = fadd x86_fp80 %x, %x
  store volatile x86_fp80 %other, ptr %sink
  %is_first = icmp eq i32 %again, 0
  br i1 %is_first, label %jump, label %out
jump:
  call void @leave(ptr %buffer)
  unreachable
out:
  ret i32 %r
}
; RUN: 3.0 -> 9
