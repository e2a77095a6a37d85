; `preserve_allcc` keeps whole ymm registers, so it may run `vzeroupper` only if it has saved them all.

define internal preserve_allcc void @nothing(ptr %p) {
  ret void
}

define internal preserve_allcc void @double_then_call(ptr %p) {
  %v = load <8 x i32>, ptr %p
  %w = add <8 x i32> %v, %v
  store <8 x i32> %w, ptr %p
  call preserve_allcc void @nothing(ptr %p)
  ret void
}

define internal preserve_allcc void @double_then_jump(ptr %p) {
  %v = load <8 x i32>, ptr %p
  %w = add <8 x i32> %v, %v
  store <8 x i32> %w, ptr %p
  tail call preserve_allcc void @nothing(ptr %p)
  ret void
}

define i32 @kept_over_a_call(ptr %p) {
  call void asm sideeffect "vpcmpeqd %ymm9, %ymm9, %ymm9", "~{xmm9}"()
  call preserve_allcc void @double_then_call(ptr %p)
  %r = call i32 asm sideeffect "vextracti128 $$1, %ymm9, %xmm9; vmovd %xmm9, $0", "=r,~{xmm9}"()
  ret i32 %r
}
; RUN: &i32[1, 2, 3, 4, 5, 6, 7, 8 => 2, 4, 6, 8, 10, 12, 14, 16] -> -1

define i32 @kept_over_a_tail_call(ptr %p) {
  call void asm sideeffect "vpcmpeqd %ymm9, %ymm9, %ymm9", "~{xmm9}"()
  call preserve_allcc void @double_then_jump(ptr %p)
  %r = call i32 asm sideeffect "vextracti128 $$1, %ymm9, %xmm9; vmovd %xmm9, $0", "=r,~{xmm9}"()
  ret i32 %r
}
; RUN: &i32[1, 2, 3, 4, 5, 6, 7, 8 => 2, 4, 6, 8, 10, 12, 14, 16] -> -1
