; Initialisers, aliases and constructors, which data.c looks at.
; HAS: .section .rodata.str1.1,"aMS"
; HAS: .section .rodata.cst8,"aM"
; HAS: .section .data.rel.ro
; HAS: .section .init_array.00200
; LACKS: llvm.used

@padded = global { i8, i32, i24, double } { i8 -1, i32 2, i24 -2, double 0.5 }
@packed = constant <{ i8, i32 }> <{ i8 1, i32 -1 }>
@bits = global <12 x i1> <i1 1, i1 0, i1 0, i1 1, i1 0, i1 0, i1 0, i1 0, i1 0, i1 1, i1 0, i1 1>
@lanes = global <3 x i16> <i16 1, i16 2, i16 3>
@wide = global i192 -2
@extended = global x86_fp80 0xK4000C000000000000000
@aligned = global [3 x i8] zeroinitializer, align 4096
@shared = common global i64 0
@text = private unnamed_addr constant [3 x i8] c"hi\00"
@number = private unnamed_addr constant double 2.5
@pointers = constant [4 x ptr] [ptr @text, ptr @number, ptr getelementptr (i16, ptr @lanes, i64 2), ptr @absent]
@distance = internal constant i32 trunc (i64 sub (i64 ptrtoint (ptr @text to i64), i64 ptrtoint (ptr @distance to i64)) to i32)
@absent = extern_weak global i32
@second_lane = alias i16, getelementptr (i16, ptr @lanes, i64 1)
@first_in_table = constant i32 10, section "table"
@second_in_table = global i32 20, section "table"
@per_thread = thread_local global i32 7
@blank_per_thread = internal thread_local global i32 0
@order = global i32 0

@llvm.used = appending global [1 x ptr] [ptr @aligned], section "llvm.metadata"
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @late, ptr null }, { i32, ptr, ptr } { i32 200, ptr @early, ptr null }]

define internal void @early() {
  store i32 1, ptr @order
  ret void
}

define internal void @late() {
  %old = load i32, ptr @order
  %new = mul i32 %old, 10
  store i32 %new, ptr @order
  ret void
}

@chosen = ifunc i32 (), ptr @choose

define internal ptr @choose() {
  ret ptr @count
}

$count = comdat any

define linkonce_odr hidden i32 @count() comdat {
  %step = load i32, ptr @per_thread
  %at = call ptr @llvm.threadlocal.address.p0(ptr @blank_per_thread)
  %old = load i32, ptr %at
  %new = add i32 %old, %step
  store i32 %new, ptr %at
  ret i32 %new
}

define i32 @with_prefix() prefix i32 1234 {
  %v = load i32, ptr getelementptr (i32, ptr @with_prefix, i64 -1)
  ret i32 %v
}
; RUN: -> 1234

define i8 @relative() {
  %at = call ptr @llvm.load.relative.i32(ptr @distance, i32 0)
  %v = load i8, ptr %at
  ret i8 %v
}
; RUN: -> 104
