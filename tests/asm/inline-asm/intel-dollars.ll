; In Intel syntax `$$` stands for nothing, and a number before a memory operand is an offset.
define i32 @second_plus_forty(ptr %pair) {
  %r = call i32 asm inteldialect "mov $0, dword ptr $$4 $1\0Aadd $0, $$40", "=r,*m,~{flags}"(ptr elementtype(i32) %pair)
  ret i32 %r
}
; RUN: &i32[1, 2] -> 42
