; Every argument, block and value is named, also in optnone code and where the context discards names.
; RUN: %opt -passes=whittle-normalize -S < %s > %t.ll
; RUN: FileCheck %s --implicit-check-not='{{%[0-9]}}' < %t.ll
; RUN: opt < %s | %opt -discard-value-names -passes='function(whittle-normalize)' -S | diff %t.ll -

declare i32 @_ZN4core4work17h0123456789abcdefE(i32)

; CHECK-LABEL: define i32 @kinds(i32 %a0, ptr %a1)
; CHECK-NEXT: bb{{[0-9]+}}:
; CHECK-NEXT: [[SUM:%vl[0-9]{5}]] = add i32 %a0, 1
; CHECK-NEXT: [[CALL:%op[0-9]{5}_ZN4core4work]] = call i32 @{{.*}}(i32 [[SUM]])
; CHECK-NEXT: %op{{[0-9]+}} = call i32 %a1(i32 [[CALL]])
define i32 @kinds(i32, ptr) noinline optnone {
  %3 = add i32 1, %0
  %4 = call i32 @_ZN4core4work17h0123456789abcdefE(i32 %3)
  %5 = call i32 %1(i32 %4)
  ret i32 %5
}

; CHECK-LABEL: define void @cycle(
; CHECK: %op{{[0-9]+}} = phi
; CHECK: %op{{[0-9]+}} = phi
define void @cycle() {
  br label %1
1:
  %2 = phi i1 [ true, %0 ], [ %3, %1 ]
  %3 = phi i1 [ false, %0 ], [ %2, %1 ]
  br i1 %2, label %1, label %4
4:
  ret void
}

; A name does not follow the number of a string.
@.str.1 = private constant [2 x i8] c"x\00"
@.str.7 = private constant [2 x i8] c"x\00"
; CHECK: [[BYTE:%vl[0-9]+]] = load i8, ptr @.str.1
; CHECK: [[BYTE]] = load i8, ptr @.str.7
define i8 @first() {
  %byte = load i8, ptr @.str.1
  ret i8 %byte
}
define i8 @second() {
  %byte = load i8, ptr @.str.7
  ret i8 %byte
}
