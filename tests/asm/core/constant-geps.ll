; Constant GEPs are byte offsets: every spelling of an address gives the same code.

%record = type { i64, [4 x i32] }

@records = internal global [3 x %record] [
  %record { i64 1, [4 x i32] [i32 10, i32 11, i32 12, i32 13] },
  %record { i64 2, [4 x i32] [i32 20, i32 21, i32 22, i32 23] },
  %record zeroinitializer]

define i32 @bytes(ptr %p) {
  %at = getelementptr i8, ptr %p, i64 16
  %v = load i32, ptr %at
  ret i32 %v
}
; RUN: &i32[0, 1, 2, 3, 4, 5] -> 4
; ASM: movl 16(%rdi), %eax
; ASM: retq

define i32 @typed(ptr %p) {
  %at = getelementptr inbounds %record, ptr %p, i64 0, i32 1, i64 2
  %v = load i32, ptr %at
  ret i32 %v
}
; RUN: &i32[0, 1, 2, 3, 4, 5] -> 4
; SAME: @bytes

define i32 @in_steps(ptr %p) {
  %past = getelementptr nuw %record, ptr %p, i32 1
  %back = getelementptr i16, ptr %past, i8 -6
  %at = getelementptr inbounds <2 x i16>, ptr %back, i64 1
  %v = load i32, ptr %at
  ret i32 %v
}
; RUN: &i32[0, 1, 2, 3, 4, 5] -> 4
; SAME: @bytes

; The two addresses are one node, so nothing is left to compare.
define i1 @one_node(ptr %p) {
  %typed = getelementptr inbounds %record, ptr %p, i64 0, i32 1, i64 2
  %bytes = getelementptr i8, ptr %p, i64 16
  %same = icmp eq ptr %typed, %bytes
  ret i1 %same
}
; RUN: null -> true
; LACKS: cmp

; The constant comes last, wherever it stands among the indices.
define i32 @indexed_bytes(ptr %p, i64 %i) {
  %scaled = shl i64 %i, 2
  %element = getelementptr i8, ptr %p, i64 %scaled
  %at = getelementptr i8, ptr %element, i64 8
  %v = load i32, ptr %at
  ret i32 %v
}
; RUN: &i32[0, 1, 2, 3, 4, 5], 3 -> 5
; ASM: movl 8(%rdi,%rsi,4), %eax
; ASM: retq

define i32 @indexed_typed(ptr %p, i64 %i) {
  %at = getelementptr inbounds %record, ptr %p, i64 0, i32 1, i64 %i
  %v = load i32, ptr %at
  ret i32 %v
}
; RUN: &i32[0, 1, 2, 3, 4, 5], -1 -> 1
; SAME: @indexed_bytes

define i32 @global_bytes() {
  %v = load i32, ptr getelementptr (i8, ptr @records, i64 40)
  ret i32 %v
}
; RUN: -> 22
; ASM: movl records+40(%rip), %eax
; ASM: retq

define i32 @global_typed() {
  %v = load i32, ptr getelementptr ([3 x %record], ptr @records, i64 0, i64 1, i32 1, i64 2)
  ret i32 %v
}
; RUN: -> 22
; SAME: @global_bytes

define <2 x ptr> @lanes(<2 x ptr> %p, <2 x i32> %i) {
  %at = getelementptr %record, <2 x ptr> %p, <2 x i32> %i, i32 1, i64 1
  ret <2 x ptr> %at
}
; RUN: <1000, 2000>, <1, -1> -> <1036, 1988>

@third_lane = global ptr getelementptr (<4 x i24>, ptr null, i64 0, i64 2)

; Lanes have no padding between them.
define { ptr, ptr, ptr } @lanes_of_odd_size(i64 %i) {
  %odd = getelementptr <4 x i24>, ptr null, i64 0, i64 %i
  %long = getelementptr <2 x x86_fp80>, ptr null, i64 0, i64 1
  %stored = load ptr, ptr @third_lane
  %a = insertvalue { ptr, ptr, ptr } poison, ptr %odd, 0
  %b = insertvalue { ptr, ptr, ptr } %a, ptr %long, 1
  %c = insertvalue { ptr, ptr, ptr } %b, ptr %stored, 2
  ret { ptr, ptr, ptr } %c
}
; RUN: 3 -> {9, 10, 6}
