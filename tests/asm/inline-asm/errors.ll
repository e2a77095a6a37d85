define void @f() {
  call void asm "nop\0A frobnicate %eax", ""() ; ERROR: `frobnicate %eax`
  ret void
}
; ---
define void @f(i32 %x) {
  call void asm "", "I"(i32 %x) ; ERROR: does not meet the constraint `I`
  ret void
}
; ---
define void @f(<16 x i32> %x) {
  call void asm "", "v"(<16 x i32> zeroinitializer) ; ERROR: does not meet the constraint `v`
  ret void
}
; ---
define void @f(i32 %x, i32 %y) {
  call void asm "", "{ax},{eax}"(i32 %x, i32 %y) ; ERROR: two operands are in one register
  ret void
}
; ---
define void @f() {
  call void asm "", "Q,Q,Q,Q,Q"(i32 1, i32 2, i32 3, i32 4, i32 5) ; ERROR: more registers than there are
  ret void
}
; ---
define void @f(i64 %x) "frame-pointer"="all" {
  call void asm "", "{rbp}"(i64 %x) ; ERROR: needs rbp
  ret void
}
; ---
define i32 @f() {
  %r = call i32 asm "", "=r,r"() ; ERROR: has no argument
  ret i32 %r
}
; ---
define void @f() {
  %r = call { i32, i32 } asm "", "={ax},={eax}"() ; ERROR: two operands are in one register
  ret void
}
