; Combines of scalar integers and floats.

@table = internal global [3 x [2 x i8]] [[2 x i8] c"\01\02", [2 x i8] c"\03\04", [2 x i8] c"\05\06"]

define i8 @field_of_a_table(i64 %i) {
  %p = getelementptr [2 x i8], ptr getelementptr (i8, ptr @table, i64 1), i64 %i
  %r = load i8, ptr %p
  ret i8 %r
}
; RUN: 2 -> 6
; LACKS: table+1

define i32 @exact_shift_and_back(i32 %x) {
  %down = ashr exact i32 %x, 2
  %r = shl i32 %down, 5
  ret i32 %r
}
; RUN: -12 -> -96
; LACKS: sar

define i16 @middle_of_a_load(ptr %p) {
  %whole = load i64, ptr %p
  %high = ashr i64 %whole, 24
  %r = trunc i64 %high to i16
  ret i16 %r
}
; RUN: &i8[1, 2, 3, 4, 5, 6, 7, 8] -> 0x0504
; HAS: 3(%rdi)

; Both are nonnegative once extended, so the narrow compare is unsigned.
define i1 @signed_compare_of_zero_extensions(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %r = icmp slt i32 %a, %b
  ret i1 %r
}
; RUN: 1, 200 -> true
; RUN: 200, 1 -> false
; HAS: cmpb

define i1 @unsigned_compare_of_sign_extensions(i8 %x, i8 %y) {
  %a = sext i8 %x to i64
  %b = sext i8 %y to i64
  %r = icmp ult i64 %a, %b
  ret i1 %r
}
; RUN: 1, -1 -> true
; RUN: -1, -2 -> false
; HAS: cmpb

define i32 @branch_on_either(i32 %x, i32 %y) {
  %p = icmp eq i32 %x, 1
  %q = icmp eq i32 %y, 2
  %either = or i1 %p, %q
  br i1 %either, label %yes, label %no
yes:
  ret i32 10
no:
  ret i32 20
}
; RUN: 1, 0 -> 10
; RUN: 0, 2 -> 10
; RUN: 0, 0 -> 20
; LACKS: sete

define double @negation_plus(double %x, double %y) {
  %n = fneg double %x
  %twice = fmul double %y, 2.0
  %r = fadd double %n, %twice
  ret double %r
}
; RUN: 1.0, 4.0 -> 7.0
; RUN: 0.0, -0.0 -> -0.0
; LACKS: xor
; LACKS: mul

define float @minus_negation(float %x, float %y) {
  %n = fneg float %y
  %same = fmul float %x, 1.0
  %r = fsub float %same, %n
  ret float %r
}
; RUN: 1.0, 4.0 -> 5.0
; RUN: -0.0, -0.0 -> -0.0
; LACKS: xor
; LACKS: mul

define double @product_minus(double %x, double %y, double %z) {
  %product = fmul contract double %x, %y
  %r = fsub contract double %product, %z
  ret double %r
}
; RUN: 2.0, 3.0, 10.0 -> -4.0
; HAS: vfmsub

define double @minus_product(double %x, double %y, double %z) {
  %product = fmul contract double %x, %y
  %r = fsub contract double %z, %product
  ret double %r
}
; RUN: 2.0, 3.0, 10.0 -> 4.0
; HAS: vfnmadd

define double @negated_fma(double %x, double %y, double %z) {
  %sum = call double @llvm.fma.f64(double %x, double %y, double %z)
  %r = fneg nsz double %sum
  ret double %r
}
; RUN: 2.0, 3.0, 10.0 -> -16.0
; HAS: vfnmsub

define double @negated_fma_with_signed_zero(double %x, double %y, double %z) {
  %sum = call double @llvm.fma.f64(double %x, double %y, double %z)
  %r = fneg double %sum
  ret double %r
}
; RUN: 2.0, 3.0, -6.0 -> -0.0
