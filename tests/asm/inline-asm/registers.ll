define <8 x float> @tied_vectors_need_no_moves(<8 x float> %c, <8 x float> %a, <8 x float> %b) nounwind {
  %r = call <8 x float> asm "vfmadd231ps $1, $2, $0", "=x,x,x,0,~{dirflag},~{fpsr},~{flags}"(<8 x float> %a, <8 x float> %b, <8 x float> %c)
  ret <8 x float> %r
}
; RUN: 1.0, 2.0, 3.0 -> 7.0
; ASM: vfmadd231ps %ymm1, %ymm2, %ymm0
; ASM: retq

define i64 @empty_barrier(i64 %x) nounwind {
  %r = call i64 asm sideeffect "", "=r,0,~{memory}"(i64 %x)
  ret i64 %r
}
; RUN: 7 -> 7
; LACKS: rsp

define i64 @fixed_and_tied(i64 %x, i64 %y) {
  %p = call { i64, i64 } asm "mulq $3", "={ax},={dx},0,r"(i64 %x, i64 %y)
  %low = extractvalue { i64, i64 } %p, 0
  %high = extractvalue { i64, i64 } %p, 1
  %r = add i64 %low, %high
  %s = add i64 %r, %x
  ret i64 %s
}
; RUN: 0x8000000000000001, 6 -> 0x800000000000000a

define i64 @intel_early_clobbers(i64 %high, i64 %low, i64 %by) {
  %p = call { i64, i64 } asm inteldialect "div ${2:q}", "=&{dx},=&{ax},r,0,1"(i64 %by, i64 %high, i64 %low)
  %r = extractvalue { i64, i64 } %p, 1
  ret i64 %r
}
; RUN: 1, 0, 4 -> 0x4000000000000000
; RUN: 0, 9, 9 -> 1

define i32 @free_tie_beside_a_fixed_one(i32 %x, i32 %y) {
  %p = call { i32, i32 } asm "shll %cl, $0; incl %ecx", "=r,={cx},0,1"(i32 %x, i32 %y)
  %a = extractvalue { i32, i32 } %p, 0
  %b = extractvalue { i32, i32 } %p, 1
  %r = add i32 %a, %b
  ret i32 %r
}
; RUN: 3, 4 -> 53

define i32 @one_value_everywhere(i32 %x) {
  %r = call i32 asm "addl $$1, $0; addl $2, $0; addl $3, $0", "=&r,0,r,{cx}"(i32 %x, i32 %x, i32 %x)
  %s = add i32 %r, %x
  ret i32 %s
}
; RUN: 10 -> 41

define i32 @early_output_avoids_inputs(i32 %x, i32 %y) {
  %r = call i32 asm "movl $$100, $0; addl $1, $0; addl $2, $0", "=&r,r,r"(i32 %x, i32 %y)
  ret i32 %r
}
; RUN: 1, 2 -> 103

define i64 @inputs_avoid_clobbers(i64 %x, i64 %y) {
  %r = call i64 asm "xor %edi, %edi; xor %esi, %esi; xor %ebx, %ebx; lea ($1,$2), $0", "=r,r,r,~{di},~{rsi},~{ebx},~{xmm16},~{k0},~{tmm0}"(i64 %x, i64 %y)
  %s = mul i64 %r, %y
  ret i64 %s
}
; RUN: 2, 3 -> 15
; HAS: pushq %rbx

define i64 @every_register(i64 %x) {
  %r = call i64 asm "add $2,$0; add $3,$0; add $4,$0; add $5,$0; add $6,$0; add $7,$0; add $8,$0; add $9,$0; add $10,$0; add $11,$0; add $12,$0; xor %ecx,%ecx",
    "=r,0,r,r,r,r,r,r,r,r,r,r,r,~{cx}"(i64 %x, i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9, i64 10, i64 11)
  %s = add i64 %r, %x
  ret i64 %s
}
; RUN: 100 -> 266

define i16 @high_bytes(i16 %a, i16 %b, i16 %c, i16 %d, i16 %x) {
  %r = call i16 asm "xchg ${0:h}, ${0:b}", "=Q,0"(i16 %x)
  ret i16 %r
}
; RUN: 0, 0, 0, 0, 0x1234 -> 0x3412

define i128 @register_pairs(i128 %x) {
  %a = call i128 asm "xchg %rax, %rdx", "=A,A"(i128 %x)
  %b = call i128 asm "inc $0", "=r,0"(i128 %a)
  ret i128 %b
}
; RUN: 0x10000000000000002 -> 0x20000000000000002

define float @types_cross_register_files(float %x, <2 x i16> %v, i24 %odd) {
  %bits = call i32 asm "lea 1(${1:q}), $0", "=r,r"(float %x)
  %sum = call i32 asm "vpaddd $1, $2, $0", "=x,x,x"(i32 %bits, <2 x i16> %v)
  %r = call float asm "lea (${1:q},${2:q}), $0", "=r,r,r"(i32 %sum, i24 %odd)
  ret float %r
}
; RUN: 0x3f800000, <2, 1>, 4 -> 0x3f810007

define i8 @flag_outputs(i32 %x, i32 %y) {
  %p = call { i8, i32 } asm "cmp $3, $2", "={@ccz},={@ccl},r,r"(i32 %x, i32 %y)
  %equal = extractvalue { i8, i32 } %p, 0
  %less = extractvalue { i8, i32 } %p, 1
  %narrow = trunc i32 %less to i8
  %twice = shl i8 %narrow, 1
  %r = or i8 %twice, %equal
  ret i8 %r
}
; RUN: 1, 1 -> 1
; RUN: -1, 1 -> 2
; RUN: 2, 1 -> 0

define i32 @clobbers_the_frame_pointer(i32 %x) "frame-pointer"="all" {
  %r = call i32 asm "xor %ebp, %ebp; lea 1(${1:q}), $0", "=r,r,~{rbp}"(i32 %x)
  ret i32 %r
}
; RUN: 1 -> 2

define double @x87_stack(double %x, double %y) {
  %wide = fpext double %x to x86_fp80
  %root = call x86_fp80 asm "fsqrt", "={st},0"(x86_fp80 %wide)
  %scaled = call x86_fp80 asm "fscale", "={st},0,{st(1)}"(x86_fp80 %root, double %y)
  %sum = call double asm "faddp", "={st},0,{st(1)},~{st(1)}"(x86_fp80 %scaled, double %y)
  %r = call double asm "fadd $2, $0", "={st},0,f"(double %sum, float 1.0)
  ret double %r
}
; RUN: 9.0, 2.0 -> 15.0
; RUN: 9.0, 2.0 -> 15.0
; RUN: 9.0, 2.0 -> 15.0
; RUN: 9.0, 2.0 -> 15.0
; RUN: 16.0, 3.0 -> 36.0

; The frame would otherwise keep its base in rbx.
define i32 @rbx_in_a_realigned_dynamic_frame(i64 %n) {
  %aligned = alloca i32, align 64
  %dynamic = alloca i32, i64 %n
  store volatile i32 5, ptr %aligned
  store volatile i32 6, ptr %dynamic
  %b = call i32 asm sideeffect "mov $$7, %ebx", "={bx}"()
  %a = load volatile i32, ptr %aligned
  %r = add i32 %a, %b
  ret i32 %r
}
; RUN: 3 -> 12

define i64 @many_ties(i64 %x, i64 %y) {
  %p = call { i64, i64, i64, i64, i64, i64, i64 } asm "add $1,$0; add $2,$0; add $3,$0; add $4,$0; add $5,$0; add $6,$0; add $14,$0; add $15,$0; add $16,$0",
    "=r,=r,=r,=r,=r,=r,=r,0,1,2,3,4,5,6,r,r,r"(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 %x, i64 %y)
  %r = extractvalue { i64, i64, i64, i64, i64, i64, i64 } %p, 0
  ret i64 %r
}
; RUN: 100, 1000 -> 1136

define <4 x i32> @one_vector_tied_and_read(<4 x i32> %v) {
  %r = call <4 x i32> asm "vpslld $$4, $0, $0; vpaddd $2, $0, $0", "=&x,0,x"(<4 x i32> %v, <4 x i32> %v)
  ret <4 x i32> %r
}
; RUN: <1, 2, 3, 4> -> <17, 34, 51, 68>

define { i32, i32 } @narrow_choice_beside_a_fixed_output() {
  %r = call { i32, i32 } asm "movl $$1, $0; movl $$2, $1", "={ax},=Q"()
  ret { i32, i32 } %r
}
; RUN: -> {1, 2}

; The extension makes no code, so the two inputs turn out to be one register.
define i32 @early_fixed_tie_beside_its_extension(i32 %a) {
  %x = add i32 %a, 5
  %y = zext i32 %x to i64
  %r = call i32 asm "incl $0; addl ${2:k}, $0", "=&{ax},0,r"(i32 %x, i64 %y)
  ret i32 %r
}
; RUN: 5 -> 21

define i32 @early_tie_beside_its_phi(i32 %a) {
entry:
  %x = add i32 %a, 5
  br label %next
next:
  %y = phi i32 [ %x, %entry ]
  %r = call i32 asm "incl $0; addl $2, $0", "=&r,0,r"(i32 %x, i32 %y)
  ret i32 %r
}
; RUN: 5 -> 21

define i32 @early_output_over_a_fixed_input(i32 %a) {
  %x = add i32 %a, 5
  %y = zext i32 %x to i64
  %r = call i32 asm "incl $0; addl ${2:k}, $0", "=&{ax},{ax},r"(i32 %x, i64 %y)
  ret i32 %r
}
; RUN: 5 -> 21

; ---
; No value lives across the statement, and yet its results must stay out of what it clobbers.
define i32 @results_beside_clobbers() {
  %all = call { i32, i32, i32 } asm "movl $$1, $0; movl $$2, $1; movl $$4, $2; xorl %eax, %eax; xorl %ecx, %ecx; xorl %edx, %edx; xorl %esi, %esi; xorl %edi, %edi", "=r,=r,=r,~{rax},~{rcx},~{rdx},~{rsi},~{rdi},~{flags}"()
  %x = extractvalue { i32, i32, i32 } %all, 0
  %y = extractvalue { i32, i32, i32 } %all, 1
  %z = extractvalue { i32, i32, i32 } %all, 2
  %xy = or i32 %x, %y
  %r = or i32 %xy, %z
  ret i32 %r
}
; RUN: -> 7

; A result that nothing reads has a register of its own too.
define i32 @dead_early_result() {
  %both = call { i32, i32 } asm "movl $$5, $1; movl $$9, $0", "=&r,=r"()
  %r = extractvalue { i32, i32 } %both, 1
  ret i32 %r
}
; RUN: -> 5
