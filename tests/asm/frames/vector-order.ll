; The parts of a wide vector are computed one after another, not side by side, so none is spilled.

define i32 @wide_polynomial(ptr %p) {
  %x = load <160 x i32>, ptr %p
  %square = mul <160 x i32> %x, %x
  %cube = mul <160 x i32> %square, %x
  %sum = xor <160 x i32> %cube, %square
  %r = call i32 @llvm.vector.reduce.or.v160i32(<160 x i32> %sum)
  ret i32 %r
}
; LACKS: (%rsp)

define i32 @of_threes() {
  %buffer = alloca <160 x i32>, align 4
  store <160 x i32> splat (i32 3), ptr %buffer, align 4
  %r = call i32 @wide_polynomial(ptr %buffer)
  ret i32 %r
}
; RUN: -> 18
