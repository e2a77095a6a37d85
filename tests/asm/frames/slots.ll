; Slots share their bytes only where their lifetimes are apart.

define internal void @fill(ptr %p, i8 %byte) noinline {
  call void @llvm.memset.p0.i64(ptr %p, i8 %byte, i64 1000, i1 false)
  ret void
}

define i8 @apart() {
  %a = alloca [1000 x i8]
  %b = alloca [1000 x i8]
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @fill(ptr %a, i8 1)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @fill(ptr %b, i8 2)
  %r = load i8, ptr %b
  call void @llvm.lifetime.end.p0(ptr %b)
  ret i8 %r
}
; RUN: -> 2
; HAS: subq $1000, %rsp

; The first slot's lifetime never ends on the path that starts the second's.
define i8 @open_on_one_path(i1 %ends) {
entry:
  %a = alloca [1000 x i8]
  %b = alloca [1000 x i8]
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @fill(ptr %a, i8 1)
  br i1 %ends, label %early, label %late
early:
  call void @llvm.lifetime.end.p0(ptr %a)
  ret i8 0
late:
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @fill(ptr %b, i8 2)
  %r = load i8, ptr %a
  ret i8 %r
}
; RUN: false -> 1

; The smaller slot is placed second, so each order of starting needs its own test.
define i32 @lifetimes_nest_either_way(i32 %x) {
  %large = alloca [4 x i32]
  %before = alloca i32
  %within = alloca i32
  call void @llvm.lifetime.start.p0(ptr %before)
  store volatile i32 %x, ptr %before
  call void @llvm.lifetime.start.p0(ptr %large)
  store volatile i32 20, ptr %large
  %first = load volatile i32, ptr %before
  call void @llvm.lifetime.end.p0(ptr %before)
  call void @llvm.lifetime.start.p0(ptr %within)
  store volatile i32 300, ptr %within
  %second = load volatile i32, ptr %large
  call void @llvm.lifetime.end.p0(ptr %within)
  call void @llvm.lifetime.end.p0(ptr %large)
  %r = add i32 %first, %second
  ret i32 %r
}
; RUN: 1 -> 21

; The first slot starts again through a select, as LLVM allowed before version 22.
define i8 @started_through_a_select(i1 %first) {
  %a = alloca [1000 x i8]
  %b = alloca [1000 x i8]
  %c = alloca [1000 x i8]
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @fill(ptr %a, i8 0)
  call void @llvm.lifetime.end.p0(ptr %a)
  %either = select i1 %first, ptr %a, ptr %c
  call void @llvm.lifetime.start.p0(ptr %either)
  call void @fill(ptr %either, i8 1)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @fill(ptr %b, i8 2)
  %r = load i8, ptr %either
  ret i8 %r
}
; RUN: true -> 1
