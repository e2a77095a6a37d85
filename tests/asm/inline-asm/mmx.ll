; MMX registers as operands.

define <4 x i16> @tied(<4 x i16> %a, <4 x i16> %b) {
  %r = call <4 x i16> asm "psubsw $2, $0", "=y,0,y"(<4 x i16> %a, <4 x i16> %b)
  call void @llvm.x86.mmx.emms()
  ret <4 x i16> %r
}
; RUN: <1, 2, 32767, 4>, <3, 1, -5, 4> -> <-2, 1, 32767, 0>

define i64 @beside_clobbers(i64 %a, i64 %b) {
  %r = call i64 asm "pxor %mm0, %mm0; movq %mm0, $0; paddq $1, $0; psubq %mm1, $0", "=&y,y,{mm1},~{mm0}"(i64 %a, i64 %b)
  call void @llvm.x86.mmx.emms()
  ret i64 %r
}
; RUN: 50, 8 -> 42

define void @through_memory(ptr %p) {
  call void asm inteldialect "pcmpeqb $0, $0", "=*y"(ptr elementtype(x86_mmx) %p)
  call void @llvm.x86.mmx.emms()
  ret void
}
; RUN: &i32[0, 0, 0 => -1, -1, 0]

; ---
define void @too_wide(<4 x i32> %v) {
  call void asm "", "y"(<4 x i32> %v) ; ERROR: does not meet the constraint `y`
  ret void
}
