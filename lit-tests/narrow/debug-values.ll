; Debug values follow a narrowed value, and the code is the same without them.
; RUN: %opt -passes=whittle-narrow -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: check-narrow prove %s %t.ll
; RUN: opt -strip-debug -S %t.ll | tail -n +2 > %t.stripped
; RUN: %opt -strip-debug -passes=whittle-narrow -S %s | tail -n +2 | diff - %t.stripped

target datalayout = "e-n8:16:32:64"

; CHECK: %small = and i8 %a, 15, !dbg [[LINE:![0-9]+]]
; CHECK-NEXT: #dbg_value(i8 %small, [[FITS:![0-9]+]], !DIExpression(DW_OP_LLVM_convert, 8, DW_ATE_unsigned, DW_OP_LLVM_convert, 32,
; The sum has lost its high bits, so it is described by how it was made.
; CHECK-NEXT: %sum = add i8 %small, -12
; CHECK-NEXT: #dbg_value(i8 %small, {{.*}} DW_OP_plus_uconst, 500, DW_OP_stack_value)
; CHECK-NEXT: #dbg_value(i8 %sum, {{![0-9]+}}, !DIExpression(),
; CHECK: [[FITS]] = !DILocalVariable(name: "small"
define i8 @f(i8 %a) !dbg !3 {
  %x = zext i8 %a to i32
  %small = and i32 %x, 15, !dbg !8
    #dbg_value(i32 %small, !5, !DIExpression(), !8)
  %sum = add i32 %small, 500, !dbg !8
    #dbg_value(i32 %sum, !6, !DIExpression(), !8)
  %r = trunc i32 %sum to i8, !dbg !8
    #dbg_value(i8 %r, !7, !DIExpression(), !8)
  ret i8 %r
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, unit: !0, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition)
!4 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!5 = !DILocalVariable(name: "small", scope: !3, type: !4)
!6 = !DILocalVariable(name: "sum", scope: !3, type: !4)
!7 = !DILocalVariable(name: "r", scope: !3, type: !DIBasicType(name: "char", size: 8, encoding: DW_ATE_unsigned_char))
!8 = !DILocation(line: 2, scope: !3)
