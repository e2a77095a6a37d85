; The number of a sanitizer's check is in its trap, which a signal handler decodes.
define void @checks(i32 %x) {
  switch i32 %x, label %done [ i32 1, label %one  i32 9, label %nine ]
one:
  call void @llvm.ubsantrap(i8 0)
  unreachable
nine:
  call void @llvm.ubsantrap(i8 200)
  unreachable
done:
  ret void
}
; RUN: 0
; HAS: ud1l (%eax), %eax
; HAS: ud1l 200(%eax), %eax

; Traps that are marked `nomerge` keep addresses of their own.
define void @apart(i1 %a, i1 %b) {
  br i1 %a, label %first, label %next
first:
  call void @llvm.trap() nomerge
  unreachable
next:
  br i1 %b, label %second, label %done
second:
  call void @llvm.trap() nomerge
  unreachable
done:
  ret void
}
; RUN: false, false
; ASM: testb $1, %dil
; ASM: jne .LBB_1
; ASM: testb $1, %sil
; ASM: jne .LBB_3
; ASM: retq
; ASM: .LBB_1:
; ASM: ud2
; ASM: .LBB_3:
; ASM: ud2
; ---
; An indirect call of a `nocf_check` function must fault where branches are tracked.
define void @checked() { ret void }
; HAS: endbr64
define void @unchecked() nocf_check { ret void }
; LACKS: endbr64
!llvm.module.flags = !{!0}
!0 = !{i32 8, !"cf-protection-branch", i32 1}
