; Made from tests/programs/codec.c by scripts/update-test-programs.
; ModuleID = 'tests/programs/codec.c'
source_filename = "tests/programs/codec.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.token = type <{ i16, i8 }>
%struct.__va_list_tag = type { i32, i32, ptr, ptr }
%struct.text = type { [3000 x i8], i64 }

@table = internal unnamed_addr global [256 x i32] zeroinitializer, align 16
@main.tokens = internal global [3000 x %struct.token] zeroinitializer, align 16
@.str = private unnamed_addr constant [9 x i8] c"%d%s%.0f\00", align 1
@.str.1 = private unnamed_addr constant [4 x i8] c"456\00", align 1
@.str.2 = private unnamed_addr constant [43 x i8] c"crc32(text.bytes, text.size) == 0xcbf43926\00", align 1
@.str.3 = private unnamed_addr constant [23 x i8] c"tests/programs/codec.c\00", align 1
@__PRETTY_FUNCTION__.main = private unnamed_addr constant [15 x i8] c"int main(void)\00", align 1
@.str.4 = private unnamed_addr constant [26 x i8] c"%d bottles, %.2Lf litres\0A\00", align 1
@.str.5 = private unnamed_addr constant [39 x i8] c"count * sizeof *tokens < text.size / 2\00", align 1
@.str.6 = private unnamed_addr constant [71 x i8] c"again.size == text.size && !memcmp(again.bytes, text.bytes, text.size)\00", align 1
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @fill_table, ptr null }]

; Function Attrs: nofree norecurse nosync nounwind memory(write, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable
define internal void @fill_table() #0 {
  br label %1

1:                                                ; preds = %0, %5
  %2 = phi i64 [ 0, %0 ], [ %7, %5 ]
  %3 = trunc nuw nsw i64 %2 to i32
  br label %9

4:                                                ; preds = %5
  ret void

5:                                                ; preds = %9
  %6 = getelementptr inbounds nuw i32, ptr @table, i64 %2
  store i32 %16, ptr %6, align 4, !tbaa !3
  %7 = add nuw nsw i64 %2, 1
  %8 = icmp eq i64 %7, 256
  br i1 %8, label %4, label %1, !llvm.loop !7

9:                                                ; preds = %1, %9
  %10 = phi i32 [ 0, %1 ], [ %17, %9 ]
  %11 = phi i32 [ %3, %1 ], [ %16, %9 ]
  %12 = lshr i32 %11, 1
  %13 = and i32 %11, 1
  %14 = icmp eq i32 %13, 0
  %15 = select i1 %14, i32 0, i32 -306674912
  %16 = xor i32 %15, %12
  %17 = add nuw nsw i32 %10, 1
  %18 = icmp eq i32 %17, 8
  br i1 %18, label %5, label %9, !llvm.loop !10
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

; Function Attrs: nofree noinline norecurse nosync nounwind memory(read, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable
define i32 @crc32(ptr noundef readonly captures(none) %0, i64 noundef %1) local_unnamed_addr #2 {
  %3 = icmp eq i64 %1, 0
  br i1 %3, label %21, label %4

4:                                                ; preds = %2, %4
  %5 = phi i32 [ %17, %4 ], [ -1, %2 ]
  %6 = phi i64 [ %8, %4 ], [ %1, %2 ]
  %7 = phi ptr [ %10, %4 ], [ %0, %2 ]
  %8 = add i64 %6, -1
  %9 = lshr i32 %5, 8
  %10 = getelementptr inbounds nuw i8, ptr %7, i64 1
  %11 = load i8, ptr %7, align 1, !tbaa !11
  %12 = trunc i32 %5 to i8
  %13 = xor i8 %11, %12
  %14 = zext i8 %13 to i64
  %15 = getelementptr inbounds nuw i32, ptr @table, i64 %14
  %16 = load i32, ptr %15, align 4, !tbaa !3
  %17 = xor i32 %16, %9
  %18 = icmp eq i64 %8, 0
  br i1 %18, label %19, label %4, !llvm.loop !12

19:                                               ; preds = %4
  %20 = xor i32 %17, -1
  br label %21

21:                                               ; preds = %19, %2
  %22 = phi i32 [ 0, %2 ], [ %20, %19 ]
  ret i32 %22
}

; Function Attrs: nofree noinline nounwind uwtable
define void @append(ptr noundef captures(none) %0, ptr noundef readonly captures(none) %1, ...) local_unnamed_addr #3 {
  %3 = alloca [1 x %struct.__va_list_tag], align 16
  call void @llvm.lifetime.start.p0(ptr nonnull %3) #11
  call void @llvm.va_start.p0(ptr nonnull %3)
  %4 = getelementptr inbounds nuw i8, ptr %0, i64 3000
  %5 = load i64, ptr %4, align 8, !tbaa !13
  %6 = getelementptr inbounds nuw i8, ptr %0, i64 %5
  %7 = sub i64 3000, %5
  %8 = call i32 @vsnprintf(ptr noundef %6, i64 noundef %7, ptr noundef %1, ptr noundef nonnull %3) #11
  %9 = sext i32 %8 to i64
  %10 = load i64, ptr %4, align 8, !tbaa !13
  %11 = add i64 %10, %9
  store i64 %11, ptr %4, align 8, !tbaa !13
  call void @llvm.va_end.p0(ptr nonnull %3)
  call void @llvm.lifetime.end.p0(ptr nonnull %3) #11
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn
declare void @llvm.va_start.p0(ptr) #4

; Function Attrs: nofree nounwind
declare noundef i32 @vsnprintf(ptr noundef captures(none), i64 noundef, ptr noundef readonly captures(none), ptr noundef) local_unnamed_addr #5

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn
declare void @llvm.va_end.p0(ptr) #4

; Function Attrs: nofree noinline norecurse nosync nounwind memory(argmem: readwrite) uwtable
define i64 @compress(ptr noundef readonly byval(%struct.text) align 8 captures(none) %0, ptr noundef writeonly captures(none) %1) local_unnamed_addr #6 {
  %3 = getelementptr inbounds nuw i8, ptr %0, i64 3000
  %4 = load i64, ptr %3, align 8, !tbaa !13
  %5 = icmp eq i64 %4, 0
  br i1 %5, label %10, label %6

6:                                                ; preds = %2, %15
  %7 = phi i64 [ %27, %15 ], [ 0, %2 ]
  %8 = phi i64 [ %24, %15 ], [ 0, %2 ]
  %9 = icmp eq i64 %7, 0
  br i1 %9, label %15, label %12

10:                                               ; preds = %15, %2
  %11 = phi i64 [ 0, %2 ], [ %24, %15 ]
  ret i64 %11

12:                                               ; preds = %6, %44
  %13 = phi i64 [ %55, %44 ], [ 1, %6 ]
  %14 = phi i16 [ %54, %44 ], [ 0, %6 ]
  br label %29

15:                                               ; preds = %44, %6
  %16 = phi i16 [ 0, %6 ], [ %54, %44 ]
  %17 = lshr i16 %16, 12
  %18 = zext nneg i16 %17 to i64
  %19 = getelementptr i8, ptr %0, i64 %7
  %20 = getelementptr i8, ptr %19, i64 %18
  %21 = load i8, ptr %20, align 1, !tbaa !11
  %22 = getelementptr inbounds nuw %struct.token, ptr %1, i64 %8
  store i16 %16, ptr %22, align 1, !tbaa !11
  %23 = getelementptr inbounds nuw i8, ptr %22, i64 2
  store i8 %21, ptr %23, align 1, !tbaa !11
  %24 = add i64 %8, 1
  %25 = add nuw nsw i16 %17, 1
  %26 = zext nneg i16 %25 to i64
  %27 = add i64 %7, %26
  %28 = icmp ult i64 %27, %4
  br i1 %28, label %6, label %10, !llvm.loop !16

29:                                               ; preds = %12, %41
  %30 = phi i64 [ 0, %12 ], [ %42, %41 ]
  %31 = add i64 %30, %7
  %32 = add i64 %31, 1
  %33 = icmp ult i64 %32, %4
  br i1 %33, label %34, label %44

34:                                               ; preds = %29
  %35 = getelementptr inbounds nuw i8, ptr %0, i64 %31
  %36 = load i8, ptr %35, align 1, !tbaa !11
  %37 = sub i64 %31, %13
  %38 = getelementptr inbounds nuw i8, ptr %0, i64 %37
  %39 = load i8, ptr %38, align 1, !tbaa !11
  %40 = icmp eq i8 %36, %39
  br i1 %40, label %41, label %44

41:                                               ; preds = %34
  %42 = add nuw nsw i64 %30, 1
  %43 = icmp eq i64 %42, 15
  br i1 %43, label %44, label %29, !llvm.loop !17

44:                                               ; preds = %29, %41, %34
  %45 = phi i64 [ %30, %29 ], [ 15, %41 ], [ %30, %34 ]
  %46 = lshr i16 %14, 12
  %47 = zext nneg i16 %46 to i64
  %48 = icmp samesign ugt i64 %45, %47
  %49 = trunc i64 %45 to i16
  %50 = shl i16 %49, 12
  %51 = trunc i64 %13 to i16
  %52 = and i16 %51, 4095
  %53 = or disjoint i16 %50, %52
  %54 = select i1 %48, i16 %53, i16 %14
  %55 = add nuw i64 %13, 1
  %56 = icmp eq i64 %13, %7
  br i1 %56, label %15, label %12, !llvm.loop !18
}

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #7

; Function Attrs: nofree noinline norecurse nosync nounwind memory(argmem: readwrite) uwtable
define void @expand(ptr dead_on_unwind noalias writable sret(%struct.text) align 8 captures(none) initializes((0, 3008)) %0, ptr noundef readonly captures(none) %1, i64 noundef %2) local_unnamed_addr #6 {
  tail call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(3008) %0, i8 0, i64 3008, i1 false)
  %4 = icmp eq i64 %2, 0
  br i1 %4, label %38, label %5

5:                                                ; preds = %3
  %6 = getelementptr inbounds nuw i8, ptr %0, i64 3000
  br label %7

7:                                                ; preds = %5, %19
  %8 = phi i64 [ %2, %5 ], [ %10, %19 ]
  %9 = phi ptr [ %1, %5 ], [ %25, %19 ]
  %10 = add i64 %8, -1
  %11 = load i16, ptr %9, align 1
  %12 = lshr i16 %11, 12
  %13 = icmp eq i16 %12, 0
  %14 = load i64, ptr %6, align 8, !tbaa !13
  br i1 %13, label %19, label %15

15:                                               ; preds = %7
  %16 = zext nneg i16 %12 to i32
  %17 = and i16 %11, 4095
  %18 = zext nneg i16 %17 to i64
  br label %27

19:                                               ; preds = %27, %7
  %20 = phi i64 [ %14, %7 ], [ %36, %27 ]
  %21 = getelementptr inbounds nuw i8, ptr %9, i64 2
  %22 = load i8, ptr %21, align 1
  %23 = add i64 %20, 1
  store i64 %23, ptr %6, align 8, !tbaa !13
  %24 = getelementptr inbounds nuw i8, ptr %0, i64 %20
  store i8 %22, ptr %24, align 1, !tbaa !11
  %25 = getelementptr inbounds nuw i8, ptr %9, i64 3
  %26 = icmp eq i64 %10, 0
  br i1 %26, label %38, label %7, !llvm.loop !19

27:                                               ; preds = %15, %27
  %28 = phi i64 [ %14, %15 ], [ %36, %27 ]
  %29 = phi i32 [ %16, %15 ], [ %30, %27 ]
  %30 = add nsw i32 %29, -1
  %31 = sub i64 %28, %18
  %32 = getelementptr inbounds nuw i8, ptr %0, i64 %31
  %33 = load i8, ptr %32, align 1, !tbaa !11
  %34 = getelementptr inbounds nuw i8, ptr %0, i64 %28
  store i8 %33, ptr %34, align 1, !tbaa !11
  %35 = load i64, ptr %6, align 8, !tbaa !13
  %36 = add i64 %35, 1
  store i64 %36, ptr %6, align 8, !tbaa !13
  %37 = icmp eq i32 %30, 0
  br i1 %37, label %19, label %27, !llvm.loop !20

38:                                               ; preds = %19, %3
  ret void
}

; Function Attrs: nounwind uwtable
define noundef i32 @main() local_unnamed_addr #8 {
  %1 = alloca %struct.text, align 8
  %2 = alloca %struct.text, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %1) #11
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(3008) %1, i8 0, i64 3008, i1 false)
  call void (ptr, ptr, ...) @append(ptr noundef nonnull %1, ptr noundef nonnull @.str, i32 noundef 123, ptr noundef nonnull @.str.1, double noundef 7.890000e+02)
  %3 = getelementptr inbounds nuw i8, ptr %1, i64 3000
  %4 = load i64, ptr %3, align 8, !tbaa !13
  %5 = call i32 @crc32(ptr noundef nonnull %1, i64 noundef %4)
  %6 = icmp eq i32 %5, -873187034
  br i1 %6, label %14, label %7

7:                                                ; preds = %0
  tail call void @__assert_fail(ptr noundef nonnull @.str.2, ptr noundef nonnull @.str.3, i32 noundef 65, ptr noundef nonnull @__PRETTY_FUNCTION__.main) #12
  unreachable

8:                                                ; preds = %14
  %9 = tail call i64 @compress(ptr noundef nonnull byval(%struct.text) align 8 %1, ptr noundef nonnull @main.tokens)
  %10 = mul i64 %9, 3
  %11 = load i64, ptr %3, align 8, !tbaa !13
  %12 = lshr i64 %11, 1
  %13 = icmp ult i64 %10, %12
  br i1 %13, label %21, label %20

14:                                               ; preds = %0, %14
  %15 = phi i32 [ %18, %14 ], [ 99, %0 ]
  %16 = sitofp i32 %15 to x86_fp80
  %17 = fmul x86_fp80 %16, 0xK3FFEC000000000000000
  call void (ptr, ptr, ...) @append(ptr noundef nonnull %1, ptr noundef nonnull @.str.4, i32 noundef %15, x86_fp80 noundef %17)
  %18 = add nsw i32 %15, -1
  %19 = icmp eq i32 %18, 0
  br i1 %19, label %8, label %14, !llvm.loop !21

20:                                               ; preds = %8
  tail call void @__assert_fail(ptr noundef nonnull @.str.5, ptr noundef nonnull @.str.3, i32 noundef 68, ptr noundef nonnull @__PRETTY_FUNCTION__.main) #12
  unreachable

21:                                               ; preds = %8
  call void @llvm.lifetime.start.p0(ptr nonnull %2) #11
  call void @expand(ptr dead_on_unwind nonnull writable sret(%struct.text) align 8 %2, ptr noundef nonnull @main.tokens, i64 noundef %9)
  %22 = getelementptr inbounds nuw i8, ptr %2, i64 3000
  %23 = load i64, ptr %22, align 8, !tbaa !13
  %24 = icmp eq i64 %23, %11
  br i1 %24, label %25, label %28

25:                                               ; preds = %21
  %26 = call i32 @bcmp(ptr nonnull %2, ptr nonnull %1, i64 %11)
  %27 = icmp eq i32 %26, 0
  br i1 %27, label %29, label %28

28:                                               ; preds = %25, %21
  tail call void @__assert_fail(ptr noundef nonnull @.str.6, ptr noundef nonnull @.str.3, i32 noundef 70, ptr noundef nonnull @__PRETTY_FUNCTION__.main) #12
  unreachable

29:                                               ; preds = %25
  call void @llvm.lifetime.end.p0(ptr nonnull %2) #11
  call void @llvm.lifetime.end.p0(ptr nonnull %1) #11
  ret i32 0
}

; Function Attrs: noreturn nounwind
declare void @__assert_fail(ptr noundef, ptr noundef, i32 noundef, ptr noundef) local_unnamed_addr #9

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: read)
declare i32 @bcmp(ptr captures(none), ptr captures(none), i64) local_unnamed_addr #10

attributes #0 = { nofree norecurse nosync nounwind memory(write, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64-v3" "target-features"="+avx,+avx2,+bmi,+bmi2,+cmov,+crc32,+cx16,+cx8,+f16c,+fma,+fxsr,+lzcnt,+mmx,+movbe,+popcnt,+sahf,+sse,+sse2,+sse3,+sse4.1,+sse4.2,+ssse3,+x87,+xsave" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { nofree noinline norecurse nosync nounwind memory(read, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64-v3" "target-features"="+avx,+avx2,+bmi,+bmi2,+cmov,+crc32,+cx16,+cx8,+f16c,+fma,+fxsr,+lzcnt,+mmx,+movbe,+popcnt,+sahf,+sse,+sse2,+sse3,+sse4.1,+sse4.2,+ssse3,+x87,+xsave" }
attributes #3 = { nofree noinline nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64-v3" "target-features"="+avx,+avx2,+bmi,+bmi2,+cmov,+crc32,+cx16,+cx8,+f16c,+fma,+fxsr,+lzcnt,+mmx,+movbe,+popcnt,+sahf,+sse,+sse2,+sse3,+sse4.1,+sse4.2,+ssse3,+x87,+xsave" }
attributes #4 = { mustprogress nocallback nofree nosync nounwind willreturn }
attributes #5 = { nofree nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64-v3" "target-features"="+avx,+avx2,+bmi,+bmi2,+cmov,+crc32,+cx16,+cx8,+f16c,+fma,+fxsr,+lzcnt,+mmx,+movbe,+popcnt,+sahf,+sse,+sse2,+sse3,+sse4.1,+sse4.2,+ssse3,+x87,+xsave" }
attributes #6 = { nofree noinline norecurse nosync nounwind memory(argmem: readwrite) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64-v3" "target-features"="+avx,+avx2,+bmi,+bmi2,+cmov,+crc32,+cx16,+cx8,+f16c,+fma,+fxsr,+lzcnt,+mmx,+movbe,+popcnt,+sahf,+sse,+sse2,+sse3,+sse4.1,+sse4.2,+ssse3,+x87,+xsave" }
attributes #7 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #8 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64-v3" "target-features"="+avx,+avx2,+bmi,+bmi2,+cmov,+crc32,+cx16,+cx8,+f16c,+fma,+fxsr,+lzcnt,+mmx,+movbe,+popcnt,+sahf,+sse,+sse2,+sse3,+sse4.1,+sse4.2,+ssse3,+x87,+xsave" }
attributes #9 = { noreturn nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64-v3" "target-features"="+avx,+avx2,+bmi,+bmi2,+cmov,+crc32,+cx16,+cx8,+f16c,+fma,+fxsr,+lzcnt,+mmx,+movbe,+popcnt,+sahf,+sse,+sse2,+sse3,+sse4.1,+sse4.2,+ssse3,+x87,+xsave" }
attributes #10 = { nocallback nofree nounwind willreturn memory(argmem: read) }
attributes #11 = { nounwind }
attributes #12 = { noreturn nounwind }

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
!10 = distinct !{!10, !8, !9}
!11 = !{!5, !5, i64 0}
!12 = distinct !{!12, !8, !9}
!13 = !{!14, !15, i64 3000}
!14 = !{!"text", !5, i64 0, !15, i64 3000}
!15 = !{!"long", !5, i64 0}
!16 = distinct !{!16, !8, !9}
!17 = distinct !{!17, !8, !9}
!18 = distinct !{!18, !8, !9}
!19 = distinct !{!19, !8, !9}
!20 = distinct !{!20, !8, !9}
!21 = distinct !{!21, !8, !9}
