; How code gets at symbols in a shared library.

@exported = global i32 1
@own = hidden global i32 2
@thread_exported = thread_local global i32 3
@thread_own = internal thread_local global i32 4
@thread_early = thread_local(initialexec) global i32 5

declare i32 @abs(i32)
declare i64 @labs(i64) nonlazybind

define i32 @variables() {
  %a = load i32, ptr @exported
  %b = load i32, ptr @own
  %r = add i32 %a, %b
  ret i32 %r
}
; RUN: -> 3
; HAS: exported@GOTPCREL
; HAS: own(%rip)

define i32 @thread_variables() {
  %a = load i32, ptr @thread_exported
  %b = load i32, ptr @thread_own
  %c = load i32, ptr @thread_early
  %ab = add i32 %a, %b
  %r = add i32 %ab, %c
  ret i32 %r
}
; RUN: -> 12
; HAS: thread_exported@TLSGD
; HAS: thread_own@DTPOFF
; HAS: thread_early@GOTTPOFF

define i64 @calls(i32 %x) {
  %a = call i32 @abs(i32 %x)
  %b = sext i32 %a to i64
  %r = call i64 @labs(i64 %b)
  ret i64 %r
}
; RUN: -4 -> 4
; HAS: abs@PLT
; HAS: labs@GOTPCREL
; ---
; In an executable, and with -fno-plt.

@thread_own = dso_local thread_local global i32 4

define i32 @thread_variable() {
  %r = load i32, ptr @thread_own
  ret i32 %r
}
; RUN: -> 4
; HAS: thread_own@TPOFF

define double @runtime(double %x) {
  %r = call double @llvm.exp2.f64(double %x)
  ret double %r
}
; RUN: 2 -> 4
; HAS: exp2@GOTPCREL

!llvm.module.flags = !{!0, !1}
!0 = !{i32 7, !"PIE Level", i32 2}
!1 = !{i32 7, !"RtLibUseGOT", i32 1}
; ---
; FLAGS: -relocation-model=static -function-sections -data-sections
; HAS: .section .text.first
; HAS: .section .rodata.addresses
; HAS: __patchable_function_entries

@value = dso_local global i32 6
@addresses = dso_local constant [1 x ptr] [ptr @value]

define dso_local i32 @first() "patchable-function-entry"="3" "patchable-function-prefix"="2" {
  %at = load ptr, ptr @addresses
  %r = load i32, ptr %at
  ret i32 %r
}
; RUN: -> 6
; ---
; With -fno-semantic-interposition, a library reaches what it exports by a second name.

@exported = dso_local global i32 6

define dso_local i32 @callee() {
  %r = load i32, ptr @exported
  ret i32 %r
}
; HAS: exported$local

define i32 @caller() {
  %r = call i32 @callee()
  ret i32 %r
}
; RUN: -> 6
; HAS: callee$local
; ---
; The variables take more than 4 GiB, of which two pages are touched.
; FLAGS: -code-model=medium
; HAS: .section .lbss

@first = internal global [2147483648 x i8] zeroinitializer
@second = internal global [2147483648 x i8] zeroinitializer
@near = internal global i8 3

define i8 @far() {
  %near = load i8, ptr @near
  store volatile i8 %near, ptr getelementptr (i8, ptr @first, i64 2147483647)
  store volatile i8 %near, ptr getelementptr (i8, ptr @second, i64 2147483647)
  %r = load volatile i8, ptr getelementptr (i8, ptr @second, i64 2147483647)
  ret i8 %r
}
; RUN: -> 3
; HAS: near(%rip)
