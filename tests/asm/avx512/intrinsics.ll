; FLAGS: -mcpu=icelake-client
; NEEDS: avx512

define void @shift_of_words(ptr %p) {
  %x = load <32 x i16>, ptr %p, align 2
  %r = call <32 x i16> @llvm.x86.avx512.pslli.w.512(<32 x i16> %x, i32 2)
  store <32 x i16> %r, ptr %p, align 2
  ret void
}
; RUN: &i16[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31 => 0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44, 48, 52, 56, 60, 64, 68, 72, 76, 80, 84, 88, 92, 96, 100, 104, 108, 112, 116, 120, 124]
; HAS: zmm

define void @masked_conversion(ptr %p, ptr %q, i16 %on) {
  %x = load <16 x float>, ptr %p, align 4
  %r = call <16 x i32> @llvm.x86.avx512.mask.cvtps2dq.512(<16 x float> %x, <16 x i32> splat (i32 9), i16 %on, i32 4)
  store <16 x i32> %r, ptr %q, align 4
  ret void
}
; RUN: &float[0.75, 1.75, 2.75, 3.75, 4.75, 5.75, 6.75, 7.75, 8.75, 9.75, 10.75, 11.75, 12.75, 13.75, 14.75, 15.75], &i32[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 => 1, 2, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 16], 0x8103

define <4 x i32> @majority(<4 x i32> %a, <4 x i32> %b, <4 x i32> %c) {
  %r = call <4 x i32> @llvm.x86.avx512.pternlog.d.128(<4 x i32> %a, <4 x i32> %b, <4 x i32> %c, i32 232)
  ret <4 x i32> %r
}
; RUN: 0xf0, 0xcc, 0xaa -> 232

define <4 x i32> @truth_table(<4 x i32> %a, <4 x i32> %b, <4 x i32> %c) {
  %r = call <4 x i32> @llvm.x86.avx512.pternlog.d.128(<4 x i32> %a, <4 x i32> %b, <4 x i32> %c, i32 86)
  ret <4 x i32> %r
}
; RUN: 0xf0, 0xcc, 0xaa -> 86

define <16 x float> @rounds_down(<16 x float> %x, <16 x float> %y) {
  %r = call <16 x float> @llvm.x86.avx512.add.ps.512(<16 x float> %x, <16 x float> %y, i32 9)
  ret <16 x float> %r
}
; RUN: 1.0, -1e-30 -> 0x3f7fffff
; ASM: vaddps {rd-sae}, %zmm1, %zmm0, %zmm0
; ASM: retq

define <4 x i32> @compress(<4 x i32> %x, <4 x i1> %on) {
  %r = call <4 x i32> @llvm.x86.avx512.mask.compress.v4i32(<4 x i32> %x, <4 x i32> splat (i32 9), <4 x i1> %on)
  ret <4 x i32> %r
}
; RUN: <1, 2, 3, 4>, <false, true, false, true> -> <2, 4, 9, 9>

define <8 x i64> @assembly(<8 x i64> %x, i8 %on) {
  %r = call <8 x i64> asm "vpaddq $1, $1, $0 {$2} {z}", "=v,v,^Yk"(<8 x i64> %x, i8 %on)
  ret <8 x i64> %r
}
; RUN: 3, 0x81 -> <6, 0, 0, 0, 0, 0, 0, 6>

define i16 @mask_out_of_assembly(<16 x i32> %x) {
  %r = call i16 asm "vptestmd $1, $1, $0", "=k,v"(<16 x i32> %x)
  ret i16 %r
}
; RUN: <0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15> -> 0xfffe

define <8 x i16> @expand(<8 x i16> %x, i8 %bits) {
  %on = bitcast i8 %bits to <8 x i1>
  %r = call <8 x i16> @llvm.x86.avx512.mask.expand.v8i16(<8 x i16> %x, <8 x i16> zeroinitializer, <8 x i1> %on)
  ret <8 x i16> %r
}
; RUN: <1, 2, 3, 4, 5, 6, 7, 8>, 0xa2 -> <0, 1, 0, 0, 0, 2, 0, 3>

; rustc still gives these their masks as integers.
define <2 x i64> @gathers_and_scatters_by_an_integer(ptr %p, <2 x i64> %at, i8 %on) {
  %r = call <2 x i64> @llvm.x86.avx512.gather3div2.di(<2 x i64> splat (i64 -1), ptr %p, <2 x i64> %at, i8 %on, i32 8)
  call void @llvm.x86.avx512.scatterdiv2.di(ptr %p, i8 %on, <2 x i64> %at, <2 x i64> splat (i64 9), i32 8)
  ret <2 x i64> %r
}
; RUN: &i64[5, 6, 7 => 5, 6, 9], <2, 0>, 0xfd -> <7, -1>
