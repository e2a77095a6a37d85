; Intrinsics that lowering expands by itself.

define <2 x half> @remainder(<2 x half> %a, <2 x half> %b) {
  %r = frem <2 x half> %a, %b
  ret <2 x half> %r
}
; RUN: <7, -7.5>, <4, 2> -> <3, -1.5>

define { double, i32 } @split(double %x) {
  %r = call { double, i32 } @llvm.frexp.f64.i32(double %x)
  ret { double, i32 } %r
}
; RUN: 48 -> {0.75, 6}

define { <2 x float>, <2 x float> } @fractions(<2 x float> %x) {
  %r = call { <2 x float>, <2 x float> } @llvm.modf.v2f32(<2 x float> %x)
  ret { <2 x float>, <2 x float> } %r
}
; RUN: <2.5, -7.25> -> {<0.5, -0.25>, <2, -7>}

define double @huge_exponent(double %x, i64 %n) {
  %r = call double @llvm.ldexp.f64.i64(double %x, i64 %n)
  ret double %r
}
; RUN: 3, 2 -> 12
; RUN: 3, 0x100000000 -> inf

define x86_fp80 @inverse_cube(x86_fp80 %x) {
  %r = call x86_fp80 @llvm.powi.f80.i32(x86_fp80 %x, i32 -3)
  ret x86_fp80 %r
}
; RUN: 2 -> 0.125
; LACKS: __powi

; In order, the 1 is lost in the first sum.
define float @ordered_sum(float %start, <4 x float> %v) {
  %r = call float @llvm.vector.reduce.fadd.v4f32(float %start, <4 x float> %v)
  ret float %r
}
; RUN: 1e30, <1, -1e30, 2, 3> -> 5

define float @fuses(float %x, float %z) {
  %r = call float @llvm.fmuladd.f32(float %x, float %x, float %z)
  ret float %r
}
; RUN: 1.000244140625, -1.00048828125 -> 0x33800000

define float @does_not_fuse(float %x, float %z) "target-cpu"="x86-64" {
  %r = call float @llvm.fmuladd.f32(float %x, float %x, float %z)
  ret float %r
}
; RUN: 1.000244140625, -1.00048828125 -> 0

define i8 @fixed_product(i8 %a, i8 %b) {
  %r = call i8 @llvm.smul.fix.sat.i8(i8 %a, i8 %b, i32 4)
  ret i8 %r
}
; RUN: 24, -32 -> -48
; RUN: 127, 127 -> 127
; RUN: -128, 127 -> -128

define i16 @fixed_quotient(i16 %a, i16 %b) {
  %r = call i16 @llvm.sdiv.fix.i16(i16 %a, i16 %b, i32 8)
  ret i16 %r
}
; RUN: 768, 512 -> 384
; RUN: -768, 512 -> -384

define i8 @carryless(i8 %a, i8 %b) {
  %r = call i8 @llvm.clmul.i8(i8 %a, i8 %b)
  ret i8 %r
}
; RUN: 7, 3 -> 9

define <4 x i32> @compress(<4 x i32> %v, <4 x i32> %keys) {
  %on = icmp ne <4 x i32> %keys, zeroinitializer
  %r = call <4 x i32> @llvm.experimental.vector.compress.v4i32(<4 x i32> %v, <4 x i1> %on, <4 x i32> <i32 5, i32 6, i32 7, i32 8>)
  ret <4 x i32> %r
}
; RUN: <1, 2, 3, 4>, <0, 1, 0, 1> -> <2, 4, 7, 8>

define <4 x i32> @splice(<4 x i32> %a, <4 x i32> %b) {
  %joined = call <4 x i32> @llvm.vector.splice.v4i32(<4 x i32> %a, <4 x i32> %b, i32 -1)
  %r = call <4 x i32> @llvm.vector.reverse.v4i32(<4 x i32> %joined)
  ret <4 x i32> %r
}
; RUN: <1, 2, 3, 4>, <5, 6, 7, 8> -> <7, 6, 5, 4>

declare i32 @fesetround(i32)
declare double @sqrt(double)
declare ptr @__errno_location()

; The two divisions look alike, but the rounding mode changes between them.
define i1 @rounding_modes_differ(double %a, double %b) strictfp {
  call i32 @fesetround(i32 2048) strictfp
  %up = call double @llvm.experimental.constrained.fdiv.f64(double %a, double %b, metadata !"round.dynamic", metadata !"fpexcept.strict")
  call i32 @fesetround(i32 1024) strictfp
  %down = call double @llvm.experimental.constrained.fdiv.f64(double %a, double %b, metadata !"round.dynamic", metadata !"fpexcept.strict")
  call i32 @fesetround(i32 0) strictfp
  %r = call i1 @llvm.experimental.constrained.fcmps.f64(double %up, double %down, metadata !"ogt", metadata !"fpexcept.strict")
  ret i1 %r
}
; RUN: 1, 3 -> true

define { double, i32 } @root_sets_errno(double %x) {
  %errno = call ptr @__errno_location()
  store i32 0, ptr %errno
  %root = call double @sqrt(double %x)
  %code = load i32, ptr %errno
  %half = insertvalue { double, i32 } poison, double %root, 0
  %r = insertvalue { double, i32 } %half, i32 %code, 1
  ret { double, i32 } %r
}
; RUN: 9 -> {3, 0}
; RUN: -1 -> {nan, 33}
; HAS: vsqrtsd

; `fegetround` reads the x87's mode, and `llvm.get.rounding` that of SSE.
declare i32 @fegetround()

define [2 x i32] @set_rounding(i32 %mode) strictfp {
  call void @llvm.set.rounding(i32 %mode)
  %sse = call i32 @llvm.get.rounding()
  %x87 = call i32 @fegetround()
  call void @llvm.set.rounding(i32 1)
  %half = insertvalue [2 x i32] poison, i32 %sse, 0
  %r = insertvalue [2 x i32] %half, i32 %x87, 1
  ret [2 x i32] %r
}
; RUN: 0 -> [0, 0xc00]
; RUN: 2 -> [2, 0x800]
; RUN: 3 -> [3, 0x400]

define i1 @cycles_pass() {
  %before = call i64 @llvm.readcyclecounter()
  %after = call i64 @llvm.readcyclecounter()
  %r = icmp ne i64 %before, %after
  ret i1 %r
}
; HAS: rdtsc

define { i1, i1, i1 } @manifest_constants() {
  %numbers = call i1 @llvm.is.constant.v2i32(<2 x i32> <i32 1, i32 2>)
  %cast = call i1 @llvm.is.constant.p0(ptr inttoptr (i64 8 to ptr))
  %address = call i1 @llvm.is.constant.v2p0(<2 x ptr> <ptr null, ptr @manifest_constants>)
  %a = insertvalue { i1, i1, i1 } poison, i1 %numbers, 0
  %b = insertvalue { i1, i1, i1 } %a, i1 %cast, 1
  %c = insertvalue { i1, i1, i1 } %b, i1 %address, 2
  ret { i1, i1, i1 } %c
}
; RUN: -> {true, true, false}
