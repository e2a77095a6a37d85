; What is known of lanes holds across blocks, shuffles and casts, so each product is one multiply.
; LACKS: vpaddq

define void @factor_from_before_the_loop(ptr %p, i32 %k, i64 %n) {
entry:
  %wide = sext i32 %k to i64
  %first = insertelement <4 x i64> poison, i64 %wide, i64 0
  %factor = shufflevector <4 x i64> %first, <4 x i64> poison, <4 x i32> zeroinitializer
  br label %loop
loop:
  %left = phi i64 [ %n, %entry ], [ %fewer, %loop ]
  %x = load <4 x i64>, ptr %p
  %high = ashr <4 x i64> %x, splat (i64 32)
  %product = mul <4 x i64> %high, %factor
  store <4 x i64> %product, ptr %p
  %fewer = sub i64 %left, 1
  %is_done = icmp eq i64 %fewer, 0
  br i1 %is_done, label %done, label %loop
done:
  ret void
}
; RUN: &i64[0x200000000, -1, 7, 0x7fffffff00000000 => -6, 3, 0, -6442450941], -3, 1
; HAS: vpmuldq
; LACKS: vpsrad

define <4 x i64> @carried_round_a_loop(<4 x i64> %x, <4 x i64> %y, i64 %n) {
entry:
  %start = lshr <4 x i64> %x, splat (i64 32)
  %factor = and <4 x i64> %y, splat (i64 4294967295)
  br label %loop
loop:
  %left = phi i64 [ %n, %entry ], [ %fewer, %loop ]
  %state = phi <4 x i64> [ %start, %entry ], [ %next, %loop ]
  %product = mul <4 x i64> %state, %factor
  %next = and <4 x i64> %product, splat (i64 1023)
  %fewer = sub i64 %left, 1
  %is_done = icmp eq i64 %fewer, 0
  br i1 %is_done, label %done, label %loop
done:
  ret <4 x i64> %next
}
; RUN: 0x500000000, 0x100000003, 2 -> 45

define <2 x i64> @through_zeros_and_narrow_shifts(<4 x i32> %x, <2 x i64> %y) {
  %spaced = shufflevector <4 x i32> %x, <4 x i32> zeroinitializer, <4 x i32> <i32 0, i32 4, i32 1, i32 4>
  %shifted = lshr <4 x i32> %spaced, splat (i32 3)
  %wide = bitcast <4 x i32> %shifted to <2 x i64>
  %low = and <2 x i64> %y, splat (i64 4294967295)
  %r = mul <2 x i64> %wide, %low
  ret <2 x i64> %r
}
; RUN: <-1, 16, 5, 5>, <-1, 0x100000003> -> <2305843004381855745, 6>
; ASM: vpmovzxdq %xmm0, %xmm0
; ASM: vpsrld $3, %xmm0, %xmm2
; ASM: vpmuludq %xmm1, %xmm2, %xmm0
; ASM: retq

define <2 x i64> @only_low_half_wanted(<2 x i64> %x, <2 x i64> %y) {
  %product = mul <2 x i64> %x, %y
  %r = shl <2 x i64> %product, splat (i64 32)
  ret <2 x i64> %r
}
; RUN: <0x100000003, -1>, <0x700000005, 2> -> <0xf00000000, 0xfffffffe00000000>
; ASM: vpmuludq %xmm1, %xmm0, %xmm0
; ASM: vpsllq $32, %xmm0, %xmm0
; ASM: retq

; A load folds although the source stores before it adds.
define void @loads_then_stores(ptr %out, ptr %in) {
  %second = getelementptr <4 x i32>, ptr %in, i64 1
  %x = load <4 x i32>, ptr %in
  %y = load <4 x i32>, ptr %second
  %p = call <4 x i32> @llvm.abs(<4 x i32> %x, i1 false)
  store <4 x i32> %p, ptr %second
  %q = call <4 x i32> @llvm.abs(<4 x i32> %y, i1 false)
  store <4 x i32> %q, ptr %out
  ret void
}
; RUN: &i32[0, 0, 0, 0 => 5, 6, 7, 8], &i32[-1, 2, -3, 4, -5, 6, -7, 8 => -1, 2, -3, 4, 1, 2, 3, 4]
; ASM: vpabsd (%rsi), %xmm0
; ASM: vpabsd 16(%rsi), %xmm2
; ASM: vmovdqu %xmm0, 16(%rsi)
; ASM: vmovdqu %xmm2, (%rdi)
; ASM: retq
