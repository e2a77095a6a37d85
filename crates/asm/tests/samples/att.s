# Spellings that people write and compilers do not.
start:	mov %rsp, %rbp ; MOV $1, %EAX	/* a comment
	over two lines */
	mov $0x123456789, %rax
	movq $0x123456789, %rax
	movabs $1, %rcx
	movabsq $external+8, %rcx
	movb $'#', (%rdi)
	movd %xmm0, %rax
	movq %xmm3, %xmm6
	movzx %al, %eax
	movzbl 1(%rdi), %eax
	movsx %eax, %rcx
	movslq (%rdi,%rsi,), %rcx
	movw %fs, (%rax)
	mov %fs:0x28, %rax
	leal 0xd76aa478(%rax,%rdx), %eax
	lea (1+2)*8(,%rcx,4), %rax
	lea -1(%eax,%ecx), %edx
	lock; xaddl %eax, (%rdi)
	lock cmpxchg16b (%rdi)
	xchg (%rdi), %al
	xchg %eax, %eax
	xchgq %rbx, %rax
	test (%rdi), %ecx
	rep; nop
	rep stosq
	rep movsb (%rsi), %es:(%rdi)
	stos %eax, (%rdi)
	movsl
	sal %eax
	salq $3, (%rax)
	shr %cl, %rdx
	shld %rax, %rdx
	imul $10, %ecx
	setz %al
	setnaeb (%rax)
	cmovcq %rax, %rcx
	cmovnl (%rax), %ecx
	bswap %eax
	crc32b (%rdi), %eax
	crc32 %rdi, %rax
	cvtsi2sdq %rax, %xmm0
	cmpltsd %xmm1, %xmm0
	vcmpgt_osps %ymm1, %ymm2, %ymm3
	pclmulhqlqdq %xmm1, %xmm2
	pblendvb %xmm0, %xmm1, %xmm2
	{vex} vpdpbusd %ymm1, %ymm2, %ymm3
	vpgatherdd %ymm1, 4(%rax,%ymm2,8), %ymm3
	cqo
	cltq
	pushf
	push (%rax)
	push $1
	inb (%dx), %al
	out %eax, $0x80
	enter $16, $0
	leaveq
	fxch
	faddp
	fsubp
	fsubrp %st(2)
	fdiv %st, %st(3)
	fdiv %st(3)
	fucomip %st(1), %st
	fildq (%rax)
	fnstsw
1:	dec %ecx
	jnz 1b
	jrcxz 1f
	jc .+4
	loop 1b
1:	call external
	callq *external@gotpcrel(%rip)
	notrack jmp *%rax
	jmpq *8(%rax)
	jmp external@PLT
	mov $2f-1b, %eax
	.p2align 4,,15
2:	ret $8
	andl $~0x80000000, %eax
	andb $~0x80, (%rax)
	fxsaveq (%rax)
	xrstorq (%rax)
	rep rex64 movsl
	mov %ax, %fs
	mov %fs, %rax
	movzb (%rsi), %eax
	movzw %cx, %eax
	btl $1, (%rax)
	fmul
	fcmova %st(1), %st
	int $3
