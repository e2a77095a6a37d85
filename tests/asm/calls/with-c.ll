; Calls to and from code that `cc` compiled, in with-c.c.

%Big = type { [40 x i64] }

; Only one register is left for the pair, so it goes on the stack and %last takes the register.
define i128 @pair_is_not_split(i64, i64, i64, i64, i64, i128 %pair, i64 %last) {
  %wide = zext i64 %last to i128
  %r = sub i128 %pair, %wide
  ret i128 %r
}

define double @sum_of_variable_arguments(i32 %count, ...) {
entry:
  %list = alloca [3 x i64]
  call void @llvm.va_start.p0(ptr %list)
  br label %next
next:
  %left = phi i32 [ %count, %entry ], [ %fewer, %next ]
  %total = phi double [ 0.0, %entry ], [ %more, %next ]
  %factor = va_arg ptr %list, i32
  %term = va_arg ptr %list, double
  %scale = sitofp i32 %factor to double
  %product = fmul double %scale, %term
  %more = fadd double %total, %product
  %fewer = add i32 %left, -1
  %done = icmp eq i32 %fewer, 0
  br i1 %done, label %exit, label %next
exit:
  ret double %more
}

declare i32 @snprintf(ptr, i64, ptr, ...)

define i32 @format(ptr %out, ptr %format, double %real, x86_fp80 %long) {
  %r = call i32 (ptr, i64, ptr, ...) @snprintf(ptr %out, i64 64, ptr %format, double %real, x86_fp80 %long, i32 7)
  ret i32 %r
}

define i32 @forward_variable_arguments(ptr %out, i64 %size, ptr %format, ...) {
  %r = musttail call i32 (ptr, i64, ptr, ...) @snprintf(ptr %out, i64 %size, ptr %format, ...)
  ret i32 %r
}

declare i64 @spoil_copy(i8 signext, ptr byval(%Big) align 8)

define i64 @callee_gets_a_copy(ptr %big) {
  %r = tail call i64 @spoil_copy(i8 signext -1, ptr byval(%Big) align 8 %big)
  ret i64 %r
}

declare win64cc double @microsoft(i32, double, ptr, double, i64, <4 x float>)

define win64cc double @relay_microsoft(i32 %a, double %b, ptr %c, double %d, i64 %e, <4 x float> %f) {
  %sum = call win64cc double @microsoft(i32 %a, double %d, ptr %c, double %b, i64 %e, <4 x float> %f)
  %r = fadd double %sum, %b
  ret double %r
}
