; FLAGS: -mcpu=x86-64-v4
; NEEDS: avx512

; `vphaddd` has no EVEX form, and only its own operands keep to the first 16 registers.
define <4 x i32> @uses_high_registers_beside_vex(<4 x i32> %x, ptr %p) {
  %v0 = load volatile <4 x i32>, ptr %p
  %v1 = load volatile <4 x i32>, ptr %p
  %v2 = load volatile <4 x i32>, ptr %p
  %v3 = load volatile <4 x i32>, ptr %p
  %v4 = load volatile <4 x i32>, ptr %p
  %v5 = load volatile <4 x i32>, ptr %p
  %v6 = load volatile <4 x i32>, ptr %p
  %v7 = load volatile <4 x i32>, ptr %p
  %v8 = load volatile <4 x i32>, ptr %p
  %v9 = load volatile <4 x i32>, ptr %p
  %v10 = load volatile <4 x i32>, ptr %p
  %v11 = load volatile <4 x i32>, ptr %p
  %v12 = load volatile <4 x i32>, ptr %p
  %v13 = load volatile <4 x i32>, ptr %p
  %v14 = load volatile <4 x i32>, ptr %p
  %v15 = load volatile <4 x i32>, ptr %p
  %v16 = load volatile <4 x i32>, ptr %p
  %v17 = load volatile <4 x i32>, ptr %p
  %v18 = load volatile <4 x i32>, ptr %p
  %v19 = load volatile <4 x i32>, ptr %p
  %v20 = load volatile <4 x i32>, ptr %p
  %v21 = load volatile <4 x i32>, ptr %p
  %s0 = call <4 x i32> @llvm.x86.ssse3.phadd.d.128(<4 x i32> %x, <4 x i32> %v21)
  %s1 = sub <4 x i32> %v0, %s0
  %s2 = sub <4 x i32> %v1, %s1
  %s3 = sub <4 x i32> %v2, %s2
  %s4 = sub <4 x i32> %v3, %s3
  %s5 = sub <4 x i32> %v4, %s4
  %s6 = sub <4 x i32> %v5, %s5
  %s7 = call <4 x i32> @llvm.x86.ssse3.phadd.d.128(<4 x i32> %s6, <4 x i32> %v6)
  %s8 = sub <4 x i32> %v7, %s7
  %s9 = sub <4 x i32> %v8, %s8
  %s10 = sub <4 x i32> %v9, %s9
  %s11 = sub <4 x i32> %v10, %s10
  %s12 = sub <4 x i32> %v11, %s11
  %s13 = sub <4 x i32> %v12, %s12
  %s14 = call <4 x i32> @llvm.x86.ssse3.phadd.d.128(<4 x i32> %s13, <4 x i32> %v13)
  %s15 = sub <4 x i32> %v14, %s14
  %s16 = sub <4 x i32> %v15, %s15
  %s17 = sub <4 x i32> %v16, %s16
  %s18 = sub <4 x i32> %v17, %s17
  %s19 = sub <4 x i32> %v18, %s18
  %s20 = sub <4 x i32> %v19, %s19
  %s21 = call <4 x i32> @llvm.x86.ssse3.phadd.d.128(<4 x i32> %s20, <4 x i32> %v20)
  %s22 = sub <4 x i32> %v21, %s21
  ret <4 x i32> %s22
}
; RUN: <5, 6, 7, 8>, &i32[1, 2, 3, 4] -> <-45, -8, 0, -3>
; HAS: %xmm16
; LACKS: %rsp
