; Constrained operations are right in every rounding mode, and raise no stray exception. See strict.c.

define double @from_unsigned(i64 %x) strictfp {
  %r = call double @llvm.experimental.constrained.uitofp.f64.i64(i64 %x, metadata !"round.dynamic", metadata !"fpexcept.strict")
  ret double %r
}

define i64 @to_unsigned(double %x) strictfp {
  %r = call i64 @llvm.experimental.constrained.fptoui.i64.f64(double %x, metadata !"fpexcept.strict")
  ret i64 %r
}

define i64 @half_to_unsigned(float %x) strictfp {
  %half = call half @llvm.experimental.constrained.fptrunc.f16.f32(float %x, metadata !"round.dynamic", metadata !"fpexcept.strict")
  %r = call i64 @llvm.experimental.constrained.fptoui.i64.f16(half %half, metadata !"fpexcept.strict")
  ret i64 %r
}

define double @nearest_away(double %x) strictfp {
  %r = call double @llvm.experimental.constrained.round.f64(double %x, metadata !"fpexcept.strict")
  ret double %r
}

define double @greater_number(double %x, double %y) strictfp {
  %r = call double @llvm.experimental.constrained.maxnum.f64(double %x, double %y, metadata !"fpexcept.strict")
  ret double %r
}

define double @lesser_number(double %x, double %y) strictfp {
  %r = call double @llvm.experimental.constrained.minnum.f64(double %x, double %y, metadata !"fpexcept.strict")
  ret double %r
}

define zeroext i1 @is_less(x86_fp80 %x, x86_fp80 %y) strictfp {
  %r = call i1 @llvm.experimental.constrained.fcmps.f80(x86_fp80 %x, x86_fp80 %y, metadata !"olt", metadata !"fpexcept.strict")
  ret i1 %r
}

; A whole register would also divide 0 by 0.
define void @divide_pair(ptr %p, ptr %q) strictfp {
  %x = load <2 x float>, ptr %p
  %y = load <2 x float>, ptr %q
  %r = call <2 x float> @llvm.experimental.constrained.fdiv.v2f32(<2 x float> %x, <2 x float> %y, metadata !"round.dynamic", metadata !"fpexcept.strict")
  store <2 x float> %r, ptr %p
  ret void
}

define <4 x float> @divide_four(<4 x float> %x, <4 x float> %y) strictfp {
  %r = call <4 x float> @llvm.experimental.constrained.fdiv.v4f32(<4 x float> %x, <4 x float> %y, metadata !"round.dynamic", metadata !"fpexcept.strict")
  ret <4 x float> %r
}
; RUN: <1.0, 2.0, 3.0, 4.0>, 2.0 -> <0.5, 1.0, 1.5, 2.0>
; HAS: vdivps
