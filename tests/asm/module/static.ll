; Code that is not position-independent, and addresses in segments.
; FLAGS: -relocation-model=static

@number = dso_local global i32 7
@own = dso_local thread_local(localexec) global i32 9

define dso_local i32 @read(ptr %p) noinline {
  %r = load i32, ptr %p
  ret i32 %r
}

define i32 @address_as_immediate() {
  %r = call i32 @read(ptr @number)
  ret i32 %r
}
; RUN: -> 7
; HAS: movl $number, %edi

; Nothing is known of an address's bits, so the extension stays.
define i32 @low_byte_of_address(ptr %out) {
  %low = ptrtoint ptr @number to i8
  %wide = zext i8 %low to i32
  store volatile i32 %wide, ptr %out
  %stored = load volatile i32, ptr %out
  store volatile i32 0, ptr %out
  %r = lshr i32 %stored, 8
  ret i32 %r
}
; RUN: &i32[0] -> 0

define i32 @address_of_thread_local() {
  %p = call ptr @llvm.threadlocal.address.p0(ptr @own)
  %r = call i32 @read(ptr %p)
  ret i32 %r
}
; RUN: -> 9
; HAS: leaq own@

define i32 @absolute_jump_table(i32 %x, i32 %y) {
  switch i32 %x, label %other [
    i32 0, label %add
    i32 1, label %multiply
    i32 2, label %shift
    i32 3, label %flip
    i32 4, label %mask
  ]
add:
  %a = add i32 %y, 3
  ret i32 %a
multiply:
  %b = mul i32 %y, 7
  ret i32 %b
shift:
  %c = lshr i32 %y, 1
  ret i32 %c
flip:
  %d = xor i32 %y, 1
  ret i32 %d
mask:
  %e = and i32 %y, 6
  ret i32 %e
other:
  ret i32 -1
}
; RUN: 0, 10 -> 13
; RUN: 2, 10 -> 5
; RUN: 4, 10 -> 2
; RUN: 5, 10 -> -1
; HAS: jmpq *.LJTI

; The thread's control block starts with its own address.
define i1 @segments_as_pointers() {
  %block = load ptr, ptr addrspace(257) null
  %again = load ptr, ptr %block
  %r = icmp eq ptr %block, %again
  ret i1 %r
}
; RUN: -> true
; HAS: %fs:0

; A gather has no segment of its own, so it needs the base in a register.
define <2 x i64> @gather_in_fs(<2 x ptr addrspace(257)> %places, <2 x i1> %mask) {
  %r = call <2 x i64> @llvm.masked.gather.v2i64.v2p257(<2 x ptr addrspace(257)> align 8 %places, <2 x i1> %mask, <2 x i64> splat (i64 5))
  ret <2 x i64> %r
}
; HAS: rdfsbase

define i1 @gather_finds_the_control_block() {
  %lanes = call <2 x i64> @gather_in_fs(<2 x ptr addrspace(257)> zeroinitializer, <2 x i1> <i1 false, i1 true>)
  %gathered = extractelement <2 x i64> %lanes, i64 1
  %loaded = load i64, ptr addrspace(257) null
  %r = icmp eq i64 %gathered, %loaded
  ret i1 %r
}
; RUN: -> true

define <2 x i64> @gather_in_gs(<2 x ptr addrspace(256)> %places, <2 x i1> %mask) {
  %r = call <2 x i64> @llvm.masked.gather.v2i64.v2p256(<2 x ptr addrspace(256)> align 8 %places, <2 x i1> %mask, <2 x i64> splat (i64 5))
  ret <2 x i64> %r
}
; HAS: rdgsbase
