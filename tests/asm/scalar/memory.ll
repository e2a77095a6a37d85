; Address modes, folded loads, and stores.

define i32 @scaled_with_offset(ptr %p, i64 %i, i32 %x) {
  %next = add i64 %i, 1
  %at = getelementptr [3 x i32], ptr %p, i64 %next, i64 2
  %v = load i32, ptr %at
  %r = xor i32 %v, %x
  ret i32 %r
}
; RUN: &i32[0, 1, 2, 3, 4, 5, 6, 7, 8], 1, 1 -> 9
; ASM: movl %edx, %eax
; ASM: incq %rsi
; ASM: leaq (%rsi,%rsi,2), %rcx
; ASM: xorl 8(%rdi,%rcx,4), %eax
; ASM: retq

define i32 @load_stays_before_store(ptr %p, ptr %q, i32 %x) {
  %old = load i32, ptr %p
  store i32 %x, ptr %p
  %r = add i32 %old, %x
  ret i32 %r
}
; RUN: &i32[5 => 2], null, 2 -> 7

define i32 @sunk_load_stays_before_store(ptr %p, i1 %wanted) {
  %old = load i32, ptr %p
  store i32 0, ptr %p
  br i1 %wanted, label %yes, label %no
yes:
  ret i32 %old
no:
  ret i32 -1
}
; RUN: &i32[5 => 0], true -> 5

define i1 @count_down(ptr %p) {
  %old = load i32, ptr %p
  %new = add i32 %old, -1
  store i32 %new, ptr %p
  %is_last = icmp eq i32 %new, 0
  ret i1 %is_last
}
; RUN: &i32[1 => 0] -> true
; RUN: &i32[7 => 6] -> false
; ASM: decl (%rdi)
; ASM: sete %al
; ASM: retq

define i1 @bit_in_memory(ptr %p) {
  %word = load i64, ptr %p
  %bit = and i64 %word, 1099511627776
  %r = icmp ne i64 %bit, 0
  ret i1 %r
}
; RUN: &i64[0x10000000000] -> true
; RUN: &i64[0xfeffffffffff] -> false
; ASM: testb $1, 5(%rdi)
; ASM: setne %al
; ASM: retq

define void @neighbouring_constants(ptr %p) {
  %p1 = getelementptr i8, ptr %p, i64 1
  %p2 = getelementptr i8, ptr %p, i64 2
  store i16 1027, ptr %p2
  store i8 1, ptr %p
  store i8 2, ptr %p1
  ret void
}
; RUN: &i8[9, 9, 9, 9, 9 => 1, 2, 3, 4, 9]
; ASM: movl $67305985, (%rdi)
; ASM: retq

define void @overlapping_constants(ptr %p) {
  %p1 = getelementptr i8, ptr %p, i64 1
  store i8 1, ptr %p
  store i16 1027, ptr %p
  store i8 2, ptr %p1
  ret void
}
; RUN: &i8[9, 9, 9 => 3, 2, 9]

define i32 @big_endian(ptr %p) {
  %p1 = getelementptr i8, ptr %p, i64 1
  %p2 = getelementptr i8, ptr %p, i64 2
  %p3 = getelementptr i8, ptr %p, i64 3
  %b0 = load i8, ptr %p
  %b1 = load i8, ptr %p1
  %b2 = load i8, ptr %p2
  %b3 = load i8, ptr %p3
  %w0 = zext i8 %b0 to i32
  %w1 = zext i8 %b1 to i32
  %w2 = zext i8 %b2 to i32
  %w3 = zext i8 %b3 to i32
  %s0 = shl i32 %w0, 24
  %s1 = shl i32 %w1, 16
  %s2 = shl i32 %w2, 8
  %low = or i32 %s2, %w3
  %most = or i32 %low, %s1
  %r = or i32 %most, %s0
  ret i32 %r
}
; RUN: &i8[1, 2, 3, 4] -> 0x01020304
; ASM: movbel (%rdi), %eax
; ASM: retq

; The narrow shift loses the second byte, so the two loads are not one.
define i32 @byte_shifted_out(ptr %p) {
  %p1 = getelementptr i8, ptr %p, i64 1
  %p3 = getelementptr i8, ptr %p, i64 3
  %b0 = load i8, ptr %p
  %middle = load i16, ptr %p1
  %b3 = load i8, ptr %p3
  %cut = shl i16 %middle, 8
  %w0 = zext i8 %b0 to i32
  %w1 = zext i16 %cut to i32
  %w3 = zext i8 %b3 to i32
  %s3 = shl i32 %w3, 24
  %ends = or i32 %w0, %s3
  %r = or i32 %ends, %w1
  ret i32 %r
}
; RUN: &i8[1, 2, 3, 4] -> 0x04000201
; ---
; Streaming a vector faults unless it is aligned.

define void @streams(ptr %p, <8 x float> %floats, <2 x i64> %integers, i64 %word) {
  store <8 x float> %floats, ptr %p, align 32, !nontemporal !0
  %q = getelementptr i8, ptr %p, i64 32
  store <2 x i64> %integers, ptr %q, align 16, !nontemporal !0
  %r = getelementptr i8, ptr %p, i64 52
  store i64 %word, ptr %r, align 4, !nontemporal !0
  ret void
}
; RUN: &i32[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 => 1, 1, 1, 1, 1, 1, 1, 1, 2, 0, 3, 0, 0, 4, 0], 0x00000001, <2, 3>, 4
; HAS: vmovntps %ymm0
; HAS: vmovntdq %xmm1
; HAS: movnti

define void @streams_in_pieces(ptr %p, <4 x i64> %x, <2 x i64> %y) {
  %q = getelementptr i8, ptr %p, i64 16
  store <4 x i64> %x, ptr %q, align 16, !nontemporal !0
  %r = getelementptr i8, ptr %p, i64 56
  %wide = bitcast <2 x i64> %y to i128
  store i128 %wide, ptr %r, align 8, !nontemporal !0
  ret void
}
; RUN: &i64[0, 0, 0, 0, 0, 0, 0, 0, 0 => 0, 0, 1, 2, 3, 4, 0, 5, 6], <1, 2, 3, 4>, <5, 6>
; LACKS: vmovntdq %ymm
; HAS: vmovntdq %xmm
; HAS: movnti

!0 = !{i32 1}

define void @negate_and_invert_in_place(ptr %p, ptr %q) {
  %x = load i32, ptr %p
  %negated = sub i32 0, %x
  store i32 %negated, ptr %p
  %y = load i8, ptr %q
  %inverted = xor i8 %y, -1
  store i8 %inverted, ptr %q
  ret void
}
; RUN: &i32[5, 1 => -5, 1], &i8[5, 1 => -6, 1]
; HAS: negl (%rdi)
; HAS: notb (%rsi)

define void @store_swapped(ptr %p, i32 %x) {
  %swapped = call i32 @llvm.bswap.i32(i32 %x)
  store i32 %swapped, ptr %p
  ret void
}
; RUN: &i32[0, 1 => 0x04030201, 1], 0x01020304
; HAS: movbel

define void @store_past_the_cache(ptr %p, i64 %x) {
  store i64 %x, ptr %p, !nontemporal !{i32 1}
  ret void
}
; RUN: &i64[0, 1 => -7, 1], -7
; HAS: movnti

define void @store_a_word_past_the_cache(ptr %p, i32 %x) {
  store i32 %x, ptr %p, !nontemporal !{i32 1}
  ret void
}
; RUN: &i32[0, 1 => -7, 1], -7
; HAS: movntil

; The update is folded first, and the search for the first load's user passes what is left of it.
define i1 @compare_past_an_update(ptr %p, ptr %count, i32 %y) {
  %x = load i32, ptr %p
  %old = load i32, ptr %count
  %new = add i32 %old, 1
  %other = getelementptr i8, ptr %count, i64 4
  store i32 0, ptr %other
  store i32 %new, ptr %count
  %r = icmp slt i32 %x, %y
  ret i1 %r
}
; RUN: &i32[3], &i32[7, 5 => 8, 0], 4 -> true
