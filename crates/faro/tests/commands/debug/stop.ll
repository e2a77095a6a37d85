; `outer` has `inner` inlined, which calls `stop`. A variable of each kind is alive across the call.
@total = global i32 1, !dbg !25

declare void @stop()

define i32 @outer(i32 %n) !dbg !10 {
    #dbg_value(i32 %n, !11, !DIExpression(), !16)
    #dbg_value(i32 7, !12, !DIExpression(), !16)
  %pair = alloca { i32, i32 }, align 8
    #dbg_declare(ptr %pair, !14, !DIExpression(), !16)
  store volatile i32 %n, ptr %pair, !dbg !16
  %high = getelementptr i8, ptr %pair, i64 4, !dbg !16
  store volatile i32 5, ptr %high, !dbg !16
    #dbg_value(i32 %n, !19, !DIExpression(DW_OP_constu, 2, DW_OP_mul, DW_OP_stack_value), !18)
  call void @stop(), !dbg !18
  %tripled = mul i32 %n, 3, !dbg !16
  %result = add i32 %tripled, 1, !dbg !16
  ret i32 %result, !dbg !16
}

!llvm.dbg.cu = !{!2}
!llvm.module.flags = !{!0, !1}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{i32 7, !"Dwarf Version", i32 5}
!2 = distinct !DICompileUnit(language: DW_LANG_C11, file: !3, emissionKind: FullDebug, globals: !{!25})
!3 = !DIFile(filename: "stop.c", directory: "/src")
!4 = !DIFile(filename: "inner.h", directory: "/src")
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DISubroutineType(types: !{!5, !5})
!10 = distinct !DISubprogram(name: "outer", file: !3, line: 10, type: !6, spFlags: DISPFlagDefinition, unit: !2)
!11 = !DILocalVariable(name: "n", arg: 1, scope: !10, file: !3, line: 10, type: !5)
!12 = !DILocalVariable(name: "limit", scope: !13, file: !3, line: 11, type: !5)
!13 = distinct !DILexicalBlock(scope: !10, file: !3, line: 11)
!14 = !DILocalVariable(name: "pair", scope: !10, file: !3, line: 11, type: !21)
!15 = distinct !DISubprogram(name: "inner", file: !4, line: 2, type: !6, spFlags: DISPFlagDefinition | DISPFlagLocalToUnit, unit: !2)
!16 = !DILocation(line: 11, column: 3, scope: !13)
!17 = distinct !DILocation(line: 12, scope: !13)
!18 = !DILocation(line: 3, scope: !15, inlinedAt: !17)
!19 = !DILocalVariable(name: "doubled", scope: !15, file: !4, line: 2, type: !5)
!21 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "pair", size: 64, elements: !{!22, !23})
!22 = !DIDerivedType(tag: DW_TAG_member, name: "low", scope: !21, baseType: !5, size: 32)
!23 = !DIDerivedType(tag: DW_TAG_member, name: "high", scope: !21, baseType: !5, size: 32, offset: 32)
!24 = distinct !DIGlobalVariable(name: "total", scope: !2, file: !3, line: 1, type: !5, isDefinition: true)
!25 = !DIGlobalVariableExpression(var: !24, expr: !DIExpression())
