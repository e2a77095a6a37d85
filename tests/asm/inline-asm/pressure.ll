; Operands that have the choice go to memory when a statement leaves too few registers.

define i64 @inputs(i64 %a, i64 %b, i64 %c, i64 %d) "frame-pointer"="all" {
  %r = call i64 asm "movq $1, $0; subq $2, $0; shlq $$4, $0; addq $3, $0; xorq $4, $0", "=&r,rm,imr,g,rm,~{rbx},~{rcx},~{rdx},~{rsi},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"(i64 %a, i64 %b, i64 %c, i64 %d)
  ret i64 %r
}
; RUN: 9, 2, 3, 256 -> 0x173

; The operands that must have registers come last.
define i32 @required_last(i32 %a, i32 %b, i32 %c, i32 %d) {
  %r = call i32 asm "addl $1, $0; addl $2, $0; subl $3, $0", "=&r,rm,rm,r,0,~{rbx},~{rbp},~{rcx},~{rdx},~{rsi},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"(i32 %a, i32 %b, i32 %c, i32 %d)
  ret i32 %r
}
; RUN: 1, 20, 300, 4000 -> 3721

define i32 @outputs(i32 %a, i32 %b, i32 %c) {
  %three = call { i32, i32, i32 } asm "incl $0; addl $$2, $1; negl $2", "=rm,=rm,=rm,0,1,2,~{rbx},~{rbp},~{rcx},~{rdx},~{rsi},~{rdi},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"(i32 %a, i32 %b, i32 %c)
  %x = extractvalue { i32, i32, i32 } %three, 0
  %y = extractvalue { i32, i32, i32 } %three, 1
  %z = extractvalue { i32, i32, i32 } %three, 2
  %product = mul i32 %x, %y
  %r = add i32 %product, %z
  ret i32 %r
}
; RUN: 2, 3, 4 -> 11

define i32 @one_register_that_is_taken(i32 %a, i32 %b) {
  %r = call i32 asm "movl $1, $0; subl $2, $0", "=&r,{ax},am"(i32 %a, i32 %b)
  ret i32 %r
}
; RUN: 9, 2 -> 7

define i32 @alternatives(i32 %a, i32 %b) {
  %r = call i32 asm "movl $1, $0; subl $2, $0", "=&r|r,r|m,r|m,~{rbx},~{rbp},~{rcx},~{rdx},~{rsi},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15}"(i32 %a, i32 %b)
  ret i32 %r
}
; RUN: 9, 2 -> 7

define <4 x i32> @vectors(<4 x i32> %a, <4 x i32> %b, <4 x i32> %c) {
  %r = call <4 x i32> asm "vmovdqu $1, $0; vpsubd $2, $0, $0; vpaddd $3, $0, $0", "=&x,xm,xm,xm,~{xmm2},~{xmm3},~{xmm4},~{xmm5},~{xmm6},~{xmm7},~{xmm8},~{xmm9},~{xmm10},~{xmm11},~{xmm12},~{xmm13},~{xmm14},~{xmm15}"(<4 x i32> %a, <4 x i32> %b, <4 x i32> %c)
  ret <4 x i32> %r
}
; RUN: <9, 8, 7, 6>, 1, <10, 20, 30, 40> -> <18, 27, 36, 45>

; With room, they stay in registers.
define i32 @roomy(i32 %a, i32 %b) {
  %r = call i32 asm "addl $2, $0", "=r,0,rm"(i32 %a, i32 %b)
  ret i32 %r
}
; RUN: 9, 2 -> 11
; LACKS: (%rsp)
