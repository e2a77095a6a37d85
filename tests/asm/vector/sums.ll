; Where only the sum of a vector's lanes is seen, its terms are regrouped, also across the
; accumulators of an unrolled loop.

define i32 @distances(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %after, %loop ]
  %sum0 = phi <8 x i32> [ zeroinitializer, %entry ], [ %next0, %loop ]
  %sum1 = phi <8 x i32> [ zeroinitializer, %entry ], [ %next1, %loop ]
  %a.at = getelementptr i8, ptr %a, i64 %i
  %b.at = getelementptr i8, ptr %b, i64 %i
  %a0.at = getelementptr i8, ptr %a.at, i64 0
  %b0.at = getelementptr i8, ptr %b.at, i64 0
  %a0 = load <8 x i8>, ptr %a0.at, align 1
  %b0 = load <8 x i8>, ptr %b0.at, align 1
  %x0 = zext <8 x i8> %a0 to <8 x i32>
  %y0 = zext <8 x i8> %b0 to <8 x i32>
  %d0 = sub <8 x i32> %x0, %y0
  %term0 = call <8 x i32> @llvm.abs.v8i32(<8 x i32> %d0, i1 false)
  %next0 = add <8 x i32> %sum0, %term0
  %a1.at = getelementptr i8, ptr %a.at, i64 8
  %b1.at = getelementptr i8, ptr %b.at, i64 8
  %a1 = load <8 x i8>, ptr %a1.at, align 1
  %b1 = load <8 x i8>, ptr %b1.at, align 1
  %x1 = zext <8 x i8> %a1 to <8 x i32>
  %y1 = zext <8 x i8> %b1 to <8 x i32>
  %d1 = sub <8 x i32> %x1, %y1
  %term1 = call <8 x i32> @llvm.abs.v8i32(<8 x i32> %d1, i1 false)
  %next1 = add <8 x i32> %sum1, %term1
  %after = add i64 %i, 16
  %more = icmp ult i64 %after, %n
  br i1 %more, label %loop, label %done
done:
  %both = add <8 x i32> %next0, %next1
  %r = call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %both)
  ret i32 %r
}
; RUN: &i8[0, 1, 127, 128, 255, 77, 156, 5, 64, 192, 33, 2, 254, 99, 249, 126, 3, 255, 127, 128, 255, 9, 7, 251, 2, 64, 253, 1, 100, 157, 7, 5], &i8[5, 7, 157, 100, 1, 253, 64, 2, 251, 7, 9, 255, 128, 127, 255, 3, 0, 1, 127, 128, 255, 77, 156, 5, 64, 192, 33, 2, 254, 99, 249, 126], 32 -> 3232
; HAS: vpsadbw (
; LACKS: vmovq (

; The loads do not follow one another, so they stay apart.
define i32 @overlapping_products(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %after, %loop ]
  %sum0 = phi <8 x i32> [ zeroinitializer, %entry ], [ %next0, %loop ]
  %sum1 = phi <8 x i32> [ zeroinitializer, %entry ], [ %next1, %loop ]
  %a.at = getelementptr i8, ptr %a, i64 %i
  %b.at = getelementptr i8, ptr %b, i64 %i
  %a0.at = getelementptr i8, ptr %a.at, i64 0
  %b0.at = getelementptr i8, ptr %b.at, i64 0
  %a0 = load <8 x i8>, ptr %a0.at, align 1
  %b0 = load <8 x i8>, ptr %b0.at, align 1
  %x0 = zext <8 x i8> %a0 to <8 x i32>
  %y0 = zext <8 x i8> %b0 to <8 x i32>
  %term0 = mul <8 x i32> %x0, %y0
  %next0 = add <8 x i32> %sum0, %term0
  %a1.at = getelementptr i8, ptr %a.at, i64 4
  %b1.at = getelementptr i8, ptr %b.at, i64 4
  %a1 = load <8 x i8>, ptr %a1.at, align 1
  %b1 = load <8 x i8>, ptr %b1.at, align 1
  %x1 = zext <8 x i8> %a1 to <8 x i32>
  %y1 = zext <8 x i8> %b1 to <8 x i32>
  %term1 = mul <8 x i32> %x1, %y1
  %next1 = add <8 x i32> %sum1, %term1
  %after = add i64 %i, 16
  %more = icmp ult i64 %after, %n
  br i1 %more, label %loop, label %done
done:
  %both = add <8 x i32> %next0, %next1
  %r = call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %both)
  ret i32 %r
}
; RUN: &i8[0, 1, 127, 128, 255, 77, 156, 5, 64, 192, 33, 2, 254, 99, 249, 126, 3, 255, 127, 128, 255, 9, 7, 251, 2, 64, 253, 1, 100, 157, 7, 5], &i8[5, 7, 157, 100, 1, 253, 64, 2, 251, 7, 9, 255, 128, 127, 255, 3, 0, 1, 127, 128, 255, 77, 156, 5, 64, 192, 33, 2, 254, 99, 249, 126], 32 -> 300086
; HAS: vpmaddwd

define i32 @two_totals(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %after, %loop ]
  %sum0 = phi <8 x i32> [ zeroinitializer, %entry ], [ %next0, %loop ]
  %sum1 = phi <8 x i32> [ zeroinitializer, %entry ], [ %next1, %loop ]
  %a.at = getelementptr i8, ptr %a, i64 %i
  %b.at = getelementptr i8, ptr %b, i64 %i
  %a0.at = getelementptr i8, ptr %a.at, i64 0
  %b0.at = getelementptr i8, ptr %b.at, i64 0
  %a0 = load <8 x i8>, ptr %a0.at, align 1
  %b0 = load <8 x i8>, ptr %b0.at, align 1
  %x0 = zext <8 x i8> %a0 to <8 x i32>
  %y0 = zext <8 x i8> %b0 to <8 x i32>
  %d0 = sub <8 x i32> %x0, %y0
  %term0 = call <8 x i32> @llvm.abs.v8i32(<8 x i32> %d0, i1 false)
  %next0 = add <8 x i32> %sum0, %term0
  %a1.at = getelementptr i8, ptr %a.at, i64 8
  %b1.at = getelementptr i8, ptr %b.at, i64 8
  %a1 = load <8 x i8>, ptr %a1.at, align 1
  %b1 = load <8 x i8>, ptr %b1.at, align 1
  %x1 = zext <8 x i8> %a1 to <8 x i32>
  %y1 = zext <8 x i8> %b1 to <8 x i32>
  %d1 = sub <8 x i32> %x1, %y1
  %term1 = call <8 x i32> @llvm.abs.v8i32(<8 x i32> %d1, i1 false)
  %next1 = add <8 x i32> %sum1, %term1
  %after = add i64 %i, 16
  %more = icmp ult i64 %after, %n
  br i1 %more, label %loop, label %done
done:
  %first = call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %next0)
  %second = call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %next1)
  %r = sub i32 %first, %second
  ret i32 %r
}
; RUN: &i8[0, 1, 127, 128, 255, 77, 156, 5, 64, 192, 33, 2, 254, 99, 249, 126, 3, 255, 127, 128, 255, 9, 7, 251, 2, 64, 253, 1, 100, 157, 7, 5], &i8[5, 7, 157, 100, 1, 253, 64, 2, 251, 7, 9, 255, 128, 127, 255, 3, 0, 1, 127, 128, 255, 77, 156, 5, 64, 192, 33, 2, 254, 99, 249, 126], 32 -> -604

define i32 @one_lane_is_seen(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %after, %loop ]
  %sum0 = phi <8 x i32> [ zeroinitializer, %entry ], [ %next0, %loop ]
  %sum1 = phi <8 x i32> [ zeroinitializer, %entry ], [ %next1, %loop ]
  %a.at = getelementptr i8, ptr %a, i64 %i
  %b.at = getelementptr i8, ptr %b, i64 %i
  %a0.at = getelementptr i8, ptr %a.at, i64 0
  %b0.at = getelementptr i8, ptr %b.at, i64 0
  %a0 = load <8 x i8>, ptr %a0.at, align 1
  %b0 = load <8 x i8>, ptr %b0.at, align 1
  %x0 = zext <8 x i8> %a0 to <8 x i32>
  %y0 = zext <8 x i8> %b0 to <8 x i32>
  %d0 = sub <8 x i32> %x0, %y0
  %term0 = call <8 x i32> @llvm.abs.v8i32(<8 x i32> %d0, i1 false)
  %next0 = add <8 x i32> %sum0, %term0
  %a1.at = getelementptr i8, ptr %a.at, i64 8
  %b1.at = getelementptr i8, ptr %b.at, i64 8
  %a1 = load <8 x i8>, ptr %a1.at, align 1
  %b1 = load <8 x i8>, ptr %b1.at, align 1
  %x1 = zext <8 x i8> %a1 to <8 x i32>
  %y1 = zext <8 x i8> %b1 to <8 x i32>
  %d1 = sub <8 x i32> %x1, %y1
  %term1 = call <8 x i32> @llvm.abs.v8i32(<8 x i32> %d1, i1 false)
  %next1 = add <8 x i32> %sum1, %term1
  %after = add i64 %i, 16
  %more = icmp ult i64 %after, %n
  br i1 %more, label %loop, label %done
done:
  %both = add <8 x i32> %next0, %next1
  %all = call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %both)
  %lane = extractelement <8 x i32> %both, i64 3
  %r = sub i32 %all, %lane
  ret i32 %r
}
; RUN: &i8[0, 1, 127, 128, 255, 77, 156, 5, 64, 192, 33, 2, 254, 99, 249, 126, 3, 255, 127, 128, 255, 9, 7, 251, 2, 64, 253, 1, 100, 157, 7, 5], &i8[5, 7, 157, 100, 1, 253, 64, 2, 251, 7, 9, 255, 128, 127, 255, 3, 0, 1, 127, 128, 255, 77, 156, 5, 64, 192, 33, 2, 254, 99, 249, 126], 32 -> 2950
; LACKS: vpsadbw

; The sums of `vpsadbw` outgrow a word here, and their carries are no part of the total.
define i16 @long_sum_wraps(i8 %byte) {
  %one = insertelement <2048 x i8> poison, i8 %byte, i32 0
  %all = shufflevector <2048 x i8> %one, <2048 x i8> poison, <2048 x i32> zeroinitializer
  %words = zext <2048 x i8> %all to <2048 x i16>
  %r = call i16 @llvm.vector.reduce.add(<2048 x i16> %words)
  ret i16 %r
}
; RUN: 255 -> 63488

define i32 @distances_as_greater_less_lesser(<16 x i8> %x, <16 x i8> %y) {
  %greater = call <16 x i8> @llvm.umax(<16 x i8> %x, <16 x i8> %y)
  %lesser = call <16 x i8> @llvm.umin(<16 x i8> %x, <16 x i8> %y)
  %distance = sub <16 x i8> %greater, %lesser
  %wide = zext <16 x i8> %distance to <16 x i32>
  %r = call i32 @llvm.vector.reduce.add(<16 x i32> %wide)
  ret i32 %r
}
; RUN: <0, 255, 0, 255, 0, 255, 0, 255, 0, 255, 0, 255, 0, 255, 0, 255>, 5 -> 2040
; HAS: vpsadbw %xmm1, %xmm0

define i32 @distances_in_words(<16 x i8> %a, <16 x i8> %b) {
  %x = zext <16 x i8> %a to <16 x i16>
  %y = zext <16 x i8> %b to <16 x i16>
  %difference = sub <16 x i16> %x, %y
  %distance = call <16 x i16> @llvm.abs(<16 x i16> %difference, i1 false)
  %wide = zext <16 x i16> %distance to <16 x i32>
  %r = call i32 @llvm.vector.reduce.add(<16 x i32> %wide)
  ret i32 %r
}
; RUN: <0, 255, 0, 255, 0, 255, 0, 255, 0, 255, 0, 255, 0, 255, 0, 255>, 5 -> 2040
; HAS: vpsadbw %xmm1, %xmm0

; The lanes that fill the second half must not turn a sum of -0 into +0.
define float @unordered_sum_of_odd_length(<7 x float> %v) {
  %r = call reassoc float @llvm.vector.reduce.fadd.v7f32(float -0.0, <7 x float> %v)
  ret float %r
}
; RUN: -0.0 -> -0.0
; RUN: <1, 2, 4, 8, 16, 32, 64> -> 127

; The select becomes a branch, so the sum is built in a block that the old graph lacks.
define i32 @bytes_after_a_new_block(i1 %c, i32 %x, i32 %y, <8 x i8> %bytes) {
  %quotient = udiv i32 %x, %y
  %chosen = select i1 %c, i32 %quotient, i32 7
  %wide = zext <8 x i8> %bytes to <8 x i32>
  %sum = call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %wide)
  %r = add i32 %sum, %chosen
  ret i32 %r
}
; RUN: true, 9, 3, <1, 2, 3, 4, 5, 6, 7, 255> -> 286
