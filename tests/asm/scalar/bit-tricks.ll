; Single bits, low masks, and tests of wide constants.

define i64 @low_bits_by_decrement(i64 %x, i64 %n) {
  %bit = shl i64 1, %n
  %mask = add i64 %bit, -1
  %r = and i64 %x, %mask
  ret i64 %r
}
; RUN: -1, 0 -> 0
; RUN: -3, 63 -> 0x7ffffffffffffffd
; HAS: bzhiq

define i32 @low_bits_by_inversion(i32 %x, i32 %n) {
  %high = shl i32 -1, %n
  %mask = xor i32 %high, -1
  %r = and i32 %mask, %x
  ret i32 %r
}
; RUN: 0x1234, 8 -> 0x34
; HAS: bzhil

define { i64, i64, i64 } @set_clear_and_flip(i64 %x, i64 %a, i64 %b, i64 %c) {
  %bit.a = shl i64 1, %a
  %bit.b = shl i64 1, %b
  %bit.c = shl i64 1, %c
  %others = xor i64 %bit.b, -1
  %set = or i64 %x, %bit.a
  %cleared = and i64 %x, %others
  %flipped = xor i64 %bit.c, %x
  %1 = insertvalue { i64, i64, i64 } poison, i64 %set, 0
  %2 = insertvalue { i64, i64, i64 } %1, i64 %cleared, 1
  %3 = insertvalue { i64, i64, i64 } %2, i64 %flipped, 2
  ret { i64, i64, i64 } %3
}
; RUN: 0x100000001, 63, 32, 0 -> {0x8000000100000001, 1, 0x100000000}
; RUN: 0x100000001, 0, 1, 33 -> {0x100000001, 0x100000001, 0x300000001}
; HAS: btsq
; HAS: btrq
; HAS: btcq

define i32 @through_lowest_bit(i32 %x) {
  %less = add i32 %x, -1
  %r = xor i32 %x, %less
  ret i32 %r
}
; RUN: 0x58 -> 0xf
; RUN: 0 -> -1
; HAS: blsmskl

define i1 @bit_is_clear(i64 %x, i64 %n) {
  %bit = shl i64 1, %n
  %and = and i64 %bit, %x
  %r = icmp eq i64 %and, 0
  ret i1 %r
}
; RUN: 0x200000000, 33 -> false
; RUN: 0x200000000, 1 -> true
; HAS: btq

define i1 @high_bit_is_set(i64 %x) {
  %and = and i64 %x, 4294967296
  %r = icmp ne i64 %and, 0
  ret i1 %r
}
; RUN: 0x100000000 -> true
; RUN: 0xfffffffeffffffff -> false
; HAS: btq $32

define i1 @widest_immediate_mask(i64 %x) {
  %and = and i64 %x, -2147483648
  %r = icmp eq i64 %and, 0
  ret i1 %r
}
; RUN: 0x7fffffff -> true
; RUN: 0x80000000 -> false
; RUN: 0x100000000 -> false
; HAS: testq $-2147483648

define i1 @mask_that_needs_a_register(i64 %x) {
  %and = and i64 %x, -4294967295
  %r = icmp eq i64 %and, 0
  ret i1 %r
}
; RUN: 0xfffffffe -> true
; RUN: 0x100000000 -> false

define i64 @count_masked_to_fewer_bits(i64 %x, i64 %n) {
  %count = and i64 %n, 31
  %r = shl i64 %x, %count
  ret i64 %r
}
; RUN: 1, 33 -> 2

define i64 @count_from_the_other_end(i64 %x, i64 %n) {
  %count = sub i64 64, %n
  %r = lshr i64 %x, %count
  ret i64 %r
}
; RUN: 0xa000000000000000, 4 -> 10
; HAS: neg

define i64 @add_just_past_an_immediate(ptr %p) {
  %x = load volatile i64, ptr %p
  %r = add i64 %x, 2147483648
  ret i64 %r
}
; RUN: &i64[1] -> 0x80000001
; HAS: subq $-2147483648

define i32 @borrow_as_mask(i32 %x, i32 %y) {
  %below = icmp ult i32 %x, %y
  %r = sext i1 %below to i32
  ret i32 %r
}
; RUN: 1, -1 -> -1
; RUN: 1, 1 -> 0
; HAS: sbbl

define i64 @scaled_triple(i64 %x, i64 %y) {
  %product = mul i64 %x, 12
  %r = add i64 %product, %y
  ret i64 %r
}
; RUN: 5, 1000 -> 1060

define i64 @scaled_triple_without_a_base(i64 %x) {
  %product = mul i64 %x, 12
  %r = add i64 %product, 1000
  ret i64 %r
}
; RUN: 5 -> 1060

; Two encodings that differ only in their scale.
define i64 @scaled_by_four(i64 %x, i64 %y) {
  %product = shl i64 %y, 2
  %r = add i64 %x, %product
  ret i64 %r
}
; RUN: 1, 10 -> 41

define i64 @scaled_by_eight(i64 %x, i64 %y) {
  %product = shl i64 %y, 3
  %r = add i64 %x, %product
  ret i64 %r
}
; RUN: 1, 10 -> 81

; A constant is no view of a register, so these nodes are selected.
define i32 @truncated_and_frozen_address() {
  %slot = alloca i64, align 16
  %frozen = freeze ptr %slot
  %wide = ptrtoint ptr %frozen to i64
  %address = ptrtoint ptr %slot to i32
  %again = trunc i64 %wide to i32
  %r = sub i32 %address, %again
  ret i32 %r
}
; RUN: -> 0

define i1 @high_bit_is_clear(i64 %x) {
  %and = and i64 %x, 4294967296
  %r = icmp eq i64 %and, 0
  ret i1 %r
}
; RUN: 0x100000000 -> false
; RUN: 0xfffffffeffffffff -> true

define i64 @funnel_by_the_whole_width(i64 %x, i64 %y) {
  %left = call i64 @llvm.fshl.i64(i64 %x, i64 %y, i64 64)
  %right = call i64 @llvm.fshr.i64(i64 %x, i64 %y, i64 64)
  %r = sub i64 %left, %right
  ret i64 %r
}
; RUN: 7, 2 -> 5

define i32 @rotate_by_a_constant(i32 %x) {
  %r = call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 8)
  ret i32 %r
}
; RUN: 0x12345678 -> 0x34567812
; HAS: rorxl $24

define { i32, i1 } @checked_product_with_a_constant(i32 %x) {
  %r = call { i32, i1 } @llvm.smul.with.overflow.i32(i32 %x, i32 1000)
  ret { i32, i1 } %r
}
; RUN: -2147483 -> {-2147483000, false}
; RUN: 2147484 -> {_, true}
; HAS: imull $1000

; A boolean's other bits are clear, even if it is undefined.
define i1 @undefined_boolean_is_clean(i1 %c) {
  br i1 %c, label %set, label %join
set:
  br label %join
join:
  %any = phi i1 [ true, %set ], [ undef, %0 ]
  %frozen = freeze i1 %any
  %byte = zext i1 %frozen to i8
  %again = call i8 asm "", "=r,0"(i8 %byte)
  %r = icmp ult i8 %again, 2
  ret i1 %r
}
; RUN: false -> true

; High bits arrive at the last phi only after more rounds than the analysis makes.
define i64 @dirty_bits_through_many_phis(i64 %x, i32 %rounds) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %last = phi i64 [ 0, %entry ], [ %g, %loop ]
  %g = phi i64 [ 1, %entry ], [ %f, %loop ]
  %f = phi i64 [ 2, %entry ], [ %e, %loop ]
  %e = phi i64 [ 3, %entry ], [ %d, %loop ]
  %d = phi i64 [ 4, %entry ], [ %c, %loop ]
  %c = phi i64 [ 5, %entry ], [ %b, %loop ]
  %b = phi i64 [ 6, %entry ], [ %a, %loop ]
  %a = phi i64 [ 7, %entry ], [ %x, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %rounds
  br i1 %more, label %loop, label %done
done:
  %r = and i64 %last, 4294967295
  ret i64 %r
}
; RUN: 0x100000009, 20 -> 9
; RUN: 0x100000009, 3 -> 2
