; Constrained conversions of vectors keep to the rounding mode, and their padding raises nothing.

declare i32 @fesetround(i32)
declare i32 @feclearexcept(i32)
declare i32 @fetestexcept(i32)

define <4 x double> @quadwords_rounded_down(<4 x i64> %x) strictfp {
  call i32 @fesetround(i32 1024) strictfp
  %r = call <4 x double> @llvm.experimental.constrained.sitofp(<4 x i64> %x, metadata !"round.dynamic", metadata !"fpexcept.strict")
  call i32 @fesetround(i32 0) strictfp
  ret <4 x double> %r
}
; RUN: <0, 1, -1, 9007199254740995> -> <0.0, 1.0, -1.0, 9007199254740994.0>

define <4 x double> @unsigned_rounded_down(<4 x i32> %x) strictfp {
  call i32 @fesetround(i32 1024) strictfp
  %r = call <4 x double> @llvm.experimental.constrained.uitofp(<4 x i32> %x, metadata !"round.dynamic", metadata !"fpexcept.strict")
  call i32 @fesetround(i32 0) strictfp
  ret <4 x double> %r
}
; RUN: <0, 1, 2, -1> -> <0.0, 1.0, 2.0, 4294967295.0>

define i32 @exceptions_of_three_lanes(<4 x float> %x) strictfp {
  call i32 @feclearexcept(i32 61) strictfp
  %three = shufflevector <4 x float> %x, <4 x float> poison, <3 x i32> <i32 0, i32 1, i32 2>
  %whole = call <3 x i32> @llvm.experimental.constrained.fptosi(<3 x float> %three, metadata !"fpexcept.strict")
  %r = call i32 @fetestexcept(i32 61) strictfp
  ret i32 %r
}
; RUN: <1.0, 2.0, 3.0, nan> -> 0
; RUN: <1.0, 2.0, nan, 4.0> -> 1
