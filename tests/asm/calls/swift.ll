; Swift's registers. The assembly stands in for another compiler's code.

module asm "foreign: leaq (%r13,%r14,2), %rcx; addq %rdi, %rcx; movq %rcx, (%rax); incq %r12; ret"
declare hidden swiftcc void @foreign(ptr sret(i64), i64, ptr swiftself, ptr swiftasync, ptr swifterror)

define swiftcc { i64, i64, i64, i64 } @middle(ptr swiftself %self, ptr swifterror %error, i64 %n) {
  %slot = alloca i64
  call swiftcc void @foreign(ptr sret(i64) %slot, i64 %n, ptr swiftself %self, ptr swiftasync inttoptr (i64 10 to ptr), ptr swifterror %error)
  %sum = load i64, ptr %slot
  %r = insertvalue { i64, i64, i64, i64 } zeroinitializer, i64 %sum, 3
  ret { i64, i64, i64, i64 } %r
}
; HAS: %r8

define { i64, ptr } @outer(ptr %self, ptr %first) {
  %error = alloca swifterror ptr
  store ptr %first, ptr %error
  %four = call swiftcc { i64, i64, i64, i64 } @middle(ptr swiftself %self, ptr swifterror %error, i64 3)
  %sum = extractvalue { i64, i64, i64, i64 } %four, 3
  %last = load ptr, ptr %error
  %one = insertvalue { i64, ptr } poison, i64 %sum, 0
  %r = insertvalue { i64, ptr } %one, ptr %last, 1
  ret { i64, ptr } %r
}
; RUN: 100, 7 -> {123, 8}
