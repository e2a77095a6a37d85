; Copies and compares that another order, or other registers, make needless.

define i32 @sum_moves_the_result(i32 %x) {
  %scaled = shl i32 %x, 4
  %r = or disjoint i32 %scaled, 8
  ret i32 %r
}
; RUN: 3 -> 56
; ASM: shll $4, %edi
; ASM: leal 8(%rdi), %eax
; ASM: retq

define i32 @extension_goes_to_the_result(i8 %x, i32 %y) {
  %wide = zext i8 %x to i32
  %r = xor i32 %y, %wide
  ret i32 %r
}
; RUN: 0x81, 0x101 -> 0x180
; ASM: movzbl %dil, %eax
; ASM: xorl %esi, %eax
; ASM: retq

define i32 @two_steps_from_one_number(i32 %x, ptr %p) {
  %first = add i32 %x, -2
  %second = add i32 %x, -1
  store i32 %first, ptr %p
  ret i32 %second
}
; RUN: 5, &i32[0 => 3] -> 4
; ASM: leal -2(%rdi), %eax
; ASM: movl %eax, (%rsi)
; ASM: leal -1(%rdi), %eax
; ASM: retq

define i32 @select_overwrites_either_side(i32 %x, i32 %y, i32 %z) {
  %shifted = shl i32 %x, 5
  %above = icmp ugt i32 %x, %y
  %r = select i1 %above, i32 %shifted, i32 %z
  ret i32 %r
}
; RUN: 2, 1, 7 -> 64
; RUN: 1, 2, 7 -> 7
; ASM: movl %edx, %eax
; ASM: movl %edi, %ecx
; ASM: shll $5, %ecx
; ASM: cmpl %esi, %edi
; ASM: cmoval %ecx, %eax
; ASM: retq

define void @overwrites_after_the_store(i64 %x, i64 %y, ptr %p) {
  %difference = sub i64 %x, %y
  store i64 %difference, ptr %p
  %next = getelementptr i8, ptr %p, i64 8
  store i64 %x, ptr %next
  ret void
}
; RUN: 9, 4, &i64[0, 0 => 5, 9]
; ASM: movq %rdi, 8(%rdx)
; ASM: subq %rsi, %rdi
; ASM: movq %rdi, (%rdx)
; ASM: retq

define void @overlapping_stores_keep_their_order(i64 %x, i64 %y, ptr %p) {
  %difference = sub i64 %x, %y
  store i64 %difference, ptr %p
  %next = getelementptr i8, ptr %p, i64 4
  store i64 %x, ptr %next
  ret void
}
; RUN: 9, 4, &i32[0, 0, 7 => 5, 9, 0]

define void @volatile_stores_keep_their_order(i64 %x, i64 %y, ptr %p) {
  %difference = sub i64 %x, %y
  store volatile i64 %difference, ptr %p
  %next = getelementptr i8, ptr %p, i64 8
  store volatile i64 %x, ptr %next
  ret void
}
; RUN: 9, 4, &i64[0, 0 => 5, 9]
; ASM: movq %rdi, %rax
; ASM: subq %rsi, %rax
; ASM: movq %rax, (%rdx)
; ASM: movq %rdi, 8(%rdx)
; ASM: retq

define void @stores_keep_to_their_side_of_a_fence(i64 %x, i64 %y, ptr %p) {
  %difference = sub i64 %x, %y
  store i64 %difference, ptr %p
  fence release
  %next = getelementptr i8, ptr %p, i64 8
  store i64 %x, ptr %next
  ret void
}
; SAME: @volatile_stores_keep_their_order

define i64 @one_compare_for_two_readers(i32 %x, i64 %n, ptr %p) {
  %equal = icmp eq i32 %x, 10
  %step = zext i1 %equal to i64
  %r = add i64 %n, %step
  store i1 %equal, ptr %p
  ret i64 %r
}
; RUN: 10, 4, &i8[7 => 1] -> 5
; RUN: 11, 4, &i8[7 => 0] -> 4
; ASM: xorl %eax, %eax
; ASM: cmpl $10, %edi
; ASM: sete %al
; ASM: sete (%rdx)
; ASM: addq %rsi, %rax
; ASM: retq

define i64 @compare_subtracts(i64 %x, ptr %p) {
  %above = icmp ugt i64 %x, 1
  store i1 %above, ptr %p
  %r = add i64 %x, -2
  ret i64 %r
}
; RUN: 1, &i8[7 => 0] -> -1
; RUN: 2, &i8[7 => 1] -> 0
; ASM: movq %rdi, %rax
; ASM: subq $2, %rax
; ASM: setae (%rsi)
; ASM: retq

define i1 @exact_sum_is_positive(i64 %x, i64 %y) {
  %sum = add nsw i64 %x, %y
  %r = icmp sgt i64 %sum, 0
  ret i1 %r
}
; RUN: 3, -3 -> false
; RUN: 3, -2 -> true
; ASM: addq %rsi, %rdi
; ASM: setg %al
; ASM: retq

define i1 @wrapped_sum_is_positive(i64 %x, i64 %y) {
  %sum = add i64 %x, %y
  %r = icmp sgt i64 %sum, 0
  ret i1 %r
}
; RUN: 0x7fffffffffffffff, 1 -> false
; HAS: test

define i1 @byte_counts_down(i8 %x, ptr %p) {
  %less = add i8 %x, -1
  store i8 %less, ptr %p
  %r = icmp eq i8 %less, 0
  ret i1 %r
}
; RUN: 1, &i8[7 => 0] -> true
; RUN: 0, &i8[7 => -1] -> false
; ASM: decb %dil
; ASM: movb %dil, (%rsi)
; ASM: sete %al
; ASM: retq

define i64 @load_extends_itself(ptr %from, ptr %to) {
  %v = load i32, ptr %from
  store i32 %v, ptr %to
  %r = sext i32 %v to i64
  ret i64 %r
}
; RUN: &i32[-5], &i32[0 => -5] -> -5
; ASM: movslq (%rdi), %rax
; ASM: movl %eax, (%rsi)
; ASM: retq

define i64 @load_extended_both_ways(ptr %p) {
  %v = load i16, ptr %p
  %signed = sext i16 %v to i64
  %unsigned = zext i16 %v to i64
  %r = add i64 %signed, %unsigned
  ret i64 %r
}
; RUN: &i16[-1] -> 65534

define i64 @remainder_extended_twice(i32 %x, i32 %y) {
  %q = udiv i32 %x, %y
  %rest = urem i32 %x, %y
  %wide = zext i32 %rest to i64
  %sum = add i32 %rest, %q
  %other = zext i32 %sum to i64
  %r = mul i64 %wide, %other
  ret i64 %r
}
; RUN: 47, 10 -> 77

define i1 @plain_boolean_needs_no_mask(i8 %x, i1 %p) {
  %three = icmp eq i8 %x, 3
  %r = or i1 %p, %three
  ret i1 %r
}
; RUN: 3, false -> true
; RUN: 4, false -> false
; ASM: cmpb $3, %dil
; ASM: sete %al
; ASM: orb %sil, %al
; ASM: retq

define zeroext i1 @extended_boolean_is_masked_once(i1 %c, i1 %p, i1 %q) {
  %r = select i1 %c, i1 %p, i1 %q
  ret i1 %r
}
; RUN: true, false, true -> false
; RUN: false, false, true -> true
; ASM: movl %edx, %eax
; ASM: testb $1, %dil
; ASM: cmovnel %esi, %eax
; ASM: andl $1, %eax
; ASM: retq

define i64 @stored_and_loaded(ptr %p, i64 %x) {
  store i64 %x, ptr %p
  %r = load i64, ptr %p
  ret i64 %r
}
; RUN: &i64[0 => 4], 4 -> 4
; ASM: movq %rsi, (%rdi)
; ASM: movq %rsi, %rax
; ASM: retq

define void @restores_what_was_overwritten(ptr %p) {
  %old = load i32, ptr %p
  %inside = getelementptr i8, ptr %p, i64 3
  store i16 0, ptr %inside
  store i32 %old, ptr %p
  ret void
}
; RUN: &i32[-1, -1 => -1, -256]

define i64 @times_34(i64 %x) {
  %r = mul i64 %x, 34
  ret i64 %r
}
; RUN: -3 -> -102
; ASM: movq %rdi, %rax
; ASM: shlq $5, %rax
; ASM: leaq (%rax,%rdi,2), %rax
; ASM: retq

define i64 @times_minus_15(i64 %x) {
  %r = mul i64 %x, -15
  ret i64 %r
}
; RUN: -3 -> 45
; ASM: movq %rdi, %rax
; ASM: shlq $4, %rdi
; ASM: subq %rdi, %rax
; ASM: retq

define i64 @times_minus_5(i64 %x) {
  %r = mul i64 %x, -5
  ret i64 %r
}
; RUN: -3 -> 15
; ASM: leaq (%rdi,%rdi,4), %rax
; ASM: negq %rax
; ASM: retq

define i32 @switch_on_choices(i32 %x, i32 %y) {
  %small = icmp slt i32 %x, 5
  %seven = icmp eq i32 %y, 7
  %inner = select i1 %seven, i32 1, i32 2
  %kind = select i1 %small, i32 0, i32 %inner
  switch i32 %kind, label %other [i32 0, label %zero i32 1, label %one]
zero:
  ret i32 %y
one:
  ret i32 %x
other:
  ret i32 -1
}
; RUN: 4, 9 -> 9
; RUN: 5, 7 -> 5
; RUN: 5, 8 -> -1
; ASM: cmpl $5, %edi
; ASM: jge .LBB_2
; ASM: movl %esi, %eax
; ASM: retq
; ASM: .LBB_2:
; ASM: cmpl $7, %esi
; ASM: jne .LBB_4
; ASM: movl %edi, %eax
; ASM: retq
; ASM: .LBB_4:
; ASM: movl $-1, %eax
; ASM: retq

define float @exponent_goes_straight_to_memory(float %x, ptr %p) {
  %both = call { float, i32 } @llvm.frexp.f32.i32(float %x)
  %fraction = extractvalue { float, i32 } %both, 0
  %exponent = extractvalue { float, i32 } %both, 1
  store i32 %exponent, ptr %p
  ret float %fraction
}
; RUN: 12.0, &i32[0 => 4] -> 0.75
; ASM: pushq %rax
; ASM: callq frexpf@PLT
; ASM: addq $8, %rsp
; ASM: retq

define double @remainder_by_tail_call(double %x, double %y) {
  %r = frem double %x, %y
  ret double %r
}
; RUN: 7.5, 2.0 -> 1.5
; ASM: jmp fmod@PLT

define double @no_tail_call(double %x, double %y) "disable-tail-calls"="true" {
  %r = frem double %x, %y
  ret double %r
}
; RUN: 7.5, 2.0 -> 1.5
; HAS: call

define void @aggregate_moves_up(ptr %p) {
  %v = load [12 x i32], ptr %p
  %to = getelementptr i8, ptr %p, i64 4
  store [12 x i32] %v, ptr %to
  ret void
}
; RUN: &i32[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13 => 1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]
; ASM: vmovdqu (%rdi), %ymm0
; ASM: vmovdqu 32(%rdi), %xmm2
; ASM: vmovdqu %ymm0, 4(%rdi)
; ASM: vmovdqu %xmm2, 36(%rdi)
; ASM: vzeroupper
; ASM: retq

define void @long_aggregate_moves_up(ptr %p) {
  %v = load [120 x i32], ptr %p
  %to = getelementptr i8, ptr %p, i64 4
  store [120 x i32] %v, ptr %to
  ret void
}
; RUN: &i32[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63, 64, 65, 66, 67, 68, 69, 70, 71, 72, 73, 74, 75, 76, 77, 78, 79, 80, 81, 82, 83, 84, 85, 86, 87, 88, 89, 90, 91, 92, 93, 94, 95, 96, 97, 98, 99, 100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113, 114, 115, 116, 117, 118, 119, 120, 121 => 1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63, 64, 65, 66, 67, 68, 69, 70, 71, 72, 73, 74, 75, 76, 77, 78, 79, 80, 81, 82, 83, 84, 85, 86, 87, 88, 89, 90, 91, 92, 93, 94, 95, 96, 97, 98, 99, 100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113, 114, 115, 116, 117, 118, 119, 120]
; HAS: memmove

define i32 @argument_is_extended_in_place(i32 %x, ptr %p) {
  %wide = sext i32 %x to i64
  store i64 %wide, ptr %p
  %r = xor i32 %x, -1
  ret i32 %r
}
; RUN: -5, &i64[0 => -5] -> 4
; ASM: movslq %edi, %rax
; ASM: movq %rax, (%rsi)
; ASM: notl %eax
; ASM: retq

define i8 @order_of_newer_and_older(i64 %y, ptr %p) {
  %x = load volatile i64, ptr %p
  %r = call i8 @llvm.ucmp.i8.i64(i64 %x, i64 %y)
  ret i8 %r
}
; RUN: 5, &i64[4] -> -1
; RUN: 5, &i64[5] -> 0
; RUN: 5, &i64[-1] -> 1
; ASM: cmpq (%rsi), %rdi
; ASM: setbe %al
; ASM: adcl $-1, %eax
; ASM: retq

define i64 @low_ones(i32 %n) {
  %rest = sub i32 64, %n
  %count = zext i32 %rest to i64
  %r = lshr i64 -1, %count
  ret i64 %r
}
; RUN: 3 -> 7
; RUN: 64 -> -1
; ASM: movq $-1, %rax
; ASM: bzhiq %rdi, %rax, %rax
; ASM: retq

define i32 @two_selects_make_one_constant(i1 %c, i32 %x, i32 %y, ptr %p) {
  %first = select i1 %c, i32 11, i32 %x
  %second = select i1 %c, i32 11, i32 %y
  store i32 %first, ptr %p
  ret i32 %second
}
; RUN: true, 1, 2, &i32[0 => 11] -> 11
; RUN: false, 1, 2, &i32[0 => 1] -> 2
; ASM: movl $11, %eax
; ASM: testb $1, %dil
; ASM: cmovnel %eax, %esi
; ASM: cmovel %edx, %eax
; ASM: movl %esi, (%rcx)
; ASM: retq
