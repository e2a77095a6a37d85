; How values that C cannot spell are cut and placed. The registers are those that llc uses.

define { i64, i64, i64 } @three_words() {
  ret { i64, i64, i64 } { i64 1, i64 2, i64 3 }
}
; RUN: -> {1, 2, 3}
; HAS: movl $3, %ecx

define { i8, { i8, i64 }, i128 } @too_many_go_through_memory(i64 %x) {
  %r = insertvalue { i8, { i8, i64 }, i128 } { i8 1, { i8, i64 } { i8 2, i64 0 }, i128 4 }, i64 %x, 1, 1
  ret { i8, { i8, i64 }, i128 } %r
}
; RUN: 3 -> {1, {2, 3}, 4}
; HAS: movq %rsi, 16(%r

define { float, float, float, double } @further_floats_use_the_x87() {
  ret { float, float, float, double } { float 1.0, float 2.0, float 3.0, double 4.0 }
}
; RUN: -> {1, 2, 3, 4}
; HAS: flds

define fastcc { float, float, float } @fastcc_has_a_third_register() {
  ret { float, float, float } { float 1.0, float 2.0, float 3.0 }
}
; HAS: %xmm2

define { float, float, float } @no_jump_if_the_results_differ_in_place() {
  %r = tail call fastcc { float, float, float } @fastcc_has_a_third_register()
  ret { float, float, float } %r
}
; RUN: -> {1, 2, 3}

define i16 @three_short_lanes_are_scalars(<3 x i16> %v) {
  %r = extractelement <3 x i16> %v, i32 2
  ret i16 %r
}
; RUN: <1, 2, 3> -> 3
; LACKS: xmm0

define i32 @six_lanes_are_padded(<6 x i32> %v) {
  %r = extractelement <6 x i32> %v, i32 5
  ret i32 %r
}
; RUN: <1, 2, 3, 4, 5, 6> -> 6
; HAS: %ymm0

define <4 x i1> @mask_lanes_fill_a_register(<4 x i1> %a, <4 x i1> %b) {
  %r = xor <4 x i1> %a, %b
  ret <4 x i1> %r
}
; RUN: <1, 1, 0, 0>, <1, 0, 1, 0> -> <0, 1, 1, 0>
; HAS: %xmm1

define <8 x i32> @halves_without_avx(<8 x i32> %a, <8 x i32> %b) "target-cpu"="x86-64" {
  ret <8 x i32> %b
}
; HAS: %xmm3

define i64 @seventh(i64, i64, i64, i64, i64, i64, i64 %a, i64 %b) noinline {
  %r = sub i64 %a, %b
  ret i64 %r
}

define i64 @tail_call_swaps_stack_arguments(i64, i64, i64, i64, i64, i64, i64 %a, i64 %b) {
  %r = musttail call i64 @seventh(i64 %0, i64 %1, i64 %2, i64 %3, i64 %4, i64 %5, i64 %b, i64 %a)
  ret i64 %r
}
; RUN: 0, 0, 0, 0, 0, 0, 1, 10 -> 9
; LACKS: callq

define preserve_mostcc i64 @saves_what_c_clobbers(i64 %x) {
  %r = tail call i64 @seventh(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 %x, i64 1)
  ret i64 %r
}
; RUN: 5 -> 4
; HAS: pushq %r10

define preserve_nonecc i64 @starts_with_r12(i64 %x) {
  ret i64 %x
}
; RUN: 5 -> 5
; HAS: %r12

define i32 @ninth_vector(<8 x i32>, <8 x i32>, <8 x i32>, <8 x i32>, <8 x i32>, <8 x i32>, <8 x i32>, <8 x i32>, <8 x i32> %v) {
  %r = extractelement <8 x i32> %v, i32 7
  ret i32 %r
}

define i32 @vector_on_the_stack_is_aligned(<8 x i32> %v) {
  %r = call i32 @ninth_vector(<8 x i32> %v, <8 x i32> %v, <8 x i32> %v, <8 x i32> %v, <8 x i32> %v, <8 x i32> %v, <8 x i32> %v, <8 x i32> %v, <8 x i32> %v)
  ret i32 %r
}
; RUN: <1, 2, 3, 4, 5, 6, 7, 8> -> 8
; HAS: andq $-32, %rsp

; The caller may keep a value in rax, so the result's address is not handed back there.
define preserve_mostcc void @keeps_rax(ptr sret(i64) %result, i64 %x) {
  store i64 %x, ptr %result
  ret void
}
; LACKS: %rax

define internal void @ignores(<8 x double> %v) noinline {
  ret void
}

; No piece of an undefined vector needs a value.
define void @passes_undef() {
  call void @ignores(<8 x double> undef)
  ret void
}
; LACKS: xor
