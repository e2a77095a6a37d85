; A lane that is off touches no memory.

define <4 x i32> @load(ptr %p, <4 x i32> %signs) {
  %on = icmp slt <4 x i32> %signs, zeroinitializer
  %r = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 %p, <4 x i1> %on, <4 x i32> splat (i32 9))
  ret <4 x i32> %r
}
; RUN: &i32[1, 2, 3, 4], <-1, 0, 0, -1> -> <1, 9, 9, 4>
; RUN: null, 0 -> 9
; HAS: vpmaskmovd

define void @store_three(ptr %p, <4 x i32> %signs) {
  %on = icmp slt <4 x i32> %signs, zeroinitializer
  %three = shufflevector <4 x i1> %on, <4 x i1> poison, <3 x i32> <i32 0, i32 1, i32 2>
  call void @llvm.masked.store.v3i32.p0(<3 x i32> splat (i32 9), ptr align 4 %p, <3 x i1> %three)
  ret void
}
; RUN: &i32[1, 2, 3, 4 => 9, 2, 9, 4], <-1, 0, -1, -1>

define <8 x i16> @exchange_words(ptr %p, <8 x i16> %signs) {
  %on = icmp slt <8 x i16> %signs, zeroinitializer
  %r = call <8 x i16> @llvm.masked.load.v8i16.p0(ptr align 2 %p, <8 x i1> %on, <8 x i16> zeroinitializer)
  call void @llvm.masked.store.v8i16.p0(<8 x i16> %signs, ptr align 2 %p, <8 x i1> %on)
  ret <8 x i16> %r
}
; RUN: &i16[1, 2, 3 => -5, 2, -6], <-5, 0, -6, 0, 0, 0, 0, 0> -> <1, 0, 3, 0, 0, 0, 0, 0>
; RUN: null, 0 -> 0

define <8 x i32> @gather(ptr %p, <8 x i32> %i) {
  %on = icmp ult <8 x i32> %i, splat (i32 4)
  %places = getelementptr i32, ptr %p, <8 x i32> %i
  %r = call <8 x i32> @llvm.masked.gather.v8i32.v8p0(<8 x ptr> align 4 %places, <8 x i1> %on, <8 x i32> splat (i32 -1))
  ret <8 x i32> %r
}
; RUN: &i32[10, 11, 12, 13], <3, 0, 999999999, 1, 1, -999999999, 2, 4> -> <13, 10, -1, 11, 11, -1, 12, -1>
; HAS: vpgatherdd

; Of two lanes with one address, the later wins.
define void @scatter(ptr %p, <4 x i32> %i) {
  %on = icmp ult <4 x i32> %i, splat (i32 4)
  %places = getelementptr i32, ptr %p, <4 x i32> %i
  call void @llvm.masked.scatter.v4i32.v4p0(<4 x i32> <i32 5, i32 6, i32 7, i32 8>, <4 x ptr> align 4 %places, <4 x i1> %on)
  ret void
}
; RUN: &i32[0, 0, 0, 0 => 7, 0, 8, 0], <2, 999999999, 0, 2>

define void @compress(ptr %p, <8 x i32> %signs) {
  %on = icmp slt <8 x i32> %signs, zeroinitializer
  call void @llvm.masked.compressstore.v8i32(<8 x i32> %signs, ptr %p, <8 x i1> %on)
  ret void
}
; RUN: &i32[0, 0, 0, 9 => -1, -2, -3, 9], <1, -1, 2, 3, -2, 4, 5, -3>
; RUN: null, 0
; HAS: vpermd

define <4 x i64> @expand(ptr %p, <4 x i64> %signs) {
  %on = icmp slt <4 x i64> %signs, zeroinitializer
  %r = call <4 x i64> @llvm.masked.expandload.v4i64(ptr %p, <4 x i1> %on, <4 x i64> %signs)
  ret <4 x i64> %r
}
; RUN: &i64[10, 11], <1, -1, 2, -1> -> <1, 10, 2, 11>
; RUN: null, 3 -> 3

define <4 x float> @load_or_zero(ptr %p, <4 x i32> %signs) {
  %on = icmp slt <4 x i32> %signs, zeroinitializer
  %r = call <4 x float> @llvm.masked.load(ptr align 4 %p, <4 x i1> %on, <4 x float> zeroinitializer)
  ret <4 x float> %r
}
; RUN: &float[1.0, 2.0, 3.0, 4.0], <-1, 0, 0, -1> -> <1.0, 0.0, 0.0, 4.0>
; LACKS: vblend

; No address has a scale of 12.
define <4 x i32> @gather_fields(ptr %p, <4 x i32> %i) {
  %on = icmp sgt <4 x i32> %i, splat (i32 -1)
  %places = getelementptr [3 x i32], ptr %p, <4 x i32> %i
  %r = call <4 x i32> @llvm.masked.gather(<4 x ptr> align 4 %places, <4 x i1> %on, <4 x i32> %i)
  ret <4 x i32> %r
}
; RUN: &i32[10, 11, 12, 13, 14, 15, 16], <2, -5, 0, 1> -> <16, -5, 10, 13>
; HAS: vpgather

define void @scatter_every_lane(ptr %p, <4 x i32> %i, <4 x i16> %v) {
  %places = getelementptr i16, ptr %p, <4 x i32> %i
  call void @llvm.masked.scatter(<4 x i16> %v, <4 x ptr> align 2 %places, <4 x i1> splat (i1 true))
  ret void
}
; RUN: &i16[1, 2, 3, 4 => 6, 2, 8, 7], <3, 0, 3, 2>, <5, 6, 7, 8>

define <4 x double> @load_first_doubles(ptr %p, <4 x double> %v) {
  %r = call <4 x double> @llvm.masked.load(ptr align 8 %p, <4 x i1> <i1 true, i1 true, i1 true, i1 false>, <4 x double> %v)
  ret <4 x double> %r
}
; RUN: &double[1.0, 2.0, 3.0], 9.0 -> <1.0, 2.0, 3.0, 9.0>
; LACKS: vmaskmov

define void @store_some_doubles(ptr %p, <4 x double> %v) {
  %on = fcmp ogt <4 x double> %v, zeroinitializer
  call void @llvm.masked.store(<4 x double> %v, ptr align 8 %p, <4 x i1> %on)
  ret void
}
; RUN: &double[1.0, 2.0, 3.0 => 5.0, 2.0, 7.0], <5.0, -6.0, 7.0, nan>
; HAS: vmaskmovpd

define <4 x i64> @gather_quadwords(ptr %p, <4 x i32> %i) {
  %on = icmp ult <4 x i32> %i, splat (i32 3)
  %places = getelementptr i64, ptr %p, <4 x i32> %i
  %r = call <4 x i64> @llvm.masked.gather(<4 x ptr> align 8 %places, <4 x i1> %on, <4 x i64> splat (i64 -1))
  ret <4 x i64> %r
}
; RUN: &i64[10, 11, 0x1200000000], <2, 999999999, 0, 1> -> <0x1200000000, -1, 10, 11>
; HAS: vpgatherdq

define <4 x double> @gather_doubles(ptr %p, <4 x i32> %i) {
  %on = icmp ult <4 x i32> %i, splat (i32 3)
  %places = getelementptr double, ptr %p, <4 x i32> %i
  %r = call <4 x double> @llvm.masked.gather(<4 x ptr> align 8 %places, <4 x i1> %on, <4 x double> splat (double -1.0))
  ret <4 x double> %r
}
; RUN: &double[0.1, 0.2, 0.3], <2, 999999999, 0, 1> -> <0.3, -1.0, 0.1, 0.2>
; HAS: vgatherdpd

define <4 x double> @gather_doubles_far(ptr %p, <4 x i64> %i) {
  %on = icmp ult <4 x i64> %i, splat (i64 3)
  %places = getelementptr double, ptr %p, <4 x i64> %i
  %r = call <4 x double> @llvm.masked.gather(<4 x ptr> align 8 %places, <4 x i1> %on, <4 x double> splat (double -1.0))
  ret <4 x double> %r
}
; RUN: &double[0.1, 0.2, 0.3], <2, 0x100000000, 0, 1> -> <0.3, -1.0, 0.1, 0.2>
; HAS: vgatherqpd

; The memory is an array, whose `i24`s take four bytes each.
define i32 @expands_padded_elements(ptr %p, i4 %bits) {
  %mask = bitcast i4 %bits to <4 x i1>
  %v = call <4 x i24> @llvm.masked.expandload.v4i24(ptr %p, <4 x i1> %mask, <4 x i24> zeroinitializer)
  %lane = extractelement <4 x i24> %v, i32 2
  %r = zext i24 %lane to i32
  ret i32 %r
}
; RUN: &i32[10, 20, 30, 40], 5 -> 20
