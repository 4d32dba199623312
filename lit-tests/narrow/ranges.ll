; Facts from operations, branches and assumptions, on a target with one narrow register.
; RUN: %opt -passes=whittle-narrow -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: check-narrow prove %s %t.ll

target datalayout = "e-n8"
declare void @use(...)

; CHECK-LABEL: @assumed(
; CHECK: %q = udiv i8
define i16 @assumed(i16 %a) {
  %small = icmp ult i16 %a, 200
  call void @llvm.assume(i1 %small)
  %q = udiv i16 %a, 7
  ret i16 %q
}

; The range holds under the branch only.
; CHECK-LABEL: @branch(
; CHECK: %inside = sdiv i8
; CHECK: %outside = sdiv i16
define i16 @branch(i16 %a) {
  %moved = add i16 %a, 100
  %small = icmp ult i16 %moved, 200
  br i1 %small, label %yes, label %no
yes:
  %inside = sdiv i16 %a, 7
  ret i16 %inside
no:
  %outside = sdiv i16 %a, 7
  ret i16 %outside
}

; CHECK-LABEL: @minimum_by_minus_one(
; CHECK: %q = sdiv i16
; CHECK: %m = srem i16
define void @minimum_by_minus_one(i8 %a, i8 %b) {
  %x = sext i8 %a to i16
  %y = sext i8 %b to i16
  %q = sdiv i16 %x, %y
  %m = srem i16 %x, %y
  call void (...) @use(i16 %q, i16 %m)
  ret void
}

; CHECK-LABEL: @switches(
; CHECK: switch i8 %a, label %next [
; CHECK-NEXT: i8 -56, label %done
; CHECK: switch i16
define void @switches(i8 %a, i8 %b) {
  %x = zext i8 %a to i16
  switch i16 %x, label %next [ i16 200, label %done ]
next:
  %y = zext i8 %b to i16
  switch i16 %y, label %other [ i16 256, label %done ]
other:
  call void (...) @use()
  br label %done
done:
  ret void
}

; CHECK-LABEL: @one_more_bit(
; CHECK-NOT: i16
; CHECK: %top = call i8 @llvm.uadd.sat.i8(i8 %a, i8 %b)
; CHECK: %floor = call i8 @llvm.usub.sat.i8(i8 %a, i8 %b)
; CHECK-NEXT: [[MAX:%.*]] = call i8 @llvm.umax.i8(i8 %a, i8 %b)
; CHECK-NEXT: [[MIN:%.*]] = call i8 @llvm.umin.i8(i8 %a, i8 %b)
; CHECK-NEXT: %distance = sub i8 [[MAX]], [[MIN]]
define void @one_more_bit(i8 noundef %a, i8 noundef %b) {
  %x = zext i8 %a to i32
  %y = zext i8 %b to i32
  %sum = add i32 %x, %y
  %top = call i32 @llvm.smin.i32(i32 %sum, i32 255)
  %less = sub i32 %x, %y
  %floor = call i32 @llvm.smax.i32(i32 %less, i32 0)
  %distance = call i32 @llvm.abs.i32(i32 %less, i1 true)
  %r1 = trunc i32 %top to i8
  %r2 = trunc i32 %floor to i8
  %r3 = trunc i32 %distance to i8
  call void (...) @use(i8 %r1, i8 %r2, i8 %r3)
  ret void
}

; The weights add up to 15, so the sum is at most 225. With unrelated weights it is not.
; CHECK-LABEL: @relation(
; CHECK: %q = udiv i8
; CHECK-LABEL: @no_relation(
; CHECK: %q = udiv i16
define i16 @relation(i4 %a, i4 %b, i4 %c) {
  %x = zext i4 %a to i16
  %y = zext i4 %b to i16
  %w = zext i4 %c to i16
  %rest = xor i16 %w, 15
  %p1 = mul i16 %x, %w
  %p2 = mul i16 %y, %rest
  %sum = add i16 %p1, %p2
  %q = udiv i16 %sum, 15
  ret i16 %q
}

define i16 @no_relation(i4 %a, i4 %b, i4 %c) {
  %x = zext i4 %a to i16
  %y = zext i4 %b to i16
  %w = zext i4 %c to i16
  %rest = xor i16 %w, 7
  %p1 = mul i16 %x, %w
  %p2 = mul i16 %y, %rest
  %sum = add i16 %p1, %p2
  %q = udiv i16 %sum, 15
  ret i16 %q
}

; Three steps of 85 fit a byte, and four do not.
; CHECK-LABEL: @three_steps(
; CHECK: %sum = phi i8
; CHECK-LABEL: @four_steps(
; CHECK-NOT: %next = add i8
; CHECK: ret i32
define i32 @three_steps(i1 %a) {
entry:
  %step = select i1 %a, i32 85, i32 1
  br label %loop
loop:
  %i = phi i8 [ 1, %entry ], [ %j, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %sum, %step
  %j = add i8 %i, 1
  %again = icmp ne i8 %i, 3
  br i1 %again, label %loop, label %done
done:
  ret i32 %next
}

define i32 @four_steps(i1 %a) {
entry:
  %step = select i1 %a, i32 85, i32 1
  br label %loop
loop:
  %i = phi i8 [ 1, %entry ], [ %j, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %sum, %step
  %j = add i8 %i, 1
  %again = icmp ne i8 %i, 4
  br i1 %again, label %loop, label %done
done:
  ret i32 %next
}

; The bound is clamped before the loop, and compared in a byte inside it.
; CHECK-LABEL: @threshold(
; CHECK: call i32 @llvm.smin.i32(i32 %bound, i32 127)
; CHECK: loop:
; CHECK: %above = icmp sgt i8
define void @threshold(ptr %p, i32 %bound) {
entry:
  br label %loop
loop:
  %a = load volatile i8, ptr %p
  %x = sext i8 %a to i32
  %half = ashr i32 %x, 1
  %above = icmp sgt i32 %half, %bound
  br i1 %above, label %loop, label %done
done:
  ret void
}

; The shift stays wide and now reads other high bits, so its flag goes.
; CHECK-LABEL: @noise(
; CHECK: %m = mul i8
; CHECK: %s = shl i32
define i8 @noise(i8 %a, i32 %by) {
  %x = sext i8 %a to i32
  %m = mul i32 %x, 3
  %s = shl nsw i32 %m, %by
  %r = trunc i32 %s to i8
  ret i8 %r
}
