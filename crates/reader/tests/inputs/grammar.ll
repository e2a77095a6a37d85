; Every construct that the readers keep. scripts/update-bitcode-fixtures makes grammar.bc from it.
source_filename = "grammar.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

module asm ".globl marker"
module asm "marker: ret"

%outer = type { i8, %inner, [3 x %inner] }
%inner = type <{ i16, i64 }>
%hidden = type opaque

$shared = comdat any
$single = comdat nodeduplicate

@near = global i8 0, code_model "small"
@0 = private unnamed_addr constant [4 x i8] c"a\22\\\00", align 1
@"odd name\01" = internal global i1 true
@words = dso_local local_unnamed_addr global [3 x i16] [i16 1, i16 -1, i16 300], section ".data.words", align 64
@floats = constant [2 x float] [float 1.5, float 0x7FF4000000000000]
@formats = global { half, bfloat, double, x86_fp80, fp128 } { half 0xH3C00, bfloat 0xRBF80, double -0.0, x86_fp80 0xK3FFF8000000000000001, fp128 0xL00000000000000013FFF000000000000 }
@wide = global { i128, i200, i7 } { i128 -170141183460469231731687303715884105728, i200 -2, i7 -64 }
@nested = weak_odr hidden global %outer { i8 1, %inner <{ i16 2, i64 3 }>, [3 x %inner] zeroinitializer }, comdat($shared)
@holes = linkonce protected global [2 x i32] [i32 undef, i32 7], comdat($single), !associated !{ptr @words}
@lanes = global <4 x i32> splat (i32 9)
@tentative = common global i64 0
@local = thread_local(initialexec) global i32 0
@segment = external addrspace(256) externally_initialized global %hidden
@maybe = extern_weak global i8
@far = global i8 0, code_model "large" #2
@field = global ptr getelementptr inbounds nuw (%outer, ptr @nested, i64 0, i32 2, i64 1)
@table = global ptr getelementptr inbounds inrange(-8, 8) (i8, ptr @nested, i64 8)
@relative = global i32 trunc (i64 sub (i64 ptrtoint (ptr dso_local_equivalent @outside to i64), i64 ptrtoint (ptr @relative to i64)) to i32)
@jumps = global [2 x ptr] [ptr blockaddress(@control, %left), ptr null]

@other = alias i16, getelementptr (i8, ptr @words, i64 2)
@picked = ifunc void (), ptr @resolver

declare extern_weak void @outside(ptr sret(%inner) align 8, ptr byval(%outer), i8 signext, ...) nonlazybind
declare i32 @personality(...)

define internal ptr @resolver() prefix i32 1 prologue i8 -112 {
  ret ptr blockaddress(@control, %right)
}

define fastcc zeroext i8 @arithmetic(i32 %x, i32 %y, <2 x double> %v, ptr %p) unnamed_addr #0 section ".text.hot" align 32 {
  %a = add nuw nsw i32 %x, %y
  %b = sub nsw i32 %a, -1
  %c = mul nuw i32 %b, 3
  %d = udiv exact i32 %c, %x
  %e = sdiv i32 %d, %x
  %f = urem i32 %e, %x
  %g = srem i32 %f, %x
  %h = shl i32 %g, 1
  %i = lshr exact i32 %h, 1
  %j = ashr i32 %i, 1
  %k = and i32 %j, %x
  %l = or disjoint i32 %k, 8
  %m = xor i32 %l, ptrtoint (ptr @words to i32)
  %n = fadd fast <2 x double> %v, <double 1.0, double poison>
  %o = fsub nnan ninf <2 x double> %n, %v
  %q = fmul nsz arcp <2 x double> %o, %v
  %r = fdiv contract afn <2 x double> %q, %v
  %s = frem reassoc <2 x double> %r, %v
  %t = fneg nsz <2 x double> %s
  %less = fcmp nnan ult <2 x double> %t, zeroinitializer
  %same = icmp samesign sle i32 %m, 0
  %pick = select nsz <2 x i1> %less, <2 x double> %t, <2 x double> %v
  %narrow = fptrunc contract <2 x double> %pick to <2 x float>
  %broad = fpext <2 x float> %narrow to <2 x double>
  %ints = fptosi <2 x double> %broad to <2 x i16>
  %back = uitofp nneg <2 x i16> %ints to <2 x half>
  %bits = bitcast <2 x half> %back to i32
  %long = zext nneg i32 %bits to i64
  %pointer = inttoptr i64 %long to ptr
  %address = ptrtoaddr ptr %pointer to i64
  %moved = addrspacecast ptr %p to ptr addrspace(257)
  %mixed = shufflevector <2 x i16> %ints, <2 x i16> poison, <3 x i32> <i32 1, i32 poison, i32 0>
  %put = insertelement <3 x i16> %mixed, i16 5, i32 %x
  %got = extractelement <3 x i16> %put, i64 2
  %pair = insertvalue %outer poison, i16 %got, 2, 1, 0
  %part = extractvalue %outer %pair, 1, 1
  %fixed = freeze i64 %part
  %result = trunc nuw i64 %fixed to i8
  ret i8 %result
}

define void @memory(ptr %p, i64 %n, <2 x i64> %offsets) {
  %slot = alloca %outer, align 128
  %many = alloca i32, i64 %n
  %at = getelementptr nusw %outer, ptr %slot, i64 %n, i32 1, i32 1
  %each = getelementptr i32, ptr %many, <2 x i64> %offsets
  %plain = load volatile i64, ptr %at, align 1, !range !{i64 0, i64 9}, !invariant.load !{}
  store i64 %plain, ptr %p, !nontemporal !{i32 1}
  %seen = load atomic i32, ptr %p syncscope("singlethread") acquire, align 4
  store atomic volatile i32 %seen, ptr %p release, align 8
  fence syncscope("singlethread") seq_cst
  %swap = cmpxchg weak volatile ptr %p, i64 %plain, i64 1 acq_rel monotonic
  %sum = atomicrmw usub_sat ptr %p, i16 1 seq_cst
  %most = atomicrmw volatile fmaximum ptr %p, float 2.0 monotonic, align 16
  %next = va_arg ptr %p, double
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %p, ptr align 8 %slot, i64 %n, i1 false)
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 16) ]
  %stack = call i64 @llvm.read_register.i64(metadata !{!"rsp"})
  ret void
}

define i32 @control(i32 %x, ptr %where) #1 personality ptr @personality {
entry:
  switch i32 %x, label %loop [ i32 1, label %left
                               i32 -5, label %left ], !prof !{!"branch_weights", i32 1, i32 20, i32 300}
loop:
  %count = phi i32 [ 0, %entry ], [ %more, %loop ]
  %more = add i32 %count, 1
  %again = icmp ult i32 %more, %x
  br i1 %again, label %loop, label %jump, !unpredictable !{}
jump:
  indirectbr ptr %where, [label %left, label %right]
left:
  %called = invoke coldcc noundef i32 %where(i32 inreg %x) cold to label %right unwind label %pad
right:
  %out = callbr i32 asm sideeffect inteldialect "jmp ${1:l}", "=r,!i"() to label %done [label %stuck]
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr @words filter [1 x ptr] [ptr @floats]
  resume { ptr, i32 } %caught
stuck:
  notail call void (ptr, ptr, i8, ...) @outside(ptr sret(%inner) null, ptr byval(%outer) %where, i8 signext 1, double 2.0)
  unreachable
done:
  %last = musttail call i32 @control(i32 %out, ptr %where)
  ret i32 %last
}

define double @located(double %x) strictfp !dbg !5 {
    #dbg_value(double %x, !8, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !10)
    #dbg_value(!DIArgList(double %x, double %sum), !8, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !10)
  %sum = call double @llvm.experimental.constrained.fadd.f64(double %x, double %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp, !dbg !10
    #dbg_label(!11, !10)
  ret double %sum, !dbg !DILocation(line: 4, scope: !5)
}

declare void @llvm.assume(i1 noundef) nounwind willreturn
declare double @llvm.experimental.constrained.fadd.f64(double, double, metadata, metadata) nounwind strictfp willreturn
declare void @llvm.memcpy.p0.p0.i64(ptr noalias, ptr noalias readonly, i64, i1) nounwind willreturn
declare i64 @llvm.read_register.i64(metadata) memory(read) nounwind willreturn

attributes #0 = { nounwind memory(argmem: read) alignstack=32 "target-cpu"="x86-64-v3" "no-jump-tables" }
attributes #1 = { uwtable sspstrong minsize optsize noredzone "frame-pointer"="all" }
attributes #2 = { "bss-section"=".far" }

!llvm.module.flags = !{!0, !1}
!llvm.dbg.cu = !{!2}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = distinct !DICompileUnit(language: DW_LANG_C11, file: !3, producer: "none", emissionKind: FullDebug, enums: !{!12})
!3 = !DIFile(filename: "grammar.c", directory: "/")
!5 = distinct !DISubprogram(name: "located", file: !3, line: 2, type: !6, flags: DIFlagPrototyped | DIFlagNoReturn, spFlags: DISPFlagDefinition, unit: !2)
!6 = !DISubroutineType(types: !{!7, null})
!7 = !DIBasicType(name: "double", size: 64, encoding: DW_ATE_float)
!8 = !DILocalVariable(name: "x", arg: 1, scope: !5, file: !3, line: 2, type: !7)
!10 = !DILocation(line: 3, column: 9, scope: !5)
!11 = !DILabel(scope: !5, name: "end", file: !3, line: 4)
!12 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "sign", size: 32, elements: !{!13})
!13 = !DIEnumerator(name: "minus", value: -1)
