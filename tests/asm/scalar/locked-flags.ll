; A locked instruction answers some questions by its flags, without the old value.

define zeroext i1 @release_reference(ptr %count) {
  %old = atomicrmw add ptr %count, i32 -1 acq_rel
  %r = icmp eq i32 %old, 1
  ret i1 %r
}
; RUN: &i32[1 => 0] -> true
; RUN: &i32[0 => -1] -> false
; ASM: lock decl (%rdi)
; ASM: sete %al
; ASM: retq

define zeroext i1 @overdraws(ptr %balance, i64 %change) {
  %old = atomicrmw add ptr %balance, i64 %change monotonic
  %new = add i64 %old, %change
  %r = icmp slt i64 %new, 0
  ret i1 %r
}
; RUN: &i64[3 => -1], -4 -> true
; RUN: &i64[3 => 0], -3 -> false
; ASM: lock addq %rsi, (%rdi)
; ASM: sets %al
; ASM: retq

define zeroext i1 @leaves_some(ptr %count, i16 %taken) {
  %old = atomicrmw sub ptr %count, i16 %taken seq_cst
  %r = icmp ne i16 %old, %taken
  ret i1 %r
}
; RUN: &i16[3 => 0], 3 -> false
; RUN: &i16[3 => 1], 2 -> true
; ASM: lock subw %si, (%rdi)
; ASM: setne %al
; ASM: retq

define zeroext i1 @cancels_out(ptr %word, i8 %bits) {
  %old = atomicrmw xor ptr %word, i8 %bits seq_cst
  %r = icmp eq i8 %bits, %old
  ret i1 %r
}
; RUN: &i8[5 => 0], 5 -> true
; RUN: &i8[5 => 1], 4 -> false
; ASM: lock xorb %sil, (%rdi)
; ASM: sete %al
; ASM: retq

define i64 @set_bit_40(ptr %word) {
  %old = atomicrmw or ptr %word, i64 1099511627776 seq_cst
  %r = and i64 %old, 1099511627776
  ret i64 %r
}
; RUN: &i64[1 => 0x10000000001] -> 0
; RUN: &i64[-1] -> 0x10000000000
; ASM: lock btsq $40, (%rdi)
; ASM: setb %al
; ASM: movzbl %al, %eax
; ASM: shlq $40, %rax
; ASM: retq

define zeroext i1 @clear_bit_3(ptr %word) {
  %old = atomicrmw and ptr %word, i16 -9 seq_cst
  %bit = and i16 %old, 8
  %r = icmp ne i16 %bit, 0
  ret i1 %r
}
; RUN: &i16[15, 8 => 7, 8] -> true
; RUN: &i16[7, 8] -> false
; ASM: lock btrw $3, (%rdi)
; ASM: setb %al
; ASM: retq

define zeroext i1 @flip_any_bit(ptr %word, i32 %index) {
  %position = and i32 %index, 31
  %mask = shl i32 1, %position
  %old = atomicrmw xor ptr %word, i32 %mask seq_cst
  %bit = and i32 %mask, %old
  %r = icmp eq i32 %bit, 0
  ret i1 %r
}
; RUN: &i32[0, 0 => 2, 0], 33 -> true
; RUN: &i32[-1, 0 => 0x7fffffff, 0], -1 -> false
; ASM: andl $31, %esi
; ASM: lock btcl %esi, (%rdi)
; ASM: setae %al
; ASM: retq

; Another bit than the one that changes needs the whole old value.
define i32 @set_one_read_another(ptr %word) {
  %old = atomicrmw or ptr %word, i32 1 seq_cst
  %r = and i32 %old, 2
  ret i32 %r
}
; RUN: &i32[2 => 3] -> 2
; HAS: cmpxchg
