; Two units with most kinds of debug metadata and record, for tests and fuzzers to damage.
@low = internal global i32 1, !dbg !30
@local = thread_local global i64 2, !dbg !33

declare void @escape(ptr)

define i32 @first(i32 %n, i1 %c) !dbg !10 {
  %pair = alloca { i32, i32 }, align 8, !DIAssignID !40
    #dbg_assign(i1 poison, !14, !DIExpression(), !40, ptr %pair, !DIExpression(), !16)
    #dbg_value(i32 %n, !11, !DIExpression(), !16)
    #dbg_value(i32 %n, !12, !DIExpression(DW_OP_constu, 3, DW_OP_shra, DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_LLVM_convert, 64, DW_ATE_signed, DW_OP_stack_value), !16)
  store i64 0, ptr %pair, !dbg !16, !DIAssignID !41
    #dbg_assign(i64 0, !14, !DIExpression(), !41, ptr %pair, !DIExpression(), !16)
  %high = getelementptr i8, ptr %pair, i64 4
  br i1 %c, label %loop, label %done, !dbg !16
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %loop ]
    #dbg_assign(i32 %i, !14, !DIExpression(DW_OP_LLVM_fragment, 32, 32), !42, ptr %high, !DIExpression(), !16)
    #dbg_value(i32 %i, !19, !DIExpression(DW_OP_plus_uconst, 1, DW_OP_stack_value), !18)
  call void @escape(ptr @low), !dbg !18
  %next = add i32 %i, 1, !dbg !16
  %more = icmp ult i32 %next, %n, !dbg !16
  br i1 %more, label %loop, label %store, !dbg !16
store:
  store i32 %i, ptr %high, !dbg !16, !DIAssignID !42
  br label %done
done:
    #dbg_declare(ptr %pair, !20, !DIExpression(DW_OP_plus_uconst, 4), !16)
  call void @escape(ptr %pair), !dbg !16
  ret i32 %n, !dbg !16
}

define void @second(double %x) !dbg !15 {
    #dbg_value(double 1.5, !19, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !26)
  call void @escape(ptr @local), !dbg !26
  ret void, !dbg !26
}

!llvm.dbg.cu = !{!2, !7}
!llvm.module.flags = !{!0, !1}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !{i32 7, !"Dwarf Version", i32 5}
!2 = distinct !DICompileUnit(language: DW_LANG_C11, file: !3, emissionKind: FullDebug, globals: !{!30, !32}, enums: !{!50}, nameTableKind: GNU)
!3 = !DIFile(filename: "first.c", directory: "/src")
!4 = !DIFile(filename: "second.cc", directory: "/src")
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DISubroutineType(types: !{!5, !5, null})
!7 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !4, emissionKind: FullDebug, globals: !{!33}, imports: !{!9}, retainedTypes: !{!52, !54})
!8 = !DINamespace(name: "space", scope: null)
!9 = !DIImportedEntity(tag: DW_TAG_imported_module, scope: !7, entity: !8)
!10 = distinct !DISubprogram(name: "first", file: !3, line: 10, type: !6, spFlags: DISPFlagDefinition, unit: !2, retainedNodes: !{!11, !12, !14})
!11 = !DILocalVariable(name: "n", arg: 1, scope: !10, file: !3, line: 10, type: !5)
!12 = !DILocalVariable(name: "eighth", scope: !13, file: !3, line: 11, type: !5)
!13 = distinct !DILexicalBlock(scope: !10, file: !3, line: 11)
!14 = !DILocalVariable(name: "pair", scope: !10, file: !3, line: 11, type: !21)
!15 = distinct !DISubprogram(name: "second", scope: !21, file: !4, line: 2, type: !6, spFlags: DISPFlagDefinition, unit: !7, declaration: !24, retainedNodes: !{!19})
!16 = !DILocation(line: 11, column: 3, scope: !13)
!17 = distinct !DILocation(line: 12, scope: !13)
!18 = !DILocation(line: 3, scope: !15, inlinedAt: !17)
!19 = !DILocalVariable(name: "x", scope: !15, file: !4, line: 2, type: !21)
!20 = !DILocalVariable(name: "high", scope: !13, file: !3, line: 11, type: !5)
!21 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "pair", scope: !8, size: 64, elements: !{!22, !23, !24}, templateParams: !{!25})
!22 = !DIDerivedType(tag: DW_TAG_member, name: "low", scope: !21, baseType: !5, size: 3, flags: DIFlagBitField, extraData: i64 0)
!23 = !DIDerivedType(tag: DW_TAG_member, name: "high", scope: !21, baseType: !5, size: 32, offset: 32)
!24 = !DISubprogram(name: "second", scope: !21, file: !4, line: 1, type: !6, spFlags: DISPFlagVirtual, virtualIndex: 2)
!25 = !DITemplateValueParameter(name: "N", type: !5, value: i32 4)
!26 = !DILocation(line: 3, scope: !15)
!30 = !DIGlobalVariableExpression(var: !31, expr: !DIExpression(DW_OP_LLVM_fragment, 0, 32))
!31 = distinct !DIGlobalVariable(name: "halves", scope: !2, file: !3, line: 1, type: !21, isLocal: true)
!32 = !DIGlobalVariableExpression(var: !31, expr: !DIExpression(DW_OP_constu, 7, DW_OP_stack_value, DW_OP_LLVM_fragment, 32, 32))
!33 = !DIGlobalVariableExpression(var: !34, expr: !DIExpression())
!34 = distinct !DIGlobalVariable(name: "local", scope: !8, file: !4, line: 1, type: !21)
!40 = distinct !DIAssignID()
!41 = distinct !DIAssignID()
!42 = distinct !DIAssignID()
!50 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "sign", size: 32, elements: !{!51})
!51 = !DIEnumerator(name: "minus", value: -1)
!52 = !DICompositeType(tag: DW_TAG_array_type, baseType: !5, elements: !{!53}, dataLocation: !DIExpression(DW_OP_push_object_address, DW_OP_deref))
!53 = !DISubrange(lowerBound: 1, count: !DIExpression(DW_OP_push_object_address, DW_OP_plus_uconst, 8, DW_OP_deref))
!54 = !DICompositeType(tag: DW_TAG_variant_part, size: 64, elements: !{!55}, discriminator: !23)
!55 = !DIDerivedType(tag: DW_TAG_member, name: "Some", scope: !54, baseType: !21, size: 64, extraData: i32 1)
