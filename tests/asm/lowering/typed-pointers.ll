; The forms that LLVM 14 gives calls.

define i8* @callee(i8* %p) noinline {
  ret i8* %p
}

define i32* @cast_after_a_tail_call(i8* %p) {
  %r = tail call i8* @callee(i8* %p)
  %cast = bitcast i8* %r to i32*
  ret i32* %cast
}
; RUN: null -> null
; LACKS: ret

define i32 @goto_with_block_addresses(i32 %n) {
  callbr void asm "cmpl $$1, $0; je ${1:l}; ja ${2:l}", "r,i,X,~{flags}"(i32 %n, i8* blockaddress(@goto_with_block_addresses, %one), i8* blockaddress(@goto_with_block_addresses, %more)) to label %zero [label %one, label %more]
zero:
  ret i32 10
one:
  ret i32 11
more:
  ret i32 12
}
; RUN: 0 -> 10
; RUN: 1 -> 11
; RUN: 7 -> 12
