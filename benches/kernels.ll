; Made from benches/kernels.c by scripts/update-test-programs.
; ModuleID = 'benches/kernels.c'
source_filename = "benches/kernels.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define range(i64 0, 256) i64 @to_grey(ptr noalias noundef captures(none) %0, ptr noalias noundef readonly captures(none) %1, i64 noundef %2) local_unnamed_addr #0 {
  %4 = udiv i64 %2, 3
  %5 = icmp ult i64 %2, 3
  br i1 %5, label %66, label %6

6:                                                ; preds = %3
  %7 = icmp ult i64 %2, 24
  br i1 %7, label %64, label %8

8:                                                ; preds = %6
  %9 = icmp ult i64 %2, 96
  br i1 %9, label %38, label %10

10:                                               ; preds = %8
  %11 = and i64 %4, 24
  %12 = and i64 %4, 9223372036854775776
  br label %13

13:                                               ; preds = %13, %10
  %14 = phi i64 [ 0, %10 ], [ %32, %13 ]
  %15 = mul nuw i64 %14, 3
  %16 = getelementptr inbounds nuw i8, ptr %1, i64 %15
  %17 = load <96 x i8>, ptr %16, align 1, !tbaa !7
  %18 = shufflevector <96 x i8> %17, <96 x i8> poison, <32 x i32> <i32 0, i32 3, i32 6, i32 9, i32 12, i32 15, i32 18, i32 21, i32 24, i32 27, i32 30, i32 33, i32 36, i32 39, i32 42, i32 45, i32 48, i32 51, i32 54, i32 57, i32 60, i32 63, i32 66, i32 69, i32 72, i32 75, i32 78, i32 81, i32 84, i32 87, i32 90, i32 93>
  %19 = shufflevector <96 x i8> %17, <96 x i8> poison, <32 x i32> <i32 1, i32 4, i32 7, i32 10, i32 13, i32 16, i32 19, i32 22, i32 25, i32 28, i32 31, i32 34, i32 37, i32 40, i32 43, i32 46, i32 49, i32 52, i32 55, i32 58, i32 61, i32 64, i32 67, i32 70, i32 73, i32 76, i32 79, i32 82, i32 85, i32 88, i32 91, i32 94>
  %20 = shufflevector <96 x i8> %17, <96 x i8> poison, <32 x i32> <i32 2, i32 5, i32 8, i32 11, i32 14, i32 17, i32 20, i32 23, i32 26, i32 29, i32 32, i32 35, i32 38, i32 41, i32 44, i32 47, i32 50, i32 53, i32 56, i32 59, i32 62, i32 65, i32 68, i32 71, i32 74, i32 77, i32 80, i32 83, i32 86, i32 89, i32 92, i32 95>
  %21 = zext <32 x i8> %18 to <32 x i16>
  %22 = mul nuw nsw <32 x i16> %21, splat (i16 77)
  %23 = zext <32 x i8> %19 to <32 x i16>
  %24 = mul nuw <32 x i16> %23, splat (i16 150)
  %25 = add nuw <32 x i16> %24, %22
  %26 = zext <32 x i8> %20 to <32 x i16>
  %27 = mul nuw nsw <32 x i16> %26, splat (i16 29)
  %28 = add nuw <32 x i16> %25, %27
  %29 = lshr <32 x i16> %28, splat (i16 8)
  %30 = trunc nuw <32 x i16> %29 to <32 x i8>
  %31 = getelementptr inbounds nuw i8, ptr %0, i64 %14
  store <32 x i8> %30, ptr %31, align 1, !tbaa !7
  %32 = add nuw i64 %14, 32
  %33 = icmp eq i64 %32, %12
  br i1 %33, label %34, label %13, !llvm.loop !8

34:                                               ; preds = %13
  %35 = icmp eq i64 %4, %12
  br i1 %35, label %66, label %36

36:                                               ; preds = %34
  %37 = icmp eq i64 %11, 0
  br i1 %37, label %64, label %38, !prof !12

38:                                               ; preds = %8, %36
  %39 = phi i64 [ %12, %36 ], [ 0, %8 ]
  %40 = and i64 %4, 9223372036854775800
  br label %41

41:                                               ; preds = %41, %38
  %42 = phi i64 [ %39, %38 ], [ %60, %41 ]
  %43 = mul nuw i64 %42, 3
  %44 = getelementptr inbounds nuw i8, ptr %1, i64 %43
  %45 = load <24 x i8>, ptr %44, align 1, !tbaa !7
  %46 = shufflevector <24 x i8> %45, <24 x i8> poison, <8 x i32> <i32 0, i32 3, i32 6, i32 9, i32 12, i32 15, i32 18, i32 21>
  %47 = shufflevector <24 x i8> %45, <24 x i8> poison, <8 x i32> <i32 1, i32 4, i32 7, i32 10, i32 13, i32 16, i32 19, i32 22>
  %48 = shufflevector <24 x i8> %45, <24 x i8> poison, <8 x i32> <i32 2, i32 5, i32 8, i32 11, i32 14, i32 17, i32 20, i32 23>
  %49 = zext <8 x i8> %46 to <8 x i16>
  %50 = mul nuw nsw <8 x i16> %49, splat (i16 77)
  %51 = zext <8 x i8> %47 to <8 x i16>
  %52 = mul nuw <8 x i16> %51, splat (i16 150)
  %53 = add nuw <8 x i16> %52, %50
  %54 = zext <8 x i8> %48 to <8 x i16>
  %55 = mul nuw nsw <8 x i16> %54, splat (i16 29)
  %56 = add nuw <8 x i16> %53, %55
  %57 = lshr <8 x i16> %56, splat (i16 8)
  %58 = trunc nuw <8 x i16> %57 to <8 x i8>
  %59 = getelementptr inbounds nuw i8, ptr %0, i64 %42
  store <8 x i8> %58, ptr %59, align 1, !tbaa !7
  %60 = add nuw i64 %42, 8
  %61 = icmp eq i64 %60, %40
  br i1 %61, label %62, label %41, !llvm.loop !13

62:                                               ; preds = %41
  %63 = icmp eq i64 %4, %40
  br i1 %63, label %66, label %64

64:                                               ; preds = %6, %36, %62
  %65 = phi i64 [ 0, %6 ], [ %12, %36 ], [ %40, %62 ]
  br label %71

66:                                               ; preds = %71, %34, %62, %3
  %67 = udiv i64 %2, 6
  %68 = getelementptr inbounds nuw i8, ptr %0, i64 %67
  %69 = load i8, ptr %68, align 1, !tbaa !7
  %70 = zext i8 %69 to i64
  ret i64 %70

71:                                               ; preds = %64, %71
  %72 = phi i64 [ %91, %71 ], [ %65, %64 ]
  %73 = mul nuw i64 %72, 3
  %74 = getelementptr inbounds nuw i8, ptr %1, i64 %73
  %75 = load i8, ptr %74, align 1, !tbaa !7
  %76 = zext i8 %75 to i16
  %77 = mul nuw nsw i16 %76, 77
  %78 = getelementptr inbounds nuw i8, ptr %74, i64 1
  %79 = load i8, ptr %78, align 1, !tbaa !7
  %80 = zext i8 %79 to i16
  %81 = mul nuw i16 %80, 150
  %82 = add nuw i16 %81, %77
  %83 = getelementptr inbounds nuw i8, ptr %74, i64 2
  %84 = load i8, ptr %83, align 1, !tbaa !7
  %85 = zext i8 %84 to i16
  %86 = mul nuw nsw i16 %85, 29
  %87 = add nuw i16 %82, %86
  %88 = lshr i16 %87, 8
  %89 = trunc nuw i16 %88 to i8
  %90 = getelementptr inbounds nuw i8, ptr %0, i64 %72
  store i8 %89, ptr %90, align 1, !tbaa !7
  %91 = add nuw nsw i64 %72, 1
  %92 = icmp eq i64 %91, %4
  br i1 %92, label %66, label %71, !llvm.loop !14
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define range(i64 0, 256) i64 @contrast(ptr noalias noundef captures(none) %0, ptr noalias noundef readonly captures(none) %1, i64 noundef %2) local_unnamed_addr #0 {
  %4 = icmp eq i64 %2, 0
  br i1 %4, label %53, label %5

5:                                                ; preds = %3
  %6 = icmp ult i64 %2, 4
  br i1 %6, label %51, label %7

7:                                                ; preds = %5
  %8 = icmp ult i64 %2, 16
  br i1 %8, label %31, label %9

9:                                                ; preds = %7
  %10 = and i64 %2, 12
  %11 = and i64 %2, -16
  br label %12

12:                                               ; preds = %12, %9
  %13 = phi i64 [ 0, %9 ], [ %25, %12 ]
  %14 = getelementptr inbounds nuw i8, ptr %1, i64 %13
  %15 = load <16 x i8>, ptr %14, align 1, !tbaa !7
  %16 = uitofp <16 x i8> %15 to <16 x float>
  %17 = fadd <16 x float> %16, splat (float -1.280000e+02)
  %18 = tail call <16 x float> @llvm.fmuladd.v16f32(<16 x float> %17, <16 x float> splat (float 1.500000e+00), <16 x float> splat (float 1.280000e+02))
  %19 = fcmp olt <16 x float> %18, zeroinitializer
  %20 = select <16 x i1> %19, <16 x float> zeroinitializer, <16 x float> %18
  %21 = fcmp ogt <16 x float> %20, splat (float 2.550000e+02)
  %22 = select <16 x i1> %21, <16 x float> splat (float 2.550000e+02), <16 x float> %20
  %23 = fptoui <16 x float> %22 to <16 x i8>
  %24 = getelementptr inbounds nuw i8, ptr %0, i64 %13
  store <16 x i8> %23, ptr %24, align 1, !tbaa !7
  %25 = add nuw i64 %13, 16
  %26 = icmp eq i64 %25, %11
  br i1 %26, label %27, label %12, !llvm.loop !15

27:                                               ; preds = %12
  %28 = icmp eq i64 %2, %11
  br i1 %28, label %53, label %29

29:                                               ; preds = %27
  %30 = icmp eq i64 %10, 0
  br i1 %30, label %51, label %31, !prof !16

31:                                               ; preds = %7, %29
  %32 = phi i64 [ %11, %29 ], [ 0, %7 ]
  %33 = and i64 %2, -4
  br label %34

34:                                               ; preds = %34, %31
  %35 = phi i64 [ %32, %31 ], [ %47, %34 ]
  %36 = getelementptr inbounds nuw i8, ptr %1, i64 %35
  %37 = load <4 x i8>, ptr %36, align 1, !tbaa !7
  %38 = uitofp <4 x i8> %37 to <4 x float>
  %39 = fadd <4 x float> %38, splat (float -1.280000e+02)
  %40 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %39, <4 x float> splat (float 1.500000e+00), <4 x float> splat (float 1.280000e+02))
  %41 = fcmp olt <4 x float> %40, zeroinitializer
  %42 = select <4 x i1> %41, <4 x float> zeroinitializer, <4 x float> %40
  %43 = fcmp ogt <4 x float> %42, splat (float 2.550000e+02)
  %44 = select <4 x i1> %43, <4 x float> splat (float 2.550000e+02), <4 x float> %42
  %45 = fptoui <4 x float> %44 to <4 x i8>
  %46 = getelementptr inbounds nuw i8, ptr %0, i64 %35
  store <4 x i8> %45, ptr %46, align 1, !tbaa !7
  %47 = add nuw i64 %35, 4
  %48 = icmp eq i64 %47, %33
  br i1 %48, label %49, label %34, !llvm.loop !17

49:                                               ; preds = %34
  %50 = icmp eq i64 %2, %33
  br i1 %50, label %53, label %51

51:                                               ; preds = %5, %29, %49
  %52 = phi i64 [ 0, %5 ], [ %11, %29 ], [ %33, %49 ]
  br label %58

53:                                               ; preds = %58, %27, %49, %3
  %54 = lshr i64 %2, 1
  %55 = getelementptr inbounds nuw i8, ptr %0, i64 %54
  %56 = load i8, ptr %55, align 1, !tbaa !7
  %57 = zext i8 %56 to i64
  ret i64 %57

58:                                               ; preds = %51, %58
  %59 = phi i64 [ %71, %58 ], [ %52, %51 ]
  %60 = getelementptr inbounds nuw i8, ptr %1, i64 %59
  %61 = load i8, ptr %60, align 1, !tbaa !7
  %62 = uitofp i8 %61 to float
  %63 = fadd float %62, -1.280000e+02
  %64 = tail call float @llvm.fmuladd.f32(float %63, float 1.500000e+00, float 1.280000e+02)
  %65 = fcmp olt float %64, 0.000000e+00
  %66 = select i1 %65, float 0.000000e+00, float %64
  %67 = fcmp ogt float %66, 2.550000e+02
  %68 = select i1 %67, float 2.550000e+02, float %66
  %69 = fptoui float %68 to i8
  %70 = getelementptr inbounds nuw i8, ptr %0, i64 %59
  store i8 %69, ptr %70, align 1, !tbaa !7
  %71 = add nuw i64 %59, 1
  %72 = icmp eq i64 %71, %2
  br i1 %72, label %53, label %58, !llvm.loop !18
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #1

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define i64 @darkest(ptr noalias noundef readnone captures(none) %0, ptr noalias noundef readonly captures(none) %1, i64 noundef %2) local_unnamed_addr #2 {
  %4 = icmp eq i64 %2, 0
  br i1 %4, label %30, label %5

5:                                                ; preds = %3
  %6 = and i64 %2, 7
  %7 = icmp ult i64 %2, 8
  br i1 %7, label %12, label %8

8:                                                ; preds = %5
  %9 = and i64 %2, -8
  br label %32

10:                                               ; preds = %32
  %11 = icmp eq i64 %6, 0
  br i1 %11, label %30, label %12

12:                                               ; preds = %10, %5
  %13 = phi i64 [ 0, %5 ], [ %84, %10 ]
  %14 = phi i8 [ -1, %5 ], [ %83, %10 ]
  %15 = phi i64 [ 0, %5 ], [ %82, %10 ]
  %16 = icmp ne i64 %6, 0
  tail call void @llvm.assume(i1 %16)
  br label %17

17:                                               ; preds = %17, %12
  %18 = phi i64 [ %27, %17 ], [ %13, %12 ]
  %19 = phi i8 [ %26, %17 ], [ %14, %12 ]
  %20 = phi i64 [ %25, %17 ], [ %15, %12 ]
  %21 = phi i64 [ %28, %17 ], [ 0, %12 ]
  %22 = getelementptr inbounds nuw i8, ptr %1, i64 %18
  %23 = load i8, ptr %22, align 1, !tbaa !7
  %24 = icmp ult i8 %23, %19
  %25 = select i1 %24, i64 %18, i64 %20
  %26 = tail call i8 @llvm.umin.i8(i8 %23, i8 %19)
  %27 = add nuw i64 %18, 1
  %28 = add i64 %21, 1
  %29 = icmp eq i64 %28, %6
  br i1 %29, label %30, label %17, !llvm.loop !19

30:                                               ; preds = %10, %17, %3
  %31 = phi i64 [ 0, %3 ], [ %82, %10 ], [ %25, %17 ]
  ret i64 %31

32:                                               ; preds = %32, %8
  %33 = phi i64 [ 0, %8 ], [ %84, %32 ]
  %34 = phi i8 [ -1, %8 ], [ %83, %32 ]
  %35 = phi i64 [ 0, %8 ], [ %82, %32 ]
  %36 = phi i64 [ 0, %8 ], [ %85, %32 ]
  %37 = getelementptr inbounds nuw i8, ptr %1, i64 %33
  %38 = load i8, ptr %37, align 1, !tbaa !7
  %39 = icmp ult i8 %38, %34
  %40 = select i1 %39, i64 %33, i64 %35
  %41 = tail call i8 @llvm.umin.i8(i8 %38, i8 %34)
  %42 = or disjoint i64 %33, 1
  %43 = getelementptr inbounds nuw i8, ptr %1, i64 %42
  %44 = load i8, ptr %43, align 1, !tbaa !7
  %45 = icmp ult i8 %44, %41
  %46 = select i1 %45, i64 %42, i64 %40
  %47 = tail call i8 @llvm.umin.i8(i8 %44, i8 %41)
  %48 = or disjoint i64 %33, 2
  %49 = getelementptr inbounds nuw i8, ptr %1, i64 %48
  %50 = load i8, ptr %49, align 1, !tbaa !7
  %51 = icmp ult i8 %50, %47
  %52 = select i1 %51, i64 %48, i64 %46
  %53 = tail call i8 @llvm.umin.i8(i8 %50, i8 %47)
  %54 = or disjoint i64 %33, 3
  %55 = getelementptr inbounds nuw i8, ptr %1, i64 %54
  %56 = load i8, ptr %55, align 1, !tbaa !7
  %57 = icmp ult i8 %56, %53
  %58 = select i1 %57, i64 %54, i64 %52
  %59 = tail call i8 @llvm.umin.i8(i8 %56, i8 %53)
  %60 = or disjoint i64 %33, 4
  %61 = getelementptr inbounds nuw i8, ptr %1, i64 %60
  %62 = load i8, ptr %61, align 1, !tbaa !7
  %63 = icmp ult i8 %62, %59
  %64 = select i1 %63, i64 %60, i64 %58
  %65 = tail call i8 @llvm.umin.i8(i8 %62, i8 %59)
  %66 = or disjoint i64 %33, 5
  %67 = getelementptr inbounds nuw i8, ptr %1, i64 %66
  %68 = load i8, ptr %67, align 1, !tbaa !7
  %69 = icmp ult i8 %68, %65
  %70 = select i1 %69, i64 %66, i64 %64
  %71 = tail call i8 @llvm.umin.i8(i8 %68, i8 %65)
  %72 = or disjoint i64 %33, 6
  %73 = getelementptr inbounds nuw i8, ptr %1, i64 %72
  %74 = load i8, ptr %73, align 1, !tbaa !7
  %75 = icmp ult i8 %74, %71
  %76 = select i1 %75, i64 %72, i64 %70
  %77 = tail call i8 @llvm.umin.i8(i8 %74, i8 %71)
  %78 = or disjoint i64 %33, 7
  %79 = getelementptr inbounds nuw i8, ptr %1, i64 %78
  %80 = load i8, ptr %79, align 1, !tbaa !7
  %81 = icmp ult i8 %80, %77
  %82 = select i1 %81, i64 %78, i64 %76
  %83 = tail call i8 @llvm.umin.i8(i8 %80, i8 %77)
  %84 = add nuw i64 %33, 8
  %85 = add i64 %36, 8
  %86 = icmp eq i64 %85, %9
  br i1 %86, label %10, label %32, !llvm.loop !21
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define i64 @hash(ptr noalias noundef readnone captures(none) %0, ptr noalias noundef readonly captures(none) %1, i64 noundef %2) local_unnamed_addr #2 {
  %4 = icmp eq i64 %2, 0
  br i1 %4, label %31, label %5

5:                                                ; preds = %3
  %6 = and i64 %2, 3
  %7 = icmp ult i64 %2, 4
  br i1 %7, label %12, label %8

8:                                                ; preds = %5
  %9 = and i64 %2, -4
  br label %33

10:                                               ; preds = %33
  %11 = icmp eq i64 %6, 0
  br i1 %11, label %31, label %12

12:                                               ; preds = %10, %5
  %13 = phi i64 [ 0, %5 ], [ %72, %10 ]
  %14 = phi i64 [ 1, %5 ], [ %71, %10 ]
  %15 = icmp ne i64 %6, 0
  tail call void @llvm.assume(i1 %15)
  br label %16

16:                                               ; preds = %16, %12
  %17 = phi i64 [ %28, %16 ], [ %13, %12 ]
  %18 = phi i64 [ %27, %16 ], [ %14, %12 ]
  %19 = phi i64 [ %29, %16 ], [ 0, %12 ]
  %20 = getelementptr inbounds nuw i8, ptr %1, i64 %17
  %21 = load i8, ptr %20, align 1, !tbaa !7
  %22 = zext i8 %21 to i64
  %23 = xor i64 %18, %22
  %24 = mul i64 %23, -7046029254386353131
  %25 = mul i64 %23, -2540129978930954240
  %26 = lshr i64 %24, 41
  %27 = or disjoint i64 %26, %25
  %28 = add nuw i64 %17, 1
  %29 = add i64 %19, 1
  %30 = icmp eq i64 %29, %6
  br i1 %30, label %31, label %16, !llvm.loop !22

31:                                               ; preds = %10, %16, %3
  %32 = phi i64 [ 1, %3 ], [ %71, %10 ], [ %27, %16 ]
  ret i64 %32

33:                                               ; preds = %33, %8
  %34 = phi i64 [ 0, %8 ], [ %72, %33 ]
  %35 = phi i64 [ 1, %8 ], [ %71, %33 ]
  %36 = phi i64 [ 0, %8 ], [ %73, %33 ]
  %37 = getelementptr inbounds nuw i8, ptr %1, i64 %34
  %38 = load i8, ptr %37, align 1, !tbaa !7
  %39 = zext i8 %38 to i64
  %40 = xor i64 %35, %39
  %41 = mul i64 %40, -7046029254386353131
  %42 = mul i64 %40, -2540129978930954240
  %43 = lshr i64 %41, 41
  %44 = or disjoint i64 %43, %42
  %45 = getelementptr inbounds nuw i8, ptr %1, i64 %34
  %46 = getelementptr inbounds nuw i8, ptr %45, i64 1
  %47 = load i8, ptr %46, align 1, !tbaa !7
  %48 = zext i8 %47 to i64
  %49 = xor i64 %44, %48
  %50 = mul i64 %49, -7046029254386353131
  %51 = mul i64 %49, -2540129978930954240
  %52 = lshr i64 %50, 41
  %53 = or disjoint i64 %52, %51
  %54 = getelementptr inbounds nuw i8, ptr %1, i64 %34
  %55 = getelementptr inbounds nuw i8, ptr %54, i64 2
  %56 = load i8, ptr %55, align 1, !tbaa !7
  %57 = zext i8 %56 to i64
  %58 = xor i64 %53, %57
  %59 = mul i64 %58, -7046029254386353131
  %60 = mul i64 %58, -2540129978930954240
  %61 = lshr i64 %59, 41
  %62 = or disjoint i64 %61, %60
  %63 = getelementptr inbounds nuw i8, ptr %1, i64 %34
  %64 = getelementptr inbounds nuw i8, ptr %63, i64 3
  %65 = load i8, ptr %64, align 1, !tbaa !7
  %66 = zext i8 %65 to i64
  %67 = xor i64 %62, %66
  %68 = mul i64 %67, -7046029254386353131
  %69 = mul i64 %67, -2540129978930954240
  %70 = lshr i64 %68, 41
  %71 = or disjoint i64 %70, %69
  %72 = add nuw i64 %34, 4
  %73 = add i64 %36, 4
  %74 = icmp eq i64 %73, %9
  br i1 %74, label %10, label %33, !llvm.loop !23
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define i64 @interpret(ptr noalias noundef writeonly captures(none) %0, ptr noalias noundef readonly captures(none) %1, i64 noundef %2) local_unnamed_addr #0 {
  %4 = icmp eq i64 %2, 0
  br i1 %4, label %7, label %9

5:                                                ; preds = %38
  %6 = xor i64 %40, %39
  br label %7

7:                                                ; preds = %5, %3
  %8 = phi i64 [ 3, %3 ], [ %6, %5 ]
  ret i64 %8

9:                                                ; preds = %3, %38
  %10 = phi i64 [ %41, %38 ], [ 0, %3 ]
  %11 = phi i64 [ %40, %38 ], [ 2, %3 ]
  %12 = phi i64 [ %39, %38 ], [ 1, %3 ]
  %13 = getelementptr inbounds nuw i8, ptr %1, i64 %10
  %14 = load i8, ptr %13, align 1, !tbaa !7
  %15 = urem i8 %14, 7
  switch i8 %15, label %36 [
    i8 0, label %16
    i8 1, label %18
    i8 2, label %21
    i8 3, label %24
    i8 4, label %27
    i8 5, label %30
  ]

16:                                               ; preds = %9
  %17 = add i64 %11, %12
  br label %38

18:                                               ; preds = %9
  %19 = lshr i64 %12, 3
  %20 = xor i64 %11, %19
  br label %38

21:                                               ; preds = %9
  %22 = mul i64 %12, 5
  %23 = add i64 %22, 1
  br label %38

24:                                               ; preds = %9
  %25 = trunc i64 %12 to i8
  %26 = getelementptr inbounds nuw i8, ptr %0, i64 %10
  store i8 %25, ptr %26, align 1, !tbaa !7
  br label %38

27:                                               ; preds = %9
  %28 = udiv i64 %12, 10
  %29 = add i64 %11, %28
  br label %38

30:                                               ; preds = %9
  %31 = urem i64 %11, %2
  %32 = getelementptr inbounds nuw i8, ptr %1, i64 %31
  %33 = load i8, ptr %32, align 1, !tbaa !7
  %34 = zext i8 %33 to i64
  %35 = sub i64 %12, %34
  br label %38

36:                                               ; preds = %9
  %37 = xor i64 %11, -1
  br label %38

38:                                               ; preds = %16, %18, %21, %24, %27, %30, %36
  %39 = phi i64 [ %12, %36 ], [ %17, %16 ], [ %12, %18 ], [ %23, %21 ], [ %12, %24 ], [ %12, %27 ], [ %35, %30 ]
  %40 = phi i64 [ %37, %36 ], [ %11, %16 ], [ %20, %18 ], [ %11, %21 ], [ %11, %24 ], [ %29, %27 ], [ %11, %30 ]
  %41 = add nuw i64 %10, 1
  %42 = icmp eq i64 %41, %2
  br i1 %42, label %5, label %9, !llvm.loop !24
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i8 @llvm.umin.i8(i8, i8) #3

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <16 x float> @llvm.fmuladd.v16f32(<16 x float>, <16 x float>, <16 x float>) #3

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <4 x float> @llvm.fmuladd.v4f32(<4 x float>, <4 x float>, <4 x float>) #3

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write)
declare void @llvm.assume(i1 noundef) #4

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64-v3" "target-features"="+avx,+avx2,+bmi,+bmi2,+cmov,+crc32,+cx16,+cx8,+f16c,+fma,+fxsr,+lzcnt,+mmx,+movbe,+popcnt,+sahf,+sse,+sse2,+sse3,+sse4.1,+sse4.2,+ssse3,+x87,+xsave" }
attributes #1 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { nofree norecurse nosync nounwind memory(argmem: read) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64-v3" "target-features"="+avx,+avx2,+bmi,+bmi2,+cmov,+crc32,+cx16,+cx8,+f16c,+fma,+fxsr,+lzcnt,+mmx,+movbe,+popcnt,+sahf,+sse,+sse2,+sse3,+sse4.1,+sse4.2,+ssse3,+x87,+xsave" }
attributes #3 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #4 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }

!llvm.module.flags = !{!0, !1, !2}
!llvm.errno.tbaa = !{!3}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"uwtable", i32 2}
!3 = !{!4, !4, i64 0}
!4 = !{!"int", !5, i64 0}
!5 = !{!"omnipotent char", !6, i64 0}
!6 = !{!"Simple C/C++ TBAA"}
!7 = !{!5, !5, i64 0}
!8 = distinct !{!8, !9, !10, !11}
!9 = !{!"llvm.loop.mustprogress"}
!10 = !{!"llvm.loop.isvectorized", i32 1}
!11 = !{!"llvm.loop.unroll.runtime.disable"}
!12 = !{!"branch_weights", i32 8, i32 24}
!13 = distinct !{!13, !9, !10, !11}
!14 = distinct !{!14, !9, !11, !10}
!15 = distinct !{!15, !9, !10, !11}
!16 = !{!"branch_weights", i32 4, i32 12}
!17 = distinct !{!17, !9, !10, !11}
!18 = distinct !{!18, !9, !11, !10}
!19 = distinct !{!19, !20}
!20 = !{!"llvm.loop.unroll.disable"}
!21 = distinct !{!21, !9}
!22 = distinct !{!22, !20}
!23 = distinct !{!23, !9}
!24 = distinct !{!24, !9}
