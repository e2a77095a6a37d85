; Above -O0, an `alloca` whose address goes nowhere becomes SSA values.

define i64 @loop_variables(ptr %p, i64 %n) {
  %total = alloca i64
  %i = alloca i64
  store i64 0, ptr %total
  store i64 0, ptr %i
  br label %test
test:
  %at = load i64, ptr %i
  %is_inside = icmp slt i64 %at, %n
  br i1 %is_inside, label %body, label %done
body:
  %declared_in_the_loop = alloca i64
  call void @llvm.lifetime.start.p0(ptr %declared_in_the_loop)
  %address = getelementptr i64, ptr %p, i64 %at
  %element = load i64, ptr %address
  store i64 %element, ptr %declared_in_the_loop
  %term = load i64, ptr %declared_in_the_loop
  %old = load i64, ptr %total
  %new = add i64 %old, %term
  store i64 %new, ptr %total
  call void @llvm.lifetime.end.p0(ptr %declared_in_the_loop)
  %next = add i64 %at, 1
  store i64 %next, ptr %i
  br label %test
done:
  %result = load i64, ptr %total
  ret i64 %result
}
; RUN: &i64[1, 20, 300], 3 -> 321
; LACKS: sp)
; LACKS: bp)

define float @fields_at_other_types(i32 %bits, float %y) {
  %pair = alloca {float, float}
  %second = getelementptr i8, ptr %pair, i64 4
  store i32 %bits, ptr %pair
  store float %y, ptr %second
  %a = load float, ptr %pair
  %b = load float, ptr %second
  %r = fsub float %a, %b
  ret float %r
}
; RUN: 0x40400000, 1.0 -> 2.0
; ASM: vmovd %edi, %xmm1
; ASM: vsubss %xmm0, %xmm1, %xmm0
; ASM: retq

define i32 @through_a_pointer_variable(i32 %x) {
  %variable = alloca i32
  %pointer = alloca ptr
  store ptr %variable, ptr %pointer
  %address = load ptr, ptr %pointer
  store i32 %x, ptr %address
  %r = load i32, ptr %variable
  ret i32 %r
}
; RUN: 5 -> 5
; ASM: movl %edi, %eax
; ASM: retq

define {i64, i64} @whole_aggregate(i1 %c, {i64, i64} %x) {
  %slot = alloca {i64, i64}
  store {i64, i64} {i64 1, i64 2}, ptr %slot
  br i1 %c, label %replace, label %done
replace:
  store {i64, i64} %x, ptr %slot
  br label %done
done:
  %r = load {i64, i64}, ptr %slot
  ret {i64, i64} %r
}
; RUN: true, {3, 4} -> {3, 4}
; RUN: false, {3, 4} -> {1, 2}
; LACKS: sp)

define i32 @overlapping_accesses(i32 %x) {
  %slot = alloca i32
  %second_byte = getelementptr i8, ptr %slot, i64 1
  store i32 %x, ptr %slot
  store i8 0, ptr %second_byte
  %r = load i32, ptr %slot
  ret i32 %r
}
; RUN: 0x11223344 -> 0x11220044

define i32 @address_in_a_phi(i1 %c) {
entry:
  %a = alloca i32
  %b = alloca i32
  store i32 1, ptr %a
  store i32 2, ptr %b
  br label %loop
loop:
  %p = phi ptr [ %a, %entry ], [ %later, %loop ]
  %again = phi i1 [ %c, %entry ], [ false, %loop ]
  %later = getelementptr i32, ptr %b, i64 0
  store i32 7, ptr %p
  br i1 %again, label %loop, label %done
done:
  %r = load i32, ptr %b
  ret i32 %r
}
; RUN: false -> 2
; RUN: true -> 7

define i32 @volatile_stays(i32 %x) {
  %slot = alloca i32
  store volatile i32 %x, ptr %slot
  %r = load i32, ptr %slot
  ret i32 %r
}
; RUN: 3 -> 3
; HAS: sp)

define i32 @optnone_stays(i32 %x) noinline optnone {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %r = load i32, ptr %slot
  ret i32 %r
}
; HAS: sp)

declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32) noreturn

define i32 @a_store_after_setjmp_survives() {
  %buffer = alloca [200 x i8], align 16
  %slot = alloca i32
  store i32 1, ptr %slot
  %jumped = call i32 @_setjmp(ptr %buffer)
  %is_first = icmp eq i32 %jumped, 0
  br i1 %is_first, label %first, label %second
first:
  store i32 2, ptr %slot
  call void @longjmp(ptr %buffer, i32 1)
  unreachable
second:
  %r = load i32, ptr %slot
  ret i32 %r
}
; RUN: -> 2
