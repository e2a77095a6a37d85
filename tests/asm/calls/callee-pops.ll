; `tailcc` and `swifttailcc`. These chains would overflow the stack if any call were not a jump.

define tailcc i64 @few(i64 %n, i64 %sum) {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %out, label %on
out:
  ret i64 %sum
on:
  %less = sub i64 %n, 1
  %r = tail call tailcc i64 @many(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 %less, i64 7, i64 %sum, i64 8, i64 9)
  ret i64 %r
}

; Its frame is realigned and dynamic, and it saves registers.
define tailcc i64 @many(i64, i64, i64, i64, i64, i64 %six, i64 %n, i64 %seven, i64 %sum, i64 %eight, i64 %nine) sspreq {
  %aligned = alloca i64, align 64
  %dynamic = alloca i8, i64 %six
  call void asm sideeffect "", "r,r,~{r12},~{r15}"(ptr %aligned, ptr %dynamic)
  %a = mul i64 %seven, %nine
  %b = sub i64 %a, %eight
  %new = add i64 %sum, %b
  %next = load volatile ptr, ptr @pointer
  %r = tail call tailcc i64 %next(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 %new, i64 %n)
  ret i64 %r
}

@pointer = global ptr @some

define tailcc i64 @some(i64, i64, i64, i64, i64, i64, i64 %sum, i64 %n) {
  call void asm sideeffect "", "~{rbx},~{r13}"()
  %r = tail call tailcc i64 @few(i64 %n, i64 %sum)
  ret i64 %r
}

define i64 @chain(i64 %n) {
  %first = call tailcc i64 @few(i64 %n, i64 0)
  %second = tail call tailcc i64 @some(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 %first, i64 1)
  ret i64 %second
}
; RUN: 3400000 -> 187000055

define tailcc void @pops_padding() {
  ret void
}
; ASM: retq $8

define swifttailcc i64 @await(ptr swiftasync %context, i64 %n) {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %out, label %on
out:
  %address = ptrtoint ptr %context to i64
  ret i64 %address
on:
  %less = sub i64 %n, 1
  %next = getelementptr i8, ptr %context, i64 2
  %r = musttail call swifttailcc i64 @await(ptr swiftasync %next, i64 %less)
  ret i64 %r
}

define i64 @start(i64 %n) {
  %r = call swifttailcc i64 @await(ptr swiftasync null, i64 %n)
  ret i64 %r
}
; RUN: 2000000 -> 4000000

define tailcc i64 @one_copy(ptr byval([40 x i64]) %block, i64 %n) {
  %last = getelementptr i64, ptr %block, i64 39
  %old = load i64, ptr %last
  %new = add i64 %old, %n
  store i64 %new, ptr %last
  %done = icmp eq i64 %n, 0
  br i1 %done, label %out, label %on
out:
  ret i64 %new
on:
  %less = sub i64 %n, 1
  %r = tail call tailcc i64 @two_copies(ptr byval([40 x i64]) %block, ptr byval([40 x i64]) %block, i64 %less)
  ret i64 %r
}

define tailcc i64 @two_copies(ptr byval([40 x i64]) %first, ptr byval([40 x i64]) %second, i64 %n) {
  %r = tail call tailcc i64 @one_copy(ptr byval([40 x i64]) %second, i64 %n)
  ret i64 %r
}

@zeros = constant [40 x i64] zeroinitializer

define i64 @by_value(i64 %n) {
  %r = call tailcc i64 @one_copy(ptr byval([40 x i64]) @zeros, i64 %n)
  ret i64 %r
}
; RUN: 100000 -> 5000050000
