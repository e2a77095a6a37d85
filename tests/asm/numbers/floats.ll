; Floats that SSE does not compute, and conversions that it lacks.

define half @half_rounds_after_each_step(half %a, half %b) {
  %sum = fadd half %a, %b
  %r = fsub half %sum, %a
  ret half %r
}
; RUN: 2048, 1 -> 0
; LACKS: call

define bfloat @bfloat_rounds_to_even(float %x) {
  %r = fptrunc float %x to bfloat
  ret bfloat %r
}
; RUN: 0x3f808000 -> 0x3f80
; RUN: 0x3f818000 -> 0x3f82
; RUN: 0x7f800001 -> nan
; LACKS: call

; By way of a plain `float`, the last bit would be lost and the tie would go down.
define bfloat @bfloat_rounds_once(i32 %x) {
  %r = uitofp i32 %x to bfloat
  ret bfloat %r
}
; RUN: 0x40400001 -> 0x4e81

define x86_fp80 @x87_keeps_its_operands_in_order(x86_fp80 %a, x86_fp80 %b, double %c) {
  %wide = fpext double %c to x86_fp80
  %difference = fsub x86_fp80 %a, %b
  %r = fdiv x86_fp80 %difference, %wide
  ret x86_fp80 %r
}
; RUN: 10, 4, 2 -> 3

define i1 @x87_compare(x86_fp80 %a, x86_fp80 %b) {
  %r = fcmp olt x86_fp80 %a, %b
  ret i1 %r
}
; RUN: 1, 2 -> true
; RUN: 2, 2 -> false
; RUN: nan, 2 -> false

define i64 @x87_holds_every_word(i64 %x) {
  %float = uitofp i64 %x to x86_fp80
  %r = fptoui x86_fp80 %float to i64
  ret i64 %r
}
; RUN: -1 -> -1
; RUN: 0x7fffffffffffffff -> 0x7fffffffffffffff

define fp128 @quad(fp128 %a, fp128 %b) {
  %differ = fcmp one fp128 %a, %b
  %product = fmul fp128 %a, %b
  %negated = fneg fp128 %a
  %r = select i1 %differ, fp128 %product, fp128 %negated
  ret fp128 %r
}
; RUN: 1.5, 4 -> 6
; RUN: 1.5, nan -> -1.5

define { float, double } @from_unsigned(i64 %x) {
  %single = uitofp i64 %x to float
  %double = uitofp i64 %x to double
  %first = insertvalue { float, double } poison, float %single, 0
  %r = insertvalue { float, double } %first, double %double, 1
  ret { float, double } %r
}
; RUN: 0x8000008000000001 -> {0x5f000001, 0x43e0000010000000}
; RUN: 0 -> {0, 0}

define i64 @clamped(double %x) {
  %r = call i64 @llvm.fptosi.sat.i64.f64(double %x)
  ret i64 %r
}
; RUN: 1e19 -> 0x7fffffffffffffff
; RUN: -inf -> 0x8000000000000000
; RUN: nan -> 0
; RUN: -2.9 -> -2

define i256 @to_huge(double %x) {
  %r = fptosi double %x to i256
  ret i256 %r
}
; RUN: 0x4c70000000000000 -> 0x100000000000000000000000000000000000000000000000000
; RUN: -0.5 -> 0

define float @minimum_orders_zeros(float %a, float %b) {
  %r = call float @llvm.minimum.f32(float %a, float %b)
  ret float %r
}
; RUN: 0.0, -0.0 -> -0.0
; RUN: -0.0, 0.0 -> -0.0
; RUN: nan, 1 -> nan
; RUN: 1, nan -> nan

define double @round_just_below_half(double %x) {
  %r = call double @llvm.round.f64(double %x)
  ret double %r
}
; RUN: 0.49999999999999994 -> 0
; RUN: -2.5 -> -3

; ---

; %next is read from where it was popped, which no longer holds %last.
define x86_fp80 @x87_results_across_rounds(x86_fp80 %x, i32 %n, ptr %out) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %step, %loop ]
  %last = phi x86_fp80 [ %x, %entry ], [ %next, %loop ]
  %next = fmul x86_fp80 %last, 0xKC000C000000000000000
  %step = add i32 %i, 1
  store i32 %step, ptr %out
  %more = icmp ult i32 %step, %n
  br i1 %more, label %loop, label %done
done:
  %r = fsub x86_fp80 %next, %last
  ret x86_fp80 %r
}
; RUN: 1.0, 3, &i32[0 => 3] -> -36.0
; HAS: fmuls

; One more bit than a double has, then exponents just outside a double's.
define x86_fp80 @x87_constant_too_long_for_a_double(x86_fp80 %x) {
  %r = fsub x86_fp80 0xK3FFF8000000000000400, %x
  ret x86_fp80 %r
}
; RUN: 0.0 -> 0x3fff8000000000000400

define x86_fp80 @x87_constants_outside_a_double(x86_fp80 %x) {
  %large = fmul x86_fp80 %x, 0xK43FF8000000000000000
  %r = fmul x86_fp80 %large, 0xK3C008000000000000000
  ret x86_fp80 %r
}
; RUN: 1.5 -> 3.0
