module asm ".intel_syntax noprefix"
module asm ".globl triple; .type triple, @function"
module asm "triple: lea eax, [rdi + 2*rdi]; ret"
module asm ".set BONUS, 1000"

declare i32 @triple(i32)

define i32 @calls_module_assembly(i32 %x) {
  %a = call i32 @triple(i32 %x)
  %r = call i32 asm alignstack "call triple; mov %esp, %edi; and $$15, %edi; lea BONUS(%rax,%rdi), %eax", "={ax},{di},~{di}"(i32 %a)
  ret i32 %r
}
; RUN: 2 -> 1018

define i32 @naked(i32 %x) naked noinline {
  call void asm sideeffect "lea 1(%rdi), %eax; ret", ""()
  unreachable
}
; RUN: 4 -> 5

define i32 @local_labels_repeat(i32 %n) {
  %a = call i32 asm "xor $0, $0\0A1: add $$3, $0\0Acmp $1, $0\0Ajb 1b", "=&r,r"(i32 %n)
  %b = call i32 asm "jmp 1f; ud2; 1: jmp .Lx${:uid}; .Lx${:uid}: inc $0", "=r,0"(i32 %a)
  ret i32 %b
}
; RUN: 10 -> 13

define i32 @goto(i32 %x) {
entry:
  callbr void asm sideeffect "test $0, $0; js ${1:l}; jz ${2:l}", "r,!i,!i"(i32 %x) to label %done [label %negative, label %done]
negative:
  br label %done
done:
  %r = phi i32 [ 1, %entry ], [ 1, %entry ], [ -1, %negative ]
  ret i32 %r
}
; RUN: -5 -> -1
; RUN: 0 -> 1
; RUN: 5 -> 1

define i32 @goto_with_an_output(i32 %x, i32 %y) {
  %sum = callbr i32 asm "add $2, $0; jo ${3:l}", "=r,0,r,!i"(i32 %x, i32 %y) to label %fits [label %wraps]
fits:
  %a = add i32 %sum, %x
  ret i32 %a
wraps:
  %b = xor i32 %sum, -1
  ret i32 %b
}
; RUN: 1, 2 -> 4
; RUN: 0x7fffffff, 1 -> 0x7fffffff
; ---
@table = global [2 x i32] [i32 3, i32 4]

; Each way out computes the same address for itself.
define i32 @goto_with_one_expression_on_two_edges(i32 %x) {
entry:
  callbr void asm sideeffect "test $0, $0; jz ${1:l}", "r,!i"(i32 %x) to label %plain [label %negated]
plain:
  %p = phi ptr [ getelementptr (i8, ptr @table, i64 4), %entry ]
  %a = load i32, ptr %p
  ret i32 %a
negated:
  %q = phi ptr [ getelementptr (i8, ptr @table, i64 4), %entry ]
  %b = load i32, ptr %q
  %c = sub i32 0, %b
  ret i32 %c
}
; RUN: 1 -> 4
; RUN: 0 -> -4
