; A variable is unknown while its value has sunk past a call, and never shows a value that it has lost.
; RUN: %opt -passes=whittle-normalize -S < %s > %t.ll
; RUN: FileCheck %s --implicit-check-not='#dbg' < %t.ll
; RUN: %opt -passes=whittle-normalize -S < %t.ll | diff %t.ll -

; CHECK: [[SLOT:%vl[0-9]+]] = alloca
; CHECK-NEXT: #dbg_declare(ptr [[SLOT]],
; CHECK-NEXT: #dbg_value(i32 poison, [[KEPT:![0-9]+]],
; CHECK-NEXT: #dbg_value(i32 poison, [[LOST:![0-9]+]],
; CHECK-NEXT: call void @use(i32 0)
; CHECK-NEXT: #dbg_value(i32 7, [[LOST]],
; CHECK-NEXT: call void @use(i32 1)
; CHECK-NEXT: [[SUM:%vl[0-9]+]] = add
; CHECK-NEXT: #dbg_value(i32 [[SUM]], [[KEPT]],
; CHECK-NEXT: call void @use(i32 [[SUM]])
; CHECK-NEXT: mul
; CHECK-NEXT: ret

declare void @use(i32)

define i32 @f(i32 %x) !dbg !3 {
  %sum = add i32 %x, 1
  %slot = alloca i32
    #dbg_declare(ptr %slot, !7, !DIExpression(), !4)
    #dbg_value(i32 %sum, !5, !DIExpression(), !4)
  %product = mul i32 %x, 3
    #dbg_value(i32 %product, !6, !DIExpression(), !4)
  call void @use(i32 0)
    #dbg_value(i32 7, !6, !DIExpression(), !4)
  call void @use(i32 1)
  call void @use(i32 %sum)
  ret i32 %product
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 1, scope: !3)
!5 = !DILocalVariable(name: "kept", scope: !3)
!6 = !DILocalVariable(name: "lost", scope: !3)
!7 = !DILocalVariable(name: "slot", scope: !3)
