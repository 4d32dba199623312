; The common run holds debug records, an assignment link, an inlinable call and a loop with located !llvm.loop data.
; Nothing may keep a scope or value of another function, and the new call needs a !dbg. The module must verify with debug info kept.

; RUN: %opt -passes='whittle-outline<no-cost>' -S %s | FileCheck %s --check-prefix=OUTLINE
; RUN: %opt -passes='whittle-merge<no-cost>' -S %s | FileCheck %s --check-prefix=MERGE
; RUN: %runs 'whittle-outline<no-cost>' %s
; RUN: %runs 'whittle-merge<no-cost>' %s
; RUN: %runs 'whittle-shrink<no-cost>' %s

; OUTLINE-LABEL: define void @b(
; OUTLINE: call void @{{[^ (]*}}.outlined({{.*}}, !dbg
; OUTLINE: define internal void @{{[^ (]*}}.outlined({{.*}} !dbg [[OWN:![0-9]+]]
; OUTLINE-NOT: {{#dbg|DIAssignID|llvm.loop}}
; OUTLINE: ret void
; OUTLINE: [[OWN]] = distinct !DISubprogram(name: "{{.*}}.outlined"
; MERGE-LABEL: define void @b(
; MERGE-NEXT: call void @a.local(i32 %x), !dbg

@sink = global i32 1
@out = global i32 0

define void @note(i32 %v) !dbg !5 {
  store i32 %v, ptr @out
  ret void
}

define void @a(i32 %x) noinline !dbg !10 {
entry:
  %slot = alloca i32, !DIAssignID !14
    #dbg_assign(i1 poison, !11, !DIExpression(), !14, ptr %slot, !DIExpression(), !12)
  br label %pre
pre:
  store volatile i32 %x, ptr %slot, !DIAssignID !15, !dbg !12
    #dbg_assign(i32 %x, !11, !DIExpression(), !15, ptr %slot, !DIExpression(), !12)
  br label %loop
loop:
  %m0 = load volatile i32, ptr @sink
  %m1 = mul i32 %m0, 31
  %m2 = xor i32 %m1, 1297
  %m3 = add i32 %m2, 4099
  %m4 = mul i32 %m3, 73
  %m5 = xor i32 %m4, 8191
  %m6 = add i32 %m5, 523
  %m7 = mul i32 %m6, 151
  %m8 = xor i32 %m7, 2053
  %m9 = add i32 %m8, 911
  %m10 = mul i32 %m9, 37
  %m11 = xor i32 %m10, 6007
  %m12 = add i32 %m11, 257
  store volatile i32 %m12, ptr @sink
    #dbg_value(i32 %m3, !16, !DIExpression(), !12)
  %left = load volatile i32, ptr %slot, !dbg !12
  %less = sub i32 %left, 1, !dbg !12
  store volatile i32 %less, ptr %slot, !dbg !12
  call void @note(i32 %left), !dbg !12
  %again = icmp ne i32 %less, 0
  br i1 %again, label %loop, label %tail, !dbg !12, !llvm.loop !13
tail:
  store volatile i32 9, ptr @sink
  ret void, !dbg !12
}

define void @b(i32 %x) noinline !dbg !20 {
entry:
  %slot = alloca i32, !DIAssignID !24
    #dbg_assign(i1 poison, !21, !DIExpression(), !24, ptr %slot, !DIExpression(), !22)
  br label %pre
pre:
  store volatile i32 %x, ptr %slot, !DIAssignID !25, !dbg !22
    #dbg_assign(i32 %x, !21, !DIExpression(), !25, ptr %slot, !DIExpression(), !22)
  br label %loop
loop:
  %m0 = load volatile i32, ptr @sink
  %m1 = mul i32 %m0, 31
  %m2 = xor i32 %m1, 1297
  %m3 = add i32 %m2, 4099
  %m4 = mul i32 %m3, 73
  %m5 = xor i32 %m4, 8191
  %m6 = add i32 %m5, 523
  %m7 = mul i32 %m6, 151
  %m8 = xor i32 %m7, 2053
  %m9 = add i32 %m8, 911
  %m10 = mul i32 %m9, 37
  %m11 = xor i32 %m10, 6007
  %m12 = add i32 %m11, 257
  store volatile i32 %m12, ptr @sink
    #dbg_value(i32 %m3, !26, !DIExpression(), !22)
  %left = load volatile i32, ptr %slot, !dbg !22
  %less = sub i32 %left, 1, !dbg !22
  store volatile i32 %less, ptr %slot, !dbg !22
  call void @note(i32 %left), !dbg !22
  %again = icmp ne i32 %less, 0
  br i1 %again, label %loop, label %tail, !dbg !22, !llvm.loop !23
tail:
  store volatile i32 9, ptr @sink
  ret void, !dbg !22
}

define i32 @main() {
  call void @b(i32 3)
  %r = load i32, ptr @out
  %ok = icmp eq i32 %r, 1
  %rc = select i1 %ok, i32 0, i32 1
  ret i32 %rc
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !6}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, emissionKind: FullDebug)
!1 = !DIFile(filename: "case.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!5 = distinct !DISubprogram(name: "note", file: !1, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!6 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!10 = distinct !DISubprogram(name: "a", file: !1, line: 10, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!11 = !DILocalVariable(name: "slot", scope: !10, file: !1, line: 11, type: !4)
!12 = !DILocation(line: 12, scope: !10)
!13 = distinct !{!13, !12}
!14 = distinct !DIAssignID()
!15 = distinct !DIAssignID()
!16 = !DILocalVariable(name: "mix", scope: !10, file: !1, line: 13, type: !4)
!20 = distinct !DISubprogram(name: "b", file: !1, line: 20, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!21 = !DILocalVariable(name: "slot", scope: !20, file: !1, line: 21, type: !4)
!22 = !DILocation(line: 22, scope: !20)
!23 = distinct !{!23, !22}
!24 = distinct !DIAssignID()
!25 = distinct !DIAssignID()
!26 = !DILocalVariable(name: "mix", scope: !20, file: !1, line: 23, type: !4)
