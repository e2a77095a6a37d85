; The room for a call's arguments moves down with an `alloca`, and must not step over a guard page.

declare void @take(ptr, ptr byval([65536 x i8]))

define void @grows(ptr %argument, i64 %bytes) "probe-stack"="inline-asm" {
  %array = alloca i8, i64 %bytes
  call void @take(ptr %array, ptr byval([65536 x i8]) %argument)
  ret void
}
