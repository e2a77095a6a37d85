; Made from tests/programs/puzzles.c by scripts/update-test-programs.
; ModuleID = 'tests/programs/puzzles.c'
source_filename = "tests/programs/puzzles.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.__jmp_buf_tag = type { [8 x i64], i32, %struct.__sigset_t }
%struct.__sigset_t = type { [16 x i64] }

@on_error = internal global [1 x %struct.__jmp_buf_tag] zeroinitializer, align 16
@.str = private unnamed_addr constant [40 x i8] c"queens((1 << eight) - 1, 0, 0, 0) == 92\00", align 1
@.str.1 = private unnamed_addr constant [25 x i8] c"tests/programs/puzzles.c\00", align 1
@__PRETTY_FUNCTION__.main = private unnamed_addr constant [15 x i8] c"int main(void)\00", align 1
@.str.2 = private unnamed_addr constant [39 x i8] c"factorial_digit_sum(92 + eight) == 648\00", align 1
@.str.3 = private unnamed_addr constant [35 x i8] c"primes_below(1250 * eight) == 1229\00", align 1
@.str.4 = private unnamed_addr constant [56 x i8] c"fabs(2 * integrate(circle, -1, 1, 10000) - M_PI) < 1e-5\00", align 1
@.str.5 = private unnamed_addr constant [10 x i8] c"29-78+*4/\00", align 1
@.str.6 = private unnamed_addr constant [29 x i8] c"evaluate(\2229-78+*4/\22) == -26\00", align 1
@.str.7 = private unnamed_addr constant [4 x i8] c"10/\00", align 1

; Function Attrs: nofree noinline nosync nounwind memory(none) uwtable
define i32 @queens(i32 noundef %0, i32 noundef %1, i32 noundef %2, i32 noundef %3) local_unnamed_addr #0 {
  %5 = icmp eq i32 %1, %0
  %6 = zext i1 %5 to i32
  %7 = or i32 %2, %1
  %8 = or i32 %7, %3
  %9 = xor i32 %8, -1
  %10 = and i32 %0, %9
  %11 = icmp eq i32 %10, 0
  br i1 %11, label %12, label %14

12:                                               ; preds = %14, %4
  %13 = phi i32 [ %6, %4 ], [ %25, %14 ]
  ret i32 %13

14:                                               ; preds = %4, %14
  %15 = phi i32 [ %25, %14 ], [ %6, %4 ]
  %16 = phi i32 [ %27, %14 ], [ %10, %4 ]
  %17 = sub i32 0, %16
  %18 = and i32 %16, %17
  %19 = or i32 %18, %1
  %20 = or i32 %18, %2
  %21 = shl i32 %20, 1
  %22 = or i32 %18, %3
  %23 = lshr i32 %22, 1
  %24 = tail call i32 @queens(i32 noundef %0, i32 noundef %19, i32 noundef %21, i32 noundef %23)
  %25 = add nsw i32 %24, %15
  %26 = add i32 %16, -1
  %27 = and i32 %26, %16
  %28 = icmp eq i32 %27, 0
  br i1 %28, label %12, label %14, !llvm.loop !7
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

; Function Attrs: nofree noinline norecurse nosync nounwind memory(none) uwtable
define i32 @factorial_digit_sum(i32 noundef %0) local_unnamed_addr #2 {
  %2 = lshr i32 %0, 2
  %3 = add nuw nsw i32 %2, 1
  %4 = zext nneg i32 %3 to i64
  %5 = alloca i64, i64 %4, align 16
  store i64 1, ptr %5, align 16, !tbaa !10
  %6 = icmp eq i32 %0, 0
  br i1 %6, label %15, label %7

7:                                                ; preds = %1, %38
  %8 = phi i32 [ %40, %38 ], [ %0, %1 ]
  %9 = phi i64 [ %39, %38 ], [ 1, %1 ]
  %10 = icmp eq i64 %9, 0
  br i1 %10, label %38, label %11

11:                                               ; preds = %7
  %12 = zext i32 %8 to i128
  br label %19

13:                                               ; preds = %38
  %14 = icmp eq i64 %39, 0
  br i1 %14, label %60, label %15

15:                                               ; preds = %1, %13
  %16 = phi i64 [ 1, %1 ], [ %39, %13 ]
  br label %45

17:                                               ; preds = %19
  %18 = icmp samesign ult i128 %26, 1000000000000000000
  br i1 %18, label %38, label %34

19:                                               ; preds = %11, %19
  %20 = phi i64 [ 0, %11 ], [ %32, %19 ]
  %21 = phi i128 [ 0, %11 ], [ %28, %19 ]
  %22 = getelementptr inbounds nuw i64, ptr %5, i64 %20
  %23 = load i64, ptr %22, align 8, !tbaa !10
  %24 = zext i64 %23 to i128
  %25 = mul nuw nsw i128 %24, %12
  %26 = add nuw nsw i128 %25, %21
  %27 = freeze i128 %26
  %28 = udiv i128 %27, 1000000000000000000
  %29 = mul i128 %28, 1000000000000000000
  %30 = sub i128 %27, %29
  %31 = trunc nuw nsw i128 %30 to i64
  store i64 %31, ptr %22, align 8, !tbaa !10
  %32 = add nuw i64 %20, 1
  %33 = icmp eq i64 %32, %9
  br i1 %33, label %17, label %19, !llvm.loop !12

34:                                               ; preds = %17
  %35 = trunc nuw nsw i128 %28 to i64
  %36 = add i64 %9, 1
  %37 = getelementptr inbounds nuw i64, ptr %5, i64 %9
  store i64 %35, ptr %37, align 8, !tbaa !10
  br label %38

38:                                               ; preds = %7, %34, %17
  %39 = phi i64 [ %36, %34 ], [ %9, %17 ], [ 0, %7 ]
  %40 = add i32 %8, -1
  %41 = icmp eq i32 %40, 0
  br i1 %41, label %13, label %7, !llvm.loop !13

42:                                               ; preds = %52, %45
  %43 = phi i32 [ %47, %45 ], [ %57, %52 ]
  %44 = icmp eq i64 %48, 0
  br i1 %44, label %60, label %45, !llvm.loop !14

45:                                               ; preds = %15, %42
  %46 = phi i64 [ %48, %42 ], [ %16, %15 ]
  %47 = phi i32 [ %43, %42 ], [ 0, %15 ]
  %48 = add i64 %46, -1
  %49 = getelementptr inbounds nuw i64, ptr %5, i64 %48
  %50 = load i64, ptr %49, align 8, !tbaa !10
  %51 = icmp eq i64 %50, 0
  br i1 %51, label %42, label %52

52:                                               ; preds = %45, %52
  %53 = phi i64 [ %58, %52 ], [ %50, %45 ]
  %54 = phi i32 [ %57, %52 ], [ %47, %45 ]
  %55 = urem i64 %53, 10
  %56 = trunc nuw nsw i64 %55 to i32
  %57 = add i32 %54, %56
  %58 = udiv i64 %53, 10
  %59 = icmp ult i64 %53, 10
  br i1 %59, label %42, label %52, !llvm.loop !15

60:                                               ; preds = %42, %13
  %61 = phi i32 [ 0, %13 ], [ %43, %42 ]
  ret i32 %61
}

; Function Attrs: noinline nounwind memory(readwrite, argmem: none, target_mem0: none, target_mem1: none) uwtable
define i32 @primes_below(i32 noundef %0) local_unnamed_addr #3 {
  %2 = sext i32 %0 to i64
  %3 = tail call noalias ptr @calloc(i64 noundef %2, i64 noundef 1) #14
  %4 = icmp sgt i32 %0, 4
  br i1 %4, label %5, label %9

5:                                                ; preds = %1, %35
  %6 = phi i64 [ %36, %35 ], [ 2, %1 ]
  %7 = phi i32 [ %38, %35 ], [ 4, %1 ]
  %8 = zext nneg i32 %7 to i64
  br label %40

9:                                                ; preds = %35, %1
  %10 = icmp sgt i32 %0, 2
  br i1 %10, label %11, label %45

11:                                               ; preds = %9
  %12 = zext nneg i32 %0 to i64
  %13 = add nsw i64 %12, -2
  %14 = icmp ult i64 %13, 8
  br i1 %14, label %32, label %15

15:                                               ; preds = %11
  %16 = and i64 %13, -8
  %17 = or disjoint i64 %16, 2
  br label %18

18:                                               ; preds = %18, %15
  %19 = phi i64 [ 0, %15 ], [ %27, %18 ]
  %20 = phi <8 x i32> [ zeroinitializer, %15 ], [ %26, %18 ]
  %21 = getelementptr inbounds nuw i8, ptr %3, i64 %19
  %22 = getelementptr inbounds nuw i8, ptr %21, i64 2
  %23 = load <8 x i8>, ptr %22, align 1, !tbaa !16
  %24 = icmp eq <8 x i8> %23, zeroinitializer
  %25 = zext <8 x i1> %24 to <8 x i32>
  %26 = add <8 x i32> %20, %25
  %27 = add nuw i64 %19, 8
  %28 = icmp eq i64 %27, %16
  br i1 %28, label %29, label %18, !llvm.loop !17

29:                                               ; preds = %18
  %30 = tail call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %26)
  %31 = icmp eq i64 %13, %16
  br i1 %31, label %45, label %32

32:                                               ; preds = %11, %29
  %33 = phi i64 [ 2, %11 ], [ %17, %29 ]
  %34 = phi i32 [ 0, %11 ], [ %30, %29 ]
  br label %47

35:                                               ; preds = %40
  %36 = add nuw i64 %6, 1
  %37 = trunc i64 %36 to i32
  %38 = mul nuw nsw i32 %37, %37
  %39 = icmp slt i32 %38, %0
  br i1 %39, label %5, label %9, !llvm.loop !20

40:                                               ; preds = %5, %40
  %41 = phi i64 [ %8, %5 ], [ %43, %40 ]
  %42 = getelementptr inbounds nuw i8, ptr %3, i64 %41
  store i8 1, ptr %42, align 1, !tbaa !16
  %43 = add nuw nsw i64 %41, %6
  %44 = icmp slt i64 %43, %2
  br i1 %44, label %40, label %35, !llvm.loop !21

45:                                               ; preds = %47, %29, %9
  %46 = phi i32 [ 0, %9 ], [ %30, %29 ], [ %54, %47 ]
  tail call void @free(ptr noundef %3) #15
  ret i32 %46

47:                                               ; preds = %32, %47
  %48 = phi i64 [ %55, %47 ], [ %33, %32 ]
  %49 = phi i32 [ %54, %47 ], [ %34, %32 ]
  %50 = getelementptr inbounds nuw i8, ptr %3, i64 %48
  %51 = load i8, ptr %50, align 1, !tbaa !16
  %52 = icmp eq i8 %51, 0
  %53 = zext i1 %52 to i32
  %54 = add nuw nsw i32 %49, %53
  %55 = add nuw nsw i64 %48, 1
  %56 = icmp eq i64 %55, %12
  br i1 %56, label %45, label %47, !llvm.loop !22
}

; Function Attrs: mustprogress nofree nounwind willreturn allockind("alloc,zeroed") allocsize(0,1) memory(inaccessiblemem: readwrite)
declare noalias noundef ptr @calloc(i64 noundef, i64 noundef) local_unnamed_addr #4

; Function Attrs: mustprogress nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite)
declare void @free(ptr allocptr noundef captures(none)) local_unnamed_addr #5

; Function Attrs: noinline nounwind uwtable
define double @integrate(ptr noundef readonly captures(none) %0, double noundef %1, double noundef %2, i32 noundef %3) local_unnamed_addr #6 {
  %5 = fsub double %2, %1
  %6 = sitofp i32 %3 to double
  %7 = fdiv double %5, %6
  %8 = icmp sgt i32 %3, 0
  br i1 %8, label %12, label %9

9:                                                ; preds = %12, %4
  %10 = phi double [ 0.000000e+00, %4 ], [ %19, %12 ]
  %11 = fmul double %7, %10
  ret double %11

12:                                               ; preds = %4, %12
  %13 = phi i32 [ %20, %12 ], [ 0, %4 ]
  %14 = phi double [ %19, %12 ], [ 0.000000e+00, %4 ]
  %15 = uitofp nneg i32 %13 to double
  %16 = fadd double %15, 5.000000e-01
  %17 = tail call double @llvm.fmuladd.f64(double %16, double %7, double %1)
  %18 = tail call double %0(double noundef %17) #15
  %19 = fadd double %14, %18
  %20 = add nuw nsw i32 %13, 1
  %21 = icmp eq i32 %20, %3
  br i1 %21, label %9, label %12, !llvm.loop !23
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.fmuladd.f64(double, double, double) #7

; Function Attrs: noinline nounwind uwtable
define i32 @evaluate(ptr noundef readonly captures(none) %0) local_unnamed_addr #6 {
  %2 = alloca [16 x i32], align 16
  call void @llvm.lifetime.start.p0(ptr nonnull %2) #15
  br label %3

3:                                                ; preds = %32, %1
  %4 = phi i32 [ undef, %1 ], [ %33, %32 ]
  %5 = phi ptr [ %0, %1 ], [ %35, %32 ]
  %6 = phi ptr [ %2, %1 ], [ %34, %32 ]
  %7 = load i8, ptr %5, align 1, !tbaa !16
  switch i8 %7, label %31 [
    i8 48, label %8
    i8 49, label %8
    i8 50, label %8
    i8 51, label %8
    i8 52, label %8
    i8 53, label %8
    i8 54, label %8
    i8 55, label %8
    i8 56, label %8
    i8 57, label %8
    i8 43, label %12
    i8 45, label %16
    i8 42, label %20
    i8 47, label %24
  ]

8:                                                ; preds = %3, %3, %3, %3, %3, %3, %3, %3, %3, %3
  %9 = zext nneg i8 %7 to i32
  %10 = add nsw i32 %9, -48
  %11 = getelementptr inbounds nuw i8, ptr %6, i64 4
  store i32 %10, ptr %11, align 4, !tbaa !3
  br label %32

12:                                               ; preds = %3
  %13 = getelementptr inbounds i8, ptr %6, i64 -4
  %14 = load i32, ptr %13, align 4, !tbaa !3
  %15 = add nsw i32 %14, %4
  store i32 %15, ptr %13, align 4, !tbaa !3
  br label %32

16:                                               ; preds = %3
  %17 = getelementptr inbounds i8, ptr %6, i64 -4
  %18 = load i32, ptr %17, align 4, !tbaa !3
  %19 = sub nsw i32 %18, %4
  store i32 %19, ptr %17, align 4, !tbaa !3
  br label %32

20:                                               ; preds = %3
  %21 = getelementptr inbounds i8, ptr %6, i64 -4
  %22 = load i32, ptr %21, align 4, !tbaa !3
  %23 = mul nsw i32 %22, %4
  store i32 %23, ptr %21, align 4, !tbaa !3
  br label %32

24:                                               ; preds = %3
  %25 = icmp eq i32 %4, 0
  br i1 %25, label %26, label %27

26:                                               ; preds = %24
  tail call void @longjmp(ptr noundef nonnull @on_error, i32 noundef 1) #16
  unreachable

27:                                               ; preds = %24
  %28 = getelementptr inbounds i8, ptr %6, i64 -4
  %29 = load i32, ptr %28, align 4, !tbaa !3
  %30 = sdiv i32 %29, %4
  store i32 %30, ptr %28, align 4, !tbaa !3
  br label %32

31:                                               ; preds = %3
  call void @llvm.lifetime.end.p0(ptr nonnull %2) #15
  ret i32 %4

32:                                               ; preds = %8, %12, %16, %20, %27
  %33 = phi i32 [ %10, %8 ], [ %15, %12 ], [ %19, %16 ], [ %23, %20 ], [ %30, %27 ]
  %34 = phi ptr [ %11, %8 ], [ %13, %12 ], [ %17, %16 ], [ %21, %20 ], [ %28, %27 ]
  %35 = getelementptr inbounds nuw i8, ptr %5, i64 1
  br label %3, !llvm.loop !24
}

; Function Attrs: noreturn nounwind
declare void @longjmp(ptr noundef, i32 noundef) local_unnamed_addr #8

; Function Attrs: nounwind uwtable
define i32 @main() local_unnamed_addr #9 {
  %1 = alloca i32, align 4
  call void @llvm.lifetime.start.p0(ptr nonnull %1)
  store volatile i32 8, ptr %1, align 4, !tbaa !3
  %2 = load volatile i32, ptr %1, align 4, !tbaa !3
  %3 = shl nsw i32 -1, %2
  %4 = xor i32 %3, -1
  %5 = call i32 @queens(i32 noundef %4, i32 noundef 0, i32 noundef 0, i32 noundef 0)
  %6 = icmp eq i32 %5, 92
  br i1 %6, label %8, label %7

7:                                                ; preds = %0
  call void @__assert_fail(ptr noundef nonnull @.str, ptr noundef nonnull @.str.1, i32 noundef 76, ptr noundef nonnull @__PRETTY_FUNCTION__.main) #16
  unreachable

8:                                                ; preds = %0
  %9 = load volatile i32, ptr %1, align 4, !tbaa !3
  %10 = add nsw i32 %9, 92
  %11 = call i32 @factorial_digit_sum(i32 noundef %10)
  %12 = icmp eq i32 %11, 648
  br i1 %12, label %14, label %13

13:                                               ; preds = %8
  call void @__assert_fail(ptr noundef nonnull @.str.2, ptr noundef nonnull @.str.1, i32 noundef 77, ptr noundef nonnull @__PRETTY_FUNCTION__.main) #16
  unreachable

14:                                               ; preds = %8
  %15 = load volatile i32, ptr %1, align 4, !tbaa !3
  %16 = mul nsw i32 %15, 1250
  %17 = call i32 @primes_below(i32 noundef %16)
  %18 = icmp eq i32 %17, 1229
  br i1 %18, label %20, label %19

19:                                               ; preds = %14
  call void @__assert_fail(ptr noundef nonnull @.str.3, ptr noundef nonnull @.str.1, i32 noundef 78, ptr noundef nonnull @__PRETTY_FUNCTION__.main) #16
  unreachable

20:                                               ; preds = %14
  %21 = call double @integrate(ptr noundef nonnull @circle, double noundef -1.000000e+00, double noundef 1.000000e+00, i32 noundef 10000)
  %22 = call double @llvm.fmuladd.f64(double %21, double 2.000000e+00, double 0xC00921FB54442D18)
  %23 = call double @llvm.fabs.f64(double %22)
  %24 = fcmp olt double %23, 1.000000e-05
  br i1 %24, label %26, label %25

25:                                               ; preds = %20
  call void @__assert_fail(ptr noundef nonnull @.str.4, ptr noundef nonnull @.str.1, i32 noundef 79, ptr noundef nonnull @__PRETTY_FUNCTION__.main) #16
  unreachable

26:                                               ; preds = %20
  %27 = call i32 @evaluate(ptr noundef nonnull @.str.5)
  %28 = icmp eq i32 %27, -26
  br i1 %28, label %30, label %29

29:                                               ; preds = %26
  call void @__assert_fail(ptr noundef nonnull @.str.6, ptr noundef nonnull @.str.1, i32 noundef 80, ptr noundef nonnull @__PRETTY_FUNCTION__.main) #16
  unreachable

30:                                               ; preds = %26
  %31 = call i32 @_setjmp(ptr noundef nonnull @on_error) #17
  %32 = icmp eq i32 %31, 0
  br i1 %32, label %33, label %36

33:                                               ; preds = %30
  %34 = call i32 @evaluate(ptr noundef nonnull @.str.7)
  %35 = or i32 %34, 1
  br label %39

36:                                               ; preds = %30
  %37 = load volatile i32, ptr %1, align 4, !tbaa !3
  %38 = add nsw i32 %37, -8
  br label %39

39:                                               ; preds = %36, %33
  %40 = phi i32 [ %38, %36 ], [ %35, %33 ]
  call void @llvm.lifetime.end.p0(ptr nonnull %1)
  ret i32 %40
}

; Function Attrs: noreturn nounwind
declare void @__assert_fail(ptr noundef, ptr noundef, i32 noundef, ptr noundef) local_unnamed_addr #8

; Function Attrs: mustprogress nofree norecurse nounwind willreturn memory(errnomem: write) uwtable
define internal double @circle(double noundef %0) #10 {
  %2 = fneg double %0
  %3 = tail call double @llvm.fmuladd.f64(double %2, double %0, double 1.000000e+00)
  %4 = tail call double @sqrt(double noundef %3) #15, !tbaa !3
  ret double %4
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.fabs.f64(double) #7

; Function Attrs: nounwind returns_twice
declare i32 @_setjmp(ptr noundef) local_unnamed_addr #11

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(errnomem: write)
declare double @sqrt(double noundef) local_unnamed_addr #12

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.vector.reduce.add.v8i32(<8 x i32>) #13

attributes #0 = { nofree noinline nosync nounwind memory(none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64-v3" "target-features"="+avx,+avx2,+bmi,+bmi2,+cmov,+crc32,+cx16,+cx8,+f16c,+fma,+fxsr,+lzcnt,+mmx,+movbe,+popcnt,+sahf,+sse,+sse2,+sse3,+sse4.1,+sse4.2,+ssse3,+x87,+xsave" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { nofree noinline norecurse nosync nounwind memory(none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64-v3" "target-features"="+avx,+avx2,+bmi,+bmi2,+cmov,+crc32,+cx16,+cx8,+f16c,+fma,+fxsr,+lzcnt,+mmx,+movbe,+popcnt,+sahf,+sse,+sse2,+sse3,+sse4.1,+sse4.2,+ssse3,+x87,+xsave" }
attributes #3 = { noinline nounwind memory(readwrite, argmem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64-v3" "target-features"="+avx,+avx2,+bmi,+bmi2,+cmov,+crc32,+cx16,+cx8,+f16c,+fma,+fxsr,+lzcnt,+mmx,+movbe,+popcnt,+sahf,+sse,+sse2,+sse3,+sse4.1,+sse4.2,+ssse3,+x87,+xsave" }
attributes #4 = { mustprogress nofree nounwind willreturn allockind("alloc,zeroed") allocsize(0,1) memory(inaccessiblemem: readwrite) "alloc-family"="malloc" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64-v3" "target-features"="+avx,+avx2,+bmi,+bmi2,+cmov,+crc32,+cx16,+cx8,+f16c,+fma,+fxsr,+lzcnt,+mmx,+movbe,+popcnt,+sahf,+sse,+sse2,+sse3,+sse4.1,+sse4.2,+ssse3,+x87,+xsave" }
attributes #5 = { mustprogress nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite) "alloc-family"="malloc" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64-v3" "target-features"="+avx,+avx2,+bmi,+bmi2,+cmov,+crc32,+cx16,+cx8,+f16c,+fma,+fxsr,+lzcnt,+mmx,+movbe,+popcnt,+sahf,+sse,+sse2,+sse3,+sse4.1,+sse4.2,+ssse3,+x87,+xsave" }
attributes #6 = { noinline nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64-v3" "target-features"="+avx,+avx2,+bmi,+bmi2,+cmov,+crc32,+cx16,+cx8,+f16c,+fma,+fxsr,+lzcnt,+mmx,+movbe,+popcnt,+sahf,+sse,+sse2,+sse3,+sse4.1,+sse4.2,+ssse3,+x87,+xsave" }
attributes #7 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #8 = { noreturn nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64-v3" "target-features"="+avx,+avx2,+bmi,+bmi2,+cmov,+crc32,+cx16,+cx8,+f16c,+fma,+fxsr,+lzcnt,+mmx,+movbe,+popcnt,+sahf,+sse,+sse2,+sse3,+sse4.1,+sse4.2,+ssse3,+x87,+xsave" }
attributes #9 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64-v3" "target-features"="+avx,+avx2,+bmi,+bmi2,+cmov,+crc32,+cx16,+cx8,+f16c,+fma,+fxsr,+lzcnt,+mmx,+movbe,+popcnt,+sahf,+sse,+sse2,+sse3,+sse4.1,+sse4.2,+ssse3,+x87,+xsave" }
attributes #10 = { mustprogress nofree norecurse nounwind willreturn memory(errnomem: write) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64-v3" "target-features"="+avx,+avx2,+bmi,+bmi2,+cmov,+crc32,+cx16,+cx8,+f16c,+fma,+fxsr,+lzcnt,+mmx,+movbe,+popcnt,+sahf,+sse,+sse2,+sse3,+sse4.1,+sse4.2,+ssse3,+x87,+xsave" }
attributes #11 = { nounwind returns_twice "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64-v3" "target-features"="+avx,+avx2,+bmi,+bmi2,+cmov,+crc32,+cx16,+cx8,+f16c,+fma,+fxsr,+lzcnt,+mmx,+movbe,+popcnt,+sahf,+sse,+sse2,+sse3,+sse4.1,+sse4.2,+ssse3,+x87,+xsave" }
attributes #12 = { mustprogress nocallback nofree nounwind willreturn memory(errnomem: write) "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64-v3" "target-features"="+avx,+avx2,+bmi,+bmi2,+cmov,+crc32,+cx16,+cx8,+f16c,+fma,+fxsr,+lzcnt,+mmx,+movbe,+popcnt,+sahf,+sse,+sse2,+sse3,+sse4.1,+sse4.2,+ssse3,+x87,+xsave" }
attributes #13 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #14 = { nounwind allocsize(0,1) }
attributes #15 = { nounwind }
attributes #16 = { noreturn nounwind }
attributes #17 = { nounwind returns_twice }

!llvm.module.flags = !{!0, !1, !2}
!llvm.errno.tbaa = !{!3}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"uwtable", i32 2}
!3 = !{!4, !4, i64 0}
!4 = !{!"int", !5, i64 0}
!5 = !{!"omnipotent char", !6, i64 0}
!6 = !{!"Simple C/C++ TBAA"}
!7 = distinct !{!7, !8, !9}
!8 = !{!"llvm.loop.mustprogress"}
!9 = !{!"llvm.loop.unroll.disable"}
!10 = !{!11, !11, i64 0}
!11 = !{!"long", !5, i64 0}
!12 = distinct !{!12, !8, !9}
!13 = distinct !{!13, !8, !9}
!14 = distinct !{!14, !8, !9}
!15 = distinct !{!15, !8, !9}
!16 = !{!5, !5, i64 0}
!17 = distinct !{!17, !8, !9, !18, !19}
!18 = !{!"llvm.loop.isvectorized", i32 1}
!19 = !{!"llvm.loop.unroll.runtime.disable"}
!20 = distinct !{!20, !8, !9}
!21 = distinct !{!21, !8, !9}
!22 = distinct !{!22, !8, !9, !18}
!23 = distinct !{!23, !8, !9}
!24 = distinct !{!24, !9}
