; Prints the dot product of two vectors of eight floats.

@format = private constant [10 x i8] c"dot = %g\0A\00"

declare i32 @printf(ptr, ...)

define float @dot(<8 x float> %a, <8 x float> %b) {
  %products = fmul <8 x float> %a, %b
  %sum = call reassoc float @llvm.vector.reduce.fadd.v8f32(float -0.0, <8 x float> %products)
  ret float %sum
}

define i32 @main() {
  %dot = call float @dot(
    <8 x float> <float 1.0, float 2.0, float 3.0, float 4.0, float 5.0, float 6.0, float 7.0, float 8.0>,
    <8 x float> splat (float 0.5))
  %wide = fpext float %dot to double
  call i32 (ptr, ...) @printf(ptr @format, double %wide)
  ret i32 0
}
