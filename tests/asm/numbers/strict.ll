; Constrained conversions are right in every rounding mode, and raise no stray exception. See strict.c.

define double @from_unsigned(i64 %x) strictfp {
  %r = call double @llvm.experimental.constrained.uitofp.f64.i64(i64 %x, metadata !"round.dynamic", metadata !"fpexcept.strict")
  ret double %r
}

define i64 @to_unsigned(double %x) strictfp {
  %r = call i64 @llvm.experimental.constrained.fptoui.i64.f64(double %x, metadata !"fpexcept.strict")
  ret i64 %r
}
