; `alloca`, the stack protector and segments.

define i64 @dynamic(i64 %n) {
  %top = call ptr @llvm.stacksave.p0()
  %buffer = alloca i64, i64 %n, align 64
  %last = getelementptr i64, ptr %buffer, i64 %n
  %at = getelementptr i64, ptr %last, i64 -1
  store volatile i64 %n, ptr %at
  %v = load volatile i64, ptr %at
  %bits = ptrtoint ptr %buffer to i64
  %misaligned = and i64 %bits, 63
  call void @llvm.stackrestore.p0(ptr %top)
  %r = add i64 %v, %misaligned
  ret i64 %r
}
; RUN: 1001 -> 1001

define internal void @set(ptr %p) {
  store i32 5, ptr %p
  ret void
}

define i32 @strong_with_escape() sspstrong {
  %x = alloca i32
  call void @set(ptr %x)
  %r = load i32, ptr %x
  ret i32 %r
}
; RUN: -> 5
; HAS: %fs:40
; HAS: __stack_chk_fail

define i32 @strong_without_escape() sspstrong {
  %x = alloca i32
  store volatile i32 5, ptr %x
  %r = load volatile i32, ptr %x
  ret i32 %r
}
; LACKS: %fs:40

define void @plain_with_integers() ssp {
  %x = alloca [16 x i32]
  call void @set(ptr %x)
  ret void
}
; LACKS: %fs:40

define void @plain_with_characters() ssp {
  %x = alloca { i32, [16 x i8] }
  call void @set(ptr %x)
  ret void
}
; HAS: %fs:40

; The first word of the thread's block holds its own address.
define i1 @segment() {
  %own = load ptr, ptr addrspace(257) null
  %again = load ptr, ptr %own
  %r = icmp eq ptr %own, %again
  ret i1 %r
}
; RUN: -> true

define i1 @return_address() "frame-pointer"="all" {
  %direct = call ptr @llvm.returnaddress(i32 0)
  %frame = call ptr @llvm.frameaddress.p0(i32 0)
  %slot = getelementptr ptr, ptr %frame, i64 1
  %loaded = load ptr, ptr %slot
  %r = icmp eq ptr %direct, %loaded
  ret i1 %r
}
; RUN: -> true

define void @profiled() "instrument-function-entry-inlined"="mcount" "frame-pointer"="all" {
  ret void
}
; HAS: callq mcount

define void @saves_registers() {
  call void @llvm.eh.unwind.init()
  ret void
}
; RUN:
; HAS: pushq %rbp
; HAS: pushq %r15
; ---
define internal void @takes_eight(i64, i64, i64, i64, i64, i64, i64, i64) {
  ret void
}

; AddressSanitizer finds the latest `alloca` this way. The arguments of calls lie below it.
define i1 @dynamic_area_offset(i64 %n) {
  %latest = alloca i8, i64 %n, align 16
  %stack = call ptr @llvm.stacksave.p0()
  %offset = call i64 @llvm.get.dynamic.area.offset.i64()
  call void @takes_eight(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0)
  %found = getelementptr i8, ptr %stack, i64 %offset
  %r = icmp eq ptr %found, %latest
  ret i1 %r
}
; RUN: 40 -> true
