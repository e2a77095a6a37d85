; (1 + 2^-30) * (1 - 2^-30) - 1 is -2^-60 if it rounds once, and 0 if twice.
; FLAGS: -fp-contract=off

define double @product_plus(double %a, double %b, double %c) {
  %product = fmul double %a, %b
  %r = fadd double %product, %c
  ret double %r
}
; RUN: 0x3ff0000000400000, 0x3fefffffff800000, -1.0 -> 0.0

define double @multiply_add(double %a, double %b, double %c) {
  %r = call double @llvm.fmuladd.f64(double %a, double %b, double %c)
  ret double %r
}
; RUN: 0x3ff0000000400000, 0x3fefffffff800000, -1.0 -> 0.0

; ---
; FLAGS: -fp-contract=on

define double @product_plus(double %a, double %b, double %c) {
  %product = fmul double %a, %b
  %r = fadd double %product, %c
  ret double %r
}
; RUN: 0x3ff0000000400000, 0x3fefffffff800000, -1.0 -> 0.0

define double @multiply_add(double %a, double %b, double %c) {
  %r = call double @llvm.fmuladd.f64(double %a, double %b, double %c)
  ret double %r
}
; RUN: 0x3ff0000000400000, 0x3fefffffff800000, -1.0 -> 0xbc30000000000000

; ---
; FLAGS: -fp-contract=fast

define double @product_plus(double %a, double %b, double %c) {
  %product = fmul double %a, %b
  %r = fadd double %product, %c
  ret double %r
}
; HAS: vfmadd

define double @multiply_add(double %a, double %b, double %c) {
  %r = call double @llvm.fmuladd.f64(double %a, double %b, double %c)
  ret double %r
}
; RUN: 0x3ff0000000400000, 0x3fefffffff800000, -1.0 -> 0xbc30000000000000
