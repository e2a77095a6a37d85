; A negative addend of a 32-bit relocation is not a large positive one.

@target = internal global i32 0
@distance = internal constant i32 add (i32 trunc (i64 sub (i64 ptrtoint (ptr @target to i64), i64 ptrtoint (ptr @distance to i64)) to i32), i32 -4)

define i64 @addend() {
  %reached = call ptr @llvm.load.relative.i32(ptr @distance, i32 0)
  %address = ptrtoint ptr %reached to i64
  %r = sub i64 %address, ptrtoint (ptr @target to i64)
  ret i64 %r
}
; RUN: -> -4
