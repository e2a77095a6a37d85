; Constant expressions in data and in code, with those that LLVM has dropped.

@bytes = internal global [32 x i8] zeroinitializer, align 32
@absent = extern_weak global i8

@regrouped = constant <4 x i16> bitcast (<2 x i32> <i32 65538, i32 -1> to <4 x i16>)
@mask = constant <8 x i1> bitcast (i8 6 to <8 x i1>)
@wide = constant i128 shl (i128 sext (i8 -3 to i128), i128 70)
@quotient = constant i32 sdiv (i32 -7, i32 2)
@real = constant double fdiv (double sitofp (i8 -3 to double), double fpext (float 4.0 to double))
@size = constant i16 ptrtoint (ptr getelementptr ({ i8, i64 }, ptr null, i32 1) to i16)
@scaled = constant i64 lshr (i64 sub (i64 ptrtoint (ptr getelementptr (i8, ptr @bytes, i64 24) to i64), i64 ptrtoint (ptr @bytes to i64)), i64 3)

define void @numbers(ptr %out) {
  call void @llvm.memcpy(ptr %out, ptr @regrouped, i64 8, i1 false)
  ret void
}
; RUN: &i16[0, 0, 0, 0 => 2, 1, -1, -1]

define { i8, i128, i32, double, i16, i64 } @folded() {
  %a = load i8, ptr @mask
  %b = load i128, ptr @wide
  %c = load i32, ptr @quotient
  %d = load double, ptr @real
  %e = load i16, ptr @size
  %f = load i64, ptr @scaled
  %1 = insertvalue { i8, i128, i32, double, i16, i64 } poison, i8 %a, 0
  %2 = insertvalue { i8, i128, i32, double, i16, i64 } %1, i128 %b, 1
  %3 = insertvalue { i8, i128, i32, double, i16, i64 } %2, i32 %c, 2
  %4 = insertvalue { i8, i128, i32, double, i16, i64 } %3, double %d, 3
  %5 = insertvalue { i8, i128, i32, double, i16, i64 } %4, i16 %e, 4
  %6 = insertvalue { i8, i128, i32, double, i16, i64 } %5, i64 %f, 5
  ret { i8, i128, i32, double, i16, i64 } %6
}
; RUN: -> {6, -3541774862152233910272, -3, -0.75, 16, 3}

@addresses = constant <2 x i64> ptrtoint (<2 x ptr> getelementptr (i32, ptr @bytes, <2 x i64> <i64 1, i64 5>) to <2 x i64>)
@halves = constant <2 x i32> bitcast (i64 ptrtoint (ptr getelementptr (i8, ptr @bytes, i64 7) to i64) to <2 x i32>)
@from_null = constant ptr getelementptr (i8, ptr null, i64 ptrtoint (ptr getelementptr (i8, ptr @bytes, i64 9) to i64))
@extended = constant i128 ptrtoint (ptr @bytes to i128)

define <2 x i64> @vector_of_addresses() {
  %v = load <2 x i64>, ptr @addresses
  %r = sub <2 x i64> %v, ptrtoint (<2 x ptr> <ptr @bytes, ptr @bytes> to <2 x i64>)
  ret <2 x i64> %r
}
; RUN: -> <4, 20>

define i64 @addresses_in_other_types() {
  %a = load i64, ptr @halves
  %b = load i64, ptr @from_null
  %c = load i128, ptr @extended
  %d = sub i128 %c, ptrtoint (ptr @bytes to i128)
  %e = icmp eq i128 %d, 0
  %f = sub i64 %b, %a
  %r = select i1 %e, i64 %f, i64 -1
  ret i64 %r
}
; RUN: -> 2

define i32 @lane_of_an_address() {
  ret i32 and (i32 extractelement (<2 x i32> bitcast (i64 ptrtoint (ptr getelementptr (i8, ptr @bytes, i64 7) to i64) to <2 x i32>), i32 0), i32 31)
}
; RUN: -> 7

define <2 x i8> @lane_chosen_by_an_address() {
  ret <2 x i8> insertelement (<2 x i8> <i8 1, i8 2>, i8 extractelement (<2 x i8> <i8 8, i8 9>, i64 ptrtoint (ptr @absent to i64)), i1 icmp eq (ptr @absent, ptr null))
}
; RUN: -> <1, 8>

define double @choice_by_a_weak_symbol() {
  ret double select (i1 fcmp olt (float uitofp (i64 ptrtoint (ptr @absent to i64) to float), float 1.0), double fneg (double fadd (double uitofp (i64 ptrtoint (ptr @absent to i64) to double), double 2.5)), double 0.0)
}
; RUN: -> -2.5

; ---
; An alias of a number is that number, even in position-independent code.
; HAS: exported

@far = private alias i8, inttoptr (i64 140737488355328 to ptr)
@exported = alias i8, getelementptr (i8, ptr @far, i64 8)
@held = constant ptr @exported

define i64 @numeric_aliases() {
  %p = load i64, ptr @held
  %r = add i64 %p, ptrtoint (ptr @far to i64)
  ret i64 %r
}
; RUN: -> 281474976710664

; ---
@absent = extern_weak global i8
@is_there = global i1 icmp ne (ptr @absent, ptr null) ; ERROR: no relocation can express
