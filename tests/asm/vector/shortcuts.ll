; Short stretches of real programs that have a shorter form than their parts suggest.

define i16 @nonzero_bytes(<16 x i8> %x) {
  %mask = icmp ne <16 x i8> %x, zeroinitializer
  %bits = bitcast <16 x i1> %mask to i16
  ret i16 %bits
}
; RUN: <1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -1> -> 0x8001
; LACKS: vpcmpeqd

define i32 @nonnegative_words(<4 x i32> %x) {
  %mask = icmp sgt <4 x i32> %x, splat (i32 -1)
  %bits = bitcast <4 x i1> %mask to i4
  %r = zext i4 %bits to i32
  ret i32 %r
}
; RUN: <0, -1, 5, -7> -> 5
; LACKS: vpcmp

define <4 x i8> @bytes_of_a_word(<4 x i32> %x) {
  %all = shufflevector <4 x i32> %x, <4 x i32> poison, <4 x i32> zeroinitializer
  %shifted = lshr <4 x i32> %all, <i32 24, i32 16, i32 8, i32 0>
  %r = trunc <4 x i32> %shifted to <4 x i8>
  ret <4 x i8> %r
}
; RUN: <0x01020304, 0, 0, 0> -> <1, 2, 3, 4>
; LACKS: vpsrlvd

define <4 x i32> @low_product(<4 x i64> %x, <4 x i64> %y) {
  %product = mul nuw <4 x i64> %x, %y
  %r = trunc nuw <4 x i64> %product to <4 x i32>
  ret <4 x i32> %r
}
; RUN: <3, 0x100000000, 65535, 1>, <5, 0, 65537, 7> -> <15, 0, -1, 7>
; LACKS: vpsllq

define <4 x i32> @high_product(<4 x i16> %x, <4 x i16> %y) {
  %wide_x = sext <4 x i16> %x to <4 x i32>
  %wide_y = sext <4 x i16> %y to <4 x i32>
  %product = mul <4 x i32> %wide_x, %wide_y
  %r = lshr <4 x i32> %product, splat (i32 16)
  ret <4 x i32> %r
}
; RUN: <-1, 256, -32768, 3>, <1, 512, -32768, 4> -> <65535, 2, 16384, 0>
; HAS: vpmulhw

define <4 x i64> @both_ends(ptr %p, <4 x i64> %others) {
  %r = call <4 x i64> @llvm.masked.load(ptr align 8 %p, <4 x i1> <i1 true, i1 false, i1 false, i1 true>, <4 x i64> %others)
  ret <4 x i64> %r
}
; RUN: &i64[1, 2, 3, 4], <5, 6, 7, 8> -> <1, 6, 7, 4>
; LACKS: vpmaskmov

define <8 x i32> @blend_from_memory(ptr %p, <8 x i32> %y) {
  %x = load <8 x i32>, ptr %p
  %r = shufflevector <8 x i32> %x, <8 x i32> %y, <8 x i32> <i32 0, i32 9, i32 10, i32 3, i32 12, i32 5, i32 14, i32 15>
  ret <8 x i32> %r
}
; RUN: &i32[0, 1, 2, 3, 4, 5, 6, 7], <8, 9, 10, 11, 12, 13, 14, 15> -> <0, 9, 10, 3, 12, 5, 14, 15>
; ASM: vpblendd $41, (%rdi), %ymm0, %ymm0
; ASM: retq

define <16 x i16> @into_the_high_half(<16 x i16> %v, i16 %x, i16 %y, i16 %z) {
  %one = insertelement <16 x i16> %v, i16 %x, i64 9
  %two = insertelement <16 x i16> %one, i16 %y, i64 10
  %three = insertelement <16 x i16> %two, i16 %z, i64 13
  ret <16 x i16> %three
}
; RUN: 7, 1, 2, 3 -> <7, 7, 7, 7, 7, 7, 7, 7, 7, 1, 2, 7, 7, 3, 7, 7>
; ASM: vextracti128 $1, %ymm0, %xmm1
; ASM: vpinsrw $1, %edi, %xmm1, %xmm2
; ASM: vpinsrw $2, %esi, %xmm2, %xmm4
; ASM: vpinsrw $5, %edx, %xmm4, %xmm6
; ASM: vinserti128 $1, %xmm6, %ymm0, %ymm0
; ASM: retq

define <4 x i64> @last_of_each(<16 x i64> %x) {
  %r = shufflevector <16 x i64> %x, <16 x i64> poison, <4 x i32> <i32 3, i32 7, i32 11, i32 15>
  ret <4 x i64> %r
}
; RUN: <0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15> -> <3, 7, 11, 15>
; LACKS: vextracti128

define void @wide_logic(ptr %p, ptr %q) {
  %x = load i256, ptr %p
  %y = load i256, ptr %q
  %r = xor i256 %x, %y
  store i256 %r, ptr %p
  ret void
}
; RUN: &i64[1, 2, 3, 4 => 0, 3, 2, 5], &i64[1, 1, 1, 1]
; ASM: vmovdqu (%rdi), %ymm0
; ASM: vpxor (%rsi), %ymm0, %ymm2
; ASM: vmovdqu %ymm2, (%rdi)
; ASM: vzeroupper
; ASM: retq

define i1 @first_lane_compared(<2 x float> %x, <2 x float> %y) {
  %mask = fcmp ogt <2 x float> %x, %y
  %r = extractelement <2 x i1> %mask, i64 0
  ret i1 %r
}
; RUN: <2, 0>, <1, 5> -> true
; RUN: <nan, 9>, <1, 5> -> false
; HAS: vucomiss

; The choice is a branch in any case, so only one side pays for the product.
define <8 x i32> @product_or_same(i1 %c, <8 x i32> %x, <8 x i32> %y) {
  %product = mul <8 x i32> %x, %y
  %r = select i1 %c, <8 x i32> %product, <8 x i32> %x
  ret <8 x i32> %r
}
; RUN: true, 3, 5 -> 15
; RUN: false, 3, 5 -> 3
; ASM: testb $1, %dil
; ASM: je .LBB_3
; ASM: vpmulld %ymm1, %ymm0, %ymm0
; ASM: .LBB_3:
; ASM: retq
