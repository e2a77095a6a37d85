; What LLVM 14 writes and later releases do not.
source_filename = "typed.ll"

%list = type { void (%list*)*, %node*, [2 x %list]* }
%node = type { %list, i32 (%node)* }

@head = global %node zeroinitializer
@absent = extern_weak global i32
@text = private constant [3 x i8] c"hi\00"
@first = global i8* getelementptr ([3 x i8], [3 x i8]* @text, i64 0, i64 0)
@cast = global i8* bitcast (%node* @head to i8*)

declare i32 @llvm.flt.rounds() nounwind willreturn
declare void @llvm.lifetime.start.p0i8(i64, i8*) nounwind willreturn
declare <2 x i32> @llvm.experimental.vector.reverse.v2i32(<2 x i32>) readnone nounwind willreturn

define i32 @expressions(double* %out) {
  store double fneg (double fmul (double uitofp (i64 ptrtoint (i32* @absent to i64) to double), double 2.0)), double* %out
  %n = add i32 select (i1 icmp eq (i32* @absent, i32* null), i32 3, i32 4), udiv (i32 ptrtoint (i32* @absent to i32), i32 3)
  %less = and i1 fcmp olt (float sitofp (i32 ptrtoint (i32* @absent to i32) to float), float 1.0), true
  ret i32 %n
}

define i32 @intrinsics(<2 x i32> %v) {
  %slot = alloca %list, align 8
  %bytes = bitcast %list* %slot to i8*
  call void @llvm.lifetime.start.p0i8(i64 24, i8* %bytes)
  %reversed = call <2 x i32> @llvm.experimental.vector.reverse.v2i32(<2 x i32> %v)
  %mode = call i32 @llvm.flt.rounds()
  ret i32 %mode
}

define void @labelled() {
  br label %there
there:
  ret void
}

define i8* @label_of_another() {
  ret i8* blockaddress(@labelled, %there)
}
