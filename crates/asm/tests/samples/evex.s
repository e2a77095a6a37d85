	vpaddd %zmm0, %zmm17, %zmm31
	vpaddd %xmm16, %xmm1, %xmm2{%k7}{z}
	vpaddq 64(%rax){1to4}, %ymm1, %ymm2 {%k1}
	vpaddb 128(%rax), %zmm1, %zmm2
	vpaddb 130(%rax), %zmm1, %zmm2
	vpaddb 64(%rax), %zmm1, %zmm2
	vpaddb 65(%rax), %zmm1, %zmm2
	vmovdqu8 %zmm3, -8192(%rdi){%k2}
	vaddps {rz-sae}, %zmm1, %zmm2, %zmm3
	vcmpltps {sae}, %zmm1, %zmm2, %k3{%k4}
	vcvtsi2ss %rax, {ru-sae}, %xmm1, %xmm2
	vcvtpd2ps (%rax){1to4}, %xmm1
	vfpclasspsz $3, (%rax), %k1
	vpcmpnleub %zmm1, %zmm2, %k0
	vpcmpeqd %zmm1, %zmm2, %k0
	vpgatherdd 8(%rax,%zmm20,4), %zmm1{%k1}
	vscatterqps %ymm1, (%rax,%zmm2,8){%k1}
	vpternlogd $0x96, %zmm1, %zmm2, %zmm3
	vpdpbusd %ymm1, %ymm2, %ymm3
	{evex} vpaddd %xmm1, %xmm2, %xmm3
	kmovq %k1, %rax
	.intel_syntax noprefix
	vpaddd zmm1{k1}{z}, zmm2, dword ptr [rax + 4]{1to16}
	vmovups zmmword ptr [rsp + 64]{k1}, zmm30
	vmulpd zmm1, zmm2, zmm3, {rd-sae}
	vgetmantps zmm1, zmm2, {sae}, 3
