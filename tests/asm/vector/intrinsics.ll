; One intrinsic for each way of lowering them.

define <8 x i16> @shift_by_scalar(<8 x i16> %a, i32 %n) {
  %r = call <8 x i16> @llvm.x86.sse2.psrai.w(<8 x i16> %a, i32 %n)
  ret <8 x i16> %r
}
; RUN: -64, 3 -> -8
; RUN: -64, 256 -> -1

define <4 x i32> @shift_out(<4 x i32> %a) {
  %r = call <4 x i32> @llvm.x86.avx2.psllv.d(<4 x i32> %a, <4 x i32> <i32 1, i32 32, i32 31, i32 -1>)
  ret <4 x i32> %r
}
; RUN: 1 -> <2, 0, -2147483648, 0>

define <4 x float> @constant_permutation(<4 x float> %a) {
  %r = call <4 x float> @llvm.x86.avx.vpermilvar.ps(<4 x float> %a, <4 x i32> <i32 5, i32 1, i32 7, i32 3>)
  ret <4 x float> %r
}
; RUN: <1.0, 2.0, 3.0, 4.0> -> <2.0, 2.0, 4.0, 4.0>
; LACKS: (%rip)

define i32 @ordered_equal(<4 x float> %a, <4 x float> %b) {
  %r = call i32 @llvm.x86.sse.comieq.ss(<4 x float> %a, <4 x float> %b)
  ret i32 %r
}
; RUN: 1.0, 1.0 -> 1
; RUN: 1.0, 2.0 -> 0
; RUN: nan, nan -> 0

define i32 @find_any(<16 x i8> %set, i32 %size, <16 x i8> %text, i32 %length) {
  %r = call i32 @llvm.x86.sse42.pcmpestri128(<16 x i8> %set, i32 %size, <16 x i8> %text, i32 %length, i8 0)
  ret i32 %r
}
; RUN: 77, 1, <0, 1, 127, -128, -1, 77, -100, 5, 64, -64, 33, 2, -2, 99, -7, 126>, 16 -> 5
; RUN: 77, 1, <0, 1, 127, -128, -1, 77, -100, 5, 64, -64, 33, 2, -2, 99, -7, 126>, 5 -> 16

define <4 x i32> @gather(ptr %p, <4 x i32> %i, <4 x i32> %on) {
  %middle = getelementptr i32, ptr %p, i64 2
  %r = call <4 x i32> @llvm.x86.avx2.gather.d.d(<4 x i32> %on, ptr %middle, <4 x i32> %i, <4 x i32> %on, i8 4)
  ret <4 x i32> %r
}
; RUN: &i32[10, 11, 12, 13], <-2, 1, 999999999, 0>, <-1, -1, 7, -1> -> <10, 13, 7, 12>

define i64 @enabled_state() {
  %state = call i64 @llvm.x86.xgetbv(i32 0)
  %r = and i64 %state, 7
  ret i64 %r
}
; RUN: -> 7

define <4 x i32> @every_lane_shifted_out(<4 x i32> %x) {
  %r = call <4 x i32> @llvm.x86.avx2.psrlv.d(<4 x i32> %x, <4 x i32> splat (i32 32))
  ret <4 x i32> %r
}
; RUN: -1 -> 0

define <16 x i8> @bytes_picked_and_cleared(<16 x i8> %x) {
  %r = call <16 x i8> @llvm.x86.ssse3.pshuf.b.128(<16 x i8> %x, <16 x i8> <i8 -128, i8 17, i8 -1, i8 127, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 2>)
  ret <16 x i8> %r
}
; RUN: <1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16> -> <0, 2, 0, 16, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 3>

; The instruction faults unless its three vectors are in three registers.
define <4 x i32> @gather_with_one_vector_thrice(ptr %p, <4 x i32> %i) {
  %end = getelementptr i32, ptr %p, i64 4
  %r = call <4 x i32> @llvm.x86.avx2.gather.d.d(<4 x i32> %i, ptr %end, <4 x i32> %i, <4 x i32> %i, i8 4)
  ret <4 x i32> %r
}
; RUN: &i32[10, 11, 12, 13], <-1, 7, -4, 0> -> <13, 7, 10, 0>

; The offset from %p is too far for a displacement, and the indices come back by as much.
define <2 x i64> @gather_from_afar(ptr %p, <2 x i64> %i) {
  %far = getelementptr i8, ptr %p, i64 8589934592
  %r = call <2 x i64> @llvm.x86.avx2.gather.q.q(<2 x i64> undef, ptr %far, <2 x i64> %i, <2 x i64> splat (i64 -1), i8 8)
  ret <2 x i64> %r
}
; RUN: &i64[10, 11], <-1073741823, -1073741824> -> <11, 10>

define i32 @deposited_bits_are_known(i32 %x) {
  %deposited = call i32 @llvm.x86.bmi.pdep.32(i32 %x, i32 240)
  %r = and i32 %deposited, 255
  ret i32 %r
}
; RUN: 0xf5 -> 0x50
; LACKS: movz

define i32 @extracted_bits_are_known(i32 %x) {
  %extracted = call i32 @llvm.x86.bmi.pext.32(i32 %x, i32 61680)
  %r = and i32 %extracted, 255
  ret i32 %r
}
; RUN: 0x12345678 -> 0x57
; LACKS: movz

; ---

define void @without_feature(<2 x i64> %a) {
  %r = call <2 x i64> @llvm.x86.aesni.aesimc(<2 x i64> %a) ; ERROR: needs the feature aes
  ret void
}

; ---

define void @only_avx512(<4 x i32> %a) {
  %r = call <4 x i32> @llvm.x86.avx512.conflict.d.128(<4 x i32> %a) ; ERROR: llvm.x86.avx512.conflict.d.128
  ret void
}

; ---

define void @own_rounding() "target-features"="+avx512f,+avx512bw,+evex512" {
  %r = call <16 x float> @llvm.x86.avx512.add.ps.512(<16 x float> zeroinitializer, <16 x float> zeroinitializer, i32 5) ; ERROR: cannot have the rounding mode 5
  ret void
}

; ---

define void @wrong_types(i32 %a) {
  %r = call i32 @llvm.x86.sse2.pavg.b(i32 %a, i32 %a) ; ERROR: wrong types
  ret void
}

; ---

define <4 x i32> @wrong_scale(ptr %p, <4 x i32> %i) {
  %r = call <4 x i32> @llvm.x86.avx2.gather.d.d(<4 x i32> %i, ptr %p, <4 x i32> %i, <4 x i32> %i, i8 3) ; ERROR: needs a scale of 1, 2, 4 or 8
  ret <4 x i32> %r
}
