; FLAGS: -mcpu=icelake-client
; NEEDS: avx512

define <16 x i32> @merges(<16 x i32> %x, <16 x i32> %y, <16 x i32> %old) {
  %on = icmp ult <16 x i32> %x, %y
  %sum = add <16 x i32> %x, %y
  %r = select <16 x i1> %on, <16 x i32> %sum, <16 x i32> %old
  ret <16 x i32> %r
}
; RUN: <0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15>, 2, -1 -> <2, 3, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1>
; ASM: vmovaps %zmm0, %zmm3
; ASM: vmovaps %zmm2, %zmm0
; ASM: vpcmpud $1, %zmm1, %zmm3, %k2
; ASM: vpaddd %zmm1, %zmm3, %zmm0 {%k2}
; ASM: retq

define <4 x double> @zeroes(<4 x double> %x, ptr %p, i8 %bits) {
  %all = bitcast i8 %bits to <8 x i1>
  %on = shufflevector <8 x i1> %all, <8 x i1> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %y = load <4 x double>, ptr %p
  %product = fmul <4 x double> %x, %y
  %r = select <4 x i1> %on, <4 x double> %product, <4 x double> zeroinitializer
  ret <4 x double> %r
}
; RUN: 2.0, &double[1.0, 2.0, 3.0, 4.0], 0xf6 -> <0.0, 4.0, 6.0, 0.0>
; ASM: kmovb %esi, %k1
; ASM: vmulpd (%rdi), %ymm0, %ymm0 {%k1} {z}
; ASM: retq

define <8 x i64> @broadcasts(<8 x i64> %x, ptr %p) {
  %one = load i64, ptr %p
  %first = insertelement <8 x i64> poison, i64 %one, i64 0
  %all = shufflevector <8 x i64> %first, <8 x i64> poison, <8 x i32> zeroinitializer
  %r = sub <8 x i64> %x, %all
  ret <8 x i64> %r
}
; RUN: 7, &i64[2] -> 5
; ASM: vpsubq (%rdi){1to8}, %zmm0, %zmm0
; ASM: retq

define <8 x i32> @logic(<8 x i32> %a, <8 x i32> %b, <8 x i32> %c) {
  %differ = xor <8 x i32> %b, %c
  %taken = and <8 x i32> %differ, %a
  %r = xor <8 x i32> %taken, %c
  ret <8 x i32> %r
}
; RUN: 0xf0, 0xcc, 0xaa -> 0xca
; ASM: vpternlogd $202, %ymm2, %ymm1, %ymm0
; ASM: retq

define i1 @any_between(<64 x i8> %x, <64 x i8> %low, <64 x i8> %high) {
  %above = icmp ugt <64 x i8> %x, %low
  %below = icmp ult <64 x i8> %x, %high
  %both = and <64 x i1> %above, %below
  %r = call i1 @llvm.vector.reduce.or.v64i1(<64 x i1> %both)
  ret i1 %r
}
; RUN: 5, 4, 6 -> true
; RUN: 5, 5, 6 -> false
; ASM: vpcmpub $6, %zmm1, %zmm0, %k1
; ASM: vpcmpub $1, %zmm2, %zmm0, %k2 {%k1}
; ASM: kortestq %k2, %k2
; ASM: setne %al
; ASM: vzeroupper
; ASM: retq

; The fourth lane of the register is padding, and must stay off whatever the mask's next bit is.
define void @stores_three_lanes(ptr %p, i8 %bits) {
  %three = trunc i8 %bits to i3
  %on = bitcast i3 %three to <3 x i1>
  call void @llvm.masked.store.v3i32.p0(<3 x i32> splat (i32 7), ptr %p, <3 x i1> %on)
  ret void
}
; RUN: &i32[0, 0, 0, 0 => 7, 0, 7, 0], 0xfd

define <64 x i8> @loads_nothing(i64 %bits) {
  %on = bitcast i64 %bits to <64 x i1>
  %r = call <64 x i8> @llvm.masked.load.v64i8.p0(ptr inttoptr (i64 8 to ptr), <64 x i1> %on, <64 x i8> zeroinitializer)
  ret <64 x i8> %r
}
; RUN: 0 -> 0
; ASM: kmovq %rdi, %k1
; ASM: vmovdqu8 8, %zmm0 {%k1} {z}
; ASM: retq

define void @scatters(ptr %p, <4 x i32> %indices, <4 x i32> %x) {
  %on = icmp sge <4 x i32> %indices, zeroinitializer
  %places = getelementptr i32, ptr %p, <4 x i32> %indices
  call void @llvm.masked.scatter.v4i32.v4p0(<4 x i32> %x, <4 x ptr> %places, <4 x i1> %on)
  ret void
}
; RUN: &i32[0, 0, 0 => 4, 0, 1], <2, -99999999, 0, 0>, <1, 2, 3, 4>
; HAS: vpscatterdd

define void @prefers_ymm(ptr %p) "min-legal-vector-width"="0" {
  %x = load <16 x i32>, ptr %p
  %r = add <16 x i32> %x, %x
  store <16 x i32> %r, ptr %p
  ret void
}
; LACKS: zmm

define void @prefers_zmm(ptr %p) "min-legal-vector-width"="0" "prefer-vector-width"="512" {
  %x = load <16 x i32>, ptr %p
  %r = add <16 x i32> %x, %x
  store <16 x i32> %r, ptr %p
  ret void
}
; LACKS: ymm

; The compare has four lanes, and the mask eight. Inverting its predicate would leave the others off.
define <8 x i32> @short_compare_chooses_zeros(<4 x i32> %x, <8 x i32> %y) {
  %low = icmp eq <4 x i32> %x, splat (i32 1)
  %on = shufflevector <4 x i1> %low, <4 x i1> zeroinitializer, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %r = select <8 x i1> %on, <8 x i32> zeroinitializer, <8 x i32> %y
  ret <8 x i32> %r
}
; RUN: <1, 0, 1, 0>, 5 -> <0, 5, 0, 5, 5, 5, 5, 5>

; The mask goes round the loop in its register.
define void @carries_a_mask(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %seen = phi <16 x i1> [ zeroinitializer, %entry ], [ %any, %loop ]
  %at = getelementptr <16 x i32>, ptr %p, i64 %i
  %x = load <16 x i32>, ptr %at
  %kept = select <16 x i1> %seen, <16 x i32> splat (i32 -1), <16 x i32> %x
  store <16 x i32> %kept, ptr %at
  %is_large = icmp ugt <16 x i32> %x, splat (i32 7)
  %any = or <16 x i1> %seen, %is_large
  %next = add i64 %i, 1
  %is_done = icmp eq i64 %next, %n
  br i1 %is_done, label %exit, label %loop
exit:
  ret void
}
; RUN: &i32[9, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 8, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1 => 9, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 8, -1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1], 2
; ASM: xorl %eax, %eax
; ASM: kmovw %eax, %k1
; ASM: xorl %edx, %edx
; ASM: vpternlogd $255, %zmm0, %zmm0, %zmm0
; ASM: vpbroadcastd .LCPI_0(%rip), %zmm1
; ASM: .LBB_1:
; ASM: vmovdqu64 (%rdi,%rdx), %zmm3
; ASM: vpblendmd %zmm0, %zmm3, %zmm5 {%k1}
; ASM: vmovdqu64 %zmm5, (%rdi,%rdx)
; ASM: vpcmpud $6, %zmm1, %zmm3, %k2
; ASM: korw %k2, %k1, %k1
; ASM: addq $64, %rdx
; ASM: decq %rsi
; ASM: jne .LBB_1
; ASM: vzeroupper
; ASM: retq

define preserve_allcc void @clears_ymm_registers() noinline {
  call void asm sideeffect "vzeroall", "~{xmm0},~{xmm1},~{xmm2},~{xmm3},~{xmm4},~{xmm5},~{xmm6},~{xmm7},~{xmm8},~{xmm9},~{xmm10},~{xmm11},~{xmm12},~{xmm13},~{xmm14},~{xmm15}"()
  ret void
}

; `preserve_all` keeps only 256 bits of each register.
define <8 x i64> @keeps_a_zmm_register_across_preserve_all(<8 x i64> %x) {
  call preserve_allcc void @clears_ymm_registers()
  ret <8 x i64> %x
}
; RUN: <1, 2, 3, 4, 5, 6, 7, 8> -> <1, 2, 3, 4, 5, 6, 7, 8>

; A gather may not write the register of its indices.
define <8 x i32> @gathers_into_its_indices(ptr %p, <8 x i32> %x, i8 %bits) {
  %on = bitcast i8 %bits to <8 x i1>
  %at = getelementptr i32, ptr %p, <8 x i32> %x
  %r = call <8 x i32> @llvm.masked.gather.v8i32.v8p0(<8 x ptr> align 4 %at, <8 x i1> %on, <8 x i32> %x)
  ret <8 x i32> %r
}
; RUN: &i32[10, 11, 12], <2, 1, 0, 900000, 0, 1, 2, 2>, 0x77 -> <12, 11, 10, 900000, 10, 11, 12, 2>

; The broadcast folds, whichever factor it is.
define <8 x double> @scaled_sum(ptr %p, <8 x double> %x, <8 x double> %sum) {
  %scale = load double, ptr %p
  %one = insertelement <8 x double> poison, double %scale, i64 0
  %all = shufflevector <8 x double> %one, <8 x double> poison, <8 x i32> zeroinitializer
  %r = call <8 x double> @llvm.fma.v8f64(<8 x double> %all, <8 x double> %x, <8 x double> %sum)
  %twice = fadd <8 x double> %r, %x
  ret <8 x double> %twice
}
; RUN: &double[2.0], 3.0, 1.0 -> 10.0
; HAS: {1to8}
