; MMX's intrinsics, and names that LLVM has retired.

define <8 x i8> @saturating_sum(<8 x i8> %a, <8 x i8> %b) {
  %x = bitcast <8 x i8> %a to x86_mmx
  %y = bitcast <8 x i8> %b to x86_mmx
  %s = call x86_mmx @llvm.x86.mmx.padds.b(x86_mmx %x, x86_mmx %y)
  %r = bitcast x86_mmx %s to <8 x i8>
  ret <8 x i8> %r
}
; RUN: <100, -100, 1, 2, 3, 4, 5, 6>, <100, -100, 1, 1, 1, 1, 1, 1> -> <127, -128, 2, 3, 4, 5, 6, 7>
; LACKS: %mm

define <1 x i64> @pack(<1 x i64> %a, <1 x i64> %b) {
  %r = call <1 x i64> @llvm.x86.mmx.packuswb(<1 x i64> %a, <1 x i64> %b)
  ret <1 x i64> %r
}
; RUN: <0x0004ffff01000001>, <0x0008000700060005> -> <0x080706050400ff01>

define <1 x i64> @unpack_high(<1 x i64> %a, <1 x i64> %b) {
  %r = call <1 x i64> @llvm.x86.mmx.punpckhbw(<1 x i64> %a, <1 x i64> %b)
  ret <1 x i64> %r
}
; RUN: <0x0706050403020100>, <0x1716151413121110> -> <0x1707160615051404>

define <1 x i64> @lookup_ignores_bit_3(<1 x i64> %a, <1 x i64> %b) {
  %r = call <1 x i64> @llvm.x86.ssse3.pshuf.b(<1 x i64> %a, <1 x i64> %b)
  ret <1 x i64> %r
}
; RUN: <0x1716151413121110>, <0x800f090807020100> -> <0x0017111017121110>

define <1 x i64> @align(<1 x i64> %a, <1 x i64> %b) {
  %r = call <1 x i64> @llvm.x86.mmx.palignr.b(<1 x i64> %a, <1 x i64> %b, i8 3)
  ret <1 x i64> %r
}
; RUN: <0x1716151413121110>, <0x0706050403020100> -> <0x1211100706050403>

define i32 @signs(<1 x i64> %a) {
  %r = call i32 @llvm.x86.mmx.pmovmskb(<1 x i64> %a)
  ret i32 %r
}
; RUN: <0x8000000000008080> -> 0x83

define <4 x float> @convert_into(<4 x float> %kept, <1 x i64> %a) {
  %r = call <4 x float> @llvm.x86.sse.cvtpi2ps(<4 x float> %kept, <1 x i64> %a)
  ret <4 x float> %r
}
; RUN: <1.0, 2.0, 3.0, 4.0>, <0xffffffff00000009> -> <9.0, -1.0, 3.0, 4.0>

define void @masked_store(<1 x i64> %a, <1 x i64> %mask, ptr %p) {
  call void @llvm.x86.mmx.maskmovq(<1 x i64> %a, <1 x i64> %mask, ptr %p)
  ret void
}
; RUN: <0x0807060504030201>, <0x8000>, &i8[0, 0, 0 => 0, 2, 0]

define <8 x i16> @retired_maximum(<8 x i16> %a, <8 x i16> %b) {
  %r = call <8 x i16> @llvm.x86.sse2.pmaxs.w(<8 x i16> %a, <8 x i16> %b)
  ret <8 x i16> %r
}
; RUN: <-1, 2, -3, 4, -5, 6, -7, 8>, 0 -> <0, 2, 0, 4, 0, 6, 0, 8>

define <4 x float> @retired_multiply_add(<4 x float> %a, <4 x float> %b, <4 x float> %c) {
  %r = call <4 x float> @llvm.x86.fma.vfnmadd.ss(<4 x float> %a, <4 x float> %b, <4 x float> %c)
  ret <4 x float> %r
}
; RUN: <2.0, 5.0, 6.0, 7.0>, 3.0, 10.0 -> <4.0, 5.0, 6.0, 7.0>

define i64 @mmx_insert_reads_two_bits(i64 %words, i32 %x) {
  %v = bitcast i64 %words to <1 x i64>
  %inserted = call <1 x i64> @llvm.x86.mmx.pinsr.w(<1 x i64> %v, i32 %x, i32 5)
  %r = bitcast <1 x i64> %inserted to i64
  ret i64 %r
}
; RUN: 0, 7 -> 0x70000
