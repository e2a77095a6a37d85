; A call that is left in the code is an error, even as a tail call.
declare void @never() "dontcall-error"="the size is wrong"
define void @f() {
  tail call void @never() ; ERROR: call to `never` marked "dontcall-error": the size is wrong
  ret void
}
; ---
; One behind a condition that only the code generator settles is not.
declare void @never() "dontcall-error"
define i32 @guarded(i32 %x) {
  %is_constant = call i1 @llvm.is.constant.i32(i32 %x)
  br i1 %is_constant, label %check, label %done
check:
  call void @never()
  br label %done
done:
  ret i32 %x
}
; RUN: 3 -> 3
module asm ".weak never"
; ---
@first = global i32 1, section "both"
@second = thread_local global i32 2, section "both" ; ERROR: this is thread-local, but the section `both` is shared
; ---
@shared = global i32 1, section ".tdata.mine" ; ERROR: the section `.tdata.mine` is thread-local
; ---
@elsewhere = global i32 1, partition "second" ; ERROR: `partition` is not supported
; ---
; ERROR: each node of `!llvm.linker.options` must have two strings
!llvm.linker.options = !{!0}
!0 = !{!"-lz"}
; ---
$table = comdat largest
@table = global [4 x i8] zeroinitializer, comdat ; ERROR: ELF has no `largest` comdats
