; A reload folds into the second source. Where that takes an exchange, the two must be alike.

define internal <4 x float> @tens() noinline {
  ret <4 x float> <float 10.0, float 20.0, float 30.0, float 40.0>
}

; `vaddss` takes its other lanes from the first source, which is the one that was spilled.
define <4 x float> @low_lane(<4 x float> %x) {
  %y = call <4 x float> @tens()
  %sum = fadd <4 x float> %x, %y
  %r = shufflevector <4 x float> %sum, <4 x float> %x, <4 x i32> <i32 0, i32 5, i32 6, i32 7>
  ret <4 x float> %r
}
; RUN: <1.0, 2.0, 3.0, 4.0> -> <11.0, 2.0, 3.0, 4.0>
; HAS: vaddss

define <4 x float> @all_lanes(<4 x float> %x) {
  %y = call <4 x float> @tens()
  %r = fadd <4 x float> %x, %y
  ret <4 x float> %r
}
; RUN: <1.0, 2.0, 3.0, 4.0> -> <11.0, 22.0, 33.0, 44.0>
; HAS: vaddps (%rsp)
