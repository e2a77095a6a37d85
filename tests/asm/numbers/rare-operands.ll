; Operations whose expansion depends on an unusual type or constant.

define float @minimum_with_winning_zero(float %x) {
  %r = call float @llvm.minimumnum(float %x, float -0.0)
  ret float %r
}
; RUN: 0.0 -> -0.0
; RUN: nan -> -0.0
; RUN: -2.0 -> -2.0

define double @maximum_with_winning_zero(double %x) {
  %r = call double @llvm.maximumnum(double %x, double 0.0)
  ret double %r
}
; RUN: -0.0 -> 0.0
; RUN: nan -> 0.0
; RUN: 2.0 -> 2.0

define i13 @odd_minimum(i13 %a, i13 %b) {
  %r = call i13 @llvm.smin(i13 %a, i13 %b)
  ret i13 %r
}
; RUN: -4096, 4095 -> -4096

define i13 @odd_maximum(i13 %a, i13 %b) {
  %r = call i13 @llvm.umax(i13 %a, i13 %b)
  ret i13 %r
}
; RUN: 4096, 4095 -> 4096

define i13 @odd_remainder(i13 %a, i13 %b) {
  %r = srem i13 %a, %b
  ret i13 %r
}
; RUN: -4096, 1000 -> -96

define i13 @odd_quotient(i13 %a, i13 %b) {
  %r = udiv i13 %a, %b
  ret i13 %r
}
; RUN: 8191, 1000 -> 8

define fp128 @extend_to_quad(double %x) {
  %r = fpext double %x to fp128
  ret fp128 %r
}
; RUN: -1.5 -> -1.5

define <3 x i32> @keep_odd_vectors(<3 x i32> %v, i128 %n) {
  %doubled = add <3 x i32> %v, %v
  %wide = insertelement <2 x i128> zeroinitializer, i128 %n, i32 1
  call void (...) @llvm.fake.use(<3 x i32> %doubled)
  call void (...) @llvm.fake.use(<2 x i128> %wide)
  ret <3 x i32> %v
}
; RUN: <1, 2, 3>, 5 -> <1, 2, 3>
; HAS: vpaddd

; The last lane is alone in its register, and must not be divided with padding.
define <5 x i64> @divide_five(<5 x i64> %a, <5 x i64> %b) {
  %r = sdiv <5 x i64> %a, %b
  ret <5 x i64> %r
}
; RUN: <10, -20, 30, 7, -100>, <3, 3, -1, 8, 7> -> <3, -6, -30, 0, -14>

; Selection looks through only so many views of one register.
define <4 x i32> @long_chain_of_views(<4 x i32> %v) {
  %a = freeze <4 x i32> %v
  %b = bitcast <4 x i32> %a to <2 x i64>
  %c = freeze <2 x i64> %b
  %d = bitcast <2 x i64> %c to <8 x i16>
  %e = freeze <8 x i16> %d
  %f = bitcast <8 x i16> %e to <16 x i8>
  %g = freeze <16 x i8> %f
  %h = bitcast <16 x i8> %g to <4 x float>
  %i = freeze <4 x float> %h
  %j = bitcast <4 x float> %i to <2 x double>
  %k = freeze <2 x double> %j
  %l = bitcast <2 x double> %k to <4 x i32>
  %m = freeze <4 x i32> %l
  %r = add <4 x i32> %m, %l
  ret <4 x i32> %r
}
; RUN: <1, -1, 3, 4> -> <2, -2, 6, 8>

; The store comes between the load and its broadcast.
define <8 x i32> @broadcast_overwritten_half(ptr %p) {
  %half = load <4 x i32>, ptr %p
  store i32 9, ptr %p
  %r = shufflevector <4 x i32> %half, <4 x i32> poison, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 0, i32 1, i32 2, i32 3>
  ret <8 x i32> %r
}
; RUN: &i32[1, 2, 3, 4 => 9, 2, 3, 4] -> <1, 2, 3, 4, 1, 2, 3, 4>

; Nothing is known of the stack pointer's high bits, so the extension stays.
define i64 @low_half_of_stack_pointer(ptr %out) {
  %top = call ptr @llvm.stacksave()
  %low = ptrtoint ptr %top to i32
  %wide = zext i32 %low to i64
  store volatile i64 %wide, ptr %out
  %stored = load volatile i64, ptr %out
  store volatile i64 0, ptr %out
  %r = lshr i64 %stored, 32
  ret i64 %r
}
; RUN: &i64[0] -> 0
