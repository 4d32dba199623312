; DEFINE: %{check} = FileCheck %s --check-prefix
; RUN: %opt -passes='whittle-delta<strip-debug-info>' -S %s | %{check} STRIP --implicit-check-not=dbg
; RUN: %opt -passes='whittle-delta<dbg-records>' -S %s | %{check} RECORDS --implicit-check-not=dbg_value
; RUN: %opt -passes='whittle-delta<metadata>' -S %s | %{check} ATTACHED
; RUN: %opt -passes='whittle-delta<named-metadata>' -S %s | %{check} NAMED --implicit-check-not=ident --implicit-check-not=wchar
; RUN: %opt -passes='whittle-delta<di-metadata>' -S %s | %{check} NODES --implicit-check-not=producer --implicit-check-not=Enumerator

; STRIP:         load i32, ptr %p, align 4, !range
; RECORDS:       load i32, ptr %p, align 4, !dbg
; ATTACHED:      define i32 @f(ptr %p) !dbg
; ATTACHED-NEXT:   load i32, ptr %p, align 4{{$}}
; A call that could be inlined needs its location.
; ATTACHED:        call i32 @f(ptr %p), !dbg
define i32 @f(ptr %p) !dbg !3 {
  %x = load i32, ptr %p, !range !{i32 0, i32 2}, !dbg !5
    #dbg_value(i32 %x, !4, !DIExpression(), !5)
  call i32 @f(ptr %p), !dbg !5
  ret i32 %x
}

; NAMED: !llvm.dbg.cu
; NAMED: "Debug Info Version"
; NODES: distinct !DISubprogram(scope:
; NODES: !DILocalVariable(scope: !{{[0-9]+}})
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1, !2}
!llvm.ident = !{!6}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !7, producer: "cc", emissionKind: FullDebug, enums: !{!8})
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = !{i32 1, !"wchar_size", i32 4}
!3 = distinct !DISubprogram(name: "f", file: !7, type: !DISubroutineType(types: !{!8}), unit: !0, retainedNodes: !{!4})
!4 = !DILocalVariable(name: "x", scope: !3, type: !8)
!5 = !DILocation(line: 1, scope: !3)
!6 = !{!"cc"}
!7 = !DIFile(filename: "a.c", directory: "")
!8 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "e", size: 32, elements: !{!DIEnumerator(name: "a", value: 0)})
