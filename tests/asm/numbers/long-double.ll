; An expression of `long double` stays on the x87's stack.

define void @two_products(ptr %a, ptr %b, ptr %c, ptr %out) {
  %x = load x86_fp80, ptr %a
  %y = load x86_fp80, ptr %b
  %z = load x86_fp80, ptr %c
  %first = fmul x86_fp80 %x, %y
  %second = fmul x86_fp80 %y, %z
  %r = fsub x86_fp80 %first, %second
  store x86_fp80 %r, ptr %out
  ret void
}
; ASM: fldt (%rdi)
; ASM: fldt (%rsi)
; ASM: fmulp %st, %st(1)
; ASM: fldt (%rsi)
; ASM: fldt (%rdx)
; ASM: fmulp %st, %st(1)
; ASM: fsubrp %st, %st(1)
; ASM: fstpt (%rcx)
; ASM: retq

define x86_fp80 @out_of_order(x86_fp80 %a, x86_fp80 %b) {
  %sum = fadd x86_fp80 %a, %b
  %difference = fsub x86_fp80 %a, %b
  %product = fmul x86_fp80 %a, %b
  %square = fmul x86_fp80 %sum, %sum
  %ratio = fdiv x86_fp80 %product, %difference
  %negated = fneg x86_fp80 %ratio
  %rest = fsub x86_fp80 %negated, %square
  %r = fdiv x86_fp80 %rest, 0xK4000C000000000000000
  ret x86_fp80 %r
}
; RUN: 6.0, 3.0 -> -29.0
; ASM: fldt 8(%rsp)
; ASM: fldt 24(%rsp)
; ASM: faddp %st, %st(1)
; ASM: fldt 8(%rsp)
; ASM: fldt 24(%rsp)
; ASM: fsubrp %st, %st(1)
; ASM: fldt 8(%rsp)
; ASM: fldt 24(%rsp)
; ASM: fmulp %st, %st(1)
; ASM: fld %st(2)
; ASM: fxch %st(1)
; ASM: fxch %st(3)
; ASM: fmulp %st, %st(1)
; ASM: fxch %st(2)
; ASM: fdivp %st, %st(1)
; ASM: fchs
; ASM: fsubp %st, %st(1)
; ASM: fdivs .LCPI_0(%rip)
; ASM: retq

define double @more_than_fit(double %x) {
  %a = fpext double %x to x86_fp80
  %b = fadd x86_fp80 %a, %a
  %c = fadd x86_fp80 %b, %a
  %d = fadd x86_fp80 %c, %a
  %e = fadd x86_fp80 %d, %a
  %f = fadd x86_fp80 %e, %a
  %g = fadd x86_fp80 %f, %a
  %h = fadd x86_fp80 %g, %a
  %i = fadd x86_fp80 %h, %a
  %s1 = fsub x86_fp80 %b, %i
  %s2 = fsub x86_fp80 %c, %s1
  %s3 = fmul x86_fp80 %s2, %h
  %s4 = fdiv x86_fp80 %s3, %d
  %s5 = fsub x86_fp80 %g, %s4
  %s6 = fsub x86_fp80 %s5, %e
  %s7 = fdiv x86_fp80 %s6, %f
  %s8 = fsub x86_fp80 %a, %s7
  %r = fptrunc x86_fp80 %s8 to double
  ret double %r
}
; RUN: 1.0 -> 4.0

define { x86_fp80, x86_fp80 } @sum_and_difference(x86_fp80 %a, x86_fp80 %b) noinline {
  %sum = fadd x86_fp80 %a, %b
  %difference = fsub x86_fp80 %a, %b
  %half = insertvalue { x86_fp80, x86_fp80 } poison, x86_fp80 %sum, 0
  %r = insertvalue { x86_fp80, x86_fp80 } %half, x86_fp80 %difference, 1
  ret { x86_fp80, x86_fp80 } %r
}

define x86_fp80 @across_a_call(x86_fp80 %a, x86_fp80 %b) {
  %product = fmul x86_fp80 %a, %b
  %both = call { x86_fp80, x86_fp80 } @sum_and_difference(x86_fp80 %product, x86_fp80 %b)
  %sum = extractvalue { x86_fp80, x86_fp80 } %both, 0
  %difference = extractvalue { x86_fp80, x86_fp80 } %both, 1
  %ratio = fdiv x86_fp80 %sum, %difference
  %r = fsub x86_fp80 %ratio, %product
  ret x86_fp80 %r
}
; RUN: 3.0, 2.0 -> -4.0

; The load comes before the store to the same place.
define x86_fp80 @exchange(ptr %p, x86_fp80 %new) {
  %old = load x86_fp80, ptr %p
  store x86_fp80 %new, ptr %p
  %r = fsub x86_fp80 %old, %new
  ret x86_fp80 %r
}
; RUN: &i64[0xc000000000000000, 0x4000 => 0x8000000000000000, 0x3fff], 1.0 -> 2.0

define i64 @to_unsigned(x86_fp80 %x) {
  %r = fptoui x86_fp80 %x to i64
  ret i64 %r
}
; RUN: 2.75 -> 2
; RUN: 9223372036854775807.0 -> 0x7fffffffffffffff
; RUN: 9223372036854775808.0 -> 0x8000000000000000
; RUN: 18446744073709551615.0 -> -1

; ---

define x86_fp80 @sum_stays_on_the_stack(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi x86_fp80 [ 0xK00000000000000000000, %entry ], [ %more, %loop ]
  %address = getelementptr double, ptr %p, i64 %i
  %short = load double, ptr %address
  %term = fpext double %short to x86_fp80
  %more = fadd x86_fp80 %sum, %term
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret x86_fp80 %more
}
; RUN: &double[1.5, 2.0, -0.25], 3 -> 3.25
; ASM: fldz
; ASM: fstpt -40(%rsp)
; ASM: xorl %edx, %edx
; ASM: fldz
; ASM: fldt -40(%rsp)
; ASM: .LBB_1:
; ASM: fld %st(0)
; ASM: fldl (%rdi,%rdx,8)
; ASM: faddp %st, %st(1)
; ASM: fstp %st(2)
; ASM: fld %st(1)
; ASM: fstp %st(1)
; ASM: incq %rdx
; ASM: cmpq %rdx, %rsi
; ASM: jne .LBB_1
; ASM: fstp %st(0)
; ASM: fstpt -24(%rsp)
; ASM: fldt -24(%rsp)
; ASM: retq

; The two change places, one is needed after its slot is written, and there are two ways out.
define x86_fp80 @fibonacci_up_to(i32 %n, x86_fp80 %limit, ptr %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %a = phi x86_fp80 [ 0xK00000000000000000000, %entry ], [ %b, %latch ]
  %b = phi x86_fp80 [ 0xK3FFF8000000000000000, %entry ], [ %sum, %latch ]
  store i32 %i, ptr %count
  %sum = fadd x86_fp80 %a, %b
  %over = fcmp ogt x86_fp80 %sum, %limit
  br i1 %over, label %early, label %latch
latch:
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
early:
  ret x86_fp80 %b
exit:
  ret x86_fp80 %a
}
; RUN: 20, 50.0, &i32[0 => 8] -> 34.0
; RUN: 20, 1e9, &i32[0 => 19] -> 4181.0

define x86_fp80 @carried_across_a_call(x86_fp80 %start, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = phi x86_fp80 [ %start, %entry ], [ %rest, %loop ]
  %square = fmul x86_fp80 %x, %x
  %rest = frem x86_fp80 %square, 0xK4005C800000000000000
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret x86_fp80 %rest
}
; RUN: 3.0, 4 -> 21.0

; The inner loop leaves its sum for the outer one, and nothing else.
define double @nested_sums(i64 %n, double %step) {
entry:
  %wide = fpext double %step to x86_fp80
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  %total = phi x86_fp80 [ %wide, %entry ], [ %doubled, %latch ]
  br label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %j.next, %inner ]
  %sum = phi x86_fp80 [ %total, %outer ], [ %more, %inner ]
  %more = fadd x86_fp80 %sum, %wide
  %j.next = add i64 %j, 1
  %again = icmp ult i64 %j.next, %n
  br i1 %again, label %inner, label %latch
latch:
  %doubled = fadd x86_fp80 %more, %sum
  %i.next = add i64 %i, 1
  %repeats = icmp ult i64 %i.next, %n
  br i1 %repeats, label %outer, label %exit
exit:
  %r = fptrunc x86_fp80 %doubled to double
  ret double %r
}
; RUN: 1, 1.0 -> 3.0
; RUN: 2, 1.0 -> 13.0
