; Integers of two limbs, and of odd widths.

define i128 @seventh(i128 %x) {
  %r = udiv i128 %x, 7
  ret i128 %r
}
; RUN: 0xffffffffffffffffffffffffffffffff -> 0x24924924924924924924924924924924
; RUN: 0xfffffffffffffffffffffffffffffffb -> 0x24924924924924924924924924924923
; RUN: 0x7 -> 0x1
; RUN: 0x0 -> 0x0
; LACKS: ti3

define i128 @upper_digits(i128 %x) {
  %r = udiv i128 %x, 10000000000000000000
  ret i128 %r
}
; RUN: 0xffffffffffffffffffffffffffffffff -> 0x1d83c94fb6d2ac34a
; RUN: 0xffffffffffffffffd12afc6b950fffff -> 0x1d83c94fb6d2ac349
; RUN: 0x8ac7230489e80000 -> 0x1
; RUN: 0x0 -> 0x0
; LACKS: ti3

define i128 @lower_digits(i128 %x) {
  %r = urem i128 %x, 10000000000000000000
  ret i128 %r
}
; RUN: 0xffffffffffffffffffffffffffffffff -> 0x2ed503946aefffff
; RUN: 0xffffffffffffffffd12afc6b950fffff -> 0x8ac7230489e7ffff
; RUN: 0x8ac7230489e80000 -> 0x0
; RUN: 0x0 -> 0x0
; LACKS: ti3

define i128 @by_long_divisor(i128 %x) {
  %r = urem i128 %x, 1000000000000000000000000000057
  ret i128 %r
}
; RUN: 0xffffffffffffffffffffffffffffffff -> 0xb9fb6713c9f6650cffbe71471
; RUN: 0xfffffff460498ec36099af300418eb8d -> 0xc9f2c9cd04674edea40000038
; RUN: 0xc9f2c9cd04674edea40000039 -> 0x0
; RUN: 0x0 -> 0x0
; LACKS: ti3

define i128 @by_huge_divisor(i128 %x) {
  %r = udiv i128 %x, -3
  ret i128 %r
}
; RUN: 0xffffffffffffffffffffffffffffffff -> 0x1
; RUN: 0xfffffffffffffffffffffffffffffffc -> 0x0
; RUN: 0xfffffffffffffffffffffffffffffffd -> 0x1
; RUN: 0x0 -> 0x0
; LACKS: ti3

define i128 @signed_tenth(i128 %x) {
  %r = sdiv i128 %x, 10
  ret i128 %r
}
; RUN: 0x80000000000000000000000000000000 -> 0xf3333333333333333333333333333334
; RUN: 0x7fffffffffffffffffffffffffffffff -> 0xccccccccccccccccccccccccccccccc
; RUN: 0xfffffffffffffffffffffffffffffff6 -> 0xffffffffffffffffffffffffffffffff
; RUN: 0xfffffffffffffffffffffffffffffff7 -> 0x0
; LACKS: ti3

define i128 @by_negative(i128 %x) {
  %r = sdiv i128 %x, -6
  ret i128 %r
}
; RUN: 0x80000000000000000000000000000000 -> 0x15555555555555555555555555555555
; RUN: 0x7fffffffffffffffffffffffffffffff -> 0xeaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab
; RUN: 0xfffffffffffffffffffffffffffffffa -> 0x1
; RUN: 0xfffffffffffffffffffffffffffffffb -> 0x0
; LACKS: ti3

define i128 @signed_remainder(i128 %x) {
  %r = srem i128 %x, -641
  ret i128 %r
}
; RUN: 0x80000000000000000000000000000000 -> 0xfffffffffffffffffffffffffffffebf
; RUN: 0x7fffffffffffffffffffffffffffffff -> 0x140
; RUN: 0xfffffffffffffffffffffffffffffd7f -> 0x0
; RUN: 0xfffffffffffffffffffffffffffffd80 -> 0xfffffffffffffffffffffffffffffd80
; LACKS: ti3

define i1 @signed_product(i128 %x, i128 %y, ptr %out) {
  %both = call { i128, i1 } @llvm.smul.with.overflow.i128(i128 %x, i128 %y)
  %product = extractvalue { i128, i1 } %both, 0
  %overflows = extractvalue { i128, i1 } %both, 1
  store i128 %product, ptr %out
  ret i1 %overflows
}
; RUN: 0x80000000000000000000000000000000, 0x1, &i128[9 => 0x80000000000000000000000000000000] -> false
; RUN: 0x80000000000000000000000000000000, 0xffffffffffffffffffffffffffffffff, &i128[9 => 0x80000000000000000000000000000000] -> true
; RUN: 0x10000000000000000, 0x8000000000000000, &i128[9 => 0x80000000000000000000000000000000] -> true
; RUN: 0xffffffffffffffff0000000000000000, 0x8000000000000000, &i128[9 => 0x80000000000000000000000000000000] -> false
; RUN: 0xffffffffffffffff0000000000000000, 0xffffffffffffffff8000000000000000, &i128[9 => 0x80000000000000000000000000000000] -> true
; RUN: 0xffffffffffffffff, 0xffffffffffffffff, &i128[9 => 0xfffffffffffffffe0000000000000001] -> true
; RUN: 0xffffffffffffffff0000000000000000, 0xffffffffffffffff0000000000000000, &i128[9 => 0x0] -> true
; RUN: 0x7fffffffffffffffffffffffffffffff, 0xffffffffffffffffffffffffffffffff, &i128[9 => 0x80000000000000000000000000000001] -> false
; RUN: 0x40000000000000000000000000000000, 0xffffffffffffffff0000000000000000, &i128[9 => 0x0] -> true
; RUN: 0x1000000000000000000000000, 0x1000000000000000000000000, &i128[9 => 0x0] -> true
; RUN: 0x7fffffffffffffffffffffffffffffff, 0xffffffffffffffff, &i128[9 => 0x7fffffffffffffff0000000000000001] -> true
; RUN: 0xfffffffffffffffffffffffffffffffd, 0x20000000000000000000000000000000, &i128[9 => 0xa0000000000000000000000000000000] -> false
; RUN: 0xfffffffffffffffffffffffffffffffb, 0x20000000000000000000000000000000, &i128[9 => 0x60000000000000000000000000000000] -> true
; RUN: 0x0, 0x80000000000000000000000000000000, &i128[9 => 0x0] -> false
; RUN: 0xfffffffffffffffeffffffffffffffff, 0x4000000000000000, &i128[9 => 0xbfffffffffffffffc000000000000000] -> false
; ASM: movq %rdx, %rax
; ASM: movq %rsi, %r10
; ASM: imulq %rcx, %r10
; ASM: movq %rsi, %r9
; ASM: sarq $63, %r9
; ASM: andq %r9, %rdx
; ASM: subq %rdx, %r10
; ASM: xorq %rsi, %r9
; ASM: movq %rcx, %r11
; ASM: sarq $63, %r11
; ASM: movq %rdi, %rdx
; ASM: andq %r11, %rdx
; ASM: subq %rdx, %r10
; ASM: xorq %rcx, %r11
; ASM: cmoveq %r11, %r9
; ASM: movq %rsi, %rdx
; ASM: mulxq %rax, %r11, %rsi
; ASM: movq %rdi, %rdx
; ASM: mulxq %rcx, %rdx, %rcx
; ASM: addq %rdx, %r11
; ASM: adcq %rcx, %rsi
; ASM: movq %rdi, %rdx
; ASM: mulxq %rax, %rax, %rcx
; ASM: addq %rcx, %r11
; ASM: adcq %r10, %rsi
; ASM: movq %rax, (%r8)
; ASM: movq %r11, 8(%r8)
; ASM: sarq $63, %r11
; ASM: xorq %r11, %rsi
; ASM: orq %rsi, %r9
; ASM: setne %al
; ASM: retq

define void @add_in_place(ptr %p, i128 %x) {
  %old = load i128, ptr %p
  %new = add i128 %old, %x
  store i128 %new, ptr %p
  ret void
}
; RUN: &i64[-1, 4 => 1, 5], 2
; ASM: addq %rsi, (%rdi)
; ASM: adcq %rdx, 8(%rdi)
; ASM: retq

define void @set_low_bits(ptr %p) {
  %old = load i128, ptr %p
  %new = or i128 %old, 5
  store i128 %new, ptr %p
  ret void
}
; RUN: &i64[2, 4 => 7, 4]
; ASM: orq $5, (%rdi)
; ASM: retq

define void @flip_in_three_bytes(ptr %p) {
  %old = load i24, ptr %p
  %new = xor i24 %old, 5
  store i24 %new, ptr %p
  ret void
}
; RUN: &i8[1, 2, 3, 4 => 4, 2, 3, 4]
; ASM: xorw $5, (%rdi)
; ASM: retq

define void @copy_seven_bytes(ptr %to, ptr %from) {
  %v = load i56, ptr %from
  store i56 %v, ptr %to
  ret void
}
; RUN: &i64[-1 => 0xff22334455667788], &i64[0x1122334455667788]
; ASM: movl (%rsi), %ecx
; ASM: movzwl 4(%rsi), %edx
; ASM: movzbl 6(%rsi), %eax
; ASM: movl %ecx, (%rdi)
; ASM: movw %dx, 4(%rdi)
; ASM: movb %al, 6(%rdi)
; ASM: retq

define i128 @count_if_below(i128 %n, i64 %x, i64 %y) {
  %below = icmp ult i64 %x, %y
  %step = zext i1 %below to i128
  %r = add i128 %n, %step
  ret i128 %r
}
; RUN: 0xffffffffffffffff, 1, 2 -> 0x10000000000000000
; RUN: 7, 2, 2 -> 7
; ASM: movq %rdi, %rax
; ASM: cmpq %rcx, %rdx
; ASM: adcq $0, %rax
; ASM: adcq $0, %rsi
; ASM: movq %rsi, %rdx
; ASM: retq

define i128 @multiply_and_add(i128 %x, i64 %y, i64 %z) {
  %factor = zext i64 %y to i128
  %term = zext i64 %z to i128
  %product = mul i128 %x, %factor
  %r = add i128 %product, %term
  ret i128 %r
}
; RUN: 0x1ffffffffffffffff, 3, -1 -> 0x6fffffffffffffffc
; ASM: movq %rdx, %r8
; ASM: movq %rcx, %rax
; ASM: imulq %rdx, %rsi
; ASM: movq %rdi, %rdx
; ASM: mulxq %r8, %rdx, %rcx
; ASM: addq %rdx, %rax
; ASM: adcq %rcx, %rsi
; ASM: movq %rsi, %rdx
; ASM: retq

define i64 @window(i128 %x, i128 %n) {
  %shifted = lshr i128 %x, %n
  %r = trunc i128 %shifted to i64
  ret i64 %r
}
; RUN: 0x50000000000000010, 4 -> 0x5000000000000001
; RUN: 0x50000000000000010, 66 -> 1
; ASM: movq %rdi, %rax
; ASM: movl %edx, %ecx
; ASM: shrdq %cl, %rsi, %rax
; ASM: shrxq %rdx, %rsi, %rcx
; ASM: testb $64, %dl
; ASM: cmovneq %rcx, %rax
; ASM: retq

define i128 @high_half_of_word(i64 %x) {
  %wide = zext i64 %x to i128
  %r = shl i128 %wide, 32
  ret i128 %r
}
; RUN: -1 -> 0xffffffffffffffff00000000
; ASM: movq %rdi, %rax
; ASM: movq %rdi, %rdx
; ASM: shrq $32, %rdx
; ASM: shlq $32, %rax
; ASM: retq

define i32 @small_cases(i128 %x) {
  switch i128 %x, label %other [i128 0, label %case0 i128 1, label %case1 i128 2, label %case2 i128 3, label %case3 i128 5, label %case4]
case0:
  ret i32 1
case1:
  ret i32 2
case2:
  ret i32 3
case3:
  ret i32 4
case4:
  ret i32 5
other:
  ret i32 0
}
; RUN: 0x0 -> 1
; RUN: 0x1 -> 2
; RUN: 0x2 -> 3
; RUN: 0x3 -> 4
; RUN: 0x5 -> 5
; RUN: 0x10000000000000001 -> 0
; RUN: 0xfffffffffffffffe -> 0
; RUN: 0x4 -> 0
; HAS: jmpq *

define i32 @negative_and_long_cases(i128 %x) {
  switch i128 %x, label %other [i128 -2, label %case0 i128 -1, label %case1 i128 0, label %case2 i128 18446744073709551615, label %case3 i128 1267650600228229401496703205376, label %case4]
case0:
  ret i32 1
case1:
  ret i32 2
case2:
  ret i32 3
case3:
  ret i32 4
case4:
  ret i32 5
other:
  ret i32 0
}
; RUN: 0xfffffffffffffffffffffffffffffffe -> 1
; RUN: 0xffffffffffffffffffffffffffffffff -> 2
; RUN: 0x0 -> 3
; RUN: 0xffffffffffffffff -> 4
; RUN: 0x10000000000000000000000000 -> 5
; RUN: 0x10000000000000001 -> 0
; RUN: 0xfffffffffffffffe -> 0
; RUN: 0x4 -> 0

define i64 @middle_of_loaded(ptr %p) {
  %whole = load i128, ptr %p
  %shifted = lshr i128 %whole, 24
  %r = trunc i128 %shifted to i64
  ret i64 %r
}
; RUN: &i64[0x1122334455667788, 0xaabbccdd] -> 0xbbccdd1122334455
; ASM: movq 3(%rdi), %rax
; ASM: retq

define i3 @reversed_three_bits(i3 %x) {
  %r = call i3 @llvm.bitreverse.i3(i3 %x)
  ret i3 %r
}
; RUN: 1 -> 4
; RUN: 6 -> 3
; RUN: 7 -> 7
; ASM: andl $7, %edi
; ASM: shll $2, %edi
; ASM: movl $1934713408, %eax
; ASM: shrxl %edi, %eax, %eax
; ASM: retq

define i4 @reversed_nibble(i4 %x) {
  %r = call i4 @llvm.bitreverse.i4(i4 %x)
  ret i4 %r
}
; RUN: 1 -> 8
; RUN: 14 -> 7
; RUN: 13 -> 11

define i128 @quotient_by_tail_call(i128 %x, i128 %y) {
  %r = udiv i128 %x, %y
  ret i128 %r
}
; RUN: 0x70000000000000000, 7 -> 0x10000000000000000
; ASM: jmp __udivti3@PLT

define i96 @remainder_by_over_half(i96 %x) {
  %r = urem i96 %x, -39614081257132168796771975167
  ret i96 %r
}
; RUN: 0xffffffffffffffffffffffff -> 0x7ffffffffffffffffffffffe
; RUN: 0x800000000000000000000000 -> 0x800000000000000000000000
; LACKS: mul

define i96 @quotient_by_under_half(i96 %x) {
  %r = udiv i96 %x, 39614081257132168796771975167
  ret i96 %r
}
; RUN: 0xffffffffffffffffffffffff -> 2

define i1 @negation_overflows(i33 %x) {
  %both = call { i33, i1 } @llvm.smul.with.overflow.i33(i33 %x, i33 -1)
  %r = extractvalue { i33, i1 } %both, 1
  ret i1 %r
}
; RUN: 0x100000000 -> true
; RUN: 0x100000001 -> false
; LACKS: mul

define i128 @doubled(i128 %x) {
  %r = shl i128 %x, 1
  ret i128 %r
}
; RUN: 0xc000000000000001c000000000000001 -> 0x80000000000000038000000000000002
; ASM: movq %rdi, %rax
; ASM: movq %rsi, %rdx
; ASM: addq %rdi, %rax
; ASM: adcq %rsi, %rdx
; ASM: retq
