; Scalar floats: masks, flags and rounding.

define double @zero_unless_less(double %x, double %y, double %z) {
  %less = fcmp olt double %x, %y
  %r = select i1 %less, double %z, double 0.0
  ret double %r
}
; RUN: 1, 2, -3 -> -3
; RUN: nan, 2, -3 -> 0
; HAS: vandps

define float @zero_if_less(float %x, float %y, float %z) {
  %less = fcmp olt float %x, %y
  %r = select i1 %less, float 0.0, float %z
  ret float %r
}
; RUN: 1, 2, -3 -> 0
; RUN: nan, 2, -3 -> -3
; HAS: vandnps

define i1 @equal_without_nans(double %x, double %y) {
  %r = fcmp nnan oeq double %x, %y
  ret i1 %r
}
; RUN: 0, -0.0 -> true
; RUN: 1, 2 -> false
; LACKS: setnp

define i32 @unequal_or_unordered(double %x, double %y, i32 %yes, i32 %no) {
  %differ = fcmp une double %x, %y
  %r = select i1 %differ, i32 %yes, i32 %no
  ret i32 %r
}
; RUN: nan, nan, 1, 2 -> 1
; RUN: 3, 4, 1, 2 -> 1
; RUN: 3, 3, 1, 2 -> 2

define double @round_to_even(double %x) {
  %r = call double @llvm.roundeven.f64(double %x)
  ret double %r
}
; RUN: 2.5 -> 2
; RUN: -3.5 -> -4
; HAS: vroundsd $8

define float @round_quietly(float %x) {
  %r = call float @llvm.nearbyint.f32(float %x)
  ret float %r
}
; RUN: 2.5 -> 2
; RUN: 2.75 -> 3
; HAS: vroundss $12

define i64 @round_to_integer(double %x) {
  %r = call i64 @llvm.lrint.i64.f64(double %x)
  ret i64 %r
}
; RUN: -2.75 -> -3
; RUN: 8589934592.5 -> 8589934592
; HAS: vcvtsd2si

define double @negative_magnitude(double %x) {
  %size = call double @llvm.fabs.f64(double %x)
  %r = fneg double %size
  ret double %r
}
; RUN: 2 -> -2
; RUN: -2 -> -2
; HAS: vorps

define double @factor_from_memory(double %x, ptr %p, double %z) {
  %y = load double, ptr %p
  %r = call double @llvm.fma.f64(double %x, double %y, double %z)
  ret double %r
}
; RUN: 2, &double[3], 10 -> 16
; HAS: vfmadd132sd (%rdi)

define i1 @long_doubles_are_equal(x86_fp80 %x, x86_fp80 %y) {
  %r = fcmp oeq x86_fp80 %x, %y
  ret i1 %r
}
; RUN: 1.5, 1.5 -> true
; RUN: 1.5, 2 -> false
; RUN: nan, nan -> false
