; Graphs that end in a trunc.
; RUN: %opt -passes=whittle-narrow -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: check-narrow prove %s %t.ll

target datalayout = "e-n8:16:32:64"

declare void @use(...)

; CHECK-LABEL: @ring(
; CHECK-NEXT: %x = zext i8 %a to i16
; CHECK-NEXT: %sum = add i16 %x, %b
; CHECK-NEXT: %less = sub i16 %sum, 4464
; CHECK-NEXT: %flip = xor i16 %less, %x
; CHECK-NEXT: %pick = select i1 %c, i16 %flip, i16 %sum, !prof
; CHECK-NEXT: ret i16 %pick
define i16 @ring(i8 %a, i16 %b, i1 %c) {
  %x = zext i8 %a to i64
  %y = sext i16 %b to i64
  %sum = add nsw i64 %x, %y
  %less = sub nsw i64 %sum, 70000
  %flip = xor i64 %less, %x
  %pick = select i1 %c, i64 %flip, i64 %sum, !prof !0
  %r = trunc i64 %pick to i16
  ret i16 %r
}

; CHECK-LABEL: @trunc_leaf(
; CHECK-NEXT: [[A:%.*]] = trunc i64 %a to i8
; CHECK-NEXT: %or = or i8 [[A]], %b
; CHECK-NEXT: ret i8 %or
define i8 @trunc_leaf(i64 %a, i8 %b) {
  %x = trunc i64 %a to i32
  %y = zext i8 %b to i32
  %or = or i32 %x, %y
  %r = trunc i32 %or to i8
  ret i8 %r
}

; CHECK-LABEL: @shared_extension(
; CHECK-NEXT: %x = zext i32 %a to i64
; CHECK-NEXT: %sum = add i32 %a, 15
; CHECK-NEXT: @use(i32 %sum, i64 %x)
define void @shared_extension(i32 %a) {
  %x = zext i32 %a to i64
  %sum = add i64 %x, 15
  %r = trunc i64 %sum to i32
  call void (...) @use(i32 %r, i64 %x)
  ret void
}

; The sum is needed whole, and is not computed twice.
; CHECK-LABEL: @shared_operation(
; CHECK: %sum = add i64
; CHECK-NOT: add
; CHECK: ret
define void @shared_operation(i32 %a) {
  %x = zext i32 %a to i64
  %sum = add i64 %x, 15
  %flip = xor i64 %sum, 9
  %r = trunc i64 %flip to i32
  call void (...) @use(i32 %r, i64 %sum)
  ret void
}

; CHECK-LABEL: @shifts(
; CHECK-NOT: i32
; CHECK: %left = shl i16 %a, %by
; CHECK-NEXT: %right = lshr exact i16 %a, %by
; CHECK-NEXT: %signed = ashr i16 %a, %by
define void @shifts(i16 %a, i16 %n) {
  %u = zext i16 %a to i64
  %s = sext i16 %a to i64
  %amount = zext i16 %n to i64
  %by = and i64 %amount, 15
  %left = shl nuw i64 %u, %by
  %right = lshr exact i64 %u, %by
  %signed = ashr i64 %s, %by
  %r1 = trunc i64 %left to i16
  %r2 = trunc i64 %right to i16
  %r3 = trunc i64 %signed to i16
  call void (...) @use(i16 %r1, i16 %r2, i16 %r3)
  ret void
}

; CHECK-LABEL: @shift_too_far(
; CHECK: shl i32
define i16 @shift_too_far(i16 %a) {
  %x = zext i16 %a to i32
  %s = shl i32 %x, 16
  %r = trunc i32 %s to i16
  ret i16 %r
}

; CHECK-LABEL: @middle_width(
; CHECK: %sum = add nuw i16
; CHECK: %half = lshr i16 %sum, 1
define i8 @middle_width(i8 %a, i8 %b) {
  %x = zext i8 %a to i64
  %y = zext i8 %b to i64
  %sum = add nuw i64 %x, %y
  %half = lshr i64 %sum, 1
  %r = trunc i64 %half to i8
  ret i8 %r
}

; CHECK-LABEL: @division(
; CHECK-NEXT: %q = udiv i8 %a, %b
; CHECK-NEXT: %m = urem i8 %q, 7
define i8 @division(i8 %a, i8 %b) {
  %x = zext i8 %a to i16
  %y = zext i8 %b to i16
  %q = udiv i16 %x, %y
  %m = urem i16 %q, 7
  %r = trunc i16 %m to i8
  ret i8 %r
}

; CHECK-LABEL: @cycle(
; CHECK: %p = phi i16 [ %a, %entry ], [ %next, %loop ]
; CHECK-NEXT: %next = add i16 %p, 300
define i16 @cycle(i16 %a, ptr %flag) {
entry:
  %x = zext i16 %a to i32
  br label %loop
loop:
  %p = phi i32 [ %x, %entry ], [ %next, %loop ]
  %next = add i32 %p, 300
  %again = load volatile i1, ptr %flag
  br i1 %again, label %loop, label %done
done:
  %r = trunc i32 %next to i16
  ret i16 %r
}

; CHECK-LABEL: @lanes(
; CHECK-NEXT: %one = extractelement <2 x i8> %v, i32 %at
; CHECK-NEXT: %sum = add i8 %one, %a
; CHECK-NEXT: %put = insertelement <2 x i8> <i8 1, i8 poison>, i8 %sum, i32 1
; CHECK-NEXT: ret
define <2 x i8> @lanes(<2 x i8> %v, i8 %a, i32 %at) {
  %w = sext <2 x i8> %v to <2 x i32>
  %x = zext i8 %a to i32
  %one = extractelement <2 x i32> %w, i32 %at
  %sum = add i32 %one, %x
  %put = insertelement <2 x i32> <i32 257, i32 poison>, i32 %sum, i32 1
  %r = trunc <2 x i32> %put to <2 x i8>
  ret <2 x i8> %r
}

; CHECK-LABEL: @truth_values(
; CHECK-NEXT: %both = and i1 %a, %b
define i1 @truth_values(i1 %a, i1 %b) {
  %x = zext i1 %a to i32
  %y = zext i1 %b to i32
  %both = and i32 %x, %y
  %r = trunc i32 %both to i1
  ret i1 %r
}

; CHECK-LABEL: @keeps_a_legal_type(
; CHECK: add i32
define i24 @keeps_a_legal_type(i24 %a) {
  %x = zext i24 %a to i32
  %sum = add i32 %x, 1
  %r = trunc i32 %sum to i24
  ret i24 %r
}

!0 = !{!"branch_weights", i32 1, i32 9}
