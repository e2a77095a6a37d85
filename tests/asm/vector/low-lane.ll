; An operation on lane 0 whose other lanes are kept is one scalar instruction.

define <4 x float> @from_a_vector_sum(<4 x float> %x, <4 x float> %y) {
  %sum = fadd <4 x float> %y, %x
  %r = shufflevector <4 x float> %sum, <4 x float> %x, <4 x i32> <i32 0, i32 5, i32 6, i32 7>
  ret <4 x float> %r
}
; RUN: <1.0, 2.0, 3.0, 4.0>, 10.0 -> <11.0, 2.0, 3.0, 4.0>
; ASM: vaddss %xmm1, %xmm0, %xmm0
; ASM: retq

define <2 x double> @divisor_is_not_kept(<2 x double> %x, <2 x double> %y) {
  %ratio = fdiv <2 x double> %y, %x
  %r = shufflevector <2 x double> %ratio, <2 x double> %x, <2 x i32> <i32 0, i32 3>
  ret <2 x double> %r
}
; RUN: <2.0, 5.0>, 1.0 -> <0.5, 5.0>

define <2 x double> @root(<2 x double> %x, double %y) {
  %root = call double @llvm.sqrt(double %y)
  %r = insertelement <2 x double> %x, double %root, i64 0
  ret <2 x double> %r
}
; RUN: <1.0, 2.0>, 9.0 -> <3.0, 2.0>
; ASM: vsqrtsd %xmm1, %xmm0, %xmm0
; ASM: retq

define <4 x float> @rounded_down(<4 x float> %x, float %y) {
  %whole = call float @llvm.floor(float %y)
  %r = insertelement <4 x float> %x, float %whole, i64 0
  ret <4 x float> %r
}
; RUN: 7.0, -1.5 -> <-2.0, 7.0, 7.0, 7.0>
; ASM: vroundss $9, %xmm1, %xmm0, %xmm0
; ASM: retq

define <4 x float> @from_an_integer(<4 x float> %x, i64 %n) {
  %float = sitofp i64 %n to float
  %r = insertelement <4 x float> %x, float %float, i64 0
  ret <4 x float> %r
}
; RUN: 7.0, -3 -> <-3.0, 7.0, 7.0, 7.0>
; ASM: vcvtsi2ss %rdi, %xmm0, %xmm0
; ASM: retq

define <4 x float> @from_a_double(<4 x float> %x, double %y) {
  %single = fptrunc double %y to float
  %r = insertelement <4 x float> %x, float %single, i64 0
  ret <4 x float> %r
}
; RUN: 7.0, 0.5 -> <0.5, 7.0, 7.0, 7.0>
; ASM: vcvtsd2ss %xmm1, %xmm0, %xmm0
; ASM: retq

define <2 x double> @product_taken_away(<2 x double> %total, double %x, double %y) {
  %old = extractelement <2 x double> %total, i64 0
  %negated = fneg double %x
  %new = call double @llvm.fma(double %negated, double %y, double %old)
  %r = insertelement <2 x double> %total, double %new, i64 0
  ret <2 x double> %r
}
; RUN: <10.0, 1.0>, 2.0, 3.0 -> <4.0, 1.0>
; ASM: vfnmadd231sd %xmm2, %xmm1, %xmm0
; ASM: retq

define <4 x float> @alternating_with_negated_addend(<4 x float> %x, <4 x float> %y, <4 x float> %z) "target-features"="+fma" {
  %negated = fneg <4 x float> %z
  %r = call <4 x float> @llvm.x86.fma.vfmaddsub.ps(<4 x float> %x, <4 x float> %y, <4 x float> %negated)
  ret <4 x float> %r
}
; RUN: 2.0, 3.0, 1.0 -> <7.0, 5.0, 7.0, 5.0>
; ASM: vfmsubadd213ps %xmm2, %xmm1, %xmm0
; ASM: retq
