; Made from benches/kernels.c by scripts/update-test-programs.
; ModuleID = 'benches/kernels.c'
source_filename = "benches/kernels.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@threaded.handlers = internal unnamed_addr constant [8 x ptr] [ptr blockaddress(@threaded, %6), ptr blockaddress(@threaded, %14), ptr blockaddress(@threaded, %20), ptr blockaddress(@threaded, %26), ptr blockaddress(@threaded, %33), ptr blockaddress(@threaded, %37), ptr blockaddress(@threaded, %42), ptr blockaddress(@threaded, %50)], align 16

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

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind willreturn memory(argmem: write) uwtable
define void @note(ptr noundef writeonly captures(none) initializes((0, 1)) %0, i64 noundef %1) local_unnamed_addr #3 {
  %3 = trunc i64 %1 to i8
  store i8 %3, ptr %0, align 1, !tbaa !7
  ret void
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define range(i64 0, 256) i64 @sum_then_call(ptr noalias noundef writeonly captures(none) %0, ptr noalias noundef readonly captures(none) %1, i64 noundef %2) local_unnamed_addr #0 {
  %4 = icmp ult i64 %2, 256
  br i1 %4, label %42, label %5

5:                                                ; preds = %3, %5
  %6 = phi <8 x i32> [ %39, %5 ], [ zeroinitializer, %3 ]
  %7 = phi <8 x i32> [ %36, %5 ], [ zeroinitializer, %3 ]
  %8 = phi <8 x i32> [ %33, %5 ], [ zeroinitializer, %3 ]
  %9 = phi <8 x i32> [ %30, %5 ], [ zeroinitializer, %3 ]
  %10 = phi <8 x i32> [ %27, %5 ], [ zeroinitializer, %3 ]
  %11 = phi <8 x i32> [ %24, %5 ], [ zeroinitializer, %3 ]
  %12 = phi <8 x i32> [ %21, %5 ], [ zeroinitializer, %3 ]
  %13 = phi <8 x i32> [ %18, %5 ], [ zeroinitializer, %3 ]
  %14 = phi i64 [ %40, %5 ], [ 256, %3 ]
  %15 = phi i64 [ %14, %5 ], [ 0, %3 ]
  %16 = getelementptr inbounds nuw i8, ptr %1, i64 %15
  %17 = load <8 x i32>, ptr %16, align 1, !tbaa !7
  %18 = add <8 x i32> %13, %17
  %19 = getelementptr inbounds nuw i8, ptr %16, i64 32
  %20 = load <8 x i32>, ptr %19, align 1, !tbaa !7
  %21 = add <8 x i32> %12, %20
  %22 = getelementptr inbounds nuw i8, ptr %16, i64 64
  %23 = load <8 x i32>, ptr %22, align 1, !tbaa !7
  %24 = add <8 x i32> %11, %23
  %25 = getelementptr inbounds nuw i8, ptr %16, i64 96
  %26 = load <8 x i32>, ptr %25, align 1, !tbaa !7
  %27 = add <8 x i32> %10, %26
  %28 = getelementptr inbounds nuw i8, ptr %16, i64 128
  %29 = load <8 x i32>, ptr %28, align 1, !tbaa !7
  %30 = add <8 x i32> %9, %29
  %31 = getelementptr inbounds nuw i8, ptr %16, i64 160
  %32 = load <8 x i32>, ptr %31, align 1, !tbaa !7
  %33 = add <8 x i32> %8, %32
  %34 = getelementptr inbounds nuw i8, ptr %16, i64 192
  %35 = load <8 x i32>, ptr %34, align 1, !tbaa !7
  %36 = add <8 x i32> %7, %35
  %37 = getelementptr inbounds nuw i8, ptr %16, i64 224
  %38 = load <8 x i32>, ptr %37, align 1, !tbaa !7
  %39 = add <8 x i32> %6, %38
  %40 = add i64 %14, 256
  %41 = icmp ugt i64 %40, %2
  br i1 %41, label %42, label %5, !llvm.loop !25

42:                                               ; preds = %5, %3
  %43 = phi <8 x i32> [ zeroinitializer, %3 ], [ %39, %5 ]
  %44 = phi <8 x i32> [ zeroinitializer, %3 ], [ %36, %5 ]
  %45 = phi <8 x i32> [ zeroinitializer, %3 ], [ %33, %5 ]
  %46 = phi <8 x i32> [ zeroinitializer, %3 ], [ %30, %5 ]
  %47 = phi <8 x i32> [ zeroinitializer, %3 ], [ %27, %5 ]
  %48 = phi <8 x i32> [ zeroinitializer, %3 ], [ %24, %5 ]
  %49 = phi <8 x i32> [ zeroinitializer, %3 ], [ %21, %5 ]
  %50 = phi <8 x i32> [ zeroinitializer, %3 ], [ %18, %5 ]
  tail call void @note(ptr noundef %0, i64 noundef %2)
  %51 = getelementptr inbounds nuw i8, ptr %0, i64 1
  store <8 x i32> %50, ptr %51, align 1
  %52 = getelementptr inbounds nuw i8, ptr %0, i64 33
  store <8 x i32> %49, ptr %52, align 1
  %53 = getelementptr inbounds nuw i8, ptr %0, i64 65
  store <8 x i32> %48, ptr %53, align 1
  %54 = getelementptr inbounds nuw i8, ptr %0, i64 97
  store <8 x i32> %47, ptr %54, align 1
  %55 = getelementptr inbounds nuw i8, ptr %0, i64 129
  store <8 x i32> %46, ptr %55, align 1
  %56 = getelementptr inbounds nuw i8, ptr %0, i64 161
  store <8 x i32> %45, ptr %56, align 1
  %57 = getelementptr inbounds nuw i8, ptr %0, i64 193
  store <8 x i32> %44, ptr %57, align 1
  %58 = getelementptr inbounds nuw i8, ptr %0, i64 225
  store <8 x i32> %43, ptr %58, align 1
  %59 = bitcast <8 x i32> %50 to <32 x i8>
  %60 = extractelement <32 x i8> %59, i64 8
  %61 = zext i8 %60 to i64
  ret i64 %61
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define range(i64 0, 256) i64 @crowded_rounds(ptr noalias noundef writeonly captures(none) %0, ptr noalias noundef readonly captures(none) %1, i64 noundef %2) local_unnamed_addr #4 {
  %4 = load <8 x i32>, ptr %1, align 1
  %5 = getelementptr inbounds nuw i8, ptr %1, i64 32
  %6 = load <8 x i32>, ptr %5, align 1
  %7 = getelementptr inbounds nuw i8, ptr %1, i64 64
  %8 = load <8 x i32>, ptr %7, align 1
  %9 = getelementptr inbounds nuw i8, ptr %1, i64 96
  %10 = load <8 x i32>, ptr %9, align 1
  %11 = getelementptr inbounds nuw i8, ptr %1, i64 128
  %12 = load <8 x i32>, ptr %11, align 1
  %13 = getelementptr inbounds nuw i8, ptr %1, i64 160
  %14 = load <8 x i32>, ptr %13, align 1
  %15 = getelementptr inbounds nuw i8, ptr %1, i64 192
  %16 = load <8 x i32>, ptr %15, align 1
  %17 = getelementptr inbounds nuw i8, ptr %1, i64 224
  %18 = load <8 x i32>, ptr %17, align 1
  %19 = getelementptr inbounds nuw i8, ptr %1, i64 256
  %20 = load <8 x i32>, ptr %19, align 1
  %21 = getelementptr inbounds nuw i8, ptr %1, i64 288
  %22 = load <8 x i32>, ptr %21, align 1
  %23 = getelementptr inbounds nuw i8, ptr %1, i64 320
  %24 = load <8 x i32>, ptr %23, align 1
  %25 = getelementptr inbounds nuw i8, ptr %1, i64 352
  %26 = load <8 x i32>, ptr %25, align 1
  %27 = getelementptr inbounds nuw i8, ptr %1, i64 384
  %28 = load <8 x i32>, ptr %27, align 1
  %29 = getelementptr inbounds nuw i8, ptr %1, i64 416
  %30 = load <8 x i32>, ptr %29, align 1
  %31 = getelementptr inbounds nuw i8, ptr %1, i64 448
  %32 = load <8 x i32>, ptr %31, align 1
  %33 = getelementptr inbounds nuw i8, ptr %1, i64 480
  %34 = load <8 x i32>, ptr %33, align 1
  %35 = icmp ult i64 %2, 256
  br i1 %35, label %36, label %71

36:                                               ; preds = %71, %3
  %37 = phi <8 x i32> [ %34, %3 ], [ %131, %71 ]
  %38 = phi <8 x i32> [ %32, %3 ], [ %158, %71 ]
  %39 = phi <8 x i32> [ %30, %3 ], [ %149, %71 ]
  %40 = phi <8 x i32> [ %28, %3 ], [ %140, %71 ]
  %41 = phi <8 x i32> [ %26, %3 ], [ %141, %71 ]
  %42 = phi <8 x i32> [ %24, %3 ], [ %132, %71 ]
  %43 = phi <8 x i32> [ %22, %3 ], [ %159, %71 ]
  %44 = phi <8 x i32> [ %20, %3 ], [ %150, %71 ]
  %45 = phi <8 x i32> [ %18, %3 ], [ %152, %71 ]
  %46 = phi <8 x i32> [ %16, %3 ], [ %143, %71 ]
  %47 = phi <8 x i32> [ %14, %3 ], [ %134, %71 ]
  %48 = phi <8 x i32> [ %12, %3 ], [ %161, %71 ]
  %49 = phi <8 x i32> [ %10, %3 ], [ %156, %71 ]
  %50 = phi <8 x i32> [ %8, %3 ], [ %147, %71 ]
  %51 = phi <8 x i32> [ %6, %3 ], [ %138, %71 ]
  %52 = phi <8 x i32> [ %4, %3 ], [ %129, %71 ]
  store <8 x i32> %52, ptr %0, align 1
  %53 = getelementptr inbounds nuw i8, ptr %0, i64 32
  store <8 x i32> %51, ptr %53, align 1
  %54 = getelementptr inbounds nuw i8, ptr %0, i64 64
  store <8 x i32> %50, ptr %54, align 1
  %55 = getelementptr inbounds nuw i8, ptr %0, i64 96
  store <8 x i32> %49, ptr %55, align 1
  %56 = getelementptr inbounds nuw i8, ptr %0, i64 128
  store <8 x i32> %48, ptr %56, align 1
  %57 = getelementptr inbounds nuw i8, ptr %0, i64 160
  store <8 x i32> %47, ptr %57, align 1
  %58 = getelementptr inbounds nuw i8, ptr %0, i64 192
  store <8 x i32> %46, ptr %58, align 1
  %59 = getelementptr inbounds nuw i8, ptr %0, i64 224
  store <8 x i32> %45, ptr %59, align 1
  %60 = getelementptr inbounds nuw i8, ptr %0, i64 256
  store <8 x i32> %44, ptr %60, align 1
  %61 = getelementptr inbounds nuw i8, ptr %0, i64 288
  store <8 x i32> %43, ptr %61, align 1
  %62 = getelementptr inbounds nuw i8, ptr %0, i64 320
  store <8 x i32> %42, ptr %62, align 1
  %63 = getelementptr inbounds nuw i8, ptr %0, i64 352
  store <8 x i32> %41, ptr %63, align 1
  %64 = getelementptr inbounds nuw i8, ptr %0, i64 384
  store <8 x i32> %40, ptr %64, align 1
  %65 = getelementptr inbounds nuw i8, ptr %0, i64 416
  store <8 x i32> %39, ptr %65, align 1
  %66 = getelementptr inbounds nuw i8, ptr %0, i64 448
  store <8 x i32> %38, ptr %66, align 1
  %67 = getelementptr inbounds nuw i8, ptr %0, i64 480
  store <8 x i32> %37, ptr %67, align 1
  %68 = bitcast <8 x i32> %52 to <32 x i8>
  %69 = extractelement <32 x i8> %68, i64 0
  %70 = zext i8 %69 to i64
  ret i64 %70

71:                                               ; preds = %3, %71
  %72 = phi <8 x i32> [ %131, %71 ], [ %34, %3 ]
  %73 = phi <8 x i32> [ %158, %71 ], [ %32, %3 ]
  %74 = phi <8 x i32> [ %149, %71 ], [ %30, %3 ]
  %75 = phi <8 x i32> [ %140, %71 ], [ %28, %3 ]
  %76 = phi <8 x i32> [ %141, %71 ], [ %26, %3 ]
  %77 = phi <8 x i32> [ %132, %71 ], [ %24, %3 ]
  %78 = phi <8 x i32> [ %159, %71 ], [ %22, %3 ]
  %79 = phi <8 x i32> [ %150, %71 ], [ %20, %3 ]
  %80 = phi <8 x i32> [ %152, %71 ], [ %18, %3 ]
  %81 = phi <8 x i32> [ %143, %71 ], [ %16, %3 ]
  %82 = phi <8 x i32> [ %134, %71 ], [ %14, %3 ]
  %83 = phi <8 x i32> [ %161, %71 ], [ %12, %3 ]
  %84 = phi <8 x i32> [ %156, %71 ], [ %10, %3 ]
  %85 = phi <8 x i32> [ %147, %71 ], [ %8, %3 ]
  %86 = phi <8 x i32> [ %138, %71 ], [ %6, %3 ]
  %87 = phi <8 x i32> [ %129, %71 ], [ %4, %3 ]
  %88 = phi i64 [ %162, %71 ], [ 256, %3 ]
  %89 = phi i64 [ %88, %71 ], [ 0, %3 ]
  %90 = getelementptr inbounds nuw i8, ptr %1, i64 %89
  %91 = load <8 x i32>, ptr %90, align 1, !tbaa !7
  %92 = add <8 x i32> %83, %91
  %93 = add <8 x i32> %92, %87
  %94 = xor <8 x i32> %75, %93
  %95 = tail call <8 x i32> @llvm.fshl.v8i32(<8 x i32> %94, <8 x i32> %94, <8 x i32> splat (i32 11))
  %96 = add <8 x i32> %79, %95
  %97 = xor <8 x i32> %96, %83
  %98 = tail call <8 x i32> @llvm.fshl.v8i32(<8 x i32> %97, <8 x i32> %97, <8 x i32> splat (i32 5))
  %99 = getelementptr inbounds nuw i8, ptr %90, i64 32
  %100 = load <8 x i32>, ptr %99, align 1, !tbaa !7
  %101 = add <8 x i32> %82, %100
  %102 = add <8 x i32> %101, %86
  %103 = xor <8 x i32> %74, %102
  %104 = tail call <8 x i32> @llvm.fshl.v8i32(<8 x i32> %103, <8 x i32> %103, <8 x i32> splat (i32 11))
  %105 = add <8 x i32> %78, %104
  %106 = xor <8 x i32> %105, %82
  %107 = tail call <8 x i32> @llvm.fshl.v8i32(<8 x i32> %106, <8 x i32> %106, <8 x i32> splat (i32 5))
  %108 = getelementptr inbounds nuw i8, ptr %90, i64 64
  %109 = load <8 x i32>, ptr %108, align 1, !tbaa !7
  %110 = add <8 x i32> %81, %109
  %111 = add <8 x i32> %110, %85
  %112 = xor <8 x i32> %73, %111
  %113 = tail call <8 x i32> @llvm.fshl.v8i32(<8 x i32> %112, <8 x i32> %112, <8 x i32> splat (i32 11))
  %114 = add <8 x i32> %77, %113
  %115 = xor <8 x i32> %114, %81
  %116 = tail call <8 x i32> @llvm.fshl.v8i32(<8 x i32> %115, <8 x i32> %115, <8 x i32> splat (i32 5))
  %117 = getelementptr inbounds nuw i8, ptr %90, i64 96
  %118 = load <8 x i32>, ptr %117, align 1, !tbaa !7
  %119 = add <8 x i32> %80, %118
  %120 = add <8 x i32> %119, %84
  %121 = xor <8 x i32> %72, %120
  %122 = tail call <8 x i32> @llvm.fshl.v8i32(<8 x i32> %121, <8 x i32> %121, <8 x i32> splat (i32 11))
  %123 = add <8 x i32> %76, %122
  %124 = xor <8 x i32> %123, %80
  %125 = tail call <8 x i32> @llvm.fshl.v8i32(<8 x i32> %124, <8 x i32> %124, <8 x i32> splat (i32 5))
  %126 = getelementptr inbounds nuw i8, ptr %90, i64 128
  %127 = load <8 x i32>, ptr %126, align 1, !tbaa !7
  %128 = add <8 x i32> %107, %127
  %129 = add <8 x i32> %128, %93
  %130 = xor <8 x i32> %122, %129
  %131 = tail call <8 x i32> @llvm.fshl.v8i32(<8 x i32> %130, <8 x i32> %130, <8 x i32> splat (i32 11))
  %132 = add <8 x i32> %114, %131
  %133 = xor <8 x i32> %132, %107
  %134 = tail call <8 x i32> @llvm.fshl.v8i32(<8 x i32> %133, <8 x i32> %133, <8 x i32> splat (i32 5))
  %135 = getelementptr inbounds nuw i8, ptr %90, i64 160
  %136 = load <8 x i32>, ptr %135, align 1, !tbaa !7
  %137 = add <8 x i32> %116, %136
  %138 = add <8 x i32> %137, %102
  %139 = xor <8 x i32> %95, %138
  %140 = tail call <8 x i32> @llvm.fshl.v8i32(<8 x i32> %139, <8 x i32> %139, <8 x i32> splat (i32 11))
  %141 = add <8 x i32> %123, %140
  %142 = xor <8 x i32> %141, %116
  %143 = tail call <8 x i32> @llvm.fshl.v8i32(<8 x i32> %142, <8 x i32> %142, <8 x i32> splat (i32 5))
  %144 = getelementptr inbounds nuw i8, ptr %90, i64 192
  %145 = load <8 x i32>, ptr %144, align 1, !tbaa !7
  %146 = add <8 x i32> %125, %145
  %147 = add <8 x i32> %146, %111
  %148 = xor <8 x i32> %104, %147
  %149 = tail call <8 x i32> @llvm.fshl.v8i32(<8 x i32> %148, <8 x i32> %148, <8 x i32> splat (i32 11))
  %150 = add <8 x i32> %96, %149
  %151 = xor <8 x i32> %150, %125
  %152 = tail call <8 x i32> @llvm.fshl.v8i32(<8 x i32> %151, <8 x i32> %151, <8 x i32> splat (i32 5))
  %153 = getelementptr inbounds nuw i8, ptr %90, i64 224
  %154 = load <8 x i32>, ptr %153, align 1, !tbaa !7
  %155 = add <8 x i32> %98, %154
  %156 = add <8 x i32> %155, %120
  %157 = xor <8 x i32> %113, %156
  %158 = tail call <8 x i32> @llvm.fshl.v8i32(<8 x i32> %157, <8 x i32> %157, <8 x i32> splat (i32 11))
  %159 = add <8 x i32> %105, %158
  %160 = xor <8 x i32> %159, %98
  %161 = tail call <8 x i32> @llvm.fshl.v8i32(<8 x i32> %160, <8 x i32> %160, <8 x i32> splat (i32 5))
  %162 = add i64 %88, 256
  %163 = icmp ugt i64 %162, %2
  br i1 %163, label %36, label %71, !llvm.loop !26
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define i64 @threaded(ptr noalias noundef writeonly captures(none) %0, ptr noalias noundef readonly captures(address) %1, i64 noundef %2) local_unnamed_addr #0 {
  %4 = getelementptr inbounds nuw i8, ptr %1, i64 %2
  %5 = icmp samesign eq i64 %2, 0
  br i1 %5, label %56, label %58

6:                                                ; preds = %58
  %7 = add i64 %61, %60
  %8 = icmp eq ptr %66, %4
  br i1 %8, label %12, label %9

9:                                                ; preds = %6, %50, %46, %37, %26, %20, %14, %35
  %10 = phi i64 [ %36, %35 ], [ %7, %6 ], [ %52, %50 ], [ %60, %46 ], [ %60, %37 ], [ %60, %26 ], [ %22, %20 ], [ %60, %14 ]
  %11 = phi i64 [ %60, %35 ], [ %61, %6 ], [ %61, %50 ], [ %61, %46 ], [ %38, %37 ], [ %61, %26 ], [ %61, %20 ], [ %16, %14 ]
  br label %58

12:                                               ; preds = %6
  %13 = xor i64 %7, %61
  br label %56

14:                                               ; preds = %58
  %15 = lshr i64 %60, 3
  %16 = xor i64 %61, %15
  %17 = icmp eq ptr %66, %4
  br i1 %17, label %18, label %9

18:                                               ; preds = %14
  %19 = xor i64 %16, %60
  br label %56

20:                                               ; preds = %58
  %21 = mul i64 %60, 5
  %22 = add i64 %21, 1
  %23 = icmp eq ptr %66, %4
  br i1 %23, label %24, label %9

24:                                               ; preds = %20
  %25 = xor i64 %22, %61
  br label %56

26:                                               ; preds = %58
  %27 = trunc i64 %60 to i8
  %28 = and i64 %61, 255
  %29 = getelementptr inbounds nuw i8, ptr %0, i64 %28
  store i8 %27, ptr %29, align 1, !tbaa !7
  %30 = icmp eq ptr %66, %4
  br i1 %30, label %31, label %9

31:                                               ; preds = %26
  %32 = xor i64 %61, %60
  br label %56

33:                                               ; preds = %58
  %34 = icmp eq ptr %66, %4
  br i1 %34, label %56, label %35

35:                                               ; preds = %33
  %36 = xor i64 %61, %60
  br label %9

37:                                               ; preds = %58
  %38 = tail call i64 @llvm.fshl.i64(i64 %61, i64 %61, i64 9)
  %39 = icmp eq ptr %66, %4
  br i1 %39, label %40, label %9

40:                                               ; preds = %37
  %41 = xor i64 %38, %60
  br label %56

42:                                               ; preds = %58
  %43 = and i64 %60, 1023
  %44 = icmp eq i64 %43, 0
  br i1 %44, label %45, label %46

45:                                               ; preds = %42
  tail call void @note(ptr noundef %0, i64 noundef %61)
  br label %46

46:                                               ; preds = %45, %42
  %47 = icmp eq ptr %66, %4
  br i1 %47, label %48, label %9

48:                                               ; preds = %46
  %49 = xor i64 %61, %60
  br label %56

50:                                               ; preds = %58
  %51 = zext i8 %62 to i64
  %52 = sub i64 %60, %51
  %53 = icmp eq ptr %66, %4
  br i1 %53, label %54, label %9

54:                                               ; preds = %50
  %55 = xor i64 %52, %61
  br label %56

56:                                               ; preds = %33, %3, %54, %48, %40, %31, %24, %18, %12
  %57 = phi i64 [ %55, %54 ], [ %13, %12 ], [ %19, %18 ], [ %25, %24 ], [ %32, %31 ], [ 3, %3 ], [ %41, %40 ], [ %49, %48 ], [ %61, %33 ]
  ret i64 %57

58:                                               ; preds = %3, %9
  %59 = phi ptr [ %66, %9 ], [ %1, %3 ]
  %60 = phi i64 [ %10, %9 ], [ 1, %3 ]
  %61 = phi i64 [ %11, %9 ], [ 2, %3 ]
  %62 = load i8, ptr %59, align 1, !tbaa !7
  %63 = and i8 %62, 7
  %64 = zext nneg i8 %63 to i64
  %65 = getelementptr inbounds nuw ptr, ptr @threaded.handlers, i64 %64
  %66 = getelementptr inbounds nuw i8, ptr %59, i64 1
  %67 = load ptr, ptr %65, align 8, !tbaa !27
  indirectbr ptr %67, [label %6, label %14, label %20, label %26, label %33, label %37, label %42, label %50]
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <8 x i32> @llvm.fshl.v8i32(<8 x i32>, <8 x i32>, <8 x i32>) #5

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.fshl.i64(i64, i64, i64) #5

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i8 @llvm.umin.i8(i8, i8) #5

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <16 x float> @llvm.fmuladd.v16f32(<16 x float>, <16 x float>, <16 x float>) #5

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <4 x float> @llvm.fmuladd.v4f32(<4 x float>, <4 x float>, <4 x float>) #5

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write)
declare void @llvm.assume(i1 noundef) #6

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64-v3" "target-features"="+avx,+avx2,+bmi,+bmi2,+cmov,+crc32,+cx16,+cx8,+f16c,+fma,+fxsr,+lzcnt,+mmx,+movbe,+popcnt,+sahf,+sse,+sse2,+sse3,+sse4.1,+sse4.2,+ssse3,+x87,+xsave" }
attributes #1 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { nofree norecurse nosync nounwind memory(argmem: read) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64-v3" "target-features"="+avx,+avx2,+bmi,+bmi2,+cmov,+crc32,+cx16,+cx8,+f16c,+fma,+fxsr,+lzcnt,+mmx,+movbe,+popcnt,+sahf,+sse,+sse2,+sse3,+sse4.1,+sse4.2,+ssse3,+x87,+xsave" }
attributes #3 = { mustprogress nofree noinline norecurse nosync nounwind willreturn memory(argmem: write) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64-v3" "target-features"="+avx,+avx2,+bmi,+bmi2,+cmov,+crc32,+cx16,+cx8,+f16c,+fma,+fxsr,+lzcnt,+mmx,+movbe,+popcnt,+sahf,+sse,+sse2,+sse3,+sse4.1,+sse4.2,+ssse3,+x87,+xsave" }
attributes #4 = { nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable "min-legal-vector-width"="256" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64-v3" "target-features"="+avx,+avx2,+bmi,+bmi2,+cmov,+crc32,+cx16,+cx8,+f16c,+fma,+fxsr,+lzcnt,+mmx,+movbe,+popcnt,+sahf,+sse,+sse2,+sse3,+sse4.1,+sse4.2,+ssse3,+x87,+xsave" }
attributes #5 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #6 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }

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
!25 = distinct !{!25, !9}
!26 = distinct !{!26, !9}
!27 = !{!28, !28, i64 0}
!28 = !{!"any pointer", !5, i64 0}
