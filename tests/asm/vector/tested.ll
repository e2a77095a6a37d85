; A vector that is reduced only to be tested is never reduced.

define zeroext i1 @all_zero(<8 x i32> %x) {
  %any = call i32 @llvm.vector.reduce.or(<8 x i32> %x)
  %r = icmp eq i32 %any, 0
  ret i1 %r
}
; RUN: 0 -> true
; RUN: <0, 0, 0, 0, 0, 0, 0, 256> -> false
; ASM: vptest %ymm0, %ymm0
; ASM: sete %al
; ASM: vzeroupper
; ASM: retq

define zeroext i1 @any_flag(<16 x i16> %x) {
  %any = call i16 @llvm.vector.reduce.or(<16 x i16> %x)
  %flags = and i16 %any, 6
  %r = icmp ne i16 %flags, 0
  ret i1 %r
}
; RUN: 9 -> false
; RUN: 4 -> true
; ASM: vptest .LCPI_0(%rip), %ymm0
; ASM: setne %al
; ASM: vzeroupper
; ASM: retq

define zeroext i1 @none_negative(<4 x i64> %x) {
  %least = call i64 @llvm.vector.reduce.smin(<4 x i64> %x)
  %r = icmp sgt i64 %least, -1
  ret i1 %r
}
; RUN: <0, 1, 2, 3> -> true
; RUN: <0, 1, -2, 3> -> false
; ASM: vtestpd %ymm0, %ymm0
; ASM: sete %al
; ASM: vzeroupper
; ASM: retq

define zeroext i1 @any_above(<16 x i8> %x) {
  %greatest = call i8 @llvm.vector.reduce.smax(<16 x i8> %x)
  %r = icmp sgt i8 %greatest, 9
  ret i1 %r
}
; RUN: 9 -> false
; RUN: 10 -> true
; ASM: vpcmpgtb .LCPI_0(%rip), %xmm0, %xmm0
; ASM: vpmovmskb %xmm0, %edx
; ASM: testl %edx, %edx
; ASM: setne %al
; ASM: retq

define zeroext i1 @no_match_counted(<8 x i32> %x, <8 x i32> %y) {
  %equal = icmp eq <8 x i32> %x, %y
  %ones = zext <8 x i1> %equal to <8 x i32>
  %count = call i32 @llvm.vector.reduce.add(<8 x i32> %ones)
  %r = icmp eq i32 %count, 0
  ret i1 %r
}
; RUN: <1, 2, 3, 4, 5, 6, 7, 8>, 9 -> true
; RUN: <1, 2, 3, 4, 5, 6, 7, 8>, 8 -> false
; ASM: vpcmpeqd %ymm1, %ymm0, %ymm0
; ASM: vtestps %ymm0, %ymm0
; ASM: sete %al
; ASM: vzeroupper
; ASM: retq

define zeroext i1 @wide_integers_differ(ptr %p, <2 x i64> %x) {
  %stored = load i128, ptr %p
  %bits = bitcast <2 x i64> %x to i128
  %r = icmp ne i128 %stored, %bits
  ret i1 %r
}
; RUN: &i64[1, 2], <1, 2> -> false
; RUN: &i64[1, 2], <1, 3> -> true
; ASM: vpxor (%rdi), %xmm0, %xmm0
; ASM: vptest %xmm0, %xmm0
; ASM: setne %al
; ASM: retq

define zeroext i1 @wide_constant(ptr %p) {
  %stored = load i256, ptr %p
  %r = icmp eq i256 %stored, u0x7000000000000000000000000000000050000000000000003
  ret i1 %r
}
; RUN: &i64[3, 5, 0, 7] -> true
; RUN: &i64[3, 5, 1, 7] -> false
; HAS: vptest

define zeroext i1 @wide_integers_stay_scalar(ptr %p, ptr %q) noimplicitfloat {
  %x = load i128, ptr %p
  %y = load i128, ptr %q
  %r = icmp eq i128 %x, %y
  ret i1 %r
}
; RUN: &i64[1, 2], &i64[1, 2] -> true
; LACKS: xmm

define <4 x i32> @powers_of_two(<4 x i32> %x) {
  %count = call <4 x i32> @llvm.ctpop(<4 x i32> %x)
  %is_one = icmp eq <4 x i32> %count, splat (i32 1)
  %r = sext <4 x i1> %is_one to <4 x i32>
  ret <4 x i32> %r
}
; RUN: <0, 1, 6, 0x80000000> -> <0, -1, 0, -1>
; LACKS: vpshufb

define <4 x i32> @signed_multiples(<4 x i32> %x) {
  %rest = srem <4 x i32> %x, <i32 12, i32 -7, i32 8, i32 12>
  %divides = icmp eq <4 x i32> %rest, zeroinitializer
  %r = sext <4 x i1> %divides to <4 x i32>
  ret <4 x i32> %r
}
; RUN: <-2147483640, 2147483646, -2147483648, -2147483648> -> <-1, -1, -1, 0>
; RUN: <6, -8, 4, 0> -> <0, 0, 0, -1>
; LACKS: vpmuldq
