; In the source's order, 16 vectors are alive. Depth first, each multiply would wait for the last.
define void @interleaves_chains_past_their_stores(ptr %p) {
  %a = load <64 x i32>, ptr %p
  %b = xor <64 x i32> %a, splat (i32 5)
  %c = mul <64 x i32> %a, %b
  %d = mul <64 x i32> %c, %a
  store <64 x i32> %d, ptr %p
  ret void
}
; RUN: &i32[1, 8, 15, 22, 29, 36, 43, 50, 57, 64, 71, 78, 85, 92, 99, 106, 113, 120, 127, 134, 141, 148, 155, 162, 169, 176, 183, 190, 197, 204, 211, 218, 225, 232, 239, 246, 253, 260, 267, 274, 281, 288, 295, 302, 309, 316, 323, 330, 337, 344, 351, 358, 365, 372, 379, 386, 393, 400, 407, 414, 421, 428, 435, 442 => 4, 832, 2250, 9196, 20184, 42768, 85054, 137500, 194940, 282624, 332706, 456300, 578000, 753296, 999702, 1247196, 1481204, 1800000, 1967738, 2352236, 2703816, 3176080, 3795950, 4382748, 4912492, 5606656, 5961042, 6750700, 7451328, 8364816, 9527494, 10597852, 11542500, 12756288, 13366314, 14705388, 15874232, 17373200, 19248030, 20946204, 22424924, 24302592, 25237250, 27269996, 29026224, 31254928, 34011254, 36481500, 38613460, 41299264, 42627546, 45498220, 47961000, 51063696, 54870862, 58257436, 61161804, 64800000, 66590898, 70443756, 73732256, 77853200, 82880550, 87327708]
; ASM: vmovdqu (%rdi), %ymm8
; ASM: vmovdqu 224(%rdi), %ymm2
; ASM: vpbroadcastd .LCPI_0(%rip), %ymm4
; ASM: vpxor %ymm4, %ymm8, %ymm6
; ASM: vmovdqu 192(%rdi), %ymm0
; ASM: vpmulld %ymm6, %ymm8, %ymm10
; ASM: vmovdqu 160(%rdi), %ymm1
; ASM: vmovdqu 128(%rdi), %ymm3
; ASM: vmovdqu 96(%rdi), %ymm5
; ASM: vmovdqu 64(%rdi), %ymm6
; ASM: vmovdqu 32(%rdi), %ymm7
; ASM: vpxor %ymm4, %ymm6, %ymm9
; ASM: vpxor %ymm4, %ymm7, %ymm11
; ASM: vpmulld %ymm10, %ymm8, %ymm12
; ASM: vpmulld %ymm11, %ymm7, %ymm11
; ASM: vpmulld %ymm9, %ymm6, %ymm10
; ASM: vpxor %ymm4, %ymm5, %ymm9
; ASM: vpxor %ymm4, %ymm3, %ymm8
; ASM: vpmulld %ymm9, %ymm5, %ymm9
; ASM: vpmulld %ymm8, %ymm3, %ymm8
; ASM: vpxor %ymm4, %ymm1, %ymm13
; ASM: vmovdqu %ymm12, (%rdi)
; ASM: vpxor %ymm4, %ymm0, %ymm12
; ASM: vpmulld %ymm11, %ymm7, %ymm11
; ASM: vpmulld %ymm10, %ymm6, %ymm10
; ASM: vpmulld %ymm13, %ymm1, %ymm7
; ASM: vpmulld %ymm12, %ymm0, %ymm6
; ASM: vpmulld %ymm9, %ymm5, %ymm5
; ASM: vpmulld %ymm8, %ymm3, %ymm3
; ASM: vpxor %ymm4, %ymm2, %ymm4
; ASM: vmovdqu %ymm11, 32(%rdi)
; ASM: vpmulld %ymm4, %ymm2, %ymm4
; ASM: vmovdqu %ymm10, 64(%rdi)
; ASM: vpmulld %ymm7, %ymm1, %ymm1
; ASM: vpmulld %ymm6, %ymm0, %ymm6
; ASM: vmovdqu %ymm5, 96(%rdi)
; ASM: vmovdqu %ymm3, 128(%rdi)
; ASM: vpmulld %ymm4, %ymm2, %ymm7
; ASM: vmovdqu %ymm1, 160(%rdi)
; ASM: vmovdqu %ymm6, 192(%rdi)
; ASM: vmovdqu %ymm7, 224(%rdi)
; ASM: vzeroupper
; ASM: retq
