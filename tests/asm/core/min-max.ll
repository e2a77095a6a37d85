; Min and max give the same code as an intrinsic and as a select of a compare, and an index shares
; the compare of its value.

define i32 @intrinsic(i32 %x, i32 %y) {
  %r = call i32 @llvm.smin.i32(i32 %x, i32 %y)
  ret i32 %r
}
; RUN: -3, 2 -> -3
; RUN: 9, 2 -> 2
; ASM: movl %esi, %eax
; ASM: cmpl %esi, %edi
; ASM: cmovll %edi, %eax
; ASM: retq

define i32 @selected(i32 %x, i32 %y) {
  %less = icmp slt i32 %x, %y
  %r = select i1 %less, i32 %x, i32 %y
  ret i32 %r
}
; RUN: -3, 2 -> -3
; SAME: @intrinsic

define i32 @mirrored(i32 %x, i32 %y) {
  %not_less = icmp sle i32 %y, %x
  %r = select i1 %not_less, i32 %y, i32 %x
  ret i32 %r
}
; RUN: 9, 2 -> 2
; SAME: @intrinsic

define <8 x i16> @words_intrinsic(<8 x i16> %x, <8 x i16> %y) {
  %r = call <8 x i16> @llvm.umax.v8i16(<8 x i16> %y, <8 x i16> %x)
  ret <8 x i16> %r
}
; RUN: <1, -1, 5, 0, 7, 7, 7, 7>, 5 -> <5, -1, 5, 5, 7, 7, 7, 7>
; ASM: vpmaxuw %xmm1, %xmm0, %xmm0
; ASM: retq

define <8 x i16> @words_selected(<8 x i16> %x, <8 x i16> %y) {
  %below = icmp ult <8 x i16> %x, %y
  %r = select <8 x i1> %below, <8 x i16> %y, <8 x i16> %x
  ret <8 x i16> %r
}
; RUN: <1, -1, 5, 0, 7, 7, 7, 7>, 5 -> <5, -1, 5, 5, 7, 7, 7, 7>
; SAME: @words_intrinsic

; The second operand wins for a NaN and for two zeros, just as in the instruction.
define float @float_less(float %x, float %y) {
  %less = fcmp olt float %x, %y
  %r = select i1 %less, float %x, float %y
  ret float %r
}
; RUN: 1.0, 2.0 -> 1.0
; RUN: nan, 2.0 -> 2.0
; RUN: -0.0, 0.0 -> 0.0
; ASM: vminss %xmm1, %xmm0, %xmm0
; ASM: retq

define float @float_relaxed(float %x, float %y) {
  %r = call nnan nsz float @llvm.minnum.f32(float %x, float %y)
  ret float %r
}
; RUN: 1.0, 2.0 -> 1.0
; SAME: @float_less

; The first operand wins for two zeros, but the second for a NaN: no minimum does that.
define float @float_less_or_equal(float %x, float %y) {
  %at_most = fcmp ole float %x, %y
  %r = select i1 %at_most, float %x, float %y
  ret float %r
}
; RUN: -0.0, 0.0 -> -0.0
; RUN: nan, 2.0 -> 2.0
; LACKS: vmin

define i64 @with_index(i64 %x, i64 %y, ptr %index, i64 %i, i64 %j) {
  %least = call i64 @llvm.umin.i64(i64 %y, i64 %x)
  %is_x = icmp ult i64 %x, %y
  %which = select i1 %is_x, i64 %i, i64 %j
  store i64 %which, ptr %index
  ret i64 %least
}
; RUN: 3, 8, &i64[0 => 10], 10, 11 -> 3
; RUN: 8, 8, &i64[0 => 11], 10, 11 -> 8
; ASM: movq %rsi, %rax
; ASM: cmpq %rsi, %rdi
; ASM: cmovbq %rdi, %rax
; ASM: cmovbq %rcx, %r8
; ASM: movq %r8, (%rdx)
; ASM: retq

define <2 x i64> @lanes_with_index(<2 x i64> %x, <2 x i64> %y, ptr %index, <2 x i64> %i, <2 x i64> %j) {
  %least = call <2 x i64> @llvm.smin.v2i64(<2 x i64> %x, <2 x i64> %y)
  %is_x = icmp slt <2 x i64> %x, %y
  %which = select <2 x i1> %is_x, <2 x i64> %i, <2 x i64> %j
  store <2 x i64> %which, ptr %index
  ret <2 x i64> %least
}
; RUN: <-4, 6>, <1, 6>, &i64[0, 0 => 10, 21], <10, 11>, <20, 21> -> <-4, 6>
; ASM: vpcmpgtq %xmm0, %xmm1, %xmm4
; ASM: vblendvpd %xmm4, %xmm0, %xmm1, %xmm0
; ASM: vblendvpd %xmm4, %xmm2, %xmm3, %xmm3
; ASM: vmovdqu %xmm3, (%rdi)
; ASM: retq
