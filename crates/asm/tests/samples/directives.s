	.macro save first, second=%rbx, rest:vararg
	push \first
	.cfi_adjust_cfa_offset 8
	push \second
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset \second, 0
	.ifnb \rest
	save \rest
	.endif
	.endm

	.globl f, "g h"
	.hidden f
	.type f, @function
f:	.cfi_startproc
	.cfi_personality 0x1b, personality
	save %rax
	save %rcx, %r12, %rdx, %r13
	.cfi_undefined rip
	.cfi_register 6, %rax
	.cfi_escape 0x0e, 16
	.irp n, 8, 9 10
	inc %r\n\()d
	.endr
	lea 1f(%rip), %rax
	call old
	.pushsection .rodata.str1.1, "aMS", @progbits, 1
	.asciz "first"
1:	.string "a;b#c\t\101\x42\"", "d"
	.popsection
	ret
	.cfi_endproc
.Lend:	.size f, .Lend - f
	.symver old, old@V1
	.symver f, f@@V2
	.set "g h", f

	.section .table, "aw"
	.weak maybe
	.balign 8, 0xee
table:	.quad f + 1, maybe, .Lend - f
	.long f - ., external - table + 4
	count = 0
	.rept 4
	.if count & 1
	.byte count << 4 | 1, -1
	.elseif count == 2
	.short ~count, 1 + 2 * 3
	.else
	.byte 'a', 0b11, 017
	.endif
	count = count + 1
	.endr
	.uleb128 300, .Lend - f
	.sleb128 -300
	.float 1.5
	.double -2e10
	.octa 0x0102030405060708090a0b0c0d0e0f10
	.fill 3, 2, 0x1234
	.skip 100, 7
	.size table, . - table
	.section .text.once, "axG", @progbits, once, comdat
	.ifndef once
once:	.nops 13
	.endif
	.previous
	.byte 9
	.comm shared, 24, 8
	.lcomm own, 8
	.section .table
	.altmacro
	.macro spell value, text
	.ascii "\value"
	.byte value + 1, text
	.endm
	spell %(3 * 4), <5, 6>
	.noaltmacro
	.noaltmacro
	.ifc "a", a
	.byte 1
	.endif
