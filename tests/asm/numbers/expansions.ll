; Operations that no instruction does for their type.

define fp128 @quad_arithmetic(fp128 %x, fp128 %y) {
  %sum = fadd fp128 %x, %y
  %difference = fsub fp128 %x, %y
  %r = fdiv fp128 %sum, %difference
  ret fp128 %r
}
; RUN: 5.0, 3.0 -> 4.0

define fp128 @quad_root_of_fma(fp128 %x, fp128 %y, fp128 %z) {
  %sum = call fp128 @llvm.fma.f128(fp128 %x, fp128 %y, fp128 %z)
  %r = call fp128 @llvm.sqrt.f128(fp128 %sum)
  ret fp128 %r
}
; RUN: 2.0, 3.0, 10.0 -> 4.0

define fp128 @quad_clamp(fp128 %x, fp128 %low, fp128 %high) {
  %raised = call fp128 @llvm.maxnum.f128(fp128 %x, fp128 %low)
  %r = call fp128 @llvm.minnum.f128(fp128 %raised, fp128 %high)
  ret fp128 %r
}
; RUN: nan, 1.0, 2.0 -> 1.0
; RUN: 3.0, 1.0, 2.0 -> 2.0

define [7 x fp128] @quad_roundings(fp128 %x) {
  %floor = call fp128 @llvm.floor.f128(fp128 %x)
  %ceil = call fp128 @llvm.ceil.f128(fp128 %x)
  %trunc = call fp128 @llvm.trunc.f128(fp128 %x)
  %round = call fp128 @llvm.round.f128(fp128 %x)
  %roundeven = call fp128 @llvm.roundeven.f128(fp128 %x)
  %rint = call fp128 @llvm.rint.f128(fp128 %x)
  %nearbyint = call fp128 @llvm.nearbyint.f128(fp128 %x)
  %r0 = insertvalue [7 x fp128] poison, fp128 %floor, 0
  %r1 = insertvalue [7 x fp128] %r0, fp128 %ceil, 1
  %r2 = insertvalue [7 x fp128] %r1, fp128 %trunc, 2
  %r3 = insertvalue [7 x fp128] %r2, fp128 %round, 3
  %r4 = insertvalue [7 x fp128] %r3, fp128 %roundeven, 4
  %r5 = insertvalue [7 x fp128] %r4, fp128 %rint, 5
  %r = insertvalue [7 x fp128] %r5, fp128 %nearbyint, 6
  ret [7 x fp128] %r
}
; RUN: 2.5 -> [2.0, 3.0, 2.0, 3.0, 2.0, 2.0, 2.0]
; RUN: -1.5 -> [-2.0, -1.0, -1.0, -2.0, -2.0, -2.0, -2.0]

define [5 x i1] @quad_compares(fp128 %x, fp128 %y) {
  %oeq = fcmp oeq fp128 %x, %y
  %ueq = fcmp ueq fp128 %x, %y
  %ole = fcmp ole fp128 %x, %y
  %oge = fcmp oge fp128 %x, %y
  %ord = fcmp ord fp128 %x, %y
  %r0 = insertvalue [5 x i1] poison, i1 %oeq, 0
  %r1 = insertvalue [5 x i1] %r0, i1 %ueq, 1
  %r2 = insertvalue [5 x i1] %r1, i1 %ole, 2
  %r3 = insertvalue [5 x i1] %r2, i1 %oge, 3
  %r = insertvalue [5 x i1] %r3, i1 %ord, 4
  ret [5 x i1] %r
}
; RUN: 1.0, 2.0 -> [false, false, true, false, true]
; RUN: 2.0, 2.0 -> [true, true, true, true, true]
; RUN: nan, 2.0 -> [false, true, false, false, false]

define fp128 @quad_through_signed(fp128 %x) {
  %a = fptosi fp128 %x to i32
  %b = fptosi fp128 %x to i64
  %p = sitofp i32 %a to fp128
  %q = sitofp i64 %b to fp128
  %r = fadd fp128 %p, %q
  ret fp128 %r
}
; RUN: -3.75 -> -6.0

define fp128 @quad_through_unsigned(fp128 %x) {
  %n = fptoui fp128 %x to i64
  %r = uitofp i64 %n to fp128
  ret fp128 %r
}
; RUN: 18446744073709551615.5 -> 18446744073709551615.0

define double @quad_to_double(fp128 %x) {
  %r = fptrunc fp128 %x to double
  ret double %r
}
; RUN: 0.1 -> 0.1

define half @quad_to_half(fp128 %x) {
  %r = fptrunc fp128 %x to half
  ret half %r
}
; RUN: 2049.0001 -> 2050.0

define i64 @quad_to_nearest_integer(fp128 %x) {
  %r = call i64 @llvm.lrint.i64.f128(fp128 %x)
  ret i64 %r
}
; RUN: -3.5 -> -4
; RUN: 2.5 -> 2

define i128 @quad_bits(fp128 %x) {
  %r = bitcast fp128 %x to i128
  ret i128 %r
}
; RUN: 1.5 -> 0x3fff8000000000000000000000000000

define fp128 @quad_from_constant_bits() {
  %r = bitcast i128 u0x3FFF8000000000000000000000000000 to fp128
  ret fp128 %r
}
; RUN: -> 1.5

define x86_fp80 @extended_root_of_sum(x86_fp80 %x, x86_fp80 %y) {
  %sum = fadd x86_fp80 %x, %y
  %r = call x86_fp80 @llvm.sqrt.f80(x86_fp80 %sum)
  ret x86_fp80 %r
}
; RUN: 2.0, 0.25 -> 1.5

define i32 @extended_to_nearest_integer(x86_fp80 %x) {
  %r = call i32 @llvm.lrint.i32.f80(x86_fp80 %x)
  ret i32 %r
}
; RUN: -3.5 -> -4
; RUN: 2.5 -> 2

define i80 @extended_bits(x86_fp80 %x) {
  %r = bitcast x86_fp80 %x to i80
  ret i80 %r
}
; RUN: -1.5 -> 0xbfffc000000000000000

; 3 * 683 is halfway between two halves, and a `float` would lose the addend that decides.
define half @half_fma(half %x, half %y, half %z) {
  %r = call half @llvm.fma.f16(half %x, half %y, half %z)
  ret half %r
}
; RUN: 3.0, 683.0, 0x0001 -> 2050.0
; RUN: 3.0, 683.0, 0.0 -> 2048.0

define bfloat @half_as_bfloat(half %x) {
  %r = bitcast half %x to bfloat
  ret bfloat %r
}
; RUN: 0x4000 -> 2.0

define i64 @to_unsigned(double %x) {
  %r = fptoui double %x to i64
  ret i64 %r
}
; RUN: 3.5 -> 3
; RUN: 9223372036854777856.0 -> 0x8000000000000800

define float @at_least_zero(float %x) {
  %r = call float @llvm.maximumnum.f32(float %x, float 0.0)
  ret float %r
}
; RUN: nan -> 0.0
; RUN: -0.0 -> 0.0
; RUN: 2.0 -> 2.0

define float @minimum_with_nan(float %x) {
  %r = call float @llvm.minnum.f32(float %x, float 0x7FF8000000000000)
  ret float %r
}
; RUN: 2.0 -> 2.0

define [4 x i1] @classes_without_ranges(float %x) {
  %none = call i1 @llvm.is.fpclass.f32(float %x, i32 0)
  %any = call i1 @llvm.is.fpclass.f32(float %x, i32 1023)
  %nan = call i1 @llvm.is.fpclass.f32(float %x, i32 3)
  %number = call i1 @llvm.is.fpclass.f32(float %x, i32 1020)
  %r0 = insertvalue [4 x i1] poison, i1 %none, 0
  %r1 = insertvalue [4 x i1] %r0, i1 %any, 1
  %r2 = insertvalue [4 x i1] %r1, i1 %nan, 2
  %r = insertvalue [4 x i1] %r2, i1 %number, 3
  ret [4 x i1] %r
}
; RUN: nan -> [false, true, true, false]
; RUN: -inf -> [false, true, false, true]

define i5 @odd_maximum(i5 %x, i5 %y) {
  call void (...) @llvm.fake.use(i5 %x)
  %r = call i5 @llvm.smax.i5(i5 %x, i5 %y)
  ret i5 %r
}
; RUN: -16, 3 -> 3

define i8 @odd_three_way(i5 %x, i5 %y) {
  %r = call i8 @llvm.scmp.i8.i5(i5 %x, i5 %y)
  ret i8 %r
}
; RUN: -16, 3 -> -1

define [2 x i16] @narrow_funnels(i16 %x, i16 %y, i16 %n) {
  %left = call i16 @llvm.fshl.i16(i16 %x, i16 %y, i16 %n)
  %right = call i16 @llvm.fshr.i16(i16 %x, i16 %y, i16 %n)
  %r0 = insertvalue [2 x i16] poison, i16 %left, 0
  %r = insertvalue [2 x i16] %r0, i16 %right, 1
  ret [2 x i16] %r
}
; RUN: 0x1234, 0x5678, 20 -> [0x2345, 0x4567]
; RUN: 0x1234, 0x5678, 16 -> [0x1234, 0x5678]

; ---
; Older versions of libgcc lack this function, so the test does not run.
define bfloat @double_to_bfloat(double %x) {
  %r = fptrunc double %x to bfloat
  ret bfloat %r
}
; HAS: __truncdfbf2
