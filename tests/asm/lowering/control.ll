; Phis, switches and computed gotos.

; The phis exchange their values at once, and list their blocks in different orders.
define i32 @phis_swap(i32 %a, i32 %b, i32 %turns) {
entry:
  br label %loop
dead:
  %never = add i32 %never, 1
  br label %loop
loop:
  %x = phi i32 [ %a, %entry ], [ %y, %loop ], [ %never, %dead ]
  %y = phi i32 [ %never, %dead ], [ %x, %loop ], [ %b, %entry ]
  %left = phi i32 [ %fewer, %loop ], [ %turns, %entry ], [ 0, %dead ]
  %fewer = sub i32 %left, 1
  %more = icmp ne i32 %left, 0
  br i1 %more, label %loop, label %done
done:
  %r = sub i32 %x, %y
  ret i32 %r
}
; RUN: 9, 2, 0 -> 7
; RUN: 9, 2, 3 -> -7

; A block that dominates another may come after it in the source.
define i32 @definition_comes_later(i32 %a) {
  br label %first
second:
  ret i32 %doubled
first:
  %doubled = shl i32 %a, 1
  br label %second
}
; RUN: 4 -> 8

define i32 @cases_share_targets(i8 %n) {
entry:
  switch i8 %n, label %join [ i8 1, label %odd  i8 2, label %join  i8 3, label %odd
                              i8 4, label %four  i8 -128, label %odd ]
odd:
  br label %join
four:
  br label %join
join:
  %r = phi i32 [ 0, %entry ], [ 0, %entry ], [ 1, %odd ], [ 4, %four ]
  ret i32 %r
}
; RUN: 0 -> 0
; RUN: 2 -> 0
; RUN: 3 -> 1
; RUN: 4 -> 4
; RUN: -128 -> 1

define i32 @without_tables(i32 %n) "no-jump-tables"="true" {
  switch i32 %n, label %a [ i32 1, label %b  i32 2, label %c  i32 3, label %d  i32 4, label %e  i32 5, label %f ]
a: ret i32 7
b: ret i32 1
c: ret i32 8
d: ret i32 2
e: ret i32 9
f: ret i32 3
}
; RUN: 4 -> 9
; LACKS: JTI

@operations = private constant [3 x ptr] [
  ptr blockaddress(@interpret, %stop), ptr blockaddress(@interpret, %increment), ptr blockaddress(@interpret, %double)]

; Three branches share one set of targets, each of which has phis.
define i32 @interpret(ptr %code) {
entry:
  %op0 = load i64, ptr %code
  %at0 = getelementptr ptr, ptr @operations, i64 %op0
  %to0 = load ptr, ptr %at0
  indirectbr ptr %to0, [label %stop, label %increment, label %double]
increment:
  %pc1 = phi ptr [ %code, %entry ], [ %next1, %increment ], [ %next2, %double ]
  %x1 = phi i32 [ 1, %entry ], [ %y1, %increment ], [ %y2, %double ]
  %y1 = add i32 %x1, 1
  %next1 = getelementptr i64, ptr %pc1, i64 1
  %op1 = load i64, ptr %next1
  %at1 = getelementptr ptr, ptr @operations, i64 %op1
  %to1 = load ptr, ptr %at1
  indirectbr ptr %to1, [label %double, label %stop, label %increment]
double:
  %pc2 = phi ptr [ %code, %entry ], [ %next1, %increment ], [ %next2, %double ]
  %x2 = phi i32 [ 1, %entry ], [ %y1, %increment ], [ %y2, %double ]
  %y2 = shl i32 %x2, 1
  %next2 = getelementptr i64, ptr %pc2, i64 1
  %op2 = load i64, ptr %next2
  %at2 = getelementptr ptr, ptr @operations, i64 %op2
  %to2 = load ptr, ptr %at2
  indirectbr ptr %to2, [label %stop, label %increment, label %double]
stop:
  %r = phi i32 [ -1, %entry ], [ %y1, %increment ], [ %y2, %double ]
  ret i32 %r
}
; RUN: &i64[0] -> -1
; RUN: &i64[1, 1, 2, 2, 1, 0] -> 13

; The sets overlap, and only the second branch dominates %last.
define i32 @overlapping_targets(i1 %early, i1 %again, i32 %x) {
entry:
  %to = select i1 %early, ptr blockaddress(@overlapping_targets, %shared), ptr blockaddress(@overlapping_targets, %middle)
  indirectbr ptr %to, [label %shared, label %middle]
middle:
  %y = mul i32 %x, 3
  %then = select i1 %again, ptr blockaddress(@overlapping_targets, %shared), ptr blockaddress(@overlapping_targets, %last)
  indirectbr ptr %then, [label %shared, label %last]
shared:
  %r = phi i32 [ 1, %entry ], [ 2, %middle ]
  ret i32 %r
last:
  ret i32 %y
}
; RUN: true, false, 5 -> 1
; RUN: false, true, 5 -> 2
; RUN: false, false, 5 -> 15
