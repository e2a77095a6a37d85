; Six arguments, the chain and the count in al leave one scratch register for the callee's address.

@table = internal constant [2 x ptr] [ptr null, ptr @chain_plus_last]

define internal i64 @chain_plus_last(ptr nest %chain, i64, i64, i64, i64, i64, i64 %last, ...) {
  %number = ptrtoint ptr %chain to i64
  %r = add i64 %number, %last
  ret i64 %r
}

define i64 @indexed_callee(i64 %index, i64 %chain, i64 %x) {
  %pointer = inttoptr i64 %chain to ptr
  %entry = getelementptr ptr, ptr @table, i64 %index
  %callee = load ptr, ptr %entry
  %r = call i64 (ptr, i64, i64, i64, i64, i64, i64, ...) %callee(ptr nest %pointer, i64 1, i64 2, i64 3, i64 4, i64 5, i64 %x)
  ret i64 %r
}
; RUN: 1, 100, 7 -> 107
