; `call`, `select` and `phi` take fast-math flags on arrays of floats or float vectors, nested to any
; depth, and on structs whose fields are all one such type. The flags belong to that one instruction.

define [2 x [2 x float]] @select_nested(i1 %c, [2 x [2 x float]] %a, [2 x [2 x float]] %b) {
  %r = select nnan ninf i1 %c, [2 x [2 x float]] %a, [2 x [2 x float]] %b
  ret [2 x [2 x float]] %r
}
; RUN: true, [[1, 2], [3, 4]], [[5, 6], [7, 8]] -> [[1, 2], [3, 4]]
; RUN: false, [[1, 2], [3, 4]], [[5, 6], [7, 8]] -> [[5, 6], [7, 8]]

define internal { <4 x float>, <4 x float> } @swapped({ <4 x float>, <4 x float> } %pair) {
  %a = extractvalue { <4 x float>, <4 x float> } %pair, 0
  %b = extractvalue { <4 x float>, <4 x float> } %pair, 1
  %half = insertvalue { <4 x float>, <4 x float> } poison, <4 x float> %b, 0
  %r = insertvalue { <4 x float>, <4 x float> } %half, <4 x float> %a, 1
  ret { <4 x float>, <4 x float> } %r
}

define { <4 x float>, <4 x float> } @call_struct({ <4 x float>, <4 x float> } %pair) {
  %r = tail call fast { <4 x float>, <4 x float> } @swapped({ <4 x float>, <4 x float> } %pair)
  ret { <4 x float>, <4 x float> } %r
}
; RUN: {<1, 2, 3, 4>, <5, 6, 7, 8>} -> {<5, 6, 7, 8>, <1, 2, 3, 4>}
; ASM: jmp swapped

define [2 x double] @phi_array(i1 %c, [2 x double] %a) {
entry:
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %r = phi nsz arcp [2 x double] [ %a, %entry ], [ [double 0.5, double -2.0], %other ]
  ret [2 x double] %r
}
; RUN: false, [1, 2] -> [1, 2]
; RUN: true, [1, 2] -> [0.5, -2]

; The product and the sum have no flags, so they round twice. Fused, this would give 2^-24.
define float @users_stay_strict(i1 %c, [2 x float] %a, [2 x float] %b) {
  %r = select contract reassoc i1 %c, [2 x float] %a, [2 x float] %b
  %x = extractvalue [2 x float] %r, 0
  %z = extractvalue [2 x float] %r, 1
  %square = fmul float %x, %x
  %sum = fadd float %square, %z
  ret float %sum
}
; RUN: true, [1.000244140625, -1.00048828125], 0 -> 0
; LACKS: vfmadd
; ---
define [2 x i32] @integer_array(i1 %c, [2 x i32] %a) {
  %r = select nnan i1 %c, [2 x i32] %a, [2 x i32] %a ; ERROR: fast-math
  ret [2 x i32] %r
}
; ---
define { float, double } @mixed_struct(i1 %c, { float, double } %a) {
  %r = select nnan i1 %c, { float, double } %a, { float, double } %a ; ERROR: fast-math
  ret { float, double } %r
}
