; Even without `strictfp`, a float operation stays between the changes of the environment around it.

declare i32 @fesetround(i32)

define <4 x i32> @between_writes_of_mxcsr(<4 x float> %x, ptr %down, ptr %usual) {
  call void @llvm.x86.sse.ldmxcsr(ptr %down)
  %r = call <4 x i32> @llvm.x86.sse2.cvtps2dq(<4 x float> %x)
  call void @llvm.x86.sse.ldmxcsr(ptr %usual)
  ret <4 x i32> %r
}
; RUN: <1.75, -1.25, 3.0, 0.5>, &i32[0x3f80], &i32[0x1f80] -> <1, -2, 3, 0>

define double @between_assembly_statements(double %x, ptr %up, ptr %usual) {
  call void asm sideeffect "vldmxcsr ($0)", "r"(ptr %up)
  %r = call double @llvm.rint.f64(double %x)
  call void asm sideeffect "vldmxcsr ($0)", "r"(ptr %usual)
  ret double %r
}
; RUN: 1.25, &i32[0x5f80], &i32[0x1f80] -> 2.0

define float @not_shared_across_a_call(float %x, float %y) {
  call i32 @fesetround(i32 2048)
  %up = fdiv float %x, %y
  call i32 @fesetround(i32 1024)
  %down = fdiv float %x, %y
  call i32 @fesetround(i32 0)
  %r = fsub float %up, %down
  ret float %r
}
; RUN: 1.0, 3.0 -> 0x33000000

define double @not_sunk_past_a_call(double %x, i1 %wanted) {
  call i32 @fesetround(i32 2048)
  %r = call double @llvm.rint.f64(double %x)
  call i32 @fesetround(i32 0)
  br i1 %wanted, label %yes, label %no
yes:
  ret double %r
no:
  ret double 0.0
}
; RUN: 1.25, true -> 2.0

; Adds up the four roundings of one number.
define double @not_hoisted_past_a_call(double %x) {
entry:
  br label %loop
loop:
  %mode = phi i32 [ 3072, %entry ], [ %next, %loop ]
  %sum = phi double [ 0.0, %entry ], [ %more, %loop ]
  call i32 @fesetround(i32 %mode)
  %whole = call double @llvm.rint.f64(double %x)
  %more = fadd double %sum, %whole
  %next = sub i32 %mode, 1024
  %is_last = icmp eq i32 %mode, 0
  br i1 %is_last, label %done, label %loop
done:
  ret double %more
}
; RUN: 1.25 -> 5.0

; The rule that makes this a scalar division would do it where the lane is taken.
define float @lane_taken_later(<4 x float> %x, <4 x float> %y) {
  call i32 @fesetround(i32 1024)
  %q = fdiv <4 x float> %x, %y
  call i32 @fesetround(i32 0)
  %r = extractelement <4 x float> %q, i64 0
  ret float %r
}
; RUN: 1.0, 3.0 -> 0x3eaaaaaa

; A loop without a barrier still loses its invariant operations, whatever comes before it.
define void @hoisted_from_a_quiet_loop(ptr %p, float %x, i64 %n) {
entry:
  call i32 @fesetround(i32 0)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %root = call float @llvm.sqrt.f32(float %x)
  %at = getelementptr float, ptr %p, i64 %i
  store float %root, ptr %at
  %next = add i64 %i, 1
  %is_last = icmp eq i64 %next, %n
  br i1 %is_last, label %done, label %loop
done:
  ret void
}
; RUN: &float[0.0, 0.0 => 3.0, 3.0], 9.0, 2

; Integer division is done in floats, where a padding lane must not divide by zero.
define i32 @short_division_does_not_trap(<4 x i32> %x, <4 x i32> %y, ptr %unmasked, ptr %usual) {
  call void @llvm.x86.sse.ldmxcsr(ptr %unmasked)
  %a = shufflevector <4 x i32> %x, <4 x i32> poison, <3 x i32> <i32 0, i32 1, i32 2>
  %b = shufflevector <4 x i32> %y, <4 x i32> poison, <3 x i32> <i32 0, i32 1, i32 2>
  %q = sdiv <3 x i32> %a, %b
  %r = call i32 @llvm.vector.reduce.add(<3 x i32> %q)
  store volatile i32 %r, ptr %unmasked
  call void @llvm.x86.sse.ldmxcsr(ptr %usual)
  ret i32 %r
}
; RUN: <6, 8, 9, 1>, <3, 2, 3, 0>, &i32[0x1d00 => 9], &i32[0x1f80] -> 9

; ---
; In a strict function an operation raises its own exceptions, once, where it stands.

declare i32 @feclearexcept(i32)
declare i32 @fetestexcept(i32)

define i32 @compare_is_not_repeated(double %x) strictfp {
  %c = call i1 @llvm.experimental.constrained.fcmps(double %x, double 0.0, metadata !"ogt", metadata !"fpexcept.strict")
  call i32 @feclearexcept(i32 61)
  %choice = select i1 %c, i32 64, i32 128
  %raised = call i32 @fetestexcept(i32 61)
  %r = or i32 %raised, %choice
  ret i32 %r
}
; RUN: nan -> 128
; RUN: 1.0 -> 64

define i32 @unused_intrinsic_still_signals(<4 x float> %x) strictfp {
  call i32 @feclearexcept(i32 61)
  call i32 @llvm.x86.sse.comilt.ss(<4 x float> %x, <4 x float> %x)
  %r = call i32 @fetestexcept(i32 61)
  ret i32 %r
}
; RUN: nan -> 1
; RUN: <1.0, nan, nan, nan> -> 0

define i32 @quiet_compares(<4 x float> %x, fp128 %y) strictfp {
  call i32 @feclearexcept(i32 61)
  call i32 @llvm.x86.sse.ucomilt.ss(<4 x float> %x, <4 x float> %x)
  call <4 x i1> @llvm.experimental.constrained.fcmp(<4 x float> %x, <4 x float> zeroinitializer, metadata !"olt", metadata !"fpexcept.strict")
  call i1 @llvm.experimental.constrained.fcmp(fp128 %y, fp128 %y, metadata !"oge", metadata !"fpexcept.strict")
  call <4 x float> @llvm.experimental.constrained.maximum(<4 x float> %x, <4 x float> zeroinitializer, metadata !"fpexcept.strict")
  %r = call i32 @fetestexcept(i32 61)
  ret i32 %r
}
; RUN: nan, nan -> 0

define i32 @classifying_raises_nothing(float %x) strictfp {
  call i32 @feclearexcept(i32 61)
  %is_nan = call i1 @llvm.is.fpclass(float %x, i32 3)
  %raised = call i32 @fetestexcept(i32 61)
  %r = select i1 %is_nan, i32 %raised, i32 -1
  ret i32 %r
}
; RUN: 0x7fa00000 -> 0

define i32 @integer_code_raises_nothing(<4 x i32> %x, <4 x i32> %y, ptr %out) strictfp {
  call i32 @feclearexcept(i32 61)
  %q = udiv <4 x i32> %x, %y
  %zeros = call <4 x i32> @llvm.ctlz(<4 x i32> %x, i1 false)
  %sum = add <4 x i32> %q, %zeros
  store <4 x i32> %sum, ptr %out
  %r = call i32 @fetestexcept(i32 61)
  ret i32 %r
}
; RUN: <1, 0, 0x7f000001, 0x10000>, <3, 3, 0x7f000000, 0x8000>, &i32[0, 0, 0, 0 => 31, 32, 2, 17] -> 0

; The other lanes of the register hold what no `half` does.
define i32 @scalar_half_converts_one_lane(<4 x float> %x) strictfp {
  call i32 @feclearexcept(i32 61)
  %first = extractelement <4 x float> %x, i64 0
  call half @llvm.experimental.constrained.fptrunc(float %first, metadata !"round.dynamic", metadata !"fpexcept.strict")
  %r = call i32 @fetestexcept(i32 61)
  ret i32 %r
}
; RUN: <1.0, 0.1, 1e30, 0.1> -> 0

; Squaring once more than the result needs would overflow.
define i32 @power_does_no_extra_work(float %x) strictfp {
  call i32 @feclearexcept(i32 61)
  call float @llvm.experimental.constrained.powi(float %x, i32 2, metadata !"round.dynamic", metadata !"fpexcept.strict")
  %r = call i32 @fetestexcept(i32 61)
  ret i32 %r
}
; RUN: 0x5d800000 -> 0

define double @wide_negative_rounded_down(i200 %x) strictfp {
  call void @llvm.set.rounding(i32 3)
  %r = call double @llvm.experimental.constrained.sitofp(i200 %x, metadata !"round.dynamic", metadata !"fpexcept.strict")
  call void @llvm.set.rounding(i32 1)
  ret double %r
}
; RUN: -9007199254740993 -> -9007199254740994.0
