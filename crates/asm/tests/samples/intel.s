	.intel_syntax noprefix
	.set SLOT, 3
start:	mov rax, QWORD PTR fs:[0x28]
	mov rax, qword ptr fs:8
	mov eax, [rdi + rsi*4 - 8]
	mov eax, [8*SLOT + 2*rsi + rdi]
	mov eax, [rax + rsp]
	mov eax, 16[rdi][rsi]
	mov ecx, SLOT shl 2
	mov ecx, offset external
	add ecx, external
	lea rax, [rip + 2f]
	lea rax, external[rip]
	lea eax, [rax + rdx + 0xd76aa478]
	mov rax, [rip + external@GOTPCREL]
	inc word ptr [rax]
	movzx eax, byte ptr [rax]
	movsx rax, dword ptr [rax]
	movsd xmm0, [rax]
	rep movsd
	stos qword ptr [rdi], rax
	vgatherdps ymm0, dword ptr [ymm1*4 + rax], ymm2
	fld tbyte ptr [rsp]
	fsubp st(1), st
	fsub st(2), st
	jz short 2f
	call external
	call qword ptr [rax]
	jmp rax
2:	div rcx
	push qword ptr 5
	.att_syntax
	ret
