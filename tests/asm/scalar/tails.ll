; Code that is copied to save a jump, and code that is shared to save room.

@handlers = internal constant [3 x ptr] [ptr blockaddress(@threaded, %add), ptr blockaddress(@threaded, %double), ptr blockaddress(@threaded, %stop)]

; Each handler ends in its own dispatch.
define i64 @threaded(ptr %code, i64 %start) {
entry:
  br label %dispatch
dispatch:
  %pc = phi ptr [ %code, %entry ], [ %next, %add ], [ %next, %double ]
  %a = phi i64 [ %start, %entry ], [ %sum, %add ], [ %twice, %double ]
  %opcode = load i8, ptr %pc
  %next = getelementptr i8, ptr %pc, i64 1
  %index = zext i8 %opcode to i64
  %entry.at = getelementptr ptr, ptr @handlers, i64 %index
  %handler = load ptr, ptr %entry.at
  indirectbr ptr %handler, [label %add, label %double, label %stop]
add:
  %sum = add i64 %a, 3
  br label %dispatch
double:
  %twice = shl i64 %a, 1
  br label %dispatch
stop:
  ret i64 %a
}
; RUN: &i8[0, 1, 1, 0, 2], 1 -> 19
; ASM: movq %rsi, %rax
; ASM: leaq handlers(%rip), %rsi
; ASM: jmp .LBB_1
; ASM: .LBB_3:
; ASM: addq $3, %rax
; ASM: .LBB_1:
; ASM: movzbl (%rdi), %ecx
; ASM: incq %rdi
; ASM: jmpq *(%rsi,%rcx,8)
; ASM: .LBB_5:
; ASM: addq %rax, %rax
; ASM: movzbl (%rdi), %ecx
; ASM: incq %rdi
; ASM: jmpq *(%rsi,%rcx,8)
; ASM: .LBB_7:
; ASM: retq

define internal void @report(ptr %log, i32 %code, i32 %line) noinline {
  %sum = add i32 %code, %line
  store i32 %sum, ptr %log
  ret void
}

; The failures differ in their first instruction only.
define i32 @failures(ptr %log, i32 %x, i32 %y) {
entry:
  call void @report(ptr %log, i32 0, i32 0)
  %x.bad = icmp slt i32 %x, 0
  br i1 %x.bad, label %first, label %check, !prof !0
check:
  %y.bad = icmp slt i32 %y, 0
  br i1 %y.bad, label %second, label %good, !prof !0
first:
  store volatile i32 1, ptr %log
  call void @report(ptr %log, i32 10, i32 200)
  ret i32 -1
second:
  store volatile i32 2, ptr %log
  call void @report(ptr %log, i32 10, i32 200)
  ret i32 -1
good:
  %r = add i32 %x, %y
  ret i32 %r
}
; RUN: &i32[0], 1, 2 -> 3
; RUN: &i32[0 => 210], -1, 2 -> -1
; RUN: &i32[0 => 210], 1, -2 -> -1
; ASM: pushq %r15
; ASM: pushq %r14
; ASM: pushq %rbx
; ASM: movq %rdi, %rbx
; ASM: movl %esi, %r14d
; ASM: movl %edx, %r15d
; ASM: xorl %esi, %esi
; ASM: xorl %edx, %edx
; ASM: callq report
; ASM: testl %r14d, %r14d
; ASM: js .LBB_1
; ASM: testl %r15d, %r15d
; ASM: js .LBB_3
; ASM: leal (%r14,%r15), %eax
; ASM: .LBB_6:
; ASM: popq %rbx
; ASM: popq %r14
; ASM: popq %r15
; ASM: retq
; ASM: .LBB_1:
; ASM: movl $1, (%rbx)
; ASM: .LBB_5:
; ASM: movq %rbx, %rdi
; ASM: movl $10, %esi
; ASM: movl $200, %edx
; ASM: callq report
; ASM: movl $-1, %eax
; ASM: jmp .LBB_6
; ASM: .LBB_3:
; ASM: movl $2, (%rbx)
; ASM: jmp .LBB_5

; The tails differ only in an immediate, a width or a displacement, so none is shared.
define void @nearly_equal(ptr %p, i32 %which) optsize {
entry:
  %q = getelementptr i32, ptr %p, i64 1
  switch i32 %which, label %plain [ i32 1, label %immediate i32 2, label %width i32 3, label %displacement ]
plain:
  store volatile i32 5, ptr %p
  ret void
immediate:
  store volatile i32 6, ptr %p
  ret void
width:
  store volatile i8 5, ptr %p
  ret void
displacement:
  store volatile i32 5, ptr %q
  ret void
}
; RUN: &i32[256, 0 => 5, 0], 0
; RUN: &i32[256, 0 => 6, 0], 1
; RUN: &i32[256, 0 => 261, 0], 2
; RUN: &i32[256, 0 => 256, 5], 3

!0 = !{!"branch_weights", i32 1, i32 2000}

define void @fill(ptr %p, i64 %x) noinline {
  store i64 %x, ptr %p
  ret void
}

; The two slots share their bytes, so the calls and the loads are the same code.
define i64 @tails_of_shared_slots(i64 %kind) optsize {
  %first = alloca i64
  %second = alloca i64
  %is.zero = icmp eq i64 %kind, 0
  br i1 %is.zero, label %zero, label %other
zero:
  call void @llvm.lifetime.start.p0(ptr %first)
  call void @fill(ptr %first, i64 3)
  call void @fill(ptr %first, i64 4)
  %a = load i64, ptr %first
  call void @llvm.lifetime.end.p0(ptr %first)
  ret i64 %a
other:
  call void @llvm.lifetime.start.p0(ptr %second)
  call void @fill(ptr %second, i64 5)
  call void @fill(ptr %second, i64 4)
  %b = load i64, ptr %second
  call void @llvm.lifetime.end.p0(ptr %second)
  ret i64 %b
}
; RUN: 0 -> 4
; RUN: 1 -> 4
; ASM: pushq %rax
; ASM: testq %rdi, %rdi
; ASM: je .LBB_1
; ASM: movq %rsp, %rdi
; ASM: movl $5, %esi
; ASM: .LBB_3:
; ASM: callq fill@PLT
; ASM: movq %rsp, %rdi
; ASM: movl $4, %esi
; ASM: callq fill@PLT
; ASM: movq (%rsp), %rax
; ASM: addq $8, %rsp
; ASM: retq
; ASM: .LBB_1:
; ASM: movq %rsp, %rdi
; ASM: movl $3, %esi
; ASM: jmp .LBB_3

; Tails that differ only in a constant of the pool stay apart.
define double @tails_of_constants(i64 %kind, double %x) optsize {
  %is.zero = icmp eq i64 %kind, 0
  br i1 %is.zero, label %zero, label %other
zero:
  %a = fmul double %x, 3.0
  %b = fadd double %a, 7.0
  ret double %b
other:
  %c = fmul double %x, 5.0
  %d = fadd double %c, 7.0
  ret double %d
}
; RUN: 0, 1.0 -> 10.0
; RUN: 1, 1.0 -> 12.0
