@table = internal global [2 x i32] [i32 5, i32 6]

define void @addresses_fold(ptr %p, i64 %i) {
  %q = getelementptr i32, ptr %p, i64 %i
  %r = getelementptr i8, ptr %q, i64 4
  call void asm "lock; addl $1, $0", "=*m,ir,*m"(ptr elementtype(i32) %r, i32 -3, ptr elementtype(i32) %r)
  ret void
}
; RUN: &i32[1, 2, 3 => 1, 2, 0], 1
; HAS: addl $-3, 4(%rdi,%rsi,4)

define i32 @slots_globals_and_values(i32 %x) {
  %slot = alloca i32
  call void asm "mov $1, %eax; add $2, %eax; mov %eax, $0", "=*m,*m,m,~{ax}"(ptr elementtype(i32) %slot, ptr elementtype(i32) getelementptr (i8, ptr @table, i64 4), i32 %x)
  %r = load i32, ptr %slot
  ret i32 %r
}
; RUN: 10 -> 16

define void @alternatives(ptr %p, ptr %q) {
  %v = load <4 x float>, ptr %p
  call void asm "vaddps $0, $0, $0", "=*imr|x,0"(ptr elementtype(<4 x float>) %p, <4 x float> %v)
  %w = load i32, ptr %q
  call void asm "incl $0", "=*m|r,0"(ptr elementtype(i32) %q, i32 %w)
  call void asm "incl $0", "=*m,0"(ptr elementtype(i32) %q, i32 %w)
  ret void
}
; RUN: &float[1.0, 2.0, 3.0, 4.0 => 2.0, 4.0, 6.0, 8.0], &i32[1 => 2]

define i32 @constants_and_symbols() {
  %r = call i32 asm "mov ${1:c}(%rip), $0; add ${2:a}, $0; shl $3, $0; add $4, $0", "=&r,i,s,I,N"(ptr @table, ptr getelementptr (i8, ptr @table, i64 4), i32 1, i8 -56)
  ret i32 %r
}
; RUN: -> 222

; What clang makes of `"+r,m"` on a struct that fits no register.
define void @aggregate_tied_to_itself(ptr %p) {
  call void asm sideeffect "incl $0", "=*r|m,*0,~{memory}"(ptr elementtype([5 x i32]) %p, ptr elementtype([5 x i32]) %p)
  ret void
}
; RUN: &i32[1, 2, 3, 4, 5 => 2, 2, 3, 4, 5]

define i64 @operand_outlives_the_frame_pointer(i64 %x) "frame-pointer"="all" {
  %slot = alloca i64
  store i64 %x, ptr %slot
  %r = call i64 asm sideeffect "xorl %ebp, %ebp\0Amovq $1, $0", "=r,*m,~{rbp}"(ptr elementtype(i64) %slot)
  ret i64 %r
}
; RUN: 7 -> 7

; ---

define void @operand_needs_the_frame_pointer(i64 %count) {
  %slot = alloca i64
  %more = alloca i8, i64 %count
  call void asm sideeffect "xorl %ebp, %ebp\0Amovq $1, $0", "*m,r,~{rbp}"(ptr elementtype(i64) %slot, ptr %more) ; ERROR: clobbers rbp
  ret void
}
