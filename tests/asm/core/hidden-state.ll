; What a register or the flags hold is not always what the source suggests.

; The poison on the unchosen side must not leak its other bits.
define i32 @poison_boolean(i1 zeroext %c, i64 %x) {
  %t = trunc nuw i64 %x to i1
  %s = select i1 %c, i1 true, i1 %t
  %r = zext i1 %s to i32
  ret i32 %r
}
; RUN: true, 6 -> 1
; RUN: false, 0 -> 0

@own = thread_local(initialexec) global i32 0

; The linker turns the addition of the offset into a `lea`, which leaves the compare's flags.
define i32 @thread_local_is_null(i32 %x, i32 %y, ptr %out) {
  %same = icmp eq i32 %x, %y
  %byte = zext i1 %same to i8
  store i8 %byte, ptr %out
  %p = call ptr @llvm.threadlocal.address(ptr @own)
  %is_null = icmp eq ptr %p, null
  %r = zext i1 %is_null to i32
  ret i32 %r
}
; RUN: 1, 1, &i8[0 => 1] -> 0
; HAS: test
