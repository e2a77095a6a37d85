; Under `noimplicitfloat`, scalar code uses no vector register.
; LACKS: xmm
; LACKS: ymm

define void @neighbouring_zeros(ptr %p) noimplicitfloat {
  %second = getelementptr i64, ptr %p, i64 1
  store i64 0, ptr %p
  store i64 0, ptr %second
  ret void
}
; RUN: &i64[1, 2, 3 => 0, 0, 3]

define void @block_copy(ptr %to, ptr %from) noimplicitfloat {
  call void @llvm.memcpy(ptr %to, ptr %from, i64 32, i1 false)
  ret void
}
; RUN: &i64[0, 0, 0, 0 => 1, 2, 3, 4], &i64[1, 2, 3, 4]

define i128 @wide_atomics(ptr %p, i128 %new) noimplicitfloat {
  %old = load atomic i128, ptr %p acquire, align 16
  store atomic i128 %new, ptr %p release, align 16
  ret i128 %old
}
; RUN: &i64[5, 0 => 7, 0], 7 -> 5

define void @takes_block(ptr byval([40 x i8]) %block) {
  ret void
}

define void @passes_block(ptr %p) noimplicitfloat {
  call void @takes_block(ptr byval([40 x i8]) %p)
  ret void
}
